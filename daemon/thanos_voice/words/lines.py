"""A sentence as a line, if that is a whole thought."""

import re

from thanos_voice.news import Kind
from thanos_voice.words import grammar
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import count_words
from thanos_voice.words.letter_case import capitalised
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue, deferred
from thanos_voice.words.sentences import BLUNT_COST, abridge
from thanos_voice.words.signs import without_menu_arrows
from thanos_voice.words.stand_ins import GAP
from thanos_voice.words.statements import (
    CHECKS,
    LEANS_BACK,
    OWN_ADVICE,
    has_own_verb,
    is_talk,
    is_title,
    names_its_answer,
    news_of,
    tells_of_trouble,
)

MAX_NAMES = 3
MIN_CAPTION_WORDS = 5

_HANDED_IN = ("committed", "pushed", "merged", "deployed", "published", "rebased", "reverted")
_BARE_DEED = cue(
    rf"(?:{'|'.join(_HANDED_IN)}|fixed|removed|restored|added|updated|deleted|squashed|posted"
    r"|swapped|renamed|installed|shipped|applied)(?: \w+ly)?[.!]"
)
_CAUSE = cue(r"(?:the )?(?:(?:root )?cause|fix|(?:real )?(?:problem|bug)): \S+ \S+ \S")
_CAPTION = cue(
    r"(?:what|why|how|regarding|summary of)\b[^:]*|\w+ed (?:\w+ )?files|(?:new )?files \w+ed"
    r"|(?:.* )?\w+'ve \w+|(?:based on|according to|looking at) [^,]*"
)
_LIST_SUBJECT = cue(r"(?:now )?(?:the|this) \w+ed \w+")
_ENDS_OPEN = cue(
    r" (?:at|(?<!ed and replied )to|e\.g|except|exactly|with (?:the )?message|automatically"
    r"|recommend|tells? the \w+|(?:is|are) now)\.\Z"
)
_QUESTION_AS_TITLE = cue(r"(?:what|where|why|how)\b(?!.* (?:is|was) (?:that|the|an?|to) )[^:;,]*")
_COUNTED = cue(r"\b(?:two|three|four|five) \w+: (?!.*\band\b)")
# Two paths that differ only in their folders are said alike.
_SAME_TWICE = cue(
    r"(?<!\S)(\S{3,}(?: \S+){0,4}),? "
    r"(?:instead of|rather than|and|(?:but (?:\w+ ){1,3})?to|not|with|at|in|is(?: \w+){0,3} of) "
    r"\1(?![\w-]|\.\w)"
)
_DIFFERENT_NAMES = cue(r"(?<![^\s\"])(\w{1,80}_\w{1,40}) (?:and|to|with) (?!\1\b)\w+_\w")
_OUTCOMES = ("change", "commit", "state", "passive", "finding", "result")
_BEFORE_VERB = frozenset("now also already still only just then actually maybe".split())
_AFTER_VERB = frozenset("the a an all once every each it them".split())
_NAME = deferred(  # Tried once for each word, or a long word would take quadratic time.
    r"(?<!\S)\S*(?:[a-z][A-Z]|\w_\w|\w\.[a-z]{2}|[=<>{}→]|\w-\w+-\w|\w/\w+/|[a-z]:[a-z])\S*"
)
_STEPS = deferred(r"[^\d\s%] ?(?:→|[-=]>) ?[^\d\s]")
_CONTINUES = deferred(r"(?:Or|And|Where|Which|Are|Is|Were|Will) |(?:Before|After|Why|Not done):")
_NEXT_STEP = cue(r"(?:after (?:that|this)(?=,| (?:you|I|we|it|the) )|afterwards?|from there)\b")
_THE_FOLLOWING = cue(r"以下|如下|次の|下記|다음|следующ|folgend|siguiente|seguinte|suivant")
_ON_BRANCH = cue(r"(?:now )?on (?:branch |\S+,)")


def line_of(sentence: Sentence, kind: Kind, limit: int) -> tuple[str, float]:
    """The sentence as a line, and the cost of what was cut. "" if it is not whole."""
    line, cost = abridge(sentence.text, limit)
    line = capitalised(line)
    if sentence.is_denied and (kind == "done" or not tells_of_trouble(line)):
        return "", 0
    if kind == "done" and _BARE_DEED.fullmatch(line):
        # Further down, "Added" is the caption of a list.
        is_opening = not sentence.block and line == sentence.text
        is_news = is_opening or line.lower().startswith(_HANDED_IN)
        return (line, cost) if is_news else ("", 0)
    words, names = count_words(line), count_names(sentence.text, line)
    if words < 2 or cost >= BLUNT_COST or names > min(MAX_NAMES, words / 2):
        return "", 0
    is_left_open = not sentence.text.endswith((".", "!")) and _ENDS_OPEN.search(line)
    if (
        is_left_open
        or names_one_thing_twice(line, sentence.text)
        or (cost and _COUNTED.search(line))
    ):
        return "", 0
    if not looks_english(line):
        is_caption = sentence.text.endswith((":", "：")) or sentence.role == "heading"
        leads_on = is_caption and (words < MIN_CAPTION_WORDS or _THE_FOLLOWING.search(line))
        return ("", 0) if leads_on else (line, cost)
    is_trouble_needed = kind == "failed" and (cost or tells_of_trouble(sentence.text))
    if is_trouble_needed and not tells_of_trouble(line):
        return "", 0
    needs_verb = kind == "done" or (kind == "stopped" and sentence.role == "item")
    if needs_verb and not (grammar.has_verb(line) or _needs_no_verb(line, sentence)):
        return "", 0
    if kind != "stopped" and is_talk(line) and not names_its_answer(line):
        return "", 0
    leads_on = sentence.text.endswith(":") and (not cost or _ends_alike(line, sentence.text))
    return (line, cost) if _is_whole(line, sentence, leads_on) else ("", 0)


def names_one_thing_twice(line: str, written: str) -> bool:
    return bool(_SAME_TWICE.search(line)) and not _DIFFERENT_NAMES.search(written)


def count_names(written: str, line: str) -> int:
    """The identifiers and file names that are left in `line`."""
    said = re.sub(r"[\W_]", "", line.lower())
    names = (
        re.sub(r"[\W_]", "", name.rpartition("/")[2].lower()) for name in _NAME.findall(written)
    )
    return sum(name.rstrip("0123456789") in said for name in names if name) + (
        written.count("→") > 1
    )


def _ends_alike(line: str, written: str) -> bool:
    return grammar.words_of(line)[-2:] == grammar.words_of(written)[-2:]


def _needs_no_verb(line: str, sentence: Sentence) -> bool:
    """The list of verbs is short, and reports are often terse, so all but a caption is trusted."""
    text, words = sentence.text, count_words(line)
    if CHECKS.search(line) or OWN_ADVICE.match(line) or _CAUSE.match(line):
        return True
    if sentence.role == "heading":
        return is_title(sentence) and words > 3
    is_caption = text.endswith((":", GAP)) or (sentence.is_bold and not text.endswith("."))
    if sentence.role == "item" and sentence.setting != "changes" and ": " not in line:
        return False  # A bare name may as well be of something that is missing.
    return not is_caption and words > 2 and not line.endswith("and more.")


def _is_whole(line: str, sentence: Sentence, leads_on: bool) -> bool:
    text = line.rstrip(".!")
    first, second, third, *_ = [*grammar.words_of(text), "", "", ""]
    if _CONTINUES.match(text) or (grammar.lacks_main_clause(text) and not _ON_BRANCH.match(line)):
        return False
    if _NEXT_STEP.match(text):
        return False  # It would seem to follow whatever was said or done last.
    news = news_of(text, sentence)
    is_full = len(grammar.subjects(text)) + has_own_verb(text) >= 2 or news in _OUTCOMES
    is_caption = leads_on or sentence.role == "heading"
    if _QUESTION_AS_TITLE.fullmatch(text) and not sentence.text.endswith((".", "!")):
        return False
    if is_caption and (_CAPTION.fullmatch(text) or (leads_on and _LIST_SUBJECT.fullmatch(text))):
        return False
    is_label = grammar.is_past(first) and second in grammar.PREPOSITIONS and text.count(" ") < 4
    if leads_on and is_label and first not in _HANDED_IN:
        return False  # "Removed from the plan:" does not say what.
    if leads_on and re.search(r"[:,] \w+\Z", text):
        return False  # A label and one word, such as "app.py: Added".
    if leads_on and (LEANS_BACK.match(text) or not (is_full and grammar.ends_well(text))):
        return False
    if " to " in text and news != "change" and _STEPS.search(without_menu_arrows(sentence.text)):
        return False  # Such an arrow can mean "then", "gives" or "becomes".
    if sentence.role == "paragraph":
        return not (first.endswith("s") and grammar.verb_of(first) and second in _AFTER_VERB)
    if is_title(sentence):
        return True
    if sentence.role == "heading" and sentence.block and len(grammar.words_of(text)) < 6:
        return sentence.is_labelled and news == "change" and " " in text
    if first == "number":
        return False
    if second in ("when", "if", "from", "by") or (first.endswith("s") and second in _AFTER_VERB):
        return False
    if sentence.severity and second.endswith("s") and third == "the":
        return True  # In "Retry swallows the error", the first word is a name.
    # An item such as "Skips blank rows" has its subject elsewhere.
    word = second if first in _BEFORE_VERB else first
    is_headless = grammar.verb_of(word) and not grammar.is_past(word)
    return not is_headless or (not word.endswith("ing") and has_own_verb(text))
