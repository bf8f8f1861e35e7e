"""Finds secrets by their shape, by the label before them, by looking random, or by what is near.

Every pattern starts at a fixed word or at the start of a run, and what comes before a failure is
bounded, so the time is linear in the length of the text.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator

from thanos_voice.base.plain import plain_lines
from thanos_voice.words.credential_words import Risk, credential_words
from thanos_voice.words.nearby import FAR, ORDINARY, REDACTED, REFERENCE, Span, nearby_secrets
from thanos_voice.words.patterns import deferred, text_before

__all__ = [
    "REDACTED",
    "redact",
    "redact_after",
    "redact_name",
    "redact_turn",
    "redact_whole",
    "redacted_ends",
]

OMISSION = "\n\n…\n\n"
HEAD_CHARACTERS = 6000
TAIL_CHARACTERS = 3000
# How far beyond a cut to look for the label or the rest of a secret that straddles it.
MARGIN_CHARACTERS = FAR
MIN_RANDOM_CHARACTERS = 16
MIN_WALLET_WORDS = 10  # Different ones.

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
    | (?<![\w.-])(?:\d{4}(?:[ .-]{1,3}\d{4}){2,3}(?:[ -]\d{1,4})?|\d{4}[ -]\d{6}[ -]\d{4,5}
        |[2-6]\d{12,18}|\d{3}-\d\d-\d{4})(?![\w-])  # A card, or a social security number.
    | \b[A-Z]{2}\d\d(?:[ ]?[A-Z\d]{4}){3,7}(?:[ ]?\d{1,3})?\b  # An IBAN.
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
        r"[ ](?:-u|--user)[ =][\"']?[^\s:,]{1,64}[:,](?P<value>\S+)",
        r"(?:mysql|mariadb)[^\n]{0,100}?[ ]-p(?P<value>\S+)",
        rf"(?:(?:sshpass|docker login).{{0,60}}? -p|redis-cli.{{0,60}}? -a) ?{_VALUE}",
        rf"(?:mongo|sqlcmd|zip|7z|rar|ldap|ipmitool|login|bcp|influx|cqlsh|mosquitto|-[uU] )"
        rf"[^\n]{{0,80}}? -[pPw](?: |(?=[^a-z\s]))(?!\d{{2,5}}(?::\d+)?\b){_VALUE}",
        r" -U [^\s%]{1,64}%(?P<value>\S+)",
        r"\w/(?P<value>[^\s/@]{3,64})@[a-z]\w{1,30}(?![\w/])(?<!latest)(?<!main)(?<!@v\d)",
        r"@[\w-]{1,63}\.[a-z.]{2,30}[`*]{0,2} ?[/:—–|] [`*]{0,2}(?P<value>[^\s`*]{0,99}[^\s`*.,])",
        r"\b(?:admin|root|guest|postgres)`?(?: / |:)`?(?P<value>[^\s`*/]{2,99}[^\s`*.,)])",
        rf"(?i:identified by)[ ]{_VALUE}",
    )
]
_LABEL = deferred(
    r"(?=[acklmpstп密パ])"  # How each starts. Trying them all at every letter takes twice as long.
    r"(?:(?P<password>pass(?:word|wort|wd|phrase|code)|contraseña|mot de passe|senha|пароль|密码"
    r"|パスワード|(?<![a-z])(?:pwd|pw|pin)|(?<=_)pass|(?<=--)pass|(?<![a-z])pass(?==))"
    r"|secret|token|credentials?|(?:api|access|private|license|signing)[ _-]?key|(?<![a-z])key"
    r'|(?<![a-z])auth(?==|":))',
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
# The words that open a wallet: a dozen or more, short, with no grammar between them.
_WORD_LIST = deferred(
    r"(?<![\w'-])(?:(?!(?:the|and|for|that|with|are|was|not|you|this|from|but|have|has|can|its)\b)"
    r"[a-z]{3,8}\b[ ]?){12,}+"
)
_RUN = deferred(rf"[A-Za-z0-9+/_=-]{{{MIN_RANDOM_CHARACTERS},}}")
_SEGMENT = deferred(rf"[A-Za-z0-9]{{{MIN_RANDOM_CHARACTERS},}}")
_PIECE = deferred(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDLIKE = deferred(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,21}|\d{1,8}", re.IGNORECASE)
# With no change of case to mark words, digits among the letters give a key away.
_ONE_CASE = deferred(r"(?=.*\d\D)(?:[a-z\d]+|[A-Z\d]+)|[a-f\d]{20,}|[A-F\d]{20,}")
_REST_OF_PHRASE = deferred(r"(?: (?!(?:and|for|so|until|but) )[^\W\d_]{1,20}){1,8}")
_COUNTED_TOKENS = deferred(r"(?i)(?:max|input|output)[ _]tokens\Z")
_TERM = deferred(r"[^\W_]{3,}")
_USUAL_PROMPT = deferred(
    r"(?i)(?:y(?:es|ep|eah)?|no?|sure|go|continue|retry|again|commit|push|merge|deploy|next"
    r"|lgtm|approved?|thanks|\d\d?|[a-e]|/[a-z:-]{1,40})[.!?]?"
)
_GOT_IN = deferred(r"\b(?:(?:logged|signed) (?:in|on)|authenticated|unlocked)", re.IGNORECASE)


def redact(text: str) -> str:
    """Replace secrets, and drop control characters. A long text keeps only its two ends."""
    head, tail = redacted_ends(text, HEAD_CHARACTERS, TAIL_CHARACTERS)
    return head + OMISSION + tail if tail else head


def redact_name(name: str) -> str:
    """A folder's name is no sentence: "secret-garden" gives nothing away."""
    name = _visible(name)
    return _replaced(name, [*_secrets(name), *_disguised_secrets(name)], 0, len(name))


def redact_turn(prompt: str, reply: str, *, whole_reply: bool = False) -> tuple[str, str]:
    """Redact the opening of each where only the other tells that it may hold a secret.

    "What is the password?" is answered with one word, and one word with "Logged in."
    With `whole_reply`, all of the reply is redacted and kept, however long it is.
    """
    is_bare = len(prompt.split(maxsplit=1)) == 1 and not _USUAL_PROMPT.fullmatch(prompt.strip())
    # A mere "login" in the reply is far more often the subject of the work.
    was_used = _risk(reply[:FAR]) is Risk.GRAVE or _GOT_IN.search(reply[:FAR])
    was_asked = _risk(f"{prompt[:FAR]}\n{prompt[-FAR:]}") is Risk.GRAVE
    if whole_reply:
        reply = redact_whole(reply, is_warned=was_asked)
    elif was_asked:
        reply = _warned(reply)
    return _warned(prompt) if is_bare or was_used else prompt, reply


def redact_after(prompt: str, text: str) -> str:
    """`text` without the words that redaction takes out of `prompt` altogether."""
    shared = set(_TERM.findall(text)).intersection(_TERM.findall(prompt))
    secrets = shared and shared.difference(_TERM.findall(redact(prompt)))
    return _TERM.sub(lambda term: REDACTED if term[0] in secrets else term[0], text)


def redact_whole(text: str, *, is_warned: bool = False) -> str:
    return _redacted_part(text, 0, len(text), is_warned=is_warned)


def _risk(text: str) -> Risk:
    return max((risk for _, _, risk in credential_words(text)), default=Risk.NONE)


def _warned(text: str) -> str:
    # The whole text goes at once, since what is removed may be the warning for what follows.
    if len(text) <= HEAD_CHARACTERS + TAIL_CHARACTERS:
        return _redacted_part(text, 0, len(text), is_warned=True)
    head = _redacted_part(text, 0, HEAD_CHARACTERS, is_warned=True)
    return head + OMISSION + _redacted_part(text, len(text) - TAIL_CHARACTERS, len(text))


def redacted_ends(text: str, head: int, tail: int) -> tuple[str, str]:
    """So many characters of the start and the end of a long text, or all of a short one and ""."""
    if len(text) <= head + tail:
        return _redacted_part(text, 0, len(text)), ""
    return _redacted_part(text, 0, head), _redacted_part(text, len(text) - tail, len(text))


def _redacted_part(text: str, start: int, end: int, *, is_warned: bool = False) -> str:
    before, kept, after = (
        _visible(part)
        for part in (
            text[max(0, start - MARGIN_CHARACTERS) : start],
            text[start:end],
            text[end : end + MARGIN_CHARACTERS],
        )
    )
    whole = before + kept + after
    spans = [*_secrets(whole), *_disguised_secrets(whole), *nearby_secrets(whole, is_warned)]
    return _replaced(whole, spans, len(before), len(before) + len(kept))


def _visible(text: str) -> str:
    text = unicodedata.normalize("NFC", plain_lines(text))
    return text if text.isascii() else _INVISIBLE.sub("", text).translate(_FULL_WIDTH)


def _replaced(whole: str, spans: list[Span], position: int, stop: int) -> str:
    parts: list[str] = []
    for first, last in sorted(spans):
        if last > position and first < stop:
            if not parts or whole[position:first].strip(" "):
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
    for words in _WORD_LIST.finditer(text):
        if len(set(words[0].split())) >= MIN_WALLET_WORDS:
            yield words.start(), words.start() + len(words[0].rstrip())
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
    lead = text_before(label, 24)
    if not value or value.startswith(REDACTED):
        return False
    if found["sign"] and "=" in found["sign"]:
        return not (found[0][0] in "sS" and value.isdigit())  # As in max_tokens=100.
    is_count = value.isdigit() and _COUNTED_TOKENS.search(lead + label[0] + found[0][0])
    if is_count or REFERENCE.fullmatch(value):
        return False
    is_quoted = found["value"][0] in "\"'“‘`"
    has_digit = len(value) >= 6 and any(map(str.isdigit, value))
    if not found["sign"] and not found["verb"]:
        is_flag = bool(re.search(r"--[\w-]*\Z", lead))
        return is_flag or has_digit or bool(label["password"] and is_quoted)
    is_in_name = label[0].isupper() or bool(re.search(r"[\w\"'-]\Z", lead))
    if label[0].lower() == "key" and not (found["sign"] and is_in_name):
        return has_digit
    return is_quoted or bool(found["colon"]) or not ORDINARY.fullmatch(value)


def _may_be_phrase(label: re.Match[str], found: re.Match[str]) -> bool:
    is_announced = found["sign"] or found["verb"] or label[0].lower() == "passphrase"
    return bool(label["password"] and is_announced and found["value"].isalpha())


def _looks_random(run: str) -> bool:
    """Names and paths fall into pronounceable pieces; keys and hashes do not."""
    pieces = _PIECE.findall(run)
    length = sum(map(len, pieces))
    if length < MIN_RANDOM_CHARACTERS:
        return False
    wordlike = sum(len(piece) for piece in pieces if len(piece) < 22 and _WORDLIKE.fullmatch(piece))
    return length < 2.7 * len(pieces) or wordlike < (0.7 if run.isalpha() else 0.55) * length
