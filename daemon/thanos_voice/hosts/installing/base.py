"""What every installer does, and the part shared by those of hosts that run a command."""

import copy
import os
import re
import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.change import Change, installed_files, read_text
from thanos_voice.hosts.installing.command import (
    earlier_command,
    hook_command,
    host_of_command,
    shell_path,
)
from thanos_voice.hosts.installing.hook_file import VERSION, Events, HookFile, Wanted
from thanos_voice.hosts.installing.probe import probe, version_text

PROBE_PAYLOAD = b'{"hook_event_name": "ThanosVoiceProbe"}'


class BaseInstaller(ABC):
    title: str
    program: str
    namesake = b""  # A pattern for the version of another program that has the same name.
    file: str  # The one that we change, within `folder`.
    signature = r"thanos.voice\w*/hook\.py"  # A pattern that finds our part of it.
    after_change = ""  # How a running host comes to load what we have changed.
    profile_variable = ""  # Chooses among several folders of settings.
    profile_marks: tuple[str, ...] = ()  # What the host itself puts in such a folder.

    def __init__(self, name: str) -> None:
        self.name = name
        self._other_file: Path | None = None

    @property
    def folder(self) -> Path:
        """Where the host keeps its settings."""
        if self._other_file:
            return self._other_file.parents[self.file.count("/")]
        return folder_from(self.profile_variable, Path.home() / f".{self.program}")

    @property
    def path(self) -> Path:
        return self._other_file or self.folder / self.file

    def other_profiles(self) -> list[Self]:
        """One for each other file that `install` has put this host's hooks in. Never raises."""
        others = {os.path.realpath(path): Path(path) for path in installed_files()}
        others.pop(os.path.realpath(self.path), None)
        profiles = [self._at(path) for path in others.values() if path.match(self.file)]
        return [profile for profile in profiles if profile._has_own_hooks()]

    def is_of_another_copy(self) -> bool:
        """Whether its hooks name a thanos-voice in another place, which may be gone."""
        return False

    def command_in(self, folder: Path, arguments: str) -> str:
        """How a person runs thanos-voice for the profile in that folder."""
        if not self.profile_variable:
            return f"`thanos-voice {arguments}` with the variable that leads there"
        return f"`{self.profile_variable}={shell_path(folder)} thanos-voice {arguments}`"

    def is_found(self) -> bool:
        if os.path.isdir(self.folder):
            return True
        return shutil.which(self.program) is not None and not (
            self.namesake and re.search(self.namesake, version_text(self.program))
        )

    def profiles_without_hooks(self) -> list[Path]:
        """The folders of its other profiles, whose events we would miss. Never raises."""
        return [
            folder
            for folder in sorted(Path.home().glob(f".{self.program}*"))
            if self.profile_variable
            and os.path.realpath(folder / self.file) != os.path.realpath(self.path)
            and self._is_profile(folder)
            and not mentions(folder / self.file, f"{self.signature}|cc-hooks")
        ]

    def has_peon_ping(self) -> bool:
        """Never raises."""
        return False

    def has_cc_hooks(self) -> bool:
        """Whether cc-hooks announces this host's events. Never raises."""
        return False

    @abstractmethod
    def is_installed(self) -> bool:
        """Never raises: a file that does not parse counts if it seems to hold our entries."""

    @abstractmethod
    def plan_install(self) -> list[Change]: ...

    def plan_refresh(self) -> list[Change]:
        """For an `install` that names no host, as after an upgrade."""
        return self.plan_install()

    @abstractmethod
    def plan_uninstall(self) -> list[Change]: ...

    def notes(self) -> list[str]:
        """What to tell the user after installing."""
        return []

    @abstractmethod
    def check(self) -> None:
        """Raise UserError unless the host's events would reach the socket."""

    def verdict(self) -> str:
        """What passing `check` has shown of the hook."""
        return "delivers events"

    def warnings(self) -> list[UserError]:
        """What a host that has passed `check` still does not tell us."""
        return []

    @property
    def _reinstall(self) -> str:
        if os.environ.get(self.profile_variable):  # Perhaps for this one command.
            return f"Run {self.command_in(self.folder, f'install {self.name}')}."
        return f"Run `thanos-voice install {self.name}`."

    def _at(self, path: Path) -> Self:
        profile = copy.copy(self)
        profile._other_file = path
        return profile

    def _has_own_hooks(self) -> bool:
        return self.is_installed()

    def _is_profile(self, folder: Path) -> bool:
        """Other tools take similar names, such as ~/.claude-code-router, and copies are made."""
        if not os.path.isdir(folder) or re.search(r"[-_.](bak|backup|old)", folder.name):
            return False
        names = names_in(folder)
        return not names or any(mark in names for mark in self.profile_marks)

    def _check_profile(self) -> None:
        if os.environ.get("TOOLKIT_HOOK_PROFILE") == "minimal":
            raise UserError(
                "TOOLKIT_HOOK_PROFILE=minimal switches the hook off.",
                f"Unset it where you start {self.title}.",
            )


class CommandInstaller(BaseInstaller):
    allows_comments = False
    allows_bom = False
    is_flat = False  # As `hook_file.py` describes.

    @abstractmethod
    def events(self) -> Events: ...

    def _obstacle(self, file: HookFile) -> UserError | None:
        """Why the host would not run our entries."""
        return None

    def table(self, command: str) -> dict[str, object]:
        """What a file with only our entries holds."""
        wanted = self.events().wanted.items()
        hooks = {event: [how.item(command, self.is_flat)] for event, how in wanted}
        return ({"version": VERSION} if self.is_flat else {}) | {"hooks": hooks}

    def is_installed(self) -> bool:
        try:
            return bool(self._read().ours())
        except UserError:
            return mentions(self.path, self.signature)

    def is_of_another_copy(self) -> bool:
        return not self._commands().issubset(self._accepted_commands())

    def plan_install(self) -> list[Change]:
        return self._read().plan_install(hook_command(self.name), self.events())

    def plan_uninstall(self) -> list[Change]:
        return self._read().plan_uninstall()

    def notes(self) -> list[str]:
        try:
            return list(map(str, self._obstacles(self._read())))
        except UserError as error:
            return [str(error)]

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
        events = self.events().required()
        if all(file.plan_install(command, events) for command in self._accepted_commands()):
            raise UserError(
                f"The hooks in {self.path} are incomplete, out of date or from another copy of "
                "thanos-voice.",
                self._reinstall,
            )
        if obstacles := self._obstacles(file):
            raise obstacles[0]

    def warnings(self) -> list[UserError]:
        present = {entry.event for entry in self._read().ours()}
        if not (missing := [event for event in self.events().wanted if event not in present]):
            return []
        problem = f"The hooks work, but more events can be added: {', '.join(missing)}."
        return [UserError(problem, self._reinstall)]

    def _has_own_hooks(self) -> bool:
        """Several hosts' files have the same name."""
        return self.name in map(host_of_command, self._commands())

    def _accepted_commands(self) -> tuple[str, str]:
        return hook_command(self.name), earlier_command(self.name)

    def _commands(self) -> set[str]:
        try:
            return {entry.command for entry in self._read().ours()}
        except UserError:
            return set()

    def _obstacles(self, file: HookFile) -> list[UserError]:
        obstacles = [obstacle] if (obstacle := self._obstacle(file)) else []
        if file.has_bom and not self.allows_bom:
            problem = f"{self.title} cannot read {self.path}, which starts with a byte order mark."
            obstacles.insert(0, UserError(problem, "Save it as UTF-8 without one."))
        if self.is_flat and file.setting("version") != VERSION:
            problem = f'{self.title} may skip {self.path}, which does not say "version": {VERSION}.'
            obstacles.append(UserError(problem, "Add that at its top level."))
        return obstacles

    def _read(self) -> HookFile:
        return HookFile(self.path, comments=self.allows_comments, flat=self.is_flat)


def mentions(path: Path, pattern: str) -> bool:
    try:
        return bool(re.search(pattern, read_text(path) or ""))
    except UserError:
        return False


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default)).absolute()


def same_for(events: str, **options: object) -> dict[str, Wanted]:
    return dict.fromkeys(events.split(), Wanted(options))
