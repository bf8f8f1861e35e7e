"""One planned change to a file that belongs to a host, and what is remembered to undo it."""

import contextlib
import difflib
import hashlib
import json
import os
import re
import stat
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from thanos_voice.base import paths, storage
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.command import is_hook_command
from thanos_voice.hosts.installing.json_text import STRING, STRING_OR_COMMENT

MAX_FILE_BYTES = 4 << 20
BACKUPS_PER_FILE = 10
NEW_FILE_MODE = 0o600

# Names, versions and timeouts are passed over.
_VALUE = re.compile(
    rf'"(?:timeout\w*|version)"\s*:\s*\d+|{STRING}(?=\s*:)|(?P<value>{STRING_OR_COMMENT}|\d[\d.]*)'
)


class Origin(msgspec.Struct, frozen=True):
    """What a file cannot tell about its state before `install`, once our entries are in it."""

    created: tuple[str, ...] = ()  # The file and its folders, if they were new; deepest first.
    blank: str | None = None  # The text of a file that held only white space.
    empty: dict[str, str] = {}  # "/hooks/Stop" → the inside of a container that had no items.
    lacked_version: bool = False


class _Origins(msgspec.Struct, frozen=True):
    files: dict[str, Origin] = {}


def read_text(path: Path) -> str | None:
    """None if there is no file. Bytes that are not UTF-8 survive a round trip."""
    with storage.cannot(f"read {path}", "Make it a file that you can read."):
        try:
            return storage.read_bounded(path, MAX_FILE_BYTES).decode(errors="surrogateescape")
        except FileNotFoundError:
            return None


def origin_of(path: Path) -> Origin:
    return installed_files().get(str(path), Origin())


def installed_files() -> dict[str, Origin]:
    """Every file that `install` has changed and `uninstall` has not."""
    return (_origins().load() or _Origins()).files


def missing_parts(path: Path) -> tuple[str, ...]:
    """The file and the folders that writing to `path` would create."""
    target = Path(os.path.realpath(path))
    return tuple(str(part) for part in (target, *target.parents) if not os.path.lexists(part))


def backup_folder() -> Path:
    return paths.state_dir() / "backups"


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None = field(repr=False)  # None stands for no file, in both.
    after: str | None = field(repr=False)
    origin: Origin | None = None  # To remember; None when our entries are leaving.
    warning: str = ""  # A consequence that the user should hear of.

    def diff(self) -> str:
        """A unified diff without context, since settings often hold keys."""
        before, after = self.before or "", self.after or ""
        if self.path.suffix == ".json":  # A plugin is all ours.
            before, after = _hide_kept_values(before, after), _hide_kept_values(after, before)
        lines = difflib.unified_diff(
            _lines(before),
            _lines(after),
            os.devnull if self.before is None else str(self.path),
            os.devnull if self.after is None else str(self.path),
            n=0,
            lineterm="",
        )
        return "".join(f"{line}\n" for line in lines).encode(errors="replace").decode()

    def apply(self) -> None:
        try:
            with storage.locked("hosts"):
                self._check_unchanged()
                self._check_writable()
                self._back_up()
                if self.origin is not None:
                    _remember(self.path, self.origin)
                self._check_unchanged()  # Again, since the host takes no lock of ours.
                self._write()
                if self.origin is None:
                    with contextlib.suppress(OSError, UserError):  # A stale record does no harm.
                        _remember(self.path, None)
        except OSError as error:
            raise UserError(
                f"Cannot change {self.path}: {error.strerror}"
                f" ({Path(error.filename or self.path).parent}).",
                "Free some space, or make that folder writable.",
            ) from error

    def _check_unchanged(self) -> None:
        if read_text(self.path) != self.before:
            raise UserError(
                f"{self.path} has just been changed by something else, and was left as it is.",
                "Run the command again.",
            )

    def _check_writable(self) -> None:
        # Replacing needs only the folder's permission, which would overrule the file's.
        if self.before is not None and not os.access(self.path, os.W_OK):
            raise UserError(
                f"{self.path} is read-only, and was left as it is.",
                "Make it writable. If a tool generates it, give that tool the change which "
                "--dry-run shows.",
            )

    def _back_up(self) -> None:
        if self.before is None:
            return
        place = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:8]
        folder = backup_folder() / f"{self.path.parent.name.lstrip('.')}-{place}"
        name = f"{self.path.name}.{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.bak"
        storage.write_atomically(folder / name, self.before.encode(errors="surrogateescape"))
        # The oldest stays: it is the file as it was before we ever touched it.
        for old in sorted(folder.glob("*.bak"))[1 : 1 - BACKUPS_PER_FILE]:
            old.unlink()

    def _write(self) -> None:
        if self.after is None:
            created = origin_of(self.path).created
            target = os.path.realpath(self.path)
            os.unlink(target if target in created else self.path)
            for folder in created[1:]:
                with contextlib.suppress(OSError):  # The host has put files there since.
                    os.rmdir(folder)
            return
        old = None if self.before is None else self.path.stat()
        mode = stat.S_IMODE(old.st_mode) if old else NEW_FILE_MODE
        storage.write_atomically(self.path, self.after.encode(errors="surrogateescape"), mode)
        if old:
            with contextlib.suppress(OSError):
                os.chown(self.path, old.st_uid, old.st_gid)


def _origins() -> storage.StateFile[_Origins]:
    return storage.StateFile("hosts", _Origins)


def _remember(path: Path, origin: Origin | None) -> None:
    files = {name: kept for name, kept in (installed_files() | {str(path): origin}).items() if kept}
    if files:
        _origins().save(_Origins(files))
    else:
        _origins().delete()


def _lines(text: str) -> list[str]:
    return re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")) if text else []


def _hide_kept_values(text: str, other: str) -> str:
    """Other people's values would show where they share a line with a change."""
    kept = {found["value"] for found in _VALUE.finditer(other)}

    def hide(found: re.Match[str]) -> str:
        value = found["value"]
        if not value or value not in kept or _is_ours(value):
            return found[0]
        if value.startswith("/*"):
            return "/* …" + "\n" * value.count("\n") + " */"
        return "// …" if value.startswith("//") else '"…"' if value.startswith('"') else "…"

    return _VALUE.sub(hide, text)


def _is_ours(value: str) -> bool:
    if value in ('"command"', f'"{paths.NAME}"'):
        return True
    with contextlib.suppress(ValueError):
        return value.startswith('"') and is_hook_command(json.loads(value))
    return False
