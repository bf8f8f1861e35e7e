"""From a session's folder to its project: the name to say, and whether it is muted."""

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from thanos_voice.base import system
from thanos_voice.base.plain import plain
from thanos_voice.base.storage import read_bounded
from thanos_voice.events import LOCAL_VOICE, Event
from thanos_voice.hosts import HOSTS
from thanos_voice.intake.project_keys import KeyMatcher, comparable
from thanos_voice.settings.announce import ProjectSettings
from thanos_voice.settings.project_voices import is_cloud_voice

MAX_NAME_CHARACTERS = 80
MAX_GIT_FILE_BYTES = 8192
MAX_DEPTH = 64
MAX_LINKS = 32
MAX_REMEMBERED = 128

_WORKTREES = [".worktrees", *(host.worktrees for host in HOSTS.values() if host.worktrees)]


class Place(NamedTuple):
    folder: str  # With links resolved.
    repository: str  # The main work tree, or else the folder.
    worktree: str = ""  # Its folder's name, unless it is the main one.
    branch: str | None = None  # Empty on none, and None if we could look into no repository.


_GONE = Place("", "")


def place_by_name(folder: str) -> Place:
    """For a folder that we must not or cannot look at."""
    splits = (folder.partition(f"/{name}/") for name in _WORKTREES)
    repository, _, inside = min(splits, key=lambda split: len(split[0]))
    return Place(folder, repository, inside.partition("/")[0])


def find_place(folder: str, known: Place | None = None) -> Place:
    """Reads the disk, and may block as long as a network mount does."""
    if not os.path.isabs(folder):
        return place_by_name(folder)
    real, home = _resolved(folder), _resolved(Path.home())
    if _is_protected(real):
        return place_by_name(str(real))
    if known and not os.path.isdir(real):  # An agent may remove its own worktree.
        return known._replace(folder=str(real)) if known.folder == folder else known
    for candidate in [real, *real.parents][:MAX_DEPTH]:
        # A repository of dotfiles in the home folder is not every project's repository.
        if candidate == home:
            break
        git = _resolved(candidate / ".git")
        if _is_protected(git) or os.path.isdir(git):
            return Place(str(real), str(candidate), branch=_branch(git))
        if os.path.isfile(git):
            return _linked_place(real, candidate)
    return place_by_name(folder)._replace(folder=str(real))


def is_place_of(event: Event, place: Place) -> bool:
    """Whether its folder is still the repository and the worktree that it was labelled with."""
    return (event.repository, event.worktree) == (place.repository, as_name(place.worktree))


def unchanged_places(events: Sequence[Event]) -> dict[str, Place]:
    """By folder, those that are still what they were for one of these events. Reads the disk."""
    places = {folder: find_place(folder, known=_GONE) for folder in {e.folder for e in events}}
    return {
        event.folder: place
        for event in events
        if is_place_of(event, place := places[event.folder])
        # Outside a repository, nothing tells whether a link still leads to the same folder.
        and (place.branch is not None or place.folder == event.folder)
    }


def _resolved(path: str | Path, is_protected: Callable[[Path], bool] | None = None) -> Path:
    """Like `realpath`, but what lies in a folder that macOS protects is taken as written."""
    if not system.is_macos():
        return Path(os.path.realpath(path))
    is_protected = is_protected or _is_protected
    real, ahead, links = Path("/"), list(Path(path).parts), 0
    while ahead:
        step = Path(os.path.normpath(real / ahead.pop(0)))
        if links < MAX_LINKS and not is_protected(step):
            with contextlib.suppress(OSError):  # It is no link.
                ahead[:0], links = step.readlink().parts, links + 1
                continue
        real = step
    return real


def _is_protected(path: Path) -> bool:
    return system.is_macos() and system.is_protected(Path.home() / _from_home(path))


def _from_home(path: Path) -> Path:
    """Relative, if it lies in the home folder, which may itself be reached through a link."""
    home = _resolved(Path.home(), system.is_protected)
    return path.relative_to(home) if path.is_relative_to(home) else path


def _linked_place(folder: Path, work_tree: Path) -> Place:
    """For a work tree whose `.git` is a file."""
    try:
        link = os.fsdecode(read_bounded(work_tree / ".git", MAX_GIT_FILE_BYTES))
    except OSError:
        return Place(str(folder), str(work_tree))
    git_folder = Path(os.path.normpath(work_tree / link.removeprefix("gitdir:").strip()))
    if git_folder.parent.name != "worktrees":  # A submodule is a repository of its own.
        return Place(str(folder), str(work_tree), branch=_branch(git_folder))
    shared = git_folder.parent.parent
    main = str(shared.parent) if shared.name.startswith(".") else str(shared).removesuffix(".git")
    return Place(str(folder), main, work_tree.name, _branch(git_folder))


def _branch(git_folder: Path) -> str | None:
    try:
        head = _resolved(git_folder / "HEAD")
        if _is_protected(head):
            return None
        text = read_bounded(head, MAX_GIT_FILE_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return None
    branch = text.partition("ref: refs/heads/")[2].strip()
    return "" if branch == ".invalid" else branch  # A reftable repository keeps it elsewhere.


class _Labels(NamedTuple):
    project: str
    worktree: str
    branch: str
    pack_entry: str | None
    voice_entry: str | None
    is_muted: bool


class Projects:
    def __init__(self, settings: ProjectSettings) -> None:
        self._muted = [form for entry in settings.muted for form in _forms(entry)]
        self._names = _by_form(settings.names)
        self._packs = _by_form({entry: entry for entry in settings.packs})
        self._voices = _by_form({entry: entry for entry in settings.voices})
        local = (entry for entry, value in settings.voices.items() if not is_cloud_voice(value))
        self._local_voices = _by_form({entry: entry for entry in local})
        self._labels_of = functools.lru_cache(MAX_REMEMBERED)(self._find_labels)

    def label(self, event: Event, place: Place) -> Event:
        labels = self._labels_of(event.folder, place, event.given_name, event.remote)
        preferences = msgspec.structs.replace(
            event.preferences,
            pack_entry=labels.pack_entry,
            voice_entry=labels.voice_entry,
            is_project_muted=labels.is_muted,
        )
        return msgspec.structs.replace(
            event,
            project=labels.project,
            repository=place.repository,
            worktree=labels.worktree,
            branch=labels.branch,
            preferences=preferences,
        )

    def restrict(self, event: Event, also_in: Place | None) -> Event:
        """For a folder that has changed, or has not been looked at since a restart.

        An entry that fits it applies. One that seems to fit no longer lifts nothing, since the
        folder may lie behind a link.
        """
        place = Place(event.folder, event.repository or event.project, event.worktree)
        found = self._labels_of(event.folder, place, event.given_name, event.remote)
        by_name = self._labels_of(event.folder, place, event.project, event.remote)
        fitting = [found, by_name]
        if also_in:
            fitting.append(self._labels_of(event.folder, also_in, event.given_name, event.remote))
        known = event.preferences
        others = {labels.voice_entry for labels in fitting} - {None, known.voice_entry}
        needs_voice = others and known.voice_entry not in self._local_voices.values()
        preferences = msgspec.structs.replace(
            known,
            is_project_muted=known.is_project_muted or any(labels.is_muted for labels in fitting),
            voice_entry=LOCAL_VOICE if needs_voice else known.voice_entry,
        )
        has_own_name = event.project == as_name(PurePosixPath(place.repository).name)
        project = found.project if has_own_name else event.project
        return msgspec.structs.replace(event, project=project, preferences=preferences)

    def _find_labels(self, folder: str, place: Place, given_name: str, is_remote: bool) -> _Labels:
        keys = KeyMatcher((folder, place.folder), place.repository, place.worktree)
        keys.names += filter(None, [given_name])
        if not is_remote and _is_protected(Path(place.folder)):
            # Unable to look for the repository, we take any folder on the way for it.
            keys.names += _from_home(Path(place.folder)).parts[1:]
        name = keys.by_worktree(self._names)
        name = keys.closest(self._names) if name is None else name
        keys.names += filter(None, [name])  # It is the one that the user hears.
        # Any key that may mean to keep this project's words local goes before a cloud voice.
        local = keys.closest(self._local_voices) or keys.by_worktree(self._local_voices)
        own_name = PurePosixPath(place.repository).name
        return _Labels(
            project=as_name(given_name or (own_name if name is None else name)),
            worktree=as_name(place.worktree),
            branch=as_name(place.branch or ""),
            pack_entry=keys.closest(self._packs),
            voice_entry=local or keys.closest(self._voices),
            is_muted=any(map(keys.fits, self._muted)),
        )


def as_name(text: str) -> str:
    return plain(text)[:MAX_NAME_CHARACTERS]


def expanded(entry: str) -> str:
    """With `~` and variables filled in."""
    entry = entry.strip().replace("\0", "")
    return os.path.expandvars(os.path.expanduser(entry))


def is_same_entry(one: str, other: str) -> bool:
    """As "Shop" and "shop" are, and "~/clients" and "~/clients/"."""
    ours, theirs = ({f if "/" in f else f.casefold() for f in _forms(e)} for e in (one, other))
    return not ours.isdisjoint(theirs)


def _by_form(table: dict[str, str]) -> dict[str, str]:
    """Of two entries for the same folder, the first holds."""
    found: dict[str, str] = {}
    for entry, value in table.items():
        for form in _forms(entry):
            found.setdefault(form, value)
    return found


def _forms(entry: str) -> set[str]:
    """A setting names a project, or a folder by any of its paths."""
    entry = expanded(entry)
    if not entry.startswith("/"):
        return {comparable(os.path.normpath(entry))} - {"."}
    return {comparable(str(path)) for path in (os.path.normpath(entry), _resolved(entry))}
