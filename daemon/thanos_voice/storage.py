"""Files that survive a crash at any moment, and the versioned JSON that state is kept in."""

import contextlib
import fcntl
import logging
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from thanos_voice import paths
from thanos_voice.errors import UserError

MAX_STATE_BYTES = 4 << 20
LOCK_WAIT_SECONDS = 10
ABANDONED_AFTER_SECONDS = 600
PARTIAL_SUFFIX = ".thanos-partial"

log = logging.getLogger(__name__)
T = TypeVar("T", bound=msgspec.Struct)


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Replace `path`, or the file it links to, whole or not at all. Raises OSError."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        partial.replace(target)
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise


def cannot_write(path: Path, error: OSError) -> UserError:
    return UserError(
        f"Cannot write {path}: {error.strerror}.", "Free some space, or make the folder writable."
    )


def sweep_partial_files(folder: Path) -> None:
    """Delete what a killed writer left in `folder`."""
    with contextlib.suppress(OSError):
        for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
            if time.time() - partial.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                partial.unlink()


def read_bounded(path: Path, limit: int) -> bytes:
    """Read a regular file of at most `limit` bytes; a FIFO never blocks. Raises OSError."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(0, "it is not a regular file")
        with open(descriptor, "rb", closefd=False) as file:
            data = file.read(limit + 1)
    finally:
        os.close(descriptor)
    if len(data) > limit:
        raise OSError(0, f"it is larger than {limit:,} bytes")
    return data


def decode_text(data: bytes) -> str:
    """Decode a file as editors save it: UTF-8, or anything with a BOM. Raises UnicodeError."""
    is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return data.decode("utf-16" if is_utf16 else "utf-8-sig")


@contextlib.contextmanager
def locked(name: str, seconds: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Keep other processes out of a short read-change-write. Blocks until they let go."""
    folder = paths.state_dir()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(folder / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise cannot_write(folder, error) from error
    with open(descriptor, "rb") as lock:
        give_up = time.monotonic() + seconds
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > give_up:
                    raise UserError(
                        f"Another thanos-voice command is changing the {name}.",
                        "Let it finish, then try again.",
                    ) from None
                time.sleep(0.02)
        yield


class _Versioned(msgspec.Struct):
    version: int


class StateFile(Generic[T]):
    """One private JSON file in the state folder: a struct's fields beside `"version"`."""

    def __init__(self, name: str, shape: type[T], version: int = 1) -> None:
        self.path = paths.state_dir() / f"{name}.json"
        self._shape = shape
        self._version = version

    def load(self) -> T | None:
        """Return None if there is nothing usable. What is unusable is set aside, not lost."""
        try:
            text = decode_text(read_bounded(self.path, MAX_STATE_BYTES))
            version = msgspec.json.decode(text, type=_Versioned).version
            if version == self._version:
                return msgspec.json.decode(text, type=self._shape)
            self._set_aside(f"v{version}", f"has format version {version}")
        except FileNotFoundError:
            pass
        except OSError as error:
            log.warning("Cannot read %s: %s", self.path, error.strerror)
        except (ValueError, RecursionError):
            self._set_aside("damaged", "is damaged")
        return None

    def save(self, value: T) -> None:
        """Raises UserError if the disk refuses, and leaves the old file as it was."""
        fields = {"version": self._version, **msgspec.to_builtins(value)}
        try:
            write_atomically(self.path, msgspec.json.encode(fields) + b"\n")
        except OSError as error:
            raise cannot_write(self.path, error) from error

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)

    def _set_aside(self, suffix: str, problem: str) -> None:
        kept = self.path.with_name(f"{self.path.name}.{suffix}")
        log.warning("%s %s; keeping it as %s and starting afresh", self.path, problem, kept.name)
        with contextlib.suppress(OSError):
            self.path.replace(kept)
