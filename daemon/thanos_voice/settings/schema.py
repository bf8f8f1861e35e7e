import msgspec

from thanos_voice.settings.announce import (
    AnnounceSettings,
    ProjectSettings,
    QuietSettings,
    SocketSettings,
)
from thanos_voice.settings.llm import LlmSettings
from thanos_voice.settings.readiness import McpSettings, OuraSettings, ReadinessSettings
from thanos_voice.settings.voice import (
    ElevenLabsSettings,
    PiperSettings,
    SystemVoiceSettings,
    VoiceSettings,
)

FORMAT_VERSION = 1


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    voice: VoiceSettings = VoiceSettings()
    piper: PiperSettings = PiperSettings()
    system: SystemVoiceSettings = SystemVoiceSettings()
    elevenlabs: ElevenLabsSettings = ElevenLabsSettings()
    readiness: ReadinessSettings = ReadinessSettings()
    oura: OuraSettings = OuraSettings()
    mcp: McpSettings = McpSettings()
    llm: LlmSettings = LlmSettings()
    announce: AnnounceSettings = AnnounceSettings()
    projects: ProjectSettings = ProjectSettings()
    quiet: QuietSettings = QuietSettings()
    socket: SocketSettings = SocketSettings()
