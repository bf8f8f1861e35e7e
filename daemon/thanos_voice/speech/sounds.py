"""The sound files of the packs in use: read by a worker, and then kept in memory."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.base.worker import CRASHED, HUNG, Worker
from thanos_voice.ipc.reports import Warmth
from thanos_voice.sound.clip import Clip
from thanos_voice.speech import sound_worker
from thanos_voice.speech.sound_worker import Request

MAX_HELD_BYTES = 32 << 20  # Any more are read each time that they play.
READ_SECONDS = 8  # Then the line goes on in words.


class SoundFile(NamedTuple):
    path: str
    root: str = ""  # The folder of its OpenPeon pack, if it has one.


_Read = dict[SoundFile, Clip | str | None]  # None if there was no room for it.


async def read_sounds(
    files: Iterable[SoundFile], take: Callable[[SoundFile, Clip | str], None]
) -> None:
    """`take` gets each one's clip, or why there is none."""
    worker = Worker[Request, Clip]("sound", sound_worker.__name__, Clip)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(worker.run)
        for file in files:
            try:
                take(file, await worker.ask(Request(*map(os.fsencode, file))))
            except UserError as error:
                cause = "it is damaged" if error.code in (CRASHED, HUNG) else error.problem
                take(file, f"Cannot play {plain(file.path)}: {cause.rstrip('.')}.")
        nursery.cancel_scope.cancel()


async def read_sound_file(file: SoundFile) -> Clip | str:
    found: dict[SoundFile, Clip | str] = {}
    await read_sounds([file], found.__setitem__)
    return found[file]


def unplayable(files: Sequence[SoundFile]) -> dict[SoundFile, str]:
    """The fault of each that has one. It blocks, so it is for commands."""
    faults: dict[SoundFile, str] = {}

    def take(file: SoundFile, found: Clip | str) -> None:
        if isinstance(found, str):
            faults[file] = found

    trio.run(read_sounds, files, take)
    return faults


class Sounds:
    def __init__(self) -> None:
        self._changed = Wakeup()
        self.want(())

    def want(self, files: Iterable[SoundFile]) -> None:
        """The most urgent come first. All are read anew, since a reload may follow an edit."""
        self._wanted = list(dict.fromkeys(files))
        self._read: _Read = {}
        self._changed.set()

    def is_ready(self, file: SoundFile) -> bool:
        """One that there is no room for is as ready as it will ever be."""
        return file in self._read

    def problem(self, file: SoundFile) -> str | None:
        found = self._read.get(file)
        return found if isinstance(found, str) else None

    def warmth(self) -> Warmth:
        return Warmth(len(self._read), len(self._wanted))

    async def clip(self, file: SoundFile) -> Clip | None:
        """None if it cannot be played now."""
        found = self._read.get(file)
        if not found:
            with trio.move_on_after(READ_SECONDS):
                found = await read_sound_file(file)
        return found if isinstance(found, Clip) else None

    async def run(self, on_problem: Callable[[], None]) -> None:
        def keep(read: _Read, file: SoundFile, found: Clip | str) -> None:
            held = sum(len(clip.pcm) for clip in (*read.values(), found) if isinstance(clip, Clip))
            read[file] = found if held <= MAX_HELD_BYTES else None
            if isinstance(found, str):
                on_problem()

        while True:
            await self._changed.wait()
            # A reload replaces both, and must get nothing that was read before it.
            await read_sounds(self._wanted, partial(keep, self._read))
