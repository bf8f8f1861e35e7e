"""Finds what may be a secret because a word for a credential is near, whatever the phrasing.

The question is turned round: not what looks secret, but what is plainly harmless. The nearer and
graver the warning, the less is kept.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import IntEnum

from thanos_voice.words.common_words import is_common
from thanos_voice.words.credential_words import Risk, credential_words
from thanos_voice.words.patterns import deferred

REDACTED = "[redacted]"
# How far a warning carries, in characters.
FAR = 600
NEAR = 250
MIN_PHRASE_WORDS = 3
MAX_WORD_LETTERS = 40

Span = tuple[int, int]


class Keep(IntEnum):
    ALL_BUT_PASSWORDS = 0  # Not "Winter2026!".
    ALL_BUT_CODES = 1  # Nor "hunter2" or "482913".
    ALL_BUT_QUOTED = 2  # Nor code spans or quotations, unless they name a route or a thing.
    WORDS = 3  # Nor those, nor names from code.
    WORDS_BUT_VALUES = 4  # Nor "marigold", if it stands where a value would.
    COMMON_WORDS = 5  # Nor any rare word, nor a common one beside it or in a value's place.


_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PIECE = deferred(
    r"(?<!`)`(?P<code>[^`\n]{1,200})`(?!`)"
    r"|(?<![\w=])(?:\"[^\"\n]{1,80}(?<![a-z]\.)\"|'[^'\n]{1,80}'(?!\w))|“[^”\n]{1,80}”|‘[^’\n]{1,80}’"
    r"|„[^“\n]{1,80}“|«[^»\n]{1,80}»|「[^」\n]{1,80}」"
    rf"|(?P<word>[{_UNSPACED}]+|[^\s|—·，。、；：（）！？{_UNSPACED}]+)"
)
_OPENERS = "*_~`\"'“‘([{<>¿¡"
_CLOSERS = "*_~`\"'”’)]}>.,;:?…"
_SENTENCE_END = deferred(r"[.!?](?<!\d.)(?=[*_\"”)]{0,3}\s)|\d\d[.!?](?=\s)|[。！？\n]")
_ROW = deferred(r"(?m)^[ \t]{0,12}(?:[-*+•|>]|\d{1,2}[.)])[ |-].*(?:\n{1,2}|\Z)")
_ITEM_NUMBER = deferred(r"(?m)^[ \t>#]{0,12}(\d{1,2})[.)] ")
_WORD = deferred(r"[^\W\d_]+(?:['’/-][^\W\d_]+){0,3}!?")
_LOWER_CASE_WORD = deferred(r"\b[a-z]+\b(?![.:/]\w)")
_TERMS = deferred(r"OAuth2|(?:SHA|AES|RS|HS|UTF)-?\d{1,3}|\d-digit")
# These stay even in a code span, or where a value would stand.
_WEB_TERMS = deferred(
    r"/log(?:in|out)|2FA|SHA-(?:256|512)|show/hide|(?:local|session)Storage|[Hh]ttpOnly|[Ss]ameSite"
)
# These have the look of a secret, and may be a weak one unless they describe a thing.
_PUBLIC_NAMES = deferred(
    r"1Password|Auth0|OAuth|[Aa]rgon2(?:id)?|PBKDF2|[Ee]d25519|[Bb]ase64|sha256|IPv[46]|i18n|E2E"
    r"|PKCE|JWKS|OIDC|SMTP|IdP|end-to-end"
)
# Without its last word, "Login works on Safari" would claim more.
_PLATFORMS = r"(?:Safari|Firefox|Chrome|Android|iOS|macOS|Linux)\b"
_ON_PLATFORM = deferred(rf" [io]n (?:{_PLATFORMS},? (?:and )?){{0,3}}{_PLATFORMS}\Z")
_PLATFORM = deferred(
    rf"(?<= for | and ){_PLATFORMS}"
    r"|(?<=in with )(?:Google|GitHub|GitLab|Microsoft|Facebook|Okta)\b"
)
_NAMED_THING = deferred(
    r" (?:integration|hash|login|flow|support|test|encod|setup|config|provider|plugin|SDK|CLI)"
)
_JOINT = deferred(r"[/-]")
_UNPRONOUNCEABLE = deferred(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[b-df-hj-np-tv-xz]{5}")
_COUNT = deferred(
    r"(?<!\d )\d{1,3}(?: (?:[a-z]{2,12} )?(?!is|as|was|has|works|expires)[a-z]{2,20}s\b|%)"
    r"|\d{1,3} (?:passed|failed|skipped)|(?<=Error: )[45]\d\d\b"
    r"|(?<=from )\d\d? to \d{1,3} (?:characters|attempts|tries|minutes|hours|days|rounds)\b"
)
_HARMLESS_NUMBER = deferred(
    r"(?:(?<=PR )|(?<=pull request )|(?<=[Pp]ort )|(?<=line )|(?<=issue )|(?=#))"
    r"#?\d{1,5}(?![\w-])"
    r"|(?<!\d )\d{1,3}(?:\.\d{1,3}){0,2}[.,:;)]?(?!\S| \d)"
    r"|\d{4,5} (?:tests|passed|files|lines|rows|tokens|(?:milli)?seconds|ms|bytes|bits)\b"
    r"|\d{1,3}(?:,\d{3}){1,2} (?:[a-z]{2,12} )?(?:user|account|session|row|request|record)s\b"
    r"|(?:(?<=permissions to )|(?<=chmod ))0[0-7]{3}\b"
)
_CODE = deferred(
    r"(?!(?:19|20)\d\d(?:-\d\d-\d\d)?\Z)\d{4,}(?:-\d+)*|\d{3}(?:-\d{3,})+"
    r"|(?=.*\d)[A-Za-z\d!@#$%^&*+?]{6,}|\d{1,2}(?:-\d{1,2}){2,}"
    r"|(?=.*\d)[A-Za-z\d]{3,6}(?:-[A-Za-z\d]{4,6}){2,}|[A-Z\d]{4,5}(?:-[A-Z\d]{4,5})+"
    r"|(?=.*[A-Za-z]\d.*[A-Za-z]\d)[\w-]{6,16}"
    r"|[A-Za-z]+[!@#$%^&*][A-Za-z!@#$%^&*]+"
)
_PASSWORD = deferred(
    r"(?=.*[A-Za-z]{2})(?=.*\d)(?=.*[!@#$%^&*])(?![a-z]+#\d+\Z|PR#|[@#])"
    r"(?!-?(?:US|AU|CA|HK|MX|NZ|NT)\$\d+[kKM]?\Z)[A-Za-z\d!@#$%^&*_-]{7,}"
    r"|[A-Z][a-z]{3,}(?:19\d\d|20\d\d|1234?5?6?)"
    r"|(?=.*[a-z])(?=.*[A-Z])(?=.*\d[A-Za-z]+\d)[A-Za-z\d]{6,}"
)
# Where a secret is kept: a variable or a file.
REFERENCE = deferred(
    r"\$?[A-Z_]{1,40}_(?:KEY|TOKEN|SECRET|PASSWORD)|[\w./~-]{0,80}\.?(?:\benv|\.(?:py|[jt]sx?|md"
    r"|json|ya?ml|toml|go|rs))"
)
# What is said about a password, as against what one is.
ORDINARY = deferred(
    r"[a-z-]{2,}(?:ed|ing|ly|ble)|a|an|the|no|not|now|never|in|on|at|to|for|from|of|and|or|but|it"
    r"|is|be|too|still|also|only|always|being|set|sent|kept|read|reset|wrong|right|empty|blank|null"
    r"|none|nil|true|false|(?:in)?valid|(?:in)?correct|(?:in)?secure|(?:un)?safe|weak|strong|short"
    r"|long|hidden|shown|optional|present|absent|gone|fine|ok|use|your|my|our|their|this|that|what"
    r"|str|string|text|unknown|unset|written|match|allow|avoid|prevent|make|work|we|i|you"
    r"|been|new|old|stale|fresh|live|active|public|private|there|here|available|good|bad"
    r"|done|ready|complete|green|clean|broken|them|one|both|before|well|again|bcrypt|argon",
    re.IGNORECASE,
)
_GRAMMAR = deferred(
    r"[a-z]{2,}ed|[a-z]+['’][a-z]+|pass[a-z]*|pin|codes?|keys?|token|secret|phrase|credentials?"
    r"|an?|the|no|not|now|never|in|on|at|to|for|from|of|and|or|but|it|its|is|was|are|were|be|been"
    r"|will|would|should|can|cannot|has|have|had|as|with|by|via|so|if|when|until|unless|only|still"
    r"|that|which|this|your|i|we|you|use|using|set|fails?|failing|works?|because|into|after",
    re.IGNORECASE,
)
_CLAUSE_WORD = deferred(r"but|not|no|only|if|unless|until|because|and|or|so|to|is|was")
_BEFORE_VALUE = deferred(
    r"(?i:\b(?:is|was|it's|now|be|to|from|with|use|using|try|tried|enter|type|remains|still|as|are"
    r"|ist|lautet|mit|es|est|avec|con|com|é|è)[ ]"
    r"|[:=/→(|][*_]{0,2}[ ]?|\n[-*> ]{0,4})[*_]{0,2}\Z"
)
_BEFORE_COMMON_VALUE = ("/ ", "with ")
_AFTER_VALUE = deferred(
    r"[*_]{0,2}(?:[.,;!?)]|[ ]{0,2}(?:\n|\Z|[|/])|[ ](?:as|to|and|for|until|when|at the)[ ])"
)
_NAMED_AFTER = deferred(
    r"[*_]{0,2} (?:as|is|for) (?:the|your|its|my|a) (?:\w+ ){0,2}(?:pass|PIN|secret|token|key)"
)
_AFTER_PASSWORD = deferred(r"(?i:pass(?:word|phrase|code)) \Z")
_PASSWORD_TOPIC = deferred(
    r"[a-z]+s|reset|field|hash|manager|policy|change|check|form|input|length|strength|prompt|flow"
    r"|[a-z]+(?:tion|ment)|login|auth|update|recovery|expiry|storage|page|screen|bug|logic|file"
    r"|did|does|must|may|could|while|then|test|support|history|hint|link|email|visibility|issue"
    r"|autofill"
)
# Common words in a row, where a value would stand and with no grammar to join them.
_PHRASE = deferred(r"(?:\b(?:is|was|to)|[:,(])[*_ ]{1,5}((?:[a-z]{2,12} ){1,7}[a-z]{2,12})\b")
_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SPACED_DIGITS = deferred(
    rf"\b(?:{_DIGIT}(?:[ ,-]{{1,2}}{_DIGIT}\b){{2,}}|\d{{1,4}}(?: \d{{1,4}}\b)+)", re.IGNORECASE
)


def nearby_secrets(text: str, is_warned: bool) -> Iterator[Span]:
    """`is_warned` says that a password was spoken of just before the text."""
    keep = _what_to_keep(text, is_warned)
    item_numbers = {item.start(1) for item in _ITEM_NUMBER.finditer(text)}
    pieces: list[tuple[int, int, bool]] = []
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if piece[0].isalpha():  # Most are, and no pattern for numbers or codes can fit those.
            if keep[start] and (level := max(keep[start], keep[end - 1])) >= Keep.WORDS:
                is_secret = _is_secret_word(text, start, end, level)
                is_secret = is_secret and not _is_public_name(text, start, end)
                pieces.append((start, end, is_secret and not REFERENCE.fullmatch(piece[0])))
            continue
        if piece["word"]:
            start = end - len(piece[0].lstrip(_OPENERS))
            end = start + len(text[start:end].rstrip(_CLOSERS))
        if REDACTED in piece[0]:
            pieces.append((*piece.span(), False))
        elif any(map(str.isalnum, text[start:end])) and start not in item_numbers:
            level = max(keep[start], keep[end - 1])
            is_secret = _is_secret(text, start, end, level) if piece["word"] else False
            pieces.append((start, end, is_secret or _is_quoted_secret(piece, level)))
    yield from _with_rest_of_phrase(text, pieces, keep)
    if not any(keep):
        return
    for phrase in _PHRASE.finditer(text) if Keep.COMMON_WORDS in keep else ():
        if keep[phrase.start(1)] == Keep.COMMON_WORDS and _is_bare_list(phrase[1].split()):
            yield phrase.span(1)
    for digits in _SPACED_DIGITS.finditer(text):
        if keep[digits.start()]:
            yield digits.span()


def _is_bare_list(words: list[str]) -> bool:
    return len(words) >= MIN_PHRASE_WORDS and not any(map(_GRAMMAR.fullmatch, words))


def _what_to_keep(text: str, is_warned: bool) -> bytearray:
    """A Keep for each character."""
    keep = bytearray(len(text) + 1)
    cues = [(0, 0, Risk.GRAVE)] * is_warned + list(credential_words(text))
    if not cues:
        return keep
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    zones: list[tuple[Keep, int, int]] = []
    for start, end, risk in cues:
        first = max(ends[max(0, bisect_right(ends, start) - 1)], start - NEAR)
        last = min(ends[bisect_left(ends, end)], end + NEAR)
        beyond = last + NEAR // 3
        if risk is Risk.GRAVE:
            zones += [(Keep.WORDS, start - FAR, end + FAR)]
            zones += [(Keep.COMMON_WORDS, min(first, start - NEAR // 3), end + FAR)]
        elif risk is Risk.LIKELY:
            zones += [(Keep.ALL_BUT_CODES, start - NEAR, end + FAR)]
            zones += [(Keep.WORDS, first, beyond), (Keep.WORDS_BUT_VALUES, first, last)]
        else:
            zones += [(Keep.ALL_BUT_CODES, first, beyond)]
        if risk is Risk.POSSIBLE:
            zones += [(Keep.ALL_BUT_QUOTED, end, beyond)]
            zones += [(Keep.WORDS_BUT_VALUES, *span) for span in _plain_values(text, end, beyond)]
    for level, start, end in sorted(zones):
        start, end = max(0, start), min(end, len(keep))
        keep[start:end] = bytes([level]) * (end - start)
    # A list or a table is about one thing, however long it is.
    for row in _ROW.finditer(text):
        start, end = row.span()
        if start and keep[start - 1] == Keep.COMMON_WORDS:
            keep[start:end] = bytes([Keep.COMMON_WORDS]) * (end - start)
    return keep


def _plain_values(text: str, start: int, end: int) -> Iterator[Span]:
    """Rare words in a value's place. With a capital or in a question, one mostly names a tool."""
    for word in _LOWER_CASE_WORD.finditer(text, start, end + MAX_WORD_LETTERS):
        is_introduced = _BEFORE_VALUE.search(text, max(0, word.start() - 12), word.start())
        if is_introduced and _AFTER_VALUE.match(text, word.end()) and not is_common(word[0]):
            ending = _SENTENCE_END.search(text, word.end(), word.end() + NEAR)
            if (ending[0] if ending else text[-1]) != "?":
                yield word.span()


def _is_quoted_secret(piece: re.Match[str], level: int) -> bool:
    inside = piece[0][1:-1]
    if piece["word"] or REFERENCE.fullmatch(inside) or _WEB_TERMS.fullmatch(inside):
        return False
    is_named = inside.startswith("/") or piece.string.endswith(" the ", 0, piece.start())
    least = Keep.WORDS if is_named else Keep.ALL_BUT_QUOTED
    return level >= least or any(_is_code(word, level) for word in inside.split())


def _is_code(word: str, level: int) -> bool:
    if len(word) > FAR:
        return False  # A long run is judged by how random it looks.
    return bool(_PASSWORD.fullmatch(word) or (level and _CODE.fullmatch(word)))


def _is_secret(text: str, start: int, end: int, level: int) -> bool:
    word = text[start:end]
    if level < Keep.COMMON_WORDS and _HARMLESS_NUMBER.match(text, start):
        return False
    if _is_public_name(text, start, end) or _WEB_TERMS.fullmatch(word):
        return False
    if level < Keep.WORDS:
        return _is_code(word, level)
    if _WORD.fullmatch(word) and not _is_secret_word(text, start, end, level):
        return False
    return not (_COUNT.match(text, start) or REFERENCE.fullmatch(word) or _TERMS.fullmatch(word))


def _is_public_name(text: str, start: int, end: int) -> bool:
    return bool(_PUBLIC_NAMES.fullmatch(text, start, end) and _NAMED_THING.match(text, end))


def _is_platform(text: str, start: int, end: int, level: int) -> bool:
    """Beside the word "password", a name after "for" or a mere "and" may be its value."""
    if level < Keep.COMMON_WORDS and _PLATFORM.fullmatch(text, start, end):
        return True
    return bool(_ON_PLATFORM.search(text, max(0, start - 40), end))


def _is_secret_word(text: str, start: int, end: int, level: int) -> bool:
    word = text[start:end]
    may_be_common = level == Keep.COMMON_WORDS or text.endswith(_BEFORE_COMMON_VALUE, 0, start)
    if not may_be_common and word.isalpha() and is_common(word):
        return False
    if _WEB_TERMS.fullmatch(word) or _is_platform(text, start, end, level):
        return False
    parts = _JOINT.split(word.removesuffix("!"))
    is_rare = not all(map(is_common, parts))
    if is_rare and (level == Keep.COMMON_WORDS or len(parts) > 2 or _UNPRONOUNCEABLE.search(word)):
        return True
    if level == Keep.WORDS or ORDINARY.fullmatch(word):
        return False
    if "/" in word or len(parts) > 2:
        return True
    before = text[max(0, start - 12) : start]
    if _NAMED_AFTER.match(text, end) and not _GRAMMAR.fullmatch(word):
        return is_rare or level == Keep.COMMON_WORDS
    if not start:
        return not text[end:].strip(" .!\n") and level == Keep.COMMON_WORDS
    is_introduced, is_last = _BEFORE_VALUE.search(before), _AFTER_VALUE.match(text, end)
    if is_rare:
        # In another language every word is rare, so the words before it have to be English.
        lead = _WORD.findall(text[max(0, start - 40) : start])[-3:]
        is_english = 2 * sum(map(is_common, lead)) > len(lead)
        return bool(is_introduced or (is_last and is_english and word.isascii()))
    if level < Keep.COMMON_WORDS:
        return bool(is_last and before.endswith(_BEFORE_COMMON_VALUE))
    if _AFTER_PASSWORD.search(before):
        return not (_GRAMMAR.fullmatch(word) or _PASSWORD_TOPIC.fullmatch(word))
    return bool(is_last and (is_introduced or before.endswith(", ")))


def _with_rest_of_phrase(
    text: str, pieces: list[tuple[int, int, bool]], keep: bytearray
) -> Iterator[Span]:
    """A passphrase mixes rare words with common ones, so a rare one takes its neighbours along."""
    if not any(is_secret for _, _, is_secret in pieces):
        return
    phrase: list[tuple[int, int, bool]] = []
    for piece in [*pieces, (len(text), len(text), False)]:
        start, end, is_secret = piece
        is_bare = text[start:end].isalpha() and keep[start] >= Keep.WORDS_BUT_VALUES
        if is_secret:
            yield start, end
        is_member = is_bare and not _CLAUSE_WORD.fullmatch(text, start, end)
        if phrase and (not is_member or text[phrase[-1][1] : start] != " "):
            yield from _secret_part(text, phrase)
            phrase = []
        if is_member:
            phrase.append(piece)


def _secret_part(text: str, phrase: list[tuple[int, int, bool]]) -> Iterator[Span]:
    rare = [index for index, (_, _, is_secret) in enumerate(phrase) if is_secret]
    if rare:
        first, last = rare[0], rare[-1]
        while first and not _GRAMMAR.fullmatch(text, *phrase[first - 1][:2]):
            first -= 1
        while last + 1 < len(phrase) and not _GRAMMAR.fullmatch(text, *phrase[last + 1][:2]):
            last += 1
        yield phrase[first][0], phrase[last][1]
