"""English as it is said, where that differs from how it is written: "$5" is "5 dollars".

Every engine reads plain numbers well, so digits stay digits. What they get wrong is order, units
and the marks between numbers.
"""

import re
import unicodedata

from thanos_voice.words.letters_after_numbers import PARTS, is_scale, is_time
from thanos_voice.words.patterns import Replacements, deferred, text_before
from thanos_voice.words.signs import CURRENCY, CURRENCY_CODES, stands_for_a_date

_NUMBER = r"\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,12})?"
_START = r"(?<![\w.,])"
_MONTHS = """January February March April May June July August September October November
    December""".split()
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX".split()
_SCALES = {
    "k": "thousand",
    **dict.fromkeys(("m", "mm"), "million"),
    **dict.fromkeys(("b", "bn"), "billion"),
    "t": "trillion",
}
# Any other sign goes by its name in Unicode.
_MONEY = {
    **dict.fromkeys(("$", "USD"), "dollar"),
    **dict.fromkeys(("€", "EUR"), "euro"),
    **dict.fromkeys(("£", "GBP"), "pound"),
    **dict.fromkeys(("₹", "INR", "Rs.", "Rs"), "rupee"),
    **dict.fromkeys(("¥", "JPY"), "yen"),
    **dict.fromkeys(("A$", "AU$", "AUD"), "Australian dollar"),
    **dict.fromkeys(("C$", "CA$", "CAD"), "Canadian dollar"),
    "US$": "US dollar",
    **dict.fromkeys(("HK$", "HKD"), "Hong Kong dollar"),
    **dict.fromkeys(("NZ$", "NZD"), "New Zealand dollar"),
    "S$": "Singapore dollar",
    "NT$": "Taiwan dollar",
    **dict.fromkeys(("MX$", "MXN"), "Mexican peso"),
    **dict.fromkeys(("R$", "BRL"), "Brazilian real"),
    "CHF": "Swiss franc",
    "฿": "baht",
    "¢": "cent",
}
UNITS = {
    "ns": "nanosecond",
    **dict.fromkeys(("µs", "μs", "us"), "microsecond"),
    "ms": "millisecond",
    **dict.fromkeys(("s", "sec", "secs"), "second"),
    **dict.fromkeys(("m", "min", "mins"), "minute"),
    **dict.fromkeys(("h", "hr", "hrs"), "hour"),
    "d": "day",
    **dict.fromkeys(("wk", "wks"), "week"),
    "mo": "month",
    **dict.fromkeys(("yr", "yrs"), "year"),
    **dict.fromkeys(("kB", "KB", "kb", "KiB", "Ki"), "kilobyte"),
    **dict.fromkeys(("MB", "mb", "MiB", "Mi"), "megabyte"),
    **dict.fromkeys(("GB", "gb", "GiB", "Gi"), "gigabyte"),
    **dict.fromkeys(("TB", "TiB"), "terabyte"),
    **{f"{prefix}b": f"{name}bit" for prefix, name in (("M", "mega"), ("G", "giga"))},
    **dict.fromkeys(("kbps", "Kbps"), "kilobit per second"),
    "Mbps": "megabit per second",
    "Gbps": "gigabit per second",
    "fps": "frame per second",
    "rps": "request per second",
    "qps": "query per second",
    "Hz": "hertz",
    "kHz": "kilohertz",
    "MHz": "megahertz",
    "GHz": "gigahertz",
    "dB": "decibel",
    "px": "pixel",
    "mm": "millimeter",
    "cm": "centimeter",
    "km": "kilometer",
    "m²": "square meter",
    "km²": "square kilometer",
    "m³": "cubic meter",
    "Ω": "ohm",
    "kΩ": "kiloohm",
    "kg": "kilogram",
    "kWh": "kilowatt hour",
    "°C": "degree Celsius",
    "°F": "degree Fahrenheit",
}
_SIGN = "|".join([*map(re.escape, sorted(_MONEY, key=len, reverse=True)), f"[{CURRENCY}]"])
_SCALE = r"(?P<scale>(?:[kKmMbBT]|bn|MM| (?i:thousand|[mb]illion|trillion|lakh|crore))\b)?"
_AFTER_ARTICLE = deferred(r"\b[Aa]n? \Z")
_OF_RATIO = deferred(r"(?i)\b(?:aspect ratio from(?: \d+:\d+ to)?|ratio (?:is now|is|of|to)) \Z")
# There "$1" is a script's or a query's first argument.
_OF_ARGUMENTS = deferred(
    r"(?i)\b(?:arg(?:ument)?s?|param(?:eter)?s?|positional|capture|backreferences?|regex"
    r"|shell|bash|awk|(?:un)?quot(?:e[ds]|ing)(?= \$))\b"
)
_OF_MONEY = deferred(r"(?i)\b(?:cost|pric|fees?\b|charg|bill|budget|pay|spen[dt]|amount|per\b)")


def _before(found: re.Match[str]) -> str:
    return text_before(found, 12)


def _counted(number: str, name: str, found: re.Match[str]) -> str:
    """One second, two seconds, a two second wait."""
    noun, joint, rest = name.partition(" per " if " per " in name else " ")
    if not name.startswith("degree") and joint == " ":
        noun, joint, rest = name, "", ""
    is_one = number == "1" or _AFTER_ARTICLE.search(_before(found))
    if not is_one and not noun.endswith(("yen", "won", "baht", "dong", "hertz")):
        noun = "queries" if noun == "query" else f"{noun}s"
    return f"{number} {noun}{joint}{rest}"


def _currency(sign: str) -> str:
    return _MONEY.get(sign) or unicodedata.name(sign, "coin").removesuffix(" SIGN").lower()


def _with_scale(number: str, scale: str) -> str:
    scale = scale.strip()
    return f"{number} {_SCALES.get(scale.lower(), scale.lower())}".rstrip()


def _money(found: re.Match[str]) -> str:
    name, number = _currency(found["sign"]), found["number"]
    if found["scale"]:
        return _counted(_with_scale(number, found["scale"]), name, found)
    whole, _, cents = number.partition(".")
    if len(cents) != 2 or not name.endswith(("dollar", "euro", "pound")):
        return _counted(number, name, found)
    if not int(cents):
        return _counted(whole, name, found)
    small = _counted(str(int(cents)), "cent", found)
    if name == "pound":
        small = "1 penny" if cents == "01" else f"{int(cents)} pence"
    return small if whole == "0" else f"{_counted(whole, name, found)} and {small}"


def _argument(found: re.Match[str]) -> str:
    is_argument = _OF_ARGUMENTS.search(found.string) and not _OF_MONEY.search(found.string)
    return f"dollar {found[1]}" if is_argument else found[0]


def _money_range(found: re.Match[str]) -> str:
    amount = _with_scale(f"{found['low']} to {found['number']}", found["scale"] or "")
    return _counted(amount, _currency(found["sign"]), found)


def _measure(found: re.Match[str]) -> str:
    number, space, unit = found.groups()
    if unit == "us" and space:
        return found[0]
    if unit in ("s", "m", "h", "d") and not is_time(found):  # Such a letter can be many things.
        return found[0]
    return _counted(number, UNITS[unit], found) + " "


def _scaled(found: re.Match[str]) -> str:
    return _with_scale(found[1], found[2]) if is_scale(found) else found[0]


def _day(month: int, day: int) -> str:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return ""
    ending = "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{_MONTHS[month - 1]} {day}{ending}"


def _iso_date(found: re.Match[str]) -> str:
    day = _day(int(found["month"]), int(found["day"]))
    return f"{day}, {found['year']}{' at ' if found['time'] else ''}" if day else found[0]


def _local_date(found: re.Match[str]) -> str:
    """Where either number could be the month, they are said in the order written."""
    first, second, year = int(found["first"]), int(found["second"]), found["year"]
    days = {_day(first, second), _day(second, first)} - {""}
    day = days.pop() if len(days) == 1 else f"{first}, {second}"
    return f"{day}, {year}" if year else day


def _month_of_year(found: re.Match[str]) -> str:
    return f"{_MONTHS[int(found['month']) - 1]} {found['year']}"


def _short_date(found: re.Match[str]) -> str:
    month = next(n for n, name in enumerate(_MONTHS, 1) if name.startswith(found[1]))
    return _day(month, int(found[2])) or found[0]


def _is_surely_a_date(found: re.Match[str]) -> bool:
    is_all = found["first"] == found["second"] and _before(found).endswith("on ")  # "On 5/5".
    return stands_for_a_date(found) and not (is_all and not found["year"])


def _clock(found: re.Match[str]) -> str:
    if not found[3] and _OF_RATIO.search(text_before(found, 40)):
        return f"{found[1]} to {found[2]}"
    hour, minutes, half = int(found[1]), found[2], found[3]
    if found[0] == "00:00" and found.string.startswith((" UTC", " GMT"), found.end()):
        return "midnight"
    said = {"00": "" if half else " o'clock" if 0 < hour <= 12 else " hundred", None: ""}
    rest = said.get(minutes, f" oh {minutes[1]}" if minutes and minutes < "10" else f" {minutes}")
    return f"{hour}{rest}" + (f" {half.upper()}-M" if half else "")


def _dotted(found: re.Match[str]) -> str:
    parts = found[2].split(".")
    is_named = found[1] and not _before(found).lower().endswith("version ")
    joint = " dot " if len(parts) == 4 and not found[1] else " point "
    return ("version " if is_named else "") + joint.join(parts)


_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
_QUANTITY = rf" ?(?:%|[xkM]\b|(?:{_UNIT}|times|percent|{'|'.join(set(UNITS.values()))})s?\b)"
_RULES = Replacements(
    (r"\b0x([\dA-Fa-f]{1,8})\b", lambda found: f"hex {'-'.join(found[1].upper())}"),
    (
        rf"{_START}(?P<year>(?:19|20)\d\d)([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)"
        r"(?:(?P<time>T)(?=\d)|(?![\w-]))",
        _iso_date,
    ),
    (
        rf"{_START}(?P<first>[0-3]?\d)([-/.])(?P<second>[0-3]?\d)\2(?P<year>(?:19|20)\d\d)\b",
        _local_date,
    ),
    (
        rf"{_START}(?<!/)(?P<first>[01]?\d)/(?P<second>[0-3]?\d)(?:/(?P<year>\d\d))?\b",
        lambda found: _local_date(found) if _is_surely_a_date(found) else found[0],
    ),
    (rf"{_START}(?<!/)(?P<month>0[1-9]|1[0-2])/(?P<year>20\d\d)(?![\w/])", _month_of_year),
    (rf"{_START}(?<!-)(?P<year>20[2-9]\d)-(?P<month>0[1-9]|1[0-2])(?![\w-])", _month_of_year),
    (r"\b(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec) (\d\d?)(?![\w:])", _short_date),
    (r"\b((?:UTC|GMT|offset(?: is now| is| of| to)?) (?:plus|minus)) 0?(\d\d?):00\b", r"\1 \2"),
    (r"(?<=\d\d:\d\d)(?::\d\d(?:\.\d+)?)?Z\b", " UTC"),
    (r"(?<!\w)\$(\d)\b(?![.,]\d| (?:thousand|[mb]illion))", _argument),
    # Indian grouping, as in "2,50,000".
    (r"(?:₹|INR|Rs\.?) ?\d\d?(?:,\d\d){1,4},\d{3}\b", lambda found: found[0].replace(",", "")),
    (rf"\b({CURRENCY_CODES}) ?\$(?=\d)", r"\1 "),
    (r"(?<=\d)'(?=\d{3}\b)", ","),
    (rf"{_START}[1-9]\d{{0,2}}(?: \d{{3}}){{0,3}} 000\b(?!,\d)", lambda f: f[0].replace(" ", ",")),
    (r"(?<=€)[1-9]\d{0,2}(?:(?:\.\d{3}){2,4}|\.000)\b(?!,\d)", lambda f: f[0].replace(".", ",")),
    # A decimal comma, as in "5,50 €" and "€1.234,56".
    (
        rf"(?<=[{CURRENCY}])\d{{1,3}}(?:\.\d{{3}}){{0,4}},\d\d\b"
        rf"|{_START}\d{{1,3}}(?:\.\d{{3}}){{0,4}},\d\d(?= ?[{CURRENCY}])",
        lambda found: found[0].translate(str.maketrans(".,", ",.")),
    ),
    (
        rf"(?<!\w)(?P<sign>{_SIGN}) ?(?P<low>{_NUMBER}) to (?P<number>{_NUMBER})"
        rf"{_SCALE}(?=[,.;!?](?!\d)|\Z| (?:per|an?|each|for|and|in|on|by|at|with|or)\b)",
        _money_range,
    ),
    (rf"(?<!\w)(?P<sign>{_SIGN}) ?(?P<number>{_NUMBER}){_SCALE}", _money),
    (rf"{_START}(?P<number>{_NUMBER}){_SCALE} ?(?P<sign>{_SIGN})(?!\w)", _money),
    (
        rf"{_START}(\d{{1,3}}(?:\.\d+)?)(?:e|E(?=[-+]))([-+]?)(\d{{1,2}})\b",
        r"\1 times 10 to the \2\3",
    ),
    (r"(?<=10 to the )-(?=\d)", "minus "),
    (r"(\.\d{1,3}\.\d{1,3}\.\d{1,3})/(?=\d\d?\b)", r"\1 slash "),
    (rf"{_START}([vV])(\d{{1,4}}(?:\.(?:\d{{1,6}}|x)){{1,3}})\b", _dotted),
    (rf"{_START}()(\d{{1,4}}(?:\.\d{{1,6}}){{2,3}}|\d{{1,4}}(?:\.\d{{1,3}})?\.x)\b", _dotted),
    # A version far more often than a measure, and "1 point 25" is still the same number.
    (rf"{_START}()([1-9]\d?\.[1-9]\d)\b(?!{_QUANTITY}| (?:dollar|euro|[mb]illion))", _dotted),
    (r"(?<=\d[hm])(?=\d{1,2}[ms]\b)", " "),
    (rf"{_START}([1-9]\d{{0,5}})x(?=\d+px\b)", r"\1 by "),
    (r"(?<=\d)( ?)[kK]b per second", r"\1kbps"),
    (rf"{_START}({_NUMBER})( ?)({_UNIT})(?![\w'])", _measure),
    (rf"{_START}({_NUMBER})(k|M|bn|B(?= (?:param|token|row|user|model)))\b", _scaled),
    (rf"{_START}([1-9]\d{{0,5}}) ?x ?(?=\d+\b)", r"\1 by "),
    (rf"{_START}({_NUMBER})x\b", r"\1 times"),
    (rf"{_START}(?<!:)([012]?\d)(?::([0-5]\d))? ?([apAP])[mM]\b", _clock),
    (rf"{_START}(?<!:)([012]?\d):([0-5]\d)()(?![\w:])", _clock),
    (rf"{_START}(?<!:)(\d{{1,3}}(?:\.\d\d?)?):(\d)\b(?!:)", r"\1 to \2"),
    # Elsewhere "I" is a word, "IV" belongs to a cipher, and "VI" is an editor.
    (
        rf"(\b(?:{PARTS})|\b(?:{PARTS.lower()})(?= [IVX]{{2}})|\w(?= III?\b))"
        rf" ({'|'.join(_ROMAN)})\b(?!')",
        lambda found: f"{found[1]} {_ROMAN.index(found[2]) + 1}",
    ),
    (r"(?<=\d)²", " squared"),
    (r"(?<=\d)½", " and a half"),
    (r"\bvs\b\.?", "versus"),
    (r"\b24/7\b", "twenty-four seven"),
    (r"(?<=\d)/(?=\d)", ", "),
    (r"(?<=\w)/(?=\w)", " "),
    (r" +(?=[ ,.;:!?]|\Z)(?!\.\w)", ""),
)
# Not a mere "I", for which the templates would have every rule compiled while the daemon starts.
_ANYTHING = deferred(rf"[\d/]|\b(?:[IVX]{{2,}}|(?:{PARTS}) [IVX]|vs)\b")


def aloud(text: str) -> str:
    return _RULES.apply(text) if _ANYTHING.search(text) else text
