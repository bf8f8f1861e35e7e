"""What survives the end of a real daemon, and what never reaches the disk."""

import json
import shlex
import shutil
import signal
import stat
import subprocess
import time
from datetime import datetime

import pytest

from support.daemon import QUICK_VOICE, Daemon
from support.home import COMMAND, eventually, run_cli
from support.payloads import FAILED, QUESTION, claude, prompt, recorded, stop
from support.reaching import ALL_DAY
from support.release import RELEASE
from support.scene import Scene
from support.stage import staged, until
from thanos_voice.base import paths
from thanos_voice.ipc import wire
from thanos_voice.memory.agents import restore_agent, store_agent

HIGH = "[readiness]\nfallback = 90\n"
KEEPING = f"{HIGH}[history]\nkeep_summaries = true\n"


def printed(*arguments):
    return json.loads(run_cli(*arguments, "--json").stdout)


def is_saved(daemon):
    """Whether the disk has caught up, as it has a moment after any change."""
    history, board = (paths.state_dir() / f"{name}.json" for name in ("history", "board"))
    if not (history.exists() and board.exists()):
        return False
    stored = [record["outcome"] for record in json.loads(history.read_text())["records"]]
    return stored == [record["outcome"] for record in daemon.history()]


def on_disk(home):
    return b"".join(file.read_bytes().lower() for file in home.rglob("*") if file.is_file())


def without(field, rows):
    return [{name: value for name, value in row.items() if name != field} for row in rows]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_the_board_and_history_survive_and_nothing_is_replayed(room, how):
    with Daemon() as daemon:
        for payload in (
            prompt(project="shop", session="a"),
            claude("PermissionRequest", "shop", session="b"),
            stop(FAILED, "api"),
        ):
            daemon.send(payload)
        history, agents, recap = daemon.settled(2), printed("agents"), printed("recap")
        eventually(lambda: is_saved(daemon))
        daemon.restart(how)
        assert without("summary", printed("agents")) == without("summary", agents)
        assert without("summary", printed("recap")) == without("summary", recap)
        assert without("text", daemon.history()) == without("text", history)
        assert all(record["text"] for record in daemon.history())

        daemon.send(claude("PostToolUse", "shop", session="b"))
        assert daemon.waiting() == [] and len(daemon.settled()) == len(history)
    assert [agent["state"] for agent in agents] == ["permission", "failed", "working"]
    assert {stat.S_IMODE(f.stat().st_mode) for f in paths.state_dir().glob("*.json")} == {0o600}


def test_a_spoken_record_has_a_text_after_a_restart_even_if_none_was_kept(room):
    with Daemon(HIGH) as daemon:
        daemon.send(stop("I rewrote the contract for the bank."))
        assert "contract" in daemon.settled()[0]["text"]
        daemon.restart()
        assert [(r["outcome"], r["text"]) for r in daemon.history()] == [("spoken", "")]


def test_a_restart_unmutes_no_project_that_only_the_disk_tells(room, home):
    (home / "shop/.git").mkdir(parents=True)
    (home / "shop/api").mkdir()
    with Daemon() as daemon:
        daemon.send(stop(QUESTION, cwd=str(home / "shop/api")))
        daemon.settled()
        run_cli("config", "set", "projects.muted", "shop")
        daemon.restart()
        run_cli("reload")
        assert daemon.waiting() == [] and [a["name"] for a in printed("agents")] == ["shop"]


def test_a_reload_unmutes_and_renames_an_agent_that_waits(room):
    with Daemon('[projects]\nmuted = ["shop"]') as daemon:
        daemon.send(stop(QUESTION, "shop"))
        daemon.settled()
        run_cli("config", "set", "projects.names.shop", "billing")
        run_cli("config", "unset", "projects.muted")
        assert [record["outcome"] for record in daemon.settled(2)] == ["silent", "spoken"]
        assert [a["name"] for a in printed("agents")] == ["billing"] and daemon.waiting()
        assert [turn["kind"] for turn in printed("recap")] == ["question"]


@pytest.mark.parametrize(
    ("host", "start", "request_", "end"),
    [
        ("gemini", "BeforeTool", "Notification", "AfterTool"),
        ("qwen", "PreToolUse", "PermissionRequest", "PostToolUse"),
    ],
)
def test_after_a_restart_the_end_of_another_call_closes_no_request(host, start, request_, end):
    def call(event, command):
        id_ = command if host == "qwen" and event != request_ else None
        arguments = {"tool_input": {"command": command}, "details": {"command": command}}
        return recorded(host, event, tool_use_id=id_, tool_call_id=id_, **arguments)

    scene = Scene().send(call(start, "sleep 9"), host=host)
    if host == "gemini":
        scene.send(call(start, "npm i"), host=host)
    scene.send(call(request_, "npm i"), host=host)
    if host == "qwen":
        scene.send(recorded(host, "Notification.permission_prompt"), host=host)
    [agent] = scene.board.agents.values()
    later = Scene()
    later.board.restore([restore_agent(store_agent(agent, None), later.now)], 100, later.now)
    later.agenda.restore(later.board.open_requests(), scene.agenda.outstanding(), later.now)
    assert later.send(call(end, "sleep 9"), host=host).board.open_requests()
    assert not later.send(call(end, "npm i"), host=host).board.open_requests()


def test_a_catch_up_and_a_reminder_still_come(room):
    with Daemon("[announce]\nremind_minutes = 0.2") as daemon:
        run_cli("mute")
        daemon.send(stop(QUESTION))
        daemon.settled()
        daemon.restart()
        run_cli("unmute")
        heard = eventually(lambda: [r for r in daemon.history() if r["outcome"] == "spoken"])
        assert heard[0]["occasion"] in ("catch-up", "reminder")
        eventually(lambda: any(record["occasion"] == "reminder" for record in daemon.history()))


def test_a_revised_plan_replaces_one_from_before_a_restart():
    def plan(call_id):
        return claude("PreToolUse", tool_name="ExitPlanMode", tool_input={}, tool_use_id=call_id)

    scene, later = Scene().send(plan("first")), Scene()
    [agent] = scene.board.agents.values()
    later.board.restore([restore_agent(store_agent(agent, None), later.now)], 100, later.now)
    later.agenda.restore(later.board.open_requests(), scene.agenda.outstanding(), later.now)
    later.wait(10).send(plan("second"))
    assert [news.event.call_id for news in later.board.open_requests()] == ["second"]


async def test_a_refusal_after_a_restart_ends_a_foreground_subagents_request():
    start = claude("PreToolUse", tool_name="Agent", tool_input={"prompt": "Tidy"}, tool_use_id="1")
    async with staged() as stage:
        await stage.send(prompt(), start, claude("PreToolUse.AskUserQuestion"))
        await stage.line_for(claude("PermissionRequest", agent_id="a1"))
    async with staged() as stage:
        assert len(stage.daemon.board.open_requests()) == 2
        await stage.send(claude("Interrupt.permission_denied"))
        assert await stage.ask(wire.GetWaiting()) == []


@pytest.mark.parametrize("begins", [[claude("UserPromptSubmit.task_notification")], []])
async def test_a_refusal_in_a_turn_since_the_restart_spares_a_background_subagents_request(begins):
    async with staged() as stage:
        await stage.send(prompt(), claude("SubagentStart", agent_id="a1"))
        await stage.line_for(claude("Stop.background_subagent"))
    async with staged() as stage:
        await stage.send(*begins)
        await stage.line_for(claude("PreToolUse.AskUserQuestion"))
        await stage.line_for(claude("PermissionRequest", agent_id="a1"))
        await stage.send(claude("Interrupt.permission_denied"))
        await stage.status()
        assert [news.kind for news in stage.daemon.board.open_requests()] == ["permission"]


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [([prompt()], [prompt("Next")], ["permission"]), ([prompt(), stop()], [], []), ([], [], [])],
    ids=["an end was missed", "a start was missed", "all was missed"],
)
async def test_a_refusal_spares_a_subagent_only_if_its_turn_was_seen_to_begin(before, after, left):
    async with staged() as stage:
        await stage.send(*before)
        await stage.settled()
    async with staged() as stage:
        await stage.line_for(*after, claude("PreToolUse.AskUserQuestion"))
        await stage.line_for(claude("PermissionRequest", agent_id="a1"))
        await stage.send(claude("Interrupt.permission_denied"))
        await stage.status()
        assert [news.kind for news in stage.daemon.board.open_requests()] == left


@pytest.mark.parametrize(("down_seconds", "is_sure"), [(0, True), (120, False)])
async def test_a_request_may_have_been_answered_while_the_daemon_was_down(down_seconds, is_sure):
    async with staged() as stage:
        stage.clock_offset = -down_seconds
        await stage.line_for(stop(QUESTION, "shop"))
    async with staged() as stage:
        [request] = stage.daemon.board.open_requests()
    assert request.is_known_unanswered == is_sure


async def test_an_old_request_stays_sure_through_a_brief_restart():
    async with staged() as stage:
        stage.clock_offset = -150
        await stage.line_for(stop(QUESTION, "shop"))
        while stage.clock_offset < 0:  # In steps that are no jump of the clock.
            stage.clock_offset += 30
            stage.daemon.step()
        board = paths.state_dir() / "board.json"  # As a crash would leave it.
        await until(board.exists)
        await until(lambda: json.loads(board.read_text()).get("listens_until", 0) > time.time())
    async with staged() as stage:
        assert stage.daemon.board.open_requests()[0].is_known_unanswered


def work_with_marked_words(daemon):
    daemon.send(claude("SessionStart", "shop", session="a", session_title="Giraffe page"))
    daemon.send(prompt("Feed the giraffe", "shop", session="a"))
    daemon.send(prompt(project="shop", session="b"))
    daemon.send(stop("I fed the giraffe and cleaned its house.", "shop", session="a"))
    daemon.settled()
    arguments = {"command": "wash giraffe", "description": "Check the giraffe"}
    daemon.send(claude("PermissionRequest", "shop", session="b", tool_input=arguments))
    daemon.settled(2)
    daemon.send(stop("Which giraffe should I feed first?", "zoo"))
    assert all("giraffe" in record["text"] for record in daemon.settled(3))
    assert all("giraffe" in agent["summary"] for agent in printed("agents"))


def test_no_word_of_a_prompt_or_reply_reaches_the_disk(room, home):
    with Daemon(HIGH + "[voice]\nengines = ['system']\n") as daemon:
        work_with_marked_words(daemon)
        daemon.restart()
        assert len(printed("agents")) == 3
    assert b"shop" in on_disk(home) and b"giraffe" not in on_disk(home)


def test_summaries_are_kept_on_request_and_deleted_when_that_ends(room, home):
    with Daemon(KEEPING) as daemon:
        work_with_marked_words(daemon)
        before = printed("agents"), printed("recap"), daemon.history(), daemon.waiting()
        daemon.restart()
        assert (printed("agents"), printed("recap"), daemon.history(), daemon.waiting()) == before
        assert run_cli("config", "set", "history.keep_summaries", "false").returncode == 0
        eventually(lambda: not (paths.state_dir() / "summaries").exists())
    assert b"giraffe" not in on_disk(home)


def test_a_damaged_board_costs_only_itself():
    with Daemon() as daemon:
        daemon.send(stop())
        daemon.settled()
        daemon.stop()
        (paths.state_dir() / "board.json").write_text('{"version":1,"agents":[{"host":')
        daemon.start()
        assert (printed("agents"), len(daemon.history())) == ([], 1)
    assert (paths.state_dir() / "board.json.damaged").exists()


def test_only_what_was_said_as_one_line_shares_a_row_of_history(room):
    def rows():
        return run_cli("history").stdout.splitlines()[1:]

    shutil.copytree(RELEASE / "home/.config/thanos-voice/packs", paths.config_dir() / "packs")
    with Daemon(f'{QUICK_VOICE}pack = "chef"') as daemon:
        for count, session in enumerate("ab", 1):
            daemon.send(stop(session=session))
            daemon.settled(count)
            daemon.send(claude("SessionEnd", session=session))
        assert [row.endswith("spoken   Order up, chef.") for row in rows()] == [True, True]
        run_cli("mute")
        for project in ("api", "shop"):
            daemon.send(stop(project=project))
        daemon.settled(4)
        run_cli("unmute")
        daemon.settled(6)
        assert len(rows()) == 5 and "2 agents" in rows()[-1]
        daemon.restart()
        assert len(rows()) == 5 and "2 agents" in rows()[-1]


def test_a_terminal_is_told_why_summaries_are_missing_after_a_restart(tmux):
    def on_a_terminal(name):
        pane = tmux.add("new-window")
        tmux("respawn-pane", "-kt", pane, f"{shlex.join([*COMMAND, name])}; echo The end; cat")
        eventually(lambda: "The end" in tmux("capture-pane", "-pt", pane))
        return tmux("capture-pane", "-pt", pane)

    with Daemon() as daemon:
        daemon.send(stop(""))
        [record] = daemon.settled()
        assert "keep_summaries" not in on_a_terminal("agents")
        eventually(lambda: time.time() > datetime.fromisoformat(record["time"]).timestamp() + 1)
        daemon.restart()
        for name in ("agents", "waiting", "recap"):
            assert "history.keep_summaries true" in on_a_terminal(name)
        assert "keep_summaries" not in run_cli("recap").stdout
        assert "since the daemon started" in run_cli("again").stderr
        assert "since the daemon started" in run_cli("read", "project").stderr


async def test_a_request_from_quiet_hours_still_awaits_you_after_a_restart():
    async with staged(f"{ALL_DAY}[announce]\nremind_minutes = 0") as stage:
        assert (await stage.line_for(stop(QUESTION, "shop")))["reason"] == "quiet hours"
    async with staged("[announce]\nremind_minutes = 0") as stage:
        assert not await stage.spoken()
        await stage.send(prompt(project="api"))
        assert [(r["project"], r["occasion"]) for r in await stage.spoken()] == [
            ("shop", "catch-up")
        ]


async def test_the_end_of_a_forwarding_process_is_noticed_after_a_restart():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as forwarder:
        async with staged() as stage:
            await stage.ask(wire.Mute())
            await stage.line_for(stop(QUESTION, "shop"), remote=True)
            [request] = stage.daemon.board.open_requests()
            stage.daemon.forwarders.note(request.event, forwarder.pid)
        async with staged() as stage:
            assert stage.daemon.board.open_requests()[0].is_known_unanswered
    async with staged() as stage:
        await until(lambda: stage.daemon.board.open_requests()[0].is_doubted)
        await stage.ask(wire.Unmute())
        assert (await stage.line_for())["text"] == "While I was silent. A question was asked."


def test_a_catch_up_keeps_its_names_but_no_title(room, home):
    with Daemon() as daemon:
        run_cli("mute")
        daemon.send(claude("PermissionRequest", "blog"))
        for session in ("one", "two"):
            title = f"giraffe {session}"
            daemon.send(claude("SessionStart", "shop", session=session, session_title=title))
        daemon.send(stop(FAILED, "shop", session="two"))
        daemon.settled(2)
        run_cli("unmute")
        assert "giraffe" in daemon.settled(4)[-1]["text"]
        daemon.restart()
        said = daemon.history()[-1]["text"]
    assert "blog: Your permission" in said and "shop: The work has failed" in said
    assert b"giraffe" not in on_disk(home)
