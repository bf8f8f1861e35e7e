"""What a host's folder holds. Each program imports only the parts that it needs.

__init__.py     `HOST`, which every command may import, so it imports nothing else
adapter.py      `read(payload, env)`, which is pure and gives the fields of an Event, and
                `is_sender(payload, env)` if the host runs Claude Code's hooks
installer.py    `Installer`, which the daemon never imports
transcript.py   `Transcripts`, if some events must be completed from the disk
"""

import importlib
from types import ModuleType
from typing import NamedTuple

# Valid in fish too, since a host may use the login shell.
_HAS_CHOSEN = '[ -S "$THANOS_VOICE_SOCKET" ]'
_HAS_DEFAULT = "[ -S ~/.thanos-voice/daemon.sock ]"
IF_SOCKET = f"{_HAS_CHOSEN} || {_HAS_DEFAULT} && "
# Grok CLI borrows these hooks, and shows an error for a variable that is neither set nor assigned.
UNLESS_SOCKET_EXIT = f"{_HAS_CHOSEN} || THANOS_VOICE_SOCKET= {_HAS_DEFAULT} || exit 0; "
# `ps` joins arguments, so a flag counts only among the options, and not in an opening prompt.
OPTIONS = r"(?: -(?!i |-interactive|-prompt-interactive)\S+(?: [^-\s]\S*)?)*"


class Host(NamedTuple):
    name: str
    package: str
    worktrees: str = ""  # Where it keeps a repository's other work trees.
    may_share_server: bool = False  # Whose variables its hooks get, in place of the session's.
    runs_claude_hooks: bool = False  # As well as its own.
    headless_arguments: str = ""  # A pattern for those that follow its program in a headless run.
    server_arguments: str = ""  # The same for those without which a process has only one session.
    uses_plugin: bool = False  # Otherwise it runs a shell command, which the rest describes.
    lead_in: str = IF_SOCKET  # Comes before the hook. It starts with `[ -S `.
    earlier_lead_in: str = ""  # That of release 1.0.0, if it was another.
    absolute_paths: bool = False  # With `~` instead, one settings file serves two homes.
    in_eval: bool = False  # For Cursor, which appends the payload as a here-document.

    @property
    def program(self) -> str:
        """A pattern for the start of its command, which may be an interpreter and its options."""
        return rf"(?:\S+ (?:-\S+ )*)?\S*{self.name}\S*"

    def load(self, part: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{part}")
