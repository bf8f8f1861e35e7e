"""What only its rollout file tells: a headless run, a reviewer, a goal and a review's end."""

from typing import Any

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.transcripts import BaseTranscripts, first_line, lines_backwards, parsed

MAX_FIRST_LINE_BYTES = 1 << 20  # It holds the whole system prompt.
MAX_SESSIONS = 512


class Transcripts(BaseTranscripts):
    lag_seconds = 3  # A goal's next step begins only once the hooks for this one have returned.

    def __init__(self) -> None:
        self._headless: dict[str, bool] = {}

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        is_decided_there = event.type in (EventType.PERMISSION_ASKED, EventType.FINISHED)
        return is_decided_there or event.transcript not in self._headless

    def may_lag_behind(self, event: Event) -> bool:
        return event.type is EventType.FINISHED

    def complete(self, event: Event) -> Event | None:
        goes_on = event.type is EventType.FINISHED and goal_goes_on(event)
        if goes_on is None:
            return None
        return self.overdue(replace(event, type=EventType.WORKING) if goes_on else event)

    def overdue(self, event: Event) -> Event:
        if event.transcript in self._headless and event.type is not EventType.PERMISSION_ASKED:
            return event
        if event.type is EventType.PERMISSION_ASKED:
            event = replace(event, has_reviewer=has_reviewer(event))
        return replace(event, headless=started_headless(event.transcript))

    def recall(self, event: Event) -> Event:
        is_headless = event.headless or self._headless.get(event.transcript, False)
        # The file may not exist yet when a session starts, so ask again until a turn ends.
        if is_headless or event.type is EventType.FINISHED:
            remember(self._headless, event.transcript, is_headless, MAX_SESSIONS)
        return replace(event, headless=is_headless)

    def may_end_unreported(self, event: Event) -> bool:
        """A review works under its session's id, in a file of its own."""
        return event.session not in event.transcript

    def find_end(self, start: Event) -> Event | None:
        match parsed(first_line(start.transcript, MAX_FIRST_LINE_BYTES)):
            case {"payload": {"source": {"subagent": "review"}}}:
                return _end_of_review(start)
        return None


def goal_goes_on(event: Event) -> bool | None:
    """Whether Codex has begun a goal's next step by itself. None if it may be about to."""
    for line in lines_backwards(event.transcript):
        match (b'"task_started"' in line or b'"thread_goal_updated"' in line) and parsed(line):
            case {"payload": {"type": "thread_goal_updated", "goal": {"status": status}}}:
                return None if status == "active" else False
            case {"payload": {"type": "task_started", "turn_id": turn} as start}:
                match start:
                    case {"turn_attribution": {"turn_trigger": "goal"}}:
                        return None if turn == event.turn else True
                return False
    return False


def _end_of_review(start: Event) -> Event | None:
    for line in lines_backwards(start.transcript):
        match b'"task_complete"' in line and parsed(line):
            case {"payload": {"type": "task_complete", "turn_id": start.turn} as end}:
                reply = _review_in_words(end.get("last_agent_message"))
                return replace(start, type=EventType.FINISHED, reply=reply, is_cut_off=not reply)
    return None


def _review_in_words(message: Any) -> str:
    """The faults that it describes are the code's, and would pass for a failure of its own."""
    if not (message and isinstance(message, str)):
        return ""
    match parsed(message.encode(errors="replace")):
        case {"findings": list(findings)}:
            count = f"{len(findings) or 'no'} finding{'s' * (len(findings) != 1)}"
            return f"The review is complete, with {count}."
    return "The review is complete."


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
