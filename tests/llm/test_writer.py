import logging
import os
import signal
import socket
import subprocess
import sys

import pytest
import trio
import trio.testing

from support.home import require
from support.openrouter import FAILURES, KEY, LINE
from support.synthesizer import until
from thanos_voice.base import paths
from thanos_voice.base.spending import Ledger
from thanos_voice.base.worker import STAY_SECONDS
from thanos_voice.llm.prompt import Brief, request_body
from thanos_voice.llm.writer import WriterError
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings

BRIEF = Brief(kind="done", prompt="Fix the login bug", reply="Fixed it. All 12 tests pass.")
REASONS = {
    "bad_request": "not understood",
    "must_reason": "insists on reasoning",
    "bad_key": "key was refused",
    "no_credit": "no credit",
    "credit_in_use": "rate limit",
    "key_limit": "spending limit",
    "account_policy": "privacy settings",
    "moderated": "blocked",
    "data_policy": "data policy",
    "timeout": "timed out",
    "rate_limit": "rate limit",
    "model_down": "model failed",
    "no_provider": "no provider",
    "error_in_200": "model failed",
    "partial": "model failed",
    "no_choices": "no answer",
    "no_content": "no answer",
    "only_reasoning": "on reasoning",
    "blank": "not JSON",
    "html": "not JSON",
    "cut": "connection broke",
    "dropped": "connection broke",
    "endless": "connection broke",
    "redirect": "redirects",
    "trickle": "took more than",
    "hang": "took more than",
}


async def fails(writer, reason):
    with pytest.raises(WriterError, match=reason):
        await writer.write(BRIEF)


async def test_what_is_sent_is_what_preview_shows(openrouter, make_writer):
    writer = make_writer()
    assert await writer.write(BRIEF) == LINE
    assert openrouter.chats == [request_body(BRIEF, writer.settings)]
    assert openrouter.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert writer.notices() == []


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failure_costs_one_call_and_leaves_a_notice(openrouter, make_writer, failure):
    writer = make_writer(deadline_seconds=1 if failure in ("hang", "trickle") else 60)
    openrouter.failure = failure
    await fails(writer, REASONS[failure])
    # Only a refused parameter earns another try: with little reasoning, then with none named.
    assert len(openrouter.requests) <= (3 if failure == "must_reason" else 1)
    [notice] = writer.notices()
    assert REASONS[failure] in notice.problem
    assert writer.available == (failure not in ("bad_key", "no_credit", "key_limit"))


async def test_a_worker_that_is_slow_to_start_is_not_blamed_on_the_model(openrouter, make_writer):
    async with trio.open_nursery() as nursery:
        writer = make_writer(nursery=nursery, deadline_seconds=0.001)
        await fails(writer, "still loading")
        assert (writer.notices(), openrouter.chats) == ([], [])
        nursery.cancel_scope.cancel()


async def test_a_good_call_clears_the_notice(openrouter, make_writer):
    writer = make_writer()
    openrouter.failure = "cut"
    await fails(writer, "broke")
    openrouter.failure = None
    assert await writer.write(BRIEF) == LINE
    assert writer.notices() == []


@pytest.mark.parametrize(
    ("failure", "retry_after", "seconds"),
    [
        ("bad_key", None, 3600),
        ("no_credit", None, 900),
        ("rate_limit", 20, 20),
        ("no_provider", 10**9, 3600),
    ],
)
async def test_a_pause_makes_no_calls(openrouter, make_writer, failure, retry_after, seconds):
    now = [1000.0]
    writer = make_writer(clock=lambda: now[0])
    openrouter.failure, openrouter.retry_after = failure, retry_after
    await fails(writer, REASONS[failure])
    openrouter.failure = None
    now[0] += seconds - 1
    await fails(writer, REASONS[failure])
    assert len(openrouter.requests) == 1
    now[0] += 1
    assert await writer.write(BRIEF) == LINE


@pytest.mark.parametrize("retry_after", ["soon", "nan", "-5", "Sun, 06 Nov 1994 08:49:37 GMT"])
async def test_an_odd_retry_after_is_no_pause(openrouter, make_writer, retry_after):
    writer = make_writer()
    openrouter.failure, openrouter.retry_after = "rate_limit", retry_after
    await fails(writer, "rate limit")
    assert writer.available


async def test_a_new_key_ends_the_pause(openrouter, make_writer):
    writer = make_writer(key="stale")
    openrouter.key = KEY
    await fails(writer, "refused")
    writer.reconfigure(Settings(llm=writer.settings), Keys(openrouter=KEY))
    assert await writer.write(BRIEF) == LINE


async def test_the_cap_holds_for_calls_at_once_and_after_a_restart(openrouter, make_writer):
    writer = make_writer(daily_calls=2)
    results = []

    async def write():
        try:
            results.append(await writer.write(BRIEF))
        except WriterError as error:
            results.append(str(error))

    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(write)
    assert sorted(results) == [LINE] * 2 + ["today's cap of 2 calls is reached"] * 3
    restarted = make_writer(daily_calls=2)
    await fails(restarted, "cap of 2")
    assert "llm.daily_calls" in restarted.notices()[0].fix
    assert len(openrouter.requests) == 2


async def test_a_call_that_cannot_be_recorded_is_not_made(openrouter, make_writer):
    writer = make_writer()
    (paths.state_dir() / "spending.json").mkdir(parents=True)
    await fails(writer, "cannot be counted")
    assert openrouter.requests == []


async def test_a_server_that_is_down_costs_nothing(make_writer):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        writer = make_writer(base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        await fails(writer, "cannot be reached")
    assert Ledger().used("llm_calls") == 0


@pytest.mark.parametrize("key", [KEY, ""])
async def test_openai_variables_change_nothing(
    openrouter, make_writer, monkeypatch, caplog, key, nursery
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "leak")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{openrouter.url}/leak")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: leak\nAuthorization: Bearer leak")
    caplog.set_level(logging.DEBUG)
    assert await make_writer(key=key, nursery=nursery).write(BRIEF) == LINE
    [request] = openrouter.requests
    assert "leak" not in f"{request.path} {request.headers}"
    assert request.headers["Authorization"] == (f"Bearer {key}" if key else None)
    assert "login bug" not in caplog.text
    assert KEY not in caplog.text


async def test_a_local_server_is_not_reached_through_a_proxy(openrouter, make_writer, monkeypatch):
    with type(openrouter)() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert await make_writer().write(BRIEF) == LINE
        assert proxy.requests == []


async def test_a_mangled_key_is_explained(make_writer):
    await fails(make_writer(key="sk-or-…\n"), "characters that no key has")


def test_openrouter_needs_a_key_and_says_so_only_when_switched_on(make_writer):
    address = "https://openrouter.ai/api/v1"
    writer = make_writer(key="", base_url=address)
    assert not writer.available
    assert "login openrouter" in writer.notices()[0].fix
    assert make_writer(key="", base_url=address, enabled=False).notices() == []


async def test_a_session_may_ask_while_the_setting_is_off(make_writer):
    assert await make_writer(enabled=False).write(BRIEF) == LINE


async def test_thinking_aloud_is_not_spoken(openrouter, make_writer):
    openrouter.line = f"<think>\nThe user wants a line.\n</think>\n\n{LINE}"
    assert await make_writer().write(BRIEF) == LINE


async def test_a_run_of_poor_answers_leaves_a_notice(openrouter, make_writer):
    writer = make_writer()
    openrouter.line = "🎉"
    for _ in range(3):
        assert writer.notices() == []
        await fails(writer, "no usable line")
    assert "stronger" in writer.notices()[0].fix


def workers():
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = (row.split(None, 2) for row in listing.splitlines() if "thanos_voice.llm.worker" in row)
    return [int(pid) for pid, parent, _ in rows if int(parent) == os.getpid()]


async def test_the_worker_comes_at_the_prompt_and_leaves_minutes_after_the_last_line(
    make_writer, nursery, mock_clock, monkeypatch
):
    require("ps")
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    writer = make_writer(enabled=False, nursery=nursery)
    await trio.testing.wait_all_tasks_blocked()
    assert workers() == []
    writer.prepare()
    [pid] = await until(workers)
    for _ in range(2):
        assert await writer.write(BRIEF) == LINE
        mock_clock.jump(STAY_SECONDS - 100)
    assert workers() == [pid]
    shown = subprocess.check_output(["ps", "eww", "-o", "args=", "-p", str(pid)], text=True)
    assert "PATH=" in shown and KEY not in shown
    mock_clock.jump(101)
    await until(lambda: not workers())


async def test_a_line_with_no_prompt_starts_a_worker_and_failures_come_back_whole(
    openrouter, make_writer, nursery
):
    require("ps")
    writer = make_writer(enabled=False, nursery=nursery)
    openrouter.objection = lambda body: "temperature" in body and "No temperature \ud83d"
    assert await writer.write(BRIEF) == LINE

    openrouter.requests.clear()
    openrouter.failure = "hang"
    nursery.start_soon(fails, writer, "the openai worker crashed")
    await until(lambda: openrouter.requests)
    os.kill(*workers(), signal.SIGKILL)
    await until(writer.notices)

    openrouter.failure = "bad_key"
    await fails(writer, "key was refused")
    assert not writer.available


PREPARATION = """
import sys, trio
from thanos_voice.llm.writer import Writer
print("openai" in sys.modules)
from thanos_voice.llm.worker import Chat, Endpoint, handle

async def main():
    endpoint, body = Endpoint(sys.argv[1], "a-key"), {"messages": [{"content": ""}] * 2}
    await handle(Chat(endpoint), id)
    loaded = set(sys.modules)
    await handle(Chat(endpoint, body), id)
    print(set(sys.modules) - loaded)

trio.run(main)
"""


def test_only_the_worker_holds_the_sdk_and_its_first_line_loads_nothing(openrouter):
    command = [sys.executable, "-c", PREPARATION, openrouter.base_url]
    assert subprocess.check_output(command, text=True).split() == ["False", "set()"]
    assert len(openrouter.requests) == 1
