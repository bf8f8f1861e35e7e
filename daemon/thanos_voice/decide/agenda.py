"""When news is said: now, after the quiet, again as a reminder, or not at all.

The policy decides what is true. The agenda gives each piece of news a record, queues it unless it
is a time for quiet, and comes back to whatever is still true later.
"""

from collections import deque
from datetime import UTC, datetime

import msgspec

from thanos_voice.decide import reasons
from thanos_voice.decide.backlog import Backlog, Item
from thanos_voice.decide.sessions import Session, Sessions
from thanos_voice.events import REQUESTS, Answer, Event, Kind
from thanos_voice.reports import Occasion, Record
from thanos_voice.words.plain import shorten

HISTORY_RECORDS = 500
KEPT_REPLY_CHARACTERS = 2000


def timestamp(now: float) -> datetime:
    return datetime.fromtimestamp(int(now), UTC)


def is_known_unanswered(request: Item) -> bool:
    return request.event.answer is not Answer.UNSEEN


class Agenda:
    def __init__(self) -> None:
        self.sessions = Sessions()
        self.backlog = Backlog()
        self.history: deque[Record] = deque(maxlen=HISTORY_RECORDS)
        self.quiet: str | None = None
        self._reminders: dict[Item, None] = {}
        self._holding_text: list[Item] = []

    def leave_unsaid(self, event: Event, kind: Kind, now: float, reason: str) -> None:
        record = self._record(event, kind, now)
        record.outcome, record.reason = "silent", reason

    def announce(self, event: Event, kind: Kind, now: float, delay: float = 0) -> Item:
        item = Item(event, kind, self._record(event, kind, now), since=now, due=now + delay)
        self._holding_text.append(item)
        self._queue(item, now)
        return item

    def remind(self, request: Item, after: float) -> None:
        if after and is_known_unanswered(request):
            request.remind_at = request.since + after
            self._reminders[request] = None

    def retract(self, item: Item | None, reason: str) -> None:
        """`item` is no longer true. If it is audible already, its sentence is finished."""
        if item:
            self.backlog.withdraw(item, reason)
            self._reminders.pop(item, None)
            item.missed = False

    def retract_all(self, session: Session, reason: str) -> None:
        for item in (*session.news(), session.aside):
            self.retract(item, reason)
        session.requests.clear()
        session.result = session.aside = None

    def set_quiet(self, reason: str | None, now: float) -> None:
        if reason == self.quiet:
            return
        self.quiet = reason
        if reason is None:
            self._catch_up(now)
        elif reason not in reasons.CAUGHT_UP_ON:
            for item in self._missed():
                item.missed = False
        self._keep_quiet(now)

    def clock_jumped(self, now: float, quiet: str | None) -> None:
        """The machine slept, or its clock was set. Whatever waited is old news."""
        for item in self.backlog:
            self.backlog.withdraw(item, reasons.SLEPT, stop=True)
        for request in list(self._reminders):
            assert request.remind_at is not None
            if request.remind_at <= now:
                del self._reminders[request]
                request.missed = True
            elif request.since > now:
                request.remind_at -= request.since - now
                request.since = now
        self._expire(now)
        self.quiet = reasons.SLEPT
        self.set_quiet(quiet, now)

    def tick(self, now: float) -> None:
        """Call after every change, and by `next_tick` at the latest."""
        self._expire(now)
        for request in [r for r in self._reminders if (r.remind_at or 0) <= now]:
            del self._reminders[request]
            if request.record.outcome != "waiting":
                self._again(request, "reminder", now)
        self._keep_quiet(now)
        self.backlog.reconsider(now)
        self._forget_spoken_text()

    def line_ended(self, now: float) -> None:
        """What a full backlog pushed out is summed up once there is room."""
        if self.backlog.overflowed and not self.backlog.has_due(now) and self.quiet is None:
            self.backlog.overflowed = False
            self._catch_up(now)

    def next_tick(self, now: float) -> float | None:
        times = [self.backlog.next_due(now), *(request.remind_at for request in self._reminders)]
        return min((time for time in times if time is not None), default=None)

    def open_requests(self) -> list[Item]:
        requests = (item for session in self.sessions for item in session.requests.values())
        return sorted(requests, key=lambda item: item.since)

    def _record(self, event: Event, kind: Kind, now: float, why: Occasion = "event") -> Record:
        record = Record(
            time=timestamp(now),
            host=event.host,
            session=event.session,
            project=event.project,
            kind=kind,
            occasion=why,
        )
        self.history.append(record)
        return record

    def _queue(self, item: Item, now: float) -> None:
        self.backlog.add(item)
        self._keep_quiet(now)

    def _again(self, item: Item, why: Occasion, now: float) -> None:
        item.record, item.due = self._record(item.event, item.kind, now, why), now
        item.missed = False
        self._queue(item, now)

    def _keep_quiet(self, now: float) -> None:
        if self.quiet:
            for item in self.backlog:
                # A result that is held back may come due after the quiet, and is not true yet.
                if item.due <= now or item.kind in REQUESTS:
                    self.backlog.withdraw(item, self.quiet, stop=True)

    def _missed(self) -> list[Item]:
        return [item for session in self.sessions for item in session.news() if item.missed]

    def _catch_up(self, now: float) -> None:
        for item in sorted(self._missed(), key=lambda item: (item.urgency, item.since)):
            self._again(item, "catch-up", now)

    def _expire(self, now: float) -> None:
        for session in self.sessions.expire(now):
            self.retract_all(session, reasons.SESSION_EXPIRED)

    def _forget_spoken_text(self) -> None:
        """Sessions hold their news for hours; only `waiting` needs any of its text again."""
        for item in self._holding_text:
            if item.record.outcome != "waiting":
                kept = shorten(item.event.reply, KEPT_REPLY_CHARACTERS)
                item.event = msgspec.structs.replace(
                    item.event,
                    prompt="",
                    background=(),
                    reply=kept if item.kind in REQUESTS else "",
                )
        self._holding_text = [i for i in self._holding_text if i.record.outcome == "waiting"]
