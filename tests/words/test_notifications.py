import json

import pytest

from thanos_voice.hosts.adapters import translate
from thanos_voice.words.excerpt import summary
from thanos_voice.words.speakable import speakable


def said(text, kind="done"):
    payload = json.dumps({"name": "backup", "text": text}).encode()
    return summary(translate("notify", {}, payload, False), kind)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Copied 340 files", "Copied 340 files"),
        ("**Build** passed.", "Build passed."),
        ("expected: <5> but was: <7>", "expected: 5 but was: 7"),
        ("Deployed v1.2.3 to <staging>", "Deployed v1.2.3 to staging"),
        ("Build <b>passed</b>", "Build passed"),
        ("Delete *.tmp in the cache?", "Delete tmp files in the cache?"),
        ("Delete the logs in /var/cache?", "Delete the logs in, left out?"),
        ("Build failed, see https://ci.example.com/12", "Build failed"),
        ("Removed *.tar.gz", "Removed tar.gz"),
        ("Results:\n  * tests ok\n  * lint failed", "Results. tests ok. lint failed"),
        ("Build done <br> Tests pass", "Build done Tests pass"),
        ("Deployed to https://shop.example.com", "Deployed"),
    ],
)
def test_a_scripts_text_keeps_its_facts(text, line):
    assert said(text) == line


def test_no_warning_is_told_of_where_there_was_none():
    news = "The nightly backup of the production database has finished after forty five minutes."
    assert "There was" not in said(f"{news} Error: none. Warning: none.")


def test_stars_are_no_emphasis():
    assert "34" not in said("Removing *.tmp freed 3*4 GB")


@pytest.mark.parametrize(
    ("news", "fact"),
    [
        ("Backup done. Copied 340 files in 12 minutes from the main server to the store.", "340"),
        ("Build finished. Tests failed with 14 errors, and the deploy was cancelled.", "failed"),
    ],
)
def test_a_long_text_keeps_its_news_and_tells_of_its_warning(news, fact):
    line = said(f"{news} WARNING: 3 files could not be read.")
    assert fact in line and "warning" in line.lower()


LOG = "Backup done\nCopied 340 files in 12 minutes from the main server to the cold store"


@pytest.mark.parametrize(
    ("last", "word"),
    [
        ("Error: 3 files could not be read", "error"),
        ("[ERROR] 3 files could not be read", "error"),
        ("[WARN] 3 files could not be read", "warn"),
        ("fatal: could not push the index", "error"),
        ("Errors: 3", "error"),
        ("rsync error: disk full", "error"),
        ("error: No such file", "error"),
        ("Warning: zero files were copied", "warning"),
        ("warning: the disk is slow\nerror: 3 files could not be read", "error"),
    ],
)
def test_a_logs_trouble_is_told_beside_its_news(last, word):
    line = said(f"{LOG}\n{last}")
    assert word in line.lower()


@pytest.mark.parametrize(
    "last",
    [
        "Errors: 0",
        "No errors: all is well",
        "[INFO] Finished",
        "Errors: no errors",
        "errors: No known data errors",
        "Error: null",
        "error: false",
        "Errors: []",
        "Errors: -\nTook 3 s",
        "Errors: n/a",
        "Errors:",
        "Warnings: no",
        "Warnings: off",
        "Validation error: 2.1%",
        "Error: no error",
        "Error: Success",
        "Errors: nothing to report",
        "Max errors: 10",
    ],
)
def test_a_clean_log_tells_of_no_trouble(last):
    assert "There was" not in said(f"{LOG}\n{last}")


PROGRESS = "".join(f"Copied folder {number} to the cold store.\n" for number in range(60))


@pytest.mark.parametrize("before", range(0, len(PROGRESS), 400))
@pytest.mark.parametrize(
    ("middle", "word"),
    [
        ("Error: the disk is full", "error"),
        ("error: pathspec 'main' did not match any files", "error"),
        ("Error:\u00a0the  disk is full", "error"),
        ("  [WARN] the disk is slow", "warning"),
        (f"warning: the disk is slow\n{PROGRESS}fatal: the disk is full", "error"),
        (f"{PROGRESS.replace(chr(10), ' ')}Error: the disk is full, {'so ' * 900}", "error"),
    ],
    ids=["error", "quoted", "odd spaces", "warning", "both", "one long line"],
)
def test_trouble_in_the_middle_of_a_long_log_outlasts_the_cut(before, middle, word):
    assert word in said(f"{LOG}\n{PROGRESS[:before]}\n{middle}\n{PROGRESS}").lower()


def test_a_failure_with_no_other_excerpt_is_told_by_its_error():
    assert said(f"{LOG}\n{PROGRESS[:1200]}\nErrors: 3", "failed") == "Errors: 3."


@pytest.mark.parametrize(
    ("kind", "last", "note"),
    [
        ("question", "Deploy to production anyway?", " There was an error."),
        ("failed", "The upload failed because the bucket is full.", ""),
    ],
)
def test_an_error_that_is_cut_does_not_take_the_place_of_the_ending(kind, last, note):
    error = "Error: cannot connect to the Docker daemon. Is the docker daemon running?"
    assert said(f"{LOG}\n{PROGRESS}{error}\n{PROGRESS}\n{last}", kind).endswith(last + note)


@pytest.mark.parametrize("before", [0, 800, 2000])
@pytest.mark.parametrize("kind", ["done", "failed"])
def test_an_error_is_not_said_without_the_line_that_tells_of_its_secret(before, kind):
    error = "Trying the database password from the vault.\nError: the server rejected hunter2"
    assert "hunter" not in said(f"{LOG}\n{PROGRESS[:before]}\n{error}\n{PROGRESS}", kind)


@pytest.mark.parametrize(
    "first",
    [
        "All 40 tests passed.",
        "40 tests passed, 0 failed.",
        "40 tests passed and none failed.",
        "Tests run: 40, Failures: 0, Errors: 0, Skipped: 0",
        "Lint finished without errors.",
        "Failover check passed.",
    ],
)
def test_good_news_from_a_failed_script_does_not_hide_its_error(first):
    line = said(f"{first}\n{PROGRESS}Error: the disk is full\n{PROGRESS}", "failed")
    assert line.endswith("There was an error.")


def test_a_long_clean_log_gains_no_trouble():
    assert "There was" not in said(f"{LOG}\n{PROGRESS}Errors: 0\n{PROGRESS}")


def test_trouble_does_not_take_the_place_of_the_question():
    asked = "Do you want to drop the customers table and rebuild it from last night's backup?"
    assert said(f"Error: the lock file is stale. {asked}", "question").startswith(asked)


def test_a_logs_line_is_not_joined_to_the_one_above():
    assert said("Copied files\nerror: no room") == "Copied files. error: no room"
    assert said("There were no\nerrors: all good") == "There were no errors: all good"


@pytest.mark.parametrize("text", ["The new password is <marigold>", "Rotated to marigold*42!"])
def test_a_secret_is_left_out(text):
    assert "marigold" not in said(text)


def test_a_number_in_angle_brackets_is_no_comparison_in_a_reply_either():
    assert speakable("It expected <5> but was <7>.") == "It expected 5 but was 7."
