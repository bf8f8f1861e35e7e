"""What an agent did, in the one vocabulary that every host is translated into."""

from enum import Enum, auto
from typing import Literal

import msgspec

Tier = Literal["exhausted", "low", "high"]
TIERS: tuple[Tier, ...] = ("exhausted", "low", "high")

Verdict = Literal["done", "failed", "question"]
Kind = Literal[
    "done",
    "failed",
    "question",
    "permission",
    "session_start",
    "session_end",
    "compaction",
    "subagent",
    "tool",
]
REQUESTS: tuple[Kind, ...] = ("permission", "question")
RESULTS: tuple[Kind, ...] = ("failed", "done")
Topic = Literal["code", "tests", "deletion", "deployment", "writing"]


class Signal(Enum):
    SESSION_STARTED = auto()
    SESSION_ENDED = auto()
    PROMPTED = auto()
    RESUMED = auto()  # A machine-written prompt, such as a task notification.
    WORKING = auto()
    REPLIED = auto()  # Text from a host that sends the reply apart from the turn's end.
    TOOL_STARTED = auto()
    TOOL_ENDED = auto()
    PERMISSION_ASKED = auto()
    QUESTION_ASKED = auto()
    STILL_ASKING = auto()  # A host's own notice that a request is open.
    ANSWERED = auto()
    REFUSED = auto()
    INTERRUPTED = auto()
    FINISHED = auto()
    ERRORED = auto()
    STUMBLED = auto()  # An error that the host may recover from.
    STALLED = auto()  # The host keeps retrying a failed request.
    STILL_IDLE = auto()
    SUBAGENT_FINISHED = auto()
    COMPACTING = auto()
    COMPACTED = auto()


class Answer(Enum):
    """How we learn that a request was answered."""

    REPORTED = auto()  # The host says so.
    IMPLIED = auto()  # The tool ends the moment it is allowed.
    UNSEEN = auto()  # Nothing shows until a tool of any length ends.


class Task(msgspec.Struct, frozen=True):
    """Work that goes on in the background after a turn has ended."""

    id: str
    is_agent: bool
    command: str = ""
    description: str = ""


class Preferences(msgspec.Struct, frozen=True):
    """What a session's variables ask for. None leaves the choice to the settings."""

    muted: bool | None = None
    language: str | None = None
    engines: tuple[str, ...] | None = None
    voice_id: str | None = None
    voice_model: str | None = None
    cache: bool | None = None
    llm: bool | None = None
    llm_model: str | None = None
    narrate_tools: bool | None = None


class Event(msgspec.Struct, frozen=True, kw_only=True):
    host: str
    session: str
    signal: Signal
    folder: str = ""
    project: str = ""  # The name to say. Finding it needs the disk, so adapters leave it empty.
    turn: str = ""
    agent: str = ""  # Set inside a subagent or child session.
    prompt: str = ""
    reply: str = ""
    detail: str = ""  # A question, an error, or what a tool call is for. Never a command.
    tool: str = ""
    call: str = ""  # The same for a request and for the tool call or answer that settles it.
    answer: Answer = Answer.UNSEEN
    background: tuple[Task, ...] = ()
    transcript: str = ""
    headless: bool = False
    remote: bool = False
    tmux: str = ""
    tmux_pane: str = ""
    preferences: Preferences = Preferences()
