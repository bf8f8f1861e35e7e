"""Claude Code's queued prompts, and its sessions that move to the background."""

import json

import pytest

from support.payloads import DONE, QUESTION, claude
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


@pytest.mark.parametrize(
    ("rows", "kinds"),
    [
        ([queue("enqueue"), said("b", "next", "queued")], []),
        ([queue("enqueue"), queue("popAll")], ["done"]),
        ([queue("enqueue")], ["done"]),
    ],
)
async def test_a_turn_is_done_unless_the_next_is_seen_to_begin(home, rows, kinds):
    write(home / "s.jsonl", said("a", "first"), *rows)
    async with staged() as stage:
        for text in ("first", "next"):
            await stage.send(event(home, "UserPromptSubmit", "s", prompt=text, prompt_id="a"))
        await stage.send(event(home, "Stop", "s", last_assistant_message=DONE, prompt_id="a"))
        assert [record["kind"] for record in await stage.settled()] == kinds


@pytest.mark.parametrize(
    ("moves", "asks", "expected"),
    [
        (True, False, [("new", "project", "working")]),
        (True, True, [("new", "project", "question")]),
        (False, False, [("old", "project 1", "working"), ("new", "project 2", "idle")]),
    ],
)
async def test_a_session_that_moves_to_the_background_stays_one_agent(home, moves, asks, expected):
    row = {"type": "continued-in", "sessionId": "old", "continuedInSessionId": "new"}
    write(home / "old.jsonl", said("a", "first"), *[row] * moves)
    async with staged() as stage:
        await stage.send(
            event(home, "UserPromptSubmit", "old"),
            *[event(home, "Stop", "old", last_assistant_message=QUESTION)] * asks,
            event(home, "SessionStart", "spare", source="startup", agent_type="claude"),
            event(home, "SessionStart", "new", source="fork"),
        )
        agents = await stage.ask(wire.GetAgents())
    assert [(agent["session"], agent["name"], agent["state"]) for agent in agents] == expected
