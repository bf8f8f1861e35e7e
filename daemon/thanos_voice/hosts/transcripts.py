"""Completing an event from a host's JSONL transcript, at a cost that its size does not change."""

import contextlib
import importlib.util
import json
import os
import stat
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from thanos_voice.events import Event
from thanos_voice.hosts.host import Host

CHUNK_BYTES = 128 << 10
MAX_TAIL_BYTES = 2 << 20


class BaseTranscripts:
    """What a host adds to events that name a transcript on this machine. By default, nothing."""

    lag_seconds: float = 0  # How long to wait, if `complete` can tell that the file is behind.
    is_always_watched = False  # A turn may start or end with no hook, at any time.
    hides_refusals = False  # Some of them show only as the end of their call in the transcript.

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        """`wants_prompt` tells that the turn's prompt is unknown, and would be of use."""
        return False

    def complete(self, event: Event) -> Event | None:
        """Runs in a thread, so it may block, and changes nothing. A late result is dropped.

        None means that the file is behind, and asks for another try.
        """
        return event

    def overdue(self, event: Event) -> Event:
        """In place of `complete`, once that has given None for `lag_seconds`."""
        return event

    def recall(self, event: Event) -> Event:
        """Sees each event last, completed or not, to keep and add what holds for a session."""
        return event

    def unreported_after(self, last: Event, start: int) -> Event | None:
        """A turn's start or end since its agent's last event. Runs in a thread.

        The bytes before `start` have been looked at before.
        """
        return None

    def subagent_path(self, path: str, subagent: str) -> str:
        """Where its calls are written, given the main agent's transcript. Runs in a thread."""
        return ""

    def call_ended_at(self, path: str, call_id: str, subagent: str = "") -> float | None:
        """None unless the transcript tells of an end that no hook reports. Runs in a thread."""
        return None


def transcripts_of(host: Host) -> BaseTranscripts:
    is_there = importlib.util.find_spec(f"{host.package}.transcript")
    return host.load("transcript").Transcripts() if is_there else BaseTranscripts()


def size_of(path: str) -> int:
    with contextlib.suppress(OSError, ValueError):
        return os.path.getsize(path)
    return 0


def first_bytes(path: str, limit: int) -> bytes:
    with contextlib.suppress(OSError, ValueError), _regular_file(path) as descriptor:
        return os.pread(descriptor, limit, 0)
    return b""


def first_line(path: str, limit: int) -> bytes:
    return first_bytes(path, limit).partition(b"\n")[0]


def seconds_of(timestamp: str) -> float | None:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(timestamp).timestamp()
    return None


def lines_backwards(path: str, start: int = 0) -> Iterator[bytes]:
    """The whole lines in the file's tail, if it can be read."""
    with contextlib.suppress(OSError, ValueError), _regular_file(path) as descriptor:
        position = os.fstat(descriptor).st_size
        floor = max(start, position - MAX_TAIL_BYTES)
        unfinished = b""
        while position > floor:
            size = min(CHUNK_BYTES, position - floor)
            position -= size
            unfinished, *lines = (os.pread(descriptor, size, position) + unfinished).split(b"\n")
            yield from reversed(lines)
        if floor == 0:
            yield unfinished


def parsed(line: bytes) -> Any:
    # Unlike msgspec, json accepts the half of a surrogate pair that JavaScript may write.
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def content_of(message: dict[str, Any]) -> tuple[list[str], list[str]]:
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
