import re
import subprocess
from pathlib import Path

from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.hook_file import Events, HookFile, Wanted
from thanos_voice.setup.hosts.host import CommandHost, folder_from

Version = tuple[int, ...]

TIMEOUT_SECONDS = 5
VERSION_SECONDS = 10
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
    "SubagentStop": (1, 0, 41),
    "PreCompact": (1, 0, 48),
    "SessionEnd": (1, 0, 85),
}
# The others stay synchronous: `claude -p` does not wait for a hook in the background. A release
# from before `async` ignores the key.
ON_EVERY_TOOL_CALL = ("PreToolUse", "PostToolUse", "PostToolUseFailure")

_CC_HOOKS = re.compile(r"cc-hooks.*hooks\.py")


class ClaudeCode(CommandHost):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    allows_bom = True

    @property
    def folder(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")

    @property
    def path(self) -> Path:
        return self.folder / "settings.json"

    def has_cc_hooks(self) -> bool:
        try:
            return _has_cc_hooks(self._read())
        except UserError:
            return False

    def notes(self) -> list[str]:
        notes = super().notes()
        if _version() is None:
            notes.append(
                "`claude --version` gave no answer, so only the events that every version knows "
                "were added. Install again with `claude` on your PATH to hear of API errors too."
            )
        return notes

    def events(self) -> Events:
        version = _version()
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
        return Events(wanted, too_new)

    def _obstacle(self, file: HookFile) -> UserError | None:
        if file.setting("disableAllHooks") is True:
            return UserError(
                f"Hooks are switched off in {self.path}.", 'Remove "disableAllHooks" from it.'
            )
        return None


def _version() -> Version | None:
    try:
        answer = subprocess.run(
            [ClaudeCode.program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=VERSION_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    # At the start of a line, so that a version manager's own notices do not count.
    found = re.search(rb"^(\d{1,9})\.(\d{1,9})\.(\d{1,9})", answer, re.MULTILINE)
    return tuple(map(int, found.groups())) if found else None


def _has_cc_hooks(file: HookFile) -> bool:
    plugins = file.setting("enabledPlugins")
    if isinstance(plugins, dict) and any(
        name.startswith("cc-hooks") and enabled for name, enabled in plugins.items()
    ):
        return True
    return any(_CC_HOOKS.search(entry.command) for entry in file.entries())
