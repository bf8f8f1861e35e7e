"""What a change of settings means for an agent that is on the board already."""

from collections.abc import Callable

from msgspec.structs import replace

from thanos_voice.board.agent import Agent
from thanos_voice.board.update import exclusion
from thanos_voice.events import Event, EventType
from thanos_voice.news import Change, News, Raised, Retracted
from thanos_voice.settings.announce import AnnounceSettings


def relabel_agent(
    agent: Agent, settings: AnnounceSettings, relabel: Callable[[Event], Event]
) -> list[Change]:
    """Each piece of news goes by its own event, since a subagent may work in another project."""
    changes: list[Change] = []

    def revised(news: News) -> News:
        event = agent.with_its_voice(relabel(news.event))
        reason = exclusion(event, settings)
        is_over = not agent.is_live or news is agent.aside
        if bool(reason) == bool(news.exclusion) or (is_over and not reason):
            return news.labelled_as(event)
        agent.is_excluded = reason is not None
        changed = replace(news, event=event, exclusion=reason)
        changes.append(Retracted(news, reason) if reason else Raised(changed, was_excluded=True))
        return changed

    if agent.place.folder:
        own = relabel(agent.event(EventType.WORKING))
        agent.place, agent.preferences = replace(agent.place, project=own.project), own.preferences
    agent.revise_news(revised)
    agent.last_exchange = agent.last_exchange and relabel(agent.last_exchange)
    return changes
