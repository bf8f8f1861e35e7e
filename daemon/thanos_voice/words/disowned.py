"""The sentences that read like news, but that their writer does not stand by."""

from collections.abc import Iterator

from thanos_voice.words.clauses import NEGATION
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.statements import news_of

_IT = r"(?:it|that|this|them|both|those)(?: change| edit)?s?"
_UNDOES = cue(
    rf"\b(?:reverted|undid|discarded) {_IT}(?=[.,;]| (?:afterwards?|again|and|because|since)\b)"
    rf"|\b(?:took|backed|rolled|changed|put|switched) {_IT} (?:back|out(?! of))\b"
    r"|\bI(?:'ve| have) since (?:removed|reverted)\b|\bback where (?:we|I) started\b"
    r"|\A(?:reverted|discarded)\.|\A(?:it's|it is) back on\b"
    r"|\A(?:the \w+|it|all|both) (?:is|are|was|were) (?:now )?(?:reverted|restored)\."
)
_REFUTES = cue(
    r"or so I thought|at least,? that(?:'s| is| was) what|correction:|actually,? no\b"
    r"|I (?:didn't|did not|won't) do (?:that|this|it)\b"
    r"|(?:it|that|this)(?:'s| is| was) (?:a false (?:positive|alarm)|not true|wrong\.)"
)
_DRY_RUN = cue(
    r"(?:here's the |the |I (?:did|ran) a )?dry.run"
    r"(?: (?:is )?(?:complete[d]?|finished|done|output|results?|summary|only))?(?:[.:;,]|\Z)"
    r"|I simulated |(?:I ran )?terraform plan\b"
)
_REAL_RUN = cue(r"\b(?:for real|(?:real|actual|live) run|(?:I|then) (?:then )?(?:applied|ran))\b")
_SUPPOSES = cue(r"(?:suppose|imagine) |if you .{1,80}, here(?:'s| is) what (?:would )?happens?\b")
_QUOTES = cue(
    r"\b(?:reads|says|claims)(?: the following)?:\Z"
    r"|\A(?:translation of|(?:\w+ )?message for) .{1,40}:\Z"
)
_FIRST_PERSON = cue(r"(?:I|we)\b")


def disowned(found: list[Sentence]) -> set[int]:
    """Their places: what was undone, only supposed or rehearsed, or is someone's words."""
    return {place for at in range(len(found)) for place in _disowned_by(found, at)}


def takes_back(sentence: Sentence, following: Sentence) -> bool:
    if following.block != sentence.block:
        return False
    is_undone = _UNDOES.search(following.text) and _is_deed(sentence)
    return bool(is_undone or _REFUTES.match(following.text))


def _disowned_by(found: list[Sentence], at: int) -> Iterator[int]:
    text, block = found[at].text, found[at].block
    if found[at].is_part:
        return
    if _UNDOES.search(text):  # The sentence just before it may be said together with it.
        earlier = [p for p in _of_block(found, block) if p < at]
        last = max((p for p in earlier if not found[p].is_part), default=0)
        yield from (p for p in earlier if p < last and _is_deed(found[p]))
    if _SUPPOSES.match(text):
        yield from (p for p in _of_block(found, block) if p > at and _is_deed(found[p]))
    if _QUOTES.search(text):
        yield from (p for p in _of_block(found, block + 1) if found[p].role == "paragraph")
    if _DRY_RUN.match(text):
        for place, sentence in enumerate(found[at + 1 :], at + 1):
            if _REAL_RUN.search(sentence.text):
                break
            is_claim = _is_deed(sentence) and not NEGATION.search(sentence.text)
            if is_claim and not _FIRST_PERSON.match(sentence.text):
                yield place


def _of_block(found: list[Sentence], block: int) -> list[int]:
    return [place for place, sentence in enumerate(found) if sentence.block == block]


def _is_deed(sentence: Sentence) -> bool:
    return news_of(sentence.text, sentence) in ("change", "passive", "state")
