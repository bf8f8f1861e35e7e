"""Each host's recorded sequences, through the socket."""

# ruff: noqa: E501

import json
import shutil
import subprocess

import pytest
import trio

from support.home import OUTER_ENVIRONMENT, ROOT, unavailable
from support.payloads import FOLDER, recorded
from support.stage import staged, until

SEQUENCES = [
    ("claude-code", "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop | Notification.idle_prompt SessionEnd", "done"),
    ("claude-code", "UserPromptSubmit PermissionRequest | Notification.permission_prompt PostToolUse Stop", "permission done"),
    ("claude-code", "UserPromptSubmit PreToolUse.AskUserQuestion PermissionRequest.AskUserQuestion | Notification.permission_prompt.AskUserQuestion PostToolUse.AskUserQuestion Stop", "question done"),
    ("claude-code", "UserPromptSubmit PermissionRequest | Interrupt.permission_denied", "permission"),
    ("claude-code", "UserPromptSubmit SubagentStart PostToolUse.in_subagent Stop.background_subagent | SubagentStop UserPromptSubmit.task_notification Stop", "done"),
    ("claude-code", "UserPromptSubmit Stop.background_shell UserPromptSubmit.task_notification Stop", "done"),
    ("claude-code", "PreCompact SubagentStop.compaction SessionStart.compact PostCompact", ""),
    ("claude-code", "UserPromptSubmit StopFailure.server_error SessionEnd.headless", "failed"),
    ("claude-code", "Stop.v2.1.100 | Stop.v2.1.100", "done"),
    ("codex", "SessionStart UserPromptSubmit PreToolUse PermissionRequest | PostToolUse Stop SessionEnd", "permission done"),
    ("codex", "UserPromptSubmit Interrupt", ""),
    ("gemini", "SessionStart BeforeAgent PreCompress BeforeTool Notification | AfterTool AfterAgent SessionEnd SessionEnd SessionEnd", "permission done"),
    ("gemini", "BeforeAgent BeforeTool.ask_user Notification.ask_user", "question"),
    ("gemini", "BeforeAgent AfterAgent.api_error", "failed"),
]  # fmt: skip

PLAY_INTO_PLUGIN = """
import { readFileSync } from "node:fs"
const { ThanosVoice } = await import(process.env.PLUGIN)
const hooks = await ThanosVoice({ directory: "/home/dev/project" })
for (const { hook, data } of JSON.parse(readFileSync(0, "utf8")))
  await (hook === "event" ? hooks.event({ event: data }) : hooks[hook]?.(data?.input, data?.output))
await hooks.dispose()
"""


@pytest.mark.parametrize(("host", "sequence", "kinds"), SEQUENCES)
async def test_hook_sequences(host, sequence, kinds):
    """At a "|", the user takes long enough for what is waiting to be said."""
    async with staged() as stage:
        for stretch in sequence.split("|"):
            await stage.send(*(recorded(host, name) for name in stretch.split()), host=host)
            spoken = await stage.spoken()
    assert [record["kind"] for record in spoken] == kinds.split()
    assert {(record["host"], record["project"]) for record in spoken} <= {(host, "project")}


async def play_into_plugin(calls, home, monkeypatch):
    node = shutil.which("node", path=OUTER_ENVIRONMENT["PATH"]) or unavailable(
        "node is not installed"
    )
    plugin = shutil.copy(ROOT / "client/thanos_voice_client/opencode.js", home / "plugin.mjs")
    monkeypatch.setenv("PLUGIN", str(plugin))
    await trio.run_process(
        [node, "--input-type=module", "-e", PLAY_INTO_PLUGIN],
        stdin=json.dumps(calls).encode(),
        stderr=subprocess.STDOUT,
    )


@pytest.mark.parametrize(
    ("name", "kinds"),
    [("turn", ["done"]), ("child", ["done"]), ("error", ["failed"]), ("interrupt", [])],
)
async def test_opencode_sequences_through_the_real_plugin(name, kinds, home, monkeypatch):
    lines = (FOLDER / f"opencode/sequence.{name}.jsonl").read_text().splitlines()
    async with staged(score=90) as stage:
        await play_into_plugin(list(map(json.loads, lines)), home, monkeypatch)
        history, spoken = await stage.settled(), await stage.spoken()
    assert history
    assert [record["kind"] for record in spoken] == kinds
    assert all("login bug" in record["text"] for record in spoken if record["kind"] == "done")


def opencode_event(kind, **properties):
    return {"hook": "event", "data": {"type": kind, "properties": {"sessionID": "s", **properties}}}


BUSY = opencode_event("session.status", status={"type": "busy"})
IDLE = opencode_event("session.idle")
NOTE = {"sessionID": "s", "synthetic": True, "text": "The following tool was executed by the user"}
OWN_COMMAND = [BUSY, opencode_event("message.part.updated", part=NOTE), IDLE]


@pytest.mark.parametrize("then_a_prompt", [False, True])
async def test_the_users_own_command_in_opencode_is_no_turn(then_a_prompt, home, monkeypatch):
    typed = {"input": {"sessionID": "s"}, "output": {"parts": [{"type": "text", "text": "Go"}]}}
    turn = [{"hook": "chat.message", "data": typed}, BUSY, IDLE]
    calls = [*OWN_COMMAND, *turn * then_a_prompt]
    async with staged() as stage:
        await play_into_plugin(calls, home, monkeypatch)
        assert [record["kind"] for record in await stage.settled()] == ["done"] * then_a_prompt


async def test_a_compaction_after_the_users_own_command_in_opencode_ends(home, monkeypatch):
    calls = [*OWN_COMMAND, BUSY, BUSY, opencode_event("session.compacted"), IDLE]
    async with staged() as stage:
        await play_into_plugin(calls, home, monkeypatch)
        await until(lambda: len(stage.daemon.history.records) == 2)
        assert not any(agent.in_turn for agent in stage.daemon.board.agents.values())
