"""The real units under a real `systemd --user`."""

import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from support.home import COMMAND, eventually, run_cli, run_fed, write_settings
from support.user_manager import UserManager
from thanos_voice.base import paths
from thanos_voice.hosts.installing.command import hook_command
from thanos_voice.setup.service.systemd import SERVICE, SOCKET

pytestmark = pytest.mark.usefixtures("system_voice")


def install(*arguments, **env):
    result = run_cli("install", *arguments, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def main_pid(systemd):
    return int(systemd.show(SERVICE, "MainPID"))


def answering_pid():
    return json.loads(run_cli("status", "--json").stdout)["pid"]


def service_check():
    checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
    return next(check for check in checks if check["name"] == "service")


def unit_folder(home):
    return home / ".config/systemd/user"


def test_from_nothing_to_speech_and_back(systemd, home, room):
    output = install("claude-code", OPENROUTER_API_KEY="sesame")
    assert "✓ Service started under systemd" in output
    assert "thanos-voice login openrouter" in output
    assert "✓ Said" in output
    assert len(room.hear()) > 32_000
    pid = main_pid(systemd)
    assert answering_pid() == pid
    assert "NoNewPrivs:\t1" in Path(f"/proc/{pid}/status").read_text()
    assert b"sesame" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert stat.S_IMODE(paths.socket_path().stat().st_mode) == 0o600
    assert stat.S_IMODE(paths.socket_path().parent.stat().st_mode) == 0o700
    doctor = run_cli("doctor")
    assert doctor.returncode == 0, doctor.stdout

    (unit_folder(home) / "theirs.service").write_text("")
    assert run_cli("uninstall").returncode == 0
    assert [path.name for path in unit_folder(home).iterdir()] == ["theirs.service"]
    assert systemd.show(SERVICE, "LoadState") == "not-found"
    assert not Path(f"/proc/{pid}").exists()
    assert not paths.socket_path().exists()


def test_a_service_that_uninstall_could_not_reach_can_still_be_stopped(systemd, home):
    install()
    pid = main_pid(systemd)
    run_cli("uninstall", env={"XDG_RUNTIME_DIR": str(home), "DBUS_SESSION_BUS_ADDRESS": ""})
    assert not (unit_folder(home) / SERVICE).exists() and main_pid(systemd) == pid
    assert run_cli("service", "stop").returncode == 0
    assert not Path(f"/proc/{pid}").exists()


def test_a_service_whose_program_has_moved_is_named_as_such(systemd, home):
    install()
    unit = unit_folder(home) / SERVICE
    unit.write_text(unit.read_text().replace("ConditionPathExists=", "ConditionPathExists=/old"))
    assert "has moved" in service_check()["detail"]
    assert "moved" in run_cli("service", "restart").stderr
    install()
    assert service_check()["status"] == "ok"


def test_cc_hooks_can_be_kept_beside_the_service(systemd, home, room):
    settings = home / ".claude/settings.json"
    settings.parent.mkdir()
    theirs = '{"enabledPlugins": {"cc-hooks-plugin@cc-hooks-plugin": true}}'
    settings.write_text(theirs)
    assert "both will speak" in install("--dry-run")
    assert "uninstall claude-code" in install()
    assert "both will speak" in run_cli("doctor").stdout

    assert run_cli("uninstall", "claude-code").returncode == 0
    assert answering_pid() == main_pid(systemd)
    assert "Service restarted" in install("--no-hooks")
    assert settings.read_text() == theirs
    doctor = run_cli("doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert "Left to cc-hooks" in doctor.stdout


def test_an_event_sent_while_the_daemon_is_dead_is_not_lost(systemd):
    install()
    first, socket = main_pid(systemd), paths.socket_path().stat()
    assert "Service restarted" in install()
    second = main_pid(systemd)
    assert second != first
    assert paths.socket_path().stat().st_mtime_ns == socket.st_mtime_ns

    os.kill(second, signal.SIGKILL)
    eventually(lambda: not Path(f"/proc/{second}").exists())
    stop = {"hook_event_name": "Stop", "session_id": "meanwhile", "last_assistant_message": "Done."}
    command = ["sh", "-c", hook_command("claude-code")]
    run_fed(command, json.dumps(stop).encode(), check=True)
    eventually(lambda: "meanwhile" in run_cli("history", "--json").stdout)
    assert systemd.show(SERVICE, "NRestarts") == "1"


def test_install_gives_a_deleted_socket_back_to_systemd(systemd):
    install()
    paths.socket_path().unlink()
    eventually(paths.socket_path().exists)
    install()
    systemd.systemctl("stop", SERVICE)
    assert answering_pid() == main_pid(systemd)


def test_the_watchdog_spares_a_live_daemon_and_replaces_a_frozen_one(systemd, home):
    drop_in = unit_folder(home) / f"{SERVICE}.d/override.conf"
    drop_in.parent.mkdir(parents=True)
    drop_in.write_text("[Service]\nWatchdogSec=8\nTimeoutAbortSec=100ms\nRestartSec=0\n")
    install()
    pid = main_pid(systemd)
    fed = systemd.show(SERVICE, "WatchdogTimestampMonotonic")
    eventually(lambda: systemd.show(SERVICE, "WatchdogTimestampMonotonic") != fed)
    assert main_pid(systemd) == pid
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: main_pid(systemd) not in (0, pid))
    assert answering_pid() == main_pid(systemd)


def test_it_reloads_and_starts_at_the_next_login_even_with_invalid_settings(systemd):
    install()
    write_settings('[voice]\nengines = ["system"]\n[readiness]\nfallback = 91\n')
    assert systemd.systemctl("reload", SERVICE).returncode == 0
    eventually(lambda: '"score": 91' in run_cli("status", "--json").stdout)
    systemd.log_out()
    write_settings("[voice]\nvolume = 11\n")
    systemd.log_in()
    assert systemd.show(SERVICE) == "active"
    assert "voice.volume" in run_cli("status").stdout


def test_doctor_notices_a_disabled_or_stopped_service_and_install_mends_it(systemd):
    assert service_check()["status"] == "not_set_up"
    install()
    systemd.systemctl("disable", SERVICE, SOCKET)
    assert "next login" in service_check()["detail"]
    systemd.systemctl("stop", SERVICE, SOCKET)
    assert "service start" in service_check()["fix"]
    install()
    assert service_check()["status"] == "ok"


def test_awkward_paths_and_folders_known_only_to_the_shell(home, scratch, monkeypatch):
    awkward = home / 'o\'neil "é" $X 100%h \\ ;'
    awkward.mkdir()
    (awkward / "venv").symlink_to(sys.prefix)
    (awkward / "thanos_voice.py").write_text("raise SystemExit('shadowed')")
    with UserManager(awkward, scratch) as systemd:
        variables = {"HOME": str(awkward), "XDG_CONFIG_HOME": str(awkward / "config")}
        for name, value in (systemd.environment | variables).items():
            monkeypatch.setenv(name, value)
        write_settings('voice.engines = ["system"]\nreadiness.fallback = 33\n')
        argv = [awkward / "venv/bin/python", *COMMAND[1:], "install"]
        result = subprocess.run(argv, capture_output=True, text=True)
        assert "✓ Service started" in result.stdout, result.stdout + result.stderr
        assert '"score": 33' in run_cli("status", "--json").stdout
        assert run_cli("uninstall").returncode == 0
        assert list(unit_folder(awkward).iterdir()) == []


def test_a_manager_that_serves_another_home_is_left_alone(systemd, home):
    install()
    pid = main_pid(systemd)
    other = {"HOME": str(home / "other")}
    assert f"serves another HOME, {home}" in install(**other)
    assert run_cli("uninstall", "--purge", env=other).returncode == 0
    assert main_pid(systemd) == pid


def test_a_dry_run_shows_the_units_and_starts_nothing(systemd, home):
    assert "\n+Type=notify\n" in install("--dry-run")
    assert not unit_folder(home).exists()
    assert not paths.socket_path().parent.exists()


def test_a_unit_that_the_user_wrote_is_neither_replaced_nor_removed(systemd, home):
    unit = unit_folder(home) / SERVICE
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]\nExecStart=/bin/true\n")
    result = run_cli("install")
    assert (result.returncode, "left alone" in result.stdout) == (1, True)
    run_cli("uninstall")
    assert list(unit.parent.iterdir()) == [unit]
    assert unit.read_text() == "[Service]\nExecStart=/bin/true\n"


def test_a_daemon_started_by_hand_keeps_its_socket(systemd):
    with subprocess.Popen([*COMMAND, "daemon"]) as daemon:
        try:
            eventually(lambda: run_cli("status").returncode == 0)
            result = run_cli("install")
            assert (result.returncode, "service stop" in result.stdout) == (1, True)
            assert answering_pid() == daemon.pid
        finally:
            daemon.terminate()
