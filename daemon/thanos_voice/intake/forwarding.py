"""Noticing that the ssh which brought an agent's events has ended."""

import contextlib
from collections.abc import Callable

import trio

from thanos_voice.base.bounded import remember
from thanos_voice.base.process_table import look_up
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import MAX_AGENTS, Board
from thanos_voice.events import Event, EventType, Process
from thanos_voice.intake.processes import LOOK_SECONDS, running


class Forwarders:
    def __init__(self, board: Board, observe: Callable[[Event], None]) -> None:
        self._board = board
        self._observe = observe
        self.by_agent: dict[tuple[str, str], Process] = {}
        self._noted = Wakeup()

    def note(self, event: Event, pid: int) -> None:
        with contextlib.suppress(OSError):
            started = entry.started if (entry := look_up(pid)) else 0
            remember(self.by_agent, event.key, Process(pid, started), MAX_AGENTS)
            self._noted.set()

    async def run(self) -> None:
        while True:
            while not self.by_agent:
                await self._noted.wait()
            await trio.sleep(LOOK_SECONDS)
            for key, process in list(self.by_agent.items()):
                with contextlib.suppress(OSError):
                    if not running(process):
                        del self.by_agent[key]
                        if (agent := self._board.agents.get(key)) and agent.requests:
                            self._observe(agent.event(EventType.DISCONNECTED))
