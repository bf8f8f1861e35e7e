"""Bringing a terminal forward: real tmux and kitty, and stand-ins for the others."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import trio
from msgspec.structs import replace

from support.desktop import Desktop
from support.home import eventually, linux_only, require
from thanos_voice.base import system
from thanos_voice.base.process_table import look_up
from thanos_voice.events import Place, Process
from thanos_voice.presence.raising import target, terminals
from thanos_voice.presence.raising.forward import bring_forward
from thanos_voice.presence.raising.target import Running, Target, Unreachable

FOCUS_OUT = b"\x1b[O"
GUID = "w0t1p0:6B1F3C52-7A0E-4D7B-9C55-0E2F8A41D9B3"
STAND_IN = """#!/bin/sh
printf '%s\\0' "${{0##*/}}" "$@" >> "$HOME/calls"
printf '\\1' >> "$HOME/calls"
{body}
"""


def go(place=None, **fields):
    return trio.run(bring_forward, replace(place or Place(), **fields))


def in_pane(tmux, pane):
    pid = int(tmux("display-message", "-p", "-t", pane, "#{pane_pid}"))
    return Place(tmux=tmux.variable, tmux_pane=pane, process=Process(pid, look_up(pid).started))


def shown(tmux):
    return tmux("list-clients", "-F", "#{pane_id}").split()


@pytest.fixture
def programs(home, monkeypatch):
    """`programs(name=shell)` adds stand-ins, and returns the calls that all of them have had."""
    (home / "bin").mkdir()
    (home / "calls").touch()
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")

    def add(**bodies):
        for name, body in bodies.items():
            (home / "bin" / name).write_text(STAND_IN.format(body=body))
            (home / "bin" / name).chmod(0o755)
        return [call.split("\0")[:-1] for call in (home / "calls").read_text().split("\1")[:-1]]

    add(open="", osascript="")  # On a Mac, the real ones must not run.
    return add


@pytest.fixture
def own_socket(home):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(home / "socket"))
        yield str(home / "socket")


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(system, "NAME", "darwin")


def test_tmux_shows_the_pane_in_any_window_or_session(tmux):
    panes = [
        tmux.add("split-window", "-d"),
        tmux.add("new-window", "-d"),
        tmux.add("new-session", "-d", "-s", "other"),
        tmux.pane,
    ]
    with tmux.attached():
        for pane in panes:
            assert "not raised" in go(in_pane(tmux, pane))
            assert shown(tmux) == [pane]


def test_a_client_that_has_the_session_is_chosen_and_the_other_left_alone(tmux):
    other = tmux.add("new-session", "-d", "-s", "other")
    behind = tmux.add("new-window", "-d", "-t", "other")
    with tmux.attached():
        tmux("switch-client", "-c", tmux("list-clients", "-F", "#{client_name}"), "-t", other)
        with tmux.attached():
            eventually(lambda: len(shown(tmux)) == 2)
            go(in_pane(tmux, behind))
            assert sorted(shown(tmux)) == sorted([tmux.pane, behind])


def test_a_terminal_that_stays_behind_is_no_success_unless_we_are_in_it(tmux, monkeypatch):
    with tmux.attached() as keyboard:
        assert tmux.comes_to_watch(tmux.pane)
        os.write(keyboard, FOCUS_OUT)
        eventually(lambda: "focused" not in tmux("list-clients", "-F", "#{client_flags}"))
        with pytest.raises(Unreachable, match="not raised"):
            go(in_pane(tmux, tmux.pane))
        monkeypatch.setenv("TMUX", tmux.variable)
        assert go(in_pane(tmux, tmux.pane)) == ""


def test_a_click_is_not_made_in_the_pane_that_started_the_daemon(tmux, monkeypatch):
    with tmux.attached():
        assert tmux.comes_to_watch(tmux.pane)
        monkeypatch.setenv("TMUX", tmux.variable)
        assert "not raised" in trio.run(bring_forward, in_pane(tmux, tmux.pane), {})


def test_without_a_client_it_says_how_to_attach(tmux):
    with pytest.raises(Unreachable, match=f"my, tmux' attach -t {tmux.pane}"):
        go(in_pane(tmux, tmux.pane))


def test_nothing_moves_for_a_remote_stale_or_odd_place(tmux, home, monkeypatch):
    place = in_pane(tmux, tmux.add("new-window", "-d"))
    with tmux.attached():
        for fields, problem in [
            ({"remote": True}, "another machine"),
            ({"process": replace(place.process, started=1)}, "has ended"),
            ({"tmux": f"{tmux.command[2]},{tmux.pid + 1},0"}, "has closed"),
            ({"tmux_pane": "%99"}, "has closed"),
            ({"tmux_pane": "%1; kill-server"}, "not known"),
            ({"tmux": f"{home}/gone,1,0"}, "socket is gone"),
        ]:
            with pytest.raises(Unreachable, match=problem):
                go(place, **fields)
        with monkeypatch.context() as patch, pytest.raises(Unreachable, match="not yours"):
            patch.setattr(os, "getuid", lambda: os.geteuid() + 1)
            go(place)
        assert shown(tmux) == [tmux.pane]


def test_a_frozen_tmux_is_given_up(tmux, monkeypatch):
    monkeypatch.setattr(target, "PROGRAM_SECONDS", 0.2)
    os.kill(tmux.pid, signal.SIGSTOP)
    try:
        with pytest.raises(Unreachable, match="did not finish"):
            go(tmux=tmux.variable, tmux_pane=tmux.pane)
    finally:
        os.kill(tmux.pid, signal.SIGCONT)


def idle_agent(home):
    """A command for a terminal, and a function that gives the place in which it then runs."""
    note = home / f"agent-{os.urandom(4).hex()}"

    def place():
        pid = int(eventually(lambda: note.exists() and note.read_text()))
        entries = eventually(Path(f"/proc/{pid}/environ").read_text).split("\0")
        terminal = dict(entry.split("=", 1) for entry in entries if entry)
        return Place(terminal=terminal, process=Process(pid))

    return ["sh", "-c", f"echo $$ > {note}; read _"], place


@linux_only
@pytest.mark.slow
def test_real_kitty_windows_come_forward(home, tmux):
    address = f"unix:{home}/kitty"
    (first, first_place), (plain, plain_place) = idle_agent(home), idle_agent(home)
    with Desktop() as desktop:
        tabbed = desktop.kitty(*first, address=address)
        desktop.run("kitty", "@", "--to", address, "launch", "--type", "tab", "cat")
        assert desktop.tab_in_front(address) == 1
        around_tmux = desktop.kitty(*tmux.command, "attach", address=f"unix:@{home}/abstract")
        without_socket = desktop.kitty(*plain)

        assert go(first_place()) == ""
        assert (desktop.front(), desktop.tab_in_front(address)) == (tabbed.pid, 0)

        assert "perhaps not its tab" in go(plain_place())
        assert desktop.front() == without_socket.pid

        behind = tmux.add("new-window", "-d")
        eventually(lambda: shown(tmux))
        assert go(in_pane(tmux, behind)) == ""
        assert (desktop.front(), shown(tmux)) == (around_tmux.pid, [behind])

        # Both ids are in use, but by a window that does not hold this agent.
        with pytest.raises(Unreachable, match="has closed"):
            go(plain_place(), terminal=first_place().terminal)
        assert desktop.front() == around_tmux.pid
        others = {name: first_place().terminal[name] for name in ("WINDOWID", "DISPLAY")}
        go(plain_place(), terminal=others)
        assert desktop.front() == without_socket.pid


@linux_only
@pytest.mark.slow
def test_the_right_window_of_a_terminal_that_has_several(home):
    address, (agent, place) = f"unix:{home}/kitty", idle_agent(home)
    with Desktop() as desktop:
        kitty = ("kitty", "@", "--to", address)
        desktop.kitty(*agent, address=address)
        first = place().terminal["WINDOWID"]
        desktop.run(*kitty, "launch", "--type", "tab", "cat")
        desktop.run(*kitty, "detach-window", "--match", "id:1")
        eventually(lambda: desktop.run("xdotool", "getactivewindow") not in ("", first))
        moved = desktop.run("xdotool", "getactivewindow")
        desktop.run("xdotool", "windowactivate", "--sync", first)
        assert (go(place()), desktop.run("xdotool", "getactivewindow")) == ("", moved)

        # With nothing to go by, the one that is left in view is not taken for the agent's.
        desktop.run("xdotool", "windowminimize", "--sync", moved)
        with pytest.raises(Unreachable):
            go(place(), terminal=desktop.env)


@linux_only
def test_the_nearest_terminal_counts_and_not_inherited_variables(tmux, home, programs):
    """An editor that was started from a tmux pane."""
    shutil.copy("/bin/sh", home / "cursor")
    command, place = idle_agent(home)
    tmux("new-window", "-d", home / "cursor", "-c", '"$@"; :', "cursor", *command)
    programs(cursor="")
    with tmux.attached():
        go(place(), tmux=tmux.variable, tmux_pane="%1", folder=str(home))
        assert (programs(), shown(tmux)) == ([["cursor", str(home)]], [tmux.pane])


@linux_only
def test_vs_code_is_given_the_top_of_the_work_tree(home, programs):
    top = home / "my $(shop)"
    for folder in (home / ".git", top / ".git", top / "src", home / "notes"):
        folder.mkdir(parents=True)
    programs(code="")
    editor = Place(terminal={"TERM_PROGRAM": "vscode", "WINDOWID": "7", "DISPLAY": ":0"})
    for folder in (top / "src", home / "notes"):
        go(editor, folder=str(folder))
    for folder in (str(home / "gone"), "--help", ""):
        with pytest.raises(Unreachable, match="folder"):
            go(editor, folder=folder)
    assert programs() == [["code", str(top)], ["code", str(home / "notes")]]


@linux_only
def test_an_editor_that_is_not_known_earns_a_warning(home, programs):
    programs(code="")
    lineage = (Running(2, 1, "", "claude"), Running(1, 0, "", "another-editor"))
    assert "not a known one" in trio.run(terminals.editor, Target({}, str(home), lineage))
    known = (lineage[0], Running(1, 0, "", "code"))
    assert trio.run(terminals.editor, Target({}, str(home), known)) == ""


@linux_only
@pytest.mark.parametrize("is_focused", [True, False])
def test_kitty_is_asked_whether_the_compositor_let_it_come_forward(home, programs, is_focused):
    listing = [{"is_focused": is_focused, "tabs": [{"windows": [{"id": 1, "pid": 1}]}]}]
    programs(kitten=f"echo '{json.dumps(listing)}'")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(home / "kitty"))
        undone = go(terminal={"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": f"unix:{home}/kitty"})
    assert ("did not let" in undone) is not is_focused


def test_a_mac_opens_only_applications_that_we_know(home, programs, mac):
    go(folder=str(home), terminal={"__CFBundleIdentifier": "com.microsoft.VSCode"})
    with pytest.raises(Unreachable, match="window cannot be told"):
        go(terminal={"__CFBundleIdentifier": "com.mitchellh.ghostty"})
    for terminal in ({}, {"TERM_PROGRAM": "vscode"}):
        with pytest.raises(Unreachable, match="not one that can be raised"):
            go(folder=str(home), terminal=terminal | {"__CFBundleIdentifier": "org.example.other"})
    assert programs() == [
        ["open", "-b", "com.microsoft.VSCode", str(home)],
        ["open", "-b", "com.mitchellh.ghostty"],
    ]


def test_iterm_reveals_the_session(programs, mac):
    go(terminal={"TERM_PROGRAM": "iTerm.app", "ITERM_SESSION_ID": GUID})
    assert programs() == [["open", f"iterm2:///reveal?sessionid={GUID}"]]


def test_terminal_app_gets_the_tty_as_an_argument(programs):
    agent = Target({}, "", (Running(9, 8, "/dev/ttys004", "claude"), Running(8, 1, "", "Terminal")))
    programs(osascript="echo raised")
    trio.run(terminals.terminal_app, agent)
    [[_, _, script, tty]] = programs()
    assert tty == "/dev/ttys004" and tty not in script
    for body, problem in [("echo missing", "has closed"), ("exit 1", "Automation")]:
        programs(osascript=body)
        with pytest.raises(Unreachable, match=problem):
            trio.run(terminals.terminal_app, agent)


def test_wezterm_activates_the_pane_only_while_it_has_the_agents_tty(programs, own_socket, mac):
    panes = json.dumps([{"pane_id": 3, "tty_name": "/dev/ttys004", "title": "claude"}])
    programs(wezterm=f"[ \"$WEZTERM_UNIX_SOCKET\" = {own_socket} ] && echo '{panes}'")
    variables = {"WEZTERM_PANE": "3", "WEZTERM_UNIX_SOCKET": own_socket}
    with pytest.raises(Unreachable, match="has closed"):
        trio.run(terminals.wezterm, Target(variables, "", (Running(9, 1, "/dev/ttys001", "x"),)))
    assert go(terminal=variables) == ""
    assert programs()[2:] == [
        ["wezterm", "cli", "--no-auto-start", "activate-pane", "--pane-id", "3"],
        ["open", "-b", "com.github.wez.wezterm"],
    ]
    programs(wezterm=f"echo '{json.dumps([{'pane_id': n, 'window_id': n} for n in (3, 4)])}'")
    assert "another window" in go(terminal=variables)


def test_zellij_focuses_the_pane_if_anyone_is_attached(programs, monkeypatch):
    require("ps")
    monkeypatch.setenv("ZELLIJ_SESSION_NAME", "my shop")
    place = Place(terminal={"ZELLIJ_SESSION_NAME": "my shop", "ZELLIJ_PANE_ID": "2"})
    heading = "echo CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND"
    programs(zellij=heading)
    with pytest.raises(Unreachable, match="zellij attach 'my shop'"):
        go(place)
    attached = f'[ "$4" = list-clients ] && {heading} && echo 1 terminal_0 N/A && exit'
    for ending in ("exit 0", "echo 'Pane Terminal(2) is already focused' >&2; exit 2"):
        programs(zellij=f"{attached}; {ending}")
        assert go(place) == ""
        assert programs()[-1] == ["zellij", "--session", "my shop", "action", "focus-pane-id", "2"]
    programs(zellij=f"{attached}; exit 2")
    with pytest.raises(Unreachable, match=r"0\.44\.1"):
        go(place)


@linux_only
def test_zellijs_client_has_its_own_terminal_raised(home, programs):
    require("ps")
    session = home.name
    os.symlink(sys.executable, home / "zellij")
    programs(zellij="echo heading; echo client")
    keyboard, terminal = os.openpty()
    wait = "import os, sys; os.login_tty(0); print(); sys.stdout.flush(); input()"
    env = {"ITERM_SESSION_ID": GUID, "PYTHONHOME": sys.base_prefix}
    with subprocess.Popen([home / "zellij", "-c", wait, session], stdin=terminal, env=env):
        os.close(terminal)
        try:
            os.read(keyboard, 1)
            assert go(terminal={"ZELLIJ_SESSION_NAME": session, "ZELLIJ_PANE_ID": "2"}) == ""
        finally:
            os.close(keyboard)
    assert programs()[-1] == ["open", f"iterm2:///reveal?sessionid={GUID}"]


@pytest.mark.parametrize(
    "terminal",
    [
        {},
        {"ITERM_SESSION_ID": f"{GUID}&other=1"},
        {"TERM_PROGRAM": "Apple_Terminal"},
        {"ZELLIJ_SESSION_NAME": "--help", "ZELLIJ_PANE_ID": "2"},
        {"ZELLIJ_SESSION_NAME": "shop", "ZELLIJ_PANE_ID": "2\n"},
        {"WEZTERM_PANE": "3", "WEZTERM_UNIX_SOCKET": os.devnull},
        {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": "tcp:example.invalid:1"},
        {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": "fd:7"},
        {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": f"unix:{os.devnull}"},
        {"WINDOWID": "7", "DISPLAY": "example.invalid:0"},
        {"WINDOWID": "7 key a", "DISPLAY": ":0"},
        {"WINDOWID": "0", "DISPLAY": ":0"},
    ],
)
def test_odd_variables_run_nothing(terminal, programs):
    programs(zellij="", wezterm="", kitty="", kitten="", xdotool="")
    with pytest.raises(Unreachable):
        go(terminal=terminal)
    assert programs() == []
