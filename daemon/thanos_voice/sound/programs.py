"""Playing through the platform's own players, when miniaudio cannot."""

import array
import shutil
import sys
import tempfile
from typing import IO

import trio

from thanos_voice.children import ChildError, open_child
from thanos_voice.paths import NAME
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.errors import CUT, NO_ANSWER, NO_DEVICE, NoSound
from thanos_voice.sound.wav import wav_bytes

MACOS = sys.platform == "darwin"
# Each program, and its option for a device.
PLAYERS = (
    {"afplay": ""}
    if MACOS
    else {"paplay": "--device=", "pw-play": "--target=", "aplay": "--device="}
)
SPARE_SECONDS = 3  # Beyond the length of the clip.
REFUSAL_SECONDS = 2  # A player that fails later than this had begun to play.


async def play_with_program(clip: Clip, device: str, volume: float) -> None:
    """Return when `clip` has been played, or raise NoSound. Cancelling kills the player."""
    commands = _commands(device)
    if not commands:
        raise NoSound(NO_DEVICE)
    try:
        # On Linux the file has no name, so not even `kill -9` leaves speech on the disk.
        with (
            tempfile.NamedTemporaryFile(prefix=f"{NAME}-", suffix=".wav")
            if MACOS
            else tempfile.TemporaryFile()
        ) as file:
            await trio.to_thread.run_sync(_write, file, clip, volume)
            for command in commands:
                if await _plays(command, file, clip.seconds):
                    return
    except OSError as error:
        raise NoSound(NO_DEVICE) from error
    raise NoSound(NO_DEVICE)


def _commands(device: str) -> list[list[str]]:
    commands = []
    for program, device_option in PLAYERS.items():
        if path := shutil.which(program):
            if device and device_option:
                commands.append([path, device_option + device])
            commands.append([path])
    return commands


def _write(file: IO[bytes], clip: Clip, volume: float) -> None:
    if volume != 1:  # Each player has its own scale for volume, and aplay has none.
        samples = array.array("h", [int(sample * volume) for sample in array.array("h", clip.pcm)])
        clip = Clip(samples.tobytes(), clip.rate)
    file.write(wav_bytes([clip]))
    file.flush()


async def _plays(command: list[str], file: IO[bytes], seconds: float) -> bool:
    began = trio.current_time()
    path = str(file.name) if MACOS else "/dev/stdin"
    with trio.move_on_after(seconds + SPARE_SECONDS) as limit:
        try:
            async with open_child([*command, path], stdin=file.fileno()) as player:
                status = await player.wait()
        except ChildError:
            return False
    if limit.cancelled_caught:
        raise NoSound(NO_ANSWER)
    if status and trio.current_time() - began > REFUSAL_SECONDS:
        raise NoSound(CUT)
    return status == 0
