"""When the daemon looks at the time, and whether the time has jumped."""

from collections.abc import Callable, Iterable

import trio

from thanos_voice.base import system
from thanos_voice.base.wakeup import Wakeup

# trio's clock stops while the machine sleeps, so waits are short and ages use the wall clock.
IDLE_TICK_SECONDS = 30
BUSY_TICK_SECONDS = 5
CLOCK_JUMP_SECONDS = 60
# Ticks and preparation wait this long after an event, to stay off the path to the first sample.
AFTER_EVENT_SECONDS = 0.05


class Clock:
    def __init__(
        self,
        now: Callable[[], float],
        deadlines: Callable[[float], Iterable[float | None]],
        tick: Callable[[], None],
        prepare: Callable[[], None],
    ) -> None:
        """Both callbacks follow each change and each deadline. Only `prepare` may come late."""
        self._now = now
        self._deadlines = deadlines
        self._tick = tick
        self._prepare = prepare
        self._offset: float | None = None
        self._changed = Wakeup()
        self._unprepared = Wakeup()

    def notice_change(self) -> None:
        self._changed.set()
        self._unprepared.set()

    def has_jumped(self, now: float) -> bool:
        """Since the last call: the machine has slept, or its clock was set."""
        before, self._offset = self._offset, now - trio.current_time()
        return before is not None and abs(self._offset - before) > CLOCK_JUMP_SECONDS

    async def keep_time(self) -> None:
        while True:
            now = self._now()
            due = [moment for moment in self._deadlines(now) if moment is not None]
            wait = min(min(due) - now, BUSY_TICK_SECONDS) if due else IDLE_TICK_SECONDS
            with trio.move_on_after(max(wait, 0.001)) as waited:
                await self._changed.wait()
                await self._changed.wait_for_pause(AFTER_EVENT_SECONDS)
            if waited.cancelled_caught and wait >= BUSY_TICK_SECONDS:
                system.release_free_memory()
            self._tick()
            if waited.cancelled_caught:
                self._unprepared.set()

    async def keep_prepared(self) -> None:
        while True:
            await self._unprepared.wait()
            async with self._unprepared.after_pause(AFTER_EVENT_SECONDS):
                self._prepare()
