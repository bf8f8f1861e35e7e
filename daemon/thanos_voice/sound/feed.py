"""A line's samples on their way from the event loop to the sound device's thread."""

import threading
import time

from thanos_voice.sound.clip import SAMPLE_BYTES, Clip

# A device takes a whole buffer in its first gulp. Starting a stream on less would put a gap
# inside its first word, so samples gather until there are this many, or for this long.
CUSHION_SECONDS = 0.35
TAIL_MARGIN_SECONDS = 0.03


class Feed:
    """Safe to use from any thread. No method but the two `wait`s blocks."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.pulls = 0  # Grows for as long as the device is alive.
        self.heard = False  # Whether the last sample has left the device's buffer.
        self.ended = False  # Whether all samples have been added.
        self.abandoned = False
        self._changed = threading.Condition()
        self._pcm = bytearray()
        self._flowing = False
        self._gathering_since = 0.0
        self._silent_bytes = 0  # Played since the last sample.

    @property
    def queued_seconds(self) -> float:
        return self._seconds(len(self._pcm))

    def add(self, pcm: bytes) -> None:
        with self._changed:
            if not self._pcm:
                self._gathering_since = time.monotonic()
            self._pcm += pcm
            if not self._flowing:
                self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            self.ended = True
            self._changed.notify_all()

    def abandon(self) -> None:
        with self._changed:
            self.abandoned = True
            self._changed.notify_all()

    def pull(self, size: int, buffer_seconds: float) -> bytes:
        """The next samples for a device that holds `buffer_seconds`. It pads them with silence."""
        with self._changed:
            self.pulls += 1
            pcm = b""
            if not self.abandoned and (self._flowing or self._has_gathered()):
                pcm = bytes(self._pcm[:size])
                del self._pcm[:size]
                self._flowing = len(pcm) == size
            self._silent_bytes = size - len(pcm) + (0 if pcm else self._silent_bytes)
            # miniaudio cannot drain a device, so silence pushes the last sample out.
            flushed = self._seconds(self._silent_bytes) >= buffer_seconds + TAIL_MARGIN_SECONDS
            if flushed and self.ended and not self._pcm:
                self.heard = True
                self._changed.notify_all()
            return pcm

    def take_all(self) -> Clip:
        with self._changed:
            pcm, self._pcm = self._pcm, bytearray()
        return Clip(bytes(pcm), self.rate)

    def wait_for_cushion(self) -> None:
        with self._changed:
            self._changed.wait_for(
                lambda: self.abandoned or self._has_gathered(),
                self._gathering_since + CUSHION_SECONDS - time.monotonic(),
            )

    def wait_until_over(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.abandoned or self.heard)

    def _has_gathered(self) -> bool:
        waited = time.monotonic() - self._gathering_since
        return self.ended or max(self.queued_seconds, waited) >= CUSHION_SECONDS

    def _seconds(self, size: int) -> float:
        return size / SAMPLE_BYTES / self.rate
