"""What each of cc-hooks' settings becomes here."""

import importlib.util
import json
import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from thanos_voice.llm.endpoint import speaks_openrouter
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.typed import SWITCHES
from thanos_voice.settings.voice import LANGUAGE_PATTERN
from thanos_voice.words.language import is_english

Value = str | bool | tuple[str, ...]

_SWITCHES = SWITCHES | {"1": True, "0": False}
_ENGINES = {"prerecorded": "piper", "gtts": "gtts", "elevenlabs": "elevenlabs"}
_SECTIONS = ("audio", "elevenlabs", "silent", "openrouter")


class Carried(NamedTuple):
    source: str
    setting: str
    value: Value
    was: Value


@dataclass
class Migration:
    carried: list[Carried] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)  # A key of theirs, and why.
    advice: list[str] = field(default_factory=list)

    @property
    def changes(self) -> dict[str, object]:
        return {
            item.setting: list(item.value) if isinstance(item.value, tuple) else item.value
            for item in self.carried
            if item.value != item.was
        }

    def listing(self) -> Iterator[str]:
        keys = [item.source for item in self.carried] + [key for key, _ in self.left]
        width = max(map(len, keys), default=0)
        if self.carried:
            yield "Carried over:"
            for source, setting, value, was in self.carried:
                change = "already so" if value == was else f"was {json.dumps(was)}"
                yield f"  {source:{width}}  {setting} = {json.dumps(value)} ({change})"
            yield ""
        if self.left:
            yield "Not carried over:"
            yield from (f"  {key:{width}}  {reason}" for key, reason in self.left)
            yield ""


class _Unusable(Exception):
    """Says what is wrong with a value, without repeating it: it could be a misplaced key."""


def _switch(text: str) -> bool:
    if text.lower() not in _SWITCHES:
        raise _Unusable("it must be true or false")
    return _SWITCHES[text.lower()]


def _language(text: str) -> str:
    if not re.fullmatch(LANGUAGE_PATTERN, text):
        raise _Unusable("it must be a language code, such as en or pt-BR")
    language, dash, region = text.replace("_", "-").partition("-")
    return language.lower() + dash + (region.upper() if len(region) == 2 else region)


def _name(text: str) -> str:
    if text.lower().startswith(("sk-", "sk_")):
        raise _Unusable("it looks like an API key")
    if not re.fullmatch(r"[\w~@][\w.:/@+-]{0,199}", text, re.ASCII):
        raise _Unusable("it must be one name, without spaces")
    return text


def _providers(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", text.lower())


def _engines(text: str) -> tuple[str, ...]:
    known = [_ENGINES[name] for name in _providers(text) if name in _ENGINES]
    if not known:
        raise _Unusable(f"it must list some of {', '.join(_ENGINES)}")
    # A cloud voice can always fail, so the local ones come after it.
    return tuple(dict.fromkeys([*known, "piper", "system"]))


# Our setting, how their text becomes its value, and their default.
_RULES: dict[str, tuple[str, Callable[[str], Value], str]] = {
    "audio.providers": ("voice.engines", _engines, "prerecorded"),
    "audio.language": ("voice.language", _language, "en"),
    "audio.cache_enabled": ("voice.cache", _switch, "true"),
    "elevenlabs.voice_id": ("elevenlabs.voice_id", _name, "21m00Tcm4TlvDq8ikWAM"),
    "elevenlabs.model_id": ("elevenlabs.model", _name, "eleven_flash_v2_5"),
    "openrouter.model": ("llm.model", _name, "openai/gpt-4o-mini"),
    # This, not openrouter.enabled, is what makes cc-hooks send a turn to the LLM.
    "openrouter.contextual_stop": ("llm.enabled", _switch, "false"),
    "openrouter.contextual_pretooluse": ("announce.tool_calls", _switch, "false"),
}
# Switches with no setting here, and what to tell someone who turned them on.
_UNMAPPED = {
    "silent.announcements": "silence is not a setting here: run `thanos-voice mute`",
    "silent.effects": "there are no sound effects to silence",
    "openrouter.enabled": "alone, it is no consent to send your prompts and replies; "
    "`thanos-voice login openrouter` switches the LLM on",
}


def plan_migration(
    config: Mapping[str, str | None], settings: Settings, written: Container[str] = ()
) -> Migration:
    """Sort cc-hooks' keys into those that become settings and those that cannot.

    `written` are the keys that our own file sets.
    """
    migration, barred = Migration(), _barred(config, settings, written)
    for key, text in config.items():
        try:
            _place(key, text, settings, migration, barred.get(key))
        except _Unusable as reason:
            migration.left.append((key, str(reason)))
    chosen = {item.setting: item.value for item in migration.carried}
    if chosen.get("llm.enabled"):
        migration.left = [entry for entry in migration.left if entry[0] != "openrouter.enabled"]
    migration.advice = _advice(chosen, config, settings)
    return migration


def _is_on(config: Mapping[str, str | None], key: str) -> bool:
    return _SWITCHES.get((config.get(key) or "").lower(), False)


def _barred(
    config: Mapping[str, str | None], settings: Settings, written: Container[str]
) -> dict[str, str]:
    """The keys that may change nothing here, each with the reason."""
    barred = {}
    if not speaks_openrouter(settings.llm.base_url):
        barred["openrouter.model"] = "your llm.base_url is not OpenRouter's"
    if "llm.enabled" in written and not settings.llm.enabled:
        barred["openrouter.contextual_stop"] = "you have switched the LLM off here"
    elif _is_on(config, "silent.announcements") and not settings.llm.enabled:
        barred["openrouter.contextual_stop"] = "while it is silent, cc-hooks sends nothing"
    return barred


def _place(
    key: str, text: str | None, settings: Settings, migration: Migration, bar: str | None
) -> None:
    if key not in _RULES and key not in _UNMAPPED:
        if key.endswith(("key", "token")):
            raise _Unusable("keys are never imported: use `thanos-voice login`")
        if key in _SECTIONS and text == "":
            return
        if key in _SECTIONS:
            raise _Unusable("it must hold `key: value` lines, with a space after each colon")
        raise _Unusable("cc-hooks has no such setting")
    if text is None:
        raise _Unusable("it must be a single value")
    if not text:
        raise _Unusable("it has no value")
    if key in _UNMAPPED:
        if _switch(text):
            raise _Unusable(_UNMAPPED[key])
        return
    setting, convert, their_default = _RULES[key]
    value, ours = convert(text), attrgetter(setting)
    # Their example file spells out every default, which must not undo a choice made here.
    # Nor may it pin their default model, which is being retired.
    is_worth_keeping = setting == "llm.model" or ours(settings) != ours(Settings())
    if value == convert(their_default) and ours(settings) != value and is_worth_keeping:
        raise _Unusable(f"it is only cc-hooks' default, so your {setting} stays")
    if bar and value != ours(settings):
        raise _Unusable(f"{bar}, so your {setting} stays")
    migration.carried.append(Carried(key, setting, value, ours(settings)))
    if setting == "voice.engines" and not set(_providers(text)) <= set(_ENGINES):
        raise _Unusable(f"names other than {', '.join(_ENGINES)} were left out")


def _advice(
    chosen: Mapping[str, Value], config: Mapping[str, str | None], settings: Settings
) -> list[str]:
    advice = []
    engines = chosen.get("voice.engines", ())
    assert isinstance(engines, tuple)
    if "elevenlabs" in engines:
        advice.append("ElevenLabs needs its key: run `thanos-voice login elevenlabs`.")
    if "gtts" in engines and not importlib.util.find_spec("gtts"):
        advice.append("gTTS is an extra: install thanos-voice again as `thanos-voice[gtts]`.")
    if chosen.get("llm.enabled"):
        advice.append(
            "Excerpts of your prompts and replies go to the LLM, with secrets removed. "
            "It needs its key: run `thanos-voice login openrouter`."
        )
        if about_tier := settings.readiness.advice_for_llm():
            advice.append(about_tier)
        if not _is_on(config, "openrouter.enabled"):
            advice.append(
                "cc-hooks obeys contextual_stop even when openrouter.enabled is off, so this "
                "import does too. To send nothing, run `thanos-voice config set llm.enabled false`."
            )
    elif not settings.llm.enabled and not is_english(str(chosen.get("voice.language", "en"))):
        advice.append(
            "Templates stay in English until the LLM or your pack translates them: "
            "see `thanos-voice login openrouter`."
        )
    return advice
