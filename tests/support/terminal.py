"""One of our commands in a terminal of its own."""

import contextlib
import fcntl
import os
import pty
import subprocess
import termios

from support.home import COMMAND


class Terminal:
    def __init__(self, keyboard, device, process):
        self.keyboard, self.device, self.process = keyboard, device, process
        self.seen, self._position = b"", 0

    def shows(self, text):
        """Waits for its next appearance, and returns what came before that."""
        while (start := self.seen.find(text, self._position)) < 0:
            self.seen += os.read(self.keyboard, 4096)
        before, self._position = self.seen[self._position : start], start + len(text)
        return before

    def type(self, keys):
        os.write(self.keyboard, keys)

    def echoes(self):
        return bool(termios.tcgetattr(self.keyboard)[3] & termios.ECHO)


@contextlib.contextmanager
def in_terminal(*arguments, **env):
    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        env={**os.environ, "TERM": "xterm", **env},
        start_new_session=True,
        preexec_fn=take_terminal,
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )
    try:
        yield Terminal(ours, theirs, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
