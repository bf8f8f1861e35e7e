"""What the rest of the daemon asks the voices for."""

import msgspec

from thanos_voice.events import Tier
from thanos_voice.words.language import base_language, normalised

STAND_IN = "system"  # The engine that is local and quick, and has nothing to load.


class Voice(msgspec.Struct, frozen=True, kw_only=True):
    engines: tuple[str, ...]  # Tried in order.
    language: str = "en"
    tier: Tier = "high"
    voice_id: str = ""  # This and `model` override the ElevenLabs settings.
    model: str = ""
    chosen: tuple[str, str] = ("", "")  # An engine, and a voice to use in place of its setting.
    cache: bool = True  # False: the disk cache is neither read nor written.

    def chosen_for(self, engine: str) -> str:
        return self.chosen[1] if self.chosen[0] == engine else ""

    def usual(self) -> "Voice":
        """With each engine's voice as the settings have it."""
        return msgspec.structs.replace(self, chosen=("", ""))


class Phrase(msgspec.Struct, frozen=True):
    """Words that recur, so that their clip is worth keeping."""

    text: str
    voice: Voice


class VoiceError(Exception):
    """No clip could be made. The text is a short reason, fit for `history`."""


def spellings(language: str) -> tuple[str, str]:
    """What to look a language up under, the more exact first."""
    return normalised(language), base_language(language)
