"""Which process each agent is, and when that has gone.

An agent is the nearest lasting ancestor of its hooks, whatever that is called. The hook's shell and
any wrapper round it are nearer, but they end at once, and are new for each event.
"""

import contextlib
import os
from collections.abc import Callable, Sequence

import trio
from msgspec import Struct
from msgspec.structs import replace

from thanos_voice.base.process_table import Entry, look_up, terminal_mark
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType, Process
from thanos_voice.intake.approvals import Approvals
from thanos_voice.intake.headless import HeadlessRuns

LOOK_SECONDS = 2.5
QUICK_LOOK_SECONDS = 0.25  # While something is about to be decided.
# A process is lasting once it is this old, or has outlived its first event by this much.
OLD_SECONDS = 3
OUTLIVED_SECONDS = 0.75
LAST_HOOK_SECONDS = 1.5  # For the host's own word that the turn or the session has ended.
MAX_ANCESTORS = 8

_STARTS = (EventType.SESSION_STARTED, EventType.CLEARED)


class _Ancestor(Struct):
    entry: Entry
    named_at: float
    is_lasting: bool
    leader: int
    terminal_mark: int | None

    @property
    def process(self) -> Process:
        return Process(self.entry.pid, self.entry.started)

    @property
    def is_running(self) -> bool:
        return running(self.process) is not None

    @property
    def has_lost_terminal(self) -> bool:
        had_one = self.entry.terminal != 0
        return had_one and terminal_mark(self.entry, self.leader) != self.terminal_mark


class _Watch(Struct):
    candidates: list[_Ancestor]  # Nearest first.
    missed_at: float | None = None

    @property
    def process(self) -> Process | None:
        return next((one.process for one in self.candidates if one.is_lasting), None)

    @property
    def is_undecided(self) -> bool:
        return self.missed_at is not None or not self.candidates[0].is_lasting


def running(process: Process) -> Entry | None:
    """None also if its id has passed to another, or was one of another pid namespace."""
    entry = look_up(process.pid)
    return entry if entry and process.started in (0, entry.started) else None


def ancestry(named: Sequence[tuple[int, int]]) -> list[Entry]:
    """Those that a hook has named and that still run, and theirs, up to the first that is old."""
    found: list[Entry] = []
    with contextlib.suppress(OSError):  # Those further up are not ours to see.
        for pid, started in named:
            if pid > 1 and (entry := running(Process(pid, started))):
                found.append(entry)
        while 0 < len(found) < MAX_ANCESTORS and found[-1].age < OLD_SECONDS:
            if found[-1].parent <= 1 or not (parent := look_up(found[-1].parent)):
                break
            found.append(parent)
    return found


def runs_in_terminal(ancestors: Sequence[Entry]) -> bool:
    """A shared server has none. Nor may the hook's own shell, which some hosts detach."""
    for entry in ancestors:
        if entry.terminal or entry.age >= OLD_SECONDS:
            return entry.terminal != 0
    return False


class ProcessWatcher:
    def __init__(
        self, board: Board, observe: Callable[[Event], None], now: Callable[[], float]
    ) -> None:
        self._board = board
        self._observe = observe
        self._approvals = Approvals(observe, now)
        self._headless = HeadlessRuns()
        self._watches: dict[tuple[str, str], _Watch] = {}
        self._has_work = Wakeup()

    def identify(self, event: Event, ancestors: Sequence[Entry]) -> Event:
        """Adds the agent's process, as far as it is known yet, and what its arguments tell."""
        event = self._headless.mark(event, ancestors)
        if not ancestors:
            return event
        with contextlib.suppress(OSError):
            if candidates := self._narrow(event, ancestors):
                for one in candidates:
                    one.is_lasting |= one.process == event.process
                watch = _Watch(candidates)
                if watch.is_undecided or not self._watches:
                    self._has_work.set()
                self._watches[event.key] = watch
        known = self._watches.get(event.key)
        return replace(event, process=known.process) if known else event

    async def run(self) -> None:
        self._adopt_restored()
        while True:
            if not self._watches:
                await self._has_work.wait()
            with trio.move_on_after(LOOK_SECONDS):
                if not any(watch.is_undecided for watch in self._watches.values()):
                    await self._has_work.wait()
                await trio.sleep(QUICK_LOOK_SECONDS)
            self._look()

    def _narrow(self, event: Event, ancestors: Sequence[Entry]) -> list[_Ancestor]:
        """The ancestors that this event shares with the earlier ones, or else its own."""
        watch = self._watches.get(event.key)
        known = watch.candidates if watch and event.type not in _STARTS else []
        if event.type is EventType.CLEARED:  # The same process goes on with a new session.
            known = [other.candidates[0] for other in self._watches.values()]
        by_process = {one.process: one for one in known}
        own = [Process(entry.pid, entry.started) for entry in ancestors]
        shared = [by_process[process] for process in own if process in by_process]
        if known and event.type is not EventType.CLEARED:
            nearest = known[0]
            if nearest.process in own:
                return known
            is_adopted = nearest.is_lasting and ancestors[0].started < nearest.entry.started
            if is_adopted and not nearest.is_running:  # A hook that has outlived its agent.
                return known
        return shared or [one for one in map(_ancestor, ancestors) if one]

    def _adopt_restored(self) -> None:
        """Nobody is told of an end that came while no daemon ran."""
        for agent in self._board.live_agents():
            if agent.place.process and agent.key not in self._watches:
                with contextlib.suppress(OSError):
                    if (entry := running(agent.place.process)) and (one := _ancestor(entry)):
                        one.is_lasting = True
                        self._watches[agent.key] = _Watch([one])
                    else:
                        self._observe(agent.event(EventType.GONE))

    def _look(self) -> None:
        agents = []
        for key, watch in list(self._watches.items()):
            agent = self._board.agents.get(key)
            if agent and agent.is_live:
                with contextlib.suppress(OSError):
                    self._check(agent, watch)
                if key in self._watches and not watch.is_undecided:
                    agents.append(agent)
            elif trio.current_time() - watch.candidates[0].named_at > LAST_HOOK_SECONDS:
                del self._watches[key]  # Any sooner, and its event might still be in the intake.
        self._approvals.look(agents)

    def _check(self, agent: Agent, watch: _Watch) -> None:
        now, nearest = trio.current_time(), watch.candidates[0]
        if nearest.is_running:
            nearest.is_lasting |= now - nearest.named_at >= OUTLIVED_SECONDS
        elif not nearest.is_lasting:
            watch.candidates = watch.candidates[1:]
            if not watch.candidates:
                del self._watches[agent.key]
        elif watch.missed_at is None:
            watch.missed_at = now
        elif now - watch.missed_at >= LAST_HOOK_SECONDS:
            ending = EventType.GONE if nearest.has_lost_terminal else EventType.DIED
            del self._watches[agent.key]
            self._observe(agent.event(ending))
        if agent.place.process != watch.process:
            agent.place = replace(agent.place, process=watch.process)


def _ancestor(entry: Entry) -> _Ancestor | None:
    try:
        leader = os.getsid(entry.pid)
    except ProcessLookupError:
        return None
    mark = terminal_mark(entry, leader)
    return _Ancestor(entry, trio.current_time(), entry.age >= OLD_SECONDS, leader, mark)
