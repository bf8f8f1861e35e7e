"""Finding a sound device, and playing one line on it. Everything here blocks."""

import contextlib
import functools
import os
import threading
from typing import TYPE_CHECKING

from thanos_voice.base import system
from thanos_voice.base.plain import plain
from thanos_voice.settings.voice import VoiceSettings
from thanos_voice.sound.errors import CHOSEN_ABSENT, NO_ANSWER, NO_DEVICE, DeviceError
from thanos_voice.sound.feed import Feed
from thanos_voice.sound.mixer import output_fault

if TYPE_CHECKING:
    from thanos_voice.sound.native import Context, Device

LISTING_SECONDS = 3
NO_SOUND_VARIABLE = "THANOS_VOICE_NO_SOUND"


def sound_is_off() -> bool:
    """Whether to act as a machine with no sound device and no microphone."""
    return os.environ.get(NO_SOUND_VARIABLE) == "1"


def output_devices() -> list[str]:
    """Names that `voice.device` accepts. Empty if there is no device, or no answer in time."""
    outputs = _outputs() or []
    names = [output.name.casefold() for output in outputs]
    return [o.name if names.count(o.name.casefold()) == 1 else o.address for o in outputs]


def has_device(wanted: str) -> bool:
    return _find(_outputs() or [], wanted) is not None


def why_unplayable(settings: VoiceSettings) -> str:
    """The reason why a line would not be heard now, or ""."""
    outputs = _outputs()
    if not outputs:
        return NO_ANSWER if outputs is None else NO_DEVICE
    chosen = _find(outputs, settings.device) if settings.device else None
    if settings.device and settings.device_only and not chosen:
        return CHOSEN_ABSENT
    return output_fault(chosen.address if chosen else "")


def _outputs() -> list["Device"] | None:
    """None if there is no answer in time."""
    if sound_is_off():
        return []
    outputs: list[Device] = []
    lister = threading.Thread(target=lambda: outputs.extend(_list_outputs()), daemon=True)
    lister.start()
    lister.join(LISTING_SECONDS)
    return None if lister.is_alive() else outputs


def _list_outputs() -> list["Device"]:
    from thanos_voice.sound.native import Context, backends

    for backend in backends():
        with contextlib.suppress(DeviceError), contextlib.closing(Context(backend)) as context:
            if outputs := list(filter(context.works, context.outputs())):
                return outputs
    return []


def _find(outputs: list["Device"], wanted: str) -> "Device | None":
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
        from thanos_voice.sound.native import Context, backends

        with contextlib.suppress(DeviceError):
            self._kept = self._kept or Context(backends()[0])
            self._choose(self._kept, device)

    def play(self, feed: Feed, settings: VoiceSettings) -> None:
        """Return when the feed is heard or abandoned, or with it untouched if nothing opens."""
        from thanos_voice.sound.native import Context, backends

        self.missing = ""
        if self._kept:
            if self._play_on(self._kept, feed, settings):
                return
            self._kept.close()  # Its server may have been restarted.
            self._kept = None
        for backend in backends():
            if feed.abandoned or feed.pulls:
                return
            try:
                context = Context(backend)
            except DeviceError:
                continue
            if self._play_on(context, feed, settings) and backend is backends()[0]:
                self._kept = context
            else:
                context.close()

    def _play_on(self, context: "Context", feed: Feed, settings: VoiceSettings) -> bool:
        pull = functools.partial(feed.pull, buffer_seconds=context.backend.buffer_seconds)
        try:
            output = self._choose(context, settings.device)
            if output is None and settings.device and settings.device_only:
                return False
            if output is None and system.is_macos():
                # miniaudio can hang or crash if it follows a change of default mid-line.
                output = next((each for each in context.outputs() if each.is_default), None)
            with context.open(output, feed.rate, settings.volume, pull) as start:
                feed.wait_for_cushion()
                if not feed.abandoned:
                    start()
                    feed.wait_until_over()
        except DeviceError:
            return False
        return True

    def _choose(self, context: "Context", device: str) -> "Device | None":
        outputs = context.outputs() if device else []
        output = _find(outputs, device)
        if outputs:  # A backend with no outputs says nothing about the device.
            self.missing = "" if output else device
        return output
