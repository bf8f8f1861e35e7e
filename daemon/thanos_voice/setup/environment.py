"""Whether this copy of the package will still be there tomorrow."""

import re
import sys
from pathlib import Path

from thanos_voice.errors import UserError

_UV_CACHE_BUCKET = re.compile(r"(archive|builds|environments)-v\d+")


def refuse_temporary_environment() -> None:
    for place in (Path(sys.prefix), Path(__file__)):
        if maker := _temporary_maker(place.resolve()):
            raise UserError(
                f"This copy runs from a temporary environment made by {maker}. Hooks and a "
                "service that point into it would stop working when it is cleaned away.",
                "Install it for good with `uv tool install` and the clone's path or git URL, "
                "then run `thanos-voice install`.",
            )


def _temporary_maker(place: Path) -> str | None:
    for folder in place.parents:
        # Both tools tag their caches, which may be anywhere. Ordinary environments of uv's are
        # tagged too, so the tag alone says nothing.
        if (folder / "CACHEDIR.TAG").is_file():
            if _UV_CACHE_BUCKET.fullmatch(place.relative_to(folder).parts[0]):
                return "`uvx` or `uv run --with`"
            if b"pipx" in _tag(folder):
                return "`pipx run`"
    return None


def _tag(folder: Path) -> bytes:
    try:
        return (folder / "CACHEDIR.TAG").read_bytes()
    except OSError:
        return b""
