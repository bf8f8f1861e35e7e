"""How each turn ended, whether or not it was announced."""

from collections import deque

import trio
from msgspec.structs import replace

from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board import reasons
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.ipc.reports import TurnReport
from thanos_voice.news import RESULTS, Change, Ignored, Kind, News, Raised, Retracted
from thanos_voice.outputs.feed import AFTER_EVENT_SECONDS, MAX_UNSUMMARISED
from thanos_voice.outputs.history import timestamp
from thanos_voice.outputs.summaries import Summaries, summarise

MAX_TURNS = 500
AFTER_THE_FEED_SECONDS = 4 * AFTER_EVENT_SECONDS  # By then it has made most of the summaries.

_NO_TURN = (reasons.REPEAT, reasons.COMPACTION)
_CUT_SHORT = (reasons.INTERRUPTED, reasons.REFUSED)
_UNFINISHED = (*_CUT_SHORT, reasons.BACKGROUND_AGENTS, reasons.MONITOR, reasons.REQUEST_OPEN)


class Recap:
    def __init__(self, board: Board, summaries: Summaries) -> None:
        self.turns: deque[TurnReport] = deque(maxlen=MAX_TURNS)  # Oldest first.
        self._board = board
        self._summaries = summaries
        # Each with the id of its news, if it became any.
        self._unsummarised: deque[tuple[TurnReport, Event, int]] = deque(maxlen=MAX_UNSUMMARISED)
        self._summarising = trio.Lock()
        self._changed = Wakeup()

    def read(self, change: Change, now: float) -> None:
        match change:
            case Raised(news, was_excluded=False) if _ends_a_turn(news):
                self._add(news.event, news.kind, now, id_=news.id)
            case Ignored(event, kind, reason) if kind in RESULTS and reason not in _NO_TURN:
                if reason in _UNFINISHED:
                    self._add(event, "stopped", now, reason)
                else:
                    self._add(event, kind, now)
            case Retracted(news, reason) if news.kind in RESULTS:
                self._take_back(news, reason, now)

    async def since(self, start: float) -> list[TurnReport]:
        """Under the names that the agents have now."""
        await self._summarise()
        return [
            replace(turn, name=agent.name)
            if (agent := self._board.agents.get((turn.host, turn.session)))
            else turn
            for turn in self.turns
            if turn.time.timestamp() >= int(start)
        ]

    async def run(self) -> None:
        while True:
            await self._changed.wait()
            async with self._changed.after_pause(AFTER_THE_FEED_SECONDS):
                await self._summarise()

    def _add(
        self, event: Event, kind: Kind, now: float, note: str | None = None, id_: int = 0
    ) -> None:
        agent = self._board.agents.get(event.key)
        turn = TurnReport(
            time=timestamp(now),
            name=agent.name if agent else event.project,
            host=event.host,
            session=event.session,
            project=event.project,
            kind=kind,
            note=note,
        )
        self.turns.append(turn)
        self._unsummarised.append((turn, event, id_))
        self._changed.set()

    def _take_back(self, news: News, reason: str, now: float) -> None:
        """Only if the result was never true. One that has merely gone out of date stays."""
        event = news.event
        went_on = reason in (reasons.BACK_AT_WORK, reasons.BACKGROUND_AGENTS)
        was_held = went_on and now < news.due
        was_retried = went_on and event.type is EventType.STALLED
        was_no_end = was_retried or (was_held and event.was_sent_back)
        if not (was_held or was_no_end or reason in _CUT_SHORT):
            return
        wanted = (*event.key, news.kind, timestamp(news.since))
        for index, turn in reversed(list(enumerate(self.turns))):
            if (turn.host, turn.session, turn.kind, turn.time) == wanted:
                if was_held and not was_no_end:
                    self.turns[index] = replace(turn, kind="stopped")
                else:
                    del self.turns[index]
                return

    async def _summarise(self) -> None:
        async with self._summarising:
            for _ in range(len(self._unsummarised)):
                turn, event, id_ = self._unsummarised.popleft()
                summary = self._summaries.known.get(id_) or await trio.to_thread.run_sync(
                    summarise, event, turn.kind, abandon_on_cancel=True
                )
                for back, kept in enumerate(reversed(self.turns), 1):
                    if kept.time is turn.time:  # The one object outlasts a change of its kind.
                        self.turns[-back] = replace(kept, summary=summary)
                        break


def _ends_a_turn(news: News) -> bool:
    is_in_the_reply = news.kind == "question" and news.event.type is EventType.FINISHED
    return is_in_the_reply or news.kind in RESULTS
