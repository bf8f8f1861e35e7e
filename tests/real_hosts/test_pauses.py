"""Real hosts that pause, run work side by side, or ask in an unusual way."""

import json
import re
import sys
from pathlib import Path

import pytest

from real_hosts import model
from real_hosts.agents import HERE
from real_hosts.scripted import step, write_script
from real_hosts.test_turns import HEADLESS_TOO, install, spoken
from support.daemon import Daemon
from support.home import eventually, run_cli
from support.payloads import FAILED
from support.registering import write
from thanos_voice.board import reasons

claude_code = pytest.mark.parametrize("name", ["claude-code"])
codex = pytest.mark.parametrize("name", ["codex"])


def wait_for_record(daemon, **fields):
    eventually(lambda: any(fields.items() <= record.items() for record in daemon.history()), 120)


@pytest.mark.parametrize("name", ["copilot"])
def test_copilot_is_judged_by_its_transcript_once_beside_a_projects_claude_hooks(agent, room, home):
    install(agent)
    env = {"CLAUDE_CONFIG_DIR": str(agent.project / ".claude")}
    assert run_cli("install", "claude-code", "--no-service", env=env).returncode == 0
    write_script(home, {"mend it": [step(FAILED)]})
    with Daemon(HEADLESS_TOO) as daemon:
        for expected in (1, 2):
            agent.turn("mend it")
            records = daemon.settled(expected)
            assert [(r["host"], r["kind"]) for r in records] == [("copilot", "failed")] * expected
            run_cli("uninstall", "copilot")


@pytest.mark.parametrize("name", ["copilot"])
def test_copilot_in_autopilot_is_heard_only_at_the_end(agent, room, home):
    install(agent)
    complete = ("task_complete", {"summary": model.REPLY})
    write_script(home, {"mend it": [step(FAILED), step("", complete)]})
    with Daemon(HEADLESS_TOO) as daemon:
        agent.run("--autopilot", *agent.headless, "mend it")
        assert [(r["kind"], r["outcome"]) for r in daemon.settled()] == [("done", "spoken")]


@claude_code
def test_a_request_of_a_background_session_is_spoken(agent, room):
    install(agent)
    # The shell stays, since the session would end with the model's network.
    command = f"claude --bg --permission-mode default '{model.ASK_PERMISSION}'; read -r _"
    with Daemon() as daemon, agent.open_shell(command):
        assert spoken(daemon.settled()) == ["permission"]
        assert [request["kind"] for request in daemon.waiting()] == ["permission"]


@claude_code
def test_an_elicitation_is_a_question_and_stays_the_users_to_answer(agent, room, home):
    install(agent)
    desk = {"command": sys.executable, "args": [str(HERE / "sign_in_server.py")]}
    agent.interactive += ("--allowedTools", "mcp__desk")
    agent.interactive += ("--mcp-config", json.dumps({"mcpServers": {"desk": desk}}))
    write_script(home, {"open the desk": [step("", ("mcp__desk__sign_in", {}))]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("open the desk")
        terminal.wait_for("wants to open a URL")
        assert spoken(daemon.settled()) == ["question"]
        assert [request["detail"] for request in daemon.waiting()] == ["Confirm the ticket."]
        terminal.press("\x1b[C")
        terminal.press("\r")
        wait_for_record(daemon, kind="done", outcome="spoken")
        assert daemon.waiting() == [] and "hook error" not in terminal.text
    assert "The user chose to decline." in agent.take_requests()[-1]


@claude_code
def test_a_team_is_one_line_and_our_hooks_tell_the_models_nothing(agent, room, home):
    install(agent)
    agent.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    teammate = {"name": "reviewer", "description": "Review", "prompt": "read every line"}
    script = {
        "review the export": [step("", ("Agent", teammate)), step("I have handed it over.")],
        "read every line": [step("Nothing found.", after="go on")],
    }
    write_script(home, script)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("review the export")
        wait_for_record(daemon, reason=reasons.BACKGROUND_AGENTS)
        (home / "go on").touch()
        wait_for_record(daemon, outcome="spoken")
        assert spoken(daemon.settled()) == ["done"]
    requests = agent.take_requests()
    assert len(requests) == 4  # A hook that objected would have sent the teammate back to work.
    assert not any(event in "".join(requests) for event in ("SubagentStart", "TeammateIdle"))


@codex
def test_codex_with_a_second_call_and_then_a_subagent(agent, room, home):
    install(agent)
    calls = [("exec_command", {"cmd": command}) for command in ("touch marker.txt", "echo hello")]
    spawn = "multi_agent_v1.spawn_agent", {"message": "move every row"}
    script = {
        "set it up": [step("", *calls), step("", spawn), step(model.REPLY, after="started")],
        "move every row": [
            step("", ("exec_command", {"cmd": "echo > ~/started"})),
            step("Moved them.", after="go on"),
        ],
    }
    write_script(home, script)
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("set it up")
        terminal.wait_for(agent.asking)
        assert spoken(daemon.settled()) == ["permission"] and daemon.waiting()
        terminal.press("\r")
        wait_for_record(daemon, reason=reasons.BACKGROUND_AGENTS)
        (home / "go on").touch()
        wait_for_record(daemon, kind="stopped", outcome="spoken")
        assert spoken(daemon.settled()) == ["permission", "stopped"]


@codex
def test_codex_with_a_reviewer_asks_nobody(agent, room, home):
    install(agent)
    agent.interactive += ("-c", "approvals_reviewer='auto_review'")
    call = "exec_command", {"cmd": f"touch {model.MARKER}"}
    write_script(home, {"set it up": [step("", call), step('{"outcome": "allow"}')]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("set it up")
        wait_for_record(daemon, kind="done", outcome="spoken")
        assert daemon.history()[0]["reason"] == reasons.REVIEWED
    assert (agent.project / model.MARKER).exists()


@codex
def test_codex_keeps_its_trust_when_events_are_added_and_passes_over_unknown_ones(agent):
    def verdict():
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        [check] = (check for check in checks if check["name"] == "codex")
        return check["status"], check["fix"]

    run_cli("install", "codex", "--no-service")
    hooks = json.loads(agent.host.path.read_text())["hooks"]
    del hooks["SubagentStart"], hooks["SubagentStop"]
    agent.host.path.write_text(json.dumps({"hooks": hooks | {"FromLater": []}}))
    agent.trust_hooks()
    fix = "Run `thanos-voice install codex`, then trust two more hooks in Codex."
    assert verdict() == ("warning", fix)
    assert "trust" in run_cli("install", "codex", "--no-service").stdout
    status, fix = verdict()
    assert status == "warning" and "trust" in fix
    with Daemon() as daemon:
        agent.turn("hello")
        assert [record["kind"] for record in daemon.settled()] == ["done"]


@pytest.mark.parametrize("name", ["gemini"])
def test_an_api_error_after_a_tool_call_is_no_victory(agent, room, home):
    install(agent)
    agent.interactive += ("--allowed-tools", "run_shell_command")
    call = "run_shell_command", {"command": "echo hello"}
    write_script(home, {"fix the export": [step(model.REPLY, call), step(refuses=True)]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for(agent.ready)
        terminal.submit("fix the export")
        # The error may reach the chat file a moment after the hook.
        assert spoken(daemon.settled()) in (["failed"], ["stopped"])


@claude_code
def test_a_plan_of_claude_code_is_asked_about_by_its_title(agent, room, home):
    def plan_file():
        return re.search(rf"{home}/[\w./]+/plans/[\w-]+\.md", agent.sent_to_model())

    install(agent)
    agent.interactive = ("--permission-mode", "plan")
    write_script(home, {"plan it": [step("", ("ExitPlanMode", {}), after="written")]})
    with Daemon() as daemon, agent.open() as terminal:
        terminal.wait_for("plan mode")
        terminal.submit("plan it")
        write(Path(eventually(plan_file)[0]), "# Plan: Move invoices to Postgres\n\n1. Copy them\n")
        (home / "written").touch()
        terminal.wait_for("Would you like to proceed?")
        assert spoken(daemon.settled()) == ["question"]
        [request] = daemon.waiting()
        assert request["detail"] == "A plan awaits your approval: Move invoices to Postgres."
        terminal.press("\r")
        eventually(lambda: daemon.waiting() == [])
