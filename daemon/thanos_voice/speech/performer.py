"""Turning a script into sound, starting with whatever is ready."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Protocol

import trio

from thanos_voice.decide.backlog import Batch
from thanos_voice.llm.writer import Writer
from thanos_voice.reports import LineSource
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.sound.player import NoSound
from thanos_voice.speech.composer import Composer, Fresh, Piece, Script
from thanos_voice.speech.drafts import Drafts
from thanos_voice.voices.studio import Studio
from thanos_voice.voices.voice import Phrase, Voice, VoiceError

PAUSE_SECONDS = {",": 0.1, ".": 0.18, "": 0.22}
MAX_CLIPS_AHEAD = 64
NOTHING_TO_SAY = "nothing to say"

Clips = trio.abc.SendChannel[Clip]


class Output(Protocol):
    async def play(self, clips: trio.abc.ReceiveChannel[Clip]) -> None: ...


class Performer:
    """Methods return why the line was not heard, or None if it was."""

    def __init__(self, composer: Composer, studio: Studio, writer: Writer, output: Output) -> None:
        self._composer = composer
        self._studio = studio
        self.drafts = Drafts(writer)
        self._output = output

    async def say(self, text: str, voice: Voice) -> str | None:
        return await self._play(lambda clips: self._studio.stream(text, voice, clips))

    async def perform(self, script: Script, batch: Batch, patience: trio.CancelScope) -> str | None:
        """Keeps `batch` up to date with the words, and with whether they are audible yet.

        Cancelling `patience` ends the wait for a detail's words, and the line goes without.
        """
        words = None
        batch.source = "template"
        if script.fresh and script.is_fresh_line:
            words = await self._words(script.fresh)
            if not (words or script.fallback):
                return NOTHING_TO_SAY
            batch.source = words[2] if words else "fallback"
        line = _Line(script, batch)
        if script.is_fresh_line:
            line.write(words[0] if words else script.fallback.text if script.fallback else "")

        async def produce(clips: Clips) -> None:
            line.clips = clips
            for piece in script.pieces:
                await self._send_piece(piece, line)
            if script.is_fresh_line:
                await self._send_fresh_line(script, words, line)
            elif script.fresh:
                await self._send_detail(script.fresh, line, patience)

        return await self._play(produce)

    async def _words(self, fresh: Fresh) -> tuple[str, Voice, LineSource] | None:
        if fresh.brief and (line := await self.drafts.line(fresh.event, fresh.brief)):
            return line, fresh.voice, "llm"
        local = await self._composer.local_words(fresh)
        return (*local, "excerpt") if local else None

    async def _send_piece(self, piece: Piece, line: "_Line") -> None:
        try:
            await line.send(await self._clip(piece.phrase))
            line.pause = PAUSE_SECONDS[piece.mark]
        except VoiceError:
            if not piece.is_name:
                raise
            line.omit(piece)

    async def _send_detail(self, fresh: Fresh, line: "_Line", patience: trio.CancelScope) -> None:
        with patience:
            await trio.lowlevel.checkpoint()
            words = await self._words(fresh)
        if not patience.cancelled_caught and words:
            with contextlib.suppress(VoiceError):
                await self._studio.stream(words[0], words[1], line)
                line.write(words[0])

    async def _send_fresh_line(
        self, script: Script, words: tuple[str, Voice, LineSource] | None, line: "_Line"
    ) -> None:
        sent_before = line.sent
        if words:
            try:
                await self._studio.stream(words[0], words[1], line)
                return
            except VoiceError:
                if line.sent > sent_before or not script.fallback:
                    raise
        assert script.fallback
        await line.send(await self._clip(script.fallback))
        line.write(script.fallback.text)
        line.batch.source = "fallback"

    async def _clip(self, phrase: Phrase) -> Clip:
        return self._studio.ready(phrase) or await self._studio.clip(phrase)

    async def _play(self, produce: Callable[[Clips], Awaitable[None]]) -> str | None:
        failure = None
        send, receive = trio.open_memory_channel[Clip](MAX_CLIPS_AHEAD)

        async def play() -> None:
            nonlocal failure
            try:
                await self._output.play(receive)
            except NoSound as error:
                failure = failure or str(error)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(play)
            with send:
                try:
                    await produce(send)
                except VoiceError as error:
                    failure = str(error)
        return failure


class _Line(trio.abc.SendChannel[Clip]):
    """The clips of one line on their way out, with its pauses and its text."""

    clips: Clips

    def __init__(self, script: Script, batch: Batch) -> None:
        self.batch = batch
        self.sent = 0
        self.pause = 0.0
        self._pieces = list(script.pieces)
        self.write("")

    def write(self, fresh: str) -> None:
        self._fresh = fresh
        parts = [piece.phrase.text + piece.mark for piece in self._pieces]
        self.batch.text = " ".join([*parts, fresh]).strip()

    def omit(self, piece: Piece) -> None:
        self._pieces.remove(piece)
        self.write(self._fresh)

    async def send(self, value: Clip) -> None:
        if self.pause:
            await self.clips.send(silence(self.pause, value.rate))
            self.pause = 0.0
        await self.clips.send(value)
        self.sent += 1
        self.batch.audible = True

    async def aclose(self) -> None:
        await trio.lowlevel.checkpoint()
