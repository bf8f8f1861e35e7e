"""Qwen Code, from what it sent."""

import pytest

from support.payloads import QUESTION, recorded, session
from support.scene import Scene

TICK = {"id": "1", "prompt": "Look at the build", "recurring": True}


def qwen(name, **changes):
    return recorded("qwen", name, **changes)


def after(*payloads):
    return Scene().send(qwen("UserPromptSubmit"), *payloads, host="qwen")


@pytest.mark.parametrize("tool", ["", ".ask_user_question"])
def test_a_request_is_closed_as_soon_as_its_call_starts(tool):
    scene = after(qwen(f"PermissionRequest{tool}"), qwen("Notification.permission_prompt"))
    assert scene.kinds() == ["question" if tool else "permission"]
    assert scene.send(qwen(f"PreToolUse{tool}"), host="qwen").board.open_requests() == []


def test_going_idle_without_an_end_closes_the_main_agents_requests_only():
    scene = Scene().send(*(row["payload"] for row in session("qwen/refusal")), host="qwen")
    [agent] = scene.board.live_agents()
    assert (agent.requests, agent.in_turn) == ({}, False)
    scene = after(qwen("PermissionRequest", agent_id="a"), qwen("Notification.idle_prompt"))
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
    assert after(qwen("PermissionRequest", agent_id="a"), *results).kinds() == ["permission"]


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
