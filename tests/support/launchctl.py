"""Stands in for launchctl, as a program: it runs the plist's job, and fails as launchd does."""

import contextlib
import json
import os
import plistlib
import signal
import subprocess
import sys
import time
from pathlib import Path

LAUNCHD_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


class Launchctl:
    """Use it in a `with` block, with `folder` first on PATH."""

    def __init__(self, folder, home):
        self.folder = folder
        self._file = folder / "launchd.json"
        folder.mkdir()
        self._file.write_text("{}")
        self.set(home=str(home), desktop=True, pid=0, unloading=0, disabled=False, calls=[])
        self.set(ending=0)  # The process that was booted out last.
        program = folder / "launchctl"
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" {self._file} "$@"')
        program.chmod(0o755)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _end(self.state["pid"], signal.SIGKILL)

    @property
    def state(self):
        return json.loads(self._file.read_text())

    def set(self, **changes):
        self._file.write_text(json.dumps({**self.state, **changes}))


def _end(pid, how):
    if pid:
        subprocess.run(["sh", "-c", f"kill -{int(how)} {pid}"], stderr=subprocess.DEVNULL)


def _is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    with contextlib.suppress(OSError):  # In a container, nobody may collect it.
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return True


def _answer(state, arguments):
    domain = f"gui/{os.getuid()}"
    service = f"{domain}/local.thanos-voice"
    if state["ending"] and not _is_running(state["ending"]):
        state["ending"] = 0
    match arguments:
        case ["getenv", "HOME"]:
            return 0, state["home"]
        case _ if not state["desktop"]:
            return 125, "Could not print domain: 125: Domain does not support specified action"
        case ["print", target] if target == domain:
            return 0, f"{domain} = {{\n}}"
        case ["print", target] if target == service:
            if not (pid := state["pid"] or state["ending"]):
                return 113, 'Bad request.\nCould not find service "local.thanos-voice" in domain'
            return 0, f"{service} = {{\n\tstate = running\n\tpid = {pid}\n}}"
        case ["print-disabled", target] if target == domain:
            return 0, f'\t"local.thanos-voice" => {"disabled" if state["disabled"] else "enabled"}'
        case ["enable", target] if target == service:
            state["disabled"] = False
            return 0, ""
        case ["bootout", target] if target == service:
            if not state["pid"]:
                return 3, "Boot-out failed: 3: No such process"
            _end(state["pid"], signal.SIGTERM)
            state.update(pid=0, ending=state["pid"], unloading=3)
            return 0, ""
        case ["bootstrap", target, plist] if target == domain:
            if state["pid"] or state["unloading"] or state["disabled"]:
                state["unloading"] = max(0, state["unloading"] - 1)
                return 5, "Bootstrap failed: 5: Input/output error"
            while state["ending"] and _is_running(state["ending"]):  # Never two at once.
                time.sleep(0.02)
            job = plistlib.loads(Path(plist).read_bytes())
            errors = os.open(
                job.get("StandardErrorPath", os.devnull),
                os.O_WRONLY | os.O_APPEND | os.O_CREAT,
                0o666 & ~job["Umask"],
            )
            state["pid"] = subprocess.Popen(
                job["ProgramArguments"],
                env={
                    "HOME": state["home"],
                    "PATH": LAUNCHD_PATH,
                    "ALSA_CONFIG_PATH": os.devnull,
                    **job["EnvironmentVariables"],
                },
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            ).pid
            return 0, ""
    return 64, f"Unrecognized subcommand: {arguments}"


if __name__ == "__main__":
    file = Path(sys.argv[1])
    state = json.loads(file.read_text())
    state["calls"].append(sys.argv[2])
    status, text = _answer(state, sys.argv[2:])
    file.write_text(json.dumps(state))
    print(text, file=sys.stderr if status else sys.stdout)
    sys.exit(status)
