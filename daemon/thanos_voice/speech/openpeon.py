"""Sound packs in the OpenPeon format, CESP 1. A pack is a stranger's folder, so little is trusted.

A path that leaves the pack has the whole pack refused. Any other fault of one sound costs only that
sound, since published packs have such faults. What the format requires and we never use, such as
`display_name`, may be absent.
"""

import contextlib
import itertools
import json
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.base.storage import read_bounded
from thanos_voice.news import Kind
from thanos_voice.settings.load import read_user_file
from thanos_voice.words.packs import MAX_LINES_IN_A_TIER, MAX_TEXT_CHARACTERS, Sound
from thanos_voice.words.patterns import deferred

MANIFEST = "openpeon.json"
MAX_SOUND_BYTES = 1 << 20
MAX_PACK_BYTES = 50 << 20
MAX_PACK_FILES = 2000  # Also the most that a manifest may name.

# There is none for `stopped`: every sound would claim a result or a request.
CATEGORIES: dict[Kind, str] = {
    "permission": "input.required",
    "question": "input.required",
    "failed": "task.error",
    "died": "task.error",
    "done": "task.complete",
    "session_start": "session.start",
    "session_end": "session.end",
}
RATE_LIMIT = "resource.limit"
# A sound that is listed for several stands, without words, only for the first.
_MEANINGS = (
    ("task.complete",),
    ("input.required",),
    ("task.error", RATE_LIMIT),
    ("session.start",),
    ("session.end",),
)
_SIGNATURES = {
    ".wav": (b"RIFF",),
    # A tag, or a frame of MPEG 1, 2 or 2.5, without or with a checksum.
    ".mp3": (b"ID3", b"\xff\xfb", b"\xff\xfa", b"\xff\xf3", b"\xff\xf2", b"\xff\xe3", b"\xff\xe2"),
    ".ogg": (b"OggS",),
}
_FILE_NAME = deferred(r"[A-Za-z0-9._-]+")
_MEND = "Mend it, or install the pack again."


class _Entry(msgspec.Struct):
    file: str
    label: str | None = None


class _Category(msgspec.Struct):
    sounds: list[_Entry] = []


class _Manifest(msgspec.Struct):
    categories: dict[str, _Category]
    cesp_version: str | float = "1.0"
    display_name: str | None = None
    category_aliases: dict[str, str] | None = None


class SoundPack(NamedTuple):
    title: str
    sounds: dict[str, tuple[Sound, ...]]  # By category.
    left_out: list[str]  # A sentence for each sound that cannot be used.


def read_pack(folder: Path) -> SoundPack:
    """Decodes no sound. Raises UserError."""
    root = os.path.realpath(folder)
    manifest = _read_manifest(root)
    _check_size(root)
    aliases = {old: _key(new) for old, new in (manifest.category_aliases or {}).items()}
    paths: dict[str, dict[str, str]] = {}  # Of each category, with their labels.
    left_out = []
    # A category under its own name goes before one under an alias.
    for name in sorted(manifest.categories, key=lambda name: name in aliases):
        found = {_locate(root, entry.file): entry for entry in manifest.categories[name].sounds}
        category = aliases.get(name, name)
        if category not in (*CATEGORIES.values(), RATE_LIMIT) or paths.get(category):
            continue
        usable = paths[category] = {}
        for path, entry in found.items():
            is_full = len(usable) == MAX_LINES_IN_A_TIER
            if fault := f"{category} has too many sounds" if is_full else _fault(path):
                left_out.append(f"Cannot play {plain(path)[:300]}: {fault}.")
            else:
                usable[path] = plain(entry.label or "")[:MAX_TEXT_CHARACTERS]
    sounds = _sounds(paths, root)
    if not sounds:
        cause = left_out[0] if left_out else f"It needs a category such as {CATEGORIES['done']}."
        raise UserError(f"{root}/{MANIFEST} has no sound to use. {cause}", _MEND)
    return SoundPack(plain(manifest.display_name or "")[:128], sounds, [*dict.fromkeys(left_out)])


def _sounds(paths: dict[str, dict[str, str]], root: str) -> dict[str, tuple[Sound, ...]]:
    sounds: dict[str, tuple[Sound, ...]] = {}
    content = _contents({path for listed in paths.values() for path in listed}, root)
    taken: set[object] = set()
    for alike in _MEANINGS:
        for category in filter(paths.get, alike):
            sounds[category] = tuple(
                Sound(label, path, (), root, content[path] in taken)
                for path, label in _numbered(paths[category])
            )
        taken.update(content[path] for category in alike for path in paths.get(category, ()))
    return sounds


def _contents(paths: set[str], root: str) -> dict[str, object]:
    """A value for each, which a copy or a link shares. Only files of equal size are read."""
    sizes = {path: os.path.getsize(path) for path in paths}
    counts = Counter(sizes.values())
    contents: dict[str, object] = {path: path for path in paths}
    for path in (path for path in paths if counts[sizes[path]] > 1):
        with contextlib.suppress(OSError, ValueError):  # It will not play, so it passes for none.
            contents[path] = zlib.crc32(read_sound(path, root))
    return contents


def _numbered(labels: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The order of lines and taste know a sound by its label, so no two may share one."""
    taken: set[str] = set()
    for path, given in labels.items():
        label, number = given, 1
        while label and label in taken:
            label = f"{given} {(number := number + 1)}"
        taken.add(label)
        yield path, label


def read_sound(path: str, root: str) -> bytes:
    """Raises OSError or ValueError. The file may have been replaced since the manifest was read."""
    if not _is_inside(path, root):
        raise ValueError("it lies outside the pack")
    data, ending = read_bounded(Path(path), MAX_SOUND_BYTES), Path(path).suffix.lower()
    if not data.startswith(_SIGNATURES[ending]):
        raise ValueError(f"it does not begin as a {ending} file does")
    return data


def _read_manifest(root: str) -> _Manifest:
    path = os.path.join(root, MANIFEST)
    if not _is_inside(path, root):
        raise UserError(f"{path} is a link that leaves the pack.", "Copy the file in instead.")
    text = read_user_file(Path(path))
    if text is None:
        raise UserError(f"There is no {plain(path)[:300]}.", "Name a pack's folder, in full.")
    try:
        manifest = msgspec.convert(json.loads(text, object_pairs_hook=_by_key), _Manifest)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        problem = plain(str(error)).replace("`$.", "`")[:200]
        raise UserError(f"{path} is not a valid manifest: {problem}.", _MEND) from None
    version = plain(str(manifest.cesp_version))[:20]
    if version.partition(".")[0] != "1":
        raise UserError(
            f'{path} has cesp_version "{version}", and this release reads version 1.',
            "Upgrade thanos-voice, or choose another pack.",
        )
    if sum(len(category.sounds) for category in manifest.categories.values()) > MAX_PACK_FILES:
        raise UserError(f"{path} names more than {MAX_PACK_FILES:,} sounds.", "Remove some.")
    return manifest


def _by_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {_key(name): value for name, value in pairs}


def _key(name: str) -> str:
    return name.strip().lower()


def _check_size(root: str) -> None:
    fix = "Remove the files that the pack does not use."
    found = (
        os.path.join(folder, name)
        for folder, folders, files in os.walk(root)
        for name in _without_git(folders) + files
    )
    paths = list(itertools.islice(found, MAX_PACK_FILES + 1))
    if len(paths) > MAX_PACK_FILES:
        raise UserError(f"{root} holds more than {MAX_PACK_FILES:,} files.", fix)
    size = sum(os.lstat(path).st_size for path in paths if os.path.isfile(path))
    if size > MAX_PACK_BYTES:
        raise UserError(f"{root} is larger than the format's limit of 50 MB.", fix)


def _without_git(folders: list[str]) -> list[str]:
    """In place, so that the walk skips it. A clone's history is no part of the pack."""
    folders[:] = [name for name in folders if name != ".git"]
    return folders


def _locate(root: str, file: str) -> str:
    file = file.strip()
    if file.isprintable() and _is_encodable(file):
        path = os.path.normpath(os.path.join(root, file))
        # Packs that were converted from peon-ping's own format give only the file's name.
        if "/" not in file and not os.path.lexists(path):
            path = os.path.join(root, "sounds", file)
        is_relative = not os.path.isabs(file) and ".." not in re.split(r"[/\\]", file)
        if is_relative and _is_inside(path, root):
            return path
    raise UserError(
        f'{root}/{MANIFEST}: "{plain(file)[:200]}" is not a path inside the pack.',
        "Copy the sound into the pack, and give its path from the pack's folder.",
    )


def _is_encodable(file: str) -> bool:
    encoding = sys.getfilesystemencoding()
    return file.encode(encoding, "replace").decode(encoding) == file


def _is_inside(path: str, root: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)


def _fault(path: str) -> str | None:
    if not _FILE_NAME.fullmatch(os.path.basename(path)):
        return "its name may hold only the letters a to z, digits, dots, hyphens and underscores"
    if Path(path).suffix.lower() not in _SIGNATURES:
        return f"its name does not end in one of {', '.join(_SIGNATURES)}"
    if not os.path.isfile(path):
        return "there is no such file"
    if os.path.getsize(path) > MAX_SOUND_BYTES:
        return "it is larger than the format's limit of 1 MB"
    return None
