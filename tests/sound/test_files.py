import array
import contextlib
import io
import wave

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.tones import LEVEL, bursts, chunks, encoded, peak, tone
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.decode import decode_audio
from thanos_voice.sound.splice import Splicer
from thanos_voice.sound.wav import wav_bytes

RATES = st.sampled_from([8000, 16_000, 19_183, 22_050, 24_000, 44_100, 48_000])


@pytest.mark.parametrize(
    "options", ["-t wav -b 8", "-t wav -b 24", "-t wav -e float", "-t flac", "-t ogg", "-t mp3"]
)
def test_a_stereo_file_becomes_a_mono_clip(options):
    clip = decode_audio(encoded(tone(1, rate=44_100), "-c", "2", *options.split()))
    assert clip.rate == 44_100
    assert bursts(clip.pcm, clip.rate) == [pytest.approx((1, 440), rel=0.03)]
    assert peak(clip.pcm) == pytest.approx(LEVEL, rel=0.15)


def test_a_wav_file_holds_exactly_its_clips():
    first, second = tone(0.1), tone(0.2, 880)
    data = wav_bytes([first, second])
    assert decode_audio(data) == Clip(first.pcm + second.pcm, 22_050)
    with wave.open(io.BytesIO(data)) as file:
        assert file.getparams()[:4] == (1, 2, 22_050, 6615)


def test_a_wav_file_takes_the_highest_rate():
    pause = Clip(bytes(1600), 8000)
    clip = decode_audio(wav_bytes([tone(0.5, rate=16_000), pause, tone(0.5, 880, rate=24_000)]))
    assert clip.rate == 24_000
    assert bursts(clip.pcm, clip.rate) == [
        pytest.approx((0.5, 440), rel=0.02),
        pytest.approx((0.5, 880), rel=0.02),
    ]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "not WAV"),
        (b"<html>Too many requests</html>", "not WAV"),
        (wav_bytes([]), "no sound|not WAV"),
        (wav_bytes([Clip(bytes(100), 7)]), "rate of 7 Hz"),
        (wav_bytes([Clip(bytes(2 * 4000 * 301), 4000)]), "longer than 300 seconds"),
    ],
    ids=["empty", "html", "no samples", "absurd rate", "too long"],
)
def test_bad_data_is_explained(data, problem):
    with pytest.raises(ValueError, match=problem):
        decode_audio(data)


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "mp3"])
def test_a_damaged_file_gives_a_clip_or_a_value_error(kind):
    whole = encoded(tone(0.2), "-t", kind)
    places = st.integers(0, len(whole) - 1)

    @given(st.dictionaries(places, st.integers(0, 255), max_size=4), places)
    def check(changes, lost):
        data = bytes(changes.get(at, byte) for at, byte in enumerate(whole[: len(whole) - lost]))
        with contextlib.suppress(ValueError):
            assert 0 < decode_audio(data, max_seconds=5).seconds <= 5

    check()


@given(RATES, RATES, st.integers(31, 5000))
def test_where_a_stream_is_cut_makes_no_difference(old_rate, new_rate, size):
    clip = tone(0.2, rate=old_rate)
    whole = array.array("h", Splicer(new_rate).add(clip))
    pieced = array.array("h", b"".join(map(Splicer(new_rate).add, chunks(clip, size))))
    assert len(whole) == pytest.approx(0.2 * new_rate, abs=3)
    assert max(abs(a - b) for a, b in zip(whole, pieced, strict=True)) < LEVEL / 100
