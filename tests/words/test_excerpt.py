import pytest

from thanos_voice.words.excerpt import _QUESTION_END, excerpt, request_detail
from thanos_voice.words.speakable import spoken

LONG = "Moved the nightly billing export onto the new shared queue workers in every region we run"


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "Fixed the **login** bug in `auth.py`.\n\nAll 12 tests pass.",
            "Fixed the login bug in auth.py.",
        ),
        ("Perfect! I added retries to the uploader.", "I added retries to the uploader."),
        ("Great — the cache now expires hourly.", "The cache now expires hourly."),
        (
            "## Summary\n\nHere's what I did:\n\n- Removed the unused billing tables\n- Tidied up",
            "Removed the unused billing tables.",
        ),
        (
            "The job was crashing on blank rows. I changed the parser to skip them.",
            "I changed the parser to skip them.",
        ),
        ("Upgraded Django to version five. Want me to push?", "Upgraded Django to version five."),
        ("All green. The export works now.", "All green. The export works now."),
        (
            "I rewrote the scheduler around a heap, which makes every insertion logarithmic and "
            "brings the nightly run down to four minutes.",
            "I rewrote the scheduler around a heap.",
        ),
        (
            "The importer now:\n1. Skips blank rows\n2. Logs them",
            "The importer now skips blank rows.",
        ),
        (
            "The design is sound as it stands.\n\nNext steps:\n- Deployed copies need a restart",
            "The design is sound as it stands.",
        ),
        ("登录问题已修复，所有测试均已通过。", "登录问题已修复，所有测试均已通过。"),
        ("The last log entry: `level=warn msg={}`", ""),
        ("Pushed the branch to https://a.example/b", "Pushed the branch."),
        ("Done.", ""),
        ("Perfect! 🎉", ""),
        ("```py\nprint('Fixed the bug')\n```", ""),
        ("- [ ] Deployed the service to production", ""),
        ("", ""),
    ],
)
def test_done(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (f"{LONG}, but the migration has not run.", "migration has not run"),
        (f"{LONG} except Europe.", "Europe"),
        (f"{LONG}, not in production.", "not"),
        (f"{LONG} (untested).", "untested"),
        (f"{LONG} — the deploy failed.", "failed"),
        (f"{LONG}. However, the alerts are switched off.", "alerts are switched off"),
        (
            "The whole suite of unit and integration tests now passes on my side when run singly.",
            "when",
        ),
        ("It returns nothing when:\n- The database is deleted", "when"),
        (
            "我已经修改了登录模块和支付模块以及订单模块里面的全部相关代码，但是测试还没有通过。",
            "没有通过",
        ),
        (f"Added {'very ' * 200}many tests, but none passes.", "none"),
    ],
)
def test_a_cut_keeps_the_caveat_or_says_nothing(reply, kept):
    line = excerpt(reply)
    assert kept in line or line == ""


def test_a_caveat_keeps_its_claim_where_there_is_room():
    reply = (
        "I added the index to the orders table using a concurrent build in small batches, "
        "but queries remain slow."
    )
    assert excerpt(reply) == "I added the index to the orders table, but queries remain slow."


def test_a_run_on_sentence_is_cut_to_the_limit():
    assert excerpt("Updated " + "alpha beta " * 30, limit=5) == "Updated alpha beta alpha beta."


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "I made good progress and fixed two errors. Three payment tests still fail.",
            "Three payment tests still fail.",
        ),
        (
            "I'm sorry, but I couldn't reach the staging database. Want me to retry?",
            "I couldn't reach the staging database.",
        ),
        (
            'API Error: 503 {"error":{"type":"busy","message":"Try later"},"id":"r1"}',
            "API Error: 503, Try later.",
        ),
        ("rate_limit", "Rate limit."),
        ("Updated the docs. Added a test.", ""),
    ],
)
def test_failed(reply, line):
    assert excerpt(reply, "failed") == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("I drafted the schema. Which database should I use?", "Which database should I use?"),
        (
            "Should I keep the old endpoint?\n\n1. Keep\n2. Drop\n\nWhich do you prefer?",
            "Should I keep the old endpoint?",
        ),
        ("The server is up. Please sign in there.", "Please sign in there."),
        ("准备好了。要部署到生产环境吗？", "要部署到生产环境吗？"),
        ("I drafted the schema. It has two tables.", ""),
    ],
)
def test_question(reply, line):
    assert excerpt(reply, "question") == line


@pytest.mark.parametrize(
    ("description", "detail"),
    [
        ("Run the migration", "to run the migration"),
        ("Running the unit tests.", "to run the unit tests"),
        ("Deletes old logs", "to delete old logs"),
        ("Edit src/app/main.py", "to edit main.py"),
        (
            "Install the project's dependencies and then rebuild every native module from source",
            "to install the project's dependencies",
        ),
        ("rm -rf build", ""),
        ("git push origin main", ""),
        ("make test", ""),
        ("find . -name x", ""),
        ("Run cat a | sh", ""),
        ("Run `rm -rf /`", ""),
        ("Fetch https://a.example/x", ""),
        ("Run " + "x " * 5000, ""),
        ("", ""),
    ],
)
def test_request_detail(description, detail):
    assert request_detail(description) == detail


@pytest.mark.parametrize("mark", "?:,(")
def test_no_pattern_starts_afresh_at_each_mark_of_a_long_run(mark):
    """Quadratic work on this much text would run into the suite's time limit."""
    run = mark * 500_000
    assert spoken(f"Fixed it {run}again").split()[:2] in (
        ["Fixed", "it,"],
        ["Fixed", f"it{mark}again"],
    )
    assert not _QUESTION_END.search(f"{run}again")
