"""Real hosts that begin or end a turn, or close a request, with no hook to say so."""

import contextlib
import json

import pytest

from real_hosts.model import REPLY
from real_hosts.scripted import step, write_script
from real_hosts.test_turns import install, spoken
from support.daemon import Daemon
from support.home import eventually, run_cli
from support.payloads import DONE, QUESTION

WITH_COMMENT = ["\x1b[A", "\t", "use another way", "\r"]
SUBAGENT = "Agent", {"description": "Look", "prompt": "look around", "run_in_background": True}
META = "export const meta = {name: 'look', description: 'Look'}"
WORKFLOW = "Workflow", {"script": f"{META}\nreturn await agent('look around')"}


@contextlib.contextmanager
def opened(agent):
    install(agent)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        yield daemon, terminal


def board():
    return [(a["state"], a["summary"]) for a in json.loads(run_cli("agents", "--json").stdout)]


@pytest.mark.parametrize("name", ["claude-code"])
def test_a_queued_prompt_keeps_the_agent_at_work(agent, room, home):
    write_script(home, {"mend it": [step(REPLY, after="first"), step(DONE, after="second")]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        terminal.wait_for("esc to interrupt")
        terminal.submit("take the usual database")
        eventually(lambda: board() == [("working", "You said: take the usual database")])
        (home / "first").touch()
        assert daemon.settled()[0]["reason"] == "agent went back to work"
        (home / "second").touch()
        assert spoken(daemon.settled(2)) == ["done"]


@pytest.mark.parametrize(
    ("name", "queued"), [("copilot", "[pending"), ("gemini", "Queued"), ("qwen", "queued")]
)
def test_a_failure_is_told_though_a_prompt_is_queued_behind_it(agent, room, home, queued):
    fails, ends = step(refuses=True, after="first"), step(DONE, after="second")
    # Gemini CLI leaves a prompt that failed out of the conversation.
    write_script(home, {"mend it": [fails, ends], "the usual database": [ends]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        eventually(lambda: "mend it" in agent.sent_to_model())
        terminal.submit("take the usual database")
        terminal.wait_for(queued)
        (home / "first").touch()
        assert spoken(daemon.settled()) == ["failed"]
        (home / "second").touch()
        assert spoken(daemon.settled(2)) == ["failed", "done"]


@pytest.mark.parametrize("name", ["claude-code"])
def test_a_refusal_with_a_comment_closes_its_request(agent, room, home):
    call = ("Bash", {"command": "touch a"})
    write_script(home, {"mend it": [step("", call), step("", call, after="again")]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        terminal.wait_for(agent.asking)
        assert spoken(daemon.settled()) == ["permission"]
        for keys in WITH_COMMENT:
            terminal.press(keys)
        eventually(lambda: board() == [("working", "You said: mend it")])
        (home / "again").touch()
        eventually(lambda: spoken(daemon.history()) == ["permission"] * 2)
        assert [state for state, _ in board()] == ["permission"]


@pytest.mark.parametrize("name", ["claude-code"])
@pytest.mark.parametrize(
    ("start", "phrase", "keys"),
    [
        (SUBAGENT, "look around", ["\x1b"]),
        (SUBAGENT, "look around", WITH_COMMENT),
        (WORKFLOW, "[Workflow harness", ["\x1b"]),  # Its agent is told our prompt before its own.
    ],
)
def test_a_refusal_closes_a_subagents_request(agent, room, home, start, phrase, keys):
    agent.interactive += ("--allowedTools", "Workflow")
    call = "Bash", {"command": "touch a"}
    script = {
        "mend it": [step("", start), step("I have handed it over.")],
        phrase: [step("", call), step("", call, after="again")],
    }
    write_script(home, script)
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        terminal.wait_for(agent.asking)
        eventually(lambda: spoken(daemon.history()) == ["permission"])
        for key in keys:
            terminal.press(key)
        eventually(lambda: daemon.waiting() == [])
        (home / "again").touch()
        eventually(lambda: spoken(daemon.history()) == ["permission"] * 2)
        assert [state for state, _ in board()] == ["permission"]


@pytest.mark.parametrize("name", ["claude-code"])
def test_a_session_in_the_view_of_agents_asks_once(agent, room, home):
    write_script(home, {"mend it": [step(QUESTION)]})
    agent.interactive, agent.ready = ("agents",), "describe a task"
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        terminal.wait_for("1 awaiting input")
        assert spoken(daemon.settled()) == ["question"]
        assert [state for state, _ in board()] == ["question"]


@pytest.mark.parametrize("name", ["codex"])
def test_the_end_of_a_review_is_told(agent, room, home):
    review = {"findings": [], "overall_explanation": "The build is broken, as it was before."}
    steps = [step("", ("exec_command", {"cmd": "ls"})), step(json.dumps(review))]
    write_script(home, {"look at the totals": steps})
    with opened(agent) as (daemon, terminal):
        terminal.submit("/review look at the totals")
        assert spoken(daemon.settled()) == ["done"]
        assert board() == [("done", "The review is complete, with no findings.")]


@pytest.mark.parametrize("name", ["codex"])
@pytest.mark.parametrize(
    ("last", "kind"),
    [
        (step("", ("goals.update_goal", {"status": "complete"}), after="second"), "done"),
        (step(refuses=True, after="second"), "failed"),
    ],
)
def test_only_the_last_step_towards_a_goal_is_told(agent, room, home, last, kind):
    write_script(home, {"tidy the totals": [step(DONE), last]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("/goal tidy the totals")
        assert daemon.settled()[0]["reason"] == "agent went back to work"
        (home / "second").touch()
        assert spoken(daemon.settled(2)) == [kind]


@pytest.mark.parametrize("name", ["codex"])
def test_an_error_in_the_first_step_towards_a_goal_is_told(agent, room, home):
    write_script(home, {"tidy the totals": [step(refuses=True)]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("/goal tidy the totals")
        assert spoken(daemon.settled()) == ["failed"]
