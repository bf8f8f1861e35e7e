"""The words of one line: names, a template or a merged summary, and perhaps something fresh."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import trio
from msgspec.structs import replace

from thanos_voice.decide.agenda import is_known_unanswered
from thanos_voice.decide.backlog import Item
from thanos_voice.events import Event, Kind, Preferences, Tier
from thanos_voice.llm.prompt import Brief
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.casting import in_english, may_use_llm, private_voice, template_voice
from thanos_voice.speech.repertoire import (
    AGENTS,
    AND_MORE,
    CONNECTING_TIER,
    FALLBACK_LINE,
    MAX_NAMES_IN_A_LINE,
    Repertoire,
)
from thanos_voice.speech.taste import Taste
from thanos_voice.voices.studio import Studio
from thanos_voice.voices.voice import Phrase, Voice
from thanos_voice.words.choice import choose
from thanos_voice.words.excerpt import excerpt, request_detail
from thanos_voice.words.language import is_english, language_of
from thanos_voice.words.packs import TEMPLATE_KINDS, Template
from thanos_voice.words.speakable import speakable, spoken_name
from thanos_voice.words.topics import topic_of


@dataclass(frozen=True)
class Piece:
    phrase: Phrase
    mark: str = ""  # The punctuation that follows a name or a count.
    is_name: bool = False


@dataclass(frozen=True)
class Fresh:
    """Words about this one event: from the LLM if there is a `brief`, else made locally."""

    event: Event
    kind: Kind
    voice: Voice
    brief: Brief | None


@dataclass(frozen=True)
class Script:
    pieces: Sequence[Piece]
    fresh: Fresh | None = None
    is_fresh_line: bool = False  # Otherwise `fresh` is a detail that the line can do without.
    fallback: Phrase | None = None
    template: Template | None = None


class Composer:
    def __init__(
        self, settings: Settings, repertoire: Repertoire, studio: Studio, random: Random
    ) -> None:
        self.settings = settings
        self.taste = Taste()
        self._repertoire = repertoire
        self._studio = studio
        self._random = random
        self._last_templates: dict[Kind, str] = {}

    def compose(self, items: Sequence[Item], tier: Tier, *, names: bool, hurry: bool) -> Script:
        """`hurry` says that other lines are waiting, so a detail can go."""
        first = items[0]
        if first.is_catch_up or len({item.session for item in items}) > 1:
            return self._summary(items, names)
        event, kind = first.event, first.kind
        voice = template_voice(self.settings, event.preferences, tier)
        if kind == "tool" or (kind == "done" and not self._repertoire.templates(kind, voice)):
            [fallback] = self._repertoire.phrases([Template(FALLBACK_LINE)], voice)
            return Script(
                self._lead(event, names, fallback.voice),
                self._fresh(event, kind, tier),
                is_fresh_line=True,
                fallback=fallback if kind == "done" else None,
            )
        if kind not in TEMPLATE_KINDS:
            line = Template(getattr(self._repertoire.pack.phrases, kind))
            [phrase] = self._repertoire.phrases([line], replace(voice, tier=CONNECTING_TIER))
            return Script([*self._lead(event, names, phrase.voice), Piece(phrase)])
        template = self.choose(kind, voice, event.prompt, event.reply)
        if not self._is_warm(template, voice):  # Any line now beats the best one later.
            warm = [t for t in self._repertoire.templates(kind, voice) if self._is_warm(t, voice)]
            others = [t for t in warm if t.label != self._last_templates.get(kind)]
            template = self._random.choice(others) if others else template
        [phrase] = self._repertoire.phrases([template], voice)
        has_detail = tier == "high" and not hurry and bool(event.reply or event.detail)
        return Script(
            [*self._lead(event, names, phrase.voice), Piece(phrase)],
            self._fresh(event, kind, tier) if has_detail and len(items) == 1 else None,
            template=template,
        )

    def choose(self, kind: Kind, voice: Voice, prompt: str, reply: str) -> Template:
        templates = self._repertoire.templates(kind, voice)
        return choose(
            templates,
            last=self._last_templates.get(kind),
            topic=topic_of(prompt, reply) if any(t.tags for t in templates) else None,
            odds=self.taste.odds,
            random=self._random,
        )

    def played(self, kind: Kind, template: Template) -> None:
        self._last_templates[kind] = template.label

    async def local_words(self, fresh: Fresh) -> tuple[str, Voice] | None:
        """The words made without the LLM, and a voice for the language that they are in."""
        event = fresh.event
        if fresh.kind == "permission":
            text = request_detail(event.detail)
        elif fresh.kind == "tool":
            purpose = request_detail(event.detail)
            text = f"About {purpose}" if purpose.startswith("to ") else purpose
            text = text or speakable(f"Using {event.tool.replace('__', ' ')}")
        else:
            # A reply built to make the parser crawl must not hold up the socket.
            text = await trio.to_thread.run_sync(
                excerpt, event.reply or event.detail, fresh.kind, abandon_on_cancel=True
            )
        if not text:
            return None
        wanted = event.preferences.language or self.settings.voice.language
        voice = replace(fresh.voice, language=language_of(text, wanted))
        if voice.language != wanted and not is_english(voice.language):
            # One reply in another language is no reason to download a model.
            voice = replace(voice, engines=tuple(e for e in voice.engines if e != "piper"))
        return (text, voice) if is_english(voice.language) or self._studio.speaks(voice) else None

    def fresh_voice(self, preferences: Preferences, tier: Tier, kind: Kind = "done") -> Voice:
        voice = private_voice(self.settings, preferences, tier, kind)
        return voice if self._studio.engine(voice) else in_english(voice)

    def _is_warm(self, template: Template, voice: Voice) -> bool:
        return self._studio.ready(self._repertoire.phrases([template], voice)[0]) is not None

    def _fresh(self, event: Event, kind: Kind, tier: Tier) -> Fresh:
        voice = self.fresh_voice(event.preferences, tier, kind)
        material = event.reply or event.detail or (event.tool if kind == "tool" else "")
        # A host's own short description needs rewriting only to change its language.
        gains = bool(event.reply) or kind == "tool" or not is_english(voice.language)
        brief = Brief(
            kind=kind,
            prompt=event.prompt,
            reply=material,
            language=voice.language,
            tone=self._repertoire.pack.tone,
            model=event.preferences.llm_model or "",
        )
        asks = material and gains and may_use_llm(self.settings, event.preferences, kind)
        return Fresh(event, kind, voice, brief if asks else None)

    def _lead(self, event: Event, names: bool, voice: Voice) -> list[Piece]:
        name = names and self._repertoire.name(event.project, event.preferences, voice.language)
        return [Piece(name, ".", is_name=True)] if name else []

    def _summary(self, items: Sequence[Item], names: bool) -> Script:
        choices = {item.event.preferences for item in items}
        shared = choices.pop() if len(choices) == 1 else Preferences()
        parts = list(self._summary_parts(items, names))
        lines = [part for part, _ in parts if isinstance(part, Template)]
        voice = template_voice(self.settings, shared, CONNECTING_TIER)
        phrases = self._repertoire.phrases(lines, voice)
        language = phrases[0].voice.language
        pieces = []
        for part, mark in parts:
            if isinstance(part, Template):
                pieces.append(Piece(phrases.pop(0), mark))
            elif name := self._repertoire.name(part.project, part.preferences, language):
                pieces.append(Piece(name, mark, is_name=True))
        return Script(pieces)

    def _summary_parts(
        self, items: Sequence[Item], names: bool
    ) -> Iterator[tuple[Template | Event, str]]:
        """For each kind: who, by name or by number, and then what. An Event stands for a name."""
        wording = self._repertoire.pack.phrases
        is_catch_up = items[0].is_catch_up
        if is_catch_up:
            yield Template(wording.catch_up), ""
        room = MAX_NAMES_IN_A_LINE if names else 0
        for kind in TEMPLATE_KINDS:
            group = [item for item in items if item.kind == kind]
            if not group:
                continue
            by_project = {item.event.project: item.event for item in group}
            nameable = [event for event in by_project.values() if spoken_name(event.project)]
            named = nameable[
                : room if len(nameable) == len(by_project) <= room else max(room - 1, 0)
            ]
            room -= len(named)
            unnamed = len(by_project) - len(named)
            agents = len({item.session for item in group})
            for event in named:
                yield event, "," if unnamed or event is not named[-1] else "."
            if named and unnamed:
                yield Template(AND_MORE.format(unnamed)), "."
            elif not named and agents > 1:
                yield Template(AGENTS.format(agents)), "."
            may_be_over = is_catch_up and not any(map(is_known_unanswered, group))
            is_past = kind == "permission" and may_be_over
            yield Template(wording.permission_earlier if is_past else getattr(wording, kind)), ""
