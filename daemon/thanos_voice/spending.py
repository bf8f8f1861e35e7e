"""The day's use of paid services, kept under hard caps."""

import contextlib
import sys
from collections.abc import Callable
from datetime import date
from typing import Literal

import msgspec

from thanos_voice.errors import UserError
from thanos_voice.storage import StateFile, locked

LOCK_WAIT_SECONDS = 0.25  # The daemon does nothing else meanwhile.

Meter = Literal["llm_calls", "elevenlabs_characters"]
CAP_SETTINGS = {
    "llm_calls": "llm.daily_calls",
    "elevenlabs_characters": "elevenlabs.daily_characters",
}


class Spent(msgspec.Struct, frozen=True):
    day: date
    llm_calls: int = 0
    elevenlabs_characters: int = 0


class SpendingRefused(UserError):
    """The cap is reached, or the use could not be recorded."""


class Ledger:
    def __init__(self, today: Callable[[], date] = date.today) -> None:
        self._today = today
        self._file = StateFile("spending", Spent)
        self._spent = self._file.load() or Spent(today())

    def used(self, meter: Meter) -> int:
        used: int = getattr(self._current(self._spent), meter)
        return used

    def spend(self, meter: Meter, amount: int, cap: int) -> None:
        """Record a use before it happens, so that no crash lets the cap be passed."""
        try:
            is_within_cap = self._add(meter, amount, cap)
        except UserError as error:
            raise SpendingRefused(error.problem, error.fix) from error
        if not is_within_cap:
            raise SpendingRefused(
                f"Today's cap of {cap:,} is reached.",
                f"Raise {CAP_SETTINGS[meter]}, or wait until midnight.",
            )

    def refund(self, meter: Meter, amount: int) -> None:
        """Take back a use that the service certainly did not charge for."""
        with contextlib.suppress(UserError):  # Counting too much keeps the cap safe.
            self._add(meter, -amount, cap=sys.maxsize)

    def _current(self, spent: Spent) -> Spent:
        today = self._today()
        # Flying west repeats a date; that must not grant a second allowance.
        return spent if 0 <= (spent.day - today).days <= 1 else Spent(today)

    def _add(self, meter: Meter, amount: int, cap: int) -> bool:
        with locked("spending", LOCK_WAIT_SECONDS):  # `demo` spends from a process of its own.
            self._spent = self._current(self._file.load() or self._spent)
            total = max(0, self.used(meter) + amount)
            if total > cap:
                return False
            spent = msgspec.structs.replace(self._spent, **{meter: total})
            self._file.save(spent)
            self._spent = spent
            return True
