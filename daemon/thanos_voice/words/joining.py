"""Lines made of two pieces: a claim and its caveat, two statements, a subject and a question."""

import itertools
import math
from collections.abc import Iterator

from thanos_voice.words import grammar, traits
from thanos_voice.words.clauses import CONTRAST, NEGATION
from thanos_voice.words.length import count_words
from thanos_voice.words.lines import line_of
from thanos_voice.words.options import plan_before
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.questions import POINTS_BACK, Ask
from thanos_voice.words.ranking import Choice, Ranking, best_first, scored
from thanos_voice.words.sentences import BLUNT_COST, abridge, clipped
from thanos_voice.words.statements import (
    AWAITED,
    LEANS_BACK,
    ONE_OF_SEVERAL,
    PROPOSAL,
    WAY_OUT,
    claims_completion,
    claims_success,
    is_question,
    is_routine,
    is_talk,
    is_title,
)
from thanos_voice.words.traits import Traits

MIN_LEAD_WORDS = 3
MIN_SECOND_WORDS = 6
MAX_GAP = 3
MAX_SHORTENED = 2
OUTER_BLOCKS = 3
MIN_BARE_QUESTION_WORDS = 5

_STILL_FAILS = cue(
    r"(?:however|but|unfortunately),? .{0,60}\b(?:fail(?:ing|ures?|s)?|errors|broken)\b"
    r"|.{0,60} is the blocker\b"
)
_DEEDS = frozenset({"change", "commit", "passive"})
_NEWS = _DEEDS | {"state", "finding", "checks", "changes", "conclusion"}
_DONE = _DEEDS | {"state", "checks", "result"}
_IS_IN = cue(r"\bis in[,.]")
_MEANS_LAST_NAMED = cue(
    r"\b(?:it|them|that (?:approach|way|one)|all (?:three|four|five)|number \d)\b"
)
_MEANS_WORK_TO_DO = cue(
    r"\b(?:implement|build|do|add|make|try|start|kick off|write|create|fix)\b.{0,30}"
    r"\b(?:it|that|this|them|those)\b(?! \w)"
)
_MEANS_WHAT_IS_SHOWN = cue(r"\b(?:that|this) (?:URL|link|command)\b")
_COURTESY = cue(r"\b(?:let me know if|anything else|if you(?:'d)? (?:like|want)|say the word)\b")
_PRAISE = cue(r"\b(?:(?:is|are|looks?) (?:solid|good|fine|correct|sound)|works?(?=[;,.]))")
_FAULT = cue(r"\b(?:needs? (?:work|fixing|attention)|the failure is|(?:is|are) (?:broken|missing))")
_NOT_COMMITTED = cue(r"\bI (?:did|could|have)(?: not|n't) commit|\b(?:rejected|refused) it\b")
_WHERE = cue(r"the \w+ (?:is|are|lives?) in \S+\Z")  # Not worth the listener's time.
_AS_IT_IS = cue(r"(?:the )?(?:current|problem|root cause|.*\bwhat was done)\b")
_SECTION = cue(r"(?:design\W+)?(?:section|gate) \d")


def with_caveat(ranking: Ranking, choice: Choice, limit: int) -> str:
    """The line with the "However" that follows it. If both do not fit, the caveat is the news."""
    following = _caveat_of(ranking.found, choice)
    if ranking.kind == "failed" or not following:
        return choice.line
    caveat, cost = abridge(following.text, limit - count_words(choice.line))
    is_open = following.text.endswith(":") and not grammar.ends_well(caveat[:-1])
    if caveat and cost < BLUNT_COST and CONTRAST.match(caveat) and not is_open:
        return f"{choice.line} {caveat[:1].upper()}{caveat[1:]}"
    alone = following._replace(text=CONTRAST.sub("", following.text, 1).lstrip(", "))
    if WAY_OUT.match(following.text) and NEGATION.search(choice.line):
        return choice.line
    return line_of(alone, ranking.kind, limit)[0]


def _caveat_of(found: list[Sentence], choice: Choice) -> Sentence | None:
    """Good news is also taken back by a "However, some tests fail" from further on."""
    later = [sentence for sentence in found[choice.place + 1 :] if not sentence.is_part]
    if later and CONTRAST.match(later[0].text):
        return later[0]
    is_beside = later and later[0].block == found[choice.place].block
    if is_beside and _PRAISE.search(choice.line) and _FAULT.search(later[0].text):
        return later[0]
    if choice.line.startswith("Commit message:"):
        return next((s for s in later if _NOT_COMMITTED.search(s.text)), None)
    caveats = (s for s in later if s.role == "paragraph" and _STILL_FAILS.match(s.text))
    return next(caveats, None) if claims_success(choice.line) else None


def pairs(ranking: Ranking, choices: list[Choice], limit: int) -> Iterator[Choice]:
    """A line such as "Both bugs are fixed." leaves room for a second, in the reply's order."""
    found = ranking.found
    whole = [c for c in choices if not (_caveat_of(found, c) or _is_list(c))]
    couples = itertools.chain(itertools.combinations(whole, 2), _shortened(ranking, whole, limit))
    for best, other in couples:
        first, second = sorted((best, other), key=lambda choice: choice.place)
        line, gap = clipped(f"{first.line} {second.line}", limit), second.place - first.place
        if not gap or not line or _repeats(first.line, second.line):
            continue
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
        is_opening_deed = not other.place and not _DEEDS.isdisjoint(other.traits)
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
            if not (_caveat_of(ranking.found, choice) or _is_list(choice)):
                yield best_first([opening, choice])


def questions(ranking: Ranking, ask: Ask, leads: list[Choice], limit: int) -> Iterator[Choice]:
    """The question alone, and after each statement that could give it a subject."""
    found, words = ranking.found, count_words(ask.line)
    own: Traits = {
        "base": 1,
        "worth": ask.worth / 5,
        "words": words / 8,
        "names options": ask.names_options,
        "subjects": ask.subjects / 2,
        "to the end": math.log1p(found[-1].block - found[ask.place].block),
        "is question": ask.line.endswith(("?", "？")),
        "in list": bool(found[ask.place].depth),
        "courtesy": bool(_COURTESY.search(found[ask.place].text)),
        **traits.vocabulary(ask.line),
    }
    if not ask.lacks_subject or words >= MIN_BARE_QUESTION_WORDS:
        alone = {"alone": 1, "bare": ask.lacks_subject, "alone subjects": ask.subjects / 2}
        yield scored("question", ask.line, ask.place, own | alone)
    is_about_work_to_do = _MEANS_WORK_TO_DO.search(ask.line)
    for lead in leads:
        if lead.place >= ask.place or _repeats(lead.line, ask.line):
            continue
        if ask.names_options and (_is_list(lead) or found[lead.place].role == "item"):
            continue
        is_far = ask.place - lead.place > MAX_GAP and "no setting" in lead.traits
        if is_far and _MEANS_LAST_NAMED.search(ask.line) and not lead.traits["proposal"]:
            continue
        is_done = not _DONE.isdisjoint(lead.traits) or _IS_IN.search(lead.line)
        is_apart = ask.place - lead.place > 1 and not lead.traits.get("proposal")
        if is_done and is_apart and is_about_work_to_do:
            continue
        if _names_the_present(found[lead.place]):
            continue
        if LEANS_BACK.match(lead.line) or _caveat_of(found[: ask.place], lead):
            continue
        measured: Traits = {
            "lead": lead.worth,
            "needed": ask.lacks_subject,
            "needed lead": ask.lacks_subject * lead.worth,
            "same block": found[lead.place].block == found[ask.place].block,
            "gap": math.log(ask.place - lead.place),
            **traits.prefixed("lead", lead.traits),
        }
        if line := clipped(f"{lead.line} {ask.line}", limit):
            yield scored("question", line, ask.place, own | measured)


def in_place_of_question(found: list[Sentence], choices: list[Choice]) -> Iterator[Choice]:
    """A template has said that there is a question. The reply's point tells what about."""
    is_asked = is_question(found[-1].text) if found else False
    for choice in choices:
        # The middle of such a reply lays out plans and options, which would pass for facts.
        block = found[choice.place].block
        is_inside = OUTER_BLOCKS <= block <= found[-1].block - OUTER_BLOCKS
        is_news = choice.traits["setback"] or not choice.traits["few"] or is_asked
        if choice.traits["proposal"] or (is_news and not is_inside and not is_talk(choice.line)):
            measured: Traits = {"base": 1, "no question": 1, "no question, worth": choice.worth}
            measured |= traits.prefixed("no question", choice.traits)
            yield scored("question", choice.line, choice.place, measured)


def leads(ranking: Ranking, ask: Ask, limit: int) -> list[Choice]:
    """The best statements above a question, its plan, and the proposal or title that it means."""
    found, room = ranking.found, limit - count_words(ask.line)
    if room < MIN_LEAD_WORDS:
        return []
    choices = ranking.best(room, before=ask.place)
    if ask.place and all(choice.place != ask.place - 1 for choice in choices):
        choices += ranking.lines(ask.place - 1, room)
    # One of several options would be heard as the one that is proposed.
    choices = [choice for choice in choices if not _is_option(found[choice.place])]
    if plan := plan_before(found, ask.place, room):
        choices.append(Choice(0, plan, ask.place - 1, {"steps": 1}))
    above = [(at, s) for at, s in enumerate(found[: ask.place]) if s.setting != "lesson"]
    above = [(at, s) for at, s in above if not is_question(s.text)]
    titles = [
        at for at, s in above if is_title(s) or (s.role == "heading" and _SECTION.match(s.text))
    ]
    sections = [at for at in titles if _SECTION.match(found[at].text)]
    titles = sections[-1:] or titles
    proposals = [at for at, s in above if s.role == "paragraph" and PROPOSAL.search(s.text)]
    for place in titles[:1] + proposals[-2:]:
        sentence = found[place]
        line, cost = abridge(sentence.text, room)
        is_heading = sentence.role == "heading"
        is_whole = not cost if is_heading else line_of(sentence, "done", room)[0]
        if is_whole and len(grammar.subjects(line)) > 1:
            measured: Traits = {"its title" if is_heading else "its proposal": 1, "cut": cost}
            choices.append(Choice(0, line[:1].upper() + line[1:], place, measured))
    return choices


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


def _names_the_present(sentence: Sentence) -> bool:
    """Before "Shall I do this?", such a title would be heard as the proposal."""
    return sentence.role == "heading" and bool(_AS_IT_IS.match(sentence.text))


def _is_option(sentence: Sentence) -> bool:
    return sentence.is_labelled and sentence.setting == "plan"


def _is_list(choice: Choice) -> bool:
    return "list" in choice.traits or "list of one" in choice.traits


def _repeats(one: str, other: str) -> bool:
    ours, theirs = set(grammar.words_of(one)), set(grammar.words_of(other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
