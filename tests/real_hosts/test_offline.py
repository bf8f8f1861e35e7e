"""The process that runs each real host."""

import signal
import subprocess
import sys
from pathlib import Path

from real_hosts.agents import offline
from real_hosts.terminal import ENDING_SECONDS

CALLER = """
import http.client, os, sys
model = http.client.HTTPConnection(sys.argv[1].removeprefix("http://"))
model.request("GET", "/")
model.getresponse().read()
print(os.getpid(), flush=True)
sys.stdin.read()
"""


def takes_sigterm(task):
    status = dict(line.split(":", 1) for line in (task / "status").read_text().splitlines())
    return not int(status["SigBlk"], 16) >> (signal.SIGTERM - 1) & 1


def test_sigterm_reaches_only_the_thread_that_ends_the_host(home):
    argv = [*offline(home / "model.log"), sys.executable, "-c", CALLER, "MODEL_URL"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        host = Path(f"/proc/{int(process.stdout.readline())}")
        threads = {
            int(t.name): takes_sigterm(t) for t in Path(f"/proc/{process.pid}/task").iterdir()
        }
        assert threads.pop(process.pid) and takes_sigterm(host)
        assert list(threads.values()) == [False, False]  # The model's listener and its connection.
        process.terminate()
        assert process.wait(ENDING_SECONDS) == 1
        assert not host.exists()
