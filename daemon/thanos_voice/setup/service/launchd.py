"""macOS's launchd: an agent in the user's graphical session."""

import os
import pwd
import re
import shlex
import time
from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path

from thanos_voice import paths
from thanos_voice.setup.service.job import Job
from thanos_voice.setup.service.manager import control, is_same_folder, refusal
from thanos_voice.setup.service.unit_files import fill_template

LABEL = "local.thanos-voice"
NOT_LOADED = (3, 113)
IN_PROGRESS = 36
STILL_UNLOADING = 5
UNLOAD_SECONDS = 20
RETRY_SECONDS = 0.5


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"
        self._plist = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._log = paths.state_dir() / "daemon.log"

    def obstacle(self) -> str | None:
        return self._obstacle

    def files(self) -> list[Path]:
        return [self._plist]

    def render(self, job: Job) -> dict[Path, str]:
        argv = [*job.argv, "--log-file", str(self._log)]
        text = fill_template(
            f"launchd/{self._plist.name}",
            command="\n    ".join(map(_string, argv)),
            environment="\n    ".join(
                f"<key>{name}</key>{_string(value)}" for name, value in job.environment.items()
            ),
        )
        return {self._plist: text}

    def running_pid(self) -> int | None:
        result = control("launchctl", "print", self._target)
        if result.returncode in NOT_LOADED:
            return 0
        if found := re.search(r"^\s*pid = (\d+)$", result.stdout, re.MULTILINE):
            return int(found[1])
        return 0 if "state = " in result.stdout else None

    def starts_at_login(self) -> bool:
        listing = control("launchctl", "print-disabled", self._domain).stdout
        return not re.search(rf'"{re.escape(LABEL)}" => (disabled|true)', listing)

    def start(self, job: Job, changed: Sequence[Path]) -> None:
        self.stop()  # `kickstart` would restart it from the plist as it was first loaded.
        control("launchctl", "enable", self._target)
        give_up = time.monotonic() + UNLOAD_SECONDS
        while True:
            result = control("launchctl", "bootstrap", self._domain, str(self._plist))
            if result.returncode == 0:
                return
            if result.returncode != STILL_UNLOADING or time.monotonic() > give_up:
                raise refusal(
                    result, "Allow it under Login Items in System Settings, then try again."
                )
            time.sleep(RETRY_SECONDS)

    def stop(self) -> None:
        result = control("launchctl", "bootout", self._target)
        if result.returncode not in (0, IN_PROGRESS, *NOT_LOADED):
            raise refusal(result, "Try again in a terminal on the Mac's own desktop.")

    def forget(self) -> None:
        """launchd keeps nothing of an agent that was booted out."""

    def log_command(self) -> str:
        return f"tail {shlex.quote(str(self._log))}"

    @cached_property
    def _obstacle(self) -> str | None:
        # Unless it was told another, launchd gives agents the account's home.
        home = control("launchctl", "getenv", "HOME").stdout.rstrip("\n")
        home = home or pwd.getpwuid(os.getuid()).pw_dir
        if not is_same_folder(home, Path.home()):
            return f"this user's launchd serves another HOME, {home}"
        if control("launchctl", "print", self._domain).returncode:
            return "this user is not logged in at the Mac's desktop, where launchd runs agents"
        return None


def _string(text: str) -> str:
    return f"<string>{escape(text, quote=False)}</string>"
