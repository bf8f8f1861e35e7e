"""The extension for pi keeps the hook's promises, and reports each run once."""

import json
import socket
import subprocess

import pytest

from support.home import require
from support.listener import Listener
from support.payloads import DONE
from support.scene import Scene
from thanos_voice.base import paths
from thanos_voice.hosts.installers import INSTALLERS

# It exits only when nothing keeps it alive, and prints whatever a handler returns.
PI = """
import { readFileSync } from "node:fs"
import extension from "./extension.mjs"
const handlers = {}
extension({ on: (name, handler) => (handlers[name] = handler) })
const sessionManager = { getSessionId: () => "s", getSessionName: () => undefined }
const context = { sessionManager, cwd: "/srv/billing", mode: "tui" }
for (const junk of [null, 7]) await handlers.input?.(junk), await handlers.session_start?.({}, junk)
for (const event of JSON.parse(readFileSync(0, "utf8"))) {
  if (event.type === "pause") await new Promise((resolve) => setTimeout(resolve, 500))
  const result = await handlers[event.type]?.(event, context)
  if (result !== undefined) console.log(result)
}
"""
START = [{"type": "input", "text": "Fix it", "source": "interactive"}, {"type": "agent_start"}]
SETTLED, QUIT = {"type": "agent_settled"}, {"type": "session_shutdown", "reason": "quit"}
DIALOG = {"type": "ui_prompt_start", "kind": "select", "title": "Which database?"}
ANSWER, GOES_ON = {"type": "ui_prompt_end"}, {"type": "agent_start"}
SHELL = {"type": "tool_execution_start", "toolName": "bash", "toolCallId": "1"}


def message(reason="stop", text=DONE, **more):
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    said = {"role": "assistant", "content": content, "stopReason": reason, **more}
    return {"type": "message_end", "message": said}


@pytest.fixture
def run(home):
    require("node")
    (home / "extension.mjs").write_text(INSTALLERS["pi"].source())
    (home / "pi.mjs").write_text(PI)

    def run(*events):
        stdin = json.dumps(events).encode()
        result = subprocess.run(
            ["node", home / "pi.mjs"], input=stdin, capture_output=True, timeout=50
        )
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")

    return run


@pytest.mark.parametrize(
    ("events", "kinds"),
    [
        ([message("error", errorMessage="429"), {"type": "agent_start"}, message()], ["done"]),
        ([message("error", errorMessage="429 Slow down")], ["failed"]),
        ([message("length")], ["stopped"]),
        ([SHELL, message(text="")], ["stopped"]),
        ([message("error"), SETTLED | {"aborted": True}], []),
        ([message(), SETTLED, DIALOG], ["done"]),
        ([DIALOG], ["question"]),
        ([SHELL, DIALOG], ["permission"]),
        ([DIALOG, {"type": "ui_prompt_end"}, message()], ["done"]),
    ],
)
@pytest.mark.slow
def test_what_is_heard(run, events, kinds):
    with Listener() as listener:
        run(*START, *events, *[SETTLED] * (events[-1] != DIALOG), QUIT)
    *payloads, last = listener.payloads
    assert last["type"] == "session_shutdown"
    assert Scene().send(*payloads, host="pi").kinds() == kinds


@pytest.mark.parametrize(
    ("kind", "after", "ends", "kinds"),
    [
        ("select", [], 0, ["question"]),
        ("select", [ANSWER], 1, ["done"]),
        ("select", [ANSWER, DIALOG], 0, ["question"]),
        ("select", [ANSWER, GOES_ON], 0, []),
        ("select", [GOES_ON], 0, ["question"]),
        ("select", [ANSWER, GOES_ON, message("error"), SETTLED], 1, ["failed"]),
        ("select", [QUIT | {"reason": "reload"}], 1, ["done"]),
        ("custom", [], 1, ["done"]),
        ("custom", [ANSWER], 1, ["done"]),
    ],
)
@pytest.mark.slow
def test_a_dialog_that_outlasts_its_run_stays_a_request(run, kind, after, ends, kinds):
    dialog, mark = DIALOG | {"kind": kind}, {"type": "session_compact"}
    with Listener() as listener:
        run(*START, message(), dialog, SETTLED, *after, {"type": "pause"}, mark, QUIT)
    types = [payload["type"] for payload in listener.payloads]
    so_far = types.index(mark["type"])
    assert types[:so_far].count("agent_settled") == ends
    assert Scene().send(*listener.payloads[:so_far], host="pi").kinds() == kinds
    assert ("agent_settled" in types) == (ends > 0 or GOES_ON not in after)


@pytest.mark.slow
def test_only_typed_input_that_starts_a_run_is_a_prompt(run):
    reloaded = [{"type": f"session_{name}", "reason": "reload"} for name in ("shutdown", "start")]
    with Listener() as listener:
        run(*START, SETTLED, *reloaded, {"type": "agent_start"}, SETTLED, START[0], QUIT)
    sources = [payload.get("source", payload["type"]) for payload in listener.payloads]
    assert sources == [
        *("interactive", "agent_settled", "extension", "agent_settled", "session_shutdown")
    ]


@pytest.mark.slow
def test_an_absent_stale_or_frozen_daemon_keeps_nothing_alive(run):
    turn = [*START, message(text="é" * 190_000), SETTLED]  # More than a socket's buffer holds.
    run(*turn, QUIT)
    paths.default_socket().parent.mkdir()
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(paths.default_socket()))
        run(*turn, QUIT)
        daemon.listen()
        run(*turn)
        run(*turn, QUIT)


def test_does_nothing_under_the_minimal_profile(run, monkeypatch):
    monkeypatch.setenv("TOOLKIT_HOOK_PROFILE", "minimal")
    with Listener() as listener:
        run(*START, QUIT)
    assert listener.events == []
