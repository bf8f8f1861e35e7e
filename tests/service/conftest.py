import os

import pytest

from support.home import require, write_settings
from support.launchctl import Launchctl
from support.user_manager import UserManager


@pytest.fixture
def system_voice():
    require("espeak-ng")
    write_settings('[voice]\nengines = ["system"]\n')


@pytest.fixture(autouse=True)
def scratch(home, monkeypatch):
    """Keeps the developer's own agents off PATH, where `install` would find them."""
    folder = home / "scratch"
    folder.mkdir()
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return folder


@pytest.fixture
def systemd(home, scratch, monkeypatch):
    with UserManager(home, scratch) as manager:
        for name, value in manager.environment.items():
            monkeypatch.setenv(name, value)
        yield manager


@pytest.fixture
def launchd(home, scratch, monkeypatch):
    require("espeak-ng")
    with Launchctl(scratch / "launchd", home) as launchctl:
        monkeypatch.setenv("PATH", f"{launchctl.folder}:{os.environ['PATH']}")
        yield launchctl
