"""What banners and the phone go by: where the user is, and what speech has got through."""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from thanos_voice.base.bounded import remember
from thanos_voice.board import reasons
from thanos_voice.ipc.reports import OutputName, Record
from thanos_voice.news import Kind, Settled

MAX_FATES = 4096
_MAKES_KNOWN = (None, reasons.SKIPPED, reasons.WATCHED)

HEADLINES: dict[Kind, str] = {
    "permission": "Needs your permission",
    "question": "Has a question",
    "failed": "The work has failed",
    "died": "Died in the middle of a turn",
    "stopped": "Has stopped, and may not be finished",
    "done": "The work is done",
}

_PAST_HEADLINES: dict[Kind, str] = {
    "permission": "Asked for permission, and may still be waiting",
    "question": "Asked a question, and may still be waiting",
}

# With the id of some news and an output: why the news has not reached it, or None if it has.
Report = Callable[[int, OutputName, str | None], None]


def headline(kind: Kind, *, may_be_answered: bool) -> str:
    return (may_be_answered and _PAST_HEADLINES.get(kind)) or HEADLINES[kind]


class Situation(NamedTuple):
    quiet: str | None = None  # The weightiest reason why speech is silent.
    is_quiet_hours: bool = False
    in_call: bool = False
    is_locked: bool = False
    is_away: bool | None = None  # None if nothing can tell.
    away_since: float = 0


class Fate(NamedTuple):
    """What became of some news in speech."""

    reason: str | None  # Why it went unsaid the last time.
    was_prevented: bool  # Speech would have said it then, and could not.
    is_known: bool  # It was once said, skipped or looked at, while the user was not away.


class Fates:
    def __init__(self) -> None:
        self.just_restored: set[int] = set()  # Too soon after a start to act on.
        self._by_id: dict[int, Fate] = {}

    def get(self, id_: int) -> Fate | None:
        return self._by_id.get(id_)

    def note(self, receipt: Settled, is_away: bool) -> None:
        reason = receipt.reason
        was_prevented = receipt.could_not_play or reason in (reasons.IN_CALL, reasons.LOCKED)
        self._add(receipt.news.id, reason, was_prevented, is_away)

    def restore(
        self, records: Iterable[Record], untold: Container[int], said_to_nobody: Container[int]
    ) -> None:
        for record in records:
            if (id_ := record.id) is not None:
                was_prevented = id_ in untold and record.reason != reasons.WATCHED
                self._add(id_, record.reason, was_prevented, id_ in said_to_nobody)

    def _add(self, id_: int, reason: str | None, was_prevented: bool, was_away: bool) -> None:
        earlier = self.get(id_)
        is_known = (reason in _MAKES_KNOWN and not was_away) or bool(earlier and earlier.is_known)
        remember(self._by_id, id_, Fate(reason, was_prevented, is_known), MAX_FATES)
