"""What Codex's rollout file tells of a turn's start and end. The rows are shaped as in 0.177."""

import json
import time

import pytest
from msgspec.structs import replace

from thanos_voice.events import Event, EventType
from thanos_voice.hosts.codex.turns import is_goal_active, start_or_end_after
from thanos_voice.hosts.common import API_ERROR, RATE_LIMITED, SIGNED_OUT

ERROR = {"message": "Refused: a secret", "codex_error_info": "other"}
LATER = int(time.time()) + 86_400  # So still recent when the test runs.


def started(turn, trigger="goal", at=LATER):
    cause = {"turn_trigger": trigger}
    return {"type": "task_started", "turn_id": turn, "turn_attribution": cause, "started_at": at}


def ended(turn, error=None, at=LATER):
    return {"type": "task_complete", "turn_id": turn, "error": error, "completed_at": at}


def by_user(status):
    return {"type": "thread_goal_updated", "goal": {"status": status}}


def by_model(status):
    return {"type": "function_call_output", "output": json.dumps({"goal": {"status": status}})}


def in_turn_a(home, *rows):
    file = home / "s.jsonl"
    file.write_text("".join(f"{json.dumps({'payload': row})}\n" for row in rows))
    return Event(host="codex", session="s", type=EventType.WORKING, turn="a", transcript=str(file))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], False),
        ([started("a")], True),
        ([started("a"), by_user("paused")], False),
        ([started("a"), by_model("complete")], False),
        ([started("a"), by_model("blocked")], False),
        ([by_user("active"), started("a", "user")], False),
        ([started("a", "user"), by_model("active")], True),
        ([started("a", "user"), ended("a"), started("b")], True),
    ],
)
def test_whether_a_goal_goes_on(home, rows, expected):
    assert is_goal_active(in_turn_a(home, *rows)) is expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], None),
        ([ended("a")], None),
        ([ended("a"), started("b", "user")], None),
        ([ended("a"), started("b")], ("WENT_ON", "b")),
        ([ended("a"), started("b"), ended("b")], None),
        ([ended("a"), started("b"), {"type": "turn_aborted", "turn_id": "b"}], None),
        ([ended("a"), started("b"), ended("b", ERROR)], ("ERRORED", "b")),
        ([ended("a", ERROR)], ("ERRORED", "a")),
        ([ended("a", ERROR), *[started("c", "compact"), ended("c")] * 9], ("ERRORED", "a")),
    ],
)
def test_what_has_happened_with_no_hook_is_found_once(home, rows, expected):
    last = in_turn_a(home, ended("earlier", ERROR), started("a"), *rows)
    found = start_or_end_after(last, 0)
    assert (found and (found.type.name, found.turn)) == expected
    assert start_or_end_after(found or last, 0) is None


@pytest.mark.parametrize("row", [started("old", at=1), ended("old", ERROR, at=1)])
def test_what_came_before_a_session_was_resumed_is_no_news(home, row):
    assert start_or_end_after(replace(in_turn_a(home, row), turn=""), 0) is None


@pytest.mark.parametrize(
    ("error", "detail"),
    [
        (ERROR, API_ERROR),
        ({"codex_error_info": "usage_limit_exceeded"}, RATE_LIMITED),
        ({"codex_error_info": "unauthorized"}, SIGNED_OUT),
    ],
)
def test_an_error_is_told_in_our_own_words(home, error, detail):
    assert start_or_end_after(in_turn_a(home, ended("a", error)), 0).detail == detail
