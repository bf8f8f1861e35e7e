"""The facts about Unix sockets that differ between Linux and macOS."""

import contextlib
import os
import socket
import struct
import sys
from pathlib import Path

from thanos_voice.errors import UserError

MAX_PATH_BYTES = 103 if sys.platform == "darwin" else 107
_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES = 0, 1, 76


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "darwin":
        credentials = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES)
    else:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    # Both systems put the uid in the second 32-bit field.
    return int(struct.unpack_from("I", credentials, 4)[0])


def peer_pid(connection: socket.socket) -> int | None:
    """None on macOS, where we do not ask."""
    if sys.platform == "darwin":
        return None
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int(struct.unpack_from("i", credentials)[0])


def is_forwarded(connection: socket.socket) -> bool:
    """Whether ssh made this connection for another machine."""
    if pid := peer_pid(connection):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/comm", "rb", buffering=0) as name:
            return name.read(16) == b"ssh\n"
    return False


def check_socket_path(path: Path) -> None:
    length = len(os.fsencode(path))
    if length > MAX_PATH_BYTES:
        raise UserError(
            f"The socket path {path} is too long: {length} bytes, where this system allows "
            f"{MAX_PATH_BYTES}.",
            "Set THANOS_VOICE_SOCKET to a shorter path.",
        )
