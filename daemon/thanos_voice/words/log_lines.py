"""The errors and warnings in a log that a script gives to `notify`."""

import re

from thanos_voice.base.plain import shorten
from thanos_voice.news import Kind
from thanos_voice.words.patterns import Replacements, cue

MAX_LOG_CHARACTERS = 2000
MAX_LINE_CHARACTERS = 300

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


def with_log_lines_apart(text: str) -> str:
    return _LOG_LINES_APART.apply(text)


def shortened_log(text: str) -> str:
    """Its start and its end, and then the gravest line of those that are cut."""
    if len(text) <= MAX_LOG_CHARACTERS:
        return text
    ends = shorten(text, MAX_LOG_CHARACTERS - MAX_LINE_CHARACTERS)
    for trouble in (_ERROR, _WARNING):
        if _first_line(trouble, ends):
            return ends
        if line := _first_line(trouble, text):
            return f"{ends}\n\n{shorten(line, MAX_LINE_CHARACTERS - 2)}"
    return shorten(text, MAX_LOG_CHARACTERS)


def error_line(text: str) -> str:
    return _first_line(_ERROR, text)


def _first_line(trouble: re.Pattern[str], text: str) -> str:
    """From the sentence that tells of it."""
    for line in with_log_lines_apart(text).splitlines():
        if found := trouble.search(line.strip()):
            return found.string[found.start() :].lstrip(".!? ")
    return ""


def trouble_left_out(line: str, stated: str, kind: Kind) -> str:
    """A sentence that tells of the worst of it, or ""."""
    if kind != "failed" and _ERROR.search(stated) and not _ERROR.search(line):
        return "There was an error."
    return "There was a warning." if _WARNING.search(stated) and not _WARNING.search(line) else ""
