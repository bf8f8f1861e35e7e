"""Connections: a request, then a reply or a subscription, within limits on number, size and time.

A hook has usually sent everything before it is accepted, so its request is read and handed over
right in the accept loop, which keeps events in their order. Anything slower gets a task.

ssh connects first, and sends a round trip later. After a stall it does so for many events at once,
so each of its requests waits for the ones before it.
"""

import errno
import itertools
import logging
import os
import resource
import socket
from collections.abc import Awaitable, Callable, Container

import trio
from msgspec.structs import replace

from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.events import Event
from thanos_voice.ipc import wire
from thanos_voice.ipc.connection import BLOCK_BYTES, Connection
from thanos_voice.ipc.peer import peer_origin, peer_pid, peer_uid
from thanos_voice.ipc.socket_owner import AlreadyRunning, SocketOwner
from thanos_voice.ipc.subscription import Subscription, cancel_on_close

RECEIVE_SECONDS = 5  # With nothing arriving, except from ssh, whose link may have stalled.
MAX_RECEIVE_SECONDS = 120  # A large event may come over a slow link.
FORWARDED_SECONDS = 1  # How long others wait for a request that ssh has yet to send.
REPLY_SECONDS = 5
MAX_RECEIVING = 64
MAX_FORWARDED = min(256, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)  # Beside those.
MAX_ANSWERING = 64
MAX_SUBSCRIBERS = 32
MAX_BUFFERED_BYTES = 2 * wire.MAX_FRAME_BYTES
CHECK_PATH_SECONDS = 2
OUT_OF_RESOURCES_SECONDS = 0.1

log = logging.getLogger(__name__)


class Server:
    def __init__(
        self,
        socket_owner: SocketOwner,
        *,
        read_event: Callable[[wire.HookEvent], Event | None],
        on_event: Callable[[Event], None],
        on_request: Callable[[wire.Request], Awaitable[object]],
        allowed_uids: Callable[[], Container[int]],
        on_forwarded: Callable[[Event, int], None],
    ) -> None:
        self._on_forwarded = on_forwarded
        self._socket_owner = socket_owner
        self._read_event = read_event
        self._on_event = on_event
        self._on_request = on_request
        self._allowed_uids = allowed_uids
        self._receiving: dict[Connection, None] = {}
        self._answering = 0  # Subscribers too.
        self._subscribers = 0

    async def run(self) -> None:
        """Raises AlreadyRunning if the socket was deleted and another daemon took its place."""
        async with trio.open_nursery() as self._nursery:
            while True:
                with trio.move_on_after(CHECK_PATH_SECONDS):
                    await self._accept_for_ever()
                if not self._socket_owner.is_in_place():
                    await self._reclaim()

    async def _reclaim(self) -> None:
        try:
            await trio.to_thread.run_sync(self._socket_owner.claim)
            log.info("The socket was deleted; listening on a new one")
        except AlreadyRunning:
            raise
        except UserError as error:
            log.debug("%s", error)

    async def _accept_for_ever(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._socket_owner.socket)
            try:
                accepted, _ = self._socket_owner.socket.accept()
            except OSError as error:
                if error.errno not in (errno.EAGAIN, errno.ECONNABORTED):
                    await trio.sleep(OUT_OF_RESOURCES_SECONDS)
                continue
            connection = self._admit(accepted)
            if connection and not self._advance(connection):
                self._receiving[connection] = None
                self._make_room()
                self._nursery.start_soon(self._receive, connection)

    def _admit(self, accepted: socket.socket) -> Connection | None:
        try:
            accepted.setblocking(False)
            uid = peer_uid(accepted)
        except OSError:
            accepted.close()
            return None
        is_ours = uid == os.getuid()
        connection = Connection(accepted, peer_origin(accepted) if is_ours else "elsewhere")
        if is_ours and connection.origin == "elsewhere":
            connection.forwarder = peer_pid(accepted)
        if is_ours or uid in self._allowed_uids():
            return connection
        connection.reply_and_close(
            wire.Refusal("This daemon belongs to another user.", "See socket.allowed_uids.")
        )
        return None

    def _advance(self, connection: Connection) -> bool:
        """Returns whether receiving is over, one way or another."""
        try:
            if not connection.pull() or self._forwarded_before(connection):
                return False
            request = connection.take()
            if isinstance(request, wire.HookEvent):
                # Another user or machine must not make us open our own files.
                # A hook has often left before we could ask, so then its own flag stands.
                is_foreign = connection.origin == "elsewhere"
                event = self._read_event(replace(request, remote=True) if is_foreign else request)
                # The sender need not wait for the rest. No other request is read before it is done.
                connection.reply_and_close(wire.ok())
                if event:
                    self._on_event(event)
                    if connection.forwarder:
                        self._on_forwarded(event, connection.forwarder)
            elif connection.origin != "here":
                raise UserError("Other users and machines may only send events.")
            elif self._answering - self._subscribers >= MAX_ANSWERING:
                raise UserError("The daemon has too many requests.", "Try again in a moment.")
            else:
                self._answering += 1
                self._nursery.start_soon(self._answer, connection.socket, request)
        except ConnectionError:
            connection.log_loss("its sender gave up")
            connection.socket.close()
        except Exception as error:  # noqa: BLE001 (a client costs only its own connection)
            connection.reply_and_close(_refusal(error))
        return True

    async def _receive(self, connection: Connection) -> None:
        give_up = trio.current_time() + MAX_RECEIVE_SECONDS
        pause = MAX_RECEIVE_SECONDS if connection.forwarder else RECEIVE_SECONDS
        try:
            with connection.scope, trio.move_on_after(pause) as limit:
                while connection in self._receiving:
                    if connection.is_whole:
                        await self._wait_for_turn(connection)
                    else:
                        await trio.lowlevel.wait_readable(connection.socket)
                    limit.deadline = min(trio.current_time() + pause, give_up)
                    self._go_on(connection)
                    self._make_room()
            if limit.cancelled_caught:
                connection.log_loss("the rest did not arrive in time")
        finally:
            self._receiving.pop(connection, None)
            if not connection.ended.is_set():
                connection.reply_and_close(wire.Refusal("The request did not arrive in time."))
                connection.ended.set()

    def _go_on(self, connection: Connection) -> None:
        if connection in self._receiving and self._advance(connection):
            del self._receiving[connection]
            connection.ended.set()
            connection.scope.cancel()

    def _forwarded_before(self, connection: Connection) -> list[Connection]:
        """The requests that the same ssh began earlier, and that are still waited for."""
        if not connection.forwarder:
            return []
        earlier = itertools.takewhile(lambda other: other is not connection, self._receiving)
        return [c for c in earlier if c.forwarder == connection.forwarder and not c.is_overtaken]

    async def _wait_for_turn(self, connection: Connection) -> None:
        with trio.move_on_after(FORWARDED_SECONDS):
            while connection in self._receiving and (earlier := self._forwarded_before(connection)):
                await earlier[-1].ended.wait()
        if connection in self._receiving:
            self._stop_waiting_for(self._forwarded_before(connection))

    def _stop_waiting_for(self, connections: list[Connection]) -> None:
        """Hand over those that are whole, in order. The others come when they come."""
        for connection in connections:
            if connection.is_whole:
                self._go_on(connection)
            else:
                connection.is_overtaken = True

    def _make_room(self) -> None:
        """Drop the oldest of the unfinished requests. A real one is done in milliseconds."""
        forwarded = self._receiving_from(ssh=True)
        if len(forwarded) > MAX_FORWARDED or self._buffered_bytes() > MAX_BUFFERED_BYTES:
            self._stop_waiting_for(forwarded)
        for ssh, limit in ((True, MAX_FORWARDED), (False, MAX_RECEIVING)):
            for connection in self._receiving_from(ssh=ssh)[:-limit]:
                self._drop(connection)
        while self._buffered_bytes() > MAX_BUFFERED_BYTES:
            self._drop(next(c for c in self._receiving if len(c.received) > BLOCK_BYTES))

    def _receiving_from(self, *, ssh: bool) -> list[Connection]:
        return [connection for connection in self._receiving if bool(connection.forwarder) == ssh]

    def _buffered_bytes(self) -> int:
        return sum(len(connection.received) for connection in self._receiving)

    def _drop(self, connection: Connection) -> None:
        del self._receiving[connection]
        connection.log_loss("too many were arriving at once")
        connection.received = bytearray()
        connection.scope.cancel()

    async def _answer(self, accepted: socket.socket, request: wire.Request) -> None:
        reply: wire.Message | None = None
        try:
            async with trio.SocketStream(trio.socket.from_stdlib_socket(accepted)) as stream:
                async with trio.open_nursery() as nursery:
                    if isinstance(request, wire.Say) and request.ends_on_close:
                        nursery.start_soon(cancel_on_close, stream, nursery.cancel_scope)
                    reply = await self._reply(request, stream)
                    nursery.cancel_scope.cancel()
                if reply:
                    with trio.move_on_after(REPLY_SECONDS):
                        await stream.send_all(wire.frame(reply))
        except (trio.BrokenResourceError, OSError):
            accepted.close()
        finally:
            self._answering -= 1

    async def _reply(self, request: wire.Request, stream: trio.SocketStream) -> wire.Message | None:
        """None once a subscription has ended."""
        try:
            result = await self._on_request(request)
            if not isinstance(result, Subscription):
                return wire.ok(result)
            await self._subscribe(result, stream)
        except Exception as error:  # noqa: BLE001 (as above)
            return _refusal(error)
        return None

    async def _subscribe(self, subscription: Subscription, stream: trio.SocketStream) -> None:
        if self._subscribers >= MAX_SUBSCRIBERS:
            raise UserError(
                f"The daemon has {MAX_SUBSCRIBERS} subscribers already.",
                "Stop some `thanos-voice events` or `thanos-voice bar --follow`.",
            )
        self._subscribers += 1
        try:
            await subscription.serve(stream)
        finally:
            self._subscribers -= 1


def _refusal(error: Exception) -> wire.Refusal:
    if isinstance(error, UserError):
        return wire.Refusal(_encodable(error.problem), _encodable(error.fix))
    if isinstance(error, wire.FrameError):
        return wire.Refusal(_encodable(str(error)), "See docs/protocol.md.")
    log_bug(log, "a request", error)
    return wire.Refusal("The daemon failed on this request.", "Its log has the details.")


def _encodable(text: str) -> str:
    """A path in a message may hold bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()
