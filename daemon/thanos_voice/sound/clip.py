import msgspec

SAMPLE_BYTES = 2


class Clip(msgspec.Struct, frozen=True):
    """Mono, signed 16-bit, little-endian audio."""

    pcm: bytes
    rate: int  # samples a second

    @property
    def seconds(self) -> float:
        return len(self.pcm) / SAMPLE_BYTES / self.rate


def silence(seconds: float, rate: int) -> Clip:
    return Clip(bytes(round(seconds * rate) * SAMPLE_BYTES), rate)
