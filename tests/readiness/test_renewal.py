"""Refresh tokens work once, and must survive everything short of losing the answer itself."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time

import pytest
import trio

from support.daemon import Daemon
from support.home import eventually, run_cli, write_settings
from support.oura import LEGACY, NEWER, Oura
from support.readiness import check, full_disk, sign_in_file, store_sign_in, stored_sign_in
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.readiness.oura import oauth
from thanos_voice.readiness.tracker import Readiness
from thanos_voice.settings.parse import parse_settings

CHECKER = """
import sys, httpx2, trio
from thanos_voice.readiness.sources import ask_once, choose_source
from thanos_voice.settings.load import load_settings
print("ready", flush=True)
for _ in sys.stdin:
    print(trio.run(ask_once, choose_source(load_settings())).score, flush=True)
"""


def start_checker():
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", CHECKER], stdin=pipe, stdout=pipe, bufsize=0)


def paths_tried(oura):
    return [request.path for request in oura.token_requests]


async def test_a_good_token_is_not_renewed(oura):
    store_sign_in(oura)
    assert (await check(oura.settings)).score == 68
    assert not oura.token_requests


async def test_an_expired_token_is_renewed_and_saved_before_use(oura):
    store_sign_in(oura, expired=True)
    answer, on_disk = oura.answer, []
    oura.answer = lambda *call: (on_disk.append(stored_sign_in()), answer(*call))
    oura.expires_in = 3600
    assert (await check(oura.settings)).score == 68
    assert [request.method for request in oura.requests] == ["POST", "GET"]
    assert oura.polls[0].headers["Authorization"] == f"Bearer {on_disk[1]['access_token']}"
    assert {on_disk[1]["refresh_token"]} == oura.refresh_tokens
    assert on_disk[1]["expires_at"] == pytest.approx(time.time() + 3600, abs=120)
    assert sign_in_file().stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("expires_in", ["3600", None, "never", 10**30])
async def test_a_401_renews_whatever_the_lifetime_looks_like(oura, expires_in):
    store_sign_in(oura)
    oura.access_tokens.clear()
    oura.expires_in = expires_in
    for _ in range(2):
        assert (await check(oura.settings)).score == 68
    assert [request.method for request in oura.requests] == ["GET", "POST", "GET", "GET"]


async def test_a_second_401_ends_it(oura):
    store_sign_in(oura)
    oura.failure = 401
    assert (await check(oura.settings)).needs_sign_in
    assert len(oura.token_requests) == 1


@pytest.mark.parametrize("refusal", [None, 401, 404])
async def test_the_other_address_is_tried_and_remembered(oura, refusal):
    store_sign_in(oura, expired=True)
    oura.token_path, oura.token_failures, oura.expires_in = LEGACY, {NEWER: refusal}, 0
    for _ in range(2):
        assert (await check(oura.settings)).score == 68
    assert paths_tried(oura) == [NEWER, LEGACY, LEGACY]


async def test_a_configured_address_is_the_only_one(oura):
    store_sign_in(oura, expired=True)
    assert (await check(f'{oura.settings}token_url = "{oura.url}/own"')).needs_sign_in
    assert paths_tried(oura) == ["/own"]


def test_the_addresses():
    real = parse_settings('oura.base_url = "https://API.ouraring.com/"').oura
    newer, legacy = f"https://moi.ouraring.com{NEWER}", f"https://api.ouraring.com{LEGACY}"
    assert oauth.token_urls(real) == [newer, legacy]
    assert oauth.token_urls(real, worked=legacy) == [legacy, newer]
    consent = oauth.consent_url(real, "id", None, "state", "verifier")
    assert consent.startswith("https://cloud.ouraring.com/oauth/authorize?")

    local = parse_settings('oura.base_url = "http://127.0.0.1:9/"').oura
    assert oauth.token_urls(local, worked=newer) == [
        f"http://127.0.0.1:9{path}" for path in (NEWER, LEGACY)
    ]


@pytest.mark.parametrize("failure", [403, 429, 500, "html", "cut", "empty"])
async def test_an_outage_does_not_lose_the_sign_in(oura, failure):
    store_sign_in(oura, expired=True)
    oura.token_failures = {NEWER: failure}
    report = await check(oura.settings)
    assert report.error and not report.needs_sign_in
    assert paths_tried(oura) == [NEWER]
    oura.token_failures = {}
    assert (await check(oura.settings)).score == 68


@pytest.mark.parametrize("other_address", [None, 503])
async def test_a_revoked_sign_in_says_so_and_a_new_one_mends_it(oura, other_address):
    store_sign_in(oura)
    readiness = Readiness(settings := parse_settings(oura.settings), lambda: None)
    await readiness.refresh()
    oura.access_tokens, oura.refresh_tokens = set(), set()
    oura.token_failures = {LEGACY: other_address}
    with pytest.raises(UserError, match="sign in again: `thanos-voice login oura`"):
        await readiness.refresh()
    assert (readiness.report().score, readiness.report().needs_sign_in) == (68, True)
    store_sign_in(oura)
    readiness.reconfigure(settings)
    assert (readiness.report().error, readiness.report().needs_sign_in) == (None, False)


async def test_a_changed_secret_in_the_settings_is_used(oura):
    store_sign_in(oura, expired=True, client_secret="the old one")
    application = f'client_id = "{Oura.CLIENT_ID}"\nclient_secret = "{Oura.CLIENT_SECRET}"'
    assert (await check(oura.settings + application)).score == 68


async def test_cancellation_waits_for_the_new_token_to_be_saved(oura):
    store_sign_in(oura, expired=True)
    token = trio.lowlevel.current_trio_token()
    with trio.CancelScope() as scope:
        oura.before_granting = lambda: trio.from_thread.run_sync(scope.cancel, trio_token=token)
        await check(oura.settings)
    assert scope.cancelled_caught
    assert {stored_sign_in()["refresh_token"]} == oura.refresh_tokens
    assert not oura.polls


def test_a_daemon_told_to_stop_saves_the_new_token_first(oura):
    store_sign_in(oura, expired=True)
    spent, stopping = threading.Event(), threading.Event()
    oura.before_granting = lambda: (spent.set(), stopping.wait(60))
    with Daemon(oura.settings) as daemon:
        assert spent.wait(60)
        daemon.process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            daemon.process.wait(1)
        stopping.set()
        assert daemon.process.wait(60) == 0
    assert {stored_sign_in()["refresh_token"]} == oura.refresh_tokens


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_command_that_is_signalled_saves_the_new_token_first(oura, number):
    write_settings(oura.settings)
    store_sign_in(oura, expired=True)
    with start_checker() as checker:
        oura.before_granting = lambda: checker.send_signal(number)
        assert checker.communicate(b"go\n")[0] == b"ready\n"
    assert checker.returncode == -number
    assert {stored_sign_in()["refresh_token"]} == oura.refresh_tokens


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux limits another process")
@pytest.mark.parametrize("next_step", ["stop", "doctor"])
def test_a_daemons_unsaved_token_is_neither_lost_nor_spent_twice(oura, next_step):
    store_sign_in(oura)
    with Daemon(oura.settings) as daemon:
        assert run_cli("readiness", "--refresh").returncode == 0
        pid, size = daemon.process.pid, resource.RLIMIT_FSIZE
        limits = resource.prlimit(pid, size)
        oura.before_granting = lambda: resource.prlimit(pid, size, (0, limits[1]))
        oura.access_tokens.clear()
        assert "Free some space" in run_cli("readiness", "--refresh").stderr
        resource.prlimit(pid, size, limits)
        if next_step == "doctor":
            assert "Oura answers" in run_cli("doctor").stdout
        daemon.stop()
    assert ({stored_sign_in()["refresh_token"]}, oura.reused) == (oura.refresh_tokens, 0)


async def test_a_missing_address_beside_a_vague_refusal_is_an_outage(oura):
    store_sign_in(oura, expired=True)
    oura.token_failures = {NEWER: 404}
    report = await check(oura.settings)
    assert "was not found" in report.error and not report.needs_sign_in
    oura.token_path, oura.refresh_tokens = LEGACY, set()
    assert (await check(oura.settings)).needs_sign_in


def test_processes_renew_one_at_a_time(oura):
    write_settings(oura.settings)
    store_sign_in(oura)
    oura.access_tokens.clear()
    # The first to renew is held up until all three have had their 401.
    oura.before_granting = lambda: eventually(lambda: len(oura.polls) >= 3)
    checkers = [start_checker() for _ in range(3)]
    for checker in checkers:
        checker.stdout.readline()
    for checker in checkers:
        checker.stdin.write(b"go\n")
    assert [checker.communicate()[0] for checker in checkers] == [b"68\n"] * 3
    assert (len(oura.token_requests), oura.reused) == (1, 0)


async def test_kill_9_leaves_a_whole_file_and_a_free_lock(oura):
    """Only a kill between Oura's spending a token and our saving the next may cost the sign-in."""
    write_settings(oura.settings)
    oura.expires_in = 0
    chance = random.Random(7)
    for checker in [start_checker() for _ in range(6)]:
        store_sign_in(oura, expired=True)
        oura.before_granting = (granting := threading.Event()).set
        with checker:
            checker.stdin.write(b"go\n" * 1000)
            assert granting.wait(60)
            time.sleep(chance.uniform(0, 0.15))
            checker.kill()
        left = stored_sign_in()
        assert left["client_secret"] == Oura.CLIENT_SECRET
        assert {path.stat().st_mode & 0o777 for path in paths.state_dir().iterdir()} == {0o600}
        report = await check(oura.settings)
        assert report.score == 68 or report.needs_sign_in
        if report.needs_sign_in:
            assert left["refresh_token"] not in oura.refresh_tokens


async def test_no_token_is_spent_while_the_disk_is_full(oura):
    before = store_sign_in(oura, expired=True)
    with full_disk():
        report = await check(oura.settings)
    assert "Free some space" in report.error and not report.needs_sign_in
    assert (oura.token_requests, stored_sign_in()) == ([], before)
    assert (await check(oura.settings)).score == 68


async def test_a_token_that_could_not_be_saved_is_kept_until_it_can(oura):
    store_sign_in(oura, expired=True)
    readiness = Readiness(parse_settings(oura.settings), lambda: None)
    token = trio.lowlevel.current_trio_token()
    with contextlib.ExitStack() as disk:
        oura.before_granting = lambda: trio.from_thread.run_sync(
            disk.enter_context, full_disk(), trio_token=token
        )
        for _ in range(2):
            with pytest.raises(UserError, match="Free some space"):
                await readiness.refresh()
    assert not oura.polls
    readiness.reconfigure(parse_settings(oura.settings + "redirect_port = 9000"))
    await readiness.refresh()
    assert (readiness.report().score, len(oura.token_requests)) == (68, 1)
    assert {stored_sign_in()["refresh_token"]} == oura.refresh_tokens


async def test_no_token_is_spent_without_the_lock(oura):
    store_sign_in(oura, expired=True)
    (paths.state_dir() / "oura.lock").mkdir()
    assert "make the folder writable" in (await check(oura.settings)).error
    assert not oura.token_requests


@pytest.mark.parametrize("content", [b"", b'{"version": 1, "client', b'{"version": 2}', None])
async def test_a_damaged_sign_in_says_sign_in_again_every_time(oura, content):
    paths.state_dir().mkdir(parents=True)
    os.mkfifo(sign_in_file()) if content is None else sign_in_file().write_bytes(content)
    for _ in range(2):
        report = await check(oura.settings)
        assert (report.score, report.set_up, report.needs_sign_in) == (70, True, True)
