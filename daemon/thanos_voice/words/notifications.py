"""The text of `notify`, which a script wrote to be heard as it is."""

from thanos_voice.words.patterns import Replacements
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


def as_stated(text: str) -> str:
    """It may be longer than a line."""
    if len(text) > SHORT_CHARACTERS:
        return speakable(text)
    safe = redact(text)  # First, since a secret with its signs escaped would not be known.
    safe = safe if "`" in safe else _NO_MARKUP.apply(safe)
    # "Delete A in B?" must not become "Delete?", so this says "left out".
    return " ".join(passages("", safe)) if REDACTED in safe else speakable(safe)
