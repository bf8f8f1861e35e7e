"""Telling which terminal an agent is in, and bringing that forward."""

import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.events import Place
from thanos_voice.presence.raising import multiplexers, processes, terminals
from thanos_voice.presence.raising.target import Target, Unreachable

ALL_SECONDS = 30
MAX_NESTING = 4  # Multiplexers, one inside another.
_OTHERS = ("alacritty", "foot", "ghostty", "gnome-terminal-", "konsole", "urxvt", "xterm")


class Terminal(NamedTuple):
    bring_forward: Callable[[Target], Awaitable[str]]
    programs: tuple[str, ...]  # As `ps` names them.
    term_program: str = ""
    variable: str = ""  # One that only it sets.


def _terminals(raise_client: multiplexers.RaiseClient, caller: Mapping[str, str]) -> list[Terminal]:
    """Variables are inherited, so those that can run inside others come first."""
    tmux = partial(multiplexers.tmux, raise_client=raise_client, caller=caller)
    zellij = partial(multiplexers.zellij, raise_client=raise_client, caller=caller)
    return [
        Terminal(tmux, ("tmux", "tmux: server"), "tmux", "TMUX"),
        Terminal(zellij, ("zellij",), variable="ZELLIJ_PANE_ID"),
        Terminal(terminals.editor, tuple(terminals.EDITORS.values()), "vscode"),
        Terminal(terminals.iterm, ("iTerm2",), "iTerm.app", "ITERM_SESSION_ID"),
        Terminal(terminals.terminal_app, ("Terminal",), "Apple_Terminal"),
        Terminal(terminals.wezterm, ("wezterm-gui",), "WezTerm", "WEZTERM_PANE"),
        Terminal(terminals.kitty, ("kitty",), variable="KITTY_WINDOW_ID"),
        Terminal(terminals.window, _OTHERS),
    ]


async def go_to(name: str, place: Place, caller: Mapping[str, str] = os.environ) -> str:
    """As `bring_forward`, but a failure says where the agent is."""
    try:
        return await bring_forward(place, caller)
    except UserError as error:
        problem = f"Cannot go to {name}{_where(place)}. {error.problem}"
        raise UserError(plain(problem), error.fix) from None


async def bring_forward(place: Place, caller: Mapping[str, str] = os.environ) -> str:
    """Returns what was left undone, as a sentence, or else nothing. Raises Unreachable.

    `caller` has the variables of the terminal that the user is in.
    """
    if place.remote:
        raise Unreachable("It runs on another machine, in a container or as another user.")
    if place.process and processes.has_ended(place.process):
        raise Unreachable("Its process has ended.")
    variables = {**place.terminal, "TMUX": place.tmux, "TMUX_PANE": place.tmux_pane}
    pid = place.process.pid if place.process else None
    variables = {name: value for name, value in variables.items() if value}
    with trio.move_on_after(ALL_SECONDS):
        return await _raise(variables, place.folder, pid, caller, depth=0)
    raise Unreachable(f"Its terminal did not come forward within {ALL_SECONDS} seconds.")


async def _raise(
    variables: Mapping[str, str],
    folder: str,
    pid: int | None,
    caller: Mapping[str, str],
    depth: int,
) -> str:
    async def raise_client(client: int) -> str:
        # A pane's own variables are those of whichever terminal started the multiplexer.
        return await _raise(await processes.variables(client), folder, client, caller, depth + 1)

    if depth > MAX_NESTING:
        raise Unreachable("It is inside too many multiplexers.")
    known = _terminals(raise_client, caller)
    lineage = tuple(await processes.lineage(pid)) if pid else ()
    for count, ancestor in enumerate(lineage[1:], 2):
        for terminal in known:
            if ancestor.program in terminal.programs:
                return await terminal.bring_forward(Target(variables, folder, lineage[:count]))
    return await _by_variables(known, variables)(Target(variables, folder, lineage))


def _by_variables(
    known: list[Terminal], variables: Mapping[str, str]
) -> Callable[[Target], Awaitable[str]]:
    # An editor that was started from a pane keeps that pane's variables, and its extensions'
    # agents have no TERM_PROGRAM.
    program = variables.get("TERM_PROGRAM")
    if program == "vscode" or variables.get("__CFBundleIdentifier") in terminals.EDITORS:
        return terminals.editor
    for terminal in known:
        if variables.get(terminal.variable) or (program and program == terminal.term_program):
            return terminal.bring_forward
    return terminals.window


def _where(place: Place) -> str:
    parts = (
        place.folder and f"in {place.folder}",
        place.branch and f"on branch {place.branch}",
        place.tmux_pane and f"in tmux pane {place.tmux_pane}",
    )
    where = ", ".join(filter(None, parts))
    return where and f", which is {where}"
