"""Two short statements as one line."""

import itertools
import math
from collections.abc import Iterator

from thanos_voice.words import grammar, traits
from thanos_voice.words.caveats import needs_context
from thanos_voice.words.clauses import NEGATION
from thanos_voice.words.length import count_words
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.questions import POINTS_BACK
from thanos_voice.words.ranking import Choice, Ranking, best_first, scored
from thanos_voice.words.sentences import clipped
from thanos_voice.words.statements import (
    AWAITED,
    LEANS_BACK,
    ONE_OF_SEVERAL,
    claims_completion,
    is_routine,
)
from thanos_voice.words.traits import Traits

MIN_SECOND_WORDS = 6
MAX_GAP = 3
MAX_SHORTENED = 2

DEEDS = frozenset({"change", "commit", "passive"})
_NEWS = DEEDS | {"state", "finding", "checks", "changes", "conclusion"}
_MEANS_WHAT_IS_SHOWN = cue(r"\b(?:that|this) (?:URL|link|command)\b")
_WHERE = cue(r"the \w+ (?:is|are|lives?) in \S+\Z")  # Not worth the listener's time.


def pairs(ranking: Ranking, choices: list[Choice], limit: int) -> Iterator[Choice]:
    """A line such as "Both bugs are fixed." leaves room for a second, in the reply's order."""
    found = ranking.found
    whole = [c for c in choices if not (needs_context(found, c) or c.is_list)]
    couples = itertools.chain(itertools.combinations(whole, 2), _shortened(ranking, whole, limit))
    for best, other in couples:
        first, second = sorted((best, other), key=lambda choice: choice.place)
        line, gap = clipped(f"{first.line} {second.line}", limit), second.place - first.place
        if not gap or not line or repeats(first.line, second.line):
            continue
        if found[first.place].text == f"{found[second.place].lead_in}:":
            continue  # The second already begins with the first.
        if found[first.place].role == found[second.place].role == "heading":
            continue  # One of several sections would pass for the whole.
        if _is_under_another_caption(found, first.place, second.place):
            continue
        is_caption = found[second.place].role == "heading" and found[second.place].text[-1] == ":"
        if is_caption or _MEANS_WHAT_IS_SHOWN.search(second.line):
            continue
        is_name = found[second.place].role == "heading" and not grammar.has_verb(second.line)
        if gap > 1 and (is_name or found[second.place].depth > 1) and not _is_news_anywhere(second):
            continue  # It would seem to be a part of the first.
        if found[second.place].is_part and found[second.place].block == found[first.place].block:
            continue
        if (gap > 1 or first.traits["cut"]) and LEANS_BACK.match(second.line):
            continue
        if gap > 1 and _needs_the_one_before(second):
            continue
        is_opening_deed = not other.place and not DEEDS.isdisjoint(other.traits)
        is_slight = is_routine(other.line) and not is_opening_deed
        if is_slight and not (best.traits["short"] or is_routine(best.line)):
            continue  # "All tests pass" is worth nobody's time beside real news.
        if gap > MAX_GAP and not (_tells_little(first) and _is_news_anywhere(second)):
            continue  # Two statements from different places can seem to be about one thing.
        if ranking.kind == "stopped" and _hides_what_is_left(first.line, second.line):
            continue
        if _WHERE.match(second.line) and grammar.subjects(first.line):
            continue
        measured: Traits = {
            "base": 1,
            "better": best.worth,
            "worse": other.worth,
            "better is first": best is first,
            "next": gap == 1,
            "gap": math.log(gap),
            "words": count_words(line) / 8,
            "adds to little": bool(best.traits["short"]) and other.worth > 0,
            "routine": is_routine(other.line),
            "both": best.worth * other.worth,
            "clipped": len(line) <= len(first.line) + len(second.line),
            **traits.prefixed("first", first.traits),
            **traits.prefixed("second", second.traits),
        }
        yield scored(
            "failed pair" if ranking.kind == "failed" else "done pair", line, first.place, measured
        )


def _shortened(ranking: Ranking, lines: list[Choice], limit: int) -> Iterator[list[Choice]]:
    """A short opening, with each of the best later lines that fits only if it is cut further."""
    opening = min(lines, key=lambda choice: choice.place, default=None)
    if not opening or (room := limit - count_words(opening.line)) < MIN_SECOND_WORDS:
        return
    too_long = (c.place for c in lines if c.place > opening.place and count_words(c.line) > room)
    for place in list(dict.fromkeys(too_long))[:MAX_SHORTENED]:
        for choice in ranking.lines(place, room)[:1]:
            if not (needs_context(ranking.found, choice) or choice.is_list):
                yield best_first([opening, choice])


def _hides_what_is_left(one: str, other: str) -> bool:
    """Of a turn that has only stopped, "It is done" needs what is still awaited beside it."""
    return any(
        claims_completion(a) and not AWAITED.search(b) for a, b in ((one, other), (other, one))
    )


def _is_under_another_caption(found: list[Sentence], first: int, second: int) -> bool:
    """After "New files:" or "Fix 1", an item from further on would pass for one of theirs."""

    def is_caption(sentence: Sentence) -> bool:
        is_numbered = sentence.is_labelled or ONE_OF_SEVERAL.match(sentence.text)
        return bool(is_numbered or (sentence.text.endswith(":") and not sentence.depth))

    is_inner = found[first].block > 0 and is_caption(found[first])
    return is_inner and any(map(is_caption, found[first + 1 : second]))


def _needs_the_one_before(choice: Choice) -> bool:
    """As "It fails" and "Not tested yet" do."""
    is_bare_denial = choice.traits["subjects"] < 2 and NEGATION.search(choice.line)
    return bool(is_bare_denial or POINTS_BACK.search(choice.line) or " both " in choice.line)


def _is_news_anywhere(choice: Choice) -> bool:
    """The middle of a reply also holds plans, scenarios and quotations."""
    return not _NEWS.isdisjoint(choice.traits) or bool(AWAITED.search(choice.line))


def _tells_little(choice: Choice) -> bool:
    return bool(choice.traits["short"] or choice.traits["subjects"] < 3 or choice.traits["routine"])


def repeats(one: str, other: str) -> bool:
    ours, theirs = set(grammar.words_of(one)), set(grammar.words_of(other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
