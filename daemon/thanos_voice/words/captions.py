"""The captions without which the sentences under them would claim too much."""

from collections.abc import Iterator

from thanos_voice.words.clauses import SCOPE
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.statements import news_of

MAX_CAPTION_WORDS = 9

_TRIAL = (
    r"(?:staging|sandbox|demo|preview|canary|simulat(?:or|ion|ed)|emulator|rehearsal|dry.run"
    r"|dev(?:elopment)?|debug|beta|experimental|mock(?:ed|s)?|fixtures?|scratch|tests?|local(?:ly)?)"
)
_BOUNDS = cue(
    rf"\A(?:in|on|for|with|against|under) (?:\S+ ){{0,2}}{_TRIAL}\b"
    r"|\A(?:staging|sandbox|canary|demo|simulat\w+|preview(?= \w))"
    r"(?: (?:deploy(?:ment)?|build|environment|run|results?|changes))?(?:\Z| \(| for )"
    rf"|\b{_TRIAL}[ -]only\b|\bonly (?:in|on|for|when|with)\b|\w only\)?\Z"
    r"|\Abehind |\A(?:with|when|under) .{0,40}(?:=|--|\b(?:on|set|enabled|flag)\b)"
    r"|\A(?:once|after) .{1,50}\b(?:runs|ships|lands|merges|is \w+|you \w+)"
    r"|\A(?:starting|effective|as of|from) .*(?:\d|next|tomorrow)|\A(?:takes effect|worst case)\b"
    r"|\A(?:what (?:I|we) tried|(?:things|approaches) (?:I )?tried|tried and \w+|attempt \w+\Z)"
    r"|\b(?:backed out|rolled back|reverted|undone|abandoned|shelved)\)?\Z"
)
_LIVE = cue(r"\b(?:prod(?:uction)?|everywhere|all (?:platforms|users|environments))\b")


def bound_of(found: list[Sentence], place: int) -> str:
    """The caption, such as "On staging", that the sentence there has to be said with, or ""."""
    sentence = found[place]
    if sentence.role == "heading" or SCOPE.search(sentence.text) or _LIVE.search(sentence.text):
        return ""
    for caption in _captions(found, place):
        if is_bound(caption):
            return caption.text.rstrip(":.")
        if _LIVE.search(caption.text):
            break
    return ""


def _captions(found: list[Sentence], place: int) -> Iterator[Sentence]:
    """Those that it stands under, nearest first. A wrong one is worse than none."""
    sentence, depth, lead_in = found[place], found[place].depth, None
    for above in reversed(found[:place]):
        if above.is_part or above.block == sentence.block:
            continue
        is_title = above.is_bold and not above.depth and above.text[-1] not in ".!?"
        if above.role == "heading" or is_title:
            yield above
            return
        if not sentence.depth:
            return  # A later paragraph is as likely to be about the whole reply.
        if lead_in and not (depth or above.block == lead_in.block):
            return  # The list has a lead-in of its own, and the heading has other text.
        if above.depth < depth and above.text.endswith(":"):
            lead_in = above
            yield above
        elif above.depth and not depth:
            return  # It belongs to an earlier list.
        depth = min(depth, above.depth)


def is_bound(caption: Sentence) -> bool:
    text = caption.text.rstrip(":.")
    if len(text.split()) > MAX_CAPTION_WORDS or news_of(text, caption) == "change":
        return False  # "I added a staging config:" is a deed, and its items are its parts.
    return bool(_BOUNDS.search(text))
