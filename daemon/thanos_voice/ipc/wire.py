"""The socket protocol: a 4-byte big-endian length, then one MessagePack array.

The first element names the message. New fields go at the end with defaults, and surplus ones are
ignored, so clients and daemons of different releases understand each other.
"""

from typing import Annotated, Literal

import msgspec

from thanos_voice.settings.voice import EngineName

HEADER_BYTES = 4
MAX_FRAME_BYTES = 16 << 20
MAX_ANCESTORS_BYTES = 256
MAX_SAY_CHARACTERS = 2000
MAX_MUTE_SECONDS = 366 * 24 * 3600

Pid = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]
Score = Annotated[int, msgspec.Meta(ge=0, le=100)]
DesktopPart = Literal["away", "banner", "sound"]
BarFormat = Literal["plain", "tmux", "waybar", "swiftbar"]

_ANCESTORS = msgspec.msgpack.Decoder(list[tuple[Pid, int]])


class Message(msgspec.Struct, array_like=True, frozen=True):
    pass


class HookEvent(Message, tag="event", frozen=True):
    host: Annotated[str, msgspec.Meta(max_length=64)]
    # Bytes, like the payload: neither has to be valid UTF-8.
    env: Annotated[dict[str, bytes], msgspec.Meta(max_length=64)]
    payload: bytes
    remote: bool = False
    # Raw, since release 1.0.0 let a client put anything here.
    raw_ancestors: msgspec.Raw = msgspec.Raw(b"\x90")

    @property
    def ancestors(self) -> list[tuple[int, int]]:
        """The sender's, nearest first: each one's id, and its start in clock ticks or else 0."""
        if self.remote or len(self.raw_ancestors) > MAX_ANCESTORS_BYTES:
            return []
        try:
            return _ANCESTORS.decode(self.raw_ancestors)
        except msgspec.DecodeError:
            return []


class GetPreview(Message, tag="preview", frozen=True):
    event: HookEvent


class GetStatus(Message, tag="status", frozen=True):
    pass


class GetHistory(Message, tag="history", frozen=True):
    pass


class GetWaiting(Message, tag="waiting", frozen=True):
    pass


class GetAgents(Message, tag="agents", frozen=True):
    pass


class GetUnattended(Message, tag="unattended", frozen=True):
    pass


class GetRecap(Message, tag="recap", frozen=True):
    seconds: Annotated[float, msgspec.Meta(gt=0, le=MAX_MUTE_SECONDS)] | None = None


class Dismiss(Message, tag="dismiss", frozen=True):
    name: Annotated[str, msgspec.Meta(max_length=1000)] | None  # None is every agent.


class GetBar(Message, tag="bar", frozen=True):
    format: BarFormat = "plain"
    follow: bool = False


class Subscribe(Message, tag="subscribe", frozen=True):
    pass


class Say(Message, tag="say", frozen=True):
    text: Annotated[str, msgspec.Meta(max_length=MAX_SAY_CHARACTERS)]
    engine: EngineName | None = None
    is_sample: bool = False  # Samples are in English, whatever the language is set to.
    ends_on_close: bool = False  # Of the connection.


class Again(Message, tag="again", frozen=True):
    pass


class Skip(Message, tag="skip", frozen=True):
    pass


class Read(Message, tag="read", frozen=True):
    name: str = ""  # Empty for the agent last spoken of.


class SetReadiness(Message, tag="set-readiness", frozen=True):
    score: Score | None


class RefreshReadiness(Message, tag="refresh-readiness", frozen=True):
    pass


class Mute(Message, tag="mute", frozen=True):
    seconds: Annotated[float, msgspec.Meta(gt=0, le=MAX_MUTE_SECONDS)] | None = None


class Unmute(Message, tag="unmute", frozen=True):
    pass


class Reload(Message, tag="reload", frozen=True):
    pass


class GetUnloaded(Message, tag="unloaded", frozen=True):
    pass


class Taste(Message, tag="taste", frozen=True):
    action: Literal["like", "dislike", "show", "reset"]


class GetCompletion(Message, tag="completion", frozen=True):
    prompt: str
    reply: str
    session: str
    score: Score | None = None


class GetDestination(Message, tag="destination", frozen=True):
    name: str = ""
    banner: str = ""  # The key of an agent's banner, in place of its name.


class LookAtDesktop(Message, tag="desktop", frozen=True):
    part: DesktopPart


class Visited(Message, tag="visited", frozen=True):
    host: str
    session: str
    result: int


Request = (
    HookEvent
    | GetPreview
    | GetStatus
    | GetHistory
    | GetWaiting
    | GetDestination
    | Visited
    | LookAtDesktop
    | GetAgents
    | GetUnattended
    | GetRecap
    | Dismiss
    | GetBar
    | Subscribe
    | Say
    | Again
    | Skip
    | Read
    | SetReadiness
    | RefreshReadiness
    | Mute
    | Unmute
    | Reload
    | GetUnloaded
    | Taste
    | GetCompletion
)


class Ok(Message, tag="ok", frozen=True):
    result: msgspec.Raw


class Refusal(Message, tag="error", frozen=True):
    problem: str
    fix: str = ""


class FrameError(Exception):
    pass


def frame(message: Message) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def ok(result: object = None) -> Ok:
    return Ok(msgspec.Raw(msgspec.msgpack.encode(result)))


def body_length(header: bytes | bytearray) -> int:
    length = int.from_bytes(header[:HEADER_BYTES], "big")
    if length > MAX_FRAME_BYTES:
        raise FrameError(f"The request has {length:,} bytes; the limit is {MAX_FRAME_BYTES:,}.")
    return length


_requests: msgspec.msgpack.Decoder[Request] = msgspec.msgpack.Decoder(Request)


def decode_request(body: bytes | bytearray | memoryview) -> Request:
    try:
        return _requests.decode(body)
    except (ValueError, OverflowError, RecursionError) as error:
        raise FrameError(f"The request is not valid: {str(error)[:200]}.") from None
