"""What no hook of Codex tells of a turn: who began it, the end of a review, or an API error."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from thanos_voice.events import Event, EventType
from thanos_voice.hosts.common import RATE_LIMITED, error_detail
from thanos_voice.hosts.transcripts import first_line, lines_backwards, parsed

MAX_FIRST_LINE_BYTES = 1 << 20  # It holds the whole system prompt.
RECENT_SECONDS = 60  # An older turn may be from before the session was resumed.

_START, _END, _ABORT = b'"task_started"', b'"task_complete"', b'"turn_aborted"'
_GOAL_SET, _GOAL_IN_OUTPUT = b'"thread_goal_updated"', rb'"{\"goal\":'


def is_goal_active(ending: Event) -> bool:
    """Nothing shows that a goal was cleared, or has run out of budget."""
    for row in _rows(lines_backwards(ending.transcript), _START, _GOAL_SET, _GOAL_IN_OUTPUT):
        match row:
            case {"type": "task_started"}:
                return _trigger(row) == "goal"
            case {"type": "function_call_output", "output": str(output)}:  # The model's doing.
                row = parsed(output.encode(errors="replace"))
        match row:
            case {"goal": {"status": status}}:
                return bool(status == "active")
    return False


def is_headless(path: str, *, by_arguments: bool = False) -> bool:
    """Its latest turn tells, since `codex` and `codex exec` can resume each other's sessions."""
    by_trigger = {"exec": True, "user": False, "goal": by_arguments}  # Both go on with a goal.
    for row in _rows(lines_backwards(path), _START):
        if (trigger := _trigger(row)) in by_trigger:
            return by_trigger[trigger]
    origin = _origin(path)
    return origin.get("source") == "exec" or origin.get("originator") == "codex_exec"


def start_or_end_after(last: Event, start: int) -> Event | None:
    """A compaction or the user's own command may have followed its turn, as turns of their own."""
    is_latest = True
    for row in _rows(lines_backwards(last.transcript, start), _START, _END, _ABORT):
        if not isinstance(turn := row.get("turn_id"), str):
            continue
        if turn == last.turn:
            return None if last.type is EventType.ERRORED else _end_in(row, last)
        if is_latest and _is_recent(row):
            if _trigger(row) == "goal":
                return last.then(EventType.WENT_ON, turn=turn)
            if error := _error_in(row, last):
                return error
        is_latest = False
    return None


def _end_in(row: dict[str, Any], last: Event) -> Event | None:
    is_news = row.get("type") == "task_complete" and last.type is not EventType.FINISHED
    if (error := _error_in(row, last)) or not (is_news and _is_review(last)):
        return error
    reply = _review_in_words(row.get("last_agent_message"))
    return last.then(EventType.FINISHED, reply=reply, is_cut_off=not reply)


def _error_in(row: dict[str, Any], last: Event) -> Event | None:
    match row:
        case {"type": "task_complete", "turn_id": turn, "error": dict(error)}:
            is_limit = error.get("codex_error_info") == "usage_limit_exceeded"
            detail = RATE_LIMITED if is_limit else error_detail(str(error))
            return last.then(EventType.ERRORED, turn=turn, detail=detail)
    return None


def _is_recent(row: dict[str, Any]) -> bool:
    at = row.get("completed_at") or row.get("started_at")
    return isinstance(at, int) and at > time.time() - RECENT_SECONDS


def _is_review(event: Event) -> bool:
    """It works under its session's id, in a file of its own."""
    is_apart = event.session not in event.transcript
    return is_apart and _origin(event.transcript).get("source") == {"subagent": "review"}


def _origin(path: str) -> dict[str, Any]:
    match parsed(first_line(path, MAX_FIRST_LINE_BYTES)):
        case {"type": "session_meta", "payload": dict(origin)}:
            return origin
    return {}


def _rows(lines: Iterable[bytes], *marks: bytes) -> Iterator[dict[str, Any]]:
    """Most lines have none of the marks, which spares parsing them."""
    for line in lines:
        match any(mark in line for mark in marks) and parsed(line):
            case {"payload": dict(row)}:
                yield row


def _trigger(start: Any) -> str:
    match start:
        case {"type": "task_started", "turn_attribution": {"turn_trigger": str(trigger)}}:
            return trigger
    return ""


def _review_in_words(message: Any) -> str:
    """The faults that it describes are the code's, and would pass for a failure of its own."""
    if not (message and isinstance(message, str)):
        return ""
    match parsed(message.encode(errors="replace")):
        case {"findings": list(findings)}:
            count = f"{len(findings) or 'no'} finding{'s' * (len(findings) != 1)}"
            return f"The review is complete, with {count}."
    return "The review is complete."
