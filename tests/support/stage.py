"""A real daemon on a real socket inside the test's own trio run, with an ear for a speaker."""

import contextlib
import json
import time
from unittest import mock

import msgspec
import trio

from support import warm_cache
from support.daemon import QUICK_VOICE, has_only_quick_voice
from support.home import require_system_voice, write_settings
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.daemon.app import Daemon
from thanos_voice.daemon.serving import serve
from thanos_voice.intake import disk, queue
from thanos_voice.ipc import wire
from thanos_voice.ipc.socket_owner import SocketOwner
from thanos_voice.settings.load import load_settings


class Ear:
    """Takes a line's clips at once. While it is held, the line goes on playing."""

    def __init__(self):
        self.lines = []
        self.cut = 0
        self.is_playing = False
        self._released = trio.Event()
        self._released.set()

    def hold(self):
        self._released = trio.Event()

    def release(self):
        self._released.set()

    async def play(self, clips):
        assert not self.is_playing, "two lines at once"
        try:
            heard = []
            async for clip in clips:
                self.is_playing = True
                heard.append(clip)
            await self._released.wait()
            self.lines.append(heard)
        except trio.Cancelled:
            self.cut += self.is_playing
            raise
        finally:
            self.is_playing = False


async def until(check):
    with trio.fail_after(120):
        while not (result := check()):
            await trio.sleep(0.01)
    return result


async def exchange(data):
    async with await trio.open_unix_socket(paths.socket_path()) as stream:
        await stream.send_all(data)
        return await read_reply(stream)


async def read_reply(stream):
    reply = b""
    while len(reply) < 4 or len(reply) < 4 + int.from_bytes(reply[:4], "big"):
        block = await stream.receive_some()
        assert block, "closed without a reply"
        reply += block
    return json.loads(msgspec.json.encode(msgspec.msgpack.decode(reply[4:])))


class Stage:
    def __init__(self):
        self.ear = Ear()
        self.clock_offset = 0
        self.daemon = Daemon(load_settings(), output=self.ear, now=self._now)

    def _now(self):
        return time.time() + self.clock_offset

    async def ask(self, request):
        outcome, *rest = await exchange(wire.frame(request))
        if outcome == "error":
            raise UserError(*rest)
        return rest[0]

    async def send(self, *payloads, host="claude-code", env=None, remote=False):
        variables = {name: value.encode() for name, value in (env or {}).items()}
        for payload in payloads:
            data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
            await self.ask(wire.HookEvent(host, variables, data, remote))

    async def status(self):
        return await self.ask(wire.GetStatus())

    async def settled(self):
        with trio.fail_after(120):
            while True:
                history = await self.ask(wire.GetHistory())
                if all(record["outcome"] != "waiting" for record in history):
                    return history
                await trio.sleep(0.01)

    async def spoken(self):
        return [record for record in await self.settled() if record["outcome"] == "spoken"]

    async def line_for(self, *payloads, **options):
        await self.send(*payloads, **options)
        return (await self.settled())[-1]

    async def warm(self):
        with trio.fail_after(200):
            while (warm := (await self.status())["warm"])["ready"] < warm["total"]:
                await trio.sleep(0.05)
        return warm["total"]


@contextlib.asynccontextmanager
async def staged(settings="", score=None, cold=False):
    require_system_voice()
    write_settings(settings if "[voice]" in settings else f"{settings}\n{QUICK_VOICE}")
    if not cold and has_only_quick_voice(settings):
        warm_cache.copy_in()
    stage = Stage()
    with (
        # Otherwise a busy machine would reorder events, and lose what only the disk tells.
        mock.patch.multiple(queue, KEEP_PLACE_SECONDS=60, DISK_WAIT_SECONDS=60),
        mock.patch.object(disk, "DISK_WAIT_SECONDS", 60),
        contextlib.closing(SocketOwner(paths.socket_path(), shared=False)) as socket_owner,
    ):
        try:
            async with trio.open_nursery() as nursery:
                await nursery.start(serve, stage.daemon, socket_owner)
                if score is not None:
                    await stage.ask(wire.SetReadiness(score))
                yield stage
                nursery.cancel_scope.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
