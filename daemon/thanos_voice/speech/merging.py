"""The parts of a merged line or a catch-up: for each kind who, by name or number, and then what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thanos_voice.events import Preferences
from thanos_voice.news import News
from thanos_voice.speech.backlog import LASTING
from thanos_voice.speech.names import Name, Names
from thanos_voice.words.packs import Phrases

AND_MORE = "and {} more"
AGENTS = "{} agents"
MAX_URGENT_NAMES = 16  # For requests and failures together, so that a line ends within its limit.
MAX_OTHER_NAMES = 4  # For each of the other kinds.
_URGENT = ("permission", "question", "failed", "died")


class Mention(NamedTuple):
    name: Name
    preferences: Preferences


Part = tuple[str | Mention, str]  # With the mark that follows it.


def merged(about: Sequence[News], names: Names, wording: Phrases, is_late: bool) -> Iterator[Part]:
    """`is_late` says that a request may have been answered since, with no sign of it."""
    urgent_room = MAX_URGENT_NAMES
    for kind in LASTING:
        group = [news for news in about if news.kind == kind]
        if not group:
            continue
        # Even with no room left, one name opens the group.
        room = max(urgent_room, 2) if kind in _URGENT else MAX_OTHER_NAMES
        subjects = list(_subjects(group, names, room))
        urgent_room -= len(subjects)
        yield from subjects
        yield getattr(wording, (is_late and past_phrase(group)) or kind), "\n"


def past_phrase(about: Sequence[News]) -> str | None:
    """The phrase for requests of one kind, if any of them may have been answered."""
    return next((f"{news.kind}_earlier" for news in about if news.may_be_over), None)


def _subjects(group: Sequence[News], names: Names, room: int) -> Iterator[Part]:
    by_agent = {news.event.key: news for news in group}
    if not names:
        if len(by_agent) > 1:
            yield AGENTS.format(len(by_agent)), ":"
        return
    named = list(by_agent.values())[: room if len(by_agent) <= room else room - 1]
    subjects: list[str | Mention] = [Mention(names[n.id], n.event.preferences) for n in named]
    if unnamed := len(by_agent) - len(named):
        subjects.append(AND_MORE.format(unnamed))
    # A name with a qualifier has a comma of its own.
    between = ";" if any(names[news.id].qualifier for news in named) else ","
    yield from ((subject, between) for subject in subjects[:-1])
    yield subjects[-1], ":"
