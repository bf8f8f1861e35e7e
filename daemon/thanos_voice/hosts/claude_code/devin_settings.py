"""Devin reads Claude Code's settings too, and one event that it does not know voids their hooks."""

import contextlib
import os
import shutil
from pathlib import Path

from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.hook_file import HookFile

_KNOWN_EVENTS = (
    "SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, Stop, SessionEnd"
)


def warnings(claude_file: Path) -> list[UserError]:
    own_file = Path.home() / ".config" / "devin" / "config.json"
    is_found = os.path.isdir(own_file.parent) or shutil.which("devin")
    if not is_found or claude_file.parent != Path.home() / ".claude":
        return []
    with contextlib.suppress(UserError):
        own = HookFile(own_file, comments=True)
        if own.ours() or own.setting("read_config_from", "claude") is False:
            return []
    problem = f"Devin may skip every hook in {claude_file}, yours too, over events that we added."
    fix = f'Copy those that it needs, and ours, to "hooks" in {own_file}. It knows {_KNOWN_EVENTS}.'
    return [UserError(problem, fix)]
