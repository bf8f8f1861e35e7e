from datetime import UTC, datetime

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import StateFile


class _Stored(msgspec.Struct, frozen=True):
    muted: bool = False
    until: datetime | None = None


class Mute:
    """The `mute` command's state, which outlives a restart once it is saved."""

    def __init__(self) -> None:
        self._file = StateFile("mute", _Stored)
        self._state = self._file.load() or _Stored()

    def is_on(self, now: float) -> bool:
        until = self._state.until
        return self._state.muted and (until is None or now < until.timestamp())

    def until(self, now: float) -> datetime | None:
        return self._state.until if self.is_on(now) else None

    def start(self, now: float, seconds: float | None) -> None:
        until = None if seconds is None else datetime.fromtimestamp(now + seconds, UTC)
        self._state = _Stored(True, until)

    def end(self) -> None:
        self._state = _Stored()

    def expire(self, now: float) -> None:
        """So that a clock that is set back does not bring it on again."""
        if self._state.muted and not self.is_on(now):
            self.end()

    def save(self) -> None:
        """Blocks. Apart from the change, so that no slow or full disk delays silence."""
        try:
            self._file.save(self._state)
        except UserError as error:
            raise UserError(f"Done, but only until a restart. {error.problem}", error.fix) from None
