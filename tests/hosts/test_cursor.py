"""Cursor, from its documented payloads."""

import json
from functools import partial

import pytest

from support.daemon import Daemon
from support.home import run_cli
from support.payloads import FAILED, FOLDER, QUESTION, recorded
from support.registering import write
from support.scene import Scene
from thanos_voice.hosts.adapters import translate
from thanos_voice.intake.queue import Intake
from thanos_voice.settings.schema import Settings

EMAIL = "lovelace"
CLI = "2026.10.22-27dcf5f"


def cursor(name, **changes):
    return recorded("cursor", name, cwd=None, **changes)


@pytest.mark.parametrize(
    ("reply", "status", "lines"),
    [
        ("Fixed it. All 12 tests pass.", "completed", ["done billing"]),
        (FAILED, "completed", ["failed billing"]),
        (QUESTION, "completed", ["question billing"]),
        ("Let me see.", "error", ["failed billing"]),
        ("Fixed it. All 12 tests pass.", "aborted", []),
    ],
)
def test_a_turn(reply, status, lines):
    start = map(cursor, ("sessionStart", "beforeSubmitPrompt", "postToolUse", "subagentStop"))
    end = cursor("afterAgentResponse", text=reply), cursor("stop", status=status)
    assert Scene().send(*start, *end, host="cursor").hear() == lines


def test_a_subagents_conversation_is_no_agent():
    call = cursor("postToolUse", conversation_id="child", parent_tool_call_id="t0")
    assert Scene().send(call, host="cursor").board.agents == {}


def said(role, text):
    return json.dumps({"role": role, "message": {"content": [{"type": "text", "text": text}]}})


def test_the_transcript_stands_in_for_a_missing_reply_unless_it_lags(home):
    asked = said("user", "<timestamp>Now</timestamp>\n<user_query>\nBuild it\n</user_query>")
    write(home / "chat.jsonl", f"{asked}\n{said('assistant', FAILED)}\n")
    with Daemon() as daemon:
        for prompt in ("Build it", "Another thing"):
            same = {"conversation_id": prompt, "transcript_path": f"{home}/chat.jsonl"}
            daemon.send(cursor("beforeSubmitPrompt", prompt=prompt, **same))
            daemon.send(cursor("stop", **same))
        assert [record["kind"] for record in daemon.settled(2)] == ["failed", "done"]


@pytest.mark.parametrize(("reply", "kind"), [(FAILED, "failed"), (QUESTION, "question")])
def test_a_reply_that_follows_its_stop_is_judged(reply, kind):
    with Daemon() as daemon:
        for name in ("beforeSubmitPrompt", "stop"):
            daemon.send(cursor(name), "cursor")
        daemon.send(cursor("afterAgentResponse", text=reply), "cursor")
        assert [record["kind"] for record in daemon.settled(1)] == [kind]
        daemon.send(cursor("stop"), "cursor")
        assert daemon.settled(2)[-1]["reason"] == "repeat"


def test_a_late_reply_is_not_taken_for_that_of_the_next_turn():
    first, second = (partial(cursor, generation_id=turn) for turn in "12")
    start = first("beforeSubmitPrompt"), first("stop"), second("beforeSubmitPrompt")
    scene = Scene().send(*start, first("afterAgentResponse", text=FAILED), host="cursor")
    assert scene.send(second("stop"), host="cursor").hear() == ["done billing"]


def test_the_email_address_is_kept_nowhere(home):
    files = sorted(FOLDER.glob("cursor/*.json"), key=lambda file: file.stem == "sessionEnd")
    assert all(EMAIL in file.read_text() for file in files)
    settings = "[history]\nkeep_summaries = true\n[announce]\nsession_start = true\n"
    with Daemon(settings) as daemon:
        for file in files[:-1]:
            daemon.hook(file.read_bytes(), "cursor", {"CURSOR_USER_EMAIL": EMAIL})
        daemon.hook(files[0].read_bytes()[:-9], "cursor")  # One that does not parse.
        assert "done" in [record["kind"] for record in daemon.settled(3)]
        shown = [run_cli(command, "--json").stdout for command in ("agents", "history")]
        shown += [run_cli("preview", "cursor", "--json", stdin=json.dumps(cursor("stop"))).stdout]
        daemon.stop()
        kept = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
        assert all("billing" in text for text in shown) and b"billing" in b"".join(kept)
        assert EMAIL not in "".join([*shown, daemon.log()])
        assert EMAIL.encode() not in b"".join(kept)


def test_a_call_that_ends_after_its_turn_was_aborted_starts_no_work():
    sent = partial(cursor, generation_id="g")
    scene = Scene().send(sent("beforeSubmitPrompt"), sent("stop", status="aborted"), host="cursor")
    scene.send(sent("postToolUse"), host="cursor")
    assert scene.standings == ["idle"]


@pytest.mark.parametrize("statuses", [("aborted", "error"), ("error", "aborted")])
def test_esc_is_no_failure(statuses):
    scene = Scene().send(cursor("beforeSubmitPrompt"), host="cursor")
    scene.send(*(cursor("stop", status=status) for status in statuses), host="cursor")
    assert scene.hear() == []
    assert scene.standings == ["idle"]


def test_only_the_interrupted_turn_has_its_error_dropped():
    first, second = (partial(cursor, generation_id=turn) for turn in "12")
    start = first("stop", status="aborted"), second("beforeSubmitPrompt")
    scene = Scene().send(*start, first("stop", status="error"), host="cursor")
    assert scene.standings == ["working"]
    assert scene.send(second("stop", status="error"), host="cursor").hear() == ["failed billing"]


def test_a_subagent_of_the_cli_is_no_agent():
    call = cursor("postToolUse", conversation_id="child", generation_id="child")
    assert Scene().send(call, host="cursor").board.agents == {}


def test_the_turn_that_follows_a_background_subagent_is_the_one_told():
    first, second = (partial(cursor, generation_id=turn, cursor_version=CLI) for turn in "12")
    task = first("postToolUse", tool_name="Task", tool_input={"run_in_background": True})
    start = first("beforeSubmitPrompt"), task, first("afterAgentResponse"), first("stop")
    scene = Scene().send(*start, host="cursor")
    assert scene.hear(60) == []
    scene.send(second("afterAgentResponse", text=FAILED), second("stop"), host="cursor")
    assert scene.hear() + scene.hear(120) == ["failed billing"]


@pytest.mark.parametrize(
    ("earlier", "last"),
    [
        ("The build fails.I'll look at the log.", "Fixed the build.\n\nAll 12 tests pass."),
        ("I'll read `README.md`.", "It is up to date."),
        ("Now the tests:", "## Summary\nAll pass."),
        ("Let me check.", "**Done.** It works."),
        ("", "Tests still fail. I logged with fmt.Println and time.Now and context.Canceled too."),
        ("", "I used `time.Now ()` and React.Component in it."),
        ("", "It is now:\n```go\nvar c http.Client \n```\nSee docs.Readme.md for more."),
    ],
)
def test_the_reply_is_the_last_of_the_messages_that_the_cli_runs_together(earlier, last):
    def reply(version):
        sent = cursor("afterAgentResponse", text=earlier + last, cursor_version=version)
        return translate("cursor", {}, json.dumps(sent).encode(), False).reply

    assert reply(CLI) == last
    assert reply("3.24.18") == earlier + last


@pytest.mark.parametrize(("name", "version"), [("postToolUseFailure", CLI), ("postToolUse", "3.2")])
def test_no_result_is_held_for_a_subagent_that_may_not_be_running(name, version):
    fields = {"tool_name": "Task", "tool_input": {"run_in_background": True}}
    task = cursor("postToolUse", hook_event_name=name, cursor_version=version, **fields)
    assert Scene().send(task, cursor("stop"), host="cursor").kinds() == ["done"]


async def test_claude_codes_hook_alone_brings_no_reply_to_wait_for():
    def ending(host):
        return translate(host, {}, json.dumps(cursor("stop", workspace_roots=[])).encode(), False)

    for host, count in (("claude-code", 1), ("cursor", 0)):
        delivered = []
        Intake(Settings(), Scene().board, delivered.append).accept(ending(host))
        assert len(delivered) == count
