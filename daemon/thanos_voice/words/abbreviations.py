"""Abbreviations that would end a sentence, or pass for a path."""

import re

from thanos_voice.words.letter_case import capitalised
from thanos_voice.words.patterns import deferred

_WORDS = {
    "approx.": "about",
    "incl.": "including",
    "excl.": "excluding",
    "esp.": "especially",
    "w/o": "without",
    "w/": "with",
    "b/c": "because",
}
_FORMS = [*_WORDS, *(short.title() for short in _WORDS if short.endswith("."))]
# In "5 min approx. All pass", it does end one.
_ABBREVIATION = deferred(
    rf"(?<![^ (])(?:{'|'.join(map(re.escape, _FORMS))})(?= )(?!(?<=prox\.) [A-Z])"
)


def _words(found: re.Match[str]) -> str:
    words = _WORDS[found[0].lower()]
    return capitalised(words) if found[0].istitle() else words


def in_full(prose: str) -> str:
    return _ABBREVIATION.sub(_words, prose) if "/" in prose or ". " in prose else prose
