"""Telling a model's file from another that has taken its name."""

import os
from pathlib import Path

Stamp = tuple[str, int, int] | None


def stamp(path: Path | str) -> Stamp:
    try:
        file = os.stat(path)
    except OSError:
        return None
    return os.path.realpath(path), file.st_size, file.st_mtime_ns
