"""What the board tells its outputs, and what they report back. All of it is frozen values."""

from typing import Literal, get_args

import msgspec

from thanos_voice.base.plain import shorten
from thanos_voice.events import SCRIPT_HOST, Answer, Event

KEPT_CHARACTERS = 2000

Kind = Literal[
    "done",
    "stopped",
    "failed",
    "died",
    "question",
    "permission",
    "session_start",
    "session_end",
    "compaction",
    "subagent",
    "tool",
    "inactive",
]
REQUESTS: tuple[Kind, ...] = ("permission", "question")
RESULTS: tuple[Kind, ...] = ("failed", "died", "stopped", "done")
Standing = Literal["permission", "question", "failed", "stopped", "done", "working", "idle"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)  # Most urgent first.
Occasion = Literal["event", "reminder", "catch-up"]
LineSource = Literal["template", "llm", "excerpt", "fallback"]


class News(msgspec.Struct, frozen=True):
    """Something about an agent that its user may want to know."""

    id: int
    kind: Kind
    event: Event
    since: float
    due: float  # Until then it may yet turn out to be nothing, so no output tells it.
    exclusion: str | None = None  # Why it is only listed, and no output tells it.
    is_doubted: bool = False  # The agent has started other calls since this request.

    @property
    def is_known_unanswered(self) -> bool:
        return self.event.answer is not Answer.UNSEEN and not self.is_doubted

    @property
    def may_be_over(self) -> bool:
        """Whether a late word of it should be in the past tense. A script's question stands."""
        is_standing = self.kind == "question" and self.event.host == SCRIPT_HOST
        return self.kind in REQUESTS and not (self.is_known_unanswered or is_standing)

    def no_later_than(self, now: float) -> "News":
        """For a clock that has been set back."""
        set_back = max(self.since - now, 0)
        return msgspec.structs.replace(self, since=self.since - set_back, due=self.due - set_back)

    def labelled_as(self, other: Event) -> "News":
        """With the very same event where it can be, which finds the LLM's line among the drafts."""
        event = msgspec.structs.replace(
            self.event, project=other.project, preferences=other.preferences
        )
        return self if event == self.event else msgspec.structs.replace(self, event=event)

    def trimmed(self) -> "News":
        """News is held for hours, and only a question needs any of its text again."""
        prompt, reply = (
            shorten(text, KEPT_CHARACTERS) if self.kind == "question" else ""
            for text in (self.event.prompt, self.event.reply)
        )
        event = msgspec.structs.replace(self.event, prompt=prompt, reply=reply, background=None)
        return msgspec.structs.replace(self, event=event)


class Raised(msgspec.Struct, frozen=True):
    news: News
    was_excluded: bool = False  # It is older than this change, and may be told from now on.

    @property
    def occasion(self) -> Occasion:
        return "catch-up" if self.was_excluded and self.news.may_be_over else "event"


class Retracted(msgspec.Struct, frozen=True):
    """The news is no longer true."""

    news: News
    reason: str


class Revised(msgspec.Struct, frozen=True):
    """The same news, which is now due sooner, or is more or less certain."""

    news: News


class Repeated(msgspec.Struct, frozen=True):
    """The host says that this request is open at this moment."""

    news: News


class Ignored(msgspec.Struct, frozen=True):
    """An event that could have been news, and why it is none."""

    event: Event
    kind: Kind
    reason: str


class Attended(msgspec.Struct, frozen=True):
    """The user has typed to this agent, so they know whatever it had to tell."""

    event: Event


class Left(msgspec.Struct, frozen=True):
    """The agent is no longer live. Its result stays true."""

    event: Event


Change = Left | Raised | Retracted | Revised | Repeated | Ignored | Attended


class Words(msgspec.Struct, frozen=True):
    text: str
    source: LineSource
    wording: str = ""  # Without a name that leads it, and with nothing from a prompt or a reply.


class Requeued(msgspec.Struct, frozen=True):
    """Speech will tell the news another time."""

    news: News
    occasion: Occasion
    time: float


class Settled(msgspec.Struct, frozen=True):
    """Speech has told the news, or has a reason why not."""

    news: News
    reason: str | None
    words: Words | None
    could_not_play: bool = False  # The voice or the sound device is the reason.


Receipt = Requeued | Settled
