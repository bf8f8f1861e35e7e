"""Real hosts that take up a session again, or take it to another process."""

import contextlib
import json
import shlex
import time

import pytest

from real_hosts.model import ASK_PERMISSION
from real_hosts.scripted import step, write_script
from real_hosts.test_pauses import wait_for_record
from real_hosts.test_turns import install, spoken
from real_hosts.test_unreported import opened
from support.daemon import Daemon
from support.home import eventually, run_cli
from thanos_voice.intake.processes import OLD_SECONDS

claude, codex = (pytest.mark.parametrize("name", [name]) for name in ("claude-code", "codex"))
TOUCH = ("exec_command", {"cmd": "touch marker.txt"})


def board():
    return [(a["name"], a["state"]) for a in json.loads(run_cli("agents", "--json").stdout)]


@contextlib.contextmanager
def resumed(agent, *arguments):
    agent.interactive = (*agent.interactive, *arguments)
    with agent.open() as terminal:
        terminal.wait_for(agent.ready)
        yield terminal


@codex
@pytest.mark.parametrize("asker", ["agent", "subagent"])
def test_a_scripts_session_is_heard_once_it_is_on_screen(agent, room, home, asker):
    install(agent)
    spawn = ("multi_agent_v1.spawn_agent", {"message": "move every row"})
    subagent = {"move every row": [step("", TOUCH)]}
    write_script(
        home, {"hello": [step("", spawn), step("Begun.")], "move every row": [step("Moved.")]}
    )
    with Daemon() as daemon:
        agent.turn("hello")
        session = daemon.settled()[0]["session"]
        assert spoken(daemon.settled()) == []
        steps = [step("", TOUCH if asker == "agent" else spawn), step(after="never")]
        write_script(home, {"hello": steps} | subagent)
        with resumed(agent, "resume", session) as terminal:
            terminal.submit("go on")
            wait_for_record(daemon, kind="permission")
            assert spoken(daemon.settled()) == ["permission"]


@codex
def test_a_session_that_a_script_resumes_is_silent(agent, room):
    with opened(agent) as (daemon, terminal):
        terminal.submit("hello")
        wait_for_record(daemon, kind="done")
    with Daemon() as daemon:
        agent.run(*agent.headless, "resume", "--last", "go on")
        assert daemon.settled(2)[-1]["reason"] == "headless run"


@codex
def test_a_scripts_goal_is_silent_until_it_goes_on_on_screen(agent, room, home):
    install(agent)
    set_goal = ("goals.create_goal", {"objective": "tidy the totals"})
    write_script(home, {"hello": [step("", set_goal), step("Begun.")]})
    with Daemon() as daemon:
        agent.turn("hello")
        write_script(home, {"hello": [step("Tidied one."), step(after="never")]})
        agent.run(*agent.headless, "resume", "--last", "go on")
        wait_for_record(daemon, kind="done", reason="headless run")
        write_script(home, {"hello": [step("", TOUCH), step(after="never")]})
        with resumed(agent, "resume", daemon.settled()[0]["session"]):
            wait_for_record(daemon, kind="permission")
            assert spoken(daemon.settled()) == ["permission"]


@codex
def test_a_script_that_keeps_no_session_file_is_silent(agent, room):
    install(agent)
    with Daemon() as daemon:
        agent.run(*agent.headless, "--ephemeral", "hello")
        assert [record["reason"] for record in daemon.settled()] == ["headless run"]


@claude
def test_a_background_session_does_not_take_another_ones_mute(agent, room):
    install(agent)
    start = shlex.join(agent._command((*agent.interactive, "--bg")))
    command = f"THANOS_VOICE_MUTE=1 {start} hello; {start} '{ASK_PERMISSION}'; sleep 300"
    with Daemon() as daemon, agent.open_shell(command):
        wait_for_record(daemon, kind="permission")
        assert "permission" in spoken(daemon.settled())


@pytest.mark.parametrize("name", ["claude-code", "opencode", "qwen"])
def test_a_second_process_of_a_session_leaves_the_first_its_request(agent, room):
    with opened(agent) as (daemon, terminal):
        time.sleep(OLD_SECONDS)
        terminal.submit(ASK_PERMISSION)
        wait_for_record(daemon, kind="permission", outcome="spoken")
        agent.run(*agent.headless, "hello", "--continue")
        wait_for_record(daemon, kind="done", reason="headless run")
        eventually(lambda: board() == [("billing", "permission")])


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_the_session_that_was_left_for_another_leaves_the_board(agent, room):
    with opened(agent) as (daemon, terminal):
        terminal.submit("hello")
        daemon.settled()
        terminal.submit("/clear")
        eventually(lambda: board() == [("billing", "idle")])
        terminal.submit("the second")
        daemon.settled(2)
        terminal.submit("/resume")
        terminal.wait_for("hello")
        terminal.press("\x1b[B")
        terminal.press("\r")
        eventually(lambda: "the second" not in terminal.text and agent.ready in terminal.text)
        terminal.submit("go on")
        first, _, third = daemon.settled(3)
        assert (third["session"], board()) == (first["session"], [("billing", "done")])


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_a_run_from_a_sessions_own_shell_leaves_it_on_the_board(agent, room, name):
    with opened(agent) as (daemon, terminal):
        terminal.submit("hello")
        wait_for_record(daemon, kind="done", outcome="spoken")
        terminal.press("!")
        terminal.submit(shlex.join([name, *agent.options, "-p", "hello"]))
        wait_for_record(daemon, kind="done", reason="headless run")
        agents = json.loads(run_cli("agents", "--json").stdout)
        states = {one["session"]: one["state"] for one in agents}
        assert states.get(daemon.history()[0]["session"]) == "done"
