"""A real `systemd --user` for one HOME, in a control group and namespaces of its own."""

import os
import shutil
import subprocess
from pathlib import Path

from support.home import eventually, require, unavailable

# It wants to see a booted system, and the root of a control group tree.
ENTER = 'echo $$ > "$0/cgroup.procs" && exec unshare --mount --cgroup --net sh -ec "$1"'
BOOT = """
mount -t tmpfs none /run
mkdir -p /run/systemd/system
mount -t cgroup2 none /sys/fs/cgroup
exec /lib/systemd/systemd --user --log-target=null
"""


class UserManager:
    """Use it in a `with` block. `environment` leads `systemctl --user` to it."""

    def __init__(self, home, scratch):
        self._home = home
        self._scratch = scratch
        self.environment = {
            "XDG_RUNTIME_DIR": str(scratch / "run"),
            "PATH": f"{scratch}/bin:{os.environ['PATH']}",
        }

    def __enter__(self):
        require("systemctl", "unshare", "nsenter", "findmnt")
        self._systemctl = shutil.which("systemctl")
        self._group = _own_control_group() / f"thanos-voice-test-{os.urandom(4).hex()}"
        (self._scratch / "run").mkdir(mode=0o700, parents=True)
        (self._scratch / "bin").mkdir()
        self.log_in()
        return self

    def __exit__(self, *_):
        self.log_out()

    def log_in(self):
        try:
            self._group.mkdir()
        except OSError as error:
            unavailable(f"cannot make a control group: {error}")
        self._process = subprocess.Popen(
            ["sh", "-c", ENTER, self._group, BOOT],
            env={**self.environment, "HOME": str(self._home)},
            stdin=subprocess.DEVNULL,
        )
        # From outside, systemctl would take the system for unbooted and edit links by itself.
        program = self._scratch / "bin" / "systemctl"
        program.write_text(
            f'#!/bin/sh\nexec nsenter --mount -t {self._process.pid} {self._systemctl} "$@"\n'
        )
        program.chmod(0o755)
        eventually(lambda: self._has_ended() or self.show("default.target") == "active")
        if self._has_ended():
            self.log_out()
            unavailable("systemd cannot run in a namespace here")

    def log_out(self):
        self._process.terminate()
        self._process.wait(120)
        for folder, _, _ in os.walk(self._group, topdown=False):
            eventually(lambda folder=folder: not Path(folder, "cgroup.procs").read_text())
            os.rmdir(folder)

    def systemctl(self, *arguments):
        return subprocess.run(
            ["systemctl", "--user", *arguments],
            env={**self.environment, "HOME": str(self._home)},
            capture_output=True,
            text=True,
            timeout=120,
        )

    def show(self, unit, name="ActiveState"):
        return self.systemctl("show", "--value", f"--property={name}", unit).stdout.strip()

    def _has_ended(self):
        return self._process.poll() is not None


def _own_control_group():
    listing = ["findmnt", "--noheadings", "--types=cgroup2", "--output=TARGET"]
    mounts = subprocess.run(listing, capture_output=True, text=True).stdout.split()
    if os.getuid() or not mounts:
        unavailable("a private systemd needs root and control groups of version 2")
    ours = Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()
    return Path(mounts[0], ours)
