"""Takes on disk: WAV files named by their recipe's SHA-256. Every method blocks."""

import contextlib
import os
import re
import struct
import zlib
from collections.abc import Collection
from pathlib import Path

from thanos_voice.sound.clip import SAMPLE_BYTES, Clip
from thanos_voice.storage import read_bounded, sweep_partial_files, write_atomically

FORMAT_VERSION = 1
MAX_FILE_BYTES = 16 << 20

# A plain WAV header, with a "tvcf" chunk of our own that holds the version and a CRC-32.
_HEADER = struct.Struct("<4sI4s 4sIHHIIHH 4sIII 4sI")
_RATE_FIELD = 7
_NAME = re.compile(r"([0-9a-f]{64})\.wav")


class CacheFull(Exception):
    """The takes in use already fill the limit."""


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, key: str) -> Clip | None:
        """None if it is absent or damaged."""
        try:
            data = read_bounded(self._path(key), MAX_FILE_BYTES)
            clip = Clip(data[_HEADER.size :], _HEADER.unpack_from(data)[_RATE_FIELD])
            return clip if clip.pcm and data.startswith(_header(clip)) else None
        except (OSError, struct.error):
            return None

    def save(self, key: str, clip: Clip, limit: int, in_use: Collection[str]) -> None:
        """Raises OSError or CacheFull."""
        data = _header(clip) + clip.pcm
        if self.trim(limit - len(data), in_use) > limit - len(data):
            raise CacheFull
        write_atomically(self._path(key), data)

    def trim(self, limit: int, in_use: Collection[str]) -> int:
        """Delete the oldest takes not in use, down to `limit` bytes. Returns the size left."""
        files = self.files()
        size = sum(status.st_size for status in files.values())
        for key in sorted(files.keys() - in_use, key=lambda key: files[key].st_mtime):
            if size <= limit:
                break
            with contextlib.suppress(OSError):
                self._path(key).unlink()
                size -= files[key].st_size
        return size

    def tidy(self, limit: int, in_use: Collection[str]) -> set[str]:
        """Hold the limit, even one just lowered. Returns the keys that remain."""
        sweep_partial_files(self.folder)
        if self.trim(limit, in_use) > limit:
            self.trim(limit, ())
        return set(self.files())

    def files(self) -> dict[str, os.stat_result]:
        found = {}
        with contextlib.suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if name := _NAME.fullmatch(entry.name):
                    with contextlib.suppress(OSError):
                        found[name[1]] = entry.stat()
        return found

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.wav"


def _header(clip: Clip) -> bytes:
    size = len(clip.pcm)
    return _HEADER.pack(
        *(b"RIFF", _HEADER.size - 8 + size, b"WAVE"),
        *(b"fmt ", 16, 1, 1, clip.rate, clip.rate * SAMPLE_BYTES, SAMPLE_BYTES, 16),
        *(b"tvcf", 8, FORMAT_VERSION, zlib.crc32(clip.pcm)),
        *(b"data", size),
    )
