"""Qwen Code, from what it sent."""

import json

import pytest

from support.home import run_cli
from support.payloads import QUESTION, recorded, session
from support.scene import Scene

TICK = {"id": "1", "prompt": "Look at the build", "recurring": True}


def qwen(name, **changes):
    return recorded("qwen", name, **changes)


def after(*payloads):
    return Scene().send(qwen("UserPromptSubmit"), *payloads, host="qwen")


def asking(**changes):
    return qwen("PermissionRequest", **changes), qwen("Notification.permission_prompt", **changes)


def payloads(name):
    return [row["payload"] for row in session(f"qwen/{name}.v35")]


def up_to(name, event):
    """A session of 0.35, without the first such event or what follows it."""
    sent = payloads(name)
    return sent[: [payload["hook_event_name"] for payload in sent].index(event)]


def requests(scene):
    return [(news.event.tool, news.is_known_unanswered) for news in scene.board.open_requests()]


@pytest.mark.parametrize("tool", ["", ".ask_user_question"])
def test_a_request_that_comes_before_its_calls_start_is_open_until_then(tool):
    scene = after(qwen(f"PermissionRequest{tool}"), qwen("Notification.permission_prompt"))
    assert scene.kinds() == ["question" if tool else "permission"]
    assert scene.board.open_requests()[0].is_known_unanswered
    assert scene.send(qwen(f"PreToolUse{tool}"), host="qwen").board.open_requests() == []


@pytest.mark.parametrize(
    ("name", "end", "expected"),
    [
        ("edit", "PostToolUse", ("write_file", True)),
        ("question", "PostToolUse", ("ask_user_question", True)),
        ("fetch", "PostToolUseFailure", ("web_fetch", False)),
        ("subagent-request", "SubagentStart", ("agent", True)),
    ],
)
def test_a_request_after_its_calls_start_is_sure_only_if_its_answer_would_show(name, end, expected):
    before = up_to(name, end)
    scene = Scene().send(*before, host="qwen")
    assert requests(scene) == [expected]
    assert requests(scene.send(payloads(name)[len(before)], host="qwen")) == []


def test_a_call_that_another_hook_allows_is_no_request():
    scene = Scene().send(*up_to("allowed-by-hook", "PostToolUse"), host="qwen")
    assert (scene.kinds(600), requests(scene)) == ([], [])


def test_a_background_subagents_call_that_is_refused_unasked_is_no_request():
    sent = up_to("background-subagent", "SubagentStop")
    assert sent[-1]["hook_event_name"] == "PermissionRequest"
    scene = Scene().send(*sent, host="qwen")
    assert (scene.kinds(600), requests(scene)) == ([], [])


@pytest.mark.parametrize("seconds", [1, 600])
def test_a_background_subagents_request_outlives_a_prompt_but_not_its_subagent(seconds):
    sent = payloads("prompt-beside-request")
    typed = next(index for index, payload in enumerate(sent) if payload.get("prompt") == "hello")
    scene = Scene().send(*sent[:typed], host="qwen").wait(seconds).send(*sent[typed:], host="qwen")
    assert requests(scene) == [("web_fetch", False)]
    alone = qwen("Stop", session=sent[0]["session_id"], background_tasks=[])
    assert requests(scene.send(alone, host="qwen")) == []


def test_a_subagents_request_ends_with_the_call_that_started_it():
    *sent, failure = payloads("subagent-refused-in-editor")
    scene = Scene().send(*sent, host="qwen")
    assert len(requests(scene)) == 1
    assert requests(scene.send(failure, host="qwen")) == []


def test_a_notice_is_for_the_latest_request_of_its_own_agent():
    allowed = qwen("PermissionRequest", tool_name="web_fetch", tool_input={})
    elsewhere = qwen("PermissionRequest", tool_name="edit", agent_id="a")
    request, notice = asking()
    assert requests(after(allowed, request, elsewhere, notice)) == [("run_shell_command", True)]


@pytest.mark.slow
def test_a_request_is_previewed_without_its_notice():
    result = run_cli("preview", "qwen", "--json", stdin=json.dumps(qwen("PermissionRequest")))
    assert json.loads(result.stdout)["kind"] == "permission"


def test_notices_that_lag_open_every_request():
    request, notice = asking()
    scene = after(qwen("PermissionRequest", tool_name="edit"), request, notice, notice)
    assert {tool for tool, _ in requests(scene)} == {"edit", "run_shell_command"}


def test_a_notice_whose_request_was_missed_is_heard():
    assert after(qwen("Notification.permission_prompt")).kinds() == ["permission"]


@pytest.mark.parametrize(("asker", "is_sure"), [(None, False), ("a", True)])
def test_once_one_call_has_run_the_rest_of_its_batch_get_no_reminder(asker, is_sure):
    edit = {"tool_name": "edit", "tool_input": {"file_path": "a.py"}, "agent_id": asker}
    starts = qwen("PreToolUse"), qwen("PreToolUse", tool_call_id="2", **edit)
    scene = after(*starts, *asking(), *asking(**edit))
    assert requests(scene) == [("run_shell_command", False), ("edit", True)]
    assert requests(scene.send(qwen("PostToolUse"), host="qwen")) == [("edit", is_sure)]


def test_going_idle_without_an_end_closes_the_main_agents_requests_only():
    scene = Scene().send(*(row["payload"] for row in session("qwen/refusal")), host="qwen")
    [agent] = scene.board.live_agents()
    assert (agent.requests, agent.in_turn) == ({}, False)
    scene = after(*asking(agent_id="a"), qwen("Notification.idle_prompt"))
    assert scene.kinds() == ["permission"]


@pytest.mark.parametrize(("ending", "kind"), [("Stop", "done"), ("StopFailure", "failed")])
def test_neither_going_idle_nor_writing_memories_takes_back_a_result(ending, kind):
    calls = [qwen(name, permission_mode="yolo") for name in ("PreToolUse", "PostToolUse")]
    scene = after(qwen(ending), qwen("Notification.idle_prompt"), *calls)
    assert (scene.kinds(), scene.fates) == ([kind], [(kind, "spoken")])


@pytest.mark.parametrize("idle_turn", ["", "a"])
def test_a_failure_that_is_reported_after_going_idle_is_heard(idle_turn):
    idle = qwen("Notification.idle_prompt", prompt_id=idle_turn)
    assert after(idle, qwen("StopFailure", prompt_id="a")).kinds() == ["failed"]


def test_a_tool_result_is_no_prompt():
    results = [qwen("UserPromptSubmit.tool_result", prompt=text) for text in ("", "A reminder")]
    assert after(*asking(agent_id="a"), *results).kinds() == ["permission"]


def test_a_prompt_from_the_history_answers_a_question_and_a_turn_of_its_own_does_not():
    scene = after(qwen("Stop", last_assistant_message=QUESTION), qwen("Stop", prompt_id="2"))
    assert scene.kinds() == ["question"]
    scene.send(qwen("UserPromptSubmit", submitted_prompt=None, prompt_id="3"), host="qwen")
    assert scene.board.open_requests() == []


def test_a_background_subagent_holds_done_back_even_beside_a_schedule():
    scene = after(qwen("Stop.background_subagent", crons=[TICK]))
    assert scene.kinds(200) == []
    assert scene.send(qwen("Stop", prompt_id="2", crons=[TICK]), host="qwen").kinds() == ["done"]


def test_a_tick_is_silent():
    scene = after(qwen("Stop", crons=[TICK]))
    assert scene.kinds() == ["done"]
    assert scene.send(qwen("Stop", prompt_id="2", crons=[TICK]), host="qwen").kinds() == []
