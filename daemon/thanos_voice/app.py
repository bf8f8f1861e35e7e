"""The daemon: its parts, how they are wired, and the tree of their tasks."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from random import Random

import trio

from thanos_voice import paths, supervision, wire
from thanos_voice.decide.policy import Policy
from thanos_voice.decide.quiet import quiet_reason
from thanos_voice.errors import UserError
from thanos_voice.events import Event, Tier
from thanos_voice.hosts import translate
from thanos_voice.intake import Intake
from thanos_voice.keys import load_keys
from thanos_voice.listener import Listener
from thanos_voice.llm.writer import Writer
from thanos_voice.mute import Mute
from thanos_voice.readiness.tracker import Readiness
from thanos_voice.reports import Notice, ReadinessReport
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.calls import CallWatcher
from thanos_voice.sound.player import Player
from thanos_voice.speech.casting import may_use_llm
from thanos_voice.speech.composer import Composer
from thanos_voice.speech.foresight import Foresight
from thanos_voice.speech.performer import Output, Performer
from thanos_voice.speech.repertoire import Repertoire
from thanos_voice.speech.speaker import Speaker
from thanos_voice.spending import Ledger
from thanos_voice.storage import sweep_partial_files
from thanos_voice.voices.studio import Studio

# trio's clock stops while the machine sleeps, so waits are short and ages use the wall clock.
IDLE_TICK_SECONDS = 30
BUSY_TICK_SECONDS = 5
CLOCK_JUMP_SECONDS = 60
# Preparation waits this long after an event, to stay off the path to the first sample.
AFTER_EVENT_SECONDS = 0.05

Job = Callable[[], Awaitable[None]]
log = logging.getLogger(__name__)


class Daemon:
    def __init__(
        self,
        settings: Settings,
        *,
        output: Output | None = None,
        now: Callable[[], float] = time.time,
    ) -> None:
        self.settings = settings
        self.settings_error: UserError | None = None
        self.listener: Listener | None = None
        self.now = now
        self._clock_offset: float | None = None
        self._changed = trio.Event()

        keys = load_keys()
        self.mute = Mute()
        self.ledger = Ledger()
        self.readiness = Readiness(settings, self.step)
        self.calls = CallWatcher(settings, self.step)
        self.player = Player(settings)
        self.studio = Studio(settings, keys, self.ledger)
        self.writer = Writer(settings, keys, self.ledger)
        self.policy = Policy(settings.announce)
        self.agenda = self.policy.agenda
        self.intake = Intake(
            settings.projects,
            self.agenda.sessions,
            deliver=self._observe,
            needs_prompt=self._asks_llm,
        )
        self.repertoire = Repertoire(settings, self.studio, self.writer)
        self.composer = Composer(settings, self.repertoire, self.studio, Random())
        self.foresight = Foresight(
            self.policy, self.repertoire, self.composer, self.studio, self.writer
        )
        self.speaker = Speaker(
            self.policy,
            self.composer,
            Performer(self.composer, self.studio, self.writer, output or self.player),
            now=now,
            tier=self.tier,
            on_line_end=self._line_ended,
        )

    def score(self) -> ReadinessReport:
        return self.readiness.report()

    def tier(self) -> Tier:
        return self.settings.readiness.tier(self.score().score)

    def quiet(self, now: float) -> str | None:
        return quiet_reason(
            muted=self.mute.is_on(now),
            in_call=self.calls.in_call,
            hours=self.settings.quiet.hours,
            local_time=datetime.fromtimestamp(now).time(),
        )

    def notices(self) -> Iterator[Notice]:
        if error := self.settings_error:
            problem = f"{error.problem} The previous settings stay in force."
            yield Notice("settings", problem, f"{error.fix} Then run `thanos-voice reload`.")
        for part in (self.repertoire, self.studio, self.writer, self.player, self.calls):
            yield from part.notices()

    def accept(self, request: wire.HookEvent) -> None:
        if event := translate(request.host, request.env, request.payload, request.remote):
            self.intake.accept(event)

    def step(self) -> None:
        """Bring everything up to date with the clock. Any change to anything ends here."""
        self._advance()
        self._changed.set()

    def reload(self) -> None:
        """Apply the settings, keys and packs on disk. Invalid settings change nothing."""
        try:
            self.settings, self.settings_error = load_settings(), None
        except UserError as error:
            self.settings_error = error
            log.warning("Keeping the previous settings: %s", error)
        settings, keys = self.settings, load_keys()
        self.policy.settings = settings.announce
        self.composer.settings = settings
        self.intake.reconfigure(settings.projects)
        self.studio.reconfigure(settings, keys)
        self.writer.reconfigure(settings, keys)
        for part in (self.player, self.repertoire, self.readiness, self.calls):
            part.reconfigure(settings)
        if self.listener:
            self.listener.share(bool(settings.socket.allowed_uids))
        self.step()

    def prepare(self) -> None:
        self.foresight.prepare(self.tier(), self.now())

    def jobs(self) -> list[Job]:
        return [
            self.intake.run,
            self.speaker.run,
            self.studio.run,
            self.writer.run,
            self.player.prepare,
            self._keep_time,
            *self.upkeep(),
        ]

    def upkeep(self) -> list[Job]:
        """The jobs that only a long-lived daemon needs."""
        return [
            self.readiness.run,
            self.calls.run,
            self.repertoire.run,
            self.foresight.run,
            supervision.feed_watchdog,
            self._tidy,
        ]

    def _observe(self, event: Event) -> None:
        self.step()
        self.policy.observe(event, self.now())
        self.speaker.notice_change()

    def _asks_llm(self, event: Event) -> bool:
        is_fresh = not self.repertoire.pack.templates("done", self.tier())
        return is_fresh and may_use_llm(self.settings, event.preferences)

    def _line_ended(self) -> None:
        self.step()
        self.agenda.line_ended(self.now())

    def _advance(self) -> None:
        now = self.now()
        offset, before = now - trio.current_time(), self._clock_offset
        self._clock_offset = offset
        if before is not None and abs(offset - before) > CLOCK_JUMP_SECONDS:
            self.agenda.clock_jumped(now, self.quiet(now))
        else:
            self.agenda.set_quiet(self.quiet(now), now)
        self.agenda.tick(now)
        self.speaker.notice_change()

    async def _keep_time(self) -> None:
        while True:
            now = self.now()
            unmute = self.mute.until(now)
            moments = self.agenda.next_tick(now), unmute.timestamp() if unmute else None
            due = [moment for moment in moments if moment is not None]
            wait = min(min(due) - now, BUSY_TICK_SECONDS) if due else IDLE_TICK_SECONDS
            with trio.move_on_after(max(wait, 0.001)):
                await self._changed.wait()
                await trio.sleep(AFTER_EVENT_SECONDS)
            self._changed = trio.Event()
            self._advance()
            self.prepare()

    async def _tidy(self) -> None:
        for folder in (paths.state_dir(), paths.config_dir()):
            await trio.to_thread.run_sync(sweep_partial_files, folder, abandon_on_cancel=True)
