from typing import Annotated, Literal

from msgspec import Meta

from thanos_voice.settings.types import Count, Section, Url

EngineName = Literal["piper", "system", "elevenlabs", "gtts"]
CLOUD_ENGINES = ("elevenlabs", "gtts")
LANGUAGE_PATTERN = r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$"


class VoiceSettings(Section, frozen=True):
    engines: Annotated[tuple[EngineName, ...], Meta(min_length=1)] = ("piper", "system")
    language: Annotated[
        str, Meta(pattern=LANGUAGE_PATTERN, description='a language code, such as "en" or "pt-BR"')
    ] = "en"
    pack: str = "thanos"
    character: bool = True
    volume: Annotated[float, Meta(ge=0, le=1)] = 1.0
    device: str = ""
    lead_in_ms: Annotated[int, Meta(ge=0, le=3000)] = 0
    cache: bool = True
    cache_megabytes: Annotated[int, Meta(ge=1, le=100_000)] = 100
    cloud_text: bool = False


class PiperSettings(Section, frozen=True):
    voice: str = "en_US-john-medium"
    folder: str = ""
    voices: dict[str, str] = {}


class SystemVoiceSettings(Section, frozen=True):
    voice: str = ""


class ElevenLabsSettings(Section, frozen=True):
    base_url: Url = "https://api.elevenlabs.io"
    voice_id: str = ""
    model: str = "eleven_flash_v2_5"
    daily_characters: Count = 5000
    concurrency: Annotated[int, Meta(ge=1, le=30)] = 2
