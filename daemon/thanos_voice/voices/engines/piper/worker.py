"""The process that holds Piper's model. Only workers import piper-tts (GPL)."""

import functools
import json
from pathlib import Path
from typing import NamedTuple

from thanos_voice.base.worker_child import Send
from thanos_voice.sound.clip import Clip
from thanos_voice.voices.faults import LASTING_SECONDS, EngineError
from thanos_voice.voices.models.espeak import short_data_path
from thanos_voice.voices.models.polish import polish_with_numpy
from thanos_voice.voices.models.session import open_session
from thanos_voice.voices.models.stamps import Stamp, stamp

LOADED_MODELS = 2

# Against the model's own values. The recording is slowed further, when it is deepened.
TITAN_LENGTH = 1.04
TITAN_TIMBRE_VARIETY = 0.35
TITAN_RHYTHM_VARIETY = 0.4

# The longest that honest speech runs, from recordings of en_US-john-medium.
EDGE_SECONDS = 0.55
PHONEME_SECONDS = 0.062
PAUSE_SECONDS = 0.3
# Other models speak more slowly, and their long recordings show by how much. Beyond this is babble.
MAX_SLOWNESS = 1.5
TELLING_PHONEMES = 25

_PAUSES = frozenset(".,!?;:")


class Request(NamedTuple):
    model: str  # A path.
    text: str
    character: bool
    cache: bool


class Model:
    def __init__(self, path: str, *, cache: bool = False) -> None:
        session = open_session(path, cache=cache)
        from piper import PiperConfig, PiperVoice

        self._voice = PiperVoice(
            config=PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes())),
            session=session,
            espeak_data_dir=short_data_path(),
        )
        self.rate: int = self._voice.config.sample_rate
        self._slowness = 1.0

    def speak(self, text: str, character: bool) -> bytes:
        """A recording that does not babble. Raises EngineError.

        Some words set the model off into seconds of noise, most of all as a sentence of their
        own. So sentences are joined, and audio too long for its phonemes is made again with
        other edges, which changes what the model does with it.
        """
        phonemes, ending = _as_one_sentence(self._voice.phonemize(text))
        if not phonemes:
            return b""
        pauses = sum(phoneme in _PAUSES for phoneme in phonemes)
        seconds = EDGE_SECONDS + PHONEME_SECONDS * len(phonemes) + PAUSE_SECONDS * pauses
        honest_bytes = 2 * self.rate * seconds
        recordings = []
        for before, after in ((" ", ending), ("", ", "), ("", "")):
            recordings.append(self._record([*before, *phonemes, *after], character))
            if len(recordings[-1]) <= honest_bytes * self._slowness:
                return recordings[-1]
        shortest = min(recordings, key=len)
        slowness = len(shortest) / honest_bytes
        if slowness > MAX_SLOWNESS:
            raise EngineError("Piper babbled in every attempt at this text.", scope="text")
        if len(phonemes) >= TELLING_PHONEMES:
            self._slowness = slowness
        return shortest

    def _record(self, phonemes: list[str], character: bool) -> bytes:
        import numpy
        from piper import SynthesisConfig

        own = self._voice.config
        style = SynthesisConfig()
        if character:
            style = SynthesisConfig(
                length_scale=own.length_scale * TITAN_LENGTH,
                noise_scale=own.noise_scale * TITAN_TIMBRE_VARIETY,
                noise_w_scale=own.noise_w_scale * TITAN_RHYTHM_VARIETY,
            )
        audio = self._voice.phoneme_ids_to_audio(self._voice.phonemes_to_ids(phonemes), style)
        assert not isinstance(audio, tuple)
        peak = max(float(numpy.abs(audio).max()), 0.01)
        return bytes((audio * (32_000 / peak)).astype("<i2").tobytes())


def _as_one_sentence(sentences: list[list[str]]) -> tuple[list[str], str]:
    """The phonemes with commas for full stops, and the mark that ended them."""
    joined: list[str] = []
    ending = "."
    for sentence in sentences:
        end = len(sentence)
        while end and (sentence[end - 1] in _PAUSES or sentence[end - 1] == " "):
            end -= 1
        if end:
            joined += [",", " ", *sentence[:end]] if joined else sentence[:end]
            ending = "".join(sentence[end:]) or "."
    return joined, ending


@functools.lru_cache(LOADED_MODELS)
def _load(path: str, cache: bool, *_: Stamp) -> Model:
    try:
        return Model(path, cache=cache)
    except ImportError as error:
        problem, fix = f"Piper cannot import {error.name}.", "Reinstall thanos-voice."
    except Exception:  # noqa: BLE001 (onnxruntime's errors share no other base)
        problem = f"Piper cannot load {path}."
        fix = "Replace it and its .json, or delete the files they link to; then reload."
    raise EngineError(problem, fix, LASTING_SECONDS, "voice")


def handle(request: Request, send: Send[Clip]) -> None:
    model = _load(
        request.model, request.cache, stamp(request.model), stamp(f"{request.model}.json")
    )
    try:
        samples = model.speak(request.text, request.character)
    except ImportError as error:  # Piper imports what a language needs at its first text.
        problem = f"This voice of Piper needs {error.name}, which is not installed."
        fix = (
            "Choose another voice, or add Piper's extra for its language to your "
            "`uv tool install` command, as in `--with 'piper-tts[ja]'`."
        )
        raise EngineError(problem, fix, LASTING_SECONDS, "voice") from None
    clip = polish_with_numpy(Clip(samples, model.rate))
    send(clip or Clip(b"", model.rate))
