"""What an agent did, in the one vocabulary that every host is translated into."""

import zlib
from enum import Enum, auto
from typing import Any, Literal

import msgspec

Tier = Literal["exhausted", "low", "high"]
TIERS: tuple[Tier, ...] = ("exhausted", "low", "high")

TaskKind = Literal["agent", "teammate", "monitor", "command"]
NextTurnCause = Literal["queued prompt", "goal step"]
Trouble = Literal["", "warning", "error"]
StatedKind = Literal["done", "failed", "question", "stopped"]
SCRIPT_HOST = "notify"  # In place of a host's name, for news from `thanos-voice notify`.
Topic = Literal["code", "tests", "deletion", "deployment", "writing"]


class EventType(Enum):
    SESSION_STARTED = auto()
    CLEARED = auto()  # A session that starts in the place of one that has just ended.
    SESSION_ENDED = auto()
    GONE = auto()  # Its process has ended, by the user's wish or for no known reason.
    DIED = auto()  # Its process has ended, and nothing suggests that the user wanted that.
    PROMPTED = auto()
    RESUMED = auto()  # A machine-written prompt, such as a task notification.
    TICKED = auto()  # A prompt that the host says is from a schedule.
    PROMPTED_OR_RESUMED = auto()  # The host does not tell who wrote it.
    WORKING = auto()
    WENT_ON = auto()  # A turn has begun by itself at the end of the last one, with no hook.
    REPLIED = auto()  # Text from a host that sends the reply apart from the turn's end.
    TOOL_STARTED = auto()
    TOOL_ENDED = auto()
    PERMISSION_ASKED = auto()
    QUESTION_ASKED = auto()
    STILL_ASKING = auto()  # A host's own notice that a request is open.
    STILL_QUESTIONING = auto()  # The same, where it is known to be a question.
    SEEN_OPEN = auto()  # Our own sign that a request is open.
    DOUBTED = auto()  # Our own sign that it may have been answered.
    DISCONNECTED = auto()  # Its events no longer reach us, so nor would an answer.
    ANSWERED = auto()
    REFUSED = auto()
    INTERRUPTED = auto()
    FINISHED = auto()
    ERRORED = auto()
    STUMBLED = auto()  # An error that the host may recover from.
    STALLED = auto()  # The host keeps retrying a failed request.
    STILL_IDLE = auto()
    WENT_IDLE = auto()  # Said at once. A turn still open was interrupted.
    GOAL_ENDED = auto()  # No hook tells of it, nor of the background work and schedule by then.
    SUBAGENT_STARTED = auto()
    SUBAGENT_FINISHED = auto()
    SUBAGENT_IDLE = auto()  # A teammate, whose finishing has been reported already.
    COMPACTING = auto()
    COMPACTED = auto()
    NOTIFIED = auto()  # A script has stated its own news.


class Answer(Enum):
    """How we learn that a request was answered."""

    REPORTED = auto()  # The host says so.
    IMPLIED = auto()  # Another event follows the moment the call is allowed, such as its end.
    UNSEEN = auto()  # Nothing shows until a tool of any length ends.


class Task(msgspec.Struct, frozen=True):
    """Work that goes on in the background after a turn has ended."""

    id: str
    kind: TaskKind
    command: str = ""
    description: str = ""


class Scheduled(msgspec.Struct, frozen=True):
    """A prompt that the host will send by itself."""

    prompt: int  # Its `prompt_mark`.
    recurs: bool


def text_mark(text: str) -> int:
    """The same in every process. It is stored, so it is too short to give the text back."""
    return zlib.crc32(text.encode(errors="replace")) & 0xFFFF


def prompt_mark(prompt: str) -> int:
    """The same for a prompt and for a host's shortened copy of it."""
    return text_mark(" ".join(prompt[:400].split())[:200])


LOCAL_VOICE = ""  # As a `voice_entry`: it is no key, and so is spoken on this machine.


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
    # The keys of `projects.packs` and `projects.voices` that fit. A reload may change their values.
    pack_entry: str | None = None
    voice_entry: str | None = None
    is_project_muted: bool = False  # Apart from `muted`, since a reload may lift it.


PROJECT_PREFERENCES = ("pack_entry", "voice_entry", "is_project_muted")  # The rest are variables.


class Process(msgspec.Struct, frozen=True):
    pid: int
    started: int = 0  # In the system's own units. It tells the process from a later one.


class Place(msgspec.Struct, frozen=True, kw_only=True):
    """Where an agent is. Whatever is not known is empty."""

    project: str = ""
    folder: str = ""
    title: str = ""  # The session's own.
    repository: str = ""  # The path of its main work tree, or else the folder.
    worktree: str = ""  # Its folder's name, unless it is the repository's main one.
    branch: str = ""
    tmux: str = ""
    tmux_pane: str = ""
    window: str = ""  # The name of the tmux window.
    terminal: dict[str, str] = {}  # The variables by which terminals identify themselves.
    process: Process | None = None
    remote: bool = False


class Event(msgspec.Struct, frozen=True, kw_only=True):
    host: str
    session: str
    type: EventType
    folder: str = ""
    project: str = ""  # The name to say. Finding it needs the disk, so adapters leave it empty.
    given_name: str = ""  # From a script, in place of the project's.
    stated_kind: StatedKind = "done"
    trouble: Trouble = ""  # In the whole of a script's text, if `detail` has only its ends.
    turn: str = ""
    subagent: str = ""  # Set inside a subagent or child session.
    prompt: str = ""
    reply: str = ""
    detail: str = ""  # A question, an error, or what a tool call is for. Never a command.
    header: str = ""  # A question tool's word or two for what it asks about, or a plan's title.
    is_about_plan: bool = False
    options: tuple[str, ...] = ()  # The labels of the answers that it offers.
    tool: str = ""
    call: str = ""  # The same for a request and for the tool call or answer that settles it.
    call_id: str = ""  # The host's own, which a request may lack.
    command_marks: frozenset[int] = frozenset()  # To know a shell command by, once it runs.
    answer: Answer = Answer.UNSEEN
    background: tuple[Task, ...] | None = None  # None if the host does not tell.
    schedule: tuple[Scheduled, ...] = ()
    open_todos: int | None = None  # Of the whole list, or of the one item `todo`.
    todo: str = ""
    wakes_subagent: bool = False  # The call may set an idle one to work.
    awaits_unnamed_subagent: bool = False  # Its end will look like the turn's.
    proves_no_wait: bool = False  # The host starts no call while a reply's question is unanswered.
    ended_subagents: tuple[str, ...] = ()  # As the result of a call tells.
    was_sent_back: bool = False  # Another hook has kept this turn from ending before.
    followed_by: NextTurnCause | None = None  # What is likely to start the next turn at once.
    continues: str = ""  # The session that goes on as this one, with no end of its own.
    is_cut_off: bool = False  # No words followed the turn's last tool call, or they broke off.
    sends_each_text: bool = False  # So where the host has sent none, there was none.
    reply_may_follow: bool = False  # The host may report the turn's end ahead of its last text.
    dialog: int = 0  # It tells apart the requests about one call.
    needs_notice: bool = False  # The user is asked only if the host's notice of that follows.
    is_in_batch: bool = False  # The host runs none of a batch of calls until all are answered.
    spares_subagents: bool = False  # A prompt can be typed while their requests stay open.
    outlives_turn: bool = False  # A request whose asker stays on, and whose refusal never shows.
    has_reviewer: bool = False  # A model answers this session's requests, not the user.
    started_command: Task | None = None  # The call has left it running in the background.
    ended_command: str = ""  # The id of such a one.
    is_for_unstarted_session: bool = False  # Which therefore cannot report the request itself.
    hides_asker: bool = False  # The request may be any subagent's.
    may_be_housekeeping: bool = False  # Between turns, this call is the host's own affair.
    hides_own_prompts: bool = False  # The host reports a turn's start only if the user typed it.
    is_from_claude_hook: bool = False  # Its host has run the hook that is meant for Claude Code.
    sent: str = ""  # When, in the form of the times in its transcript.
    transcript: str = ""
    headless: bool = False
    on_sdk: bool = False  # A headless run that may be an editor with a person at it.
    remote: bool = False
    tmux: str = ""
    tmux_pane: str = ""
    # These, and those above of the same names, make up the agent's Place.
    title: str = ""
    repository: str = ""
    worktree: str = ""
    branch: str = ""
    window: str = ""
    terminal: dict[str, str] = {}
    process: Process | None = None
    preferences: Preferences = Preferences()

    @property
    def key(self) -> tuple[str, str]:
        """Which agent it is about."""
        return self.host, self.session

    def then(self, type_: EventType, **fields: Any) -> "Event":
        """A later event of the same agent and turn."""
        kept = ("host", "session", "turn", "transcript", "headless", "on_sdk", "preferences")
        same = {name: getattr(self, name) for name in (*kept, *Place.__struct_fields__)}
        return Event(type=type_, **same | fields)
