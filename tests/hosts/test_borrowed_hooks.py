"""Other hosts run Claude Code's hooks. Such a turn is heard once, under its own host's name."""

import json
import re

import pytest

from support.daemon import Daemon
from support.home import run_cli
from support.payloads import DONE, recorded, stop
from support.registering import write
from support.scene import Scene
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.installing.command import hook_command

DEVIN = {"DEVIN_PROJECT_DIR": "/home/dev/billing"}
TURNS = {
    "cursor": ("cursor", ["beforeSubmitPrompt", "postToolUse", "stop"]),
    "Copilot CLI": ("copilot", ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop"]),
    "VS Code": ("copilot", ["Stop.vscode"]),
}


def test_a_turn_has_one_record_whichever_hooks_run_in_whatever_order():
    expected = []
    with Daemon() as daemon:
        for title, (host, names) in TURNS.items():
            for hooks in (["claude-code"], [host], [host, "claude-code"], ["claude-code", host]):
                session = f"{title} by {hooks}"
                ids = {"conversation_id": session, "sessionId": session, "session": session}
                for name in names:
                    for hook in hooks:
                        daemon.send(recorded(host, name, **ids), hook)
                expected.append((host, session, "done"))
        ending = {"hook_event_name": "Stop", "session_id": "d", "last_assistant_message": DONE}
        daemon.hook(ending, env=DEVIN)
        records = daemon.settled(len(expected) + 1)
    found = [(record["host"], record["session"], record["kind"]) for record in records]
    assert sorted(found) == sorted([*expected, ("devin", "d", "done")])
    assert [record["project"] for record in records if record["host"] == "devin"] == ["billing"]


@pytest.mark.parametrize("changes", [{}, {"timestamp": "2027-01-01T00:00:00Z"}])
def test_claude_code_stays_itself_inside_another_host(changes):
    env = {name: value.encode() for name, value in DEVIN.items()}
    event = translate("claude-code", env, json.dumps(stop(**changes)).encode(), False)
    assert (event.host, event.reply) == ("claude-code", DONE)


def test_the_stop_of_devins_subagent_is_not_told():
    def send(name, **fields):
        return scene.send({"hook_event_name": name, "session_id": "d", **fields}, env=DEVIN)

    scene, call = Scene(), {"tool_name": "run_subagent", "tool_input": {"task": "Look"}}
    send("PreToolUse", **call)
    assert send("Stop", last_assistant_message=DONE).kinds() == []
    assert send("PostToolUse", **call).kinds(60) == []
    assert send("Stop", last_assistant_message=DONE).kinds(5) == ["done"]


def test_install_warns_that_devin_skips_claude_codes_hooks_until_it_has_its_own(home):
    def warns():
        return "Devin may skip" in run_cli("install", "claude-code", "--no-service").stdout

    own = home / ".config/devin/config.json"
    assert not warns()
    write(own, "{ // Nothing yet.\n}")
    assert warns()
    write(own, '{"read_config_from": {"claude": false}}')
    assert not warns()
    write(own, (home / ".claude/settings.json").read_text())
    assert not warns()


@pytest.mark.parametrize("host", ["claude-code", "cursor"])
def test_grok_finds_no_unset_variable_and_passes_for_no_other_host(host):
    command = hook_command(host)
    assert set(re.findall(r"\$(\w+)", command)) == set(re.findall(r"[;|] (\w+)=", command))
    payload = {"hook_event_name": "Stop", "timestamp": "t", "workspaceRoot": "/home/dev/billing"}
    assert translate(host, {}, json.dumps(payload).encode(), False) is None
