"""How long an engine is left alone after it fails."""

import logging
import math
import random
from datetime import date

import trio
from msgspec import Struct, field

from thanos_voice.voices.faults import AWHILE_SECONDS, UNTIL_MIDNIGHT, EngineError

MAX_BACKOFF_SECONDS = 1800
MAX_PAUSES = 64  # Sessions can name any number of voices.

log = logging.getLogger(__name__)


class _Pause(Struct, frozen=True):
    fault: EngineError
    failures: int
    until: float
    day: date = field(default_factory=date.today)


class Pauses:
    """One engine's faults since it last worked, by voice; "" stands for all its voices."""

    def __init__(self) -> None:
        self._pauses: dict[str, _Pause] = {}

    def add(self, fault: EngineError, voice: str) -> None:
        if fault.scope == "text":
            return
        key = voice if fault.scope == "voice" else ""
        now = trio.current_time()
        before = self._pauses.get(key)
        if before and now < before.until:
            return  # Requests that were under way together count as one failure.
        failures = before.failures + 1 if before else 1
        backoff = min(fault.seconds * 2 ** min(failures - 1, 16), MAX_BACKOFF_SECONDS)
        seconds = max(fault.seconds, backoff) * random.uniform(1, 1.2)
        self._pauses[key] = _Pause(fault.copy(), failures, now + seconds)
        if len(self._pauses) > MAX_PAUSES:
            del self._pauses[next(filter(None, self._pauses))]
        if not before or before.fault.problem != fault.problem:
            log.warning("%s", fault.problem)

    def lift(self, voice: str) -> None:
        """A success that was already under way when a pause began does not end it."""
        if not self.in_force(voice):
            self._pauses.pop("", None)
            self._pauses.pop(voice, None)

    def in_force(self, voice: str) -> EngineError | None:
        self._end_yesterdays()
        for key in ("", voice):
            if (pause := self._pauses.get(key)) and trio.current_time() < pause.until:
                return pause.fault
        return None

    def has_failed(self, voice: str) -> bool:
        return "" in self._pauses or voice in self._pauses

    def next_end(self) -> float:
        now = trio.current_time()
        return min((p.until for p in self._pauses.values() if p.until > now), default=math.inf)

    def worth_telling(self) -> EngineError | None:
        """The widest fault, unless it was one mishap that is over."""
        self._end_yesterdays()
        for _, pause in sorted(self._pauses.items()):
            is_lasting = pause.failures > 1 or pause.fault.seconds >= AWHILE_SECONDS
            if is_lasting or trio.current_time() < pause.until:
                return pause.fault
        return None

    def _end_yesterdays(self) -> None:
        pause = self._pauses.get("")
        if pause and pause.fault.code == UNTIL_MIDNIGHT and pause.day != date.today():
            del self._pauses[""]
