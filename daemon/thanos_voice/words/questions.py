"""What an agent asks, with enough around it to be understood unseen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thanos_voice.words import grammar
from thanos_voice.words.clauses import CONTRAST, CUT_MARK, REMOVAL, RISK
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import count_words
from thanos_voice.words.letter_case import capitalised
from thanos_voice.words.lines import count_names
from thanos_voice.words.lists import FILE_LABEL
from thanos_voice.words.options import as_one_question, lacks_options, question_with_options
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.sentences import (
    BLUNT_COST,
    MAX_DROPPED_ARTICLES,
    abridge,
    clipped,
    with_and_more,
    without_asides,
)
from thanos_voice.words.statements import is_question

MAX_ASKS = 6
MAX_BRIEF_WORDS = 7
MAX_BARE_WORDS = 4
MAX_BLOCKS_AFTER_QUESTION = 10
CLIPPING_COST = 0.5

_REQUEST = cue(
    r"\b(?:please|let me know|tell me|I(?:'ll)? need(?! to (?!know|confirm|see|understand))"
    r"|your call|(?:waiting|standing by) (?:for|on) your?|over to you"
    r"|(?<!means )you(?:'ll)? (?:need|have) to|once you"
    r"|when(?:ever)? you (?:give|say|approve)|say the word"
    r"|if you (?:paste|share|send)|still need|your (?:approval|go-ahead|decision))\b|请|請"
)
_ORDER = cue(
    r"\A(?:(?:now|just|then|first|yes),? )?(?:share|paste|send|reload|refresh|run|check|confirm"
    r"|restart|go ahead and"
    r"|try|update|open|click|add|provide|choose|pick|select|reply|review|merge|approve"
    r"|(?:log|sign) in)\b(?!:| (?:is|are|was|complete)\b)"
)
_ASKS = cue(rf"(?:\A|[:,] ){grammar.QUESTION_WORD}\b")
_OFFER = cue(r"\A(?:want|would you like|do you want|should I|shall I|can I)\b")
_OPENS_LIST = cue(
    r"\A(?:for [^,:]{1,40}, )?(?:would|do|should|shall|can|could|are|want) "
    r"(?:I|we|you|it|to|[^:? ]{1,40} [^:?]{1,80}):\Z"
)
_YES_OR_NO = cue(r"(?:yes|no|not really)(?:[,.:]| —)")
_PERSON = cue(r"\b(?:I|we|you|your|please|which)\b")
_FOR_THE_USER_TO_ASK = cue(r"(?:your question|you asked|you're asking):|should you ")
_WHAT_IF = cue(r"(?:\A|: )what if\b")
_ADDRESSES = cue(r"\b(?:I|me|we|you|your|should|which)\b")
POINTS_BACK = cue(
    r"\b(?:it|them|(?:this|that|these|those)(?! (?!(?:and|or|now|to|for|in|via|as|look)\b)\w))\b"
)
# What a long request can do without.
_POLITE = cue(r"\A(?:would you like|do you want) (?=(?:me )?to )")
_PREAMBLE = cue(rf"\A(?:[^:?—]{{0,90}}(?::| —|,)|and|so) (?={grammar.QUESTION_WORD} )")
_TO_CONFIRM = cue(r"\A(?:just )?to (?:confirm|be sure|clarify)(?:[:,]| —) ")
_CONDITION = cue(r"\A(?:in|on|with) |\b(?:if|when|once|unless|after|for)\b")
_AFTERWORD = cue(
    r"(?<=\w\w)(?:,? (?:and|then|or) let me know|,? and I(?:'ll| will| can)| before (?:I|we) "
    r"|,? so (?:that )?(?:I|we) can| when you (?:get a chance|can|are ready)| — I(?:'ll)? )"
)
_ALTERNATIVE = cue(rf",? (?:— )?or (?={grammar.QUESTION_WORD}\b)|, (?:and/)?or (?=\S+ \S+ \S)")
_MORE_TO_DO = cue(
    r"(?<!go ahead),? and (?:then |also )?"
    r"(?=(?:when|ensure|update|add|make|verify|check|fix|create|open|run)\b)"
)
_PURPOSE = cue(
    r"(?<=\w\w)(?<! me)(?<!want)(?<!like),? "
    r"(?:so (?:you|the|it|that)|to (?:see|record|make sure|ensure|avoid|confirm|verify)|e\.g\.)"
)
# With any other ending, such as "without a backup", it is another question.
_MAY_I_PROCEED = cue(
    r"(?:(?:would you like|do you want|want) (?:me )?to|(?:shall|should) I|ready to) "
    r"(?:proceed|go ahead|implement (?:it|this))"
    r"(?: (?:with|on) (?:this|that|the)(?: approach| plan| basis| implementation)?| this way| now)?"
    r"(?:,? or (?:do you want (?:me )?to )?(?:adjust|refine) [^,]{1,40}|, or something else)?\?"
)
_ASKS_FOR_CHANGES = cue(r"\b(?:adjust|refine|tweak|change|reorder|anything|different\w*|missing)\b")
# Every question has these, so they name no subject.
_ASKING_WORDS = frozenset(
    """ahead call choice closest continue direction feel go-ahead match plan ready recommendation
    shall sound thinking thought adjust anything basis sense preference instead different choose
    pick decide look approve confirm clarify tell section edit tweak adjustment reply number
    mind envisioning picture coverage framework distinction path analysis seeing framing
    concern scenario capture reasoning track mental model explore further tackle later dig deeper
    scope order happy revision granularity correctly""".split()
)


class Ask(NamedTuple):
    worth: float
    line: str
    place: int
    subjects: int
    lacks_subject: bool = False
    names_options: bool = False


def asked(found: list[Sentence], limit: int) -> list[Ask]:
    """Each way to put the question, the likeliest first."""
    return sorted(_asks(found, limit), key=lambda ask: -ask.worth)


def _asks(found: list[Sentence], limit: int) -> Iterator[Ask]:
    openers = (at for at, s in enumerate(found) if _OPENS_LIST.match(_as_question(s.text)))
    opener = next(openers, None)
    if opener is not None and (offer := as_one_question(found, opener, limit)):
        yield Ask(11.5, offer, opener, min(3, len(_subjects(offer))), names_options=True)
    places = [place for place in range(len(found)) if _is_ask(found, place)]
    if any(is_question(sentence.text) for sentence in found):  # Its list is a plan, not orders.
        places = [at for at in places if not _is_step(found[at]) or is_question(found[at].text)]
    places = [at for at in places if not _may_be_an_example(found, at)] or places
    places.sort(key=lambda place: is_question(found[place].text))
    for place in places[-MAX_ASKS:]:
        sentence = found[place]
        if place and _may_be_an_alternative(found[place - 1], sentence):
            continue
        question = _as_question(sentence.text)
        both = _with_alternative(question, found[place + 1 :])
        line, cost = _shortened(both, limit)
        if not line and both != question and looks_english(both):
            line, cost = _shortened(question, limit)
        if not line or (
            sentence.role == "item" and not grammar.has_verb(line) and looks_english(line)
        ):
            continue
        worth = 7.0 + (3 if is_question(line) else bool(_REQUEST.search(sentence.text))) - cost
        worth -= min(2.0, 0.2 * (found[-1].block - sentence.block))
        worth -= (sentence.role == "item") + 4 * (sentence.setting == "lesson")
        worth -= 0.4 * count_names(sentence.text, line) ** 2
        subjects = min(3, len(_subjects(line))) if looks_english(line) else 3
        points_back = bool(POINTS_BACK.search(line))
        if lacks_options(line) and (choice := question_with_options(found, place, line, limit)):
            named = min(3, len(_subjects(choice)))
            yield Ask(worth + 1 + 0.3 * subjects, choice, place, named, names_options=True)
            if not subjects:
                continue
        if subjects > points_back and count_words(line) >= 2 + 2 * lacks_options(line):
            yield Ask(worth + 0.7 * subjects - 1.5 * points_back, line, place, subjects)
        else:
            yield Ask(worth + 0.5, line, place, subjects, lacks_subject=True)
        # It says so little that the room is better spent on its subject.
        brief = _brief(sentence.text, line) if subjects < 2 else ""
        if brief and count_words(brief) < count_words(line):
            yield Ask(worth + 0.4, brief, place, len(_subjects(brief)), lacks_subject=True)


def _brief(text: str, line: str) -> str:
    if _MAY_I_PROCEED.fullmatch(line) and count_words(line) > MAX_BARE_WORDS:
        return "Shall I proceed?"
    first, *alternative = _ALTERNATIVE.split(line, maxsplit=1)
    if alternative and is_question(line) and _ASKS_FOR_CHANGES.search(alternative[0]):
        text = f"{first}?"
    return _shortened(_as_question(text), MAX_BRIEF_WORDS)[0]


def _is_ask(found: list[Sentence], place: int) -> bool:
    sentence, text = found[place], found[place].text
    if sentence.is_part or sentence.lead_in or sentence.role == "quote" or text[-1] in '"”':
        return False
    if sentence.is_labelled and sentence.setting == "plan" and not is_question(text):
        return False  # One option of several.
    is_title = sentence.role == "heading" and not sentence.is_labelled
    below = found[place + 1].text if sentence.role == "heading" and found[place + 1 :] else ""
    if is_question(text) and _YES_OR_NO.match(_after(found, place) or below):
        return False
    if is_question(text) and (is_title or _is_answered(found, place)):
        return bool(_ADDRESSES.search(text)) or not looks_english(text)  # Or it is rhetorical.
    is_own = sentence.role == "paragraph" or not sentence.setting
    is_order = is_own and not sentence.is_labelled and _ORDER.match(text)
    return bool(is_question(_as_question(text)) or _REQUEST.search(text) or is_order)


def _is_step(sentence: Sentence) -> bool:
    return sentence.role == "item" or sentence.text.startswith("Then ")


def _may_be_an_example(found: list[Sentence], place: int) -> bool:
    """A reply also quotes questions, lists what a program asks, and asks in order to answer."""
    sentence, text = found[place], found[place].text
    if text.count('"') % 2 or _FOR_THE_USER_TO_ASK.match(text):
        return True
    if not looks_english(text) or _PERSON.search(text):
        return False
    is_far_up = found[-1].block - sentence.block > MAX_BLOCKS_AFTER_QUESTION
    if not sentence.depth:
        return is_far_up and sentence.is_bold
    is_musing = _WHAT_IF.search(text) and is_question(found[-1].text) and not found[-1].depth
    if is_far_up or is_musing or FILE_LABEL.match(text):
        return True
    if is_question(text) and (_ASKS.search(text) or " or " in text):
        return False
    return sentence.depth > 1 or bool(is_question(text) and _after(found, place))


def _after(found: list[Sentence], place: int) -> str:
    """The next sentence of its paragraph."""
    block = found[place].block
    return next((s.text for s in found[place + 1 :] if s.block == block and not s.is_part), "")


def _is_answered(found: list[Sentence], place: int) -> bool:
    """Whether its writer goes on to answer it."""
    answer = _after(found, place)
    is_statement = grammar.has_verb(answer) and not is_question(answer)
    return is_statement and not _ADDRESSES.search(answer) and " or " not in found[place].text


def _may_be_an_alternative(before: Sentence, sentence: Sentence) -> bool:
    """In another language, two questions in a row are said together or not at all."""
    is_second = is_question(before.text) and before.block == sentence.block
    return is_second and not looks_english(f"{before.text} {sentence.text}")


def _with_alternative(text: str, later: list[Sentence]) -> str:
    """One choice may be written as two questions: "Ship it? Or wait for the review?"."""
    following = next((s.text for s in later if not s.is_part), "")
    if is_question(text) and is_question(following) and not looks_english(f"{text} {following}"):
        return f"{text} {following}"
    is_yes_or_no = text.endswith("?") and not re.search(r"(?i)\b(?:or|what|which|how)\b", text)
    if is_yes_or_no and re.match(r"Or .*\?\Z", following):
        return f"{text[:-1]}, o{following[1:]}"
    return text


def _as_question(text: str) -> str:
    """As in "Can you run this in a terminal:", before a piece of code."""
    is_whole = re.match(r"C(?:an|ould) you .* .*:\Z", text) and grammar.ends_well(text[:-1])
    return f"{text[:-1]}?" if is_whole and not text.endswith("either:") else text


def _subjects(line: str) -> list[str]:
    return [
        word
        for word in grammar.subjects(line)
        if _ASKING_WORDS.isdisjoint((word, word.removesuffix("s")))
    ]


def _shortened(text: str, limit: int) -> tuple[str, float]:
    if re.match(r"or\b|and (?:that|whether) |something else|[還还]是", text, re.IGNORECASE):
        return "", 0  # Part of a choice, or the end of the question before it.
    if not looks_english(text):
        line, cost = abridge(text, limit)
        return (line, cost) if cost < BLUNT_COST and count_words(line) > 1 else ("", 0)
    choices = []
    for wording, loss in _wordings(re.sub(r"\A(?:And|But|So)[,:]? ", "", without_asides(text))):
        line, cost = abridge(wording, limit)
        if cost or not line:
            longer, longer_cost = abridge(wording, limit + MAX_DROPPED_ARTICLES)
            if not longer_cost and (whole := clipped(longer, limit)):
                line, cost = whole, CLIPPING_COST
        loses_step = is_question(wording) and _MORE_TO_DO.search(wording) and " and " not in line
        if _hides_a_step(line, wording):
            line = clipped(f"{with_and_more(line)}?", limit)
        if (
            cost < BLUNT_COST
            and not (loses_choice(line, wording) or loses_step)
            and _still_asks(line, wording, cost)
        ):
            choices.append((cost + loss, capitalised(line)))
            if not cost:
                break
    cost, line = min(choices, default=(0, ""))
    return line, cost


def loses_choice(line: str, wording: str) -> bool:
    """Without its "or", a choice would pass for a question of yes or no."""
    return is_question(wording) and " or " in wording and " or " not in line


def _hides_a_step(line: str, wording: str) -> bool:
    """Whether an offer was cut in the middle of a list, or before what cannot be taken back."""
    if not _OFFER.match(line) or line.endswith(("more?", "else?")):
        return False
    is_lost = any(len(c.findall(wording)) > len(c.findall(line)) for c in (RISK, REMOVAL))
    return is_lost or any(joint not in wording for joint in re.findall(r", and \w+", line))


def _wordings(text: str) -> Iterator[tuple[str, float]]:
    """The same request in fewer and fewer words, each with what it has lost."""
    yield text, 0
    end = "?" if is_question(text) else "."
    if (preamble := _PREAMBLE.match(text)) and not _CONDITION.search(preamble[0]):
        text = text[preamble.end() :]
    text = _TO_CONFIRM.sub("", text)
    text = _POLITE.sub("Want ", text)
    afterword = _AFTERWORD.search(text)
    if afterword and not CONTRAST.search(text, afterword.end()):
        text = text[: afterword.start()] + end
    yield text, 0.2
    if end == "?" and _ASKS.match(text) and " — " in text:
        yield text.partition(" — ")[0] + end, 0.8
    # A yes to an offer would be hasty if the listener never heard that there is more to it.
    if end == "?" and (joint := _ALTERNATIVE.search(text)):
        is_either = _OFFER.match(text) or text.startswith(("is it ", "is this "), joint.end())
        is_open = is_either or not _ASKS.match(text[joint.end() :])
        yield text[: joint.start()] + (", or something else?" if is_open else end), 1
    elif joint := _MORE_TO_DO.search(text):
        yield text[: joint.start()] + (f"{CUT_MARK}?" if end == "?" else end), 1
    elif end == "?" and (joint := _PURPOSE.search(text)):
        yield text[: joint.start()] + end, 1.2


def _still_asks(line: str, wording: str, cost: float) -> bool:
    body = line[:-1]
    if is_question(line):
        return not cost or bool(_ASKS.search(line))
    if count_words(line) < 2:
        return False
    if wording.endswith(":") and not cost and not grammar.ends_well(body):
        return False
    return bool(_REQUEST.search(line) or _ORDER.match(line)) and not grammar.lacks_main_clause(body)
