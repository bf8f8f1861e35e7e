"""What every engine offers the studio."""

import abc
import contextlib
import functools
import hashlib
from collections.abc import Awaitable, Callable, Iterator

import msgspec

from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.voices import character
from thanos_voice.voices.faults import EngineError, Fault, Pauses
from thanos_voice.voices.polish import polish
from thanos_voice.voices.script import bounded, pieces
from thanos_voice.voices.voice import Voice
from thanos_voice.words.language import base_language

# Raise it when takes come to sound different. Every cached clip is then made, or bought, again.
SOUND_VERSION = 1
BREATH_SECONDS = 0.14
REMEMBERED_VOICES = 64

Emit = Callable[[Clip], Awaitable[None]]


class Engine(abc.ABC):
    """Makes takes: audio that is trimmed and levelled, but not yet at a tier's depth."""

    name: str  # As in the settings.
    title: str
    depths = character.LOCAL_DEPTH
    is_polished = False  # Whether `_synthesize` trims and levels by itself.

    def __init__(self, settings: Settings, keys: Keys) -> None:
        self.configure(settings, keys)

    def configure(self, settings: Settings, keys: Keys) -> None:
        self.settings = settings
        self.pauses = Pauses()
        self._forget_voices()

    def _forget_voices(self) -> None:
        # The warmer asks these of every phrase after every take.
        self.voice_name = functools.lru_cache(REMEMBERED_VOICES)(self._voice_name)
        self.missing = functools.lru_cache(REMEMBERED_VOICES)(self._missing)

    @abc.abstractmethod
    def _voice_name(self, voice: Voice) -> str | None:
        """Its own name for the voice that it would use, or None if it lacks the language."""

    @abc.abstractmethod
    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        """Raises EngineError."""

    def _missing(self, voice: Voice) -> Fault | None:
        """What it lacks, as far as can be told without trying."""
        if self.voice_name(voice) is None:
            return Fault(
                f'{self.title} has no voice for the language "{voice.language}".',
                "Add another engine to voice.engines.",
            )
        return None

    def obstacle(self, voice: Voice) -> Fault | None:
        return self.missing(voice) or self.pauses.in_force(self.voice_name(voice) or "")

    def has_failed(self, voice: Voice) -> bool:
        return self.pauses.has_failed(self.voice_name(voice) or "")

    def keys(self, text: str, voice: Voice) -> list[str]:
        """The names of the takes that would serve, starting with the one it would make."""
        name = self.voice_name(voice)
        if name is None:
            return []
        recipe = (SOUND_VERSION, self.name, name, base_language(voice.language), text)
        return [
            hashlib.sha256(msgspec.json.encode((*recipe, style))).hexdigest()
            for style in self._styles(voice)
        ]

    def _styles(self, voice: Voice) -> list[object]:
        """Whatever else shapes the sound."""
        return [self.settings.voice.character]

    def perform(self, take: Clip, voice: Voice) -> Clip:
        depth = self.depths[voice.tier] if self.settings.voice.character else 1
        return character.deepen(take, depth)

    def lanes(self) -> int:
        """How many takes it may be asked for at once."""
        return 1

    def is_slow(self, voice: Voice) -> bool:
        """Whether a take would have to wait for a model, or for other takes."""
        return False

    def is_downloading(self, voice: Voice) -> bool:
        return False

    def expect(self, voice: Voice, *, rehearse: bool) -> None:  # noqa: B027
        """Stay loaded for some minutes. A rehearsal loads it now, and pays first-call costs."""

    async def run(self) -> None:  # noqa: B027
        """Own its processes, if it keeps any."""

    async def record(self, text: str, voice: Voice) -> Clip:
        """One whole take. Raises EngineError."""
        parts: list[Clip] = []

        async def keep(part: Clip) -> None:
            parts.append(part)

        await self._in_turn(bounded(text), voice, keep)
        return Clip(b"".join(part.pcm for part in parts), parts[0].rate)

    async def stream(self, text: str, voice: Voice, emit: Emit) -> None:
        """Emit a take piece by piece. Raises EngineError."""
        await self._in_turn(pieces(text), voice, emit)

    @contextlib.contextmanager
    def attempt(self, voice: Voice) -> Iterator[None]:
        """Pause the engine if the block fails, and end its back-off if it succeeds."""
        # A reload replaces both, and must not inherit the faults of the old settings.
        pauses, name = self.pauses, self.voice_name(voice) or ""
        try:
            yield
        except EngineError as error:
            pauses.add(error.fault, name)
            raise
        pauses.lift(name)

    async def _in_turn(self, texts: list[str], voice: Voice, emit: Emit) -> None:
        begun = False
        for text in texts:
            raw = await self._synthesize(text, voice)
            take = raw if self.is_polished else polish(raw)
            if take and take.pcm:
                breath = silence(BREATH_SECONDS * begun, take.rate)
                await emit(Clip(breath.pcm + take.pcm, take.rate))
                begun = True
        if not begun:
            raise EngineError(self._silence())

    def _silence(self) -> Fault:
        return Fault(f"{self.title} made no sound for this text.", scope="text")
