"""Reading a host's JSONL transcript, at a cost that does not depend on its size."""

import contextlib
import json
import os
import re
import stat
from collections.abc import Iterator
from typing import Any

import msgspec

from thanos_voice.words.plain import plain_lines

CHUNK_BYTES = 128 << 10
MAX_TAIL_BYTES = 2 << 20
# Codex puts its whole system prompt into the first line.
MAX_FIRST_LINE_BYTES = 1 << 20

_MACHINE_WRITTEN = re.compile(
    r"\s*(?:<(?:task-notification|local-command-|bash-|system-reminder|ide_)|\[Request interrupted)"
)
_COMMAND_PART = re.compile(r"<command-(?:name|args)>([^<]*)<")
_STARTS_ANEW = re.compile(rb'"(?:type|role)": ?"(?:user|tool_use)"')


class Turn(msgspec.Struct, frozen=True):
    prompt: str = ""
    reply: str = ""


def read_last_turn(path: str) -> Turn:
    """The last prompt in a Claude Code transcript, and the text that ended that turn.

    The host may not have written the reply yet. It is then "", never something older.
    Blocks, and never raises.
    """
    with contextlib.suppress(OSError, ValueError), _regular_file(path) as descriptor:
        return _last_turn(_lines_backwards(descriptor))
    return Turn()


def started_headless(path: str) -> bool:
    """Whether a Codex rollout file was begun by `codex exec`. Blocks, and never raises."""
    with contextlib.suppress(OSError, ValueError), _regular_file(path) as descriptor:
        match _parsed(os.pread(descriptor, MAX_FIRST_LINE_BYTES, 0).partition(b"\n")[0]):
            case {
                "type": "session_meta",
                "payload": {"source": "exec"} | {"originator": "codex_exec"},
            }:
                return True
    return False


@contextlib.contextmanager
def _regular_file(path: str) -> Iterator[int]:
    # Merely opening a FIFO or a device has effects, so look first; the flags cover a swap.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError("not a regular file")
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lines_backwards(descriptor: int) -> Iterator[bytes]:
    position = os.fstat(descriptor).st_size
    floor = max(0, position - MAX_TAIL_BYTES)
    unfinished = b""
    while position > floor:
        size = min(CHUNK_BYTES, position - floor)
        position -= size
        unfinished, *lines = (os.pread(descriptor, size, position) + unfinished).split(b"\n")
        yield from reversed(lines)
    if floor == 0:
        yield unfinished


def _parsed(line: bytes) -> Any:
    # Unlike msgspec, json accepts the half of a surrogate pair that JavaScript may write.
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def _last_turn(lines_backwards: Iterator[bytes]) -> Turn:
    reply: list[str] = []
    reply_id = None
    in_reply = True  # Until the walk back meets anything that came before the final message.
    prompt = ""
    for line in lines_backwards:
        if b'"user"' not in line and not (in_reply and b'"assistant"' in line):
            continue
        match row := _parsed(line):
            case None:
                in_reply = in_reply and not _STARTS_ANEW.search(line)
            case {"isSidechain": True} | {"isMeta": True}:
                pass
            case {"type": "assistant", "message": dict(message)} if in_reply:
                texts, others = _content(message)
                if (
                    any(kind.endswith("tool_use") for kind in others)
                    or message.get("stop_reason") == "tool_use"
                    or (reply and message.get("id") != reply_id)
                ):
                    in_reply = False
                else:
                    reply, reply_id = texts + reply, message.get("id")
            case {"type": "user", "message": dict(message)}:
                in_reply = False
                if (typed := _typed_prompt(row, message)) is not None:
                    prompt = typed
                    break
    return Turn(plain_lines(prompt).strip(), plain_lines("\n\n".join(reply)).strip())


def _typed_prompt(row: dict[str, Any], message: dict[str, Any]) -> str | None:
    """None if no person wrote this row."""
    texts, others = _content(message)
    if (
        "tool_result" in others
        or row.get("isCompactSummary")
        or row.get("promptSource") == "system"
    ):
        return None
    typed = "\n".join(text for text in texts if not _MACHINE_WRITTEN.match(text))
    if typed.lstrip().startswith("<command-"):
        return " ".join(_COMMAND_PART.findall(typed))
    return typed if typed or others else None


def _content(message: dict[str, Any]) -> tuple[list[str], list[str]]:
    """A message's texts, and the types of its other blocks."""
    content = message.get("content")
    texts, others = [], []
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text", "text": str(text)}:
                texts.append(text)
            case {"type": str(kind)}:
                others.append(kind)
    return texts, others
