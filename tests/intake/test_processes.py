"""Real processes that run the real hook, followed by one daemon, on Linux and as a Mac."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
import trio

from support.daemon import Daemon
from support.home import eventually
from support.mac import Mac
from support.payloads import claude, prompt, stop
from thanos_voice.base.process_table import look_up
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType, Process
from thanos_voice.hosts.common import command_marks, word_marks
from thanos_voice.hosts.installing.command import hook_command
from thanos_voice.intake import processes
from thanos_voice.ipc import wire
from thanos_voice.settings.schema import Settings
from thanos_voice_client import hook

HOOK_WITHOUT_PROC = """
import posix, sys
def absent(*_):
    raise FileNotFoundError
posix.open = absent
exec(open(sys.argv.pop(1)).read().replace("REPLY_SECONDS = 0.01", "REPLY_SECONDS = 30"))
"""
SETTLE_SECONDS = processes.OUTLIVED_SECONDS + processes.LOOK_SECONDS + 1


class Host:
    """A shell that does as it is told, in place of an agent."""

    def __init__(self, command, terminal=None):
        self.command = command
        argv = ["setsid", "sh", "-c", 'exec 3<>"$0"; exec sh', terminal or os.devnull]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(self, line):
        os.write(self.process.stdin.fileno(), f"{line}\necho\n".encode())
        self.process.stdout.readline()

    def send(self, *payloads, wrapper="{}"):
        for payload in payloads:
            command = wrapper.format(f"sh -c {shlex.quote(self.command)}")
            self.run(f"printf %s {shlex.quote(json.dumps(payload))} | sh -c {shlex.quote(command)}")

    def end(self):
        with contextlib.suppress(ProcessLookupError), self.process:
            os.killpg(self.process.pid, signal.SIGKILL)


@pytest.fixture(params=["linux", "mac"])
def world(request, home):
    """A daemon, and a way to start hosts."""
    daemon, command = Daemon(env={"THANOS_VOICE_NO_SOUND": "1"}), hook_command("claude-code")
    if request.param == "mac":
        daemon._command = [Mac(home).bin / "thanos-voice", "daemon"]
        argv = [sys.executable, "-IS", "-c", HOOK_WITHOUT_PROC, hook.__file__, "claude-code"]
        command = f"{shlex.join(argv)}; exit 0"
    with daemon, contextlib.ExitStack() as hosts:

        def start(terminal=None):
            host = Host(command, terminal)
            hosts.callback(host.end)
            return host

        yield daemon, start


def live(daemon):
    return {agent["project"] for agent in daemon._ask(wire.GetAgents())}


def asks(project, command):
    return claude("PermissionRequest", project, tool_input={"command": command})


def test_who_leaves_and_who_is_said_to_have_died(world):
    daemon, start = world
    shared, idle, polite, wrapped, slow, scripted = (start() for _ in range(6))
    keyboard, device = os.openpty()
    in_terminal = start(os.ttyname(device))
    shared.send(prompt(project="one"), prompt(project="two"), asks("two", "make"))
    idle.send(prompt(project="idle"), stop(project="idle"))
    polite.send(prompt(project="polite"))
    in_terminal.send(prompt(project="closed"))
    wrapped.send(prompt(project="wrapped"), wrapper="{}; true")
    slow.send(prompt(project="slow"), claude("PreToolUse", "slow"), wrapper="{}; sleep 1.5; true")
    scripted.run(
        f"(echo {shlex.quote(json.dumps(prompt(project='far')))} | "
        f"{sys.executable} -IS {hook.__file__} claude-code --remote)"
    )
    time.sleep(SETTLE_SECONDS)
    assert len(live(daemon)) == 8
    for host in shared, idle, polite, wrapped, scripted:
        host.process.kill()  # It stays a zombie.
    daemon.send(claude("SessionEnd", "polite"))
    os.close(keyboard)
    os.close(device)
    in_terminal.process.wait()
    eventually(lambda: live(daemon) == {"slow", "far"})
    died = sorted(record["project"] for record in daemon.history() if record["kind"] == "died")
    assert (died, daemon.waiting()) == (["one", "two", "wrapped"], [])


def test_a_brief_headless_run_leaves_though_its_parent_stays():
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/brief"}
    with Daemon(env={"THANOS_VOICE_NO_SOUND": "1"}) as daemon:
        run = subprocess.Popen(["qwen -p go"], executable="sh", stdin=subprocess.PIPE)
        send = (
            f"echo {shlex.quote(json.dumps(payload))} | sh -c {shlex.quote(hook_command('qwen'))}"
        )
        with run:
            os.write(run.stdin.fileno(), f"{send}\n".encode())
            eventually(lambda: daemon._ask(wire.GetAgents()))
        eventually(lambda: live(daemon) == set())


def test_a_session_that_is_resumed_in_another_process(world):
    def agents():
        return {(agent["session"], agent["state"]) for agent in daemon._ask(wire.GetAgents())}

    daemon, start = world
    busy, idle, killed, *others = (start() for _ in range(6))
    busy.send(prompt(project="busy"), asks("busy", "make"))
    idle.send(prompt(project="idle"), stop(project="idle"))
    killed.send(prompt(project="killed"), asks("killed", "make"))
    time.sleep(SETTLE_SECONDS)
    killed.end()
    for host, name in zip(others, ("killed", "busy", "idle"), strict=True):
        host.send(claude("SessionStart", name, source="resume"))
    others[1].send(prompt(project="busy"))
    others[2].send(prompt(project="idle"))
    rest = {("in-busy", "permission"), ("in-idle", "working"), ("in-killed", "failed")}
    eventually(lambda: agents() == rest | {("in-busy+2", "working")})
    others[1].send(claude("SessionEnd", "busy"))
    eventually(lambda: agents() == rest)
    busy.send(stop(project="busy"))
    eventually(lambda: ("in-busy", "done") in agents())


def test_a_shell_permission_is_open_until_its_command_runs(world):
    daemon, start = world
    hosts = {name: start() for name in ("open", "approved", "unclear")}

    def possibly_answered():
        return {request["project"]: request["possibly_answered"] for request in daemon.waiting()}

    for name, host in hosts.items():
        host.run("sleep 500 &")  # Such as an MCP server.
        host.send(prompt(project=name), asks(name, "cd / && TZ=UTC sleep 300 >/dev/null"))
    eventually(lambda: possibly_answered() == dict.fromkeys(hosts, False))
    hosts["approved"].run("sleep 300 &")
    hosts["unclear"].run("sleep 400 &")
    eventually(lambda: possibly_answered() == {"open": False, "unclear": True})
    hosts["unclear"].run("kill $!")
    eventually(lambda: possibly_answered() == {"open": False, "unclear": False})


def test_a_process_with_the_same_id_and_another_start_is_not_it():
    own = look_up(os.getpid())
    assert processes.ancestry([(own.pid, own.started)])[0] == own
    assert processes.ancestry([(own.pid, own.started - 1)]) == []


async def test_a_restored_agent_is_followed_and_an_earlier_death_is_silent(autojump_clock, nursery):
    board, told = Board(Settings().announce), []
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        started = look_up(agent.pid).started
        for session, start in ("alive", started), ("reused", started - 1):
            fields = {"type": EventType.PROMPTED, "process": Process(agent.pid, start)}
            board.apply(Event(host="codex", session=session, **fields), 0)
        nursery.start_soon(processes.ProcessWatcher(board, told.append, time.time).run)
        await trio.sleep(10)
        assert [(event.session, event.type) for event in told] == [("reused", EventType.GONE)]
    await trio.sleep(5)
    assert [event.session for event in told] == ["reused", "alive"]


@pytest.mark.parametrize(
    ("command", "running", "fits"),
    [
        ("npm test", "node /usr/bin/npm test", True),
        ("cd web && CI=1 make all 2>&1\n", "make all", True),
        ("echo 'a b' | sort", "bash -c eval 'echo '\"'\"'a b'\"'\"' | sort' < /dev/null", True),
        ("make deploy", "make test", False),
    ],
)
def test_a_command_is_known_by_its_words(command, running, fits):
    assert command_marks(command) and (command_marks(command) <= word_marks(running)) == fits
