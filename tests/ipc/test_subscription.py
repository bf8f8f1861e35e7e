import contextlib

import msgspec
import trio.testing

from support.stage import exchange, until
from thanos_voice.base import paths
from thanos_voice.ipc import wire
from thanos_voice.ipc.server import MAX_SUBSCRIBERS, Server
from thanos_voice.ipc.socket_owner import SocketOwner
from thanos_voice.ipc.subscription import MAX_UNSENT_BYTES, Subscription


@contextlib.asynccontextmanager
async def serving():
    """Yields each subscriber's `send`, and a function that adds a subscriber."""
    senders = []

    async def produce(send):
        senders.append(send)
        try:
            await trio.sleep_forever()
        finally:
            senders.remove(send)

    async def answer(request):
        return Subscription(produce) if request == wire.Subscribe() else "answered"

    async def subscribe():
        stream = await streams.enter_async_context(await trio.open_unix_socket(owner.path))
        await stream.send_all(wire.frame(wire.Subscribe()))
        assert await receive(stream) is None
        return stream

    with contextlib.closing(SocketOwner(paths.socket_path(), shared=False)) as owner:
        server = Server(
            owner,
            read_event=print,
            on_event=print,
            on_request=answer,
            allowed_uids=tuple,
            on_forwarded=None,
        )
        async with contextlib.AsyncExitStack() as streams, trio.open_nursery() as nursery:
            nursery.start_soon(server.run)
            yield senders, subscribe
            nursery.cancel_scope.cancel()


async def receive(stream):
    data = b""
    while len(data) < 4 + int.from_bytes(data[:4], "big"):
        block = await stream.receive_some()
        assert block
        data += block
    return msgspec.msgpack.decode(data[4:])[1]


async def test_a_slow_reader_is_dropped_and_a_quick_one_misses_nothing():
    async with serving() as (senders, subscribe):
        quick, slow = await subscribe(), await subscribe()
        for number in range(40):
            message = [number, "x" * (MAX_UNSENT_BYTES // 10)]
            for send in list(senders):
                send(message)
            assert await receive(quick) == message
        assert len(senders) == 1
        assert len(b"".join([block async for block in slow])) < MAX_UNSENT_BYTES


async def test_subscribers_are_bounded_and_one_that_leaves_frees_its_place():
    async with serving() as (senders, subscribe):
        first, *_ = [await subscribe() for _ in range(MAX_SUBSCRIBERS)]
        assert "subscribers already" in (await exchange(wire.frame(wire.Subscribe())))[1]
        assert await exchange(wire.frame(wire.GetStatus())) == ["ok", "answered"]
        await first.aclose()
        await until(lambda: len(senders) < MAX_SUBSCRIBERS)
        await trio.testing.wait_all_tasks_blocked()
        await subscribe()
