"""What tells apart the agents of one project: worktree, branch, window and terminal."""

import json
import subprocess

import pytest

from support.home import require
from support.payloads import prompt
from support.tmux import Tmux
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.adapters import translate
from thanos_voice.intake.queue import Intake
from thanos_voice.settings.announce import ProjectSettings
from thanos_voice.settings.schema import Settings


def intake(**projects):
    settings = Settings(projects=ProjectSettings(**projects))
    return Intake(settings, Board(settings.announce), print)


def event(folder="", type_=EventType.PROMPTED, **fields):
    return Event(host="codex", session="1", type=type_, folder=str(folder), **fields)


def git(folder, *arguments):
    identity = "-c", "user.name=dev", "-c", "user.email=dev@example.com"
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def shop(home):
    require("git")
    git(home, "init", "-b", "main", "shop")
    git(home / "shop", "commit", "--allow-empty", "-m", "Begin")
    git(home / "shop", "worktree", "add", "-b", "fix/till", "../checkout")
    return home / "shop"


async def test_a_worktree_has_its_own_name_and_branch(shop):
    events = [await intake().complete(event(at)) for at in (shop, shop.with_name("checkout"))]
    found = [(one.project, one.worktree, one.branch) for one in events]
    assert found == [("shop", "", "main"), ("shop", "checkout", "fix/till")]


@pytest.mark.parametrize("type_", [EventType.PROMPTED, EventType.TOOL_ENDED])
async def test_the_branch_is_kept_current(shop, type_, monkeypatch):
    monkeypatch.setattr("thanos_voice.intake.places.LOOK_AGAIN_SECONDS", 0)
    same, board = intake(), Board(Settings().announce)
    for arguments, branch in (["main"], "main"), (["-c", "café"], "café"), (["--detach"], ""):
        git(shop, "switch", *arguments)
        board.apply(await same.complete(event(shop, type_)), 0)
        assert [agent.place.branch for agent in board.live_agents()] == [branch]


@pytest.mark.parametrize("remote", [False, True])
async def test_a_worktree_is_known_by_its_path_alone(remote):
    asked = event("/home/dev/shop/.claude/worktrees/search/src", remote=remote)
    found = await intake().complete(asked)
    assert (found.project, found.worktree, found.branch) == ("shop", "search", "")


async def test_a_worktrees_name_outranks_its_repositorys(shop):
    named = intake(names={"shop": "the shop", "Checkout": "the till", "~/shop": "the shop"})
    assert (await named.complete(event(shop.with_name("checkout")))).project == "the till"
    assert (await named.complete(event(shop))).project == "the shop"


async def test_only_a_window_that_the_user_named_has_a_name(home, monkeypatch):
    require("tmux")
    monkeypatch.setattr("thanos_voice.presence.window.ANSWER_SECONDS", 60)
    tmux, same = Tmux(home / "tmux"), intake()

    async def window(variable=tmux.variable):
        return (await same.complete(event(tmux=variable, tmux_pane=tmux.pane))).window

    try:
        assert await window() == ""
        tmux("set-option", "-gw", "automatic-rename", "off")
        assert await window() == ""
        tmux("rename-window", "-t", tmux.pane, "café bugs")
        assert await window() == "café bugs"
        assert await window(f"{home}/tmux,1,0") == ""  # That of an earlier server.
    finally:
        tmux("kill-server")


@pytest.mark.parametrize(
    ("host", "remote", "in_terminal", "is_known"),
    [
        ("claude-code", False, False, True),
        ("claude-code", True, True, False),
        ("codex", False, True, True),
        ("codex", False, False, False),
    ],
)
def test_whose_terminal_the_variables_name(host, remote, in_terminal, is_known):
    env = {"KITTY_WINDOW_ID": b"3", "DISPLAY": b"", "TMUX_PANE": b"%1", "CC_TTS_LANGUAGE": b"de"}
    found = translate(host, env, json.dumps(prompt()).encode(), remote, in_terminal)
    expected = ({"KITTY_WINDOW_ID": "3"}, "%1") if is_known else ({}, "")
    assert (found.terminal, found.tmux_pane) == expected
