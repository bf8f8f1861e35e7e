"""Splitting prose into sentences, and shortening one without changing what it claims."""

import re
from collections.abc import Iterator

from thanos_voice.words.length import count_words, limit_words
from thanos_voice.words.patterns import deferred
from thanos_voice.words.speakable import ended, spoken

MAX_SENTENCE_CHARACTERS = 600
MIN_CLAUSE_WORDS = 3
MIN_WORDS_BEFORE_COLON = 5  # Fewer are a label, not a statement.

_BOUNDARY = deferred(
    r"(?<=[.!?؟।])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)"
    r"(?:[\"”)] +(?![a-z])| +)|(?<=[。！？])"
)
NEGATION = deferred(
    r"\b(?:not|no|never|none|nothing|neither|nor|cannot|unable|nicht|keine?n?|pas|não|non|niet"
    r"|не|нет)\b|n['’]t\b|[不没沒未無无]|ません|ない|なかった|않|못",
    re.IGNORECASE,
)
_CONTRAST_WORDS = r"but|however|although|though|except|unfortunately|aber|jedoch|pero|mais|mas|но"
CONTRAST = deferred(rf"\b(?:{_CONTRAST_WORDS})\b|但|不过|しかし|が、|하지만", re.IGNORECASE)
_CONDITION = deferred(
    r"\b(?:unless|if|only|until|once|yet|still|apart from|aside from|other than|assuming|provided"
    r"|(?<!know )when|without|untested|unverified|partially|partly|failed|failing|fails?|broken)\b",
    re.IGNORECASE,
)
# Where a clause may end, and what is lost in naturalness by ending it there.
_JOINTS = [
    (deferred(pattern), cost)
    for pattern, cost in (
        (
            r" ?[—;；] ?| [-–] |: |[：，]|,? (?=because |so |which |since |instead |rather )",
            0.3,
        ),
        (
            r", (?=and |with |then |including |\w+ing )| (?=and (?:then |\w+ed |it |the |all |I ))",
            0.5,
        ),
        (r" (?=by \w+ing |using |via |while |that |where |after |before )", 1.2),
        (r", |、|(?=并且|以及)| (?=(?:and|in|at|for|with|from|across|on|to(?! be)) )", 2.0),
    )
]
BLUNT_COST = 4.0
_ASIDE = deferred(r" ?[(（][^()（）]{0,200}[)）]")
_OPENS_DEPENDENT = deferred(
    r"(?:(?:now|so|and|but),? )?(?:if|when|once|after|before|although|while|since|because|with"
    r"|despite|given|based|according|as|to|for|in|from|unless)\b",
    re.IGNORECASE,
)
_SCENE_SETTING = deferred(r"(?:After|Based on|According to|As requested|Looking at)[^,]{0,80}, ")
DANGLING = deferred(
    r"(?:^| )(?:a|an|the|and|or|but|of|to|in|on|at|by|for|from|with|as|is|are|was|were|be|been|has"
    r"|have|had|that|which|so|now|it's|its|their|your|my|this|both|also|will|would|can|could|should"
    r"|not|into|than|when|because|you|I|we|me|want|needs?|how|due|all|each|every|either|if|includes?)\Z"
)


def sentences(prose: str) -> list[str]:
    return [sentence for part in _BOUNDARY.split(prose) if (sentence := part.strip())]


def shorten(sentence: str, limit: int) -> tuple[str, float]:
    """The sentence as spoken in at most `limit` words, and the cost of what was cut.

    The text is "" where every cut would lose a negation, a condition or a "but".
    """
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        if _qualifies(sentence[MAX_SENTENCE_CHARACTERS // 2 :]):
            return "", 0
        sentence = sentence[:MAX_SENTENCE_CHARACTERS]
    sentence = _ASIDE.sub(lambda aside: aside[0] if _qualifies(aside[0]) else "", sentence)
    whole = spoken(sentence)
    if count_words(whole) <= limit:
        return ended(whole), 0
    if contrast := CONTRAST.search(sentence, 1):
        return _around_contrast(sentence[: contrast.start()], sentence[contrast.start() :], limit)
    if (opening := _SCENE_SETTING.match(sentence)) and not _qualifies(opening[0]):
        return shorten(sentence[opening.end() :], limit)
    ending = "?" if whole.endswith("?") else ""
    for cost, _, clause in sorted(_clauses(sentence, limit)):
        return ended(clause + ending), cost
    start = limit_words(whole, limit)
    if _qualifies(whole[len(start) :]) or _OPENS_DEPENDENT.match(start):
        return "", 0
    while dangling := DANGLING.search(start):
        start = start[: dangling.start()]
    return ended(start and start.rstrip(",") + ending), BLUNT_COST


def _qualifies(text: str) -> bool:
    return any(pattern.search(text) for pattern in (NEGATION, CONTRAST, _CONDITION))


def _clauses(sentence: str, limit: int) -> Iterator[tuple[float, int, str]]:
    """Openings that can stand alone, as (cost, -words, text)."""
    for pattern, cost in _JOINTS:
        for joint in pattern.finditer(sentence):
            start, rest = sentence[: joint.start()], sentence[joint.end() :]
            clause = spoken(start)
            words = count_words(clause)
            if words > limit:
                break
            if words < MIN_CLAUSE_WORDS or (
                _qualifies(rest) and not _stands(start, joint[0], rest)
            ):
                continue
            if joint[0] == ": " and words < MIN_WORDS_BEFORE_COLON:
                continue
            is_unfinished = DANGLING.search(clause) or start.count('"') % 2 or "(" in start
            if not is_unfinished and not (_OPENS_DEPENDENT.match(clause) and ", " not in clause):
                yield cost + 0.6 * max(0, 6 - words), -words, clause


def _stands(start: str, joint: str, rest: str) -> bool:
    """A request or a setback holds whatever explains it, as good news may not."""
    if rest.startswith(("because ", "since ")):
        return _qualifies(start)
    if joint.strip() not in ("—", "–", "-", ";"):
        return False
    is_bad_news = NEGATION.search(rest) or "fail" in rest
    return start.startswith("Please") or bool(NEGATION.search(start) and not is_bad_news)


def _around_contrast(claim: str, caveat: str, limit: int) -> tuple[str, float]:
    """What follows a "but" is the news. The claim before it stays if there is room."""
    if CONTRAST.search(caveat, 1):
        return "", 0
    news, cost = shorten(caveat, limit)
    opening, opening_cost = shorten(claim, limit - count_words(news)) if news else ("", 0.0)
    if opening and opening_cost < BLUNT_COST and count_words(opening) <= limit - count_words(news):
        return f"{opening[:-1]}, {news}", cost + opening_cost
    alone = re.sub(r"\A(?:but|however|though),? ", "", news)
    return (alone, cost + 1) if count_words(alone) >= MIN_CLAUSE_WORDS else ("", 0)
