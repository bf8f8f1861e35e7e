"""macOS's launchd: an agent in the user's graphical session."""

import os
import pwd
import re
import time
from collections.abc import Sequence
from functools import cached_property
from html import escape, unescape
from pathlib import Path

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.setup.service.job import SERVICE_ARGUMENTS, Job
from thanos_voice.setup.service.manager import EXIT_SECONDS, control, is_our_home
from thanos_voice.setup.service.unit_files import fill_template, read_unit

LABEL = "local.thanos-voice"
NOT_LOADED = (3, 113)
IN_PROGRESS = 36
STILL_UNLOADING = 5
RETRY_SECONDS = 0.5
ALLOW_IT = (
    "Allow thanos-voice under Login Items in System Settings, then run `thanos-voice install`."
)
# A script cannot be given -E. Python takes an empty variable for an absent one.
_NO_FOREIGN_MODULES = {"PYTHONPATH": "", "PYTHONHOME": ""}


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"
        self._plist = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._log = paths.default_log()

    def files(self) -> list[Path]:
        return [self._plist]

    def render(self, job: Job) -> dict[Path, str]:
        # Login Items shows the program's file name, and people switch off an unknown "python".
        named = job.python.with_name(paths.NAME)
        argv = [str(named), *SERVICE_ARGUMENTS] if os.access(named, os.X_OK) else job.argv
        environment = job.environment | _NO_FOREIGN_MODULES
        text = fill_template(
            f"launchd/{self._plist.name}",
            command="\n    ".join(map(_string, [*argv, "--log-file", str(self._log)])),
            log=_string(str(self._log)),
            environment="\n    ".join(
                f"<key>{name}</key>{_string(value)}" for name, value in environment.items()
            ),
        )
        return {self._plist: text}

    def program(self) -> Path | None:
        first = r"ProgramArguments</key>\s*<array>\s*<string>(/[^<]*)"
        found = re.search(first, read_unit(self._plist) or "")
        return Path(unescape(found[1])) if found else None

    def running_pid(self) -> int | None:
        result = control("launchctl", "print", self._target)
        if result.status in NOT_LOADED:
            return 0
        if found := re.search(r"^\s*pid = (\d+)$", result.stdout, re.MULTILINE):
            return int(found[1])
        return 0 if "state = " in result.stdout else None

    def starts_at_login(self) -> bool:
        listing = control("launchctl", "print-disabled", self._domain).stdout
        return not re.search(rf'"{re.escape(LABEL)}" => (disabled|true)', listing)

    def enable(self, changed: Sequence[Path]) -> None:
        control("launchctl", "enable", self._target)

    def restart(self) -> None:
        if not self.starts_at_login():
            raise UserError("The service is switched off, so launchd will not start it.", ALLOW_IT)
        self.stop()  # `kickstart` would restart it from the plist as it was first loaded.
        self._log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # launchd opens the log.
        give_up = time.monotonic() + EXIT_SECONDS
        while True:
            result = control("launchctl", "bootstrap", self._domain, str(self._plist))
            if result.status == 0:
                return
            # The same status stands for a job that is still ending and for one that is forbidden.
            if result.status != STILL_UNLOADING or time.monotonic() > give_up:
                pid = self.running_pid()
                still_ending = f"The old daemon (pid {pid}) has not ended yet. Try again."
                raise result.refusal(still_ending if pid else ALLOW_IT)
            time.sleep(RETRY_SECONDS)

    def stop(self) -> None:
        result = control("launchctl", "bootout", self._target)
        if result.status not in (0, IN_PROGRESS, *NOT_LOADED):
            raise result.refusal("Try again in a terminal on the Mac's own desktop.")

    def forget(self) -> None:
        """launchd keeps nothing of an agent that was booted out."""

    def log_argv(self, lines: int, *, follow: bool) -> None:
        """launchd keeps no log of its own."""

    @cached_property
    def obstacle(self) -> str | None:
        # Unless it was told another, launchd gives agents the account's home.
        home = control("launchctl", "getenv", "HOME").stdout.rstrip("\n")
        home = home or pwd.getpwuid(os.getuid()).pw_dir
        if not is_our_home(home):
            return f"this user's launchd serves another HOME, {home}"
        if control("launchctl", "print", self._domain).status:
            return "this user is not logged in at the Mac's desktop, where launchd runs agents"
        return None


def _string(text: str) -> str:
    return f"<string>{escape(text, quote=False)}</string>"
