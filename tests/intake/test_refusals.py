"""Claude Code runs no hook for a refusal with a comment, or for any of a subagent's call."""

import json
import time
from datetime import UTC, datetime

import pytest
import trio

from support.payloads import claude, prompt
from support.stage import staged, until
from thanos_voice.hosts.claude_code.transcript import Transcripts
from thanos_voice.intake import refusals
from thanos_voice.ipc import wire

INTERRUPTED = {"type": "text", "text": "[Request interrupted by user for tool use]"}


def row(block, at):
    stamp = datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")
    return {"message": {"content": [block]}, "timestamp": stamp}


def result(call_id, at):
    return row({"type": "tool_result", "tool_use_id": call_id, "is_error": True}, at)


def append(file, *rows):
    with file.open("a") as transcript:
        transcript.writelines(f"{json.dumps(each)}\n" for each in rows)


def asking(file, session, call_id="a", **more):
    call = {"session_id": session, "transcript_path": str(file), "tool_input": {"command": "ls"}}
    call |= more
    start = claude("PreToolUse", tool_use_id=call_id) | call
    return prompt(session=session), start, claude("PermissionRequest") | call


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([result("a", 5), result("b", 6)], 5),
        ([row({"type": "tool_use", "id": "a"}, 5), result("aa", 6)], None),
        ([result("a", 5), row(INTERRUPTED, 5)], None),
        ([row(INTERRUPTED, 4), result("a", 5)], 5),
        ([row("a", 5), result("a", 5) | {"timestamp": "soon"}, ["a"]], None),
    ],
)
def test_a_call_has_ended_once_its_result_is_written(home, rows, expected):
    append(home / "s.jsonl", *rows)
    assert Transcripts().call_ended_at(str(home / "s.jsonl"), "a") == expected


async def test_only_a_later_result_of_its_own_call_closes_a_request(home, monkeypatch):
    monkeypatch.setattr(refusals, "ACTIVE_LOOK_SECONDS", 0.01)
    names = ("other call", "earlier try", "no file", "remote", "refused")
    files = {name: home / f"{name}.jsonl" for name in names}
    async with staged() as stage:
        append(files["earlier try"], result("a", time.time() - 1))
        for name, file in files.items():
            await stage.send(*asking(file, name), remote=name == "remote")
        await stage.settled()
        append(files["other call"], result("b", time.time()))
        append(files["remote"], result("a", time.time()))
        await trio.sleep(0.05)  # So that a look finds these before the last.
        append(files["refused"], result("a", time.time()))
        await until(lambda: len(stage.daemon.board.open_requests()) < len(names))
        states = {agent["session"]: agent["state"] for agent in await stage.ask(wire.GetAgents())}
    assert states == dict.fromkeys(names, "permission") | {"refused": "working"}


@pytest.mark.parametrize("folder", ["subagents", "subagents/workflows/wf_1"])
async def test_a_subagents_request_is_closed_by_its_own_transcript(home, monkeypatch, folder):
    monkeypatch.setattr(refusals, "ACTIVE_LOOK_SECONDS", 0.01)
    main, own = home / "[work]" / "s.jsonl", home / "[work]" / "s" / folder
    own.mkdir(parents=True)
    async with staged() as stage:
        await stage.send(*asking(main, "s", agent_id="waits"))
        await stage.send(*asking(main, "s", agent_id="refused")[1:])
        await stage.settled()
        append(main, result("a", time.time()))
        append(own / "agent-refused.jsonl", result("a", time.time()))
        await until(lambda: len(stage.daemon.board.open_requests()) < 2)
        assert [news.event.subagent for news in stage.daemon.board.open_requests()] == ["waits"]
