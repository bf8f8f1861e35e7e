"""What a reply's lists, line breaks and arrows mean is kept in its line."""

import pytest

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.speakable import speakable

FULL_LINE = "The importer now reads the rows of every sheet in the workbook"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (
            "I added it under Settings → Privacy → Microphone.",
            "under Settings, Privacy, Microphone",
        ),
        ("Click **Review deployments → release → Approve**.", "deployments, release, Approve"),
        ("Now go to the repo Settings -> Pages.", "Settings, Pages"),
        ("The switch is in repo Settings → Branches.", "Settings, Branches"),
        ("I renamed Settings → Preferences.", "Settings to Preferences"),
        ("I changed the label Open Folder → Open Project.", "Folder to Open Project"),
        ("It is now under 5s → 2s.", "5s to 2s"),
    ],
)
def test_an_arrow_between_menus_is_a_pause(written, said):
    assert said in speakable(written)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (f"{FULL_LINE}\n**Changes:**", "workbook. Changes"),
        (f"{FULL_LINE} (xlsx)\nRun it on the samples.", "xlsx. Run it"),
        (f"{FULL_LINE} from\nSettings and from disk.", "from Settings and"),
        (f"{FULL_LINE} that\nExcel writes.", "that Excel writes"),
        (f"{FULL_LINE} and then starts\nDocker for them.", "starts Docker for"),
    ],
)
def test_a_line_without_a_full_stop_is_joined_only_to_its_own_end(lines, said):
    assert said in speakable(lines)


@pytest.mark.parametrize(
    ("items", "said"),
    [("- Redis\n- Postgres", "Redis and Postgres"), ("- Orders\n- Refunds", "orders and refunds")],
)
def test_a_name_keeps_its_capital_inside_a_line(items, said):
    assert excerpt(f"Tests now pass for:\n{items}") == f"Tests now pass for {said}."


def test_an_agent_at_work_is_not_taken_for_something_that_works():
    line = "The planning agent is working in the background."
    assert excerpt(line, "stopped") == line
    assert excerpt("The whole importer is working.", "stopped") == ""


def test_a_file_that_was_written_needs_no_path():
    reply = "The pager spec is written and self-reviewed at:\n\n```\ndocs/pager.md\n```"
    assert excerpt(reply) == "The pager spec is written and self-reviewed."


def test_a_quoted_label_in_brackets_is_no_aside():
    assert "merged" in excerpt('The list now shows "(merged)" beside old branches.')


def test_a_clean_working_tree_is_no_claim_that_something_works():
    assert "working tree is clean" in excerpt(
        "Nothing to commit: the working tree is clean.", "stopped"
    )
