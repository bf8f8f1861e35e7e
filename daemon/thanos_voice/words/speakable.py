"""From what agents and models write to what a voice can say."""

import re
import unicodedata
from string import digits

from thanos_voice.words.abbreviations import in_full
from thanos_voice.words.aloud import UNITS
from thanos_voice.words.file_paths import PATH, last_part, path_in_code, path_in_prose
from thanos_voice.words.keyboard import name_of_sign, with_keys_named
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import limit_words
from thanos_voice.words.marks import with_marks_as_words, with_marks_named
from thanos_voice.words.operators import with_operators_named
from thanos_voice.words.patterns import Replacements, deferred, text_before
from thanos_voice.words.prose import blocks
from thanos_voice.words.redact import REDACTED, redact_name
from thanos_voice.words.sign_forms import with_usual_signs
from thanos_voice.words.signs import BEFORE_NUMBER, signs_as_words
from thanos_voice.words.stand_ins import GAP, WITHHELD

__all__ = ["ended", "limit_words", "speakable", "spoken", "spoken_name", "with_gaps"]

MAX_NAME_WORDS = 4
MAX_NAME_CHARACTERS = 255
MAX_CODE_WORDS = 4
MAX_NAME_PARTS = 7
NEAR_CHARACTERS = 150
ENDINGS = ".!?。！？؟।"

_CODE = deferred(r"`([^`]*)`")
# As in "`60 * 60` (1 hour)".
_SUM_WITH_VALUE = deferred(r"`\d+ ?\*[\d *]{1,40}` \((\d[\d.,]{0,9} ?[A-Za-z]{1,8})\)")
_COMPLEXITY_AS_CODE = deferred(r"`(O\([^`]{1,30}\))`")
_ARGUMENTS = deferred(r"(?<=\w)\([^()]{0,120}\)")
_SIMPLE_CODE = deferred(
    r"[\w\s./\\:@#~+,'*-]+|(?:[\w.-]{1,40} ?)?(?:[<>]=?|[=!]=|[≤≥]) ?v?\d[\w.]*"
    r"|-?\$[\d.,]{2,}|[\d.]+%"
)
# A date, a rate, a style or a remote branch: "ahead of origin/main" is not "ahead of main".
_NO_PATH = deferred(r"\d|(?:[a-z]+:)?[a-z]+-[\w-]+/\d+\Z|(?:origin|upstream)/\w+\Z")
# What "Added `limit: int = 5`" adds is `limit`.
_DECLARATION = deferred(
    r"(?:\{ ?|pub |const |let )?([A-Za-z][\w-]{2,60})\??(?:: | ?= ?(?!=)| \[\])\S"
)
_BEFORE_DECLARATION = deferred(r"\b(?:[Aa]dd(?:ed|s)|gained|[Nn]ew)(?: an?| the)? \Z")
_BEFORE_REMOVED = deferred(r"(?i)\b(?:remov|delet|dropp?|revert)\w* \Z")
# Without its value, "Added `backups = false`" would say the opposite.
_OFF = deferred(
    r"(?i)[:=] ?[\"'{]?(?:false|none|null|nil|no|off|never|disabled?|deny|0|-1)\b|\[\]\Z"
)
_BEFORE_SETTING = deferred(r"(?<!test )(?<![Tt]he )\b[Ss]et(?:s|ting)? \Z")
_SETTING = deferred(  # The number of a code may be a secret.
    r"(?i)(?!.*(?:code|combo|pin|key|pass(?:word)?|secret)s?(?!(?-i:[a-z])).*\d\Z)"
    r"([a-z][\w.-]{2,40})(?:: | ?= ?)(true|false|on|off|\d{1,3})"
)
_VERSION_RANGE = deferred(r"\^\d+\.\d[\d.]*\Z")
_TIMESTAMP = deferred(r"\d{4}-\d\d-\d\dT[\d:.]{5,15}Z?")
_TYPES = frozenset("bool boolean int number str string float u8 u32 u64 usize".split())
_VARIABLE = deferred(r"\A\$(?=[A-Z][A-Z_\d]{2,}\Z)|(?<=\w)/\.\.\.\Z")
_CONDITION = deferred(r"[\w.-]+ ?[<>=!]")
_NOUN = deferred(r" (?!is|was|as|has)[a-z]+s (?:are|were|now|get)\b")
_FLAG = deferred(r"--[a-z][\w-]+")
_FLAG_NAMED = deferred(r" (?:\w+ )?(?:flag|option|switch|arg|param|mode)")
_COMMAND_OR_SUM = deferred(r"\S --?\w\S* \S|[a-z] -\w|\D [-+*/] |_\*\Z")
_COMMAND_ON_PATH = deferred(
    r"(?:ls|cd|cat|rm|cp|mv|mkdir|touch|find|du|/[a-z:-]{1,40}) \S*/|.* \S*/\*\Z"
)
_STYLE_VARIABLE = deferred(r"\Avar\(--([\w-]{1,60})\)\Z")
# In `max(1, n)` the arguments are the meaning, `#020617` is no number, and `-created_at` descends.
_LOST_WHEN_SAID = deferred(
    r"(?:min|max|clamp|calc|translate|rgba?|hsla?)\(.|#0\d+\Z|\.\./\Z|-[a-z]{2,}[_A-Z]\w+\Z"
)
_FILES_OF_A_TYPE = deferred(r"(?:\*\*/)?\*\.([a-z]{1,5})")
_SUM_IN_BRACKETS = r"\([\w.]{1,30}(?:(?: ?[+*/] ?| - |-(?=\d))[\w.]{1,30}){1,4}\)"
_TERM = rf"(?:{_SUM_IN_BRACKETS}|\w{{1,30}}(?:\.\w{{1,30}})?)"
# Its brackets would pass for an aside, and a voice has no way to say them.
_FORMULA = deferred(
    rf"(?<![\w.])(?=[\w. +*×/^-]{{0,60}}\(){_TERM}(?:(?: [+*×/^] |[*^]| - (?=\d)){_TERM}){{1,5}}"
)
# Not as in "auth (login + signup) + 3 tests".
_BRACKET_AS_TERM = deferred(
    r"[*×^] ?\(|\) ?[*×^]|\d [+/] \(|\) / \d|(?:\*|\b\d+\b)[^()]{0,60}\) [-+] \d"
)
_UNSPEAKABLE = deferred(
    r"""
    (?:(?<!\w)|(?=\#)) (?:  # None starts inside a word, and asking once is quicker.
      (?:(?<![\w+])[A-Za-z][\w+]{1,15}://|\bwww\.|\b(?:mailto:|data:\w{1,20}/)|\bgit@
        |(?<![\w./-])[\w.-]{1,60}\.(?:com|org|net|io|dev|ai|app)/)
      (?:[!-~]*[\w/=\]])?
    | \b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b
    | \#?\b(?:0x)?(?=[a-f]{0,63}\d)(?=\d{0,63}[a-f])[0-9a-f]{7,}\b(?:\.{3}(?!\w))?
    | \#?\b\d{10,}\b
    | (?<=[ ])![a-z]\w+(?:\.\w+){0,3}  # Without its sign, "!isAdmin" would say the opposite.
    | (?<=[ ])(?=[\d*/,\ -]{0,40}\*[ ]\*)(?:[\d*][\d*/,-]{0,12}[ ]){4}[\d*][\d,-]{0,12}  # cron
    | \b(?=(?:[A-Za-z]{1,40}\d{1,40}){3}|(?:\d{1,40}[A-Za-z]{1,40}){3})\w+
    )""",
    re.VERBOSE | re.ASCII,
)
# One short hash in 27 has no letter.
_HASH_OF_DIGITS = deferred(
    r"(?i)(\b(?:commit(?:ted)?|pushed|merged|amended|hash|SHA|HEAD)\b"
    r"(?: (?:as|at|in|is|now|created|and pushed)){0,2}[:(—– -]{1,3})"
    r"(?:`\d{7,9}`|\d{7,9}\b(?![.,]\d| (?!(?:on|to|and|with|in|is)\b)[a-z]))"
)
_PATH_IN_CODE = deferred(r"`([\w.@~/-]{1,150})`")
_BEFORE_NEW_PLACE = deferred(r"(?i)\b(?:moved (?:\w+ )?(?:to|into)|lives (?:at|in)) \Z")
_BRANCH_BEFORE = deferred(r"(?i)\b(?:branch|ref|tag)(?: named| called|:)? \Z")
_BRANCH_AFTER = deferred(r" (?:branch|ref|tag)\b")
_PATH_WITH_SPACES = deferred(r"(?:~?/|[A-Z]:\\)(?!.* [-/.~]).* .*")
# After a file or a class. After "python" the number is a version, and after "localhost" a port.
_LINE_NUMBER = deferred(
    r"(\.(?!(?:com|org|net|io|dev|app|local|internal):)[A-Za-z]{1,10}|[a-z]file|[a-z][A-Z][a-z]+)"
    r"(?::|#L)\d{1,6}(?:(?:[-:]L?|,(?!0))\d{1,6}){0,7}\b(?![.,]\d)"
)
_BEFORE_TAG = deferred(r"(?<=[A-Za-z]):(?=\d)")
_NAME = deferred(r"(?<![A-Za-z0-9_])(?![A-Z]?[a-z]*+(?![A-Z0-9_]))[A-Za-z0-9_]+")  # No plain word.
_NAME_JOINT = deferred(
    r"_+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_BRANDS = deferred(
    r"Git(?:Hub|Lab)|(?:Java|Type)Script|(?:Postgre|My)SQL|SQLite|(?:mac|i)OS|iP(?:hone|ad)"
    r"|iCloud|[A-Z]{2}flow|OAuth2?|Open(?:AI|API|SSH|SSL)|GraphQL|YouTube|LinkedIn|jQuery|NaN"
    r"|DPoP|ESLint|[KL]aTeX|[a-z]?[A-Z]{2,}s?|IPv[46]|\d+dB(?:m|FS|A|i)|0x[\dA-Fa-f]+"
)
# Such as "CloudFront". A voice says it well, and the board shows it as it is known.
_PROPER_NAME = deferred(r"[A-Z][a-z]+[A-Z](?:[a-z]+|[A-Z]*)")
_FILE_BEFORE_NAME = deferred(r"\A[\w./-]{1,120}\.[a-z]{1,4}::?(?=[A-Za-z_]\w\w)")
_MEMBER = deferred(r"(?<=\w\w)(?:\.(?=[A-Z]\w|[a-z]{5})|::|->)|(?<!\w)\.(?=[A-Za-z])")
_SHORTCODE = deferred(r"(?<!\w):[a-z][a-z_+-]{1,30}:(?!\w)|\[[ xX]\]|[ℹ\u20e3]")
_FOOTNOTE = deferred(r"\[\^\d\d?\]:?")
_SIGN = deferred(rf"(?![<>≈→]{BEFORE_NUMBER})[^A-Za-z0-9 ]")
_KEPT_SIGNS = frozenset(f"{ENDINGS}{GAP},;:'-%‰°/−×±≥≤≠∞，、；：،¿¡")
_KEPT_CATEGORIES = ("L", "M", "N", "Sc")
_PAUSES = deferred(r" -{1,3} |[—()（）·]| – ")
_TIDYING = Replacements(
    (r"(?<![^\W_])/|/(?![^\W_])", " "),
    (r"(?<!\w)['-]+|(?<!s)'+(?!\w)|-+(?!\w)", " "),
    (r"(?:\A| )[\u0300-\u036f]+", " "),
    (r"(?<=[a-z])\.{3}(?= [a-z])", ","),
    (r" +", " "),
    (r" (?=[,;:!?，。、！？；：]|\.(?!\d))", ""),
    (r"(?<![,;:])[,;:]++(?=[.!?。])", ""),
    (r"([,;:.!?])[,;:.!?]+", r"\1"),
    (r"\A[ ,;:.!?，。、！？；：]+", ""),
)
_GAPS = deferred(rf"{GAP}(?:[ .,/:-]{{0,3}}{GAP})+")
_GAP_AFTER_VERB = deferred(rf"\b(is|was|are) {GAP}")
_GAP_AFTER_PREPOSITION = deferred(rf"(?:\b(?:at|in|to|as|on|from|via|with|of|[Ss]ee):? )?{GAP}")


def speakable(text: str) -> str:
    """Plain sentences on one line, with no secrets. A long text keeps only its two ends."""
    said = [line for block in blocks(text) if (line := spoken(with_gaps(block.text)))]
    return " ".join([*map(ended, said[:-1]), *said[-1:]])


def spoken_name(project: str) -> str:
    """A folder's name as a few words, or "" if nothing in it can be said."""
    name = redact_name(project[-MAX_NAME_CHARACTERS:]).rstrip("/").rpartition("/")[2]
    name = re.sub(r"\[\[.*?\]\]|<[^<>]*>|\.git\Z", " ", name).replace(REDACTED, " ")
    name = re.sub(r"[.,;:!?()`_-]", " ", _UNSPEAKABLE.sub(" ", name))
    name = spoken(_NAME.sub(_name_as_words, name))
    return limit_words(name, MAX_NAME_WORDS)


def ended(line: str) -> str:
    """The line with a full stop, unless it has an ending of its own."""
    line = line.rstrip(" ,;:，、；：")
    if not line or line[-1] in ENDINGS:
        return line
    return line + ("。" if "\u3040" <= line[-1] <= "\u9fff" else ".")


def with_gaps(prose: str) -> str:
    """Put a GAP for each URL, hash and stretch of code, and WITHHELD for each secret."""
    prose = prose.replace(GAP, "").replace(WITHHELD, "").replace(REDACTED, WITHHELD)
    prose = with_keys_named(with_usual_signs(prose))
    prose = _HASH_OF_DIGITS.sub(rf"\1{GAP}", _SUM_WITH_VALUE.sub(r"\1", prose))
    prose = _CODE.sub(_inline_code, _COMPLEXITY_AS_CODE.sub(r"\1", prose))
    if _BRACKET_AS_TERM.search(prose):
        prose = _FORMULA.sub(lambda f: GAP if _BRACKET_AS_TERM.search(f[0]) else f[0], prose)
    prose = in_full(_FOOTNOTE.sub("", _UNSPEAKABLE.sub(GAP, prose)))
    return with_marks_as_words(with_operators_named(prose))


def spoken(text: str) -> str:
    """Turn paths, names and signs into words, and close the gaps."""
    text = text.replace(WITHHELD, GAP)
    text = _SHORTCODE.sub(" ", unicodedata.normalize("NFC", text)).replace("’", "'")
    is_plain = "".join(filter(str.isalpha, text)).isascii()
    text = signs_as_words(with_marks_named(text), is_english=is_plain or looks_english(text))
    text = _LINE_NUMBER.sub(r"\1", PATH.sub(_path_in_prose, text.replace("()", "")))
    text = _NAME.sub(_name_in_prose, _MEMBER.sub(" ", _BEFORE_TAG.sub(" ", text)))
    text = _PAUSES.sub(", ", text.replace("…", ".")).replace("–", "-")
    text = _SIGN.sub(_kept_sign, text)
    text = _GAP_AFTER_VERB.sub(r"\1 left out", _GAPS.sub(GAP, " ".join(text.split())))
    text = _TIDYING.apply(_GAP_AFTER_PREPOSITION.sub(" ", text))
    return text.strip(" ,") if any(map(str.isalnum, text)) else ""


def _kept_sign(found: re.Match[str]) -> str:
    sign = found[0]
    is_kept = sign in _KEPT_SIGNS or unicodedata.category(sign).startswith(_KEPT_CATEGORIES)
    return sign if is_kept else " "


def _inline_code(found: re.Match[str]) -> str:
    if WITHHELD in found[1]:
        return WITHHELD
    if name := name_of_sign(found[1]):
        return name
    before = text_before(found, 20)
    if _BEFORE_DECLARATION.search(before) and (declared := _DECLARATION.match(found[1])):
        is_setting = len(found[1].split()) == 2 and _SIMPLE_CODE.fullmatch(found[1])
        if (not is_setting or found[1].split()[1] in _TYPES) and not _OFF.search(found[1]):
            return declared[1]
    if _BEFORE_SETTING.search(before) and (setting := _SETTING.fullmatch(found[1])):
        return f"{setting[1]} to {setting[2]}"
    if files := _FILES_OF_A_TYPE.fullmatch(found[1]):
        return files[1] + " files" * (not found.string.startswith(" file", found.end()))
    if _LOST_WHEN_SAID.match(found[1]):
        return GAP
    code = _ARGUMENTS.sub("", _ARGUMENTS.sub("", _STYLE_VARIABLE.sub(r"\1", found[1])))
    if not found[1].endswith((code, "()")) and found.string.startswith(" instead", found.end()):
        return GAP  # Its arguments may be all that differs.
    code = re.sub(r'\A"([\w -]+)"\Z', r"\1", _VARIABLE.sub("", code))
    is_bump = _VERSION_RANGE.match(code) and before.endswith((" from ", " to ", "` "))
    if is_bump and not re.search(rf"(?<![\^\d.]){re.escape(code[1:])}(?!\.?\d)", found.string):
        code = code[1:]  # But in "from `^1.2` to `1.2`", the sign is the news.
    code = _FILE_BEFORE_NAME.sub("", code).replace(": ", " ")  # It would pass for a label.
    if code.endswith((":", " .", ".*")) or "..." in code:
        return GAP  # It would end the sentence.
    if _LINE_NUMBER.search(code) and _BEFORE_REMOVED.search(before):
        return GAP  # Without the numbers of its lines, it would be the whole file.
    is_simple = _SIMPLE_CODE.fullmatch(code) and code.strip() and not code.startswith("\\")
    if not is_simple or len(code.split()) > MAX_CODE_WORDS or _COMMAND_OR_SUM.search(code):
        return GAP
    if _CONDITION.match(code) and _NOUN.match(found.string, found.end()):
        return GAP  # "`count > 0` rows" is no English.
    if _FLAG.fullmatch(code) and not _FLAG_NAMED.match(found.string, found.end()):
        return f"{code} flag"
    if _COMMAND_ON_PATH.match(code):
        return GAP  # With only the last part of its path, it is another command.
    if _PATH_WITH_SPACES.fullmatch(code):
        return _UNSPEAKABLE.sub(GAP, last_part(code))
    if len(re.split(r"[-_. ]", last_part(code))) > MAX_NAME_PARTS or _TIMESTAMP.fullmatch(code):
        return GAP  # Nobody can follow it by ear.
    if _NO_PATH.match(code):
        return _UNSPEAKABLE.sub(GAP, code)
    if _BRANCH_BEFORE.search(before) or _BRANCH_AFTER.match(found.string, found.end()):
        code = code.replace("/", " ")  # Its last part alone may be another branch's name.
    needs_folder = "/" in code and bool(_BEFORE_NEW_PLACE.search(before) or _has_namesake(found))
    return PATH.sub(
        lambda path: path_in_code(path[0], needs_folder=needs_folder), _UNSPEAKABLE.sub(GAP, code)
    )


def _has_namesake(code: re.Match[str]) -> bool:
    """Whether another path near it has the same last part."""
    near = code.string[max(0, code.start() - NEAR_CHARACTERS) : code.end() + NEAR_CHARACTERS]
    others = (other for other in _PATH_IN_CODE.findall(near) if other != code[1])
    return last_part(code[1]) in map(last_part, others)


def _path_in_prose(found: re.Match[str]) -> str:
    path = found[0].rstrip(".")
    return path_in_prose(path) + found[0][len(path) :]


def _name_in_prose(found: re.Match[str]) -> str:
    return found[0] if _PROPER_NAME.fullmatch(found[0]) else _name_as_words(found)


def _name_as_words(found: re.Match[str]) -> str:
    words = [word for word in _NAME_JOINT.split(found[0]) if word]
    if len(words) < 2 or _BRANDS.fullmatch(found[0]) or found[0].lstrip(digits) in UNITS:
        return found[0].strip("_")
    # A voice spells out capitals, which is right only for short abbreviations.
    said = [w if w.rstrip("s").isupper() and len(w) <= 4 else w.lower() for w in words]
    return " ".join([words[0] if words[0].istitle() else said[0], *said[1:]])
