"""What the board makes of OpenCode's turns, played into the plugin as each version calls it."""

import json
import shutil
import subprocess

import pytest

from support.home import require
from support.listener import Listener
from support.payloads import DONE, FOLDER
from thanos_voice.board.board import Board
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.installing.command import client_folder
from thanos_voice.news import Raised
from thanos_voice.settings.announce import AnnounceSettings

# A number is a wait in milliseconds. `parents` is what OpenCode answers; "silent" never does.
HOST = """
import { readFileSync } from "node:fs"
import { setTimeout as wait } from "node:timers/promises"
import plugin from "./plugin.mjs"
const { version, steps, parents, directory } = JSON.parse(readFileSync(0, "utf8"))
const get = async (id) => {
  if (parents === "silent") await new Promise(() => {})
  if (!(id in parents)) throw new Error("Session not found")
  return { id, parentID: parents[id] ?? undefined }
}
if (version === 1) {
  const client = parents && { session: { get: async ({ path }) => ({ data: await get(path.id) }) } }
  const hooks = await plugin.server({ directory, client })
  for (const step of steps) {
    if (typeof step === "number") await wait(step)
    else if (step.hook === "event") await hooks.event({ event: step.data })
    else await hooks[step.hook](step.data.input, step.data.output)
  }
  await hooks.dispose()
} else {
  const event = { subscribe: () => steps.map((step) => step.data) }
  const session = { get: ({ sessionID }) => get(sessionID) }
  const unload = await plugin.setup({ location: { directory }, event, session })
  await wait(0)
  await unload()
}
"""
ABORT = {"name": "MessageAbortedError"}


@pytest.fixture
def play(home):
    require("node")
    shutil.copy(client_folder() / "opencode.js", home / "plugin.mjs")
    (home / "host.mjs").write_text(HOST)

    def play(steps, version=1, parents=None, directory="/home/dev/project"):
        script = {"version": version, "steps": steps, "parents": parents, "directory": directory}
        with Listener() as listener:
            result = subprocess.run(
                ["node", home / "host.mjs"], input=json.dumps(script).encode(), capture_output=True
            )
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
        events = (translate("opencode", {}, event.payload, False) for event in listener.events)
        return [event for event in events if event]

    return play


def raised(events, board=None):
    board = board or Board(AnnounceSettings())
    changes = [change for event in events for change in board.apply(event, 0)]
    return [change.news for change in changes if isinstance(change, Raised)]


def kinds(events):
    return [news.kind for news in raised(events)]


def recorded(name):
    lines = (FOLDER / f"opencode/sequence.{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def event(kind, session="main", **properties):
    data = {"type": kind, "properties": {"sessionID": session, **properties}}
    return {"hook": "event", "data": data}


def hook(name, session, **output):
    return {"hook": name, "data": {"input": {"sessionID": session}, "output": output}}


def busy(session="main"):
    return event("session.status", session, status={"type": "busy"})


def idle(session="main"):
    return event("session.idle", session)


def prompt(session="main"):
    return hook("chat.message", session, parts=[{"type": "text", "text": "Go"}])


def reply(session="main"):
    return hook("experimental.text.complete", session, text=DONE)


def message(role="assistant", session="main", **info):
    return event("message.updated", session, info={"role": role, **info})


def finish(session="main"):
    return [reply(session), message(session=session, finish="stop"), idle(session)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("permission", "permission done"),
        ("question", "question done"),
        ("child", "done"),
        ("background_child", "done"),
        ("error", "failed"),
        ("rate_limit", "failed"),
        ("refusal", "permission"),
        ("dismissal", "question"),
        ("interrupt", ""),
        ("own_command", ""),
        ("compaction_failed", ""),
    ],
)
def test_version_2(play, name, expected):
    news = raised(play(recorded(f"v2.{name}"), version=2))
    assert [item.kind for item in news] == expected.split()
    for item in news:
        assert (item.event.folder, item.event.headless) == ("/home/dev/project", False)
        assert item.kind != "done" or "All 12 tests pass" in item.event.reply
        assert item.kind != "question" or item.event.detail == "Which database should I use?"


def test_version_2_holds_done_while_a_command_runs(play):
    first, last = raised(play(recorded("v2.background_shell"), version=2))
    assert [task.command for task in first.event.background] == ["sleep 8"]
    assert first.due > 0
    assert (last.kind, last.due, last.event.background) == ("done", 0, ())


def test_version_2_leaves_another_folders_sessions_to_its_own_plugin(play):
    steps = recorded("v2.permission") + recorded("v2.error")
    assert play(steps, version=2, directory="/home/dev/shop") == []


def test_version_2_asks_whose_child_a_session_is(play):
    steps = recorded("v2.child")
    [created] = [step for step in steps if step["data"]["type"] == "session.created"]
    steps.remove(created)
    child, parent = (created["data"]["data"][field] for field in ("sessionID", "parentID"))
    [news] = raised(play(steps, version=2, parents={child: parent, parent: None}))
    assert (news.kind, news.event.session) == ("done", parent)


@pytest.mark.parametrize(
    "ending",
    [
        [idle(), event("session.error", error=ABORT), idle()],
        [reply(), idle(), 20, event("session.error", error=ABORT)],
        [reply(), idle(), idle(), event("session.error", error=ABORT)],
        [message(), reply(), idle(), message(error=ABORT)],
        [message(), reply(), message(error=ABORT), idle()],
        [message("user"), idle()],
        [message(finish="tool-calls"), idle()],
    ],
)
def test_escape_is_silent_wherever_the_abort_is_reported(play, ending):
    assert kinds(play([prompt(), busy(), *ending])) == []
    assert kinds(play([prompt(), busy(), *ending, prompt(), busy(), *finish()])) == ["done"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("interrupt_in_retry", []), ("interrupt_in_tool", []), ("refusal", ["permission"])],
)
def test_recorded_escapes(play, name, expected):
    assert kinds(play(recorded(name))) == expected


def test_escape_in_one_session_leaves_anothers_end(play):
    steps = [prompt(), prompt("other"), idle(), event("session.error", "other", error=ABORT)]
    assert [news.event.session for news in raised(play(steps))] == ["main"]


def test_an_error_after_idle_is_still_a_failure(play):
    steps = [prompt(), message(), idle(), event("session.error", error={"name": "APIError"})]
    assert kinds(play(steps)) == ["failed"]


@pytest.mark.parametrize("parents", [None, {}, "silent", {"child": "main", "main": None}])
@pytest.mark.parametrize("steps", [[idle("child")], [busy("child"), *finish("child")]])
def test_the_end_of_a_child_that_was_met_late_is_silent(play, parents, steps):
    events = play(steps, parents=parents)
    assert events
    assert kinds(events) == []


@pytest.mark.parametrize(
    ("sign", "parents"),
    [
        ([], {"main": None}),
        ([prompt()], None),
        ([prompt()], "silent"),
        ([event("session.updated", info={"id": "main"})], None),
    ],
)
def test_a_main_session_that_was_met_late_is_heard(play, sign, parents):
    assert kinds(play([*sign, busy(), *finish()], parents=parents)) == ["done"]


@pytest.mark.parametrize(
    ("parents", "session"),
    [(None, "grandchild"), ({"grandchild": "child", "child": "main", "main": None}, "main")],
)
def test_a_request_from_a_child_that_was_met_late_is_heard(play, parents, session):
    asked = event("permission.asked", "grandchild", id="p", permission="bash")
    [news] = raised(play([asked], parents=parents))
    assert (news.kind, news.event.session) == ("permission", session)


def test_a_child_that_was_met_late_holds_back_its_parents_end(play):
    steps = [prompt(), busy("child"), *finish()]
    assert kinds(play(steps, parents={"child": "main", "main": None})) == []


def test_a_resumed_session_is_alive_until_it_ends_again(play):
    board = Board(AnnounceSettings(session_end=True))
    for _ in range(2):
        *turn, end = play([prompt(), busy(), *finish()])
        assert [news.kind for news in raised(turn, board)] == ["done"]
        assert board.live_agents()
        assert [news.kind for news in raised([end], board)] == ["session_end"]
        assert not board.live_agents()


def test_open_todos_are_those_of_the_turn(play):
    def todos(*statuses, session="main"):
        return event("todo.updated", session, todos=[{"status": status} for status in statuses])

    def at_the_end(steps):
        return raised(play(steps))[-1].event.open_todos

    assert at_the_end(recorded("todo")) == 1
    some = todos("completed", "in_progress", "pending", "cancelled")
    assert at_the_end([prompt(), some, *finish()]) == 2
    assert at_the_end([prompt(), some, todos("completed"), *finish()]) == 0
    assert at_the_end([prompt(), some, *finish(), prompt(), *finish()]) == 0
    assert at_the_end([prompt(), todos("pending", session="child"), *finish()]) == 0


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ([reply(), message(finish="stop")], "done"),
        ([reply(), message(finish="length")], "stopped"),
        ([message(finish="content-filter")], "stopped"),
        ([message(finish="stop")], "stopped"),
    ],
)
def test_a_turn_is_done_only_if_whole_words_follow_its_last_call(play, ending, kind):
    call = [hook(f"tool.execute.{moment}", "main") for moment in ("before", "after")]
    assert kinds(play([prompt(), busy(), reply(), *call, *ending, idle()])) == [kind]


def test_a_question_of_version_2_keeps_its_header_and_options(play):
    event = raised(play(recorded("v2.question"), version=2))[0].event
    assert (event.header, event.options) == ("Database", ("Postgres", "SQLite"))
