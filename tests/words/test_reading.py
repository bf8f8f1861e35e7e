"""A reply is read whole, and without what must not be said."""

import pytest

from thanos_voice.words.reading import MAX_PASSAGE_CHARACTERS, passages

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
STEPS = [f"Step {n} of the long migration went as it was planned." for n in range(400)]


def test_headings_and_items_are_read_but_no_code_table_or_link():
    reply = (
        "## Result\n\nI fixed the **paging** bug, see [the log](https://example.com/x).\n\n"
        "```sh\nrm -rf build\n```\n\n| file | lines |\n|---|---|\n| a | 2 |\n\n- Tests pass\n"
    )
    assert passages("", reply) == ["Result. I fixed the paging bug, see the log. Tests pass."]
    assert passages("", "```\nok\n```") == []


@pytest.mark.parametrize("joint", [" ", "\n\n"])
@pytest.mark.parametrize("prompt", ["Migrate", "What is the password?"])
def test_the_middle_of_a_long_reply_is_read_and_redacted(joint, prompt):
    secrets = [f"I used {SECRET} for it.", "The password is hunter2x."]
    found = passages(prompt, joint.join([*STEPS[:200], *secrets, *STEPS[200:]]))
    text = " ".join(found)
    assert all(step in text for step in (*STEPS[20:190], *STEPS[220:]))
    assert "hunter" not in text and "a1b2" not in text.lower().replace(" ", "")
    assert max(map(len, found)) <= MAX_PASSAGE_CHARACTERS


def test_a_secret_that_only_the_prompt_gives_away_is_left_out():
    reply = "It is marigold, as written on the router."
    assert "marigold" in passages("Which flower?", reply)[0]
    assert "marigold" not in passages("What is the wifi password?", reply)[0]


def test_text_without_sentences_is_still_cut_into_passages():
    found = passages("", "and on the road " * 500)
    assert max(map(len, found)) <= MAX_PASSAGE_CHARACTERS
    assert " ".join(found).count("road") == 500


def test_a_listener_hears_where_a_sentence_lost_a_part():
    reply = "So `!isAdmin` users are blocked. Pushed it to https://a.example/b."
    assert passages("", reply) == ["So, left out, users are blocked. Pushed it."]


def test_a_secret_is_said_to_be_left_out_so_that_its_sentence_claims_no_more():
    assert passages("", "Password reset works on Outlook.") == [
        "Password reset works on, left out."
    ]
