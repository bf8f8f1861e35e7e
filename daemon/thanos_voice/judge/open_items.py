"""Work that a checklist, a table or a count shows to be open, whatever the prose says."""

from collections.abc import Iterator

from thanos_voice.judge.text import FIGURE_IS_DOWN, without_code
from thanos_voice.words.marks import CROSSES, STATUS_TAG, STOPS, WAITS, with_marks_as_words
from thanos_voice.words.patterns import cue, deferred, text_before

MAX_LINE_CHARACTERS = 400

_MARK = f"[{CROSSES}{STOPS}{WAITS}🚧]|{STATUS_TAG}"
_STATE = (
    r"(?:fail(?:ed|ing)?|error|to ?do|wip|pending|blocked|partial|in progress|timed out"
    r"|not (?:started|done|yet))"
)
_BULLET = r"\A[ \t]{0,12}(?:(?:[-+*•]|\d{1,2}[.)]) )?"
_BOX = deferred(rf"{_BULLET}(?:\[ \] |[☐⬜])")
_MARKED = deferred(rf"{_MARK}|(?:: |\w )🔴\W*\Z|\.\.\. ?FAIL|{_BULLET}TODO: ")
_LABELLED = cue(rf"{_BULLET}[^:]{{1,40}}:\W{{1,8}}{_STATE}\W*\Z")
# The weights judge these: such a line is as often a drawback, or the state before a fix.
_OPENS_WITH_CROSS = deferred(r"\A[^\w✅]*(?:\d{1,2}[.)]\W*)?❌")
_MEANT_TO_FAIL = cue(
    r"\A\W*(?:before|old|previously|was|invalid|wrong|bad|without the fix)\b"
    r"|\b(?:expected|correctly)\b|→\W{0,4}4\d\d\b|❌ (?:→ ✅|0 |none\b)"
)
_STATUS_TITLE = cue(
    r"\W*(?:\w+ )?(?:status|result|outcome|progress|done|fixed|migrated|converted|deployed"
    r"|implemented|published|passed)\W*"
)
_OPEN_CELL = cue(rf"{_MARK}|🔴|\A\W*{_STATE}\b")
_TO_ZERO = cue(r" (?:to|(?:from|by) [^.\n]{1,13}\bto) [$~]?0(?!\.?\d)")
_FAULTS_ARE_LEFT = cue(
    r"\b(?:errors|failures) (?:are now )?down (?:from \d+ )?to [1-9]"
    r"|\bdown (?:from \d+ )?to [1-9]\d* (?:\w+ )?(?:errors|failures|failing)\b"
)
_FINDS_A_CAUSE = cue(r"\b(?:narrow|track|trac|pinn|boil)(?:ed|ing|s)\b[^.\n]*\Z")
_BETTER_WHEN_DOWN = cue(
    r"\b(?:latency|times?|duration|size|usage|use|memory|bundle|costs?|error rate)"
    r"(?: (?:on|of|for) the \w+(?: \w+)?)? \Z"
)


def has_open_items(reply: str) -> bool:
    text = without_code(reply)
    if "down " in text.lower() and _falls_short(text):
        return True
    if text.isascii() and not any(sign in text for sign in ("[", ":", "|", "FAIL")):
        return False
    lines = [line[:MAX_LINE_CHARACTERS] for line in text.splitlines()]
    return any(map(_is_open, filter(None, lines))) or any(
        map(_OPEN_CELL.search, _status_cells(lines))
    )


def _falls_short(text: str) -> bool:
    """As in "down to 3 failing tests" and "Accuracy is down by 20%", but not of a latency."""
    counts = _FAULTS_ARE_LEFT.finditer(text)
    if not all(_FINDS_A_CAUSE.search(text_before(count, 50)) for count in counts):
        return True
    return not all(
        _TO_ZERO.match(text, fall.end()) or _BETTER_WHEN_DOWN.search(text_before(fall, 50))
        for fall in FIGURE_IS_DOWN.finditer(text)
    )


def _is_open(line: str) -> bool:
    if _BOX.match(line):
        return True
    if line.lstrip().startswith(("|", ">")) or _OPENS_WITH_CROSS.match(line):
        return False
    is_marked = _MARKED.search(with_marks_as_words(line)) or _LABELLED.match(line)
    return bool(is_marked) and not _MEANT_TO_FAIL.search(line)


def _status_cells(lines: list[str]) -> Iterator[str]:
    """In any other column, a cross compares things."""
    columns: list[int] | None = None
    for line in lines:
        cells = line.strip().split("|")
        if len(cells) < 3:
            columns = None
        elif columns is None:
            titles = () if "input" in line.lower() else enumerate(cells)  # Some are meant to fail.
            columns = [at for at, title in titles if _STATUS_TITLE.fullmatch(title)]
        elif not _MEANT_TO_FAIL.search(line):
            yield from (cells[at] for at in columns if at < len(cells))
