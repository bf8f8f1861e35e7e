"""Clips as a sound file."""

import io
import wave
from collections.abc import Sequence

from thanos_voice.sound.clip import SAMPLE_BYTES, Clip
from thanos_voice.sound.splice import Splicer

EMPTY_FILE_RATE = 22_050  # samples a second


def wav_bytes(clips: Sequence[Clip]) -> bytes:
    """One WAV file of the clips in order, at the highest of their rates."""
    splicer = Splicer(max((clip.rate for clip in clips), default=EMPTY_FILE_RATE))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setnchannels(1)
        writer.setsampwidth(SAMPLE_BYTES)
        writer.setframerate(splicer.rate)
        writer.writeframes(b"".join(map(splicer.add, clips)))
    return file.getvalue()
