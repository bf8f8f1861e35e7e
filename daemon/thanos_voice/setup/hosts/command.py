"""The one-line shell command that a host runs on each event.

Codex ties its trust to this text, and `is_hook_command` must know every form ever released, so
change it only with good reason.
"""

import re
import shlex
import sys
from pathlib import Path

import thanos_voice_client

COMMAND_HOSTS = ("claude-code", "codex", "gemini")
REMOTE_SCRIPT = "~/.thanos-voice/hook.py"

# `claude -p` signals its hooks as it exits, before an interpreter has had time to start.
_START = "trap '' TERM; "
# Status 2, which Python gives for a missing script, makes a host block or repeat the turn.
_END = " >/dev/null 2>&1; exit 0"
# Valid in fish too, since Codex may use the login shell.
_LEAD_IN = '[ -S "$THANOS_VOICE_SOCKET" ] || [ -S ~/.thanos-voice/daemon.sock ] && '
# Gemini pastes the values of `$NAME` and `${NAME:-…}` into its settings, unquoted; these forms it
# leaves alone. Only its own arguments tell that it runs headless, and only Linux shows them.
_GEMINI_LEAD_IN = (
    '[ -S "${THANOS_VOICE_SOCKET:=$HOME/.thanos-voice/daemon.sock}" ] || exit 0; '
    '[ -n "${GEMINI_SESSION_ID-}" ] && '
    "grep -qzxE -e '-p|--prompt(=.*)?' /proc/${PPID-}/cmdline 2>/dev/null && "
    "export THANOS_VOICE_HEADLESS=1; "
)
# Python compiles a script anew each time, which takes longer than all that the hook does.
_FROM_BYTECODE = (
    "'import sys, _frozen_importlib_external as i; "
    "exec(i.SourceFileLoader(__name__, sys.argv.pop(1)).get_code(None))'"
)
_HOOK_CALL = re.compile(
    r"/(\.?thanos-voice|thanos_voice_client)/hook\.py'? (claude-code|codex|gemini)( --remote)?\Z"
)


def hook_command(host: str, *, remote: bool = False) -> str:
    if remote:
        return _line(host, f"python3 -IS {REMOTE_SCRIPT} {host} --remote")
    return command_for(host, interpreter(), script())


def command_for(host: str, python: Path, hook: Path) -> str:
    return _line(host, f"{_quote(python)} -IS -c {_FROM_BYTECODE} {_quote(hook)} {host}")


def is_hook_command(command: object) -> bool:
    """Whether this is ours, from any place of installation. A user's wrapper round it is not."""
    return (
        isinstance(command, str)
        and command.startswith(f"{_START}[ -S ")
        and command.endswith(_END)
        and _HOOK_CALL.search(command.removesuffix(_END)) is not None
    )


def client_folder() -> Path:
    return Path(thanos_voice_client.__file__).parent


def interpreter() -> Path:
    """This Python, by a name that outlives an upgrade to another version."""
    running = Path(sys.executable)
    for name in ("python", "python3"):
        alias = running.with_name(name)
        if alias.exists() and alias.samefile(running):
            return alias
    return running


def script() -> Path:
    """The wheel's copy of the hook, whose path names no Python version, else the package's."""
    packaged = client_folder() / "hook.py"
    if client_folder().parent.name in ("site-packages", "dist-packages"):
        for prefix in packaged.parents:
            shared = prefix / "share" / "thanos-voice" / "hook.py"
            if shared.is_file():
                return shared
    return packaged


def _line(host: str, call: str) -> str:
    return f"{_START}{_GEMINI_LEAD_IN if host == 'gemini' else _LEAD_IN}{call}{_END}"


def _quote(path: Path) -> str:
    # Closing the quotes after `$` hides it from Gemini; fish reads escapes inside them.
    return shlex.quote(str(path)).replace("$", "$''").replace("\\", "'\\\\'")
