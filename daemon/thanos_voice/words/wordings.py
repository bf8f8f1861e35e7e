"""The ways in which one sentence of a reply can become a line."""

from collections.abc import Iterator
from typing import NamedTuple

from thanos_voice.news import Kind
from thanos_voice.words import grammar
from thanos_voice.words.clauses import (
    CAVEAT,
    CONTRAST,
    MAX_WHOLE_CLAUSE_COST,
    NEGATION,
    REMOVAL,
    SWEEPING,
    TWO_PART,
    qualifies,
)
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import count_words
from thanos_voice.words.letter_case import capitalised, in_lower_case
from thanos_voice.words.lines import count_names, line_of, names_one_thing_twice
from thanos_voice.words.lists import item_name, parts_under, with_other_items
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue, deferred
from thanos_voice.words.sentences import MAX_DROPPED_ARTICLES, abridge, clipped
from thanos_voice.words.statements import (
    CHECKS,
    LEANS_BACK,
    is_eligible,
    is_question,
    is_talk,
)

MAX_CAPTION_WORDS = 9
MAX_FILES = 2
IN_SOME_CASES = ", in some cases"
MIN_ONLY_NAME_WORDS = 4  # "Changes: the pager, and more" tells too little.

_FRAME = cue(
    r"\A(?:(?:ah|so|now),? )?(?:this means|I (?:can )?(?:see|noticed?|found)|note|it turns out"
    r"|the (?:\w+ )?(?:output|logs?|error(?: message)?|results?) (?:shows?|indicates?|confirms?))"
    r" (?:now )?that "
)
_VERDICT = deferred(
    r"\A(The (?:\w+ )?(?:issue|problem|bug|cause|reason|fix|difference|change|idea|point))"
    r"(?: here)? (?:is|was) (?:that|to) "
)
_SELF = deferred(r"\AI(?:'ve| have)? (?:also |now |just )?(?=[a-z]+ed )")
_IDENTIFIER = r"(?=\S{0,80}?(?:[a-z][A-Z]|\w_\w|\w\.[a-z]{2}|\w-\w{1,20}-\w))[\w.:/@-]{0,80}\w"
_NAMED = deferred(
    rf"(?<=\b[Tt]he) {_IDENTIFIER}(?= (?:function|method|class|component|call|field|parameter"
    r"|variable|property|file|template|rule|script|module|helper|object|array|command|approach"
    r"|route|endpoint|hook|flag|option|prop|interface|test)\b)"
)
_PLACE = deferred(
    rf"(?<=[a-z])(?<! is)(?<! are)(?<! was) (?:in|at|inside) (?:the |your )?{_IDENTIFIER}"
    r"(?: (?:file|function|method))?(?=[.:]\Z|,| (?:to|that|which|with|by|so|and|was|is|now) )"
)
_DEED_BEFORE_CODE = deferred(
    r"((?:I(?:'ve)? |[Vv]ersion )?(?i:changed|updated|rewrote|saved|wrote|created|added|bumped"
    r"|generated|documented) \S.{3,120}|.{3,60} is now live"
    r"|(?:The|A|Your) [^,:]{3,60} (?:is|was|has been) (?:now )?(?:written|saved|created|committed)"
    r"(?: and [\w-]+ed)?(?: \([^()]{1,80}\))?(?! in:)) (?:to|at|in):"
)
_WHEN_FIRST = deferred(r"Now,? when [^,]{1,200}, (?P<main>(?!it\b|and |or ).*)")
_WHEN_LAST = deferred(r"(?P<main>[^—;]{0,99}\b[Nn]ow [^—;]{1,150}?),? when .*")
# There "when" is a permission to wait for, or the object of its verb.
_NEEDS_ITS_WHEN = cue(r"\b(?:can|may|fixed|safe)\b|\bnow \w+\Z")
_HERE_ARE = cue(r"\A(?:here(?:'s| is| are) )?(?:(?:a )?(?:\w+ )?summary of (?=\w+ \w))?")
_SUMMARY_OF = cue(r"here(?:'s| is) (?:a|the) (?:\w+ )?summary of (?:the )?(?!what|how)(.{9,99}):")
_ANNOUNCES = cue(
    r"(?:here(?:'s| is) )?(?:(?:a|the) )?(?:\w+ )?(?:summary|recap"
    r"|(?:summary of )?(?:what|everything|(?:all )?(?:the )?changes)\b.{0,30}):"
)
_ALTERNATIVES = cue(r"\b(?:options|alternatives|approaches|ways|either|choices)\b")
FILE = cue(r"\w\.(?:[a-z]{2,4}|swift)\b")
_AWAITS_QUOTATION = cue(r"\b(?:now reads?|says?)\Z")
_NUMBERS = {word: n for n, word in enumerate("three four five six seven eight nine".split(), 3)}
_ALL_OF = cue(r"all (\w{1,5}) ")
_IN_CAPITALS = deferred(r"[ -][A-Z][a-z]")
_NO_NAME = cue(
    r"(?:or|and|but|then|it|this|you|what|the following|kept|please|skipped|same|(?:new|\w+ed)\Z)\b"
)


class Wording(NamedTuple):
    line: str
    cost: float  # Of what was cut.
    way: str
    items: str = ""  # Those of its list that it names, as they were written.


def wordings(found: list[Sentence], place: int, kind: Kind, limit: int) -> Iterator[Wording]:
    sentence, seen = found[place], {""}
    if kind == "done" and (summarised := _SUMMARY_OF.fullmatch(sentence.text)):
        line, cost = line_of(sentence._replace(text=f"{summarised[1]}."), kind, limit)
        if line and grammar.subjects(line):
            yield Wording(line, cost, "summarised")
    elif is_eligible(sentence, kind, is_alone=len(found) == 1):
        joined = with_other_items(found, place)
        for wording in _alone(joined, kind, limit):
            is_cut_to_one_name = joined is not sentence and " and " not in wording.line
            if wording.line not in seen and not is_cut_to_one_name:
                seen.add(wording.line)
                yield wording
    if kind != "failed" and (listed := _with_its_list(found, place, limit)):
        yield listed


def _alone(sentence: Sentence, kind: Kind, limit: int) -> Iterator[Wording]:
    def reworded(text: str, room: int = limit) -> tuple[str, float]:
        return line_of(sentence._replace(text=text), kind, room)

    text = sentence.text
    line, cost = line_of(sentence, kind, limit)
    yield Wording(line, cost, "as written")
    # "I removed the label and changed the text to:" is whole once it is cut.
    is_open = not line and text.endswith(":")
    is_rough = is_open or cost or count_names(text, line) > 1
    if is_rough and (words := count_words(abridge(text, limit)[0] if is_open else line)):
        yield Wording(*reworded(text, words - 1), "cut earlier")
    if is_open and (deed := _DEED_BEFORE_CODE.fullmatch(text)) and not TWO_PART.search(text):
        yield Wording(*reworded(f"{deed[1]}."), "cut earlier")
    is_too_long = bool(cost or not line)
    if (shorter := _trimmed(text, is_too_long=is_too_long)) != text:
        other, other_cost = reworded(shorter)
        if other_cost < cost or not line or other[:-1] not in line:
            yield Wording(other, other_cost, "trimmed")
        is_too_long = is_too_long and bool(other_cost or not other)
    if (cost or not line) and _stands_for_it(sentence):
        yield Wording(*reworded(sentence.bold_start), "bold start")
    if is_too_long and (not line or cost > MAX_WHOLE_CLAUSE_COST):
        longer, longer_cost = reworded(shorter, limit + MAX_DROPPED_ARTICLES)
        if longer_cost <= MAX_WHOLE_CLAUSE_COST and not longer.endswith("and more."):
            yield Wording(clipped(longer, limit), longer_cost, "clipped")
        if main := _without_condition(shorter):
            short, short_cost = reworded(main, limit - count_words(IN_SOME_CASES))
            yield Wording(short and f"{short[:-1]}{IN_SOME_CASES}.", short_cost, "in some cases")


def _without_condition(text: str) -> str:
    """What a sentence tells of new behaviour, if all that it loses is when that happens."""
    found = _WHEN_FIRST.fullmatch(text) or _WHEN_LAST.fullmatch(text)
    if not found or text.endswith(":") or CONTRAST.search(text) or CAVEAT.search(text):
        return ""
    main = found["main"]
    if (
        qualifies(main)
        or SWEEPING.match(main)
        or CHECKS.search(main)
        or _NEEDS_ITS_WHEN.search(main)
    ):
        return ""
    if main.partition(" ")[0] in grammar.VERBS:
        return ""  # An order.
    return (main if text.startswith(main) else f"Now {main}") if grammar.ends_well(main) else ""


def announces_work(sentence: Sentence) -> bool:
    """As "Here's a summary of the six speed-ups:" does, which is all there is above a table."""
    return bool(_SUMMARY_OF.fullmatch(sentence.text))


def opens_list(found: list[Sentence], place: int) -> bool:
    sentence, following = found[place], found[place + 1 : place + 2]
    is_caption = sentence.text.endswith(":") or sentence.role == "heading"
    is_above = any(
        s.depth > sentence.depth or s.is_labelled or s.bold_start or s.role == "heading"
        for s in following
    )
    is_continued = any(s.lead_in for s in following)  # Its items already begin with it.
    return is_caption and is_above and not (sentence.is_part or sentence.lead_in or is_continued)


def _is_announced(found: list[Sentence], place: int) -> bool:
    """Whether only a "Here's what changed:" stands between it and its list."""
    following = found[place + 1 : place + 2]
    is_next = any(_ANNOUNCES.fullmatch(s.text) and s.setting != "lesson" for s in following)
    return is_next and not CHECKS.search(found[place].text)


def _stands_for_it(sentence: Sentence) -> bool:
    """Whether its bold start is true without the rest."""
    rest = sentence.text.partition(sentence.bold_start or sentence.text)[2]
    return bool(rest) and not CAVEAT.search(rest) and not qualifies(rest.partition(",")[0])


def _trimmed(text: str, *, is_too_long: bool) -> str:
    """Without the words that leave no room for its point: its frame, and names from code."""
    if is_too_long:
        text = _SELF.sub("", _VERDICT.sub(r"\1: ", _FRAME.sub("", text)))
    if qualifies(text) or any(bound.search(text) for bound in (SWEEPING, REMOVAL)):
        return text  # "Nothing fails in A" and "I deleted the A file" need their A.
    return _PLACE.sub("", _NAMED.sub("", text))


def _with_its_list(found: list[Sentence], place: int, limit: int) -> Wording | None:
    """As in "Three fixes: the pager, the mailer and the importer"."""
    sentence, above_list = found[place], place + _is_announced(found, place)
    if not opens_list(found, above_list):
        return None
    items = parts_under(found, above_list)
    caption, cost = abridge(_HERE_ARE.sub("", sentence.text, 1), MAX_CAPTION_WORDS)
    caption = caption[:-1]
    if cost or not caption or is_talk(caption) or is_question(sentence.text) or ":" in caption:
        return None
    if LEANS_BACK.match(caption) or qualifies(caption) or grammar.DANGLING.search(caption):
        return None
    if _AWAITS_QUOTATION.search(caption):
        return None
    # Unless the caption itself says so, nobody could hear that these are plans, or are past.
    if sentence.role != "heading" and sentence.setting in ("plan", "past", "lesson"):
        return None
    if " " not in caption and not grammar.is_past(caption.lower()):
        return None  # "Added" says what its items are, and "Behaviour" does not.
    if items[:1] and items[0].role != "item" and len(items) < 2:
        return None
    names: list[str] = []
    for item in items:
        name = item_name(item)
        name = name if _IN_CAPITALS.search(name) else in_lower_case(name)
        is_limited = NEGATION.search(item.text) and not NEGATION.search(name)
        if not name or name in names or is_limited or item.setting != items[0].setting:
            break
        if is_question(item.text) or _NO_NAME.match(name) or grammar.OPENS_DEPENDENT.match(name):
            break
        if names_one_thing_twice(name, item.text):
            break
        if names and _is_deed(names[-1]) and not _is_deed(name) and not grammar.has_verb(name):
            break  # In "removed the pager and a new page", the page would be removed too.
        names.append(name)
    files = len(FILE.findall(" ".join(names)))
    if files > MAX_FILES or (files and caption.lower() in ("changed", "modified")):
        return None
    total = max(len(items), _counted(caption))
    is_english = looks_english(" ".join([caption, *(item.text for item in items[:3])]))
    for count in range(len(names), 0, -1):
        *others, last = names[:count] + ["more"] * (count < total)
        joint = ", and" if last == "more" else " or" if _ALTERNATIVES.search(caption) else " and"
        listed = f"{', '.join(others)}{joint} {last}" if others else last
        if not is_english:
            if count < total:
                break
            listed = ", ".join(names)
        if count == 1 < len(items) and count_words(names[0]) < MIN_ONLY_NAME_WORDS:
            break
        if count_words(line := f"{capitalised(caption)}: {listed}.") <= limit:
            written = " ".join(item.text for item in items[:count])
            return Wording(line, 0, "list" if count > 1 else "list of one", written)
    return None


def _counted(caption: str) -> int:
    """After "All five steps are done", two names would pass for all of them."""
    number = found[1].lower() if (found := _ALL_OF.match(caption)) else ""
    return int(number) if number.isdecimal() else _NUMBERS.get(number, 0)


def _is_deed(name: str) -> bool:
    first = name.partition(" ")[0].lower()
    return grammar.is_past(first) and grammar.verb_of(first) in grammar.CHANGES
