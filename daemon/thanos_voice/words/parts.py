"""The later parts of a sentence that can be said without its start."""

import itertools
from collections.abc import Iterator

from thanos_voice.words import grammar
from thanos_voice.words.clauses import CONTRAST, NEGATION, qualifies
from thanos_voice.words.patterns import cue, deferred
from thanos_voice.words.setting import setting_of

MAX_JOINTS = 2

_PAUSE = r" ?— ?| [-–] |[:;] "
PAUSE = deferred(_PAUSE)
_JOINT = deferred(
    rf"{_PAUSE}|, (?:and|then) (?=I |[a-z]+ed (?:the|an?) |(?:\S+ ){{1,4}}now )"
    r"|, so (?=I )|(?P<so>,? so (?:that )?)"
)
# After these, "so" tells what the change does. Elsewhere it may tell what someone hopes.
_DEED = cue(
    r"(?:\S+ [—–-] |\S+: )?(?:I(?:'ve)? )?(?:also )?(?:\w+ed|made|built|rewrote|set|split) "
    r"|[^,]{1,60} now "
)
_NO_SUBJECT = cue(
    r"(?:and|but|or|so|not|then|plus|each|also|just|which|that|what|how|where"
    r"|e\.g|i\.e|see|with|for|in|to|\w+ing|\w+ed)\b"
)
_FRAME = cue(
    r"\b(?:says?|said|reads?|shows?|claims?|messages?|errors?|output|e\.g|like|was|were|when|after"
    r"|(?:step|phase|task|scenario|case|approach|option) \w|lines? \d+)\b"
)


def later_parts(text: str) -> Iterator[str]:
    """What follows a dash, a label or a "so", where that is a statement of its own."""
    for joint in itertools.islice(_JOINT.finditer(text), MAX_JOINTS):
        start, end = text[: joint.start()], text[joint.end() :]
        is_framed = _FRAME.search(start) or grammar.OPENS_DEPENDENT.match(start) or '"' in start
        is_limited = qualifies(start) and (joint[0] == ": " or not NEGATION.search(start))
        is_limited = is_limited or bool(CONTRAST.search(start))
        if is_framed or is_limited or setting_of(start) in ("plan", "past"):
            return
        is_in_aside = "(" in start.rpartition(")")[2] or text.count("—") == 2
        if is_in_aside or end.startswith(('"', "“")) or (joint["so"] and not _DEED.match(start)):
            continue
        first, second, *_ = [*grammar.words_of(end[:60]), "", ""]
        has_object = second not in grammar.PREPOSITIONS and not second.endswith("ly")
        # "Reset" and "split" may be orders, unless the label names a place.
        is_done = grammar.is_past(first) and (first not in grammar.VERBS or " " not in start)
        is_action = is_done and grammar.verb_of(first) in grammar.DEEDS
        is_opened = not (grammar.verb_of(first) or _NO_SUBJECT.match(end))
        is_stated = is_opened and grammar.has_verb(PAUSE.split(end)[0])
        if (is_action and has_object) or is_stated or "waiting" in (first, second):
            yield end
