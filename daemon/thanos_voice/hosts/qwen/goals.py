"""How a `/goal` stands. No hook tells of its start or end, and its other steps end as turns do."""

from typing import Any, NamedTuple

from thanos_voice.hosts.transcripts import lines_backwards, parsed

_MARKS = (b'"goal_state"', b'"goalContext"', b'"type":"user"')
_STARTS = ("create", "replace", "resume")
# The user has paused it, or a StopFailure hook tells why.
_NO_NEWS = ("Interrupted by the user", "Paused with /goal pause", "The Goal turn could not finish")
_ENDINGS = {
    "complete": "The goal is complete.",
    "blocked": "The goal is blocked.",
    "usage_limited": "The goal has run out of budget.",
}


class Goal(NamedTuple):
    status: str
    reason: str = ""

    @property
    def ending(self) -> str:
        """In words of our own. Empty if it is no news."""
        if self.status == "cleared" or self.reason.startswith(_NO_NEWS):
            return ""
        return _ENDINGS.get(self.status, "The goal is paused.")


def goal_of_last_turn(path: str) -> Goal | None:
    """None unless that turn is a step towards one."""
    latest = None
    for line in lines_backwards(path):
        match any(mark in line for mark in _MARKS) and parsed(line):
            case {"subtype": "goal_state", "systemPayload": {"snapshot": {"goal": goal}}}:
                latest = latest or _read(goal)
            case {"goalContext": dict()}:  # Any row of a step, or what steers or wakes one.
                return latest or Goal("active")
            case {"type": "user"}:
                break
    # A goal is written at once, but the rows of its first step may lag behind that step's end.
    return latest if latest and latest.status == "active" else None


def had_just_started(path: str, time: str) -> bool:
    """Whether the user had set a goal going by then, and its first step had not begun."""
    for line in lines_backwards(path):
        match parsed(line):
            case {"timestamp": str(written)} if written >= time:
                pass
            case {"subtype": "goal_state", "systemPayload": {"cause": cause}}:
                return cause in _STARTS
            case {"type": "user" | "assistant" | "tool_result"}:
                break
    return False


def _read(goal: Any) -> Goal:
    match goal:
        case {"status": str(status)}:
            return Goal(status, str(goal.get("lastReason", "")))
    return Goal("cleared")
