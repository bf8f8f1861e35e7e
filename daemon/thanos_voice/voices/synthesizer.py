"""From text to clips. Everything else in this package serves the Synthesizer."""

import contextlib
import itertools
import math
from collections.abc import Sequence

import trio
from msgspec.structs import replace

from thanos_voice.base.spending import Ledger
from thanos_voice.ipc.reports import Notice, Warmth
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES
from thanos_voice.sound.clip import Clip
from thanos_voice.voices.cache.filler import Filler
from thanos_voice.voices.cache.memory import Entry, Memory
from thanos_voice.voices.catalogue import build_engine
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError
from thanos_voice.voices.script import MAX_PIECE_CHARACTERS, script
from thanos_voice.voices.voice import STAND_IN, Phrase, Voice, VoiceError

FIRST_SOUND_SECONDS = 8  # Then the next engine gets the line, if there is one.
LAST_RESORT_SECONDS = 60


class Synthesizer:
    """`clip` and `stream` work only while `run` is running."""

    def __init__(self, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        self._settings = settings
        self._engines = {name: build_engine(name, settings, keys, ledger) for name in ENGINES}
        self._memory = Memory(self._engines)
        self._filler = Filler(self._memory, self._engines, settings.voice.cache_megabytes)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._filler.run)
            for engine in self._engines.values():
                nursery.start_soon(engine.run)

    def reconfigure(self, settings: Settings, keys: Keys) -> None:
        """Also lifts every pause: a reload is how a person says that the cause is mended."""
        self._settings = settings
        for engine in self._engines.values():
            engine.configure(settings, keys)
        self._memory.renew()
        self._filler.configure(settings.voice.cache_megabytes)

    def keep_warm(self, phrases: Sequence[Phrase]) -> None:
        """Replace the set of phrases to hold in memory. The most urgent come first."""
        self._memory.want(phrases)
        self._filler.work.set()

    def ready(self, phrase: Phrase) -> Clip | None:
        """The clip if it is in memory, be it only the stand-in's."""
        self._filler.check_soon()
        entry = self._memory.find(phrase)
        return entry.clip if entry else None

    async def clip(self, phrase: Phrase) -> Clip:
        """From memory, else from disk, else made now and kept. Raises VoiceError."""
        if clip := self.ready(phrase):
            return clip
        # A chosen voice may fail or be downloading, with no other engine to take over.
        *first, last = sorted(dict.fromkeys((phrase.voice, phrase.voice.usual())), key=self._waits)
        for voice in first:
            with contextlib.suppress(VoiceError):
                return await self._exact_clip(Phrase(phrase.text, voice))
        return await self._exact_clip(Phrase(phrase.text, last))

    async def stream(self, text: str, voice: Voice, into: trio.abc.SendChannel[Clip]) -> None:
        """Send a fresh line piece by piece, and keep none of it. Raises VoiceError."""
        text = script(text, voice.language)
        tries = [(engine, voice) for engine in self._for_fresh_lines(voice)]
        for engine, _ in tries[:1]:
            engine.expect(voice, load=False)
        usual = voice.usual()
        others = (e for e in self._working(usual) if e.voice_name(usual) != e.voice_name(voice))
        tries += ((engine, usual) for engine in others)
        # A download takes minutes, so that engine is the last resort meanwhile.
        tries.sort(key=lambda pair: pair[0].is_downloading(pair[1]))
        problem = ""
        with self._filler.making_way():
            for number, (engine, tried) in enumerate(tries, 1):
                is_last = all(later is engine for later, _ in tries[number:])
                seconds = LAST_RESORT_SECONDS if is_last else FIRST_SOUND_SECONDS
                failure = await self._try_stream(engine, text, tried, into, seconds)
                if failure is None:
                    return
                problem = problem or failure
        raise _error(problem or self._why_mute(voice))

    def expect_fresh(self, voice: Voice) -> None:
        """Load what a fresh line will need, and keep it loaded for some minutes."""
        for engine in self._for_fresh_lines(voice)[:1]:
            engine.expect(voice, load=True)
        for engine in itertools.takewhile(lambda engine: engine.lags(), self._working(voice)):
            engine.measure(voice)

    def speaks(self, voice: Voice) -> bool:
        """Whether any of its engines has a voice for its language."""
        for engine in self._chain(voice):
            pause = engine.obstacle(voice)
            lacks_voice = pause and pause.scope == "voice" and pause.seconds >= AWHILE_SECONDS
            if not (lacks_voice or engine.missing(voice)):
                return True
        return False

    def warmth(self) -> Warmth:
        entries = self._memory.wanted.values()
        return Warmth(sum(map(self._filler.is_done, entries)), len(entries))

    def downloads(self) -> tuple[str, ...]:
        return tuple(title for engine in self._engines.values() for title in engine.downloads())

    def as_for_templates(self, voice: Voice) -> Voice:
        """So that `stream` does not pass over an engine for being slow."""
        first = next(iter(self._working(voice)), None)
        return replace(voice, engines=(first.name,)) if first and first.lags() else voice

    def engine(self, voice: Voice) -> str | None:
        """The first that works now."""
        return next((engine.name for engine in self._working(voice)), None)

    def engine_named(self, name: str) -> Engine:
        return self._engines[name]

    def notices(self) -> list[Notice]:
        """One for each engine that is paused or missing, and the cache's."""
        chosen = self._settings.voice
        voice = Voice(engines=chosen.engines, language=chosen.language)
        chain, english, notices = self._chain(voice), replace(voice, language="en"), []
        for engine in self._engines.values():
            fault = engine.pauses.worth_telling()
            if engine in chain:
                # To lack the language is no fault in one that stands behind another that has it.
                is_behind = any(not e.missing(voice) for e in chain[: chain.index(engine)])
                lacks_only_language = not (engine.voice_name(voice) or engine.missing(english))
                if not (is_behind and lacks_only_language):
                    fault = engine.missing(voice) or fault
            if fault:
                notices.append(fault.notice())
        if error := self._filler.disk_problem:
            notices.append(Notice("storage", error.problem, error.fix))
        return notices

    def _chain(self, voice: Voice) -> list[Engine]:
        return [self._engines[n] for n in dict.fromkeys(voice.engines) if n in self._engines]

    def _working(self, voice: Voice) -> list[Engine]:
        return [engine for engine in self._chain(voice) if not engine.obstacle(voice)]

    def _for_fresh_lines(self, voice: Voice) -> list[Engine]:
        return sorted(self._working(voice), key=lambda engine: engine.lags())

    def _waits(self, voice: Voice) -> bool:
        """Whether no engine can speak it before a download or a pause has ended."""
        return all(engine.is_downloading(voice) for engine in self._working(voice))

    def _why_mute(self, voice: Voice) -> str:
        faults = (engine.obstacle(voice) for engine in self._chain(voice))
        return next((fault.problem for fault in faults if fault), "no engine may speak this line")

    async def _exact_clip(self, phrase: Phrase) -> Clip:
        with trio.move_on_after(LAST_RESORT_SECONDS):
            clip = self.ready(phrase)
            while not clip:
                clip = await self._obtain(self._memory.miss(phrase))
            return clip
        raise VoiceError("the voice took too long")

    async def _obtain(self, entry: Entry) -> Clip | None:
        """None if a reload replaced the entry meanwhile."""
        self._filler.work.set()
        if not entry.is_looked_up:  # The loop may be busy reading all the others.
            await self._filler.look_up([entry])
        if not self._would_be_late(entry):
            with trio.move_on_after(FIRST_SOUND_SECONDS):
                return await self._wait_for(entry)
        if not entry.clip and (stand_in := entry.next_recipe(STAND_IN)):
            await self._filler.make(entry, stand_in)
        return await self._wait_for(entry)

    def _would_be_late(self, entry: Entry) -> bool:
        if entry.phrase in self._memory.wanted or not (recipe := entry.next_recipe()):
            return True
        # Without the disk, nothing would keep the proper recording, so it would never be heard.
        return recipe.engine.is_downloading(entry.voice) or (
            entry.voice.cache and recipe.engine.is_slow(entry.voice)
        )

    async def _wait_for(self, entry: Entry) -> Clip | None:
        while not entry.clip:
            if not entry.next_recipe():
                raise _error(entry.problem or self._why_mute(entry.voice))
            if self._memory.missed.get(entry.phrase) is not entry:
                break
            await self._filler.progress.wait()
        return entry.clip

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

        async def emit(recording: Clip) -> None:
            nonlocal has_begun
            has_begun, first_sound.deadline = True, math.inf
            await into.send(engine.at_depth(recording, voice))

        try:
            with first_sound, engine.attempt(voice):
                await engine.stream(text, voice, emit)
        except EngineError as error:
            # Half a line may say the opposite of the whole, so a short one starts again.
            if has_begun and len(text) > MAX_PIECE_CHARACTERS:
                raise _error(error.problem) from None
            return error.problem
        return f"{engine.title} took too long" if first_sound.cancelled_caught else None


def _error(problem: str) -> VoiceError:
    return VoiceError(problem.rstrip("."))
