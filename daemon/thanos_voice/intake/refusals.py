"""Noticing that a request was refused where its host runs no hook."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import trio

from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.agent import Agent, Call
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.transcripts import BaseTranscripts, size_of
from thanos_voice.intake.containment import contained
from thanos_voice.intake.unreported import ACTIVE_LOOK_SECONDS, DISK_WAIT_SECONDS
from thanos_voice.news import News

MAX_REQUESTS = 64

_ASKING = (EventType.PERMISSION_ASKED, EventType.QUESTION_ASKED)


class _Request(NamedTuple):
    agent: Agent
    call: Call
    call_id: str
    news: News


class _Look(NamedTuple):
    size: int
    has_ended: bool


class UnreportedRefusals:
    def __init__(
        self,
        board: Board,
        transcripts: Mapping[str, BaseTranscripts],
        deliver: Callable[[Event], None],
    ) -> None:
        self._board = board
        self._transcripts = transcripts
        self._deliver = deliver
        self._sizes: dict[tuple[int, str], int] = {}  # At the last look, by news and call id.
        self._asked = Wakeup()
        self._thread = trio.CapacityLimiter(1)  # A disk that hangs takes no more.

    def note(self, event: Event) -> None:
        if event.type in _ASKING:
            self._asked.set()

    async def run(self) -> None:
        while True:
            await self._asked.wait()
            await trio.sleep(ACTIVE_LOOK_SECONDS)
            if requests := self._open_requests():
                self._asked.set()
                with trio.move_on_after(DISK_WAIT_SECONDS), contained():
                    await self._close_ended(requests)

    def _open_requests(self) -> list[_Request]:
        return [
            _Request(agent, call, agent.running.get(call, ""), news)
            for agent in self._board.live_agents()
            for call, news in agent.requests.items()
            if news.event.transcript and news.event.type in _ASKING
            if self._transcripts[news.event.host].hides_refusals
        ][-MAX_REQUESTS:]

    async def _close_ended(self, requests: list[_Request]) -> None:
        looks = await trio.to_thread.run_sync(
            lambda: [self._look(request) for request in requests],
            abandon_on_cancel=True,
            limiter=self._thread,
        )
        self._sizes = {}
        for (agent, call, call_id, news), look in zip(requests, looks, strict=True):
            self._sizes[news.id, call_id] = look.size
            current = agent.requests.get(call)
            if look.has_ended and current and current.id == news.id:
                self._deliver(agent.event_about(call, news, EventType.ANSWERED))

    def _look(self, request: _Request) -> _Look:
        """Blocks."""
        event = request.news.event
        transcripts, path = self._transcripts[event.host], event.transcript
        if request.call.subagent:
            path = transcripts.subagent_path(path, request.call.subagent)
        size = size_of(path)
        if not request.call_id or size == self._sizes.get((request.news.id, request.call_id)):
            return _Look(size, False)
        ended_at = transcripts.call_ended_at(path, request.call_id, request.call.subagent)
        # The id may still be that of an earlier try, since a request can overtake its call's start.
        return _Look(size, ended_at is not None and ended_at > request.news.since)
