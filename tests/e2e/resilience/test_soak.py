"""Many events from many sessions, with subscribers and a restart. `make soak` is the full size."""

import contextlib
import os
import subprocess
import threading
import time
from collections import Counter
from random import Random

from support.daemon import Daemon
from support.home import COMMAND, eventually
from support.payloads import FAILED, QUESTION, claude, prompt, stop
from support.processes import usage
from thanos_voice.base import paths
from thanos_voice.base.storage import PARTIAL_SUFFIX
from thanos_voice.daemon.clock import IDLE_TICK_SECONDS
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, subscribe, tell
from thanos_voice.ipc.reports import Post
from thanos_voice.outputs.history import HISTORY_RECORDS

EVENTS = int(os.environ.get("SOAK_EVENTS", 2000))
IS_FULL_SIZE = EVENTS > 10_000
SESSIONS, ROUNDS = (200, 5) if IS_FULL_SIZE else (30, 2)
LEFT_TO_SPEAK = 3  # Sessions whose last result is heard. For all, a round would take minutes.
LONG = stop("A long reply. " * 2000)
PAYLOADS = [
    *[prompt(), stop(), claude("PreToolUse"), claude("PostToolUse")] * 3,
    stop(FAILED),
    stop(QUESTION),
    *map(claude, ["PermissionRequest", "PreToolUse.AskUserQuestion", "StopFailure.rate_limit"]),
    *map(claude, ["Interrupt", "SubagentStop", "Stop.background_shell", "SessionEnd"]),
]


def in_session(payload, session):
    return payload | {"session_id": str(session), "cwd": f"/home/dev/project-{session % 20}"}


def flood(daemon, random, count):
    for number in range(count):
        daemon.send(in_session(random.choice(PAYLOADS), random.randrange(SESSIONS)))
        if number % 400 == 0:
            daemon.send(in_session(LONG, random.randrange(SESSIONS)))
            tell(wire.SetReadiness(random.choice((50, 70, 90))))


def kill_in_a_flood(daemon, random):
    """Returns once another daemon has taken over the board."""
    flood(daemon, random, 200)
    eventually(lambda: (paths.state_dir() / "board.json").exists())
    threading.Timer(0.5, daemon.process.kill).start()
    with contextlib.suppress(DaemonAbsent):
        flood(daemon, random, 10**9)
    daemon.process.wait()
    daemon.start()
    assert daemon.status()["sessions"]


class Subscriber(threading.Thread):
    def __init__(self):
        super().__init__(daemon=True)
        self.true, self.changes = set(), 0

    def run(self):
        with contextlib.suppress(DaemonAbsent):
            for post in subscribe(wire.Subscribe(), Post):
                (self.true.add if post.change == "raised" else self.true.discard)(post.id)
                self.changes += 1


def kilobytes(folder):
    """Without the second copy that a file has while it is being saved."""
    files = (path for path in folder.rglob("*") if path.suffix != PARTIAL_SUFFIX and path.is_file())
    return sum(file.stat().st_size for file in files) // 1000


def test_every_event_settles_and_nothing_grows(room):
    random, readings = Random(7), []
    with Daemon("[history]\nkeep_summaries = true") as daemon, contextlib.ExitStack() as stack:
        kill_in_a_flood(daemon, random)
        pid, subscriber = daemon.process.pid, Subscriber()
        subscriber.start()
        bar = subprocess.Popen([*COMMAND, "bar", "--follow"], stdout=subprocess.DEVNULL)
        stack.enter_context(bar)
        stack.callback(bar.kill)
        for _ in range(ROUNDS):
            began = time.monotonic()
            flood(daemon, random, EVENTS // ROUNDS)
            rate = round(EVENTS // ROUNDS / (time.monotonic() - began))
            for session in range(SESSIONS):
                last = stop(f"Fixed bug {len(readings)}.") if session < LEFT_TO_SPEAK else prompt()
                for payload in (prompt(), last, claude("SessionEnd")):
                    daemon.send(in_session(payload, session))
            tell(wire.SetReadiness(70))
            history = daemon.settled(HISTORY_RECORDS)
            daemon.warm()
            eventually(lambda: usage(pid)["children"] == 0 and not subscriber.true)
            if IS_FULL_SIZE:  # Until it is idle, it holds on to memory that it has freed.
                time.sleep(IDLE_TICK_SECONDS + 10)
            disk = {
                "state_kb": kilobytes(paths.state_dir()),
                "cache_kb": kilobytes(paths.cache_dir()),
            }
            readings.append(usage(pid) | disk)
            print(readings[-1], f"{rate} events a second", Counter(r["outcome"] for r in history))
            assert daemon.status()["backlog"] == daemon.status()["waiting"] == 0

        daemon.hook(stop(session="afterwards"))
        eventually(lambda: daemon.history()[-1]["session"] == "afterwards")
        assert daemon.settled()[-1]["outcome"] == "spoken"
        assert subscriber.changes and subscriber.is_alive() and bar.poll() is None
    assert not list(paths.state_dir().rglob("*.damaged"))
    assert len(list(paths.state_dir().rglob(f"*{PARTIAL_SUFFIX}"))) <= 1  # The kill may leave one.
    first, last = readings[0], readings[-1]
    assert last["megabytes"] < first["megabytes"] + 8
    if IS_FULL_SIZE:
        memory = [reading["megabytes"] for reading in readings]
        assert max(memory) - min(memory) < 3
    assert last["descriptors"] <= first["descriptors"] + 2
    assert last["threads"] <= first["threads"] + 4  # trio keeps idle ones for ten seconds.
    assert last["state_kb"] < first["state_kb"] + 150
    assert last["cache_kb"] < first["cache_kb"] + 5000
