import json
import os
import subprocess

from support.daemon import Daemon
from support.home import COMMAND, eventually, run_cli
from support.ntfy import Ntfy
from support.payloads import prompt


def agents():
    listed = json.loads(run_cli("agents", "--json").stdout)
    return [(agent["name"], agent["state"], agent["summary"]) for agent in listed]


def test_with_no_daemon_it_exits_0_in_silence():
    done = run_cli("notify", "--kind", "failed", "It broke")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_kind_is_taken_as_stated_and_the_same_news_is_told_each_time(room, home, monkeypatch):
    (home / "shop").mkdir()
    monkeypatch.chdir(home / "shop")
    with Daemon() as daemon:
        for count in (1, 2):
            done = run_cli("notify", "--kind", "FAILED", "All", "tests", "pass")
            assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
            record = daemon.settled(count)[-1]
            assert (record["host"], record["kind"], record["outcome"]) == (
                "notify",
                "failed",
                "spoken",
            )
            assert record["text"].startswith("shop. ") and "failed" in record["text"]
        assert agents() == [("shop", "failed", "All tests pass")]


def test_a_name_has_one_piece_of_news_and_leaves_the_board_with_it():
    with Daemon():
        run_cli("notify", "--name", "backup", "--kind", "question", "Overwrite it?")
        run_cli("notify", "--name", "deploy", "Live. The password is Tr0ub4dor&3\x1b[31m")
        assert agents()[0] == ("backup", "question", "Overwrite it?")
        assert agents()[1][2].startswith("Live.") and "Tr0ub" not in agents()[1][2]
        run_cli("notify", "--name", "backup")
        assert sorted(agent[:2] for agent in agents()) == [("backup", "done"), ("deploy", "done")]
        run_cli("dismiss", "--all")
        assert agents() == []


def test_an_error_deep_in_a_long_log_is_told():
    progress = "Copied a folder to the cold store.\n" * 1500
    log = f"Backup ran.\n{progress}Error: the disk is full\n{progress}"
    with Daemon():
        run_cli("notify", "--name", "backup", log)
        [(_, _, summary)] = agents()
    assert summary.endswith("There was an error.")


def test_from_75_up_its_text_is_said(room):
    with Daemon() as daemon:
        run_cli("readiness", 80)
        run_cli("notify", "--name", "deploy", "Staging is live")
        assert daemon.settled()[0]["text"] == "deploy. Staging is live"


def test_it_reaches_the_phone_after_the_script_has_ended_unless_it_is_muted():
    with Ntfy() as ntfy, Daemon(ntfy.settings() + '[projects]\nmuted = ["diary"]') as daemon:
        script = 'false || "$@" notify --kind failed --name $NAME'
        for name in ("diary", "deploy"):
            subprocess.run(
                ["sh", "-c", script, "sh", *COMMAND], env={**os.environ, "NAME": name}, check=True
            )
        assert eventually(ntfy.sent) == [("deploy", "The work has failed")]
        assert daemon.history()[0]["reason"] == "project muted"


def test_an_agent_keeps_its_name_beside_a_script_of_its_project(home, monkeypatch):
    (home / "shop").mkdir()
    monkeypatch.chdir(home / "shop")
    with Daemon() as daemon:
        daemon.send(prompt(cwd=str(home / "shop")))
        run_cli("notify", "--kind", "failed")
        assert [agent[:2] for agent in agents()] == [("shop script", "failed"), ("shop", "working")]
        run_cli("dismiss", "script")
        assert [agent[0] for agent in agents()] == ["shop"]
