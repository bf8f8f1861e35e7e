import ctypes
import functools
import glob
import os
import shutil
import subprocess
import sys
import tempfile
import time

import pytest
import trio

from support.home import eventually, require, unavailable
from support.tones import LEVEL, bursts, chunks, line, peak, tone
from thanos_voice.base import system
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import VoiceSettings
from thanos_voice.setup.doctor.sound import check_sound
from thanos_voice.sound import native
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.devices import output_devices
from thanos_voice.sound.player import NoSound, Player

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="macOS would use real speakers")
LIBRARY_FOLDERS = ("/usr/lib*", "/usr/lib/*")


def settings(**voice):
    return Settings(voice=VoiceSettings(**voice))


def burst(seconds, hertz=440):
    return (pytest.approx(seconds, abs=0.012), pytest.approx(hertz, rel=0.04))


def heard(room):
    pcm = room.hear(quiet_seconds=0.1)
    room.forget()
    return pcm


async def until(check):
    await trio.to_thread.run_sync(eventually, check)


async def play_and(player, clip, room, mishap):
    """Call `mishap` once the clip is audible. Returns the reason for a failure, if any."""

    async def interfere():
        await until(lambda: room.began)
        mishap()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(interfere)
        try:
            await player.play(line(clip))
        except NoSound as error:
            return str(error)
    return None


def descriptors():
    return len(os.listdir("/proc/self/fd"))


def threads():
    return len(os.listdir("/proc/self/task"))


def add_sink(room, name, description):
    properties = f"sink_properties='device.description=\"{description}\"'"
    room.pactl("set-default-sink", "room")
    room.pactl("load-module", "module-null-sink", f"sink_name={name}", "norewinds=1", properties)


@pytest.fixture
def only_programs(room, home, monkeypatch):
    """miniaudio finds no server, but paplay does."""
    require("paplay")
    paplay = home / "bin" / "paplay"
    paplay.parent.mkdir()
    paplay.write_text(
        f'#!/bin/sh\nPULSE_SERVER={room.address} exec {shutil.which("paplay")} "$@"\n'
    )
    paplay.chmod(0o755)
    monkeypatch.setenv("PATH", f"{paplay.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{home}/nothing")
    (home / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(home / "tmp"))


async def test_a_line_is_heard_whole_and_the_device_is_released(room):
    player = Player(settings())
    await player.prepare()
    assert not room.pactl("list", "short", "sink-inputs")
    for seconds in (0.6, 0.1):
        await player.play(line(tone(seconds)))
        assert bursts(heard(room)) == [burst(seconds)]
    eventually(lambda: not room.pactl("list", "short", "sink-inputs"))
    assert player.notices() == []


async def test_clips_of_different_rates_keep_their_order_pitch_and_length(room):
    pause = Clip(bytes(1600), 8000)
    streamed = chunks(tone(0.4, 880, rate=24_000), 333)
    await Player(settings()).play(line(tone(0.3), pause, *streamed, pause, tone(0.3, 660, 16_000)))
    assert bursts(heard(room)) == [burst(0.3), burst(0.4, 880), burst(0.3, 660)]


async def test_a_stream_of_tiny_chunks_has_no_gaps(room):
    send, receive = trio.open_memory_channel(0)
    async with trio.open_nursery() as nursery, send:
        nursery.start_soon(Player(settings()).play, receive)
        began = trio.current_time()
        for index, chunk in enumerate(chunks(tone(1), 882)):  # 20 ms each, sent every 5 ms
            await trio.sleep_until(began + index * 0.005)
            await send.send(chunk)
    assert bursts(heard(room)) == [burst(1)]


async def test_the_first_clip_plays_while_a_late_one_is_awaited(room):
    send, receive = trio.open_memory_channel(0)
    async with trio.open_nursery() as nursery, send:
        nursery.start_soon(Player(settings()).play, receive)
        await send.send(tone(0.1))
        assert bursts(await trio.to_thread.run_sync(room.hear, 0.6)) == [burst(0.1)]
        await send.send(tone(0.3, 880))
    assert bursts(heard(room)) == [burst(0.1), burst(0.3, 880)]


async def test_a_busy_interpreter_leaves_no_gaps(room):
    keeps_the_lock = ctypes.PyDLL(None)  # As a garbage collection or a large import does.
    async with trio.open_nursery() as nursery:
        nursery.start_soon(Player(settings()).play, line(tone(1.2)))
        await until(lambda: room.began)
        for _ in range(6):
            keeps_the_lock.usleep(80_000)
            await trio.sleep(0.08)
    assert bursts(heard(room)) == [burst(1.2)]


async def test_an_empty_line_needs_no_device():
    player = Player(settings())
    await player.play(line())
    await player.play(line(Clip(b"", 22_050)))
    assert player.notices() == []


async def test_lines_never_overlap(room):
    player = Player(settings())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(player.play, line(tone(1.2)))
        nursery.start_soon(player.play, line(tone(1.2)))
    assert bursts(heard(room)) == [burst(1.2), burst(1.2)]


async def test_cancelling_stops_the_sound_and_the_next_line_plays(room):
    player = Player(settings())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(player.play, line(Clip(tone(1).pcm * 30, 22_050)))
        await until(lambda: room.began)
        nursery.cancel_scope.cancel()
    await player.play(line(tone(0.3, 880)))
    *cut, after = bursts(heard(room))
    assert sum(seconds for seconds, _ in cut) < 15
    assert after[1] == pytest.approx(880, rel=0.1)
    assert player.notices() == []


async def test_volume_and_lead_in_apply_from_the_next_line(room):
    player = Player(settings())
    await player.play(line(tone(0.2)))
    assert peak(heard(room)) == pytest.approx(LEVEL, rel=0.15)

    player.reconfigure(settings(volume=0.25, lead_in_ms=500))
    began = time.perf_counter()
    await player.play(line(tone(0.2)))
    assert room.began - began > 0.45
    assert peak(heard(room)) == pytest.approx(LEVEL / 4, rel=0.15)


@pytest.mark.parametrize("device", ["Null Output", " null OUTPUT", "room", "null"])
async def test_the_chosen_device_is_used_instead_of_the_default(room, device):
    add_sink(room, "headset", "Büro Headset")
    room.pactl("set-default-sink", "headset")
    assert output_devices() == ["Null Output", "Büro Headset"]
    player = Player(settings(device=device))
    await player.play(line(tone(0.2)))
    assert bursts(heard(room)) == [burst(0.2)]
    assert player.notices() == []


def test_devices_with_the_same_name_are_listed_by_address(room):
    add_sink(room, "twin", "Null Output")
    assert output_devices() == ["room", "twin"]


async def test_a_missing_device_means_the_default_and_a_notice(room):
    player = Player(settings(device="AirPods"))
    await player.play(line(tone(0.2)))
    assert bursts(heard(room)) == [burst(0.2)]
    [notice] = player.notices()
    assert '"AirPods"' in notice.problem
    player.reconfigure(settings())
    assert player.notices() == []


async def test_with_device_only_a_missing_device_means_silence(room):
    player = Player(settings(device="AirPods", device_only=True))
    with pytest.raises(NoSound, match="the chosen sound device is absent"):
        await player.play(line(tone(0.2)))
    [notice] = player.notices()
    assert '"AirPods", so nothing is played' in notice.problem
    player.reconfigure(settings(device="room", device_only=True))
    await player.play(line(tone(0.3, 880)))
    assert bursts(heard(room)) == [burst(0.3, 880)]
    assert player.notices() == []


@pytest.mark.parametrize(("device", "verdict"), [("Sony", "warning"), ("room", "ok"), ("", "ok")])
def test_doctor_looks_for_the_device(room, device, verdict):
    assert [found.status for found in check_sound(settings(device=device), None)] == [verdict]


async def test_a_stream_that_the_mixer_keeps_muted_is_not_heard(room):
    def mute_ours():
        room.pactl(
            "set-sink-input-mute", room.pactl("list", "short", "sink-inputs").split()[0], "1"
        )

    room.pactl("load-module", "module-stream-restore")
    player = Player(settings())
    await play_and(player, tone(2), room, mute_ours)
    with pytest.raises(NoSound, match="muted"):
        await player.play(line(tone(2)))
    assert "thanos-voice" in player.notices()[0].fix


async def test_no_device_is_a_reason_and_prints_nothing(capfd):
    player = Player(settings())
    await player.prepare()
    with pytest.raises(NoSound, match=r"^no sound device$"):
        await player.play(line(tone(0.2)))
    assert "no sound device" in player.notices()[0].problem
    assert output_devices() == []
    assert capfd.readouterr() == ("", "")


async def test_the_switch_hides_a_working_device(room, monkeypatch):
    monkeypatch.setenv("THANOS_VOICE_NO_SOUND", "1")
    with pytest.raises(NoSound, match=r"^no sound device$"):
        await Player(settings()).play(line(tone(0.2)))
    assert output_devices() == []
    assert not room.began


async def test_a_server_that_starts_late_or_restarts_is_found(room):
    room.stop()
    player = Player(settings(device="room"))
    await player.prepare()
    with pytest.raises(NoSound):
        await player.play(line(tone(0.2)))
    for _ in range(2):
        room.start()
        await player.play(line(tone(0.2)))
        assert bursts(heard(room)) == [burst(0.2)]
        assert player.notices() == []
        room.stop()


async def test_a_server_that_dies_mid_line_costs_only_that_line(room):
    player = Player(settings())
    await player.play(line(tone(0.1)))
    heard(room)
    before = descriptors(), threads()
    reason = await play_and(player, tone(5), room, room.stop)
    assert reason == "the sound device failed during the line"
    room.start()
    room.forget()
    await player.play(line(tone(0.2)))
    assert bursts(heard(room)) == [burst(0.2)]
    # trio keeps the thread that waited for the sound.
    eventually(lambda: descriptors() <= before[0] and threads() <= before[1] + 1)


async def test_a_frozen_server_holds_up_neither_cancelling_nor_later_lines(room):
    player = Player(settings())
    await player.play(line(tone(0.1)))
    heard(room)
    before = descriptors(), threads()
    with room.frozen():
        with pytest.raises(NoSound, match="does not answer"):
            await player.play(line(tone(0.2)))
        stuck = descriptors(), threads()
        for _ in range(10):
            with trio.move_on_after(0.02):
                await player.play(line(tone(0.2)))
        assert descriptors() <= stuck[0]
        assert threads() <= stuck[1]
    await player.play(line(tone(0.3, 880)))
    assert bursts(heard(room)) == [burst(0.3, 880)]
    eventually(lambda: descriptors() <= before[0] and threads() <= before[1])


async def test_a_server_that_freezes_mid_line_cuts_it(room):
    player = Player(settings())
    freezer = room.frozen()
    reason = await play_and(player, tone(5), room, freezer.__enter__)
    freezer.__exit__(None, None, None)
    assert reason == "the sound device failed during the line"
    await player.play(line(tone(0.3, 880)))
    assert bursts(heard(room))[-1][1] == pytest.approx(880, rel=0.1)


async def test_a_line_follows_a_change_of_default_device(room):
    add_sink(room, "headset", "Headset")
    player = Player(settings())

    def plug_in_and_out():
        room.pactl("set-default-sink", "headset")
        room.pactl("set-default-sink", "room")

    assert await play_and(player, tone(1.5), room, plug_in_and_out) is None
    heard(room)
    await player.play(line(tone(0.2)))
    assert bursts(heard(room)) == [burst(0.2)]


async def test_on_macos_a_line_stays_on_the_device_that_it_began_on(room, monkeypatch):
    monkeypatch.setattr(system, "NAME", "darwin")
    monkeypatch.setattr(native, "CORE_AUDIO", native.PULSE)
    add_sink(room, "headset", "Headset")
    plug_in = functools.partial(room.pactl, "set-default-sink", "headset")
    assert await play_and(Player(settings()), tone(2), room, plug_in) is None
    assert sum(seconds for seconds, _ in bursts(heard(room))) == pytest.approx(2, abs=0.1)


def test_alsa_is_used_where_there_is_no_sound_server(room, home):
    if not any(glob.glob(f"{folder}/alsa-lib/*_pcm_pulse.so") for folder in LIBRARY_FOLDERS):
        unavailable("ALSA's PulseAudio plugin (libasound2-plugins) is not installed")
    (home / "alsa.conf").write_text(f'pcm.default {{ type pulse server "{room.address}" }}\n')
    played = play_in_new_process(
        ALSA_CONFIG_PATH=str(home / "alsa.conf"), PULSE_SERVER=f"unix:{home}/nothing", PATH=""
    )
    assert (played.returncode, played.stderr) == (0, "")
    assert bursts(heard(room)) == [burst(0.5)]


def test_playing_imports_nothing_heavy(room):
    played = play_in_new_process()
    assert "_miniaudio" in played.stdout.split()
    assert not {"numpy", "miniaudio", "urllib.request"} & set(played.stdout.split())


def play_in_new_process(**environment):
    script = """
import sys, trio
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.player import Player
send, receive = trio.open_memory_channel(1)
with send:
    send.send_nowait(Clip(bytes.fromhex(input()), 22_050))
trio.run(Player(Settings()).play, receive)
print(*sys.modules)
"""
    return subprocess.run(
        [sys.executable, "-c", script],
        input=tone(0.5).pcm.hex(),
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=60,
    )


async def test_a_program_plays_what_miniaudio_cannot(room, only_programs, home):
    player = Player(settings(volume=0.5, device="unplugged"))
    await player.play(line(*chunks(tone(0.5), 1001)))
    pcm = heard(room)
    assert bursts(pcm) == [burst(0.5)]
    assert peak(pcm) == pytest.approx(LEVEL / 2, rel=0.15)
    assert list((home / "tmp").iterdir()) == []


async def test_with_device_only_no_program_falls_back_to_the_default(room, only_programs):
    with pytest.raises(NoSound):
        await Player(settings(device="unplugged", device_only=True)).play(line(tone(0.2)))
    await Player(settings(device="room", device_only=True)).play(line(tone(0.3, 880)))
    assert bursts(heard(room)) == [burst(0.3, 880)]


async def test_a_program_that_succeeds_at_once_has_not_played(
    room, only_programs, home, monkeypatch
):
    monkeypatch.setenv("PATH", str(home / "bin"))
    (home / "bin/paplay").rename(home / "working")
    (home / "bin/paplay").symlink_to("/bin/true")
    player = Player(settings())
    with pytest.raises(NoSound, match="no sound device"):
        await player.play(line(tone(2)))
    assert player.notices()
    (home / "working").rename(home / "bin/aplay")
    await player.play(line(tone(2)))
    assert sum(seconds for seconds, _ in bursts(heard(room))) == pytest.approx(2, abs=0.1)


async def test_a_program_starts_before_the_line_ends_and_is_cancelled(room, only_programs, home):
    send, receive = trio.open_memory_channel(1)
    send.send_nowait(Clip(tone(1).pcm * 30, 22_050))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(Player(settings()).play, receive)
        await until(lambda: room.began)
        assert list((home / "tmp").iterdir()) == []
        nursery.cancel_scope.cancel()
    assert sum(seconds for seconds, _ in bursts(heard(room))) < 15


async def test_a_program_that_hangs_is_given_up(room, only_programs):
    with room.frozen(), pytest.raises(NoSound, match="does not answer"):
        await Player(settings()).play(line(tone(0.1)))
