"""How an engine fails. Workers import this, so it must stay quick to load."""

from dataclasses import dataclass
from typing import Literal, Self

from thanos_voice.base.errors import UserError
from thanos_voice.ipc.reports import Notice

BRIEF_SECONDS = 5  # It may well work at the next try.
AWHILE_SECONDS = 60  # It is worth a notice, but may mend itself.
LASTING_SECONDS = 3600  # A person must act.
UNTIL_MIDNIGHT = "until_midnight"  # The code of a fault that ends with the day.


@dataclass(eq=False)
class EngineError(UserError):
    """Its problem is a sentence that names the engine, and never quotes the text."""

    problem: str
    fix: str = ""
    seconds: float = BRIEF_SECONDS  # How long to leave the engine, or the voice, alone.
    scope: Literal["engine", "voice", "text"] = "engine"
    code: str = ""
    free: bool = False  # The service certainly did not charge for the attempt.

    def __str__(self) -> str:
        return self.problem

    def copy(self) -> Self:
        """Keep or raise a copy of a stored error: a traceback holds the text and the audio."""
        return type(self)(**vars(self))

    def notice(self) -> Notice:
        return Notice("voice", self.problem, self.fix)
