"""The running text of a markdown reply, with no secrets, code blocks or tables."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from thanos_voice.words.patterns import deferred
from thanos_voice.words.redact import REDACTED, TAIL_CHARACTERS, redact, redacted_ends

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# The parser's time on nested brackets grows faster than their number, and prose has few.
MAX_BRACKETS = 200
MAX_NESTING = 10
BLOCKS_AT_EACH_END = 60
WRAPPED_LINE_CHARACTERS = 60
FENCE = "```"

_ENGINE_MARKUP = deferred(r"\[\[[^\[\]\n]{0,200}\]\]")
_TAG = deferred(r"</?[A-Za-z][\w:-]{0,30}(?:\s[^<>]{0,200})?/?>|<[!?|][^<>]{0,200}>")
_ERROR_BODY = deferred(r' ?\{".{0,200}?"message": ?"((?:[^"\\\n]|\\.){1,300})"[^\n]*\}')
_OWN_LINE = deferred(r"[|•‣▪✅❌✓✗⚠]|\d{1,2}[.)] ")


class Block(NamedTuple):
    role: Literal["heading", "paragraph", "item"]
    text: str  # Inline code stays between backticks.


def blocks(markdown: str) -> list[Block]:
    """Of a long text, only the two ends are read."""
    head, tail = redacted_ends(markdown)
    if not tail:
        return list(_parse(head))
    # Half a sentence may say the opposite of the whole, so each end stops at a full one.
    head = head[: max(map(head.rfind, ("\n", ". ", "。"))) + 1]
    tail = "".join(re.split(r"\n|\. |。", tail, maxsplit=1)[1:])
    if (markdown.count(FENCE, 0, -TAIL_CHARACTERS)) % 2:
        tail = f"{FENCE}\n{tail}"
    return [*_parse(head), *_parse(tail)]


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": False, "maxNesting": MAX_NESTING}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"])


def _parse(markdown: str) -> Iterator[Block]:
    markdown = _ERROR_BODY.sub(r", \1", _ENGINE_MARKUP.sub(" ", markdown))
    if markdown.count("[") > MAX_BRACKETS:
        markdown = markdown.replace("[", "(").replace("]", ")").replace("(redacted)", REDACTED)
    tokens = _parser().parse(markdown)
    found: list[Block] = []
    item_depth = 0
    for previous, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        if token.type in ("list_item_open", "list_item_close"):
            item_depth += token.nesting
        elif token.type == "inline" and previous.type in ("heading_open", "paragraph_open"):
            for line in _lines(token.children or []):
                text = " ".join(_TAG.sub(" ", line).split())
                if previous.type == "heading_open":
                    found.append(Block("heading", text))
                elif not text.startswith("|"):
                    found.append(Block("item" if item_depth else "paragraph", text))
    del found[BLOCKS_AT_EACH_END:-BLOCKS_AT_EACH_END]
    for block in found:
        # Entities and tags can hide a secret until they are resolved.
        if text := redact(block.text):
            yield Block(block.role, text)


def _lines(tokens: Sequence["Token"]) -> list[str]:
    """A paragraph's text. A line break stays one unless it only wraps a sentence."""
    parts: list[str] = []
    struck = 0
    for token in tokens:
        if token.type in ("s_open", "s_close"):
            struck += token.nesting
        elif struck:
            continue
        elif token.type == "text":
            parts.append(token.content.replace("`", "").replace("\n", " "))
        elif token.type == "code_inline":
            parts.append(f"`{token.content.replace('`', '')}`")
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
    first, *others = "".join(parts).split("\n")
    lines = [first]
    for previous, line in zip([first, *others], others, strict=False):
        is_full = len(previous) >= WRAPPED_LINE_CHARACTERS and not previous.endswith(":")
        is_wrapped = is_full or not line[:1].isupper()
        if is_wrapped and not _OWN_LINE.match(line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines
