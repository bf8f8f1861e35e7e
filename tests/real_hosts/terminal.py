"""A pseudo-terminal with a screen, for using a host as a person does."""

import contextlib
import fcntl
import os
import struct
import subprocess
import termios
import threading
import time

import pyte

from support.home import eventually

ROWS, COLUMNS = 50, 140
# Hosts take keys that come together for a paste, and ignore those that reach a dialog at once.
KEY_PAUSE_SECONDS = 0.6
ENDING_SECONDS = 60


class _Screen(pyte.Screen):
    """Tolerates the private variants of sequences, which pyte passes on but does not accept."""

    def select_graphic_rendition(self, *_, **__):
        pass

    def report_device_status(self, mode=0, **private):
        if not private:
            super().report_device_status(mode)


class Terminal:
    def __init__(self, argv, **options):
        self._keyboard, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self._process = subprocess.Popen(
            ["setsid", "--ctty", *argv], stdin=device, stdout=device, stderr=device, **options
        )
        os.close(device)
        self._screen = _Screen(COLUMNS, ROWS)
        self._screen.write_process_input = lambda text: os.write(self._keyboard, text.encode())
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.text)
        self._process.terminate()
        self._process.wait(ENDING_SECONDS)
        self._reader.join()
        os.close(self._keyboard)

    @property
    def text(self):
        with self._lock:
            rows = [self._screen.buffer[row] for row in range(ROWS)]
            return "\n".join("".join(r[c].data for c in range(COLUMNS)).rstrip() for r in rows)

    def wait_for(self, words):
        eventually(lambda: words in self.text or self._process.poll() is not None, 120)
        assert words in self.text

    def press(self, keys):
        time.sleep(KEY_PAUSE_SECONDS)
        os.write(self._keyboard, keys.encode())

    def submit(self, prompt):
        self.press(prompt)
        self.wait_for(prompt)
        self.press("\r")

    def _read(self):
        stream = pyte.ByteStream(self._screen)
        with contextlib.suppress(OSError):  # The program has closed the terminal.
            while block := os.read(self._keyboard, 1 << 16):
                with self._lock, contextlib.suppress(TypeError):  # A sequence that pyte lacks.
                    stream.feed(block)
