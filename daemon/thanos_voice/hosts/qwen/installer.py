import hashlib
import shlex

import msgspec

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.base import CommandInstaller, same_for
from thanos_voice.hosts.installing.hook_file import Entry, Events, HookFile

# No timeout, since its unit has changed between versions. The hook keeps its own.
EVENTS = same_for(
    """SessionStart UserPromptSubmit PermissionRequest PreToolUse PostToolUse PostToolUseFailure
    Notification Stop StopFailure SubagentStart SubagentStop PreCompact SessionEnd""",
    name=paths.NAME,
    requiresCheckout=False,  # Otherwise a Web Shell session waits for a full checkout at its start.
)


class Installer(CommandInstaller):
    title = "Qwen Code"
    program = "qwen"
    file = "settings.json"
    after_change = "Restart any Qwen Code that is running, to load the hooks."
    allows_comments = True
    allows_bom = True
    profile_variable = "QWEN_HOME"
    profile_marks = ("settings.json", "projects")

    def events(self) -> Events:
        return Events(EVENTS)

    def _obstacle(self, file: HookFile) -> UserError | None:
        return file.switched_off() or self._disabled_hook(file)

    def _disabled_hook(self, file: HookFile) -> UserError | None:
        listed = file.setting("hooks", "disabled")
        listed = listed if isinstance(listed, list) else []
        for entry in file.ours():
            key, name = _key(entry), entry.fields.get("name")
            if entry.fields.get("enabled") is False:
                fix = 'Remove its "enabled": false.'
            elif name in listed:
                fix = f'Remove "{name}" from hooks.disabled.'
            elif key in listed:
                fix = f"Run `qwen hooks enable {shlex.quote(key)}`."
            else:
                continue
            problem = f"The thanos-voice hook for {entry.event} is switched off in {self.path}."
            return UserError(problem, fix)
        return None


def _key(entry: Entry) -> str:
    """What `/hooks` and `qwen hooks disable` know a hook by."""
    identity = msgspec.json.encode({"type": "command", "command": entry.command})
    return f"v1:{entry.event}:{entry.matcher or '*'}:{hashlib.sha256(identity).hexdigest()[:16]}"
