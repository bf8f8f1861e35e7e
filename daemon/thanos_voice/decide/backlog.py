"""The lines that wait to be spoken, for all hosts together.

What the listener hears:

- The first thing to happen is said at once. Whatever gathers meanwhile is merged, one line a kind.
- Requests come first, then failures, then completions, then the optional announcements.
- A line that has become audible is finished, unless a prompt or a mute stops it. One that is still
  being prepared steps back for a more urgent one, or to be merged into a burst.
- Narration of a tool call is dropped when anything else waits.

Every item that enters leaves exactly once, with an outcome in its record.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thanos_voice.decide import reasons
from thanos_voice.events import REQUESTS, RESULTS, Event, Kind
from thanos_voice.reports import LineSource, Record

MAX_ITEMS = 512
BURST_FROM_ITEMS = 3
RESULT_STALE_SECONDS = 300
ASIDE_STALE_SECONDS = 15


@dataclass(eq=False, slots=True)
class Item:
    """One piece of news. It can be queued again, for a reminder or a catch-up."""

    event: Event
    kind: Kind
    record: Record
    since: float
    due: float
    remind_at: float | None = None
    missed: bool = False

    @property
    def urgency(self) -> int:
        if self.kind in REQUESTS:
            return 0
        if self.kind in RESULTS:
            return 1 + RESULTS.index(self.kind)
        return 4 if self.kind == "tool" else 3

    @property
    def is_catch_up(self) -> bool:
        return self.record.occasion == "catch-up"

    @property
    def session(self) -> tuple[str, str]:
        return self.event.host, self.event.session


@dataclass(eq=False, slots=True)
class Batch:
    """The items that one line covers. The speaker fills in the rest."""

    items: list[Item]
    audible: bool = False
    text: str | None = None
    source: LineSource | None = None


@dataclass(slots=True)
class Backlog:
    current: Batch | None = None
    overflowed: bool = False
    _waiting: dict[Item, None] = field(default_factory=dict)  # A set that keeps its order.

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[Item]:
        """Everything unsettled, as a copy: the items being spoken, then those that wait."""
        return iter([*(self.current.items if self.current else ()), *self._waiting])

    def add(self, item: Item) -> None:
        self._waiting[item] = None
        if len(self._waiting) > MAX_ITEMS:
            least_urgent = max(self._waiting, key=lambda item: (item.urgency, -item.due))
            self.withdraw(least_urgent, reasons.BACKLOG_FULL)
            self.overflowed = True

    def withdraw(self, item: Item, reason: str, *, stop: bool = False) -> None:
        """Leave `item` unsaid. If it is audible already, that takes `stop`."""
        batch = self.current
        if item in self._waiting:
            del self._waiting[item]
            _settle(item, reason)
        elif batch and item in batch.items and (stop or not batch.audible):
            batch.items.remove(item)
            _settle(item, reason, batch if batch.audible else None)
            if not (batch.audible and batch.items):
                self._put_back()

    def interrupt(self, session: tuple[str, str], reason: str) -> None:
        """Stop telling this session's news. A merged line goes on for the others."""
        for item in [*self.current.items] if self.current else ():
            if item.session == session and item.kind != "session_start":
                self.withdraw(item, reason, stop=True)

    def next_due(self, now: float) -> float | None:
        return min((item.due for item in self._waiting if item.due > now), default=None)

    def has_due(self, now: float) -> bool:
        return any(item.due <= now for item in self._waiting)

    def take(self, now: float) -> Batch | None:
        """Start the next line, if one is due. It is `current` until it ends or is called off."""
        assert self.current is None
        due = self._due(now)
        if not due:
            return None
        first = min(due, key=lambda item: (item.urgency, item.due))
        if first.is_catch_up:
            items = [item for item in due if item.is_catch_up]
        elif first.kind in REQUESTS + RESULTS:
            items = [item for item in due if item.kind == first.kind and not item.is_catch_up]
        else:
            items = [first]
        if first.kind in REQUESTS:  # A session's parallel requests arrive moments apart.
            covered = {(item.session, item.kind) for item in items}
            items += [i for i in self._waiting if i.due > now and (i.session, i.kind) in covered]
        for item in items:
            del self._waiting[item]
        self.current = Batch(sorted(items, key=lambda item: (item.urgency, item.due)))
        return self.current

    def reconsider(self, now: float) -> None:
        """Call off a line that is not audible yet, if what has gathered since matters more."""
        batch = self.current
        if not batch or batch.audible or batch.items[0].kind in REQUESTS:
            return
        due = self._due(now)
        first = batch.items[0]
        is_burst = len(batch.items) == 1 and len(self._waiting) >= BURST_FROM_ITEMS
        merges = any(item.kind == first.kind and not item.is_catch_up for item in due)
        if any(item.urgency < first.urgency for item in due) or (
            first.kind in RESULTS and not first.is_catch_up and is_burst and merges
        ):
            self._put_back()

    def finish(self, batch: Batch, failure: str | None = None) -> None:
        """End a line: spoken, or silent because of `failure`. One called off needs nothing."""
        if batch is self.current:
            self.current = None
            for item in batch.items:
                _settle(item, failure, batch)

    def _put_back(self) -> None:
        assert self.current
        self._waiting = dict.fromkeys(self.current.items) | self._waiting
        self.current = None

    def _due(self, now: float) -> list[Item]:
        """What may be said now, after dropping what is no longer worth saying."""
        due = [item for item in self._waiting if item.due <= now]
        for item in due:
            limit = RESULT_STALE_SECONDS if item.kind in RESULTS else ASIDE_STALE_SECONDS
            if item.kind not in REQUESTS and now - item.due > limit:
                self.withdraw(item, reasons.STALE)
        for item in due:
            if item.kind == "tool" and (len(self._waiting) > 1 or self.current):
                self.withdraw(item, reasons.OTHERS_WAITING)
        return [item for item in due if item in self._waiting]


def _settle(item: Item, reason: str | None, said: Batch | None = None) -> None:
    record = item.record
    assert record.outcome == "waiting"
    record.outcome, record.reason = ("silent" if reason else "spoken"), reason
    if said:
        record.text, record.source = said.text, said.source
    item.missed = reason in reasons.CAUGHT_UP_ON
