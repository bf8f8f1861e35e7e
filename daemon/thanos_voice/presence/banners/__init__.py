"""Banners on the desktop: one for each key, which can be replaced, withdrawn and clicked.

One task does all the work, in order. A caller that stops waiting therefore never interrupts a
request, and a banner that appears too late is still known, and is taken back.
"""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable

import trio
from msgspec import Struct, field

from thanos_voice.base import system
from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.base.libraries import loading
from thanos_voice.base.plain import plain
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.presence import desktop
from thanos_voice.presence.banners.means import Banner, Means

WAIT_SECONDS = 10
SHUTDOWN_SECONDS = 1
MAX_WAITING = 64
MAX_CLICKS = 8  # Being acted on at once.
MAX_TITLE_CHARACTERS, MAX_BODY_CHARACTERS = 120, 400
_TOO_SLOW = (
    f"The desktop did not answer about banners within {WAIT_SECONDS} seconds.",
    "Restart its notification service, or log in again.",
)

log = logging.getLogger(__name__)


class _Request(Struct):
    banner: Banner | None  # None withdraws.
    error: UserError | None = None
    done: trio.Event = field(default_factory=trio.Event)


class Banners:
    """`on_click` is given the banner's key, in a task of its own.

    On macOS a click runs `thanos-voice go --agent KEY` instead. `on_new_server` is called when
    a notification server has started, with the keys of the banners that went with the last one.
    """

    def __init__(
        self,
        on_click: Callable[[str], Awaitable[None]],
        on_new_server: Callable[[list[str]], None] = lambda _: None,
    ) -> None:
        self._on_click = on_click
        self._on_new_server = on_new_server
        self._waiting: dict[str, _Request] = {}
        self._in_progress: str | None = None
        self._means: Means | None = None
        self._asked = Wakeup()

    async def show(self, key: str, title: str, body: str, *, is_urgent: bool) -> None:
        """If this raises UserError or is cancelled, the key is left with no banner."""
        if len(self._waiting) >= MAX_WAITING and key not in self._waiting:
            raise UserError("Too many banners are waiting for the desktop.", _TOO_SLOW[1])
        title, body = _cut(title, MAX_TITLE_CHARACTERS), _cut(body, MAX_BODY_CHARACTERS)
        request = self._ask(key, Banner(title, body, is_urgent))
        try:
            with trio.move_on_after(WAIT_SECONDS):
                await request.done.wait()
        finally:
            if not request.done.is_set():
                request.banner, request.error = None, UserError(*_TOO_SLOW)
        if request.error:
            raise request.error

    async def withdraw(self, key: str) -> None:
        """Never raises. If the desktop is slow, the work goes on after this has returned."""
        showing = self._means.showing() if self._means else []
        if key in self._waiting or key == self._in_progress or key in showing:
            with trio.move_on_after(WAIT_SECONDS):
                await self._ask(key, None).done.wait()

    def is_gone(self, key: str) -> bool:
        """Whether it is known to be off the screen, as once it has expired or been closed."""
        return self._means is None or self._means.is_gone(key)

    async def look(self) -> str:
        """Name the means, or raise UserError. This shows nothing, and needs no `run`."""
        error = UserError(*_TOO_SLOW)
        with trio.move_on_after(WAIT_SECONDS):
            async with _open(lambda _: None, lambda _: None) as means:
                try:
                    return await means.look()
                except UserError as problem:  # Or it would leave the block in a group.
                    error = problem
        raise error

    async def run(self) -> None:
        async with trio.open_nursery() as clicks:

            def clicked(key: str) -> None:
                if len(clicks.child_tasks) < MAX_CLICKS:
                    clicks.start_soon(self._click, key)

            while True:
                while not self._waiting:
                    await self._asked.wait()
                try:
                    async with _open(clicked, self._on_new_server) as self._means:
                        await self._serve(self._means)
                except UserError as error:
                    while self._waiting:
                        _finish(self._waiting.popitem()[1], error)

    def _ask(self, key: str, banner: Banner | None) -> _Request:
        if earlier := self._waiting.get(key):
            _finish(earlier, UserError("The banner was out of date before it could be shown."))
        request = self._waiting[key] = _Request(banner)
        self._asked.set()
        return request

    async def _serve(self, means: Means) -> None:
        try:
            while True:
                while not self._waiting:
                    await self._asked.wait()
                key = self._in_progress = next(iter(self._waiting))
                await _carry_out(means, key, self._waiting.pop(key))
                self._in_progress = None
        finally:
            with trio.move_on_after(SHUTDOWN_SECONDS, shield=True):
                for key in means.showing():
                    await _attempt(means.withdraw(key))

    async def _click(self, key: str) -> None:
        try:
            await self._on_click(key)
        except UserError as error:
            log.warning("%s", error)
        except Exception as error:  # noqa: BLE001 (one click must not end the daemon)
            log_bug(log, "a click on a banner", error)


@contextlib.asynccontextmanager
async def _open(
    on_click: Callable[[str], None], on_new_server: Callable[[list[str]], None]
) -> AsyncIterator[Means]:
    if desktop.desktop_is_off():
        raise UserError(f"Banners are off, since {desktop.OFF_SWITCH} is set.", "Unset it.")
    if system.is_macos():
        from thanos_voice.presence.banners.mac import MacBanners

        yield MacBanners()
        return
    with loading("jeepney"):
        from thanos_voice.presence.banners.linux import open_banners
    async with open_banners(on_click, on_new_server) as banners:
        yield banners


async def _carry_out(means: Means, key: str, request: _Request) -> None:
    error = await _attempt(means.show(key, request.banner)) if request.banner else None
    if error or not request.banner:  # The caller may have given up meanwhile.
        await _attempt(means.withdraw(key))
    _finish(request, error)


async def _attempt(work: Awaitable[None]) -> UserError | None:
    try:
        await work
    except UserError as error:
        return error
    except Exception as error:  # noqa: BLE001 (one banner must not end the daemon)
        log_bug(log, "a banner", error)
        return UserError("A bug kept the banner from being shown.", "See the log.")
    return None


def _finish(request: _Request, error: UserError | None) -> None:
    request.error = error
    request.done.set()


def _cut(text: str, limit: int) -> str:
    text = plain(text)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
