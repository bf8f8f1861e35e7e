"""From text to clips. Everything else in this package serves the Studio."""

import math
from collections.abc import Sequence

import trio

from thanos_voice.keys import Keys
from thanos_voice.reports import Notice, Warmth
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.spending import Ledger
from thanos_voice.voices.bell import Bell
from thanos_voice.voices.catalogue import all_engines
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError
from thanos_voice.voices.keeper import Keeper
from thanos_voice.voices.script import MAX_PIECE_CHARACTERS, script
from thanos_voice.voices.shelf import Shelf, Slot
from thanos_voice.voices.voice import Phrase, Voice, VoiceError
from thanos_voice.voices.warmer import Warmer

FIRST_SOUND_SECONDS = 8  # Then the next engine gets the line, if there is one.
LAST_RESORT_SECONDS = 60


class Studio:
    """`clip` and `stream` work only while `run` is running."""

    def __init__(self, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        self._settings = settings
        self._engines = all_engines(settings, keys, ledger)
        self._changed = Bell()
        self._shelf = Shelf(self._engines)
        self._keeper = Keeper(self._shelf, self._changed, settings.voice.cache_megabytes)
        self._warmer = Warmer(self._shelf, self._changed, self._engines)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keeper.run)
            nursery.start_soon(self._warmer.run)
            for engine in self._engines.values():
                nursery.start_soon(engine.run)

    def reconfigure(self, settings: Settings, keys: Keys) -> None:
        """Also lifts every pause: a reload is how a person says that the cause is mended."""
        self._settings = settings
        for engine in self._engines.values():
            engine.configure(settings, keys)
        self._keeper.configure(settings.voice.cache_megabytes)
        self._shelf.renew()
        self._changed.ring()

    def keep_warm(self, phrases: Sequence[Phrase]) -> None:
        """Replace the set of phrases to hold in memory. The most urgent come first."""
        self._shelf.want(phrases)
        self._changed.ring()

    def ready(self, phrase: Phrase) -> Clip | None:
        """The clip if it is in memory, be it only a stop-gap."""
        self._keeper.check_soon()
        slot = self._shelf.find(phrase)
        return slot.clip if slot else None

    async def clip(self, phrase: Phrase) -> Clip:
        """From memory, else from disk, else made now and kept. Raises VoiceError."""
        if clip := self.ready(phrase):
            return clip
        with trio.move_on_after(LAST_RESORT_SECONDS):
            while not (clip := await self._obtain(self._shelf.admit(phrase))):
                pass
            return clip
        raise VoiceError("the voice took too long")

    async def stream(self, text: str, voice: Voice, into: trio.abc.SendChannel[Clip]) -> None:
        """Send a fresh line piece by piece, and keep none of it. Raises VoiceError."""
        text = script(text)
        engines = self._working(voice)
        for engine in engines[:1]:
            engine.expect(voice, rehearse=False)
        # A download takes minutes, so that engine is the last resort meanwhile.
        engines.sort(key=lambda engine: engine.is_downloading(voice))
        problem = ""
        with self._warmer.making_way():
            for engine in engines:
                seconds = LAST_RESORT_SECONDS if engine is engines[-1] else FIRST_SOUND_SECONDS
                failure = await self._try_stream(engine, text, voice, into, seconds)
                if failure is None:
                    return
                problem = problem or failure
        raise _error(problem or self._why_mute(voice))

    def expect_fresh(self, voice: Voice) -> None:
        """Load what a fresh line will need, and keep it loaded for some minutes."""
        for engine in self._working(voice)[:1]:
            engine.expect(voice, rehearse=True)

    def speaks(self, voice: Voice) -> bool:
        """Whether any of its engines has a voice for its language."""
        for engine in self._chain(voice):
            pause = engine.obstacle(voice)
            lacks_voice = pause and pause.scope == "voice" and pause.seconds >= AWHILE_SECONDS
            if not (lacks_voice or engine.missing(voice)):
                return True
        return False

    def warmth(self) -> Warmth:
        slots = self._shelf.wanted.values()
        return Warmth(sum(map(self._keeper.is_done, slots)), len(slots))

    def engine(self, voice: Voice) -> str | None:
        """The first that works now."""
        return next((engine.name for engine in self._working(voice)), None)

    def notices(self) -> list[Notice]:
        """One for each engine that is paused or missing, and the cache's."""
        chosen = self._settings.voice
        voice = Voice(engines=chosen.engines, language=chosen.language)
        notices = []
        for engine in self._engines.values():
            fault = engine.pauses.worth_telling()
            if engine.name in chosen.engines:
                fault = engine.missing(voice) or fault
            if fault:
                notices.append(fault.notice())
        return notices + self._keeper.notices()

    def _chain(self, voice: Voice) -> list[Engine]:
        return [self._engines[n] for n in dict.fromkeys(voice.engines) if n in self._engines]

    def _working(self, voice: Voice) -> list[Engine]:
        return [engine for engine in self._chain(voice) if not engine.obstacle(voice)]

    def _why_mute(self, voice: Voice) -> str:
        faults = (engine.obstacle(voice) for engine in self._chain(voice))
        return next((fault.problem for fault in faults if fault), "no engine may speak this line")

    async def _obtain(self, slot: Slot) -> Clip | None:
        """None if a reload replaced the slot meanwhile."""
        slot.listeners += 1
        try:
            if not slot.is_looked_up:
                await self._keeper.look_up([slot])
            if not slot.clip and not self._would_dawdle(slot):
                with trio.move_on_after(FIRST_SOUND_SECONDS):
                    await self._wait_for(slot)
            if not slot.clip and (stop_gap := self._warmer.stop_gap(slot)):
                await self._warmer.make(slot, stop_gap)
            await self._wait_for(slot)
            return slot.clip
        finally:
            slot.listeners -= 1
            self._changed.ring()

    def _would_dawdle(self, slot: Slot) -> bool:
        source = slot.next_source()
        if source is None:
            return False
        if slot.phrase in self._shelf.wanted:
            return source.engine.is_slow(slot.voice) or self._warmer.is_using(source.engine)
        # Nothing would keep the proper take of an uncached guest, so it would never be heard.
        return source.engine.is_downloading(slot.voice) or (
            slot.voice.cache and source.engine.is_slow(slot.voice)
        )

    async def _wait_for(self, slot: Slot) -> None:
        self._changed.ring()
        while not slot.clip and self._shelf.find(slot.phrase) is slot:
            if not slot.next_source():
                raise _error(slot.sound_problem or slot.problem or self._why_mute(slot.voice))
            await self._changed.wait()

    async def _try_stream(
        self,
        engine: Engine,
        text: str,
        voice: Voice,
        into: trio.abc.SendChannel[Clip],
        seconds: float,
    ) -> str | None:
        """Returns why the next engine should try. Raises VoiceError if a long text broke off."""
        first_sound = trio.move_on_after(seconds)
        has_begun = False

        async def emit(take: Clip) -> None:
            nonlocal has_begun
            has_begun, first_sound.deadline = True, math.inf
            await into.send(engine.perform(take, voice))

        try:
            with first_sound, engine.attempt(voice):
                await engine.stream(text, voice, emit)
        except EngineError as error:
            # Half a line may say the opposite of the whole, so a short one starts again.
            if has_begun and len(text) > MAX_PIECE_CHARACTERS:
                raise _error(str(error)) from None
            return str(error)
        return f"{engine.title} took too long" if first_sound.cancelled_caught else None


def _error(problem: str) -> VoiceError:
    return VoiceError(problem.rstrip("."))
