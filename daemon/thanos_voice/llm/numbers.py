"""Whether a model's line has kept the agent's numbers, with their signs, scales and units."""

import itertools
from typing import NamedTuple

from thanos_voice.words.aloud import UNITS, aloud
from thanos_voice.words.clauses import NEGATION
from thanos_voice.words.patterns import deferred
from thanos_voice.words.signs import signs_as_words

MAX_TALLY = 12

_NUMBER_WORDS = {
    word: number
    for words, numbers in (
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
    )
    for word, number in zip(words.split(), numbers, strict=True)
}
_IN_WORDS = deferred(
    rf"\b({'|'.join(_NUMBER_WORDS)})\b(?:(?<=ty)[ -]({'|'.join(list(_NUMBER_WORDS)[1:10])})\b)?"
)
_IN_HUNDREDS = deferred(r"\b(\d{1,2}) hundred(?: (?:and )?(\d{1,2})\b)?")
_THOUSANDS = deferred(r"(?<=\d),(?=\d{3})")
_POINT = deferred(r"(?<=\d) point (?=\d)")
_LEADING_ZEROS = deferred(r"(?<![\w.])0+(?=\d)")
_NUMBER = deferred(r"(?<![\w.])v?(\d{1,12}(?:\.\d{1,12})*)")
_DIGITS = deferred(r"\d{1,12}")
_MARKUP = deferred(r"`|(?<!\d)\*+|\*+(?![\d*])")  # Not the sign in "60*60".
_COUNT = deferred(r"(?<![\w.])(\d{1,12})(?=((?: \.?[a-z][\w-]{1,20}){1,4}))")
_ENDS_A_NOUN = frozenset("in of to and or for on at by with from is are was were that the".split())
_OUTCOME = deferred(r"(?:pass|fail)(?:ed|ing)")  # "12 passed" counts tests.
_FACTOR = deferred(r"(?<![\w.])(\d{1,12}) times\b")
_GOAL = deferred(r"\bto (?:about )?(\d{1,12}(?:\.\d{1,12})*)")
_ORIGIN = deferred(r"\bfrom (?:about )?(\d{1,12}(?:\.\d{1,12})*)(?: [a-z]{1,12})? to \d")
_UNIT_NAMES = {*UNITS.values(), "dollar", "euro", "pound", "rupee", "yen", "cent", "percent"}
_QUANTITY = deferred(
    r"(minus |negative )?(?<![\w.])(\d{1,12}(?:\.\d{1,12})?)"
    rf"(?: (thousand|[mb]illion|trillion))?(?:[ -]({'|'.join(sorted(_UNIT_NAMES))})s?\b)?"
)
_LESS = deferred(
    r"\b(?:less|fewer|smaller|lower|faster|down|below|loss|fell|cut|sav|reduc|remov|drop)"
)
_BOUND = deferred(
    r"\b(?:(?P<lower>at least|over|above|(?:more|greater|newer|later|higher|longer) than)"
    r"|at most|under|below|up to|(?:less|fewer|older|earlier|lower|shorter) than)"
    r" (?:[a-z]{1,12} )?(?P<digits>\d{1,12}(?:\.\d{1,12})*)"
)
_EXCLUDES = deferred(
    r"\b(?:reject|refus|den[yi]|block|drop|skip|ignor|fail|forbid|prevent|error"
    r"|(?:was|were|every)\b)"
)
_SHARE = deferred(r"(?<![\w.])(\d{1,12}) (?:out )?of (?:the )?(\d{1,12})\b")


class _Quantity(NamedTuple):
    is_negative: bool
    digits: str
    scale: str
    unit: str


def changes_a_number(line: str, source: str) -> bool:
    source = _MARKUP.sub("", source)
    if _changes_digits(line.lower(), source.lower()):
        return True
    line = _as_said(line)
    if not (ours := _quantities(line)):
        return False
    written, source = set(_DIGITS.findall(source)), _as_said(source)
    theirs = _quantities(source)
    for quantity in ours:
        alike = [other for other in theirs if other.digits == quantity.digits]
        if alike and not any(_agrees(quantity, other, line) for other in alike):
            return True
        is_given = not written.isdisjoint((quantity.digits, f"{quantity.digits}000"))
        if quantity.unit and not (alike or is_given or quantity.digits == "1"):
            return True  # It passed for a tally, but nobody tallies minutes or dollars.
    if set(_GOAL.findall(line)) & set(_ORIGIN.findall(source)).difference(_GOAL.findall(source)):
        return True  # "From 340 to 120" has become "to 340".
    if _reverses_a_bound(line, source):
        return True
    said = {quantity.digits for quantity in _quantities(_SHARE.sub(r"\1", line))}
    # "18 of 20 pass" is not "20 pass", unless the reply goes on to say so.
    shares = _SHARE.findall(source)
    totals = [whole for part, whole in shares if part != whole and part not in said]
    digits = [quantity.digits for quantity in theirs]
    return any(whole in said and digits.count(whole) == totals.count(whole) for whole in totals)


def _reverses_a_bound(line: str, source: str) -> bool:
    if not (ours := _bounds(line)):
        return False
    theirs = _bounds(source)
    return any((digits, not is_lower) in theirs for digits, is_lower in ours - theirs)


def _bounds(said: str) -> set[tuple[str, bool]]:
    """Each number, and whether it is a lower bound. "Rejects files over 10" sets none."""
    return {
        (found["digits"], bool(found["lower"]))
        for sentence in said.split(". ")
        for found in _BOUND.finditer(sentence)
        if not (NEGATION.search(sentence) or _EXCLUDES.search(sentence))
    }


def _as_said(text: str) -> str:
    said = aloud(signs_as_words(text, is_english=True)).replace("%", " percent")
    return _in_digits(said.lower().replace(" point ", "."))


def _quantities(said: str) -> list[_Quantity]:
    return [_Quantity(bool(sign), *rest) for sign, *rest in _QUANTITY.findall(said)]


def _agrees(ours: _Quantity, theirs: _Quantity, line: str) -> bool:
    """Either may leave the unit to be understood, and "-30%" may become "30% smaller"."""
    has_other_unit = ours.unit and theirs.unit and ours.unit != theirs.unit
    has_sign = ours.is_negative == theirs.is_negative or (theirs.is_negative and _LESS.search(line))
    has_scale = ours.scale == theirs.scale or ours.unit.endswith("byte")  # As in "512M".
    return bool(has_sign and has_scale and not has_other_unit)


def _changes_digits(line: str, source: str) -> bool:
    """A model may count what the agent only listed. Any other number has to be the agent's."""
    line, source = _in_digits(line), _in_digits(source)
    known = set(_NUMBER.findall(source))
    counts = _counts(source)
    for number, noun in (ours := _counts(line)):
        theirs = {count for count, other in counts if other == noun}
        # "10 files" is not borne out by "340 files and 10 tests".
        is_elsewhere = any(count == number for count, _ in counts) or number not in known
        if theirs and number not in theirs and is_elsewhere:
            return True
    tallies = {number for number, _ in ours if int(number) <= MAX_TALLY}
    tallies = tallies.difference(_FACTOR.findall(line)) | {"0", "1"}
    if not known:  # As in "OAuth2", or in "phase two" for "the second phase".
        known = set(_DIGITS.findall(source)) or set(map(str, range(MAX_TALLY + 1)))
    return not set(_NUMBER.findall(line)) <= known | tallies


def _counts(text: str) -> set[tuple[str, str]]:
    """Each number with what it counts: "12 new tests" gives ("12", "test")."""
    found: set[tuple[str, str]] = set()
    for number, after in _COUNT.findall(text):
        words = list(itertools.takewhile(lambda word: word not in _ENDS_A_NOUN, after.split()))
        plurals = [w for w in words if w.endswith("s") and w.isalpha() and number != "1"]
        found.update((number, noun.removesuffix("s")) for noun in (plurals or words)[:1])
        if words and _OUTCOME.fullmatch(words[0]):
            found.add((number, "test"))
    return found


def _in_digits(text: str) -> str:
    text = _IN_WORDS.sub(lambda f: str(sum(_NUMBER_WORDS.get(w, 0) for w in f.groups())), text)
    text = _IN_HUNDREDS.sub(lambda found: str(100 * int(found[1]) + int(found[2] or 0)), text)
    return _LEADING_ZEROS.sub("", _POINT.sub(".", _THOUSANDS.sub("", text)))
