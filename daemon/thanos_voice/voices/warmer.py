"""Makes the takes that the shelf lacks, most urgent first."""

import contextlib
from collections.abc import Iterator, Mapping

import trio

from thanos_voice.voices.bell import Bell
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.shelf import Shelf, Slot, Source

QUICK_ENGINE = "system"
STOP_GAPS = 40  # So many of the most urgent phrases get the quick voice until theirs is made.


class Warmer:
    def __init__(self, shelf: Shelf, changed: Bell, engines: Mapping[str, Engine]) -> None:
        self._shelf = shelf
        self._changed = changed
        self._engines = engines
        self._under_way: dict[Engine, list[Source]] = {engine: [] for engine in engines.values()}
        self._live_lines = 0

    @contextlib.contextmanager
    def making_way(self) -> Iterator[None]:
        """Start nothing that could hold up a fresh line."""
        self._live_lines += 1
        try:
            yield
        finally:
            self._live_lines -= 1
            self._changed.ring()

    def is_using(self, engine: Engine) -> bool:
        return bool(self._under_way[engine])

    def stop_gap(self, slot: Slot) -> Source | None:
        quick = self._engines[QUICK_ENGINE]
        source = next((s for s in slot.betters() if s.engine is quick), None)
        return source if source and not quick.obstacle(slot.voice) else None

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                for slot, source in self._due():
                    self._under_way[source.engine].append(source)
                    nursery.start_soon(self._make_in_lane, slot, source)
                with trio.move_on_at(min(e.pauses.next_end() for e in self._engines.values())):
                    await self._changed.wait()

    def _due(self) -> Iterator[tuple[Slot, Source]]:
        # A phrase that broke an engine goes last, so that it cannot hold up the others for ever.
        slots = sorted(self._shelf.slots(), key=lambda slot: (not slot.listeners, slot.failures))
        for place, slot in enumerate(slots):
            if not slot.is_looked_up or (self._live_lines and not slot.listeners):
                continue
            if not any(self._has_lane(source.engine) for source in slot.betters()):
                continue
            best = slot.next_source()
            wants_stop_gap = not slot.clip and not slot.listeners and place < STOP_GAPS
            for source in (best, self.stop_gap(slot) if wants_stop_gap else None):
                if source and self._has_lane(source.engine) and not self._is_coming(slot, source):
                    yield slot, source

    def _has_lane(self, engine: Engine) -> bool:
        return len(self._under_way[engine]) < engine.lanes()

    def _is_coming(self, slot: Slot, source: Source) -> bool:
        return any(coming in slot.sources for coming in self._under_way[source.engine])

    async def _make_in_lane(self, slot: Slot, source: Source) -> None:
        try:
            await self.make(slot, source)
        finally:
            self._under_way[source.engine].remove(source)

    async def make(self, slot: Slot, source: Source) -> None:
        engine = source.engine
        try:
            with engine.attempt(slot.voice):
                take = await engine.record(slot.text, slot.voice)
        except EngineError as error:
            slot.failures += 1
            slot.problem = str(error)
            if error.fault.scope == "text":
                slot.refused_by.add(engine)
        else:
            # After a reload part way, the take may not be what its key says.
            if source.key in engine.keys(slot.text, slot.voice):
                self._shelf.stock({source.key: take})
        self._changed.ring()
