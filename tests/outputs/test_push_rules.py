"""What holds for every mix of news and circumstances."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent
from thanos_voice.events import SCRIPT_HOST, Answer, EventType, Place
from thanos_voice.news import News, Settled
from thanos_voice.outputs.feed import posting
from thanos_voice.outputs.push import messages
from thanos_voice.outputs.situation import HEADLINES, Fate, Fates, Situation
from thanos_voice.settings.outputs import PushSettings

NTFY_MAX_BYTES = 4096
SUMMARY = "Private " + "🚀" * 300

times = st.integers(0, 10)
stories = st.tuples(st.integers(0, 8), st.sampled_from(list(HEADLINES)), times)
fates = st.none() | st.builds(Fate, st.none(), st.booleans(), st.booleans())
situations = st.builds(
    Situation,
    quiet=st.sampled_from([None, reasons.MUTED, reasons.IN_CALL]),
    is_quiet_hours=st.booleans(),
    is_away=st.none() | st.booleans(),
    away_since=times,
)


def post(id_, number, kind, due, summary=SUMMARY):
    agent = Agent(("claude-code", str(number)), 0, 0, place=Place(project=f"site{number}"))
    event = replace(agent.event(EventType.FINISHED), answer=Answer.IMPLIED)
    return posting(agent, News(id_, kind, event, due, due), summary)


@given(stories, fates, situations)
def test_who_is_pushed(story, fate, situation):
    news = post(1, *story).news
    is_pushed = messages.why_not(news, fate, situation) is None
    can_hear = not (situation.quiet or (fate and fate.was_prevented))
    if situation.is_quiet_hours or (situation.is_away is False and can_hear):
        assert not is_pushed
    elif news.kind in ("done", "stopped"):
        assert situation.is_away or not is_pushed
        assert is_pushed or not (situation.is_away and fate and not fate.is_known)
    elif situation.is_away is not False or not (fate and fate.is_known):
        assert is_pushed


@settings(max_examples=60)
@example([(0, "permission", 0), (0, "failed", 0)], 0, 0, False)
@example([(number, kind, 0) for number in range(9) for kind in HEADLINES], 0, 9, True)
@given(st.lists(stories, max_size=25), times, times, st.booleans())
def test_all_that_is_due_is_told_once_in_short_true_messages(stories, wait, now, details):
    push = PushSettings(after_seconds=wait, details=details)
    left = [post(id_, *story) for id_, story in enumerate(stories)]
    sequence_ids = []
    while about := messages.next_message(left, push, now):
        assert any(messages.due(posted.news, push) <= now for posted in about)
        assert len({messages.is_finished_work(posted.news) for posted in about}) == 1
        for posted in about:
            left.remove(posted)
        message = messages.message(about, push)
        sequence_ids.append(message["sequence_id"])
        assert len(message["message"].encode()) < NTFY_MAX_BYTES
        assert ("Private" in json.dumps(message)) == details
        lines = message["message"].split("\n")
        subjects = {(posted.post.name, posted.news.kind) for posted in about}
        unlisted = int(lines.pop().split()[1]) if lines[-1].endswith(" more") else 0
        assert len(lines) + unlisted == len(subjects)
        assert message["title"].endswith(" agents") or len(subjects) == 1
    assert all(messages.due(posted.news, push) > now for posted in left)
    assert len(set(sequence_ids)) == len(sequence_ids)


def test_a_burst_shares_one_message_though_only_its_first_is_due():
    burst = [post(number, number, "failed", number / 5) for number in range(6)]
    assert messages.next_message(burst, PushSettings(after_seconds=5), 5) == burst
    assert messages.next_message(burst[:3], PushSettings(after_seconds=5), 5) == burst[:1]


def test_a_message_names_each_request_that_it_stands_for():
    about = [post(1, 0, "question", 0, "Drop it?"), post(2, 0, "question", 0, "Tag it?")]
    sent = messages.message(about, PushSettings(details=True))
    assert sent["message"] == "Has a question: Drop it?; Tag it?"


def test_what_was_said_to_an_empty_chair_was_not_heard_before_a_later_absence():
    news, fates = post(1, 0, "done", 5).news, Fates()
    away_again = Situation(is_away=True, away_since=9)
    fates.note(Settled(news, None, None), is_away=True)
    assert messages.why_not(news, fates.get(1), away_again) is None
    fates.note(Settled(news, None, None), is_away=False)
    assert messages.why_not(news, fates.get(1), away_again) == messages.HEARD


@pytest.mark.parametrize(("host", "words"), [(SCRIPT_HOST, "Has a"), ("gemini", "Asked a")])
def test_a_question_with_no_reported_answer_is_past_unless_it_is_a_scripts(host, words):
    agent = Agent((host, "s"), 0, 0)
    posted = posting(agent, News(1, "question", agent.event(EventType.QUESTION_ASKED), 0, 0), "")
    assert messages.message([posted], PushSettings())["message"].startswith(words)
