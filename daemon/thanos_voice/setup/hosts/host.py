"""What every host can do, and the part shared by those that run a command."""

import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.change import Change, read_text
from thanos_voice.setup.hosts.command import hook_command
from thanos_voice.setup.hosts.hook_file import HookFile, Wanted
from thanos_voice.setup.hosts.probe import probe

VERSION_SECONDS = 10
PROBE_PAYLOAD = b'{"hook_event_name": "ThanosVoiceProbe"}'

Version = tuple[int, ...]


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

    @abstractmethod
    def _plan(self, file: HookFile, command: str) -> list[Change]: ...

    @abstractmethod
    def _obstacle(self, file: HookFile) -> UserError | None:
        """Why the host would not run our entries."""

    def is_installed(self) -> bool:
        try:
            return bool(self._read().ours())
        except UserError:
            try:
                return bool(re.search(r"thanos.voice\w*/hook\.py", read_text(self.path) or ""))
            except UserError:
                return False

    def plan_install(self) -> list[Change]:
        return self._plan(self._read(), hook_command(self.name))

    def plan_uninstall(self) -> list[Change]:
        return self._read().plan_uninstall()

    def notes(self) -> list[str]:
        try:
            obstacle = self._obstacle(self._read())
        except UserError as error:
            obstacle = error
        return [str(obstacle)] if obstacle else []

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
        if self._plan(file, hook_command(self.name)):
            raise UserError(
                f"The hooks in {self.path} are incomplete, out of date or from another copy of "
                "thanos-voice.",
                self._reinstall,
            )
        if obstacle := self._obstacle(file):
            raise obstacle

    def _read(self) -> HookFile:
        return HookFile(self.path, comments=self.allows_comments)

    def _version(self) -> Version | None:
        try:
            answer = subprocess.run(
                [self.program, "--version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=VERSION_SECONDS,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return None
        # At the start of a line, so that a version manager's own notices do not count.
        found = re.search(rb"^(\d{1,9})\.(\d{1,9})\.(\d{1,9})", answer, re.MULTILINE)
        return tuple(map(int, found.groups())) if found else None


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default)).absolute()


def same_for(events: str, **options: object) -> dict[str, Wanted]:
    return dict.fromkeys(events.split(), Wanted(options))
