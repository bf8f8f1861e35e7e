from typing import Annotated, Literal

from msgspec import Meta

from thanos_voice.settings.types import Section

_TIME = r"([01]?\d|2[0-3]):[0-5]\d"


class AnnounceSettings(Section, frozen=True):
    headless: bool = False
    project_names: Literal["auto", "always", "never"] = "auto"
    remind_minutes: Annotated[float, Meta(ge=0, le=1440)] = 5
    min_turn_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 0
    skip_focused_tmux_pane: bool = False
    session_start: bool = False
    session_end: bool = False
    compaction: bool = False
    subagent: bool = False
    tool_calls: bool = False


class ProjectSettings(Section, frozen=True):
    names: dict[str, str] = {}
    muted: tuple[str, ...] = ()


class QuietSettings(Section, frozen=True):
    hours: Annotated[
        str,
        Meta(
            pattern=rf"^({_TIME} *[-–] *({_TIME}|24:00))?$",
            description='two times, such as "22:00-07:30", or "" for none',
        ),
    ] = ""
    during_calls: bool = True
    ignore_recorders: tuple[str, ...] = ()


class SocketSettings(Section, frozen=True):
    allowed_uids: tuple[Annotated[int, Meta(ge=0)], ...] = ()
