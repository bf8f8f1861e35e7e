import os
import pty
import socket
import termios

import pytest

from support.daemon import Daemon
from support.home import eventually, require_system_voice, run_cli
from support.hub import Hub
from support.piper import piper_folder
from support.synthesizer import cached_files, phrases, running, streamed, until, warm
from thanos_voice.base.errors import UserError
from thanos_voice.settings.parse import parse_settings
from thanos_voice.voices.catalogue import build_engine
from thanos_voice.voices.voice import Voice

BOTH = Voice(engines=("piper", "system"))
JOHN = "/rhasspy/piper-voices/resolve/main/en/en_US/john/medium/"


def download(settings=""):
    build_engine("piper", parse_settings(settings)).download()


@pytest.fixture
def hub(monkeypatch):
    with Hub() as hub:
        hub.folders[JOHN] = piper_folder()
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


def test_it_is_downloaded_once_with_a_progress_bar(hub, home, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(home / "models"))
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    stderr = os.dup(2)
    try:
        os.dup2(terminal, 2)
        download()
        os.write(terminal, b".")  # So that the read cannot block.
        shown = os.read(screen, 65_536)
        assert shown.index(b"once: 64 MB") < shown.index(b"100%")
    finally:
        os.dup2(stderr, 2)
        for descriptor in (screen, terminal, stderr):
            os.close(descriptor)
    assert list(home.glob("models/**/en_US-john-medium.onnx"))
    hub.requests.clear()
    download()
    assert hub.requests == []


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ('voice = "en_US-nobody-low"', "no such voice"),
        ('voice = "--john"', "no published voice"),
        ('folder = "~/empty"', "finds no en_US-john-medium.onnx"),
    ],
)
def test_a_voice_that_cannot_be_had_is_explained(hub, settings, problem):
    with pytest.raises(UserError, match=problem):
        download(f"[piper]\n{settings}")


def test_a_hub_that_refuses_connections_is_explained(hub, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(UserError, match="could not be downloaded"):
            download()


async def test_the_daemon_downloads_it(hub):
    async with running() as synthesizer:
        assert all(await warm(synthesizer, phrases(["Rest now."], "piper")))
        assert synthesizer.downloads() == ()


def test_status_names_a_download_that_is_under_way(hub):
    hub.hangs = True
    with Daemon('[voice]\nengines = ["piper"]'):
        eventually(lambda: hub.requests)
        shown = " ".join(run_cli("status").stdout.split())
    assert "Downloading Piper's voice en_US-john-medium" in shown


async def test_the_system_voice_speaks_during_the_download(hub):
    require_system_voice()
    hub.hangs = True
    async with running() as synthesizer:
        assert await streamed(synthesizer, "A fresh line.", BOTH)
        await until(lambda: hub.requests)
        assert await synthesizer.clip(*phrases(["Rest now."], *BOTH.engines))
        assert synthesizer.notices() == []


@pytest.mark.parametrize("hangs", [True, False])
async def test_the_usual_voice_speaks_for_a_chosen_one_that_is_not_downloaded(hub, hangs):
    [wanted] = phrases(["Rest now."], "piper", chosen=("piper", "en_US-ryan-high"))
    async with running() as synthesizer:
        [usual] = await warm(synthesizer, phrases(["Rest now."], "piper"))
        hub.hangs = hangs
        assert await streamed(synthesizer, "A fresh line.", wanted.voice)
        assert await synthesizer.clip(wanted) == usual


async def test_offline_the_system_voice_takes_over():
    require_system_voice()
    async with running() as synthesizer:
        await warm(synthesizer, phrases(["Rest now."], *BOTH.engines))
        assert synthesizer.engine(BOTH) == "system"
        assert ["could not be downloaded" in n.problem for n in synthesizer.notices()] == [True]
        assert synthesizer.downloads() == ()
    assert len(cached_files()) == 1
