"""Ticks, crosses and emoji. Most are ornaments, but some deny a sentence or stand for a word.

A cross can mean failed, removed or close. So it is said by its name, and never by a meaning.
"""

import re

from thanos_voice.words.grammar import PREPOSITIONS
from thanos_voice.words.patterns import Replacements, cue, deferred, text_before
from thanos_voice.words.stand_ins import GAP

NEAR_CHARACTERS = 200

CROSSES, STOPS, WAITS = "❌✗✘✕✖❎", "⛔🚫🛑", "⏳⌛"
_TICKS, _BOXES = "✅✓✔☑", "☐⬜🔲□◻"
# As often ornaments, so they are not said, and only keep a sentence from being the excerpt.
_DOUBTFUL = "🔄🔜○"
_COLOURS = dict(zip("🔴🟠🟡🟢🔵", ("red", "orange", "yellow", "green", "blue"), strict=True))
_NAMES = {
    **dict.fromkeys(_TICKS, "check mark"),
    **dict.fromkeys(CROSSES, "cross mark"),
    **dict.fromkeys(WAITS, "hourglass"),
    **dict.fromkeys(_BOXES, "empty box"),
    **dict.fromkeys(STOPS, "stop sign"),
    "🔴": "red mark",
    "👎": "thumbs down",
    "❓": "question mark",
    "🚧": "construction sign",
    "⏸": "pause sign",
    "⏭": "skip sign",
}
_DENYING = f"[{''.join(mark for mark in _NAMES if mark not in _TICKS)}{_DOUBTFUL}]"
# Beside these words, the mark adds nothing.
_ALREADY_SAID = {
    **dict.fromkeys(
        f"{CROSSES}{STOPS}🔴",
        cue(
            r"\b(?:fail(?:ed|ing|s)|broken|crashed|timed out)"
            r"(?=\W*\Z|:| (?:on|in|at|with|because|after|to)\b)"
            r"|\A\W*(?:error:|could not|couldn't|unable to|(?:critical|blocking)(?=\W*\Z|:| [—(]))"
        ),
    ),
    **dict.fromkeys(
        f"{WAITS}🚧⏸🔄",
        cue(
            r"\A\W*(?:still )?[a-z]+ing(?=\W*\Z| (?:the|an?|to|for|on|it|\d+|[a-z]+s)\b)"
            r"|\b(?:a?waiting|pending|in progress|still running)\b"
        ),
    ),
    "⏭": cue(r"\bskipp(?:ed|ing)\b|\A\W*next\b"),
}

PICTURE = "[\u23e9-\u23ff⌛\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]"
_TAIL = rf"(?:[\ufe0f\u200d]|{PICTURE}){{0,20}}"
_MARK = deferred(f"({PICTURE}){_TAIL}")
_DENIAL = deferred(f"({_DENYING}){_TAIL}")
STATUS_TAG = r"\[(?:FAIL(?:ED)?|SKIP(?:PED)?|TODO|WIP|PENDING|BLOCKED)\]"
_TAGGED = deferred(STATUS_TAG)
_SENTENCE_END = deferred(r"(?<=[.!?;|]) ")
_ICON = r"(?:button|icon|badge|glyph|symbol|emoji|mark|indicator|reaction|spinner)s?"
_JOINT = f"(?:{'|'.join(sorted(PREPOSITIONS))}|and|or|instead|when|if|now|again|next|that|which)"
_NO_NOUN_FOLLOWS = rf"(?=[.!?,;)]|\Z| \(| {_JOINT}\b)"
_BEFORE_VALUE = deferred(r"\b(?:is|are|was|were|stays?|turns?|turned|went)(?: now| still| all)? \Z")
_BEFORE_NOUN = (
    r"\b(?:(?:an?|the)(?: red| green| gr[ae]y| small| large)?|of|from|to|with|and(?= \W\W? for )"
    r"|(?:show|display|get|use|click|tap)s?|[Cc]licking) "
)


def _as_word(found: re.Match[str]) -> str:
    name = _COLOURS.get(found["mark"]) or _NAMES.get(found["mark"], GAP)
    if found["lead"] in ("a ", "an "):
        return f"{'an' if name[0] in 'eho' else 'a'} {name}"
    return found["lead"] + name


def _as_value(found: re.Match[str]) -> str:
    mark = found[1]
    verdict = "OK" if mark in _TICKS else "not OK" if mark in CROSSES else _COLOURS.get(mark)
    return verdict if verdict and _BEFORE_VALUE.search(text_before(found, 20)) else found[0]


_IN_PROSE = Replacements(
    (r"\A(?:\[[ ~/?!-]\]|\( \))", "☐"),
    (r"(?<![^\s(]):x:(?!\w)|(?:\A|(?<=\bthe )|(?<=\ba ))×(?= [A-Za-z])", "❌"),
    (rf"([.!]) ({_DENYING}{_TAIL}|{STATUS_TAG})\Z", r" \2\1"),
    (rf"\b({_ICON}) \({PICTURE}{_TAIL}\)", r"\1"),
    (rf"(?<=[a-z] )(?:{PICTURE}{_TAIL}(?: and | or |/| )){{1,4}}(?={_ICON}\b)", ""),
    (rf'(?<=["“]){PICTURE}{_TAIL} (?=\w)', ""),  # It opens a text that a program shows.
    (rf"({PICTURE}){_TAIL}{_NO_NOUN_FOLLOWS}", _as_value),
    (rf"(?P<lead>{_BEFORE_NOUN})(?P<mark>{PICTURE}){_TAIL}{_NO_NOUN_FOLLOWS}", _as_word),
)


def with_marks_as_words(prose: str) -> str:
    """Only those that are a part of their sentence, as in "from ✓ to ✗" and "CI is 🔴"."""
    may_have_one = not prose.isascii() or any(sign in prose for sign in ("[", "( )", ":x:"))
    return _IN_PROSE.apply(prose) if may_have_one else prose


def opens_with_denial(prose: str) -> bool:
    mark = _DENIAL.match(prose)
    return not _is_said(mark) if mark else bool(_TAGGED.match(prose))


def is_denied(sentence: str) -> bool:
    """Whether its words may be untrue without its mark."""
    return bool(_TAGGED.search(sentence)) or not all(map(_is_said, _DENIAL.finditer(sentence)))


def without_denials(sentence: str) -> str:
    return _DENIAL.sub("", sentence).strip()


def with_marks_named(text: str) -> str:
    if text.isascii() or not is_denied(text):
        return text

    def named(found: re.Match[str]) -> str:
        # Ticks are named too, or a cross would seem to be for all that stands beside it.
        return found[0] if found[1] not in _NAMES or _is_said(found) else f"({_NAMES[found[1]]})"

    return _MARK.sub(named, text)


def _is_said(mark: re.Match[str]) -> bool:
    before = _SENTENCE_END.split(text_before(mark, NEAR_CHARACTERS))[-1]
    after = _SENTENCE_END.split(mark.string[mark.end() : mark.end() + NEAR_CHARACTERS])[0]
    words = _ALREADY_SAID.get(mark[1])
    return after.endswith("?") or bool(words and words.search(before + after))
