"""Keys and values as they are typed on a command line, where text needs no quotes."""

import contextlib
import os
import shlex
import tomllib
from collections.abc import Sequence
from typing import Any

from msgspec import inspect

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.settings.parse import KEYS, canonical, checked
from thanos_voice.settings.survey import meant_key

SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def split_name(name: str) -> tuple[str, str | None]:
    """The setting, and the entry if `name` goes on into a table, as "projects.names.api" does."""
    parts = name.strip().split(".", 2)
    key = canonical(".".join(parts[:2]))
    if key in KEYS and len(parts) == 2:
        return key, None
    if key in KEYS and isinstance(_shape(key), inspect.DictType):
        return key, parts[2].strip('"')
    close = meant_key(key)
    raise UserError(
        f"There is no setting {plain(name)[:60]}.",
        f"Did you mean {close}?" if close else "`thanos-voice config get` lists them.",
    )


def typed_value(key: str, entry: str | None, words: Sequence[str]) -> Any:
    """Raises UserError unless the setting can hold it."""
    text, shape = " ".join(words).strip(), _shape(key)
    if plain(text) != " ".join(text.split()):
        raise UserError(f"The value for {key} has unprintable characters.", "Type it again.")
    if isinstance(shape, inspect.DictType) and entry is not None:
        value = _scalar(text, shape.value_type)
        checked(key, {entry: value})
        return value
    if isinstance(shape, inspect.VarTupleType):
        value = _as_toml(text)
        if not isinstance(value, list):
            value = [_scalar(item, shape.item_type) for item in _items(key, words)]
    else:
        value = _scalar(text, shape)
    return checked(key, value)


def _items(key: str, words: Sequence[str]) -> Sequence[str]:
    if not key.endswith(".command"):
        text = ",".join(words).strip()
        text = text[1:-1] if text[:1] + text[-1:] == "[]" else text  # The shell ate the quotes.
        return [item.strip() for item in text.split(",") if item.strip()]
    if len(words) != 1 or os.path.isfile(os.path.expanduser(words[0])):  # Its path may have spaces.
        return words
    try:
        return shlex.split(words[0])
    except ValueError:
        raise UserError(f"The value for {key} has an open quote.", "Close it.") from None


def _scalar(text: str, shape: inspect.Type) -> Any:
    value = _as_toml(text)
    match shape:
        case inspect.BoolType():
            return SWITCHES.get(text.lower(), text)
        case inspect.StrType() | inspect.LiteralType():
            return value if isinstance(value, str | list) else text
        case inspect.FloatType() if value is None and text.startswith("."):
            value = _as_toml(f"0{text}")
    return text if value is None else value


def _as_toml(text: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        # Inside a list, a comment or a second statement cannot pass unnoticed.
        [value] = tomllib.loads(f"value = [{text}]")["value"]
        return value
    return None


def _shape(key: str) -> inspect.Type:
    shape = inspect.type_info(KEYS[key])
    return shape.type if isinstance(shape, inspect.Metadata) else shape
