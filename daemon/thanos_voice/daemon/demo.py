"""A private, short-lived daemon, for `demo` and for samples. It leaves the real one alone."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import trio
from msgspec.structs import replace

from thanos_voice.base.errors import UserError, first_error
from thanos_voice.daemon.app import Daemon, Loop
from thanos_voice.daemon.serving import serve
from thanos_voice.hosts.installing.command import hook_command
from thanos_voice.ipc.reports import ReadinessReport, Record
from thanos_voice.ipc.socket_owner import SocketOwner
from thanos_voice.settings.announce import AnnounceSettings, ProjectSettings
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.player import NoSound, Player

HOOK_ARRIVES_SECONDS = 10
PROMPT = "Fix the login bug"
REPLY = "I fixed the **login** bug, and all 12 tests pass.\n\nThe change is in `src/auth.py`."


class Recorder:
    """Keeps a line's clips, and plays them too if it can and may."""

    def __init__(self, player: Player | None) -> None:
        self.clips: list[Clip] = []
        self.unheard: str | None = None
        self._player = player

    async def play(self, clips: trio.abc.ReceiveChannel[Clip]) -> None:
        self.clips = [clip async for clip in clips]
        if self._player:
            send, receive = trio.open_memory_channel[Clip](len(self.clips))
            with send:
                for clip in self.clips:
                    send.send_nowait(clip)
            try:
                await self._player.play(receive)
            except NoSound as error:
                self.unheard = str(error)


class PrivateDaemon(Daemon):
    """Says one thing on demand: never quiet, with nothing remembered, fetched or warmed."""

    pinned_score: int | None = None

    def score(self) -> ReadinessReport:
        report = super().score()
        if self.pinned_score is None:
            return report
        return replace(report, score=self.pinned_score, source="manual")

    def quiet(self, now: float) -> None:
        return None

    async def speak(self) -> None:
        await self.speaker.run()

    def restore(self) -> None:
        pass

    def prepare(self) -> None:
        pass

    def upkeep(self) -> list[Loop]:
        return []


@contextlib.asynccontextmanager
async def private_daemon(settings: Settings, output: Recorder) -> AsyncIterator[PrivateDaemon]:
    settings = replace(settings, announce=AnnounceSettings(), projects=ProjectSettings())
    daemon = PrivateDaemon(settings, output=output)
    # Not TMPDIR, which on macOS is too long for a socket's address.
    with (
        tempfile.TemporaryDirectory(prefix="thanos-voice-", dir="/tmp") as folder,
        contextlib.closing(SocketOwner(Path(folder, "daemon.sock"), shared=False)) as socket_owner,
    ):
        try:
            async with trio.open_nursery() as nursery:
                await nursery.start(serve, daemon, socket_owner)
                yield daemon
                nursery.cancel_scope.cancel()
        # Not `except*`: early releases of Python 3.11 wrap what is raised there in a new group.
        except ExceptionGroup as errors:
            if all(isinstance(error, UserError) for error in errors.exceptions):
                raise first_error(errors) from None
            raise


async def finish_a_turn(
    settings: Settings, score: int | None, output: Recorder
) -> tuple[Record, ReadinessReport]:
    async with private_daemon(settings, output) as daemon:
        daemon.pinned_score = score
        assert daemon.socket_owner
        await _run_hook(daemon.socket_owner.path, "UserPromptSubmit", prompt=PROMPT)
        await _run_hook(daemon.socket_owner.path, "Stop", last_assistant_message=REPLY)
        history = daemon.history.records
        give_up = trio.current_time() + HOOK_ARRIVES_SECONDS
        while not history or history[-1].outcome == "waiting":
            if not history and trio.current_time() > give_up:
                raise UserError("The hook did not reach the daemon.", "Reinstall thanos-voice.")
            await trio.sleep(0.02)
        return history[-1], daemon.score()


async def _run_hook(socket: Path, name: str, **fields: str) -> None:
    payload = {"hook_event_name": name, "session_id": "demo", "cwd": "/demo", **fields}
    # Not a pipe: the hook does not wait for a writer that is late.
    with tempfile.TemporaryFile(dir=socket.parent) as stdin:
        stdin.write(json.dumps(payload).encode())
        stdin.seek(0)
        await trio.run_process(
            ["/bin/sh", "-c", hook_command("claude-code")],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            # The command names a copy in the home folder by way of `~`.
            env={"THANOS_VOICE_SOCKET": str(socket), "HOME": str(Path.home())},
            check=False,
        )
