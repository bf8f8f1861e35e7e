"""One event being applied to one agent: what the rules work on, and the changes that they make."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent, Call, Cause
from thanos_voice.board.states import Trigger
from thanos_voice.events import Event
from thanos_voice.news import REQUESTS, Change, Ignored, Kind, News, Raised, Retracted
from thanos_voice.settings.announce import AnnounceSettings
from thanos_voice.words.redact import redact_after

# The place among an agent's requests of a question that ends its reply.
IN_THE_REPLY = Call("", "reply")


def exclusion(event: Event, settings: AnnounceSettings) -> str | None:
    """Why nothing from this event's agent is ever news."""
    if event.preferences.muted or event.preferences.is_project_muted:
        return reasons.PROJECT_MUTED
    if not event.headless or settings.headless or (event.on_sdk and settings.sdk):
        return None
    return reasons.ON_SDK if event.on_sdk else reasons.HEADLESS


class Update(Struct):
    agent: Agent
    event: Event
    now: float
    settings: AnnounceSettings
    ids: Iterator[int]
    changes: list[Change] = field(default_factory=list)

    @property
    def call(self) -> Call:
        return Call(self.event.subagent, self.event.call)

    @property
    def held_result(self) -> News | None:
        result = self.agent.result
        return result if result and result.due > self.now else None

    def ignore(self, kind: Kind, reason: str) -> None:
        self.changes.append(Ignored(self.event, kind, reason))

    def raise_news(self, kind: Kind, delay: float = 0) -> News:
        """Returns what the agent should hold."""
        excluded = exclusion(self.event, self.settings)
        event = self.event
        if event.detail and kind in (*REQUESTS, "tool"):  # Such an event does not carry the prompt.
            texts = event.detail, event.header, *event.options
            detail, header, *options = (redact_after(self.agent.prompt, text) for text in texts)
            event = replace(event, detail=detail, header=header, options=tuple(options))
        news = News(next(self.ids), kind, event, self.now, self.now + delay, excluded)
        self.changes.append(Raised(news))
        return news.trimmed()

    def raise_result(self, kind: Kind, delay: float = 0) -> None:
        self.retract_result(reasons.SUPERSEDED)
        self.agent.result = self.raise_news(kind, delay)

    def raise_aside(self, kind: Kind) -> None:
        self.retract_aside(reasons.SUPERSEDED)
        self.agent.aside = self.raise_news(kind)

    def retract_request(self, call: Call, reason: str) -> None:
        self._retract(self.agent.requests.pop(call, None), reason)

    def retract_requests(self, reason: str, *, of: str | None = None) -> None:
        """All of them, or those of one subagent, where "" is the main agent."""
        for call in [call for call in self.agent.requests if of in (None, call.subagent)]:
            self.retract_request(call, reason)

    def retract_result(self, reason: str) -> None:
        self._retract(self.agent.result, reason)
        self.agent.result = None

    def retract_held_result(self, reason: str) -> None:
        if self.held_result:
            self.retract_result(reason)

    def retract_aside(self, reason: str) -> None:
        self._retract(self.agent.aside, reason)
        self.agent.aside = None

    def back_at_work(self) -> None:
        if self.agent.cause is not Cause.SCHEDULE:
            self.retract_result(reasons.BACK_AT_WORK)
        self.agent.move(Trigger.WORK)

    def _retract(self, news: News | None, reason: str) -> None:
        if news:
            self.changes.append(Retracted(news, reason))
