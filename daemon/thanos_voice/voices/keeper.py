"""Keeps the shelf and the disk in step, without ever blocking the event loop."""

import functools
import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import trio

from thanos_voice import paths
from thanos_voice.reports import Notice
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.decode import decode_audio
from thanos_voice.storage import read_bounded
from thanos_voice.voices.bell import Bell
from thanos_voice.voices.cache import Cache, CacheFull
from thanos_voice.voices.polish import polish
from thanos_voice.voices.shelf import Shelf, Slot

MAX_SOUND_BYTES = 16 << 20
MAX_SOUND_SECONDS = 20
CHECK_AFTER_SECONDS = 5  # After a line, so that it takes nothing from the line's start.

log = logging.getLogger(__name__)
_in_thread = functools.partial(trio.to_thread.run_sync, abandon_on_cancel=True)


class Keeper:
    def __init__(self, shelf: Shelf, changed: Bell, megabytes: int) -> None:
        self._shelf = shelf
        self._changed = changed
        self._cache = Cache(paths.cache_dir())
        self._stored: set[str] = set()  # Known to be whole on disk.
        self._wait = trio.CancelScope()
        self._refusal: Notice | None = None
        self.configure(megabytes)

    def configure(self, megabytes: int) -> None:
        self._limit = megabytes * 1_000_000
        self._check_at = -math.inf
        self._refused: set[str] = set()

    def check_soon(self) -> None:
        """Look for files that were deleted, or that the disk would take now."""
        if self._check_at == math.inf:
            self._check_at = self._wait.deadline = trio.current_time() + CHECK_AFTER_SECONDS

    def is_done(self, slot: Slot) -> bool:
        return slot.is_looked_up and slot.is_settled() and not self._unsaved(slot)

    def notices(self) -> list[Notice]:
        notices = [self._refusal] if self._refusal else []
        for slot in self._shelf.wanted.values():
            if slot.sound_problem:
                fix = "Mend the file or the pack; its text is spoken meanwhile."
                return [*notices, Notice("templates", slot.sound_problem, fix)]
        return notices

    async def run(self) -> None:
        while True:
            slots = self._shelf.slots()
            self._stored &= self._shelf.takes.keys()
            if unseen := [slot for slot in slots if not slot.is_looked_up]:
                await self.look_up(unseen)
            elif key := next((k for s in slots if (k := self._unsaved(s)) and s.is_settled()), ""):
                await self._save(key)
            elif self._check_at < math.inf and trio.current_time() >= self._check_at:
                await self._check()
            else:
                for guest in self._shelf.guests():
                    if self.is_done(guest) or not (guest.clip or guest.next_source()):
                        self._shelf.dismiss(guest)
                with trio.move_on_at(self._check_at) as self._wait:
                    await self._changed.wait()

    async def look_up(self, slots: Sequence[Slot]) -> None:
        in_memory = dict(self._shelf.takes)
        takes, sounds = await _in_thread(self._read, slots, in_memory)
        self._stored |= takes.keys()
        for slot in slots:
            sound = sounds.get(slot.phrase.sound)
            if isinstance(sound, Clip):
                slot.clip = sound
            elif sound:
                slot.sound_problem = sound
            slot.is_looked_up = True
        self._shelf.stock(takes)
        self._changed.ring()

    def _read(
        self, slots: Sequence[Slot], in_memory: Mapping[str, Clip]
    ) -> tuple[dict[str, Clip], dict[str, Clip | str]]:
        sounds = {path: _read_sound(path) for path in {s.phrase.sound for s in slots} if path}
        takes: dict[str, Clip] = {}
        for slot in slots:
            for _, key in slot.sources if slot.voice.cache else ():
                if key in in_memory or key in takes:
                    break
                if take := self._cache.load(key):
                    takes[key] = take
                    break
        return takes, sounds

    def _unsaved(self, slot: Slot) -> str | None:
        key = slot.held.key if slot.held and slot.voice.cache else None
        return None if key in self._stored or key in self._refused else key

    async def _save(self, key: str) -> None:
        take, in_use = self._shelf.takes[key], set(self._shelf.takes)
        try:
            await _in_thread(self._cache.save, key, take, self._limit, in_use)
        except CacheFull:
            problem = "The audio cache is too small for all the templates."
            self._refuse(key, Notice("storage", problem, "Raise voice.cache_megabytes."))
        except OSError as error:
            problem = f"Cannot write clips to {self._cache.folder}: {error.strerror}."
            fix = "Free some space, or make the folder writable."
            self._refuse(key, Notice("storage", problem, fix))
        else:
            self._stored.add(key)
            if not self._refused:
                self._refusal = None
        self._changed.ring()

    def _refuse(self, key: str, notice: Notice) -> None:
        if notice != self._refusal:
            log.warning("%s", notice.problem)
        self._refusal = notice
        self._refused.add(key)

    async def _check(self) -> None:
        self._check_at = math.inf
        present = await _in_thread(self._cache.tidy, self._limit, set(self._shelf.takes))
        self._stored &= present
        self._refused = set()
        if not any(map(self._unsaved, self._shelf.slots())):
            self._refusal = None


def _read_sound(path: str) -> Clip | str:
    """The clip, or why there is none."""
    try:
        clip = polish(decode_audio(read_bounded(Path(path), MAX_SOUND_BYTES), MAX_SOUND_SECONDS))
    except OSError as error:
        return f"Cannot read {path}: {error.strerror}."
    except ValueError as error:
        return f"Cannot play {path}: {error}."
    return clip or f"Cannot play {path}: it is silent."
