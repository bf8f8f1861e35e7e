"""The phrases that are wanted, and the best take in memory for each."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from thanos_voice.sound.clip import Clip
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.script import script
from thanos_voice.voices.voice import Phrase, VoiceError

MAX_WANTED = 1000  # Any more are made when they are asked for.
MAX_GUESTS = 16


class Source(NamedTuple):
    engine: Engine
    key: str


class Slot:
    """One phrase. Its `sources` are the takes that would serve, best first."""

    def __init__(self, phrase: Phrase, engines: Mapping[str, Engine]) -> None:
        self.phrase = phrase
        self.voice = phrase.voice
        self.clip: Clip | None = None
        self.held: Source | None = None  # None with a clip: it is the phrase's sound file.
        self.is_looked_up = False  # On disk.
        self.refused_by: set[Engine] = set()
        self.failures = 0
        self.listeners = 0  # Callers that wait for it now.
        self.problem = ""
        self.sound_problem = ""
        try:
            self.text = script(phrase.text)
        except VoiceError as error:
            self.text, self.problem = "", str(error)
        chain = [engines[name] for name in dict.fromkeys(self.voice.engines) if name in engines]
        self.sources = [
            Source(engine, key)
            for engine in (chain if self.text else ())
            for key in engine.keys(self.text, self.voice)
        ]

    def betters(self) -> Iterator[Source]:
        """From each engine that would improve on the clip, the take that it would make."""
        if self.clip and not self.held:
            return
        for engine, sources in itertools.groupby(self.sources, lambda source: source.engine):
            if self.held and self.held.engine is engine:
                return
            if engine not in self.refused_by:
                yield next(sources)

    def next_source(self) -> Source | None:
        return next((s for s in self.betters() if not s.engine.obstacle(self.voice)), None)

    def is_settled(self) -> bool:
        """It has a clip, and no stop-gap: every better engine has had its chance."""
        return self.clip is not None and all(
            source.engine.has_failed(self.voice) or source.engine.missing(self.voice)
            for source in self.betters()
        )


class Shelf:
    def __init__(self, engines: Mapping[str, Engine]) -> None:
        self._engines = engines
        self.wanted: dict[Phrase, Slot] = {}
        self._guests: dict[Phrase, Slot] = {}  # Asked for once; they leave when they are on disk.
        self.takes: dict[str, Clip] = {}

    def slots(self) -> list[Slot]:
        """Most urgent first."""
        return [*self._guests.values(), *self.wanted.values()]

    def want(self, phrases: Sequence[Phrase]) -> None:
        known = self._guests | self.wanted
        self.wanted = {
            phrase: known.get(phrase) or self._new(phrase)
            for phrase in itertools.islice(dict.fromkeys(phrases), MAX_WANTED)
        }
        self._guests = {
            phrase: slot
            for phrase, slot in known.items()
            if phrase not in self.wanted and (slot.listeners or phrase in self._guests)
        }
        self._free()

    def renew(self) -> None:
        """After the settings changed. Takes that still fit are kept."""
        self.wanted = {phrase: self._new(phrase) for phrase in self.wanted}
        self._guests = {}
        self._free()

    def find(self, phrase: Phrase) -> Slot | None:
        return self.wanted.get(phrase) or self._guests.get(phrase)

    def admit(self, phrase: Phrase) -> Slot:
        if slot := self.find(phrase):
            return slot
        idle = [slot for slot in self._guests.values() if not slot.listeners]
        for slot in idle[: max(0, len(self._guests) + 1 - MAX_GUESTS)]:
            self.dismiss(slot)
        self._guests[phrase] = self._new(phrase)
        return self._guests[phrase]

    def guests(self) -> list[Slot]:
        return list(self._guests.values())

    def dismiss(self, slot: Slot) -> None:
        if self._guests.get(slot.phrase) is slot and not slot.listeners:
            del self._guests[slot.phrase]
            self._free()

    def stock(self, takes: Mapping[str, Clip]) -> None:
        self.takes.update(takes)
        for slot in self.slots():
            self.fill(slot)
        self._free()

    def fill(self, slot: Slot) -> None:
        # A phrase with a sound file gets a take only once that file has proved unusable.
        if slot.phrase.sound and (not slot.is_looked_up or (slot.clip and not slot.held)):
            return
        best = next((source for source in slot.sources if source.key in self.takes), None)
        if best and best != slot.held:
            slot.held, slot.clip = best, best.engine.perform(self.takes[best.key], slot.voice)

    def _new(self, phrase: Phrase) -> Slot:
        slot = Slot(phrase, self._engines)
        self.fill(slot)
        return slot

    def _free(self) -> None:
        held = {slot.held.key for slot in self.slots() if slot.held}
        self.takes = {key: take for key, take in self.takes.items() if key in held}
