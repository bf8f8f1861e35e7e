"""A short, true line picked from the agent's own words, with no model."""

import re
from typing import NamedTuple

from thanos_voice.events import Kind
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.patterns import deferred
from thanos_voice.words.prose import blocks
from thanos_voice.words.redact import REDACTED, redact
from thanos_voice.words.sentences import (
    BLUNT_COST,
    CONTRAST,
    DANGLING,
    NEGATION,
    sentences,
    shorten,
)
from thanos_voice.words.speakable import GAP, with_gaps

AIM_WORDS = 5
MAX_DETAIL_WORDS = 10
MAX_DESCRIPTION_CHARACTERS = 300
# Shortening is the costly step, so only the most promising sentences get that far.
MAX_CANDIDATES = 8
MIN_ADDED_WORTH = 4


def _cue(pattern: str) -> re.Pattern[str]:
    return deferred(pattern, re.IGNORECASE)


_PLEASANTRY = (
    r"(?:perfect|great|excellent|good|awesome|nice|sure|ok(?:ay)?|alright|(?:all )?done|all set"
    r"|got it|found it|exactly(?: right)?|absolutely|of course|thanks|thank you|(?:I'm )?sorry"
    r"|I apologi[sz]e|that makes sense|I see(?: the \w+)?|you're (?:\w+ )?right"
    r"|(?:you raise a |you're asking a )?(?:good|great) (?:point|question|catch|news|idea)s?)"
)
_OPENING_FILLER = _cue(
    rf"\A\W*(?:{_PLEASANTRY}(?:\W*\Z|[,:!] (?:but )?| ?[—–] ?| - )"
    r"|(?:summary|result|status|(?:next )?question|tl;dr|verification|note|fix"
    r"|changes?(?: made)?):(?: |\Z))"
)
_SIGNPOST = _cue(
    r"\A\W*(?:here(?:'s| is| are)|let me|let's|below|the following|in summary|to summari[sz]e"
    r"|hope (?:this|that)|feel free|happy to)\b|\bas follows\b"
)
_OFFER = _cue(r"\b(?:if you(?:'d| would)? (?:want|like)|let me know|I can|I'll|I will|you can)\b")
_PAST_ACTION = (
    r"(?:(?!need|fail|expect|unfinished)\w{2,}ed|built|rebuilt|wrote|rewrote|made|ran|set|split"
    r"|found|sent|put|kept|took)"
)
_ACTION = _cue(rf"\A\W*(?:(?:I|we)(?:'ve| have)? (?:\w+ly |also )?)?{_PAST_ACTION} (?!\w+:)")
_RESULT = _cue(
    r"\b(?:now|pass(?:es|ed|ing)?|complete[d]?|fixed|resolved|ready|green|succeed(?:s|ed)|the fix"
    r"|successfully|addressed|deployed|merged|pushed|up to date|(?:is|are) (?:done|live))\b|已|完了"
)
_TROUBLE = _cue(
    r"\b(?:fail(?:s|ed|ing|ures?)?|errors?|unable|cannot|denied|refus\w+|rejected|timed out|broken"
    r"|blocked|missing|expired|limit|overloaded|crash\w*|remain\w*|unresolved|stuck)\b"
    r"|\b(?:could|can|did|does|do|was|is|wo)(?:n?'t| not)\b|失败|失敗|错误|无法"
)
_SETBACK = _cue(r"\b(?:still|failed|unable|cannot|error:)|\b(?:could|can|was)(?:n?'t| not)\b")
_PROGRESS = _cue(
    r"\b(?:progress|fixed|fixing|resolved|improved|(?:no|0|zero) (?:errors|fail\w+))\b"
)
_OLD_PROBLEM = _cue(
    r"\b(?:(?:was|were) (?:\w+ing|that|caused)|root cause|previously|(?<!0 )failed)\b|\Aproblem"
)
_REQUEST = _cue(r"\b(?:please|let me know|tell me|I need|confirm|your call|waiting for)\b")
_VAGUE_QUESTION = _cue(r"\A(?:or\b|(?:which|what)(?: \w+){0,2}(?: (?:do|would) you \w+)?\?)")
_PLANS = _cue(
    r"next steps?|to.?do|remaining|options?\b|recommend|best fix|you (?:need|can|could)|follow.up"
)
_UNDONE = deferred(r"\A(?:\[ \]|[❌✗⬜☐⏳])")
# A gap that leaves a sentence limping, as one at its end or beside its own noun does not.
_HOLE = deferred(rf"(?<!commit )(?<!key )(?<!token )(?<!\(){GAP}(?!\W*\Z)")
_NAMES = deferred(r"[a-z][A-Z]|\w[_/]\w|\w\.[a-z]|[=<>{}]")
_QUESTION_END = deferred(r"[?？؟][^\w?？؟]*\Z")
_VERBS = frozenset(
    """add amend analyse analyze append apply archive audit back benchmark build bump change check
    clean clear clone close commit compare compile configure confirm connect convert copy count
    create debug delete deploy disable discard display download drop edit enable execute explore
    export extract fetch find fix force force-push format generate get identify import initialise
    initialize inspect install kill launch lint list load locate look make measure merge migrate
    modify move open overwrite parse print prune publish pull push query read rebase rebuild
    refactor refresh regenerate reinstall release reload remove rename replace rerun re-run reset
    resolve restart restore retry revert review roll rotate run save scan search seed send set show
    stage start stash stop switch sync tag test type-check typecheck undo uninstall update upgrade
    upload use validate verify view wait watch wipe write""".split()
)
_SHELL = deferred(
    r"[|;$<>{}=\\*]|&&|(?:\A|[\s`])--?[A-Za-z]|\b(?:sudo|rm|curl|wget|chmod|chown|ssh) \S*[/.@\d]"
    r"|\A(?:make|find|kill|test|open|install|export|set|read|watch) (?:\S+\Z|[./~])"
)


class _Sentence(NamedTuple):
    text: str
    block: int
    is_item: bool
    is_plan: bool  # An item under "Next steps" or the like, or one not ticked off.


def excerpt(reply: str, kind: Kind = "done", limit: int = MAX_WORDS) -> str:
    """The piece of `reply` that best tells the news, or "" if there is none."""
    found = _sentences(reply)
    merits = {index: _merit(s, index, len(found), kind) for index, s in enumerate(found)}
    choices = []
    for index in sorted(merits, key=lambda index: -merits[index])[:MAX_CANDIDATES]:
        line, cost = _line_at(found, index, kind, limit) if merits[index] > 0 else ("", 0)
        worth = merits[index] - cost - 0.5 * max(0, AIM_WORDS - count_words(line))
        if count_words(line) >= 2 and worth > 0:
            choices.append((worth, -index, line[:1].upper() + line[1:]))
    if not choices:
        return ""
    (_, place, best), *others = sorted(choices, reverse=True)
    if kind == "done" and count_words(best) < AIM_WORDS:
        # "All green." leaves room to say what was done.
        for worth, other_place, other in others:
            both = f"{best} {other}" if place > other_place else f"{other} {best}"
            if worth > MIN_ADDED_WORTH and best not in other and count_words(both) <= limit:
                return both
    return best


def request_detail(description: str) -> str:
    """Turn "Run the migration" into "to run the migration". Anything else gives ""."""
    if len(description) > MAX_DESCRIPTION_CHARACTERS:
        return ""
    text = " ".join(redact(description).split())
    if REDACTED in text or _SHELL.search(text):
        return ""
    first, _, rest = text.removeprefix("To ").removeprefix("to ").partition(" ")
    verb = _plain_verb(first.lower())
    prose = [with_gaps(block.text) for block in blocks(f"{verb} {rest}")]
    if not verb or len(prose) != 1:
        return ""
    line, cost = shorten(sentences(prose[0])[0], MAX_DETAIL_WORDS - 1)
    return f"to {line.rstrip('.!?')}" if count_words(line) >= 2 and cost < BLUNT_COST else ""


def _plain_verb(word: str) -> str:
    stem = word.removesuffix("ing")
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), stem, f"{stem}e", stem[:-1])
    return next((form for form in forms[: 6 if stem != word else 3] if form in _VERBS), "")


def _sentences(reply: str) -> list[_Sentence]:
    found = []
    lead_in = ""
    for number, block in enumerate(blocks(reply)):
        is_item = block.role == "item"
        parts = sentences(with_gaps(block.text).replace("’", "'"))
        if not is_item:
            lead_in = "".join(parts[-1:])
        if block.role == "heading":
            continue
        is_no_fact = _UNDONE.match(block.text) or (is_item and _PLANS.search(lead_in))
        for part in parts:
            text = _OPENING_FILLER.sub("", part)
            if text.endswith(f": {GAP}"):
                text = text[:-2]
            if is_item and part is parts[0] and _is_unfinished(lead_in) and "includ" not in lead_in:
                # "It returns nothing when:" gives the items under it their meaning.
                text = f"{lead_in[:-1].removesuffix(' either')} {text[:1].lower()}{text[1:]}"
            if any(map(str.isalpha, text)) and not _is_unfinished(text):
                found.append(_Sentence(text, number, is_item, bool(is_no_fact)))
    return found


def _is_unfinished(text: str) -> bool:
    return text.endswith(":") and bool(DANGLING.search(text[-20:-1]))


def _merit(sentence: _Sentence, index: int, total: int, kind: Kind) -> float:
    """Above zero, a sentence is better than saying nothing of the reply."""
    text = sentence.text
    is_question = bool(_QUESTION_END.search(text))
    flaws = (
        0.5 * text.count(GAP)
        + 3 * len(_HOLE.findall(text))
        + min(2.0, 0.3 * len(_NAMES.findall(text)))
    )
    flaws += 1.8 * sentence.is_item + 1.5 * text.endswith((":", "："))
    if kind in ("question", "permission"):
        if not is_question and not _REQUEST.search(text):
            return 6.0 - flaws if total == 1 else 0
        lateness = min(3.0, 0.3 * (total - 1 - index))
        return 8 + 2 * is_question - 3 * bool(_VAGUE_QUESTION.match(text)) - lateness - flaws
    if is_question or _SIGNPOST.search(text):
        return 0
    merit = 7 - min(3.5, 0.6 * index) - flaws - 6 * bool(_OFFER.search(text))
    if kind == "failed":
        if total > 1 and not _TROUBLE.search(text) and not NEGATION.search(text):
            return 0
        is_upbeat = _PROGRESS.search(text) and not CONTRAST.search(text)
        return 0 if is_upbeat else merit + 2 + 2 * bool(_SETBACK.search(text))
    if sentence.is_plan:
        return 0
    is_news = bool(_ACTION.match(text)), bool(_RESULT.search(text))
    if not any(is_news):
        # With no sign of news, only the opening of a reply is likely to be its point.
        merit -= 2 * bool(_OLD_PROBLEM.search(text)) + 6 * text.endswith(":") + min(2, index)
    return merit + max(2.5 * is_news[0], 1.5 * is_news[1])


def _line_at(found: list[_Sentence], index: int, kind: Kind, limit: int) -> tuple[str, float]:
    """One sentence, with the next where that qualifies it or there is room for both."""
    line, cost = shorten(found[index].text, limit)
    if not line or kind in ("question", "permission") or index + 1 == len(found):
        return line, cost
    following = found[index + 1]
    is_caveat = kind != "failed" and CONTRAST.match(following.text)
    if not is_caveat and (
        cost
        or following.block != found[index].block
        or following.text.endswith((":", "："))
        or GAP in following.text
        or _merit(following, 0, len(found), kind) < 6
        or (count_words(line) >= AIM_WORDS and not _RESULT.search(following.text))
    ):
        return line, cost
    more, more_cost = shorten(following.text, limit)
    both = f"{line} {more[:1].upper()}{more[1:]}"
    if more and count_words(both) <= limit and (is_caveat or not more_cost):
        return both, cost
    return (more, more_cost) if is_caveat else (line, cost)
