"""The stored formats. A field may be added with a default; any other change needs a migration.

Times are Unix time. Only a `Private` holds words from a prompt or a reply, and only with
`history.keep_summaries` is one ever stored.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from thanos_voice.ipc.reports import Outcome, OutputName
from thanos_voice.news import Kind, LineSource, Occasion

Time = Annotated[float, Meta(ge=0, le=1e11)]
Id = Annotated[int, Meta(ge=0, le=2**53)]
Pid = Annotated[int, Meta(ge=1, lt=2**31)]
StateName = Literal[
    "new", "working", "refused", "compacted", "stumbled", "stalled", "idle", "closed"
]
CauseName = Literal["user", "background", "schedule"]
AnswerName = Literal["reported", "implied", "unseen"]


class Stored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class Private(Stored, frozen=True, kw_only=True):
    name: str = ""  # Of an agent, only the part after the project.
    title: str = ""
    text: str = ""  # A summary, or the line that was said.


class StoredPreferences(Stored, frozen=True, kw_only=True):
    muted: bool | None = None
    language: str | None = None
    engines: tuple[str, ...] | None = None
    voice_id: str | None = None
    voice_model: str | None = None
    cache: bool | None = None
    llm: bool | None = None
    llm_model: str | None = None
    narrate_tools: bool | None = None
    pack_entry: str | None = None
    voice_entry: str | None = None
    is_project_muted: bool = False


class Elsewhere(Stored, frozen=True):
    """Where news came from, if its agent has left there or a subagent works there."""

    folder: str = ""
    project: str = ""
    preferences: StoredPreferences | None = None
    repository: str = ""
    worktree: str = ""


class StoredNews(Stored, frozen=True, kw_only=True):
    id: Id
    kind: Kind
    since: Time
    due: Time
    exclusion: str | None = None
    is_doubted: bool = False
    answer: AnswerName = "unseen"
    tool: str = ""
    subagent: str = ""
    call: str = ""
    call_id: str = ""
    calls_beside: list[str] = []  # The ids, or "", of other running calls of the same tool.
    is_retrying: bool = False  # A failure that the host may yet recover from.
    was_sent_back: bool = False
    outlives_turn: bool = False
    headless: bool = False
    on_sdk: bool = False
    elsewhere: Elsewhere | None = None
    private: Private | None = None


class StoredPlace(Stored, frozen=True, kw_only=True):
    project: str = ""
    folder: str = ""
    repository: str = ""
    worktree: str = ""
    branch: str = ""
    tmux: str = ""
    tmux_pane: str = ""
    window: str = ""
    terminal: dict[str, str] = {}
    process: tuple[Pid, int] | None = None  # Its id and start.
    remote: bool = False


class StoredAgent(Stored, frozen=True, kw_only=True):
    host: str
    session: str
    number: Id
    seen: Time
    since: Time
    state: StateName
    place: StoredPlace
    qualifier: str = ""
    preferences: StoredPreferences | None = None
    is_excluded: bool = False
    has_moved: bool = False
    prompted_at: Time | None = None
    cause: CauseName | None = None
    has_error: bool = False
    has_ended: bool = False  # With no sign of new work since.
    subagents: dict[str, tuple[bool, Time]] = {}  # Whether it is busy, and when it was seen.
    may_wake_subagent: bool = False
    open_todos: dict[str, int] = {}
    ended_as: Kind = "done"
    ended_at: Time = 0
    ended_turn: str = ""
    last_cause: CauseName = "user"
    last_reply_mark: int | None = None
    awaits_subagents: bool = False
    has_background_work: bool = False
    schedule: list[int] = []
    background: list[str] = []
    was_told_inactive: bool = False
    requests: list[StoredNews] = []
    result: StoredNews | None = None
    private: Private | None = None


class StoredRecord(Stored, frozen=True, kw_only=True):
    time: Time
    host: str
    session: str
    project: str
    name: str
    kind: Kind
    outcome: Outcome
    occasion: Occasion = "event"
    reason: str | None = None
    source: LineSource | None = None
    text: str | None = None
    id: Id | None = None
    line: Id | None = None
    outputs: dict[OutputName, str | None] = {}  # Why each was not reached, or None if it was.
    private: Private | None = None


class StoredTurn(Stored, frozen=True, kw_only=True):
    time: Time
    host: str
    session: str
    project: str
    name: str
    kind: Kind
    note: str | None = None
    private: Private | None = None


class BoardFile(Stored, frozen=True, kw_only=True):
    agents: list[StoredAgent] = []  # Least recently seen first.
    untold: list[Id] = []
    to_remind: list[Id] = []
    said_to_nobody: list[Id] = []
    awaiting_the_desk: list[Id] = []
    listens_until: Time = 0  # The daemon renews it, as long as a request is known to be open.
    forwarders: list[tuple[str, str, Pid, int]] = []  # An agent's key, and its ssh's id and start.


class HistoryFile(Stored, frozen=True, kw_only=True):
    records: list[StoredRecord] = []


class RecapFile(Stored, frozen=True, kw_only=True):
    turns: list[StoredTurn] = []
