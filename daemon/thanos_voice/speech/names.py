"""Which names a line says, and in which words. They are the board's, as of that moment."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.events import Event
from thanos_voice.news import News
from thanos_voice.words.speakable import spoken_name

# Every change to the likely phrases asks for all the names again.
_spoken_name = functools.lru_cache(maxsize=256)(spoken_name)


class Name(NamedTuple):
    host: str
    project: str
    qualifier: str = ""
    may_quote_prompt: bool = False  # Through the session's title, so its clip stays off the disk.

    def spoken(self) -> str:
        """As in "shop, checkout". It is never empty, or its news would pass for another's."""
        project = _spoken_name(self.project) or _spoken_name(self.host)
        return ", ".join(filter(None, (project, _spoken_name(self.qualifier))))

    def stored(self) -> str:
        return (self._replace(qualifier="") if self.may_quote_prompt else self).spoken()


Names = Mapping[int, Name]  # By the id of the news, since an agent may move between two.


def name_of(agent: Agent) -> Name:
    place, qualifier = agent.place, agent.qualifier
    has_title = bool(place.title or agent.is_named_by_title)  # `/clear` passes a name on.
    return Name(agent.key[0], place.project, qualifier, bool(qualifier) and has_title)


def names_to_say(board: Board, about: Sequence[News], now: float) -> Names:
    """Empty if the line goes without."""
    if not board.says_names(now, about):
        return {}
    return {news.id: _name_for(news.event, board.agents.get(news.event.key)) for news in about}


def _name_for(event: Event, agent: Agent | None) -> Name:
    """The event's voice says it, and may not be allowed the name that its agent has by now."""
    if agent and not agent.has_left(event) and agent.with_its_voice(event) == event:
        return name_of(agent)
    return Name(event.host, event.project)
