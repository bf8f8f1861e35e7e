"""A short, true line picked from the agent's own words, with no language model."""

from thanos_voice.events import Event, EventType
from thanos_voice.news import Kind
from thanos_voice.words.caveats import with_context
from thanos_voice.words.leads import in_place_of_question, leads, with_leads
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.letter_case import capitalised
from thanos_voice.words.log_lines import error_line, trouble_left_out, with_log_lines_apart
from thanos_voice.words.notifications import as_stated
from thanos_voice.words.option_labels import with_option_named
from thanos_voice.words.options import lacks_options
from thanos_voice.words.outline import outline
from thanos_voice.words.pairs import pairs
from thanos_voice.words.patterns import deferred
from thanos_voice.words.question_tools import with_plans_title, with_tools_options
from thanos_voice.words.questions import asked, loses_choice
from thanos_voice.words.ranking import Choice, Ranking, best_first
from thanos_voice.words.redact import redact, redact_turn
from thanos_voice.words.sentences import BLUNT_COST, abridge, sentences, without_asides
from thanos_voice.words.statements import claims_completion, claims_success, is_question

__all__ = ["claims_success", "excerpt", "summary"]

MAX_QUESTIONS = 3
MIN_QUESTION_WORTH = 0.1
GOOD_QUESTION_WORTH = 0.5
MIN_WORTH = 0.2
# A second sentence has to earn the time that it takes.
PAIR_COST = 0.05

_CHANGES = frozenset({"change", "commit", "state", "passive"})
_COUNTS = deferred(r"(?i)\b(?:both|two|three|four|five)\b")


def summary(event: Event, kind: Kind) -> str:
    """An excerpt that also knows what the prompt gives away, as in "What is the password?"."""
    if event.type is EventType.NOTIFIED:
        return _notification(event, kind)
    line = excerpt(redact_turn(event.prompt, event.reply)[1] or event.detail, kind)
    if event.is_about_plan:
        return with_plans_title(line, event.header)
    return with_tools_options(line, event) if event.options else line


def _notification(event: Event, kind: Kind) -> str:
    text = with_log_lines_apart(event.detail)
    stated = as_stated(text)
    if count_words(stated) <= MAX_WORDS:
        return stated
    line = excerpt(text, kind)
    if not line and kind == "failed":  # A line deep in a log scores too low for its place.
        line = excerpt(error_line(redact(text)), kind)
    line = line or abridge(sentences(stated)[0], MAX_WORDS)[0]
    # A shorter excerpt, to make room for this, would often lose the news or the question.
    return f"{line} {trouble_left_out(line, stated, kind, event.trouble)}".strip()


def excerpt(reply: str, kind: Kind = "done", limit: int = MAX_WORDS) -> str:
    """The piece of `reply` that best tells the news, or "" if there is none."""
    ranking = Ranking(outline(reply), kind if kind in ("failed", "stopped") else "done")
    line = (_question if kind in ("question", "permission") else _statement)(ranking, limit)
    return with_option_named(line, ranking.found, limit)


def _statement(ranking: Ranking, limit: int) -> str:
    worthy = [choice for choice in statements(ranking, limit) if choice.worth >= MIN_WORTH]
    if not worthy:  # An offer such as "Want me to open a PR for the pager?" still tells something.
        asks = asked(ranking.found, limit) if ranking.kind == "done" else []
        return next((ask.line for ask in asks if is_question(ask.line) and ask.subjects > 1), "")
    best = worthy[0]
    if "checks" in best.traits:  # "All tests pass" is the news only where nothing else is.
        best = next((choice for choice in worthy if choice.traits.keys() & _CHANGES), best)
    if _COUNTS.search(best.line):  # "I added three commands" is better with their names.
        fuller = (c for c in worthy if "list" in c.traits and c.line.startswith(best.line[:-1]))
        best = next(fuller, best)
    return best.line


def statements(ranking: Ranking, limit: int) -> list[Choice]:
    lines = ranking.best(limit)
    choices = [c._replace(line=with_context(ranking, c, limit)) for c in lines]
    choices += [c._replace(worth=c.worth - PAIR_COST) for c in pairs(ranking, lines, limit)]
    if ranking.kind == "stopped":
        choices = [choice for choice in choices if not claims_completion(choice.line)]
    return best_first([choice for choice in choices if choice.line])


def questions(ranking: Ranking, limit: int) -> list[Choice]:
    choices: list[Choice] = []
    for number, ask in enumerate(asked(ranking.found, limit)):
        above = leads(ranking, ask, limit) if number < MAX_QUESTIONS else []
        choices += with_leads(ranking, ask, above, limit)
    if not choices or max(choice.worth for choice in choices) < GOOD_QUESTION_WORTH:
        whole = [c for c in ranking.best(limit) if with_context(ranking, c, limit) == c.line]
        choices += in_place_of_question(ranking.found, whole)
    return best_first(choices)


def _question(ranking: Ranking, limit: int) -> str:
    if (choices := questions(ranking, limit)) and choices[0].worth >= MIN_QUESTION_WORTH:
        return choices[0].line
    # A host's own notice, or a question and nothing else.
    if len(ranking.found) == 1 and not ranking.found[0].is_denied:
        line, cost = abridge(text := ranking.found[0].text, limit)
        is_whole = not (lacks_options(line) or loses_choice(line, without_asides(text)))
        if cost < BLUNT_COST and count_words(line) > 1 and is_whole:
            return capitalised(line)
    return ""
