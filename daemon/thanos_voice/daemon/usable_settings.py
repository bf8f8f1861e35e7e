"""Whether the packs, voices and folders that settings name exist."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from thanos_voice.base.errors import UserError
from thanos_voice.events import Preferences
from thanos_voice.intake.projects import expanded
from thanos_voice.settings.project_voices import split_voice, voice_key
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES, is_local
from thanos_voice.speech.consent import template_voice
from thanos_voice.speech.pack_files import LoadedPack, load_pack, packs_by_setting
from thanos_voice.speech.sounds import unplayable
from thanos_voice.voices.catalogue import build_engine
from thanos_voice.voices.choice import Choice, check_language, find_choice
from thanos_voice.voices.voice import STAND_IN


def check_usable(wanted: Settings, current: Settings, *, may_download: bool = False) -> None:
    """Raises UserError. Only what changes is checked, so that an old fault blocks nothing."""
    known = packs_by_setting(current)
    for setting, name in packs_by_setting(wanted).items():
        if name != known.get(setting):
            loaded = load_pack(name, setting)
            if may_download:  # Only a command has the time to decode the sounds.
                check_audible(loaded)
    _check_project_voices(_new_project_voices(wanted, current), wanted, may_download=may_download)
    _check_engines(ENGINES, wanted, current, may_download=may_download)
    check_folders(_folders(wanted) - _folders(current))


def check_reloadable(wanted: Settings, current: Settings) -> None:
    """As `check_usable`, but what has a stand-in and a notice keeps no other edit back."""
    engines = wanted.voice.engines
    # A mistyped engine gives way to the local ones. A missing model does only if there is another.
    if STAND_IN not in engines:
        named = (voice for voice in _new_project_voices(wanted, current) if ":" in voice)
        _check_project_voices(named, wanted, may_download=False)
    unbacked = (name for name, after in zip_longest(engines, engines[1:]) if after != STAND_IN)
    _check_engines(unbacked, wanted, current, may_download=False)
    check_folders(_folders(wanted) - _folders(current))


def _new_project_voices(wanted: Settings, current: Settings) -> list[str]:
    return sorted({*wanted.projects.voices.values()} - {*current.projects.voices.values()})


def _check_project_voices(values: Iterable[str], wanted: Settings, *, may_download: bool) -> None:
    for value in values:
        meant = find_choice(value, wanted) if may_download and ":" not in value else None
        if meant and meant.voice:
            raise UserError(f"{meant.voice} needs its engine.", f"Write {':'.join(meant)}.")
        engine, name = split_voice(value)
        if name and (key := voice_key(engine)):
            own = build_engine(engine, wanted.having(key, name))
            own.check_settings(wanted, may_download=may_download)
            if may_download and is_local(engine):
                check_language(Choice(engine, name), wanted)


def _check_engines(
    names: Iterable[str], wanted: Settings, current: Settings, *, may_download: bool
) -> None:
    for name in names:
        if getattr(wanted, name, None) != getattr(current, name, None):
            build_engine(name, wanted).check_settings(current, may_download=may_download)


def new_downloads(wanted: Settings, current: Settings) -> dict[str, int]:
    """The bytes that each voice lacks, for those that only `wanted` would use."""
    known = _downloads(current)
    return {title: size for title, size in _downloads(wanted).items() if size != known.get(title)}


def _downloads(settings: Settings) -> dict[str, int]:
    found = {}
    for entry in (None, *settings.projects.voices):
        voice = template_voice(settings, Preferences(voice_entry=entry), "low")
        for engine in (build_engine(name, settings) for name in voice.engines):
            if not engine.missing(voice) and (size := engine.download_bytes(voice)):
                found[f"{engine.title}'s voice {engine.voice_name(voice)}"] = size
    return found


def check_folders(entries: Iterable[str]) -> None:
    for entry in entries:
        if unset := re.match(r"\$\{?(\w+)", expanded(entry)):
            raise UserError(
                f"An entry under [projects] uses ${unset[1][:60]}, which is not set.",
                "A service has none of your shell's variables: write the folder out, or from ~.",
            )


def check_audible(loaded: LoadedPack) -> None:
    if not loaded.sounds:
        return
    files = loaded.sound_files()
    if (faults := list(unplayable(files).values())) and len(faults) == len(files):
        raise UserError(f"No sound of that pack can be played. {faults[0]}", "Install it again.")


def _folders(settings: Settings) -> set[str]:
    projects = settings.projects
    return {*projects.muted, *projects.names, *projects.packs, *projects.voices}
