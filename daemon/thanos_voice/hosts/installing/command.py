"""The one-line shell command that a host runs on each event.

Codex ties its trust to this text, and `is_hook_command` must know every form ever released, so
change it only with good reason.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import thanos_voice_client
from thanos_voice.hosts import COMMAND_HOSTS, HOSTS

REMOTE_SCRIPT = "~/.thanos-voice/hook.py"

# `claude -p` signals its hooks as it exits, before an interpreter has had time to start.
_START = "trap '' TERM; "
# Status 2, which Python gives for a missing script, makes a host block or repeat the turn.
_END = " >/dev/null 2>&1; exit 0"
# Python compiles a script anew each time, which takes longer than all that the hook does.
_FROM_BYTECODE = (
    "'import sys, _frozen_importlib_external as i; "
    "exec(i.SourceFileLoader(__name__, sys.argv.pop(1)).get_code(None))'"
)
_OURS = re.compile(
    rf"{_START}\[ -S .*/(\.?thanos-voice|thanos_voice_client)/hook\.py'? "
    rf"({'|'.join(COMMAND_HOSTS)})( --remote)?{_END}\"?",
    re.DOTALL,
)


def hook_command(host: str, *, remote: bool = False) -> str:
    if remote:
        run = f"python3 -IS {REMOTE_SCRIPT} {host} --remote{_END}"
        return f"{_START}{HOSTS[host].lead_in}{_as_one(run) if HOSTS[host].in_eval else run}"
    return command_for(host, interpreter(), script())


def command_for(host: str, python: Path, hook: Path, *, earlier: bool = False) -> str:
    """`earlier` gives the form of release 1.0.0. That still works, so it is no fault."""
    form = HOSTS[host]
    lead_in = (earlier and form.earlier_lead_in) or form.lead_in
    write = _quote if earlier or form.absolute_paths else shell_path
    run = f"{write(python)} -IS -c {_FROM_BYTECODE} {write(hook)} {host}{_END}"
    return f"{_START}{lead_in}{_as_one(run) if form.in_eval and not earlier else run}"


def earlier_command(host: str) -> str:
    return command_for(host, interpreter(), script(), earlier=True)


def shell_path(path: Path) -> str:
    """Quoted, and from `~` if it lies in the home folder."""
    for home in (Path.home(), Path(os.path.realpath(Path.home()))):
        if home in path.parents[:-1]:  # Some containers have / for a home.
            return f"~/{_quote(path.relative_to(home))}"
    return _quote(path)


def is_hook_command(command: str) -> bool:
    """Whether this is ours, from any place of installation. A user's wrapper round it is not."""
    return host_of_command(command) is not None


def host_of_command(command: str) -> str | None:
    return found[2] if (found := _OURS.fullmatch(command)) else None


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


def _as_one(commands: str) -> str:
    """Otherwise an appended here-document would be the input of `exit`. fish has no braces."""
    escaped = re.sub(r'[\\"$]', r"\\\g<0>", commands).replace("`", "\"'`'\"")
    return f'eval "{escaped}"'


def _quote(path: Path) -> str:
    # Closing the quotes after `$` hides it from Gemini; fish reads escapes inside them.
    return shlex.quote(str(path)).replace("$", "$''").replace("\\", "'\\\\'")
