"""Banners through the notification server on the session bus.

The connection lasts, since GNOME tells only the one that posted a banner of a click on it, and
lets no other replace or close it.
"""

import contextlib
import html
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from thanos_voice.base import paths
from thanos_voice.base.bounded import remember
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.presence import desktop
from thanos_voice.presence.banners.means import MAX_BANNERS, PROBLEM_KEY, Banner
from thanos_voice.presence.bus import Bus, BusError, Interface, Message, open_bus

# Longer than a caller waits: a server that thaws shows the banner, and then we need its id.
ANSWER_SECONDS = 25
MAX_NAME_CHARACTERS = 60
_BUS = "org.freedesktop.DBus"
_NAME = "org.freedesktop.Notifications"
_ANY_SERVER = Interface(_NAME, "/org/freedesktop/Notifications", _NAME)
_NEVER, _SERVERS_CHOICE = 0, -1  # When a banner expires.
# Always of normal urgency, since a critical banner breaks through Do Not Disturb.
_HINTS = {"urgency": ("y", 1), "suppress-sound": ("b", True)}


class _Posted(NamedTuple):
    server: str  # Its unique name. The next server gives the same ids to other programs' banners.
    id: int


@contextlib.asynccontextmanager
async def open_banners(
    on_click: Callable[[str], None], on_new_server: Callable[[list[str]], None]
) -> AsyncIterator["LinuxBanners"]:
    posted: dict[str, _Posted] = {}

    def on_signal(signal: Message) -> None:
        if (signal.sender, signal.member) == (_BUS, "NameOwnerChanged") and signal.body[2]:
            lost = [key for key, banner in posted.items() if banner.server != signal.body[2]]
            for key in lost:
                del posted[key]
            on_new_server(lost)
        about = (signal.sender, *signal.body[:1])
        for key in [key for key, banner in posted.items() if banner == about]:
            if signal.member == "NotificationClosed":
                del posted[key]
            elif signal.member == "ActionInvoked":
                on_click(key)

    rules = [f"sender='{_NAME}',interface='{_NAME}'", f"member='NameOwnerChanged',arg0='{_NAME}'"]
    async with open_bus(desktop.session_bus, rules, on_signal, on_loss=posted.clear) as bus:
        yield LinuxBanners(bus, posted)


class LinuxBanners:
    def __init__(self, bus: Bus, posted: dict[str, _Posted]) -> None:
        self._bus = bus
        self._posted = posted

    def showing(self) -> list[str]:
        return list(self._posted)

    def is_gone(self, key: str) -> bool:
        return key not in self._posted

    async def show(self, key: str, banner: Banner) -> None:
        server, _, _, (abilities,) = await self._call(_NAME, "GetCapabilities", returns="as")
        title, body = banner.title, banner.body
        if "body" not in abilities:
            title, body = ": ".join(filter(None, (title, body))), ""
        elif "body-markup" in abilities:  # A title is never markup.
            body = html.escape(body, quote=False)
        earlier = self._posted.get(key)
        replaces = earlier.id if earlier and earlier.server == server else 0
        actions = (
            ["default", "Go to the agent"] if "actions" in abilities and key != PROBLEM_KEY else []
        )
        expiry = _NEVER if banner.is_urgent else _SERVERS_CHOICE
        arguments = paths.NAME, replaces, "utilities-terminal", title, body, actions, _HINTS, expiry
        answer = await self._call(server, "Notify", "susssasa{sv}i", *arguments, returns="u")
        remember(self._posted, key, _Posted(server, answer.body[0]), MAX_BANNERS)

    async def withdraw(self, key: str) -> None:
        if banner := self._posted.pop(key, None):
            await self._call(banner.server, "CloseNotification", "u", banner.id, returns="")

    async def look(self) -> str:
        name = (await self._call(_NAME, "GetServerInformation", returns="ssss")).body[0]
        [abilities] = (await self._call(_NAME, "GetCapabilities", returns="as")).body
        lack = "" if "actions" in abilities else ", which reports no clicks"
        return f"Banners are shown by {plain(name)[:MAX_NAME_CHARACTERS]}{lack}."

    async def _call(
        self, server: str, method: str, signature: str = "", *arguments: object, returns: str
    ) -> Message:
        try:
            return await self._bus.call(
                _ANY_SERVER._replace(service=server),
                method,
                signature,
                *arguments,
                returns=returns,
                seconds=ANSWER_SECONDS,
                may_start=True,
            )
        except BusError as error:
            raise UserError(
                f"No notification server takes banners ({error}).",
                "Log in to a desktop that has one, start one such as dunst or mako, or run "
                "`thanos-voice config set banner.when never`.",
            ) from None
