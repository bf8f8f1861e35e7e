"""What each system's way of showing banners offers."""

from typing import NamedTuple, Protocol

MAX_BANNERS = 256  # Beyond so many, the oldest can no longer be replaced or withdrawn.
PROBLEM_KEY = "problem"  # Of the one banner that is about no agent.


class Banner(NamedTuple):
    title: str
    body: str
    is_urgent: bool


class Means(Protocol):
    """Each call ends within a minute, and raises UserError if it fails."""

    def showing(self) -> list[str]:
        """The keys of the banners that may be up, and can be withdrawn."""

    def is_gone(self, key: str) -> bool:
        """Whether it is known to be off the screen."""

    async def show(self, key: str, banner: Banner) -> None: ...

    async def withdraw(self, key: str) -> None: ...

    async def look(self) -> str: ...
