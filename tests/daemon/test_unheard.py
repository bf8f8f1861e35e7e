"""News that nobody heard is said when it can be, with a real sound server and a real tmux."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.daemon import Daemon
from support.home import eventually, run_cli
from support.payloads import QUESTION, claude, prompt, stop
from thanos_voice.board import reasons
from thanos_voice.sound.errors import MUTED, NO_DEVICE, NO_VOLUME


def fates(daemon):
    return [(record["kind"], record["outcome"] == "spoken") for record in daemon.history()]


def is_said_after_all(daemon, room, kind):
    assert room.hear()
    eventually(lambda: fates(daemon)[-1] == (kind, True))
    return [fate for fate in fates(daemon) if fate[1]] == [(kind, True)]


def test_a_request_that_met_no_device_is_said_and_an_answered_one_is_not(room):
    room.stop()
    with Daemon() as daemon:
        try:
            daemon.send(stop(QUESTION, "answered"))
            daemon.send(claude("PermissionRequest"))
            assert "spoken" not in [record["outcome"] for record in daemon.settled(2)]
            daemon.send(prompt(project="answered"))
        finally:
            room.start()
        assert is_said_after_all(daemon, room, "permission")


def test_a_request_that_met_a_frozen_device_is_said(room):
    with Daemon() as daemon:
        with room.frozen():
            daemon.send(claude("PermissionRequest"))
            assert daemon.settled()[0]["outcome"] != "spoken"
        assert is_said_after_all(daemon, room, "permission")


@pytest.mark.parametrize(("command", "off", "on"), [("mute", "1", "0"), ("volume", "0%", "100%")])
def test_a_request_that_met_a_muted_output_is_said_once_that_ends(room, command, off, on):
    with Daemon() as daemon:
        room.pactl(f"set-sink-{command}", "room", off)
        daemon.send(claude("PermissionRequest"))
        assert daemon.settled()[0]["reason"] == "the sound output is muted"
        findings = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        sound = [finding for finding in findings if finding["name"] == "sound"]
        assert {finding["status"] for finding in sound} == {"warning"}
        assert "The sound output is muted" in str(sound)
        room.forget()
        room.pactl(f"set-sink-{command}", "room", on)
        assert is_said_after_all(daemon, room, "permission")


def test_a_request_that_met_a_volume_setting_of_0_is_said_once_that_is_raised(room):
    with Daemon() as daemon:
        run_cli("config", "set", "voice.volume", "0")
        daemon.send(claude("PermissionRequest"))
        assert daemon.settled()[0]["reason"] == "voice.volume is 0"
        for command in (["status"], ["say", "hello"]):
            result = run_cli(*command)
            assert "voice.volume is 0" in result.stdout + result.stderr
        room.forget()
        run_cli("config", "set", "voice.volume", "1")
        assert is_said_after_all(daemon, room, "permission")


@pytest.mark.parametrize("reason", [MUTED, NO_DEVICE, NO_VOLUME])
def test_read_claims_no_reading_that_cannot_be_heard(room, monkeypatch, reason):
    if reason == NO_DEVICE:
        monkeypatch.setenv("THANOS_VOICE_NO_SOUND", "1")
    with Daemon() as daemon:
        if reason == MUTED:
            room.pactl("set-sink-mute", "room", "1")
        if reason == NO_VOLUME:
            run_cli("config", "set", "voice.volume", "0")
        daemon.send(stop())
        daemon.settled()
        result = run_cli("read")
    assert result.returncode == 1 and f"Nothing was said: {reason}." in result.stderr


def test_a_dummy_output_is_no_device(room):
    dummy = room.pactl("load-module", "module-null-sink", "sink_name=auto_null").strip()
    room.pactl("set-default-sink", "auto_null")
    with Daemon() as daemon:
        daemon.send(claude("PermissionRequest"))
        assert daemon.settled()[0]["reason"] == "no sound device"
        room.pactl("unload-module", dummy)
        assert is_said_after_all(daemon, room, "permission")


def test_a_chosen_device_is_heard_beside_a_dummy_output(room):
    room.pactl("load-module", "module-null-sink", "sink_name=auto_null")
    room.pactl("set-default-sink", "auto_null")
    with Daemon():
        run_cli("config", "set", "voice.device", "room")
        assert run_cli("say", "Hello.").returncode == 0 and room.hear()


def test_a_line_during_which_the_last_device_goes_was_not_heard(room):
    with Daemon(), ThreadPoolExecutor() as pool:
        saying = pool.submit(run_cli, "say", "This line takes a good while to say. " * 3)
        eventually(lambda: room.began)
        time.sleep(1)  # Past the look at the start of the line.
        room.pactl("load-module", "module-null-sink", "sink_name=auto_null")
        room.pactl("set-default-sink", "auto_null")
        assert saying.result().returncode == 1 and "sound device" in saying.result().stderr


def test_doctor_tells_when_only_the_daemon_cannot_play(room, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("THANOS_VOICE_NO_SOUND", "1")
        with Daemon():
            report = run_cli("doctor", env={"THANOS_VOICE_NO_SOUND": ""}).stdout
    assert "but the daemon cannot: no sound device" in " ".join(report.split())


def test_a_question_in_the_pane_in_view_is_said_once_the_user_looks_away(room, tmux):
    behind = tmux.add("new-window", "-d")
    with Daemon("[announce]\nskip_focused_tmux_pane = true") as daemon, tmux.attached():
        tmux.comes_to_watch(tmux.pane)

        def is_skipped():
            daemon.send(prompt())
            daemon.send(stop(QUESTION), env={"TMUX": tmux.variable, "TMUX_PANE": tmux.pane})
            return daemon.settled()[-1]["reason"] == reasons.WATCHED

        eventually(is_skipped)  # On a busy machine a single look may run out of time.
        room.forget()
        tmux("select-window", "-t", behind)
        assert room.hear()
        eventually(lambda: fates(daemon)[-2:] == [("question", False), ("question", True)])
