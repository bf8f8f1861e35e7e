import re

from thanos_voice.base.errors import UserError
from thanos_voice.hosts.claude_code import devin_settings
from thanos_voice.hosts.installing.base import CommandInstaller, mentions
from thanos_voice.hosts.installing.hook_file import Events, HookFile, Wanted
from thanos_voice.hosts.installing.probe import Version, version_of

TIMEOUT_SECONDS = 5
ASSUMED_VERSION = (2, 0, 0)
# The first release that knows each event. One unknown name can switch off every hook in the file.
KNOWN_SINCE: dict[str, Version] = {
    "SessionStart": (1, 0, 62),
    "UserPromptSubmit": (1, 0, 54),
    "PreToolUse": (0,),
    "PermissionRequest": (2, 0, 45),
    "PostToolUse": (0,),
    "PostToolUseFailure": (2, 0, 56),
    "Notification": (0,),
    "Stop": (0,),
    "StopFailure": (2, 1, 78),
    "Interrupt": (2, 1, 337),
    "Elicitation": (2, 1, 76),
    "ElicitationResult": (2, 1, 76),
    "SubagentStart": (2, 0, 43),
    "SubagentStop": (1, 0, 41),
    "TeammateIdle": (2, 1, 33),
    "PreCompact": (1, 0, 48),
    "SessionEnd": (1, 0, 85),
}
OPTIONAL = frozenset(("Elicitation", "ElicitationResult", "SubagentStart", "TeammateIdle"))
# The others stay synchronous: `claude -p` does not wait for a hook in the background. A release
# from before `async` ignores the key.
ON_EVERY_TOOL_CALL = ("PreToolUse", "PostToolUse", "PostToolUseFailure")

_CC_HOOKS = re.compile(r"cc-hooks.*hooks\.py")


class Installer(CommandInstaller):
    title = "Claude Code"
    program = "claude"
    file = "settings.json"
    allows_bom = True
    profile_variable = "CLAUDE_CONFIG_DIR"
    profile_marks = ("settings.json", ".claude.json", ".credentials.json", "projects")
    _version_was_unknown = False  # When the events were last chosen.

    def has_peon_ping(self) -> bool:
        try:
            return any("peon-ping/peon.sh" in entry.command for entry in self._read().entries())
        except UserError:
            return False

    def has_cc_hooks(self) -> bool:
        try:
            file = self._read()
        except UserError:
            return False
        plugins = file.setting("enabledPlugins")
        if isinstance(plugins, dict) and any(
            name.startswith("cc-hooks") and enabled for name, enabled in plugins.items()
        ):
            return True
        return any(_CC_HOOKS.search(entry.command) for entry in file.entries())

    def notes(self) -> list[str]:
        notes = super().notes()
        if self._version_was_unknown and not mentions(self.path, '"StopFailure"'):
            notes.append(
                "`claude --version` gave no answer, so only the events that every version knows "
                "were added. Install again with `claude` on your PATH to hear of API errors too."
            )
        return notes + list(map(str, devin_settings.warnings(self.path)))

    def warnings(self) -> list[UserError]:
        return super().warnings() + devin_settings.warnings(self.path)

    def events(self) -> Events:
        version = version_of(self.program)
        self._version_was_unknown = version is None
        wanted = {
            event: Wanted(
                {"timeout": TIMEOUT_SECONDS}
                | ({"async": True} if event in ON_EVERY_TOOL_CALL else {})
            )
            for event, since in KNOWN_SINCE.items()
            if since <= (version or ASSUMED_VERSION)
        }
        # Without a version, what an earlier run registered is better informed than this one.
        too_new = frozenset(KNOWN_SINCE.keys() - wanted.keys() if version else ())
        return Events(wanted, too_new, OPTIONAL)

    def _obstacle(self, file: HookFile) -> UserError | None:
        return file.switched_off()
