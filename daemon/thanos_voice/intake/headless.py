"""Runs that only their host's own arguments show to be headless."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.base.process_table import Entry, command_of
from thanos_voice.events import Event, Process
from thanos_voice.hosts import HOSTS
from thanos_voice.hosts.host import Host

MAX_SESSIONS = 512
MAX_COMMAND_CHARACTERS = 4096


class Run(NamedTuple):
    process: Process
    command: str


def nearest_run(host: Host, ancestors: Sequence[Entry]) -> Run | None:
    """One further up is another agent, from whose shell this one was started."""
    for entry in ancestors:
        command = command_of(entry.pid)[:MAX_COMMAND_CHARACTERS]
        if re.match(host.program, command):
            return Run(Process(entry.pid, entry.started), command)
    return None


class HeadlessRuns:
    def __init__(self) -> None:
        # The last events of a run may arrive when its process has gone.
        self._known: dict[tuple[str, str], bool] = {}

    def mark(self, event: Event, ancestors: Sequence[Entry]) -> Event:
        """A headless run also gets its process, which may be too brief to be found otherwise."""
        host = HOSTS.get(event.host)
        if not (host and host.headless_arguments):
            return event
        if run := nearest_run(host, ancestors):
            is_headless = bool(re.match(host.program + host.headless_arguments, run.command))
            remember(self._known, event.key, is_headless, MAX_SESSIONS)
            if is_headless:
                event = replace(event, process=run.process)
        return replace(event, headless=self._known.get(event.key, False))
