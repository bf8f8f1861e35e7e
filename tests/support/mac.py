"""A Mac on Linux: an environment whose Python imports `as_mac`, and the system's programs."""

import contextlib
import json
import os
import site
import subprocess
import sys
import time
import venv
from pathlib import Path

from support.home import ROOT, run_fed
from support.tones import tone
from thanos_voice.sound.wav import wav_bytes
from thanos_voice_client import hook

PROGRAMS = {
    "say": """
        [ "$2" = "?" ] && exec printf '%s en_US # Hello!\\n' 'Reed (English (US))' Samantha
        echo "$2" > ~/mac/voice; cat > /dev/null; cp ~/mac/take.wav "$6"
    """,
    # Long enough for call detection to look twice.
    "afplay": """
        [ "$(head -c 4 "$1")" = RIFF ] || exit 1
        echo $$ > ~/mac/player; echo began >> ~/mac/played; sleep 2.2; echo ended >> ~/mac/played
    """,
    "pmset": """
        echo "Current System Capabilities are: $(cat ~/mac/capabilities)"; touch ~/mac/asked-pmset
    """,
}
# Linux doubles the size that it is given.
HOOK_WITH_A_SMALL_BUFFER = """
import _socket, sys
class socket(_socket.socket):
    def __init__(self, family):
        super().__init__(family)
        self.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, 4096)
_socket.socket = socket
exec(open(sys.argv.pop(1)).read())
"""


def calls_of(program):
    """The arguments of each run of a stand-in in mac-programs."""
    with contextlib.suppress(FileNotFoundError):
        runs = (Path.home() / f"{program}.calls").read_bytes().split(b"\0\1")[:-1]
        return [os.fsdecode(run).split("\0") for run in runs]
    return []


def banners():
    """What terminal-notifier would now show, oldest first: the options of each, without dashes."""
    shown = {}
    for arguments in calls_of("terminal-notifier"):
        pairs = zip(arguments[::2], arguments[1::2], strict=True)
        options = {name.removeprefix("-"): value.removeprefix("\\") for name, value in pairs}
        shown.pop(options.get("remove") or options["group"], None)
        if "message" in options:
            shown[options["group"]] = options
    return list(shown.values())


def click(banner):
    """As macOS does it: in a shell that has none of the daemon's variables."""
    argv, environment = ["/bin/sh", "-c", banner["execute"]], {"HOME": str(Path.home())}
    return subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=120)


class Mac:
    """`set(idle=SECONDS)` gives it a graphical session, and `set(locked="yes")` locks that."""

    def __init__(self, home):
        self.state = home / "mac"
        self.bin = self.state / "bin"
        self.python = self.bin / "python"
        venv.create(self.state, symlinks=True)
        [packages] = self.state.glob("lib/*/site-packages")
        folders = [*site.getsitepackages(), str(ROOT / "tests")]
        lines = [f"import site; site.addsitedir({folder!r})" for folder in folders]
        (packages / "mac.pth").write_text("\n".join([*lines, "import support.as_mac\n"]))
        scripts = {name: f"#!/bin/sh\n{text}" for name, text in PROGRAMS.items()}
        scripts["thanos-voice"] = f"#!{self.python}\nimport thanos_voice.__main__\n"
        for name, text in scripts.items():
            (self.bin / name).write_text(text)
            (self.bin / name).chmod(0o755)
        for name in ("osascript", "terminal-notifier"):
            (self.bin / name).symlink_to(ROOT / "tests/support/mac-programs" / name)
        (self.state / "take.wav").write_bytes(wav_bytes([tone(0.3)]))
        self.set(version=14, capabilities="CPU Graphics Audio Network", faults="", played="")
        # In microseconds, and once: every daemon must see the same start for a process.
        self.set(booted=(time.time_ns() - time.clock_gettime_ns(time.CLOCK_BOOTTIME)) // 1000)

    def set(self, **files):
        for name, value in files.items():
            (self.state / "new").write_text(str(value))
            (self.state / "new").replace(self.state / name)

    def lines(self, name):
        return (self.state / name).read_text().splitlines()

    def run(self, *arguments):
        argv = [self.bin / "thanos-voice", *arguments]
        return subprocess.run(argv, capture_output=True, text=True, timeout=120)

    def hook(self, payload, *flags):
        """The hook, on sockets that start with macOS's 8 KiB of buffer."""
        argv = [sys.executable, "-IS", "-c", HOOK_WITH_A_SMALL_BUFFER, hook.__file__]
        run_fed([*argv, "claude-code", *flags], json.dumps(payload).encode())
