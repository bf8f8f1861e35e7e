"""From the socket to the board, adding what only the disk knows, or a reply that comes late.

Most events need neither and pass straight through. The rest wait for a bounded time. An agent's
events always keep their order; a slow lookup holds up no other agent.
"""

import math
from collections.abc import Callable

import trio
from msgspec import Struct, field
from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.hosts import HOSTS
from thanos_voice.hosts.transcripts import BaseTranscripts, transcripts_of
from thanos_voice.intake.containment import contained
from thanos_voice.intake.copies import Copies
from thanos_voice.intake.disk import DISK_WAIT_SECONDS, Disk
from thanos_voice.intake.places import BEGINNINGS, MAX_PLACES, Places
from thanos_voice.intake.projects import Projects, as_name
from thanos_voice.intake.refusals import UnreportedRefusals
from thanos_voice.intake.unreported import UnreportedTurns
from thanos_voice.presence.window import window_name
from thanos_voice.settings.schema import Settings

# A lookup as quick as this keeps its place among all agents' events, so a burst is told in order.
KEEP_PLACE_SECONDS = 0.1
LAG_LOOK_SECONDS = 0.05  # Between looks at a transcript that lags behind its event.
LATE_REPLY_SECONDS = 1
MAX_QUEUED_EVENTS = 256


class _Queued(Struct, eq=False):
    event: Event
    lookup_began: float | None = None
    is_complete: bool = False
    replied: trio.Event = field(default_factory=trio.Event)


class Intake:
    def __init__(self, settings: Settings, board: Board, deliver: Callable[[Event], None]) -> None:
        self._board = board
        self._deliver = deliver
        self._queue: list[_Queued] = []
        self._copies = Copies()
        self._changed = Wakeup()
        self._emptied = Wakeup()
        self._disk = Disk()
        self.places = Places(board, self._disk)
        self._windows: dict[tuple[str, str], str] = {}
        self._transcripts = {name: transcripts_of(host) for name, host in HOSTS.items()}
        self._unreported = UnreportedTurns(board, self._has_waiting_event, self._pass_on)
        self._refusals = UnreportedRefusals(board, self._transcripts, deliver)
        self.reconfigure(settings)

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings
        self._projects = Projects(settings.projects)
        self.places.look_at_all_again()

    def accept(self, event: Event) -> None:
        if self._copies.is_copy(event, trio.current_time()):
            return
        if len(self._queue) >= MAX_QUEUED_EVENTS:  # The news matters more than its details.
            for queued in self._queue[:]:
                self._hand_over(queued)
        if ending := self._ending_ahead_of(event):
            ending.event = replace(ending.event, reply=event.reply, transcript="")
            ending.replied.set()
        elif self._queue or self._must_wait(event):
            self._queue.append(_Queued(event))
            self._changed.set()
        else:
            self._pass_on(event)

    def _ending_ahead_of(self, event: Event) -> _Queued | None:
        """If this is a reply, the end of its turn that came first and is still here."""
        if event.type is not EventType.REPLIED:
            return None
        endings = (queued for queued in self._queue if queued.event.reply_may_follow)
        turn = event.key, event.turn
        return next((one for one in endings if (one.event.key, one.event.turn) == turn), None)

    async def caught_up(self) -> None:
        """Wait for the events accepted so far, so that a report includes them."""
        with trio.move_on_after(4 * DISK_WAIT_SECONDS):
            while self._queue:
                await self._emptied.wait()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._unreported.run)
            nursery.start_soon(self._refusals.run)
            while True:
                with trio.move_on_at(self._advance(nursery)):
                    await self._changed.wait()

    def _advance(self, nursery: trio.Nursery) -> float:
        """Hand over what may go now. Returns when to look again, if nothing happens before."""
        held: set[object] = set()  # Agents, and folders that are still being looked up.
        for queued in self._queue[:]:
            if not held.isdisjoint((queued.event.key, queued.event.folder)):
                held.add(queued.event.key)
                continue
            if queued.lookup_began is None and self._must_wait(queued.event):
                queued.lookup_began = trio.current_time()
                nursery.start_soon(self._look_up, queued)
            if queued.lookup_began is None or queued.is_complete:
                self._hand_over(queued)
            elif trio.current_time() < queued.lookup_began + KEEP_PLACE_SECONDS:
                return queued.lookup_began + KEEP_PLACE_SECONDS
            else:
                held.add(queued.event.key)
                if queued.event.folder and not self.places.knows(queued.event.folder):
                    held.add(queued.event.folder)
        if not self._queue:
            self._emptied.set()
        return math.inf

    async def _look_up(self, queued: _Queued) -> None:
        if self._lacks_reply(queued.event):  # A transcript may mix the model's thoughts into it.
            with trio.move_on_after(LATE_REPLY_SECONDS):
                await queued.replied.wait()
        with contained():
            queued.event = await self._with_disk(queued.event)
        queued.is_complete = True
        self._changed.set()

    def _hand_over(self, queued: _Queued) -> None:
        self._queue.remove(queued)
        with contained():
            self._pass_on(queued.event)

    def _pass_on(self, event: Event) -> None:
        labelled = self.label(event)
        self.places.note(labelled)
        self._deliver(labelled)
        if event.transcript:
            self._unreported.note(event, self._transcripts[event.host])
            self._refusals.note(event)

    def _has_waiting_event(self, agent: tuple[str, str]) -> bool:
        return any(queued.event.key == agent for queued in self._queue)

    async def complete(self, event: Event) -> Event:
        return self.label(await self._with_disk(event))

    async def _with_disk(self, event: Event) -> Event:
        if self.places.needs_look(event):
            await self.places.look(event)
        if self._needs_window(event):
            pane = event.tmux, event.tmux_pane
            remember(self._windows, pane, as_name(await window_name(*pane)), MAX_PLACES)
        if not self._needs_transcript(event):
            return event
        transcripts = self._transcripts[event.host]
        if transcripts.lag_seconds:
            return await self._once_written(transcripts, event)
        found = await self._disk.read(transcripts.complete, event) or event
        agent = None if event.reply else self._board.agents.get(event.key)
        if agent and not agent.is_this_turn(event.turn, found.prompt, found.reply):
            return replace(found, prompt=event.prompt, reply="")
        return found

    async def _once_written(self, transcripts: BaseTranscripts, event: Event) -> Event:
        with trio.move_on_after(transcripts.lag_seconds):
            while True:
                if found := await self._disk.read(transcripts.complete, event):
                    return found
                await trio.sleep(LAG_LOOK_SECONDS)
        return await self._disk.read(transcripts.overdue, event) or event

    def _must_wait(self, event: Event) -> bool:
        return (
            self.places.needs_look(event)
            or self._needs_window(event)
            or self._needs_transcript(event)
            or self._lacks_reply(event)
        )

    def _lacks_reply(self, event: Event) -> bool:
        may_follow = event.reply_may_follow and self._copies.has_own_hook(event)
        return may_follow and not (event.reply or self._has_sent_reply(event))

    def _has_sent_reply(self, event: Event) -> bool:
        agent = self._board.agents.get(event.key)
        return bool(agent and agent.turn.reply)

    def _needs_window(self, event: Event) -> bool:
        is_known = (event.tmux, event.tmux_pane) in self._windows
        return bool(event.tmux and event.tmux_pane) and (event.type in BEGINNINGS or not is_known)

    def _needs_transcript(self, event: Event) -> bool:
        if not event.transcript or self._has_sent_reply(event):
            return False
        agent = self._board.agents.get(event.key)
        llm_is_on = self._settings.llm.enabled or event.preferences.llm  # Nothing else needs it.
        wants_prompt = bool(llm_is_on) and not (agent and agent.prompt)
        return self._transcripts[event.host].needs_disk(event, wants_prompt)

    def label(self, event: Event) -> Event:
        if event.transcript:
            event = self._transcripts[event.host].recall(event)
        if window := self._windows.get((event.tmux, event.tmux_pane)):
            event = replace(event, window=window)
        return self._projects.label(event, self.places.of(event))

    def relabel(self, event: Event) -> Event:
        """After a change of settings."""
        if event.remote or self.places.still_holds(event):
            return self.label(event)
        return self._projects.restrict(event, self.places.found_since(event))
