"""The real plist and daemon under a stand-in for launchctl."""

import json

import pytest

from support.home import eventually, run_cli
from thanos_voice import paths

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
