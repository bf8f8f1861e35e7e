from typing import Annotated, Any, Literal

from msgspec import Meta

from thanos_voice.events import Tier
from thanos_voice.settings.types import Argv, OptionalUrl, Score, Section, Url


class ReadinessSettings(Section, frozen=True):
    source: Literal["oura", "mcp", "command"] = "oura"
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
