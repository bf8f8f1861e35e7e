"""Claude Code's queued prompts, and its sessions that move to the background."""

import json

import pytest

from support.payloads import DONE, FAILED, QUESTION, claude
from support.stage import staged
from thanos_voice.events import prompt_mark
from thanos_voice.hosts.claude_code.handover import NO_NEXT_TURN, NextTurn, turn_after
from thanos_voice.ipc import wire


def queue(operation, text="next"):
    return {"type": "queue-operation", "operation": operation, "content": text}


def said(turn, text, source="typed"):
    return {"type": "user", "promptId": turn, "promptSource": source, "message": {"content": text}}


def write(file, *rows):
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return str(file)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([queue("enqueue"), said("b", "next", "queued")], NextTurn("b", "next")),
        ([queue("enqueue")], None),
        ([], None),
        ([queue("enqueue"), queue("popAll")], NO_NEXT_TURN),
        ([queue("enqueue"), queue("remove"), said("a", "a tool's result")], NO_NEXT_TURN),
        ([queue("enqueue", "other"), queue("remove", "other")], None),
    ],
)
def test_what_became_of_a_queued_prompt(home, rows, expected):
    file = write(home / "s.jsonl", said("z", "earlier", "queued"), said("a", "first"), *rows)
    assert turn_after(file, "a", prompt_mark("next")) == expected


def event(home, name, session, **fields):
    own = {"session_id": session, "transcript_path": str(home / f"{session}.jsonl")}
    return claude(name, **fields) | own


def turn_with_queued_prompt(home, reply, **fields):
    prompts = (event(home, "UserPromptSubmit", "s", prompt=p, prompt_id="a") for p in ("1", "next"))
    return *prompts, event(home, "Stop", "s", last_assistant_message=reply, prompt_id="a", **fields)


async def states(stage):
    return [agent["state"] for agent in await stage.ask(wire.GetAgents())]


BEGUN = [queue("enqueue"), said("b", "next", "queued")]
MONITOR = {"id": "m", "type": "monitor", "status": "running"}


@pytest.mark.parametrize(
    ("rows", "reply", "kinds"),
    [
        (BEGUN, DONE, []),
        (BEGUN, QUESTION, ["question"]),
        (BEGUN, FAILED, ["failed"]),
        ([queue("enqueue"), queue("popAll")], DONE, ["done"]),
        ([queue("enqueue")], DONE, ["done"]),
    ],
)
async def test_a_turn_is_done_unless_the_next_is_seen_to_begin(home, rows, reply, kinds):
    write(home / "s.jsonl", said("a", "1"), *rows)
    async with staged() as stage:
        await stage.send(*turn_with_queued_prompt(home, reply))
        assert [record["kind"] for record in await stage.spoken()] == kinds


async def test_a_monitor_of_the_turn_before_does_not_silence_a_queued_prompt(home):
    write(home / "s.jsonl", said("a", "1"), *BEGUN)
    async with staged() as stage:
        await stage.send(
            *turn_with_queued_prompt(home, DONE, background_tasks=[MONITOR]),
            event(home, "Stop", "s", prompt_id="b", background_tasks=[MONITOR]),
        )
        assert len(await stage.spoken()) == 1
        assert await states(stage) == ["done"]


async def test_no_event_waits_for_a_queued_prompt_that_does_not_begin(home, monkeypatch):
    monkeypatch.setattr("thanos_voice.board.results.NEXT_TURN_HOLD_SECONDS", 3600)
    write(home / "s.jsonl", said("a", "1"), queue("enqueue"))
    async with staged() as stage:
        asks = event(home, "PermissionRequest", "s", prompt_id="a")
        await stage.send(*turn_with_queued_prompt(home, DONE), asks)
        assert [record["kind"] for record in await stage.spoken()] == ["permission"]


async def test_nothing_is_held_back_without_a_transcript(home):
    async with staged() as stage:
        await stage.send(*turn_with_queued_prompt(home, DONE))
        assert await states(stage) == ["done"]


MOVED = {"type": "continued-in", "sessionId": "old", "continuedInSessionId": "new"}


@pytest.mark.parametrize("task", ["shell", "subagent"])
async def test_a_session_that_moves_still_waits_for_its_background_work(home, task):
    write(home / "old.jsonl", said("a", "first"), MOVED)
    tasks = [{"id": "t", "type": task, "status": "running", "command": "pytest"}]
    async with staged() as stage:
        await stage.send(
            event(home, "UserPromptSubmit", "old"),
            event(home, "Stop", "old", last_assistant_message=DONE, background_tasks=tasks),
            event(home, "SessionStart", "new", source="fork"),
        )
        assert await states(stage) == ["working"]
        await stage.send(event(home, "SessionEnd", "new"))
        assert [record["kind"] for record in await stage.spoken()] == ["done"] * (task == "shell")


@pytest.mark.parametrize(
    ("session", "message", "expected"),
    [
        ("old", "mend it needs your input: Which one?", ["working"]),
        ("view", "mend it needs your input: approve Bash: touch x", ["working"]),
        ("new", "Teammate setup needs your input", ["question"]),
    ],
)
async def test_the_view_of_agents_is_no_agent(home, monkeypatch, session, message, expected):
    monkeypatch.setattr("thanos_voice.board.requests.AUTOMATIC_APPROVAL_SECONDS", 0)
    write(home / "old.jsonl", said("a", "first"), MOVED)
    notice = {"notification_type": "agent_needs_input", "message": message}
    async with staged() as stage:
        await stage.send(
            event(home, "UserPromptSubmit", "old"),
            event(home, "SessionStart", "new", source="fork"),
            event(home, "Notification.permission_prompt", session, **notice),
        )
        assert await states(stage) == expected


async def test_the_view_asks_for_a_session_until_that_has_started(home):
    message = "mend it needs your input: approve 1 new project MCP server (x) — attach to respond"
    notice = {"notification_type": "agent_needs_input", "message": message}
    async with staged() as stage:
        await stage.send(event(home, "Notification.permission_prompt", "view", **notice))
        assert [record["kind"] for record in await stage.spoken()] == ["question"]
        await stage.send(event(home, "UserPromptSubmit", "new"))
        agents = await stage.ask(wire.GetAgents())
    assert [(agent["name"], agent["state"]) for agent in agents] == [("project", "working")]


@pytest.mark.parametrize(("before", "after", "kinds"), [("1", "", []), ("", "1", ["done"])])
async def test_a_session_that_moves_keeps_its_variables(home, before, after, kinds):
    write(home / "old.jsonl", said("a", "first"), MOVED)
    async with staged() as stage:
        await stage.send(event(home, "UserPromptSubmit", "old"), env={"THANOS_VOICE_MUTE": before})
        await stage.send(
            event(home, "SessionStart", "new", source="fork"),
            event(home, "Stop", "new", last_assistant_message=DONE),
            env={"THANOS_VOICE_MUTE": after},
        )
        assert [record["kind"] for record in await stage.spoken()] == kinds


async def test_a_pasted_prompt_is_shown_without_its_tags(home):
    pasted = '<pasted_content id="2">\nmend it\n</pasted_content id="2">'
    async with staged() as stage:
        await stage.send(event(home, "UserPromptSubmit", "s", prompt=pasted))
        assert (await stage.ask(wire.GetAgents()))[0]["summary"] == "You said: mend it"


@pytest.mark.parametrize(
    ("moves", "asks", "expected"),
    [
        (True, False, [("new", "project", "working")]),
        (True, True, [("new", "project", "question")]),
        (False, False, [("old", "project 1", "working"), ("new", "project 2", "idle")]),
    ],
)
async def test_a_session_that_moves_to_the_background_stays_one_agent(home, moves, asks, expected):
    write(home / "old.jsonl", said("a", "first"), *[MOVED] * moves)
    async with staged() as stage:
        await stage.send(
            event(home, "UserPromptSubmit", "old"),
            *[event(home, "Stop", "old", last_assistant_message=QUESTION)] * asks,
            event(home, "SessionStart", "spare", source="startup", agent_type="claude"),
            event(home, "SessionStart", "new", source="fork"),
        )
        agents = await stage.ask(wire.GetAgents())
    assert [(agent["session"], agent["name"], agent["state"]) for agent in agents] == expected
