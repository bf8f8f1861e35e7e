"""What a resumed session means for the agents on the board, where no hook reports an end."""

import contextlib
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.base.process_table import Entry
from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType, Process
from thanos_voice.hosts import HOSTS
from thanos_voice.intake.headless import nearest_run
from thanos_voice.intake.processes import running

SECOND = "+2"  # After the id of a session that two processes have open.
MAX_OPENED_TWICE = 64


class Resumptions:
    def __init__(self, board: Board, observe: Callable[[Event], None]) -> None:
        self._board = board
        self._observe = observe
        # The second agent's events may still be in the intake, and so not on the board.
        self._opened_twice: dict[tuple[str, str], None] = {}

    def follow(self, event: Event, ancestors: Sequence[Entry]) -> Event:
        """Ends the agents whose place it takes. Returns it under the id of its own agent."""
        senders = {Process(entry.pid, entry.started) for entry in ancestors}
        if not senders:
            return event
        with contextlib.suppress(OSError):
            if self._is_from_second(event, senders):
                event = replace(event, session=event.session + SECOND)
            if event.type is EventType.SESSION_STARTED:
                self._end_if_dead(event.key)
            if event.type in (EventType.SESSION_STARTED, EventType.PROMPTED) and not event.subagent:
                self._end_those_left(event, ancestors)
        return event

    def _is_from_second(self, event: Event, senders: set[Process]) -> bool:
        """Otherwise its prompt or its end would close a request that is open in the first."""
        first = self._live(event.key)
        process = first.place.process if first else None
        if process in senders:
            return False
        is_scripts_prompt = event.type is EventType.PROMPTED and event.headless
        if event.type is EventType.SESSION_STARTED or is_scripts_prompt:  # OpenCode sends no start.
            self._opened_twice.pop(event.key, None)
            if first and first.in_turn and process and running(process):
                remember(self._opened_twice, event.key, None, MAX_OPENED_TWICE)
        second = self._live((event.host, event.session + SECOND))
        return second is not None or event.key in self._opened_twice

    def _end_if_dead(self, key: tuple[str, str]) -> None:
        """It was resumed before the death was noticed, and from now on another is watched."""
        if (agent := self._live(key)) and agent.place.process and not running(agent.place.process):
            self._observe(agent.event(EventType.DIED))

    def _end_those_left(self, event: Event, ancestors: Sequence[Entry]) -> None:
        """For a host that turns to another session without ending the one that it had."""
        host = HOSTS.get(event.host)
        if not (host and host.server_arguments and (run := nearest_run(host, ancestors))):
            return
        if re.match(f"{host.program}(?= |$)(?!{host.server_arguments})", run.command):
            for agent in self._board.live_agents():
                is_other = agent.key[0] == event.host and agent.key != event.key
                if is_other and agent.place.process == run.process and not agent.in_turn:
                    self._observe(agent.event(EventType.GONE))

    def _live(self, key: tuple[str, str]) -> Agent | None:
        agent = self._board.agents.get(key)
        return agent if agent and agent.is_live else None
