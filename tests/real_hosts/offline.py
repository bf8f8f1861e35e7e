"""Runs in a new network namespace: offline.py MODEL_LOG PROGRAM [ARGUMENT...]

Starts the model on loopback, puts its address in place of MODEL_URL in the arguments and the
environment, and runs the program. Nothing that the program started outlives this process.
"""

import contextlib
import ctypes
import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from real_hosts.scripted import ScriptedModel

SIOCSIFFLAGS, IFF_UP, PR_SET_CHILD_SUBREAPER = 0x8914, 1, 36
STRAGGLER_SECONDS = 5


def children():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()


def main(log, *argv):
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # The model's threads inherit this. If one took the signal, the wait below would never end.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    with ScriptedModel(log) as model:
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            status = subprocess.call(
                [word.replace("MODEL_URL", model.url) for word in argv],
                env={name: v.replace("MODEL_URL", model.url) for name, v in os.environ.items()},
            )
            deadline = time.monotonic() + STRAGGLER_SECONDS
            while children() and time.monotonic() < deadline:  # A hook may outlast its host.
                time.sleep(0.02)
            return status
        finally:
            while left := children():
                for pid in left:
                    os.kill(int(pid), signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
