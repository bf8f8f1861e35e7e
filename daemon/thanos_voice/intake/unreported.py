"""Noticing the end of a turn for which its host runs no hook."""

from collections.abc import Awaitable, Callable

import trio

from thanos_voice.base.bounded import remember
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType

LOOK_SECONDS = 1
MAX_TURNS = 32


class UnreportedEnds:
    def __init__(
        self,
        board: Board,
        find_end: Callable[[Event], Awaitable[Event | None]],
        accept: Callable[[Event], None],
    ) -> None:
        self._board = board
        self._find_end = find_end
        self._accept = accept
        self._starts: dict[tuple[str, str], Event] = {}
        self._noted = Wakeup()

    def note(self, event: Event, *, may_end_unreported: bool) -> None:
        if event.type is not EventType.PROMPTED or event.subagent:
            return
        if may_end_unreported:
            remember(self._starts, event.key, event, MAX_TURNS)
            self._noted.set()
        else:
            self._starts.pop(event.key, None)

    async def run(self) -> None:
        while True:
            while not self._starts:
                await self._noted.wait()
            await trio.sleep(LOOK_SECONDS)
            for start in list(self._starts.values()):
                await self._look(start)

    async def _look(self, start: Event) -> None:
        end = await self._find_end(start)
        if self._starts.get(start.key) is not start:
            return
        agent = self._board.agents.get(start.key)
        is_working = agent and agent.in_turn
        if end or not is_working:
            del self._starts[start.key]
        if end and is_working:
            self._accept(end)
