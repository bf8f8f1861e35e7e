"""`install` and `uninstall` where there is no service manager."""

import json
import shlex
import socket
import subprocess

import pytest

from support.home import eventually, run_cli, write_settings
from thanos_voice import paths
from thanos_voice.cli.install import HOST_NAMES
from thanos_voice.setup.hosts import HOSTS

THEIRS = '{\n    "theme": "dárk"\n}\n'


def tree(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def write(path, text=THEIRS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def installed():
    return [name for name, host in HOSTS.items() if host.is_installed()]


def test_the_command_offers_every_host():
    assert list(HOSTS) == HOST_NAMES


def test_with_no_names_the_hosts_that_are_found_get_hooks(home):
    write(home / ".claude/settings.json")
    (home / ".gemini").mkdir()
    result = run_cli("install", "--no-service")
    assert result.returncode == 0
    assert "✓ Claude Code set up in ~/.claude/settings.json" in result.stdout
    assert {"claude-code", "gemini"} <= set(installed())
    assert not paths.cache_dir().exists()
    assert "service" not in result.stdout
    before = tree(home)
    assert "already set up" in run_cli("install", "--no-service").stdout
    assert tree(home) == before


def test_finding_no_host_says_how_to_name_one(monkeypatch, scratch):
    monkeypatch.setenv("PATH", str(scratch))
    assert "install claude-code | opencode" in run_cli("install", "--no-service").stdout


def test_a_dry_run_shows_the_diff_and_writes_nothing(home):
    write(home / ".claude/settings.json")
    before = tree(home)
    result = run_cli("install", *HOST_NAMES, "--dry-run")
    assert result.returncode == 0
    assert '+        "Stop": [' in result.stdout
    assert tree(home) == before

    run_cli("install", *HOST_NAMES, "--no-service")
    before = tree(home)
    assert "Would remove ~/.local/state" in run_cli("uninstall", "--purge", "--dry-run").stdout
    assert tree(home) == before


def test_one_broken_file_fails_the_command_but_not_the_other_hosts(home):
    broken = write(home / ".claude/settings.json", '{\n  "a": }')
    result = run_cli("install", "claude-code", "Gemini", "--no-service")
    assert result.returncode == 1
    assert "line 2" in result.stdout
    assert broken.read_text() == '{\n  "a": }'
    assert installed() == ["gemini"]
    assert run_cli("uninstall").returncode == 0


def test_invalid_settings_stop_the_install_before_it_changes_anything(home):
    write_settings("[voice]\nvolume = 11\n")
    before = tree(home)
    result = run_cli("install", "claude-code")
    assert (result.returncode, tree(home)) == (1, before)
    assert "voice.volume" in result.stderr


def test_without_a_manager_the_printed_command_starts_the_daemon(home):
    result = run_cli("install", "claude-code")
    assert result.returncode == 0
    assert "No service manager" in result.stdout
    assert "The next voice" in result.stdout  # The tests are offline.
    assert not (home / ".config/systemd").exists()
    command = result.stdout.partition("Start the daemon yourself: ")[2].splitlines()[0]
    with subprocess.Popen(shlex.split(command)) as daemon:
        try:
            eventually(lambda: run_cli("status").returncode == 0)
            assert f"already running (pid {daemon.pid})" in run_cli("install").stdout
            assert f"kill {daemon.pid}" in run_cli("uninstall", "--purge").stdout
            assert json.loads(run_cli("status", "--json").stdout)["pid"] == daemon.pid
        finally:
            daemon.terminate()


def test_uninstall_gives_files_back_and_keeps_our_data(home):
    theirs = write(home / ".claude/settings.json")
    write_settings("# mine\n")
    run_cli("install", *HOST_NAMES, "--no-service")
    assert run_cli("uninstall", "codex").returncode == 0
    assert installed() == ["claude-code", "opencode", "gemini"]
    assert "--purge" in run_cli("uninstall").stdout
    assert (installed(), theirs.read_text()) == ([], THEIRS)
    assert paths.config_file().exists()
    assert run_cli("uninstall").stdout == "Nothing to remove.\n"


def test_uninstall_names_the_hooks_of_another_profile(home):
    profile = {"CLAUDE_CONFIG_DIR": str(home / "work"), "XDG_CONFIG_HOME": str(home / "other")}
    run_cli("install", "claude-code", "opencode", "--no-service", env=profile)
    output = run_cli("uninstall").stdout
    assert "Hooks remain in ~/work/settings.json" in output
    assert "Hooks remain in ~/other/opencode/plugins/thanos-voice.js" in output
    assert "remain" not in run_cli("uninstall", "--dry-run", env=profile).stdout
    run_cli("uninstall", env=profile)
    assert run_cli("uninstall").stdout == "Nothing to remove.\n"


@pytest.mark.parametrize("other", ["codex", "--no-service"])
def test_no_hooks_refuses_what_contradicts_it(other):
    result = run_cli("install", "--no-hooks", other)
    assert result.returncode == 2
    assert "goes with neither" in result.stderr


def test_purge_removes_our_data_and_nothing_beside_it(home, monkeypatch):
    for name in (".config/x/a", ".cache/huggingface/hub/model", ".local/state/x", "work/notes"):
        write(home / name)
    before = tree(home)
    for folder in (paths.config_dir(), paths.cache_dir(), paths.state_dir()):
        write(folder / "deep" / "file")
    write(paths.default_socket().with_name("daemon.sock.lock"))
    write(home / "work/voice.sock.lock")
    monkeypatch.setenv("THANOS_VOICE_SOCKET", str(home / "work/voice.sock"))
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(paths.socket_path()))
    run_cli("install", *HOST_NAMES, "--no-service")
    assert run_cli("uninstall", "--purge").returncode == 0
    assert tree(home) == before


@pytest.mark.parametrize("target", ["work", "work/notes"])
def test_purge_spares_what_a_mistaken_socket_variable_names(home, monkeypatch, target):
    notes = write(home / "work/notes")
    monkeypatch.setenv("THANOS_VOICE_SOCKET", str(home / target))
    assert run_cli("uninstall", "--purge").returncode == 0
    assert notes.exists()


def test_purge_does_not_follow_a_link_into_dotfiles(home):
    kept = write(home / "dotfiles/voice/config.toml", "")
    paths.config_dir().parent.mkdir()
    paths.config_dir().symlink_to(kept.parent)
    assert "not what it points to" in run_cli("uninstall", "--purge").stdout
    assert kept.exists()
    assert not paths.config_dir().is_symlink()


def test_purge_keeps_the_backups_while_a_hosts_file_is_broken(home):
    theirs = write(home / ".claude/settings.json")
    run_cli("install", "claude-code", "--no-service")
    theirs.write_text(theirs.read_text()[:-9])
    assert run_cli("uninstall", "--purge").returncode == 1
    assert THEIRS in [backup.read_text() for backup in paths.state_dir().rglob("*.bak")]


def test_purge_takes_no_host():
    assert run_cli("uninstall", "codex", "--purge").returncode == 2
