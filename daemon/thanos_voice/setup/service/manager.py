"""What systemd and launchd have in common."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from thanos_voice.errors import UserError
from thanos_voice.setup.service.job import Job
from thanos_voice.words.plain import plain

CONTROL_SECONDS = 60
MAX_MESSAGE_CHARACTERS = 300


class Manager(Protocol):
    name: str

    def obstacle(self) -> str | None:
        """Why the manager cannot, or must not, be driven from here."""

    def files(self) -> list[Path]:
        """Where our units are, or would be."""

    def render(self, job: Job) -> dict[Path, str]: ...

    def running_pid(self) -> int | None:
        """The service's process: 0 if it has none, None if the manager does not say."""

    def starts_at_login(self) -> bool: ...

    def start(self, job: Job, changed: Sequence[Path]) -> None:
        """Load the files, then start the service or restart it."""

    def stop(self) -> None:
        """Stop the service. One that is not loaded is no error."""

    def forget(self) -> None:
        """Drop what remains once the files are gone. Works despite an obstacle."""

    def log_command(self) -> str: ...


def control(*argv: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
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
        return subprocess.CompletedProcess(argv, 127, "", f"{argv[0]}: {error.strerror}")
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(argv, 124, "", f"no answer in {CONTROL_SECONDS} seconds")


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    first_line = result.stderr.strip().partition("\n")[0]
    return plain(first_line)[:MAX_MESSAGE_CHARACTERS].rstrip(".") or f"status {result.returncode}"


def refusal(result: subprocess.CompletedProcess[str], fix: str) -> UserError:
    return UserError(f"`{' '.join(result.args)}` failed: {complaint(result)}.", fix)


def is_same_folder(one: str | Path, other: str | Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
