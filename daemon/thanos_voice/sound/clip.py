from array import array

import msgspec

SAMPLE_BYTES = 2
FADE_SECONDS = 0.3


class Clip(msgspec.Struct, frozen=True):
    """Mono, signed 16-bit, little-endian audio."""

    pcm: bytes
    rate: int  # samples a second

    @property
    def seconds(self) -> float:
        return len(self.pcm) / SAMPLE_BYTES / self.rate


def silence(seconds: float, rate: int) -> Clip:
    return Clip(bytes(round(seconds * rate) * SAMPLE_BYTES), rate)


def faded_at(clip: Clip, seconds: float) -> Clip:
    """A shorter clip stays as it is."""
    if clip.seconds < seconds:
        return clip
    samples = array("h", clip.pcm)[: round(seconds * clip.rate)]
    length = round(FADE_SECONDS * clip.rate)
    for from_end in range(1, length):
        samples[-from_end] = samples[-from_end] * from_end // length
    return Clip(samples.tobytes(), clip.rate)
