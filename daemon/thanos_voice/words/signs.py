"""Signs as words that read well on a screen too. `aloud.py` does the rest, for the ear only."""

import re

from thanos_voice.words.patterns import Replacements, deferred, text_before
from thanos_voice.words.sign_forms import with_usual_signs

CURRENCY = "$£¥€\u0e3f\u20a0-\u20c0"  # For a character class.
CURRENCY_CODES = "USD|EUR|GBP|INR|JPY|AUD|CAD|CHF|HKD|NZD|MXN|BRL"
# Codes that come in pairs and in the plural, as in "401/403" and "404s".
HTTP_CODES = frozenset("200 201 204 301 302 400 401 403 404 409 422 429 500 502 503 504".split())
PLURAL = r"(?!(?:is|was|as|has)\b)[a-z]+s\b"

_AMOUNT = rf"(?=(?:minus )?[{CURRENCY}v]?\d)"
BEFORE_NUMBER = rf"(?= ?−?[{CURRENCY}v]?\d)"
_PERIODS = {
    **dict.fromkeys(("s", "sec", "second"), "second"),
    **dict.fromkeys(("min", "minute"), "minute"),
    **dict.fromkeys(("h", "hr", "hour"), "hour"),
    **dict.fromkeys(("d", "day"), "day"),
    **dict.fromkeys(("wk", "week"), "week"),
    **dict.fromkeys(("mo", "month"), "month"),
    **dict.fromkeys(("y", "yr", "year"), "year"),
    "ms": "millisecond",
}
_SHORT_NOUNS = {"req": "request", "msg": "message", "tok": "token", "op": "operation"}
_PER = "|".join(
    [
        *_PERIODS,
        *_SHORT_NOUNS,
        *"""account batch call client core file frame host IP item iteration job key line message
        node page query request row run seat session tenant test thread token turn user worker
        GB MB TB kg km""".split(),
    ]
)
_PERIOD = f"/(?:{'|'.join(_PERIODS)})"
_PERIOD_AND_NOUN = f"{_PERIOD}/[a-z]{{2,12}}|/[a-z]{{2,12}}{_PERIOD}"
_RATE = deferred(
    rf"(?<![\w/.])(?:(?P<price>[{CURRENCY}]\d[\d.,]{{0,20}}[kKM]?)(?P<each>(?:/\w{{1,12}}){{1,3}})"
    rf"|(?P<count>\d[\d.,]{{0,20}}[kKM%]? ?[{CURRENCY}]?)?(?P<noun>[A-Za-z]{{0,12}})"
    rf"(?P<per>(?:/(?:{_PER})){{1,3}}|(?(count)(?:{_PERIOD_AND_NOUN})|(?!))))(?![\w/-]|\.\w)"
)
_PAIR = deferred(r"(?<![\w/.])(\d[\d,]{0,8})/(\d(?:,?\d){0,8})(?![\w/]|\.\d)")
_BEFORE_DATE = deferred(
    r"(?i)\b(?:on|by|due|until|since|before|after|expires|as of"
    r"|(?:trial|sale|freeze|sprint|subscription)(?: now)? (?:ends|starts)"
    r"|(?:re)?scheduled(?: \w+){0,3} for"
    r"|(?:deadline|date|launch|meeting) (?:is now|is|to|from|of)"
    r"|(?:release|demo) (?:to|from))(?: \d+/\d+ to)? \Z"
)
_SPAN = deferred(
    r"\bfrom (1[0-2]|[1-9])/(\d\d?) (?:to|through|until) (1[0-2]|[1-9])/(\d\d?)\b(?!/)"
)
_JOINING_WORD = "the|and|or|but|so|to|for|with|by|in|on|at|from|as|if|when|after|before|because"
_COUNTED = deferred(rf" of |(?: (?!(?:{_JOINING_WORD}) )\w+)? {PLURAL}")
_AFTER_DATE = deferred(
    r" (?:backup|snapshot|release|deploy|meeting|outage|incident|invoice)"
    rf"(?:[.,;?!]|\Z| (?:{_JOINING_WORD}|is|was|has)\b)"
)
_PAIR_OF_NAMES = deferred(r"(?i)\b(?:p\d\d/p\d\d|min/max)(?: [a-z]+)? (?:are now|are|is|to) \Z")
_BEFORE_SPLIT = deferred(r"\bsplit (?:is now|is|to|from|of)(?: \d+/\d+ to)? \Z")
_BEFORE_FRACTION = deferred(
    r"(?i)\b(?:cuts?|reduc\w+|shr[aiu]nks?|dropp?\w*|fell|gr[eo]ws?|rose|[di][en]creas\w+)\b"
    r".* by \Z|\ban? \Z"
)
_RATING = deferred(r"(?i)(\b(?:rat(?:ing|ed)|scored?)(?: \w+){0,3} \d\.\d)/(5|10)(?![\w/]|\.\d)")
_PER_PERIODS = deferred(
    r"(?<=\d)( [a-z]{2,12}s| req|(?=/\d{1,4}min\b))"
    r"/(?=\d{1,4} ?(?:s|sec|second|min|minute|h|hour)s?\b)"
)
_BEFORE_CHOICE = deferred(
    r"\b(?:tiers?|options?|versions?|python|approach|seasons?) [\"“]?\Z", re.IGNORECASE
)
# There the numbers are names, unless what follows counts them, as in "On Node 18/20 tests pass".
_BEFORE_NAMES = deferred(
    r"(?i)\b(?:ports?|Node(?:\.js)?|iOS|macOS|Android|Windows|Ubuntu|Debian|Java|JDK|PHP|React|Vue"
    r"|Angular|Postgres(?:QL)?|Xcode|HTTP|TLS|status(?: codes?)?) \Z|\d-\Z"
)
_RARER_CODES = deferred(r"4(?:08|10|13|15)/50[2-4]")
_OUTCOME = deferred(r" (?:is |are |now )?(?:pass|fail|green|done|complete|succe)")
_MIXED_NUMBER = deferred(rf"(?<![\w/.,])(\d{{1,3}}) (1/2|1/4|3/4)(?= {PLURAL})")
_RANGE = deferred(
    rf"(?<![\w.:/-])([{CURRENCY}]?(\d[\d,]{{0,12}})(?:[.:]\d{{1,6}})?(?:%|[a-df-zA-Z]{{1,2}}(?<!\dE))?)"
    rf"(?:[-–]| – | - (?=\d+\Z))(?=[{CURRENCY}]?(\d[\d,]{{0,12}})(?![\d,]*-(?:\d|[a-z]+-\w)))"
)
_FRACTIONS = {"1/2": "half", "1/3": "a third", "2/3": "two thirds", "1/4": "a quarter"}
_AFTER_WHOLE_NUMBER = {"1/2": "a half", "1/4": "a quarter", "3/4": "three quarters"}
_MINUS = (
    r"(?<![\w)%+-])[-−\u2010-\u2013]"
    rf"(?=(?:[A-Z]{{0,2}}[{CURRENCY}]|(?:{CURRENCY_CODES}|Rs\.?) ?)?\.?\d)"
)
# Beside other words, a sign before a number is a dash or part of a name.
_VARIABLE = r"(?<![-/.])(?:[ijNn]|length|len|count|size|width|height|total|offset)"
_LAST_TERM = r"(?=\d{1,3}(?:[.,;)]?\Z|[.,;)] | (?:to|and|in) ))"
# Accountants write a loss so, but "shown as ($5)" is about the format. These words fit both.
_BRACKETED_VALUE = (
    r"\b((?:is|was|are|were)(?: now)?|as|of|to|from|at|shows?)"
    rf" \(([{CURRENCY}]\d[\d.,]{{0,20}}[kKM]?|\d[\d.]{{0,6}}%)\)"
)
_DAY = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} \d\d?"
_BEFORE_NOUN = "from|to|with|of|uses?|using|[Rr]eplaced"
_LENGTH = r"(?<![°\w.′'\"])(\d{1,4}(?:\.\d\d?)?)"  # After degrees, its signs mean an angle.
_EXTENT = "wide|tall|high|long|deep|thick"
_SCREEN = "(?:screen|display|monitor|laptop|tablet|MacBook|iPad)"
_POWER = deferred(r"(?<=\d)(?!²(?![⁰¹²³⁴-⁹]))⁻?[⁰¹²³⁴-⁹]{1,3}")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def _rate(found: re.Match[str]) -> str:
    first, *others = (found["each"] or found["per"])[1:].split("/")
    noun = found["noun"] or ""
    is_counted = found["price"] or found["count"]
    is_plural = noun.endswith("s") or noun.isupper() or noun in _SHORT_NOUNS
    if not is_counted and not (first in _PERIODS and is_plural):
        return found[0]  # "client/host" and "day/month" are no rates.
    if short := _SHORT_NOUNS.get(noun.removesuffix("s")):
        noun = short if (found["count"] or "").strip() == "1" else f"{short}s"
    parts = [_PERIODS.get(part) or _SHORT_NOUNS.get(part, part) for part in (first, *others)]
    return " per ".join([f"{is_counted or ''}{noun}".strip(), *parts])


def stands_for_a_date(pair: re.Match[str]) -> bool:
    """As in "due 3/15", and not in "on 2/3 nodes"."""
    before = text_before(pair, 50)
    names_a_day = before.lower().endswith("the ") and _AFTER_DATE.match(pair.string, pair.end())
    is_dated = _BEFORE_DATE.search(before) or names_a_day or _is_in_span_of_days(pair)
    return bool(is_dated) and not _COUNTED.match(pair.string, pair.end())


def _is_in_span_of_days(pair: re.Match[str]) -> bool:
    """In "from 11/1 to 11/15", the first can be no share."""
    span = _SPAN.search(pair.string, max(0, pair.start() - 19), pair.end() + 15)
    month, day, last_month, last_day = map(int, span.groups()) if span else (0, 0, 0, 0)
    return (month > day or last_month > last_day) and max(day, last_day) > 12


def _pair(found: re.Match[str]) -> str:
    """A share is "18/20". "24/7", "50/50", "401/403" and "Tier 2/3" are none."""
    part, whole = (int(number.replace(",", "")) for number in found.groups())
    before = text_before(found, 60)
    if fraction := _FRACTIONS.get(found[0]):
        if found.string.startswith((" of ", " the "), found.end()):
            return fraction
        if _BEFORE_FRACTION.search(before):
            return fraction if before.endswith(" by ") else fraction.removeprefix("a ")
    is_date = part <= 12 and (whole <= 31 or 2000 < whole < 2100) and stands_for_a_date(found)
    is_counted = any(cue.match(found.string, found.end()) for cue in (_COUNTED, _OUTCOME))
    are_codes = HTTP_CODES.issuperset(found.groups()) or _RARER_CODES.fullmatch(found[0])
    are_names = _BEFORE_NAMES.search(before) or re.match(r"0\d", found[0])
    is_codes = part != whole and (are_codes or (are_names and not is_counted))
    is_years = 1990 < part < whole < 2100
    is_split = _BEFORE_SPLIT.search(before) or found.string.startswith(" split", found.end())
    is_even = found[0] == "50/50" and before.endswith((" to ", " go ")) and "/50" not in before
    is_split = is_split or (is_even and not is_counted)
    is_either = _BEFORE_CHOICE.search(before) or _PAIR_OF_NAMES.search(before)
    is_season = whole == part + 1 and found.string.startswith(" season", found.end())
    if part > whole or is_either or is_date or is_codes or is_years or is_season or is_split:
        return found[0]
    return f"{found[1]} of {found[2]}"


def _range(found: re.Match[str]) -> str:
    low, high = (int(number.replace(",", "")) for number in (found[2], found[3]))
    if found[0].endswith(" - ") and low >= high:
        return found[0]
    return f"{found[1]} to " if low < high or found[1] != found[2] else found[0]


_ENGLISH = Replacements(
    (rf"~[>=] ?{_AMOUNT}", " about "),
    (r" ?(?:↔|<[-=]>) ?", " and "),
    (r" ?(?:→|⇒|[-=]{1,2}>) ?", " to "),
    (r"(?<=[\d%]) ?(?:←|<-{1,2}(?= )) ?(?=\d)", " from "),
    (r"(?<!\ba)(?<!\bthe) (?:←|<-{1,2}(?= ))", ","),
    (r"(?<=\d)\.\.(?=v?\d)", " to "),
    (_BRACKETED_VALUE, r"\1 \2 in brackets"),
    (r"±|\+/-", " plus or minus "),
    (r"\b(UTC|GMT)\+(?=\d)", r"\1 plus "),
    (r"\b(UTC|GMT)[-−](?=\d)", r"\1 minus "),
    (rf"([{CURRENCY}])[-−](?=\d)", r"-\1"),
    (r"(?<=\d)/(?=[-−+]\d)", ", "),
    (_MINUS, "minus "),
    (r"(?<=\d)(?: − (?=\d)| - (?=[\d.]+ ?= ?\d))", " minus "),
    (r"(?<![\w-])[-−](?=Inf(?:inity)?\b|inf\b|∞)", "minus "),
    (rf"\b({_VARIABLE}|T) ?\+ ?(?=\d)", r"\1 plus "),
    (r"(\d ?(?:[kKM]|[KMGT]B))\+(?![\w+])", r"\1 plus "),
    (r"(\d(?:\^|\*\*)\d{1,3}) ?- ?(?=1\b)", r"\1 minus "),
    (rf"\b({_DAY}) [-–] (?={_DAY}\b)", r"\1 to "),
    (rf"\b(?<![-/.])([ijNn]|len|length) ?[-−] ?{_LAST_TERM}", r"\1 minus "),  # Not "size-4".
    (rf"\b({_VARIABLE})/(?=\d+\b(?![/.]\w))", r"\1 divided by "),
    (rf"(?<![\w+])\+(?=[{CURRENCY}]?\d)|(?<=\d) ?\+ ?(?=\d)|(?<=[\d%])\+(?![\w+])", " plus "),
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"(?<=\d)_(?=\d{3}(?:_\d{3}){0,5}\b)", ","),
    (r"!==?|≠| <> (?=['\"\d])", " is not "),
    (rf"\b({_BEFORE_NOUN}) ===(?=[ .,]|\Z)", r"\1 triple equals"),
    (rf"\b({_BEFORE_NOUN}) ==(?=[ .,]|\Z)", r"\1 double equals"),
    (r"(?:<=|≤) ?", " at most "),
    (r"(?:>=|≥) ?", " at least "),
    (rf"< ?{_AMOUNT}", " under "),
    (rf"> ?{_AMOUNT}", " over "),
    (
        r"\b((?i:when|if|unless|while|until)(?! \w+ing )(?: [a-z]\w*){1,2}) ?> ?(?=\w)",
        r"\1 greater than ",
    ),
    (r"(?<=\w) > (?=[A-Z]|--)", ", "),  # A way through menus.
    (r"(?<=\w) > (?=\w)", " greater than "),
    (r"(?<=\w) < (?=\w)|(?<=[a-z])<(?=[a-z]+(?:\.?\Z| [a-z]))(?![^<]{0,80}>)", " less than "),
    (r"(?<=\w) ?={1,3} ?(?=\w)", " equals "),
    (rf"(?:(?<!\w)~|≈) ?{_AMOUNT}", " about "),
    (r"(?<=\d) ?× ?(?=\d)", " by "),
    (r"×|(?<=\d) ?\* ?(?=\d)", " times "),
    (rf"\b({_VARIABLE}) ?\* ?(?=\w)|(?<=\w) ?\* ?(?=\d|{_VARIABLE}\b)", r"\1 times "),
    (r"÷", " divided by "),
    (r"(?<=\d)‱", " basis points"),
    (r"(?<=\d)‰", " per thousand"),
    (r"(?<![°\d.])([\d.]{1,6})(?<=\d)[★⭐](?![★⭐])", r"\1 stars"),
    (r"(?<![°\w.])(\d\d?)['′] ?(\d\d?)[\"″]", r"\1 foot \2"),
    (rf"{_LENGTH}″(?= (?!(?:{_JOINING_WORD}|{_EXTENT})\b)\w)", r"\1-inch"),
    (rf'\b((?:an?|the|on) )(\d\d(?:\.\d)?)"(?= {_SCREEN})', r"\1\2-inch"),
    (rf'{_LENGTH}(?:″|"(?= (?:{_EXTENT})\b))', r"\1 inches"),
    (rf"{_LENGTH}['′](?= (?:{_EXTENT})\b)", r"\1 feet"),
    (r"∞", " infinity "),
    (r"(?:(?<=\d) ?\*\* ?|(?:(?<=\d)|(?<=\b[a-z]))\^)(?=\d|minus)", " to the power of "),
    (r"(?<=\d)(?:\^| \*\* )(?=[a-z])", " to the power of "),
    (r"(?<=HEAD)~", " tilde "),
    (r"(?<=HEAD)\^+", lambda found: " caret " * len(found[0])),
    (rf"↑ ?{_AMOUNT}|(?<=\w )↑(?=[.,;]|\Z| and )", " up "),
    (rf"↓ ?{_AMOUNT}|(?<=\w )↓(?=[.,;]|\Z| and )", " down "),
    (r"§ ?(?=\d)", "section "),
    (r"(#\d{1,6}) ?[-–] ?#(?=\d)", r"\1 to "),
    (r"\b((?i:PR|issue|task|story|ticket|item|step|bug|option|number)s? )#(?=\d)", r"\1"),
    (r"\b(PR|[Dd]iscussion):? (?:PR )?#(?=\d)", r"\1 "),
    (r"(?<!\w)#(?=\d)", "number "),
    (r"(?<=\w)@(?=\w)", " at "),
    (r"&&?", " and "),
    (r"(?<= )\+(?= )", "and"),
    (r"\bC\+\+", "C plus plus "),
    (r"\b([CF])#", r"\1 sharp"),
    (r"(?:(?<!\S)|(?<=ASP))\.NET\b", " dot net"),
)
# The language of the voice is not known yet, so `sign_names` finds the words later.
_ELSEWHERE = Replacements(
    (r"<[-=]>|<>|<<|>>", ", "),
    (rf"{_MINUS}|(?<=[为是成をは])-(?=\d)", "−"),
    (r"[-=]>|⇒", "→"),
    (">=", "≥"),
    ("<=", "≤"),
    ("!=", "≠"),
    (rf"(?<![\dA-Za-z])~{BEFORE_NUMBER}", "≈"),
)
_ARROW = " ?(?:→|[-=]>) ?"
_LABEL = r"[\w'&-]{1,30}(?: [\w'&-]{1,30}){0,3}"
# As in "Click File → Save". In "Renamed Settings → Preferences" the arrow means "to".
_WAY_THROUGH_MENUS = deferred(
    r"(?:(?:\A(?:Click|Open|Select|Choose|Go to|Under)|\b(?:click|open|choose|go to|navigate to))"
    r" (?:[a-z]{1,12} ){0,2}|\bunder |\b[Ii]n (?:\w{1,20} ){0,2}(?=Settings|Preferences))"
    rf"[A-Z]{_LABEL}(?:{_ARROW}{_LABEL}){{1,6}}"
)
_SPACED_SLASH = deferred(r"((?<=\d) / (?=\d|(?:s|sec|min|hour|day|month|year)\b))| / ")
_TILDE_IN_RANGE = deferred(r"(?<=\d)~(?=\d)")
_ANY_SIGN = deferred(r"[^A-Za-z ,.:;'?-]|-[Ii]nf")


def without_menu_arrows(text: str) -> str:
    return _WAY_THROUGH_MENUS.sub(lambda way: re.sub(_ARROW, ", ", way[0]), text)


def signs_as_words(text: str, *, is_english: bool) -> str:
    if not _ANY_SIGN.search(text):
        return text
    text = _SPACED_SLASH.sub(lambda found: "/" if found[1] else ", ", with_usual_signs(text))
    text = _TILDE_IN_RANGE.sub("–", text)
    if is_english:
        text = _MIXED_NUMBER.sub(lambda f: f"{f[1]} and {_AFTER_WHOLE_NUMBER[f[2]]}", text)
        text = _POWER.sub(lambda power: f"^{power[0].translate(_RAISED)}", text)
        text = _PER_PERIODS.sub(r"\1 per ", _RATING.sub(r"\1 out of \2", text))
        text = _RANGE.sub(_range, _PAIR.sub(_pair, _RATE.sub(_rate, without_menu_arrows(text))))
    return (_ENGLISH if is_english else _ELSEWHERE).apply(text)
