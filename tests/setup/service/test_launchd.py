"""The real plist and daemon under a stand-in for launchctl."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.home import eventually, run_cli
from thanos_voice.base import paths, system
from thanos_voice.base.errors import UserError
from thanos_voice.setup.environment import warn_of_protected_data
from thanos_voice.setup.install import install
from thanos_voice.setup.service.launchd import Launchd

pytestmark = pytest.mark.usefixtures("system_voice")


def test_install_restart_and_uninstall(launchd, home):
    result = run_cli("install")
    assert result.returncode == 0, result.stdout
    assert "no sound device" in result.stdout.lower()
    first = launchd.state["pid"]
    assert json.loads(run_cli("status", "--json").stdout)["pid"] == first
    assert (paths.state_dir() / "daemon.log").read_text()

    launchd.set(disabled=True, calls=[])
    assert "will not start at the next login" in run_cli("doctor").stdout
    assert "Service restarted under launchd" in run_cli("install").stdout
    assert launchd.state["calls"].count("bootstrap") == 4
    assert json.loads(run_cli("status", "--json").stdout)["pid"] == launchd.state["pid"] != first

    assert run_cli("uninstall").returncode == 0
    assert list(home.glob("Library/LaunchAgents/*")) == []
    eventually(lambda: run_cli("status").returncode == 3)


@pytest.mark.parametrize(
    ("state", "reason"),
    [({"desktop": False}, "not logged in"), ({"home": ""}, "serves another HOME")],
)
def test_launchd_is_not_driven_without_a_desktop_or_from_another_home(launchd, home, state, reason):
    launchd.set(**state)
    result = run_cli("install")
    assert (result.returncode, reason in result.stdout) == (0, True)
    assert not (home / "Library").exists()
    assert set(launchd.state["calls"]) <= {"getenv", "print"}


def test_the_program_is_read_back_from_the_agents_file(launchd, home):
    assert run_cli("install").returncode == 0
    assert Launchd().program().parent == Path(sys.executable).parent


def test_a_death_before_logging_starts_reaches_the_log(launchd, home):
    run_cli("install")
    run_cli("service", "stop")
    (plist,) = home.glob("Library/LaunchAgents/*")
    plist.write_text(plist.read_text().replace("--service", "--no-such-option"))
    launchd.set(unloading=0)
    subprocess.run(["launchctl", "bootstrap", f"gui/{os.getuid()}", plist], check=True)
    eventually(lambda: "--no-such-option" in run_cli("service", "logs").stdout)


def test_a_service_that_was_switched_off_is_named_as_such(launchd):
    run_cli("install")
    run_cli("service", "stop")
    launchd.set(disabled=True, calls=[])
    assert "Login Items" in run_cli("service", "start").stderr
    assert "bootstrap" not in launchd.state["calls"]


@pytest.mark.parametrize("prefix", ["Documents/clone/.venv", "link"])
def test_a_copy_in_a_protected_folder_gets_hooks_but_no_service(launchd, home, monkeypatch, prefix):
    (home / "link").symlink_to(home / "Desktop/.venv")
    monkeypatch.setattr(system, "NAME", "darwin")
    monkeypatch.setattr(sys, "prefix", str(home / prefix))
    with pytest.raises(UserError, match="does not let a service read"):
        list(install(["gemini"], hooks=True, service=True, dry_run=None))
    assert not (home / ".gemini").exists()
    assert next(install(["gemini"], hooks=True, service=False, dry_run=None)).status == "ok"


def test_settings_that_are_linked_into_a_protected_folder_get_a_warning(home, monkeypatch):
    monkeypatch.setattr(system, "NAME", "darwin")
    assert list(warn_of_protected_data()) == []
    paths.config_file().unlink()
    paths.config_file().symlink_to(home / "Documents/dotfiles/voice.toml")
    (warning,) = warn_of_protected_data()
    assert "~/Documents/dotfiles/voice.toml" in warning.detail
