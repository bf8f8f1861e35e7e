"""What a letter after a number means, by the words around it. "5m" may be one of four things."""

import re

from thanos_voice.words.patterns import deferred, text_before
from thanos_voice.words.signs import HTTP_CODES, PLURAL

NEAR_CHARACTERS = 50

PARTS = (
    "Phase|Part|Stage|Step|Tier|Level|Chapter|Section|Type|Class|Round|Volume|Appendix|Milestone"
)
_AFTER_PART = deferred(rf"\b(?:{PARTS}|task|option|item|story|iPhone)s? \Z", re.IGNORECASE)
_LEADS_TO_TIME = deferred(r"(?:\b(?:in|took|takes?|after|every|for|within|hours?)|\dh) ?\Z")
_TIME_WORDS = (
    r"(?<!real )time(?:out|r)?s?|TTL|interval|delay|duration|expir\w+|retention|backoff|wait\w*|ago"
    r"|took|takes?|elapsed|(?:startup|latency)(?= (?:is|was|from|to) )"
)
_OF_TIME = deferred(rf"(?i)\b(?:{_TIME_WORDS}|runtime|\d+h|hours?|minutes?)\b")
# As in "the timeout to 300s" and "a 300s timeout", but not "a timeout causes 500s".
_TIME_WORD_BEFORE = deferred(
    rf"(?i)\b(?:(?:{_TIME_WORDS}|lifetime)(?: (?:is|was|now|of|to|from|about|\d+s))*"
    r"|after|every|within|(?:finished|completed|ran) in) \Z"
)
_TIME_WORD_AFTER = deferred(rf"(?i) (?:{_TIME_WORDS})\b")
# There "m" is megabytes, thousandths of a core or meters, and "M" is no million.
_OF_SIZE = deferred(
    r"(?i)\b(?:memory|heap|RAM|disk|CPU|size|upload|image|bundle|radius|distance)\b"
)
_OF_DISTANCE = deferred(r"(?i)\b(?:geofences?|movement|walking|nearby|away|\d+ ?km)\b")
# A word for time beyond this is about another number.
_NEXT_THING = deferred(r"(?:,|\band) (?:the|its|an?) ")
_OF_PERIODS = deferred(r"\b\d[WY]\b")  # Beside "1Y", "1M" is a month.
_RARER_HTTP_CODES = frozenset("304 307 308 405 408 410 413 415".split())
_DIMENSIONS = frozenset("128 256 384 512 768 1024 1536 3072".split())  # Of embeddings.
_PLURAL_OF_NUMBER = deferred(
    r"\b(?:(?:all|leading|trailing|(?:padded|filled) with) [01]|(?:three|four|five) 9"
    r"|their [1-9]0(?:s and [1-9]0)?)s\Z"
)
_NO_NOUN = deferred(r"[.,;?!]|\Z| (?:and|or|of|in|to|from|for|are|were|now)\b")
_COUNTED = deferred(f" {PLURAL}")
_LETTERED_PART = deferred(r"\b\d\d?[abc]\b")  # Beside "4c", "4d" is no four days.


def is_time(found: re.Match[str]) -> bool:
    """`found` has the number, any space and the letter."""
    number, space, unit = found.groups()
    before, after = text_before(found, 12), found.string[found.end() : found.end() + 24]
    is_named = bool(
        _TIME_WORD_BEFORE.search(text_before(found, 40)) or _TIME_WORD_AFTER.match(after)
    )
    is_led = bool(_LEADS_TO_TIME.search(before))
    if _AFTER_PART.search(before) or (space and unit in "md"):
        return False
    if unit == "s" and number in HTTP_CODES:
        return is_named and number.endswith("00")
    if unit == "s" and number in _RARER_HTTP_CODES:
        return is_named or is_led or before.endswith((" from ", " to "))
    if unit == "s":
        written = text_before(found, 20) + found[0]
        is_plural = _PLURAL_OF_NUMBER.search(written) and _NO_NOUN.match(after)
        return not (is_plural or re.fullmatch(r"(?:19|20)\d0", number))
    if unit == "d" and not is_named and _LETTERED_PART.search(_around(found)):
        return False
    if unit == "d" and (number in ("2", "3") or number in _DIMENSIONS):
        return is_named or (is_led and not after[1:2].isalpha())
    return unit != "m" or _is_minutes(found, before, after, is_led=is_led)


def is_scale(found: re.Match[str]) -> bool:
    """`found` has the number and the letter."""
    if _AFTER_PART.search(text_before(found, 12)):
        return False
    if _COUNTED.match(found.string, found.end()):
        return True
    if found[2] == "M":
        around = _around(found)
        return not (_OF_SIZE.search(around) or _OF_PERIODS.search(around))
    return found[0] != "401k"  # A pension.


def _is_minutes(found: re.Match[str], before: str, after: str, *, is_led: bool) -> bool:
    if after.startswith(" of ") and before.endswith("ithin "):
        return False  # It is as often a distance.
    if re.match(r" ?\d+s\b", after):
        return True
    if _COUNTED.match(after):
        return False
    if before.endswith(("took ", "takes ", " in ")):
        return True
    is_far = len(found[1].partition(".")[0]) > 2 or _OF_DISTANCE.search(_around(found))
    is_likely = _OF_TIME.search(_in_its_clause(found)) or (is_led and not is_far)
    return bool(is_likely) and not _OF_SIZE.search(_around(found))


def _around(found: re.Match[str]) -> str:
    return text_before(found, NEAR_CHARACTERS) + found.string[found.start() : found.end() + 20]


def _in_its_clause(found: re.Match[str]) -> str:
    before = text_before(found, NEAR_CHARACTERS)
    if any(map(str.isdigit, before)):
        before = _NEXT_THING.split(before)[-1]
    return before + _NEXT_THING.split(found.string[found.start() : found.end() + 20])[0]
