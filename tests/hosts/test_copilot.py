"""GitHub Copilot CLI and VS Code, from what the CLI sent and wrote."""

import json

import pytest
import trio

from support.payloads import FAILED, FOLDER, recorded, session
from support.registering import write
from support.scene import Scene
from thanos_voice.board.board import Board
from thanos_voice.events import EventType
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.common import API_ERROR
from thanos_voice.hosts.copilot.transcript import Transcripts
from thanos_voice.intake.queue import Intake
from thanos_voice.settings.schema import Settings

REPLY = "Renamed the billing module. All 12 tests pass."
ROWS = (FOLDER / "copilot/sessions/events.jsonl").read_text().splitlines(keepends=True)


def rows_before(text):
    return "".join(ROWS[: next(index for index, row in enumerate(ROWS) if text in row)])


def event(name, **changes):
    payload = recorded("copilot", name, session="s", **changes)
    return translate("copilot", {}, json.dumps(payload).encode(), False)


@pytest.fixture
def transcript(home):
    return home / ".copilot/session-state/s/events.jsonl"


def open_after_each(name):
    scene, counts = Scene(), []
    for row in session(name):
        scene.send(row["payload"], host="copilot").wait(0.1)
        counts.append(len(scene.board.open_requests()))
    return [count for index, count in enumerate(counts) if counts[index - 1 : index] != [count]]


def test_each_of_several_requests_is_closed_by_its_own_call():
    assert open_after_each("copilot/parallel-requests") == [0, 1, 0, 1, 2, 3, 2, 1, 0]


def test_a_subagents_request_outlasts_the_main_turn_and_ends_with_its_call():
    rows = [row["payload"] for row in session("copilot/subagent-request")]
    stop = recorded("copilot", "Stop", session=rows[0]["session_id"])
    scene = Scene().send(*rows[:8], stop, host="copilot")
    assert scene.kinds() == ["permission"]
    assert scene.send(rows[8], host="copilot").board.open_requests() == []


def test_a_subagent_of_a_subagent_is_no_agent_of_its_own():
    rows = [row["payload"] for row in session("copilot/subagent-request")]
    nested = rows[5] | {"session_id": "x", "agent_id": "x", "parent_agent_id": rows[5]["agent_id"]}
    assert len(Scene().send(*rows[:6], nested, host="copilot").board.agents) == 1


def test_the_hook_before_the_rules_is_no_request():
    assert event("PermissionRequest") is None


def test_a_command_that_has_ended_within_the_turn_holds_nothing_back():
    *start, stop, notice, _, _ = (row["payload"] for row in session("copilot/background-shell"))
    assert Scene().send(*start, stop, host="copilot").kinds() == []
    assert Scene().send(*start, notice, stop, host="copilot").kinds() == ["done"]


def test_the_reply_is_read_even_once_the_next_turn_has_begun(transcript):
    write(transcript, "".join(ROWS))
    assert Transcripts().complete(event("Stop", transcript_path=str(transcript))).reply == REPLY


@pytest.mark.parametrize(
    ("name", "missing", "expected"),
    [
        ("Stop", REPLY, (EventType.FINISHED, REPLY)),
        ("ErrorOccurred", "session.error", (EventType.ERRORED, API_ERROR)),
    ],
)
async def test_a_transcript_that_lags_is_waited_for(
    name, missing, expected, transcript, monkeypatch
):
    monkeypatch.setattr(Transcripts, "lag_seconds", 60)
    write(transcript, rows_before(missing))
    intake = Intake(Settings(), Board(Settings().announce), print)
    early = event(name, transcript_path=str(transcript))
    assert Transcripts().complete(early) is None

    async def catch_up():
        await trio.sleep(0.1)
        write(transcript, "".join(ROWS))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(catch_up)
        found = await intake.complete(early)
    assert (found.type, found.reply or found.detail) == expected


async def test_an_error_that_is_retried_is_no_failure(transcript, monkeypatch):
    monkeypatch.setattr(Transcripts, "lag_seconds", 0.1)
    write(transcript, "".join(ROWS))  # With the end of an earlier turn.
    intake = Intake(Settings(), Board(Settings().announce), print)
    found = await intake.complete(event("ErrorOccurred", timestamp="2026-12-25T19:20:00.000Z"))
    assert found.type is EventType.WORKING


def test_in_autopilot_only_the_last_stop_ends_the_turn(transcript):
    rows = session("copilot/events.autopilot")
    stops = [at for at, row in enumerate(rows) if row["data"].get("hookType") == "agentStop"][::2]

    def judged(start, written):
        write(transcript, "".join(json.dumps(row) + "\n" for row in rows[:written]))
        stop = event("Stop", transcript_path=str(transcript), timestamp=rows[start]["timestamp"])
        return Transcripts().complete(stop), Transcripts().overdue(stop)

    first, _, completed, *_, last = stops
    assert judged(first, first + 2)[0] is None
    assert judged(first, len(rows))[0].type is EventType.WORKING
    found = judged(completed, completed + 2)[0]
    assert (found.reply, found.is_cut_off) == ("All finished. The 12 tests pass.", False)
    assert judged(last, len(rows))[1].reply == REPLY  # It has reached its limit of prompts.
    again = "You have not yet marked the task as complete using the task_complete tool."
    assert event("UserPromptSubmit", prompt=again).type is EventType.RESUMED


def test_vs_codes_transcript_is_read_at_once(transcript):
    write(transcript, rows_before("agentStop").replace(REPLY, FAILED))
    found = Transcripts().complete(event("Stop.vscode", transcript_path=str(transcript)))
    assert found.reply == FAILED


def test_a_second_dialog_about_one_command_is_told_too():
    def dialog(message):
        changes = {"notification_type": "permission_prompt", "message": message}
        return recorded("copilot", "Notification", **changes)

    scene = Scene().send(recorded("copilot", "PreToolUse"), host="copilot")
    for message, heard in (
        ("Access path: /tmp/a", 1),
        ("Run command: ls", 1),
        ("Run command: ls", 0),
    ):
        assert scene.send(dialog(message), host="copilot").kinds() == ["permission"] * heard


def test_a_turn_that_ends_in_an_empty_message_is_cut_off(transcript):
    write(transcript, "".join(ROWS).replace(REPLY, " "))
    stop = event("Stop", transcript_path=str(transcript))
    assert Transcripts().complete(stop).is_cut_off
