import contextlib
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from itertools import pairwise

import pytest
import trio

from support.buses import PrivateBus, Service
from support.compositor import Compositor
from support.coregraphics import CoreGraphics
from support.desk import Desk, Screen
from support.home import eventually, linux_only
from support.mac import Mac
from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.presence import away, desktop
from thanos_voice.presence.away import AwayWatcher, mac, wayland, x11
from thanos_voice.settings.outputs import AwaySettings
from thanos_voice.settings.schema import Settings

pytestmark = [linux_only, pytest.mark.slow]
UNKNOWN, HERE, IDLE, LOCKED = (None, None), (False, False), (False, True), (True, True)
KDE = ("/ScreenSaver", "org.freedesktop.ScreenSaver")
PROPERTIES = "org.freedesktop.DBus.Properties"
SESSION = "/org/freedesktop/login1/session/_32"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Only a signal, or a time that was worked out, can bring a full reading."""
    monkeypatch.delenv("THANOS_VOICE_NO_DESKTOP")
    monkeypatch.setattr(away, "REFRESH_SECONDS", 3600)
    for name in ("RETURN_SECONDS", "DOUBT_SECONDS", "GAP_SECONDS"):
        monkeypatch.setattr(away, name, 0.02)


@pytest.fixture
def desk(monkeypatch):
    with Desk() as desk:
        for name, value in desk.environment.items():
            monkeypatch.setenv(name, value)
        yield desk


def after(seconds):
    return Settings(away=AwaySettings(idle_minutes=seconds / 60))


class Watched(AwayWatcher):
    def __init__(self, settings):
        self.changes = []
        super().__init__(settings, lambda: self.changes.append((self.is_locked, self.is_away)))

    async def becomes(self, state):
        """Passing through it counts, since a short limit soon runs out again."""
        await trio.to_thread.run_sync(eventually, lambda: state in self.changes)
        del self.changes[: self.changes.index(state) + 1]


@contextlib.asynccontextmanager
async def watching(seconds=300):
    watcher = Watched(after(seconds))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(watcher.run)
        yield watcher
        nursery.cancel_scope.cancel()


async def why_unknown(watcher):
    with pytest.raises(UserError) as raised:
        await watcher.look()
    return raised.value.problem


async def test_gnome_tells_of_a_lock_of_idleness_and_of_the_return(desk):
    calls, waits = desk.gnome.calls, (("AddUserActiveWatch",), ("GetIdletime",))
    async with watching() as watcher:
        await watcher.becomes(HERE)
        assert await watcher.look() == "The screen lock and the idle time are read from GNOME."
        desk.lock()
        await watcher.becomes(LOCKED)
        desk.unlock()
        await watcher.becomes(HERE)
        for _ in range(2):
            desk.gnome.calls.clear()
            desk.idle(301)
            await watcher.becomes(IDLE)
            await trio.to_thread.run_sync(eventually, lambda: waits in pairwise(calls))
            desk.idle(1, signal=False)
            await watcher.becomes(HERE)
        assert watcher.changes == []


async def test_the_limit_is_noticed_when_it_runs_out_and_follows_the_settings(desk):
    desk.idle(299.9)
    async with watching() as watcher:
        await watcher.becomes(HERE)
        desk.idle(400, signal=False)
        await watcher.becomes(IDLE)
        watcher.reconfigure(after(600))
        await watcher.becomes(HERE)
        watcher.reconfigure(after(0))
        await watcher.becomes((False, None))  # Not away, and yet not known to be there.
        desk.lock()
        await watcher.becomes(LOCKED)
        desk.unlock()
        await watcher.becomes(HERE)


async def test_a_desktop_or_its_bus_may_end_and_come_back(desk):
    async with watching() as watcher:
        await watcher.becomes(HERE)
        desk.gnome.close()
        await watcher.becomes(UNKNOWN)
        desk.log_in()
        await watcher.becomes(HERE)
        desk.bus.stop()
        await watcher.becomes(UNKNOWN)
        desk.bus.start()
        desk.log_in()
        watcher.reconfigure(after(300))
        await watcher.becomes(HERE)
        desk.lock()
        await watcher.becomes(LOCKED)


async def test_losing_the_desktop_is_no_return(desk):
    desk.idle(400)
    async with watching() as watcher:
        await watcher.becomes(IDLE)
        desk.idle(0)
        await watcher.becomes(HERE)
        assert watcher.is_back
        desk.idle(400)
        await watcher.becomes(IDLE)
        desk.gnome.close()
        await watcher.becomes(UNKNOWN)
        assert not watcher.is_back


async def test_a_frozen_bus_leaves_it_unknown(desk, monkeypatch):
    async with watching() as watcher:
        await watcher.becomes(HERE)
        monkeypatch.setattr("thanos_voice.presence.away.linux.ANSWER_SECONDS", 0.05)
        desk.bus.process.send_signal(signal.SIGSTOP)
        watcher.reconfigure(after(300))
        await watcher.becomes(UNKNOWN)


async def test_kde_counts_milliseconds_and_its_constant_zero_is_no_sign_of_the_user(desk):
    desk.gnome.close()
    told = {"GetActive": ("b", False), "GetSessionIdleTime": ("u", 0)}
    methods = {(*KDE, name): lambda name=name: told[name] for name in told}
    with Service(desk.bus, ["org.kde.screensaver", KDE[1]], methods) as kde:
        async with watching() as watcher:
            await watcher.becomes((False, None))
            assert "from KDE, but the idle time cannot be told" in await watcher.look()
            for change, state in [
                ({"GetSessionIdleTime": ("u", 200_000)}, HERE),
                ({"GetSessionIdleTime": ("u", 301_000)}, IDLE),
                ({"GetSessionIdleTime": ("u", 0)}, HERE),
                ({"GetSessionIdleTime": None}, (False, None)),
                ({"GetActive": ("b", True)}, LOCKED),
            ]:
                told.update(change)
                kde.emit(*KDE, "ActiveChanged", "b", told["GetActive"][1])
                await watcher.becomes(state)


async def test_logind_is_believed_only_when_it_says_yes_of_a_graphical_session(desk, monkeypatch):
    desk.gnome.close()
    session = {"Type": ("s", "wayland"), "LockedHint": ("b", True), "IdleHint": ("b", False)}
    user = f"/org/freedesktop/login1/user/_{os.getuid()}"
    methods = {
        (user, PROPERTIES, "Get"): lambda *_: ("v", ("(so)", ("2", SESSION))),
        (SESSION, PROPERTIES, "GetAll"): lambda _: ("a{sv}", dict(session)),
    }

    def idle_for(seconds):
        return {"IdleHint": ("b", True), "IdleSinceHint": ("t", int(1e6 * (time.time() - seconds)))}

    with PrivateBus() as bus, Service(bus, ["org.freedesktop.login1"], methods) as logind:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bus.address)
        async with watching() as watcher:
            await watcher.becomes(LOCKED)
            for change, state, is_back in [
                ({"LockedHint": ("b", False)}, UNKNOWN, True),
                (idle_for(400), (None, True), False),
                ({"IdleHint": ("b", False)}, UNKNOWN, True),
                (idle_for(400), (None, True), False),
                (idle_for(10), UNKNOWN, True),
                ({"LockedHint": ("b", True)}, LOCKED, False),
                ({"Type": ("s", "tty")}, UNKNOWN, False),
            ]:
                session.update(change)
                logind.emit(SESSION, PROPERTIES, "PropertiesChanged", "sa{sv}as", "", change, [])
                await watcher.becomes(state)
                assert watcher.is_back == is_back


@pytest.mark.parametrize(
    ("version", "back"), [(1, UNKNOWN), (2, (None, False)), (3, (None, False))]
)
async def test_wayland_shows_the_user_only_where_no_program_can_pose_as_input(
    home, monkeypatch, version, back
):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    monkeypatch.setattr(wayland, "PAUSE_SECONDS", 400)
    with Compositor(home / "wayland-1", version) as compositor:
        async with watching() as watcher:
            asked = await trio.to_thread.run_sync(eventually, lambda: compositor.asked)
            assert asked == (min(version, 2), 400_000)
            assert watcher.changes == []  # The user may have left before we began to count.
            for _ in range(2):
                compositor.idled()
                watcher.reconfigure(after(300))
                await watcher.becomes((None, True))
                compositor.resumed()
                await watcher.becomes(back)
            compositor.idled()
            watcher.reconfigure(after(300))
            await watcher.becomes((None, True))
            compositor.close()
            await watcher.becomes(UNKNOWN)


async def test_wayland_without_the_protocol_tells_nothing(home, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(home / "socket"))
    with Compositor(home / "socket", version=0):
        assert "reports neither" in await why_unknown(Watched(after(300)))


@pytest.fixture
def graphics(monkeypatch):
    graphics = CoreGraphics()
    monkeypatch.setattr(system, "NAME", "darwin")
    monkeypatch.setattr(mac, "load_system", graphics.system)
    return graphics


async def test_a_mac_tells_of_a_lock_of_another_user_and_of_idleness(graphics):
    assert (await Watched(after(300)).look()).endswith("idle time are read from macOS.")
    assert graphics.unreleased == {}
    async with watching() as watcher:
        for graphics.session, graphics.idle_seconds, state in [
            ({}, 299, HERE),
            ({b"CGSSessionScreenIsLocked": True}, 0, LOCKED),
            ({}, 300, IDLE),
            ({b"kCGSSessionOnConsoleKey": False}, 0, LOCKED),
            ({b"CGSSessionScreenIsLocked": False}, 0, HERE),
            (None, 0, UNKNOWN),
        ]:
            await watcher.becomes(state)


async def test_a_stuck_window_server_costs_one_thread(graphics, monkeypatch):
    freed, stuck = threading.Event(), []
    monkeypatch.setattr(mac, "ANSWER_SECONDS", 0.02)
    graphics.state = lambda: stuck.append(1) or (freed.wait(60) and {}, 0)
    reader = mac.MacReader()
    assert [await reader.lock() for _ in range(3)] == [None] * 3
    await trio.to_thread.run_sync(eventually, lambda: stuck)
    assert len(stuck) == 1
    freed.set()
    monkeypatch.setattr(mac, "ANSWER_SECONDS", 60)
    assert await reader.lock() == (False, "macOS")


async def test_a_mac_whose_library_cannot_be_loaded_tells_nothing(monkeypatch):
    monkeypatch.setattr(system, "NAME", "darwin")
    assert "reports neither" in await why_unknown(Watched(after(300)))


async def test_x11_tells_of_real_input_and_its_death_leaves_it_unknown():
    with Screen() as screen, Screen() as untouched:
        async with watching(1) as watcher:
            watcher.learn(untouched.environment)
            watcher.learn(screen.environment)
            await watcher.becomes((None, True))
            assert "idle time is read from X11" in await watcher.look()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(keep_typing, screen)
                await watcher.becomes((None, False))
                nursery.cancel_scope.cancel()
            await watcher.becomes((None, True))
            screen.close()
            untouched.close()
            await watcher.becomes(UNKNOWN)


async def test_input_on_an_agents_display_is_not_the_users(monkeypatch):
    with Screen() as own, Screen() as automated:
        for name, value in own.environment.items():
            monkeypatch.setenv(name, value)
        async with watching(3) as watcher, trio.open_nursery() as nursery:
            for _ in range(away.MAX_DISPLAYS):
                watcher.learn(automated.enter_context(Screen()).environment)
            watcher.learn(automated.environment)
            nursery.start_soon(keep_typing, automated)
            await watcher.becomes((None, True))
            own.close()
            await watcher.becomes((None, False))
            nursery.cancel_scope.cancel()


async def keep_typing(screen):
    while True:
        await trio.to_thread.run_sync(screen.xdotool, "key", "a")


def authority(path, *entries):
    def counted(field):
        return struct.pack(">H", len(field)) + field

    path.write_bytes(
        b"".join(
            struct.pack(">H", family) + b"".join(map(counted, (host, number, name, cookie)))
            for family, host, number, name, cookie in entries
        )
    )
    return str(path)


async def test_x11_is_given_the_cookie_for_this_host_and_display(home):
    name, right, wrong = b"MIT-MAGIC-COOKIE-1", b"r" * 16, b"w" * 16
    here = socket.gethostname().encode()
    with Screen("-auth", authority(home / "server", (0xFFFF, b"", b"", name, right))) as screen:
        number = screen.environment["DISPLAY"][1:].encode()
        others = [(256, b"elsewhere", number, name, wrong), (256, here, b"99999", name, wrong)]
        good = authority(home / "good", *others, (256, here, number, name, right))
        (home / "cut").write_bytes((home / "good").read_bytes()[:-25])
        os.mkfifo(home / "pipe")
        watcher = Watched(after(300))
        for bad in (authority(home / "bad", *others), home / "cut", home / "pipe", "/no\0ne"):
            watcher.learn({**screen.environment, "XAUTHORITY": str(bad)})
            assert "reports neither" in await why_unknown(watcher)
        watcher.learn({**screen.environment, "XAUTHORITY": good})
        watcher.learn(screen.environment)
        assert "from X11" in await watcher.look()


async def test_x11_is_not_believed_when_frozen_under_wayland_or_without_the_extension(monkeypatch):
    with Screen() as screen, Screen("-extension", "MIT-SCREEN-SAVER") as lacking:
        monkeypatch.setenv("DISPLAY", lacking.environment["DISPLAY"])
        assert "reports neither" in await why_unknown(Watched(after(300)))
        monkeypatch.setenv("DISPLAY", screen.environment["DISPLAY"])
        watcher = Watched(after(300))
        assert "from X11" in await watcher.look()
        with monkeypatch.context() as wayland:
            wayland.setenv("WAYLAND_DISPLAY", "wayland-0")
            assert "reports neither" in await why_unknown(watcher)
        monkeypatch.setattr(x11, "ANSWER_SECONDS", 0.05)
        screen.process.send_signal(signal.SIGSTOP)
        screen.callback(screen.process.send_signal, signal.SIGCONT)
        assert "reports neither" in await why_unknown(watcher)


@pytest.mark.parametrize("display", ["localhost:10.0", "example.invalid:0", ":0/../x", ":", ""])
async def test_a_display_that_is_not_on_this_machine_is_no_desktop(home, monkeypatch, display):
    monkeypatch.setattr(desktop, "X11_SOCKETS", str(home))
    watcher = Watched(after(300))
    watcher.learn({"DISPLAY": display})
    assert "no desktop was found" in await why_unknown(watcher)


async def test_a_service_finds_the_desktop_by_its_runtime_folder_alone(desk, monkeypatch):
    monkeypatch.setattr(desktop, "X11_SOCKETS", str(desk.bus.folder))
    for name in desk.environment:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(desk.bus.folder))
    assert "no desktop was found" in await why_unknown(Watched(after(300)))
    (desk.bus.folder / "wayland-0").touch()
    assert "from GNOME" in await Watched(after(300)).look()


async def test_the_switch_keeps_it_off_a_desktop(desk, monkeypatch):
    monkeypatch.setenv("THANOS_VOICE_NO_DESKTOP", "1")
    watcher = Watched(after(300))
    await watcher.run()
    assert "THANOS_VOICE_NO_DESKTOP is set" in await why_unknown(watcher)
    assert desk.gnome.calls == watcher.changes == []


def test_nothing_is_loaded_without_a_desktop(home):
    script = f"""
import sys, trio, trio.testing
from thanos_voice.presence import away, banners, desktop
from thanos_voice.settings.schema import Settings
desktop.X11_SOCKETS = {str(home)!r}
async def main():
    with trio.move_on_after(100):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(away.AwayWatcher(Settings(), print).run)
            nursery.start_soon(banners.Banners(print).run)
trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
print("jeepney" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_process_that_acts_as_a_mac_reads_that_macs_screen(home, monkeypatch):
    script = """
import trio
from thanos_voice.presence.away import AwayWatcher
from thanos_voice.settings.schema import Settings
async def main():
    with trio.move_on_after(60) as scope:
        await (watcher := AwayWatcher(Settings(), scope.cancel)).run()
    print(watcher.is_locked, watcher.is_away)
trio.run(main)
"""
    monkeypatch.setenv("THANOS_VOICE_NO_DESKTOP", "1")
    machine = Mac(home)
    machine.set(idle=3, locked="yes")
    told = subprocess.check_output([machine.python, "-c", script, "daemon"], text=True)
    assert (told, machine.lines("faults")) == ("True True\n", [])
