"""Ticks, crosses and emoji. Most are ornaments, but some deny a sentence or stand for a word."""

import re
from typing import NamedTuple

from thanos_voice.words.grammar import DANGLING, PREPOSITIONS
from thanos_voice.words.patterns import cue, deferred, text_before
from thanos_voice.words.stand_ins import GAP

NEAR_CHARACTERS = 150


class _Verdict(NamedTuple):
    words: str
    already_said: re.Pattern[str]  # Where the words beside the mark need no help.


_GOOD = _Verdict("OK", cue(r"\b(?:OK|pass(?:e[ds])?|done)\W*\Z"))
_BAD = _Verdict(
    "not OK",
    cue(
        r"\b(?:fail(?:ed|ing|s)|broken|crashed|blocked|timed out)"
        r"(?=\W*\Z|:| (?:on|in|at|by|with|because|after|to|for)\b)|\A\W*(?:error|not|no)\b[: ]"
        r"(?!handling|errors|fail|regress)"
    ),
)
_PENDING = _Verdict(
    "not yet",
    cue(r"\b(?:a?waiting|pending|running|in progress|not yet|next|to ?do|paused)\b"),
)
_SKIPPED = _Verdict("not done", cue(r"\b(?:skipp(?:ed|ing)|deferred|next)\b"))
_VERDICTS = {
    mark: verdict
    for verdict, marks in (
        (_GOOD, "✅✓✔☑"),
        (_BAD, "❌✗✘✕✖❎⛔🚫"),
        (_PENDING, "⏳⌛🚧⏸☐⬜🔲"),
        (_SKIPPED, "⏭"),
    )
    for mark in marks
}
_COLOURS = dict(zip("🔴🟠🟡🟢🔵", ("red", "orange", "yellow", "green", "blue"), strict=True))
_DENYING = "".join(mark for mark, verdict in _VERDICTS.items() if verdict is not _GOOD)

_PICTURE = "[\u23e9-\u23ff⌛\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]"
_MARK = deferred(rf"({_PICTURE})(?:[\ufe0f\u200d]|{_PICTURE}){{0,20}}")
_DENIAL = deferred(f"[{_DENYING}]")
_OPENING_DENIAL = deferred(rf"\A(?:\[ \]|[{_DENYING}]\ufe0f?) ?")
_CLAUSE_ABOVE = deferred(r"(?:\A|[.!?,;—|·] |\()((?:(?![.!?,;—|·] )[^(])*)\Z")
_CLAUSE_BELOW = deferred(r"(?:(?![.!?,;](?: |\Z))[^)—|·])*")
_ENDS_CLAUSE = deferred(r"[.!?,;:)]|\Z| [(—–|·-]")
_JOINS = deferred(rf" (?:{'|'.join(sorted(PREPOSITIONS))}|and|or|instead|when|if|now|again)\b")
_BEFORE_OBJECT = deferred(r"\b(?:(?:show|display|get|use|turn)s?|turned|went) \Z")
_BEFORE_VALUE = deferred(r"(?:\b(?:is|are|was|were|stays?|remains?)|'s)(?: now| still| all)? \Z")


def without_opening_denial(prose: str) -> str:
    return _OPENING_DENIAL.sub("", prose)


def with_marks_worded(prose: str, *, is_english: bool) -> str:
    """A mark that the sentence needs becomes words, or a GAP if it has none."""
    if prose.startswith("[ ]"):
        prose = f"☐{prose[3:]}"
    has_denial = bool(_DENIAL.search(prose))

    def worded(found: re.Match[str]) -> str:
        verdict = _VERDICTS.get(found[1])
        if not is_english:
            return GAP if verdict and verdict is not _GOOD else found[0]
        if _stands_for_a_word(found):
            is_value = _BEFORE_VALUE.search(text_before(found, 20))
            return verdict.words if verdict and is_value else _COLOURS.get(found[1], GAP)
        # Beside a cross, a tick must be heard too, or the cross would seem to be for all.
        if verdict and (verdict is not _GOOD or has_denial):
            return _as_verdict(found, verdict)
        return found[0]

    return _MARK.sub(worded, prose)


def _stands_for_a_word(mark: re.Match[str]) -> bool:
    """As in "from ✓ to ✗", and not in "the 🔴 critical faults" or "Logged in ✓"."""
    before, after = text_before(mark, 30), mark.string[mark.end() : mark.end() + 12]
    if before.endswith(("`", '"', "“")) and after.startswith(("`", '"', "”")):
        return True
    is_awaited = DANGLING.search(before.rstrip()) or _BEFORE_VALUE.search(before)
    if _JOINS.match(after):
        return bool(is_awaited or _BEFORE_OBJECT.search(before))
    return bool(is_awaited and _ENDS_CLAUSE.match(after))


def _as_verdict(mark: re.Match[str], verdict: _Verdict) -> str:
    before = text_before(mark, NEAR_CHARACTERS)
    above = found[1] if (found := _CLAUSE_ABOVE.search(before)) else before
    rest = mark.string[mark.end() : mark.end() + NEAR_CHARACTERS]
    below = found[0] if (found := _CLAUSE_BELOW.match(rest)) else rest
    if before.endswith(("`", '"', "“")):
        return mark[0]  # It opens a text that a program shows.
    is_after_label = not above.strip() or above.endswith(": ")
    if _ENDS_CLAUSE.match(rest):
        joint = "" if is_after_label else ": "
        return "" if verdict.already_said.search(above) else f"{joint}{verdict.words}"
    if verdict.already_said.search(below):
        return ""
    if is_after_label:
        return f"{verdict.words if before else verdict.words[0].upper() + verdict.words[1:]}: "
    return mark[0] if verdict is _GOOD else GAP  # It may belong to the words on either side.
