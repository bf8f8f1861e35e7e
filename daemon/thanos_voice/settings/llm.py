from typing import Annotated, Literal

from msgspec import Meta

from thanos_voice.settings.types import Count, Section, Url

# OpenRouter moves a name with "~" on to each new model of that family.
DEFAULT_FALLBACKS = ("~openai/gpt-luna-latest",)


class LlmSettings(Section, frozen=True):
    enabled: bool = False
    base_url: Url = "https://openrouter.ai/api/v1"
    model: Annotated[str, Meta(min_length=1)] = "openai/gpt-6-luna"
    fallback_models: Annotated[
        tuple[Annotated[str, Meta(min_length=1)], ...],
        Meta(max_length=3, description="a list of at most three of OpenRouter's models"),
    ] = DEFAULT_FALLBACKS
    deadline_seconds: Annotated[float, Meta(gt=0, le=60)] = 4
    daily_calls: Count = 500
    reasoning: Literal["none", "minimal", "low", "default"] = "none"
    data_collection: Literal["deny", "allow"] = "deny"
