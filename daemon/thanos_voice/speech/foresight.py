"""Getting ready for what is likely to be said next, and for nothing else."""

import trio
from msgspec.structs import replace

from thanos_voice.decide import reasons
from thanos_voice.decide.judge import judge
from thanos_voice.decide.policy import Policy
from thanos_voice.decide.sessions import PROJECT_ACTIVE_SECONDS
from thanos_voice.events import Preferences, Tier
from thanos_voice.llm.writer import Writer
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.casting import may_use_llm
from thanos_voice.speech.composer import Composer
from thanos_voice.speech.repertoire import Repertoire
from thanos_voice.voices.studio import Studio
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.language import is_english
from thanos_voice.words.patterns import compile_all
from thanos_voice.words.topics import topic_of

MAX_SESSION_VOICES = 3
AFTER_START_SECONDS = 0.02  # Requests that waited for the start go first.
_SAMPLE_REPLY = "I fixed the **login** bug in `auth.py`. Two tests still fail. Shall I go on?"


class Foresight:
    def __init__(
        self,
        policy: Policy,
        repertoire: Repertoire,
        composer: Composer,
        studio: Studio,
        writer: Writer,
    ) -> None:
        self._policy = policy
        self._repertoire = repertoire
        self._composer = composer
        self._studio = studio
        self._writer = writer
        self._projects: dict[str, Preferences] = {}
        self._voices: list[Preferences] = []
        self._fresh_lines_due = trio.Event()

    def prepare(self, tier: Tier, now: float) -> None:
        agenda, settings = self._policy.agenda, self._composer.settings
        active = [
            session
            for session in agenda.sessions
            if not (session.is_excluded or session.is_over)
            and now - session.seen < PROJECT_ACTIVE_SECONDS
        ]
        if agenda.quiet != reasons.MUTED:
            names = self._policy.names_projects(now)
            self._projects = self._policy.projects.lately(now) if names else {}
            choices = dict.fromkeys(_voice_choices(settings, s.preferences) for s in active)
            own_voices = [choice for choice in choices if choice != Preferences()]
            self._voices = sorted(own_voices[-MAX_SESSION_VOICES:], key=repr)
        self._repertoire.want(tier, self._projects, self._voices)

        is_fresh = not self._repertoire.pack.templates("done", tier)
        if is_fresh:
            self._fresh_lines_due.set()
        for preferences in {s.preferences for s in active if s.in_turn and not agenda.quiet}:
            narrates = preferences.narrate_tools or settings.announce.tool_calls
            if is_fresh or narrates:
                self._studio.expect_fresh(self._composer.fresh_voice(preferences, tier))
                if may_use_llm(settings, preferences, "tool" if narrates else "done"):
                    self._writer.prepare()

    async def run(self) -> None:
        """Pay for the first use of each text routine now, rather than before a line."""
        await trio.sleep(AFTER_START_SECONDS)
        await trio.to_thread.run_sync(compile_all)
        await trio.to_thread.run_sync(judge, _SAMPLE_REPLY)
        await trio.to_thread.run_sync(topic_of, _SAMPLE_REPLY, _SAMPLE_REPLY)
        await self._fresh_lines_due.wait()
        await trio.to_thread.run_sync(excerpt, _SAMPLE_REPLY)


def _voice_choices(settings: Settings, preferences: Preferences) -> Preferences:
    # Whether the LLM is allowed matters to templates only where they need translating.
    llm = None if is_english(preferences.language or settings.voice.language) else preferences.llm
    return replace(preferences, muted=None, llm=llm, llm_model=None, narrate_tools=None)
