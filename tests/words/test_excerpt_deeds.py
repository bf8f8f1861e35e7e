"""What is undone, bounded or someone else's does not pass for a plain deed of the agent's."""

import pytest

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.length import MAX_WORDS, count_words

DEED = "Moved the session cache into Redis"
LIST = f"- {DEED}\n- Raised the pool size to 50"


@pytest.mark.parametrize(
    "reply",
    [
        f"{DEED}. Reads were no faster. I've reverted the change.",
        f"{DEED}. Reads were no faster than before, as the profile shows.\n\nI put it back.",
        f"{DEED}.\n\nThat changed nothing, so I reverted it.",
        f"{DEED}.\n\nIt is not worth a second server, so I threw the branch away.",
        f"I tried two things.\n\n{LIST}\n\nNeither helped. I undid all of it.",
        f"{DEED}.\n\nRaised the pool size to 50.\n\nNeither helped. The repo is as you left it.",
        f"{DEED}. Reads were no faster than before. I ran `git reset --hard`.",
        f"{DEED}.\n\nReads were no faster than before. I took the cache out again.",
    ],
)
def test_an_undone_change_is_not_the_news(reply):
    assert "Redis" not in excerpt(reply)


@pytest.mark.parametrize(
    "ending",
    [
        "I also tried a larger pool. It made no difference, so I reverted it.",
        "Raised the pool size to 50 as well. That was slower. I put it back.",
        "If you prefer the old way, I'll put it back.",
        "Want me to put it back?",
        "The failing test is an old one: I stashed my changes and it fails on main too.",
        "I added some debug logging and removed it again.",
        "I verified the new test by breaking the query, then restored it.",
        "Your uncommitted work in app.py is as you left it.",
        "Users are no longer logged out again.",
        "I rolled it out.",
        "The linter also changed the lock file, so I reverted that.",
        "The site is restored.",
        "I ran the linter, which reordered imports in two other files, so I reverted those.",
        "Note: npm install changed package-lock.json, so I reverted it.",
        "I reverted the change, saw the test fail, and reapplied it.",
        "I applied it, rolled it back, and applied it again to check both directions.",
        "To confirm it, I reverted the change and the test failed, then I restored it.",
        "On error the batch is logged, then rolled back.",
        "The rest of the code is as you left it.",
        "Everything is committed, and git diff is empty.",
        "There are 3 lint warnings, same as before I started.",
        "Invalid rows are logged and then discarded.",
        "I removed the debug prints again.",
        "My first attempt used a weak map, but I abandoned that.",
        "The timeout had been lowered to 1s by mistake, so I set it back to 30s.",
    ],
)
def test_a_change_that_stays_is_said_beside_one_that_does_not(ending):
    assert "cache into Redis" in excerpt(f"{DEED}.\n\n{ending}")


@pytest.mark.parametrize(
    "opening",
    [
        "## Review of #88",
        "# Security review: PR 903",
        "I read through the pull request.",
        "Your changes look right.",
        "## The vendor's patch, in plain terms",
        "Here's what landed on `main` this week.",
        "**Upstream 4.0 changelog**",
    ],
)
def test_someone_elses_change_is_not_the_agents(opening):
    # After a colon, it is part of what the opening names.
    assert DEED not in excerpt(f"{opening}\n\n{LIST}").replace(f": {DEED}", "")


@pytest.mark.parametrize(
    "opening",
    [
        "## Review of #88\n\nThe cache was slow.\n\n### Fixes applied",
        "I reviewed the pull request and fixed both problems.",
        "## PR 88 review comments",
        "Here's the work.",
        "I reviewed the PR comments.",
        "This follows React's recent changes.",
        "## Contributor guide",
        "## Release notes generator",
        "Git blame shows why.",
        "I went through the changes you asked for.",
        "The project's build script was slow.",
        "The upstream release broke our build.",
        "I read your changes and found two bugs.",
    ],
)
def test_what_the_agent_mends_in_a_review_is_its_own(opening):
    assert "session cache" in excerpt(f"{opening}\n\n{LIST}")


@pytest.mark.parametrize("shape", ["## {}\n\n", "{}:\n\n", "**{}**\n\n", "## {}\n\nDetails:\n\n"])
@pytest.mark.parametrize(
    "caption", ["Storybook only", "In debug builds", "Effective 1 March", "Backed out"]
)
def test_a_bound_in_a_caption_is_said_first(shape, caption):
    line = excerpt(shape.format(caption) + LIST)
    assert line.lower().startswith(f"{caption}: {DEED}".lower()) and count_words(line) <= MAX_WORDS


@pytest.mark.parametrize(
    "reply",
    [
        f"I added a staging config:\n\n{LIST}",
        f"## On staging\n\n- Nothing\n\n## Changes\n\n{LIST}",
        f"## On staging\n\n- Nothing\n\n{DEED}.",
        f"## On staging\n\nSmoke tests passed.\n\n{DEED}.",
        f"## On staging\n\n{DEED} in production.",
        f"## Staging\n\nThen on production:\n\n{LIST}",
        f"## Staging\n\nEverything looked fine there.\n\nThen for real:\n\n{LIST}",
        f"**Staging**\n\nSmoke tests passed.\n\n**Europe:**\n\n{LIST}",
        f"## Staging\n\nSmoke tests passed.\n\n**Europe**\n\n{LIST}",
    ],
)
def test_a_caption_bounds_only_what_is_under_it(reply):
    assert "staging: moved" not in excerpt(reply).lower()


@pytest.mark.parametrize(
    ("ending", "word"),
    [
        (", then removed it after the benchmark", "removed"),
        (", hit a linker error, and switched it back", "back"),
        (", hit a linker error, and rolled the change back", "back"),
        (" and warmed it up, once the policy activates on January 1", "policy"),
        (", with a new eviction rule, for the internal workspace only", "only"),
        (" as soon as the last consumer has been migrated", "consumer"),
        (" starting from next month's billing cycle", "month"),
        (" whenever the code is running under pytest", "pytest"),
        (" (dry run, nothing was actually touched)", "dry run"),
        (" (behind a flag that is off by default)", "flag"),
        (" instead of the disk, in development mode", "development"),
        (" so that reads are faster — on the scratch clone, that is", "clone"),
    ],
)
def test_no_cut_loses_the_bound_at_the_end_of_a_long_sentence(ending, word):
    line = excerpt(f"I moved the whole product search cache of the shop into Redis{ending}.")
    assert word in line or not line


@pytest.mark.parametrize(
    ("start", "ending"),
    [
        ("I ran the backfill as a dry run", "then ran it for real"),
        ("I briefly reverted my fix", "reapplied it"),
        ("I raised the CI repeat count to 500", "set the count back to one"),
    ],
)
def test_no_cut_loses_the_step_that_reverses_the_first(start, ending):
    reply = f"The flaky test is fixed. {start}, watched the whole nightly job run, and {ending}."
    line = excerpt(reply)
    assert "flaky test is fixed" in line and (ending in line or start[-7:] not in line)


def test_a_cut_puts_no_and_before_as():
    reply = "I reverted the switch to lazy loading, as we discussed, and kept the later alt text."
    assert "and as" not in excerpt(reply.replace("alt text", "changes to the alt text of images"))


@pytest.mark.parametrize("heading", ["Staging deploy failed", "On staging"])
def test_a_question_under_such_a_heading_keeps_its_reason(heading):
    asked = "The database password has expired. Should I rotate it?"
    assert excerpt(f"## {heading}\n\n{asked}", "question") == asked


def test_a_bounding_heading_is_not_said_before_another_section():
    reply = f"## Attempt 1 (reverted)\n\nA bigger pool made no difference.\n\n**Fix**\n\n{DEED}."
    assert "reverted. Moved" not in excerpt(reply, "stopped")
