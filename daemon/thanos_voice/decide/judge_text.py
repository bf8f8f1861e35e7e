"""A reply cut down to the agent's own sentences, and a search for phrases in them.

A phrase is a row of slots with spaces between them. The first is never optional or a gap.

    tests|build    any one of these words         ^    the start of a sentence
    still?         a word that may be missing     $    its end
    ..             up to GAP_WORDS other words    ,    any pause: comma, colon, dash, bracket
    #              a number other than zero       no   also "0" and "zero"

Words are in lower case with contractions spelled out. Code and quotations become the word "it",
and every way to say that something could not be done becomes "cannot".

The places of each word are the bits of an integer, so a phrase costs a few shifts however the
text repeats itself, and there is no large regular expression to compile or to crawl.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from thanos_voice.words.patterns import deferred

RAW_CHARACTERS = 8000  # From each end, before code blocks go.
HEAD_CHARACTERS, TAIL_CHARACTERS = 700, 1300
HEAD_SENTENCES, TAIL_SENTENCES = 12, 28
GAP_WORDS = 4
ENDING_CHARACTERS = 12

# A question mark in any script, then at most brackets and emoji. Japanese often does without one.
_QUESTION = deferred(r"(?:[?？؟\u037e፧⁇⁈‽]|か。)[^\w.'\"]*_*$")
# A question that leads into a menu ends in a colon instead.
_LEADS_TO_MENU = deferred(
    r"(?:^|[,:—] )"
    r"(?:(?:do|would) you|should i|shall i|want (?:me|to)|which \w+ (?:do|would|should))\b"
)
# A checklist in a code block can end in the real question.
_FENCED_QUESTION = deferred(r"\n(?:Proceed|Approve)\b[^\n]{0,60}\?(?=\s*```\s*$)", re.I)
# The count that a test runner prints, and a table's row that marks a check as failed.
_TALLY = deferred(r"\b\d{1,6} (?:passed|passing|failed|failing)\b", re.I)
_FAILED_ROW = deferred(
    r"^\|[^|\n]{0,30}\b(tests?|build|ci|lint|deploy)\b[^|\n]{0,30}\|"
    r" {0,9}(?:❌|fail)[^|\n]{0,60}\| ?\r?$",
    re.M,
)
_INLINE_CODE = deferred(r"`[^`\n]{1,200}`")
_QUOTED = deferred(r'"[^"\n]{1,200}"|“[^“”\n]{1,200}”|「[^「」\n]{1,200}」|://[^\s)]*[\w/=?]')
_ITEM = deferred(r"\s{0,12}(?:[-+•]|\(?(?:\d{1,2}|[a-d])[.)])\s|\s\s|option \w\b")
_SENTENCE_END = deferred(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) |(?<=[。！？؟])(?=\w)")
_UNABLE = deferred(
    r"\b(?:c(?:an|ould) not|unable to|not (?:(?:been|be|yet) )?(?:able|managed?) to)\b"
)
_WORD = deferred(r"[^\W_]+(?:[-./][^\W_]+)*|[,;:—–(]| - |[✅❌]")
_SPELLED_OUT = (
    ("can't", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("could not be ", "failed to be "),  # A report, where "cannot be" states a rule.
    ("let's", "let us"),
    ("'s ", " is "),
    ("'re ", " are "),
    ("'ve ", " have "),
    ("'ll ", " will "),
    ("'d ", " would "),
    ("'m ", " am "),
)
_SAME_WORD = {
    **dict.fromkeys([";", ":", "—", "–", "(", " - "], ","),
    **dict.fromkeys(["0", "zero"], "no"),
    **dict.fromkeys(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], "#"),
}


class Sentence(NamedTuple):
    words: list[str]
    asks: bool
    line: int
    listed: bool  # In a list or a heading, rather than in running text.


class Hit(NamedTuple):
    sentence: int
    word: int


class _Slot(NamedTuple):
    words: frozenset[str]  # Empty for a gap.
    optional: bool


@cache
def _slot(source: str) -> _Slot:
    return _Slot(frozenset(source.rstrip("?").split("|")) - {".."}, source.endswith("?"))


class Phrases:
    """Phrases in the notation above, one to a line or with semicolons between them."""

    def __init__(self, source: str) -> None:
        phrases = (phrase.split() for phrase in source.replace(";", "\n").splitlines())
        self.rows = [[_slot(slot) for slot in phrase] for phrase in phrases if phrase]


class Passage:
    def __init__(self, reply: str) -> None:
        self.sentences = _sentences(_prose(reply))
        self._hits: list[Hit] = []
        self._places: dict[str, int] = {}
        for number, sentence in enumerate(self.sentences):
            for index, word in enumerate(["^", *sentence.words, "$"], -1):
                self._places[word] = self._places.get(word, 0) | 1 << len(self._hits)
                self._hits.append(Hit(number, max(index, 0)))
        self._vocabulary = frozenset(self._places)
        self._within_sentences = ~self._places.get("$", 0)

    def find(self, phrases: Phrases) -> list[Hit]:
        """Where any of the phrases starts, in order."""
        starts = 0
        for row in phrases.rows:
            if not self._vocabulary.isdisjoint(row[0].words):
                starts |= self._starts(row)
        hits = []
        while starts:
            place = starts.bit_length() - 1
            hits.append(self._hits[place])
            starts ^= 1 << place
        return hits[::-1]

    def having(self, phrases: Phrases) -> set[int]:
        """The numbers of the sentences that hold any of the phrases."""
        return {hit.sentence for hit in self.find(phrases)}

    def _starts(self, row: list[_Slot]) -> int:
        rest = -1  # The places where the rest of the phrase starts: at first, anywhere.
        for words, optional in reversed(row):
            if words:
                places = 0
                for word in words & self._vocabulary:
                    places |= self._places[word]
                rest = (places & rest >> 1) | (rest if optional else 0)
                if not rest:
                    break
            else:
                for _ in range(GAP_WORDS):
                    rest |= rest >> 1 & self._within_sentences
        return rest


def _prose(reply: str) -> str:
    if len(reply) <= 2 * RAW_CHARACTERS:
        blocks = reply.split("```")
        parts = blocks[::2]
        if len(blocks) > 2:
            parts.insert(-1, _last_tally(blocks[1::2][-1]))
    else:
        # Fences pair up from the start in the head, and from the end in the tail.
        tail = reply[-RAW_CHARACTERS:].split("```")
        parts = reply[:RAW_CHARACTERS].split("```")[::2] + tail[(len(tail) - 1) % 2 :: 2]
    text = "\n".join([*parts, *_FENCED_QUESTION.findall(reply[-100:])]).strip()
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        # Half a sentence may have lost its "if" or its "not".
        head, tail_text = text[:HEAD_CHARACTERS], text[-TAIL_CHARACTERS:]
        head = head[: max(head.rfind("\n"), head.rfind(". ")) + 1] or head
        cuts = [cut for cut in (tail_text.find("\n"), tail_text.find(". ")) if cut >= 0]
        text = f"{head}\n{tail_text[min(cuts, default=-1) + 1 :]}"
    text = _QUOTED.sub(" it ", _INLINE_CODE.sub("it", text.lower().replace("’", "'")))
    text = _FAILED_ROW.sub(r"but the \1 failed.", text)
    for short, long in _SPELLED_OUT:
        text = text.replace(short, long)
    return _UNABLE.sub("cannot", text.replace("\n* ", "\n- ").replace("*", ""))


def _last_tally(code: str) -> str:
    """Of all that is in code blocks, only the closing count of a test run is news."""
    lines = code[-TAIL_CHARACTERS:].splitlines()
    counts = next(filter(None, map(_TALLY.findall, reversed(lines))), [])
    return ", ".join(counts[:2])


def _sentences(prose: str) -> list[Sentence]:
    lines = [line for line in prose.splitlines() if line.strip()]
    del lines[HEAD_SENTENCES:-TAIL_SENTENCES]
    pieces = [piece for number, line in enumerate(lines) for piece in _pieces(number, line)]
    del pieces[HEAD_SENTENCES:-TAIL_SENTENCES]
    sentences = []
    for text, line, listed in pieces:
        words = [_SAME_WORD.get(w) or ("#" if w.isdigit() else w) for w in _WORD.findall(text)]
        if words:
            sentences.append(Sentence(words, _asks(text), line, listed))
    return sentences


def _pieces(number: int, line: str) -> Iterator[tuple[str, int, bool]]:
    if line.lstrip().startswith((">", "|")):  # Quotations and tables are not the agent speaking.
        return
    item = _ITEM.match(line)
    listed = bool(item) or line.startswith("#")
    for text in _SENTENCE_END.split(line[item.end() :] if item else line):
        yield text, number, listed


def _asks(text: str) -> bool:
    if text.rstrip().endswith(":") and _LEADS_TO_MENU.search(text):
        return True
    return bool(_QUESTION.search(text[-ENDING_CHARACTERS:])) or "¿" in text or "՞" in text
