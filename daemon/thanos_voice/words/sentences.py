"""Splitting prose into sentences, and shortening one without changing what it claims."""

import re

from thanos_voice.words import grammar
from thanos_voice.words.clauses import (
    CAVEAT,
    CONTRAST,
    CUT_MARK,
    MIN_CLAUSE_WORDS,
    NEGATION,
    ONLY,
    REMOVAL,
    RISK,
    SCOPE,
    SWEEPING,
    TWO_PART,
    clauses,
    qualifies,
    said,
)
from thanos_voice.words.gaps import mended
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import KANA, count_words, limit_words
from thanos_voice.words.patterns import deferred
from thanos_voice.words.signs import CURRENCY
from thanos_voice.words.speakable import ended
from thanos_voice.words.stand_ins import GAP

MAX_SENTENCE_CHARACTERS = 600
BLUNT_COST = 4.0
MAX_DROPPED_ARTICLES = 2

_BOUNDARY = deferred(
    r"(?<=[.!?؟।])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)"
    r"(?<!\bz\.B\.)(?<!\bbzw\.)(?<!\bevtl\.)(?<!\bFig\.)(?<!\bet al\.)(?!(?<=No\.) [a-z\d])"
    r"(?!(?<=\bRs\.) \d)"
    r" +|(?<=[.!?][\"”)]) +(?=[A-Z])|(?<=[。！？])"
)
_ASIDE = deferred(
    r" ?(?<![\w\"“])[(（][^()（）]{0,200}[)）]|（[^（）]{0,200}）| — [^—]{1,120} —(?= [a-z])"
)
_CHINESE_DEPENDENCE = deferred(r"[?？]|除[了非]|前提|[还還]是|或者|只要|否[则則]|可以")
# As in "z. B." and "beim 2. Durchlauf".
_ABBREVIATION = deferred(r"(?:\A| )(?:[^\W\d]|\d\d?|p\. ej|ex)\.\Z")
_SHARE = deferred(r" ?\((\d{1,4})(?:/| of )(\d{1,4})\)")
_VALUE = deferred(rf" ?\([-−+{CURRENCY}]\D?\d")
_BEFORE_VALUE = deferred(r"\b(?:is|was|are|were)(?: now)?\Z")
_NUMBERS = deferred(r" \([-−]?\d[-−\d.,% ]*\)")
_STATUS = deferred(
    r"(?i) ?\((?:done|fixed|closed|resolved|pending|planned|proposed|draft|todo|WIP"
    r"|\W*(?:in progress|skipped|deferred|queued|rejected|(?:blocked|a?waiting)\b[^()]{0,40})"
    r"|(?:\w+ )?reverted|in tests|local(?:ly| dev)?|staging|sandbox)\)"
)
_OPTION_LETTER = deferred(
    r"\((?:(?<=ption \()|(?<=\) or \()|(?=.\) or \()|(?<=with \()|(?<=prefer \()|(?<=before \())"
    r"([a-e1-9])\)"
)
_SCENE_SETTING = deferred(
    r"(?:After (?:\w+ing|careful|a )|As requested|Right now"
    r"|(?:Based on|Looking at)(?![^,]{0,140} alone,)"
    r"|Currently|In short|Overall"
    r"|To (?:fix|address|answer|resolve)|To [a-z]+ (?=[^,]{0,140}, (?:I|we|you can)\b))"
    r"[^,]{0,140}, "
)
# What a sentence that is too long can lose from its middle.
_PADDING = deferred(
    r"(?<!not)(?<!n't)(?<!\ban)(?<!longer) "
    r"(?:successfully|actually|really|simply|basically|genuinely"
    r"|(?:correctly|explicitly|properly)(?= [a-z]+(?:s|ed) )"
    r"|comprehensive(?= [^aeiou]))(?= [a-z])"
)
_IN_FILE = deferred(
    r"(?<=[a-z])(?<! is)(?<! are)(?<! was) in [\w./-]{1,80}\.[a-z]{1,4}"
    r"(?= (?:was \w+ing|to|that|which|with|without|by|so) )"
)
_ANNOUNCED = deferred(
    r"\A(The (?:\w+ )?(?:fix|change|cause|issue|problem|answer)) (?:is|was) (?:\w+ly |very )?"
    r"(?:simple|minimal|small|straightforward|clear|trivial)(?::| —| -) "
)
_BECAUSE = deferred(
    r"\A(?:The|This) (?:error|issue|problem|bug) (?:occur\w+|happen\w+|is|was) because "
)
_LOCATION = deferred(
    r"(?<=[a-z])(?<! is)(?<! are)(?<! was) at [\w./-]{1,80}\.[a-z]{1,4}:\d+(?:[-:,]\d+)*"
)
_BEFORE_LIST = deferred(
    r"(?:,? (?:including|especially|specifically|such as|implementing|covering|that(?: [a-z]+s)?"
    r"|which includes?|featuring|particularly|documenting|addressing|containing"
    r"|(?:specifically )?around|across|under)|(?<!ed) (?:with|as|from)):\Z"
)
_REPORTS = deferred(r"\b(?:is|was|so|\w+s|note|ensure) that:\Z")
# In "when there is no file but a branch", the "but" belongs to the condition.
_OPEN_CONDITION = deferred(r" (?:when|if|unless|where) [^,;—]{0,200}\Z")
_LACKS_SUBJECT = deferred(r"but (?:\w+n't|is|are|was|were|does|did|has|can|cannot|will|never) ")
# Without these a line is clipped, but says the same.
_ARTICLE = deferred(
    r"(?<=[a-z,:;])(?<! is)(?<! was)(?<!'s)(?<!ly)(?<!all of)(?<!ne of)(?<!me of) the"
    r"(?= (?!same|few|second|other|most|least|first|last|next|only|way|rest|one|two|end)\w)"
)


def sentences(prose: str) -> list[str]:
    found: list[str] = []
    for part in filter(None, map(str.strip, _BOUNDARY.split(prose))):
        if found and _ABBREVIATION.search(found[-1][-8:]) and not looks_english(prose):
            found[-1] += f" {part}"
        else:
            found.append(part)
    return found


def abridge(sentence: str, limit: int) -> tuple[str, float]:
    """The sentence as spoken in at most `limit` words, and the cost of what was cut.

    The text is "" where every cut would lose a negation, a condition or a "but", and where
    a word that the sentence needs cannot be said.
    """
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        if qualifies(sentence[MAX_SENTENCE_CHARACTERS // 2 :]):
            return "", 0
        sentence = sentence[:MAX_SENTENCE_CHARACTERS]
    sentence = _ANNOUNCED.sub(r"\1: ", _LOCATION.sub("", without_asides(sentence)))
    if not (TWO_PART.search(sentence) or qualifies(sentence) or _REPORTS.search(sentence)):
        sentence = _BEFORE_LIST.sub(":", sentence)
    if not (sentence := mended(sentence)):
        return "", 0
    whole = said(sentence)
    if count_words(whole) > limit:
        sentence = _BECAUSE.sub("The cause: ", _PADDING.sub("", sentence))
        if not any(cue.search(sentence) for cue in (NEGATION, SWEEPING, REMOVAL, ONLY)):
            sentence = _IN_FILE.sub("", sentence)
        whole = said(sentence)
    if GAP not in sentence and count_words(whole) <= limit:
        return ended(whole), 0
    if contrast := CONTRAST.search(sentence, 1):
        return _around_contrast(sentence, contrast.start(), limit)
    if not (looks_english(sentence) or _is_chinese_report(sentence)):
        return "", 0  # What follows a comma may be an exception, an alternative or the verb.
    if (opening := _SCENE_SETTING.match(sentence)) and not qualifies(opening[0]):
        return abridge(sentence[opening.end() :], limit)
    ending = "?" if whole.endswith("?") else ""
    if cuts := sorted(clauses(sentence, limit)):
        cost, clause = cuts[0]
        return ended(clause + ending), cost
    start = limit_words(whole, limit)
    if GAP in sentence or qualifies(whole[len(start) :]) or grammar.OPENS_DEPENDENT.match(start):
        return "", 0
    while dangling := grammar.DANGLING.search(start):
        start = start[: dangling.start()]
    return ended(start and start.rstrip(",") + ending), BLUNT_COST


def _is_chinese_report(sentence: str) -> bool:
    """Its commas join whole statements, unless it has one of a few words."""
    return _is_chinese(sentence) and not _CHINESE_DEPENDENCE.search(sentence)


def _is_chinese(text: str) -> bool:
    return bool(re.search("[\u3400-\u9fff]", text)) and not re.search(f"[{KANA}]", text)


def clipped(line: str, limit: int) -> str:
    """The line within `limit` at the cost of a few "the", the last ones first, or else ""."""
    excess = count_words(line) - limit
    if excess <= 0:
        return line
    articles = list(_ARTICLE.finditer(line)) if excess <= MAX_DROPPED_ARTICLES else []
    if len(articles) < excess:
        return ""
    for article in articles[::-1][:excess]:
        line = line[: article.start()] + line[article.end() :]
    return line


def with_and_more(line: str) -> str:
    """A list that was cut, without the "and" that makes it sound whole, and without its ending."""
    return line.rstrip(".!?").removesuffix(CUT_MARK).replace(", and ", ", ") + CUT_MARK


def without_asides(sentence: str) -> str:
    sentence = _OPTION_LETTER.sub(lambda letter: letter[1].upper(), sentence)
    return _ASIDE.sub(lambda aside: aside[0] if _matters(aside) else "", sentence)


def _matters(found: re.Match[str]) -> bool:
    """Whether an aside limits the claim or ends it. A long one mostly explains it."""
    aside, start = found[0], found.string[: found.start()]
    if not looks_english(found.string):
        is_prose = count_words(aside) > 2 and "`" not in aside and not _is_chinese(found.string)
        if is_prose or qualifies(aside):
            return True
    after = found.string[found.end() :].strip(" .!?:")
    is_object = not after or (_VALUE.match(aside) and after.split()[0] in grammar.PREPOSITIONS)
    if grammar.DANGLING.search(start[-20:]) and is_object:
        return True
    if _STATUS.fullmatch(aside) or (_BEFORE_VALUE.search(start) and _NUMBERS.fullmatch(aside)):
        return True
    if share := _SHARE.fullmatch(aside):
        return share[1] != share[2]  # "Complete (6/8)" is not complete.
    is_short = count_words(aside) <= MIN_CLAUSE_WORDS + 1
    is_grave = RISK.search(aside) or (REMOVAL.search(start) and "including " in aside)
    if is_grave and (is_short or found.string.endswith("?")):
        return True
    if SCOPE.search(aside) if is_short else SCOPE.match(aside.lstrip(" (—")):
        return True
    if is_short:
        return qualifies(aside)
    return bool(CONTRAST.search(aside) or CAVEAT.search(aside.lstrip(" (—")))


def _around_contrast(sentence: str, at: int, limit: int) -> tuple[str, float]:
    """What follows a "but" is the news. The claim before it stays if there is room."""
    claim, caveat = sentence[:at], sentence[at:]
    if claim.count("(") > claim.count(")"):
        return "", 0
    if apart := re.search(
        r"(?: ?[—;] ?|: )(?=\w.{20})|,? (?=because |so (?:that|an?|the) )", claim
    ):
        # A mild one takes back only the clause that it is in.
        first, cost = abridge(claim[: apart.start()], limit)
        is_mild = not CAVEAT.search(sentence[apart.end() :]) and not NEGATION.search(caveat)
        is_mild = is_mild and not ONLY.match(caveat.partition(" ")[2])
        if is_mild and grammar.has_verb(first) and cost < BLUNT_COST:
            return first, cost + 0.5
    if CONTRAST.search(caveat, 1) or _OPEN_CONDITION.search(claim):
        return "", 0
    news, cost = abridge(caveat, limit)
    shorter, shorter_cost = abridge(caveat, max(0, limit - count_words(said(claim))))
    if shorter and shorter_cost < BLUNT_COST:
        news, cost = shorter, shorter_cost
    opening, opening_cost = abridge(claim, limit - count_words(news)) if news else ("", 0.0)
    is_phrase = not grammar.has_verb(news) or news.startswith("but not ")
    is_phrase = is_phrase or bool(apart and _LACKS_SUBJECT.match(news))
    if opening_cost and looks_english(sentence) and is_phrase:
        return "", 0  # "But not on Linux" needs all of the claim.
    if opening and opening_cost < BLUNT_COST and count_words(opening) <= limit - count_words(news):
        return f"{opening[:-1]}, {news}", cost + opening_cost
    alone = re.sub(r"\A(?:(?:but|however|though|although),? |が、)", "", news)
    has_subject = not looks_english(sentence) or re.match(
        r"(?:I|we|you|the|a|an|there|my|your|no|none|some|\d+|[A-Z]\w+|[a-z]+s (?:are|remain))\b",
        alone,
    )
    return (alone, cost + 1) if has_subject and count_words(alone) >= MIN_CLAUSE_WORDS else ("", 0)
