"""Sending messages to the phone and withdrawing them, one request at a time."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import trio
from msgspec.structs import replace

from thanos_voice.base.errors import UserError
from thanos_voice.base.saving import save_in_thread
from thanos_voice.base.spending import Ledger
from thanos_voice.base.storage import Secret, StateFile
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import WAITING_AGENT_EXPIRES_SECONDS
from thanos_voice.ipc.reports import OUTPUT_OFF, Notice
from thanos_voice.outputs.feed import Feed, Posted
from thanos_voice.outputs.push import messages
from thanos_voice.outputs.push.ntfy import (
    NOT_DELIVERED,
    Request,
    Token,
    Topic,
    new_worker,
    token_file,
)
from thanos_voice.outputs.situation import Fates, Report, Situation
from thanos_voice.settings.schema import Settings

RETRY_SECONDS = (5, 15, 60, 120)  # The last one repeats.
MAX_WAIT_SECONDS = 30  # trio's clock stops while the machine sleeps.
PAUSE_SECONDS = 0.2  # After a change, so that a flood is taken in few rounds.
# By default ntfy takes a burst of 60 requests, and then one in five seconds.
BURST_REQUESTS = 30
BURST_SECONDS = 150
MAX_REMEMBERED = 500
WITHDRAW_FOR_SECONDS = WAITING_AGENT_EXPIRES_SECONDS + 24 * 3600  # From its sending.
NOT_DUE = "not due yet"

log = logging.getLogger(__name__)


class Sent(Secret, frozen=True):
    url: str
    sequence_id: str
    news: frozenset[int]
    time: float
    has_arrived: bool = False  # Otherwise it may have.


class SentFile(msgspec.Struct, frozen=True):
    messages: list[Sent] = []


class PushOutput:
    def __init__(
        self,
        settings: Settings,
        feed: Feed,
        fates: Fates,
        ledger: Ledger,
        report: Report,
        *,
        now: Callable[[], float],
        step: Callable[[], None],
    ) -> None:
        """`step` brings the feed and the situation up to date with the clock."""
        self.worker = new_worker()
        self._feed = feed
        self._fates = fates
        self._ledger = ledger
        self._report = report
        self._now = now
        self._catch_up_with_clock = step
        self._file = StateFile("pushed", SentFile)
        self._sent: list[Sent] = []
        self._explained: set[int] = set()  # News that is due, and has a reason in history.
        self._situation = Situation()
        self._token: Token | None = None
        self._earlier_token: Token | None = None  # It outlives `logout`, to withdraw with.
        self._requests: deque[float] = deque(maxlen=BURST_REQUESTS)
        self._changed = Wakeup()
        self.reconfigure(settings)

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings.push
        self._error: UserError | None = None
        self._url = settings.push.url and Topic.at(settings.push.url).url
        self._failures = 0
        # A withdrawal that keeps failing must not hold up a message.
        self._publish_from = self._withdraw_from = -math.inf
        if (token := token_file().load()) != self._token:
            self._token, self._earlier_token = token, self._token or self._earlier_token
        self._changed.set()

    def notices(self) -> Iterator[Notice]:
        if not self._settings.url:
            return
        if self._error:
            problem = f"The phone was not reached. {self._error.problem}"
            yield Notice("push", problem, f"{self._error.fix} `thanos-voice reload` clears this.")
        if self._ledger.used("push_messages") >= self._settings.daily_messages:
            yield Notice(
                "push",
                f"Today's cap of {self._settings.daily_messages:,} pushes is reached.",
                self._ledger.how_to_get_more("push_messages"),
            )

    def set_situation(self, situation: Situation) -> None:
        self._situation = situation
        self._changed.set()

    def read(self, posted: Posted) -> None:
        self._explained.discard(posted.news.id)
        if not self._settings.url:
            self._report(posted.news.id, "push", OUTPUT_OFF)
        elif posted.post.change == "raised":
            self._report(posted.news.id, "push", NOT_DUE)
        elif self._now() < messages.due(posted.news, self._settings):
            self._report(posted.news.id, "push", posted.reason)
        self.notice_change()

    def notice_change(self) -> None:
        if self._settings.url or self._sent:
            self._changed.set()

    async def run(self) -> None:
        stored = await trio.to_thread.run_sync(self._file.load, abandon_on_cancel=True)
        self._sent = stored.messages if stored else []
        while True:
            with trio.move_on_after(await self._step()):
                await self._changed.wait()
                await trio.sleep(PAUSE_SECONDS)

    async def _step(self) -> float:
        """Make the next request, if one is due. Returns how long to wait."""
        if self._unsent():  # Quiet hours may have begun, or the machine may have slept.
            self._catch_up_with_clock()
            self._feed.rename()  # Another agent may have joined a project.
        now, settings = self._now(), self._settings
        about = messages.next_message(self._allowed(now), settings, now)
        outdated = next(filter(self._is_outdated, self._sent), None)
        waits = [messages.due(posted.news, settings) - now for posted in self._unsent()]
        # What is overdue is held back, perhaps by a cap that midnight lifts.
        waits = [min(wait, MAX_WAIT_SECONDS) if wait > 0 else MAX_WAIT_SECONDS for wait in waits]
        if not (about or outdated):
            return min(waits, default=math.inf)
        earliest = self._publish_from if about else self._withdraw_from
        if len(self._requests) == BURST_REQUESTS:
            earliest = max(earliest, self._requests[0] + BURST_SECONDS)
        if (wait := earliest - trio.current_time()) > 0:
            reason = self._error.problem if self._error else "too many messages at once"
            self._report_all(about, reason)
            return min([wait, *waits])
        if about:
            await self._publish(about)
        elif outdated:
            await self._withdraw(outdated)
        return 0

    def _unsent(self) -> list[Posted]:
        if not self._url:
            return []
        passed_over = self._sent_news(has_arrived=True) | self._fates.just_restored
        return [posted for id_, posted in self._feed.current.items() if id_ not in passed_over]

    def _sent_news(self, *, has_arrived: bool) -> set[int]:
        own = (s for s in self._sent if (s.url, s.has_arrived) == (self._url, has_arrived))
        return {id_ for sent in own for id_ in sent.news}

    def _allowed(self, now: float) -> list[Posted]:
        allowed, used = [], self._ledger.used("push_messages")
        counted = self._sent_news(has_arrived=False)
        for posted in self._unsent():
            news = posted.news
            reason = messages.why_not(news, self._fates.get(news.id), self._situation)
            if not reason and used >= self._cap(posted) and news.id not in counted:
                reason = "today's cap is reached"
            # Coming back does not change why the news was not pushed meanwhile.
            is_explained = news.id in self._explained and reason in messages.PRESENT
            if not reason:
                allowed.append(posted)
            elif messages.due(news, self._settings) <= now and not is_explained:
                self._report_all([posted], reason)
        return allowed

    def _cap(self, posted: Posted) -> int:
        """Half is kept for requests and failures."""
        cap = self._settings.daily_messages
        return math.ceil(cap / 2) if messages.is_finished_work(posted.news) else cap

    def _is_outdated(self, sent: Sent) -> bool:
        return sent.url != self._url or self._feed.current.keys().isdisjoint(sent.news)

    async def _publish(self, about: list[Posted]) -> None:
        topic, ids = Topic.at(self._url), frozenset(posted.news.id for posted in about)
        sent = Sent(topic.url, messages.sequence_id(about), ids, self._now())
        request = topic.publishing(
            messages.message(about, self._settings), topic.token(self._token)
        )
        is_first_try = not any(_is_same(sent, other) for other in self._sent)
        try:
            if is_first_try:
                await self._ledger.spend("push_messages", 1, self._cap(about[0]))
            await self._remember(sent)  # First, so that it is withdrawn even after a crash.
            await self._send(topic, request)
        except UserError as error:
            if error.code == NOT_DELIVERED and is_first_try:
                await self._ledger.refund("push_messages", 1)
                await self._forget(sent)
            if topic.url == self._url:
                self._publish_from = max(self._publish_from, self._fail(error))
            self._report_all(about, error.problem)
        else:
            await self._remember(replace(sent, has_arrived=True))
            self._report_all(about, None)

    async def _withdraw(self, sent: Sent) -> None:
        topic = Topic.at(sent.url)
        token = topic.token(self._token)
        if sent.url != self._url:
            token = token or topic.token(self._earlier_token)
        try:
            is_withdrawn = await self._send(topic, topic.withdrawing(sent.sequence_id, token))
        except UserError as error:
            # A topic that the user has left gets one try, so that it holds up no other.
            if sent.url == self._url and self._now() - sent.time < WITHDRAW_FOR_SECONDS:
                self._withdraw_from = max(self._withdraw_from, self._fail(error))
                return
        else:
            if is_withdrawn and not sent.has_arrived:  # Or an outage would use up the day's cap.
                await self._ledger.refund("push_messages", 1)
        await self._forget(sent)

    async def _send(self, topic: Topic, request: Request) -> bool:
        self._requests.append(trio.current_time())
        response = await self.worker.ask(request)
        if request.method == "DELETE" and response.status in (400, 403, 404, 405):
            return False  # This server will never withdraw it, as one before version 2.16 cannot.
        if refusal := topic.refusal(response):
            if response.retry_after and topic.url == self._url:
                self._wait_as_asked(request, response.status, response.retry_after)
            raise refusal
        self._error, self._failures = None, 0
        return True

    def _wait_as_asked(self, request: Request, status: int, seconds: float) -> None:
        """Only a limit is obeyed in full. An outage often ends sooner than its page says."""
        is_limit = status == 429
        seconds = seconds if is_limit else min(seconds, RETRY_SECONDS[-1])
        self._withdraw_from = trio.current_time() + seconds
        if is_limit or request.method == "POST":
            self._publish_from = self._withdraw_from

    def _fail(self, error: UserError) -> float:
        """Returns when to try again."""
        if not self._failures:
            log.warning("The phone was not reached. %s", error)
        wait = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
        self._error, self._failures = error, self._failures + 1
        return trio.current_time() + wait

    def _report_all(self, about: list[Posted], reason: str | None) -> None:
        for posted in about:
            self._report(posted.news.id, "push", reason)
            if posted.news.id in self._feed.current:
                self._explained.add(posted.news.id)

    async def _remember(self, sent: Sent) -> None:
        others = [other for other in self._sent if not _is_same(sent, other)]
        await self._store([*others, sent][-MAX_REMEMBERED:])

    async def _forget(self, sent: Sent) -> None:
        await self._store([other for other in self._sent if not _is_same(sent, other)])

    async def _store(self, sent: list[Sent]) -> None:
        self._sent = sent
        try:
            await save_in_thread(partial(self._file.save, SentFile(sent)))
        except UserError as error:
            log.warning("%s", error)


def _is_same(one: Sent, other: Sent) -> bool:
    return (one.url, one.sequence_id) == (other.url, other.sequence_id)
