"""Finding a program that the settings name, with a service's bare PATH in mind."""

import os
import shutil
from collections.abc import Sequence

from thanos_voice.readiness.failures import SourceError
from thanos_voice.words.plain import plain


def resolve(argv: Sequence[str], setting: str, path: str | None = None) -> list[str]:
    """Expand `~` in each word, and give the program's full path. Raises SourceError."""
    if any("\0" in word for word in argv):
        raise SourceError(f"{setting} holds a null character.", "Remove it.")
    program, *arguments = (os.path.expanduser(word) for word in argv)
    if found := shutil.which(program, path=path):
        return [found, *arguments]
    if os.sep in program and os.path.exists(program):
        raise SourceError(
            f"The program in {setting}, {plain(program)[:200]}, is not an executable file.",
            "Make it one with `chmod +x`, or put its interpreter first in the list.",
        )
    if " " in program and not arguments:  # Not shown: the rest of a command line may be a secret.
        raise SourceError(
            f"The program in {setting} was not found.",
            'No shell splits it, so list each word: ["/full/path/to/program", "argument"].',
        )
    raise SourceError(
        f"The program in {setting}, {plain(program)[:200]}, was not found.",
        "Give its full path: a service has a bare PATH, which may lack your shell's folders.",
    )
