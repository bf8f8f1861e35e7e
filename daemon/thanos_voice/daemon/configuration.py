"""The settings in force, which are not those of the file while it is invalid.

The daemon loads this before it binds its socket, so it imports nothing slow.
"""

import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from thanos_voice.base.errors import UserError
from thanos_voice.ipc.reports import Notice
from thanos_voice.settings.load import parse_file, settings_text
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.sending import SENDING_KEYS, no_longer_on

if TYPE_CHECKING:
    from thanos_voice.daemon.careful_settings import Salvage

log = logging.getLogger(__name__)


class Configuration(NamedTuple):
    settings: Settings
    error: UserError | None = None
    salvage: "Salvage | None" = None  # Set while it runs on part of an invalid file.
    switched_off: tuple[str, ...] = ()  # By a file whose other changes were refused.

    @staticmethod
    def salvaged() -> "Configuration":
        """From the file, or from its valid keys."""
        from thanos_voice.daemon.careful_settings import load_carefully

        return Configuration(*load_carefully())

    @property
    def is_silent(self) -> bool:
        return bool(self.salvage and self.salvage.is_silent)

    def reloaded(self, check: Callable[[Settings, Settings], None]) -> "Configuration":
        """Invalid settings can only stop the sending of words."""
        if self.salvage:  # There are no previous settings worth keeping.
            return self.salvaged()
        try:
            text = settings_text()
        except UserError as unreadable:
            return self._replace(error=unreadable)
        try:
            wanted = parse_file(text)
            check(wanted, self.settings)
        except UserError as error:
            return self._refusing(text, error)
        return Configuration(wanted)

    def _refusing(self, text: str, error: UserError) -> "Configuration":
        settings, keys = self.settings, no_longer_on(text, self.settings)
        for key in keys:
            settings = settings.having(key, SENDING_KEYS[key])
        return Configuration(settings, error, switched_off=(*self.switched_off, *keys))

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
        if self.salvage:
            return self.salvage.summary
        keys = " and ".join(self.switched_off)
        return f"The previous settings stay in force{f', with {keys} off' if keys else ''}."
