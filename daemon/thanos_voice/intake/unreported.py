"""Noticing that a turn has begun or ended where its host runs no hook."""

import math
from collections.abc import Awaitable, Callable

import trio
from msgspec import Struct

from thanos_voice.base.bounded import remember
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import Board
from thanos_voice.board.results import NEXT_TURN_HOLD_SECONDS
from thanos_voice.events import Event

START_LOOK_SECONDS = 0.1
END_LOOK_SECONDS = 2
MAX_AGENTS = 64


class _Watch(Struct):
    last: Event
    look_at: float
    until: float


class UnreportedTurns:
    def __init__(
        self,
        board: Board,
        find_after: Callable[[Event], Awaitable[Event | None]],
        pass_on: Callable[[Event], None],
    ) -> None:
        self._board = board
        self._find_after = find_after
        self._pass_on = pass_on
        self._watches: dict[tuple[str, str], _Watch] = {}
        self._noted = Wakeup()

    def note(self, event: Event, *, may_end_unreported: bool) -> None:
        """Call once the board has the event."""
        is_of_use = event.followed_by or may_end_unreported
        if event.subagent or not (is_of_use and event.turn and self._is_awaited(event)):
            return
        until = trio.current_time() + (NEXT_TURN_HOLD_SECONDS if event.followed_by else math.inf)
        remember(self._watches, event.key, _Watch(event, _next_look(event), until), MAX_AGENTS)
        self._noted.set()

    async def run(self) -> None:
        while True:
            with trio.move_on_at(
                min((w.look_at for w in self._watches.values()), default=math.inf)
            ):
                await self._noted.wait()
            for watch in list(self._watches.values()):
                if watch.look_at <= trio.current_time():
                    await self._look(watch)

    async def _look(self, watch: _Watch) -> None:
        last = watch.last
        found = await self._find_after(last) if self._is_awaited(last) else None
        if self._watches.get(last.key) is not watch:
            return
        watch.look_at, is_awaited = _next_look(last), self._is_awaited(last)
        if found or not is_awaited or watch.until <= trio.current_time():
            del self._watches[last.key]
        if found and is_awaited:
            self._pass_on(found)

    def _is_awaited(self, last: Event) -> bool:
        """Whether no hook has told of the start or the end that should come after it."""
        agent = self._board.agents.get(last.key)
        if not (agent and agent.is_live):
            return False
        has_just_ended = not agent.in_turn and agent.ended_turn == last.turn
        return has_just_ended if last.followed_by else agent.in_turn


def _next_look(last: Event) -> float:
    return trio.current_time() + (START_LOOK_SECONDS if last.followed_by else END_LOOK_SECONDS)
