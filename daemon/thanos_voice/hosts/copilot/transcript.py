"""Only the transcript has a turn's reply, and tells whether a stop or an error has ended the turn.

The CLI writes it in batches, so it is often behind a hook. Its rows have times, which show that.
"""

import os
from typing import Any, NamedTuple

from msgspec.structs import replace

from thanos_voice.base.plain import shorten
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.common import API_ERROR
from thanos_voice.hosts.payload import MAX_REPLY_CHARACTERS
from thanos_voice.hosts.transcripts import BaseTranscripts, lines_backwards, parsed

_REPLY_FIELDS = {"session.task_complete": "summary", "assistant.message": "content"}


class _Row(NamedTuple):
    type: str
    data: dict[str, Any]


class Transcripts(BaseTranscripts):
    lag_seconds = 3

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        return True

    def complete(self, event: Event) -> Event | None:
        if not os.path.isdir(os.path.dirname(os.path.expanduser(event.transcript))):
            return event
        turn, later = _rows_around(event)
        if event.type is EventType.ERRORED:
            return event if any(row.type == "session.error" for row in later) else None
        if event.sent and not later:
            return None
        if not event.sent and _was_unanswered(turn):  # VS Code reports an error as a stop.
            return replace(event, type=EventType.ERRORED, detail=API_ERROR)
        # In autopilot, the CLI prompts the agent again until that says the task is complete.
        prompt = next((row for row in later if row.type == "user.message"), None)
        if prompt and prompt.data.get("isAutopilotContinuation"):
            return replace(event, type=EventType.WORKING)
        return None if _may_go_on(turn) and not prompt else _with_reply(event, turn)

    def overdue(self, event: Event) -> Event:
        if event.type is EventType.ERRORED:  # It has not ended the turn, so it is being retried.
            return replace(event, type=EventType.WORKING)
        turn, later = _rows_around(event)
        return _with_reply(event, turn) if later else event


def _rows_around(event: Event) -> tuple[list[_Row], list[_Row]]:
    """The main agent's rows: this turn's, latest first, and those since the event, in order."""
    turn: list[_Row] = []
    later: list[_Row] = []
    for line in lines_backwards(os.path.expanduser(event.transcript)):
        match parsed(line):
            case {"agentId": str()}:
                pass
            case {"type": str(kind), "timestamp": str(time), "data": dict(data)}:
                is_later = time > event.sent != ""
                (later if is_later else turn).append(_Row(kind, data))
                if not is_later and (kind == "user.message" or event.type is EventType.ERRORED):
                    break
    return turn, later[::-1]


def _may_go_on(turn: list[_Row]) -> bool:
    for row in turn:
        if row.type == "session.task_complete":
            return False
        if mode := row.data.get("newMode") or row.data.get("agentMode"):
            return bool(mode == "autopilot")
    return False


def _was_unanswered(turn: list[_Row]) -> bool:
    """Whether the last request to the model began and ended with no message."""
    steps = [row.type for row in turn if row.type.startswith("assistant.")]
    return steps[:2] == ["assistant.turn_end", "assistant.turn_start"]


def _with_reply(event: Event, turn: list[_Row]) -> Event:
    replies = [
        (row, shorten(text, MAX_REPLY_CHARACTERS))
        for row in turn
        if isinstance(text := row.data.get(_REPLY_FIELDS.get(row.type, "")), str)
    ]
    if not replies:
        return event
    row, reply = replies[0]
    is_empty = row.type == "assistant.message" and not reply.strip()
    if is_empty and replies[1:] and _calls_task_complete(replies[1][0]):
        return replace(event, reply=replies[1][1])
    return replace(event, reply=reply, is_cut_off=is_empty or bool(row.data.get("toolRequests")))


def _calls_task_complete(row: _Row) -> bool:
    match row.data:
        case {"toolRequests": [*_, {"name": "task_complete"}]}:
            return True
    return False
