"""`service start`, `stop`, `restart` and `logs`, with each kind of manager and with none."""

import json
import os
import signal
import socket
import stat
import subprocess

import pytest

from support.daemon import Daemon
from support.home import COMMAND, eventually, run_cli, write_settings
from support.payloads import stop
from thanos_voice.base import paths, system
from thanos_voice.base.paths import default_log
from thanos_voice.hosts.installing.command import hook_command
from thanos_voice.setup.service import unmanaged

pytestmark = pytest.mark.usefixtures("system_voice", "no_daemon_left")


def service(*arguments):
    result = run_cli("service", *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def answering_pid():
    result = run_cli("status", "--json")
    return json.loads(result.stdout)["pid"] if result.returncode == 0 else None


@pytest.mark.parametrize("manager", ["systemd", "launchd", None])
def test_the_same_commands_do_the_same_everywhere(request, manager):
    if manager:
        request.getfixturevalue(manager)
        assert run_cli("install", "--no-hooks").returncode == 0
    else:
        assert "Nothing starts it at login" in service("start")
    first = answering_pid()
    assert f"already running (pid {first})" in service("start")

    how = f"under {manager}" if manager else "in the background"
    assert f"Restarted the daemon {how}" in service("restart")
    assert answering_pid() not in (None, first)

    service("logs", "-n", "5")
    assert "Stopped" in service("stop")
    subprocess.run(["sh", "-c", hook_command("claude-code")], input=json.dumps(stop()), text=True)
    eventually(lambda: answering_pid() is None)
    assert service("stop") == "✓ The daemon was not running\n"

    assert f"Started the daemon {how}" in service("start")
    assert answering_pid()


def test_a_daemon_started_by_hand_gives_way_to_the_service(systemd):
    run_cli("install", "--no-hooks")
    service("stop")
    with Daemon(None) as daemon:
        assert "service restart" in run_cli("doctor").stdout
        assert "Restarted the daemon under systemd" in service("restart")
        assert daemon.process.wait(30) == 0


def test_a_manager_without_our_service_is_not_given_one(launchd, home):
    assert "in the background" in service("start")
    assert not (home / "Library").exists()


def test_after_several_starts_at_once_one_stop_is_enough():
    starts = [subprocess.Popen([*COMMAND, "service", "start"]) for _ in range(3)]
    assert [start.wait(90) for start in starts] == [0, 0, 0]
    assert "Stopped the daemon" in service("stop")
    assert answering_pid() is None


def test_a_suspended_daemon_is_stopped_cleanly():
    with Daemon(None) as daemon:
        daemon.process.send_signal(signal.SIGSTOP)
        assert "service restart" in run_cli("service", "start").stderr
        assert f"Stopped the daemon (pid {daemon.process.pid})" in service("stop")
        assert daemon.process.wait(30) == 0


def test_a_mac_sees_with_ps_that_the_daemon_has_ended(monkeypatch):
    with Daemon(None) as daemon, monkeypatch.context() as mac:
        mac.setattr(system, "NAME", "darwin")
        unmanaged.stop(daemon.process.pid)
        assert not paths.socket_path().exists()
        # A process loses its command line a moment before its parent can collect it.
        assert daemon.process.wait(30) == 0


@pytest.mark.parametrize("command", ["stop", "restart"])
def test_whatever_else_holds_the_socket_is_left_alone(command):
    paths.socket_path().parent.mkdir()
    with socket.socket(socket.AF_UNIX) as forwarded:  # A signal would end this very test.
        forwarded.bind(str(paths.socket_path()))
        forwarded.listen()
        result = run_cli("service", command)
    assert (result.returncode, "forwarded socket" in result.stderr) == (1, True)


def test_logs_follows_the_daemon_to_the_file_that_it_was_given(home):
    assert "no log" in run_cli("service", "logs").stderr
    with Daemon(None):
        assert "standard error" in run_cli("service", "logs").stderr
    log = home / "my own.log"
    with Daemon(None, arguments=["--log-file", log]):
        service("restart")
    eventually(lambda: log.read_text().count("Listening on") == 2)  # It answers before it says so.
    with log.open("a") as file:
        file.write("the last line\n")
    assert service("logs") == log.read_text()
    assert service("logs", "-n", "1") == "the last line\n"
    with subprocess.Popen([*COMMAND, "service", "logs", "-fn1"], stdout=subprocess.PIPE) as logs:
        try:
            assert logs.stdout.readline() == b"the last line\n"
            service("restart")
            assert logs.stdout.readline()
        finally:
            logs.terminate()


def test_a_failed_start_says_so_and_leaves_its_cause_in_a_private_log():
    paths.socket_path().parent.mkdir()
    paths.socket_path().write_text("")
    result = run_cli("service", "start")
    assert (result.returncode, "service logs" in result.stderr) == (1, True)
    assert "is not a socket" in service("logs")
    assert stat.S_IMODE(os.stat(default_log()).st_mode) == 0o600


def test_invalid_settings_are_pointed_out():
    write_settings('[voice]\nengines = ["system"]\nvolume = 11\n')
    assert "voice.volume" in service("start")
