"""What we remember of each session, and of the projects that they work in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thanos_voice.decide.backlog import Item
from thanos_voice.events import Event, Kind, Preferences

MAX_SESSIONS = 1000
SESSION_EXPIRES_SECONDS = 24 * 3600
MAX_OPEN_REQUESTS = 8
MAX_RUNNING_CALLS = 32
MAX_PROJECTS = 32
PROJECT_ACTIVE_SECONDS = 30 * 60

Call = tuple[str, str]  # The agent, and the call's fingerprint.


@dataclass(slots=True)
class Session:
    seen: float
    preferences: Preferences = field(default_factory=Preferences)
    prompt: str = ""
    prompted_at: float | None = None
    reply: str = ""  # Gathered for a host that sends it before the turn's end.
    in_turn: bool = False
    is_over: bool = False
    is_excluded: bool = False  # Muted or headless.
    running: dict[Call, None] = field(default_factory=dict)
    background: frozenset[str] = frozenset()  # The tasks that ran when the last turn ended.

    # What is still true, whether or not it has been said.
    requests: dict[Call, Item] = field(default_factory=dict)
    result: Item | None = None
    aside: Item | None = None
    # The last request that only other activity closed. The host may yet show it to be open.
    presumed_answered: tuple[Call, Item] | None = None

    # How the last turn ended, to know a repeat. Any sign of new work clears `ending`.
    ending: tuple[str, int] | None = None
    ended_as: Kind = "done"
    last_reply: int | None = None

    # What a turn's end means if nothing else comes before it: OpenCode goes idle after anything.
    hush: str | None = None
    trouble: str | None = None
    stalled: bool = False

    def news(self) -> list[Item]:
        return [*self.requests.values(), *([self.result] if self.result else [])]

    def start_call(self, call: Call) -> None:
        self.running.pop(call, None)
        self.running[call] = None
        if len(self.running) > MAX_RUNNING_CALLS:
            del self.running[next(iter(self.running))]

    def latest_call(self, agent: str) -> Call:
        return next((call for call in reversed(self.running) if call[0] == agent), (agent, ""))

    def is_this_turn(self, turn: str, prompt: str, reply: str) -> bool:
        """Whether a transcript's last exchange is the current one. Transcripts lag."""
        if self.prompt and prompt and self.ending is None:
            return self.prompt.split()[:20] == prompt.split()[:20]
        return hash(reply) != self.last_reply or self.ending == (turn, hash(reply))


class Sessions:
    """Least recently seen first, so that expiry looks only at the front."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[str, str], Session] = {}

    def __len__(self) -> int:
        return len(self._sessions)

    def __iter__(self) -> Iterator[Session]:
        return iter(self._sessions.values())

    def find(self, event: Event) -> Session | None:
        return self._sessions.get((event.host, event.session))

    def touch(self, event: Event, now: float) -> Session:
        key = event.host, event.session
        session = self._sessions.pop(key) if key in self._sessions else Session(now)
        self._sessions[key] = session
        session.seen = now
        session.preferences = event.preferences
        return session

    def expire(self, now: float) -> Iterator[Session]:
        while self._sessions:
            key, oldest = next(iter(self._sessions.items()))
            if len(self) <= MAX_SESSIONS and now - oldest.seen < SESSION_EXPIRES_SECONDS:
                return
            yield self._sessions.pop(key)


class ActiveProjects:
    def __init__(self) -> None:
        self._seen: dict[str, tuple[float, Preferences]] = {}

    def touch(self, event: Event, now: float) -> None:
        if event.project:
            self._seen.pop(event.project, None)
            self._seen[event.project] = now, event.preferences
            if len(self._seen) > MAX_PROJECTS:
                del self._seen[next(iter(self._seen))]

    def lately(self, now: float) -> dict[str, Preferences]:
        return {
            name: preferences
            for name, (seen, preferences) in self._seen.items()
            if now - seen < PROJECT_ACTIVE_SECONDS
        }
