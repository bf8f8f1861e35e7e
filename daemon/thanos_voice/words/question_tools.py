"""The subject of a request that a tool makes: a question's options, or a plan's title."""

from collections.abc import Iterator

from thanos_voice.events import Event
from thanos_voice.words import grammar
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.letter_case import capitalised, in_lower_case
from thanos_voice.words.lists import item_name
from thanos_voice.words.options import alternatives
from thanos_voice.words.outline import outline
from thanos_voice.words.patterns import cue
from thanos_voice.words.redact import redact_turn
from thanos_voice.words.sentences import abridge, sentences, without_asides
from thanos_voice.words.stand_ins import GAP, WITHHELD
from thanos_voice.words.statements import is_question

MIN_SUBJECTS = 2

_ASKS_FOR_A_CHOICE = cue(r"\A(?:what|which|where|who|how)\b")
_YES_OR_NO = cue(r"\A(?:yes|no)(?:\W*\Z|[,:] | [—–-] )")
_YES_TO_ALL_OF_IT = cue(r"\Ayes\W++(?!(?:but|and|if|only|except|unless|with|without)\b)")
_PLAN_AWAITS = "A plan awaits your approval"
_WORD_PLAN = cue(r"\A(?:implementation )?plan(?::| [—–-]) |(?:[:—–-] )?implementation plan\Z")


def with_plans_title(line: str, title: str) -> str:
    """A title is said whole or not at all, since its end may be what the plan removes."""
    found = outline(f"# {_WORD_PLAN.sub('', title.strip())}")
    if len(found) != 1 or GAP in found[0].text or WITHHELD in found[0].text:
        return line
    name, cost = abridge(without_asides(found[0].text), MAX_WORDS - count_words(_PLAN_AWAITS))
    if cost or not (grammar.subjects(name) and looks_english(name)):
        return line
    return f"{_PLAN_AWAITS}{'.' if ':' in name else ':'} {name}"


def with_tools_options(line: str, event: Event) -> str:
    """`line` is the excerpt of the question itself, and may be empty."""
    if is_question(line):
        is_clear = len(grammar.subjects(line)) >= MIN_SUBJECTS
        if is_clear or not _ASKS_FOR_A_CHOICE.match(sentences(line)[-1]):
            return line
    if not looks_english(event.detail):
        return line
    header, *names = _names(event)
    choices = (
        opening + (capitalised(listed) if opening.endswith(". ") else listed)
        for listed in _listings(event.options, names)
        for opening in _openings(line, capitalised(header))
    )
    return next((choice for choice in choices if count_words(choice) <= MAX_WORDS), line)


def _names(event: Event) -> list[str]:
    """Of the header and each option. The question may show them to be secrets."""
    labels = (_YES_OR_NO.sub("", label) for label in (event.header, *event.options))
    warning = f"{event.header}: {event.detail}"
    items = (outline(redact_turn(warning, f"- {label}")[1]) for label in labels)
    return [in_lower_case(item_name(item[0])) if len(item) == 1 else "" for item in items]


def _listings(options: tuple[str, ...], names: list[str]) -> Iterator[str]:
    if not any(map(_YES_OR_NO.match, options)):
        yield from alternatives(names)
    elif _YES_TO_ALL_OF_IT.match(options[0]) and grammar.subjects(names[0]):
        yield f"{names[0]}?"  # "Yes, rebuild the index" is what was asked.


def _openings(line: str, header: str) -> Iterator[str]:
    if is_question(line):
        yield f"{line[:-1]}: "
        if grammar.subjects(line):
            return  # A header such as "Action" would tell less than the question does.
    elif line:
        yield f"{line} "
    yield f"{header or 'Which one'}: "
