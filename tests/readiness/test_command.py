import json
from datetime import date

import pytest
import trio

from support.daemon import Daemon
from support.home import eventually, run_cli, write_settings
from support.readiness import check, is_running


async def run(*argv, seconds=60):
    command = json.dumps([str(word) for word in argv])
    return await check(
        f'[readiness]\nsource = "command"\ncommand = {command}\ntimeout_seconds = {seconds}'
    )


async def printing(home, output):
    (home / "score").write_bytes(output)
    return await run("cat", "~/score")


@pytest.mark.parametrize(
    ("output", "score"),
    [
        (b"72", 72),
        (b"  72 \r\n\r\n", 72),
        (b"72.0\n", 72),
        (b"72,0\n", 72),
        (b"74.5", 75),
        (b"74.49999", 74),
        (b'"72"\n', 72),
        (b"72%", 72),
        (b"072", 72),
        (b"\x1b[32m72\x1b[0m", 72),
        ("72\r\n".encode("utf-8-sig"), 72),
        ("72\r\n".encode("utf-16"), 72),
        (b"0", 0),
        (b"100", 100),
    ],
)
async def test_a_score_as_programs_print_it(home, output, score):
    report = await printing(home, output)
    assert (report.score, report.source, report.day) == (score, "command", date.today())


@pytest.mark.parametrize("output", [b"none\n", b"None", b"null\r\n", b'"N/A"'])
async def test_no_score_yet_is_no_error(home, output):
    report = await printing(home, output)
    assert (report.source, report.error) == ("fallback", None)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (b"101", "101, which is outside 0 to 100"),
        (b"100.4", "100.4, which is outside 0 to 100"),
        (b"-1", "-1, which is outside 0 to 100"),
        (b"", "printed nothing"),
        (b"nan", "not a single number"),
        (b"1_0", "not a single number"),
        (b"1,000", "not a single number"),
        (b"7\n2", "not a single number"),
        (b"secret-token 72", "not a single number"),
        (b"\x80\x81", "not text"),
        (b"7" * 5000, "printed more than"),
    ],
    ids=lambda value: repr(value[:12]),
)
async def test_anything_else_names_the_cause(home, output, cause):
    report = await printing(home, output)
    assert report.source == "fallback"
    assert cause in report.error and "secret" not in report.error


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["no-such-program"], "a service has a bare PATH"),
        (["curl -H secret"], "list each word"),
        ([""], "not found"),
        (["/etc/passwd"], "chmod +x"),
        (["~\0"], "null character"),
        (["sh", "-c", "no-such-program"], "a service has a bare PATH"),
        (["sh", "-c", "echo 72; echo secret >&2; exit 3"], "exited with status 3"),
        (["sh", "-c", "kill -9 $$"], "signal 9"),
        (["echo", "$((70 + 2))"], "not a single number"),
    ],
)
async def test_a_program_that_cannot_help(argv, words):
    report = await run(*argv)
    assert words in report.error and "secret" not in report.error


async def test_a_script_in_the_home_folder_gets_no_keys_and_no_input(home, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "1")
    script = home / "my scöre"
    script.write_text('#!/bin/sh\ncat; echo noise >&2; echo "$1$OPENROUTER_API_KEY"\n')
    script.chmod(0o700)
    assert (await run("~/my scöre", "8")).score == 8


async def test_a_hung_program_is_ended_with_its_children(home):
    report = await run("sh", "-c", f"sleep 600 & echo $! > {home}/pid; wait", seconds=1)
    assert "did not finish within 1 seconds" in report.error
    eventually(lambda: not is_running((home / "pid").read_text().strip()))


async def test_a_slow_program_may_finish_saving_its_token(home):
    script = f"trap 'sleep 0.5; touch {home}/saved; exit' TERM; touch {home}/ran; sleep 600 & wait"
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, "sh", "-c", script)
        await trio.to_thread.run_sync(eventually, (home / "ran").exists)
        nursery.cancel_scope.cancel()
    assert (home / "saved").exists()


def test_doctor_asks_the_daemon_and_warns_of_a_file_that_differs():
    settings = '[readiness]\nsource = "command"\ncommand = '
    with Daemon(settings + '["echo", "80"]'):
        write_settings(settings + '["false"]')
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
    assert [c["status"] for c in checks if c["name"] == "readiness"] == ["warning", "ok"]
