"""Real hosts, registered by `install`, heard through a real daemon and sound server."""

import json
import shutil

import pytest

from real_hosts import model
from real_hosts.agents import AGENTS
from support.daemon import Daemon
from support.home import eventually, run_cli
from support.listener import Listener
from support.registering import write
from thanos_voice.base.errors import UserError
from thanos_voice.hosts import HOSTS
from thanos_voice.hosts.installing.command import client_folder

HEADLESS_TOO = "[announce]\nheadless = true\n"
MORE_THAN_A_PIPE_HOLDS = "word " * 30_000

each_host = pytest.mark.parametrize("name", AGENTS)


def install(agent, **env):
    result = run_cli("install", agent.name, "--no-service", env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    agent.trust_hooks()


def spoken(records):
    return [record["kind"] for record in records if record["outcome"] == "spoken"]


@each_host
def test_a_turn_is_spoken_once(agent, room):
    install(agent)
    agent.host.check()
    with Daemon(HEADLESS_TOO) as daemon:
        assert model.REPLY in agent.turn(model.RUN_A_TOOL).stdout
        [record] = daemon.settled()
        assert room.hear()
    expected = {"host": agent.name, "project": "billing", "kind": "done", "outcome": "spoken"}
    assert {field: record[field] for field in expected} == expected


@each_host
def test_a_headless_turn_is_silent_by_default(agent, room):
    install(agent)
    with Daemon() as daemon:
        agent.turn("hello")
        [record] = daemon.settled()
    assert (record["kind"], record["outcome"]) == ("done", "silent")
    assert "headless" in record["reason"]
    assert room.began is None


@each_host
def test_a_permission_request_and_then_the_end_are_spoken(agent, room):
    install(agent)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit(model.ASK_PERMISSION)
        terminal.wait_for(agent.asking)
        assert spoken(daemon.settled()) == ["permission"]
        assert [request["kind"] for request in daemon.waiting()] == ["permission"]
        terminal.press("\r")
        eventually(lambda: any(record["kind"] == "done" for record in daemon.history()))
        assert spoken(daemon.settled()) == ["permission", "done"]
    assert (agent.project / model.MARKER).exists()


@pytest.mark.parametrize("name", ["gemini"])
def test_the_hook_marks_a_headless_gemini(agent):
    install(agent)
    with Listener() as listener:
        agent.turn("hello")
    assert {event.env.get("THANOS_VOICE_HEADLESS") for event in listener.events} == {b"1"}


# A headless Codex or Gemini ends with no word of its API error.
@pytest.mark.parametrize("name", [name for name in AGENTS if name not in ("codex", "gemini")])
def test_an_api_error_is_a_failure(agent, room):
    install(agent)
    with Daemon(HEADLESS_TOO) as daemon:
        agent.turn(model.FAIL)
        assert spoken(daemon.settled()) == ["failed"]


@pytest.mark.parametrize("name", ["codex", "gemini", "qwen"])
def test_an_api_error_on_screen_is_a_failure(agent, room):
    install(agent)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit(model.FAIL)
        assert eventually(lambda: spoken(daemon.settled())) == ["failed"]  # Qwen may idle first.


@each_host
def test_a_turn_is_unchanged_without_the_daemon_or_the_package(agent, home):
    def observe():
        result = agent.turn(model.RUN_A_TOOL, stdin=MORE_THAN_A_PIPE_HOLDS)
        complaints = [word for word in ("fail", "block", "pipe") if word in result.stderr.lower()]
        mentions = [request.lower().count("hook") for request in agent.take_requests()]
        return result.returncode, result.stdout, complaints, mentions

    before = observe()
    assert model.REPLY in before[1]
    package = shutil.copytree(client_folder(), home / "it's $HOME é" / "thanos_voice_client")
    install(agent, PYTHONPATH=str(package.parent))
    with Listener() as listener:
        assert observe() == before
    assert listener.events
    assert observe() == before

    shutil.rmtree(package)
    with Listener() as listener:
        assert observe() == before
    assert bool(listener.events) == HOSTS[agent.name].uses_plugin  # A plugin is a copy.


@pytest.mark.parametrize("name", ["codex"])
def test_codex_keeps_trusting_other_hooks_and_waits_to_trust_ours(agent, home):
    ran = home / "ran"
    theirs = {"type": "command", "command": f"echo >> {ran}"}
    write(agent.host.path, json.dumps({"hooks": {"Stop": [{"hooks": [theirs]}]}}))
    agent.trust_hooks()
    result = run_cli("install", "codex", "--no-service")
    assert "trust" in result.stdout
    with pytest.raises(UserError, match="until you trust them"):
        agent.host.check()
    with Listener() as listener:
        agent.turn("hello")
    assert (ran.read_text(), listener.events) == ("\n", [])
