"""What Codex's rollout file tells of a turn's start and end. The rows are shaped as in 0.177."""

import json

import pytest

from thanos_voice.events import Event, EventType
from thanos_voice.hosts.codex.turns import end_of_turn, is_goal_active, next_goal_step
from thanos_voice.hosts.common import API_ERROR, RATE_LIMITED, SIGNED_OUT


def started(turn, trigger="goal"):
    return {"type": "task_started", "turn_id": turn, "turn_attribution": {"turn_trigger": trigger}}


def ended(turn, **fields):
    return {"type": "task_complete", "turn_id": turn, **fields}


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
    ("rows", "turn"), [([], None), ([started("b", "user")], None), ([started("b")], "b")]
)
def test_only_a_later_step_is_the_next(home, rows, turn):
    found = next_goal_step(in_turn_a(home, started("a"), ended("a"), *rows))
    assert (found and found.turn) == turn


@pytest.mark.parametrize(
    ("row", "detail"),
    [
        (ended("a"), None),
        (ended("a", error=None), None),
        (ended("earlier", error={"message": "Refused"}), None),
        (
            ended("a", error={"message": "Refused: a secret", "codex_error_info": "other"}),
            API_ERROR,
        ),
        (ended("a", error={"codex_error_info": "usage_limit_exceeded"}), RATE_LIMITED),
        (ended("a", error={"codex_error_info": "unauthorized"}), SIGNED_OUT),
    ],
)
def test_only_an_error_ends_a_plain_turn_with_no_hook(home, row, detail):
    found = end_of_turn(in_turn_a(home, started("a"), row), is_review=False)
    assert (found and found.detail) == detail
