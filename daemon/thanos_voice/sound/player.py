"""Makes the sound of one line at a time."""

import math
import time
from functools import partial

import trio

from thanos_voice.base.plain import plain
from thanos_voice.ipc.reports import Notice
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import VoiceSettings
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.sound.devices import Devices, sound_is_off, why_unplayable
from thanos_voice.sound.errors import (
    CHOSEN_ABSENT,
    CUT,
    MUTED,
    NO_ANSWER,
    NO_DEVICE,
    NO_VOLUME,
    NoSound,
)
from thanos_voice.sound.feed import Feed
from thanos_voice.sound.mixer import has_only_dummy_output, stream_fault
from thanos_voice.sound.programs import play_with_program
from thanos_voice.sound.splice import Splicer
from thanos_voice.sound.threads import BlockingCall

__all__ = ["TURN_UP", "UNMUTE", "NoSound", "Player", "missing_device"]

TICK_SECONDS = 0.2
STALL_SECONDS = 3  # A Bluetooth headset can take two to wake.
STOP_SECONDS = 0.05  # How long a cancelled line waits for its device to close.
HANDOVER_SECONDS = 1  # How long the next line waits for that.
MAX_QUEUED_SECONDS = 60
LINGER_SECONDS = 3  # How long devices that a line woke may run on after it.
TURN_UP = "Run `thanos-voice config set voice.volume 1`."
UNMUTE = "In the system's sound settings, unmute and turn up both the output and thanos-voice."


def missing_device(settings: VoiceSettings) -> Notice:
    effect = "nothing is played" if settings.device_only else "the default is used"
    return Notice(
        "sound",
        f'There is no sound device "{plain(settings.device)}", so {effect}.',
        "Connect it, or run `thanos-voice config set voice.device NAME` with a name that "
        "`thanos-voice voices` lists.",
    )


class Player:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.voice
        self._devices = Devices()
        self._playing: BlockingCall | None = None  # The only thread that may use `_devices`.
        self._turn = trio.Lock()
        self._failure = ""
        self._sounds_until = -math.inf

    def is_sounding(self) -> bool:
        """Whether a device may be running only because of us. Any thread may ask."""
        return time.monotonic() < self._sounds_until

    def reconfigure(self, settings: Settings) -> None:
        """Takes effect with the next line."""
        self._settings = settings.voice

    async def prepare(self) -> None:
        """Load miniaudio and connect to the sound server, so that the first line need not."""
        if self._playing is None and not sound_is_off():
            self._playing = BlockingCall(partial(self._devices.prepare, self._settings.device))
            await self._playing.finishes_within(STALL_SECONDS)

    async def why_unplayable(self) -> str:
        return await trio.to_thread.run_sync(why_unplayable, self._settings, abandon_on_cancel=True)

    async def why_silent(self) -> str:
        return await self.why_unplayable() if self._settings.volume else NO_VOLUME

    def notices(self) -> list[Notice]:
        notices = []
        if self._failure == NO_VOLUME and not self._settings.volume:
            notices.append(Notice("sound", f"The last line was not played: {NO_VOLUME}.", TURN_UP))
        if self._failure not in ("", CHOSEN_ABSENT, NO_VOLUME):
            problem = f"The last line could not be played: {self._failure}."
            fix = UNMUTE if self._failure == MUTED else "Check that other programs can play sound."
            notices.append(Notice("sound", problem, f"{fix} Then try `thanos-voice say hello`."))
        if self._lacks_device(self._settings):
            notices.append(missing_device(self._settings))
        return notices

    async def play(self, clips: trio.abc.ReceiveChannel[Clip]) -> None:
        """Play the clips as one line, and return when its last sample has been heard.

        Raises NoSound, perhaps before the channel has ended. Cancelling stops the sound.
        """
        async for first in clips:
            if first.pcm:
                break
        else:
            return
        async with self._turn:
            self._sounds_until = math.inf
            try:
                self._failure = await self._play_line(first, clips, self._settings)
            finally:
                self._sounds_until = time.monotonic() + LINGER_SECONDS
        if self._failure:
            raise NoSound(self._failure)

    def _lacks_device(self, settings: VoiceSettings) -> bool:
        return bool(settings.device) and settings.device == self._devices.missing

    def _uses_default(self, settings: VoiceSettings) -> bool:
        return not settings.device or self._lacks_device(settings)

    async def _play_line(
        self, first: Clip, rest: trio.abc.ReceiveChannel[Clip], settings: VoiceSettings
    ) -> str:
        """Returns the reason for a failure, which the nursery would wrap if it were raised."""
        if sound_is_off():
            return NO_DEVICE
        if not settings.volume:
            return NO_VOLUME
        feed, splicer = Feed(first.rate), Splicer(first.rate)
        feed.add(silence(settings.lead_in_ms / 1000, first.rate).pcm + splicer.add(first))
        failure = ""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_fill, feed, splicer, rest)
            try:
                if not await self._play_in_process(feed, settings):
                    if settings.device_only and self._lacks_device(settings):
                        raise NoSound(CHOSEN_ABSENT)
                    await _play_in_batches(feed, settings)
            except NoSound as error:
                failure = str(error)
            nursery.cancel_scope.cancel()
        return failure

    async def _play_in_process(self, feed: Feed, settings: VoiceSettings) -> bool:
        """False, with the feed untouched, if miniaudio has no device or is stuck on an old one."""
        previous = self._playing
        if previous and previous.running and not await previous.finishes_within(HANDOVER_SECONDS):
            return False
        playing = self._playing = BlockingCall(partial(self._devices.play, feed, settings))
        look: BlockingCall | None = None
        faults: list[str] = []

        def look_at_mixer() -> None:
            faults.append(stream_fault(self._uses_default(settings)))

        try:
            # miniaudio reports neither a dead server nor a frozen one: it just stops pulling.
            # Ticks are counted, not timed, so that a pause of our own is not blamed on it.
            idle_ticks, pulls = 0, 0
            while not await playing.finishes_within(TICK_SECONDS) and not feed.heard:
                idle_ticks, pulls = (idle_ticks + 1 if feed.pulls == pulls else 0), feed.pulls
                if idle_ticks * TICK_SECONDS >= STALL_SECONDS:
                    raise NoSound(CUT if pulls else NO_ANSWER)
                if pulls and not look:  # Only now, so that it does not delay the first sample.
                    look = BlockingCall(look_at_mixer)
        finally:
            if playing.running:
                feed.abandon()
                with trio.CancelScope(shield=True):
                    await playing.finishes_within(STOP_SECONDS)
        if feed.pulls and not feed.heard:
            raise NoSound(CUT)
        if look and await look.finishes_within(TICK_SECONDS) and faults[0]:
            raise NoSound(faults[0])
        if feed.heard and self._uses_default(settings) and await _has_lost_its_device():
            raise NoSound(CUT)
        return feed.heard


async def _has_lost_its_device() -> bool:
    answers: list[bool] = []
    look = BlockingCall(lambda: answers.append(has_only_dummy_output()))
    return await look.finishes_within(TICK_SECONDS) and answers[0]


async def _fill(feed: Feed, splicer: Splicer, clips: trio.abc.ReceiveChannel[Clip]) -> None:
    async for clip in clips:
        feed.add(splicer.add(clip))
        while feed.queued_seconds > MAX_QUEUED_SECONDS:  # noqa: ASYNC110 (a thread empties it)
            await trio.sleep(TICK_SECONDS)
    feed.end()


async def _play_in_batches(feed: Feed, settings: VoiceSettings) -> None:
    """A program needs a whole file, so each one holds all that came before a lull."""
    while not feed.ended or feed.queued_seconds:
        queued = feed.queued_seconds
        if not feed.ended:
            await trio.sleep(TICK_SECONDS)
        if feed.queued_seconds and (feed.ended or feed.queued_seconds == queued):
            await play_with_program(feed.take_all(), settings)
