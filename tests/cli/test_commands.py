import json
import shutil
import subprocess
import sys
from datetime import datetime

import pytest

from support.daemon import QUICK_VOICE, Daemon
from support.home import ROOT, eventually, run_cli, write_settings
from support.openrouter import OpenRouter
from support.payloads import FAILED, claude, prompt, stop
from support.readiness import time_zone
from thanos_voice import __version__
from thanos_voice.base.errors import UserError
from thanos_voice.cli import COMMANDS
from thanos_voice.cli.times import parse_duration, seconds_to_mute
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import tell

SECRET = "sk-ant-" + "a1B2c3D4" * 5


def test_help_lists_every_command_and_a_typo_gets_a_hint():
    listing = run_cli("--help").stdout
    assert all(f"\n  {name} " in listing for group in COMMANDS.values() for name in group)
    assert run_cli("--version").stdout == f"thanos-voice {__version__}\n"
    assert "Did you mean 'status'?" in run_cli("stauts").stderr


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("45s", 45), ("30", 1800), ("1h30m", 5400), (" 2 Hours ", 7200), ("1.5d", 129_600)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "0", "-5m", "5x", "nan", "1e9", "999d", "5m!"])
def test_what_is_no_duration_is_refused_with_an_example(text):
    with pytest.raises(UserError, match="1h30m"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "hours"),
    [("15:00", 1), ("until 3 PM", 1), ("9:30am", 19.5), ("14:00", 24), ("midnight", 10), ("2h", 2)],
)
def test_a_mute_may_end_at_a_time_of_day(text, hours):
    assert seconds_to_mute(text, datetime(2026, 1, 15, 14)) == hours * 3600


@pytest.mark.parametrize(("minute", "fold", "minutes"), [(10, 0, 20), (10, 1, 20), (40, 0, 50)])
def test_a_mute_ends_when_the_clock_next_shows_a_time_that_comes_twice(minute, fold, minutes):
    with time_zone("EST5EDT,M3.2.0,M11.1.0"):
        assert seconds_to_mute("1:30", datetime(2027, 11, 7, 1, minute, fold=fold)) == minutes * 60


@pytest.mark.parametrize("text", ["25:00", "until 3", "13pm"])
def test_what_is_no_time_of_day_is_refused(text):
    with pytest.raises(UserError, match="15:00"):
        seconds_to_mute(text, datetime.now())


@pytest.mark.parametrize("arguments", [["101"], ["-1"], ["high"], ["80", "--clear"]])
def test_a_wrong_score_is_a_usage_error(arguments):
    result = run_cli("readiness", *arguments)
    assert result.returncode == 2 and result.stderr.startswith("error: ")
    assert "fix: See `thanos-voice readiness --help`." in result.stderr


def test_mute_works_before_the_daemon_starts():
    assert "applies when it starts" in run_cli("mute").stdout
    with Daemon() as daemon:
        assert daemon.status()["muted"]


def test_other_peoples_text_reaches_the_terminal_as_text():
    hostile = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202ebad\r\nname"
    question = {"questions": [{"question": f"Use {hostile} here?"}]}
    with Daemon() as daemon:
        daemon.send(claude("PreToolUse.AskUserQuestion", hostile, tool_input=question))
        daemon.settled()
        for command in (["history"], ["waiting"], ["history", "--json"], ["waiting", "--json"]):
            output = run_cli(*command).stdout
            assert "bad" in output and "owned" not in output
            assert all(line.isprintable() for line in output.split("\n"))
        assert len(run_cli("history").stdout.splitlines()) == 2


def preview(payload, *options):
    return run_cli("preview", "claude-code", *options, stdin=json.dumps(payload))


def test_preview_decides_without_a_daemon():
    write_settings(QUICK_VOICE)
    assert "Nothing would leave this machine" in preview(stop()).stdout
    assert json.loads(preview(stop(FAILED), "--json").stdout)["kind"] == "failed"
    silent = json.loads(preview(claude("Interrupt"), "--json").stdout)
    assert (silent["speaks"], silent["reason"]) == (False, "interrupted")
    for payload, cause in (("", "no payload"), ("{", "not valid JSON")):
        result = run_cli("preview", "codex", stdin=payload)
        assert result.returncode == 1 and cause in result.stderr


def test_preview_shows_exactly_what_is_later_sent_and_sends_nothing():
    finished = stop(f"Stored the key {SECRET} in the vault.")
    with OpenRouter() as llm:
        settings = f'[llm]\nenabled = true\nbase_url = "{llm.base_url}"\ndeadline_seconds = 60'
        with Daemon(f"{settings}\n[readiness]\nfallback = 90") as daemon:
            daemon.send(prompt("Store the key"))
            shown = preview(finished, "--json").stdout
            assert llm.chats == daemon.history() == [] and SECRET not in shown
            daemon.send(finished)
            eventually(lambda: llm.chats)
    assert json.loads(shown)["outgoing"] == [
        {"to": f"{llm.base_url}/chat/completions", "body": llm.chats[0], "condition": None}
    ]


def test_cc_hooks_gets_a_template_with_the_standard_library_alone(home):
    shutil.copytree(ROOT / "client/thanos_voice_client", home / "cc/thanos_voice_client")

    def message(*arguments):
        program = (
            f"import json, sys; sys.path.insert(0, {str(home / 'cc')!r})\n"
            "from thanos_voice_client import get_thanos_completion_message as get\n"
            "print(json.dumps(get(*json.load(sys.stdin))))"
        )
        command, given = [sys.executable, "-IS", "-c", program], json.dumps(arguments)
        return json.loads(subprocess.check_output(command, input=given, text=True))

    assert message("Fix it", "Fixed it.", "s") is None
    with Daemon() as daemon:
        assert eventually(lambda: message("Fix it", "Fixed \ud83d it.", "s")).endswith(".")
        assert eventually(lambda: message(None, None, None, 74.0)).endswith(".")
        assert message("Fix it", FAILED, "s") is None
        for score in (75, 101, "high"):
            assert message("Fix it", "Fixed it.", "s", score) is None
        tell(wire.SetReadiness(80))
        assert message("Fix it", "Fixed it.", "s") is None
        assert daemon.history() == []


@pytest.mark.parametrize("group", ["", "login", "logout", "config", "service", "import"])
def test_no_summary_of_a_command_is_cut_off(group):
    listing = run_cli(*group.split(), "--help", env={"COLUMNS": "80"}).stdout
    assert "Usage:" in listing
    assert [line for line in listing.splitlines()[1:] if line.endswith("...")] == []
