"""A list's item as the end of the sentence above it."""

import re

from thanos_voice.words import grammar
from thanos_voice.words.filler import without_filler
from thanos_voice.words.parts import PAUSE
from thanos_voice.words.patterns import cue

_SUBJECT = cue(r"(?:now the|the|this) (?:\w+ )?(?!\w+s:|will|should)\w+:")
# One item would not complete these, or would pass for the whole list.
_STANDS_APART = cue(
    r"includ|replac|swapp|\bonly\b|\b(?:both|each|be|is now|are now|right now|is that|was that)\Z"
    r"|ly that\Z|ly\Z|\b(?:is|are|was|were|been|as|have)\Z|\A(?:what|how)\b.* now\Z"
)


def open_start(lead_in: str, item: str) -> str:
    """A start such as "It returns nothing when:" gives the items under it their meaning."""
    start = lead_in[:-1].removesuffix(" either")
    verb = item.partition(" ")[0].lower()
    if _SUBJECT.fullmatch(lead_in) and verb.endswith("s") and grammar.verb_of(verb):
        return start
    is_clause = PAUSE.search(item) or (grammar.is_past(verb) and verb not in grammar.VERBS)
    is_open = grammar.DANGLING.search(start[-20:]) or re.search(r"\b(?:now|to add)\Z", start)
    last = start.rpartition(" ")[2]
    if last in ("with", "for") and lead_in.endswith(" either:"):
        return ""  # No item is true without the others.
    if start.endswith(" now") and not grammar.verb_of(verb):
        return ""  # "Both agents are running now:" is whole already.
    if (
        not lead_in.endswith(":")
        or not is_open
        or _STANDS_APART.search(start)
        or (last in grammar.PREPOSITIONS and (is_clause or not _continues(last, item)))
    ):
        return ""
    return without_filler(start) if grammar.has_verb(start) or start.endswith("now") else ""


def _continues(preposition: str, item: str) -> bool:
    """The items after "by" or "via" are steps, and one of them is not the whole way."""
    if preposition == "to":
        return item.partition(" ")[0].lower() in grammar.VERBS
    return preposition in ("with", "for")
