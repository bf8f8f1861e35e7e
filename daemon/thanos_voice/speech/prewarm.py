"""Getting ready for what is likely to be said next, and for nothing else."""

import importlib
from typing import NamedTuple

import trio
from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent
from thanos_voice.board.board import Board
from thanos_voice.events import TIERS, Preferences, Tier
from thanos_voice.ipc.reports import Warmth
from thanos_voice.judge import judge
from thanos_voice.llm.writer import Writer
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import is_local
from thanos_voice.speech.backlog import RESULT_STALE_SECONDS
from thanos_voice.speech.composer import Composer
from thanos_voice.speech.consent import may_use_llm, template_voice
from thanos_voice.speech.names import Name, name_of
from thanos_voice.speech.phrasebook import CONNECTING_TIER, FALLBACK_LINE, Phrasebook
from thanos_voice.speech.translator import Translator
from thanos_voice.voices.synthesizer import Synthesizer
from thanos_voice.voices.voice import Phrase
from thanos_voice.words.language import is_english
from thanos_voice.words.packs import TEMPLATE_KINDS
from thanos_voice.words.patterns import compile_all
from thanos_voice.words.topics import topic_of

MAX_SESSION_VOICES = 3
MAX_PROJECT_VOICES = 8
MAX_NAMES = 32
AFTER_START_SECONDS = 0.02  # Requests that waited for the start go first.
# Their users import them where they call them, so that the daemon answers sooner.
_LOADED_AFTER_START = ("judge.model", "words.excerpt", "llm.acceptance")
_SAMPLE_REPLY = "I fixed the **login** bug in `auth.py`. Two tests still fail. Shall I go on?"


class _Likely(NamedTuple):
    tier: Tier
    names: frozenset[tuple[Name, Preferences]]  # Those that will be said.
    voices: list[Preferences]  # Of the agents that chose their own.


class Prewarmer:
    def __init__(
        self,
        board: Board,
        phrasebook: Phrasebook,
        translator: Translator,
        composer: Composer,
        synthesizer: Synthesizer,
        writer: Writer,
    ) -> None:
        self._board = board
        self._translator = translator
        self._phrasebook = phrasebook
        self._composer = composer
        self._synthesizer = synthesizer
        self._writer = writer
        self._likely: _Likely | None = None
        self._fresh_lines_due = trio.Event()

    def prepare(self, tier: Tier, quiet: str | None, now: float) -> None:
        settings, active = self._composer.settings, self._board.active_agents(now)
        likely = (self._likely or _Likely(tier, frozenset(), []))._replace(tier=tier)
        if quiet != reasons.MUTED:
            names = self._likely_names(active, now)
            choices = dict.fromkeys(_voice_choices(settings, a.preferences) for a in active)
            own = [choice for choice in choices if choice != Preferences()]
            voices = [choice for choice in own if not _is_a_projects(choice)][-MAX_SESSION_VOICES:]
            voices += list(filter(_is_a_projects, own))[-MAX_PROJECT_VOICES:]
            likely = _Likely(tier, names, sorted(voices, key=repr))
        if likely != self._likely:
            self._likely = likely
            self._renew()

        is_fresh = self._phrasebook.pack.says_what_was_done(tier)
        says_more = is_fresh or settings.announce.details == "always"
        if says_more:
            self._fresh_lines_due.set()
        for preferences in {a.preferences for a in active if a.in_turn and not quiet}:
            narrates = preferences.narrate_tools or settings.announce.tool_calls
            if says_more or narrates:
                self._synthesizer.expect_fresh(self._composer.fresh_voice(preferences, tier))
                if may_use_llm(settings, preferences, "tool" if narrates else "done"):
                    self._writer.prepare(preferences.llm_model or "")

    def reconfigure(self, now: float) -> None:
        """Old phrases may name an engine that is now forbidden, or a project that is now muted."""
        if likely := self._likely:
            names = self._likely_names(self._board.active_agents(now), now)
            self._likely = likely._replace(names=likely.names & names)
        self._renew()

    def _renew(self) -> None:
        if self._likely:
            self._translator.want(self._likely.voices)
            self.keep_warm()

    def keep_warm(self) -> None:
        if not self._likely:
            return
        (tier, names, voices), usual, book = self._likely, Preferences(), self._phrasebook
        phrases = [p for choice in (usual, *voices) for p in self._of_tier(choice, tier)]
        for name, preferences in sorted(names, key=lambda pair: pair[0]):
            first = self._of_tier(preferences, tier) or self._connecting(preferences, 0)
            language = first[0].voice.language
            phrases.append(book.name(name, preferences, language))
        for choice in (usual, *filter(_is_a_projects, voices)):
            phrases += self._connecting(choice, len(names))
        phrases += (p for other in TIERS for p in self._of_tier(usual, other))
        # A project's first request may come sooner than its model can load.
        for choice in _local_projects(self._composer.settings)[:MAX_PROJECT_VOICES]:
            phrases += (*self._of_tier(choice, tier), *self._connecting(choice, 0))
        self._synthesizer.keep_warm(list(dict.fromkeys(phrases)))

    def warmth(self) -> Warmth:
        words, sounds = self._synthesizer.warmth(), self._phrasebook.sounds.warmth()
        return Warmth(words.ready + sounds.ready, words.total + sounds.total)

    def _likely_names(self, active: list[Agent], now: float) -> frozenset[tuple[Name, Preferences]]:
        """Also of agents that are silent or gone, while a line about them may yet come."""
        board = self._board
        awaited = [a for a in board.agents.values() if not a.is_excluded and _is_awaited(a, now)]
        agents = {agent.key: agent for agent in (*awaited, *active)}
        wanted = board.settings.project_names
        if wanted == "never" or (wanted == "auto" and len(agents) < 2):
            return frozenset()
        return frozenset((name_of(a), a.preferences) for a in list(agents.values())[-MAX_NAMES:])

    def _of_tier(self, preferences: Preferences, tier: Tier) -> list[Phrase]:
        voice, book = template_voice(self._composer.settings, preferences, tier), self._phrasebook
        loaded = book.pack_for(preferences)
        kinds = [kind for kind in reversed(TEMPLATE_KINDS) if not book.sounds_for(loaded, kind)]
        templates = (t for kind in kinds for t in book.templates(loaded.pack, kind, voice))
        texts = [template.text for template in templates if not template.sound]
        if "done" in kinds and loaded.pack.says_what_was_done(tier):
            texts.append(FALLBACK_LINE)
        return [book.phrase(loaded.pack, text, voice) for text in texts]

    def _connecting(self, preferences: Preferences, agents: int) -> list[Phrase]:
        book = self._phrasebook
        voice = template_voice(self._composer.settings, preferences, CONNECTING_TIER)
        pack = book.pack_for(preferences).pack
        return [book.phrase(pack, text, voice) for text in book.connecting_lines(pack, agents)]

    async def run(self) -> None:
        await trio.sleep(AFTER_START_SECONDS)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._phrasebook.sounds.run, self.keep_warm)
            nursery.start_soon(self._try_text_routines)

    async def _try_text_routines(self) -> None:
        """Pay for the first use of each now, rather than before a line."""
        await trio.to_thread.run_sync(_load_text_routines)
        await trio.to_thread.run_sync(judge, _SAMPLE_REPLY)
        await trio.to_thread.run_sync(topic_of, _SAMPLE_REPLY, _SAMPLE_REPLY)
        await self._fresh_lines_due.wait()
        from thanos_voice.words.excerpt import excerpt

        await trio.to_thread.run_sync(excerpt, _SAMPLE_REPLY)


def _load_text_routines() -> None:
    for module in _LOADED_AFTER_START:
        importlib.import_module(f"thanos_voice.{module}")
    compile_all()


def _is_awaited(agent: Agent, now: float) -> bool:
    if agent.is_live:
        return agent.in_turn or bool(agent.requests)
    has_died = agent.result is not None and agent.result.kind == "died"
    return has_died and now - agent.seen < RESULT_STALE_SECONDS


def _is_a_projects(choice: Preferences) -> bool:
    return bool(choice.pack_entry or choice.voice_entry)


def _local_projects(settings: Settings) -> list[Preferences]:
    """A voice that costs money waits until one of the project's agents is active."""
    packs, voices = settings.projects.packs, settings.projects.voices
    choices = (
        Preferences(
            pack_entry=entry if entry in packs else None,
            voice_entry=entry if entry in voices else None,
        )
        for entry in packs | voices
    )
    return [c for c in choices if all(map(is_local, template_voice(settings, c, "low").engines))]


def _voice_choices(settings: Settings, preferences: Preferences) -> Preferences:
    # Whether the LLM is allowed matters to templates only where they need translating.
    llm = None if is_english(preferences.language or settings.voice.language) else preferences.llm
    return replace(preferences, muted=None, llm=llm, llm_model=None, narrate_tools=None)
