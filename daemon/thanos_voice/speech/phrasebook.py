"""Every recurring phrase, in the language that a voice can say it in."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from thanos_voice.base.errors import UserError
from thanos_voice.events import Preferences, Tier
from thanos_voice.ipc.reports import Notice
from thanos_voice.news import Kind
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.consent import in_english, private_voice, project_voice_faults
from thanos_voice.speech.merging import AGENTS, AND_MORE, MAX_OTHER_NAMES
from thanos_voice.speech.names import Name
from thanos_voice.speech.openpeon import CATEGORIES, RATE_LIMIT
from thanos_voice.speech.pack_files import LoadedPack, load_pack, no_sound_error, packs_by_setting
from thanos_voice.speech.sounds import SoundFile, Sounds
from thanos_voice.speech.translator import Translator
from thanos_voice.voices.synthesizer import Synthesizer
from thanos_voice.voices.voice import Phrase, Voice
from thanos_voice.words.language import is_english
from thanos_voice.words.packs import TEMPLATE_KINDS, UNUSABLE, Pack, Sound, Template

FALLBACK_LINE = "Task completed successfully"
PREPARED_COUNTS = range(2, 10)
# Names and connecting phrases have one pace, so that each is made once and a burst stays short.
CONNECTING_TIER: Tier = "low"
_OPTIONAL_PHRASES = ("session_start", "session_end", "compaction", "subagent")
_RARE_PHRASES = ("inactive", "outdated", "question_earlier")


class Phrasebook:
    def __init__(
        self, settings: Settings, synthesizer: Synthesizer, translator: Translator
    ) -> None:
        self._synthesizer = synthesizer
        self._translator = translator
        self.sounds = Sounds()
        self._usual, self.pack_name = LoadedPack(UNUSABLE), settings.voice.pack
        self.reconfigure(settings)

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings
        self._notices: list[Notice] = []
        self._load_usual(settings.voice.pack)
        self.pack = self._usual.pack
        self._packs = {settings.voice.pack: self._usual}
        for setting, name in packs_by_setting(settings).items():
            if name not in self._packs:
                lack = "A project's pack cannot be used, so it has the usual one."
                self._packs[name] = self._load(name, lack, setting) or self._usual
        self.sounds.want(self._files_in_use())
        packs = [loaded.pack for loaded in self._packs.values()]
        lines = dict.fromkeys(line for pack in packs for line in self._translatable(pack))
        self._translator.reconfigure(settings, packs, list(lines))

    def pack_for(self, preferences: Preferences) -> LoadedPack:
        name = self._settings.projects.packs.get(preferences.pack_entry or "")
        return self._usual if name is None else self._packs[name]

    def templates(self, pack: Pack, kind: Kind, voice: Voice) -> Sequence[Template]:
        """Those that this voice can say in its own language, if there are any."""
        templates = pack.templates(kind, voice.tier)
        if is_english(voice.language):
            return templates
        known = self._translator.known(voice)
        return [t for t in templates if t.sound or t.text in known] or templates

    def sounds_for(self, loaded: LoadedPack, kind: Kind, is_limit: bool = False) -> list[Sound]:
        """What a sound pack has for this kind, less the sounds that turned out to be broken."""
        for category in (RATE_LIMIT * is_limit, CATEGORIES.get(kind, "")):
            sounds = loaded.sounds.get(category, ())
            if usable := [s for s in sounds if not self.sounds.problem(loaded.file_of(s))]:
                return usable
        return []

    def phrases(self, pack: Pack, texts: Sequence[str], voice: Voice) -> list[Phrase]:
        """All in the voice's language, or else all in English."""
        known = self._translator.known(voice)
        if not all(text in known for text in texts):
            stand_in = self._translator.stand_in(voice)
            return [Phrase(text, stand_in) for text in texts]
        own = pack.translations_into(voice.language)
        return [Phrase(own.get(text, known[text]), voice) for text in texts]

    def phrase(self, pack: Pack, text: str, voice: Voice) -> Phrase:
        return self.phrases(pack, [text], voice)[0]

    def name(self, name: Name, preferences: Preferences, language: str) -> Phrase:
        voice = private_voice(self._settings, preferences, CONNECTING_TIER)
        voice = replace(voice, language=language, cache=voice.cache and not name.may_quote_prompt)
        return Phrase(
            name.spoken(), voice if self._synthesizer.speaks(voice) else in_english(voice)
        )

    def notices(self) -> Iterator[Notice]:
        yield from self._notices
        for fault in project_voice_faults(self._settings, self._synthesizer.engine_named):
            yield Notice("voice", fault.problem, fault.fix)
        in_use = list(self._files_in_use())
        if not self._notices:  # A pack that cannot be read has been told of above.
            yield from self._silent_packs(set(in_use))
        # A sound pack is not the user's own work, so only `doctor` tells what it has to go without.
        own = (file for file in in_use if not file.root)
        if problem := next(filter(None, map(self.sounds.problem, own)), None):
            fix = "Mend the file or the pack; words are spoken meanwhile."
            yield Notice("templates", problem, fix)

    def _silent_packs(self, in_use: set[SoundFile]) -> Iterator[Notice]:
        for name, loaded in self._packs.items():
            files = in_use.intersection(loaded.sound_files() if loaded.sounds else ())
            if files and all(map(self.sounds.problem, files)):
                error = no_sound_error(name)
                yield Notice("templates", error.problem, error.fix)

    def _load_usual(self, name: str) -> None:
        if name == self.pack_name and self._usual.sounds:
            # Another program may remove a sound pack, and our own words are still there.
            lack = "The sound pack cannot be read, so words stand in for any sound that is gone."
            self._usual = self._load(name, lack) or self._usual
        elif name == self.pack_name:
            usual = self._load(name, "The templates cannot be used, so lines are fresh.")
            self._usual = usual or LoadedPack(UNUSABLE)
        # A mistyped name must not have replies read aloud in every tier.
        elif usual := self._load(name, "That pack cannot be used, so the previous one stays."):
            self._usual, self.pack_name = usual, name

    def _load(self, name: str, consequence: str, setting: str = "voice.pack") -> LoadedPack | None:
        try:
            return load_pack(name, setting)
        except UserError as error:
            self._notices.append(Notice("templates", f"{consequence} {error.problem}", error.fix))
        return None

    def _files_in_use(self) -> Iterator[SoundFile]:
        announce = self._settings.announce
        kinds = [k for k in CATEGORIES if k not in _OPTIONAL_PHRASES or getattr(announce, k)]
        categories = [*(CATEGORIES[kind] for kind in kinds), RATE_LIMIT]
        for loaded in self._packs.values():
            sounds = (sound for name in categories for sound in loaded.sounds.get(name, ()))
            templates = (*sounds, *loaded.pack.every_template())
            yield from (loaded.file_of(template) for template in templates if template.sound)

    def _translatable(self, pack: Pack) -> list[str]:
        lines = [template.text for template in pack.every_template() if not template.sound]
        lines += [FALLBACK_LINE, *self.connecting_lines(pack, PREPARED_COUNTS.stop)]
        lines += [getattr(pack.phrases, name) for name in (*_OPTIONAL_PHRASES, *_RARE_PHRASES)]
        lines += [form.format(count) for form in (AND_MORE, AGENTS) for count in PREPARED_COUNTS]
        return lines

    def connecting_lines(self, pack: Pack, agents: int) -> list[str]:
        names = [*TEMPLATE_KINDS, "died", "permission_earlier", "catch_up", "away"]
        names += ["inactive"] if self._settings.announce.stall_minutes else []
        names += [name for name in _OPTIONAL_PHRASES if getattr(self._settings.announce, name)]
        unnamed = agents - MAX_OTHER_NAMES + 1
        return [
            *(getattr(pack.phrases, name) for name in names),
            *(AND_MORE.format(count) for count in PREPARED_COUNTS if count <= unnamed),
            *(AGENTS.format(count) for count in PREPARED_COUNTS if count <= max(agents, 3)),
        ]
