"""What MCP tools send, without starting one."""

import contextlib
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.readiness import time_zone
from thanos_voice.base.errors import UserError
from thanos_voice.readiness import days, shapes


@pytest.fixture(autouse=True)
def new_york():
    with time_zone("EST5"):
        yield


def score(payload, at="2026-12-25T09:00", is_error=False):
    now = datetime.fromisoformat(at).astimezone()
    text = payload if isinstance(payload, str) else json.dumps(payload)
    reading = days.current({r.day: r for r in shapes.from_tool(text, is_error, "It", now)}, now)
    return reading and reading.score


def energy(at, level="medium", readiness=None):
    return {"level": level, "ouraReadiness": readiness, "ouraSleep": 5, "recordedAt": at}


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"data": [{"day": "2026-12-25", "score": 82}, {"day": "2026-12-24", "score": 1}]}, 82),
        ({"data": [{"day": "2026-12-25", "score": 82}, "junk", {"day": "?", "score": 500}]}, 82),
        ({"data": [{"day": "2026-12-24", "score": 82}]}, None),
        ({"data": [], "error": None}, None),
        ({"date": "2026-12-25", "score": 82.0}, 82),
        ({"date": "2026-12-25", "score": None, "contributors": {"hrv": {"score": 9}}}, None),
        ({"date": "2026-12-20", "score": 82, "source": "cache_stale"}, None),
        ({"result": [{"day": "2026-12-25", "score": "82"}]}, 82),
        ({"score": 82}, 82),
        ("82", 82),
        (
            "## Readiness: 2026-12-24\n**Score:** 9\n"
            "## Readiness: 2026-12-25\r\n**Score:** 82 (Good)",
            82,
        ),
        ("## Readiness: 2026-12-25\n**Score:** N/A\n## Readiness: 2026-12-24\n**Score:** 9", None),
        ("No readiness data found for 2026-12-24 to 2026-12-26.", None),
        ({"error": "No readiness data available for 2026-12-25."}, None),
        ({"date": "2026-12-25", "message": "No readiness data yet"}, None),
        ("## Readiness: 2026-12-25\n**Score:** undefined", None),
        ({"score": 82, "readiness_score": None}, 82),
        ([], None),
        ({"records": [{"day": "2026-12-25", "score": 82}], "count": 1}, 82),
        ({"day": "2026-12-25", "readiness_score": 82, "score": 9}, 82),
        ({"data": {"items": [{"date": "2026-12-25", "readinessScore": 82}]}}, 82),
        ({"date": "2026-12-25", "sleep": {"score": 9}, "readiness": {"score": 82}}, 82),
        ({"sleep": [{"day": "2026-12-25", "score": 9}], "readiness": []}, None),
        ({"readiness": {"summary_date": "2026-12-20", "score": 82}}, None),
        ({"readiness": 82}, 82),
        ({"result": "82"}, 82),
        ({"day": "2026-12-25", "id": "a", "contributors": {"hrv_balance": 9}}, None),
        ("## Readiness: 2026-12-25\n- Score: **82**", 82),
    ],
)
def test_shapes(payload, expected):
    assert score(payload) == expected


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ([energy("2026-12-25T13:00:00.000Z", "low", 82)], 82),
        ([energy("2026-12-25T13:00:00.000Z", "high", 0)], 0),
        ([energy("2026-12-25T13:00:00.000Z", "high")], 85),
        ([energy("2026-12-25T13:00:00.000Z", "Medium")], 70),
        ([energy("2026-12-25T13:00Z", "low"), energy("2026-12-25T12:00Z", "high", 90)], 50),
        ([energy("2026-12-25T12:00Z", "high", 90), energy("2026-12-25T13:00Z", "low")], 50),
        ([energy("2026-12-25T03:00:00.000Z", "high", 90)], None),  # Last evening, in New York.
        ([energy("2026-11-01T13:00:00.000Z", "high", 90)], None),
    ],
)
def test_the_energy_log(log, expected):
    assert score(log) == expected


def test_last_evenings_entry_holds_through_the_night():
    assert score([energy("2026-12-25T03:00Z", "high")], at="2026-12-25T05:59") == 85


@pytest.mark.parametrize(
    ("payload", "words"),
    [
        ({"error": "private: database is locked"}, "reports an error"),
        ({"error": {"private": 401}, "score": 82}, "refused token"),
        ("Error: private, at line 82", "reports an error"),
        ("private prose with 82 in it", "no dated score"),
        ({"private": 82}, "no dated score"),
        ({"day": "2026-12-25", "private": 82}, "no dated score"),
        ({"data": [{"day": "2026-12-25", "private": {"score": 82}}]}, "no dated score"),
        ({"sleep": [{"day": "2026-12-25", "score": 82}]}, "no dated score"),
        ({"result": {"error": "private"}}, "reports an error"),
        ("## Readiness: 2026-12-25\nA private 82", "no dated score"),
        ({"date": "2026-12-25", "score": 182}, "outside 0 to 100"),
        ({"date": "2026-12-25", "score": True}, "not a number"),
        ([energy("2026-12-25T13:00Z", "private")], "no dated score"),
        ("", "no dated score"),
        pytest.param("[" * 100_000, "no dated score", id="deep"),
    ],
)
def test_failures_never_quote_the_server(payload, words):
    with pytest.raises(UserError, match=words) as raised:
        score(payload)
    assert "private" not in str(raised.value)


def test_a_result_marked_as_an_error_holds_no_score():
    with pytest.raises(UserError):
        score("82", is_error=True)


KEYS = ["data", "day", "date", "score", "error", "result", "timestamp"]
KEYS += ["recordedAt", "level", "ouraReadiness", "records", "readiness", "readiness_score"]
WORDS = ["2026-12-25", "2026-12-25T13:00Z", "0001-01-01T00:00+23:00", "9999-12-31T23:59", "high"]
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS)


@given(
    st.recursive(
        LEAVES | st.text(max_size=8),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
        max_leaves=10,
    )
)
def test_any_json_gives_a_score_in_range_or_an_explanation(value):
    with contextlib.suppress(UserError):
        assert score(json.dumps(value)) in (None, *range(101))
