"""The errors and warnings in a log that a script gives to `notify`."""

from thanos_voice.events import Trouble
from thanos_voice.news import Kind
from thanos_voice.words.patterns import Replacements, cue

MAX_LOG_CHARACTERS = 200_000

_LEVEL = r"(?i:warn(?:ing)?|error|fatal)"
# Markdown would join such a line to the one above it.
_LOG_LINES_APART = Replacements(
    (rf"(?m)^[ \t]{{0,12}}\[({_LEVEL})\]:? ", r"\1: "),
    (rf"\n[ \t]{{0,12}}(?={_LEVEL}(?:: |s: \d))", "\n\n"),
)
_WARNING = cue(r"(?:\A|[.!?] )warn(?:ing)?(?:s: [1-9]|:(?! (?:0|none)\b))")
# One word is as often a field's value, as in "Error: null".
_ERROR = cue(
    r"(?:\A|[.!?] )(?:errors: [1-9]|(?:error|fatal): (?!0|no errors?\b)\S*[^\s.,] ['\"`]?\w)"
)
_FAILURE = cue(
    r"(?<!\b0 )(?<!\bno )(?<!zero )(?<!none )(?<!without )"
    r"\b(?:fail(?:s|ed|ing|ures?)?|errors?|fatal|could not|cannot)\b(?!: 0\b)"
)


def with_log_lines_apart(text: str) -> str:
    return _LOG_LINES_APART.apply(text)


def gravest_trouble(log: str) -> Trouble:
    """Only the fact: without the lines around it, a secret in that line would not be known."""
    lines = _lines(log)
    if any(map(_ERROR.search, lines)):
        return "error"
    return "warning" if any(map(_WARNING.search, lines)) else ""


def error_line(redacted: str) -> str:
    """The first, from the sentence that tells of it."""
    for line in _lines(redacted):
        if found := _ERROR.search(line):
            return line[found.start() :].lstrip(".!? ")
    return ""


def _lines(log: str) -> list[str]:
    return [" ".join(line.split()) for line in with_log_lines_apart(log).splitlines()]


def trouble_left_out(line: str, stated: str, kind: Kind, in_whole_log: Trouble) -> str:
    """A sentence that tells of the worst of it, or ""."""
    has_error = in_whole_log == "error" or _ERROR.search(stated)
    is_told = _ERROR.search(line) or (kind == "failed" and _FAILURE.search(line))
    if has_error and not is_told:
        return "There was an error."
    has_warning = in_whole_log == "warning" or _WARNING.search(stated)
    return "There was a warning." if has_warning and not _WARNING.search(line) else ""
