"""Codex runs no hook when a goal's step begins, when a review ends, or on an API error."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from thanos_voice.events import Event, EventType
from thanos_voice.hosts.common import RATE_LIMITED, error_detail
from thanos_voice.hosts.transcripts import lines_backwards, parsed

MAX_ROWS_AFTER_END = 8

_START, _END = b'"task_started"', b'"task_complete"'
_GOAL_SET, _GOAL_IN_OUTPUT = b'"thread_goal_updated"', rb'"{\"goal\":'


def is_goal_active(ending: Event) -> bool:
    """Nothing shows that a goal was cleared, or has run out of budget."""
    for row in _rows(lines_backwards(ending.transcript), _START, _GOAL_SET, _GOAL_IN_OUTPUT):
        match row:
            case {"type": "task_started"}:
                return _is_goal_step(row)
            case {"type": "function_call_output", "output": str(output)}:  # The model's doing.
                row = parsed(output.encode(errors="replace"))
        match row:
            case {"goal": {"status": status}}:
                return bool(status == "active")
    return False


def next_goal_step(ending: Event) -> Event | None:
    for row in _rows(lines_backwards(ending.transcript), _START):
        match row:
            case {"type": "task_started", "turn_id": str(turn)}:
                is_next = turn != ending.turn and _is_goal_step(row)
                return ending.then(EventType.WENT_ON, turn=turn) if is_next else None
    return None


def end_of_turn(last: Event, is_review: bool) -> Event | None:
    """Unless a hook tells of it."""
    for row in _rows(itertools.islice(lines_backwards(last.transcript), MAX_ROWS_AFTER_END), _END):
        match row:
            case {"type": "task_complete", "turn_id": last.turn, "error": dict(error)}:
                is_limit = error.get("codex_error_info") == "usage_limit_exceeded"
                detail = RATE_LIMITED if is_limit else error_detail(str(error))
                return last.then(EventType.ERRORED, detail=detail)
            case {"type": "task_complete", "turn_id": last.turn} if is_review:
                reply = _review_in_words(row.get("last_agent_message"))
                return last.then(EventType.FINISHED, reply=reply, is_cut_off=not reply)
    return None


def _rows(lines: Iterable[bytes], *marks: bytes) -> Iterator[Any]:
    """Most lines have none of the marks, which spares parsing them."""
    for line in lines:
        match any(mark in line for mark in marks) and parsed(line):
            case {"payload": dict(row)}:
                yield row


def _is_goal_step(start: Any) -> bool:
    match start:
        case {"turn_attribution": {"turn_trigger": "goal"}}:
            return True
    return False


def _review_in_words(message: Any) -> str:
    """The faults that it describes are the code's, and would pass for a failure of its own."""
    if not (message and isinstance(message, str)):
        return ""
    match parsed(message.encode(errors="replace")):
        case {"findings": list(findings)}:
            count = f"{len(findings) or 'no'} finding{'s' * (len(findings) != 1)}"
            return f"The review is complete, with {count}."
    return "The review is complete."
