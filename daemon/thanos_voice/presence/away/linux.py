"""The screen lock and the idle time on Linux, from the first of several means that answers."""

import contextlib
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

import trio

from thanos_voice.presence import desktop
from thanos_voice.presence.away import wayland, x11
from thanos_voice.presence.away.readings import Idle, Lock
from thanos_voice.presence.bus import Bus, BusError, Interface, open_bus

ANSWER_SECONDS = 3

_GNOME_IDLE = Interface(
    "org.gnome.Mutter.IdleMonitor",
    "/org/gnome/Mutter/IdleMonitor/Core",
    "org.gnome.Mutter.IdleMonitor",
)
_GNOME_SAVER = Interface("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver")
# By KDE's own name, since others that serve this interface count in other units, or not at all.
_KDE_SAVER = Interface("org.kde.screensaver", "/ScreenSaver", "org.freedesktop.ScreenSaver")
_LOGIND, _LOGIND_PATH = "org.freedesktop.login1", "/org/freedesktop/login1"
_PROPERTIES = "org.freedesktop.DBus.Properties"

_SESSION_SIGNALS = (
    f"interface='{_GNOME_IDLE.name}',member='WatchFired'",
    *(f"interface='{saver.name}',member='ActiveChanged'" for saver in (_GNOME_SAVER, _KDE_SAVER)),
    *(
        f"member='NameOwnerChanged',arg0='{each.service}'"
        for each in (_GNOME_IDLE, _GNOME_SAVER, _KDE_SAVER)
    ),
)
_SYSTEM_SIGNALS = (
    f"sender='{_LOGIND}',member='PropertiesChanged',path_namespace='{_LOGIND_PATH}/session'",
)


@contextlib.asynccontextmanager
async def open_reader(
    displays: Mapping[int, str], own_display: int | None, on_signal: Callable[[], None]
) -> AsyncIterator["LinuxReader"]:
    """`on_signal` is called when the lock may have changed, or a desktop has come or gone."""
    async with (
        open_bus(desktop.session_bus, _SESSION_SIGNALS, lambda _: on_signal(), on_signal) as own,
        open_bus(desktop.system_bus, _SYSTEM_SIGNALS, lambda _: on_signal(), on_signal) as system,
        trio.open_nursery() as nursery,
    ):
        with (
            contextlib.closing(wayland.Compositor(nursery)) as compositor,
            contextlib.closing(x11.Displays(displays, own_display)) as screens,
        ):
            yield LinuxReader(own, system, compositor, screens)


class LinuxReader:
    def __init__(
        self,
        session_bus: Bus,
        system_bus: Bus,
        compositor: wayland.Compositor,
        screens: x11.Displays,
    ) -> None:
        self._session_bus = session_bus
        self._system_bus = system_bus
        self._kde_counts = False
        self._gnome_milliseconds = 0
        self._gnome_watches = False
        self._idle_means = {
            "GNOME": self._gnome_idle,
            "KDE": self._kde_idle,
            wayland.MEANS: compositor.idle,
            x11.MEANS: screens.idle,
            "logind": self._logind_idle,
        }

    async def lock(self) -> Lock | None:
        told = None
        for means, saver in (("GNOME", _GNOME_SAVER), ("KDE", _KDE_SAVER)):
            if (is_active := await self._ask(saver, "GetActive", "b")) is not None:
                told = Lock(is_active, means)
                break
        # logind knows only what a locker has told it, so its "no" counts for nothing.
        if not (told and told.is_locked) and (await self._session()).get("LockedHint") is True:
            return Lock(True, "logind")
        return told

    async def idle(self, only_by: str = "") -> Idle | None:
        for means in [only_by] if only_by else self._idle_means:
            if idle := await self._idle_means[means]():
                return idle
        return None

    async def is_silent_at_the_desk(self, means: str) -> bool:
        return means == "logind" and bool(await self._session())

    async def signal_next_input(self, means: str) -> bool:
        if means != "GNOME":
            return False
        if not self._gnome_watches:
            self._gnome_watches = bool(await self._ask(_GNOME_IDLE, "AddUserActiveWatch", "u"))
        return self._gnome_watches

    async def _gnome_idle(self) -> Idle | None:
        milliseconds = await self._ask(_GNOME_IDLE, "GetIdletime", "t")
        if milliseconds is None or milliseconds < self._gnome_milliseconds:
            self._gnome_watches = False  # A watch fires once, and ends with the desktop.
        self._gnome_milliseconds = milliseconds or 0
        return None if milliseconds is None else Idle(milliseconds / 1000, "GNOME")

    async def _kde_idle(self) -> Idle | None:
        milliseconds = await self._ask(_KDE_SAVER, "GetSessionIdleTime", "u")
        # On Wayland it refuses, or always answers 0.
        self._kde_counts = milliseconds is not None and (milliseconds > 0 or self._kde_counts)
        return Idle(milliseconds / 1000, "KDE") if self._kde_counts else None

    async def _logind_idle(self) -> Idle | None:
        session = await self._session()
        if session.get("IdleHint") is True and (since := session.get("IdleSinceHint")):
            return Idle(time.time() - int(since) / 1e6, "logind", is_hint=True)
        return None

    async def _ask(self, interface: Interface, method: str, returns: str) -> Any:
        with contextlib.suppress(BusError):
            call = self._session_bus.call
            return (await call(interface, method, returns=returns, seconds=ANSWER_SECONDS)).body[0]
        return None

    async def _session(self) -> dict[str, Any]:
        """The properties of the user's graphical session. A service is in no session itself."""
        with contextlib.suppress(BusError):
            user = f"{_LOGIND_PATH}/user/_{os.getuid()}"
            _, (_, path) = await self._logind(user, "Get", "v", f"{_LOGIND}.User", "Display")
            found = await self._logind(path, "GetAll", "a{sv}", f"{_LOGIND}.Session")
            session = {name: value for name, (_, value) in found.items()}
            if session.get("Type") in ("x11", "wayland"):  # Failing those, it names a terminal's.
                return session
        return {}

    async def _logind(self, path: str, method: str, returns: str, *names: str) -> Any:
        properties = Interface(_LOGIND, path, _PROPERTIES)
        answer = await self._system_bus.call(
            properties, method, "s" * len(names), *names, returns=returns, seconds=ANSWER_SECONDS
        )
        return answer.body[0]
