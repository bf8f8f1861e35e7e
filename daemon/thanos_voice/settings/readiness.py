from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from thanos_voice.events import Tier
from thanos_voice.settings.types import Argv, OptionalUrl, Score, Section, Url

GOOD_SCORE = 80


class SourceEntry(NamedTuple):
    module: str  # Its `from_settings(settings)` returns a Source, or None if it is not set up.
    title: str  # As it stands in the middle of a sentence.
    how_to_set_up: str


SOURCES = {
    "oura": SourceEntry(
        "thanos_voice.readiness.oura.api", "Oura", "Connect a ring with `thanos-voice login oura`"
    ),
    "mcp": SourceEntry(
        "thanos_voice.readiness.mcp.source",
        "the MCP server",
        """Name a server with `thanos-voice config set mcp.command '["PROGRAM"]'`""",
    ),
    "command": SourceEntry(
        "thanos_voice.readiness.command",
        "the command",
        """Name a program with `thanos-voice config set readiness.command '["PROGRAM"]'`""",
    ),
}

if TYPE_CHECKING:
    SourceName = str
    ScoreSource = str
else:
    SourceName = Literal[*SOURCES]
    ScoreSource = Literal[*SOURCES, "manual", "fallback"]


class ReadinessSettings(Section, frozen=True):
    source: SourceName = "oura"
    fallback: Score = 70
    refresh_minutes: Annotated[float, Meta(gt=0, le=1440)] = 30
    command: Argv = ()
    timeout_seconds: Annotated[float, Meta(gt=0, le=300)] = 20
    exhausted_below: Annotated[int, Meta(ge=0, le=101)] = 60
    high_from: Annotated[int, Meta(ge=0, le=101)] = 75

    def __post_init__(self) -> None:
        if self.exhausted_below > self.high_from:
            raise ValueError("exhausted_below must not be above high_from")

    def tier(self, score: int) -> Tier:
        if score < self.exhausted_below:
            return "exhausted"
        return "low" if score < self.high_from else "high"

    def command_for_fresh_lines(self) -> str | None:
        """For a user with no ring. None if they have put that tier out of reach."""
        score = max(GOOD_SCORE, self.high_from)
        return f"thanos-voice config set readiness.fallback {score}" if score <= 100 else None

    def advice_for_llm(self) -> str | None:
        """For a user with no ring, if it would write no line for them."""
        if self.tier(self.fallback) == "high":
            return None
        command = self.command_for_fresh_lines()
        remedy = f" With no ring, run `{command}`." if command else ""
        return f"The LLM writes lines only from a readiness of {self.high_from}.{remedy}"


class OuraSettings(Section, frozen=True):
    base_url: Url = "https://api.ouraring.com"
    authorize_url: OptionalUrl = ""
    token_url: OptionalUrl = ""
    client_id: str = ""
    client_secret: str = ""
    redirect_port: Annotated[int, Meta(ge=1, le=65535)] = 8765


class McpSettings(Section, frozen=True):
    command: Argv = ()
    tool: str = "get_daily_readiness"
    arguments: dict[str, Any] = {}
    env: dict[str, str] = {}
