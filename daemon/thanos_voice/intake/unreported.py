"""Noticing that a turn has begun or ended where its host runs no hook."""

import math
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

import trio
from msgspec import Struct

from thanos_voice.base.bounded import remember
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import Board
from thanos_voice.board.results import NEXT_TURN_HOLD_SECONDS
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.transcripts import BaseTranscripts, size_of
from thanos_voice.intake.containment import contained

# Between looks: while a result is held for the next turn, while active, and otherwise.
HELD_LOOK_SECONDS = 0.1
ACTIVE_LOOK_SECONDS = 2
IDLE_LOOK_SECONDS = 10
ACTIVE_SECONDS = 30  # After an event between turns, since another hook may keep the agent at work.
REREAD_BYTES = 16 << 10  # A row may have been half written at the last look.
DISK_WAIT_SECONDS = 2
MAX_AGENTS = 64

_MAY_COME_LATE = (EventType.TOOL_STARTED, EventType.TOOL_ENDED)
_PROMPTS = (EventType.PROMPTED, EventType.PROMPTED_OR_RESUMED)


class _Look(NamedTuple):
    size: int
    found: Event | None


class _Watch(Struct):
    transcripts: BaseTranscripts
    last: Event
    since: float
    size: int  # Of the file, at the last look.
    look_at: float = 0

    @property
    def age(self) -> float:
        return trio.current_time() - self.since

    @property
    def is_held(self) -> bool:
        return bool(self.last.followed_by) and self.age < NEXT_TURN_HOLD_SECONDS

    @property
    def is_for_goal(self) -> bool:
        return self.last.followed_by == "goal step"

    def look(self) -> _Look:
        """Blocks."""
        size = size_of(self.last.transcript)
        start = max(0, min(size, self.size) - REREAD_BYTES)
        return _Look(size, self.transcripts.unreported_after(self.last, start))


class UnreportedTurns:
    def __init__(
        self,
        board: Board,
        has_waiting_event: Callable[[tuple[str, str]], bool],
        pass_on: Callable[[Event], None],
    ) -> None:
        self._board = board
        self._has_waiting_event = has_waiting_event
        self._pass_on = pass_on
        self._watches: dict[tuple[str, str], _Watch] = {}
        self._noted = Wakeup()
        self._thread = trio.CapacityLimiter(1)  # A disk that hangs takes no more.

    def note(self, event: Event, transcripts: BaseTranscripts) -> None:
        """Call once the board has the event."""
        if event.subagent:
            return
        known = self._watches.get(event.key)
        if not (event.followed_by or transcripts.is_always_watched):
            if known and known.is_for_goal and event.type in _PROMPTS:
                del self._watches[event.key]  # The goal's end would pass for this turn's.
            return
        if known and event.type in _MAY_COME_LATE and not self._is_in_turn(event):
            return
        size = known.size if known and known.last.transcript == event.transcript else 0
        watch = _Watch(transcripts, event, trio.current_time(), size)
        self._plan_look(watch)
        remember(self._watches, event.key, watch, MAX_AGENTS)
        self._noted.set()

    async def run(self) -> None:
        while True:
            soonest = min((watch.look_at for watch in self._watches.values()), default=math.inf)
            with trio.move_on_at(soonest):
                await self._noted.wait()
            now = trio.current_time()
            if due := [watch for watch in self._watches.values() if watch.look_at <= now]:
                for watch, look in zip_longest(due, await self._look_at(due)):
                    self._take(watch, look)

    async def _look_at(self, watches: list[_Watch]) -> list[_Look]:
        with trio.move_on_after(DISK_WAIT_SECONDS), contained():
            return await trio.to_thread.run_sync(
                lambda: [watch.look() for watch in watches],
                abandon_on_cancel=True,
                limiter=self._thread,
            )
        return []

    def _take(self, watch: _Watch, look: _Look | None) -> None:
        key = watch.last.key
        if self._watches.get(key) is not watch:
            return
        self._plan_look(watch)
        if not self._is_wanted(watch):
            del self._watches[key]
        elif look and not self._has_waiting_event(key):  # That one may be newer than the look.
            watch.size = look.size
            if look.found:
                with contained():
                    self._pass_on(look.found)

    def _is_wanted(self, watch: _Watch) -> bool:
        agent = self._board.agents.get(watch.last.key)
        if not (agent and agent.is_live):
            return False
        has_just_ended = not agent.in_turn and agent.ended_turn == watch.last.turn
        has_goal = agent.in_turn and watch.is_for_goal
        return (has_just_ended and watch.is_held) or has_goal or watch.transcripts.is_always_watched

    def _is_in_turn(self, event: Event) -> bool:
        agent = self._board.agents.get(event.key)
        return bool(agent and agent.in_turn)

    def _plan_look(self, watch: _Watch) -> None:
        is_active = self._is_in_turn(watch.last) or watch.age < ACTIVE_SECONDS
        usual = ACTIVE_LOOK_SECONDS if is_active else IDLE_LOOK_SECONDS
        step = HELD_LOOK_SECONDS if watch.is_held else usual
        # At the same moments for all, since waking costs more than looking.
        watch.look_at = round(trio.current_time() / step + 1) * step
