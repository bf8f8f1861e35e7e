"""The lines that wait to be spoken, for all hosts together.

What the listener hears:

- The first thing to happen is said at once. Whatever gathers meanwhile is merged, one line a kind.
- Requests come first, then failures, stops and completions, then the optional announcements.
- A line that has become audible is finished, unless a prompt or a mute stops it. One that is still
  being prepared steps back for a more urgent one, or to be merged into a burst.
- Narration of a tool call is dropped when anything else waits.

Every item that enters leaves exactly once, with a receipt.
"""

from collections.abc import Callable, Container, Iterator

from msgspec import Struct, field

from thanos_voice.board import reasons
from thanos_voice.news import REQUESTS, RESULTS, Kind, News, Occasion, Receipt, Settled, Words

MAX_ITEMS = 512
BURST_FROM_ITEMS = 3
RESULT_STALE_SECONDS = 300
ASIDE_STALE_SECONDS = 15
# The kinds that stay true for a while, so that they are merged and caught up on. Most urgent first.
LASTING: tuple[Kind, ...] = (*REQUESTS, *RESULTS, "inactive")


class Item(Struct, eq=False):
    """One piece of news. It can be queued again, for a reminder or a catch-up."""

    news: News
    due: float
    occasion: Occasion = "event"
    missed: bool = False  # It went unsaid for a reason that calls for a catch-up.
    is_unheard: bool = False  # It met no sound device, or its pane was in view.
    was_said_to_nobody: bool = False  # Perhaps: the user was away.
    said_at: float = 0
    awaits_the_desk: bool = False  # A request that met quiet hours, whose end wakes nobody.
    failures: int = 0
    retry_at: float = 0
    was_cut_by_a_call: bool = False

    @property
    def kind(self) -> Kind:
        return self.news.kind

    @property
    def pane(self) -> tuple[str, str]:
        return self.news.event.tmux, self.news.event.tmux_pane

    @property
    def urgency(self) -> int:
        if self.kind in REQUESTS:
            return 0
        if self.kind in LASTING:
            return LASTING.index(self.kind)
        return len(LASTING) + (self.kind == "tool")

    @property
    def is_catch_up(self) -> bool:
        return self.occasion == "catch-up"

    @property
    def session(self) -> tuple[str, str]:
        return self.news.event.key


class Line(Struct, eq=False):
    """The items that one utterance covers."""

    items: list[Item]
    audible: bool = False
    words: Words | None = None

    @property
    def news(self) -> list[News]:
        return [item.news for item in self.items]

    def advance(self, words: Words, audible: bool) -> None:
        self.words, self.audible = words, audible


class Backlog(Struct):
    report: Callable[[Receipt], None]
    current: Line | None = None
    overflowed: bool = False
    _waiting: dict[Item, None] = field(default_factory=dict)  # A set that keeps its order.

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[Item]:
        """Everything unsettled, as a copy: the items being spoken, then those that wait."""
        return iter([*self.current_items(), *self._waiting])

    def __contains__(self, item: Item) -> bool:
        return item in self._waiting or item in self.current_items()

    def current_items(self) -> list[Item]:
        return [*self.current.items] if self.current else []

    def add(self, item: Item) -> None:
        self._waiting[item] = None
        if len(self._waiting) > MAX_ITEMS:
            least_urgent = max(self._waiting, key=lambda item: (item.urgency, -item.due))
            self.withdraw(least_urgent, reasons.BACKLOG_FULL)
            self.overflowed = True

    def withdraw(self, item: Item, reason: str, *, stop: bool = False) -> None:
        """Leave `item` unsaid. If it is audible already, that takes `stop`."""
        line = self.current
        if item in self._waiting:
            del self._waiting[item]
            self._settle(item, reason)
        elif line and item in line.items and (stop or not line.audible):
            line.items.remove(item)
            self._settle(item, reason, line.words if line.audible else None)
            if not (line.audible and line.items):
                self._put_back()

    def interrupt(self, session: tuple[str, str], reason: str) -> None:
        """Stop telling this session's news. A merged line goes on for the others."""
        for item in self.current_items():
            if item.session == session and item.kind != "session_start":
                self.withdraw(item, reason, stop=True)

    def next_due(self, now: float) -> float | None:
        return min((item.due for item in self._waiting if item.due > now), default=None)

    def has_due(self, now: float, kinds: Container[Kind] | None = None) -> bool:
        return any(i.due <= now and (kinds is None or i.kind in kinds) for i in self._waiting)

    def take(self, now: float) -> Line | None:
        """Start the next line, if one is due. It is `current` until it ends or is called off."""
        assert self.current is None
        due = self._due(now)
        if not due:
            return None
        first = min(due, key=lambda item: (item.urgency, item.due))
        if first.is_catch_up:
            items = [item for item in due if item.is_catch_up]
        elif first.kind in LASTING:
            items = [item for item in due if item.kind == first.kind and not item.is_catch_up]
        else:
            items = [first]
        if first.kind in REQUESTS:  # A session's parallel requests arrive moments apart.
            covered = {(item.session, item.kind) for item in items}
            items += [i for i in self._waiting if i.due > now and (i.session, i.kind) in covered]
        for item in items:
            del self._waiting[item]
        self.current = Line(sorted(items, key=lambda item: (item.urgency, item.due)))
        return self.current

    def reconsider(self, now: float) -> None:
        """Call off a line that is not audible yet, if what has gathered since matters more."""
        line = self.current
        if not line or line.audible or line.items[0].kind in REQUESTS:
            return
        due = self._due(now)
        first = line.items[0]
        is_burst = len(line.items) == 1 and len(self._waiting) >= BURST_FROM_ITEMS
        merges = any(item.kind == first.kind and not item.is_catch_up for item in due)
        if any(item.urgency < first.urgency for item in due) or (
            first.kind in RESULTS and not first.is_catch_up and is_burst and merges
        ):
            self._put_back()

    def finish(self, line: Line, failure: str | None = None) -> None:
        """End a line: spoken, or silent because of `failure`. One called off needs nothing."""
        if line is self.current:
            self.current = None
            for item in line.items:
                self._settle(item, failure, line.words, could_not_play=failure is not None)

    def _put_back(self) -> None:
        assert self.current
        self._waiting = dict.fromkeys(self.current.items) | self._waiting
        self.current = None

    def _due(self, now: float) -> list[Item]:
        """What may be said now, after dropping what is no longer worth saying."""
        due = [item for item in self._waiting if item.due <= now]
        for item in due:
            limit = RESULT_STALE_SECONDS if item.kind in LASTING else ASIDE_STALE_SECONDS
            if item.kind not in REQUESTS and now - item.due > limit:
                self.withdraw(item, reasons.STALE)
        for item in due:
            if item.kind == "tool" and (len(self._waiting) > 1 or self.current):
                self.withdraw(item, reasons.OTHERS_WAITING)
        return [item for item in due if item in self._waiting]

    def _settle(
        self,
        item: Item,
        reason: str | None,
        words: Words | None = None,
        could_not_play: bool = False,
    ) -> None:
        item.news = item.news.trimmed()
        item.missed, item.is_unheard = reason in reasons.CAUGHT_UP_ON, False
        item.was_said_to_nobody &= reason not in (reasons.SKIPPED, reasons.WATCHED)
        self.report(Settled(item.news, reason, words, could_not_play))
