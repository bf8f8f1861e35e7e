"""The commands that show the board, against a real daemon."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys

import pyte
import pytest

from support.daemon import Daemon
from support.home import COMMAND, ROOT, eventually, require, run_cli
from support.payloads import DONE, FAILED, QUESTION, claude, prompt, stop
from thanos_voice.cli.listing import Cell, listing
from thanos_voice.cli.output import width_of
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import tell


@contextlib.contextmanager
def running(*arguments):
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("columns", [20, 40, 60, 80, 120])
def test_a_listing_fits_the_terminal(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("NO_COLOR", "1")
    row = [Cell("日本語" * 9), Cell("done"), Cell("/long" * 20 + " %7", keeps_end=True)]
    lines = listing(("name", "state", "where", "summary"), [[*row, Cell("Fixed it. " * 30)]])
    assert max(map(width_of, lines)) <= columns and all(line.isprintable() for line in lines)
    assert all(part in "".join(lines) for part in ("日本", "done", "%7", "Fixed it."))


def test_a_branch_gives_way_before_the_folder_is_cut(home):
    require("git")
    git = ["git", "init", "-qb", "feature/coupon-codes-that-stack", home / "shop"]
    subprocess.run(git, check=True)
    with Daemon() as daemon:
        daemon.send(stop() | {"cwd": str(home / "shop")})
        eventually(lambda: "~/shop (feature/coupon-codes-that-stack)" in run_cli("agents").stdout)
        narrow = run_cli("agents", env={"COLUMNS": "80"}).stdout
    assert "  ~/shop  " in narrow and "stack" not in narrow


def test_after_lunch_the_board_tells_what_was_missed():
    with Daemon() as daemon:
        tell(wire.Mute())
        daemon.send(prompt(project="infra"))
        for reply, project in ((DONE, "website"), (FAILED, "billing"), (QUESTION, "shop")):
            daemon.send(stop(reply, project))
            daemon.status()  # Or the next may overtake it, while its folder is looked up.
        agents = json.loads(run_cli("agents", "--json").stdout)
        assert [agent["state"] for agent in agents] == ["question", "failed", "done", "working"]
        _, *rows = run_cli("waiting").stdout.splitlines()
        assert [row.split()[0] for row in rows] == ["shop", "billing", "website"]
        assert rows[-1].endswith(f"/home/dev/website  {DONE}")
        assert daemon.status()["waiting"] == len(daemon.waiting()) == 1
        assert "4 on the board, 1 open request\n" in run_cli("status").stdout
        # The bar stays empty if the daemon is slow to answer.
        assert eventually(lambda: run_cli("bar").stdout) == "shop: question +2\n"

        assert "shop" in run_cli("dismiss", "SH").stdout
        assert "Others have news: billing, website." in run_cli("dismiss", "shop").stdout
        assert run_cli("dismiss").returncode == 2
        assert "2 agents" in run_cli("dismiss", "--all").stdout
        assert run_cli("bar", "--format", "waybar").stdout == ""
        turns = json.loads(run_cli("recap", "1h", "--json").stdout)
        assert [turn["kind"] for turn in turns] == ["done", "failed", "question"]


def test_events_and_a_following_bar_print_each_change():
    with running("bar", "--follow") as bar:
        assert bar.stdout.readline() == "\n"
        with Daemon() as daemon, running("events") as events:
            os.set_blocking(events.stdout.fileno(), False)

            def hears_a_turn():
                daemon.send(prompt())
                daemon.send(stop())
                daemon.settled()
                return events.stdout.readline()

            tell(wire.Mute())
            eventually(hears_a_turn)
            os.set_blocking(events.stdout.fileno(), True)
            daemon.send(claude("PermissionRequest", "shop"))
            posts = (post for post in map(json.loads, events.stdout) if post["name"] == "shop")
            raised = next(posts)
            assert "shop: permission +1\n" in bar.stdout
            daemon.send(prompt(project="shop"))
            retracted = next(posts)
            assert (raised["change"], retracted["change"]) == ("raised", "retracted")
            assert (retracted["id"], retracted["kind"]) == (raised["id"], "permission")
            assert bar.stdout.readline() == "project: done\n"
            daemon.stop()
            assert events.wait(60) == 3 and bar.stdout.readline() == "\n"
        bar.stdout.close()
        assert bar.wait(60) == 0


@pytest.mark.parametrize("command", [["events"], ["agents", "--watch", "--json"]])
def test_a_command_that_follows_the_board_ends_with_its_reader(command):
    with Daemon(), running(*command) as process:
        if command != ["events"]:
            assert process.stdout.readline() == "[]\n"
        process.stdout.close()
        assert process.wait(60) == 0


def test_a_line_for_tmux_is_repeated_since_it_may_not_have_been_drawn():
    with Daemon() as daemon:
        daemon.send(stop(QUESTION, "shop"))
        daemon.settled()
        with running("bar", "--follow", "--format", "tmux") as bar:
            assert "shop: question" in (line := bar.stdout.readline())
            assert bar.stdout.readline() == line


@pytest.mark.slow
def test_the_bar_is_silent_without_a_daemon_and_loads_next_to_nothing():
    program = "from thanos_voice.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-S", "-X", "importtime", "-c", program, "bar", "--format=tmux"],
        env={**os.environ, "PYTHONPATH": str(ROOT / "daemon")},
        capture_output=True,
        text=True,
    )
    loaded = set(re.findall(r"\| +(\S+)$", result.stderr, re.M))
    assert (result.returncode, result.stdout) == (0, "")
    assert "_socket" in loaded and not loaded & {"click", "msgspec", "os", "re", "socket", "typing"}


def test_tmux_shows_a_name_as_text_and_watch_follows_the_board(tmux):
    name = "#[bold]#{pid}%d#(id)"
    manual = (ROOT / "docs/board.md").read_text().replace("thanos-voice", shlex.join(COMMAND))
    for line in re.findall(r"^set -g .*", manual, re.M):
        tmux(*shlex.split(line))
    screen = pyte.Screen(80, 24)
    stream = pyte.ByteStream(screen)
    with Daemon() as daemon, tmux.attached() as keyboard:

        def shows(text):
            stream.feed(os.read(keyboard, 1 << 16))
            return any(text in line for line in screen.display)

        tell(wire.Mute())
        tmux("new-window", shlex.join([*COMMAND, "agents", "--watch"]))
        eventually(lambda: shows("No agent is running"))
        daemon.send(stop(project=name))
        eventually(lambda: DONE in tmux("capture-pane", "-p"))
        assert "No agent" not in tmux("capture-pane", "-p")
        [agent] = json.loads(run_cli("agents", "--json").stdout)
        assert "#" in agent["name"]
        eventually(lambda: shows(f"{agent['name']}: done"))


def test_an_agent_whose_request_was_dismissed_is_not_shown_at_its_task():
    with Daemon() as daemon:
        daemon.send(prompt())
        daemon.send(claude("PermissionRequest"))
        run_cli("dismiss", "--all")
        [agent] = json.loads(run_cli("agents", "--json").stdout)
        assert (agent["state"], agent["summary"]) == ("idle", "")
