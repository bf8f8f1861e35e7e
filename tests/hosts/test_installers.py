"""What is registered with each host, and what the user is told."""

import json
import shutil

import pytest

from support.home import require, run_cli
from support.registering import install, uninstall, write
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing import command
from thanos_voice.setup.install import warn_of_similar_tools

CLAUDE, OPENCODE, CODEX, GEMINI, COPILOT, CURSOR, PI, QWEN = INSTALLERS.values()
IN_EVERY_CLAUDE = {
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Notification"),
    *("Stop", "SubagentStop", "PreCompact", "SessionEnd"),
}
IN_2_1 = "SubagentStart PermissionRequest PostToolUseFailure"
IN_2_1_78 = f"{IN_2_1} TeammateIdle Elicitation ElicitationResult StopFailure"


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    """The whole PATH, so that hosts on the developer's machine are neither found nor run."""
    folder = home / "bin"
    folder.mkdir()
    if node := shutil.which("node"):
        (folder / "node").symlink_to(node)
    monkeypatch.setenv("PATH", str(folder))
    return folder


def put_on_path(programs, name, script):
    write(programs / name, f"#!/bin/sh\n{script}\n")
    (programs / name).chmod(0o700)


def table(host):
    return json.loads(host.path.read_text())["hooks"]


@pytest.mark.parametrize(
    ("name", "variable", "default", "moved"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude/settings.json", "settings.json"),
        ("codex", "CODEX_HOME", ".codex/hooks.json", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", ".copilot/hooks/thanos-voice.json", "hooks/thanos-voice.json"),
        ("qwen", "QWEN_HOME", ".qwen/settings.json", "settings.json"),
        (
            "pi",
            "PI_CODING_AGENT_DIR",
            ".pi/agent/extensions/thanos-voice.js",
            "extensions/thanos-voice.js",
        ),
        (
            "opencode",
            "XDG_CONFIG_HOME",
            ".config/opencode/plugins/thanos-voice.js",
            "opencode/plugins/thanos-voice.js",
        ),
    ],
)
def test_where_it_registers(name, variable, default, moved, home, monkeypatch):
    host = INSTALLERS[name]
    monkeypatch.setenv(variable, "")
    assert [change.path for change in host.plan_install()] == [home / default]
    monkeypatch.setenv(variable, str(home / "Zoë's place"))
    install(host)
    assert (home / "Zoë's place" / moved).is_file()


@pytest.mark.parametrize("host", INSTALLERS.values(), ids=INSTALLERS)
def test_found_by_program_or_folder(host, programs):
    assert not host.is_found()
    put_on_path(programs, host.program, "")
    assert host.is_found()
    (programs / host.program).unlink()
    host.folder.mkdir(parents=True)
    assert host.is_found()


def test_install_touches_only_the_hosts_that_are_here(programs, home):
    put_on_path(programs, "copilot", "echo copilot version: v1.34.1")  # That of AWS.
    put_on_path(programs, "pi", "echo 'pi (CLN 1.3.6)'")
    put_on_path(programs, "cursor-agent", "")
    (home / ".pi").mkdir()
    assert run_cli("install", "--no-service").returncode == 0
    assert [name for name, host in INSTALLERS.items() if host.folder.exists()] == ["cursor"]


@pytest.mark.parametrize(
    ("script", "newer"),
    [
        ("exit 1", ""),
        ("echo what", ""),
        ("echo '2.0.42 (Claude Code)'", ""),
        ("echo '2.0.44 (Claude Code)'", "SubagentStart"),
        ("echo '2.0.45 (Claude Code)'", "SubagentStart PermissionRequest"),
        ("echo 'Now using node v22.1.0'; echo 2.0.56", IN_2_1),
        ("echo 2.1.75", f"{IN_2_1} TeammateIdle"),
        ("echo '2.1.332 (Claude Code)'", IN_2_1_78),
        ("echo 2.1.337", f"{IN_2_1_78} Interrupt"),
    ],
)
def test_claude_code_gets_only_events_that_it_knows(script, newer, programs):
    put_on_path(programs, "claude", script)
    install(CLAUDE)
    assert set(table(CLAUDE)) == IN_EVERY_CLAUDE | set(newer.split())


def test_hooks_without_the_optional_events_pass_with_a_warning(programs):
    put_on_path(programs, "claude", "echo 2.1.358")
    install(CLAUDE)
    assert CLAUDE.warnings() == []
    hooks = table(CLAUDE)
    for event in ("Elicitation", "ElicitationResult", "SubagentStart", "TeammateIdle"):
        del hooks[event]
    write(CLAUDE.path, json.dumps({"hooks": hooks}))
    CLAUDE.check()
    [warning] = CLAUDE.warnings()
    assert "TeammateIdle" in warning.problem and "install claude-code" in warning.fix


def test_only_the_hooks_of_tool_calls_run_in_the_background(programs):
    put_on_path(programs, "claude", "echo 3.0.0")
    install(CLAUDE)
    entries = {event: groups[0]["hooks"][0] for event, groups in table(CLAUDE).items()}
    background = {event for event, entry in entries.items() if entry.get("async")}
    assert background == {"PreToolUse", "PostToolUse", "PostToolUseFailure"}
    assert {entry["_source"] for entry in entries.values()} == {"thanos-voice"}


def test_a_first_install_without_the_program_tells_what_is_missing(programs):
    install(CLAUDE)
    assert "only the events that every version knows" in CLAUDE.notes()[0]


def test_a_plugin_that_nothing_can_run_is_not_said_to_deliver(programs):
    (programs / "node").unlink(missing_ok=True)
    install(pi := INSTALLERS["pi"])
    pi.check()
    assert "deliver" not in pi.verdict()


def test_a_downgrade_removes_newer_events_but_a_missing_program_does_not(programs):
    put_on_path(programs, "claude", "echo 2.1.358")
    install(CLAUDE)
    assert CLAUDE.notes() == []
    (programs / "claude").unlink()
    assert CLAUDE.plan_install() == [] and CLAUDE.notes() == []
    put_on_path(programs, "claude", "echo 2.0.0")
    with pytest.raises(UserError, match="out of date"):
        CLAUDE.check()
    install(CLAUDE)
    assert set(table(CLAUDE)) == IN_EVERY_CLAUDE


def _stop_hook(line):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": line}]}]}}


@pytest.mark.parametrize(
    ("content", "enabled"),
    [
        ({"enabledPlugins": {"cc-hooks-plugin@cc-hooks-plugin": True}}, True),
        ({"enabledPlugins": {"cc-hooks-plugin@cc-hooks-plugin": False}}, False),
        (_stop_hook("uv run ~/src/cc-hooks/hooks.py --announce"), True),
        (_stop_hook("python3 ~/hooks.py"), False),
    ],
)
def test_notices_cc_hooks(content, enabled):
    write(CLAUDE.path, json.dumps(content))
    install(CLAUDE)
    assert CLAUDE.has_cc_hooks() == enabled


@pytest.mark.parametrize(("script", "warnings"), [("peon-ping/peon.sh", 1), ("mine.sh", 0)])
def test_warns_of_peon_ping(script, warnings):
    write(CLAUDE.path, json.dumps(_stop_hook(f"/home/dev/.claude/hooks/{script}")))
    install(CLAUDE)
    assert len(list(warn_of_similar_tools(CLAUDE))) == warnings


def test_gemini_reports_only_manual_compression():
    install(GEMINI)
    matchers = {event: groups[0].get("matcher") for event, groups in table(GEMINI).items()}
    assert {event: m for event, m in matchers.items() if m} == {"PreCompress": "manual"}


@pytest.mark.parametrize(
    ("host", "file", "text", "message"),
    [
        (CLAUDE, "settings.json", '{"disableAllHooks": true}', "switched off"),
        (GEMINI, "settings.json", '{"hooksConfig": {"enabled": false}}', "switched off"),
        (GEMINI, "settings.json", '{"hooksConfig": {"disabled": ["thanos-voice"]}}', "enable"),
        (GEMINI, "settings.json", "\ufeff{}", "byte order mark"),
        (QWEN, "settings.json", '{"disableAllHooks": true}', "switched off"),
        (QWEN, "settings.json", '{"hooks": {"disabled": ["thanos-voice"]}}', "hooks.disabled"),
        (COPILOT, "settings.json", '// Mine\n{"disableAllHooks": true}', "switched off"),
        (CURSOR, "hooks.json", '{"hooks": {"stop": [{"command": "a"}]}}', '"version": 1'),
        (CODEX, "hooks.json", "\ufeff{}", "byte order mark"),
        (CODEX, "config.toml", "[features]\nhooks = false", "switched off"),
        (CODEX, "config.toml", "[features", "is not valid"),
        (CODEX, "config.toml", "hooks = 1", "until you trust them"),
    ],
)
def test_says_why_the_host_would_not_run_the_hooks(host, file, text, message):
    write(host.folder / file, text)
    install(host)
    assert any(message in note for note in host.notes())
    with pytest.raises(UserError, match=message):
        host.check()


def test_a_qwen_hook_that_is_switched_off_in_its_entry_is_named():
    install(QWEN)
    hooks = table(QWEN)
    hooks["Stop"][0]["hooks"][0]["enabled"] = False
    write(QWEN.path, json.dumps({"hooks": hooks}))
    assert any("for Stop is switched off" in note for note in QWEN.notes())


def test_no_qwen_hook_makes_a_session_wait_for_a_checkout():
    install(QWEN)
    entries = [group["hooks"][0] for groups in table(QWEN).values() for group in groups]
    assert {entry["requiresCheckout"] for entry in entries} == {False}


def test_warns_when_uninstalling_moves_a_codex_hook():
    write(CODEX.path, json.dumps(_stop_hook("earlier")))
    install(CODEX)
    assert CODEX.plan_uninstall()[0].warning == ""
    hooks = table(CODEX)
    hooks["Stop"] += _stop_hook("later")["hooks"]["Stop"]
    write(CODEX.path, json.dumps({"hooks": hooks}))
    assert "trust them again" in CODEX.plan_uninstall()[0].warning


@pytest.mark.parametrize(
    "host", [CLAUDE, OPENCODE, GEMINI, COPILOT, CURSOR, PI, QWEN], ids=lambda host: host.name
)
def test_check_passes_only_once_installed_and_switched_on(host, monkeypatch):
    with pytest.raises(UserError, match=f"thanos-voice install {host.name}"):
        host.check()
    install(host)
    host.check()
    monkeypatch.setenv("TOOLKIT_HOOK_PROFILE", "minimal")
    with pytest.raises(UserError, match="TOOLKIT_HOOK_PROFILE"):
        host.check()


def test_check_runs_the_registered_command():
    install(CLAUDE)
    moved = CLAUDE.path.read_text().replace(str(command.script()), "/gone/thanos-voice/hook.py")
    write(CLAUDE.path, moved)
    with pytest.raises(UserError, match="delivers nothing"):
        CLAUDE.check()


def test_check_runs_the_plugin(programs):
    require("node")
    install(OPENCODE)
    OPENCODE.check()
    (programs / "node").unlink()
    put_on_path(programs, "opencode", "exit 0")
    with pytest.raises(UserError, match="delivers nothing"):
        OPENCODE.check()


def test_check_runs_the_extension_and_knows_a_pi_that_is_too_old(programs):
    require("node")
    install(PI)
    put_on_path(programs, "pi", "echo 0.84.4")
    PI.check()
    put_on_path(programs, "pi", "echo 0.74.2")
    with pytest.raises(UserError, match="too old"):
        PI.check()
    (programs / "pi").unlink()
    (programs / "node").unlink()
    put_on_path(programs, "node", "exit 0")
    with pytest.raises(UserError, match="delivers nothing"):
        PI.check()


def test_nothing_is_registered_that_could_void_cursors_file_or_deny_a_call():
    install(CURSOR)
    assert "//" not in CURSOR.path.read_text()  # Cursor takes it for a comment, even in a string.
    assert not {"preToolUse", "subagentStart", "beforeShellExecution"} & set(table(CURSOR))
    assert {key for [entry] in table(CURSOR).values() for key in entry} == {"command", "timeout"}


def test_an_old_plugin_is_replaced_and_its_neighbours_stay():
    neighbour = OPENCODE.path.with_name("thanos-voice-extra.js")
    write(neighbour, "// mine")
    install(OPENCODE)
    plugin = OPENCODE.path.read_text()
    write(OPENCODE.path, plugin.splitlines()[0])
    with pytest.raises(UserError, match="out of date"):
        OPENCODE.check()
    install(OPENCODE)
    assert OPENCODE.path.read_text() == plugin
    uninstall(OPENCODE)
    assert list(neighbour.parent.iterdir()) == [neighbour]


def test_a_foreign_plugin_with_our_name_is_left_alone():
    write(OPENCODE.path, "// mine")
    with pytest.raises(UserError, match="left untouched"):
        OPENCODE.plan_install()
    assert OPENCODE.plan_uninstall() == []


def test_claude_code_is_asked_for_its_version_once(programs, home):
    put_on_path(programs, "claude", f"echo asked >> {home}/log; echo 2.1.358")
    assert run_cli("install", "claude-code", "--no-service").returncode == 0
    assert (home / "log").read_text() == "asked\n"
