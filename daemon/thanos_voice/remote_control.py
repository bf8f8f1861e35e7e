"""The commands' side of the socket: one blocking request, one reply."""

import os
import socket
from typing import TypeVar

import msgspec

from thanos_voice import paths, wire
from thanos_voice.errors import UserError
from thanos_voice.peer import check_socket_path, peer_uid

ANSWER_SECONDS = 10

T = TypeVar("T")


class DaemonAbsent(UserError):
    """Nothing answers on the socket. Commands exit with 3."""


def ask(request: wire.Message, result: type[T], seconds: float = ANSWER_SECONDS) -> T:
    """Raises DaemonAbsent, or UserError with the daemon's refusal."""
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
            with connection.makefile("rb") as stream:
                body = stream.read(wire.body_length(stream.read(wire.HEADER_BYTES)))
        reply = msgspec.msgpack.decode(body, type=wire.Ok | wire.Refusal)
        if isinstance(reply, wire.Refusal):
            raise UserError(reply.problem, reply.fix)
        return msgspec.msgpack.decode(reply.result, type=result)
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        raise DaemonAbsent(
            "The daemon is not running.",
            "Start it with `thanos-voice install`, or run `thanos-voice daemon`.",
        ) from None
    except (OSError, msgspec.DecodeError, wire.FrameError) as error:
        cause = "an unreadable reply" if not isinstance(error, OSError) else error.strerror or error
        raise DaemonAbsent(
            f"The daemon at {path} does not answer ({cause}).",
            "Restart it with `thanos-voice install`.",
        ) from None


def tell(request: wire.Message, seconds: float = ANSWER_SECONDS) -> None:
    ask(request, object, seconds)


def reload_if_running() -> bool:
    """Apply changed settings and keys now. Returns whether a daemon was there to do it."""
    try:
        tell(wire.Reload())
    except DaemonAbsent:
        return False
    return True
