"""Noticing that a turn has begun or ended where its host runs no hook."""

import math
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import trio
from msgspec import Struct

from thanos_voice.base.bounded import remember
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import Board
from thanos_voice.board.results import NEXT_TURN_HOLD_SECONDS
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.transcripts import BaseTranscripts, size_of

# Between looks: while a result is held for the next turn, during a turn, and otherwise.
HELD_LOOK_SECONDS = 0.1
WORKING_LOOK_SECONDS = 2
IDLE_LOOK_SECONDS = 10
REREAD_BYTES = 16 << 10  # A row may have been half written at the last look.
MAX_AGENTS = 64

_MAY_COME_LATE = (EventType.TOOL_STARTED, EventType.TOOL_ENDED)


class Look(NamedTuple):
    size: int
    found: Event | None


class Watch(Struct):
    transcripts: BaseTranscripts
    last: Event
    held_until: float
    size: int  # Of the file, at the last look.
    look_at: float = 0

    def look(self) -> Look:
        """Blocks."""
        size = size_of(self.last.transcript)
        start = max(0, min(size, self.size) - REREAD_BYTES)
        return Look(size, self.transcripts.unreported_after(self.last, start))


class UnreportedTurns:
    def __init__(
        self,
        board: Board,
        look: Callable[[Watch], Awaitable[Look | None]],
        pass_on: Callable[[Event], None],
    ) -> None:
        self._board = board
        self._look = look
        self._pass_on = pass_on
        self._watches: dict[tuple[str, str], Watch] = {}
        self._noted = Wakeup()

    def note(self, event: Event, transcripts: BaseTranscripts) -> None:
        """Call once the board has the event."""
        if event.subagent or not (event.followed_by or transcripts.is_always_watched):
            return
        known = self._watches.get(event.key)
        if known and event.type in _MAY_COME_LATE and not self._is_in_turn(event):
            return
        size = known.size if known and known.last.transcript == event.transcript else 0
        held_until = trio.current_time() + NEXT_TURN_HOLD_SECONDS * bool(event.followed_by)
        watch = Watch(transcripts, event, held_until, size)
        self._plan_look(watch)
        remember(self._watches, event.key, watch, MAX_AGENTS)
        self._noted.set()

    async def run(self) -> None:
        while True:
            soonest = min((watch.look_at for watch in self._watches.values()), default=math.inf)
            with trio.move_on_at(soonest):
                await self._noted.wait()
            for watch in list(self._watches.values()):
                if watch.look_at <= trio.current_time():
                    await self._check(watch)

    async def _check(self, watch: Watch) -> None:
        look = await self._look(watch) if self._is_wanted(watch) else None
        if self._watches.get(watch.last.key) is not watch:
            return
        self._plan_look(watch)
        if not self._is_wanted(watch):
            del self._watches[watch.last.key]
        elif look:
            watch.size = look.size
            if look.found:
                self._pass_on(look.found)

    def _is_wanted(self, watch: Watch) -> bool:
        agent = self._board.agents.get(watch.last.key)
        if not (agent and agent.is_live):
            return False
        has_just_ended = not agent.in_turn and agent.ended_turn == watch.last.turn
        is_held = has_just_ended and trio.current_time() < watch.held_until
        return is_held or watch.transcripts.is_always_watched

    def _is_in_turn(self, event: Event) -> bool:
        agent = self._board.agents.get(event.key)
        return bool(agent and agent.in_turn)

    def _plan_look(self, watch: Watch) -> None:
        now = trio.current_time()
        usual = WORKING_LOOK_SECONDS if self._is_in_turn(watch.last) else IDLE_LOOK_SECONDS
        watch.look_at = now + (HELD_LOOK_SECONDS if now < watch.held_until else usual)
