"""From the socket to the policy, in order, adding what only the disk knows.

Most events need nothing from the disk and pass straight through. The rest wait for a thread, for
a bounded time, and later events queue behind them.
"""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

import trio
from msgspec.structs import replace

from thanos_voice.decide.sessions import Sessions
from thanos_voice.events import Event, Signal
from thanos_voice.projects import Place, Projects, find_place, place_by_name
from thanos_voice.settings.announce import ProjectSettings
from thanos_voice.transcript import read_last_turn, started_headless

DISK_WAIT_SECONDS = 0.5
MAX_DISK_THREADS = 4
MAX_QUEUED_EVENTS = 256
MAX_REMEMBERED = 512

T = TypeVar("T")


class Intake:
    def __init__(
        self,
        settings: ProjectSettings,
        sessions: Sessions,
        *,
        deliver: Callable[[Event], None],
        needs_prompt: Callable[[Event], bool],
    ) -> None:
        self._sessions = sessions
        self._deliver = deliver
        self._needs_prompt = needs_prompt
        self._queue: deque[Event] = deque()
        self._arrived = trio.Event()
        self._emptied = trio.Event()
        self._threads = trio.CapacityLimiter(MAX_DISK_THREADS)
        self._headless: dict[str, bool] = {}
        self.reconfigure(settings)

    def reconfigure(self, settings: ProjectSettings) -> None:
        self._projects = Projects(settings)
        self._places: dict[str, Place] = {}

    def accept(self, event: Event) -> None:
        if len(self._queue) >= MAX_QUEUED_EVENTS:  # The news matters more than its details.
            while self._queue:
                self._deliver(self._labelled(self._queue.popleft()))
        if self._queue or self._needs_disk(event):
            self._queue.append(event)
            self._arrived.set()
        else:
            self._deliver(self._labelled(event))

    async def caught_up(self) -> None:
        """Wait for the events accepted so far, so that a report includes them."""
        with trio.move_on_after(4 * DISK_WAIT_SECONDS):
            if self._queue:
                self._emptied = trio.Event() if self._emptied.is_set() else self._emptied
                await self._emptied.wait()

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived = trio.Event()
            while self._queue:
                event = self._queue[0]
                completed = await self.complete(event)
                if self._queue and self._queue[0] is event:
                    self._queue.popleft()
                    self._deliver(completed)
            self._emptied.set()

    async def complete(self, event: Event) -> Event:
        if self._lacks_place(event):
            place = await self._from_disk(find_place, event.folder)
            _remember(self._places, event.folder, place or place_by_name(event.folder))
        if self._lacks_mode(event):
            is_headless = await self._from_disk(started_headless, event.transcript)
            # The file may not exist yet when a session starts, so ask again until a turn ends.
            if is_headless or event.signal is Signal.FINISHED:
                _remember(self._headless, event.transcript, bool(is_headless))
        if self._lacks_context(event):
            turn = await self._from_disk(read_last_turn, event.transcript)
            session = self._sessions.find(event)
            if turn and event.reply:
                event = replace(event, prompt=turn.prompt)
            elif turn and (
                not session or session.is_this_turn(event.turn, turn.prompt, turn.reply)
            ):
                event = replace(event, prompt=turn.prompt, reply=turn.reply)
        return self._labelled(event)

    def _needs_disk(self, event: Event) -> bool:
        return self._lacks_place(event) or self._lacks_mode(event) or self._lacks_context(event)

    def _lacks_place(self, event: Event) -> bool:
        return bool(event.folder) and not event.remote and event.folder not in self._places

    def _lacks_mode(self, event: Event) -> bool:
        """Only its session file tells `codex exec` from Codex in a terminal."""
        is_unknown = bool(event.transcript) and event.transcript not in self._headless
        return event.host == "codex" and is_unknown

    def _lacks_context(self, event: Event) -> bool:
        if event.host != "claude-code" or event.signal is not Signal.FINISHED:
            return False
        session = self._sessions.find(event)
        lacks_prompt = not (session and session.prompt) and self._needs_prompt(event)
        return bool(event.transcript) and (lacks_prompt or not event.reply)

    def _labelled(self, event: Event) -> Event:
        if self._headless.get(event.transcript):
            event = replace(event, headless=True)
        place = None if event.remote else self._places.get(event.folder)
        return self._projects.label(event, place or place_by_name(event.folder))

    async def _from_disk(self, read: Callable[[str], T], path: str) -> T | None:
        with trio.move_on_after(DISK_WAIT_SECONDS):
            return await trio.to_thread.run_sync(
                read, path, abandon_on_cancel=True, limiter=self._threads
            )
        return None


def _remember(known: dict[str, T], key: str, value: T) -> None:
    known[key] = value
    if len(known) > MAX_REMEMBERED:
        del known[next(iter(known))]
