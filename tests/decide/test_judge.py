import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.replies import DONE, FAILED, QUESTION
from thanos_voice.decide.judge import judge
from thanos_voice.decide.judge_text import Passage, Phrases

EXAMPLES = [
    (reply, verdict)
    for verdict, replies in (("done", DONE), ("question", QUESTION), ("failed", FAILED))
    for reply in replies
]
FILLER = "The module reads its rows from the queue and hands them on.\n\n"


@pytest.mark.parametrize(("reply", "verdict"), EXAMPLES)
def test_verdict(reply, verdict):
    assert judge(reply) == verdict


@pytest.mark.parametrize(
    "retype",
    [
        lambda reply: reply.replace("\n", "\r\n"),
        lambda reply: f"\n\n{reply}  \n",
        lambda reply: reply.replace("'", "’"),
        str.upper,
    ],
    ids=["crlf", "padding", "curly apostrophes", "capitals"],
)
def test_typography_changes_nothing(retype):
    assert [reply for reply, verdict in EXAMPLES if judge(retype(reply)) != verdict] == []


@pytest.mark.parametrize("reply", ["", " \n\t", "```\nls\n```", "…", "---"])
def test_a_reply_without_words_is_done(reply):
    assert judge(reply) == "done"


@pytest.mark.parametrize("repeats", [10, 100, 250_000])
@pytest.mark.parametrize(
    ("opening", "ending", "verdict"),
    [
        ("I couldn't fix it.", "", "failed"),
        ("Added the cache.", "The tests still fail.", "failed"),
        ("Added the cache.", "Want me to commit?", "done"),
        ("", "Which one should stay?", "question"),
        ("Which one should stay?", "", "done"),
    ],
)
def test_both_ends_of_a_long_reply_count(opening, ending, verdict, repeats):
    assert judge(f"{opening}\n\n{FILLER * repeats}{ending}") == verdict


@pytest.mark.parametrize(
    ("ending", "verdict"), [("", "done"), ("Is that the right log?", "question")]
)
def test_a_code_block_longer_than_the_window_stays_code(ending, verdict):
    log = "the tests still fail, what should I do?\n" * 5000
    assert judge(f"Here is the old log.\n```\n{log}```\n{ending}") == verdict


@pytest.mark.parametrize(
    "unit", ["i ", "still ", "`", '"', "“", "\n", ". ", "://", "*", " ", "1. "]
)
def test_the_work_is_bounded_whatever_is_repeated(unit):
    text = Passage(unit * 1_000_000)
    assert sum(len(sentence.words) for sentence in text.sentences) <= 2000


@given(
    st.text(st.characters(exclude_categories=()))
    | st.lists(st.sampled_from(DONE + FAILED)).map(" ".join)
)
def test_nothing_before_a_closing_choice_makes_it_done(text):
    assert judge(f"{text.replace('`', '')}\n\nWhich one do you prefer?") != "done"


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("red|blue sky", "A blue sky.", True),
        ("a big? sky", "A sky.", True),
        ("a big? sky", "A small sky.", False),
        ("a .. sky", "A very wide and blue sky.", True),
        ("a .. sky", "A very wide and very blue sky.", False),
        ("a .. sky", "Plan a. Sky.", False),
        ("^ sky $", "Look. Sky!", True),
        ("^ sky", "The sky.", False),
        ("# failed", "12 failed", True),
        ("# failed", "0 failed", False),
        ("i cannot", "I wasn't able to.", False),
        ("i was cannot", "I wasn't able to.", True),
    ],
)
def test_phrase_notation(phrase, text, found):
    assert bool(Passage(text).find(Phrases(phrase))) is found
