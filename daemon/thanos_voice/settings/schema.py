import msgspec

from thanos_voice.settings.announce import (
    AnnounceSettings,
    HistorySettings,
    ProjectSettings,
    QuietSettings,
    SocketSettings,
)
from thanos_voice.settings.llm import LlmSettings
from thanos_voice.settings.outputs import (
    AwaySettings,
    BannerSettings,
    OnNewsSettings,
    PushSettings,
)
from thanos_voice.settings.readiness import McpSettings, OuraSettings, ReadinessSettings
from thanos_voice.settings.voice import (
    ElevenLabsSettings,
    KokoroSettings,
    PiperSettings,
    SystemVoiceSettings,
    VoiceSettings,
)

FORMAT_VERSION = 1


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    voice: VoiceSettings = VoiceSettings()
    piper: PiperSettings = PiperSettings()
    kokoro: KokoroSettings = KokoroSettings()
    system: SystemVoiceSettings = SystemVoiceSettings()
    elevenlabs: ElevenLabsSettings = ElevenLabsSettings()
    readiness: ReadinessSettings = ReadinessSettings()
    oura: OuraSettings = OuraSettings()
    mcp: McpSettings = McpSettings()
    llm: LlmSettings = LlmSettings()
    announce: AnnounceSettings = AnnounceSettings()
    projects: ProjectSettings = ProjectSettings()
    quiet: QuietSettings = QuietSettings()
    away: AwaySettings = AwaySettings()
    banner: BannerSettings = BannerSettings()
    push: PushSettings = PushSettings()
    on_news: OnNewsSettings = OnNewsSettings()
    history: HistorySettings = HistorySettings()
    socket: SocketSettings = SocketSettings()

    def having(self, key: str, value: object) -> "Settings":
        """A copy with "section.key" set to `value`, which is not checked."""
        section, _, name = key.partition(".")
        changed = msgspec.structs.replace(getattr(self, section), **{name: value})
        return msgspec.structs.replace(self, **{section: changed})

    def keys_unlike(self, other: "Settings") -> list[str]:
        """Each "section.key" whose value differs."""
        return [
            f"{section}.{name}"
            for section in self.__struct_fields__
            for name, value in msgspec.structs.asdict(getattr(self, section)).items()
            if value != getattr(getattr(other, section), name)
        ]
