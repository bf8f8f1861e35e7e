"""Sound files as clips."""

from thanos_voice.sound.clip import SAMPLE_BYTES, Clip

MAX_SECONDS = 300
MIN_RATE, MAX_RATE = 4000, 192_000  # samples a second
BLOCK_SAMPLES = 32_768


def decode_audio(data: bytes, max_seconds: float = MAX_SECONDS) -> Clip:
    """WAV, MP3, FLAC or Ogg Vorbis, mixed down to mono at its own rate. Blocks.

    The text of a ValueError says what is wrong with the data.
    """
    from _miniaudio import ffi, lib  # See native.py for why not `miniaudio`.

    decoder = ffi.new("ma_decoder *")
    config = lib.ma_decoder_config_init(lib.ma_format_s16, 1, 0)
    source = ffi.from_buffer(data)  # The decoder reads it in place.
    if lib.ma_decoder_init_memory(source, len(data), ffi.addressof(config), decoder):
        raise ValueError("it is not WAV, MP3, FLAC or Ogg Vorbis audio")
    try:
        rate = decoder.outputSampleRate
        if not MIN_RATE <= rate <= MAX_RATE:
            raise ValueError(f"its rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")
        pcm = bytearray()
        block, count = ffi.new("int16_t[]", BLOCK_SAMPLES), ffi.new("ma_uint64 *")
        while True:
            result = lib.ma_decoder_read_pcm_frames(decoder, block, BLOCK_SAMPLES, count)
            pcm += ffi.buffer(block, count[0] * SAMPLE_BYTES)
            if len(pcm) > max_seconds * rate * SAMPLE_BYTES:
                raise ValueError(f"it is longer than {max_seconds:g} seconds")
            if result != lib.MA_SUCCESS or not count[0]:
                break
    finally:
        lib.ma_decoder_uninit(decoder)
    if not pcm:
        raise ValueError("it holds no sound")
    return Clip(bytes(pcm), rate)
