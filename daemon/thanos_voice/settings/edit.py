"""Changes to config.toml that keep the user's comments and layout."""

import re
import stat
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import locked, write_atomically, writing
from thanos_voice.settings.load import parse_file, read_user_file
from thanos_voice.settings.parse import canonical, parse_settings
from thanos_voice.settings.sending import stops_sending
from thanos_voice.settings.survey import Fault, entries_of, meant_section, survey

# Hides a line that is not TOML from tomlkit, for the length of one change.
_HIDDEN = "#\ue000"


def change_settings(changes: Mapping[str, object]) -> None:
    """Set each "section.key", or remove it where the value is None. All are made, or none."""

    def change(text: str) -> str:
        parse_file(text)
        result = _with_values(text, changes)
        parse_settings(result, str(paths.config_file()))
        return result

    _rewrite(change)


def change_setting(name: str, value: object) -> None:
    """The same for one key or entry. To mend it or switch it off, other faults may be left."""
    change = _switched_off if stops_sending(name, value) else _mended
    _rewrite(lambda text: change(text, name, value))


def create_file() -> None:
    starter = Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")
    _rewrite(lambda before: before or starter)


def _rewrite(change: Callable[[str], str]) -> None:
    path = paths.config_file()
    with writing(path), locked("settings"):
        before = read_user_file(path)
        after = change((before or "").replace("\r\n", "\n"))
        if "\r\n" in (before or ""):
            after = after.replace("\n", "\r\n")
        if after != (before or ""):
            mode = 0o600 if before is None else stat.S_IMODE(path.stat().st_mode)
            write_atomically(path, after.encode(), mode)


def _switched_off(text: str, name: str, value: object) -> str:
    """tomlkit cannot change a file that has something twice. A key without a line is off."""
    try:
        text = _mended(text, name, value)
    except UserError:
        if all(entry.name != name for entry in entries_of(text)):
            raise  # Its line may be among those that cannot be read.
    lines, entries = text.split("\n"), list(entries_of(text))
    for entry in entries:
        if entry.name == name and (entry.value or entry.value is None):
            if sum(other.lines == entry.lines for other in entries) > 1:  # An inline section.
                raise _cannot_change_alone(name)
            for number in entry.lines:  # As a comment, a secret would stay.
                lines[number] = "" if entry.value else f"# {lines[number]}"
    return "\n".join(lines)


def _cannot_change_alone(name: str) -> UserError:
    return UserError(f"{name} cannot be changed alone.", "Run `thanos-voice config edit`.")


def _mended(original: str, name: str, value: object) -> str:
    from tomlkit.exceptions import TOMLKitError

    text = _with_heading_mended(original, name.partition(".")[0])
    values, faults = survey(text)
    mine = [f for f in faults if name in (f.key, f.entry.name) and not f.entry.is_heading]
    may_leave_faults = bool(mine) or text != original or stops_sending(name, value)
    if faults and not may_leave_faults:
        parse_file(original)
    lines = text.split("\n")
    for fault in faults:
        if fault in mine:
            needs_room = value is not None and name not in values and fault is mine[0]
            _take_out(lines, fault, name if needs_room else None)
        elif fault.entry.value is None:
            for number in fault.entry.lines:
                lines[number] = _HIDDEN + lines[number]
    try:
        result = _with_values("\n".join(lines), {name: value}).replace(_HIDDEN, "")
    except TOMLKitError:
        result = None
    if result is None or len(survey(result)[1]) > len(faults) - len(mine):
        parse_file(original)
        raise _cannot_change_alone(name)
    if not may_leave_faults:
        parse_settings(result, "With that change")
    return result


def _with_heading_mended(text: str, section: str) -> str:
    """Correct a heading such as `[vioce]`, `[voice` or `[[voice]]`."""
    lines = text.split("\n")
    for entry, _, _ in survey(text)[1]:
        heading = re.fullmatch(r"\s*\[+\s*\w+(?:\s*\]+)?(\s*#.*)?\s*", lines[entry.lines.start])
        if entry.is_heading and heading and meant_section(entry.name) == section:
            lines[entry.lines.start] = f"[{section}]{heading[1] or ''}"
    return "\n".join(lines)


def _take_out(lines: list[str], fault: Fault, replacement: str | None) -> None:
    """A plain `key = value` makes room for `replacement`. Anything else becomes a comment."""
    entry = fault.entry
    section, _, key = entry.name.rpartition(".")
    plain = re.fullmatch(r"(\s*)([\w-]+)\s*=[^#]*?(\s*#[^\"']*)?", lines[entry.lines.start])
    if plain and len(entry.lines) == 1 and canonical(plain[2]) == key:
        indent, comment = plain[1], plain[3] or ""
        new_section, _, new_key = (replacement or "").partition(".")
        stays = replacement and new_section == section
        lines[entry.lines.start] = f"{indent}{new_key} = 0{comment}" if stays else comment.strip()
    elif plain and entry.value is not None and canonical(plain[2]) == section:
        return  # An inline section, whose other keys must stay. tomlkit changes it.
    else:
        for number in entry.lines:
            lines[number] = f"# {lines[number]}"


def _with_values(text: str, changes: Mapping[str, object]) -> str:
    import tomlkit  # Slow to load, and most commands change nothing.

    document = tomlkit.parse(text)
    for name, value in changes.items():
        *outer, key = name.split(".", 2)
        table: Any = document
        for depth, part in enumerate(outer):
            part = _as_written(part, table)
            if part not in table and value is not None:
                table[part] = tomlkit.inline_table() if depth else tomlkit.table()
            table = table.get(part, {})
            if not isinstance(table, Mapping):
                holder = ".".join(outer[: depth + 1])
                fix = f"Run `thanos-voice config unset {holder}` first."
                raise UserError(f"{holder} holds a value where {name} belongs.", fix)
        key = _as_written(key, table) if len(outer) < 2 else key
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        elif value is not None:
            table[key] = value
        elif key in table:
            del table[key]
            _drop_if_blank(document, outer)
    return tomlkit.dumps(document)


def _drop_if_blank(table: Any, path: list[str]) -> None:
    """Remove the tables along `path` that are left with no key and no comment."""
    from tomlkit.items import AbstractTable  # A table that is written in several places is none.

    if path:
        inner = table[part := _as_written(path[0], table)]
        _drop_if_blank(inner, path[1:])
        is_empty = isinstance(inner, AbstractTable) and not inner
        if is_empty and "#" not in inner.as_string() + inner.trivia.comment:
            del table[part]


def _as_written(key: str, keys: Iterable[str]) -> str:
    return next((written for written in keys if canonical(written) == key), key)
