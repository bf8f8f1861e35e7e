"""Desktops for a daemon to read and to show banners on. Give it their `environment`."""

import contextlib
import os
import subprocess
from typing import NamedTuple

from support.buses import PrivateBus, Service, end
from support.home import ON_LINUX, eventually, require

if ON_LINUX:
    from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_call
    from jeepney.bus_messages import Monitoring
    from jeepney.io.blocking import open_dbus_connection

NOTIFICATIONS = "org.freedesktop.Notifications"
DUNST_COMMANDS = "org.dunstproject.cmd0"
DUNST_SETTINGS = """
[global]
origin = top-left
offset = 0x0
width = 500
font = Sans 12
markup = full
format = "<b>%s</b>\\n%b"
mouse_left_click = do_action, close_current
[urgency_normal]
timeout = {}
"""


class Desk(contextlib.ExitStack):
    """A private session bus with GNOME's services. The user starts out typing, and keeps on."""

    SAVER = ("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver")
    MONITOR = ("/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor")

    def __enter__(self):
        self._is_locked, self._idle_seconds = False, 0
        self._watches = []
        self.bus = self.enter_context(PrivateBus())
        self.environment = {
            "THANOS_VOICE_NO_DESKTOP": "",
            "DBUS_SESSION_BUS_ADDRESS": self.bus.address,
            "WAYLAND_DISPLAY": f"{self.bus.folder}/no-compositor",
        }
        self.log_in()
        return self

    def log_in(self):
        methods = {
            (*self.SAVER, "GetActive"): lambda: ("b", self._is_locked),
            (*self.MONITOR, "GetIdletime"): lambda: ("t", round(1000 * self._idle_seconds)),
            (*self.MONITOR, "AddUserActiveWatch"): lambda: ("u", self._watches.append(1) or 1),
        }
        names = [self.SAVER[1], self.MONITOR[1]]
        self.gnome = self.enter_context(Service(self.bus, names, methods))

    def lock(self):
        self._set(True, self._idle_seconds)

    def unlock(self):
        self._set(False, 0)

    def idle(self, seconds, signal=True):
        """The idle time stays at that. A clock cannot jump, so a signal has it read at once."""
        self._set(self._is_locked, seconds, signal)

    def _set(self, is_locked, idle_seconds, signal=True):
        was_input = idle_seconds < self._idle_seconds
        self._is_locked, self._idle_seconds = is_locked, idle_seconds
        while was_input and self._watches:
            self.gnome.emit(*self.MONITOR, "WatchFired", "u", self._watches.pop())
        if signal:
            self.gnome.emit(*self.SAVER, "ActiveChanged", "b", is_locked)


class Screen(contextlib.ExitStack):
    """A private X server. `options` are Xvfb's."""

    def __init__(self, *options):
        super().__init__()
        self._options = options

    def __enter__(self):
        require("Xvfb", "xdotool")
        argv = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *self._options]
        argv += ["-screen", "0", "640x480x24", "-extension", "GLX"]
        self.process = self.enter_context(subprocess.Popen(argv, stdout=subprocess.PIPE))
        self.callback(self.process.terminate)
        self.environment = {"DISPLAY": f":{int(self.process.stdout.readline())}"}
        return self

    def xdotool(self, *arguments):
        environment = {**os.environ, **self.environment}
        subprocess.run(["xdotool", *map(str, arguments)], env=environment, check=True, timeout=60)


class Shown(NamedTuple):
    title: str
    body: str  # As it was sent, in markup.
    stays: bool
    hints: dict


class Dunst(contextlib.ExitStack):
    """Real dunst on a private X server, and on the bus of `desk` or else on one of its own.

    With a desk, `environment` holds that one's too. No DISPLAY is in it.
    """

    def __init__(self, desk=None, expiry="0"):
        super().__init__()
        self._desk, self._expiry = desk, expiry

    def __enter__(self):
        require("dunst")
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.bus = self._desk.bus if self._desk else self.enter_context(PrivateBus())
            self.screen = self.enter_context(Screen())
            self.environment = {
                "THANOS_VOICE_NO_DESKTOP": "",
                "DBUS_SESSION_BUS_ADDRESS": self.bus.address,
                **(self._desk.environment if self._desk else {}),
            }
            (self.bus.folder / "dunstrc").write_text(DUNST_SETTINGS.format(self._expiry))
            self._client = self.enter_context(open_dbus_connection(self.bus.address))
            self._monitor = self.enter_context(open_dbus_connection(self.bus.address))
            rules = [f"interface='{NOTIFICATIONS}'", "type='method_return'"]
            self._monitor.send_and_get_reply(Monitoring().BecomeMonitor(rules))
            self._asked, self._shown = {}, {}
            self.start()
            self.callback(self.stop)
            on_failure.pop_all()
        return self

    def start(self):
        variables = {"DBUS_SESSION_BUS_ADDRESS": self.bus.address, **self.screen.environment}
        self.process = subprocess.Popen(
            ["dunst", "-config", self.bus.folder / "dunstrc"],
            env={**os.environ, **variables},
            stderr=subprocess.DEVNULL,
        )
        eventually(self._is_there)

    def stop(self):
        if self.process.returncode is None:
            end(self.process)
            eventually(lambda: not self._is_there())
            self.showing()
            self._shown.clear()

    def showing(self):
        """The banners that dunst has accepted and not closed, oldest first."""
        with contextlib.suppress(TimeoutError):
            while True:
                self._note(self._monitor.receive(timeout=0.05))
        return list(self._shown.values())

    def wait_for_one(self):
        """Returns the moment that dunst accepts another banner."""
        known = set(self._shown)
        while set(self._shown) <= known:
            self._note(self._monitor.receive(timeout=60))

    def drawn(self):
        """How many are on the screen, by dunst's own count."""
        address = DBusAddress(
            "/org/freedesktop/Notifications", NOTIFICATIONS, "org.freedesktop.DBus.Properties"
        )
        call = new_method_call(address, "Get", "ss", (DUNST_COMMANDS, "displayedLength"))
        return self._client.send_and_get_reply(call, timeout=60).body[0][1]

    def close_all(self):
        """As the user would."""
        address = DBusAddress("/org/freedesktop/Notifications", NOTIFICATIONS, DUNST_COMMANDS)
        eventually(self.drawn)
        self._client.send_and_get_reply(
            new_method_call(address, "NotificationCloseAll"), timeout=60
        )

    def click(self):
        """With the mouse, on the topmost banner, which is the oldest."""
        eventually(self.drawn)
        self.screen.xdotool("search", "--sync", "--onlyvisible", "--class", "Dunst")
        self.screen.xdotool("mousemove", 100, 15, "click", 1)

    def _is_there(self):
        return self._client.send_and_get_reply(message_bus.NameHasOwner(NOTIFICATIONS)).body[0]

    def _note(self, message):
        fields = message.header.fields
        member = fields.get(HeaderFields.member)
        if member == "Notify":
            _, _, _, title, body, _, hints, expiry = message.body
            call = fields[HeaderFields.sender], message.header.serial
            self._asked[call] = Shown(title, body, expiry == 0, hints)
        elif member == "NotificationClosed":
            self._shown.pop(message.body[0], None)
        elif message.header.message_type is MessageType.method_return:
            call = fields.get(HeaderFields.destination), fields[HeaderFields.reply_serial]
            if call in self._asked:
                self._shown[message.body[0]] = self._asked.pop(call)
