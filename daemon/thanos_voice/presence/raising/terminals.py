"""How each terminal is raised. Each function raises Unreachable, or returns what it left undone."""

import contextlib
import os
import socket
from pathlib import Path
from typing import TypeVar

import msgspec
import trio

from thanos_voice.base import system
from thanos_voice.ipc.peer import peer_uid
from thanos_voice.presence.pane import is_own_socket
from thanos_voice.presence.raising.target import Target, Unreachable, find_program, run

UNKNOWN = "unknown terminal"  # The code of an error.
NUMBER = r"\d{1,10}"
FOCUS_LOOKS, FOCUS_LOOK_SECONDS = 4, 0.2
PATH = r"/[^\x00]{1,1000}"

# An event may only name one of these, since `open` would start any application.
EDITORS = {
    "com.microsoft.VSCode": "code",
    "com.microsoft.VSCodeInsiders": "code-insiders",
    "com.vscodium": "codium",
    "com.todesktop.230313mzl4w4u92": "cursor",
    "com.exafunction.windsurf": "windsurf",
}
_WEZTERM = "com.github.wez.wezterm"
_APPLICATIONS = (
    _WEZTERM,
    "com.mitchellh.ghostty",
    "dev.warp.Warp-Stable",
    "net.kovidgoyal.kitty",
    "org.alacritty",
)
_KITTY_FIX = (
    "Put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf, "
    "and restart kitty."
)
# Some windows have no tabs to ask for. A tab whose shell has ended keeps a tty that is then reused.
_SELECT_TAB = """
on run argv
    if application "Terminal" is not running then return "missing"
    tell application "Terminal"
        repeat with aWindow in windows
            set itsTabs to {}
            try
                set itsTabs to tabs of aWindow
            on error problem number errorNumber
                if errorNumber is in {-1743, -1712} then error problem number errorNumber
            end try
            repeat with aTab in itsTabs
                if (tty of aTab) is in argv and (processes of aTab) is not {} then
                    set selected of aTab to true
                    set miniaturized of aWindow to false
                    set index of aWindow to 1
                    activate
                    return "raised"
                end if
            end repeat
        end repeat
    end tell
    return "missing"
end run
"""

T = TypeVar("T")


class _KittyWindow(msgspec.Struct):
    id: int
    pid: int


class _KittyTab(msgspec.Struct):
    windows: list[_KittyWindow]


class _KittySystemWindow(msgspec.Struct):
    tabs: list[_KittyTab]
    platform_window_id: int | None = None
    is_focused: bool = True


class _WezTermPane(msgspec.Struct):
    pane_id: int
    window_id: int = 0
    tty_name: str | None = None


async def kitty(target: Target) -> str:
    number = target.variable("KITTY_WINDOW_ID", NUMBER)
    address = target.variable("KITTY_LISTEN_ON", r"unix:[/@][^\x00]{1,200}")
    if not (number and address):
        try:
            await window(target)
        except Unreachable:
            raise Unreachable("kitty takes no commands on a socket.", _KITTY_FIX) from None
        return f"Its window is in front, but perhaps not its tab. {_KITTY_FIX}"
    _check_socket(address.removeprefix("unix:"), "kitty")
    command = ("kitten" if find_program("kitten") else "kitty", "@", "--to", address)

    async def around() -> _KittySystemWindow:
        for outer in _decode(await run(*command, "ls"), list[_KittySystemWindow], "kitty"):
            windows = (each for tab in outer.tabs for each in tab.windows)
            if any(w.id == int(number) and target.may_descend_from(w.pid) for w in windows):
                return outer
        raise Unreachable("Its kitty window has closed.")

    now_in = {"WINDOWID": str((await around()).platform_window_id)}  # Its tab may have been moved.
    await run(*command, "focus-window", "--match", f"id:{number}")
    if system.is_macos():
        return ""
    with contextlib.suppress(Unreachable):  # The desktop may ignore kitty's own request.
        return await window(target._replace(variables={**target.variables, **now_in}))
    for _ in range(FOCUS_LOOKS):
        if (await around()).is_focused:
            return ""
        await trio.sleep(FOCUS_LOOK_SECONDS)
    return "Its tab is selected, but the desktop did not let kitty's window come forward."


async def wezterm(target: Target) -> str:
    number = target.variable("WEZTERM_PANE", NUMBER)
    address = target.variable("WEZTERM_UNIX_SOCKET", PATH)
    if not (number and address):
        raise Unreachable("Its WezTerm pane is not known.")
    _check_socket(address, "WezTerm")
    command, env = ("wezterm", "cli", "--no-auto-start"), {"WEZTERM_UNIX_SOCKET": address}
    listing = await run(*command, "list", "--format", "json", env=env)
    ttys, panes = _ttys(target), _decode(listing, list[_WezTermPane], "WezTerm")
    if not any(
        pane.pane_id == int(number) and (not (ttys and pane.tty_name) or pane.tty_name in ttys)
        for pane in panes
    ):
        raise Unreachable("Its WezTerm pane has closed.")
    await run(*command, "activate-pane", "--pane-id", number, env=env)
    try:
        await (run("open", "-b", _WEZTERM) if system.is_macos() else window(target))
    except Unreachable:
        return "Its pane is selected, but WezTerm's window could not be raised."
    if len({pane.window_id for pane in panes}) > 1:  # WezTerm does not move between them.
        return "Its pane is selected, but another window or workspace may be in front."
    return ""


async def iterm(target: Target) -> str:
    if not (session := target.variable("ITERM_SESSION_ID", r"w\d+t\d+p\d+:[0-9A-Fa-f-]{36}")):
        raise Unreachable("Its iTerm2 session is not known.")
    await run("open", f"iterm2:///reveal?sessionid={session}")
    return ""


async def terminal_app(target: Target) -> str:
    if not (ttys := _ttys(target)):
        raise Unreachable("Its tab in Terminal is not known.")
    try:
        answer = await run("osascript", "-e", _SELECT_TAB, *ttys)
    except Unreachable as error:
        fix = "Allow it to control Terminal in System Settings, Privacy & Security, Automation."
        raise Unreachable(error.problem, fix) from None
    if answer.strip() != "raised":
        raise Unreachable("Its tab in Terminal has closed.")
    return ""


async def editor(target: Target) -> str:
    workspace = await trio.to_thread.run_sync(_workspace, target.folder, abandon_on_cancel=True)
    if system.is_macos():
        if (bundle := target.variables.get("__CFBundleIdentifier", "")) not in EDITORS:
            raise Unreachable("Its editor is not one that can be raised.", code=UNKNOWN)
        await run("open", "-b", bundle, workspace)
    else:
        known = (each.program for each in target.lineage if each.program in EDITORS.values())
        program = next(known, None)
        await run(program or "code", workspace, env=_display(target))
        if target.lineage and not program:
            return "Its editor is not a known one, so its folder was opened with `code`."
    return ""


async def window(target: Target) -> str:
    """For a terminal that takes no commands of its own."""
    bundle = target.variables.get("__CFBundleIdentifier", "")
    if system.is_macos() and bundle in _APPLICATIONS:
        await run("open", "-b", bundle)
        raise Unreachable("Its application is in front, but its window cannot be told.")
    env = _display(target)
    number = env and (await _named_window(target, env) or await _only_window(target, env))
    if not number:
        raise Unreachable("Its terminal is not one that can be raised.", code=UNKNOWN)
    await run("xdotool", "windowactivate", "--sync", number, env=env)
    return ""


async def _named_window(target: Target, env: dict[str, str]) -> str:
    """$WINDOWID may be inherited from another terminal, or belong to a later window by now."""
    if not (number := target.variable("WINDOWID", r"[1-9]\d{0,9}")):
        return ""
    try:
        owner = (await run("xdotool", "getwindowpid", number, env=env)).strip()
    except Unreachable:
        await run("xdotool", "getwindowname", number, env=env)
        return number  # It exists, but does not say whose it is.
    return number if not owner.isdecimal() or target.may_descend_from(int(owner)) else ""


async def _only_window(target: Target, env: dict[str, str]) -> str:
    """Of the nearest ancestor that has no tty, which is the terminal itself."""
    if _ttys(target) and (owner := next((each for each in target.lineage if not each.tty), None)):
        windows = await _windows_of(owner.pid, env)
        return windows.pop() if len(windows) == 1 else ""
    return ""


async def _windows_of(pid: int, env: dict[str, str]) -> set[str]:
    """Those that are minimised or on another workspace too, but no toolkit's hidden ones."""

    async def ask(*arguments: str) -> list[str]:
        with contextlib.suppress(Unreachable):
            return (await run("xdotool", *arguments, env=env)).split()
        return []

    windows = set(await ask("search", "--onlyvisible", "--pid", str(pid)))
    for hidden in set(await ask("search", "--pid", str(pid))) - windows:
        if "".join(await ask("get_desktop_for_window", hidden)).isdecimal():
            windows.add(hidden)
    return windows


def _workspace(agents_folder: str) -> str:
    """Any folder but the workspace's own would open a new window."""
    folder = Path(agents_folder)
    if not (folder.is_absolute() and os.path.isdir(folder)):
        raise Unreachable("Its folder, by which the editor's window is found, is gone.")
    above = (each for each in (folder, *folder.parents) if not Path.home().is_relative_to(each))
    return str(next((each for each in above if os.path.exists(each / ".git")), folder))


def _display(target: Target) -> dict[str, str]:
    """Empty unless it is on this machine."""
    if not (display := target.variable("DISPLAY", r":\d{1,5}(\.\d{1,2})?")):
        return {}
    authority = target.variable("XAUTHORITY", PATH)
    return {"DISPLAY": display} | ({"XAUTHORITY": authority} if authority else {})


def _ttys(target: Target) -> list[str]:
    """There are several if the agent runs in, say, an editor's terminal."""
    return list(dict.fromkeys(each.tty for each in target.lineage if each.tty))


def _check_socket(address: str, owner: str) -> None:
    if not (_is_own_abstract(address) if address.startswith("@") else is_own_socket(address)):
        raise Unreachable(f"{owner}'s socket is gone, or is not yours.")


def _is_own_abstract(address: str) -> bool:
    """Such a socket has no file, so only its listener can tell."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        try:
            connection.connect(f"\0{address[1:]}")
            return peer_uid(connection) == os.getuid()
        except (OSError, ValueError):
            return False


def _decode(text: str, shape: type[T], sender: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError:
        raise Unreachable(f"{sender}'s answer cannot be read.", f"Upgrade {sender}.") from None
