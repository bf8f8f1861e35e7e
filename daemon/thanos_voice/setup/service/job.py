"""What the service runs, whichever manager runs it."""

import os
import shlex
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

from thanos_voice.base import paths, system
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.command import interpreter
from thanos_voice.ipc.peer import check_socket_path
from thanos_voice.settings.schema import Settings

# Never keys, nor proxies, whose addresses may hold passwords: any program can read a unit.
CARRIED_VARIABLES = (
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_HUB_OFFLINE",
    "PULSE_SERVER",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "THANOS_VOICE_NO_SOUND",
    "THANOS_VOICE_NO_DESKTOP",
    "TZ",
    "XDG_DATA_HOME",
)
SYSTEM_PATH = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
SERVICE_ARGUMENTS = ("daemon", "--service")


@dataclass(frozen=True)
class Job:
    python: Path
    environment: dict[str, str]
    socket: Path
    socket_mode: int

    @property
    def argv(self) -> list[str]:
        return [*package_argv(self.python), *SERVICE_ARGUMENTS]


def package_argv(python: Path | None = None) -> list[str]:
    # -I would also hide a `pip install --user`.
    return [str(python or interpreter()), "-E", "-P", "-m", "thanos_voice"]


def describe_job(settings: Settings) -> Job:
    socket = paths.socket_path().absolute()
    check_socket_path(socket)
    environment = {
        "PATH": _search_path(),
        # Even the defaults, since the manager may have other values than the shell.
        "XDG_CONFIG_HOME": str(paths.config_dir().parent),
        "XDG_CACHE_HOME": str(paths.cache_dir().parent),
        "XDG_STATE_HOME": str(paths.state_dir().parent),
        **{name: os.environ[name] for name in CARRIED_VARIABLES if os.environ.get(name)},
    }
    if os.environ.get("THANOS_VOICE_SOCKET"):
        environment["THANOS_VOICE_SOCKET"] = str(socket)
    python = interpreter()
    for name, value in {**environment, "The path of Python": str(python)}.items():
        if not _fits_a_unit(value):
            raise UserError(
                f"{name} holds a control character or is not UTF-8, so a service cannot use it.",
                "Give it a plainer value.",
            )
    return Job(python, environment, socket, 0o666 if settings.socket.allowed_uids else 0o600)


def own_command(arguments: str) -> str:
    """How to run this copy of thanos-voice, as briefly as this shell allows."""
    found = shutil.which(paths.NAME)
    if found and Path(found).resolve().parent == interpreter().parent.resolve():
        return f"{paths.NAME} {arguments}"
    program = interpreter().with_name(paths.NAME)
    argv = [str(program)] if program.exists() else package_argv()
    return f"{shlex.join(argv)} {arguments}"


def _search_path() -> str:
    """The shell's PATH, where a readiness command or an MCP server is found, less unsafe parts."""
    folders = dict.fromkeys([*os.environ.get("PATH", "").split(os.pathsep), *SYSTEM_PATH])
    return os.pathsep.join(filter(_is_safe_folder, folders))


def _is_safe_folder(folder: str) -> bool:
    if system.is_protected(folder):  # Each search for a program would wait for a prompt.
        return False
    try:
        is_public = os.stat(folder).st_mode & stat.S_IWOTH
    except OSError:
        return False
    return os.path.isabs(folder) and not is_public and _fits_a_unit(folder)


def _fits_a_unit(text: str) -> bool:
    return not any(c < " " or c == "\x7f" or "\ud800" <= c <= "\udfff" for c in text)
