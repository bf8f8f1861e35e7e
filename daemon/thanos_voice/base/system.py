"""Which operating system this is. Nothing else in the package looks at `sys.platform`.

Ask at the moment of use, not at import: tests run the whole daemon as a Mac by setting `NAME`.
"""

import os
import sys
from pathlib import Path

NAME: str = sys.platform

_PROTECTED_IN_HOME = (
    "Desktop",
    "Documents",
    "Downloads",
    "Library/CloudStorage",
    "Library/Mobile Documents",
)
LIB_SYSTEM = "/usr/lib/libSystem.B.dylib"
_MAX_PROGRAM_BYTES = 4096  # The most that proc_pidpath accepts.
_M_ARENA_MAX = -8
_MAX_LINE_BYTES = 4096


def is_macos() -> bool:
    return NAME == "darwin"


def processor() -> str:
    return os.uname().machine


def is_protected(path: str | Path) -> bool:
    """Whether macOS would hold a service that touches `path` until the user answers a prompt.

    Judged by the text of the path alone, since even looking it up can raise the prompt.
    """
    if not is_macos():
        return False
    folders = ["/Volumes", *(Path.home() / name for name in _PROTECTED_IN_HOME)]
    inside = f"{os.path.normpath(path)}/".casefold()
    return any(inside.startswith(f"{folder}/".casefold()) for folder in folders)


def read_proc(name: str) -> bytes:
    """A one-line file of Linux's /proc. Each event reads several, and `open` doubles the cost."""
    file = os.open(f"/proc/{name}", os.O_RDONLY)
    try:
        return os.read(file, _MAX_LINE_BYTES)
    finally:
        os.close(file)


def program_of(pid: int) -> str:
    """What a process runs: a path on macOS, a short name on Linux. Empty if there is no telling."""
    try:
        if not is_macos():
            return os.fsdecode(read_proc(f"{pid}/comm")).removesuffix("\n")
        import ctypes

        path = ctypes.create_string_buffer(_MAX_PROGRAM_BYTES)
        ctypes.CDLL(LIB_SYSTEM).proc_pidpath(pid, path, _MAX_PROGRAM_BYTES)
        return os.fsdecode(path.value)
    except OSError:
        return ""


def use_one_heap() -> None:
    """Call before any thread starts. glibc would give each a heap that it cannot fully release."""
    import ctypes

    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """glibc keeps what was freed, such as the audio of stand-in voices, until it is asked."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
