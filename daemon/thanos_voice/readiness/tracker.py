"""The score in force, and the schedule that keeps it fresh."""

import logging
import time
from collections.abc import Callable
from random import Random

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.saving import save_in_thread
from thanos_voice.ipc.reports import ReadinessReport
from thanos_voice.readiness.days import local_time
from thanos_voice.readiness.scores import Scores
from thanos_voice.readiness.sources import (
    AskedToWait,
    SignInLost,
    Source,
    choose_source,
    not_set_up,
)
from thanos_voice.settings.schema import Settings

TICK_SECONDS = 30  # trio's clock stops during sleep, so the wall clock is read this often.
JUMP_SECONDS = 10  # A greater gap between the two clocks is sleep, or a clock that was set.
NEW_DAY_SPREAD_SECONDS = 20  # So that a whole time zone does not ask at the stroke of midnight.
START_DELAY_SECONDS = 2  # With a score in hand, the rest of the daemon starts first.
MIN_SECONDS = 1
MAX_EAGER_SECONDS = 600  # Between requests, while today has no score.
FIRST_RETRY_SECONDS = 30
MAX_RETRY_SECONDS = 1800
SIGNED_OUT_INTERVALS = 4
UNSAVED = "unsaved"  # The code of an error that is the disk's, not the source's.

log = logging.getLogger(__name__)


class Readiness:
    """`on_change` is called whenever the score in force changes. `clock` gives Unix time."""

    def __init__(
        self,
        settings: Settings,
        on_change: Callable[[], None],
        clock: Callable[[], float] = time.time,
        random: Random | None = None,
        choose_source: Callable[[Settings], Source | None] = choose_source,
    ) -> None:
        self._settings = settings
        self._on_change = on_change
        self._clock = clock
        self._random = random or Random()
        self._choose_source = choose_source
        self._source = self._choose_source(settings)
        self._scores = Scores()
        self._error: UserError | None = None
        self._failures = 0
        self._due = clock()
        if self._has_today():
            self._due += START_DELAY_SECONDS
        self._not_before = 0.0  # From Retry-After.
        self._one_at_a_time = trio.Lock()
        self._asked = 0
        self._last_settled = 0
        self._step = trio.CancelScope()  # Cancelled to make the schedule think again.
        self._known_score = self.report().score

    def report(self) -> ReadinessReport:
        """No I/O: this is read on the way to speech."""
        now = local_time(self._clock())
        held = self._scores.in_force(self._settings.readiness.source, now)
        return ReadinessReport(
            score=held.score if held else self._settings.readiness.fallback,
            source=held.source if held else "fallback",
            day=held.day if held else now.date(),
            set_up=self._source is not None,
            fetched_at=held.fetched_at if held else None,
            next_refresh=max(local_time(self._due), now) if self._source else None,
            error=str(self._error) if self._error else None,
            needs_sign_in=isinstance(self._error, SignInLost),
        )

    async def override(self, score: int | None) -> None:
        """Raises UserError if the change cannot be saved, though it applies all the same."""
        self._scores.override(score, local_time(self._clock()))
        self._tell_of_change()
        await save_in_thread(self._scores.save_override)

    def reconfigure(self, settings: Settings) -> None:
        before, self._settings = self._settings.readiness, settings
        source = self._choose_source(settings)
        if source != self._source:
            if source is None:  # Signed out, perhaps while another source was in use.
                self._scores.forget(settings.readiness.source)
            self._source, self._error, self._not_before = source, None, 0
            self._ask_soon()
            self._step.cancel()
        elif self._error or before.refresh_minutes != settings.readiness.refresh_minutes:
            self._ask_soon()  # Whoever reloads after an error has probably mended something.
            self._step.cancel()
        self._tell_of_change()

    async def refresh(self) -> None:
        """Ask the source now. Raises UserError if it fails or is not set up."""
        self.reconfigure(self._settings)
        self._step.cancel()  # Do not queue behind a scheduled request that hangs.
        asked_before = self._asked
        async with self._one_at_a_time:
            # Callers that waited together share one answer.
            while self._source and self._last_settled <= asked_before:
                await self._ask(self._source)
        self._step.cancel()
        if self._source is None:
            raise not_set_up(self._settings)
        if self._error and self._error.code != UNSAVED:
            raise UserError(self._error.problem, self._error.fix)

    async def run(self) -> None:
        """Keep the score fresh until cancelled. A renewal of tokens is finished first."""
        skew, calendar = self._clock() - trio.current_time(), self._calendar()
        while True:
            time.tzset()  # Without it, a process keeps the zone that it started in.
            jump = self._clock() - trio.current_time() - skew
            skew += jump
            if abs(jump) > JUMP_SECONDS:
                self._not_before += min(jump, 0)
                self._ask_soon()
            elif calendar != self._calendar():
                self._ask_soon(self._random.uniform(0, NEW_DAY_SPREAD_SECONDS))
            calendar = self._calendar()
            self._tell_of_change()
            with trio.CancelScope() as self._step:
                await self._ask_or_sleep()

    async def _ask_or_sleep(self) -> None:
        now = self._clock()
        if self._source and now >= self._due:
            async with self._one_at_a_time:
                if self._source and self._clock() >= self._due:
                    await self._ask(self._source)
            return
        # Ticks fall on the half minute, so one falls on the end of a score.
        wait = TICK_SECONDS - now % TICK_SECONDS
        await trio.sleep((min(wait, self._due - now) if self._source else wait) + 0.001)

    async def _ask(self, source: Source) -> None:
        self._asked += 1
        try:
            readings = await source.fetch(local_time(self._clock()))
        except UserError as error:
            if source is self._source:
                self._back_off(error)
            return
        if source is not self._source:  # The settings changed meanwhile.
            return
        self._scores.add(self._settings.readiness.source, readings, local_time(self._clock()))
        self._failures, self._not_before = 0, 0
        wait = self._interval()
        if not self._has_today():
            wait = min(wait / 3, MAX_EAGER_SECONDS) * self._random.uniform(0.8, 1)
        self._due = self._clock() + max(wait, MIN_SECONDS)
        self._tell_of_change()
        try:
            await save_in_thread(self._scores.save)
        except UserError as error:
            problem = f"{error.problem} A restart would lose the score."
            self._settle(UserError(problem, error.fix, UNSAVED))
        else:
            self._settle(None)

    def _back_off(self, error: UserError) -> None:
        if isinstance(error, SignInLost):
            # Only `login` should help, but a refusal can be the server's own mistake.
            wait = SIGNED_OUT_INTERVALS * self._interval()
        else:
            doubled = FIRST_RETRY_SECONDS << min(self._failures, 16)
            wait = min(doubled, MAX_RETRY_SECONDS, self._interval()) * self._random.uniform(0.5, 1)
        self._failures += 1
        start = self._clock()
        if isinstance(error, AskedToWait):
            start = self._not_before = start + error.seconds
        self._due = max(start + max(wait, MIN_SECONDS), self._not_before)
        self._settle(error)

    def _settle(self, error: UserError | None) -> None:
        if error and str(error) != str(self._error):
            log.warning("%s", error)
        elif self._error and not error:
            log.info("The readiness source answers again")
        self._error = error
        self._last_settled = self._asked

    def _ask_soon(self, seconds: float = 0) -> None:
        self._failures = 0
        self._due = max(min(self._due, self._clock() + seconds), self._not_before)

    def _tell_of_change(self) -> None:
        if (score := self.report().score) != self._known_score:
            self._known_score = score
            self._on_change()

    def _has_today(self) -> bool:
        now = local_time(self._clock())
        held = self._scores.fetched(self._settings.readiness.source, now)
        return held is not None and held.day == now.date()

    def _interval(self) -> float:
        return self._settings.readiness.refresh_minutes * 60

    def _calendar(self) -> object:
        now = local_time(self._clock())
        return now.date(), now.utcoffset()
