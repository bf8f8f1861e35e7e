"""The commands' side of the socket: one blocking request, and its reply or replies."""

import contextlib
import fcntl
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, TypeVar

import msgspec

from thanos_voice import __version__
from thanos_voice.base import paths, system
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.ipc import wire
from thanos_voice.ipc.peer import check_socket_path, peer_uid

if TYPE_CHECKING:
    from thanos_voice.ipc.reports import Status

ANSWER_SECONDS = 10
_RESTART = "Run `thanos-voice service restart`."
ALIGN_VERSIONS = f"{_RESTART} If the daemon is the newer one, upgrade this command instead."
# How the daemon of every release refuses a request or a host that it does not know.
_NOT_UNDERSTOOD = ("The request is not valid", "Unknown host")

T = TypeVar("T")
Stored = Literal["settings", "state", "both"]


class DaemonAbsent(UserError):
    """Nothing answers on the socket. Commands exit with 3."""


class DaemonStuck(DaemonAbsent):
    """A daemon is there, but gives no answer."""


class Refused(UserError):
    """The daemon's own answer."""


class VersionsDiffer(UserError):
    """The daemon is of another release, and one side does not understand the other."""


class _Version(msgspec.Struct):
    version: str


class _Folders(msgspec.Struct):
    settings_folder: str = ""  # An older daemon names neither.
    state_folder: str = ""


def ask(request: wire.Message, result: type[T], seconds: float = ANSWER_SECONDS) -> T:
    """Raises DaemonAbsent, Refused or another UserError."""
    with _sent(request, seconds) as connection, connection.makefile("rb") as stream:
        return _result(_body(stream), result)


def subscribe(request: wire.Message, result: type[T]) -> Iterator[T]:
    """Ends when the daemon closes the connection. Raises as `ask` does."""
    with _sent(request, ANSWER_SECONDS) as connection, connection.makefile("rb") as stream:
        _result(_body(stream), object)
        connection.settimeout(None)
        while body := _body(stream):
            yield _result(body, result)


def _body(stream: BinaryIO) -> bytes:
    """Empty if the connection ends before the message does."""
    length = wire.body_length(stream.read(wire.HEADER_BYTES))
    body = stream.read(length)
    return body if len(body) == length else b""


def _result(body: bytes, result: type[T]) -> T:
    reply = msgspec.msgpack.decode(body, type=wire.Ok | wire.Refusal)
    if isinstance(reply, wire.Refusal):
        raise Refused(reply.problem, reply.fix)
    return msgspec.msgpack.decode(reply.result, type=result)


@contextlib.contextmanager
def _sent(request: wire.Message, seconds: float) -> Iterator[socket.socket]:
    path = paths.socket_path()
    check_socket_path(path)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            connection.connect(str(path))
            if peer_uid(connection) != os.getuid():
                raise UserError(
                    f"Another user listens on {path}.",
                    "Set THANOS_VOICE_SOCKET to a path in a folder of your own.",
                )
            connection.sendall(wire.frame(request))
            try:
                yield connection
            except UserError as refusal:
                _blame_other_version(request, refusal)
                raise
    except msgspec.ValidationError:
        raise VersionsDiffer(
            f"The versions differ: this command ({__version__}) cannot read the daemon's reply.",
            ALIGN_VERSIONS,
        ) from None
    except (OSError, msgspec.DecodeError, wire.FrameError) as error:
        if _means_not_running(error, path):
            raise DaemonAbsent(
                "The daemon is not running.", "Start it with `thanos-voice service start`."
            ) from None
        cause = "an unreadable reply" if not isinstance(error, OSError) else error.strerror or error
        raise DaemonStuck(f"The daemon at {path} does not answer ({cause}).", _RESTART) from None


def _blame_other_version(request: wire.Message, refusal: UserError) -> None:
    """After an upgrade the old daemon runs on, and calls new requests and settings mistakes."""
    is_suspect = isinstance(request, wire.Reload) or refusal.problem.startswith(_NOT_UNDERSTOOD)
    if is_suspect and not isinstance(request, wire.GetStatus):
        version = ask(wire.GetStatus(), _Version).version
        if version != __version__:
            problem = f"The daemon is version {version}, and this command {__version__}."
            raise VersionsDiffer(problem, ALIGN_VERSIONS) from None


def _means_not_running(error: Exception, path: Path) -> bool:
    if isinstance(error, ConnectionRefusedError):
        # macOS also refuses when a frozen daemon's queue is full.
        return not (system.is_macos() and _is_locked(path.with_name(f"{path.name}.lock")))
    return isinstance(error, FileNotFoundError | NotADirectoryError)


def _is_locked(path: Path) -> bool:
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def tell(request: wire.Message, seconds: float = ANSWER_SECONDS) -> None:
    ask(request, object, seconds)


def other_folders(theirs: "Status | _Folders", stored: Stored = "both") -> UserError | None:
    """Why the daemon would not see what this command has stored."""
    for part, variable, folder, own in (
        ("settings", "XDG_CONFIG_HOME", theirs.settings_folder, paths.config_dir()),
        ("state", "XDG_STATE_HOME", theirs.state_folder, paths.state_dir()),
    ):
        if stored not in (part, "both") or folder in ("", plain(str(own))):
            continue
        file = paths.config_file().name if part == "settings" else ""  # It may be a link.
        if os.path.realpath(Path(folder, file)) != os.path.realpath(own / file):
            return UserError(
                f"The daemon reads {folder}, and does not see changes in {own}.",
                f"Give this shell the daemon's {variable}, or run `thanos-voice install` to give "
                "the service this one. If the daemon is on another machine, work there.",
            )
    return None


def reload(stored: Stored) -> None:
    """Have the daemon read the settings or the keys that this command has stored."""
    tell(wire.Reload())
    if error := other_folders(ask(wire.GetStatus(), _Folders), stored):
        raise error


def reload_if_running(stored: Stored = "both") -> bool:
    """Returns whether a daemon was there to do it."""
    try:
        reload(stored)
    except DaemonAbsent:
        return False
    return True
