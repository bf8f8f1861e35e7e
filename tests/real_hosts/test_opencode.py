"""What is particular to OpenCode, in both of its versions."""

import contextlib
import json
import shutil

import pytest

from real_hosts import model
from real_hosts.test_turns import HEADLESS_TOO, install, spoken
from support.daemon import Daemon
from support.home import ROOT, eventually, run_cli
from support.listener import Listener
from thanos_voice.base.errors import UserError
from thanos_voice.board import reasons
from thanos_voice.hosts.adapters import translate

ESCAPE = "\x1b"
FIRST_PLUGIN = ROOT / "tests/release/1.0.0/home/.config/opencode/plugins/thanos-voice.js"

both_versions = pytest.mark.parametrize("name", ["opencode", "opencode2"])


@contextlib.contextmanager
def asked(agent, prompt):
    install(agent)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit(prompt)
        yield daemon, terminal


@both_versions
def test_a_question_waits_until_it_is_answered(agent, room):
    with asked(agent, model.ASK_QUESTION) as (daemon, terminal):
        terminal.wait_for("SQLite")
        assert spoken(daemon.settled()) == ["question"]
        assert [request["kind"] for request in daemon.waiting()] == ["question"]
        terminal.press("\r")
        assert spoken(daemon.settled(2)) == ["question", "done"]
        assert daemon.waiting() == []


@both_versions
@pytest.mark.parametrize(
    ("prompt", "sign"), [(model.WAIT, "sleep 120"), (model.RATE_LIMIT, "Too many requests")]
)
def test_escape_is_no_finished_turn(agent, room, prompt, sign):
    with asked(agent, prompt) as (daemon, terminal):
        terminal.wait_for(sign)
        terminal.press(ESCAPE)
        terminal.press(ESCAPE)
        eventually(lambda: any(r["reason"] == reasons.INTERRUPTED for r in daemon.history()))
        assert "done" not in spoken(daemon.settled())


@both_versions
def test_the_users_own_command_leaves_the_agent_as_it_was(agent, room):
    with asked(agent, "hello") as (daemon, terminal):
        daemon.settled()
        for keys in ("!", "expr 7000 + 4321", "\r"):
            terminal.press(keys)
        terminal.wait_for("11321")
        [report] = json.loads(run_cli("agents", "--json").stdout)
        assert report["state"] == "done"


@both_versions
def test_a_child_session_ends_in_silence(agent, room):
    install(agent)
    with Daemon(HEADLESS_TOO) as daemon:
        agent.turn(model.DELEGATE)
        records = [(record["kind"], record["outcome"]) for record in daemon.settled(2)]
    assert records == [("subagent", "silent"), ("done", "spoken")]


@both_versions
def test_a_resumed_session_is_alive(agent, room):
    install(agent)
    with Daemon(HEADLESS_TOO) as daemon:
        agent.turn("hello")
        daemon.settled()
        agent.interactive = ("--continue",)
        with agent.open() as terminal:
            terminal.wait_for(model.REPLY)
            terminal.wait_for("Build · model local")
            terminal.submit(model.ASK_PERMISSION)
            terminal.wait_for(agent.asking)
            assert spoken(daemon.settled(2)) == ["done", "permission"]
            assert [request["kind"] for request in daemon.waiting()] == ["permission"]


@pytest.mark.parametrize("name", ["opencode"])  # Version 2 keeps no todo list.
def test_the_end_of_a_turn_counts_its_open_todos(agent):
    install(agent)
    with Listener() as listener:
        agent.turn(model.LEAVE_A_TODO)
    [end] = [event for event in listener.events if b'"session.idle"' in event.payload]
    assert translate("opencode", {}, end.payload, False).open_todos == 1


@pytest.mark.parametrize("name", ["opencode2"])
def test_one_server_reports_each_folder_once_and_no_terminals_variables(agent, home):
    install(agent)
    (home / "shop").mkdir()
    script = "TMUX_PANE=%1 opencode run hello && cd ../shop && echo hello | opencode run"
    with Listener() as listener:
        agent.run_program("sh", "-c", script)
    ends = [payload for payload in listener.payloads if payload["type"] == "session.idle"]
    assert [(end["directory"], end["headless"]) for end in ends] == [
        (str(agent.project), True),
        (str(home / "shop"), True),
    ]
    assert not any(event.env for event in listener.events)


@pytest.mark.parametrize("name", ["opencode2"])
def test_a_private_server_delivers_the_end_and_the_terminals_variables(agent):
    install(agent)
    agent.env["TMUX_PANE"] = "%1"
    with Listener() as listener:
        agent.run("run", "--standalone", "hello")
    [end] = [event for event in listener.events if b'"session.idle"' in event.payload]
    assert translate("opencode", end.env, end.payload, False).headless
    assert end.env == {"TMUX_PANE": b"%1"}


@pytest.mark.parametrize(("name", "is_loaded"), [("opencode", True), ("opencode2", False)])
def test_the_first_plugin_passes_the_check_only_where_it_loads(agent, is_loaded):
    install(agent)
    shutil.copy(FIRST_PLUGIN, agent.host.path)
    with Listener() as listener:
        assert model.REPLY in agent.turn("hello").stdout
    assert bool(listener.events) == is_loaded
    refused = pytest.raises(UserError, match="OpenCode 1 only")
    with contextlib.nullcontext() if is_loaded else refused:
        agent.host.check()
