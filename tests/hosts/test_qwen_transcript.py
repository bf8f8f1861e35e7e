"""What Qwen Code's chat file tells of a refusal and of a goal."""

import json

import pytest
import trio

from hosts.test_qwen import after, qwen
from support.stage import staged, until
from thanos_voice.events import EventType
from thanos_voice.hosts.qwen.goals import goal_of_last_turn, had_just_started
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


def goal(status, reason="", cause="turn_finished"):
    snapshot = {"goal": status and {"status": status, "lastReason": reason}}
    payload = {"snapshot": snapshot, "cause": cause}
    return {"type": "system", "subtype": "goal_state", "systemPayload": payload}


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
        ([STEP | {"type": "tool_result"}, goal("complete")], "complete"),  # Of a very long step.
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


SET, IDLE_AT = goal("active", cause="create"), "2027-01-04T21:18:27.338Z"
EARLIER, LATER = ({"timestamp": f"2027-01-04T21:18:27.{ms}Z"} for ms in (305, 379))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([TYPED, SET, {"type": "system", "subtype": "slash_command"}], True),
        ([STEP, goal("paused"), goal("active", cause="resume")], True),
        ([SET | EARLIER, STEP | LATER, goal("complete") | LATER], True),
        ([SET | EARLIER, STEP | EARLIER], False),
        ([TYPED, SET | LATER], False),
        ([SET, STEP, goal("active")], False),
        ([SET, goal("paused", cause="pause")], False),
        ([], False),
    ],
)
def test_going_idle_starts_a_goal_only_just_before_its_first_step(home, rows, expected):
    last_goal(home, rows)
    assert had_just_started(str(home / "chat.jsonl"), IDLE_AT) is expected


SUBAGENT_START = qwen("Stop", hook_event_name="SubagentStart", agent_id="a")


def tell(scene, type_, **fields):
    """As the daemon does with what it finds in the chat file."""
    [agent] = scene.board.live_agents()
    scene.apply(agent.event(EventType.WORKING).then(type_, **fields))
    return scene


def start_goal(scene):
    return tell(scene, EventType.PROMPTED, followed_by="goal step")


def complete(scene):
    return tell(scene, EventType.GOAL_ENDED, reply="The goal is complete.")


def test_a_command_from_an_earlier_step_does_not_hold_a_goals_end():
    scene = after(qwen("PostToolUse", tool_input={"command": "make test", "is_background": True}))
    tell(scene, EventType.WENT_ON, followed_by="goal step")
    assert complete(scene).kinds() == ["done"]


def test_a_subagent_that_never_reports_its_end_does_not_hold_a_goals_end():
    assert complete(after(SUBAGENT_START)).kinds() == ["done"]


@pytest.mark.parametrize(
    ("subagents", "silent_seconds", "heard"),
    [
        ([], 0, []),
        ([SUBAGENT_START], 0, ["done"]),
        ([SUBAGENT_START], 600, []),
        ([SUBAGENT_START, qwen("PreToolUse", agent_id=SUBAGENT_START["agent_id"])], 600, ["done"]),
    ],
)
def test_a_turn_after_a_goal_is_scheduled_unless_a_subagent_may_have_woken_it(
    subagents, silent_seconds, heard
):
    crons = [{"id": "1", "prompt": "check the build", "recurring": True}]
    scene = start_goal(after(qwen("Stop", crons=crons))).send(*subagents, host="qwen")
    assert complete(scene.wait(silent_seconds)).kinds() == ["done"]
    assert scene.send(qwen("Stop", prompt_id="3", crons=crons), host="qwen").kinds() == heard


def test_a_goal_that_was_queued_leaves_a_failure_to_be_heard():
    assert start_goal(after(qwen("StopFailure"))).kinds() == ["failed"]


def test_a_goal_that_is_typed_after_a_failure_takes_it_off_the_board():
    scene = after(qwen("StopFailure"))
    assert scene.kinds(10) == ["failed"]
    assert [agent.result for agent in start_goal(scene).board.live_agents()] == [None]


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
