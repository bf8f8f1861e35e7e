"""Makes the sound of one line at a time."""

from functools import partial

import trio

from thanos_voice.reports import Notice
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import VoiceSettings
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.sound.devices import Devices
from thanos_voice.sound.errors import CUT, NO_ANSWER, NoSound
from thanos_voice.sound.feed import Feed
from thanos_voice.sound.programs import play_with_program
from thanos_voice.sound.splice import Splicer
from thanos_voice.sound.threads import Job
from thanos_voice.words.plain import plain

__all__ = ["NoSound", "Player"]

TICK_SECONDS = 0.2
STALL_SECONDS = 3  # A Bluetooth headset can take two to wake.
STOP_SECONDS = 0.05  # How long a cancelled line waits for its device to close.
HANDOVER_SECONDS = 1  # How long the next line waits for that.
MAX_QUEUED_SECONDS = 60


class Player:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.voice
        self._devices = Devices()
        self._job: Job | None = None  # The only thread that may use `_devices`.
        self._turn = trio.Lock()
        self._failure = ""

    def reconfigure(self, settings: Settings) -> None:
        """Takes effect with the next line."""
        self._settings = settings.voice

    async def prepare(self) -> None:
        """Load miniaudio and connect to the sound server, so that the first line need not."""
        if self._job is None:
            self._job = Job(partial(self._devices.prepare, self._settings.device))
            await self._job.finishes_within(STALL_SECONDS)

    def notices(self) -> list[Notice]:
        notices = []
        if self._failure:
            problem = f"The last line could not be played: {self._failure}."
            fix = "Check that other programs can play sound, then try `thanos-voice say hello`."
            notices.append(Notice("sound", problem, fix))
        if (device := self._settings.device) and device == self._devices.missing:
            problem = f'There is no sound device "{plain(device)}", so the default is used.'
            fix = "Connect it, or set voice.device to one that `thanos-voice voices` lists."
            notices.append(Notice("sound", problem, fix))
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
            self._failure = await self._play_line(first, clips, self._settings)
        if self._failure:
            raise NoSound(self._failure)

    async def _play_line(
        self, first: Clip, rest: trio.abc.ReceiveChannel[Clip], settings: VoiceSettings
    ) -> str:
        """Returns the reason for a failure, which the nursery would wrap if it were raised."""
        feed, splicer = Feed(first.rate), Splicer(first.rate)
        feed.add(silence(settings.lead_in_ms / 1000, first.rate).pcm + splicer.add(first))
        failure = ""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_fill, feed, splicer, rest)
            try:
                if not await self._play_in_process(feed, settings):
                    await _play_in_batches(feed, settings)
            except NoSound as error:
                failure = str(error)
            nursery.cancel_scope.cancel()
        return failure

    async def _play_in_process(self, feed: Feed, settings: VoiceSettings) -> bool:
        """False, with the feed untouched, if miniaudio has no device or is stuck on an old one."""
        previous = self._job
        if previous and previous.running and not await previous.finishes_within(HANDOVER_SECONDS):
            return False
        job = self._job = Job(partial(self._devices.play, feed, settings.device, settings.volume))
        try:
            # miniaudio reports neither a dead server nor a frozen one: it just stops pulling.
            # Ticks are counted, not timed, so that a pause of our own is not blamed on it.
            idle_ticks, pulls = 0, 0
            while not await job.finishes_within(TICK_SECONDS) and not feed.heard:
                idle_ticks, pulls = (idle_ticks + 1 if feed.pulls == pulls else 0), feed.pulls
                if idle_ticks * TICK_SECONDS >= STALL_SECONDS:
                    raise NoSound(CUT if pulls else NO_ANSWER)
        finally:
            if job.running:
                feed.abandon()
                with trio.CancelScope(shield=True):
                    await job.finishes_within(STOP_SECONDS)
        if feed.pulls and not feed.heard:
            raise NoSound(CUT)
        return feed.heard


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
            await play_with_program(feed.take_all(), settings.device, settings.volume)
