"""Many events from many sessions. `make soak` runs it at full size."""

import os
from collections import Counter
from random import Random

from support.daemon import Daemon
from support.home import eventually
from support.payloads import FAILED, QUESTION, claude, prompt, stop
from support.processes import usage
from thanos_voice import wire
from thanos_voice.decide.agenda import HISTORY_RECORDS
from thanos_voice.remote_control import tell

EVENTS = int(os.environ.get("SOAK_EVENTS", 4000))
SESSIONS = 200
ROUNDS = 4 if EVENTS > 10_000 else 2
PAYLOADS = [
    *[prompt(), stop(), claude("PreToolUse"), claude("PostToolUse")] * 3,
    stop(FAILED),
    stop(QUESTION),
    stop("A long reply. " * 2000),
    *map(claude, ["PermissionRequest", "PreToolUse.AskUserQuestion", "StopFailure.rate_limit"]),
    *map(claude, ["Interrupt", "SubagentStop", "Stop.background_shell", "SessionEnd"]),
]


def test_every_event_settles_and_nothing_grows(room):
    random, readings = Random(7), []
    with Daemon() as daemon:
        pid = daemon.process.pid
        for _ in range(ROUNDS):
            for number in range(EVENTS // ROUNDS):
                session = random.randrange(SESSIONS)
                where = {"session_id": str(session), "cwd": f"/home/dev/project-{session % 20}"}
                daemon.send(random.choice(PAYLOADS) | where)
                if number % 400 == 0:
                    tell(random.choice([wire.SetReadiness(s) for s in (50, 70, 90)]))
            for session in range(SESSIONS):
                daemon.send(claude("SessionEnd", session=str(session)))
            tell(wire.SetReadiness(70))
            history = daemon.settled(HISTORY_RECORDS)
            daemon.warm()
            eventually(lambda: usage(pid)["children"] == 0)
            readings.append(usage(pid))
            print(readings[-1], Counter(record["outcome"] for record in history))
            assert daemon.status()["backlog"] == daemon.status()["waiting"] == 0

        daemon.hook(stop(session="afterwards"))
        eventually(lambda: daemon.history()[-1]["session"] == "afterwards")
        assert daemon.settled()[-1]["outcome"] == "spoken"
    first, last = readings[0], readings[-1]
    assert last["megabytes"] < first["megabytes"] + 8
    assert last["descriptors"] <= first["descriptors"] + 2
    assert last["threads"] <= first["threads"] + 4  # trio keeps idle ones for ten seconds.
