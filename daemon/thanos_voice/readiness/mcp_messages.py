"""What the daemon and its MCP worker tell each other, as one line of JSON each way."""

from datetime import date
from typing import Any, Literal

import msgspec

MAX_RESULT_BYTES = 1 << 20


class Call(msgspec.Struct, frozen=True):
    argv: list[str]
    env: dict[str, str]
    tool: str
    arguments: dict[str, Any]
    today: date


class Result(msgspec.Struct, frozen=True, tag=True):
    """The tool's answer, in the order in which to look for a score."""

    texts: list[str]
    is_error: bool


class NoSuchTool(msgspec.Struct, frozen=True, tag=True):
    tools: list[str]


class Broken(msgspec.Struct, frozen=True, tag=True):
    how: Literal["stopped", "refused", "flooded"]


Outcome = Result | NoSuchTool | Broken
