"""The process that holds Piper's model. It is the only code that imports piper-tts (GPL)."""

import functools
import json
import os
import sys
from pathlib import Path

import msgspec

from thanos_voice.sound.clip import Clip
from thanos_voice.voices import pipe
from thanos_voice.voices.faults import LASTING_SECONDS, EngineError, Fault
from thanos_voice.voices.polish import polish_with_numpy

LOADED_MODELS = 2
MAX_THREADS = 4

# Against the model's own values. The take is slowed further, when it is deepened.
TITAN_LENGTH = 1.04
TITAN_TIMBRE_VARIETY = 0.35
TITAN_RHYTHM_VARIETY = 0.4

# The longest that honest speech runs, from takes of en_US-john-medium.
EDGE_SECONDS = 0.55
PHONEME_SECONDS = 0.062
PAUSE_SECONDS = 0.3
# Other models speak more slowly, and their long takes show by how much. Beyond this is babble.
MAX_SLOWNESS = 1.5
TELLING_PHONEMES = 25

_PAUSES = frozenset(".,!?;:")


class Model:
    def __init__(self, path: str) -> None:
        # onnxruntime reports to Microsoft unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from piper import PiperConfig, PiperVoice

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(MAX_THREADS, os.cpu_count() or 1)
        # Spinning threads would take a core from the agent, and from playback.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._voice = PiperVoice(
            config=PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes())),
            session=onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]),
        )
        self.rate: int = self._voice.config.sample_rate
        self._slowness = 1.0

    def speak(self, text: str, character: bool) -> bytes:
        """A take that does not babble. Raises EngineError.

        Some words set the model off into seconds of noise, most of all as a sentence of their
        own. So sentences are joined, and a take too long for its phonemes is made again with
        other edges, which changes what the model does with it.
        """
        phonemes, ending = _as_one_sentence(self._voice.phonemize(text))
        if not phonemes:
            return b""
        pauses = sum(phoneme in _PAUSES for phoneme in phonemes)
        seconds = EDGE_SECONDS + PHONEME_SECONDS * len(phonemes) + PAUSE_SECONDS * pauses
        honest_bytes = 2 * self.rate * seconds
        takes = []
        for before, after in ((" ", ending), ("", ", "), ("", "")):
            takes.append(self._take([*before, *phonemes, *after], character))
            if len(takes[-1]) <= honest_bytes * self._slowness:
                return takes[-1]
        shortest = min(takes, key=len)
        slowness = len(shortest) / honest_bytes
        if slowness > MAX_SLOWNESS:
            raise EngineError(Fault("Piper babbled in every take of this text.", scope="text"))
        if len(phonemes) >= TELLING_PHONEMES:
            self._slowness = slowness
        return shortest

    def _take(self, phonemes: list[str], character: bool) -> bytes:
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
def _load(path: str) -> Model:
    try:
        return Model(path)
    except ImportError as error:
        problem, fix = f"Piper cannot import {error.name}.", "Reinstall thanos-voice."
    except Exception:  # noqa: BLE001 (onnxruntime's errors share no other base)
        problem = f"Piper cannot load {path}."
        fix = "Replace it and its .json, or delete the files they link to; then reload."
    raise EngineError(Fault(problem, fix, LASTING_SECONDS, "voice"))


def _answer(job: int, request: pipe.PiperRequest) -> pipe.Answer:
    try:
        model = _load(request.model)
        take = polish_with_numpy(Clip(model.speak(request.text, request.character), model.rate))
        return pipe.Answer(job, take.pcm if take else b"", model.rate)
    except EngineError as error:
        return pipe.Answer(job, fault=error.fault)


def main() -> None:
    answers = pipe.claim_stdout()
    buffer = bytearray()
    while block := os.read(sys.stdin.fileno(), 65_536):
        buffer += block
        for message in pipe.unpack(buffer):
            order = msgspec.msgpack.decode(message, type=pipe.Order[pipe.PiperRequest])
            # A take cannot be stopped part way, so a withdrawal changes nothing.
            if order.request:
                answers.write(pipe.pack(_answer(order.job, order.request)))
                answers.flush()


if __name__ == "__main__":
    main()
