"""Whole sessions as the real hosts sent them, replayed at their own pace."""

import json

import pytest

from support.payloads import QUESTION, session
from support.scene import Scene


def play(host, rows, **announce):
    """The kind of each line that is heard, with the last reply or tool before it."""
    scene, heard, last = Scene(remind_minutes=0, **announce), [], ""
    start = scene.now
    for row in [*rows, {"at": rows[-1]["at"] + 60}]:
        while scene.now < start + row["at"]:
            heard += (f"{kind}: {last}" for kind in scene.kinds(0.1))
        if payload := row.get("payload"):
            scene.send(payload, host=host, env=row.get("env"))
            if "agent_id" not in payload:
                reply = payload.get("last_assistant_message") or payload.get("prompt_response")
                last = reply or payload.get("tool_name") or last
    return heard, scene


SESSIONS = {
    "claude-code/background": ["permission: Bash"],
    "claude-code/sdk": [],
    "claude-code/url-elicitation": ["question: mcp__desk__sign_in", "done: Signed in."],
    "claude-code/teammate": [
        "done: The review is finished and found nothing.",
        "done: The second review is finished.",
    ],
    "claude-code/monitor": ["done: The build has passed."],
    "codex/parallel-calls": ["permission: Bash", "done: Installed it."],
    "codex/subagent": ["stopped: I have handed the migration to a helper."],
    "codex/subagent-closed": ["done: The migration is finished."],
    "codex/open-plan": ["stopped: Installed it."],
    "copilot/background-subagent": ["done: Agent"],
    "copilot/background-shell": ["permission: Bash", "done: Bash"],
    "copilot/subagent-error": ["done: Agent"],
    "copilot/subagent-request": ["permission: Agent"],
    "qwen/subagent-request": ["permission: agent", "permission: agent", "done: Main finished."],
    "qwen/subagent-request.v35": [*["permission: agent"] * 2, "done: Fixed the export."],
    "qwen/allowed-by-hook.v35": ["done: Fixed the export."],
    "qwen/question.v35": ["question: ask_user_question", "done: Fixed the export."],
    "qwen/refusal.v35": ["permission: run_shell_command"],
    "qwen/refusal": ["permission: run_shell_command"],
    "qwen/background-shell": [
        "permission: run_shell_command",
        "done: Renamed the billing module. All 12 tests pass.",
    ],
    "gemini/error-mid-turn": ["stopped: Let me check."],
    "gemini/open-todos": ["stopped: Let me check.\nFixed the export."],
}


@pytest.mark.parametrize(("name", "lines"), SESSIONS.items())
def test_what_is_heard(name, lines):
    assert play(name.partition("/")[0], session(name))[0] == lines


def test_the_sdk_is_heard_on_request():
    heard, _ = play("claude-code", session("claude-code/sdk"), sdk=True)
    assert [line.partition(":")[0] for line in heard] == ["done", "done"]


def test_no_kind_of_tick_is_heard():
    heard, scene = play("claude-code", session("claude-code/loops"))
    assert "stopped: I will look again in a minute." in heard
    assert not any("No change" in line for line in heard)
    assert [reason for _, reason in scene.fates[-3:]] == ["scheduled turn"] * 3


def test_an_agent_that_is_sent_back_again_at_once_is_not_heard_while_it_works():
    *start, call, end, stop = session("claude-code/sent-back")
    again = [call | {"at": 3}, end | {"at": 40}]
    last = {"at": 41, "payload": stop["payload"] | {"last_assistant_message": "I fixed it all."}}
    heard, _ = play("claude-code", [*start, call, end, stop, *again, last])
    assert heard[1:] == ["done: I fixed it all."]  # Nothing tells that the first is not the last.


def test_a_turn_that_a_teammate_starts_answers_no_question():
    rows = json.dumps(session("claude-code/teammate")[:14])
    rows = json.loads(rows.replace("I have handed the review to a teammate.", QUESTION))
    heard, scene = play("claude-code", rows)
    assert heard == [f"question: {QUESTION}"]
    assert [news.kind for agent in scene.board.live_agents() for news in agent.news()] == [
        "question"
    ]


def test_a_codex_subagent_that_met_an_api_error_holds_nothing_back():
    rows = session("codex/subagent-closed")
    assert play("codex", [*rows[:7], rows[-1]])[0] == ["done: The migration is finished."]


def test_a_codex_subagent_that_is_given_more_work_holds_the_line_again():
    rows = session("codex/subagent-closed")
    assert play("codex", [*rows[:12], rows[-1]])[0] == []
