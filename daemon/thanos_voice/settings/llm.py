from typing import Annotated, Literal

from msgspec import Meta

from thanos_voice.settings.types import Count, Section, Url


class LlmSettings(Section, frozen=True):
    enabled: bool = False
    base_url: Url = "https://openrouter.ai/api/v1"
    model: Annotated[str, Meta(min_length=1)] = "openai/gpt-4o-mini"
    deadline_seconds: Annotated[float, Meta(gt=0, le=60)] = 4
    daily_calls: Count = 500
    reasoning: Literal["none", "minimal", "low", "default"] = "none"
    data_collection: Literal["deny", "allow"] = "deny"
