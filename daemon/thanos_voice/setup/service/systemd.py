"""The user's systemd: a service, and a socket that outlives its restarts."""

import codecs
import re
import shutil
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.setup.service.job import Job
from thanos_voice.setup.service.manager import control, is_our_home, listening_pid
from thanos_voice.setup.service.unit_files import fill_template, read_unit

SERVICE = "thanos-voice.service"
SOCKET = "thanos-voice.socket"
WANTED_BY = {SERVICE: "default.target", SOCKET: "sockets.target"}
NOT_LOADED = 5
SEE_LOG = "See `thanos-voice service logs`."
# However they are quoted, systemd refuses or expands these in a program's own path.
_NOT_IN_PROGRAM_PATH = frozenset("\"'\\$")
_systemctl = partial(control, "systemctl", "--user")


class Systemd:
    name = "systemd"

    def files(self) -> list[Path]:
        return [self._folder / SERVICE, self._folder / SOCKET]

    def render(self, job: Job) -> dict[Path, str]:
        argv = job.argv
        if _NOT_IN_PROGRAM_PATH & set(argv[0]):
            argv = ["/bin/sh", "-c", 'exec "$0" "$@"', *argv]
        values = {
            "command": " ".join(_quoted(word).replace("$", "$$") for word in argv),
            "environment": "\n".join(
                "Environment=" + _quoted(f"{name}={value}")
                for name, value in job.environment.items()
            ),
            "python": _bare(job.python),
            "socket": _bare(job.socket),
            "socket_mode": f"{job.socket_mode:04o}",
        }
        return {path: fill_template(f"systemd/{path.name}", **values) for path in self.files()}

    def program(self) -> Path | None:
        found = re.search(r"(?m)^ConditionPathExists=(/.*)", read_unit(self.files()[0]) or "")
        return Path(found[1].replace("%%", "%")) if found else None

    def running_pid(self) -> int | None:
        pid = _property("MainPID", SERVICE)
        return int(pid) if pid.isdecimal() else None

    def starts_at_login(self) -> bool:
        return any(_systemctl("is-enabled", unit).status == 0 for unit in WANTED_BY)

    def enable(self, changed: Sequence[Path]) -> None:
        self._do("daemon-reload")
        self._do("enable", SOCKET, SERVICE)
        if self._folder / SOCKET in changed:
            self._do("stop", SOCKET, SERVICE)

    def restart(self) -> None:
        # Events wait in the socket during the restart, so it is replaced only if it has to be.
        # A daemon whose socket was deleted listens on one of its own, which would end with it.
        if listening_pid() in (None, self.running_pid()):
            self._do("stop", SOCKET, SERVICE)
        self._do("start", SOCKET)
        self._do("restart", SERVICE)

    def stop(self) -> None:
        for unit in (SOCKET, SERVICE):
            self._do("stop", unit, harmless=NOT_LOADED)

    def forget(self) -> None:
        # Not `disable`, which needs a manager, and the units that are now gone.
        for unit, target in WANTED_BY.items():
            link = self._folder / f"{target}.wants" / unit
            if link.is_symlink():
                link.unlink()
                if not any(link.parent.iterdir()):
                    link.parent.rmdir()
        if not self.obstacle:
            self._do("daemon-reload")
            _systemctl("reset-failed", SOCKET, SERVICE)

    def log_argv(self, lines: int, *, follow: bool) -> list[str]:
        # Not --user, which finds nothing where the journal is not kept in a file for each user.
        argv = ["journalctl", f"--user-unit={SERVICE}", "--no-pager", f"--lines={lines}"]
        return [*argv, "--follow"] if follow else argv

    def _do(self, *arguments: str, harmless: int = 0) -> None:
        result = _systemctl(*arguments)
        if result.status not in (0, harmless):
            raise result.refusal(SEE_LOG)

    @cached_property
    def obstacle(self) -> str | None:
        if not shutil.which("systemctl"):
            return "neither systemd nor launchd is installed"
        result = _systemctl("show-environment")
        if result.status:
            return f"systemd runs no manager for this user ({result.complaint()})"
        for line in result.stdout.splitlines():
            name, _, value = line.partition("=")
            if name == "HOME" and not is_our_home(home := _unescaped(value)):
                return f"this user's systemd serves another HOME, {home}"
        return None

    @cached_property
    def _folder(self) -> Path:
        """Follows the manager, which knows nothing of an XDG_CONFIG_HOME set by the shell."""
        chosen = paths.config_dir().parent / "systemd" / "user"
        default = Path.home() / ".config" / "systemd" / "user"
        if chosen == default:
            return default
        if self.obstacle:
            # A folder outside this HOME may be that of the other manager.
            is_usable = chosen.is_relative_to(Path.home()) and not (default / SERVICE).exists()
            return chosen if is_usable else default
        searched = _property("UnitPath").replace("\\", "")
        is_ignored = searched and f"{chosen}.control".replace("\\", "") not in searched
        return default if is_ignored else chosen


def _property(name: str, *unit: str) -> str:
    return _systemctl("show", f"--property={name}", *unit).stdout.strip().partition("=")[2]


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    if not any(c in " \"'\\;" for c in word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _bare(path: Path) -> str:
    """For the keys that take the rest of the line as it stands."""
    if str(path).endswith((" ", "\\")):
        raise UserError(
            f"systemd cannot use {str(path)!r}, which ends in a space or a backslash.",
            "Set THANOS_VOICE_SOCKET to a plainer path.",
        )
    return str(path).replace("%", "%%")


def _unescaped(value: str) -> str:
    """systemctl prints an unusual value as a shell's $'…'."""
    if not value.startswith("$'"):
        return value
    unescaped = codecs.decode(value[2:-1].encode(), "unicode_escape")
    return unescaped.encode("latin-1").decode(errors="surrogateescape")
