"""The registered command, run as hosts run it."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.home import eventually, require, run_fed, unavailable
from support.listener import Listener
from thanos_voice.base import paths
from thanos_voice.base.process_table import look_up
from thanos_voice.hosts import COMMAND_HOSTS
from thanos_voice.hosts.installing import command
from thanos_voice.hosts.variables import TERMINAL_VARIABLES
from thanos_voice.ipc import wire
from thanos_voice_client import hook

PAYLOAD = b'{"hook_event_name": "Stop"}'
LIMIT_SECONDS = 30  # Only ends a hook that hangs.

each_host = pytest.mark.parametrize("host", COMMAND_HOSTS)
# The command hides the script's output and status, so the script is also tried bare.
both_ways = pytest.mark.parametrize(
    "argv",
    [
        ["/bin/sh", "-c", command.hook_command("codex")],
        [sys.executable, "-IS", hook.__file__, "codex"],
    ],
    ids=["command", "script"],
)


def shell(host="claude-code"):
    return ["/bin/sh", "-c", command.hook_command(host)]


def run(argv, payload=PAYLOAD, **options):
    """Every run also checks the promise: status 0 and no output."""
    options |= {"capture_output": True, "timeout": LIMIT_SECONDS}
    if options.keys() & {"stdin", "input"}:
        result = subprocess.run(argv, **options)
    else:
        result = run_fed(argv, payload, **options)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def sent_by(argv, payload=PAYLOAD, **options):
    with Listener() as listener:
        run(argv, payload, **options)
    return listener.events


@contextlib.contextmanager
def bound_socket():
    paths.default_socket().parent.mkdir()
    with socket.socket(socket.AF_UNIX) as bound:
        bound.bind(str(paths.default_socket()))
        yield bound


@each_host
def test_delivers_the_payload(host):
    assert sent_by(shell(host)) == [wire.HookEvent(host, {}, PAYLOAD, False, ANY)]


@settings(max_examples=25)
@given(st.binary(min_size=1), st.binary().filter(lambda value: b"\0" not in value))
def test_any_bytes_arrive_unchanged(payload, value):
    events = sent_by(shell(), payload, env={**os.environb, b"TMUX": value})
    assert events == [wire.HookEvent("claude-code", {"TMUX": value}, payload, False, ANY)]


def test_a_payload_larger_than_a_pipe_arrives_whole():
    payload = os.urandom(300_000)
    # On a busy machine a pipe can outlast the time that the hook reads for.
    eventually(lambda: [event.payload for event in sent_by(shell(), input=payload)] == [payload])


@pytest.mark.parametrize("host", ["cursor", "claude-code"])
@pytest.mark.parametrize("program", ["sh", "bash"])
def test_delivers_a_payload_that_cursor_appends_to_the_command(host, program, home):
    payload = '{"prompt": "$(touch ~/ran) `touch ~/ran`"}\n'
    line = f"{command.hook_command(host)} <<'CURSOR_HOOK_EOF'\n{payload}CURSOR_HOOK_EOF"
    assert [event.payload for event in sent_by([program, "-c", line])] == [payload.encode()]
    assert not (home / "ran").exists()


@each_host
def test_the_socket_variable_is_read_at_run_time_and_wins(host, home, monkeypatch):
    argv = shell(host)
    with Listener(home / 'a "b" $c.sock') as chosen, Listener() as default:
        monkeypatch.setenv("THANOS_VOICE_SOCKET", str(chosen.path))
        run(argv)
        monkeypatch.setenv("THANOS_VOICE_SOCKET", str(home / "absent.sock"))
        run(argv)
    assert (len(chosen.events), default.events) == (1, [])


@each_host
def test_an_empty_socket_variable_means_the_default(host, monkeypatch):
    monkeypatch.setenv("THANOS_VOICE_SOCKET", "")
    assert len(sent_by(shell(host))) == 1


def test_forwards_only_the_listed_variables(monkeypatch):
    for name in "ANTHROPIC_API_KEY", "OPENROUTER_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CC_KEY":
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("TMUX_PANE", "%3")
    assert sent_by(shell())[0].env == {"TMUX_PANE": b"%3"}


def test_names_its_shell_and_then_whoever_ran_that():
    [event] = sent_by(shell())
    assert event.ancestors[1] == (os.getpid(), look_up(os.getpid()).started)
    assert sent_by([sys.executable, "-IS", hook.__file__, "codex", "--remote"])[0].ancestors == []


def test_the_hook_and_the_plugin_forward_every_variable_of_a_terminal():
    plugin = (command.client_folder() / "opencode.js").read_text()
    assert set(TERMINAL_VARIABLES) < set(hook.FORWARDED.decode().split()) & set(plugin.split())


def test_the_largest_frame_fits_the_protocol(monkeypatch):
    names = hook.FORWARDED.decode().split()
    for name in names:
        monkeypatch.setenv(name, "x" * 5000)
    [event] = sent_by(shell())
    assert event.env == dict.fromkeys(names, b"x" * hook.MAX_VALUE_BYTES)
    assert len(wire.frame(event)) + hook.MAX_PAYLOAD_BYTES < wire.MAX_FRAME_BYTES


@both_ways
def test_does_nothing_under_the_minimal_profile(argv, monkeypatch):
    monkeypatch.setenv("TOOLKIT_HOOK_PROFILE", "minimal")
    assert sent_by(argv) == []


@both_ways
def test_without_a_daemon_it_starts_none(argv, home):
    run(argv)
    run(argv, env={})
    assert list(home.iterdir()) == []


@each_host
def test_without_a_socket_no_interpreter_starts(host, home):
    spy = home / "python"
    spy.write_text(f"#!/bin/sh\ntouch {home}/started\n")
    spy.chmod(0o700)
    argv = ["/bin/sh", "-c", command.command_for(host, spy, command.script())]
    run(argv)
    assert not (home / "started").exists()
    sent_by(argv)
    assert (home / "started").exists()


@both_ways
def test_a_stale_socket(argv):
    with bound_socket():
        run(argv)


@both_ways
def test_a_frozen_daemon(argv):
    with bound_socket() as frozen:
        frozen.listen(0)
        run(argv, b"x" * 4_000_000)  # Stuck sending.
        run(argv)  # Stuck connecting, as the backlog is full.


@both_ways
@pytest.mark.parametrize("size", [0, wire.MAX_FRAME_BYTES + 1])
def test_empty_or_huge_input_is_not_sent(argv, size, home):
    # From a file, since on a busy machine a pipe can outlast the time that the hook reads for.
    (home / "payload").write_bytes(b"x" * size)
    with open(home / "payload", "rb") as payload:
        assert sent_by(argv, stdin=payload) == []


@both_ways
def test_endless_input(argv):
    with open("/dev/zero", "rb") as endless, bound_socket():
        run(argv, stdin=endless)


def test_closed_input():
    assert sent_by(["/bin/sh", "-c", f"exec <&-; {command.hook_command('codex')}"]) == []


@both_ways
@pytest.mark.parametrize("blocking", [True, False])
def test_input_that_is_never_closed_is_still_sent(argv, blocking):
    reader, writer = os.pipe()
    os.set_blocking(reader, blocking)
    with open(reader, "rb") as stdin, open(writer, "wb", buffering=0) as host:
        host.write(PAYLOAD)
        assert [event.payload for event in sent_by(argv, stdin=stdin)] == [PAYLOAD]


@each_host
@pytest.mark.parametrize("damage", ["no script", "no interpreter", "cut script"])
def test_a_deleted_or_damaged_package(host, damage, home):
    (home / "cut.py").write_text("def main(")
    python = home / "gone" if damage == "no interpreter" else Path(sys.executable)
    script = home / ("cut.py" if damage == "cut script" else "gone.py")
    assert sent_by(["/bin/sh", "-c", command.command_for(host, python, script)]) == []


def test_survives_the_signal_of_an_exiting_host(home):
    # An interpreter that starts only once the signal has been sent.
    slow = home / "python"
    wait = f"touch {home}/started; until [ -e {home}/signalled ]; do sleep 0.01; done"
    slow.write_text(f'#!/bin/sh\n{wait}\nexec {sys.executable} "$@"\n')
    slow.chmod(0o700)
    argv = ["/bin/sh", "-c", command.command_for("claude-code", slow, command.script())]
    with Listener() as listener:
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, start_new_session=True)
        eventually((home / "started").exists)
        os.killpg(process.pid, signal.SIGTERM)
        with process.stdin:
            process.stdin.write(PAYLOAD)
        (home / "signalled").touch()
        process.wait()
    assert (process.returncode, len(listener.events)) == (0, 1)


def test_a_socket_of_another_user_gets_only_remote_events():
    if os.getuid() != 0:
        pytest.skip("only root can give a socket away")
    with Listener() as listener:
        os.chown(listener.path, 65534, -1)
        run(shell())
        run([sys.executable, "-IS", hook.__file__, "codex", "--remote"])
    assert [(event.host, event.remote) for event in listener.events] == [("codex", True)]


@pytest.mark.parametrize("program", ["sh", "bash", "zsh", "fish"])
@pytest.mark.parametrize("name", ["with space", 'it\'s "é" $HOME `id` ${HOME}', "a\\'\\\\b;*"])
def test_awkward_paths_in_every_login_shell(program, name, home):
    require(program)
    folder = home / name / "thanos-voice"
    folder.mkdir(parents=True)
    (folder / "python").symlink_to(os.path.realpath(sys.executable))
    line = command.command_for("codex", folder / "python", Path(shutil.copy(hook.__file__, folder)))
    assert command.is_hook_command(line)
    run([program, "-c", line])
    assert len(sent_by([program, "-c", line])) == 1


def test_modules_in_the_project_are_never_imported(home, monkeypatch):
    (home / "_socket.py").write_text("raise SystemExit")
    monkeypatch.setenv("PYTHONPATH", str(home))
    assert len(sent_by(shell(), cwd=home)) == 1


@pytest.mark.parametrize(
    ("arguments", "headless"),
    [(["-p", "x"], True), (["--prompt=x"], True), (["-i", "use -p"], False), ([], False)],
)
def test_gemini_is_headless_by_its_own_arguments(arguments, headless, monkeypatch):
    if sys.platform != "linux":
        unavailable("needs /proc")
    monkeypatch.setenv("GEMINI_SESSION_ID", "1")
    gemini = f"import subprocess; subprocess.run({json.dumps(shell('gemini'))})"
    [event] = sent_by([sys.executable, "-c", gemini, *arguments])
    assert event.env == ({"THANOS_VOICE_HEADLESS": b"1"} if headless else {})
