"""Filling the board and its readers from the disk at the start, and writing down their changes."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import partial

import trio

from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.base.saving import save_in_thread
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.events import Event, Process
from thanos_voice.ipc.reports import Notice
from thanos_voice.memory.agents import (
    restore_agent,
    store_agent,
    with_requests_doubted,
    without_impossible_news,
)
from thanos_voice.memory.files import (
    SUMMARIES_FOLDER,
    Contents,
    Files,
    delete_summaries,
    sweep_summaries,
)
from thanos_voice.memory.formats import BoardFile, HistoryFile, RecapFile, StoredAgent
from thanos_voice.memory.records import restore_record, restore_turn, store_record, store_turn
from thanos_voice.news import News, Raised
from thanos_voice.outputs.feed import Feed, posting
from thanos_voice.outputs.history import History
from thanos_voice.outputs.recap import Recap
from thanos_voice.outputs.summaries import Summaries
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.agenda import Agenda, Outstanding

SAVE_AFTER_SECONDS = 0.2  # By then a line has begun, and a burst of events is one write.
REST_FACTOR = 4  # After a save, so that a flood spends little of its time on them.
MAX_REST_SECONDS = 1  # Together with the wait for a pause in a longer burst.
# Ids start from the clock, so that those given out just before a crash are not given out again.
IDS_PER_SECOND = 1000
# A restart may lose an answer, but one so brief is unlikely to. It covers the clock's idle tick.
LISTENING_STEP_SECONDS = 45

log = logging.getLogger(__name__)


class Memory:
    def __init__(
        self,
        settings: Settings,
        board: Board,
        agenda: Agenda,
        *,
        history: History,
        recap: Recap,
        feed: Feed,
        summaries: Summaries,
        forwarders: dict[tuple[str, str], Process],
        now: Callable[[], float],
    ) -> None:
        self._now = now
        self._board = board
        self._agenda = agenda
        self._history = history
        self._recap = recap
        self._feed = feed
        self._summaries = summaries
        self._forwarders = forwarders
        self._files = Files()
        self._files_with_words = Files(SUMMARIES_FOLDER)
        self._may_hold_words = True
        # By an agent's key and whether it is with words: what it was made from, and the result.
        self._stored: dict[tuple[tuple[str, str], bool], tuple[object, StoredAgent]] = {}
        self._error: UserError | None = None
        self._changed = Wakeup()
        self.reconfigure(settings)

    def reconfigure(self, settings: Settings) -> None:
        self._keeps_words = settings.history.keep_summaries

    def notice_change(self) -> None:
        """Call whenever anything may have changed."""
        self._changed.set()

    def notices(self) -> Iterator[Notice]:
        if error := self._error:
            problem = f"{error.problem} A restart would forget the latest news."
            yield Notice("storage", problem, error.fix)

    def restore(self, relabel: Callable[[Event], Event], now: float) -> None:
        """Call before the first event. It tells no output anything."""
        contents = self._files.load(Contents())
        if self._keeps_words:
            contents = self._files_with_words.load(contents)
        self._history.restore(map(restore_record, contents.history.records))
        self._recap.turns.extend(map(restore_turn, contents.recap.turns))
        ids = [int(now * IDS_PER_SECOND)]
        stored_agents = list(without_impossible_news(contents.board.agents))
        for stored in stored_agents:
            ids.append(stored.number)
            for kept in (*stored.requests, *filter(None, [stored.result])):
                ids.append(kept.id)
                if kept.private:
                    self._summaries.known[kept.id] = kept.private.text
        if now > contents.board.listens_until:
            stored_agents = list(map(with_requests_doubted, stored_agents))
        agents = (restore_agent(stored, now) for stored in stored_agents)
        self._board.restore(agents, max(ids) + 1, now)
        self._board.reconfigure(self._board.settings, relabel)  # A project may be muted by now.
        true = [(a, n) for a in self._board.agents.values() for n in a.news() if not n.exclusion]
        board = contents.board
        for host, session, pid, started in board.forwarders:
            self._forwarders[host, session] = Process(pid, started)
        outstanding = Outstanding(
            frozenset(board.untold),
            frozenset(board.to_remind),
            frozenset(board.said_to_nobody),
            frozenset(board.awaiting_the_desk),
        )
        self._agenda.restore((news for _, news in true), outstanding, now)
        for agent, news in true:
            self._restore_post(agent, news, now)

    async def run(self) -> None:
        """Saves once more when it is cancelled."""
        rest = 0.0
        try:
            await trio.to_thread.run_sync(sweep_summaries, abandon_on_cancel=True)
            while True:
                await self._changed.wait()
                await trio.sleep(SAVE_AFTER_SECONDS)
                await self._feed.wait_for_pause(MAX_REST_SECONDS - rest)
                began = trio.current_time()
                await self.save()
                rest = min(REST_FACTOR * (trio.current_time() - began), MAX_REST_SECONDS)
                await trio.sleep(rest)
        finally:
            await self.save()

    async def save(self) -> None:
        try:
            contents = self._contents(with_words=False)
            with_words = self._contents(with_words=True) if self._keeps_words else None
            held_words = self._files_with_words.held if self._may_hold_words else None
            if (contents, with_words) != (self._files.held, held_words):
                await save_in_thread(partial(self._write, contents, with_words))
            self._error = None
        except UserError as error:
            if not self._error:
                log.warning("%s", error)
            self._error = error
        except Exception as error:  # noqa: BLE001 (speech matters more than a record of it)
            log_bug(log, "saving the board", error)

    def _write(self, contents: Contents, with_words: Contents | None) -> None:
        if self._may_hold_words and not with_words:
            delete_summaries()
            self._files_with_words.held, self._may_hold_words = Contents(), False
        self._files.save(contents)
        if with_words:
            self._may_hold_words = True
            self._files_with_words.save(with_words)

    def _restore_post(self, agent: Agent, news: News, now: float) -> None:
        if news.due > now:
            self._feed.read(Raised(news), now)
        elif agent.is_live or news.kind == "died":
            summary = self._summaries.known.get(news.id, "")
            self._feed.current[news.id] = posting(agent, news, summary)

    def _contents(self, with_words: bool) -> Contents:
        agents, outstanding = self._board.agents, self._agenda.outstanding()
        for key in [key for key in self._stored if key[0] not in agents]:
            del self._stored[key]
        records = zip(self._history.censored, self._history.records, strict=True)
        turns = ((turn, agents.get((turn.host, turn.session))) for turn in self._recap.turns)
        return Contents(
            BoardFile(
                agents=[self._stored_agent(agent, with_words) for agent in agents.values()],
                untold=sorted(outstanding.untold),
                to_remind=sorted(outstanding.to_remind),
                said_to_nobody=sorted(outstanding.said_to_nobody),
                awaiting_the_desk=sorted(outstanding.awaiting_the_desk),
                listens_until=self._listens_until(),
                forwarders=[(*key, ssh.pid, ssh.started) for key, ssh in self._forwarders.items()],
            ),
            HistoryFile(records=[store_record(c, w if with_words else None) for c, w in records]),
            RecapFile(turns=[store_turn(turn, agent, with_words) for turn, agent in turns]),
        )

    def _listens_until(self) -> float:
        """In steps, and only while it matters, since each change is a write."""
        requests = (news for a in self._board.agents.values() for news in a.requests.values())
        if not any(news.is_known_unanswered for news in requests):
            return 0
        return (math.ceil(self._now() / LISTENING_STEP_SECONDS) + 1) * LISTENING_STEP_SECONDS

    def _stored_agent(self, agent: Agent, with_words: bool) -> StoredAgent:
        """Made anew only after a change. Any event moves `seen`; the rest change without one."""
        known, news = self._summaries.known, agent.news()
        summaries = [known.get(each.id) for each in news] if with_words else None
        source = agent.seen, agent.state, agent.qualifier, agent.place, news, summaries
        cached = self._stored.get((agent.key, with_words))
        if not cached or cached[0] != source:
            cached = source, store_agent(agent, known if with_words else None)
            self._stored[agent.key, with_words] = cached
        return cached[1]
