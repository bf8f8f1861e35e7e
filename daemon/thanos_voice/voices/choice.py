"""An engine or one of its voices, as a person names it, and the settings that would select it."""

from typing import NamedTuple

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES
from thanos_voice.voices.catalogue import build_engine
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.voice import Voice


class Choice(NamedTuple):
    engine: str
    voice: str = ""  # Empty for the one in its settings.


def named_choices(settings: Settings) -> dict[str, Choice]:
    """Every engine and every voice that one can list, by its name in lower case."""
    voices = {
        voice.lower(): Choice(engine, voice)
        for engine in ENGINES
        for voice in build_engine(engine, settings).voice_names()
    }
    return voices | {engine: Choice(engine) for engine in ENGINES}


def find_choice(name: str, settings: Settings) -> Choice | None:
    """`name` is ENGINE, VOICE or ENGINE:VOICE."""
    known = named_choices(settings)
    engine, _, voice = (part.strip() for part in name.partition(":"))
    if not voice:
        return known.get(engine.lower())
    if engine.lower() not in ENGINES:
        return None
    listed = known.get(voice.lower())
    is_listed = listed and listed.voice and listed.engine == engine.lower()
    return listed if is_listed else Choice(engine.lower(), voice)


def changes_for(choice: Choice, settings: Settings) -> dict[str, object]:
    """By dotted key. The other engines stay, behind the chosen one. Raises UserError."""
    engine = build_engine(choice.engine, settings)
    engines = (choice.engine, *engine.followed_by, *settings.voice.engines)
    changes: dict[str, object] = {"voice.engines": tuple(dict.fromkeys(engines))}
    if choice.voice:
        changes[engine.voice_setting(choice.voice)] = choice.voice
    return changes


def with_choice(choice: Choice, settings: Settings, keys: Keys) -> Settings:
    """Raises UserError if that voice does not exist, or its engine cannot speak."""
    wanted = settings
    for key, value in changes_for(choice, settings).items():
        section, name, *entry = key.split(".", 2)
        if entry:
            value = {**getattr(getattr(wanted, section), name), entry[0]: value}
        wanted = wanted.having(f"{section}.{name}", value)
    engine = build_engine(choice.engine, wanted, keys)
    engine.check_settings(settings, may_download=True)
    if fault := engine.missing(Voice(engines=(), language=wanted.voice.language)):
        raise UserError(fault.problem, fault.fix)
    return wanted


def check_language(choice: Choice, settings: Settings) -> None:
    """Raises UserError if the engine would pass that voice over, for `voice.language`."""
    voice = Voice(engines=(), language=settings.voice.language, chosen=choice)
    if fault := language_fault(build_engine(choice.engine, settings), voice):
        raise fault


def language_fault(engine: Engine, voice: Voice) -> UserError | None:
    chosen, used = voice.chosen_for(engine.name), engine.voice_name(voice)
    if not used or chosen.lower().partition(".")[0] in used.lower():  # It may be a file's name.
        return None
    return UserError(
        f'{plain(chosen)[:60]} is no voice for the language "{voice.language}".',
        "Choose one from `thanos-voice voices --all`, or first run "
        "`thanos-voice config set voice.language CODE`.",
    )
