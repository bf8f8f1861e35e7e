import json
import re
import sys

import msgspec
import pytest
import trio.testing

from support.daemon import Daemon
from support.home import ROOT, eventually, run_cli
from support.payloads import prompt, stop
from support.reaching import expect, question
from support.scene import Scene
from support.stand_in import StandIn
from thanos_voice.base.wakeup import MAX_BURST_SECONDS
from thanos_voice.news import Retracted
from thanos_voice.outputs.command import MAX_WAITING, CommandOutput
from thanos_voice.outputs.feed import AFTER_EVENT_SECONDS, Feed, posting
from thanos_voice.outputs.summaries import Summaries
from thanos_voice.settings.schema import Settings


def settings(*argv, more=""):
    return f"[on_news]\ncommand = {json.dumps(argv)}\n{more}\n"


def test_it_gets_each_change_in_order_even_while_muted_and_through_no_shell(home):
    name, log = "$(touch pwned); `id`", home / "changes $HOME"
    with Daemon(settings("tee", "-a", "~/changes $HOME"), cwd=home) as daemon:
        run_cli("mute")
        daemon.send(question(name))
        expect(daemon, name, "command", True)
        daemon.send(prompt("Postgres", name))
        eventually(lambda: log.read_text().count("\n") == 2)
        [record] = daemon.history()
    raised, retracted = map(json.loads, log.read_text().splitlines())
    assert (raised["change"], retracted["change"]) == ("raised", "retracted")
    assert (raised["name"], raised["kind"]) == (name, "question")
    assert raised["id"] == retracted["id"] == record["id"]
    assert not (home / "pwned").exists()


@pytest.mark.parametrize(
    ("argv", "problem"),
    [
        (["sleep", "600"], "did not finish within 1 seconds"),
        (["yes"], "printed more than|did not finish"),
        (["sh", "-c", "echo hunter2 >&2; exit 7"], "exited with status 7"),
        (["no-such-program"], "was not found"),
    ],
)
def test_one_that_misbehaves_is_ended_and_shows_in_status_and_history(argv, problem):
    limit = "timeout_seconds = 1" * ("did not finish" in problem)
    with Daemon(settings(*argv, more=limit)) as daemon:
        daemon.send(question())
        [notice] = eventually(
            lambda: [n for n in daemon.status()["notices"] if n["part"] == "command"]
        )
        assert re.search(problem, notice["problem"]) and "hunter2" not in str(notice)
        expect(daemon, "shop", "command", notice["problem"])
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        assert [c["status"] for c in checks if c["name"] == "command"] == ["failed"]


def test_one_that_hangs_delays_no_line_and_its_queue_is_bounded(room):
    with Daemon(settings("sleep", "600", more="timeout_seconds = 300")) as daemon:
        daemon.send(stop(project="first"))
        assert daemon.settled()[0]["outcome"] == "spoken"
        run_cli("mute")
        for number in range(MAX_WAITING + 1):
            daemon.send(stop(project=f"site{number}"))
        expect(daemon, "site0", "command", "the command fell too far behind")
        expect(daemon, "site1", "command", "not run yet")


@pytest.mark.parametrize(
    ("retractions", "burst_seconds", "wait"),
    [
        (1, 0, AFTER_EVENT_SECONDS),
        (1, 0.5, 0.5 + AFTER_EVENT_SECONDS),
        (1, 5, MAX_BURST_SECONDS),
        (MAX_WAITING // 2, 5, 0),
    ],
)
async def test_a_retraction_waits_for_a_pause_within_limits(
    retractions, burst_seconds, wait, autojump_clock
):
    scene = Scene().send(stop())
    [agent] = scene.board.agents.values()
    change = Retracted(agent.result, "a new prompt")
    feed = Feed(scene.board, Summaries(), lambda: scene.now)
    missing = msgspec.convert({"on_news": {"command": ["no-such-program"]}}, Settings)
    output = CommandOutput(missing, feed, report=print)
    feed.listeners.append(output.read)

    async def burst():
        while trio.current_time() < burst_seconds:
            await trio.sleep(0.001)
            feed.read(change, scene.now)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(output.run)
        await trio.testing.wait_all_tasks_blocked()
        for _ in range(retractions):
            feed.current[agent.result.id] = posting(agent, agent.result, "")
            feed.read(change, scene.now)
        nursery.start_soon(burst)
        while not list(output.notices()):
            await trio.sleep(0.001)
        assert trio.current_time() == pytest.approx(wait, abs=0.005)
        nursery.cancel_scope.cancel()


class Slack(StandIn):
    def answer(self, _, exchange):
        exchange.reply(b"ok", content_type="text/html")


def test_the_manuals_example_works(home):
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/away.md").read_text(), re.S)
    (home / "slack.py").write_text(script)
    with Slack() as slack, Daemon(settings(sys.executable, "~/slack.py", slack.url)) as daemon:
        daemon.send(question("<!channel>"))
        expect(daemon, "<!channel>", "command", True)
    assert [request.json for request in slack.requests] == [{"text": "&lt;!channel&gt;: question"}]
