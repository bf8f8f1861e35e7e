"""What the daemon tells its clients. These are also the shapes that `--json` prints."""

from datetime import date, datetime
from typing import Any, Literal

import msgspec

from thanos_voice.events import Tier
from thanos_voice.news import Kind, LineSource, Occasion, Standing
from thanos_voice.settings.readiness import ScoreSource

Outcome = Literal["waiting", "spoken", "silent"]
OutputName = Literal["banner", "push", "command"]  # Beside speech.
Part = (
    Literal["settings", "templates", "voice", "language", "llm", "sound", "calls", "storage"]
    | OutputName
)
# The reasons of a Delivery that are to be expected.
OUTPUT_OFF = "switched off"
WAS_SPOKEN = "it was spoken"


class Notice(msgspec.Struct, frozen=True):
    """Something that is wrong now, and how to mend it."""

    part: Part
    problem: str
    fix: str = ""


class ReadinessReport(msgspec.Struct, frozen=True, kw_only=True):
    score: int
    source: ScoreSource
    day: date
    set_up: bool = False  # Whether the source in the settings has what it needs to be asked.
    fetched_at: datetime | None = None
    next_refresh: datetime | None = None
    error: str | None = None
    needs_sign_in: bool = False


class Warmth(msgspec.Struct, frozen=True):
    ready: int
    total: int


class VoiceReport(msgspec.Struct, frozen=True):
    engine: str | None  # The first that works now.
    language: str
    pack: str
    has_templates: bool = True  # If not, a finished turn gets a fresh line in every tier.
    downloads: tuple[str, ...] = ()  # Such as "Kokoro's voice am_onyx", until it is there.


class Use(msgspec.Struct, frozen=True):
    used: int
    cap: int


class Spending(msgspec.Struct, frozen=True):
    llm_calls: Use
    elevenlabs_characters: Use
    push_messages: Use = Use(0, 0)


class Status(msgspec.Struct, frozen=True, kw_only=True):
    pid: int
    version: str
    readiness: ReadinessReport
    tier: Tier
    warm: Warmth
    muted: bool
    muted_until: datetime | None
    quiet: str | None  # Why nothing would be said now.
    recorder: str | None = None  # The program that has the microphone.
    voice: VoiceReport
    llm_enabled: bool
    spending: Spending
    sessions: int
    waiting: int  # Requests that wait for the user.
    backlog: int = 0  # Events that wait to be said.
    has_ignored_sdk: bool = False  # An agent on the Agent SDK went unannounced.
    is_away: bool | None = None  # None if nothing can tell.
    push_enabled: bool = False
    started_at: datetime | None = None
    settings_folder: str = ""
    state_folder: str = ""
    notices: list[Notice]


class Delivery(msgspec.Struct, frozen=True):
    reached: bool
    reason: str | None = None


class Record(msgspec.Struct, kw_only=True):
    """The fate of one event."""

    time: datetime
    host: str
    session: str
    project: str
    kind: Kind
    outcome: Outcome = "waiting"
    reason: str | None = None
    source: LineSource | None = None
    text: str | None = None
    occasion: Occasion = "event"
    name: str = ""
    id: int | None = None  # That of its news, if it became any.
    outputs: dict[OutputName, Delivery] = {}
    line: int | None = None  # The same for all that were spoken as one line.


class Waiter(msgspec.Struct, frozen=True, kw_only=True):
    host: str
    session: str
    project: str
    kind: Kind
    since: datetime
    detail: str
    possibly_answered: bool
    name: str = ""


class AgentReport(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    host: str
    session: str
    project: str
    state: Standing
    since: datetime
    summary: str
    folder: str
    branch: str | None
    pane: str | None
    remote: bool = False


class Post(AgentReport, frozen=True, kw_only=True):
    """One change to the board."""

    change: Literal["raised", "retracted"]
    id: int
    kind: Kind


class Unattended(msgspec.Struct, frozen=True):
    """A request, or a result that the user has not been back to."""

    agent: AgentReport
    kind: Kind
    possibly_answered: bool


class TurnReport(msgspec.Struct, frozen=True, kw_only=True):
    """How one turn ended."""

    time: datetime
    name: str
    host: str
    session: str
    project: str
    kind: Kind
    summary: str = ""
    note: str | None = None  # What cut it short, or was still going on. Never the agent's words.


class Liking(msgspec.Struct, frozen=True):
    text: str
    odds: float  # Against 1 for a line that was never rated.


class Outgoing(msgspec.Struct, frozen=True):
    """Something that would leave the machine."""

    to: str
    body: dict[str, Any]
    condition: str | None = None  # What must hold first, if it is not sent at once.


class Preview(msgspec.Struct, frozen=True, kw_only=True):
    project: str = ""
    kind: Kind | None = None
    tier: Tier
    speaks: bool = False
    reason: str | None = None
    source: LineSource | None = None
    text: str | None = None  # With the LLM, the line that is said if it fails.
    outgoing: list[Outgoing] = []
