"""The text of `notify`, which a script wrote to be heard as it is."""

from thanos_voice.news import Kind
from thanos_voice.words.patterns import Replacements, cue
from thanos_voice.words.prose import SHORT_CHARACTERS
from thanos_voice.words.reading import passages
from thanos_voice.words.redact import REDACTED, redact
from thanos_voice.words.speakable import speakable

# In Markdown these would be a tag and emphasis: "to <staging>", "3*4 GB of *.tmp".
_NO_MARKUP = Replacements(
    (r"(?<![\w<])<(?!(?:br|hr|p)>)([\w.-]{1,40})>(?!.{0,200}</)", r"\1"),
    (r"(?<!\S)\*\.([a-z]{1,5})(?!\.?\w)(?: files\b)?", r"\1 files"),
    (r"(?<=\w)\*(?=\w)", r"\\*"),
)
_LEVEL = r"(?i:warn(?:ing)?|error|fatal)"
# Markdown would join such a line to the one above it.
_LOG_LINES_APART = Replacements(
    (rf"(?m)^[ \t]{{0,12}}\[({_LEVEL})\]:? ", r"\1: "),
    (rf"\n[ \t]{{0,12}}(?={_LEVEL}(?:: |s: \d))", "\n\n"),
)
_WARNING = cue(r"(?:\A|[.!] )warn(?:ing)?(?:s: [1-9]|:(?! (?:0|none)\b))")
# One word is as often a field's value, as in "Error: null".
_ERROR = cue(r"(?:\A|[.!] )(?:errors: [1-9]|(?:error|fatal): (?!0|no errors?\b)\S*[^\s.,] \w)")


def with_log_lines_apart(text: str) -> str:
    return _LOG_LINES_APART.apply(text)


def as_stated(text: str) -> str:
    """It may be longer than a line."""
    if len(text) > SHORT_CHARACTERS:
        return speakable(text)
    safe = redact(text)  # First, since a secret with its signs escaped would not be known.
    safe = safe if "`" in safe else _NO_MARKUP.apply(safe)
    # "Delete A in B?" must not become "Delete?", so this says "left out".
    return " ".join(passages("", safe)) if REDACTED in safe else speakable(safe)


def trouble_left_out(line: str, stated: str, kind: Kind) -> str:
    """A sentence that tells of the worst of it, or ""."""
    if kind != "failed" and _ERROR.search(stated) and not _ERROR.search(line):
        return "There was an error."
    return "There was a warning." if _WARNING.search(stated) and not _WARNING.search(line) else ""
