"""What the daemon tells its clients. These are also the shapes that `--json` prints."""

from datetime import date, datetime
from typing import Any, Literal

import msgspec

from thanos_voice.events import Kind, Tier

ScoreSource = Literal["oura", "mcp", "command", "manual", "fallback"]
Outcome = Literal["waiting", "spoken", "silent"]
LineSource = Literal["template", "llm", "excerpt", "fallback"]
Occasion = Literal["event", "reminder", "catch-up"]
Part = Literal["settings", "templates", "voice", "language", "llm", "sound", "calls", "storage"]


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


class Use(msgspec.Struct, frozen=True):
    used: int
    cap: int


class Spending(msgspec.Struct, frozen=True):
    llm_calls: Use
    elevenlabs_characters: Use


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
    notices: list[Notice]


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


class Waiter(msgspec.Struct, frozen=True, kw_only=True):
    host: str
    session: str
    project: str
    kind: Kind
    since: datetime
    detail: str
    possibly_answered: bool


class Liking(msgspec.Struct, frozen=True):
    text: str
    odds: float  # Against 1 for a line that was never rated.


class Outgoing(msgspec.Struct, frozen=True):
    """Something that would leave the machine."""

    to: str
    body: dict[str, Any]


class Preview(msgspec.Struct, frozen=True, kw_only=True):
    project: str = ""
    kind: Kind | None = None
    tier: Tier
    speaks: bool = False
    reason: str | None = None
    source: LineSource | None = None
    text: str | None = None  # With the LLM, the line that is said if it fails.
    outgoing: list[Outgoing] = []
