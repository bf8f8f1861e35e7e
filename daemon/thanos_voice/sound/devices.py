"""Finding a sound device, and playing one line on it. Everything here blocks."""

import contextlib
import functools
import threading
from typing import TYPE_CHECKING

from thanos_voice.sound.feed import Feed
from thanos_voice.words.plain import plain

if TYPE_CHECKING:
    from thanos_voice.sound.native import Context, Output

LISTING_SECONDS = 3


def output_devices() -> list[str]:
    """Names that `voice.device` accepts. Empty if there is no device, or no answer in time."""
    names: list[str] = []
    lister = threading.Thread(target=lambda: names.extend(_list_names()), daemon=True)
    lister.start()
    lister.join(LISTING_SECONDS)
    return list(names)


def _list_names() -> list[str]:
    from thanos_voice.sound.native import BACKENDS, Context, DeviceError

    for backend in BACKENDS:
        with contextlib.suppress(DeviceError), contextlib.closing(Context(backend)) as context:
            if outputs := list(filter(context.works, context.outputs())):
                names = [output.name.casefold() for output in outputs]
                return [
                    output.name if names.count(output.name.casefold()) == 1 else output.address
                    for output in outputs
                ]
    return []


def _find(outputs: list["Output"], wanted: str) -> "Output | None":
    wanted = plain(wanted).casefold()
    exact = [o for o in outputs if wanted in (o.name.casefold(), o.address.casefold())]
    return next(iter(exact or [o for o in outputs if wanted in o.name.casefold()]), None)


class Devices:
    """Opens a device for each line, and so follows a change of headphones. One thread at a time."""

    def __init__(self) -> None:
        self.missing = ""  # The chosen device, if the last line had to do without it.
        # Kept between lines to save a connection. Only ever the first choice of backend, so that
        # a sound server that starts after us is still found.
        self._kept: Context | None = None

    def prepare(self, device: str) -> None:
        from thanos_voice.sound.native import BACKENDS, Context, DeviceError

        with contextlib.suppress(DeviceError):
            self._kept = self._kept or Context(BACKENDS[0])
            self._choose(self._kept, device)

    def play(self, feed: Feed, device: str, volume: float) -> None:
        """Return when the feed is heard or abandoned, or with it untouched if nothing opens."""
        from thanos_voice.sound.native import BACKENDS, Context, DeviceError

        if self._kept:
            if self._play_on(self._kept, feed, device, volume):
                return
            self._kept.close()  # Its server may have been restarted.
            self._kept = None
        for backend in BACKENDS:
            if feed.abandoned or feed.pulls:
                return
            try:
                context = Context(backend)
            except DeviceError:
                continue
            played = self._play_on(context, feed, device, volume)
            if played and backend is BACKENDS[0]:
                self._kept = context
            else:
                context.close()

    def _play_on(self, context: "Context", feed: Feed, device: str, volume: float) -> bool:
        from thanos_voice.sound.native import DeviceError

        pull = functools.partial(feed.pull, buffer_seconds=context.backend.buffer_seconds)
        try:
            with context.open(self._choose(context, device), feed.rate, volume, pull) as start:
                feed.wait_for_cushion()
                if not feed.abandoned:
                    start()
                    feed.wait_until_over()
        except DeviceError:
            return False
        return True

    def _choose(self, context: "Context", device: str) -> "Output | None":
        output = _find(context.outputs(), device) if device else None
        self.missing = "" if output else device
        return output
