"""Knows whether the user is in a call: whether another program records from a microphone."""

import contextlib
import math
import threading
from collections.abc import Callable

import trio

from thanos_voice.base import system
from thanos_voice.base.plain import plain
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.ipc.reports import Notice
from thanos_voice.presence.recorders import Microphones, Recorder
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.devices import sound_is_off
from thanos_voice.sound.errors import DetectionError
from thanos_voice.sound.threads import BlockingCall, call_in_loop

LOOK_SECONDS = 1  # How often a call is confirmed, and the thread learns that it should stop.
TRUST_SECONDS = 5  # A call that is not confirmed for this long no longer keeps us quiet.
GRACE_SECONDS = 0.7  # Programs let go of the microphone for a moment when they change device.
FIRST_RETRY_SECONDS, MAX_RETRY_SECONDS = 0.25, 10
MAX_NAME_LENGTH = 60


def _connect(is_sounding: Callable[[], bool]) -> Microphones:
    if system.is_macos():
        from thanos_voice.presence.coreaudio import CoreAudioMicrophones
        from thanos_voice.sound.coreaudio import load_system

        return CoreAudioMicrophones(load_system(), is_sounding)
    try:
        from thanos_voice.presence.pulse import PulseMicrophones
    except (OSError, ImportError):
        raise DetectionError("libpulse is not installed") from None
    return PulseMicrophones()


class CallWatcher:
    """`on_change` is called in the event loop whenever `in_call` has changed.

    `is_sounding` is asked from another thread whether our own voice may be what runs a device.
    """

    def __init__(
        self,
        settings: Settings,
        on_change: Callable[[], None],
        is_sounding: Callable[[], bool] = lambda: False,
    ) -> None:
        self.in_call = False
        self.recorder = ""
        self._settings = settings.quiet
        self._on_change = on_change
        self._is_sounding = is_sounding
        self._recorders: list[Recorder] = []
        self._failure = ""
        self._ends_at = math.inf  # On trio's clock.
        self._changed = Wakeup()
        self._pause = trio.CancelScope()  # Between tries to connect.
        self._reported = trio.Event()

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings.quiet
        self._judge(grace_seconds=0)

    def notices(self) -> list[Notice]:
        if not (self._failure and self._settings.during_calls):
            return []
        problem = f"Calls cannot be detected, so lines are spoken during them: {self._failure}."
        remedy = "Restart the Mac" if system.is_macos() else "Start or restart the sound server"
        fix = f"{remedy}, or run `thanos-voice config set quiet.during_calls false`."
        return [Notice("calls", problem, fix)]

    async def reconnect(self) -> None:
        """Call when the sound server is known to be there: a call may have begun unnoticed."""
        if self._failure and self._settings.during_calls:
            self._pause.cancel()
            with trio.move_on_after(LOOK_SECONDS):
                await self._reported.wait()

    async def run(self) -> None:
        if sound_is_off():
            return
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._end_calls)
            retry_seconds = FIRST_RETRY_SECONDS
            while True:
                while not self._settings.during_calls:
                    await self._changed.wait()
                began = trio.current_time()
                try:
                    await self._follow()
                except DetectionError as error:
                    self._report([], str(error))
                if trio.current_time() - began > MAX_RETRY_SECONDS:
                    retry_seconds = FIRST_RETRY_SECONDS
                with trio.CancelScope() as self._pause:
                    await trio.sleep(retry_seconds)
                retry_seconds = min(2 * retry_seconds, MAX_RETRY_SECONDS)

    async def _follow(self) -> None:
        """Report who records, until detection fails or is switched off."""
        token, cancelled = trio.lowlevel.current_trio_token(), threading.Event()

        def report(recorders: list[Recorder]) -> None:
            if not cancelled.is_set():
                self._report(recorders)

        def follow() -> None:
            with contextlib.closing(_connect(self._is_sounding)) as microphones:
                changed = True
                while self._settings.during_calls and not cancelled.is_set():
                    # Asking again during a call is how a frozen server is found out.
                    if changed or self.in_call:
                        call_in_loop(token, report, microphones.recorders())
                    changed = microphones.wait_for_change(LOOK_SECONDS)

        try:
            await BlockingCall(follow).finishes_within(math.inf)
            self._recorders = []
        finally:
            cancelled.set()

    async def _end_calls(self) -> None:
        while True:
            with trio.move_on_at(self._ends_at):
                await self._changed.wait()
            if trio.current_time() >= self._ends_at:
                self._ends_at = math.inf
                self._settle(None)

    def _report(self, recorders: list[Recorder], failure: str = "") -> None:
        self._recorders, self._failure = recorders, failure
        self._judge(GRACE_SECONDS)
        self._reported.set()
        self._reported = trio.Event()

    def _judge(self, grace_seconds: float) -> None:
        ignored = self._settings.ignore_recorders
        callers = [recorder for recorder in self._recorders if not recorder.is_among(ignored)]
        if callers and self._settings.during_calls:
            self._ends_at = trio.current_time() + TRUST_SECONDS
            self._settle(callers[0])
        elif self.in_call:
            self._ends_at = min(self._ends_at, trio.current_time() + grace_seconds)
        self._changed.set()

    def _settle(self, caller: Recorder | None) -> None:
        self.recorder = plain(caller.name)[:MAX_NAME_LENGTH] if caller else ""
        if self.in_call != (caller is not None):
            self.in_call = caller is not None
            self._on_change()
