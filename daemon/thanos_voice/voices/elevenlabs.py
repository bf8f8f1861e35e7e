"""ElevenLabs. Its SDK weighs 62 MB, so it runs in a worker that leaves when the work is done."""

import re

import trio

from thanos_voice.events import TIERS, Tier
from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.spending import Ledger, SpendingRefused
from thanos_voice.voices import character, languages
from thanos_voice.voices.elevenlabs_errors import LOGIN
from thanos_voice.voices.engine import Emit, Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError, Fault
from thanos_voice.voices.pipe import ElevenLabsRequest
from thanos_voice.voices.polish import StreamPolisher
from thanos_voice.voices.voice import Voice
from thanos_voice.voices.worker import Worker
from thanos_voice.words.language import base_language

# An id goes into an address and a key into a header.
VOICE_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
KEY = re.compile(r"[!-~]{1,512}")

SPEED: dict[Tier, float] = {"high": 0.96, "low": 0.92, "exhausted": 0.88}
STABILITY: dict[Tier, float] = {"high": 0.7, "low": 0.8, "exhausted": 0.9}
# These refuse a language code. Models that are not named are taken to know every language.
UNCODED_MODELS = {
    "eleven_flash_v2": frozenset({"en"}),
    "eleven_turbo_v2": frozenset({"en"}),
    "eleven_multilingual_v2": languages.ELEVENLABS_MULTILINGUAL,
}
MODEL_LANGUAGES = UNCODED_MODELS | {
    "eleven_flash_v2_5": languages.ELEVENLABS_FLASH,
    "eleven_turbo_v2_5": languages.ELEVENLABS_FLASH,
}


class ElevenLabs(Engine):
    name = "elevenlabs"
    title = "ElevenLabs"
    depths = character.CHOSEN_DEPTH

    def __init__(self, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        self._ledger = ledger
        self._worker = Worker(self.title, "elevenlabs_worker")
        self._slots = trio.CapacityLimiter(1)
        super().__init__(settings, keys)

    def configure(self, settings: Settings, keys: Keys) -> None:
        super().configure(settings, keys)
        self._key = keys.elevenlabs
        self._slots.total_tokens = settings.elevenlabs.concurrency
        self._is_proven = False

    def _voice_name(self, voice: Voice) -> str | None:
        request = self._request("", voice)
        known = MODEL_LANGUAGES.get(request.model)
        if known and _code(voice) not in known:
            return None
        return f"{request.voice_id} {request.model} {_code(voice)}"

    def _missing(self, voice: Voice) -> Fault | None:
        voice_id = self._request("", voice).voice_id
        if not KEY.fullmatch(self._key):
            return Fault(f"ElevenLabs has {'an unusable' if self._key else 'no'} key.", LOGIN)
        if not VOICE_ID.fullmatch(voice_id):
            return Fault(f"ElevenLabs has {'an unusable' if voice_id else 'no'} voice id.", LOGIN)
        return super()._missing(voice)

    def _styles(self, voice: Voice) -> list[object]:
        # A take bought for another tier serves too: its depth still follows the tier it plays in.
        tiers = dict.fromkeys((voice.tier, *TIERS))
        return [self._voice_settings(self._request("", voice).model, tier) for tier in tiers]

    def lanes(self) -> int:
        """One request finds out whether the account works."""
        return int(self._slots.total_tokens) if self._is_proven else 1

    def expect(self, voice: Voice, *, rehearse: bool) -> None:
        if rehearse and not (self._worker.has_answered or self._worker.is_busy):
            self._worker.submit(self._request("", voice))
        self._worker.stay()

    async def run(self) -> None:
        await self._worker.run()

    async def stream(self, text: str, voice: Voice, emit: Emit) -> None:
        polisher = StreamPolisher()
        is_silent = True

        async def pass_on(raw: Clip) -> None:
            nonlocal is_silent
            if piece := polisher.feed(raw):
                is_silent = False
                await emit(piece)

        await self._buy(text, voice, pass_on)
        if is_silent:
            raise EngineError(self._silence())

    def _silence(self) -> Fault:
        return Fault("ElevenLabs sent only silence.", seconds=AWHILE_SECONDS)

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        pieces: list[Clip] = []

        async def keep(piece: Clip) -> None:
            pieces.append(piece)

        await self._buy(text, voice, keep)
        return Clip(b"".join(piece.pcm for piece in pieces), pieces[0].rate)

    async def _buy(self, text: str, voice: Voice, emit: Emit) -> None:
        async with self._slots:
            # The request ahead may have found the account unusable.
            if fault := self.obstacle(voice):
                raise EngineError(fault)
            self._pay(len(text))
            try:
                with self._worker.job(self._request(text, voice)) as job:
                    async for piece in job:
                        await emit(piece)
            except EngineError as error:
                self._is_proven = False
                if error.fault.crowded:
                    self._slots.total_tokens = max(1, self._slots.total_tokens - 1)
                if error.fault.free:
                    self._ledger.refund("elevenlabs_characters", len(text))
                raise
            self._is_proven = True

    def _pay(self, characters: int) -> None:
        cap = self.settings.elevenlabs.daily_characters
        try:
            self._ledger.spend("elevenlabs_characters", characters, cap)
        except SpendingRefused as error:
            problem = f"ElevenLabs is paused. {error.problem}"
            raise EngineError(Fault(problem, error.fix, AWHILE_SECONDS)) from None

    def _request(self, text: str, voice: Voice) -> ElevenLabsRequest:
        own = self.settings.elevenlabs
        model = voice.model or own.model
        return ElevenLabsRequest(
            base_url=own.base_url.rstrip("/"),
            key=self._key,
            voice_id=voice.voice_id or own.voice_id,
            model=model,
            language=None if model in UNCODED_MODELS else _code(voice),
            voice_settings=self._voice_settings(model, voice.tier),
            text=text,
        )

    def _voice_settings(self, model: str, tier: Tier) -> dict[str, float]:
        # The newer models take other settings, and one that they refuse would cost the voice.
        if not self.settings.voice.character or model not in MODEL_LANGUAGES:
            return {}
        return {"speed": SPEED[tier], "stability": STABILITY[tier]}


def _code(voice: Voice) -> str:
    code = base_language(voice.language)
    return {"nb": "no", "tl": "fil"}.get(code, code)
