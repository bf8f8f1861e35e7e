"""Real hosts that begin or end a turn with no hook to say so."""

import contextlib
import json

import pytest

from real_hosts.scripted import step, write_script
from real_hosts.test_turns import install, spoken
from support.daemon import Daemon
from support.home import eventually, run_cli
from support.payloads import DONE, QUESTION

ESCAPE, DOWN = "\x1b", "\x1b[B"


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
    write_script(home, {"mend it": [step(QUESTION, after="first"), step(DONE, after="second")]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("mend it")
        terminal.wait_for("esc to interrupt")
        terminal.submit("take the usual database")
        eventually(lambda: board() == [("working", "You said: take the usual database")])
        (home / "first").touch()
        terminal.wait_for(QUESTION[-20:])
        (home / "second").touch()
        assert [record["kind"] for record in daemon.settled()] == ["done"]


@pytest.mark.parametrize("name", ["codex"])
def test_the_end_of_a_review_is_told(agent, room, home):
    review = {"findings": [], "overall_explanation": "The build is broken, as it was before."}
    write_script(home, {"look at the totals": [step(json.dumps(review))]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("/review look at the totals")
        assert spoken(daemon.settled()) == ["done"]
        assert board() == [("done", "The review is complete, with no findings.")]


@pytest.mark.parametrize("name", ["codex"])
def test_a_step_towards_a_goal_is_no_finished_turn(agent, room, home):
    write_script(home, {"tidy the totals": [step(DONE), step(DONE, after="never")]})
    with opened(agent) as (daemon, terminal):
        terminal.submit("/goal tidy the totals")
        terminal.wait_for(DONE[:20])
        eventually(lambda: [state for state, _ in board()] == ["working"])
        terminal.press(ESCAPE)
        assert [record["reason"] for record in daemon.settled()] == ["interrupted"]
