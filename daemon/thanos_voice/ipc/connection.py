"""An accepted connection, while its request is arriving."""

import contextlib
import logging
import re
import socket

import trio
from msgspec import Struct, field

from thanos_voice.ipc import wire
from thanos_voice.ipc.peer import Origin

BLOCK_BYTES = 1 << 16
_EVENT_START = re.compile(rb".{2,6}event", re.DOTALL)  # After MessagePack's two markers.

log = logging.getLogger(__name__)


class Connection(Struct, eq=False):
    socket: socket.socket
    origin: Origin  # Another user counts as another machine.
    forwarder: int | None = None  # The process id of the ssh that made it.
    received: bytearray = field(default_factory=bytearray)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    ended: trio.Event = field(default_factory=trio.Event)  # Its receiving has, if that took a task.
    is_whole: bool = False
    is_overtaken: bool = False  # Later requests wait for it no longer.

    def pull(self) -> bool:
        """Read what has arrived. Returns whether the request is whole."""
        while len(self.received) < wire.HEADER_BYTES or len(self.received) < self._length():
            try:
                block = self.socket.recv(BLOCK_BYTES)
            except BlockingIOError:
                return False
            if not block:
                raise ConnectionResetError
            self.received += block
        self.is_whole = True
        return True

    def take(self) -> wire.Request:
        end, whole, self.received = self._length(), self.received, bytearray()
        return wire.decode_request(memoryview(whole)[wire.HEADER_BYTES : end])

    def _length(self) -> int:
        return wire.HEADER_BYTES + wire.body_length(self.received)

    def log_loss(self, cause: str) -> None:
        """Only for an event: its sender awaits no reply, so nobody else would know."""
        if _EVENT_START.match(self.received, wire.HEADER_BYTES):
            sizes = len(self.received) - wire.HEADER_BYTES, wire.body_length(self.received)
            log.warning("An event was lost after %d of its %d bytes: %s", *sizes, cause)
        elif self.forwarder and not self.received:
            log.warning("An event from ssh was lost before its first byte: %s", cause)

    def reply_and_close(self, reply: wire.Message) -> None:
        """For a reply that is too short to block."""
        with self.socket, contextlib.suppress(OSError):
            self.socket.send(wire.frame(reply))
