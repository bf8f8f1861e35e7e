"""What systemd and launchd have in common."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.ipc.peer import peer_pid
from thanos_voice.setup.service.job import Job

CONTROL_SECONDS = 60
# Longer than the 20 seconds after which either manager kills a daemon that ignores SIGTERM.
EXIT_SECONDS = 30
CONNECT_SECONDS = 1
POLL_SECONDS = 0.1
MAX_MESSAGE_CHARACTERS = 300

T = TypeVar("T")


class Manager(Protocol):
    name: str

    @property
    def obstacle(self) -> str | None:
        """Why the manager cannot, or must not, be driven from here."""

    def files(self) -> list[Path]:
        """Where our units are, or would be."""

    def render(self, job: Job) -> dict[Path, str]: ...

    def program(self) -> Path | None:
        """The one that the installed files name."""

    def running_pid(self) -> int | None:
        """The service's process: 0 if it has none, None if the manager does not say."""

    def starts_at_login(self) -> bool: ...

    def enable(self, changed: Sequence[Path]) -> None:
        """Take up the files, so that the service starts at login."""

    def restart(self) -> None:
        """Start the service, after ending it if it runs."""

    def stop(self) -> None:
        """Stop the service, so that no hook starts it. One that is not loaded is no error."""

    def forget(self) -> None:
        """Drop what remains once the files are gone. Works despite an obstacle."""

    def log_argv(self, lines: int, *, follow: bool) -> list[str] | None:
        """None if the service logs to the default file."""


def listening_pid() -> int | None:
    """The process that began to listen on the socket: None if none did, 0 if it is hidden."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(CONNECT_SECONDS)
        try:
            connection.connect(str(paths.socket_path()))
            return peer_pid(connection) or 0
        except BlockingIOError:
            return 0  # Its queue is full.
        except OSError:
            return None


def wait_until(check: Callable[[], T], seconds: float) -> T:
    """The first true result, or else the last."""
    give_up = time.monotonic() + seconds
    while not (result := check()) and time.monotonic() <= give_up:
        time.sleep(POLL_SECONDS)
    return result


class Reply(NamedTuple):
    argv: Sequence[str]
    status: int
    stdout: str
    stderr: str

    def complaint(self) -> str:
        first_line = plain(self.stderr.strip().partition("\n")[0])
        return first_line[:MAX_MESSAGE_CHARACTERS].rstrip(".") or f"status {self.status}"

    def refusal(self, fix: str) -> UserError:
        return UserError(f"`{' '.join(self.argv)}` failed: {self.complaint()}.", fix)


def control(*argv: str) -> Reply:
    try:
        result = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=CONTROL_SECONDS,
            env={**os.environ, "SYSTEMD_COLORS": "0"},
            check=False,
        )
    except OSError as error:
        return Reply(argv, 127, "", f"{argv[0]}: {error.strerror}")
    except subprocess.TimeoutExpired:
        return Reply(argv, 124, "", f"no answer in {CONTROL_SECONDS} seconds")
    return Reply(argv, result.returncode, result.stdout, result.stderr)


def is_our_home(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(Path.home())
