"""From TOML text to Settings, with errors that name the key and the fix."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from thanos_voice.errors import UserError
from thanos_voice.settings.schema import FORMAT_VERSION, Settings
from thanos_voice.words.plain import plain

_SECTIONS = {field.name: field.type for field in msgspec.structs.fields(Settings)}
_MAY_HOLD_SECRETS = ("secret", "env", "url", "command", "arguments")


def canonical(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{origin} is not valid TOML: {plain(str(error))[:200]}.", _toml_fix(text, str(error))
        ) from None


def _toml_fix(text: str, error: str) -> str:
    if error.startswith(("Cannot declare", "Cannot overwrite")):
        return "A section or a key may appear only once: merge the two."
    if place := re.search(r"line (\d+), column (\d+)\)$", error):
        culprit = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not culprit.isascii():  # Web pages and word processors leave look-alikes.
            name = unicodedata.name(culprit, "special character").lower()
            return f'Replace the {name} there: TOML needs plain spaces and straight "quotes".'
    return 'Mend that line. Text needs "quotes", and true and false are in lower case.'


def parse_settings(text: str, origin: str = "config.toml") -> Settings:
    """`origin` names the file in errors."""
    try:
        return _settings(parse_toml(text, "the file"))
    except UserError as error:
        raise UserError(f"{origin}: {error.problem}", error.fix) from None


def _settings(document: dict[str, Any]) -> Settings:
    tables = _by_canonical_key(document, "")
    version = tables.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise UserError(
            f"version is {_shown('version', version)}, and this release reads {FORMAT_VERSION}.",
            "Upgrade thanos-voice, or remove that line.",
        )
    sections = {}
    for name, table in tables.items():
        if name not in _SECTIONS:
            raise UserError(f"unknown key {plain(name)[:60]}.", _suggest(name, _SECTIONS))
        if not isinstance(table, dict):
            raise UserError(f"{name} must be a section.", f"Write [{name}], with its keys below.")
        sections[name] = _section(name, _by_canonical_key(table, f"{name}."))
    return Settings(**sections)


def _by_canonical_key(table: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    result = {}
    for key, value in table.items():
        if canonical(key) in result:
            raise UserError(f"{prefix}{plain(key)[:60]} is set twice.", "Remove one of the two.")
        result[canonical(key)] = value
    return result


def _section(name: str, table: dict[str, Any]) -> Any:
    types = {field.name: field.type for field in msgspec.structs.fields(_SECTIONS[name])}
    values = {}
    for key, value in table.items():
        if key not in types:
            raise UserError(f"unknown key {name}.{plain(key)[:60]}.", _suggest(key, types))
        shape = inspect.type_info(types[key])
        try:
            values[key] = msgspec.convert(_tidy(value, shape), types[key])
        except msgspec.ValidationError:
            raise UserError(
                f"{name}.{key} cannot be {_shown(key, value)}.", f"It must be {_describe(shape)}."
            ) from None
    try:
        return _SECTIONS[name](**values)
    except ValueError as error:
        raise UserError(f"in [{name}], {error}.", "Change one of them.") from None


def _tidy(value: Any, shape: inspect.Type) -> Any:
    """Forgive stray spaces, the letter case of a fixed word, and 70.0 for 70."""
    match shape, value:
        case inspect.Metadata(), _:
            return _tidy(value, shape.type)
        case inspect.LiteralType(), str():
            return value.strip().lower()
        case inspect.StrType(), str():
            return value.strip()
        case inspect.IntType(), float() if value.is_integer():
            return int(value)
        case inspect.VarTupleType(item_type=inspect.LiteralType()), list():
            return [_tidy(item, shape.item_type) for item in value]
    return value


def _shown(key: str, value: Any) -> str:
    if any(word in key for word in _MAY_HOLD_SECRETS):
        return "what it is now"
    return plain(
        msgspec.json.encode(value).decode() if isinstance(value, str | bool) else str(value)
    )[:60]


def _describe(shape: inspect.Type) -> str:
    match shape:
        case inspect.Metadata():
            described = (shape.extra_json_schema or {}).get("description")
            return str(described or _describe(shape.type))
        case inspect.BoolType():
            return "true or false, without quotes"
        case inspect.IntType() | inspect.FloatType():
            noun = "a whole number" if isinstance(shape, inspect.IntType) else "a number"
            low = f" above {shape.gt}" if shape.gt is not None else f" from {shape.ge}"
            high = "" if shape.le is None else f" up to {shape.le}"
            return f"{noun}{low}{high}, without quotes"
        case inspect.LiteralType():
            return "one of " + ", ".join(f'"{value}"' for value in shape.values)
        case inspect.VarTupleType():
            size = " that is not empty" if shape.min_length else ""
            return f"a [list]{size}, where each item is {_describe(shape.item_type)}"
        case inspect.DictType():
            return 'a table, such as { name = "value" }'
        case inspect.StrType(min_length=1):
            return "text in quotes, and not empty"
    return "text in quotes"


def _suggest(key: str, known: Iterable[str]) -> str:
    import difflib

    if key.endswith(("key", "token")):
        return "Remove it: `thanos-voice login` stores keys in a private file."
    if close := difflib.get_close_matches(key, list(known), n=1, cutoff=0.75):
        return f"Did you mean {close[0]}?"
    if homes := [f"[{name}]" for name, kind in _SECTIONS.items() if key in kind.__struct_fields__]:
        return f"Move it under {' or '.join(homes)}."
    return f"Remove it, or use one of: {', '.join(known)}."
