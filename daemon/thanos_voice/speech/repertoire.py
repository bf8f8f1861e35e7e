"""Every recurring phrase, in each voice and language in use: found, translated and kept warm."""

import math
from collections.abc import Iterator, Mapping, Sequence

import trio
from msgspec.structs import replace

from thanos_voice.errors import UserError
from thanos_voice.events import TIERS, Kind, Preferences, Tier
from thanos_voice.llm.translations import Translations
from thanos_voice.llm.writer import Writer, WriterError
from thanos_voice.reports import Notice
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.casting import (
    in_english,
    may_use_llm,
    on_this_machine,
    private_voice,
    template_voice,
)
from thanos_voice.speech.pack_files import LoadedPack, load_pack
from thanos_voice.voices.studio import Studio
from thanos_voice.voices.voice import Phrase, Voice
from thanos_voice.words.language import is_english
from thanos_voice.words.packs import TEMPLATE_KINDS, UNUSABLE, Template
from thanos_voice.words.speakable import spoken_name

FALLBACK_LINE = "Task completed successfully"
AND_MORE = "and {} more"
AGENTS = "{} agents"
PREPARED_COUNTS = range(2, 10)
MAX_NAMES_IN_A_LINE = 4
# Names and connecting phrases have one pace, so that each is made once and a burst stays short.
CONNECTING_TIER: Tier = "low"
TRANSLATION_RETRY_SECONDS = (30, 300, 3600)
_OPTIONAL_PHRASES = ("session_start", "session_end", "compaction", "subagent")


class Repertoire:
    def __init__(self, settings: Settings, studio: Studio, writer: Writer) -> None:
        self._studio = studio
        self._writer = writer
        self._translations = Translations(writer)
        self._wanted: tuple[Tier, dict[str, Preferences], list[Preferences]] = ("low", {}, [])
        self._is_warming = False
        self._translation_wanted = trio.Event()
        self.reconfigure(settings)

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings
        self._translation_errors: dict[str, WriterError] = {}
        self._retry_at = -math.inf
        try:
            self._loaded, self._pack_error = load_pack(settings.voice.pack), None
        except UserError as error:
            self._loaded, self._pack_error = LoadedPack(UNUSABLE), error
        self.pack = self._loaded.pack
        if self._is_warming:  # At once: the old phrases may name an engine that is now forbidden.
            self._renew()

    def templates(self, kind: Kind, voice: Voice) -> Sequence[Template]:
        """Those that this voice can say in its own language, if there are any."""
        templates = self.pack.templates(kind, voice.tier)
        if is_english(voice.language):
            return templates
        known = self._known(voice)
        return [t for t in templates if t.sound or t.text in known] or templates

    def phrases(self, lines: Sequence[Template], voice: Voice) -> list[Phrase]:
        """All in the voice's language, or else all in English."""
        known = self._known(voice)
        if not all(line.sound or line.text in known for line in lines):
            voice, known = self._stand_in(voice), {}
        return [Phrase(known.get(t.text, t.label), voice, self._loaded.sound(t)) for t in lines]

    def name(self, project: str, preferences: Preferences, language: str) -> Phrase | None:
        voice = private_voice(self._settings, preferences, CONNECTING_TIER)
        voice = replace(voice, language=language)
        text = spoken_name(project)
        if not text:
            return None
        return Phrase(text, voice if self._studio.speaks(voice) else in_english(voice))

    def want(
        self, tier: Tier, projects: Mapping[str, Preferences], sessions: Sequence[Preferences]
    ) -> None:
        """Keep warm the templates, these projects' names, and these sessions' own voices."""
        wanted = tier, dict(projects), list(sessions)
        if wanted != self._wanted or not self._is_warming:
            self._wanted, self._is_warming = wanted, True
            self._renew()

    def notices(self) -> Iterator[Notice]:
        if error := self._pack_error:
            problem = f"The templates cannot be used, so lines are fresh. {error.problem}"
            yield Notice("templates", problem, error.fix)
        for language, preferences in self._languages().items():
            voice = template_voice(self._settings, preferences, "high")
            if not self._studio.speaks(voice):
                yield Notice(
                    "language",
                    f'No engine has a voice for the language "{language}", so English is spoken.',
                    "Name one under [piper] voices, or add an engine that has it.",
                )
            elif any(t.text not in self._known(voice) for t in self._spoken_templates()):
                failure = self._translation_errors.get(language)
                cause = f" ({failure})" if failure else ""
                yield Notice(
                    "language",
                    f'Templates have no translation into "{language}" yet{cause}, '
                    "so they are spoken in English.",
                    (failure and failure.fix)
                    or "Switch the LLM on with `thanos-voice login openrouter`, "
                    "or add translations to the pack.",
                )

    async def run(self) -> None:
        """Have the LLM translate what is missing, where it may be used."""
        failures = 0
        while True:
            with trio.move_on_at(self._retry_at if self._translation_errors else math.inf):
                await self._translation_wanted.wait()
            self._translation_wanted = trio.Event()
            is_retry = trio.current_time() >= self._retry_at
            errors, languages = self._translation_errors, self._languages()
            for language in errors.keys() - languages.keys():
                del errors[language]
            for language, preferences in languages.items():
                if is_retry or language not in errors:
                    await self._translate(preferences)
            if not errors:
                failures = 0
            elif is_retry:
                self._retry_at = trio.current_time() + TRANSLATION_RETRY_SECONDS[failures]
                failures = min(failures + 1, len(TRANSLATION_RETRY_SECONDS) - 1)

    async def _translate(self, preferences: Preferences) -> None:
        voice = template_voice(self._settings, preferences, "high")
        errors = self._translation_errors  # A reload replaces it, and inherits nothing.
        if not (may_use_llm(self._settings, preferences) and self._studio.speaks(voice)):
            errors.pop(voice.language, None)
            return
        missing = [line for line in self._translatable() if line not in self._known(voice)]
        try:
            await self._translations.fetch(voice.language, missing)
            errors.pop(voice.language, None)
        except WriterError as error:
            errors[voice.language] = WriterError(str(error), error.fix)
        self._warm()

    def _renew(self) -> None:
        self._warm()
        self._translation_wanted.set()

    def _languages(self) -> dict[str, Preferences]:
        """Each with the choices of one who asks for it, and who allows the LLM if anyone does."""
        choices = [*reversed(self._wanted[2]), Preferences()]
        choices.sort(key=lambda choice: may_use_llm(self._settings, choice))
        languages = {p.language or self._settings.voice.language: p for p in choices}
        return {language: p for language, p in languages.items() if not is_english(language)}

    def _stand_in(self, voice: Voice) -> Voice:
        """An English voice, and one that costs nothing if the translation is about to come."""
        english = in_english(voice)
        if english is voice:
            return voice
        asker = self._languages().get(voice.language)
        if asker is None or voice.language in self._translation_errors:
            return english
        local = on_this_machine(english)
        is_coming = may_use_llm(self._settings, asker) and self._studio.speaks(voice)
        return local if is_coming and self._studio.speaks(local) else english

    def _known(self, voice: Voice) -> Mapping[str, str]:
        if is_english(voice.language) or not self._studio.speaks(voice):
            return {}
        language = voice.language
        return {**self._translations.known(language), **self.pack.translations_into(language)}

    def _spoken_templates(self) -> list[Template]:
        return [template for template in self.pack.every_template() if not template.sound]

    def _translatable(self) -> list[str]:
        lines = [template.text for template in self._spoken_templates()]
        lines += [FALLBACK_LINE, *self._connecting_lines(PREPARED_COUNTS.stop)]
        lines += [getattr(self.pack.phrases, name) for name in _OPTIONAL_PHRASES]
        lines += [form.format(count) for form in (AND_MORE, AGENTS) for count in PREPARED_COUNTS]
        return list(dict.fromkeys(lines))

    def _connecting_lines(self, projects: int) -> list[str]:
        names = [*TEMPLATE_KINDS, "permission_earlier", "catch_up"]
        names += [name for name in _OPTIONAL_PHRASES if getattr(self._settings.announce, name)]
        unnamed = projects - MAX_NAMES_IN_A_LINE + 1
        return [
            *(getattr(self.pack.phrases, name) for name in names),
            *(AND_MORE.format(count) for count in PREPARED_COUNTS if count <= unnamed),
            *(AGENTS.format(count) for count in PREPARED_COUNTS if count <= max(projects, 3)),
        ]

    def _warm(self) -> None:
        tier, projects, sessions = self._wanted
        usual = Preferences()
        phrases = [p for choice in (usual, *sessions) for p in self._of_tier(choice, tier)]
        for project, preferences in projects.items():
            language = self._of_tier(preferences, tier)[0].voice.language
            phrases += filter(None, [self.name(project, preferences, language)])
        connecting = template_voice(self._settings, usual, CONNECTING_TIER)
        for line in self._connecting_lines(len(projects)):
            phrases += self.phrases([Template(line)], connecting)
        phrases += (p for other in TIERS for p in self._of_tier(usual, other))
        self._studio.keep_warm(list(dict.fromkeys(phrases)))

    def _of_tier(self, preferences: Preferences, tier: Tier) -> list[Phrase]:
        voice = template_voice(self._settings, preferences, tier)
        lines = [t for kind in reversed(TEMPLATE_KINDS) for t in self.templates(kind, voice)]
        if not self.pack.templates("done", tier):
            lines.append(Template(FALLBACK_LINE))
        return [phrase for line in lines for phrase in self.phrases([line], voice)]
