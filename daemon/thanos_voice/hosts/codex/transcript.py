"""What only its rollout file tells: a headless run, a reviewer, and how a turn ends or goes on."""

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.codex.turns import MAX_FIRST_LINE_BYTES, is_goal_active, start_or_end_after
from thanos_voice.hosts.transcripts import BaseTranscripts, first_line, lines_backwards, parsed

MAX_SESSIONS = 512


class Transcripts(BaseTranscripts):
    is_always_watched = True

    def __init__(self) -> None:
        self._headless: dict[str, bool] = {}

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        is_decided_there = event.type in (EventType.PERMISSION_ASKED, EventType.FINISHED)
        return is_decided_there or event.transcript not in self._headless

    def complete(self, event: Event) -> Event:
        if event.type is EventType.FINISHED and not event.subagent and is_goal_active(event):
            event = replace(event, followed_by="goal step")
        if event.type is EventType.PERMISSION_ASKED:
            event = replace(event, has_reviewer=has_reviewer(event))
        elif event.transcript in self._headless:
            return event
        return replace(event, headless=started_headless(event.transcript))

    def recall(self, event: Event) -> Event:
        is_headless = event.headless or self._headless.get(event.transcript, False)
        # The file may not exist yet when a session starts, so ask again until a turn ends.
        if is_headless or event.type is EventType.FINISHED:
            remember(self._headless, event.transcript, is_headless, MAX_SESSIONS)
        return replace(event, headless=is_headless)

    def unreported_after(self, last: Event, start: int) -> Event | None:
        return start_or_end_after(last, start)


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


def started_headless(path: str) -> bool:
    match parsed(first_line(path, MAX_FIRST_LINE_BYTES)):
        case {"type": "session_meta", "payload": {"source": "exec"} | {"originator": "codex_exec"}}:
            return True
    return False
