"""When news is said: now, after the quiet, again as a reminder, or not at all. Pure.

The agenda is how speech reads the board. It queues each piece of news unless it is a time for
quiet, comes back to whatever is still true later, and sends a receipt for what became of it.
"""

import math
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.events import Event
from thanos_voice.news import (
    REQUESTS,
    RESULTS,
    Attended,
    Change,
    News,
    Occasion,
    Raised,
    Receipt,
    Repeated,
    Requeued,
    Retracted,
    Revised,
)
from thanos_voice.settings.announce import AnnounceSettings
from thanos_voice.speech.backlog import LASTING, Backlog, Item, Line

# The waits after each failure to play. A device may be listed and still not work.
RETRY_SECONDS = (5, 15, 60, 300, 900)
# After a start, for the agents that have gone meanwhile to leave the board first.
RESTORED_REMINDER_SECONDS = 5
STILL_NEAR_SECONDS = 20  # A line that ends so soon after the user's last input was heard.

Pane = tuple[str, str]  # $TMUX and $TMUX_PANE.


class Outstanding(NamedTuple):
    """What speech has yet to do, by the id of the news."""

    untold: frozenset[int]
    to_remind: frozenset[int]
    said_to_nobody: frozenset[int] = frozenset()
    awaiting_the_desk: frozenset[int] = frozenset()


class Agenda:
    def __init__(self, settings: AnnounceSettings, report: Callable[[Receipt], None]) -> None:
        self.settings = settings
        self.backlog = Backlog(report)
        self.quiet: str | None = None
        self._is_away: bool | None = None
        self._report = report
        # By the id of the news.
        self._true: dict[int, Item] = {}
        self._to_remind: dict[int, float] = {}  # Since when each request has been open.

    def read(self, change: Change, now: float) -> None:
        match change:
            case Raised(news) | Revised(news) | Repeated(news) if news.exclusion:
                pass
            case Raised(news):
                item = Item(news, news.due, change.occasion)
                if news.kind in LASTING:
                    self._true[news.id] = item
                if news.kind in REQUESTS:
                    self._to_remind[news.id] = news.since
                self._queue(item, now)
            case Retracted(news, reason):
                # If it is audible already, its sentence is finished.
                lasting = self._true.pop(news.id, None)
                for item in [lasting] if lasting else self.backlog:
                    if item.news.id == news.id:
                        self.backlog.withdraw(item, reason)
                self._to_remind.pop(news.id, None)
            case Revised(news):
                item = self._true[news.id]
                item.news = news if news.kind in REQUESTS else replace(item.news, due=news.due)
                item.due = min(item.due, news.due) if item.occasion == "event" else item.due
            case Repeated(news):
                if (item := self._true[news.id]).is_unheard:
                    self._again(item, "reminder", now)
            case Attended(event):
                self.backlog.interrupt(event.key, reasons.NEW_PROMPT)
                is_waited_for = any(item.awaits_the_desk for item in self._true.values())
                if is_waited_for and not (event.headless or self.quiet or self._is_away):
                    self._catch_up(now, is_at_desk=True)

    def relabel(self, relabel: Callable[[Event], Event]) -> None:
        """After a change of settings, what is yet to be said takes its project's new voice."""
        for item in {*self._true.values(), *self.backlog}:
            item.news = item.news.labelled_as(relabel(item.news.event))

    def outstanding(self) -> Outstanding:
        """If all stopped now. A request is told again unless it was heard to its end."""
        line = self.backlog.current
        begun = {item for item in line.items if item.kind in RESULTS} if line else set()
        queued = set(self.backlog) - (begun if line and line.audible else set())
        untold = (id_ for id_, i in self._true.items() if i.missed or i.is_unheard or i in queued)
        to_nobody = (id_ for id_, item in self._true.items() if item.was_said_to_nobody)
        awaiting = (id_ for id_, item in self._true.items() if item.awaits_the_desk)
        return Outstanding(*map(frozenset, (untold, self._to_remind, to_nobody, awaiting)))

    def restore(self, true: Iterable[News], outstanding: Outstanding, now: float) -> None:
        """What is untold is caught up on when the quiet ends, or once sound can be played."""
        earliest = now + RESTORED_REMINDER_SECONDS - self.settings.remind_minutes * 60
        for news in true:
            item = self._true[news.id] = Item(news, news.due)
            item.was_said_to_nobody = news.id in outstanding.said_to_nobody
            item.awaits_the_desk = news.id in outstanding.awaiting_the_desk
            is_untold = news.id in outstanding.untold
            item.said_at = 0 if is_untold else news.due
            # An overdue reminder would only repeat the catch-up.
            if news.id in outstanding.to_remind and not (is_untold and news.since < earliest):
                self._to_remind[news.id] = max(news.since, earliest)
            if is_untold and news.due > now:
                self._report(Requeued(news, "event", now))
                self.backlog.add(item)
            elif is_untold:
                item.missed = item.is_unheard = True

    def set_quiet(self, reason: str | None, now: float) -> None:
        if reason == self.quiet:
            return
        self.quiet = reason
        if reason is None:
            self._catch_up(now)
        elif reason not in reasons.CAUGHT_UP_ON:
            for item in self._true.values():
                item.awaits_the_desk |= item.kind in REQUESTS and (item.missed or item.is_unheard)
                item.missed = item.is_unheard = False
        self._keep_quiet(now)

    def set_away(
        self, is_away: bool | None, now: float, last_input: float = math.inf, is_back: bool = False
    ) -> None:
        """On the user's return, what they may not have heard is summed up, if it is still true."""
        if is_away == self._is_away:
            return
        self._is_away = is_away
        if is_away:  # An absence is noticed only minutes after it began.
            for item in self._true.values():
                item.was_said_to_nobody |= item.said_at > last_input + STILL_NEAR_SECONDS
            return
        is_wanted = self.quiet is None or self.quiet in reasons.CAUGHT_UP_ON
        for item in self._true.values():
            if item.was_said_to_nobody and item not in self.backlog:
                is_new = not item.missed
                item.missed = item.was_said_to_nobody = is_wanted
                item.awaits_the_desk |= item.kind in REQUESTS and not is_wanted
                if is_new and self.quiet == reasons.IN_CALL:  # Its receipt brings up a banner.
                    self._again(item, "catch-up", now)
        if self.quiet is None:
            self._catch_up(now, is_at_desk=is_back)

    def clock_jumped(self, now: float, quiet: str | None) -> None:
        """The machine slept, or its clock was set. Whatever waited is old news."""
        for item in self.backlog:
            self.backlog.withdraw(item, reasons.SLEPT, stop=True)
        for request in self._due_reminders(now):
            request.missed = True
        self._to_remind = {id_: min(since, now) for id_, since in self._to_remind.items()}
        for item in self._true.values():
            item.said_at, item.retry_at = min(item.said_at, now), min(item.retry_at, now)
        self.quiet = reasons.SLEPT
        self.set_quiet(quiet, now)

    def tick(self, now: float) -> None:
        """Call after every change, and by `next_tick` at the latest."""
        for request in self._due_reminders(now):
            if request.awaits_the_desk and self._is_away and not self.quiet:
                request.was_said_to_nobody = True  # The user may be asleep. Their return brings it.
            elif request not in self.backlog:
                self._again(request, "reminder", now)
        self._keep_quiet(now)
        self.backlog.reconsider(now)

    def next_tick(self, now: float) -> float | None:
        times = [self.backlog.next_due(now), *self._reminders().values()]
        return min((time for time in times if time is not None), default=None)

    def panes_to_check(self, items: Iterable[Item]) -> set[Pane]:
        """Theirs, if it matters whether the user is looking at them, and they may be."""
        panes = {item.pane for item in items if item.news.event.tmux_pane}
        return panes if self.settings.skip_focused_tmux_pane and not self._is_away else set()

    def skip_watched(self, in_view: Container[Pane]) -> None:
        for item in self.backlog.current_items():
            if item.pane in in_view:
                self.backlog.withdraw(item, reasons.WATCHED)
                item.is_unheard = item.kind in REQUESTS  # A result that was seen is over.

    def finish(self, line: Line, failure: str | None, now: float) -> None:
        """End a line: spoken, or unheard because of `failure`."""
        items = line.items if line is self.backlog.current else []
        self.backlog.finish(line, failure)
        if failure:
            for item in items:
                item.is_unheard = item.failures < len(RETRY_SECONDS)
                item.retry_at = now + RETRY_SECONDS[item.failures] if item.is_unheard else 0
                item.failures += 1
        elif items:
            for item in items:
                item.was_said_to_nobody, item.was_cut_by_a_call = bool(self._is_away), False
                item.said_at = now
            for item in self.unheard():
                item.retry_at = 0  # Sound plays again.

    def unheard(self) -> list[Item]:
        return [item for item in self._true.values() if item.is_unheard]

    def retry_unheard(self, in_view: Container[Pane], now: float) -> None:
        """Call when sound can be played."""
        for item in self.unheard():
            item.missed = item.retry_at <= now and item.pane not in in_view
        if self.quiet is None:
            self._catch_up(now)

    def line_ended(self, now: float) -> None:
        """What a full backlog pushed out is summed up once there is room."""
        if self.backlog.overflowed and not self.backlog.has_due(now) and self.quiet is None:
            self.backlog.overflowed = False
            self._catch_up(now)

    def _reminders(self, until: float = math.inf) -> dict[int, float]:
        """When each is due, by the settings of this moment."""
        wait = self.settings.remind_minutes * 60
        return {
            id_: since + wait
            for id_, since in self._to_remind.items()
            if wait and since + wait <= until and self._true[id_].news.is_known_unanswered
        }

    def _due_reminders(self, now: float) -> list[Item]:
        due = self._reminders(until=now)
        for id_ in due:
            del self._to_remind[id_]
        return [self._true[id_] for id_ in due]

    def _queue(self, item: Item, now: float) -> None:
        self.backlog.add(item)
        self._keep_quiet(now)

    def _again(self, item: Item, occasion: Occasion, now: float) -> None:
        item.occasion, item.due, item.missed, item.is_unheard = occasion, now, False, False
        item.awaits_the_desk = False
        self._report(Requeued(item.news, occasion, now))
        self._queue(item, now)

    def _keep_quiet(self, now: float) -> None:
        if not self.quiet:
            return
        playing = self.backlog.current_items()
        # Our own voice can pass for a call, which would cut the same line for ever.
        is_call = self.quiet == reasons.IN_CALL
        spared = playing if is_call and all(item.was_cut_by_a_call for item in playing) else ()
        for item in playing:
            item.was_cut_by_a_call |= is_call
        for item in self.backlog:
            # A result that is held back may come due after the quiet, and is not true yet.
            if (item.due <= now or item.news.kind in REQUESTS) and item not in spared:
                self.backlog.withdraw(item, self.quiet, stop=True)
                item.awaits_the_desk |= item.kind in REQUESTS and self.quiet == reasons.QUIET_HOURS

    def _catch_up(self, now: float, *, is_at_desk: bool = False) -> None:
        is_at_desk |= self._is_away is False
        missed = [i for i in self._true.values() if i.missed or (i.awaits_the_desk and is_at_desk)]
        for item in sorted(missed, key=lambda item: item.urgency):
            self._again(item, "catch-up", now)
