from typing import get_args

import pytest

from thanos_voice.news import Kind
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.lines import count_names
from thanos_voice.words.speakable import spoken
from thanos_voice.words.statements import is_question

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
            "The job was crashing on blank rows. I changed the parser to skip them.",
        ),
        ("Upgraded Django to version five. Want me to push?", "Upgraded Django to version five."),
        ("All green. The export works now.", "All green. The export works now."),
        (
            "I rewrote the scheduler around a heap, which makes every insertion logarithmic and "
            "brings the nightly run down to four minutes.",
            "I rewrote the scheduler around a heap, which makes every insertion logarithmic.",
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
        (f"{LONG}, and it timed out in Asia.", "timed out"),
        (f"{LONG}; it made things worse.", "worse"),
        (f"{LONG}, then changed it back.", "back"),
        (
            "I deleted the rows in the orders table of the production database for people who "
            "had opted out.",
            "opted out",
        ),
        ("The balance is ($250).", "250"),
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


def test_a_sentence_with_no_place_to_stop_is_not_used():
    assert excerpt("Updated " + "alpha beta " * 30) == ""


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("All 31 tests pass. I added a retry to the mailer.", "I added a retry to the mailer."),
        ("Lint is clean. The menu now closes on Escape.", "The menu now closes on Escape."),
        (
            "All done. Here's a summary:\n\n- **`mailer.py`** — Added a retry for refused mail",
            "Added a retry for refused mail.",
        ),
        (
            "Build passes. I added a listener to the player that pauses every track and saves "
            "its place if the window is not in view.",
            "I added a listener to the player.",
        ),
        (
            "I added `--dry-run` to the import command.",
            "I added dry-run flag to the import command.",
        ),
        ("No branch named `old/cart/v1` exists here.", "No branch named old cart v1 exists here."),
        (
            "I fixed the login bug, and all 12 tests pass.\n\nThe change is in `src/auth.py`.",
            "I fixed the login bug, and all 12 tests pass.",
        ),
        ("I pushed the `feature/cart` branch.", "I pushed the feature cart branch."),
        ("The branch is 2 ahead of `origin/main`.", "The branch is 2 ahead of origin/main."),
        (
            "Committed as `3f9a1bc fix(cart): round the tax once`.",
            "Committed: round the tax once.",
        ),
        ("Committed. All hooks passed.", "Committed. All hooks passed."),
        ("Now the script:\n1. Builds the image once", "Now the script builds the image once."),
        ("Fixed as part of #2 in PR #7.", "Fixed as part of number 2 in PR 7."),
        ("Changed the return type from error to `(Row, error)`.", "Changed the return type."),
        ("Pushed. All green.", "Pushed. All green."),
        (
            "Here's a post for the launch:\n\nI built a tool that doubles your sales.",
            "Here's a post for the launch.",
        ),
    ],
)
def test_the_change_is_told_and_nothing_twice(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    "reply",
    [
        "Ah, I see the issue.",
        "Now I have the full picture. Let me explain.",
        "You're absolutely right. I apologize for the mistake.",
        "Now on any full page load:\n\n```js\nreset()\n```",
        "Now, if you run:\n\n```sh\nmake\n```",
        "The banner now reads:\n\n> Your trial has ended",
        "Where `n` is the size of the page.",
        "The fix is to remove `pager.py:40-52`.",
        "The checksum is computed by:\n1. Sorting the rows\n2. Hashing them",
        "Removed misleading `/// Random:` note.",
        "What I fixed:",
        "Removed from the plan:\n\n| a |\n|---|\n| b |",
        "The pattern now matches `<b>` and bare tags.",
        "So `!isAdmin` users are blocked.",
        "Replaced the loop with `sum(x) / n`.",
        "No request fails with `retries={}`.",
        "The default is `a ?? b`.",
        "I deleted the accounts with `active=false`.",
        "Now `count != 0` rows are skipped.",
        "Behaviour:\n- Hides the toolbar after a pause\n- Fades when idle",
        "Options:\n1. Moved the cache into Redis\n2. Removed the cache",
        "**Option A:** Moved the cache into Redis.",
        "`loadAll` calls `fetchRow` via `db_pool` and `RowMapper.mapOne`.",
        "- Empty cart → checkout hidden",
        "I made these changes:\n\n- `a.py`\n- `b.py`\n- `c.py`",
        "Changed:\n- `pager.py`\n- `mailer.py`",
        "Corrected the filter to `@shop/www`, not `@repo/www`.",
        "The plugin structure is now:\n\n```\nsrc/\n```",
        "In the current code, anyone who can reach the billing service and sign a request with a "
        "valid certificate can create an invoice.",
        "Line 9: Added an unused import.",
        "Where the time goes",
        "Use `retry(3)` instead of `retry(5)`.",
    ],
)
def test_less_than_a_whole_thought_is_not_said(reply):
    assert excerpt(reply) == ""


def test_a_clause_that_lost_its_code_is_cut_off():
    reply = "I added a guard to the route, so `!isAdmin` users are blocked."
    assert excerpt(reply) == "I added a guard to the route."


@pytest.mark.parametrize(
    "start",
    [
        "All of the old unit and integration tests for the billing service pass",
        "None of the old unit and integration tests for the billing service fails",
    ],
)
def test_a_sweeping_claim_keeps_its_bounds(start):
    line = excerpt(f"{start} on the second staging cluster.")
    assert "staging" in line or line == ""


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
        ("The build broke on line four.\n\nI looked at it twice.", "The build broke on line four."),
        ("Updated the docs. Added a test.", ""),
        (
            "You've hit your limit · resets 9pm (UTC)",
            "You've hit your limit; resets 9pm.",
        ),
        (
            "Much is fixed.\n\nRemaining issues:\n- There are still failures in the pager tests.",
            "There are still failures in the pager tests.",
        ),
        ("We made progress.\n\nNext steps:\n- If the pager tests still fail, revert it.", ""),
        (
            "You've hit your session limit · resets 3:40am · progress saved",
            "You've hit your session limit; resets 3:40am; progress saved.",
        ),
        ("Here is the state.\n\n- Two files (`failures.log`) are old, not related.", ""),
    ],
)
def test_failed(reply, line):
    assert excerpt(reply, "failed") == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("I drafted the schema. Which database should I use?",) * 2,
        (
            "Should I keep the old endpoint?\n\n1. Keep\n2. Drop\n\nWhich do you prefer?",
            "Should I keep the old endpoint?",
        ),
        ("The server is up. Please sign in there.",) * 2,
        ("准备好了。要部署到生产环境吗？", "准备好了。 要部署到生产环境吗？"),
        ("I drafted the schema. It has two tables.", ""),
        (
            "Should I ship the small patch first? Or tackle the full design now?",
            "Should I ship the small patch first, or tackle the full design now?",
        ),
        (
            "Two options:\n\n1. **Redis** — fast\n2. **SQLite** — simple\n\nWhich do you prefer?",
            "Which do you prefer: Redis or SQLite?",
        ),
        (
            "**A) Keep the flag** — safe\n\n**B) Drop the flag** — tidy\n\nWhat's your call?",
            "What's your call: Keep the flag or Drop the flag?",
        ),
        (
            "Would you like me to:\n1. Revert the upgrade\n2. Pin the driver",
            "Should I revert the upgrade, or pin the driver?",
        ),
        (
            "The migration drops the orders table. Shall I proceed?",
            "The migration drops the orders table. Shall I proceed?",
        ),
        (
            "Would you like me to delete the stale preview builds, or would you rather look "
            "through them yourself before anything goes?",
            "Want me to delete the stale preview builds, or something else?",
        ),
        (
            "Reload the page and paste the console output.",
            "Reload the page and paste the console output.",
        ),
        ("Good point. Which approach?", ""),
        (
            "Next:\n1. Tag the release\n2. Publish the wheel\n\nShall I proceed?",
            "Plan: tag the release, publish the wheel. Shall I proceed?",
        ),
        (
            "Standing by for your decision on dropping the pager. The results are in the log.",
            "Standing by for your decision on dropping the pager.",
        ),
        (
            "Standing by for your verdict on dropping the pager. The results are in the log.",
            "Standing by for your verdict on dropping the pager.",
        ),
    ],
)
def test_question(reply, line):
    assert excerpt(reply, "question") == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "Committed. Hooks passed.\n\n```\n4be91c0 fix(cart): round the tax once per order\n```",
            "Committed: round the tax once per order.",
        ),
        ("Committed. The one before was:\n\n```\n4be91c0 fix: drop the cart\n```", "Committed."),
        ("Both invoices are up:\n\n| a |\n|---|\n| b |", "Both invoices are up."),
        ("## Release 2.4 complete\n\n| a |\n|---|\n| b |", "Release 2.4 complete."),
        (
            "That's a really sound plan. I recommend one queue for each tenant.",
            "I recommend one queue for each tenant.",
        ),
        (
            "The fix is simple: the importer skips blank rows.",
            "The fix: the importer skips blank rows.",
        ),
        (
            "The error occurs because the nightly export opens the ledger before the bank has "
            "closed its day.",
            "The cause: the nightly export opens the ledger before the bank has closed its day.",
        ),
        ("I removed the `n % 2 == 0` check from the pager.", "I removed the check from the pager."),
        ('The status now accepts `"paused"` too.', "The status now accepts paused too."),
        (
            "I wrote a guide for new tenants that covers:\n\n| a |\n|---|\n| b |",
            "I wrote a guide for new tenants.",
        ),
        (
            "The uploader now politely waits for the lock on the shared volume before writing "
            "its first chunk of data.",
            "The uploader now politely waits for the lock on the shared volume.",
        ),
        (
            "I restored the striped rows in the orders table, while still keeping the frozen "
            "columns solid on every screen.",
            "I restored the striped rows in the orders table.",
        ),
        (
            "The installer is not in this repository. But we can report the crash to its makers.",
            "The installer is not in this repository.",
        ),
        ("Build 成功。\n\n- 把匯出的預設格式改成 CSV 檔案。", "把匯出的預設格式改成 CSV 檔案。"),
    ],
)
def test_the_point_is_found(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("Committed and pushed as `4be91c0`: fix(cart): round the tax", "Pushed: round the tax."),
        ("Committed to `push-retry`: fix: round the tax", "Committed: round the tax."),
        (
            "Committed with message:\n\n```\nfeat: add a pager\n\nIt has ten rows.\n```",
            "Committed: add a pager.",
        ),
        ('Created commit **4be91c0**: "docs: explain refunds"', "Committed: explain refunds."),
        (
            "Two commits:\n\n1. **`4be91c0`** — Remove the pager\n2. **`9d02a7f`** — Add search",
            "Two commits: remove the pager and add search.",
        ),
        ("Opened PR 12: fix(cart): round the tax once", "Opened PR 12: round the tax once."),
    ],
)
def test_a_commit_is_told_by_its_own_subject(reply, line):
    assert excerpt(reply) == line


def test_a_line_that_tells_little_is_joined_by_its_item():
    line = excerpt("Both bugs are fixed:\n\n- Added a timeout to the mail sender")
    assert line.startswith("Both bugs are fixed") and line.endswith("a timeout to the mail sender.")


def test_another_commits_subject_is_not_claimed():
    assert "Committed:" not in excerpt("Committed. The hook refused the next, fix: drop the cart")


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ('I added a pager.\n\n::git-commit{cwd="/srv/shop"}', "I added a pager."),
        (
            "Raised the upload limit from `200 * 2**20` (200 MB) to `2**30` (1 GB).",
            "Raised the upload limit from 200 MB to 1 GB.",
        ),
        (
            "I removed the name label and changed the hint to:\n\n```\nYour name\n```",
            "I removed the name label.",
        ),
        ("Reverted `4be91c0` and pushed the branch.", "Reverted a change and pushed the branch."),
        ("I dropped the old `a ?? b` expression.", "I dropped the old expression."),
        ("I asked you to pick option (a) or (b).", "I asked you to pick option A or B."),
        ("The pager → now keeps its place.", "The pager: now keeps its place."),
        ("Root cause: version mismatch in the mailer.",) * 2,
        ("I moved the images to CloudFront.", "I moved the images to CloudFront."),
        ("I wrote the plan to `docs/2026-03-04-refunds.md`.", "I wrote the plan to refunds.md."),
    ],
)
def test_names_are_kept_and_markup_is_not(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (
            "Hid the toolbar over the reading pane of the book viewer when the pointer has left "
            "the page for a while.",
            "when",
        ),
        (
            "The importer stops when there is no ledger in the folder of the month but a draft of "
            "it exists somewhere.",
            "draft",
        ),
    ],
)
def test_a_condition_stays_with_its_claim(reply, kept):
    line = excerpt(reply)
    assert kept in line or line == ""


@pytest.mark.parametrize(
    "reply",
    [
        "The job stops only when:\n- The database is deleted",
        "Fixed the script to call `/v2/orders` instead of `/v1/orders`.",
        "The draft now points to `4be91c0aa1`.",
        "After: the cache is cleared on every save.",
        "What was fixed in the importer:",
        "This reworked version:\n\n```py\nx = 1\n```",
        "更新摘要：",
        "All fixed entries related to the billing export, the mailer, the parser, the pager, and "
        "the importer mention their ticket.",
    ],
)
def test_a_caption_or_a_stub_is_not_said(reply):
    assert excerpt(reply) == ""


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (f"No export test fails. However, {'very ' * 20}many were skipped.", "skipped"),
        (
            "The slow and flaky integration tests in billing.py are passing again after a long and "
            "careful rewrite.",
            "billing",
        ),
        (
            "The toolbar over the reading pane of the book viewer hides 600ms after the pointer "
            "has left the page.",
            "after",
        ),
        (
            "The export now works.\n\n- It skips blank rows\n\nHowever, four import tests fail.",
            "fail",
        ),
    ],
)
def test_a_shorter_line_claims_no_more(reply, kept):
    line = excerpt(reply)
    assert kept in line or line == ""


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "Should `closed_at` be:\n\nA) The last save\nB) The logout",
            "Should closed at be the last save, or the logout?",
        ),
        (
            "Could you:\n1. Open the admin page\n2. Copy the error",
            "Could you open the admin page, and more?",
        ),
        (
            "Can you run this in your terminal:\n\n```sh\nmake\n```",
            "Can you run this in your terminal?",
        ),
        (
            "Two options:\n\n1. **Redis** — fast\n2. **SQLite** — simple\n\nBoth are cheap.\n\n"
            "Which do you prefer?",
            "Which do you prefer: Redis or SQLite?",
        ),
        (
            "Next:\n1. Tag the release\n2. Publish the wheel\n\nProceed?",
            "Plan: tag the release, publish the wheel. Proceed?",
        ),
        (
            "## Section 2: Refund rules\n\n| a |\n|---|\n| b |\n\nDoes this look right?",
            "Section 2: Refund rules. Does this look right?",
        ),
        (
            "The pager drops rows.\n\nI recommend a cursor for the pager.\n\nIt is small.\n\n"
            "Shall I go ahead?",
            "I recommend a cursor for the pager. Shall I go ahead?",
        ),
        (
            "Would you like to:\n1. Roll back the release?\n2. Patch the pager?",
            "Would you like to roll back the release, or patch the pager?",
        ),
        (
            "Are you looking for:\n\n1. Help with the pager\n2. Something else?",
            "Are you looking for help with the pager, or something else?",
        ),
        (
            "Would you like me to continue with:\n- The basket page?\n- The search page?",
            "Should I continue with the basket page, or the search page?",
        ),
        (
            "Would contain:\n- The pager\n- The mailer\n\nWant to:\n- Split the pager\n- Keep it",
            "Want to split the pager, or keep it?",
        ),
    ],
)
def test_a_question_gets_its_options_or_its_subject(reply, line):
    assert excerpt(reply, "question") == line


@pytest.mark.parametrize("kind", get_args(Kind))
def test_news_of_every_kind_can_have_an_excerpt(kind):
    assert excerpt("The mailer cannot reach its server.", kind) == (
        "The mailer cannot reach its server."
    )


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "I added three commands:\n\n- **export** — writes a CSV file\n"
            "- **import** — reads one\n- **verify** — compares both",
            "I added three commands: export, import and verify.",
        ),
        (
            "There are two approaches:\n\n1. **Polling** — simple\n2. **Webhooks** — instant",
            "There are two approaches: polling or webhooks.",
        ),
        (
            "- Added two commands:\n  - **export**\n  - **import**\n- Tidied up",
            "Added two commands: export and import.",
        ),
        (
            "Two fixes:\n\n### Blank rows\n\nThey are skipped.\n\n### Slow search\n\nIt is fast.",
            "Two fixes: blank rows and slow search.",
        ),
        (
            "## Next steps\n\n1. Deploy the service\n2. Rotate the keys",
            "Next steps: deploy the service and rotate the keys.",
        ),
    ],
)
def test_a_caption_is_said_with_its_list(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "I've updated the `loadOrders` function in `order_store.py` to skip cancelled rows "
            "from the nightly export file.",
            "I've updated the load orders function to skip cancelled rows from the nightly "
            "export file.",
        ),
        (
            "**The webhook secret is stale**, and so every delivery since the rotation on Monday "
            "morning was turned away by `verify(sig) == 0`.",
            "The webhook secret is stale.",
        ),
        (
            "**The migration is safe** as long as nobody writes to the orders table during the "
            "long copy of its rows to the new one.",
            "The migration is safe as long as nobody writes to the orders table.",
        ),
        (
            "Committed as `abc1234` `Add retries to the uploader`",
            "Committed: Add retries to the uploader.",
        ),
    ],
)
def test_a_sentence_is_trimmed_to_its_point(reply, line):
    assert excerpt(reply) == line


def test_a_question_at_the_end_of_a_long_reply_is_found():
    reply = "The importer reads a row. " * 400 + "\n\nShould I drop the old orders table?"
    assert excerpt(reply, "question").endswith("Should I drop the old orders table?")


def test_a_proposal_stands_in_for_a_question_that_is_too_long():
    reply = (
        "The pager drops rows. I recommend a cursor for the pager.\n\nWould it be fine with you "
        "and the rest of the team that looks after billing if that were what happens next week?"
    )
    assert excerpt(reply, "question") == "I recommend a cursor for the pager."


@pytest.mark.parametrize(
    ("reply", "untrue"),
    [
        ("Which of these have you tested?\n\n- Refunds\n- Exports", " or "),
        ("Can you `ls /srv/shop/backups` on the server?", "ls backups"),
        (
            "Hello.\n\nOne.\n\nTwo.\n\nThe mailer sends through the new queue.\n\nThree.\n\nFour."
            "\n\nWould it be fine with you and the rest of the team that looks after billing if "
            "that were what happens next week?",
            "mailer",
        ),
        ("A. Refunds\n\nB. Exports\n\nWhich ones do you want in the guide?", " or "),
        ("## Does the cache slow the mailer?\n\nIt is read once.\n\nOK?", "slow the mailer"),
        ("Should I:\n1. Commit the essay\n2. Push something else", "push do"),
    ],
)
def test_a_question_does_not_become_another(reply, untrue):
    assert untrue not in excerpt(reply, "question")


def test_reasons_are_not_offered_as_options():
    reply = "I recommend Option A because:\n- Restarts are rare\n- Disks are cheap\n\nWhich one?"
    assert " or " not in excerpt(reply, "question")


def test_names_are_counted_beside_a_very_long_word():
    # A search that began again at each of its letters would run for hours.
    assert count_names(f"{'测试' * 500_000} in parseDate", "in parse date") == 1


@pytest.mark.parametrize("mark", "?:,(")
def test_no_pattern_starts_afresh_at_each_mark_of_a_long_run(mark):
    """Quadratic work on this much text would run into the suite's time limit."""
    run = mark * 500_000
    assert spoken(f"Fixed it {run}again").split()[:2] in (
        ["Fixed", "it,"],
        ["Fixed", f"it{mark}again"],
    )
    assert not is_question(f"{run}again")
