"""Excerpts that are more than a sentence cut short."""

import re

import pytest

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.sentences import clipped
from thanos_voice.words.speakable import speakable


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("Created https://github.com/acme/shop/issues/78", "Created issue 78."),
        (
            "Opened a PR for the pager: https://github.com/acme/shop/pull/9",
            "Opened a PR for the pager.",
        ),
        (
            "All tests pass.\n\n| File | Change |\n|---|---|\n"
            "| `mailer.py` | Added a retry for refused mail |",
            "Added a retry for refused mail.",
        ),
        (
            "Two commits:\n\n```\n4be91c0 fix: remove the pager\n9d02a7f feat: add search\n```",
            "Two commits: remove the pager and add search.",
        ),
        ("Commit successful!\n\n**`feat: add a pager`**", "Committed: add a pager."),
        (
            "Here's a summary of the 6 checkout speed-ups implemented:\n\n| a |\n|---|\n| b |",
            "6 checkout speed-ups implemented.",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_a_reply_only_shows_is_said(reply, line, newline):
    assert excerpt(reply.replace("\n", newline)) == line


@pytest.mark.parametrize(
    "reply",
    [
        "| Plan | Change |\n|---|---|\n| Fast | Removed the cache from the mailer |",
        "I see two faults.\n\n| # | Fix |\n|---|---|\n| 1 | Removed cache in the mailer |",
    ],
)
def test_a_table_of_choices_or_of_advice_is_no_deed(reply):
    assert "Removed" not in excerpt(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "| File | Change | Password |\n|---|---|---|\n| a.py | Added marigold to the form | yes |",
        "Commit message:\n\n```\nfix: switch to `marigold`\n\nIt is the password.\n```",
        "Committed with message:\n\n```\nfix: switch to hunter22\n\nIt is the password.\n```",
        "The token file now reads:\n\n```\nMarigold\n```",
        "Created two logins:\n\n```\n4be91c0 admin marigold\n9d02a7f guest hunter22\n```",
    ],
)
def test_a_warning_of_a_secret_holds_although_it_is_not_said(reply):
    assert not {"marigold", "hunter22"} & set(excerpt(reply).lower().rstrip(".").split())


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("Added `PAGE_ROWS: u64 = 50_000` to the pager.", "Added PAGE ROWS to the pager."),
        ("Added `overflow: hidden` to the body.", "Added overflow hidden to the body."),
        ("Added `!e.altKey` guard to the palette.", "Added a guard to the palette."),
        ("Added a `x => y` option to the pager.", "Added an option to the pager."),
        ("The card now uses `<Image>` for covers.", "The card now uses Image for covers."),
        ("The pager now reads `$ROWS` at start.", "The pager now reads ROWS at start."),
        ("Swapped the tint to `bg-accent/40`.", "Swapped the tint to bg-accent/40."),
        ("Commit `4be91c0` removed the pager.", "A commit removed the pager."),
        ("A `⌘K` badge now sits by the search.", "A Command-K badge now sits by the search."),
        ("Merged the pager at `2026-08-21T20:21:18Z`.", "Merged the pager."),
        ("Wrote the handoff to `~/notes/a-b-c-d-e-f-g-shop.md`.", "Wrote the handoff."),
        ("I moved the backups to iCloud.", "I moved the backups to iCloud."),
        ("### Step 2: Removed the unused billing tables", "Removed the unused billing tables."),
    ],
)
def test_code_is_named_where_it_can_be(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "Now when a reader comes back to the shelf from the last page of a book, the button "
            "shows the next volume.",
            "Now the button shows the next volume, in some cases.",
        ),
        (
            "The importer no longer drops the last row of the ledger at the end of the month.",
            "The importer no longer drops the last row of ledger at the end of month.",
        ),
        (
            "- **Medium – duplicate deliveries can restart failed jobs**\n"
            "  `isRunnable` treats every status alike.",
            "Duplicate deliveries can restart failed jobs.",
        ),
        (
            "Committed as `4be91c0`. The other 7 modified files remain unstaged as before.",
            "Committed. The other 7 modified files remain unstaged as before.",
        ),
        ("On `main`, up to date with origin.", "On main, up to date with origin."),
        ("No blocking issues in the mailer.", "No blocking issues in the mailer."),
        ("Done. Want me to open a PR for the pager?", "Want me to open a PR for the pager?"),
    ],
)
def test_a_long_or_terse_sentence_still_gives_a_line(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("line", "limit", "result"),
    [
        ("Moved the pager to the top.", 6, "Moved the pager to the top."),
        ("Moved the pager to the top.", 5, "Moved the pager to top."),
        ("Moved the pager to the top.", 3, ""),
        ("The linker is the problem.", 4, ""),
        ("Both use the same pager.", 4, ""),
    ],
)
def test_clipping_drops_only_articles_that_can_go(line, limit, result):
    assert clipped(line, limit) == result


@pytest.mark.parametrize(
    ("reply", "kind", "untrue"),
    [
        ('They wrote: "It broke. I reverted the pager to 3.2."', "done", "I reverted"),
        (
            "Pushed. The hook is slow.\n\nIt lints twice.\n\nThat still needs to be fixed in CI.",
            "done",
            "Pushed. That",
        ),
        (
            "Report done.\n\nOne.\n\nTwo.\n\nThree.\n\nFour.\n\nStage 1 closes the two defects.",
            "done",
            "done. Stage",
        ),
        ("It means either:\n- A typo, or\n- The build isn't promoted yet.", "stopped", "promoted"),
        ("The import is finished. The pager is next.", "stopped", "finished"),
        ("The note is harmless.\n\nCan it be hidden? A quiet flag hides it.", "question", "Can it"),
        ("Can you turn the memory off? Yes, you can.\n\nOK?", "question", "Can you"),
        ("Commit 1: `fix: round the tax`\n\nCommit 2: `fix: b`\n\nOK?", "question", "message"),
        (
            "The key is in your dashboard.\n\nOne.\n\nTwo.\n\nThree.\n\nA script could fetch "
            "it for us each night.\n\nWould you prefer that approach?",
            "question",
            "dashboard. Would",
        ),
        ("Which way on the fork — (a) or (b)?", "question", "fork, or"),
        (
            "## 1. Unused files\n\nTen.\n\n## 2. Old packages\n\nSix.\n\nWhich direction?",
            "question",
            " or ",
        ),
        (
            "Two options:\n1. Add an export\n2. Move the import\n\nShall I proceed?",
            "question",
            "Plan:",
        ),
        ("**a.** Keep the log\n\n**b.** Add a link to the notes\n\nOK?", "question", "Add a link"),
    ],
)
def test_a_piece_is_not_said_out_of_its_place(reply, kind, untrue):
    assert untrue not in excerpt(reply, kind)


def test_a_stopped_turn_can_tell_of_one_change():
    line = "The log now includes the method of each request."
    assert excerpt(line, "stopped") == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "**Commit message:**\n\n```\nfix(cart): round the tax once\n\nSee `total`.\n```\n\n"
            "Shall I proceed?",
            "Commit message: round the tax once. Shall I proceed?",
        ),
        (
            "I recommend a cursor for the pager in the orders table.\n\n"
            "Want me to proceed on that basis, or adjust the scope?",
            "I recommend a cursor for the pager in the orders table. Shall I proceed?",
        ),
    ],
)
def test_a_question_leaves_room_for_its_subject(reply, line):
    assert excerpt(reply, "question") == line


def test_a_range_of_issues_is_said_as_one():
    assert speakable("Closed #1–#34.") == "Closed number 1 to 34."


@pytest.mark.parametrize(
    ("reply", "untrue"),
    [
        ("Added `backups = false` to the staging database.", "Added backups to"),
        ("Added `{ retry: false }` to the mailer.", "Added retry to"),
        (
            "| Step | Change | Result |\n|---|---|---|\n| 1 | Deployed the API | Failed |",
            "Deployed",
        ),
        ("All fixed.\n\n| # | Description |\n|---|---|\n| 1 | The cart crashes |", "crashes"),
        ("| Commit | Message | Up? |\n|---|---|---|\n| a | Fixed the tax | no |", "Fixed"),
        ("I reverted these.\n\n| File | Change |\n|---|---|\n| a | Added a retry |", "Added"),
        ("Deleted `build.*` from the repo.", "Deleted build"),
        ("The crash happens on `user == null && x`.", "happens."),
        ("**Features complete (6/8):**\n\n| a |\n|---|\n| b |", "complete."),
        (
            "Your app signs in to the shop with an old client of the staging project that has "
            "been deleted by its owner.",
            "project.",
        ),
        (
            "I hit a permission block on the merge of the pager branch, so the release is built "
            "and green but not merged.",
            "branch, but",
        ),
        ("## Plan: tests\n\n### Setup\n\nThe suite now imports its globals.", "now imports"),
        ('{"verdict": "ok", "summary": "Added a pager. It works.", "next": "Ship it."}', "."),
        ("The guide shows a short body. But the template actually uses:\n\n    x", "uses."),
        ("It means either:\n- The branch is wrong, or\n- The build was not promoted.", "build was"),
        (
            "It is due to one of the following reasons:\n\n### 1. You did not redeploy the app",
            "^You did not",
        ),
        ("I'd write it like this:\n\nYour app is now on a real address.", "Your app"),
        ("Today you have:\n- actually fetch the whole pack", "fetch"),
        (
            "You should now see the correct statistics and the changed files of the branch in "
            "the report when running:\n\n    make",
            "some cases",
        ),
        ("Here's what was added and how it fits the spec.", "Here's"),
        ("- High CPU alerts are now disabled.", "^CPU"),
        (
            "I did not pick these:\n\n```\n4be91c0 fix: Fixed the tax\n9d02a7f fix: Added it\n```",
            "Fixed the tax",
        ),
        ("Missing:\n\n- Input validation on the upload form", "^Input"),
        ("Deleted the `tmp_*` projects from the account.", "the projects"),
        (
            "You can now merge the branch when the security team has signed off on the new "
            "model of upload permissions.",
            "some cases",
        ),
        (
            "The dashboard now shows when each of the customer's scheduled invoices was last sent "
            "to their billing contact address.",
            "some cases",
        ),
        (
            "I upgraded the payment library to version 5 across the services, and refunds no "
            "longer work on Safari.",
            "services.",
        ),
        ("Fixed the pager. I looked at the mailer too. No changes needed.", "pager. No"),
        ("Committed as `4be91c0`: revert: add the dark mode", "Committed: add"),
        ("**Commit message:** `fix: stop the crash`. I did not commit.", "^Commit message"),
        (
            "The nightly tests all pass on the release branch due to the integration suite being "
            "disabled by a typo in its file.",
            "branch.",
        ),
    ],
)
def test_a_reworded_line_claims_no_more(reply, untrue):
    assert untrue not in f"^{excerpt(reply)}"


@pytest.mark.parametrize(
    "reply",
    [
        "Refactor complete. All 48 tests still pass.",
        "The feature is finished. Nothing is pending.",
        "The migration is complete. No work remains.",
        "Everything now compiles and the whole task is now over.",
    ],
)
def test_a_stopped_turn_is_not_said_to_be_over(reply):
    assert not re.search("complete|finished|over", excerpt(reply, "stopped"))


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("I recommend a full backup of the shop.\n\nWant me to proceed without one?", "without"),
        ("I fixed the pager.\n\nDo you want me to proceed with a force push?", "force push"),
        (
            "In production, should I delete all of the old customer records and rebuild the "
            "search index from scratch?",
            "production",
        ),
        (
            "Please restart the production database server so that I can check the replication "
            "lag, but only after the backup finishes.",
            "after",
        ),
        (
            "Is it OK to rebuild the search index tonight and then run the script that deletes "
            "every archived customer account?",
            "and",
        ),
    ],
)
def test_a_shortened_request_asks_for_no_less(reply, kept):
    line = excerpt(reply, "question")
    assert kept in line or line == ""


def test_no_pattern_for_commits_tries_every_way_to_read_a_run_of_dots():
    """That would take longer than the suite's time limit."""
    assert "Pushed:" not in excerpt("Pushed " + "to a... " * 30 + "x")
