"""What Qwen Code's chat file tells of a refusal and of a goal."""

import json

import pytest
import trio

from hosts.test_qwen import after, qwen
from support.stage import staged, until
from thanos_voice.events import EventType
from thanos_voice.hosts.qwen.goals import goal_of_last_turn
from thanos_voice.hosts.qwen.transcript import Transcripts
from thanos_voice.intake.unreported import HELD_LOOK_SECONDS


def test_only_its_own_result_in_the_chat_file_ends_a_call(home):
    time = "2027-01-04T18:00:16.107Z"
    rows = [
        {"message": {"parts": [{"functionCall": {"id": "call_1"}}]}, "timestamp": time},
        {"toolCallResult": {"callId": "call_12", "status": "cancelled"}, "timestamp": time},
        {"toolCallResult": {"callId": "call_3"}, "timestamp": "soon"},
    ]
    (chat := home / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)) + '\n{"call_1')
    ends = [Transcripts().call_ended_at(str(chat), f"call_{number}") for number in (1, 12, 3)]
    assert ends == [None, 1799085616.107, None]


def test_a_subagents_file_has_only_the_plain_characters_of_its_id():
    path = Transcripts().subagent_path("/billing/chats/s.jsonl", "tools:code review-call_1")
    assert path == "/billing/subagents/s/agent-tools_code_review-call_1.jsonl"


def goal(status, reason=""):
    snapshot = {"goal": status and {"status": status, "lastReason": reason}}
    return {"type": "system", "subtype": "goal_state", "systemPayload": {"snapshot": snapshot}}


TYPED, STEP = {"type": "user"}, {"type": "user", "goalContext": {"goalId": "1"}}


def last_goal(home, rows):
    lines = (json.dumps(row, separators=(",", ":")) for row in rows)
    (chat := home / "chat.jsonl").write_text("\n".join(lines))
    return goal_of_last_turn(str(chat))


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([TYPED], None),
        ([TYPED, goal("active")], "active"),
        ([goal("active"), STEP], "active"),
        ([goal("active"), STEP, goal("active"), goal("complete")], "complete"),
        ([goal("active"), STEP, goal("complete"), TYPED], None),
        ([goal("active"), STEP, TYPED], None),
        ([goal("paused"), TYPED, goal(None)], None),
    ],
)
def test_a_goal_counts_only_for_its_own_turns(home, rows, status):
    found = last_goal(home, rows)
    assert (found and found.status) == status


@pytest.mark.parametrize(
    ("row", "ending"),
    [
        (goal("blocked"), "The goal is blocked."),
        (goal("usage_limited"), "The goal has run out of budget."),
        (goal("paused", "Three Goal turns in a row recorded nothing"), "The goal is paused."),
        (goal("paused", "Paused with /goal pause."), ""),
        (goal("paused", "The Goal turn could not finish: the turn was interrupted."), ""),
        (goal(None), ""),
    ],
)
def test_a_goals_end_is_told_unless_the_user_or_an_error_ended_it(home, row, ending):
    assert last_goal(home, [STEP, row]).ending == ending


def tell(scene, type_, **fields):
    """As the daemon does with what it finds in the chat file."""
    [agent] = scene.board.live_agents()
    scene.apply(agent.event(EventType.WORKING).then(type_, **fields))
    return scene


def test_a_command_from_an_earlier_step_does_not_hold_a_goals_end():
    scene = after(qwen("PostToolUse", tool_input={"command": "make test", "is_background": True}))
    tell(scene, EventType.WENT_ON, followed_by="goal step")
    assert tell(scene, EventType.WENT_IDLE, reply="The goal is complete.").kinds() == ["done"]


def test_a_subagent_that_outlives_a_goal_is_left_to_the_turn_that_it_wakes():
    start, stop = (
        qwen("Stop", hook_event_name=name, agent_id="a")
        for name in ("SubagentStart", "SubagentStop")
    )
    scene = tell(after(start), EventType.WENT_IDLE, reply="The goal is complete.")
    assert scene.send(stop, host="qwen").kinds(60) == []
    assert scene.send(qwen("Stop", prompt_id="2"), host="qwen").kinds() == ["done"]


async def test_a_goals_end_is_not_that_of_the_prompt_queued_behind_it(home):
    async with staged() as stage:
        agents, chat = stage.daemon.board.agents, {"transcript_path": str(home / "chat.jsonl")}
        last_goal(home, [goal("active"), STEP])
        for session in ("queued", "alone"):
            await stage.send(qwen("Stop", session=session, **chat), host="qwen")
        await stage.send(qwen("UserPromptSubmit", session="queued", **chat), host="qwen")
        await stage.daemon.intake.caught_up()
        last_goal(home, [STEP, goal("complete")])  # The prompt's own row is written later.
        await until(lambda: agents["qwen", "alone"].result)
        await trio.sleep(2 * HELD_LOOK_SECONDS)
        assert (agents["qwen", "queued"].in_turn, agents["qwen", "queued"].result) == (True, None)
