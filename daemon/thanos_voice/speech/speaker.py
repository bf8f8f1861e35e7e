"""One line at a time, each in a cancel scope of its own."""

import logging
from collections.abc import Callable

import trio

from thanos_voice.decide import reasons
from thanos_voice.decide.backlog import Batch
from thanos_voice.decide.policy import AUTOMATIC_APPROVAL_SECONDS, Policy
from thanos_voice.errors import UserError, log_bug
from thanos_voice.events import Tier
from thanos_voice.focus import is_watched
from thanos_voice.speech.composer import Composer, Script
from thanos_voice.speech.performer import Performer
from thanos_voice.voices.voice import Voice

LINE_LIMIT_SECONDS = 90
SAY_LIMIT_SECONDS = 300
MAX_WAITING_TO_SAY = 8
FOCUS_LIMIT_SECONDS = 1

log = logging.getLogger(__name__)


class Speaker:
    def __init__(
        self,
        policy: Policy,
        composer: Composer,
        performer: Performer,
        *,
        now: Callable[[], float],
        tier: Callable[[], Tier],
        on_line_end: Callable[[], None],
    ) -> None:
        self.last_script: Script | None = None
        self._policy = policy
        self._backlog = policy.agenda.backlog
        self._composer = composer
        self._performer = performer
        self._now = now
        self._tier = tier
        self._on_line_end = on_line_end
        self._turn_to_speak = trio.StrictFIFOLock()
        self._changed = trio.Event()
        self._speaking: tuple[Batch, trio.CancelScope] | None = None
        self._patience = trio.CancelScope()
        self._saying: set[trio.CancelScope] = set()

    def notice_change(self) -> None:
        """Call after anything has happened to the backlog or to the quiet."""
        if self._speaking and self._speaking[0] is not self._backlog.current:
            self._speaking[1].cancel()
        if self._policy.agenda.quiet:
            for scope in self._saying:
                scope.cancel()
        if self._backlog.has_due(self._now()):
            self._patience.cancel()
            self._changed.set()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            await nursery.start(self._performer.drafts.run)
            await self._speak_all()

    async def _speak_all(self) -> None:
        while True:
            while not self._backlog.has_due(self._now()):
                self._changed = trio.Event()
                await self._changed.wait()
            async with self._turn_to_speak:
                if batch := self._backlog.take(self._now()):
                    await self._speak(batch)
            self._on_line_end()

    async def say(self, text: str, voice: Voice) -> None:
        """Returns once `text` has been heard; raises UserError if it was not."""
        if len(self._saying) >= MAX_WAITING_TO_SAY:
            raise UserError("Too many texts are waiting to be said.", "Try again in a moment.")
        failure: str | None = "it took too long"
        if not self._policy.agenda.quiet:
            with trio.move_on_after(SAY_LIMIT_SECONDS) as scope:
                self._saying.add(scope)
                try:
                    async with self._turn_to_speak:
                        failure = await self._performer.say(text, voice)
                finally:
                    self._saying.remove(scope)
        if failure and (quiet := self._policy.agenda.quiet):
            mend = "Run `thanos-voice unmute`." if quiet == reasons.MUTED else _QUIET_SETTINGS
            raise UserError(f"Nothing was said: {quiet}.", mend)
        if failure:
            raise UserError(f"Nothing was said: {failure}.", "Run `thanos-voice doctor`.")

    async def _speak(self, batch: Batch) -> None:
        failure: str | None = "the voice or the sound device took too long"
        with trio.move_on_after(LINE_LIMIT_SECONDS) as scope:
            self._speaking = batch, scope
            try:
                failure = await self._deliver(batch)
            except Exception as error:  # noqa: BLE001 (one bad line must not silence the rest)
                log_bug(log, "a line", error)
                failure = "internal error; see the log"
        self._speaking = None
        self._backlog.finish(batch, failure)

    async def _deliver(self, batch: Batch) -> str | None:
        if self._policy.settings.skip_focused_tmux_pane:
            await self._skip_watched(batch)
        if batch is not self._backlog.current:
            return None
        now, kind = self._now(), batch.items[0].kind
        script = self._composer.compose(
            batch.items,
            self._tier(),
            names=self._policy.names_projects(now, batch.items),
            hurry=self._backlog.has_due(now + AUTOMATIC_APPROVAL_SECONDS),
        )
        self._patience = trio.CancelScope()
        try:
            return await self._performer.perform(script, batch, self._patience)
        finally:
            if batch.audible:
                self.last_script = script
                if script.template:
                    self._composer.played(kind, script.template)

    async def _skip_watched(self, batch: Batch) -> None:
        with trio.move_on_after(FOCUS_LIMIT_SECONDS):
            for item in batch.items:
                event = item.event
                if event.tmux_pane and await is_watched(event.tmux, event.tmux_pane):
                    self._backlog.withdraw(item, reasons.WATCHED)
                    return


_QUIET_SETTINGS = "Try again later, or change the settings under [quiet]."
