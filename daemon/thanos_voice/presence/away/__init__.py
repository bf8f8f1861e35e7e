"""Knows whether the user is away: whether the screen is locked, or there has been no input."""

import contextlib
import logging
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping

import trio

from thanos_voice.base import system
from thanos_voice.base.bounded import remember
from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.base.libraries import loading
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.presence import desktop
from thanos_voice.presence.away.readings import Idle, Lock, Reader
from thanos_voice.settings.outputs import AwaySettings
from thanos_voice.settings.schema import Settings
from thanos_voice.words.patterns import deferred

RETURN_SECONDS = 2  # How often to ask for what no signal tells of.
REFRESH_SECONDS = 30  # The longest wait, in case a signal was missed or the machine slept.
DOUBT_SECONDS = 1  # A desktop that stops answering is asked once more, after this long.
GAP_SECONDS = 0.1  # The least between two readings, however many signals come.
FIRST_READING_SECONDS = 3  # The longest that anything waits for it.
MAX_DISPLAYS = 4
_LOCAL_DISPLAY = deferred(r"(?:unix)?:(\d{1,5})(?:\.\d{1,2})?", re.ASCII)

log = logging.getLogger(__name__)


class AwayWatcher:
    """`on_change` is called in the event loop whenever `is_locked` or `is_away` has changed.

    Each is None while there is no telling. Some desktops tell only of a lock, so a return may be a
    change from True to None.
    """

    def __init__(
        self,
        settings: Settings,
        on_change: Callable[[], None],
        now: Callable[[], float] = time.time,
    ) -> None:
        self.is_locked: bool | None = None
        self.is_away: bool | None = None
        self.away_since = 0.0  # The last input before the latest absence.
        self.is_back = False  # The last change was a return, and not the loss of the desktop.
        self._last_input = 0.0
        self._now = now
        self._settings = settings.away
        self._on_change = on_change
        self._displays: dict[int, str] = {}  # X displays by number, with their XAUTHORITY.
        self._changed = Wakeup()
        self._has_read = trio.Event()
        self._own_display: int | None = None
        self.learn(os.environ)
        self._own_display = next(iter(self._displays), None)

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings.away
        self._changed.set()

    def learn(self, variables: Mapping[str, str]) -> None:
        """Take DISPLAY and XAUTHORITY, which a service may lack, from a local agent's variables."""
        if display := _LOCAL_DISPLAY.fullmatch(variables.get("DISPLAY", "")):
            number = int(display[1])
            known = self._displays.get(number)
            authority = variables.get("XAUTHORITY") or known or ""
            if (own := self._own_display) is not None:  # So that it is never the oldest.
                remember(self._displays, own, self._displays[own], MAX_DISPLAYS)
            remember(self._displays, number, authority, MAX_DISPLAYS)
            if authority != known:
                self._changed.set()

    async def run(self) -> None:
        await trio.sleep(GAP_SECONDS)  # Requests that waited for the start go before the imports.
        while not desktop.desktop_is_off():
            if self._has_desktop():
                try:
                    async with self._open(self._changed.set) as reader:
                        await self._follow(reader)
                except UserError as error:
                    log.warning("%s", error)
                    return
                except Exception as error:  # noqa: BLE001 (speech goes on without this)
                    log_bug(log, "a reading of the desktop", error)
                    self._settle(None, None, has_desktop=False)
            await self._is_woken_within(REFRESH_SECONDS)

    async def wait_for_first_reading(self) -> None:
        if self._has_desktop() and not desktop.desktop_is_off():
            with trio.move_on_after(FIRST_READING_SECONDS):
                await self._has_read.wait()

    async def look(self) -> str:
        """Say what can be told now. Raises UserError if nothing can. Needs no `run`."""
        unknown = "Whether you are away cannot be told"
        if desktop.desktop_is_off():
            raise UserError(f"{unknown}, since {desktop.OFF_SWITCH} is set.")
        if not self._has_desktop():
            raise UserError(f"{unknown}, since no desktop was found.")
        try:
            async with self._open(lambda: None) as reader:
                lock, idle = await reader.lock(), await reader.idle()
        except UserError as error:
            raise UserError(f"{unknown}. {error.problem}", error.fix) from None
        if lock and idle:
            if lock.means == idle.means:
                return f"The screen lock and the idle time are read from {lock.means}."
            return f"The screen lock is read from {lock.means}, and idle time from {idle.means}."
        if lock:
            return f"The screen lock is read from {lock.means}, but the idle time cannot be told."
        if idle:
            return f"The idle time is read from {idle.means}, but a screen lock may go unnoticed."
        raise UserError(f"{unknown}, since the desktop reports neither a lock nor an idle time.")

    @property
    def _limit_seconds(self) -> float:
        """With idleness switched off, only recent input still shows that the user is there."""
        return 60 * (self._settings.idle_minutes or AwaySettings().idle_minutes)

    def _has_desktop(self) -> bool:
        return system.is_macos() or bool(self._displays) or desktop.has_screen()

    @contextlib.asynccontextmanager
    async def _open(self, on_signal: Callable[[], None]) -> AsyncIterator[Reader]:
        if system.is_macos():
            from thanos_voice.presence.away.mac import MacReader

            yield MacReader()
            return
        with loading("jeepney"):
            from thanos_voice.presence.away.linux import open_reader
        async with open_reader(self._displays, self._own_display, on_signal) as reader:
            yield reader

    async def _follow(self, reader: Reader) -> None:
        lock: Lock | None = None
        idle: Idle | None = None
        while True:
            had_lock, had_idle = lock, idle
            lock, idle = await reader.lock(), await reader.idle()
            if (had_lock and not lock) or (had_idle and not idle):
                await trio.sleep(DOUBT_SECONDS)
                lock, idle = await reader.lock(), await reader.idle()
            has_desktop = bool(lock or idle)
            if not has_desktop and (earlier := had_lock or had_idle):
                has_desktop = await reader.is_silent_at_the_desk(earlier.means)
            self._settle(lock, idle, has_desktop)
            await self._wait(reader, lock, idle)

    def _settle(self, lock: Lock | None, idle: Idle | None, has_desktop: bool) -> None:
        self._has_read.set()
        is_locked = lock.is_locked if lock else None
        is_away = None
        if is_locked:
            is_away = True
        elif idle and idle.seconds >= self._limit_seconds:
            is_away = True if self._settings.idle_minutes else None
        elif idle and not idle.is_hint:
            is_away = False
        now = self._now()
        idle_seconds = idle.seconds if idle and self._settings.idle_minutes else 0
        # One means may overlook input that another has told of.
        self._last_input = min(max(self._last_input, now - idle_seconds), now)
        if is_away and not self.is_away:
            self.away_since = self._last_input
        if (is_locked, is_away) != (self.is_locked, self.is_away):
            self.is_back = bool(self.is_away and not is_away and has_desktop)
            self.is_locked, self.is_away = is_locked, is_away
            self._on_change()

    async def _wait(self, reader: Reader, lock: Lock | None, idle: Idle | None) -> None:
        """Until something may have changed."""
        if system.is_macos():  # It tells of a lock only in a run loop, which we lack.
            await self._is_woken_within(RETURN_SECONDS)
        elif not idle or (lock and lock.is_locked):
            await self._is_woken_within(REFRESH_SECONDS)
        elif (left := self._limit_seconds - idle.seconds) > 0:
            await self._is_woken_within(min(max(left, GAP_SECONDS), REFRESH_SECONDS))
        else:
            step = REFRESH_SECONDS if await reader.signal_next_input(idle.means) else RETURN_SECONDS
            for _ in range(round(REFRESH_SECONDS / step)):
                again = await reader.idle(only_by=idle.means)
                if not again or again.seconds < self._limit_seconds:
                    await trio.sleep(GAP_SECONDS)
                    return
                if await self._is_woken_within(step):
                    return

    async def _is_woken_within(self, seconds: float) -> bool:
        with trio.move_on_after(seconds) as limit:
            await self._changed.wait()
        if limit.cancelled_caught:
            return False
        await trio.sleep(GAP_SECONDS)
        return True
