"""Questions to PulseAudio or PipeWire's PulseAudio service, each with a limit of time.

pulsectl calls libpulse, which desktops have even where pactl is missing. Importing this module
raises OSError where they do not.
"""

import contextlib
import math
import time
from collections.abc import Iterator

import pulsectl

from thanos_voice.base.paths import NAME
from thanos_voice.sound.errors import DetectionError

ANSWER_SECONDS = 4
POLL_SECONDS = 0.005


class PulseClient(pulsectl.Pulse):  # type: ignore[misc]
    def __init__(self) -> None:
        self._deadline = math.inf
        super().__init__(NAME, connect=False)

    @contextlib.contextmanager
    def asking(self, failure: str = "the sound server has gone") -> Iterator[None]:
        self._deadline = time.monotonic() + ANSWER_SECONDS
        try:
            yield
        except DetectionError:
            raise
        except Exception:  # noqa: BLE001 (pulsectl's errors share no base class)
            raise DetectionError(failure) from None

    def close(self) -> None:
        super().close()
        if not self._loop:  # Its callbacks would keep it, 15 kB a line, until a full collection.
            self._pa_state_cb = self._pa_subscribe_cb = None

    def _pulse_iterate(self, block: bool = True) -> None:
        """pulsectl would wait for a frozen server for ever."""
        if time.monotonic() > self._deadline:
            raise DetectionError("the sound server does not answer")
        self._pulse_poll(POLL_SECONDS)
