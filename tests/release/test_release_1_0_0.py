"""Today's code opens and serves all that release 1.0.0 left."""

import json
import os
import plistlib
import re
import shlex
import shutil
import socket
import subprocess

import click
import msgspec
import pytest

from support.daemon import Daemon
from support.elevenlabs import ElevenLabs
from support.home import eventually, require, run_cli, run_fed, write_settings
from support.oura import Oura
from support.payloads import claude, recorded, stop
from support.release import RELEASE, llm_key_for, restore_home
from thanos_voice.cli.group import cli
from thanos_voice_client import get_thanos_completion_message

LINE = "Order up, chef."
HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


@pytest.fixture
def elevenlabs(home):
    with ElevenLabs() as service:
        restore_home(home, service.url)
        yield service


@pytest.fixture
def daemon(elevenlabs):
    with Daemon(None) as daemon:
        yield daemon


def printed(*arguments, stdin=""):
    return json.loads(run_cli(*arguments, "--json", stdin=stdin).stdout)


def assert_has_shape(new, old, path="."):
    """Every field of `old` is still there, with the same type where both have a value."""
    if old is None or new is None:
        return
    assert type(new) is type(old) or {type(new), type(old)} == {int, float}, path
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), path
        for name in old:
            assert_has_shape(new[name], old[name], f"{path}{name}.")
    elif isinstance(old, list) and old and new:
        assert_has_shape(new[0], old[0], path)


def run_hook(command, payload):
    finished = run_fed(
        ["/bin/sh", "-c", command], json.dumps(payload).encode(), capture_output=True
    )
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, b"", b"")


def test_the_state_opens_whole(daemon, home):
    status = printed("status")
    assert status["muted"] and status["voice"]["pack"] == "chef"
    assert (status["readiness"]["score"], status["readiness"]["source"]) == (64, "manual")
    assert status["spending"]["llm_calls"]["used"] == 7
    assert status["spending"]["elevenlabs_characters"]["used"] >= 273
    assert re.search(rf"2.*{LINE}|{LINE}.*2", run_cli("taste").stdout)
    state = home / ".local/state/thanos-voice"
    assert not [*state.glob("*.damaged"), *state.glob("*.json.v*")]


def test_the_score_opens_while_its_source_is_down(elevenlabs, home):
    write_settings('[readiness]\nsource = "command"\ncommand = ["false"]\n')
    with Daemon(None):
        score = printed("readiness", "--clear")
    assert (score["score"], score["source"]) == (68, "command")


def test_the_oura_sign_in_is_still_used(elevenlabs):
    with Oura(score=81) as oura:
        oura.access_tokens.add("access-of-the-first-release")
        write_settings(oura.settings)
        with Daemon(None):
            run_cli("readiness", "--refresh")
            score = printed("readiness", "--clear")
    assert (score["score"], score["source"]) == (81, "oura")


def test_the_llm_key_still_goes_only_to_the_host_where_it_was_checked(elevenlabs):
    assert llm_key_for("https://llm.example/v1") == "key-of-the-first-release"
    assert llm_key_for("https://other.example/v1") == ""


def test_a_clip_that_was_paid_for_is_played_and_not_bought_again(room, elevenlabs):
    with Daemon(None) as daemon:
        run_cli("unmute")
        daemon.warm()
        daemon.send(stop())
        [record] = daemon.settled()
    assert (record["outcome"], record["text"]) == ("spoken", LINE)
    assert room.hear() and LINE not in elevenlabs.texts


@pytest.mark.parametrize(
    ("language", "line"), [("fr", "C'est prêt, chef."), ("de", "Bestellung fertig, Chef.")]
)
def test_the_translations_of_a_pack_and_of_the_cache_are_used(daemon, language, line):
    run_cli("unmute")
    preview = run_cli(
        *("preview", "claude-code", "--json"),
        stdin=json.dumps(stop()),
        env={"CC_TTS_LANGUAGE": language},
    )
    assert json.loads(preview.stdout)["text"] == line


def test_every_documented_setting_is_accepted(daemon):
    write_settings((RELEASE / "every-setting.toml").read_text())
    reloaded = run_cli("reload")
    assert reloaded.returncode == 0, reloaded.stderr


@pytest.mark.parametrize("host", HOOK_FILES)
def test_a_registered_hook_delivers_with_no_new_install(daemon, home, host):
    event = "AfterAgent" if host == "gemini" else "Stop"
    [group] = json.loads((home / HOOK_FILES[host]).read_text())["hooks"][event]
    run_hook(group["hooks"][0]["command"], recorded(host, event, "acme-api"))
    [record] = daemon.settled()
    assert (record["host"], record["project"], record["reason"]) == (host, "billing", "muted")


def test_a_hook_that_was_copied_to_another_machine_delivers(daemon, home):
    require("python3")
    shutil.copy(RELEASE / "remote/hook.py.txt", home / ".thanos-voice/hook.py")
    run_hook((RELEASE / "remote/command.txt").read_text(), stop())
    assert [record["kind"] for record in daemon.settled()] == ["done"]


def test_the_installed_opencode_plugin_delivers(daemon, home):
    require("node")
    shutil.copy(home / ".config/opencode/plugins/thanos-voice.js", home / "plugin.mjs")
    program = """
        import { ThanosVoice } from "./plugin.mjs"
        const hooks = await ThanosVoice({ directory: "/srv/shop" })
        await hooks["chat.message"]({ sessionID: "s" }, { parts: [{ type: "text", text: "Go" }] })
        await hooks["experimental.text.complete"]({ sessionID: "s" }, { text: "I fixed the bug." })
        await hooks.event({ event: { type: "session.idle", properties: { sessionID: "s" } } })
        await hooks.dispose()
    """
    subprocess.run(["node", "--input-type=module", "-e", program], cwd=home, check=True)
    assert [(r["host"], r["kind"]) for r in daemon.settled()] == [("opencode", "done")]


def test_doctor_accepts_the_registered_hooks(daemon):
    checks = {check["name"]: check["status"] for check in printed("doctor")["checks"]}
    assert "failed" not in [checks[host] for host in ("claude-code", "gemini", "opencode")]


def test_uninstall_restores_what_install_found(elevenlabs, home):
    assert run_cli("uninstall", *HOOK_FILES, "opencode").returncode == 0
    assert (
        home / ".claude/settings.json"
    ).read_text() == '{\n  "model": "opus",\n  "hooks": {}\n}\n'
    assert not any((home / left).exists() for left in (".codex", ".gemini", ".config/opencode"))


def systemd_job(home):
    unit = (home / ".config/systemd/user/thanos-voice.service").read_text()
    argv = shlex.split(re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)[1])
    return argv, dict(re.findall(r"^Environment=(\w+)=(.*)", unit, re.MULTILINE))


def launchd_job(home):
    job = plistlib.loads((home / "Library/LaunchAgents/local.thanos-voice.plist").read_bytes())
    return job["ProgramArguments"], job["EnvironmentVariables"]


@pytest.mark.parametrize("job", [systemd_job, launchd_job])
def test_a_registered_service_starts_with_no_new_install(elevenlabs, home, job):
    argv, variables = job(home)
    with subprocess.Popen(argv, env={**os.environ, **variables}) as service:
        try:
            eventually(lambda: service.poll() is not None or run_cli("status").returncode == 0)
            assert printed("status")["pid"] == service.pid
        finally:
            service.terminate()
    assert service.returncode == 0


def test_every_frame_gets_a_reply_of_the_same_shape(room, daemon, home):
    for row in json.loads((RELEASE / "frames.json").read_text()):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(home / ".thanos-voice/daemon.sock"))
            connection.sendall(bytes.fromhex(row["request"]))
            reply = connection.makefile("rb").read()
        assert int.from_bytes(reply[:4], "big") == len(reply) - 4
        new, old = (msgspec.msgpack.decode(r[4:]) for r in (reply, bytes.fromhex(row["reply"])))
        assert new[0] == old[0] and (new[1] is None) == (old[1] is None), (row["name"], new)
        assert_has_shape(new[1], old[1], row["name"])


def test_every_json_field_is_still_printed(daemon):
    run_cli("unmute")
    daemon.send(claude("PermissionRequest"))
    daemon.settled()
    for file in (RELEASE / "json").iterdir():
        arguments = ("preview", "claude-code") if file.stem == "preview" else (file.stem,)
        new = printed(*arguments, stdin=json.dumps(stop()))
        assert new, file.stem
        assert_has_shape(new, json.loads(file.read_text()), file.stem)


def test_every_command_and_flag_is_still_there():
    for path, flags in json.loads((RELEASE / "commands.json").read_text()).items():
        command = cli
        for name in path.split():
            command = command.get_command(click.Context(command), name)
        assert set(flags) <= {flag for option in command.params for flag in option.opts}, path


def test_the_client_package_gets_a_template(daemon):
    assert eventually(lambda: get_thanos_completion_message("Fix it", "I fixed it.", "s")) == LINE
