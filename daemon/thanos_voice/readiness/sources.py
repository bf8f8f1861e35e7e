"""From the settings to the source that they name."""

import os
from datetime import datetime
from typing import Protocol

from thanos_voice.errors import UserError
from thanos_voice.readiness.command import CommandSource
from thanos_voice.readiness.days import Reading
from thanos_voice.readiness.mcp_source import McpSource
from thanos_voice.readiness.oura import OuraSource
from thanos_voice.readiness.sign_in import SignInKeeper
from thanos_voice.settings.schema import Settings

_HOW_TO_SET_UP = {
    "oura": "Connect a ring with `thanos-voice login oura`",
    "mcp": "Name a server in mcp.command",
    "command": "Name a program in readiness.command",
}


class Source(Protocol):
    """Two sources are equal if asking one is the same as asking the other."""

    async def fetch(self, now: datetime) -> list[Reading]:
        """The scores that it has, of any days. Bounded in time; raises SourceError."""


class Sources:
    def __init__(self) -> None:
        self._keeper = SignInKeeper()  # It outlives a reload, since it may hold unsaved tokens.

    def choose(self, settings: Settings) -> Source | None:
        """None if the source was never set up."""
        readiness, seconds = settings.readiness, settings.readiness.timeout_seconds
        if readiness.source == "command":
            return CommandSource(readiness.command, seconds) if readiness.command else None
        if readiness.source == "mcp":
            return McpSource(settings.mcp, seconds) if settings.mcp.command else None
        sign_in = self._keeper.load()
        token = os.environ.get("OURA_ACCESS_TOKEN", "").strip()
        if not (token or self._keeper.exists()):
            return None
        signed_in_at = sign_in.signed_in_at if sign_in else None
        return OuraSource(settings.oura, seconds, signed_in_at, token, self._keeper)


def not_set_up(settings: Settings) -> UserError:
    name = settings.readiness.source
    return UserError(
        f"The readiness source, {name}, is not set up.",
        f"{_HOW_TO_SET_UP[name]}, or set today's score with `thanos-voice readiness N`.",
    )
