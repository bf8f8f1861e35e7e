"""The real Qwen Code, which reports no approval, and tells of requests that it never shows."""

import json
import shlex
import shutil
import sys

import pytest

from real_hosts.agents import HERE, Qwen
from real_hosts.model import ASK_PERMISSION
from real_hosts.scripted import VERIFIER, step, write_script
from real_hosts.test_pauses import wait_for_record
from real_hosts.test_turns import install, spoken
from support.daemon import Daemon
from support.home import eventually
from support.payloads import DONE, QUESTION
from thanos_voice.hosts.installing.command import client_folder
from thanos_voice.ipc import wire

pytestmark = pytest.mark.parametrize("name", ["qwen"])

PROPOSAL = "update_goal", {"status": "complete", "reason": "It is mended."}
ACCEPTED = '{"decision": "accept", "reason": "It is mended."}'
# These ask the model after a turn, and would take the next turn's steps.
NOTHING_BETWEEN_TURNS = {
    "ui": {"enableFollowupSuggestions": False},
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}


def write_project_settings(agent, settings):
    (agent.project / ".qwen").mkdir()
    (agent.project / ".qwen" / "settings.json").write_text(json.dumps(settings))


def shell(command):
    return "run_shell_command", {"command": command, "description": "Build"}


def subagent(in_background):
    task = {"description": "Look", "prompt": "look around", "subagent_type": "general-purpose"}
    return "agent", task | {"run_in_background": in_background}


def sure_requests(daemon):
    return [request for request in daemon.waiting() if not request["possibly_answered"]]


@pytest.mark.parametrize("in_background", [False, True])
def test_an_approved_subagent_works_with_no_request_open(agent, room, home, in_background):
    install(agent)
    # In the background, Qwen refuses this call by itself, after its PermissionRequest hook.
    refused = [step("", shell("touch refused"))] * in_background
    script = {
        "mend it": [step("", subagent(in_background)), step(DONE)],
        "look around": [*refused, step("Looked.", after="go-on")],
    }
    write_script(home, script)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("mend it")
        wait_for_record(daemon, kind="permission", outcome="spoken")
        assert len(sure_requests(daemon)) == 1
        terminal.press("\r")
        eventually(lambda: daemon.waiting() == [])
        if in_background:
            eventually(lambda: "cannot prompt for confirmation" in agent.sent_to_model())
        assert daemon.waiting() == []
        (home / "go-on").touch()
        wait_for_record(daemon, kind="done", outcome="spoken")
        assert [r["kind"] for r in daemon.settled()].count("permission") == 1


def allow_subagent_until_it_asks(agent, daemon, terminal):
    terminal.wait_for(agent.ready)
    terminal.submit("mend it")
    wait_for_record(daemon, kind="permission", outcome="spoken")
    terminal.press("\r")
    eventually(lambda: spoken(daemon.history()) == ["permission"] * 2)


def test_a_refusal_closes_a_subagents_request(agent, room, home):
    install(agent)
    refused = step("", shell("touch refused"))
    script = {"mend it": [step("", subagent(False))], "look around": [refused, step(after="never")]}
    write_script(home, script)
    with Daemon() as daemon, agent.open() as terminal:
        allow_subagent_until_it_asks(agent, daemon, terminal)
        terminal.wait_for("touch refused")
        terminal.press("\x1b")
        eventually(lambda: states(daemon) == ["working"])


def test_an_approved_edit_that_waits_behind_a_long_command_gets_no_reminder(agent, room, home):
    install(agent)
    edit = "write_file", {"file_path": str(agent.project / "notes.txt"), "content": "Notes"}
    write_script(home, {"mend it": [step("", shell("touch started && sleep 300"), edit)]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("mend it")
        terminal.wait_for(agent.asking)
        eventually(lambda: len(sure_requests(daemon)) == 2)
        assert set(spoken(daemon.settled())) == {"permission"}
        terminal.press("\r")
        terminal.wait_for("Apply this change?")
        assert sure_requests(daemon)
        terminal.press("\r")
        eventually(lambda: sure_requests(daemon) == [])
        eventually((agent.project / "started").exists)


def states(daemon):
    return [report["state"] for report in daemon._ask(wire.GetAgents())]


def test_a_teammates_request_outlasts_the_leaders_turn_until_it_goes_on(agent, room, home):
    install(agent)
    write_project_settings(agent, NOTHING_BETWEEN_TURNS | {"experimental": {"agentTeam": True}})
    team = "team_create", {"team_name": "The Crew"}
    teammate = "agent", {"description": "Look", "prompt": "look around", "name": "Scout 1"}
    script = {
        "mend it": [
            step("", team),
            step("", teammate),
            step(DONE, after="end"),
            step(after="never"),
        ],
        "look around": [step("", shell("touch refused")), step("Looked.")],
    }
    write_script(home, script)
    with Daemon() as daemon, agent.open() as terminal:
        allow_subagent_until_it_asks(agent, daemon, terminal)
        (home / "end").touch()
        assert spoken(daemon.settled(3)) == ["permission", "permission", "stopped"]
        assert (states(daemon), sure_requests(daemon)) == (["permission"], [])
        terminal.press("\x1b[B")
        terminal.press("\x1b[C")  # To its tab.
        terminal.wait_for(agent.asking)
        terminal.press("\x1b")
        terminal.wait_for("Agent round cancelled")
        terminal.submit("only report")
        eventually(lambda: daemon.waiting() == [])


def start_goal(agent, daemon, terminal):
    """Returns once its first step has ended, and the model has been asked for the second."""
    terminal.wait_for(Qwen.ready)
    terminal.submit("/goal mend it")
    eventually(lambda: states(daemon) == ["working"])
    eventually(lambda: len(agent.sent_to_model().splitlines()) > 1)


@pytest.mark.parametrize(("verdict", "ending"), [(ACCEPTED, "done"), ("No JSON", "stopped")])
def test_only_the_end_of_a_goal_is_news(agent, room, home, verdict, ending):
    install(agent)
    steps = [step(DONE), step("", PROPOSAL, after="go-on")]
    write_script(home, {"mend it": steps, VERIFIER: [step(verdict)]})
    with Daemon() as daemon, agent.open() as terminal:
        start_goal(agent, daemon, terminal)
        (home / "go-on").touch()
        wait_for_record(daemon, kind=ending, outcome="spoken")
        assert (spoken(daemon.settled()), states(daemon)) == ([ending], [ending])


def test_a_goal_answers_a_question_as_a_prompt_does(agent, room, home):
    install(agent)
    agent.interactive = ("--approval-mode", "yolo")  # Here a call does not prove that it works.
    write_project_settings(agent, NOTHING_BETWEEN_TURNS)
    steps = [step(QUESTION), step("", PROPOSAL, after="go-on")]
    write_script(home, {"mend it": steps, VERIFIER: [step(ACCEPTED)]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("mend it")
        wait_for_record(daemon, kind="question", outcome="spoken")
        terminal.submit("/goal take the usual one")
        eventually(lambda: states(daemon) == ["working"])
        (home / "go-on").touch()
        wait_for_record(daemon, kind="done", outcome="spoken")


def test_the_end_of_a_goal_that_was_steered_is_heard(agent, room, home):
    install(agent)
    look = step("", ("glob", {"pattern": "*"}), after="go-on")
    write_script(
        home, {"mend it": [step(DONE), look, step("", PROPOSAL)], VERIFIER: [step(ACCEPTED)]}
    )
    with Daemon() as daemon, agent.open() as terminal:
        start_goal(agent, daemon, terminal)
        terminal.submit("and be brief")
        (home / "go-on").touch()
        wait_for_record(daemon, kind="done", outcome="spoken")
        assert "and be brief" in agent.take_requests()[-1]


def test_a_goal_that_is_interrupted_is_no_news(agent, room, home):
    install(agent)
    write_script(home, {"mend it": [step(DONE), step(DONE, after="never")]})
    with Daemon() as daemon, agent.open() as terminal:
        start_goal(agent, daemon, terminal)
        terminal.press("\x1b")
        eventually(lambda: states(daemon) == ["idle"])
        assert spoken(daemon.settled()) == []


def test_a_refusal_in_an_editor_closes_its_request(agent, room):
    install(agent)
    editor = sys.executable, str(HERE / "editor.py"), ASK_PERMISSION
    command = shlex.join([*editor, "qwen", "--acp", *agent.interactive])
    with Daemon() as daemon, agent.open_shell(command) as terminal:
        terminal.wait_for("Refuse?")
        eventually(lambda: sure_requests(daemon))
        assert spoken(daemon.settled()) == ["permission"]
        terminal.press("\r")
        eventually(lambda: daemon.waiting() == [])
        assert len(daemon._ask(wire.GetAgents())) == 1, "its session has not ended"


def test_a_hook_that_qwen_has_switched_off_is_named_with_a_fix_that_works(agent, home):
    package = shutil.copytree(client_folder(), home / "é" / "thanos_voice_client")
    install(agent, PYTHONPATH=str(package.parent))
    hooks = map(json.loads, agent.run("hooks", "list", "--json").stdout.splitlines())
    [key] = (hook["hookKey"] for hook in hooks if hook["eventName"] == "Stop")
    agent.run("hooks", "disable", key)
    [note] = agent.host.notes()
    assert "for Stop is switched off" in note
    agent.run_program(*shlex.split(note.split("`")[1]))
    assert agent.host.notes() == []
