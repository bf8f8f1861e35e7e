"""Finds secrets by their shape, by the label before them, or by looking random.

Every pattern starts at a fixed word or at the start of a run, and what comes before a failure is
bounded, so the time is linear in the length of the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from thanos_voice.words.patterns import deferred
from thanos_voice.words.plain import plain_lines

REDACTED = "[redacted]"
OMISSION = "\n\n…\n\n"
HEAD_CHARACTERS = 6000
TAIL_CHARACTERS = 3000
# How far beyond a cut to look for the label or the rest of a secret that straddles it.
MARGIN_CHARACTERS = 600
MIN_RANDOM_CHARACTERS = 16

Span = tuple[int, int]

_INVISIBLE = deferred("[\u00ad\u034f\u180e\u200c\u200d\u2060-\u2064\ufe00-\ufe0f]")
_FULL_WIDTH = {
    code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code - 0xFEE0).isalnum()
}
_MARKUP = deferred(r"[*`\\~]|</?[a-z]{1,6}>|<!--\s?-->")

_SHAPES = deferred(
    r"""
      -----BEGIN[A-Z0-9 ]{0,30}PRIVATE[ ]KEY[\s\S]*?(?:-----END[A-Z0-9 ]{0,50}-{0,5}|\Z)
    | (?<![\w+/=])[\w+/=]{1,80}+\s{0,4}-----END[A-Z0-9 ]{0,30}PRIVATE[ ]KEY[A-Z ]{0,6}-{0,5}
    | eyJ[\w-]{8,}(?:\.[\w-]+){0,4}
    | (?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|whsec_|shp(?:at|ss|ca)_|do[por]_v1_
        |[srp]k_(?:live|test)_|GOCSPX-|AGE-SECRET-KEY-|AIza|ya29\.|sntrys_|lin_api_)[\w-]{6,}
    | (?<![A-Za-z])(?:sk-[\w-]{8,}|(?:sk|hf|npm|gsk|r8|sbp|xai|pplx)[_-][A-Za-z0-9]{20,}
        |pypi-Ag[\w-]{16,}|SG\.[\w-]{16,}\.[\w-]*|hv[sb]\.[\w-]{16,})
    | (?:AKIA|ASIA)[A-Z0-9]{12,}
    | (?<![\w/+])(?=(?:[a-z\d/+]{0,28}+[A-Z]){12})[A-Za-z\d/+]{40}(?![\w/+])  # An AWS secret.
    | \$(?:2[aby]|argon2i?d?|[156y])\$\S{16,}
    | hooks\.slack\.com/services/\S+ | /api/webhooks/\S+
    """,
    re.VERBOSE | re.ASCII,
)
_QUOTED = (
    r'(?:"(?:[^"\\\n]|\\.){1,200}"'
    r"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”|‘[^’\n]{1,200}’)"
)
_VALUE = rf"(?P<value>{_QUOTED}[^\s,.)}}]*|\S+)"
_PLACES = [
    deferred(pattern, re.ASCII)
    for pattern in (
        r"://[^\s/:@]{0,100}:(?!\d{1,5}/)(?P<value>\S{1,200})@",
        r"(?<=\w):(?P<value>[^\s:@/]{4,100})@(?!sha256)[\w-]{1,63}[.:]",
        r"://(?P<value>[^\s/:@]{12,200})@",
        r"[?&](?i:key|sig|signature|code|auth|sid|session|x-amz-[a-z-]{1,20})=(?P<value>[^\s&]+)",
        r"(?i:authorization|cookie)[\"'`]?[ ]?[:=][ \"'`]{0,3}"
        r"(?P<value>(?i:bearer|basic|token|digest|bot)[ ]\S+|\S{0,64}?[\d=]\S*(?:[ ][\w-]+=\S+)*)",
        r"(?:[Bb]earer|Basic)[ ]`?(?P<value>(?=[A-Za-z]{0,40}[\d_=]|[A-Z]?[a-z]{1,40}[A-Z])\S{8,})",
        r"[ ](?:-u|--user)[ =][\"']?[^\s:]{1,64}:(?P<value>\S+)",
        r"(?:mysql|mariadb)[^\n]{0,100}?[ ]-p(?P<value>\S+)",
        rf"(?:(?:sshpass|docker login).{{0,60}}? -p|redis-cli.{{0,60}}? -a) ?{_VALUE}",
        rf"(?i:identified by)[ ]{_VALUE}",
    )
]
_LABEL = deferred(
    r"(?P<password>pass(?:word|wort|wd|phrase|code)|contraseña|mot de passe|senha|пароль|密码"
    r"|パスワード|(?<![a-z])(?:pwd|pw|pin)|(?<=_)pass|(?<=--)pass|(?<![a-z])pass(?==))"
    r"|secret|token|credentials?|(?:api|access|private|license|signing)[ _-]?key|(?<![a-z])key"
    r'|(?<![a-z])auth(?==|":)',
    re.IGNORECASE,
)
_LABELLED = deferred(
    r"s?(?:[_-][A-Za-z0-9]{1,12}){0,2}[\"'`*_\]]{0,4}"
    r"(?:[ \t]{0,20}(?P<sign>:=|=>|={1,3}|[:：|]|是|为|は)[*_]{0,2}\s{0,20}"
    r"|(?:[ ](?:for|of|to|on|in)(?:[ ]\S{1,40}){1,4}?)??"
    r"[ ](?P<verb>is|was|are|has|ist|es|est|(?:will|should|would) be|remains|to|as"
    r"|(?:set|reset|changed|updated) to)"
    r"(?:[ ](?:now|still|just|currently|simply|been|set to|reset to|changed to)){0,2}"
    r"(?P<colon>:)?\s{1,20}"
    r"|[ ]{1,4})" + _VALUE,
    re.IGNORECASE,
)
# What is said about a password, as against what one is.
_ORDINARY = deferred(
    r"[a-z-]{2,}(?:ed|ing|ly|ble)|a|an|the|no|not|now|never|in|on|at|to|for|from|of|and|or|but|it"
    r"|is|be|too|still|also|only|always|being|set|sent|kept|read|reset|wrong|right|empty|blank|null"
    r"|none|nil|true|false|(?:in)?valid|(?:in)?correct|(?:in)?secure|(?:un)?safe|weak|strong|short"
    r"|long|hidden|shown|optional|present|absent|gone|fine|ok|use|your|my|our|their|this|that|what"
    r"|str|string|text|unknown|unset|written|match|allow|avoid|prevent|make|work|we|i|you"
    r"|been|new|old|stale|fresh|live|active|public|private|there|here|available|good|bad",
    re.IGNORECASE,
)
_RUN = deferred(rf"[A-Za-z0-9+/_=-]{{{MIN_RANDOM_CHARACTERS},}}")
_SEGMENT = deferred(rf"[A-Za-z0-9]{{{MIN_RANDOM_CHARACTERS},}}")
_PIECE = deferred(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDLIKE = deferred(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,21}|\d{1,8}", re.IGNORECASE)
# With no change of case to mark words, digits among the letters give a key away.
_ONE_CASE = deferred(r"(?=.*\d\D)(?:[a-z\d]+|[A-Z\d]+)|[a-f\d]{20,}|[A-F\d]{20,}")
_REST_OF_PHRASE = deferred(r"(?: [^\W\d_]{1,20}){1,6}(?=[.,;\n]|\Z)")
# Where a secret is kept: a variable or a file.
_REFERENCE = deferred(
    r"\$?[A-Z_]{1,40}_(?:KEY|TOKEN|SECRET|PASSWORD)|[\w./~-]{0,80}\.?(?:\benv|\.(?:py|[jt]s|md|json"
    r"|ya?ml|toml|go|rs))"
)


def redact(text: str) -> str:
    """Replace secrets, and drop control characters. A long text keeps only its two ends."""
    head, tail = redacted_ends(text)
    return head + OMISSION + tail if tail else head


def redacted_ends(text: str) -> tuple[str, str]:
    """The start and the end of a long text, or all of a short one and ""."""
    if len(text) <= HEAD_CHARACTERS + TAIL_CHARACTERS:
        return _redacted_part(text, 0, len(text)), ""
    return (
        _redacted_part(text, 0, HEAD_CHARACTERS),
        _redacted_part(text, len(text) - TAIL_CHARACTERS, len(text)),
    )


def _redacted_part(text: str, start: int, end: int) -> str:
    before, kept, after = (
        _INVISIBLE.sub("", plain_lines(part)).translate(_FULL_WIDTH)
        for part in (
            text[max(0, start - MARGIN_CHARACTERS) : start],
            text[start:end],
            text[end : end + MARGIN_CHARACTERS],
        )
    )
    whole = before + kept + after
    position, stop = len(before), len(before) + len(kept)
    parts: list[str] = []
    for first, last in sorted([*_secrets(whole), *_disguised_secrets(whole)]):
        if last > position and first < stop:
            if first > position or not parts:
                parts += [whole[position:first], REDACTED]
            position = last
    return "".join(parts) + whole[position:stop]


def _disguised_secrets(text: str) -> Iterator[Span]:
    """Look again at the text as it reads once markdown is rendered."""
    places: list[int] = []
    shifts = [0]
    for mark in _MARKUP.finditer(text):
        places.append(mark.start() - shifts[-1])
        shifts.append(shifts[-1] + len(mark[0]))
    if places:
        for first, last in _secrets(_MARKUP.sub("", text)):
            yield (
                first + shifts[bisect_right(places, first)],
                last + shifts[bisect_right(places, last - 1)],
            )


def _secrets(text: str) -> Iterator[Span]:
    for shape in _SHAPES.finditer(text):
        yield shape.span()
    for pattern in _PLACES:
        for place in pattern.finditer(text):
            yield place.span("value")
    for run in _RUN.finditer(text):
        segments = _SEGMENT.findall(run[0])
        if any(map(_ONE_CASE.fullmatch, segments)) or any(map(_looks_random, (run[0], *segments))):
            yield run.span()
    covered = 0
    for label in _LABEL.finditer(text):
        found = _LABELLED.match(text, label.end()) if label.end() > covered else None
        if found and _gives_secret(label, found):
            value = found["value"]
            covered = found.start("value") + len(value.rstrip(".,;") or value)
            if _may_be_phrase(label, found) and (rest := _REST_OF_PHRASE.match(text, covered)):
                covered = rest.end()
            yield found.start("value"), covered


def _gives_secret(label: re.Match[str], found: re.Match[str]) -> bool:
    value = found["value"].strip("\"'`“”‘’*.,;:!?()")
    lead = label.string[max(0, label.start() - 24) : label.start()]
    if not value or value.startswith(REDACTED):
        return False
    if found["sign"] and "=" in found["sign"]:
        return not (found[0][0] in "sS" and value.isdigit())  # As in max_tokens=100.
    if _REFERENCE.fullmatch(value):
        return False
    is_quoted = found["value"][0] in "\"'“‘`"
    has_digit = len(value) >= 6 and any(map(str.isdigit, value))
    if not found["sign"] and not found["verb"]:
        is_flag = bool(re.search(r"--[\w-]*\Z", lead))
        return is_flag or has_digit or bool(label["password"] and is_quoted)
    is_in_name = label[0].isupper() or bool(re.search(r"[\w\"'-]\Z", lead))
    if label[0].lower() == "key" and not (found["sign"] and is_in_name):
        return has_digit
    return is_quoted or bool(found["colon"]) or not _ORDINARY.fullmatch(value)


def _may_be_phrase(label: re.Match[str], found: re.Match[str]) -> bool:
    is_announced = found["sign"] or found["colon"] or label[0].lower() == "passphrase"
    return bool(label["password"] and is_announced and found["value"].isalpha())


def _looks_random(run: str) -> bool:
    """Names and paths fall into pronounceable pieces; keys and hashes do not."""
    pieces = _PIECE.findall(run)
    length = sum(map(len, pieces))
    if length < MIN_RANDOM_CHARACTERS:
        return False
    wordlike = sum(len(piece) for piece in pieces if len(piece) < 22 and _WORDLIKE.fullmatch(piece))
    return length < 2.7 * len(pieces) or wordlike < (0.7 if run.isalpha() else 0.55) * length
