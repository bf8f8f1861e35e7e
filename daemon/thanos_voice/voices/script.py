"""Text as engines get it: free of their markup, and cut where a listener expects a breath."""

import textwrap

from thanos_voice.base.plain import plain
from thanos_voice.voices.voice import VoiceError
from thanos_voice.words.aloud import aloud
from thanos_voice.words.language import is_english
from thanos_voice.words.patterns import deferred
from thanos_voice.words.sign_names import with_signs_named

MAX_TEXT_CHARACTERS = 5000
MAX_PIECE_CHARACTERS = 200  # Piper's memory grows with the square of a piece's length.
MIN_PIECE_WORDS = 2  # Piper babbles after a lone word.
LONG_PIECE_WORDS = 8
MIN_WORDS_BESIDE_JOINT = 3

# [[phonemes]] and [[commands]] for Piper, espeak-ng and say; <tags> and [cues] for ElevenLabs.
_MARKUP = str.maketrans("[]<>", "    ")
_BREAK = deferred(r"(?<=[.!?,;:…]) |(?<=[。！？，；：、])")
_UNSPACED = deferred(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
# In every warm voice, and read well as it is. The rules for numbers would slow the daemon's start.
_COUNT_OF_AGENTS = deferred(r"\d+ agents|and \d+ more")
_JOINTS = frozenset({"and", "but", "so", "because", "which", "while", "after", "before", "with"})


def script(text: str, language: str = "en") -> str:
    """Raises VoiceError if there is nothing to say, or too much."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise VoiceError(f"the text is longer than {MAX_TEXT_CHARACTERS:,} characters")
    words = " ".join(with_signs_named(plain(text), language).translate(_MARKUP).split())
    if not any(character.isalnum() for character in words):
        raise VoiceError("the text has no words")
    return aloud(words) if is_english(language) and not _COUNT_OF_AGENTS.fullmatch(words) else words


def pieces(text: str) -> list[str]:
    """Phrases, so that the first can play while the rest are made."""
    found: list[str] = []
    for part in filter(None, _BREAK.split(text)):
        if found and min(_length(found[-1]), _length(part)) < MIN_PIECE_WORDS:
            found[-1] += f" {part}"
        else:
            found.append(part)
    found[:1] = _at_first_joint(found[0])
    return [short for piece in found for short in bounded(piece)]


def bounded(text: str) -> list[str]:
    return textwrap.wrap(text, MAX_PIECE_CHARACTERS, break_on_hyphens=False)


def _length(text: str) -> float:
    """In words, or their like for scripts without spaces."""
    words = sum(any(map(str.isalnum, word)) for word in text.split())
    return max(words, len(_UNSPACED.findall(text)) / 2)


def _at_first_joint(piece: str) -> list[str]:
    words = piece.split()
    if len(words) >= LONG_PIECE_WORDS:
        for index in range(MIN_WORDS_BESIDE_JOINT, len(words) - MIN_WORDS_BESIDE_JOINT + 1):
            if words[index] in _JOINTS:
                return [" ".join(words[:index]) + ",", " ".join(words[index:])]
    return [piece]
