import contextlib
import os
import sys

import pytest
import trio

from support.home import eventually, require
from thanos_voice.presence.calls import CallWatcher
from thanos_voice.settings.announce import QuietSettings
from thanos_voice.settings.schema import Settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="macOS asks CoreAudio instead")


def settings(**quiet):
    return Settings(quiet=QuietSettings(**quiet))


async def until(check):
    await trio.to_thread.run_sync(eventually, check)


@pytest.fixture
def changes():
    return []


@pytest.fixture
async def watcher(room, nursery, changes):
    watcher = CallWatcher(settings(), lambda: changes.append(watcher.in_call))
    nursery.start_soon(watcher.run)
    return watcher


def recorders():
    from thanos_voice.presence.pulse import PulseMicrophones  # It needs libpulse.

    with contextlib.closing(PulseMicrophones()) as microphones:
        return [recorder.name for recorder in microphones.recorders()]


async def test_the_start_and_end_of_a_call_are_noticed(room, watcher, changes):
    await until(lambda: 'name = "thanos-voice"' in room.pactl("list", "clients"))
    assert not watcher.in_call  # The room records a monitor all the time.
    with room.call("Zoom \x1b[31mMeeting"):
        await until(lambda: watcher.in_call)
        assert watcher.recorder == "Zoom Meeting"
    await until(lambda: not watcher.in_call)
    assert (changes, watcher.recorder, watcher.notices()) == ([True, False], "", [])


async def test_a_server_that_has_returned_is_asked_before_anything_is_said(
    room, nursery, monkeypatch
):
    monkeypatch.setattr("thanos_voice.presence.calls.FIRST_RETRY_SECONDS", 600)
    monkeypatch.setattr("thanos_voice.presence.calls.LOOK_SECONDS", 30)
    room.stop()
    watcher = CallWatcher(settings(), lambda: None)
    nursery.start_soon(watcher.run)
    await until(watcher.notices)
    room.start()
    with room.call("Zoom"):
        await watcher.reconnect()
        assert watcher.in_call


async def test_a_call_lasts_until_the_last_recorder_leaves(room, watcher, changes):
    with room.call("Zoom") as zoom:
        await until(lambda: watcher.in_call)
        with room.call("Firefox"):
            zoom.kill()
            await until(lambda: watcher.recorder == "Firefox")
            await trio.sleep(1)
            assert changes == [True]


@pytest.mark.parametrize(
    ("options", "source"),
    [
        ([], "room.monitor"),
        (["--rate=25"], "microphone"),
        (["--property=application.id=org.PulseAudio.pavucontrol"], "microphone"),
        (["--property=stream.monitor=true"], "microphone"),
        (["--property=node.link-group=echo-cancel-1"], "microphone"),
    ],
)
def test_monitors_meters_and_filters_are_no_call(room, options, source):
    with room.call("Bystander", *options, source=source), room.call("Zoom"):
        assert recorders() == ["Zoom"]


def test_the_servers_own_streams_are_no_call(room):
    with room.call("Zoom"):
        room.pactl("load-module", "module-loopback", "source=microphone", "sink=room")
        room.pactl("load-module", "module-remap-source", "master=microphone", "source_name=clean")
        assert len(room.pactl("list", "short", "source-outputs").splitlines()) == 4
        with room.call("Teams", source="clean"):
            assert recorders() == ["Zoom", "Teams"]


def test_a_corked_stream_is_no_call(room, monkeypatch):
    from _miniaudio import ffi, lib

    with room.call("Zoom"):
        monkeypatch.setenv("PULSE_SOURCE", "microphone")
        device = ffi.new("ma_device *")
        config = lib.ma_device_config_init(lib.ma_device_type_capture)
        config.capture.format = lib.ma_format_s16
        assert lib.ma_device_init(ffi.NULL, ffi.addressof(config), device) == 0
        try:
            assert "Corked: yes" in room.pactl("list", "source-outputs")
            assert recorders() == ["Zoom"]
            lib.ma_device_start(device)
            assert len(recorders()) == 2
        finally:
            lib.ma_device_stop(device)
            lib.ma_device_uninit(device)


async def test_settings_apply_during_a_call(room, watcher, changes):
    with room.call("Noise Gate"):
        for quiet in (
            {"ignore_recorders": ("obs", " noise GATE")},
            {"ignore_recorders": ("PACAT",)},  # parec's binary
            {"during_calls": False},
        ):
            watcher.reconfigure(settings(ignore_recorders=("noise", "")))
            await until(lambda: watcher.in_call)
            watcher.reconfigure(settings(**quiet))
            await until(lambda: not watcher.in_call)
        await until(lambda: "thanos-voice" not in room.pactl("list", "clients"))
        watcher.reconfigure(settings())
        await until(lambda: watcher.in_call)
    assert changes == [True, False] * 3 + [True]


async def test_a_dead_server_ends_the_call_and_a_new_one_is_found(room, watcher):
    with room.call():
        await until(lambda: watcher.in_call)
        descriptors = len(os.listdir("/proc/self/fd"))
        room.stop()
        await until(lambda: not watcher.in_call)
    [notice] = watcher.notices()
    assert notice.part == "calls"
    room.start()
    with room.call():
        await until(lambda: watcher.in_call)
        assert watcher.notices() == []
        assert len(os.listdir("/proc/self/fd")) <= descriptors


async def test_a_frozen_server_ends_the_call_until_it_thaws(room, watcher):
    with room.call():
        await until(lambda: watcher.in_call)
        with room.frozen():
            await until(lambda: not watcher.in_call and watcher.notices())
            assert "does not answer" in watcher.notices()[0].problem
        await until(lambda: watcher.in_call)


async def test_without_a_server_there_is_a_notice_unless_detection_is_off(nursery, monkeypatch):
    require("pactl")
    monkeypatch.delenv("THANOS_VOICE_NO_SOUND")
    watcher = CallWatcher(settings(), lambda: pytest.fail("there is no call"))
    nursery.start_soon(watcher.run)
    await until(watcher.notices)
    assert "no PulseAudio or PipeWire server" in watcher.notices()[0].problem
    watcher.reconfigure(settings(during_calls=False))
    assert watcher.notices() == []
