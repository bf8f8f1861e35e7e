"""The outputs for a user who cannot hear: banners, the phone and their own command."""

import logging
from collections.abc import Awaitable, Callable, Container, Iterable, Iterator
from functools import partial

import trio

from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.base.spending import Ledger
from thanos_voice.ipc.reports import Notice, Record
from thanos_voice.news import REQUESTS, Change, Receipt, Revised, Settled
from thanos_voice.outputs.banner import BannerOutput
from thanos_voice.outputs.command import CommandOutput
from thanos_voice.outputs.feed import Feed
from thanos_voice.outputs.push.output import PushOutput
from thanos_voice.outputs.situation import Fates, Report, Situation
from thanos_voice.presence.banners import Banners
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.agenda import Outstanding

AFTER_A_BUG_SECONDS = 30
# For the desktop to tell where the user is, and for speech to catch up.
AFTER_A_START_SECONDS = 8

log = logging.getLogger(__name__)


class OtherOutputs:
    def __init__(
        self,
        settings: Settings,
        feed: Feed,
        ledger: Ledger,
        *,
        report: Report,
        on_click: Callable[[str], Awaitable[None]],
        now: Callable[[], float],
        step: Callable[[], None],
    ) -> None:
        self.screen = Banners(on_click, self._notice_new_server)
        self._feed = feed
        self._situation = Situation()
        self._fates = Fates()
        self._banner = BannerOutput(settings, feed, self._fates, self.screen, report)
        self._push = PushOutput(settings, feed, self._fates, ledger, report, now=now, step=step)
        self._all = self._banner, self._push, CommandOutput(settings, feed, report)
        feed.listeners += [output.read for output in self._all]

    def reconfigure(self, settings: Settings) -> None:
        for output in self._all:
            output.reconfigure(settings)

    def rename(self, only: Container[tuple[str, str]] | None = None) -> None:
        self._feed.rename(only)
        self._banner.refresh()

    def read(self, change: Change) -> None:
        """Call once the feed has read it. The feed tells its listeners of no revision."""
        if isinstance(change, Revised):
            self._banner.refresh()

    def notices(self) -> Iterator[Notice]:
        for output in self._all:
            yield from output.notices()

    def restore(self, records: Iterable[Record], outstanding: Outstanding) -> None:
        """Call once the feed holds the news from before the start."""
        self._fates.just_restored = posted = set(self._feed.current)
        self._banner.restore(posted)
        records = (record for record in records if record.id in posted)
        self._fates.restore(records, outstanding.untold, outstanding.said_to_nobody)

    def note(self, receipt: Receipt) -> None:
        if isinstance(receipt, Settled):
            self._fates.note(receipt, bool(self._situation.is_away))
            self._banner.consider(receipt.news.id)
            self._push.notice_change()

    def set_situation(self, situation: Situation) -> None:
        if situation != self._situation:
            self._situation = situation
            self._banner.set_situation(situation)
            self._push.set_situation(situation)

    async def show_problem(self, error: UserError) -> None:
        await self._banner.show_problem(error)

    def loops(self) -> list[Callable[[], Awaitable[None]]]:
        loops = [self.screen.run, self._push.worker.run, *(output.run for output in self._all)]
        return [partial(_contained, loop) for loop in (*loops, self._resume)]

    def _notice_new_server(self, lost: list[str]) -> None:
        self._banner.notice_new_server(lost)

    async def _resume(self) -> None:
        await trio.sleep(AFTER_A_START_SECONDS)
        restored, self._fates.just_restored = self._fates.just_restored, set()
        for id_ in restored & self._feed.current.keys():
            if self._feed.current[id_].news.kind in REQUESTS:  # Other banners do not stay up.
                self._banner.consider(id_)
        self._push.notice_change()


async def _contained(loop: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await loop()
        except Exception as error:  # noqa: BLE001 (one output must not cost the others)
            log_bug(log, "an output", error)
        await trio.sleep(AFTER_A_BUG_SECONDS)
