"""An invalid config.toml, read a statement at a time: what is valid, and where the rest is."""

import contextlib
import re
import shlex
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import closest
from thanos_voice.settings import parse
from thanos_voice.settings.parse import KEYS, SECTIONS, canonical, checked
from thanos_voice.settings.schema import FORMAT_VERSION

MAX_STATEMENT_LINES = 200

_NAME = re.compile(r"\w[\w.-]*")
_STATEMENT_START = re.compile(r"""\s*(\[+\s*\w|[\w."'-]+\s*=)""")


class Entry(NamedTuple):
    """One setting, or a heading that is at fault."""

    name: str  # As written, such as "voice.volum".
    value: Any  # None if it is not TOML.
    lines: range
    is_heading: bool = False


class Fault(NamedTuple):
    entry: Entry
    key: str | None  # The setting that was probably meant.
    value: Any  # For that setting, if it is a valid one. Otherwise None.


def survey(text: str) -> tuple[dict[str, Any], list[Fault]]:
    """The valid settings by key, and the faults."""
    entries = list(entries_of(text))
    counts = Counter(entry.name for entry in entries)
    values: dict[str, Any] = {}
    faults = []
    for entry in entries:
        key, value = None if entry.is_heading else meant_key(entry.name), None
        with contextlib.suppress(UserError):
            value = checked(key, entry.value) if key else None
        if entry.name == key and isinstance(value, dict):
            values[key] = values.get(key, {}) | value
        elif entry.name == key and value is not None and counts[key] == 1:
            values[key] = value
        elif (entry.name, entry.value) != ("version", FORMAT_VERSION):
            faults.append(Fault(entry, key, value if counts[key or ""] < 2 else None))
    return values, faults


def meant_key(name: str) -> str | None:
    """The setting that `name` is, or is a misspelling of, or that stands in the wrong section."""
    if name in KEYS:
        return name
    section, _, key = name.rpartition(".")
    section = meant_section(section)
    nearby = [known.partition(".")[2] for known in KEYS if known.startswith(f"{section}.")]
    if close := closest(key, nearby):
        return f"{section}.{close}"
    elsewhere = [known for known in KEYS if known.endswith(f".{key}")]
    is_ambiguous = len(elsewhere) != 1 or key == "enabled"  # People try that one in any section.
    return None if is_ambiguous else elsewhere[0]


def meant_section(name: str) -> str:
    return closest(name, SECTIONS) or name


def repair_command(text: str) -> str:
    faults = survey(text)[1]
    if len(faults) != 1 or faults[0].entry.is_heading:
        return "thanos-voice config edit"
    entry, key, value = faults[0]
    if key is None:
        is_named = entry.value is not None and _NAME.fullmatch(entry.name[:61])
        return f"thanos-voice config {f'unset {entry.name[:60]}' if is_named else 'edit'}"
    written = text.split("\n")[entry.lines.start].partition("=")[2].partition("#")[0].strip()
    if parse.DECIMAL_COMMA.fullmatch(written):
        with contextlib.suppress(UserError):
            value = checked(key, float(written.replace(",", ".")))
    if parse.may_hold_secret(key) or not isinstance(value, str | int | float):
        return f"thanos-voice config set {key} VALUE"
    shown = str(value).lower() if isinstance(value, bool) else shlex.quote(str(value))
    return f"thanos-voice config set {key} {shown}"


def entries_of(text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    heading: list[str] = []
    start = 0
    while start < len(lines):
        document, end = _statement(lines, start)
        span, line = range(start, end), lines[start].strip()
        start = end
        found = _NAME.search(line)
        words = found[0].split(".") if found else [""]
        if line.startswith("[") and "=" not in line.partition("]")[0]:
            heading = words if document is None else _heading(document)
            is_array = line.startswith("[[")  # No setting is a list of tables.
            if document is None or is_array or canonical(heading[0]) not in SECTIONS:
                yield Entry(canonical(heading[0]), document, span, is_heading=True)
        elif document is None:
            yield Entry(".".join(map(canonical, [*heading, *words][:2])), None, span)
        elif document:
            for name in reversed(heading):
                document = {name: document}
            [(section, table)] = document.items()
            if isinstance(table, dict):
                for key, value in table.items():
                    yield Entry(f"{canonical(section)}.{canonical(key)}", value, span)
            else:
                yield Entry(canonical(section), table, span)


def _statement(lines: list[str], start: int) -> tuple[dict[str, Any] | None, int]:
    """What the statement at `start` says, if it is TOML, and the line after it."""
    last = min(start + MAX_STATEMENT_LINES, len(lines))
    for end in range(start + 1, last + 1):
        try:
            return tomllib.loads("\n".join(lines[start:end]) + "\n"), end
        except (ValueError, RecursionError) as error:
            if "at end of document" not in str(error):
                break
    end = start + 1
    value = lines[start].partition("=")[2]
    if value.count("[") > value.count("]") or value.count("{") > value.count("}"):
        while end < last and not _STATEMENT_START.match(lines[end]):
            end += 1
    return None, end


def _heading(document: Any) -> list[str]:
    if not (isinstance(document, dict) and document):
        return []
    [(name, inner)] = document.items()
    return [name, *_heading(inner)]
