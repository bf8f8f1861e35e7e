"""The fate of each event that could have been announced, from the board's changes and receipts."""

from collections import deque
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent
from thanos_voice.events import Event
from thanos_voice.ipc.reports import Delivery, OutputName, Record
from thanos_voice.news import (
    Change,
    Ignored,
    Kind,
    News,
    Occasion,
    Raised,
    Receipt,
    Requeued,
    Words,
)

HISTORY_RECORDS = 500
NOT_RUN_YET = "not run yet"


def timestamp(now: float) -> datetime:
    return datetime.fromtimestamp(int(now), UTC)


class _Copies(NamedTuple):
    whole: Record
    censored: Record


class History:
    def __init__(self, agents: Mapping[tuple[str, str], Agent] | None = None) -> None:
        self.records: deque[Record] = deque(maxlen=HISTORY_RECORDS)
        # The same, without any word that came from a prompt or a reply.
        self.censored: deque[Record] = deque(maxlen=HISTORY_RECORDS)
        self._agents = {} if agents is None else agents
        self._waiting: dict[int, _Copies] = {}  # By the id of the news. The backlog bounds it.
        self._outputs: dict[int, dict[OutputName, Delivery]] = {}  # Shared with its records.
        self._line: tuple[Words, int] | None = None  # The last one, and the id of its first news.

    def read(self, change: Change, now: float) -> None:
        match change:
            case Raised(news) if news.exclusion:
                self.read(Ignored(news.event, news.kind, news.exclusion), now)
            case Raised(news):
                self._waiting[news.id] = self._add_news(news, now, change.occasion)
            case Ignored(event, kind, reason):
                for record in self._add(event, kind, now):
                    record.outcome, record.reason = "silent", reason

    def note(self, receipt: Receipt) -> None:
        news = receipt.news
        if isinstance(receipt, Requeued):
            self._waiting[news.id] = self._add_news(news, receipt.time, receipt.occasion)
            return
        copies, words = self._waiting.pop(news.id), receipt.words
        for record in copies:
            record.outcome, record.reason = "silent" if receipt.reason else "spoken", receipt.reason
            record.source = words.source if words else None
        if words:
            copies.whole.text = words.text
            copies.censored.text = _censored_text(words, copies.censored.name)
            if not (self._line and self._line[0] is words):  # Equal words may be said again.
                self._line = words, news.id
            copies.whole.line = copies.censored.line = self._line[1]

    def note_output(self, id_: int, output: OutputName, reason: str | None) -> bool:
        """News that has reached an output stays so. Returns whether anything has changed."""
        outputs, delivery = self._outputs.get(id_), Delivery(reason is None, reason)
        if outputs is None or outputs.get(output) in (delivery, Delivery(True)):
            return False
        outputs[output] = delivery
        return True

    def restore(self, records: Iterable[tuple[Record, Record]]) -> None:
        """Each whole, and censored."""
        for whole, censored in records:
            for record in (whole, censored):
                if record.outcome == "waiting":
                    record.outcome, record.reason = "silent", reasons.DAEMON_STOPPED
            if whole.outputs.get("command") == Delivery(False, NOT_RUN_YET):
                whole.outputs["command"] = Delivery(False, reasons.DAEMON_STOPPED)
            if whole.id is not None:
                whole.outputs = self._outputs.setdefault(whole.id, whole.outputs)
                censored.outputs = whole.outputs
            self.records.append(whole)
            self.censored.append(censored)

    def _add_news(self, news: News, now: float, occasion: Occasion) -> _Copies:
        copies, outputs = self._add(news.event, news.kind, now), self._outputs.get(news.id, {})
        remember(self._outputs, news.id, outputs, HISTORY_RECORDS)
        for record in copies:
            record.id, record.occasion, record.outputs = news.id, occasion, outputs
        return copies

    def _add(self, event: Event, kind: Kind, now: float) -> _Copies:
        agent = self._agents.get(event.key)
        agent = None if agent and agent.has_left(event) else agent
        whole = Record(
            time=timestamp(now),
            host=event.host,
            session=event.session,
            project=event.project,
            name=agent.name if agent else event.project,
            kind=kind,
        )
        censored = replace(whole, name=agent.name_without_title if agent else event.project)
        self.records.append(whole)
        self.censored.append(censored)
        return _Copies(whole, censored)


def _censored_text(words: Words, name: str) -> str | None:
    named = f"{name}. {words.wording}"
    return (
        words.text
        if words.text.lower().replace(",", "") == named.lower().replace(",", "")
        else words.wording or None
    )
