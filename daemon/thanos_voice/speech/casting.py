"""Which voice says what for a session, and what that session lets leave the machine."""

from msgspec.structs import replace

from thanos_voice.events import Kind, Preferences, Tier
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import CLOUD_ENGINES
from thanos_voice.voices.voice import Voice
from thanos_voice.words.language import is_english


def may_use_llm(settings: Settings, preferences: Preferences, kind: Kind = "done") -> bool:
    if kind == "tool" and preferences.narrate_tools:
        return True
    return settings.llm.enabled if preferences.llm is None else preferences.llm


def template_voice(settings: Settings, preferences: Preferences, tier: Tier) -> Voice:
    return Voice(
        engines=preferences.engines or settings.voice.engines,
        language=preferences.language or settings.voice.language,
        tier=tier,
        voice_id=preferences.voice_id or "",
        model=preferences.voice_model or "",
        cache=settings.voice.cache if preferences.cache is None else preferences.cache,
    )


def private_voice(
    settings: Settings, preferences: Preferences, tier: Tier, kind: Kind = "done"
) -> Voice:
    """For a reply's text and a project's name, which reach a cloud voice only with consent."""
    voice = template_voice(settings, preferences, tier)
    if settings.voice.cloud_text or may_use_llm(settings, preferences, kind):
        return voice
    return on_this_machine(voice)


def on_this_machine(voice: Voice) -> Voice:
    local = tuple(engine for engine in voice.engines if engine not in CLOUD_ENGINES)
    return replace(voice, engines=local or ("system",), voice_id="", model="")


def in_english(voice: Voice) -> Voice:
    return voice if is_english(voice.language) else replace(voice, language="en")
