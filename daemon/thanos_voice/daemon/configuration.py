"""The settings in force, which are not those of the file while it is invalid.

The daemon loads this before it binds its socket, so it imports nothing slow.
"""

import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from thanos_voice.base.errors import UserError
from thanos_voice.ipc.reports import Notice
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings

if TYPE_CHECKING:
    from thanos_voice.daemon.careful_settings import Salvage

log = logging.getLogger(__name__)


class Configuration(NamedTuple):
    settings: Settings
    error: UserError | None = None
    salvage: "Salvage | None" = None  # Set while it runs on part of an invalid file.

    @staticmethod
    def salvaged() -> "Configuration":
        """From the file, or from its valid keys."""
        from thanos_voice.daemon.careful_settings import load_carefully

        return Configuration(*load_carefully())

    @property
    def is_silent(self) -> bool:
        return bool(self.salvage and self.salvage.is_silent)

    def reloaded(self, check: Callable[[Settings, Settings], None]) -> "Configuration":
        """Invalid settings change nothing."""
        if self.salvage:  # There are no previous settings worth keeping.
            return self.salvaged()
        try:
            wanted = load_settings()
            check(wanted, self.settings)
        except UserError as error:
            return Configuration(self.settings, error)
        return Configuration(wanted)

    def fault(self) -> UserError | None:
        """What is wrong with the file, and what holds meanwhile."""
        if not self.error:
            return None
        return UserError(f"{self.error.problem} {self._in_force()}", self.error.fix)

    def notices(self) -> Iterator[Notice]:
        if fault := self.fault():
            yield Notice("settings", fault.problem, fault.fix)

    def log_fault(self) -> None:
        if self.error:
            log.warning("%s %s", self.error, self._in_force())

    def _in_force(self) -> str:
        return self.salvage.summary if self.salvage else "The previous settings stay in force."
