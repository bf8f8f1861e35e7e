"""`install` and `uninstall` where there is no service manager."""

import json
import shlex
import socket
import subprocess

import pytest

from support.daemon import Daemon
from support.home import COMMAND, run_cli, write_settings
from thanos_voice.base import paths
from thanos_voice.cli.install import install
from thanos_voice.hosts import HOSTS
from thanos_voice.hosts.installers import INSTALLERS

THEIRS = '{\n    "theme": "dárk"\n}\n'


def tree(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def write(path, text=THEIRS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def installed():
    return [name for name, host in INSTALLERS.items() if host.is_installed()]


def test_the_command_offers_every_host():
    assert list(INSTALLERS) == list(install.params[0].type.choices)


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
    result = run_cli("install", *HOSTS, "--dry-run")
    assert result.returncode == 0
    assert '+        "Stop": [' in result.stdout
    assert tree(home) == before

    run_cli("install", *HOSTS, "--no-service")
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


@pytest.mark.usefixtures("no_daemon_left")
def test_without_a_manager_the_printed_command_starts_the_daemon(home):
    result = run_cli("install", "claude-code")
    assert result.returncode == 0
    assert "No service manager" in result.stdout
    assert "The next voice" in result.stdout  # The tests are offline.
    assert not (home / ".config/systemd").exists()
    command = result.stdout.partition("Start the daemon yourself: ")[2].splitlines()[0]
    checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
    fixes = {check["name"]: check["fix"] for check in checks}
    assert command in fixes["service"]
    assert "service start" in fixes["socket"]

    subprocess.run(shlex.split(command), check=True)
    pid = json.loads(run_cli("status", "--json").stdout)["pid"]
    assert f"already running (pid {pid})" in run_cli("install").stdout
    assert "service stop`, and then this again" in run_cli("uninstall", "--purge").stdout
    assert json.loads(run_cli("status", "--json").stdout)["pid"] == pid


@pytest.mark.parametrize(
    ("host", "folder", "mark"),
    [("claude-code", ".claude-work", ".claude.json"), ("codex", ".codex my's", "auth.json")],
)
def test_another_profile_is_pointed_out_with_a_command_that_works(home, host, folder, mark):
    write(home / folder / mark)
    for other in (".claude.json", ".claude-code-router/config.json", ".claude.bak/settings.json"):
        write(home / other)

    def warnings():
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        return [check for check in checks if "profile" in check["detail"]]

    assert f"! ~/{folder} looks like another" in run_cli("install", host, "--no-service").stdout
    (warning,) = warnings()
    assert (warning["name"], warning["status"]) == (host, "warning")
    command = warning["fix"].split("`")[1].replace("thanos-voice", shlex.join(COMMAND))
    subprocess.run(["sh", "-c", command], check=True)
    assert "hook.py" in (home / folder / INSTALLERS[host].path.name).read_text()
    assert warnings() == []


def test_antigravity_is_not_taken_for_gemini_cli(home):
    write(home / ".gemini/antigravity-cli/settings.json")
    write(home / ".gemini/GEMINI.md")
    assert "Gemini" not in run_cli("install", "--no-service").stdout
    write(home / ".gemini/installation_id")
    assert "✓ Gemini CLI set up" in run_cli("install", "--no-service").stdout


def test_uninstall_gives_files_back_and_keeps_our_data(home):
    theirs = write(home / ".claude/settings.json")
    write_settings("# mine\n")
    run_cli("install", *HOSTS, "--no-service")
    assert run_cli("uninstall", "codex").returncode == 0
    assert installed() == [name for name in HOSTS if name != "codex"]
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


def test_purge_also_undoes_install_in_other_profiles(home):
    write(home / "work/settings.json")
    (home / ".local/state").mkdir(parents=True)
    before = tree(home)
    profile = {"CLAUDE_CONFIG_DIR": f"{home}/work", "CODEX_HOME": f"{home}/x"}
    profile["PI_CODING_AGENT_DIR"] = f"{home}/pi"
    run_cli("install", "claude-code", "codex", "pi", "--no-service", env=profile)
    assert "`CODEX_HOME=~/x thanos-voice uninstall codex`" in run_cli("uninstall").stdout
    assert run_cli("uninstall", "--purge", "--dry-run").returncode == 0
    assert run_cli("uninstall", "--purge").returncode == 0
    assert tree(home) == before


@pytest.mark.parametrize("is_current_profile", [True, False])
def test_a_file_that_cannot_be_read_keeps_its_backup(home, is_current_profile):
    file = write(home / "work/settings.json")
    profile = {"CLAUDE_CONFIG_DIR": str(file.parent)}
    run_cli("install", "claude-code", "--no-service", env=profile)
    file.unlink()
    file.mkdir()  # Even root cannot read that.
    result = run_cli("uninstall", "--purge", env=profile if is_current_profile else {})
    assert result.returncode == 1 and f"Cannot read {file}" in result.stdout
    assert [backup.read_text() for backup in paths.state_dir().rglob("*.bak")] == [THEIRS]


@pytest.mark.parametrize(("old", "new", "status"), [('"trap', '"true; trap', 0), ("{", "{{", 1)])
def test_purge_passes_over_a_users_wrapper_but_not_a_broken_file(home, old, new, status):
    run_cli("install", "claude-code", "--no-service", env={"CLAUDE_CONFIG_DIR": f"{home}/work"})
    file = home / "work/settings.json"
    file.write_text(edited := file.read_text().replace(old, new))
    result = run_cli("uninstall", "--purge")
    assert result.returncode == status and "work/settings.json" in result.stdout
    assert file.read_text() == edited and paths.state_dir().exists() == bool(status)


def test_a_profile_whose_hooks_run_another_copy_is_named(home):
    profile = {"CLAUDE_CONFIG_DIR": f"{home}/work"}
    run_cli("install", "claude-code", "--no-service", env=profile)
    assert "another copy" not in run_cli("install", "claude-code", "--no-service").stdout
    file = home / "work/settings.json"
    file.write_text(file.read_text().replace("/bin/python", "/moved/python"))
    fix = "`CLAUDE_CONFIG_DIR=~/work thanos-voice install claude-code"
    for command in (["install", "--no-service"], ["doctor"]):
        output = " ".join(run_cli(*command).stdout.split())
        assert output.count("~/work/settings.json run another copy") == 1 and fix in output
    assert fix in " ".join(run_cli("doctor", env=profile).stdout.split())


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
    run_cli("install", *HOSTS, "--no-service")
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


@pytest.mark.parametrize(
    ("readiness", "offers"),
    [("", 2), ("fallback = 80", 1), ('source = "command"\ncommand = ["echo", "60"]', 0)],
)
def test_the_next_steps_leave_out_those_already_taken(readiness, offers):
    with Daemon(f"[readiness]\n{readiness}"):
        steps = run_cli("install", "claude-code", "--no-service").stdout.partition("Next:")[2]
    assert "doctor" in steps
    assert [word in steps for word in ("oura", "fallback")] == [offers > 0, offers > 1]


def test_a_running_host_is_to_be_restarted_only_after_a_change():
    hosts = ("opencode", "gemini", "copilot", "pi", "qwen")
    first, second = (run_cli("install", *hosts, "--no-service").stdout for _ in range(2))
    assert (first.count("that is running"), second.count("that is running")) == (len(hosts), 0)
