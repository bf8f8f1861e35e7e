"""tmux and zellij: showing a pane in a client, and then raising that client's own terminal."""

import re
import shlex
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from thanos_voice.base.process_table import command_of
from thanos_voice.presence.pane import PANE, TMUX, is_own_socket
from thanos_voice.presence.raising import processes
from thanos_voice.presence.raising.target import Target, Unreachable, run
from thanos_voice.presence.raising.terminals import NUMBER, UNKNOWN

RaiseClient = Callable[[int], Awaitable[str]]  # Takes its process id.

_PANE_FORMAT = "#{pid} #{pane_id} #{session_id} #{window_id}"
_CLIENT_FORMAT = (
    "#{client_pid} #{client_activity} #{session_id} #{client_control_mode} #{client_name} "
    "#{client_flags}"
)
_CLIENT = re.compile(r"(?m)^(\d+) (\d+) (\$\d+) ([01]) (\S+) (\S*)$")
_ZELLIJ_SOCKET_VARIABLES = ("ZELLIJ_SOCKET_DIR", "XDG_RUNTIME_DIR", "TMPDIR")
_NOT_RAISED = "Its pane is selected, but the terminal around it was not raised."


class _Client(NamedTuple):
    pid: int
    activity: int
    session: str
    is_control: bool  # iTerm2's, or a script's.
    name: str
    may_have_focus: bool  # tmux assumes so until the terminal says otherwise.


async def tmux(target: Target, raise_client: RaiseClient, caller: Mapping[str, str]) -> str:
    address = TMUX.fullmatch(target.variables.get("TMUX", ""))
    pane = target.variable("TMUX_PANE", PANE.pattern)
    if not (address and pane):
        raise Unreachable("Its tmux pane is not known.")
    if not is_own_socket(address["socket"]):
        raise Unreachable("tmux's socket is gone, or is not yours.")
    command = ("tmux", "-S", address["socket"])
    rows = map(str.split, (await run(*command, "list-panes", "-a", "-F", _PANE_FORMAT)).split("\n"))
    # A restarted server reuses pane ids. A window can be in several sessions.
    paths = {
        row[2]: f"{row[2]}:{row[3]}.{pane}" for row in rows if row[:2] == [address["server"], pane]
    }
    if not paths:
        raise Unreachable("Its tmux pane has closed.")
    first_path = next(iter(paths.values()))

    async def show(client: _Client) -> None:
        path = paths.get(client.session, first_path)
        await run(*command, "switch-client", "-c", client.name, "-t", path)

    clients = _clients(await run(*command, "list-clients", "-F", _CLIENT_FORMAT))
    users = _users_client(clients, address["server"], caller)
    # A client that has the session already is left with it. Nor is a script's ever moved.
    choices = [each for each in (users, *clients) if each and each.session in paths]
    choices += [each for each in (users, *clients) if each and not each.is_control]
    if not choices:
        attach = shlex.join([*command, "attach", "-t", pane])
        raise Unreachable("No terminal is attached to its tmux.", f"Run `{attach}`.")
    client = min(choices, key=lambda each: each.is_control)
    await show(client)
    try:
        return await raise_client(client.pid)
    except Unreachable as error:
        if users:
            await show(users)
            return ""
        if error.code == UNKNOWN and client.may_have_focus and not client.is_control:
            return _NOT_RAISED
        raise Unreachable(f"{_NOT_RAISED} {error.problem}", error.fix) from None


def _clients(listing: str) -> list[_Client]:
    """The one that was last used comes first."""
    clients = (
        _Client(int(pid), int(at), session, control == "1", name, not flags or "focused" in flags)
        for pid, at, session, control, name, flags in _CLIENT.findall(listing)
    )
    return sorted(clients, key=lambda client: -client.activity)


def _users_client(clients: list[_Client], server: str, caller: Mapping[str, str]) -> _Client | None:
    """The one that we were run from, by a key binding or in a pane."""
    ours = TMUX.fullmatch(caller.get("TMUX", ""))
    if not ours or ours["server"] != server:
        return None
    people = [each for each in clients if not each.is_control]
    return max(
        people,
        key=lambda each: (each.session == f"${ours['session']}", each.activity),
        default=None,
    )


async def zellij(target: Target, raise_client: RaiseClient, caller: Mapping[str, str]) -> str:
    session = target.variable("ZELLIJ_SESSION_NAME", r"[^-/\x00-\x1f][^/\x00-\x1f]{0,200}")
    pane = target.variable("ZELLIJ_PANE_ID", NUMBER)
    if not (session and pane):
        raise Unreachable("Its zellij pane is not known.")
    # A hotkey may lack the variables by which zellij finds its sockets.
    theirs = await processes.variables(target.lineage[0].pid) if target.lineage else {}
    env = {name: theirs[name] for name in _ZELLIJ_SOCKET_VARIABLES if name in theirs}
    command = ("zellij", "--session", session, "action")
    is_users = caller.get("ZELLIJ_SESSION_NAME") == session
    running = (await processes.running()).values()
    clients = [each.pid for each in running if "zellij" in each.program and each.tty]
    has_only_heading = len((await run(*command, "list-clients", env=env)).splitlines()) == 1
    # A session that was started in the background lists a client that does not exist.
    if has_only_heading or not (is_users or clients):
        attach = shlex.join(["zellij", "attach", session])
        raise Unreachable("No terminal is attached to its zellij session.", f"Run `{attach}`.")
    try:
        await run(*command, "focus-pane-id", pane, env=env)
    except Unreachable as error:
        if "already focused" not in error.problem:
            raise Unreachable(error.problem, "It takes zellij 0.44.1 or later.") from None
    if is_users:
        return ""
    try:
        client = await _zellij_client(clients, session, target)
        return await raise_client(client) if client else _NOT_RAISED
    except Unreachable as error:
        if error.code == UNKNOWN:
            return _NOT_RAISED
        raise Unreachable(f"{_NOT_RAISED} {error.problem}", error.fix) from None


async def _zellij_client(clients: list[int], session: str, target: Target) -> int | None:
    """zellij does not tell. It is the one that names the session, began it, or is alone."""
    for pid in clients:
        if session in command_of(pid).split():
            return pid
    inherited = {
        name: value for name, value in target.variables.items() if not name.startswith("ZELLIJ")
    }
    founders = [p for p in clients if inherited.items() <= (await processes.variables(p)).items()]
    return next((found[0] for found in (founders, clients) if len(found) == 1), None)
