import pytest

from thanos_voice.words.topics import topic_of


@pytest.mark.parametrize(
    ("prompt", "reply", "topic"),
    [
        ("Implement paging for the orders endpoint", "Paging is in. All tests pass.", "code"),
        ("fix the crash on start", "Fixed. The 40 tests pass.", "code"),
        ("", "Refactored the parser into two functions.", "code"),
        ("Write tests for the parser", "Added twelve cases.", "tests"),
        ("fix the flaky test", "It now waits for the socket.", "tests"),
        ("run the tests", "All tests pass.", "tests"),
        ("Delete the old tests", "Removed three files.", "deletion"),
        ("get rid of the unused helpers", "They are gone.", "deletion"),
        ("DEPLOY TO STAGING", "It is live.", "deployment"),
        ("go ahead", "Published 2.1 to production.", "deployment"),
        ("Update the README", "Reworded the introduction.", "writing"),
        ("draft a blog post about the new cache", "Here it is.", "writing"),
        ("Don’t delete anything, just refactor it", "Done.", "code"),
        ("what time is it in Lisbon?", "Half past three.", None),
        ("thanks", "All tests pass.", None),
        ("show the latest contest", "The protest page is attested.", None),
        ("修复这个问题", "已完成。", None),
        ("", "", None),
    ],
)
def test_topic(prompt, reply, topic):
    assert topic_of(prompt, reply) == topic


def test_only_the_openings_are_read():
    pasted_log = "lorem ipsum " * 100 + "deploy release publish " * 500_000
    assert topic_of(f"Delete this: {pasted_log}", pasted_log) == "deletion"
