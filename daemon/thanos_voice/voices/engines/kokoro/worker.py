"""The process that holds Kokoro's model. Its phonemes come from piper-tts (GPL)."""

import contextlib
import functools
import json
import textwrap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from thanos_voice.base.worker_child import Send
from thanos_voice.sound.clip import Clip
from thanos_voice.voices.faults import LASTING_SECONDS, EngineError
from thanos_voice.voices.models.espeak import short_data_path
from thanos_voice.voices.models.polish import polish_with_numpy
from thanos_voice.voices.models.session import open_session
from thanos_voice.voices.models.stamps import Stamp, stamp

RATE = 24_000
# A voice is a table with one row, a style, for each length of text.
VOICE_ROWS, STYLE_VALUES = 510, 256
MAX_TOKENS = 250  # In one run. Memory grows with the length of the sound.
LOADED_VOICES = 8
# Sounds that espeak-ng writes in some English words, and the nearest that the voices were taught.
_NEAREST = str.maketrans({"ʲ": "j", "r": "ɹ", "x": "k", "ɬ": "l"})


class Request(NamedTuple):
    model: str  # This and the next two are paths.
    tokenizer: str
    voice: str
    text: str
    cache: bool


class Recording(msgspec.Struct, frozen=True):
    clip: Clip
    work_seconds: float  # By the clock, without the time to load.


class Model:
    def __init__(self, path: str, tokenizer: str, *, cache: bool = False) -> None:
        with _reading(tokenizer):
            self._tokens: dict[str, int] = json.loads(Path(tokenizer).read_bytes())["model"][
                "vocab"
            ]
        with _reading(path):
            self._session = open_session(path, cache=cache)
            from piper.phonemize_espeak import EspeakPhonemizer

            self._espeak = EspeakPhonemizer(short_data_path())

    def speak(self, text: str, voice: str) -> Clip:
        """`voice` is a path. The name of a British voice starts with b."""
        import numpy

        styles = _styles(voice, stamp(voice))
        accent = "en" if Path(voice).name.startswith("b") else "en-us"
        phonemes = " ".join(map("".join, self._espeak.phonemize(accent, text)))
        parts = [numpy.zeros(1)]
        for run in runs(phonemes.translate(_NEAREST)):
            tokens = [self._tokens[phoneme] for phoneme in run if phoneme in self._tokens]
            inputs = {
                "input_ids": [[0, *tokens, 0]],
                "style": styles[len(tokens)],
                "speed": numpy.ones(1, numpy.float32),
            }
            parts.append(self._session.run(None, inputs)[0].ravel())
        audio = numpy.concatenate(parts)
        peak = max(float(numpy.abs(audio).max()), 1)
        return Clip((audio * (32_000 / peak)).astype("<i2").tobytes(), RATE)


def runs(phonemes: str) -> list[str]:
    """Cut between words. A short text can have many phonemes, as a long number does."""
    return textwrap.wrap(phonemes, MAX_TOKENS)


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        problem, fix = f"Kokoro cannot import {error.name}.", "Reinstall thanos-voice."
    except Exception:  # noqa: BLE001 (onnxruntime's errors share no other base)
        problem = f"Kokoro cannot load {path}."
        fix = "Replace it, or delete the file that it links to; then run `thanos-voice reload`."
    else:
        return
    raise EngineError(problem, fix, LASTING_SECONDS, "voice")


@functools.lru_cache(LOADED_VOICES)
def _styles(path: str, _: Stamp) -> Any:
    import numpy

    with _reading(path):
        values = numpy.fromfile(path, "<f4", VOICE_ROWS * STYLE_VALUES)
        return values.reshape(VOICE_ROWS, 1, STYLE_VALUES)


@functools.lru_cache(1)
def _load(path: str, tokenizer: str, cache: bool, *_: Stamp) -> Model:
    return Model(path, tokenizer, cache=cache)


def handle(request: Request, send: Send[Recording]) -> None:
    files = request.model, request.tokenizer
    model = _load(*files, request.cache, *map(stamp, files))
    began = time.monotonic()
    clip = polish_with_numpy(model.speak(request.text, request.voice))
    send(Recording(clip or Clip(b"", RATE), time.monotonic() - began))
