"""Tones to play, and measuring them in a recording."""

import array
import itertools
import math
import subprocess

import trio

from support.home import require, unavailable
from support.room import RATE
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.wav import wav_bytes

LEVEL = 10_000


def tone(seconds, hertz=440, rate=22_050):
    step = 2 * math.pi * hertz / rate
    samples = [round(LEVEL * math.sin(step * index)) for index in range(round(seconds * rate))]
    return Clip(array.array("h", samples).tobytes(), rate)


def encoded(clip, *options):
    require("sox")
    command = ["sox", "-t", "wav", "-", *options, "-"]
    sox = subprocess.run(command, input=wav_bytes([clip]), capture_output=True)
    if sox.returncode:
        unavailable(f"sox cannot write {options[-1]} (MP3 needs libsox-fmt-mp3): {sox.stderr}")
    return sox.stdout


def chunks(clip, size):
    return [Clip(clip.pcm[at : at + size], clip.rate) for at in range(0, len(clip.pcm), size)]


def line(*clips):
    """A channel that holds these clips and has ended."""
    send, receive = trio.open_memory_channel(math.inf)
    with send:
        for clip in clips:
            send.send_nowait(clip)
    return receive


def peak(pcm):
    return max(map(abs, array.array("h", pcm)), default=0)


def bursts(pcm, rate=RATE):
    """(seconds, hertz) of each stretch of sound. A gap of 5 ms is enough to split one."""
    size = rate // 400 * 2
    windows = [pcm[at : at + size] for at in range(0, len(pcm), size)]
    found = []
    for sounding, group in itertools.groupby(windows, lambda window: peak(window) > LEVEL / 20):
        if sounding:
            samples = array.array("h", b"".join(group))
            cycles = sum(a < -100 <= b for a, b in itertools.pairwise(samples))
            found.append((len(samples) / rate, cycles * rate / len(samples)))
    return found
