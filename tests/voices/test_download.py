import hashlib
import os
import pty
import socket
import termios

import pytest

from support.home import require
from support.piper import piper_folder
from support.stand_in import StandIn
from support.studio import cached_files, phrases, running, streamed, until, warm
from thanos_voice.errors import UserError
from thanos_voice.settings.parse import parse_settings
from thanos_voice.voices.download import ensure_piper_model
from thanos_voice.voices.voice import Voice

BOTH = Voice(engines=("piper", "system"))
JOHN = "/rhasspy/piper-voices/resolve/main/en/en_US/john/medium/"


class Hub(StandIn):
    """Hugging Face, with one voice."""

    hangs = False

    def __enter__(self):
        super().__enter__()
        handler = self._server.RequestHandlerClass
        self._server.RequestHandlerClass = type("Head", (handler,), {"do_HEAD": handler.do_GET})
        return self

    def answer(self, request, exchange):
        if self.hangs:
            exchange.hang()
        elif not request.path.startswith(JOHN):
            exchange.reply(b"", 404, headers={"X-Error-Code": "EntryNotFound"})
        else:
            data = (piper_folder() / request.path.removeprefix(JOHN)).read_bytes()
            etag = f'"{hashlib.sha256(data).hexdigest()}"'
            headers = {"Content-Length": len(data), "ETag": etag, "X-Repo-Commit": "a" * 40}
            exchange.begin(200, "application/octet-stream", headers)
            if request.method == "GET":
                exchange.wfile.write(data)


@pytest.fixture
def hub(monkeypatch):
    piper_folder()
    with Hub() as hub:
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
        path = ensure_piper_model(parse_settings(""), progress=True)
        os.write(terminal, b".")  # So that the read cannot block.
        assert b"100%" in os.read(screen, 65_536)
    finally:
        os.dup2(stderr, 2)
        for descriptor in (screen, terminal, stderr):
            os.close(descriptor)
    assert path.is_relative_to(home / "models")
    hub.requests.clear()
    assert ensure_piper_model(parse_settings(""), progress=True) == path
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
        ensure_piper_model(parse_settings(f"[piper]\n{settings}"), progress=False)


def test_a_hub_that_refuses_connections_is_explained(hub, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(UserError, match="could not be downloaded"):
            ensure_piper_model(parse_settings(""), progress=False)


async def test_the_daemon_downloads_it(hub):
    async with running() as studio:
        assert all(await warm(studio, phrases(["Rest now."], "piper")))


async def test_the_system_voice_speaks_during_the_download(hub):
    require("espeak-ng")
    hub.hangs = True
    async with running() as studio:
        assert await streamed(studio, "A fresh line.", BOTH)
        await until(lambda: hub.requests)
        assert await studio.clip(*phrases(["Rest now."], *BOTH.engines))
        assert studio.notices() == []


async def test_offline_the_system_voice_takes_over():
    require("espeak-ng")
    async with running() as studio:
        await warm(studio, phrases(["Rest now."], *BOTH.engines))
        assert studio.engine(BOTH) == "system"
        assert ["could not be downloaded" in n.problem for n in studio.notices()] == [True]
    assert len(cached_files()) == 1
