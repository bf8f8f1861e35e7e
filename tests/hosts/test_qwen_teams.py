"""A teammate of Qwen Code asks in a tab of its own, whatever its leader does meanwhile."""

import json

import pytest

from hosts.test_qwen import payloads, qwen, requests
from support.payloads import DONE
from support.scene import Scene
from thanos_voice.board.turns import SUBAGENT_SILENT_SECONDS
from thanos_voice.hosts.qwen.transcript import Transcripts
from thanos_voice.memory.agents import restore_agent, store_agent

*ASKS, ENDS, IS_IDLE, CALL_ENDS, ENDS_AGAIN, _ = payloads("teammate")
PROMPT = ASKS[0] | {"prompt_id": "next"}
OPEN = [("run_shell_command", False)]


def leader_ends(scene):
    return scene.send(ENDS | {"last_assistant_message": DONE}, IS_IDLE, host="qwen")


def teammate_asks():
    return Scene().send(*ASKS, host="qwen")


def test_its_request_is_heard_though_the_leader_ends_at_once():
    scene = leader_ends(teammate_asks())
    assert (sorted(scene.kinds()), requests(scene)) == (["permission", "stopped"], OPEN)
    assert scene.send(CALL_ENDS, ENDS_AGAIN, host="qwen").kinds() == ["done"]


def test_a_restart_does_not_let_the_leaders_end_close_it():
    scene = teammate_asks()
    [(key, agent)] = scene.board.agents.items()
    scene.board.agents[key] = restore_agent(store_agent(agent, None), scene.now)
    assert requests(leader_ends(scene)) == OPEN


@pytest.mark.parametrize("tool", ["write_file", "ask_user_question"])
def test_it_gets_no_reminder_since_its_refusal_would_not_show(tool):
    asks = (sent | {"tool_name": tool} if "agent_id" in sent else sent for sent in ASKS)
    scene = Scene().send(*asks, host="qwen")
    assert (len(scene.kinds()), scene.kinds(3600)) == (1, [])
    assert requests(scene) == [(tool, False)]


@pytest.mark.parametrize(("seconds", "expected"), [(10, OPEN), (SUBAGENT_SILENT_SECONDS + 1, [])])
def test_a_prompt_for_the_leader_closes_only_an_old_one(seconds, expected):
    scene = leader_ends(teammate_asks()).wait(seconds)
    assert requests(scene.send(PROMPT, host="qwen")) == expected


def test_the_leaders_failure_is_told_beside_it():
    scene = teammate_asks().send(qwen("StopFailure", session_id=ENDS["session_id"]), host="qwen")
    assert (sorted(scene.kinds()), requests(scene)) == (["failed", "permission"], OPEN)


def message(name, second):
    return {"from": name, "timestamp": f"1970-01-01T00:00:0{second}.000Z"}


@pytest.mark.parametrize(
    ("inbox", "expected"),
    [
        (json.dumps([message("scout", 1), message("scout", 2), message("scout-2", 3)]), 2),
        (json.dumps([message("builder", 1), ["scout"], {"from": "scout"}]), None),
        (json.dumps(message("scout", 1)), None),
        ('[{"from": "scout", "time', None),
    ],
)
def test_only_its_own_message_to_the_leader_shows_that_it_has_gone_on(home, inbox, expected):
    (folder := home / "teams" / "crew" / "inboxes").mkdir(parents=True)
    (folder / "leader.json").write_text(inbox)
    path = Transcripts().subagent_path(f"{home}/projects/billing/chats/s.jsonl", "scout@crew")
    assert Transcripts().call_ended_at(path, "call_1", "scout@crew") == expected
