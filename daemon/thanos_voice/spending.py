"""The day's use of paid services, kept under hard caps."""

from collections.abc import Callable
from datetime import date
from typing import Literal

import msgspec

from thanos_voice.errors import UserError
from thanos_voice.storage import StateFile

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
        used: int = getattr(self._current(), meter)
        return used

    def spend(self, meter: Meter, amount: int, cap: int) -> None:
        """Record a use before it happens, so that no crash lets the cap be passed."""
        total = self.used(meter) + amount
        if total > cap:
            raise SpendingRefused(
                f"Today's cap of {cap:,} is reached.",
                f"Raise {CAP_SETTINGS[meter]}, or wait until midnight.",
            )
        try:
            self._record(meter, total)
        except UserError as error:
            raise SpendingRefused(error.problem, error.fix) from error

    def refund(self, meter: Meter, amount: int) -> None:
        """Take back a use that the service certainly did not charge for."""
        try:
            self._record(meter, max(0, self.used(meter) - amount))
        except UserError:
            return  # Counting too much keeps the cap safe.

    def _current(self) -> Spent:
        today = self._today()
        # Flying west repeats a date; that must not grant a second allowance.
        return self._spent if 0 <= (self._spent.day - today).days <= 1 else Spent(today)

    def _record(self, meter: Meter, total: int) -> None:
        spent = msgspec.structs.replace(self._current(), **{meter: total})
        self._file.save(spent)
        self._spent = spent
