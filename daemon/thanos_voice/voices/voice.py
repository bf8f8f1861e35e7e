"""What the rest of the daemon asks the voices for."""

import msgspec

from thanos_voice.events import Tier


class Voice(msgspec.Struct, frozen=True, kw_only=True):
    engines: tuple[str, ...]  # Tried in order.
    language: str = "en"
    tier: Tier = "high"
    voice_id: str = ""  # This and `model` override the ElevenLabs settings.
    model: str = ""
    cache: bool = True  # False: the disk cache is neither read nor written.


class Phrase(msgspec.Struct, frozen=True):
    """Words that recur, so that their clip is worth keeping."""

    text: str
    voice: Voice
    sound: str = ""  # The absolute path of a sound file to play instead of the text.


class VoiceError(Exception):
    """No clip could be made. The text is a short reason, fit for `history`."""
