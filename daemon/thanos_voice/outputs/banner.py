"""Which banners are up: one for each agent, about its most urgent news."""

import contextlib
import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import trio
from msgspec import Struct

from thanos_voice.base.errors import UserError
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board import reasons
from thanos_voice.ipc.reports import OUTPUT_OFF, WAS_SPOKEN, Notice
from thanos_voice.news import REQUESTS, STANDINGS
from thanos_voice.outputs.feed import Feed, Posted
from thanos_voice.outputs.situation import Fates, Report, Situation, headline
from thanos_voice.presence.banners import Banners
from thanos_voice.presence.banners.means import PROBLEM_KEY
from thanos_voice.settings.schema import Settings

MAX_BANNERS = 10
MAX_TRIES = 10  # Of one banner, which may be what makes the server crash.
PAUSE_SECONDS = 0.1  # After a round of changes, so that a flood is taken in few rounds.
ROOM_SECONDS = 2  # Between looks for room, which the user makes by closing a banner.
TOO_MANY = "too many banners"
_NO_BANNERS = (reasons.MUTED, reasons.QUIET_HOURS, reasons.FAULTY_SETTINGS)


def banner_key(agent: tuple[str, str]) -> str:
    """It may end up in a command line, so it holds nothing that a host chose."""
    return hashlib.sha256(repr(agent).encode()).hexdigest()[:16]


class _Banner(NamedTuple):
    news: int
    title: str
    headline: str
    summary: str
    is_urgent: bool


class _Shown(Struct):
    banner: _Banner
    tries: int = 0
    is_due: bool = True
    has_arrived: bool = False


class BannerOutput:
    def __init__(
        self, settings: Settings, feed: Feed, fates: Fates, screen: Banners, report: Report
    ) -> None:
        self._when = settings.banner.when
        self._feed = feed
        self._fates = fates
        self._screen = screen
        self._report = report
        self._situation = Situation()
        self._wanted: dict[int, Posted] = {}  # By the id of the news.
        self._late: set[int] = set()  # The news whose banner comes well after it.
        self._shown: dict[str, _Shown] = {}
        self._lacks_room = False  # For a request, which waits for it.
        self._is_problem_private = False  # The banner about a click may name a folder.
        self._lost: set[str] | None = None  # Once a new server has started.
        self._error: UserError | None = None
        self._changed = Wakeup()

    def reconfigure(self, settings: Settings) -> None:
        self._when, self._error = settings.banner.when, None
        self.set_situation(self._situation)

    def notices(self) -> Iterator[Notice]:
        # By default a machine may well have no desktop, which is nothing to mend.
        if self._error and self._when == "always":
            yield Notice("banner", self._error.problem, self._error.fix)

    def set_situation(self, situation: Situation) -> None:
        was_banned, self._situation = self._ban(), situation
        if was_banned and not self._ban():
            self._want_after(was_banned)
        for id_, posted in list(self._wanted.items()):
            if reason := self._ban():
                self._drop(id_, reason)
            elif self._is_screen_public() and posted.post.summary:
                # Replacing a banner shows it again, which only a request is worth.
                if posted.news.kind in REQUESTS:
                    self._wanted[id_] = posted.without_summary()
                else:
                    self._drop(id_, situation.quiet or reasons.LOCKED)
        self._changed.set()

    def restore(self, ids: Iterable[int]) -> None:
        self._late.update(ids)

    def read(self, posted: Posted) -> None:
        if posted.post.change == "raised":
            self.consider(posted.news.id)
            return
        self._late.discard(posted.news.id)
        if posted.news.id in self._wanted:
            self._drop(posted.news.id, posted.reason)

    def consider(self, id_: int) -> None:
        """Call when news is posted, and whenever speech has tried to say it."""
        posted, fate = self._feed.current.get(id_), self._fates.get(id_)
        if not posted or id_ in self._wanted:
            return
        if reason := self._ban():
            self._report(id_, "banner", reason)
        elif self._when == "always" or (fate and fate.was_prevented):
            self._want(posted)
        elif fate:
            self._report(id_, "banner", fate.reason or WAS_SPOKEN)

    def refresh(self) -> None:
        """A request's banner stays up, so it takes a new name, or a doubt that it is still open."""
        for id_, posted in self._wanted.items():
            if posted.news.kind in REQUESTS and (current := self._feed.current.get(id_)):
                self._wanted[id_] = current if posted.post.summary else current.without_summary()
                self._changed.set()

    def notice_new_server(self, lost: list[str]) -> None:
        self._lost = {*(self._lost or ()), *lost}
        self._changed.set()

    async def show_problem(self, error: UserError) -> None:
        """For a click that led nowhere."""
        is_private = not self._is_screen_public()
        problem = str(error) if is_private else "Run `thanos-voice go` to see why."
        with contextlib.suppress(UserError):
            await self._screen.show(PROBLEM_KEY, "Cannot go there", problem, is_urgent=False)
        self._is_problem_private = is_private
        self._changed.set()

    async def run(self) -> None:
        while True:
            with trio.move_on_after(ROOM_SECONDS if self._lacks_room else math.inf):
                await self._changed.wait()
            # One step at a time, since anything may change while the screen is slow.
            while await self._step():
                pass
            await trio.sleep(PAUSE_SECONDS)

    def _want_after(self, ban: str) -> None:
        """The open requests, and the results that only a mute kept from the screen."""
        for id_, posted in self._feed.current.items():
            fate = self._fates.get(id_)
            # While speech is still silent, it will not try them.
            stays_unheard = self._situation.quiet and not (fate and fate.is_known)
            if posted.news.kind in REQUESTS:
                self._late.add(id_)
                if stays_unheard or (fate and fate.was_prevented) or self._when == "always":
                    self._want(posted)
            elif stays_unheard and fate and fate.reason == ban == reasons.MUTED:
                self._want(posted)

    def _want(self, posted: Posted) -> None:
        is_public = self._is_screen_public()
        self._wanted[posted.news.id] = posted.without_summary() if is_public else posted
        self._changed.set()

    def _ban(self) -> str | None:
        if self._when == "never":
            return OUTPUT_OFF
        return self._situation.quiet if self._situation.quiet in _NO_BANNERS else None

    def _is_screen_public(self) -> bool:
        return self._situation.in_call or self._situation.is_locked

    def _drop(self, id_: int, reason: str) -> None:
        del self._wanted[id_]
        self._report(id_, "banner", reason)
        self._changed.set()

    def _banners(self) -> dict[str, _Banner]:
        banners: dict[str, _Banner] = {}
        room, self._lacks_room = MAX_BANNERS, False
        for posted in sorted(self._wanted.values(), key=_most_urgent_then_newest):
            post, news, key = posted.post, posted.news, banner_key(posted.news.event.key)
            is_doubted = news.may_be_over if news.id in self._late else news.is_doubted
            words = headline(post.kind, may_be_answered=is_doubted)
            banner = _Banner(post.id, post.name, words, post.summary, post.kind in REQUESTS)
            if key in banners:
                self._report(post.id, "banner", "its agent has a banner already")
            elif self._has_come_and_gone(key, post.id):
                banners[key] = self._shown[key].banner  # New words would bring it back.
            elif room:
                banners[key], room = banner, room - 1
            elif banner.is_urgent:
                self._lacks_room = True
                self._late.add(post.id)
                self._report(post.id, "banner", TOO_MANY)
            else:
                self._drop(post.id, TOO_MANY)
        return banners

    def _has_come_and_gone(self, key: str, id_: int) -> bool:
        shown = self._shown.get(key)
        if not shown or shown.banner.news != id_ or shown.is_due:
            return False
        return shown.has_arrived and self._screen.is_gone(key)

    def _want_lost_requests(self, lost: set[str]) -> None:
        for key, shown in self._shown.items():
            is_lost = (key in lost or not shown.has_arrived) and self._screen.is_gone(key)
            shown.is_due |= is_lost and shown.banner.is_urgent and shown.tries < MAX_TRIES

    async def _step(self) -> bool:
        """Make one change to the screen. Returns whether there was one to make."""
        if self._lost is not None:  # Only between steps, when no answer is outstanding.
            self._want_lost_requests(self._lost)
            self._lost = None
        if self._is_problem_private and self._is_screen_public():
            self._is_problem_private = False
            await self._screen.withdraw(PROBLEM_KEY)
            return True
        banners = self._banners()
        for key in self._shown.keys() - banners.keys():
            del self._shown[key]
            await self._screen.withdraw(key)
            return True
        for key, banner in banners.items():
            if key not in self._shown or self._shown[key].banner != banner:
                self._shown[key] = _Shown(banner)
            if self._shown[key].is_due:
                await self._show(key, self._shown[key])
                return True
        return False

    async def _show(self, key: str, shown: _Shown) -> None:
        banner, shown.is_due, shown.tries = shown.banner, False, shown.tries + 1
        body = f"{banner.headline}: {banner.summary}" if banner.summary else banner.headline
        try:
            await self._screen.show(key, banner.title, body, is_urgent=banner.is_urgent)
            self._error = None
        except UserError as error:
            self._error = error
        shown.has_arrived = not self._error
        self._report(banner.news, "banner", self._error.problem if self._error else None)


def _most_urgent_then_newest(posted: Posted) -> tuple[int, float]:
    return STANDINGS.index(posted.post.state), -posted.news.since
