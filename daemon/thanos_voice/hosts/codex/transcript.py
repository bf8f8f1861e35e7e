"""What only its rollout file tells: a headless run, a reviewer, and how a turn ends or goes on."""

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.codex.turns import is_goal_active, is_headless, start_or_end_after
from thanos_voice.hosts.transcripts import BaseTranscripts, lines_backwards, parsed

MAX_SESSIONS = 512

# Any turn may be another program's. Once the model has answered, its start is in the file.
_BEGINNINGS = (EventType.SESSION_STARTED, EventType.PROMPTED)
_ONCE_WRITTEN = (EventType.TOOL_STARTED, EventType.TOOL_ENDED, EventType.FINISHED)


class Transcripts(BaseTranscripts):
    is_always_watched = True

    def __init__(self) -> None:
        self._headless: dict[str, bool] = {}

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        is_decided_there = event.type in (EventType.PERMISSION_ASKED, EventType.FINISHED)
        return is_decided_there or not self._is_known(event)

    def complete(self, event: Event) -> Event:
        if event.type is EventType.FINISHED and not event.subagent and is_goal_active(event):
            event = replace(event, followed_by="goal step")
        if event.type is EventType.PERMISSION_ASKED:
            event = replace(event, has_reviewer=has_reviewer(event))
        if self._is_known(event):
            return event
        return replace(event, headless=is_headless(event.transcript, by_arguments=event.headless))

    def recall(self, event: Event) -> Event:
        if self._is_known(event):
            return replace(event, headless=self._headless[event.transcript])
        if event.type in _ONCE_WRITTEN:
            remember(self._headless, event.transcript, event.headless, MAX_SESSIONS)
        else:
            self._headless.pop(event.transcript, None)
        return event

    def unreported_after(self, last: Event, start: int) -> Event | None:
        return start_or_end_after(last, start)

    def _is_known(self, event: Event) -> bool:
        return event.type not in _BEGINNINGS and event.transcript in self._headless


def has_reviewer(event: Event) -> bool:
    """Whether a model answers this request. False when unsure, so that it is spoken."""
    if event.tool.startswith("mcp__"):  # An app can have a reviewer of its own, who is the user.
        return False
    for line in lines_backwards(event.transcript):
        match b'"turn_context"' in line and parsed(line):
            case {"type": "turn_context", "payload": dict(turn)}:
                policy = turn.get("approval_policy", "on-request")
                is_granular = isinstance(policy, dict) and "granular" in policy
                return (
                    turn.get("turn_id", event.turn) == event.turn
                    and turn.get("approvals_reviewer") in ("auto_review", "guardian_subagent")
                    and (policy == "on-request" or is_granular)
                )
    return False
