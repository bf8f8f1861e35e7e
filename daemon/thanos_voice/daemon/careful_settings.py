"""What the service runs on when config.toml is invalid: never louder or more open than asked.

The valid keys hold. A misspelt key that only holds speech back counts as what it was meant to be.
If such a key has no usable value, nothing is said at all. A fault in the settings of an outside
service switches that service off, since the defaults may name another address or a higher cap.
"""

from typing import Any, NamedTuple

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.daemon.usable_settings import check_folders
from thanos_voice.settings.load import parse_file, settings_text
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.survey import Fault, survey
from thanos_voice.speech.pack_files import load_pack, nearest_pack
from thanos_voice.words.patterns import deferred

# Keys, and whole sections, by which the user may hold speech back.
_RESTRAINTS = ("projects.", "quiet.", "voice.volume", "voice.device")
# A name that we do not know may still be an attempt at one.
_ASKS_FOR_QUIET = deferred("proj|mut|qui|sil|vol|hour|ignor|exclu|disturb|dnd|night")
_SETS_A_RESTRAINT = deferred(r"(?i)(muted|names|hours|volume|device|device_only) *=")
_SETS_A_FRACTION = deferred(r"= *0[.,]\d")  # As a volume does.
# By the start of the key at fault: the values that are safe whatever it said.
_SAFE_VALUES: dict[str, dict[str, Any]] = {
    "llm.": {"llm.enabled": False, "llm.daily_calls": 0},
    "elevenlabs.": {"elevenlabs.daily_characters": 0},
    "push.": {"push.url": ""},
    "banner.": {"banner.when": "never"},
    "readiness.high_from": {"readiness.high_from": 101},
    "voice.cache": {"voice.cache": False},
    "voice.pack": {"voice.pack": "plain"},
    "announce.project_names": {"announce.project_names": "never"},
    "announce.remind_minutes": {"announce.remind_minutes": 0},
    "announce.min_turn_seconds": {"announce.min_turn_seconds": 86_400},
    "announce.skip_focused_tmux_pane": {"announce.skip_focused_tmux_pane": True},
}


class Salvage(NamedTuple):
    is_silent: bool
    replaced: dict[str, Any]

    @property
    def summary(self) -> str:
        if self.is_silent:
            return "It may be meant to keep something quiet, so nothing is said until it is mended."
        values = ", ".join(
            f"{key} = {msgspec.json.encode(value).decode()}" for key, value in self.replaced.items()
        )
        return f"The valid keys hold, with {values}." if values else "The valid keys hold."


def load_carefully() -> tuple[Settings, UserError | None, Salvage | None]:
    try:
        text = settings_text()
    except UserError as unreadable:
        return Settings(), unreadable, Salvage(True, {})
    try:
        settings, error, salvage = parse_file(text), None, Salvage(False, {})
    except UserError as invalid:
        (settings, salvage), error = _salvaged(text), invalid
    # Without a pack, replies would be read aloud in every tier.
    if unusable := _pack_fault(settings.voice.pack):
        pack = salvage.replaced["voice.pack"] = pack_in_place_of(settings.voice.pack)
        settings, error = settings.having("voice.pack", pack), error or unusable
    try:
        check_folders(settings.projects.muted)
    except UserError as unset:
        error, salvage = error or unset, salvage._replace(is_silent=True)
        settings = settings.having("push.url", "").having("on_news.command", ())
    return settings, error, salvage if error else None


def pack_in_place_of(unusable: str) -> str:
    nearest = nearest_pack(unusable)
    return "plain" if _pack_fault(nearest) else nearest


def _pack_fault(name: str) -> UserError | None:
    try:
        load_pack(name)
    except UserError as unusable:
        return unusable
    return None


def _salvaged(text: str) -> tuple[Settings, Salvage]:
    values, faults = survey(text)
    lines, is_silent = text.split("\n"), False
    replaced: dict[str, Any] = {}
    for fault in faults:
        key = fault.key or fault.entry.name
        if fault.key and fault.value is not None and key.startswith(_RESTRAINTS):
            if (values | replaced).get(key, fault.value) != fault.value:
                is_silent = True
            replaced[key] = fault.value
        elif _may_hold_speech_back(fault, lines):
            is_silent = True
        if not fault.key and ("url" in key or "enabled" in key):  # Perhaps the LLM's, misplaced.
            replaced |= _SAFE_VALUES["llm."]
        for start, safe in _SAFE_VALUES.items():
            if key.startswith(start):
                replaced |= safe
    if is_silent:  # Names and lines are sent for preparation even when nothing is said.
        replaced |= _SAFE_VALUES["llm."] | _SAFE_VALUES["elevenlabs."]
        replaced |= _SAFE_VALUES["push."] | {"on_news.command": []}
        replaced["voice.cloud_text"] = False
    return _settings(values | replaced, replaced), Salvage(is_silent, replaced)


def _may_hold_speech_back(fault: Fault, lines: list[str]) -> bool:
    text = "\n".join(lines[number] for number in fault.entry.lines)
    if _SETS_A_RESTRAINT.search(text) or (not fault.key and _SETS_A_FRACTION.search(text)):
        return True
    if fault.entry.is_heading:  # The keys below it are judged one by one.
        return False
    if fault.key:
        return fault.key.startswith(_RESTRAINTS)
    return bool(_ASKS_FOR_QUIET.search(fault.entry.name))


def _settings(values: dict[str, Any], replaced: dict[str, Any]) -> Settings:
    tables: dict[str, dict[str, Any]] = {"readiness": {}}
    for name, value in values.items():
        section, _, key = name.partition(".")
        tables.setdefault(section, {})[key] = value
    try:
        return msgspec.convert(tables, Settings)
    except msgspec.ValidationError:  # The bounds of the tiers cross.
        replaced |= _SAFE_VALUES["readiness.high_from"]
        tables["readiness"]["high_from"] = replaced["readiness.high_from"]
        return msgspec.convert(tables, Settings)
