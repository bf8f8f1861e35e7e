"""A symbol that stands for a word is said, or its sentence is not."""

import unicodedata

import pytest

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.reading import passages
from thanos_voice.words.speakable import speakable


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("⌘K", "Command-K"),
        ("`⌘⇧P`", "Command-Shift-P"),
        ("⌥ + ⌫", "Option-Delete"),
        ("⌘↩", "Command-Enter"),
        ("⌘,", "Command-comma"),
        ("cmd+k", "Command-K"),
        ("Cmd + K", "Command-K"),
        ("<kbd>Ctrl</kbd>+<kbd>S</kbd>", "Control-S"),
        ("Ctrl-C", "Control-C"),
        ("^C", "Control-C"),
        ("Cmd+/", "Command-slash"),
        ("Cmd+.", "Command-dot"),
        ("Cmd+-", "Command-minus"),
        ("`Cmd+[`", "Command-left bracket"),
        ("Ctrl+1", "Control-1"),
        ("Alt+←", "Alt-left"),
        ("Shift+F10", "Shift-F10"),
        ("Cmd/Ctrl+Enter", "Command or Control-Enter"),
        ("Esc", "Escape"),
        ("Pressing /", "Pressing slash"),
        ("Pressing `?`", "Pressing question mark"),
        ("Pressing →", "Pressing right"),
        ("The ↑/↓ key", "The up and down key"),
    ],
)
def test_a_key_is_said_by_its_name(written, said):
    assert excerpt(f"{written} now opens the palette.") == f"{said} now opens the palette."


def test_a_shortcut_that_markdown_has_broken_is_not_said():
    assert excerpt("Ctrl+` now opens the terminal.") == ""


@pytest.mark.parametrize(
    "text",
    [
        "The shift-left checks",
        "The alt-text rule",
        "The control-plane nodes",
        "The Command-line flags",
        "Option-2 pricing",
        "The cmd folder",
    ],
)
def test_words_that_are_no_shortcut_stay(text):
    assert speakable(text) == text


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Hold ⌘, then click", "Hold Command, then click"),
        ("It redirects to `/`", "It redirects to slash"),
        ("It splits on `,` now", "It splits on comma now"),
        ("Names may not start with `-`", "Names may not start with dash"),
        ("`O(1)` instead of O(n^2)", "O of 1 instead of O of n squared"),
        ("O(n log n), not O(n*m)", "O of n log n, not O of n times m"),
        ("O(2ⁿ) or O(n!)", "O of 2 to the n or O of n factorial"),
        ("x ∉ S", "x not in S"),
        ("¬admin ∧ active", "not admin and active"),
        ("A ⊂ B", "A subset of B"),
        ("a ≢ b", "a not identical to b"),
        ("a || b", "a or b"),
        ("total -= 5", "total minus equals 5"),
        ("1 << 4", "1 shifted left by 4"),
        ("i++ in C++", "i plus plus in C plus plus"),
        ("5·10³", "5 times 10 to the power of 3"),
        ("20 ← 10", "20 from 10"),
        ("The diff ← it has the edits", "The diff, it has the edits"),
        ("client --> server", "client to server"),
        ("Coverage ↑ and latency ↓", "Coverage up and latency down"),
        ("a 13″ panel", "a 13-inch panel"),
        ('a 13" screen, 2" thick and 8′ high', "a 13-inch screen, 2 inches thick and 8 feet high"),
        ('Choose "Step 2" there', "Choose Step 2 there"),
        ("5'11\"", "5 foot 11"),
        ("4.5★", "4.5 stars"),
        ("2‰", "2 per thousand"),
    ],
)
def test_a_sign_in_prose_is_said_in_words(written, said):
    assert speakable(written) == said


def test_no_sign_that_is_struck_through_is_said_like_the_plain_one():
    signs = map(chr, range(0x2200, 0x2300))
    struck = [sign for sign in signs if unicodedata.normalize("NFD", sign)[1:] == "\u0338"]
    assert len(struck) > 30
    for sign in struck:
        plain = unicodedata.normalize("NFD", sign)[0]
        assert speakable(f"Now a {sign} 5") != speakable(f"Now a {plain} 5"), sign


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("Deployed the API to production ❌", "Deployed the API to production: not OK."),
        ("Migrated the orders table: ✗", "Migrated the orders table: not OK."),
        ("Migrated the orders table ⏳", "Migrated the orders table: not yet."),
        ("Migrated the orders table ⏭️", "Migrated the orders table: not done."),
        ("The build finished: lint ✓, tests ✗.", "The build finished: lint: OK, tests: not OK."),
        ("The deploy failed on staging ❌", "The deploy failed on staging."),
        ("The build is 🔴 on main.", "The build is red on main."),
        ("The build is now ✅.", "The build is now OK."),
        ("Added a ❌ button to close the dialog.", "Added a button to close the dialog."),
        ("Deployed the API to production ✅🚀", "Deployed the API to production."),
        ("Fixed the 🔴 critical faults.", "Fixed the critical faults."),
        ('The form now shows "❌ Wrong date".', "The form now shows Wrong date."),
    ],
)
def test_a_mark_keeps_its_meaning(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    "reply",
    [
        *(f"- {mark} Migrated the orders table" for mark in [*"❌✗✘🚫⛔🚧⏳⏸☐", "⏭️", "[ ]"]),
        "I changed the icon from ✓ to ✗ for failed rows.",
        "Failed rows now show ❌ instead of ⚠️.",
        "Lint ✅ tests ❌ build ✅",
        "Die Datenbank wurde für alle Kunden migriert ❌",
    ],
)
def test_a_sentence_that_is_untrue_without_its_mark_is_no_excerpt(reply):
    assert excerpt(reply) == ""


def test_a_checklist_is_read_with_what_is_not_done():
    reply = (
        "- [x] Add the index\n- [ ] Drop the column\n- ❌ Windows build\n- ⏳ Waiting for review"
    )
    assert passages("", reply) == [
        "Add the index. Not yet: Drop the column. Not OK: Windows build. Waiting for review."
    ]
