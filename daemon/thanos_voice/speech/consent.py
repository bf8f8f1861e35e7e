"""Which voice says what for a session, and what that session lets leave the machine."""

import contextlib
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.events import LOCAL_VOICE, Preferences, Tier
from thanos_voice.news import Kind
from thanos_voice.settings.project_voices import split_voice
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import is_local
from thanos_voice.voices.choice import language_fault
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.voice import STAND_IN, Voice
from thanos_voice.words.language import is_english


def may_use_llm(settings: Settings, preferences: Preferences, kind: Kind = "done") -> bool:
    if kind == "tool" and preferences.narrate_tools:
        return True
    return settings.llm.enabled if preferences.llm is None else preferences.llm


def remote_preferences(settings: Settings, asked: Preferences) -> Preferences:
    """Another machine or user may switch things off, but not spend the owner's keys."""
    if settings.socket.remote_preferences:
        return asked
    engines = None
    if asked.engines and all(map(is_local, asked.engines)):
        allowed = tuple(engine for engine in settings.voice.engines if engine in asked.engines)
        engines = on_this_machine(Voice(engines=allowed)).engines
    return Preferences(
        muted=asked.muted,
        engines=engines,
        llm=False if asked.llm is False else None,
        narrate_tools=False if asked.narrate_tools is False else None,
    )


def template_voice(settings: Settings, preferences: Preferences, tier: Tier) -> Voice:
    """A session's variables go before its project's voice, and that before the settings."""
    engines, (engine, name) = settings.voice.engines, _project_voice(settings, preferences)
    if preferences.voice_entry is not None:
        # It may be meant to be a local one, even if it fails, is mistyped or has lost its key.
        local = on_this_machine(Voice(engines=engines)).engines
        engines = tuple(dict.fromkeys(filter(None, (engine, *local))))
    return Voice(
        engines=preferences.engines or engines,
        language=preferences.language or settings.voice.language,
        tier=tier,
        voice_id=preferences.voice_id or (name if engine == "elevenlabs" else ""),
        model=preferences.voice_model or "",
        chosen=(engine, name) if name and engine != "elevenlabs" else ("", ""),
        cache=settings.voice.cache if preferences.cache is None else preferences.cache,
    )


def _project_voice(settings: Settings, preferences: Preferences) -> tuple[str, str]:
    if value := settings.projects.voices.get(preferences.voice_entry or ""):
        with contextlib.suppress(UserError):  # `project_voice_faults` has it.
            return split_voice(value)
    return "", ""


def project_voice_faults(
    settings: Settings, engine_named: Callable[[str], Engine]
) -> Iterator[UserError]:
    for entry, value in settings.projects.voices.items():
        voice = template_voice(settings, Preferences(voice_entry=entry), "low")
        fault: UserError | None
        try:
            engine = engine_named(split_voice(value)[0])
            fault = engine.missing(voice) or language_fault(engine, voice)
        except UserError as mistyped:
            fault = mistyped
        if fault:
            problem = f"{plain(entry)} cannot have its own voice, so it has a local one."
            yield UserError(f"{problem} {fault.problem}", fault.fix)


def private_voice(
    settings: Settings, preferences: Preferences, tier: Tier, kind: Kind = "done"
) -> Voice:
    """For a reply's text and a project's name, which reach a cloud voice only with consent."""
    voice = template_voice(settings, preferences, tier)
    has_consent = settings.voice.cloud_text or may_use_llm(settings, preferences, kind)
    stays_local = preferences.is_project_muted or preferences.voice_entry == LOCAL_VOICE
    return voice if has_consent and not stays_local else on_this_machine(voice)


def on_this_machine(voice: Voice) -> Voice:
    local = tuple(filter(is_local, voice.engines))
    return replace(voice, engines=local or (STAND_IN,), voice_id="", model="")


def in_english(voice: Voice) -> Voice:
    return voice if is_english(voice.language) else replace(voice, language="en")
