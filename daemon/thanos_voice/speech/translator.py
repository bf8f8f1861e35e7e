"""Which languages are in use, and having the LLM translate the pack into them where it may."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import trio

from thanos_voice.base.wakeup import Wakeup
from thanos_voice.events import Preferences
from thanos_voice.ipc.reports import Notice
from thanos_voice.llm.translations import Translations
from thanos_voice.llm.writer import Writer, WriterError
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.consent import in_english, may_use_llm, on_this_machine, template_voice
from thanos_voice.voices.synthesizer import Synthesizer
from thanos_voice.voices.voice import Voice
from thanos_voice.words.language import is_english
from thanos_voice.words.packs import Pack, Phrases

TRANSLATION_RETRY_SECONDS = (30, 300, 3600)
_WAIT = "Wait for the LLM to translate them."
_SWITCH_ON = (
    "Switch the LLM on with `thanos-voice login openrouter`, or add translations to the pack."
)


class Translator:
    def __init__(self, synthesizer: Synthesizer, writer: Writer) -> None:
        self._synthesizer = synthesizer
        self._translations = Translations(writer)
        self._agents: Sequence[Preferences] = ()
        self._wanted = Wakeup()

    def reconfigure(self, settings: Settings, packs: Sequence[Pack], lines: Sequence[str]) -> None:
        """Where two packs translate the same line, the earlier holds."""
        self._settings, self._packs, self._lines = settings, packs, lines
        self._errors: dict[str, WriterError] = {}
        self._retry_at = -math.inf
        self._translations.forget_attempts()

    def want(self, agents: Sequence[Preferences]) -> None:
        """Translate for the settings' language, and for these agents' own."""
        self._agents = agents
        self._wanted.set()

    def known(self, voice: Voice) -> Mapping[str, str]:
        if is_english(voice.language) or not self._synthesizer.speaks(voice):
            return {}
        known = dict(self._translations.known(voice.language))
        for pack in reversed(self._packs):
            known |= pack.translations_into(voice.language)
        return known

    def stand_in(self, voice: Voice) -> Voice:
        """An English voice, and one that costs nothing if the translation is about to come."""
        english = in_english(voice)
        if english is voice:
            return voice
        asker = self._languages().get(voice.language)
        if asker is None or voice.language in self._errors:
            return english
        local = on_this_machine(english)
        is_coming = may_use_llm(self._settings, asker) and self._synthesizer.speaks(voice)
        return local if is_coming and self._synthesizer.speaks(local) else english

    def notices(self) -> Iterator[Notice]:
        spoken = {t.text for pack in self._packs for t in pack.every_template() if not t.sound}
        spoken.discard(Phrases().stopped)  # A pack from before that kind is whole without it.
        for language, preferences in self._languages().items():
            voice = template_voice(self._settings, preferences, "high")
            if not self._synthesizer.speaks(voice):
                yield Notice(
                    "language",
                    f'No engine has a voice for the language "{language}", so English is spoken.',
                    "Name one under [piper] voices, or add an engine that has it.",
                )
            elif lacking := spoken - self.known(voice).keys():
                failure = self._errors.get(language)
                cause = f" ({failure})" if failure else ""
                fix = _WAIT if may_use_llm(self._settings, preferences) else _SWITCH_ON
                which, fate = "Templates", "spoken in English"
                if lacking != spoken:
                    which, fate = "Some templates", f"passed over, or {fate} if no other fits"
                yield Notice(
                    "language",
                    f'{which} have no translation into "{language}" yet{cause}, '
                    f"so they are {fate}.",
                    (failure and failure.fix) or fix,
                )

    async def run(self, on_change: Callable[[], None]) -> None:
        """Have the LLM translate what is missing, where it may be used."""
        failures = 0
        while True:
            with trio.move_on_at(self._retry_at if self._errors else math.inf):
                await self._wanted.wait()
            is_retry = trio.current_time() >= self._retry_at
            errors, languages = self._errors, self._languages()
            for language in errors.keys() - languages.keys():
                del errors[language]
            for language, preferences in languages.items():
                if is_retry or language not in errors:
                    await self._translate(preferences)
                    on_change()
            if not errors:
                failures = 0
            elif is_retry:
                self._retry_at = trio.current_time() + TRANSLATION_RETRY_SECONDS[failures]
                failures = min(failures + 1, len(TRANSLATION_RETRY_SECONDS) - 1)

    async def _translate(self, preferences: Preferences) -> None:
        voice = template_voice(self._settings, preferences, "high")
        errors = self._errors  # A reload replaces it, and inherits nothing.
        if not (may_use_llm(self._settings, preferences) and self._synthesizer.speaks(voice)):
            errors.pop(voice.language, None)
            return
        missing = [line for line in self._lines if line not in self.known(voice)]
        try:
            await self._translations.fetch(voice.language, missing)
            errors.pop(voice.language, None)
        except WriterError as error:
            errors[voice.language] = WriterError(str(error), error.fix)

    def _languages(self) -> dict[str, Preferences]:
        """Each with the choices of one who asks for it, and who allows the LLM if anyone does."""
        choices = [*reversed(self._agents), Preferences()]
        choices.sort(key=lambda choice: may_use_llm(self._settings, choice))
        languages = {p.language or self._settings.voice.language: p for p in choices}
        return {language: p for language, p in languages.items() if not is_english(language)}
