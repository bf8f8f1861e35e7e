"""Runs a host for its version, or a hook against a private socket to see that an event arrives."""

import contextlib
import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from thanos_voice.base.storage import cannot
from thanos_voice.ipc import wire

RUN_SECONDS = 20
READ_SECONDS = 2

Version = tuple[int, ...]


def probe(
    argv: Sequence[str], payload: bytes = b"", env: Mapping[str, str] | None = None
) -> wire.HookEvent | None:
    """The first event that the program sends, or None if it sends none, fails or prints."""
    with (
        cannot(f"try the hook with {argv[0]}", "Check that it runs and that /tmp is writable."),
        # Not TMPDIR, which can be too long for a socket's address.
        tempfile.TemporaryDirectory(prefix="thanos-voice-", dir="/tmp") as folder,
        socket.socket(socket.AF_UNIX) as listener,
        # Not a pipe: the hook does not wait for a writer that is late.
        tempfile.TemporaryFile(dir=folder) as stdin,
        contextlib.suppress(subprocess.TimeoutExpired),
    ):
        stdin.write(payload)
        stdin.seek(0)
        address = f"{folder}/probe.sock"
        listener.bind(address)
        listener.listen()
        result = subprocess.run(
            argv,
            stdin=stdin,
            capture_output=True,
            cwd=folder,
            env={**os.environ, **(env or {}), "THANOS_VOICE_SOCKET": address},
            timeout=RUN_SECONDS,
            check=False,
        )
        return None if result.returncode or result.stdout else _receive(listener)
    return None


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


def version_of(program: str) -> Version | None:
    # At the start of a line, so that a version manager's own notices do not count.
    found = re.search(rb"^(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version_text(program), re.MULTILINE)
    return tuple(map(int, found.groups())) if found else None


def version_text(program: str) -> bytes:
    """What `--version` prints, or nothing if it fails."""
    try:
        return subprocess.check_output(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=RUN_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return b""
