"""A reply that is being read aloud, and how far it has got."""

from collections import deque

import trio
from msgspec import Struct, field

from thanos_voice.board.agent import Agent
from thanos_voice.news import Words


class Reading(Struct, eq=False):
    agent: Agent
    passages: deque[str]  # Those that have not been heard to their end.
    language: str
    prompted_at: float | None  # The agent's, at the start. A later prompt ends the reading.
    needs_name: bool = True  # At the start, and after other speech.
    may_be_silent: bool = False  # Then only a whole passage shows that it has begun.
    failure: str | None = None
    has_begun: trio.Event = field(default_factory=trio.Event)  # Also set if it never will.

    def advance(self, _: Words, audible: bool) -> None:
        if audible and not self.may_be_silent:
            self.has_begun.set()
