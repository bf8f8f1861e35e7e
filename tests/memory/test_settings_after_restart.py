"""What is set for a project reaches the news that waited through a restart."""

import shutil

import pytest

from support.home import write_settings
from support.payloads import FAILED, claude, prompt, stop
from support.stage import staged, until
from thanos_voice.ipc import wire
from thanos_voice.speech.pack_files import user_packs

ASKS = "Should I send the contract to the bank?"
MUTED = '[projects]\nmuted = ["acme"]\n'


@pytest.fixture
def acme(home):
    (home / "acme/.git").mkdir(parents=True)
    (home / "acme/.git/HEAD").write_text("ref: refs/heads/main\n")
    (home / "acme/api").mkdir()
    (home / "link").symlink_to("acme")
    return home / "acme"


def agent_on(stage, session):
    return stage.daemon.board.agents["claude-code", session]


@pytest.mark.parametrize("is_set_while_stopped", [False, True])
async def test_a_request_is_heard_once_its_project_is_unmuted(acme, is_set_while_stopped):
    async with staged(MUTED) as stage:
        await stage.line_for(stop(ASKS, cwd=str(acme)))
    async with staged("" if is_set_while_stopped else MUTED) as stage:
        if not is_set_while_stopped:
            write_settings('[voice]\nengines = ["system"]\n')
            await stage.ask(wire.Reload())
        await until(lambda: stage.ear.lines)
        [record] = await stage.spoken()
    assert (record["project"], record["kind"]) == ("acme", "question")


async def test_waiting_news_takes_a_new_pack(acme):
    user_packs().mkdir(parents=True)
    (user_packs() / "chef.toml").write_text(
        '[done]\nall = ["Order up."]\n[phrases]\nfailed = "The soup has burnt."\n'
    )
    async with staged() as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(FAILED, cwd=str(acme), session="s"))
    async with staged('[projects]\npacks = { acme = "chef" }\n') as stage:
        await until(lambda: agent_on(stage, "s").preferences.pack_entry)
        await stage.ask(wire.Unmute())
        assert "The soup has burnt" in (await stage.line_for())["text"]


async def test_a_mute_finds_a_subfolder_behind_a_link(acme, home):
    async with staged() as stage:
        await stage.line_for(stop(ASKS, cwd=str(home / "link/api")))
    async with staged('[projects]\nmuted = ["~/acme/api"]\n') as stage:
        await until(lambda: not stage.daemon.board.open_requests())
        assert await stage.ask(wire.GetWaiting()) == []


@pytest.mark.parametrize("subagent", [{}, {"agent_id": "a1"}])
@pytest.mark.parametrize("change", ["removed", "made again", "link turned", "link removed"])
async def test_a_folder_that_is_no_longer_the_same_stays_muted(acme, home, change, subagent):
    for name in ("blog", "shop", "notes", "tree"):
        (home / name).mkdir()
    (home / "tree/.git").write_text(f"gitdir: {acme}/.git/worktrees/tree")
    (home / "current").symlink_to("notes")
    folder = home / ("current" if change.startswith("link") else "tree")
    muted = '[projects]\nmuted = ["acme", "~/notes"]\n'
    async with staged(muted.replace('"acme"', '"acme", "blog"')) as stage:
        await stage.line_for(stop(ASKS, cwd=str(home / "blog")))
        await stage.send(prompt(cwd=str(home / "shop"), session="s"))
        request = claude("PermissionRequest", cwd=str(folder), session="s", **subagent)
        await stage.line_for(request)
    folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
    if change == "made again":
        folder.mkdir()
    elif change == "link turned":
        folder.symlink_to("shop")
    async with staged(muted) as stage:
        requests = await until(stage.daemon.board.open_requests)
        assert [news.event.project for news in requests] == ["blog"]
        assert agent_on(stage, "s").requests


async def test_an_unmuted_request_that_may_be_over_is_told_in_the_past_tense(acme):
    async with staged(MUTED) as stage:
        await stage.line_for(claude("PermissionRequest", cwd=str(acme)))
    async with staged() as stage:
        await until(lambda: stage.ear.lines)
        [record] = await stage.spoken()
    assert record["occasion"] == "catch-up" and "permission was requested" in record["text"]


async def test_a_mute_finds_news_from_a_folder_that_its_agent_has_left(acme):
    async with staged() as stage:
        await stage.line_for(stop(ASKS, cwd=str(acme / "api"), session="s"))
        await stage.line_for(claude("SessionStart", cwd=str(acme), session="s", source="resume"))
    async with staged('[projects]\nmuted = ["~/acme/api"]\n') as stage:
        assert agent_on(stage, "s").requests and not stage.daemon.board.open_requests()
