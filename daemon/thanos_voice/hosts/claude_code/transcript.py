"""The prompt and the reply of a turn whose end came without them, and what follows a turn."""

import glob
import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.base.plain import plain_lines, shorten
from thanos_voice.events import Event, EventType, prompt_mark
from thanos_voice.hosts.claude_code.handover import (
    NO_NEXT_TURN,
    NextTurn,
    session_before,
    turn_after,
)
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS
from thanos_voice.hosts.transcripts import (
    BaseTranscripts,
    content_of,
    lines_backwards,
    parsed,
    seconds_of,
)
from thanos_voice.words.patterns import deferred

_MACHINE_WRITTEN = deferred(
    r"\s*(?:<(?:task-notification|local-command-|bash-|system-reminder|ide_)|\[Request interrupted)"
)
_COMMAND_PART = deferred(r"<command-(?:name|args)>([^<]*)<")
_STARTS_ANEW = re.compile(rb'"(?:type|role)": ?"(?:user|tool_use)"')
_STARTS = (EventType.PROMPTED, EventType.RESUMED, EventType.TICKED, EventType.WENT_ON)
_ENDINGS = (EventType.FINISHED, EventType.INTERRUPTED, EventType.REFUSED)
MAX_SESSIONS = 512


class _Running(NamedTuple):
    turn: str
    queued_mark: int | None = None  # Of the last prompt that was typed during it.


class Transcripts(BaseTranscripts):
    """A queued prompt is reported when it is typed, and nothing reports the start of its turn."""

    # A subagent's, or one with a comment, does not end the turn, so no Interrupt hook runs.
    hides_refusals = True

    def __init__(self) -> None:
        self._running: dict[str, _Running] = {}

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        lacks_text = event.type is EventType.FINISHED and (wants_prompt or not event.reply)
        may_go_on = event.type in _ENDINGS and self._queued_mark(event) is not None
        return lacks_text or may_go_on or event.type is EventType.SESSION_STARTED

    def complete(self, event: Event) -> Event:
        if event.type is EventType.SESSION_STARTED:
            return replace(event, continues=session_before(event.transcript, event.session))
        if self._next_turn(event) is not NO_NEXT_TURN:
            event = replace(event, followed_by="queued prompt")
        # The file may end with the next turn by now.
        if event.type is not EventType.FINISHED or (event.reply and event.followed_by):
            return event
        turn = read_last_turn(event.transcript)
        return replace(event, prompt=turn.prompt, reply=event.reply or turn.reply)

    def unreported_after(self, last: Event, start: int) -> Event | None:
        turn = self._next_turn(last)
        if turn is None or turn is NO_NEXT_TURN:
            return None
        prompt = shorten(turn.prompt, MAX_PROMPT_CHARACTERS)
        return last.then(EventType.WENT_ON, turn=turn.id, prompt=prompt)

    def subagent_path(self, path: str, subagent: str) -> str:
        folder, name = f"{path.removesuffix('.jsonl')}/subagents", f"agent-{subagent}.jsonl"
        in_workflows = glob.iglob(f"{glob.escape(folder)}/workflows/*/{glob.escape(name)}")
        return next(in_workflows, f"{folder}/{name}")

    def call_ended_at(self, path: str, call_id: str, subagent: str = "") -> float | None:
        for line in lines_backwards(path):
            if b"[Request interrupted" in line:  # The turn has ended too, so nothing works on.
                return None
            match call_id.encode() in line and parsed(line):
                case {"message": {"content": list(blocks)}, "timestamp": str(time)} if any(
                    isinstance(block, dict) and block.get("tool_use_id") == call_id
                    for block in blocks
                ):
                    return seconds_of(time)
        return None

    def recall(self, event: Event) -> Event:
        known = self._running.get(event.session, _Running(""))
        if event.turn and not event.subagent and event.type in _STARTS:
            remember(self._running, event.session, _after(known, event), MAX_SESSIONS)
        elif event.type in _ENDINGS and event.turn == known.turn and not event.followed_by:
            self._running.pop(event.session, None)
        return event

    def _next_turn(self, ending: Event) -> NextTurn | None:
        mark = self._queued_mark(ending)
        return NO_NEXT_TURN if mark is None else turn_after(ending.transcript, ending.turn, mark)

    def _queued_mark(self, event: Event) -> int | None:
        known = self._running.get(event.session)
        return known.queued_mark if known and known.turn == event.turn else None


def _after(known: _Running, start: Event) -> _Running:
    mark = prompt_mark(start.prompt)
    if known.turn == start.turn:
        return _Running(start.turn, mark) if start.type is EventType.PROMPTED else known
    # If it is an earlier one of those that were queued, the last is still to come.
    is_earlier = start.type is EventType.WENT_ON and mark != known.queued_mark
    return _Running(start.turn, known.queued_mark if is_earlier else None)


class Turn(NamedTuple):
    prompt: str = ""
    reply: str = ""


def read_last_turn(path: str) -> Turn:
    """The host may not have written the reply yet. It is then "", never something older."""
    reply: list[str] = []
    reply_id = None
    in_reply = True  # Until the walk back meets anything that came before the final message.
    prompt = ""
    for line in lines_backwards(path):
        if b'"user"' not in line and not (in_reply and b'"assistant"' in line):
            continue
        match row := parsed(line):
            case None:
                in_reply = in_reply and not _STARTS_ANEW.search(line)
            case {"isSidechain": True} | {"isMeta": True}:
                pass
            case {"type": "assistant", "message": dict(message)} if in_reply:
                texts, others = content_of(message)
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
    texts, others = content_of(message)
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
