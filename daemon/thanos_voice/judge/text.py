"""A reply cut down to the agent's own sentences, from its two ends.

Words are in lower case with contractions spelled out. Code and quotations become the word "it",
a number "#", a pause ",", and every way to say that something could not be done "cannot".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thanos_voice.words.patterns import cue, deferred

RAW_CHARACTERS = 8000  # From each end, before code blocks go.
HEAD_CHARACTERS, TAIL_CHARACTERS = 400, 800
HEAD_SENTENCES, TAIL_SENTENCES = 8, 16
CLOSING_SENTENCES = 4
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
_SENTENCE_END = deferred(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) |(?<=[。！？؟])(?=[\w ])"
)
# As a sentence of its own, it does not make bad news of what follows.
_OPENING_APOLOGY = deferred(
    r"\A((?:sorry|apologies) (?:about|for) (?:that|this|the (?:delay|wait|confusion)))(?:,| ?—)"
    r"(?!.{0,80}\b(?:wrong|mistake|accident\w*|forgot|broke|lost)\b) ?"
)
_UNABLE = deferred(
    r"\b(?:c(?:an|ould) not|unable to|not (?:(?:been|be|yet) )?(?:able|managed?) to)\b"
)
# "Latency is down to 120 ms" tells of no outage. "Was down to" also gives a cause, or a state
# since mended, so it counts only after a figure that should fall.
FIGURE_IS_DOWN = cue(
    r"((?:\b(?:is|are|were)|['’]s|['’]re|(?:(?<=latency )|(?<=bundle ))was(?= down to)) )"
    r"down(?= (?:from|to|by) [$~]?\d)"
)
_WORD = deferred(r"[^\W_]+(?:[-./][^\W_]+)*|[,;:—–(，、；：（]| - |[✅❌]")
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
    **dict.fromkeys([*";:—–(，、；：（", " - "], ","),
    **dict.fromkeys(["0", "zero"], "no"),
    **dict.fromkeys(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], "#"),
}


class Sentence(NamedTuple):
    words: list[str]
    asks: bool
    line: int
    listed: bool  # In a list or a heading, rather than in running text.


def sentences_of(reply: str) -> list[Sentence]:
    return _sentences(_prose(reply))


def closing(sentences: list[Sentence]) -> range:
    """The last few sentences of running text, with the lists among them: often a menu."""
    running = [number for number, sentence in enumerate(sentences) if not sentence.listed]
    start = running[-CLOSING_SENTENCES] if len(running) >= CLOSING_SENTENCES else 0
    return range(start, len(sentences))


def without_code(reply: str) -> str:
    if len(reply) <= 2 * RAW_CHARACTERS:
        blocks = reply.split("```")
        parts = blocks[::2]
        if len(blocks) > 2:
            parts.insert(-1, _last_tally(blocks[1::2][-1]))
    else:
        # Fences pair up from the start in the head, and from the end in the tail.
        tail = reply[-RAW_CHARACTERS:].split("```")
        parts = reply[:RAW_CHARACTERS].split("```")[::2] + tail[(len(tail) - 1) % 2 :: 2]
    return "\n".join([*parts, *_FENCED_QUESTION.findall(reply[-100:])]).strip()


def _prose(reply: str) -> str:
    text = without_code(reply)
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        # Half a sentence may have lost its "if" or its "not".
        head, tail_text = text[:HEAD_CHARACTERS], text[-TAIL_CHARACTERS:]
        head = head[: max(head.rfind("\n"), head.rfind(". ")) + 1] or head
        cuts = [cut for cut in (tail_text.find("\n"), tail_text.find(". ")) if cut >= 0]
        text = f"{head}\n{tail_text[min(cuts, default=-1) + 1 :]}"
    text = _QUOTED.sub(" it ", _INLINE_CODE.sub("it", text.lower().replace("’", "'")))
    text = _FAILED_ROW.sub(r"but the \1 failed.", _OPENING_APOLOGY.sub(r"\1. ", text))
    for short, long in _SPELLED_OUT:
        text = text.replace(short, long)
    if " down " in text:
        text = FIGURE_IS_DOWN.sub(r"\1reduced", text)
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
