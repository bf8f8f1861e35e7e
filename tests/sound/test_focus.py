import contextlib
import os
import pty
import signal
import subprocess

import pytest
import trio

from support.home import eventually, require
from thanos_voice.focus import is_watched

FOCUS_IN, FOCUS_OUT = b"\x1b[I", b"\x1b[O"


class Tmux:
    def __init__(self, socket):
        self.command = ["tmux", "-S", str(socket), "-f", os.devnull]
        self.pane = self.add("new-session", "-d", "-s", "work")
        self.pid = int(self("display-message", "-p", "#{pid}"))
        self.variable = f"{socket},{self.pid},0"
        self("set-option", "-s", "focus-events", "on")

    def __call__(self, *arguments):
        command = [*self.command, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def add(self, *arguments):
        return self(*arguments, "-P", "-F", "#{pane_id}", "cat")

    @contextlib.contextmanager
    def attached(self, *options):
        keyboard, terminal = pty.openpty()
        client = subprocess.Popen(
            [*self.command, *options, "attach-session", "-t", "work"],
            stdin=terminal,
            stdout=terminal,
            env={**os.environ, "TERM": "xterm"},
            start_new_session=True,
        )
        try:
            eventually(lambda: self("list-clients"))
            yield keyboard
        finally:
            client.kill()
            client.wait()
            os.close(keyboard)
            os.close(terminal)

    def is_watched(self, pane, variable=None):
        return trio.run(is_watched, variable or self.variable, pane)

    def comes_to_watch(self, pane):
        # On a busy machine a single look may run out of time.
        return eventually(lambda: self.is_watched(pane))


@pytest.fixture
def tmux(home):
    require("tmux")
    tmux = Tmux(home / "my, tmux")
    yield tmux
    tmux("kill-server")


def test_only_the_active_pane_of_an_attached_client_is_watched(tmux):
    beside = tmux.add("split-window", "-d")
    behind = tmux.add("new-window", "-d")
    elsewhere = tmux.add("new-session", "-d", "-s", "other")
    assert not tmux.is_watched(tmux.pane)
    with tmux.attached():
        assert tmux.comes_to_watch(tmux.pane)
        assert not any(map(tmux.is_watched, [beside, behind, elsewhere, "%99"]))
        tmux("select-window", "-t", behind)
        assert tmux.comes_to_watch(behind)
        assert not tmux.is_watched(tmux.pane)


def test_a_terminal_in_the_background_is_not_watched(tmux):
    with tmux.attached() as keyboard:
        assert tmux.comes_to_watch(tmux.pane)
        os.write(keyboard, FOCUS_OUT)
        eventually(lambda: "focused" not in tmux("list-clients", "-F", "#{client_flags}"))
        assert not tmux.is_watched(tmux.pane)
        os.write(keyboard, FOCUS_IN)
        assert tmux.comes_to_watch(tmux.pane)


def test_a_script_in_control_mode_watches_nothing(tmux):
    with tmux.attached("-C"):
        assert not tmux.is_watched(tmux.pane)


def test_odd_or_stale_variables_are_not_watched(tmux, home):
    socket = tmux.command[2]
    os.mkfifo(home / "fifo")
    with tmux.attached():
        for pane in ["", "0", "%0; kill-server", "%0\n", "#{pane_id}"]:
            assert not tmux.is_watched(pane)
        for variable in [
            socket,
            f"{socket},{tmux.pid + 1},0",  # An earlier server's.
            f"{home}/gone,1,0",
            f"{home}/fifo,1,0",
            f"{home}/\0,1,0",
            f"{home}/\ud800,1,0",
            "-V,1,0",
        ]:
            assert not tmux.is_watched(tmux.pane, variable)
        assert tmux.comes_to_watch(tmux.pane)
    assert not (home / "gone").exists()


def test_a_frozen_server_is_not_waited_for(tmux):
    with tmux.attached():
        os.kill(tmux.pid, signal.SIGSTOP)
        try:
            assert not tmux.is_watched(tmux.pane)
        finally:
            os.kill(tmux.pid, signal.SIGCONT)
