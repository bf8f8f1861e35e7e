"""The idle time of X servers, from their MIT-SCREEN-SAVER extension.

The three requests are written out because Xlib blocks, ends the process when its server dies, and
takes its cookie only from the process's own environment.
"""

import contextlib
import os
import socket
import struct
from collections.abc import Mapping
from pathlib import Path

import trio

from thanos_voice.presence import desktop
from thanos_voice.presence.away.readings import Idle, receive_exactly

ANSWER_SECONDS = 2
MAX_AUTHORITY_BYTES = 1 << 16
MEANS = "X11"
_COOKIE = b"MIT-MAGIC-COOKIE-1"
_ANY_HOST, _THIS_HOST = 0xFFFF, 256  # Address families in an authority file.
_QUERY_EXTENSION, _QUERY_INFO = 98, 1
_ERROR, _SUCCESS = 0, 1
_FAILURES = (OSError, EOFError, ValueError, struct.error, trio.TooSlowError)


class Displays:
    """`known` maps each display's number to its XAUTHORITY, and may change at any time."""

    def __init__(self, known: Mapping[int, str], own: int | None) -> None:
        self._known = known
        self._own = own
        self._open: dict[int, _Display] = {}

    async def idle(self) -> Idle | None:
        """An agent may run on a virtual display, which a test clicks in or nobody touches.

        So the daemon's own counts if it answers, and otherwise the least of them.
        """
        if os.environ.get("WAYLAND_DISPLAY"):
            return None
        for number in self._open.keys() - self._known.keys():
            self._open.pop(number).close()
        known = dict(self._known)
        if self._own in known:
            seconds = await self._read(self._own, known.pop(self._own))
            if seconds is not None:
                return Idle(seconds, MEANS)
        readings = [await self._read(*display) for display in known.items()]
        return min((Idle(each, MEANS) for each in readings if each is not None), default=None)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    async def _read(self, number: int, authority: str) -> float | None:
        try:
            with trio.fail_after(ANSWER_SECONDS):
                if number not in self._open:
                    self._open[number] = _Display()
                    await self._open[number].connect(number, authority)
                return await self._open[number].idle_seconds()
        except _FAILURES:
            if display := self._open.pop(number, None):
                display.close()
            return None


class _Display:
    def __init__(self) -> None:
        self._socket = trio.socket.socket(socket.AF_UNIX)
        self._query = b""  # Stays empty if the server has no idle time worth having.

    async def connect(self, number: int, authority: str) -> None:
        cookie = await trio.to_thread.run_sync(_cookie, number, authority, abandon_on_cancel=True)
        name = _COOKIE if cookie else b""
        await self._socket.connect(f"{desktop.X11_SOCKETS}/X{number}")
        greeting = struct.pack("<cxHHHH2x", b"l", 11, 0, len(name), len(cookie))
        await self._socket.send(greeting + _padded(name) + _padded(cookie))
        status, words = struct.unpack("<B5xH", await receive_exactly(self._socket, 8))
        if status != _SUCCESS:
            raise ConnectionRefusedError
        setup = await receive_exactly(self._socket, 4 * words)
        vendor_bytes, formats = struct.unpack_from("<H3xB", setup, 16)
        [root] = struct.unpack_from("<I", setup, 32 + (vendor_bytes + 3) // 4 * 4 + 8 * formats)
        opcode = await self._extension(b"MIT-SCREEN-SAVER")
        # Xwayland sees only the input that goes to X programs.
        if opcode and not await self._extension(b"XWAYLAND"):
            self._query = struct.pack("<BBHI", opcode, _QUERY_INFO, 2, root)

    async def idle_seconds(self) -> float | None:
        if not self._query:
            await self._extension(b"XWAYLAND")  # Finds out when the server is gone.
            return None
        return int.from_bytes((await self._ask(self._query))[16:20], "little") / 1000

    def close(self) -> None:
        self._socket.close()

    async def _extension(self, name: bytes) -> int:
        """Its opcode, or 0."""
        head = struct.pack("<BxHH2x", _QUERY_EXTENSION, 2 + len(_padded(name)) // 4, len(name))
        is_present, opcode = (await self._ask(head + _padded(name)))[8:10]
        return opcode if is_present else 0

    async def _ask(self, request: bytes) -> bytes:
        await self._socket.send(request)
        # Every client gets an event when the keyboard's layout changes.
        while (answer := await receive_exactly(self._socket, 32))[0] != _SUCCESS:
            if answer[0] == _ERROR:
                raise ConnectionError
        return answer


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def _cookie(number: int, authority: str) -> bytes:
    """Empty if there is none, which many servers accept from their own user."""
    path = authority or Path.home() / ".Xauthority"
    if not os.path.isfile(path):  # A pipe would hold the thread for ever.
        return b""
    with contextlib.suppress(OSError, struct.error), open(path, "rb") as file:
        data, at, here = file.read(MAX_AUTHORITY_BYTES), 0, socket.gethostname().encode()
        while at < len(data):
            [family], at, fields = struct.unpack_from(">H", data, at), at + 2, []
            for _ in range(4):
                [size] = struct.unpack_from(">H", data, at)
                fields.append(data[at + 2 : at + 2 + size])
                at += 2 + size
            host, display, name, cookie = fields
            is_here = family == _ANY_HOST or (family, host) == (_THIS_HOST, here)
            if is_here and display in (b"", b"%d" % number) and name == _COOKIE:
                return cookie
    return b""
