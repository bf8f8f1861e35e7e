"""Which keys under [projects] fit an agent, and which of them is closest to it."""

import unicodedata
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import PurePosixPath

from thanos_voice.base import system


class KeyMatcher:
    """Keys must be `comparable`. `paths` all lead to the agent's folder."""

    def __init__(self, paths: Sequence[str], repository: str, worktree: str) -> None:
        own_name = PurePosixPath(repository).name
        self.names = [own_name]
        self._worktree = worktree
        self._folders = [comparable(path).split("/") for path in (*paths, repository)]
        tops = comparable(own_name), comparable(worktree or own_name)
        self._above = [[*takewhile(lambda p: p not in tops, parts)] for parts in self._folders[:-1]]
        self._above.append(self._folders[-1][:-1])

    def fits(self, key: str) -> bool:
        if "/" in key:
            return _depth(key, self._folders) > 0
        return any(_fits(_composed(name).casefold(), key.casefold()) for name in self.names)

    def closest(self, table: Mapping[str, str]) -> str | None:
        fitting = [*filter(self.fits, table)]
        return table[min(fitting, key=self._rank)] if fitting else None

    def by_worktree(self, table: Mapping[str, str]) -> str | None:
        name = _composed(self._worktree).casefold()
        return next((value for key, value in table.items() if key.casefold() == name), None)

    def _rank(self, key: str) -> tuple[bool, bool, int, int]:
        is_above = _depth(key, self._above) > 0
        return "*" in key, is_above, -_depth(key, self._folders), -len(key)


def comparable(path: str) -> str:
    """A Mac's disk ignores letter case."""
    return _composed(path).casefold() if system.is_macos() else _composed(path)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _depth(key: str, folders: Sequence[list[str]]) -> int:
    """That of the folder which the key names, or 0. A relative key may start at any depth."""
    if "/" not in key:
        return 0
    if key == "/":
        return 1
    parts = key.split("/")
    ends = (
        start + len(parts)
        for folder in folders
        for start in range(len(folder) - len(parts) + 1)
        if (parts[0] or not start) and all(map(_fits, folder[start:], parts))
    )
    return max(ends, default=0)


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)  # A folder may be called "[id]".
