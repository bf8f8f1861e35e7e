"""The daemon: its parts, how they are wired, and the tree of their tasks."""

import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from random import Random

import trio
from msgspec.structs import replace

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.spending import Ledger
from thanos_voice.base.storage import sweep_partial_files
from thanos_voice.board.board import Board
from thanos_voice.daemon import sd_notify
from thanos_voice.daemon.clock import Clock
from thanos_voice.daemon.configuration import Configuration
from thanos_voice.daemon.reaching import OtherOutputs
from thanos_voice.daemon.surroundings import Surroundings
from thanos_voice.daemon.usable_settings import check_reloadable
from thanos_voice.daemon.visits import Visits, banners_agent
from thanos_voice.events import Event, Tier
from thanos_voice.hosts.adapters import translate
from thanos_voice.intake.containment import contained
from thanos_voice.intake.forwarding import Forwarders
from thanos_voice.intake.processes import ProcessWatcher, ancestry, runs_in_terminal
from thanos_voice.intake.queue import Intake
from thanos_voice.intake.resuming import Resumptions
from thanos_voice.ipc import wire
from thanos_voice.ipc.reports import Notice, OutputName, ReadinessReport
from thanos_voice.ipc.socket_owner import SocketOwner
from thanos_voice.llm.writer import Writer
from thanos_voice.memory.memory import Memory
from thanos_voice.news import Change, Receipt
from thanos_voice.outputs.feed import Feed
from thanos_voice.outputs.history import History
from thanos_voice.outputs.recap import Recap
from thanos_voice.outputs.summaries import Summaries
from thanos_voice.presence.away import AwayWatcher
from thanos_voice.presence.calls import CallWatcher
from thanos_voice.presence.mute import Mute
from thanos_voice.presence.wake import WakeWatcher
from thanos_voice.readiness.tracker import Readiness
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.player import Player
from thanos_voice.speech.agenda import Agenda
from thanos_voice.speech.composer import Composer
from thanos_voice.speech.consent import remote_preferences
from thanos_voice.speech.drafts import Drafts
from thanos_voice.speech.phrasebook import Phrasebook
from thanos_voice.speech.prewarm import Prewarmer
from thanos_voice.speech.render import Renderer, Speakers
from thanos_voice.speech.retrying import Retrier
from thanos_voice.speech.speaker import Speaker
from thanos_voice.speech.translator import Translator
from thanos_voice.voices.synthesizer import Synthesizer

Loop = Callable[[], Awaitable[None]]


class Daemon:
    def __init__(
        self,
        settings: Settings,
        *,
        output: Speakers | None = None,
        now: Callable[[], float] = time.time,
    ) -> None:
        self.configuration = Configuration(settings)
        self.socket_owner: SocketOwner | None = None
        self.now = now
        self.started = now()
        self._clock = Clock(now, self._deadlines, self._advance, self.prepare)

        keys = load_keys()
        self.mute = Mute()
        self.ledger = Ledger()
        self.readiness = Readiness(settings, self.step)
        self.player = Player(settings)
        self.calls = CallWatcher(settings, self.step, self.player.is_sounding)
        self.wake = WakeWatcher(self.step)
        self.away = AwayWatcher(settings, self.step, now)
        self._surroundings = Surroundings(self.mute, self.calls, self.wake, self.away)
        self.synthesizer = Synthesizer(settings, keys, self.ledger)
        self.writer = Writer(settings, keys, self.ledger)
        self.board = Board(settings.announce)
        self.visits = Visits()
        self.intake = Intake(settings, self.board, self.observe)
        self.processes = ProcessWatcher(self.board, self.observe, now)
        self._resumptions = Resumptions(self.board, self.observe)
        self.forwarders = Forwarders(self.board, self.observe)
        self.history = History(self.board.agents)
        self.agenda = Agenda(settings.announce, self._note_receipt)
        self.summaries = Summaries()
        self.feed = Feed(self.board, self.summaries, now)
        self.recap = Recap(self.board, self.summaries)
        self.other_outputs = OtherOutputs(
            settings,
            self.feed,
            self.ledger,
            report=self._note_output,
            on_click=self._follow_banner,
            now=now,
            step=self.step,
        )
        self.memory = Memory(
            settings,
            self.board,
            self.agenda,
            history=self.history,
            recap=self.recap,
            feed=self.feed,
            summaries=self.summaries,
            forwarders=self.forwarders.by_agent,
            now=now,
        )
        self.translator = Translator(self.synthesizer, self.writer)
        self.phrasebook = Phrasebook(settings, self.synthesizer, self.translator)
        self.composer = Composer(settings, self.phrasebook, self.synthesizer, Random())
        self.prewarmer = Prewarmer(
            self.board,
            self.phrasebook,
            self.translator,
            self.composer,
            self.synthesizer,
            self.writer,
        )
        self.drafts = Drafts(self.writer)
        self.speakers = output or self.player
        self._renderer = Renderer(self.composer, self.synthesizer, self.drafts.line, self.speakers)
        self.speaker = Speaker(
            self.board,
            self.agenda,
            self.composer,
            self._renderer,
            now=now,
            tier=self.tier,
            on_line_end=self._line_ended,
        )
        self._retrier = Retrier(self.agenda, self._can_play, now, self.step)

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    def score(self) -> ReadinessReport:
        return self.readiness.report()

    def tier(self) -> Tier:
        return self.settings.readiness.tier(self.score().score)

    def quiet(self, now: float) -> str | None:
        return self._surroundings.quiet(self.configuration, now)

    def notices(self) -> Iterator[Notice]:
        for part in (
            self.configuration,
            self.phrasebook,
            self.translator,
            self.synthesizer,
            self.writer,
            self.player,
            self.calls,
            self.memory,
            self.other_outputs,
        ):
            yield from part.notices()

    def translate(self, request: wire.HookEvent, in_terminal: bool = False) -> Event | None:
        event = translate(request.host, request.env, request.payload, request.remote, in_terminal)
        if event and event.remote:
            return replace(event, preferences=remote_preferences(self.settings, event.preferences))
        return event

    def read_event(self, request: wire.HookEvent) -> Event | None:
        """All that its sender has to wait for: a refusal, and a look at its processes."""
        ancestors = ancestry(request.ancestors)
        if event := self.translate(request, runs_in_terminal(ancestors)):
            self.away.learn(event.terminal)
            return self.processes.identify(self._resumptions.follow(event, ancestors), ancestors)
        return None

    def step(self) -> None:
        """Bring everything up to date with the clock. Any change to anything ends here."""
        self._advance()
        self._clock.notice_change()

    def reload(self) -> None:
        """Apply the settings, keys and packs on disk. Invalid settings can only stop sending."""
        self.configuration = self.configuration.reloaded(check_reloadable)
        self.configuration.log_fault()
        settings, keys = self.settings, load_keys()
        self.agenda.settings = settings.announce
        self.composer.settings = settings
        self.intake.reconfigure(settings)
        self.synthesizer.reconfigure(settings, keys)
        self.writer.reconfigure(settings, keys)
        for part in (
            self.player,
            self.phrasebook,
            self.readiness,
            self.calls,
            self.away,
            self.memory,
            self.other_outputs,
        ):
            part.reconfigure(settings)
        self._relabel()
        if self.socket_owner:
            self.socket_owner.share(bool(settings.socket.allowed_uids))
        self.step()

    def restore(self) -> None:
        self.memory.restore(self.intake.relabel, self.now())
        self.other_outputs.restore(self.history.records, self.agenda.outstanding())

    def prepare(self) -> None:
        self.prewarmer.prepare(self.tier(), self.agenda.quiet, self.now())

    def loops(self) -> list[Loop]:
        return [
            self.intake.run,
            self.speak,
            self.drafts.run,
            self.synthesizer.run,
            self.writer.run,
            self.player.prepare,
            self.wake.run,
            self._clock.keep_time,
            self._clock.keep_prepared,
            *self.upkeep(),
        ]

    def upkeep(self) -> list[Loop]:
        """The loops that only a long-lived daemon needs."""
        return [
            self.readiness.run,
            self.calls.run,
            self.away.run,
            *self.other_outputs.loops(),
            self.processes.run,
            self.forwarders.run,
            partial(self.translator.run, self.prewarmer.keep_warm),
            self.prewarmer.run,
            self._retrier.run,
            partial(self.feed.run, self._renderer.after_first_clip),
            self.recap.run,
            self.memory.run,
            sd_notify.feed_watchdog,
            self._relabel_restored,
            self._tidy,
        ]

    def observe(self, event: Event) -> None:
        self.step()
        now = self.now()
        self.publish(self.board.apply(event, now), now)
        if self.board.just_renamed:
            self.other_outputs.rename(self.board.just_renamed)

    def publish(self, changes: list[Change], now: float) -> None:
        for change in changes:
            self.history.read(change, now)
            self.agenda.read(change, now)
            self.feed.read(change, now)
            self.other_outputs.read(change)
            self.recap.read(change, now)
        self.agenda.tick(now)
        self.speaker.notice_change()
        self.memory.notice_change()

    def visited(self, agent: tuple[str, str], result: int) -> None:
        now = self.now()
        self.publish(self.board.visited(agent, result, now), now)

    async def speak(self) -> None:
        if self.settings.quiet.when_locked:
            await self.away.wait_for_first_reading()
        await self.speaker.run()

    def _relabel(self) -> None:
        relabel, now = self.intake.relabel, self.now()
        self.publish(self.board.reconfigure(self.settings.announce, relabel), now)
        self.agenda.relabel(lambda event: self.board.with_agents_voice(relabel(event)))
        self.other_outputs.rename()
        self.prewarmer.reconfigure(now)

    async def _relabel_restored(self) -> None:
        """Until their folders have been looked at, the settings can only restrict them."""
        with contained():
            if await self.intake.places.look_at_restored():
                self._relabel()
                self.step()

    async def _follow_banner(self, key: str) -> None:
        from thanos_voice.presence.raising.forward import go_to  # Most daemons never need it.

        try:
            agent = banners_agent(self.board, key, self.now())
            # The user is not in the pane from which the daemon may have been started.
            if undone := await go_to(agent.name, agent.place, caller={}):
                raise UserError(undone)
        except UserError as error:
            await self.other_outputs.show_problem(error)
            return
        if agent.result is not None:
            self.visited((agent.host, agent.session), agent.result)

    async def _can_play(self) -> bool:
        if await self.player.why_silent():
            return False
        await self.calls.reconnect()
        return True

    def _note_receipt(self, receipt: Receipt) -> None:
        self.history.note(receipt)
        self.other_outputs.note(receipt)

    def _note_output(self, id_: int, output: OutputName, reason: str | None) -> None:
        if self.history.note_output(id_, output, reason):
            self.memory.notice_change()

    def _line_ended(self) -> None:
        self.step()
        self.agenda.line_ended(self.now())
        self._retrier.line_ended()

    def _advance(self) -> None:
        now = self.now()
        self.mute.expire(now)
        if has_jumped := self._clock.has_jumped(now):
            self.wake.machine_woke()
        # First, since a line that the quiet cuts short is judged by it.
        self.other_outputs.set_situation(self._surroundings.situation(self.configuration, now))
        if has_jumped:
            self.agenda.clock_jumped(now, self.quiet(now))
            self.publish(self.board.clock_jumped(now), now)
        else:
            self.agenda.set_quiet(self.quiet(now), now)
        self.agenda.set_away(self.away.is_away, now, self.away.away_since, self.away.is_back)
        self.publish(self.board.tick(now), now)

    def _deadlines(self, now: float) -> Iterator[float | None]:
        yield self.board.next_tick()
        yield self.agenda.next_tick(now)
        if unmute := self.mute.until(now):
            yield unmute.timestamp()

    async def _tidy(self) -> None:
        for folder in (paths.state_dir(), paths.config_dir()):
            await trio.to_thread.run_sync(sweep_partial_files, folder, abandon_on_cancel=True)
