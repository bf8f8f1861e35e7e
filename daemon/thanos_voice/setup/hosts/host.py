"""What every host can do, and the part shared by those that run a command."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.change import Change, read_text
from thanos_voice.setup.hosts.command import hook_command
from thanos_voice.setup.hosts.hook_file import Events, HookFile, Wanted
from thanos_voice.setup.hosts.probe import probe

PROBE_PAYLOAD = b'{"hook_event_name": "ThanosVoiceProbe"}'
HOOK_PATH_PATTERN = r"thanos.voice\w*/hook\.py"


class Host(ABC):
    name: str
    title: str
    program: str

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where the host keeps its settings."""

    @property
    @abstractmethod
    def path(self) -> Path:
        """The one file that we change."""

    def is_found(self) -> bool:
        return shutil.which(self.program) is not None or os.path.isdir(self.folder)

    def has_cc_hooks(self) -> bool:
        """Whether cc-hooks announces this host's events. Never raises."""
        return False

    @abstractmethod
    def is_installed(self) -> bool:
        """Never raises: a file that does not parse counts if it seems to hold our entries."""

    @abstractmethod
    def plan_install(self) -> list[Change]: ...

    @abstractmethod
    def plan_uninstall(self) -> list[Change]: ...

    @abstractmethod
    def notes(self) -> list[str]:
        """What to tell the user after installing."""

    @abstractmethod
    def check(self) -> None:
        """Raise UserError unless the host's events would reach the socket."""

    @property
    def _reinstall(self) -> str:
        return f"Run `thanos-voice install {self.name}`."

    def _check_profile(self) -> None:
        if os.environ.get("TOOLKIT_HOOK_PROFILE") == "minimal":
            raise UserError(
                "TOOLKIT_HOOK_PROFILE=minimal switches the hook off.",
                f"Unset it where you start {self.title}.",
            )


class CommandHost(Host):
    allows_comments = False
    allows_bom = False

    @abstractmethod
    def events(self) -> Events: ...

    @abstractmethod
    def _obstacle(self, file: HookFile) -> UserError | None:
        """Why the host would not run our entries."""

    def is_installed(self) -> bool:
        try:
            return bool(self._read().ours())
        except UserError:
            return mentions(self.path, HOOK_PATH_PATTERN)

    def plan_install(self) -> list[Change]:
        return self._read().plan_install(hook_command(self.name), self.events())

    def plan_uninstall(self) -> list[Change]:
        return self._read().plan_uninstall()

    def notes(self) -> list[str]:
        try:
            obstacles = self._obstacles(self._read())
        except UserError as error:
            obstacles = [error]
        return list(map(str, obstacles))

    def check(self) -> None:
        file = self._read()
        commands = list(dict.fromkeys(entry.command for entry in file.ours()))
        if not commands:
            raise UserError(f"{self.path} has no thanos-voice hooks.", self._reinstall)
        self._check_profile()
        for command in commands:
            event = probe(["/bin/sh", "-c", command], PROBE_PAYLOAD)
            if event is None or (event.host, event.payload) != (self.name, PROBE_PAYLOAD):
                raise UserError(
                    f"The hook in {self.path} delivers nothing; its files may have moved.",
                    self._reinstall,
                )
        if self.plan_install():
            raise UserError(
                f"The hooks in {self.path} are incomplete, out of date or from another copy of "
                "thanos-voice.",
                self._reinstall,
            )
        if obstacles := self._obstacles(file):
            raise obstacles[0]

    def _obstacles(self, file: HookFile) -> list[UserError]:
        obstacles = [obstacle] if (obstacle := self._obstacle(file)) else []
        if file.has_bom and not self.allows_bom:
            problem = f"{self.title} cannot read {self.path}, which starts with a byte order mark."
            obstacles.insert(0, UserError(problem, "Save it as UTF-8 without one."))
        return obstacles

    def _read(self) -> HookFile:
        return HookFile(self.path, comments=self.allows_comments)


def mentions(path: Path, pattern: str) -> bool:
    try:
        return bool(re.search(pattern, read_text(path) or ""))
    except UserError:
        return False


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default)).absolute()


def same_for(events: str, **options: object) -> dict[str, Wanted]:
    return dict.fromkeys(events.split(), Wanted(options))
