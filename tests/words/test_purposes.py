"""What a listener is asked to allow is said whole, or marked as having more to it."""

import pytest

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.purposes import request_detail


@pytest.mark.parametrize(
    ("description", "detail"),
    [
        ("Run the migration", "to run the migration"),
        ("Running the unit tests.", "to run the unit tests"),
        ("Deletes old logs", "to delete old logs"),
        ("Edit src/app/main.py", "to edit main.py"),
        (
            "Check the status. Then delete the bucket.",
            "to check the status; then delete the bucket",
        ),
        (
            "Check git status and show recent commits on the current feature branch",
            "to check git status and show recent commits on the current feature branch",
        ),
        ("Run tests (this wipes the dev database)", "to run tests, this wipes the dev database"),
        ("Reset the database — production", "to reset the database, production"),
        (
            "Install the dependencies and then rebuild every native module from source",
            "to install the dependencies and then rebuild every native module from source",
        ),
        (
            "Stage the changes, commit them with a message, tag the release and force push to main",
            "to stage the changes, commit them with a message, and more",
        ),
        (
            "Fetch the latest changes from origin and check the branch, then delete all branches",
            "to fetch the latest changes from origin and check the branch, and more",
        ),
        ("Run the whole suite of tests on the staging cluster now, but the data will be lost", ""),
        ("Delete everything in ~", ""),
        ("Delete all files in / and start again", ""),
        ("Wipe .", ""),
        ("Remove /etc/nginx/sites-enabled/default", ""),
        ("Removing ../shared/data", ""),
        ("Delete ~/.ssh", ""),
        ("Stop the server and delete /var/lib/postgresql/data", ""),
        ("Remove the /health endpoint", "to remove the health endpoint"),
        ("Read the removed lines in ~/notes.txt", "to read the removed lines in notes.txt"),
        ("Delete src/old/main.py", "to delete main.py"),
        ("Remove ./build/main.o", "to remove main.o"),
        ("Read /etc/nginx/nginx.conf", "to read nginx.conf"),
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


@pytest.mark.parametrize(
    ("question", "line"),
    [
        (
            "Should I delete the old branches (including unmerged ones)?",
            "Should I delete the old branches, including unmerged ones?",
        ),
        (
            "Should I run the migration (on production)?",
            "Should I run the migration, on production?",
        ),
        ("Should I run the migration (it takes a minute)?", "Should I run the migration?"),
        (
            "Should I fetch the latest changes from origin and check the branch, then delete the "
            "old local feature branches?",
            "Should I fetch the latest changes from origin and check the branch, and more?",
        ),
        (
            "Want me to run the linter, run the unit tests, build the new image and publish it to "
            "the registry?",
            "Want me to run the linter, run the unit tests, and more?",
        ),
    ],
)
def test_an_offer_hides_no_step(question, line):
    assert excerpt(question, "question") == line


@pytest.mark.parametrize(
    ("description", "detail"),
    [
        ("Post the review to the pull request", "to post the review to the pull request"),
        ("Force-pushing the branch", "to force-push the branch"),
        ("Auto-fix the lint errors", "to auto-fix the lint errors"),
        ("Post-merge checks", ""),
        ("Re-entrant lock test", ""),
    ],
)
def test_a_verb_may_have_a_prefix(description, detail):
    assert request_detail(description) == detail
