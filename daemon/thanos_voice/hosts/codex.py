from collections.abc import Mapping

from thanos_voice.events import Signal
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import Payload

_INSTANT_TOOLS = ("apply_patch",)

EVENTS: dict[str, Reader] = {
    "SessionStart": common.session_started,
    "UserPromptSubmit": common.prompted,
    "PreToolUse": common.tool_started,
    "PermissionRequest": lambda payload: common.permission_asked(payload, _INSTANT_TOOLS),
    "PostToolUse": common.tool_ended,
    "Stop": common.stopped,
    "Interrupt": just(Signal.INTERRUPTED),
    "SessionEnd": just(Signal.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["hook_event_name"].name())
    if not (reader and (fields := reader(payload))):
        return None
    # Hooks inherit a shared server's environment, so `env` may be another session's.
    ours = {"tmux": "", "tmux_pane": "", "transcript": payload["transcript_path"].path()}
    return fields | common.hook_fields(payload) | ours | {"turn": payload["turn_id"].name()}
