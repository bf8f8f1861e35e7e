"""A connection that stays open, and gets a message whenever there is something new."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import trio

from thanos_voice.base.wakeup import Wakeup
from thanos_voice.ipc import wire

MAX_UNSENT_BYTES = 1 << 20

Send = Callable[[object], None]  # It returns at once.


class Subscription(NamedTuple):
    """An answer that goes on. `produce` must start listening before it first awaits."""

    produce: Callable[[Send], Awaitable[None]]

    async def serve(self, stream: trio.SocketStream) -> None:
        """Until the reader leaves, or falls too far behind."""
        unsent, more = bytearray(), Wakeup()

        def send(result: object) -> None:
            unsent.extend(wire.frame(wire.ok(result)))
            more.set()
            if len(unsent) > MAX_UNSENT_BYTES:
                nursery.cancel_scope.cancel()

        async def produce() -> None:
            send(None)
            await self.produce(send)

        async def write() -> None:
            with contextlib.suppress(trio.BrokenResourceError):
                while True:
                    await more.wait()
                    taken = bytes(unsent)
                    await stream.send_all(taken)
                    del unsent[: len(taken)]
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(produce)
            nursery.start_soon(write)
            await cancel_on_close(stream, nursery.cancel_scope)


async def cancel_on_close(stream: trio.SocketStream, scope: trio.CancelScope) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        await stream.receive_some(1)
    scope.cancel()
