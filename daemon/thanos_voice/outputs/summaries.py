"""One line about each piece of news, made on this machine and without secrets."""

import trio

from thanos_voice.base.bounded import remember
from thanos_voice.events import Event
from thanos_voice.news import Kind, News

MAX_SUMMARIES = 4096


def summarise(event: Event, kind: Kind) -> str:
    """Blocks for some milliseconds."""
    from thanos_voice.words.excerpt import summary  # Loaded after the start.
    from thanos_voice.words.purposes import request_detail

    if kind == "permission":
        return request_detail(event.detail) or (event.tool and f"to use {event.tool}")
    return summary(event, kind)


class Summaries:
    def __init__(self) -> None:
        self.known: dict[int, str] = {}  # By the id of the news.

    async def of(self, news: News) -> str:
        if (text := self.known.get(news.id)) is None:
            text = await trio.to_thread.run_sync(
                summarise, news.event, news.kind, abandon_on_cancel=True
            )
            remember(self.known, news.id, text, MAX_SUMMARIES)
        return text
