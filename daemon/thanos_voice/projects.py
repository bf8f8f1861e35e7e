"""From a session's folder to its project: the name to say, and whether it is muted."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from thanos_voice.events import Event
from thanos_voice.settings.announce import ProjectSettings
from thanos_voice.storage import read_bounded
from thanos_voice.words.plain import plain

MAX_NAME_CHARACTERS = 80
MAX_GIT_FILE_BYTES = 8192
MAX_DEPTH = 64


class Place(NamedTuple):
    folder: str  # With links resolved.
    repository: str  # The main work tree, or else the folder.


def place_by_name(folder: str) -> Place:
    """For a folder that we must not or cannot look at."""
    return Place(folder, re.split(r"/\.(?:claude/|codex/)?worktrees/", folder)[0])


def find_place(folder: str) -> Place:
    """Reads the disk, and may block as long as a network mount does."""
    if not os.path.isabs(folder):
        return place_by_name(folder)
    real = Path(os.path.realpath(folder))
    for candidate in [real, *real.parents][:MAX_DEPTH]:
        # A repository of dotfiles in the home folder is not every project's repository.
        if candidate == Path(os.path.realpath(Path.home())):
            break
        if os.path.isdir(candidate / ".git"):
            return Place(str(real), str(candidate))
        if os.path.isfile(candidate / ".git"):
            return Place(str(real), _main_work_tree(candidate))
    return Place(str(real), place_by_name(folder).repository)


def _main_work_tree(work_tree: Path) -> str:
    try:
        link = os.fsdecode(read_bounded(work_tree / ".git", MAX_GIT_FILE_BYTES))
    except OSError:
        return str(work_tree)
    git_folder = Path(os.path.normpath(work_tree / link.removeprefix("gitdir:").strip()))
    if git_folder.parent.name != "worktrees":  # A submodule is a repository of its own.
        return str(work_tree)
    shared = git_folder.parent.parent
    return str(shared.parent) if shared.name.startswith(".") else str(shared).removesuffix(".git")


class Projects:
    def __init__(self, settings: ProjectSettings) -> None:
        self._muted = [form for entry in settings.muted for form in _forms(entry)]
        names = [(form, name) for entry, name in settings.names.items() for form in _forms(entry)]
        self._names = sorted(names, key=lambda entry: -len(entry[0]))

    def label(self, event: Event, place: Place) -> Event:
        folders = (event.folder, *place)
        own_name = PurePosixPath(place.repository).name

        def covers(entry: str) -> bool:
            if not entry.startswith("/"):
                return entry.casefold() == own_name.casefold()
            return any(f"{folder}/".startswith(f"{entry.rstrip('/')}/") for folder in folders)

        name = next((name for entry, name in self._names if covers(entry)), own_name)
        preferences = event.preferences
        if any(map(covers, self._muted)):
            preferences = msgspec.structs.replace(preferences, muted=True)
        project = plain(name)[:MAX_NAME_CHARACTERS]
        return msgspec.structs.replace(event, project=project, preferences=preferences)


def _forms(entry: str) -> set[str]:
    """A setting names a project, or a folder by any of its paths."""
    entry = os.path.expanduser(plain(entry)) if entry.strip().startswith("~") else entry.strip()
    if not entry.startswith("/") or "\0" in entry:
        return {entry.rstrip("/")} - {""}
    return {os.path.normpath(entry), os.path.realpath(entry)}
