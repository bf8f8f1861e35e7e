"""A project that is muted or given a local voice stays on this machine from then on."""

import json
import shutil
import subprocess

import pytest

from support.daemon import Daemon
from support.home import run_cli, write_settings
from support.payloads import FAILED, claude, prompt, stop
from support.stage import staged, until
from thanos_voice.board.agent import Agent
from thanos_voice.ipc import wire
from thanos_voice.outputs.push import messages
from thanos_voice.speech.backlog import Item, Line
from thanos_voice.speech.names import name_of

ASKS = "Should I send the contract to the bank?"
DID = "I rewrote the contract for the bank."
LOCAL = '[projects]\nvoices = { acme = "system" }\n'
MUTED = '[projects]\nmuted = ["acme"]\n'


def settings(cloud, projects="", cloud_text="true"):
    return (
        f'{cloud.settings()}{projects}[announce]\nproject_names = "always"\nremind_minutes = 0.9\n'
        f'[voice]\nengines = ["elevenlabs", "system"]\npack = "plain"\ncloud_text = {cloud_text}\n'
    )


async def change(stage, text):
    write_settings(text)
    await stage.ask(wire.Reload())


async def read(stage, name):
    """To its end: the request returns at the first sound, which may be only the name."""
    before = len(stage.ear.lines)
    await stage.ask(wire.Read(name))
    await until(lambda: len(stage.ear.lines) > before)


def private_texts(cloud):
    return [text for text in cloud.texts if "acme" in text or "contract" in text]


async def test_news_that_was_held_takes_the_new_voice(cloud):
    async with staged(settings(cloud), score=90) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(ASKS, "acme"))
        await change(stage, settings(cloud, LOCAL))
        await stage.ask(wire.Unmute())
        assert "acme" in (await stage.line_for())["text"]
        stage.clock_offset = 55
        reminder = await stage.line_for()
        assert reminder["occasion"] == "reminder" and "contract" in reminder["text"]
    assert private_texts(cloud) == []


@pytest.mark.parametrize("projects", [LOCAL, MUTED])
async def test_a_working_agent_is_covered_before_its_next_event(cloud, projects):
    async with staged(settings(cloud, cloud_text="false"), score=90) as stage:
        await stage.line_for(stop(DID, "acme"))
        await stage.send(prompt(project="acme"))
        await stage.warm()
        await change(stage, settings(cloud, projects))
        await stage.warm()
        await read(stage, "acme")
    assert private_texts(cloud) == []


@pytest.mark.parametrize("projects", [LOCAL, MUTED])
async def test_a_subagent_elsewhere_is_heard_and_gives_nothing_away(cloud, projects):
    async with staged(settings(cloud, projects), score=90) as stage:
        await stage.line_for(stop(DID, "acme"))
        [agent] = stage.daemon.board.agents.values()
        request = claude("PermissionRequest", "lib", agent_id="a1", session_id=agent.key[1])
        assert (await stage.line_for(request))["outcome"] == "spoken"
        await stage.warm()
        await read(stage, "acme")
    assert private_texts(cloud) == []


async def test_a_mute_by_name_finds_an_agent_in_a_subfolder_after_a_restart(cloud, home):
    (home / "acme/backend").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", home / "acme"], check=True)
    async with staged(settings(cloud, cloud_text="false")) as stage:
        await stage.line_for(stop(ASKS, cwd=str(home / "acme/backend")))
        assert stage.daemon.board.open_requests()
    async with staged(settings(cloud, MUTED)) as stage:
        assert stage.daemon.board.agents and not stage.daemon.board.open_requests()


@pytest.mark.parametrize("subagent", [{}, {"agent_id": "a1"}])
async def test_a_mute_by_folder_finds_a_worktree_outside_it_after_a_restart(home, subagent):
    (home / "trees/fix").mkdir(parents=True)
    (home / "trees/fix/.git").write_text(f"gitdir: {home}/work/acme/.git/worktrees/fix")
    request = claude("PermissionRequest", cwd=str(home / "trees/fix"), session_id="s", **subagent)
    async with staged() as stage:
        await stage.line_for(prompt(project="blog", session="s"), request)
        assert stage.daemon.board.open_requests()
    async with staged('[projects]\nmuted = ["~/work"]') as stage:
        assert stage.daemon.board.agents and not stage.daemon.board.open_requests()


async def test_a_name_that_was_given_while_the_daemon_was_stopped_holds_at_once():
    async with staged() as stage:
        await stage.line_for(stop(ASKS, "acme"))
    async with staged('[projects]\nnames = { acme = "client" }') as stage:
        [waiter] = await stage.ask(wire.GetWaiting())
        assert (waiter["name"], waiter["project"]) == ("client", "client")


async def test_a_restart_keeps_a_name_that_only_a_link_leads_to(home):
    (home / "mono/.git").mkdir(parents=True)
    (home / "mono/api").mkdir()
    (home / "m").symlink_to("mono")
    names = '[projects]\nnames = { "~/mono" = "platform", "~/mono/api" = "billing" }'
    async with staged(names) as stage:
        await stage.line_for(stop(ASKS, cwd=str(home / "m/api")))
    async with staged(names) as stage:
        assert [waiter["name"] for waiter in await stage.ask(wire.GetWaiting())] == ["billing"]


async def test_the_phone_is_not_told_the_name_of_a_muted_parent():
    async with staged() as stage:
        await stage.send(prompt(project="acme", session="s"))
        await stage.line_for(claude("PermissionRequest", "lib", agent_id="a1", session_id="s"))
        current = await until(lambda: stage.daemon.feed.current)

        def title():
            return messages.message(list(current.values()), stage.daemon.settings.push)["title"]

        assert title() == "acme"
        await change(stage, f'{MUTED}names = {{ lib = "tools" }}')
        assert title() == "tools"
    async with staged(MUTED) as stage:
        current = await until(lambda: stage.daemon.feed.current)
        assert title() == "tools"


async def test_news_that_is_yet_to_be_pushed_takes_a_new_name():
    async with staged() as stage:
        await stage.line_for(stop(ASKS, "acme"))
        current = stage.daemon.feed.current
        await until(lambda: current)
        await change(stage, '[projects]\nnames = { acme = "client" }')
        assert [posted.post.name for posted in current.values()] == ["client"]


def test_a_name_that_was_inherited_from_a_title_stays_off_the_disk():
    agent = Agent(("claude-code", "new"), 0, 0, qualifier="merger", is_named_by_title=True)
    assert name_of(agent).may_quote_prompt


async def test_a_subagents_text_does_not_go_to_its_parents_cloud_voice(cloud):
    text = settings(cloud, '[projects]\nvoices = { blog = "elevenlabs" }\n')
    async with staged(text.replace('"elevenlabs", "system"', '"system"'), score=90) as stage:
        await stage.send(prompt(project="blog", session="s"))
        tool = {"command": "cp a b", "description": "Copy the contract"}
        request = claude(
            "PermissionRequest", "acme", agent_id="a1", session_id="s", tool_input=tool
        )
        assert "contract" in (await stage.line_for(request))["text"]
    assert private_texts(cloud) == []


@pytest.mark.parametrize(("parent", "child", "count"), [("acme", "lib", 1), ("blog", "acme", 0)])
async def test_a_subagents_request_goes_by_its_own_project_after_a_restart(parent, child, count):
    async with staged(MUTED) as stage:
        await stage.send(prompt(project=parent, session="s"))
        await stage.line_for(claude("PermissionRequest", child, agent_id="a1", session_id="s"))
    async with staged(MUTED) as stage:
        [agent] = stage.daemon.board.agents.values()
        assert (len(agent.requests), len(stage.daemon.board.open_requests())) == (1, count)


async def test_a_working_agent_is_watched_again_once_its_project_is_unmuted():
    async with staged("[announce]\nstall_minutes = 1") as stage:
        await stage.send(prompt(project="acme"))
        await stage.status()
        await change(stage, MUTED)
        await change(stage, "[announce]\nstall_minutes = 1")
        assert stage.daemon.board.next_tick()


@pytest.mark.parametrize("comes_back", [False, True])
@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("projects", [LOCAL, MUTED])
async def test_an_agent_that_removes_its_worktree_stays_private(
    cloud, home, projects, restarts, comes_back
):
    tree = add_worktree(home)

    async def finish(stage):
        shutil.rmtree(tree)
        if comes_back:
            (tree / ".vite").mkdir(parents=True)
        await stage.ask(wire.Reload())  # So that the folder is looked at again.
        await stage.line_for(stop(DID, cwd=str(tree)))
        assert [agent.place.project for agent in stage.daemon.board.agents.values()] == ["acme"]

    async with staged(settings(cloud, projects), score=90) as stage:
        await stage.line_for(stop(ASKS, cwd=str(tree)), prompt(cwd=str(tree)))
        if not restarts:
            await finish(stage)
    if restarts:
        async with staged(settings(cloud, projects), score=90) as stage:
            await finish(stage)
    assert private_texts(cloud) == []


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
async def test_only_a_new_agent_in_the_folder_of_a_removed_worktree_is_heard(home, order):
    tree = add_worktree(home)
    async with staged(MUTED) as stage:
        await stage.line_for(stop(cwd=str(tree), session="old"))
        (tree / ".git").unlink()
        await stage.ask(wire.Reload())
        lines = {s: await stage.line_for(stop(ASKS, cwd=str(tree), session=s)) for s in order}
    assert (lines["new"]["project"], lines["new"]["outcome"]) == ("merger", "spoken")
    assert lines["old"]["project"] == "acme" and lines["old"]["outcome"] != "spoken"


def add_worktree(home, project="acme"):
    (tree := home / "merger").mkdir(exist_ok=True)
    (tree / ".git").write_text(f"gitdir: {home}/{project}/.git/worktrees/merger")
    return tree


@pytest.mark.parametrize("projects", [LOCAL, MUTED])
async def test_news_and_replies_stay_private_when_their_folder_goes_to_another_project(
    cloud, home, projects
):
    tree = str(add_worktree(home))
    async with staged(settings(cloud, projects), score=60) as stage:
        await stage.line_for(stop(ASKS, cwd=tree, session="asks"), stop(DID, cwd=tree, session="s"))
        add_worktree(home, "shop")
        await stage.line_for(claude("SessionStart", cwd=tree, session="s", source="resume"))
        await stage.ask(wire.Reload())
        [request] = stage.daemon.board.agents["claude-code", "asks"].requests.values()
        assert (request.event.project, bool(request.exclusion)) == ("acme", projects == MUTED)
        await read(stage, "shop")
    assert private_texts(cloud) == []


@pytest.mark.parametrize(("begins", "seconds"), [("UserPromptSubmit", 0), ("SessionStart", 3600)])
async def test_a_plain_folder_that_becomes_a_worktree_is_private(
    home, monkeypatch, begins, seconds
):
    monkeypatch.setattr("thanos_voice.intake.places.LOOK_AGAIN_SECONDS", seconds)
    (folder := home / "merger").mkdir()
    async with staged(MUTED) as stage:
        assert (await stage.line_for(stop(cwd=str(folder))))["outcome"] == "spoken"
        add_worktree(home)
        line = await stage.line_for(claude(begins, cwd=str(folder)), stop(DID, cwd=str(folder)))
    assert (line["project"], line["outcome"]) == ("acme", "silent")


@pytest.mark.parametrize("projects", [LOCAL, MUTED])
@pytest.mark.parametrize("is_detached_checkout", [False, True])
async def test_news_from_no_branch_stays_private_when_its_folder_goes_to_another_project(
    cloud, home, projects, is_detached_checkout
):
    (folder := home / "acme").mkdir()
    if is_detached_checkout:
        (folder / ".git").mkdir()
        (folder / ".git/HEAD").write_text("0" * 40)
    async with staged(settings(cloud, projects), score=90) as stage:
        await stage.line_for(stop(ASKS, cwd=str(folder), session="early"))
        shutil.rmtree(folder / ".git", ignore_errors=True)
        subprocess.run(["git", "init", "-q", home / "shop"], check=True)
        (folder / ".git").write_text(f"gitdir: {home}/shop/.git/worktrees/w")
        await stage.line_for(claude("SessionStart", cwd=str(folder), session="late"))
        await stage.ask(wire.Reload())
        [request] = stage.daemon.board.agents["claude-code", "early"].requests.values()
        assert (request.event.project, bool(request.exclusion)) == ("acme", projects == MUTED)


async def test_news_from_a_plain_folder_does_not_take_the_cloud_voice_of_its_new_project(
    cloud, home
):
    (folder := home / "merger").mkdir()
    text = settings(cloud, '[projects]\nvoices = { shop = "elevenlabs" }\n')
    async with staged(text.replace('"elevenlabs", "system"', '"system"'), score=90) as stage:
        await stage.line_for(stop(ASKS, cwd=str(folder), session="early"))
        add_worktree(home, "shop")
        await stage.line_for(claude("SessionStart", cwd=str(folder), session="late"))
        await stage.ask(wire.Reload())
        stage.clock_offset = 55
        assert "contract" in (await stage.line_for())["text"]
    assert private_texts(cloud) == []


async def test_a_local_voice_reaches_news_from_before_its_repository_was_found(cloud, home):
    (folder := home / "merger").mkdir()
    async with staged(settings(cloud), score=90) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(ASKS, cwd=str(folder), session="early"))
        add_worktree(home)
        await stage.line_for(claude("SessionStart", cwd=str(folder), session="late"))
        await change(stage, settings(cloud, LOCAL))
        await stage.ask(wire.Unmute())
        await stage.line_for()
        stage.clock_offset = 55
        assert "contract" in (await stage.line_for())["text"]
    assert not any("contract" in text for text in cloud.texts)


@pytest.mark.parametrize("voices", ["", 'voices = { merger = "system" }'])
async def test_a_mute_reaches_news_from_before_its_repository_was_found(home, voices):
    (folder := home / "merger").mkdir()
    async with staged(f"[projects]\n{voices}") as stage:
        await stage.line_for(stop(ASKS, cwd=str(folder), session="early"))
        add_worktree(home)
        await stage.line_for(claude("SessionStart", cwd=str(folder), session="late"))
        await change(stage, MUTED + voices)
        assert await stage.ask(wire.GetWaiting()) == []


async def test_an_agent_that_returns_to_its_removed_worktree_stays_private(home):
    tree = add_worktree(home)
    async with staged(MUTED) as stage:
        await stage.line_for(stop(cwd=str(tree), session="s"))
        (tree / ".git").unlink()
        await stage.ask(wire.Reload())
        await stage.send(prompt(cwd=str(tree), session="s"))
        await stage.send(claude("PostToolUse", cwd=str(home / "acme"), session="s"))
        line = await stage.line_for(stop(DID, cwd=str(tree), session="s"))
    assert (line["project"], line["outcome"]) == ("acme", "silent")


@pytest.mark.parametrize("restarts", [False, True])
async def test_news_from_a_removed_worktree_stays_private_once_its_agent_has_left(home, restarts):
    tree = add_worktree(home)

    async def reload(stage):
        await stage.line_for(stop(cwd=str(tree), session="new"))
        await stage.ask(wire.Reload())
        agent = stage.daemon.board.agents["claude-code", "s"]
        assert agent.requests and not stage.daemon.board.open_requests()

    async with staged(MUTED) as stage:
        await stage.line_for(stop(ASKS, cwd=str(tree), session="s"))
        (tree / ".git").unlink()
        await stage.ask(wire.Reload())
        await stage.send(claude("SessionStart", "shop", session="s", source="resume"))
        await stage.send(prompt(cwd=str(tree), session="new"))
        await stage.status()
        if not restarts:
            await reload(stage)
    if restarts:
        async with staged(MUTED) as stage:
            await reload(stage)


@pytest.mark.parametrize("entry", ['muted = ["~/acme"]', 'voices = { "~/acme" = "system" }'])
async def test_a_folder_behind_a_link_stays_private_when_it_goes_after_a_restart(
    cloud, home, entry
):
    (home / "acme/job").mkdir(parents=True)
    (home / "link").symlink_to("acme")
    folder, text = str(home / "link/job"), settings(cloud, f"[projects]\n{entry}\n")
    async with staged(text, score=90) as stage:
        await stage.line_for(stop(ASKS, cwd=folder), prompt(cwd=folder))
    async with staged(text, score=90) as stage:
        (home / "acme/job").rmdir()
        await stage.line_for(stop(DID, cwd=folder))
    assert private_texts(cloud) == []


async def test_a_sessions_engines_get_nothing_from_a_muted_parents_subagent(cloud):
    env = {"CC_TTS_PROVIDERS": "elevenlabs,system"}
    tool = {"command": "cp a b", "description": "Copy the contract"}
    request = claude("PermissionRequest", "lib", agent_id="a1", session_id="s", tool_input=tool)
    async with staged(settings(cloud, MUTED), score=90) as stage:
        await stage.send(prompt(project="acme", session="s"), env=env)
        assert "contract" in (await stage.line_for(request, env=env))["text"]
    assert private_texts(cloud) == []


def test_a_preview_knows_that_a_subagents_parent_is_muted(cloud):
    request = claude("PermissionRequest", "lib", agent_id="a1", session_id="s")
    with Daemon(settings(cloud, MUTED)) as daemon:
        daemon.send(prompt(project="acme", session="s"))
        shown = run_cli("preview", "claude-code", "--json", stdin=json.dumps(request)).stdout
    assert json.loads(shown)["speaks"] and json.loads(shown)["outgoing"] == []


async def test_a_local_voice_that_was_set_since_a_restart_goes_before_a_cloud_one(cloud):
    wide = '[projects.voices]\n"/home/dev" = "elevenlabs"\n'
    async with staged(settings(cloud, wide)) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(ASKS, "acme"))
    async with staged(settings(cloud, f'{wide}acme = "system"\n')) as stage:
        await stage.ask(wire.Unmute())
        assert "acme" in (await stage.line_for())["text"]
    assert private_texts(cloud) == []


async def test_news_keeps_its_projects_name_when_its_session_goes_elsewhere(cloud):
    async with staged(settings(cloud, LOCAL)) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(project="shop", session="s"))
        await stage.send(claude("SessionStart", "acme", session="s", source="resume"))
        await stage.status()
        await stage.ask(wire.Unmute())
        record = await stage.line_for()
    assert "shop" in record["text"] and record["name"] == "shop"
    assert private_texts(cloud) == []


async def test_a_reply_stays_local_when_its_session_goes_elsewhere(cloud):
    async with staged(settings(cloud, LOCAL), score=90) as stage:
        await stage.line_for(stop(DID, "acme", session="s"))
        await stage.line_for(prompt(project="shop", session="s"))
        await read(stage, "shop")
    assert private_texts(cloud) == []


@pytest.fixture
def mono(home):
    """A repository with one private folder."""
    for folder in (".git", "web", "client"):
        (home / "mono" / folder).mkdir(parents=True)
    text = 'voices = { "~/mono/client" = "system" }\nnames = { "~/mono/client" = "acme" }'
    return f"[projects]\n{text}\n", str(home / "mono/web"), str(home / "mono/client")


@pytest.mark.parametrize("restarts", [False, True])
async def test_news_keeps_its_name_when_its_session_moves_within_a_repository(
    cloud, mono, restarts
):
    projects, web, client = mono

    async def hear(stage):
        await stage.ask(wire.Unmute())
        assert "mono" in (await stage.line_for())["text"]

    async with staged(settings(cloud, projects)) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(FAILED, cwd=web, session="s"))
        await stage.send(claude("SessionStart", cwd=client, session="s", source="resume"))
        await stage.status()
        if not restarts:
            await hear(stage)
    if restarts:
        async with staged(settings(cloud, projects)) as stage:
            await hear(stage)
    assert private_texts(cloud) == []


async def test_a_reply_stays_local_when_its_session_moves_within_a_repository(cloud, mono):
    projects, web, client = mono
    async with staged(settings(cloud, projects), score=90) as stage:
        await stage.line_for(stop(DID, cwd=client, session="s"))
        await stage.line_for(prompt(cwd=web, session="s"))
        await read(stage, "mono")
    assert private_texts(cloud) == []


@pytest.mark.parametrize("is_set_later", [False, True])
async def test_a_reload_gives_a_reply_the_voice_of_the_folder_that_its_session_has_left(
    cloud, mono, is_set_later
):
    projects, web, client = mono
    async with staged(settings(cloud, "" if is_set_later else projects), score=60) as stage:
        await stage.line_for(stop(DID, cwd=client, session="s"))
        await stage.line_for(prompt(cwd=web, session="s"))
        await change(stage, settings(cloud, projects))
        await read(stage, "mono")
    assert private_texts(cloud) == []


async def test_again_says_the_name_that_a_subagents_project_has_been_given_since(cloud):
    async with staged(settings(cloud)) as stage:
        await stage.send(prompt(project="shop"))
        await stage.line_for(claude("PermissionRequest", "shop", agent_id="a1"))
        await change(stage, settings(cloud, f'{LOCAL}names = {{ shop = "acme" }}\n'))
        assert (await stage.ask(wire.Again())).startswith("acme")
    assert private_texts(cloud) == []


async def test_news_from_before_and_after_a_move_each_have_their_own_name(cloud):
    async with staged(settings(cloud, LOCAL)) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(FAILED, "acme", session="s"))
        await stage.send(claude("SessionStart", "shop", session="s", source="resume"))
        await stage.line_for(claude("PermissionRequest", "shop", session="s", agent_id="a1"))
        await stage.ask(wire.Unmute())
        text = (await stage.line_for())["text"]
    assert "shop: Your permission" in text and "acme: The work has failed" in text
    assert private_texts(cloud) == []


async def test_a_subagents_reminder_does_not_name_the_project_that_its_parent_went_to(cloud):
    read_file = {"tool_name": "Read", "tool_input": {"file_path": "/etc/hosts"}, "agent_id": "a1"}
    async with staged(settings(cloud, LOCAL)) as stage:
        await stage.send(prompt(project="shop", session="s"))
        await stage.line_for(claude("PermissionRequest", "shop", session="s", **read_file))
        await stage.send(claude("PostToolUse", "acme", session="s"))
        await stage.status()
        stage.clock_offset = 55
        reminder = await stage.line_for()
    assert reminder["occasion"] == "reminder" and reminder["text"].startswith("shop.")
    assert private_texts(cloud) == []


@pytest.mark.parametrize(
    ("voice", "second"),
    [("elevenlabs", {"CC_TTS_PROVIDERS": "system", "CC_TTS_LANGUAGE": "en"}), ("system", {})],
)
async def test_a_catch_up_keeps_to_the_voice_that_all_its_sessions_have(cloud, voice, second):
    async with staged(settings(cloud, f'[projects]\nvoices = {{ blog = "{voice}" }}\n')) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(ASKS, "blog", session="1"), env={"CC_TTS_PROVIDERS": "system"})
        await stage.line_for(stop(ASKS, "blog", session="2"), env=second)
        line = Line([Item(news, 0, "catch-up") for news in stage.daemon.board.open_requests()])
        script = stage.daemon.composer.compose(line, "low", names={}, hurry=False)
    assert {piece.phrase.voice.engines for piece in script.pieces} == {("system",)}
