import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.home import clean_environment, require
from support.room import Room
from support.tmux import Tmux

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """Every test gets a throw-away HOME and a clean environment, which its children inherit."""
    # Not tmp_path: its long names overflow a socket address.
    folder = Path(tempfile.mkdtemp(prefix="tv-", dir="/tmp")).resolve()
    environment = clean_environment(folder)
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def room(monkeypatch):
    """A private, recorded sound server that this test and its children play into."""
    with Room() as room:
        monkeypatch.setenv("PULSE_SERVER", room.address)
        yield room


@pytest.fixture
def tmux(home):
    require("tmux")
    tmux = Tmux(home / "my, tmux")
    yield tmux
    tmux("kill-server")
