"""The engines there are, and what each would sound like here."""

import sys

import msgspec

from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.spending import Ledger
from thanos_voice.voices.elevenlabs import ElevenLabs
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.gtts import Gtts
from thanos_voice.voices.piper import Piper
from thanos_voice.voices.system import Espeak, Say
from thanos_voice.voices.voice import Voice


class VoiceEntry(msgspec.Struct, frozen=True, kw_only=True):
    engine: str
    name: str  # Empty if it has no voice to use.
    usable: bool
    note: str


def all_engines(settings: Settings, keys: Keys, ledger: Ledger) -> dict[str, Engine]:
    system = Say if sys.platform == "darwin" else Espeak
    engines = (
        Piper(settings, keys),
        system(settings, keys),
        ElevenLabs(settings, keys, ledger),
        Gtts(settings, keys),
    )
    return {engine.name: engine for engine in engines}


def list_voices(settings: Settings, keys: Keys) -> list[VoiceEntry]:
    """One row an engine, those in `voice.engines` first. Uses no network."""
    engines = all_engines(settings, keys, Ledger())
    voice = Voice(engines=settings.voice.engines, language=settings.voice.language)
    return [_entry(engines[name], voice) for name in dict.fromkeys([*voice.engines, *engines])]


def _entry(engine: Engine, voice: Voice) -> VoiceEntry:
    if fault := engine.missing(voice):
        note = f"{fault.problem} {fault.fix}"
        return VoiceEntry(engine=engine.name, name="", usable=False, note=note)
    note = ""
    if engine.name not in voice.engines:
        note = "Not in voice.engines."
    elif engine.is_downloading(voice):
        note = "Downloaded when first needed."
    name = engine.voice_name(voice) or ""
    return VoiceEntry(engine=engine.name, name=name, usable=True, note=note)
