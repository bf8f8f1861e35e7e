"""Trimming and levelling. The daemon uses plain Python, as numpy would double its size."""

import math
import operator
from array import array

from thanos_voice.sound.clip import SAMPLE_BYTES, Clip

TARGET_RMS = 4000  # About -18 dBFS, measured where there is speech.
CEILING = 31_000
MAX_GAIN = 10
SILENT_BELOW = 100  # About -50 dBFS.
AUDIBLE = 350  # About -40 dBFS, after levelling.
BLOCK_SAMPLES = 256
LEAD_SECONDS = 0.002
TAIL_SECONDS = 0.04
MAX_GAIN_STEP = 1.03  # Between pieces of a stream; larger steps would click.


def polish(clip: Clip) -> Clip | None:
    """Make a clip audible from its start and as loud as the others. None if it is silent."""
    samples = _samples(clip.pcm)
    loudness = _Loudness()
    loudness.add(samples)
    if not loudness.count:
        return None
    gain = min(loudness.gain(), _headroom(samples))
    start = _first_above(samples, AUDIBLE / gain)
    from_end = _first_above(samples[::-1], AUDIBLE / gain)
    if start is None or from_end is None:
        return None
    start = max(0, start - round(LEAD_SECONDS * clip.rate))
    end = len(samples) - from_end + round(TAIL_SECONDS * clip.rate)
    return Clip(_amplified(samples[start:end], gain), clip.rate)


def polish_with_numpy(clip: Clip) -> Clip | None:
    """The same samples as `polish` gives, far sooner, for a worker that has numpy anyway."""
    import numpy

    samples = numpy.frombuffer(clip.pcm, "h", len(clip.pcm) // SAMPLE_BYTES).astype("int32")
    loudness = _Loudness()
    loudness.add(_samples(clip.pcm))
    if not loudness.count:
        return None
    levels = numpy.abs(samples)
    gain = min(loudness.gain(), CEILING / int(levels.max()))
    audible = numpy.flatnonzero(levels > AUDIBLE / gain)
    if not audible.size:
        return None
    start = max(0, audible[0] - round(LEAD_SECONDS * clip.rate))
    end = audible[-1] + 1 + round(TAIL_SECONDS * clip.rate)
    return Clip((samples[start:end] * int(gain * 1024) >> 10).astype("h").tobytes(), clip.rate)


class StreamPolisher:
    """The same for audio that cannot wait for its end: the gain drifts to the right one."""

    def __init__(self) -> None:
        self._loudness = _Loudness()
        self._gain = 1.0
        self._begun = False

    def feed(self, piece: Clip) -> Clip | None:
        """None while the stream is still silent."""
        samples = _samples(piece.pcm)
        if not self._begun:
            start = _first_above(samples, AUDIBLE)
            if start is None:
                return None
            samples = samples[max(0, start - round(LEAD_SECONDS * piece.rate)) :]
            self._begun = True
        self._loudness.add(samples)
        wanted = max(self._loudness.gain(), self._gain / MAX_GAIN_STEP)
        self._gain = min(wanted, self._gain * MAX_GAIN_STEP, _headroom(samples))
        return Clip(_amplified(samples, self._gain), piece.rate)


class _Loudness:
    """The mean power of all that is not a pause."""

    STRIDE = 5  # Every fifth sample tells the power well enough.

    def __init__(self) -> None:
        self.energy = 0
        self.count = 0

    def add(self, samples: "array[int]") -> None:
        for start in range(0, len(samples), BLOCK_SAMPLES):
            block = samples[start : start + BLOCK_SAMPLES : self.STRIDE]
            energy = sum(map(operator.mul, block, block))
            if energy > SILENT_BELOW**2 * len(block):
                self.energy += energy
                self.count += len(block)

    def gain(self) -> float:
        if not self.count:
            return 1
        return min(MAX_GAIN, TARGET_RMS / math.sqrt(self.energy / self.count))


def _samples(pcm: bytes) -> "array[int]":
    return array("h", pcm[: len(pcm) - len(pcm) % SAMPLE_BYTES])


def _headroom(samples: "array[int]") -> float:
    return CEILING / max(max(samples, default=1), -min(samples, default=0), 1)


def _first_above(samples: "array[int]", level: float) -> int | None:
    return next((index for index, sample in enumerate(samples) if abs(sample) > level), None)


def _amplified(samples: "array[int]", gain: float) -> bytes:
    fixed = int(gain * 1024)
    return array("h", [sample * fixed >> 10 for sample in samples]).tobytes()
