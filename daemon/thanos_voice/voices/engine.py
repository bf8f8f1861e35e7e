"""What every engine offers the synthesizer."""

import abc
import contextlib
import functools
import hashlib
from collections.abc import Awaitable, Callable, Iterator

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.spending import Ledger
from thanos_voice.events import Tier
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.pauses import Pauses
from thanos_voice.voices.polish import polish
from thanos_voice.voices.respelling import respelled
from thanos_voice.voices.script import bounded, pieces
from thanos_voice.voices.voice import Voice
from thanos_voice.words.language import base_language, is_english

# Raise it when the sound changes. Every cached recording is then made, or bought, again.
SOUND_VERSION = 1
BREATH_SECONDS = 0.14
REMEMBERED_VOICES = 64
RATE_STEP_HZ = 50
# Shares of the rate at which the recording was made. Much below 0.88, words start to be lost.
LOCAL_DEPTH: dict[Tier, float] = {"high": 0.94, "low": 0.91, "exhausted": 0.88}

Emit = Callable[[Clip], Awaitable[None]]


class Engine(abc.ABC):
    """Makes recordings: audio that is trimmed and levelled, but not yet at a tier's depth."""

    title: str
    language_fix = "Add an engine that has one: `thanos-voice config set voice.engines ENGINE...`."
    depths = LOCAL_DEPTH
    is_polished = False  # Whether `_synthesize` trims and levels by itself.
    uses_espeak = False  # Whether espeak-ng decides how it pronounces a word.
    followed_by: tuple[str, ...] = ()  # The engines that choosing it puts right behind it.

    def __init__(self, name: str, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        self.name = name  # As in the registry.
        self.ledger = ledger
        self.configure(settings, keys)

    def configure(self, settings: Settings, keys: Keys) -> None:
        self.settings = settings
        self.pauses = Pauses()
        self._forget_voices()

    def _forget_voices(self) -> None:
        # The cache asks these of every phrase after every recording.
        self.voice_name = functools.lru_cache(REMEMBERED_VOICES)(self._voice_name)
        self.missing = functools.lru_cache(REMEMBERED_VOICES)(self._missing)

    @abc.abstractmethod
    def _voice_name(self, voice: Voice) -> str | None:
        """Its own name for the voice that it would use, or None if it lacks the language."""

    @abc.abstractmethod
    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        """Raises EngineError."""

    def _missing(self, voice: Voice) -> EngineError | None:
        """What it lacks, as far as can be told without trying."""
        if self.voice_name(voice) is None:
            problem = f'{self.title} has no voice for the language "{voice.language}".'
            return EngineError(problem, self.language_fix)
        return None

    def obstacle(self, voice: Voice) -> EngineError | None:
        return self.missing(voice) or self.pauses.in_force(self.voice_name(voice) or "")

    def has_failed(self, voice: Voice) -> bool:
        return self.pauses.has_failed(self.voice_name(voice) or "")

    def keys(self, text: str, voice: Voice) -> list[str]:
        """The names of the recordings that would serve, starting with the one it would make."""
        name = self.voice_name(voice)
        if name is None:
            return []
        text = self._spelled(text, voice)
        recipe = (SOUND_VERSION, self.name, name, base_language(voice.language), text)
        return [
            hashlib.sha256(msgspec.json.encode((*recipe, style))).hexdigest()
            for style in self._styles(voice)
        ]

    def _spelled(self, text: str, voice: Voice) -> str:
        return respelled(text) if self.uses_espeak and is_english(voice.language) else text

    def _styles(self, voice: Voice) -> list[object]:
        """Whatever else shapes the sound."""
        return [self.settings.voice.character]

    def at_depth(self, recording: Clip, voice: Voice) -> Clip:
        depth = self.depths[voice.tier] if self.settings.voice.character else 1
        return deepen(recording, depth)

    def lanes(self) -> int:
        """How many recordings it may be asked for at once."""
        return 1

    def is_slow(self, voice: Voice) -> bool:
        """Whether a recording would have to wait for a model, or for other recordings."""
        return False

    def is_downloading(self, voice: Voice) -> bool:
        return False

    def downloads(self) -> list[str]:
        """The titles of those that are under way, or wait their turn."""
        return []

    def lags(self) -> bool:
        """Whether this machine may make its sound too slowly for a fresh line."""
        return False

    def measure(self, voice: Voice) -> None:  # noqa: B027
        """Find out in the background whether it still lags, unless that was done lately."""

    def note(self) -> str:
        """What `voices` should add about it on this machine."""
        return ""

    def voice_names(self) -> list[str]:
        """The voices that it can list without a network."""
        return []

    def voice_setting(self, name: str) -> str:
        """The dotted key that would give it that voice. Raises UserError."""
        if not hasattr(getattr(self.settings, self.name, None), "voice"):
            fix = f"Use `{self.name}` alone. With an account, `thanos-voice login` picks the voice."
            raise UserError(f"A voice of {self.title} cannot be chosen by name here.", fix)
        return f"{self.name}.voice"

    def download_bytes(self, voice: Voice) -> int:
        """About how much it has yet to download for the voice."""
        return 0

    def download(self) -> None:  # noqa: B027
        """State the size, and fetch its model now with a progress bar. Blocks; raises UserError."""

    def try_out(self, voice: Voice) -> None:  # noqa: B027
        """Raises UserError if its model cannot speak. Blocks."""

    def check_settings(self, before: Settings, *, may_download: bool) -> None:  # noqa: B027
        """Raises UserError if what has changed in its section names something that is not there."""

    def check_account(self) -> UserError | None:  # noqa: B027
        """What its service objects to, if anything. It costs nothing, and blocks."""

    def expect(self, voice: Voice, *, load: bool) -> None:  # noqa: B027
        """Stay loaded for some minutes. `load` loads it now, and pays first-call costs."""

    async def run(self) -> None:  # noqa: B027
        """Own its processes, if it keeps any."""

    async def record(self, text: str, voice: Voice) -> Clip:
        """One whole recording. Raises EngineError."""
        texts = bounded(self._spelled(text, voice))
        return await joined(functools.partial(self._in_turn, texts, voice))

    async def stream(self, text: str, voice: Voice, emit: Emit) -> None:
        """Emit a recording piece by piece. Raises EngineError."""
        await self._in_turn(pieces(self._spelled(text, voice)), voice, emit)

    @contextlib.contextmanager
    def attempt(self, voice: Voice) -> Iterator[None]:
        """Pause the engine if the block fails, and end its back-off if it succeeds."""
        # A reload replaces both, and must not inherit the faults of the old settings.
        pauses, name = self.pauses, self.voice_name(voice) or ""
        try:
            yield
        except EngineError as error:
            pauses.add(error, name)
            raise
        pauses.lift(name)

    async def _in_turn(self, texts: list[str], voice: Voice, emit: Emit) -> None:
        begun = False
        for text in texts:
            raw = await self._synthesize(text, voice)
            recording = raw if self.is_polished else polish(raw)
            if recording and recording.pcm:
                breath = silence(BREATH_SECONDS * begun, recording.rate)
                await emit(Clip(breath.pcm + recording.pcm, recording.rate))
                begun = True
        if not begun:
            raise self._silence()

    def _silence(self) -> EngineError:
        return EngineError(f"{self.title} made no sound for this text.", scope="text")


async def joined(produce: Callable[[Emit], Awaitable[None]]) -> Clip:
    parts: list[Clip] = []

    async def keep(part: Clip) -> None:
        parts.append(part)

    await produce(keep)
    return Clip(b"".join(part.pcm for part in parts), parts[0].rate)


def deepen(recording: Clip, depth: float) -> Clip:
    """The titan. A lower rate is slower and deeper at once, and lowers the formants too.

    That is what makes a speaker sound large. It costs no work, and the tiers share one buffer.
    """
    if depth == 1:
        return recording
    return Clip(recording.pcm, round(recording.rate * depth / RATE_STEP_HZ) * RATE_STEP_HZ)
