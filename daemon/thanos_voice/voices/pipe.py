"""What the daemon and a worker say to each other: MessagePack, each behind its length."""

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO, Generic, TypeVar

import msgspec

from thanos_voice.voices.faults import Fault

LENGTH_BYTES = 4
MAX_MESSAGE_BYTES = 16 << 20

Request = TypeVar("Request")


class PiperRequest(msgspec.Struct, frozen=True):
    model: str  # A path.
    text: str
    character: bool


class ElevenLabsRequest(msgspec.Struct, frozen=True, kw_only=True):
    base_url: str
    key: str
    voice_id: str
    model: str
    language: str | None
    voice_settings: dict[str, float]
    text: str  # Empty for a rehearsal, which sends nothing.


class Order(msgspec.Struct, Generic[Request], frozen=True):
    job: int
    request: Request | None  # None withdraws the job, which still gets its last answer.


class Answer(msgspec.Struct, frozen=True):
    job: int
    pcm: bytes = b""
    rate: int = 0  # samples a second
    last: bool = True
    fault: Fault | None = None


def pack(message: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


def unpack(buffer: bytearray) -> Iterator[bytearray]:
    """Take the whole messages off the front of `buffer`. Raises ValueError."""
    while len(buffer) >= LENGTH_BYTES:
        end = LENGTH_BYTES + int.from_bytes(buffer[:LENGTH_BYTES])
        if end > MAX_MESSAGE_BYTES:
            raise ValueError("the message is too long")
        if len(buffer) < end:
            return
        message = buffer[LENGTH_BYTES:end]
        del buffer[:end]
        yield message


def claim_stdout() -> BinaryIO:
    """For a worker: keep what libraries print out of its answers."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return answers


def module_command(module: str) -> list[str]:
    # -P: the daemon's working folder must not be able to supply modules.
    return [sys.executable, "-P", "-m", f"{__package__}.{module}"]
