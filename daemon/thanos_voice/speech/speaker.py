"""One thing at a time, each in a cancel scope of its own: a line, or what a person asked to hear.

A reading is spoken passage by passage. A request cuts in at once, other news waits for the end of
the passage, and the optional announcements wait for the end of the reading.
"""

import logging
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import trio
from msgspec.structs import replace

from thanos_voice.base.errors import UserError, log_bug
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.board import reasons
from thanos_voice.board.board import Board
from thanos_voice.board.requests import AUTOMATIC_APPROVAL_SECONDS
from thanos_voice.events import Preferences, Tier
from thanos_voice.news import REQUESTS, News, Occasion, Words
from thanos_voice.presence.pane import panes_in_view
from thanos_voice.speech.agenda import Agenda
from thanos_voice.speech.backlog import LASTING, Item, Line
from thanos_voice.speech.composer import Composer
from thanos_voice.speech.names import name_of, names_to_say
from thanos_voice.speech.quiet import way_to_end
from thanos_voice.speech.reading import Reading
from thanos_voice.speech.render import Renderer
from thanos_voice.speech.script import Script
from thanos_voice.voices.voice import Voice
from thanos_voice.words.packs import Template

LINE_LIMIT_SECONDS = 90
SAY_LIMIT_SECONDS = 300
MAX_WAITING_TO_SAY = 8
_TOO_SLOW = "the voice or the sound device took too long"

NO_LINE_YET = "No line has been spoken since the daemon started."

log = logging.getLogger(__name__)


class _Told(NamedTuple):
    """The last line, with the text that the backlog drops from its news."""

    news: list[News]
    occasion: Occasion
    tier: Tier
    template: Template | None
    was_away: bool  # It was a catch-up on the user's return.


class Speaker:
    def __init__(
        self,
        board: Board,
        agenda: Agenda,
        composer: Composer,
        renderer: Renderer,
        *,
        now: Callable[[], float],
        tier: Callable[[], Tier],
        on_line_end: Callable[[], None],
    ) -> None:
        self.last_script: Script | None = None
        self.last_agent: tuple[str, str] | None = None
        self._last: _Told | str | None = None  # The text, if it came from `say`.
        self._board = board
        self._agenda = agenda
        self._backlog = agenda.backlog
        self._composer = composer
        self._renderer = renderer
        self._now = now
        self._tier = tier
        self._on_line_end = on_line_end
        self._turn_to_speak = trio.StrictFIFOLock()
        self._changed = Wakeup()
        self._speaking: tuple[Line, trio.CancelScope] | None = None
        self._patience = trio.CancelScope()
        self._saying: set[trio.CancelScope] = set()
        self._saying_now: trio.CancelScope | None = None
        self._reading: Reading | None = None
        self._passage = trio.CancelScope()

    def notice_change(self) -> None:
        """Call after anything has happened to the backlog or to the quiet."""
        if self._speaking and self._speaking[0] is not self._backlog.current:
            self._speaking[1].cancel()
        if self._agenda.quiet:
            for scope in self._saying:
                scope.cancel()
        if reading := self._reading:
            if self._agenda.quiet or reading.agent.prompted_at != reading.prompted_at:
                self._end_reading(self._agenda.quiet)
            elif self._backlog.has_due(self._now(), REQUESTS):
                self._passage.cancel()
        if self._backlog.has_due(self._now()):
            self._patience.cancel()
            self._changed.set()

    async def run(self) -> None:
        while True:
            while not (self._reading or self._backlog.has_due(self._now())):
                await self._changed.wait()
            async with self._turn_to_speak:
                if self._reading and not self._backlog.has_due(self._now(), LASTING):
                    await self._read_on(self._reading)
                elif line := self._backlog.take(self._now()):
                    await self._speak(line)
            self._on_line_end()

    async def say(self, text: str, voice: Voice) -> None:
        """Returns once `text` has been heard; raises UserError if it was not."""

        async def speak() -> str | None:
            self._last, self.last_script = text, Script(())
            return await self._renderer.say(text, voice)

        await self._on_demand(speak)

    async def again(self, voice: Voice) -> str:
        """Like `say`, for the last line. Returns its words. `voice` is for a text from `say`."""
        if self._last is None and not self._speaking:
            raise UserError(NO_LINE_YET, "`thanos-voice history` shows the earlier ones.")
        said = ""

        async def speak() -> str | None:
            nonlocal said
            if self._last is None:
                return "no line has been spoken yet"
            if isinstance(self._last, str):
                said = self._last
                return await self._renderer.say(said, voice)
            line, script = self._repetition(self._last)
            failure = await self._renderer.render(script, line.advance, trio.CancelScope())
            said = line.words.text if line.words else ""
            return failure

        await self._on_demand(speak)
        return said

    async def read(self, reading: Reading) -> None:
        """It replaces any other. Returns once it is audible; raises UserError if it cannot be."""
        self._end_reading()
        self._raise_for(self._agenda.quiet)
        self._reading = reading
        self._changed.set()
        with trio.move_on_after(SAY_LIMIT_SECONDS):
            await reading.has_begun.wait()
        has_ended_early = reading is not self._reading and reading.passages
        if reading.may_be_silent and has_ended_early and reading.failure == self._agenda.quiet:
            raise self._cut_short()
        self._raise_for(reading.failure)

    def skip(self) -> bool:
        """Stop what is playing, if anything is. A request that has made no sound yet is spared."""
        line = self._backlog.current
        if line and (line.audible or line.items[0].kind not in REQUESTS):
            for item in self._backlog.current_items():
                self._backlog.withdraw(item, reasons.SKIPPED, stop=True)
            self.notice_change()
        elif self._saying_now:
            self._saying_now.cancel()
        elif self._reading:
            self._end_reading()
        else:
            return False
        return True

    async def _on_demand(self, speak: Callable[[], Awaitable[str | None]]) -> None:
        if len(self._saying) >= MAX_WAITING_TO_SAY:
            raise UserError("Too many texts are waiting to be said.", "Try again in a moment.")
        self._raise_for(self._agenda.quiet)
        failure: str | None = "it took too long"
        with trio.move_on_after(SAY_LIMIT_SECONDS), trio.CancelScope() as scope:
            self._saying.add(scope)
            try:
                async with self._turn_to_speak:
                    self._saying_now = scope
                    self._interject()
                    failure = await speak()
            finally:
                self._saying.remove(scope)
                if self._saying_now is scope:
                    self._saying_now = None
        if scope.cancelled_caught:
            raise self._cut_short()
        self._raise_for(failure)

    def _cut_short(self) -> UserError:
        quiet = self._agenda.quiet
        return UserError(
            f"It was cut short: {quiet}." if quiet else "It was skipped before its end."
        )

    def _raise_for(self, failure: str | None) -> None:
        if failure and (quiet := self._agenda.quiet):
            raise UserError(f"Nothing was said: {quiet}.", way_to_end(quiet))
        if failure:
            raise UserError(f"Nothing was said: {failure}.", "Run `thanos-voice doctor`.")

    def _repetition(self, told: _Told) -> tuple[Line, Script]:
        agents = (self._board.agents.get(news.event.key) for news in told.news)
        held = {n.id: n for agent in agents if agent for n in agent.news() if not n.exclusion}
        # The board knows best whether a request is still open, but keeps little of the text.
        true = [_with_text(held[news.id], news) for news in told.news if news.id in held]
        line = Line([Item(n, n.due, told.occasion, was_said_to_nobody=told.was_away) for n in true])
        if not true:
            return line, self._composer.phrase("outdated", None, Preferences())
        names = names_to_say(self._board, [held.get(n.id, n) for n in told.news], self._now())
        return line, self._composer.repeat(line, told.template, told.tier, names)

    async def _read_on(self, reading: Reading) -> None:
        agent = reading.agent
        failure: str | None = _TOO_SLOW
        with trio.move_on_after(LINE_LIMIT_SECONDS), trio.CancelScope() as self._passage:
            try:
                voice = self._composer.reading_voice(agent, reading.language, self._tier())
                says_name = reading.needs_name and self._board.says_names(self._now())
                lead = self._composer.lead(
                    name_of(agent) if says_name and not agent.is_excluded else None,
                    agent.preferences,
                    voice,
                )
                text = reading.passages[0]
                failure = await self._renderer.read(lead, text, voice, reading.advance)
            except Exception as error:  # noqa: BLE001 (as for a line)
                log_bug(log, "a reading", error)
                failure = "internal error; see the log"
        if self._passage.cancelled_caught or reading is not self._reading:
            return
        reading.passages.popleft()
        reading.needs_name = False
        if failure and reading.has_begun.is_set():
            log.warning("A reading broke off: %s", failure)
        if failure or not reading.passages:
            self._end_reading(failure)
        reading.has_begun.set()

    def _end_reading(self, failure: str | None = None) -> None:
        if reading := self._reading:
            self._reading, reading.failure = None, failure
            reading.has_begun.set()
            self._passage.cancel()

    def _interject(self) -> None:
        if self._reading:
            self._reading.needs_name = True

    async def _speak(self, line: Line) -> None:
        failure: str | None = _TOO_SLOW
        self._interject()
        with trio.move_on_after(LINE_LIMIT_SECONDS) as scope:
            self._speaking = line, scope
            try:
                failure = await self._deliver(line)
            except Exception as error:  # noqa: BLE001 (one bad line must not silence the rest)
                log_bug(log, "a line", error)
                failure = "internal error; see the log"
        self._speaking = None
        self._agenda.finish(line, failure, self._now())

    async def _deliver(self, line: Line) -> str | None:
        if panes := self._agenda.panes_to_check(line.items):
            self._agenda.skip_watched(await panes_in_view(panes))
        if line is not self._backlog.current:
            return None
        now, tier, about, first = self._now(), self._tier(), line.news, line.items[0]
        script = self._composer.compose(
            line,
            tier,
            names=names_to_say(self._board, about, now),
            hurry=self._backlog.has_due(now + AUTOMATIC_APPROVAL_SECONDS),
        )
        was_away = any(item.was_said_to_nobody for item in line.items)
        self._patience = trio.CancelScope()

        def advance(words: Words, is_audible: bool) -> None:
            line.advance(words, is_audible)
            if is_audible:  # People run `dislike` or `read` before a line has ended.
                self.last_script, self.last_agent = _as_heard(script, words), first.session

        try:
            return await self._renderer.render(script, advance, self._patience)
        finally:
            if line.audible and line.words:
                template = _as_heard(script, line.words).template
                self._last = _Told(about, first.occasion, tier, template, was_away)
                if template:
                    self._composer.rotation.note(template)
                else:
                    self._composer.rotation.note_other_line()


def _as_heard(script: Script, words: Words) -> Script:
    if script.fallback and words.source == "fallback":
        return replace(script, template=script.fallback.template)
    return script


def _with_text(held: News, told: News) -> News:
    if held.event.answer is not told.event.answer:
        return held
    return replace(held, event=told.event).labelled_as(held.event)
