"""Runs a hook as a host would, against a private socket, to see that an event arrives."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from thanos_voice import wire
from thanos_voice.errors import UserError

RUN_SECONDS = 20
READ_SECONDS = 2


def probe(
    argv: Sequence[str], payload: bytes = b"", env: Mapping[str, str] | None = None
) -> wire.HookEvent | None:
    """The first event that the program sends, or None if it sends none, fails or prints."""
    try:
        # Not TMPDIR, which can be too long for a socket's address.
        with (
            tempfile.TemporaryDirectory(prefix="thanos-voice-", dir="/tmp") as folder,
            socket.socket(socket.AF_UNIX) as listener,
        ):
            address = f"{folder}/probe.sock"
            listener.bind(address)
            listener.listen()
            result = subprocess.run(
                argv,
                input=payload,
                capture_output=True,
                cwd=folder,
                env={**os.environ, **(env or {}), "THANOS_VOICE_SOCKET": address},
                timeout=RUN_SECONDS,
                check=False,
            )
            return None if result.returncode or result.stdout else _receive(listener)
    except subprocess.TimeoutExpired:
        return None
    except OSError as error:
        raise UserError(
            f"Cannot try the hook with {argv[0]}: {error.strerror}.",
            "Check that it runs and that /tmp is writable.",
        ) from error


def _receive(listener: socket.socket) -> wire.HookEvent | None:
    listener.setblocking(False)  # The program has ended, so it has connected or never will.
    try:
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            connection.settimeout(READ_SECONDS)
            body = stream.read(wire.body_length(stream.read(wire.HEADER_BYTES)))
        request = wire.decode_request(body)
    except (OSError, wire.FrameError):
        return None
    return request if isinstance(request, wire.HookEvent) else None
