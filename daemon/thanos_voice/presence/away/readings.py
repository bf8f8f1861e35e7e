"""What a desktop tells of its user. `means` names who told, for `doctor`."""

from typing import NamedTuple, Protocol

import trio


class Lock(NamedTuple):
    is_locked: bool
    means: str


class Idle(NamedTuple):
    seconds: float  # Since the last input.
    means: str
    is_hint: bool = False  # Then it may be longer, so a short time is no sign of the user.


class Reader(Protocol):
    """Each reading ends within seconds, and is None if there is no telling."""

    async def lock(self) -> Lock | None: ...

    async def idle(self, only_by: str = "") -> Idle | None:
        """`only_by` is the means of an earlier reading, and saves trying the others."""

    async def is_silent_at_the_desk(self, means: str) -> bool:
        """Whether that means still runs, and gives no reading only because the user is back."""

    async def signal_next_input(self, means: str) -> bool:
        """False if that means can only be asked again."""


async def receive_exactly(connection: trio.socket.SocketType, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (block := await connection.recv(size - len(data))):
            raise EOFError
        data += block
    return data
