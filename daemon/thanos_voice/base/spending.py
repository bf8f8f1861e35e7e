"""The day's use of outside services, kept under hard caps."""

import contextlib
import sys
from collections.abc import Callable
from datetime import date
from typing import Literal

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.saving import save_in_thread
from thanos_voice.base.storage import StateFile, locked

LOCK_WAIT_SECONDS = 0.25  # A line waits meanwhile.

Meter = Literal["llm_calls", "elevenlabs_characters", "push_messages"]
CAP_SETTINGS = {
    "llm_calls": "llm.daily_calls",
    "elevenlabs_characters": "elevenlabs.daily_characters",
    "push_messages": "push.daily_messages",
}


class Spent(msgspec.Struct, frozen=True):
    day: date
    llm_calls: int = 0
    elevenlabs_characters: int = 0
    push_messages: int = 0


class Ledger:
    def __init__(self, today: Callable[[], date] = date.today) -> None:
        self._today = today
        self._file = StateFile("spending", Spent)
        self._spent = self._file.load() or Spent(today())

    def used(self, meter: Meter) -> int:
        used: int = getattr(self._current(self._spent), meter)
        return used

    def how_to_get_more(self, meter: Meter) -> str:
        is_ahead = self._current(self._spent).day > self._today()
        command = f"thanos-voice config set {CAP_SETTINGS[meter]} N"
        return f"Wait until midnight{' tomorrow' * is_ahead}, or raise it: `{command}`."

    async def spend(self, meter: Meter, amount: int, cap: int) -> None:
        """Record a use before it happens, so that no crash lets the cap be passed.

        Raises UserError if the cap is reached, or the use cannot be recorded.
        """
        await save_in_thread(lambda: self._add(meter, amount, cap))

    async def refund(self, meter: Meter, amount: int) -> None:
        """Take back a use that the service certainly did not charge for."""
        with contextlib.suppress(UserError):  # Counting too much keeps the cap safe.
            await save_in_thread(lambda: self._add(meter, -amount, cap=sys.maxsize))

    def _current(self, spent: Spent) -> Spent:
        today = self._today()
        # Flying west repeats a date; that must not grant a second allowance.
        return spent if 0 <= (spent.day - today).days <= 1 else Spent(today)

    def _add(self, meter: Meter, amount: int, cap: int) -> None:
        with locked("spending", LOCK_WAIT_SECONDS):  # `demo` spends from a process of its own.
            self._spent = self._current(self._file.load() or self._spent)
            total = max(0, self.used(meter) + amount)
            if total > cap:
                raise UserError(f"Today's cap of {cap:,} is reached.", self.how_to_get_more(meter))
            spent = msgspec.structs.replace(self._spent, **{meter: total})
            self._file.save(spent)
            self._spent = spent
