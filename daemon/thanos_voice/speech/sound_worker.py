"""The process that decodes and levels packs' sound files. A damaged Ogg can crash the decoder."""

import os
from pathlib import Path
from typing import NamedTuple

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import read_bounded
from thanos_voice.base.worker_child import Send
from thanos_voice.sound.clip import Clip, faded_at
from thanos_voice.sound.decode import decode_audio, within_rates
from thanos_voice.speech.openpeon import read_sound
from thanos_voice.voices.polish import polish

MAX_FILE_BYTES = 16 << 20
MAX_SECONDS = 20
OPENPEON_SECONDS = 10  # The format sets no length, so a longer sound is cut, not refused.
# A line plays at the rate of its first clip, so a lower one would dull the words that follow.
LOWEST_RATE, HIGHEST_RATE = 22_050, 48_000  # samples a second


class Request(NamedTuple):
    path: bytes
    root: bytes  # The folder of its OpenPeon pack, if it has one.


def handle(request: Request, send: Send[Clip]) -> None:
    try:
        clip = _decoded(os.fsdecode(request.path), os.fsdecode(request.root))
    except OSError as error:
        raise UserError(str(error.strerror)) from None
    except ValueError as error:
        raise UserError(str(error)) from None
    send(polish(within_rates(clip, LOWEST_RATE, HIGHEST_RATE)) or UserError("it is silent"))


def _decoded(path: str, root: str) -> Clip:
    if not root:
        return decode_audio(read_bounded(Path(path), MAX_FILE_BYTES), MAX_SECONDS)
    clip = decode_audio(read_sound(path, root), OPENPEON_SECONDS, cut=True)
    return faded_at(clip, OPENPEON_SECONDS)
