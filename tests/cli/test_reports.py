"""What `status` and `history` print, and what they say when there is no good reply."""

import contextlib
import fcntl
import socket
import threading
import unicodedata
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from support.daemon import Daemon
from support.home import run_cli
from thanos_voice.base import paths, system
from thanos_voice.cli import control, status
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, DaemonStuck, tell
from thanos_voice.ipc.reports import Delivery, Record

MERGED = "api, site, 日本語のプロジェクト, and 2 more. The work is done."


def bound_socket():
    paths.socket_path().parent.mkdir(exist_ok=True)
    server = socket.socket(socket.AF_UNIX)
    server.bind(str(paths.socket_path()))
    return server


@contextlib.contextmanager
def replying(result):
    def serve():
        with server.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(wire.frame(wire.ok(result)))

    with bound_socket() as server:
        server.listen()
        threading.Thread(target=serve, daemon=True).start()
        yield


def record(project, kind="done", **fate):
    now = datetime.now(UTC)
    return Record(time=now, host="claude-code", session=project, project=project, kind=kind, **fate)


RECORDS = [
    record("api", outcome="spoken", text=MERGED),
    record("site", outcome="spoken", text=MERGED),
    record("site", "permission", outcome="silent", reason="repeat"),
    record("日本語のプロジェクト", outcome="silent", reason="interrupted"),
    record("app", outcome="spoken", text=MERGED),
]


def width(text):
    return max(
        sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line)
        for line in text.splitlines()
    )


def test_history_shows_a_merged_line_once_no_repeats_and_no_false_done():
    with replying(RECORDS):
        _, merged, interrupted = run_cli("history").stdout.splitlines()
    assert "3 agents" in merged and MERGED in merged
    assert "stopped" in interrupted and "done" not in interrupted


def test_history_sets_the_other_outputs_apart_from_the_words():
    with replying(
        [record("api", outcome="spoken", text="Done.", outputs={"push": Delivery(True)})]
    ):
        assert run_cli("history").stdout.endswith("Done. [pushed]\n")


def test_history_as_json_keeps_every_record():
    with replying(RECORDS):
        assert run_cli("history", "--json").stdout.count('"kind": "done"') == 4


@pytest.mark.parametrize("columns", [40, 80, 100])
def test_history_fits_the_terminal_and_loses_no_word(columns):
    with replying(RECORDS):
        shown = run_cli("history", env={"COLUMNS": str(columns)}).stdout
    assert width(shown) <= columns and MERGED in " ".join(shown.split())


def test_status_fits_the_terminal_and_keeps_a_command_on_one_line():
    with Daemon() as daemon:
        shown = run_cli("status", env={"COLUMNS": "64"}).stdout
        assert width(shown) <= 64 and "`thanos-voice config set readiness.fallback 80`" in shown
        daemon.configure("[readiness]\nfallback = 400")
        assert width(run_cli("reload", env={"COLUMNS": "40"}).stderr) <= 40
        assert width(run_cli("status", env={"COLUMNS": "40"}).stdout) <= 40


def test_a_reply_of_an_unknown_shape_means_that_the_versions_differ():
    with replying([record("api", "a kind of the future")]):
        result = run_cli("history")
    assert result.returncode == 1 and "versions differ" in result.stderr


def test_on_a_mac_a_refusal_from_a_daemon_that_holds_its_lock_is_no_absence(monkeypatch):
    monkeypatch.setattr(system, "NAME", "darwin")
    with bound_socket(), open(f"{paths.socket_path()}.lock", "w") as lock:
        with pytest.raises(DaemonAbsent, match="not running"):
            tell(wire.Reload())
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(DaemonStuck, match="does not answer"):
            tell(wire.Reload())


@pytest.mark.parametrize("command", [status.status, control.reload])
def test_a_daemon_of_another_version_is_pointed_out(monkeypatch, command):
    with Daemon():
        assert "This command is version" not in CliRunner().invoke(command).output
        monkeypatch.setattr(status, "__version__", "9.0.0")
        assert "This command is version 9.0.0" in CliRunner().invoke(command).output
