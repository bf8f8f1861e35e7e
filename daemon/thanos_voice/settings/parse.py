"""From TOML text to Settings, with errors that name the key and the fix."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import closest, plain
from thanos_voice.settings.hours import parse_hours
from thanos_voice.settings.schema import FORMAT_VERSION, Settings

SECTIONS = {field.name: field.type for field in msgspec.structs.fields(Settings)}
# Each "section.key", with its type.
KEYS: dict[str, Any] = {
    f"{name}.{field.name}": field.type
    for name, section in SECTIONS.items()
    for field in msgspec.structs.fields(section)
}
DECIMAL_COMMA = re.compile(r"(\d+),(\d+)")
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
    if re.search(r"\r(?!\n)", text):
        return "Its lines end in CR alone: save it with LF or CRLF line ends."
    if re.search(r"(?m)^```", text):
        return "Remove the ``` lines, which came along from Markdown."
    if place := re.search(r"line (\d+), column (\d+)\)$", error):
        line = text.split("\n")[int(place[1]) - 1]
        culprit = line[int(place[2]) - 1 :][:1]
        if not culprit.isascii():  # Web pages and word processors leave look-alikes.
            name = unicodedata.name(culprit, "special character").lower()
            return f'Replace the {name} there: TOML needs plain spaces and straight "quotes".'
    else:
        line = text.rpartition("\n")[2]
    value = line.partition("=")[2].partition("#")[0].strip()
    if DECIMAL_COMMA.fullmatch(value):
        return _comma_fix(value)
    if value.lower() in ("true", "false", "yes", "no", "on", "off"):
        return "Write true or false, in lower case."
    if value[:1].isdigit():
        return 'Write a number such as 5 or 0.5, with no unit, or else put the text in "quotes".'
    if value[:1].isalpha() or value[:1] in ("~", "/", "$"):
        return 'Text needs "quotes".'
    return 'Write each line as key = value, close every bracket, and put text in "quotes".'


def _comma_fix(number: str) -> str:
    return f"A number has no comma: write {number.replace(',', '.')[:30]} if that is a fraction."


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
        is_later = isinstance(version, int) and version > FORMAT_VERSION
        mend = "Upgrade thanos-voice" if is_later else f"Write {FORMAT_VERSION}, without quotes"
        raise UserError(
            f"version is {_shown('version', version)}, and this release reads {FORMAT_VERSION}.",
            f"{mend}, or remove that line.",
        )
    sections = {}
    for name, table in tables.items():
        if name not in SECTIONS:
            raise UserError(f"unknown key {plain(name)[:60]}.", _suggest(name, SECTIONS))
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
    known, values = SECTIONS[name].__struct_fields__, {}
    for key, value in table.items():
        if key not in known:
            raise UserError(f"unknown key {name}.{plain(key)[:60]}.", _suggest(key, known))
        values[key] = checked(f"{name}.{key}", value)
    try:
        return SECTIONS[name](**values)
    except ValueError as error:
        raise UserError(f"in [{name}], {error}.", "Change one of them.") from None


def checked(key: str, value: Any) -> Any:
    """`value` as the setting `key` holds it. Raises UserError."""
    shape = inspect.type_info(KEYS[key])
    try:
        if key == "quiet.hours":
            value = ", ".join(map(str, value)) if isinstance(value, list) else value
            parse_hours(str(value))
        return msgspec.convert(_tidy(value, shape), KEYS[key])
    except (msgspec.ValidationError, ValueError):
        has_comma = isinstance(value, str) and DECIMAL_COMMA.fullmatch(value)
        is_number = isinstance(shape, inspect.IntType | inspect.FloatType)
        raise UserError(
            f"{key} cannot be {_shown(key, value)}.",
            _comma_fix(value) if has_comma and is_number else f"It must be {_describe(shape)}.",
        ) from None


def may_hold_secret(key: str) -> bool:
    return any(word in key for word in _MAY_HOLD_SECRETS)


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
    if may_hold_secret(key):
        return "what it is now"
    text = msgspec.json.encode(value).decode() if isinstance(value, str | bool) else str(value)
    return plain(text)[:60]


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
    if key.endswith(("key", "token")):
        return "Remove it: `thanos-voice login` stores keys in a private file."
    if close := closest(key, known):
        return f"Did you mean {close}?"
    if homes := [f"[{name}]" for name, kind in SECTIONS.items() if key in kind.__struct_fields__]:
        return f"Move it under {' or '.join(homes)}."
    return f"Remove it, or use one of: {', '.join(known)}."
