"""Regular expressions that are compiled after the daemon has started, not before.

Together they would add a third to its start. `text_before` is for their matches.
"""

import re
from collections.abc import Callable
from typing import Any, cast

_uncompiled: list["_Deferred"] = []


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags
        _uncompiled.append(self)

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, attribute)
        return attribute


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Deferred(source, flags))


def cue(pattern: str) -> re.Pattern[str]:
    return deferred(pattern, re.IGNORECASE)


class Replacements:
    """Patterns and what takes their place. Each works on what the one before it left."""

    def __init__(self, *rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> None:
        self._rules = [(deferred(pattern), replacement) for pattern, replacement in rules]

    def apply(self, text: str) -> str:
        for pattern, replacement in self._rules:
            text = pattern.sub(replacement, text)
        return text


def compile_all() -> None:
    while _uncompiled:
        _uncompiled.pop().search("")


def text_before(found: re.Match[str], characters: int) -> str:
    return found.string[max(0, found.start() - characters) : found.start()]
