"""Counting and limiting words, also in scripts that put no spaces between them."""

import math
import unicodedata
from collections.abc import Iterator

from thanos_voice.words.patterns import deferred

MAX_WORDS = 15
LETTERS_IN_LONGEST_WORD = 24
# In the time of a word, a voice says about two Chinese characters, three kana or five Thai signs.
KANA = "\u3040-\u30ff"
_DENSE = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
_UNIT = deferred(
    rf"(?P<dense>[{_DENSE}])|(?P<kana>[{KANA}])|(?P<unspaced>[{_UNSPACED}])"
    rf"|(?P<stop>[，。、！？；：.!?,])|[^\s{_DENSE}{KANA}{_UNSPACED}]{{1,{LETTERS_IN_LONGEST_WORD}}}"
)
_ASCII_WORD = deferred(rf"[^\s.!?,]\S{{0,{LETTERS_IN_LONGEST_WORD - 1}}}")
_WEIGHTS = {"dense": 15, "kana": 10, "unspaced": 6, "stop": 0, None: 30}  # In thirtieths.


def count_words(text: str) -> int:
    if text.isascii():  # The same count, several times sooner.
        return len(_ASCII_WORD.findall(text))
    return math.ceil(max((total for total, _ in _running_count(text)), default=0))


def limit_words(text: str, limit: int = MAX_WORDS) -> str:
    """Cut with no regard for meaning. `abridge` keeps a sentence true."""
    for total, start in _running_count(text):
        if total > limit or start > limit * 2 * LETTERS_IN_LONGEST_WORD:
            while start and unicodedata.category(text[start]).startswith("M"):
                start -= 1
            return text[:start].strip().rstrip(" ,;:，、；：")
    return text.strip()


def _running_count(text: str) -> Iterator[tuple[float, int]]:
    total = 0
    for unit in _UNIT.finditer(text):
        total += _WEIGHTS[unit.lastgroup]
        yield total / _WEIGHTS[None], unit.start()
