"""What keys, signals and pipes do to a command."""

import glob
import json
import os
import signal
import subprocess
import termios

import pytest

from support.daemon import Daemon
from support.home import COMMAND, eventually, run_cli, write_settings
from support.ntfy import Ntfy
from support.payloads import stop
from support.terminal import in_terminal
from thanos_voice.settings.load import load_settings

CTRL_C, CTRL_D = b"\x03", b"\x04"
TAKES_SCREEN, LEAVES_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


@pytest.mark.parametrize(("key", "status"), [(CTRL_C, 1), (CTRL_D, 1), (b"\n", 0)])
def test_only_enter_switches_the_phone_on(key, status):
    with Ntfy() as ntfy, in_terminal("login", "ntfy", "--server", ntfy.server) as terminal:
        terminal.shows(b"Access token")
        terminal.type(b"\n")
        terminal.shows(b"once you have subscribed")
        terminal.type(key)
        assert terminal.process.wait() == status
    assert bool(load_settings().push.url) == (status == 0)


@pytest.mark.slow
def test_ctrl_c_in_the_editor_is_the_editors(home):
    (home / "editor").write_text(
        "trap 'echo voice.volume = 0.5 > \"$1\"; exit 0' INT\n"
        "echo editing; while :; do sleep 0.1; done\n"
    )
    with in_terminal("config", "edit", EDITOR=f"sh {home}/editor") as terminal:
        terminal.shows(b"editing")
        terminal.type(CTRL_C)
        assert terminal.process.wait() == 0
    assert load_settings().voice.volume == 0.5


@pytest.mark.slow
def test_a_killed_prompt_gives_the_echo_back():
    with in_terminal("login", "openrouter") as terminal:
        terminal.shows(b"(hidden):")
        assert not terminal.echoes()
        terminal.process.terminate()
        assert terminal.process.wait() == -signal.SIGTERM and terminal.echoes()


def test_watch_gives_the_screen_back_when_it_is_suspended_or_killed():
    with Daemon(), in_terminal("agents", "--watch") as terminal:
        terminal.shows(b"No agent")
        terminal.process.send_signal(signal.SIGTSTP)
        terminal.shows(LEAVES_SCREEN)
        terminal.shows(TAKES_SCREEN)  # With no shell to continue it, it does not stop.
        terminal.shows(b"No agent")
        terminal.process.terminate()
        terminal.shows(LEAVES_SCREEN)
        assert terminal.process.wait() == -signal.SIGTERM


def test_a_killed_command_ends_even_if_it_cannot_tidy_up():
    with Daemon(), in_terminal("agents", "--watch") as terminal:
        terminal.shows(b"No agent")
        termios.tcflow(terminal.device, termios.TCOOFF)  # As Ctrl-S does.
        terminal.process.terminate()
        assert terminal.process.wait() == -signal.SIGTERM


@pytest.mark.slow
def test_edit_can_be_killed_while_the_editor_runs():
    with in_terminal("config", "edit", EDITOR="echo editing; read -r line; true") as terminal:
        terminal.shows(b"editing")
        terminal.process.terminate()
        assert terminal.process.wait() == -signal.SIGTERM


def test_watch_sends_a_dumb_terminal_no_codes():
    with Daemon(), in_terminal("agents", "--watch", TERM="dumb") as terminal:
        assert terminal.shows(b"No agent") == b""


@pytest.mark.parametrize("command", [["demo"], ["voices", "--play"]])
def test_ctrl_c_ends_a_sample_without_a_traceback(room, command):
    write_settings('voice.engines = ["system"]')
    with in_terminal(*command) as terminal:
        eventually(lambda: room.began)
        terminal.type(CTRL_C)
        assert b"Traceback" not in terminal.shows(b"Cancelled.")
        assert terminal.process.wait() == 1


def test_a_killed_demo_leaves_no_folder(room):
    def own_folders(pid):
        files = map(os.path.realpath, glob.glob(f"/proc/{pid}/fd/*"))
        return [os.path.dirname(file) for file in files if file.startswith("/tmp/thanos-voice-")]

    if not os.path.isdir("/proc/self/fd"):
        pytest.skip("Only Linux lists a process's open files there")
    write_settings('voice.engines = ["system"]')
    with in_terminal("demo") as terminal:
        eventually(lambda: room.began)
        [folder] = own_folders(terminal.process.pid)
        terminal.process.terminate()
        assert terminal.process.wait() == -signal.SIGTERM
    assert not os.path.exists(folder)


def test_ctrl_c_stops_what_say_was_saying(room):
    with Daemon() as daemon:
        with in_terminal("say", "All that is, and all that will be, is long. " * 40) as terminal:
            eventually(lambda: room.began)
            terminal.type(CTRL_C)
            terminal.shows(b"Cancelled.")
        daemon.status()
        assert run_cli("skip").stdout == "Nothing is playing.\n"


@pytest.mark.slow
def test_install_goes_on_when_nobody_reads_its_output(home):
    unread, output = os.pipe()
    os.close(unread)
    command = [*COMMAND, "install", "--no-service", "claude-code", "gemini"]
    subprocess.run(command, stdout=output, check=False)
    os.close(output)
    assert (home / ".claude/settings.json").exists() and (home / ".gemini/settings.json").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="Only Linux has /dev/full")
@pytest.mark.parametrize("command", [["--help"], ["config", "get"], ["voices", "--json"]])
def test_output_to_a_full_disk_gets_a_plain_error(command):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*COMMAND, *command], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert result.returncode == 1
    assert result.stderr.startswith("error: Cannot write: the disk is full.")
    assert len(result.stderr.splitlines()) == 2


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ('mkdir gone; cd gone; rmdir ../gone; "$@" voices ./pack', "The current folder has been"),
        ('"$@" login openrouter <&-', "No key was given."),
        ('"$@" preview claude-code <&-', "There is no payload"),
    ],
)
def test_a_deleted_folder_or_a_closed_input_gets_a_plain_error(home, script, error):
    result = subprocess.run(
        ["sh", "-c", script, "sh", *COMMAND], cwd=home, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {error}")


def test_a_locale_without_a_sign_gets_text_and_whole_json():
    latin = {"PYTHONIOENCODING": "latin-1"}
    assert run_cli("mute", env=latin).returncode == 0
    with Daemon() as daemon:
        daemon.send(stop(project="店"))
        assert "?" in run_cli("agents", env=latin).stdout
        assert json.loads(run_cli("agents", "--json", env=latin).stdout)[0]["name"] == "店"
