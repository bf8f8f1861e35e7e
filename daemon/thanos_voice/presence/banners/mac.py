"""Banners on macOS: through terminal-notifier if it is installed, or else through osascript."""

import os
import shlex
import sys

from thanos_voice.base import paths
from thanos_voice.base.bounded import remember
from thanos_voice.base.errors import UserError
from thanos_voice.presence.banners.means import MAX_BANNERS, Banner
from thanos_voice.presence.raising.target import find_program, run

NOTIFIER = "terminal-notifier"
_DISPLAY = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


class MacBanners:
    def __init__(self) -> None:
        self._posted: dict[str, None] = {}

    def showing(self) -> list[str]:
        return list(self._posted)

    def is_gone(self, key: str) -> bool:
        return False

    async def show(self, key: str, banner: Banner) -> None:
        title, body = (banner.title, banner.body) if banner.body else (paths.NAME, banner.title)
        if not find_program(NOTIFIER):
            await _run("osascript", "-e", _DISPLAY, "--", title, body)
            return
        remember(self._posted, key, None, MAX_BANNERS)
        text = "-title", _as_text(title), "-message", _as_text(body)
        await _run(NOTIFIER, *text, "-group", _group(key), "-execute", _click_command(key))

    async def withdraw(self, key: str) -> None:
        if key in self._posted:
            del self._posted[key]
            await _run(NOTIFIER, "-remove", _group(key))

    async def look(self) -> str:
        if find_program(NOTIFIER):
            return f"Banners are shown by {NOTIFIER}, if System Settings allows it to notify."
        if find_program("osascript"):
            return (
                "Banners are shown by osascript, if System Settings allows Script Editor to "
                f"notify. To click them and have them withdrawn, run `brew install {NOTIFIER}`."
            )
        raise UserError("No program for banners was found.", f"Run `brew install {NOTIFIER}`.")


async def _run(program: str, *arguments: str) -> None:
    try:
        await run(program, *arguments)
    except UserError as error:
        sender = NOTIFIER if program == NOTIFIER else "Script Editor"
        fix = error.fix or f"Allow {sender} in System Settings, Notifications."
        raise UserError(error.problem, fix) from None


def _group(key: str) -> str:
    """Other programs' groups share the names, and ALL means every one."""
    return f"{paths.NAME}-{key}"


def _as_text(text: str) -> str:
    """It reads a value that starts with `-`, a bracket or a quote as an option or a list."""
    return text if text[:1].isalnum() else f"\\{text}"


def _click_command(key: str) -> str:
    """For /bin/sh, which has none of our variables."""
    argv = [sys.executable, "-E", "-P", "-m", "thanos_voice", "go", "--agent", key]
    socket = shlex.quote(os.path.abspath(paths.socket_path()))
    return f"THANOS_VOICE_SOCKET={socket} {shlex.join(argv)}"
