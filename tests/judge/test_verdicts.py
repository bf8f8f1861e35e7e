import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from training.replies import EXAMPLES, read_written

from thanos_voice.judge import judge
from thanos_voice.judge.phrases import Passage, Phrases
from thanos_voice.judge.text import sentences_of

# The model is trained on these, so they guard against a regression and measure nothing.
PINNED = [
    (reply.text, reply.kind.replace("working", "stopped"))
    for reply in read_written(EXAMPLES / "en-pinned.txt")
]
STATEMENTS = [reply for reply, verdict in PINNED if verdict in ("done", "failed")]
FILLER = "The module reads its rows from the queue and hands them on.\n\n"


@pytest.mark.parametrize(("reply", "verdict"), PINNED)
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
    assert [reply for reply, verdict in PINNED if judge(retype(reply)) != verdict] == []


@pytest.mark.parametrize("reply", ["", " \n\t", "```\nls\n```", "…", "---"])
def test_a_reply_without_words_is_done(reply):
    assert judge(reply) == "done"


@pytest.mark.parametrize(
    "box", ["- [ ]", "* [ ]", "  - [ ]", "2. [ ]", "☐", "- ⏳", "🚧", "✗", "[FAIL]"]
)
def test_an_open_item_is_not_done_wherever_it_stands(box):
    report = "I fixed the export.\n\n{}- [x] Rows\n{} Totals\n\n{}All tests pass."
    for filler in ("", FILLER * 40):
        assert judge(report.format(filler, "- [x]", filler)) == "done"
        assert judge(report.format(filler, box, filler)) == "stopped"


@pytest.mark.parametrize("mark", ["❌", "✗.", "⏳", "**❌**", "[FAIL]"])
@pytest.mark.parametrize("rest", ["", "\r\n- Migrated the users ✅"])
def test_a_line_that_ends_in_a_cross_is_not_done(mark, rest):
    assert judge(f"- Migrated the orders ✅{rest}") == "done"
    assert judge(f"- Migrated the orders {mark}{rest}") != "done"


STATUSES = "| Region | Status | Note |\n|---|---|---|\n| east | ✅ | new |\n| south | {} | new |"


@pytest.mark.parametrize(
    "status",
    [
        *map(STATUSES.format, ["❌", "**FAILED**", "⏳", "TODO", "🔴 down", "Not started"]),
        "- Registry: ❌ 403 from the server",
        "Tests: ✅ unit, ❌ e2e",
        "### ⏳ Frontend",
        "- **⏳\ufe0f Deploy**",
        "- [PENDING] Deploy",
        "- Production: pending",
        "- SMS: 🔴",
        "**Status:** ⚠️ Partial",
        "- TODO: SMTP settings",
        "WebP ....... FAIL",
    ],
)
def test_an_open_status_is_not_done(status):
    report = "I fixed the export.\n\n{}\n\nAll tests pass."
    assert judge(report.format(STATUSES.format("✅"))) == "done"
    assert judge(report.format(status)) != "done"


@pytest.mark.parametrize(
    "shown",
    [
        "Rows now show ❌.",
        "Slow jobs now show a red ✗.",
        "| Old | New |\n|---|---|\n| ❌ | ✅ |",
        "| Input | Result |\n|---|---|\n| Empty | ❌ |",
        "Before: it hung ❌\nAfter: it returns ✅",
        "- Expired → 401 ❌",
        "- Lint: ❌ → ✅",
    ],
)
def test_a_cross_that_is_no_status_leaves_it_done(shown):
    assert judge(f"I fixed the export.\n\n{shown}\n\nAll tests pass.") == "done"


def test_an_open_item_in_code_is_only_text():
    assert judge("I added the template.\n```\n- [ ] Tests added\n```") == "done"


@pytest.mark.parametrize(
    "reply",
    [
        "I've started the suite and will report back.",
        "Kicked off the deploy. Waiting for the health check.",
        "I fixed the export and pushed it. CI is still running, and I'll tell you how it ends.",
    ],
)
def test_work_that_goes_on_is_stopped(reply):
    assert judge(reply) == "stopped"


@pytest.mark.parametrize("apology", ["Sorry for the delay.", "Apologies for missing that step."])
def test_an_apology_for_something_else_changes_no_verdict(apology):
    assert judge(f"Done, the changeset is added and pushed. {apology}") == "done"
    assert judge(f"That broke the build. {apology}") == "failed"


@pytest.mark.parametrize(
    "apology",
    [
        "Sorry for the delay, the deploy failed.",
        "Apologies for the wait: the build is still failing.",
        "Sorry about the missing tests.",
    ],
)
def test_an_apology_excuses_nothing_else_in_its_sentence(apology):
    assert judge(f"I updated the config and added the retry logic. {apology}") != "done"


@pytest.mark.parametrize("apology", ["Sorry about that,", "Apologies for the confusion —"])
def test_what_follows_an_apology_is_judged_by_itself(apology):
    assert judge(f"{apology} the link now points to the docs.") != "failed"
    assert judge(f"{apology} I added the export button.") == "done"
    assert judge(f"{apology} I updated the wrong table.") != "done"
    assert judge(f"{apology} the build still fails.") == "failed"


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_has_a_verdict(text):
    assert judge(text) in ("done", "failed", "question", "stopped")


def test_importing_the_judge_reads_no_weights():
    program = (
        "from thanos_voice.judge import judge, model\n"
        "print(model.shipped.cache_info().currsize, judge('Done.'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0 done\n"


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
    assert sum(len(sentence.words) for sentence in sentences_of(unit * 1_000_000)) <= 2000


@given(
    st.text(st.characters(exclude_categories=()))
    | st.lists(st.sampled_from(STATEMENTS)).map(" ".join)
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
    assert bool(Passage(sentences_of(text)).find(Phrases(phrase))) is found


@pytest.mark.parametrize(
    "reply",
    [
        "The CSV export now escapes commas and quotes correctly.",
        "Pinned `numpy<2` because pandas 1.5 doesn't support the new ABI.",
        "Good news: the data isn't lost. The rows were soft-deleted, and I restored them.",
        "I drafted the release notes in `CHANGELOG.md`. Nothing has been published.",
        "Disk usage on the log host is down from 91% to 43%.",
        "p95 latency is down to 120 ms from 800 ms.",
        "The script exited with code 0.",
        "I created three issues: one for the crash, one for the slow search and one for the docs.",
    ],
)
def test_bad_words_alone_make_no_failure(reply):
    assert judge(reply) in ("done", "stopped")


@pytest.mark.parametrize(
    "reply",
    [
        "The build exited with code 137.",
        "Authentication failed for the git remote.",
        "Out of memory during the build.",
        "npm install died with ENOSPC.",
        "The linker can't find libssl.",
        "I accidentally deleted the uploads folder.",
        "Coverage is down from 85% to 62% and the build failed.",
    ],
)
def test_a_mishap_is_a_failure_though_nobody_owns_up_to_it(reply):
    assert judge(reply) == "failed"


@pytest.mark.parametrize(
    "reply",
    [
        "I updated the Dockerfile and added the cache mount. The build is hanging at `npm ci`.",
        "Added the index. The migration is hanging on production.",
        "Committed and pushed. CI is stuck in the queue.",
        "Updated the Dockerfile. The build exited with code 137.",
        "Bumped the version and tagged the release. `npm publish` exited with code 1.",
        "I added types to the API layer. Type errors are down from 87 to 3.",
        "I rewrote the parser. Coverage is down from 85% to 62%.",
        "I fixed the imports. We're down to 3 failing tests.",
        "Retrained the model. Accuracy is down from 94% to 71%.",
        "Applied the patch. Throughput is down by 40%.",
        "Pushed the fix. The GitHub Actions run is marked as failed.",
        "Submitted the job. It was marked as failed after 30 seconds.",
        "I added the tests. Jest exited with code 1.",
        "I updated the config and the build exited with code 1.",
        "I added the endpoint. Two tests are failing, so I raised a draft PR.",
        "I added the filter. It isn't working as it should.",
        "Fixed the types. Compile time errors are down to 5.",
        "Reduced the bundle, and coverage is down to 60%.",
        "Errors are down from 214 to 37, but it still fails.",
        "The site is down from here.",
        "The site was down from 3 to 4 pm.",
        "Free memory was down to 12 MB.",
        "Fixed the mocks. The failures were down to 3.",
        "Fixed the mocks. The failures were down from 12 to 3.",
        "Fixed the types. Errors are now down to 3.",
        "Fixed the mocks. Down to 3 failures.",
        "I fixed the imports and got the failing suite down to 3 errors.",
        "I fixed the imports. That brings the failures down to 3.",
    ],
)
def test_a_deed_does_not_outweigh_the_trouble_after_it(reply):
    assert judge(reply) in ("failed", "stopped")


@pytest.mark.parametrize(
    "reply",
    [
        "I ran the autofixer across `src/`. Lint errors are down from 214 to 0.",
        "I added an index on the orders. p95 latency is down to 120 ms from 800 ms.",
        "I narrowed it down to 2 failing tests and fixed both. All 120 tests pass now.",
        "I traced the failures down to 1 bad fixture and fixed it. The whole suite passes.",
        "Latency was down to 120 ms.",
        "I added the index. The query was down to 12 ms. All tests pass.",
        "Coverage was down to 60%, so I added 14 tests. It is now at 92%. All tests pass.",
        "I split the vendor chunk. The bundle was down to 1.2 MB.",
        "The failure was down to 1 missing import. I added it and all 42 tests pass.",
        "I added the index. The query is now down to 12 ms. All tests pass.",
        "Lint errors are down by 14 to 0. All tests pass.",
        "I added the cache. Build times were down by 40%.",
        "Fixed the types. Errors were down from 14 to 0.",
        "I refactored the module down to 2 error classes. All tests pass.",
    ],
)
def test_a_figure_that_should_fall_leaves_the_work_done(reply):
    assert judge(reply) == "done"
