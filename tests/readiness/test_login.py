"""`login oura` and `logout oura` as commands, with the test in the browser's place."""

import contextlib
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from support.daemon import Daemon
from support.home import COMMAND, eventually, run_cli, write_settings
from support.oura import LEGACY, NEWER, Oura
from support.readiness import sign_in_file, store_sign_in, stored_sign_in
from support.terminal import in_terminal
from thanos_voice.base import paths
from thanos_voice.readiness.tracker import Readiness
from thanos_voice.settings.load import load_settings

APPLICATION = f'client_id = "{Oura.CLIENT_ID}"\nclient_secret = "{Oura.CLIENT_SECRET}"\n'


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def configure(oura, port):
    def write(extra=APPLICATION):
        write_settings(f"{oura.settings}redirect_port = {port}\n{extra}")

    oura.redirect_uri = f"http://localhost:{port}/callback"
    write()
    return write


class Attempt:
    def __init__(self, process):
        self._process = process
        self.output = ""
        while not (found := re.search(r"http\S+state=\S+", self.output)):
            line = process.stdout.readline()
            assert line, self.output
            self.output += line
        self.url = found[0]

    def consent(self):
        """The address to which Oura's page sends the browser."""
        return httpx2.get(self.url).headers["Location"]

    def type(self, text):
        self._process.stdin.write(text)
        self._process.stdin.flush()

    def end(self):
        self.output += self._process.stdout.read()
        assert "Traceback" not in self.output
        assert not re.search(f"{Oura.CLIENT_SECRET}|access-[0-9a-f]|refresh-[0-9a-f]", self.output)
        return self._process.wait()


@contextlib.contextmanager
def login(*options, typed="", stdin=subprocess.PIPE):
    with subprocess.Popen(
        [*COMMAND, "login", "oura", *options],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            if typed:
                process.stdin.write(typed)
                process.stdin.flush()
            yield Attempt(process)
        finally:
            process.kill()


def visit(url):
    with urllib.request.urlopen(url) as page:
        return page.read().decode()


def test_a_first_sign_in(oura, port, configure):
    configure('# mine\n[readiness]\nsource = "command"\n')
    with (
        login(typed=f" {Oura.CLIENT_ID}\r\n{Oura.CLIENT_SECRET} \r\n") as attempt,
        socket.create_connection(("127.0.0.1", port)),  # A browser's spare connection.
    ):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            visit(f"http://localhost:{port}/favicon.ico")
        assert "Close this tab" in visit(attempt.url)
        assert attempt.end() == 0
    assert "developer.ouraring.com" in attempt.output and oura.redirect_uri in attempt.output
    assert "Today's readiness is 68 (tier: low)." in attempt.output
    assert dict(parse_qsl(urlsplit(attempt.url).query))["scope"] == "daily"
    assert {stored_sign_in()["refresh_token"]} == oura.refresh_tokens
    assert sign_in_file().stat().st_mode & 0o777 == 0o600
    assert load_settings().readiness.source == "oura"
    assert "# mine" in paths.config_file().read_text()
    assert Oura.CLIENT_SECRET not in paths.config_file().read_text()


def test_a_new_secret_takes_the_place_of_one_in_the_settings(configure):
    configure(APPLICATION.replace(Oura.CLIENT_SECRET, "the old one"))
    assert "still in the settings" in run_cli("logout", "oura").stdout
    with login("--client-id", Oura.CLIENT_ID, typed=f"{Oura.CLIENT_SECRET}\n") as attempt:
        visit(attempt.url)
        assert attempt.end() == 0
    assert load_settings().oura.client_secret == ""


async def test_a_score_does_not_outlive_a_logout_made_under_another_source(oura, configure):
    store_sign_in(oura)
    readiness = Readiness(settings := load_settings(), lambda: None)
    await readiness.refresh()
    configure('[readiness]\nsource = "command"\ncommand = ["false"]\n')
    readiness.reconfigure(load_settings())
    assert run_cli("logout", "oura").returncode == 0
    readiness.reconfigure(settings)
    assert readiness.report().source == "fallback"


def test_the_browser_opens_and_a_closed_input_does_not_matter(oura, configure, home, monkeypatch):
    browser = home / "browser"
    fetch = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])"
    browser.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{fetch}" "$1"\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    oura.score = None
    with login(stdin=subprocess.DEVNULL) as attempt:
        assert attempt.end() == 0
    assert "No score for today yet" in attempt.output


def test_a_terminal_hides_the_secret_and_takes_a_paste(configure):
    configure("")
    with in_terminal("login", "oura", "--no-browser") as terminal:
        for prompt, answer in ((b"ID: ", Oura.CLIENT_ID), (b"shown): ", Oura.CLIENT_SECRET)):
            terminal.shows(prompt)
            terminal.type(f"{answer}\n".encode())
        terminal.shows(b"state=")
        terminal.shows(b"\n")
        url = re.search(rb"(http\S+state=\S+)\s", terminal.seen)[1].decode()
        terminal.type(f"{httpx2.get(url).headers['Location']}\n".encode())
        terminal.shows(b"readiness is 68")
        assert terminal.process.wait() == 0
    assert Oura.CLIENT_SECRET.encode() not in terminal.seen


@pytest.mark.parametrize("newer_address", [None, 503], ids=["refuses", "is down"])
def test_an_older_application_falls_back_to_the_documented_address(oura, configure, newer_address):
    oura.token_path, oura.token_failures, oura.scope = LEGACY, {NEWER: newer_address}, "daily"
    with login("--no-browser") as attempt:
        visit(attempt.url)
        assert attempt.end() == 0
    assert [request.path for request in oura.token_requests] == [NEWER, LEGACY]
    assert stored_sign_in()["token_url"] == oura.url + LEGACY


def test_the_newer_consent_page_and_a_trailing_slash(oura, configure):
    page = f"{oura.url}/oauth/v2/ext/oauth-authorize"
    configure(f'{APPLICATION}authorize_url = "{page}"')
    oura.redirect_uri += "/"
    with login("--no-browser", "--redirect-uri", oura.redirect_uri) as attempt:
        visit(attempt.url)
        assert attempt.end() == 0
    assert attempt.url.startswith(page)


def test_signing_in_again_asks_for_nothing_and_can_omit_the_redirect_uri(oura, configure):
    configure("")
    before = store_sign_in(oura, expired=True)
    oura.refuses_redirect_uri = True
    with login("--no-browser", "--omit-redirect-uri") as attempt:
        visit(attempt.url)
        assert attempt.end() == 0
    assert stored_sign_in()["refresh_token"] != before["refresh_token"]


def test_a_busy_port_is_explained_and_pasting_needs_none(configure, port):
    with socket.create_server(("127.0.0.1", port)):
        busy = run_cli("login", "oura", "--no-browser")
        assert busy.returncode == 1
        assert f"Port {port}" in busy.stderr and "is in use" in busy.stderr
        with login("--no-browser", "--paste") as attempt:
            attempt.type(f'{attempt.url}\n\n "{attempt.consent()}" \r\n')
            assert attempt.end() == 0
    assert attempt.output.count("That is not it") == 1


@pytest.mark.parametrize(
    ("change", "edit", "words"),
    [
        ({"consents": False}, None, "Access was denied"),
        ({}, ("state=", "state=%C3%A9"), "wrong state"),
        ({}, ("state=", "other="), "wrong state"),
        ({}, ("code=", "error=%1B[2J"), "Oura turned the sign-in down."),
        ({"CLIENT_SECRET": "another"}, None, "client ID or secret is wrong"),
        ({"scope": "extapi:personal"}, None, "leave Daily ticked"),
        ({"token_failures": {NEWER: 500}}, None, "having trouble"),
    ],
    ids=["denied", "wrong state", "no state", "odd error", "wrong secret", "scope", "outage"],
)
def test_a_failed_sign_in_is_explained_and_keeps_the_old_one(oura, configure, change, edit, words):
    before = store_sign_in(oura)
    vars(oura).update(change)
    with login("--no-browser") as attempt:
        visit(attempt.consent().replace(*edit or ("", "")))
        assert attempt.end() == 1
    assert words in attempt.output and "fix:" in attempt.output
    assert stored_sign_in() == before
    assert not (edit and oura.token_requests)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--timeout", "1"], "timed out"),
        (["--paste"], "input ended"),
        (["--client-id", "other"], "Client secret is missing"),
        (["--redirect-uri", "localhost:x"], "not a web address"),
    ],
)
def test_no_answer(configure, options, words):
    result = run_cli("login", "oura", "--no-browser", *options)
    assert result.returncode == 1 and words in result.stderr


async def test_logout_leaves_no_token_and_no_score(oura, configure):
    store_sign_in(oura)
    for leftover in ("oura.json.damaged", ".oura.json.0a1b.thanos-partial"):
        (paths.state_dir() / leftover).write_bytes(sign_in_file().read_bytes())
    readiness = Readiness(load_settings(), lambda: None)
    await readiness.refresh()
    assert "Signed out" in run_cli("logout", "oura").stdout
    assert [path.name for path in paths.state_dir().iterdir()] == ["oura.lock"]
    readiness.reconfigure(load_settings())
    report = readiness.report()
    assert (report.source, report.set_up, report.error) == ("fallback", False, None)

    again = run_cli("logout", "oura", env={"OURA_ACCESS_TOKEN": "set"})
    assert again.returncode == 0
    assert "not signed in" in again.stdout and "OURA_ACCESS_TOKEN is set" in again.stdout


def test_a_running_daemon_follows_login_loss_and_logout(oura, port):
    def in_force():
        readiness = daemon.status()["readiness"]
        return readiness["score"], readiness["source"]

    with Daemon(f"{oura.settings}redirect_port = {port}\n{APPLICATION}") as daemon:
        assert in_force() == (70, "fallback") and not oura.requests
        with login("--no-browser") as attempt:
            visit(attempt.url)
            assert attempt.end() == 0
        eventually(lambda: in_force() == (68, "oura"))

        oura.access_tokens, oura.refresh_tokens = set(), set()
        assert run_cli("readiness", "--refresh").returncode == 1
        for command in ("status", "doctor"):
            assert "sign in again" in run_cli(command).stdout
        daemon.send(
            {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done."}
        )
        assert daemon.settled()[0]["source"] == "template"

        assert run_cli("logout", "oura").returncode == 0
        assert in_force() == (70, "fallback") and daemon.status()["readiness"]["error"] is None
        assert not re.search(r"access-[0-9a-f]|refresh-[0-9a-f]|\s68\b", daemon.log())
