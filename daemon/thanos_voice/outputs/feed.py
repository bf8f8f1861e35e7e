"""The board's news as people and programs are shown it: once it is due, with a name and a summary.

Subscribers, banners, the phone and the user's command all listen here.
"""

import contextlib
import logging
import math
from collections.abc import Awaitable, Callable, Container, Iterator
from typing import NamedTuple

import trio
from msgspec.structs import asdict, replace

from thanos_voice.base.errors import log_bug
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.board.overview import Overview, standing_of
from thanos_voice.ipc.reports import AgentReport, Post
from thanos_voice.news import REQUESTS, RESULTS, Change, Left, News, Raised, Retracted, Revised
from thanos_voice.outputs.history import timestamp
from thanos_voice.outputs.summaries import Summaries

AFTER_EVENT_SECONDS = 0.05  # Making a summary stays off the path to the first sample.
MAX_WAIT_SECONDS = 5  # trio's clock stops while the machine sleeps.
MAX_UNSUMMARISED = 256  # In a flood, older news gives up its text and goes without a summary.

log = logging.getLogger(__name__)


class Posted(NamedTuple):
    post: Post
    news: News
    reason: str = ""  # Why it was retracted.
    is_agent_muted: bool = False  # The news is then a subagent's, from another project.

    @property
    def name_to_send(self) -> str:
        """A muted project's name stays on this machine."""
        return self.news.event.project if self.is_agent_muted else self.post.name

    def without_summary(self) -> "Posted":
        return self._replace(post=replace(self.post, summary=""))


Listener = Callable[[Posted], None]  # It must return at once.


def agent_report(view: Overview, summary: str) -> AgentReport:
    agent, place = view.agent, view.agent.place
    return AgentReport(
        name=agent.name,
        host=agent.key[0],
        session=agent.key[1],
        project=place.project,
        state=view.standing,
        since=timestamp(view.since),
        summary=summary,
        folder=place.folder,
        branch=place.branch or None,
        pane=place.tmux_pane or None,
        remote=place.remote,
    )


def posting(agent: Agent, news: News, summary: str) -> Posted:
    report = agent_report(Overview(agent, standing_of(news), news.since, news), summary)
    post = Post(change="raised", id=news.id, kind=news.kind, **asdict(report))
    return Posted(post, news, is_agent_muted=agent.preferences.is_project_muted)


class Feed:
    def __init__(self, board: Board, summaries: Summaries, now: Callable[[], float]) -> None:
        self.listeners: list[Listener] = []
        self.current: dict[int, Posted] = {}  # What is true now, by the id of the news.
        self._board = board
        self._summaries = summaries
        self._now = now
        self._pending: dict[int, News] = {}
        self._changed = Wakeup()
        self._pause_at = -math.inf

    def read(self, change: Change, now: float) -> None:
        self._pause_at = trio.current_time() + AFTER_EVENT_SECONDS
        match change:
            case Raised(news) if news.kind in REQUESTS + RESULTS:
                is_flood = len(self._pending) >= MAX_UNSUMMARISED
                self._pending[news.id] = news.trimmed() if is_flood else news
                self._changed.set()
            case Revised(news) if news.id in self._pending:
                self._pending[news.id] = replace(news, event=self._pending[news.id].event)
                self._changed.set()
            case Revised(news) if news.id in self.current:
                self.current[news.id] = self.current[news.id]._replace(news=news)
            case Retracted(news, reason):
                self._pending.pop(news.id, None)
                self._retract(news.id, reason)
            case Left(event):
                for posted in [p for p in self.current.values() if p.news.event.key == event.key]:
                    self._retract(posted.news.id, reasons.SESSION_ENDED)

    def rename(self, only: Container[tuple[str, str]] | None = None) -> None:
        """For what has yet to be sent. No listener is told."""
        for id_, posted in self.current.items():
            key = posted.news.event.key
            if (only is None or key in only) and (agent := self._board.agents.get(key)):
                post = replace(posted.post, name=agent.name, project=agent.place.project)
                held = next((news for news in agent.news() if news.id == id_), posted.news)
                news = posted.news.labelled_as(held.event)
                is_muted = agent.preferences.is_project_muted
                self.current[id_] = Posted(post, news, is_agent_muted=is_muted)

    @contextlib.contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self.listeners.append(listener)
        try:
            yield
        finally:
            self.listeners.remove(listener)

    async def wait_for_pause(
        self, limit_seconds: float, is_urgent: Callable[[], bool] = lambda: False
    ) -> None:
        """Until the board has been still for a moment, which it may have been already."""
        with trio.move_on_after(limit_seconds):
            while trio.current_time() < self._pause_at:
                if is_urgent():
                    return
                await trio.sleep_until(self._pause_at)

    async def summary(self, news: News) -> str:
        """The board holds news without its text, which is here until it has been summarised."""
        return await self._summaries.of(self._pending.get(news.id, news))

    async def run(self, after_first_clip: Callable[[], Awaitable[None]]) -> None:
        while True:
            soonest = min((news.due for news in self._pending.values()), default=math.inf)
            wait = min(max(soonest - self._now(), 0), MAX_WAIT_SECONDS)
            with trio.move_on_after(wait if self._pending else math.inf):
                await self._changed.wait()
            async with self._changed.after_pause(AFTER_EVENT_SECONDS):
                await after_first_clip()
                await self._post_what_is_due()

    async def _post_what_is_due(self) -> None:
        for news in [news for news in self._pending.values() if news.due <= self._now()]:
            if news.id in self._pending:  # It may have been retracted meanwhile.
                summary = await self._summaries.of(news)
                if self._pending.pop(news.id, None) and not news.exclusion:
                    self._raise(news.trimmed(), summary)

    def _raise(self, news: News, summary: str) -> None:
        if agent := self._board.agents.get(news.event.key):
            self.current[news.id] = posting(agent, news, summary)
            self._tell(self.current[news.id])
            if not agent.is_live and news.kind != "died":
                self._retract(news.id, reasons.SESSION_ENDED)

    def _retract(self, id_: int, reason: str) -> None:
        if posted := self.current.pop(id_, None):
            post = replace(posted.post, change="retracted")
            if view := self._board.overview(posted.news.event.key, self._now()):
                post = replace(post, state=view.standing, since=timestamp(view.since))
            self._tell(Posted(post, posted.news, reason))

    def _tell(self, posted: Posted) -> None:
        for listener in list(self.listeners):
            try:
                listener(posted)
            except Exception as error:  # noqa: BLE001 (one output must not cost the others)
                log_bug(log, "an output", error)
