"""gTTS, an optional extra. It has no time limit of its own, so each take is a child's work."""

import importlib.util

from thanos_voice.children import ChildError, run_child
from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.decode import decode_audio
from thanos_voice.voices import languages, pipe
from thanos_voice.voices.engine import Emit, Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, LASTING_SECONDS, EngineError, Fault
from thanos_voice.voices.gtts_worker import BLOCKED_STATUS
from thanos_voice.voices.script import bounded
from thanos_voice.voices.voice import Voice

DEADLINE_SECONDS = 6
MAX_MP3_BYTES = 2 << 20
MAX_TAKE_SECONDS = 60


class Gtts(Engine):
    name = "gtts"
    title = "gTTS"

    def configure(self, settings: Settings, keys: Keys) -> None:
        super().configure(settings, keys)
        importlib.invalidate_caches()
        self._is_installed = importlib.util.find_spec("gtts") is not None

    def _voice_name(self, voice: Voice) -> str | None:
        exact, wide = languages.spellings(voice.language)
        return languages.GTTS.get(exact) or languages.GTTS.get(wide)

    def _missing(self, voice: Voice) -> Fault | None:
        if not self._is_installed:
            return Fault("gTTS is not installed.", "Reinstall thanos-voice with `--with gTTS`.")
        return super()._missing(voice)

    def _styles(self, voice: Voice) -> list[object]:
        return [None]

    async def stream(self, text: str, voice: Voice, emit: Emit) -> None:
        # Phrase by phrase would be no quicker, and many requests earn a block.
        await self._in_turn(bounded(text), voice, emit)

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        try:
            status, mp3, _ = await run_child(
                [*pipe.module_command("gtts_worker"), self.voice_name(voice) or ""],
                stdin=text.encode(),
                seconds=DEADLINE_SECONDS,
                max_output=MAX_MP3_BYTES,
            )
            if status == 0:
                return decode_audio(mp3, MAX_TAKE_SECONDS)
        except ChildError:
            fault = Fault("gTTS did not answer in time.", "Check the network.", AWHILE_SECONDS)
            raise EngineError(fault) from None
        except ValueError:
            pass
        if status == BLOCKED_STATUS:
            fix = "Wait, or use another engine."
            raise EngineError(Fault("Google is blocking gTTS for now.", fix, LASTING_SECONDS))
        raise EngineError(Fault("gTTS got no audio.", "Check the network.", AWHILE_SECONDS))
