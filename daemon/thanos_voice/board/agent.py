"""One agent on the board: a session of a host."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from thanos_voice.base.bounded import remember
from thanos_voice.board.states import IN_TURN, State, Trigger, after
from thanos_voice.events import (
    LOCAL_VOICE,
    PROJECT_PREFERENCES,
    SCRIPT_HOST,
    Event,
    EventType,
    Place,
    Preferences,
    Task,
    text_mark,
)
from thanos_voice.news import Kind, News

MAX_RUNNING_CALLS = 64
MAX_SUBAGENTS = 64
MAX_TODOS = 256
FORGOTTEN = "?"  # In place of the checksum of a call that began before a restart.


class Cause(Enum):
    """Who started a turn."""

    USER = auto()
    BACKGROUND = auto()  # Such as the notification that a task has ended.
    SCHEDULE = auto()


class Subagent(NamedTuple):
    is_busy: bool
    seen: float


class Call(NamedTuple):
    subagent: str  # Empty for the main agent.
    fingerprint: str

    def is_of(self, subagent: str, tool: str) -> bool:
        return self.subagent == subagent and self.fingerprint.startswith(f"{tool}:")


class Ending(NamedTuple):
    """Enough of a turn's end to know it when the host reports it again."""

    turn: str
    reply_hash: int


class Turn(Struct):
    """What has been gathered since the last sign of new work."""

    reply: str = ""  # From a host that sends it before the turn's end.
    has_only_calls: bool = False  # It is known that no words have followed its last tool call.
    error: str = ""
    ending: Ending | None = None


class Agent(Struct):
    key: tuple[str, str]  # Its host and its session.
    seen: float
    since: float  # When it last began or ceased to work.
    number: int = 0  # Agents that came later have higher ones.
    place: Place = field(default_factory=Place)
    qualifier: str = ""  # What tells it from the other agents of its project.
    is_named_by_title: bool = False  # A title is made from a prompt.
    state: State = State.NEW
    preferences: Preferences = field(default_factory=Preferences)
    is_excluded: bool = False  # Muted or headless.
    has_moved: bool = False  # To a process that lacks the variables which it was started with.

    prompt: str = ""
    prompted_at: float | None = None
    turn: Turn = field(default_factory=Turn)
    cause: Cause | None = None  # None between turns, or if we missed the start.
    running: dict[Call, str] = field(default_factory=dict)  # Each with the host's id for it.
    knows_every_call: bool = False  # Not in a turn whose start we missed, as over a restart.
    unconfirmed: dict[Call, Event] = field(default_factory=dict)  # Requests that need a notice.
    subagents: dict[str, Subagent] = field(default_factory=dict)
    may_wake_subagent: bool = False  # It has written to one, whose start may follow the turn's end.
    has_unnamed_subagents: bool = False  # Since the last prompt.
    open_todos: dict[str, int] = field(default_factory=dict)  # Since the last prompt.
    commands: dict[str, Task] = field(default_factory=dict)  # Left running by this turn's calls.

    # From the last turn that ended.
    ended_as: Kind = "done"
    ended_at: float = 0
    ended_turn: str = ""
    was_cut_short: bool = False  # By the user.
    last_cause: Cause = Cause.USER
    awaits_subagents: bool = False  # And no later turn may come to tell that they have finished.
    schedule: frozenset[int] = frozenset()
    has_background_work: bool = False
    last_exchange: Event | None = None  # For `read`. Only the latest agents keep it.
    last_reply_hash: int | None = None
    background: frozenset[str] = frozenset()

    # The news that is true now.
    requests: dict[Call, News] = field(default_factory=dict)
    result: News | None = None
    is_blocked: bool = False  # Its request was dismissed, and nothing has happened since.
    was_told_inactive: bool = False
    aside: News | None = None  # An optional announcement.

    @property
    def name(self) -> str:
        return f"{self.place.project or self.key[0]} {self.qualifier}".strip()

    @property
    def name_without_title(self) -> str:
        return (self.place.project or self.key[0]) if self.is_named_by_title else self.name

    @property
    def is_script(self) -> bool:
        return self.key[0] == SCRIPT_HOST

    @property
    def is_live(self) -> bool:
        return self.state is not State.CLOSED

    @property
    def in_turn(self) -> bool:
        return self.state in IN_TURN

    def news(self) -> list[News]:
        return [*self.requests.values(), *filter(None, (self.result, self.aside))]

    def revise_news(self, revise: Callable[[News], News]) -> None:
        self.requests = {call: revise(news) for call, news in self.requests.items()}
        self.result = self.result and revise(self.result)
        self.aside = self.aside and revise(self.aside)

    def limit_times(self, now: float) -> None:
        self.seen, self.since = min(self.seen, now), min(self.since, now)
        self.prompted_at = self.prompted_at and min(self.prompted_at, now)
        self.ended_at = min(self.ended_at, now)
        for name, subagent in self.subagents.items():
            self.subagents[name] = subagent._replace(seen=min(subagent.seen, now))
        self.revise_news(lambda news: news.no_later_than(now))

    def event(self, type_: EventType) -> Event:
        """For what we find out about it ourselves."""
        host, session = self.key
        event = Event(host=host, session=session, type=type_, **asdict(self.place))
        given_name = self.place.project if self.is_script else ""
        return replace(
            event, given_name=given_name, preferences=self.preferences, headless=self.is_excluded
        )

    def event_about(self, call: Call, request: News, type_: EventType) -> Event:
        """The same, about one of its requests."""
        tool = request.event.tool
        return replace(self.event(type_), subagent=call.subagent, call=call.fingerprint, tool=tool)

    def has_left(self, event: Event) -> bool:
        """Whether it has gone on to another project since, or to a folder with another voice."""
        own, theirs = self.preferences, event.preferences
        has_other_voice = event.folder not in ("", self.place.folder) and (
            own.voice_entry != theirs.voice_entry or own.is_project_muted != theirs.is_project_muted
        )
        is_in_other_project = event.repository not in ("", self.place.repository)
        return not event.subagent and (is_in_other_project or has_other_voice)

    def with_its_variables(self, event: Event) -> Event:
        if not self.has_moved:
            return event
        of_project = {name: getattr(event.preferences, name) for name in PROJECT_PREFERENCES}
        return replace(event, preferences=replace(self.preferences, **of_project))

    def with_its_voice(self, event: Event) -> Event:
        """A subagent's news from another project still has this agent's name in it."""
        own, theirs = self.preferences, event.preferences
        is_private = own.is_project_muted or own.voice_entry not in (None, theirs.voice_entry)
        if not (event.subagent and is_private):
            return event
        return replace(event, preferences=replace(theirs, voice_entry=LOCAL_VOICE))

    def move(self, trigger: Trigger) -> None:
        self.knows_every_call |= trigger is Trigger.END
        self.state = after(self.state, trigger)
        if trigger in (Trigger.WORK, Trigger.END):
            self.turn = Turn()

    def start_call(self, call: Call, call_id: str) -> None:
        call_id = call_id or self.running.get(call, "")
        remember(self.running, call, call_id, MAX_RUNNING_CALLS)

    def end_call(self, call: Call, call_id: str) -> Call | None:
        """The call as it started, since the user may change its arguments when asked."""
        started = call if call in self.running else self.call_with_id(call_id)
        if started:
            del self.running[started]
        self.unconfirmed.pop(started or call, None)
        return started

    def call_with_id(self, call_id: str) -> Call | None:
        return next((call for call, id_ in self.running.items() if id_ and id_ == call_id), None)

    def end_forgotten_call(self, subagent: str, tool: str) -> bool:
        """Whether one was running that has no id, and that any end of that tool may thus be."""
        for call, call_id in self.running.items():
            if not call_id and call.is_of(subagent, tool) and FORGOTTEN in call.fingerprint:
                del self.running[call]
                return True
        return False

    def latest_call(self, subagent: str, start: str) -> Call:
        """The latest whose fingerprint starts so, or else the latest of all."""
        own = [call for call in reversed(self.running) if call.subagent == subagent]
        fitting = [call for call in own if call.fingerprint.startswith(start)]
        return next(iter(fitting or own), Call(subagent, ""))

    def likeliest_call(self, fingerprint: str) -> Call:
        """Of any subagent: the one with that fingerprint, or the latest that has no request yet."""
        calls = list(reversed(self.running))
        fitting = [call for call in calls if call.fingerprint == fingerprint]
        others = [call for call in calls if call not in self.requests]
        return next(iter(fitting or others), Call("", fingerprint))

    def saw_subagent(self, name: str, is_busy: bool, now: float) -> None:
        remember(self.subagents, name, Subagent(is_busy, now), MAX_SUBAGENTS)

    def saw_subagent_work(self, name: str, now: float, late_seconds: float) -> None:
        """Only one that has been reported counts: otherwise its end might never be."""
        known = self.subagents.get(name)
        if known and (known.is_busy or now - known.seen >= late_seconds):
            self.saw_subagent(name, True, now)

    def has_busy_subagents(self) -> bool:
        return any(subagent.is_busy for subagent in self.subagents.values())

    def has_idle_subagents(self) -> bool:
        """Whether any has finished since the user last typed."""
        since = self.prompted_at or 0
        return any(not sub.is_busy and sub.seen >= since for sub in self.subagents.values())

    def is_this_turn(self, turn: str, prompt: str, reply: str) -> bool:
        """Whether a transcript's last exchange is the current one. Transcripts lag."""
        if self.prompt and prompt and self.turn.ending is None:
            return self.prompt.split()[:20] == prompt.split()[:20]
        mark = text_mark(reply)
        return mark != self.last_reply_hash or self.turn.ending == (turn, mark)
