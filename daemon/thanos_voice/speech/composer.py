"""The words of one line: names, a template or a merged summary, and perhaps something fresh."""

import math
from functools import partial
from random import Random

import trio
from msgspec.structs import replace

from thanos_voice.board.agent import Agent
from thanos_voice.events import Event, EventType, Preferences, Tier
from thanos_voice.hosts.common import RATE_LIMITED
from thanos_voice.llm.prompt import Brief, has_prose
from thanos_voice.news import Kind, News
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES
from thanos_voice.speech.backlog import Line
from thanos_voice.speech.consent import (
    in_english,
    may_use_llm,
    on_this_machine,
    private_voice,
    template_voice,
)
from thanos_voice.speech.merging import merged, past_phrase
from thanos_voice.speech.names import Name, Names
from thanos_voice.speech.pack_files import LoadedPack
from thanos_voice.speech.phrasebook import CONNECTING_TIER, FALLBACK_LINE, Phrasebook
from thanos_voice.speech.script import Fallback, Fresh, Piece, Script, SoundPiece
from thanos_voice.speech.taste import Taste
from thanos_voice.voices.synthesizer import Synthesizer
from thanos_voice.voices.voice import Phrase, Voice
from thanos_voice.words.choice import Rotation
from thanos_voice.words.language import is_english, language_of
from thanos_voice.words.packs import TEMPLATE_KINDS, Sound, Template
from thanos_voice.words.redact import redact_turn
from thanos_voice.words.speakable import speakable
from thanos_voice.words.topics import topic_of

# Of `llm.deadline_seconds`. By then the template is over, and the cause is worth more than wording.
FAILURE_SHARE_OF_DEADLINE = 0.5
FAILURE_SOUND_SECONDS = 3  # Of a sound pack's, so that the cause comes soon.


class Composer:
    def __init__(
        self, settings: Settings, phrasebook: Phrasebook, synthesizer: Synthesizer, random: Random
    ) -> None:
        self.settings = settings
        self.taste = Taste()
        self.sounds = phrasebook.sounds
        self.rotation = Rotation(random)
        self._phrasebook = phrasebook
        self._synthesizer = synthesizer

    def compose(self, line: Line, tier: Tier, *, names: Names, hurry: bool) -> Script:
        """`hurry` says that other lines are waiting, so a detail can go."""
        first = line.items[0]
        if _is_summary(line):
            return self._summary(line, names, is_late=first.is_catch_up)
        event, kind = first.news.event, first.kind
        name, preferences = names.get(first.news.id), event.preferences
        loaded, details = self._phrasebook.pack_for(preferences), self.settings.announce.details
        voice = template_voice(self.settings, preferences, tier)
        says_what_was_done = kind == "done" and loaded.pack.says_what_was_done(tier)
        template: Template | None = self._choose_sound(loaded, first.news)
        if not template:
            if kind == "tool" or says_what_was_done:
                fallback = self._fallback(event, voice, loaded)
                return Script(
                    self.lead(name, preferences, fallback.phrase.voice),
                    self._fresh(event, kind, tier),
                    is_fresh_line=True,
                    fallback=fallback if kind == "done" else None,
                )
            if kind not in TEMPLATE_KINDS:
                return self.phrase(kind, name, preferences)
            template = self.choose(kind, voice, event.prompt, event.reply, loaded)
        is_wanted = details in ("always", tier) and (kind != "done" or says_what_was_done)
        return Script(
            self._pieces(template, first.news, name, voice),
            self._detail(line, tier) if is_wanted and not hurry else None,
            template=template,
        )

    def repeat(self, line: Line, template: Template | None, tier: Tier, names: Names) -> Script:
        """A line once more, with its detail. `line` has only the news that is still true."""
        event = line.news[0].event
        name = names.get(line.news[0].id)
        if _is_summary(line):
            script = self._summary(line, names, is_late=True, heard=template)
        elif past := past_phrase(line.news):
            script = self.phrase(past, name, event.preferences)
        elif template:
            voice = template_voice(self.settings, event.preferences, tier)
            script = Script(self._pieces(template, line.news[0], name, voice))
        else:
            script = self.compose(line, tier, names=names, hurry=True)
        if script.is_fresh_line or self.settings.announce.details == "never":
            return script
        return Script(script.pieces, self._detail(line, tier))

    def phrase(self, key: str, name: Name | None, preferences: Preferences) -> Script:
        """One of the pack's `phrases`, as a line of its own."""
        phrase = self._connecting(key, preferences)
        return Script([*self.lead(name, preferences, phrase.voice), Piece(phrase)])

    def lead(self, name: Name | None, preferences: Preferences, voice: Voice) -> list[Piece]:
        if not name:
            return []
        phrase = self._phrasebook.name(name, preferences, voice.language)
        return [Piece(phrase, ".", is_name=True)]

    def choose(
        self, kind: Kind, voice: Voice, prompt: str, reply: str, loaded: LoadedPack | None = None
    ) -> Template:
        """Never a sound pack's sound. Without `loaded`, it is from the usual pack."""
        loaded = loaded or self._phrasebook.pack_for(Preferences())
        templates = self._phrasebook.templates(loaded.pack, kind, voice)
        topic = topic_of(prompt, reply) if any(t.tags for t in templates) else None
        is_ready = partial(self._is_ready, loaded, voice)
        return self.rotation.choose(templates, topic=topic, odds=self.taste.odds, is_ready=is_ready)

    async def local_words(self, fresh: Fresh) -> tuple[str, Voice] | None:
        """The words made without the LLM, and a voice for the language that they are in."""
        from thanos_voice.words.excerpt import summary  # Loaded after the start.
        from thanos_voice.words.purposes import request_detail

        event = fresh.event
        if fresh.kind == "permission":
            text = request_detail(event.detail)
        elif fresh.kind == "tool":
            purpose = request_detail(event.detail)
            text = f"About {purpose}" if purpose.startswith("to ") else purpose
            text = text or speakable(f"Using {event.tool.replace('__', ' ')}")
        else:
            # A reply built to make the parser crawl must not hold up the socket.
            text = await trio.to_thread.run_sync(summary, event, fresh.kind, abandon_on_cancel=True)
        if not text:
            return None
        language = self.language_of(text, event.preferences)
        voice = self._in_language(fresh.voice, language, event.preferences)
        return (text, voice) if is_english(language) or self._synthesizer.speaks(voice) else None

    def language_of(self, text: str, preferences: Preferences) -> str:
        return language_of(text, preferences.language or self.settings.voice.language)

    def reading_voice(self, agent: Agent, language: str, tier: Tier) -> Voice:
        """That of a fresh line. An excluded agent gets none, so its words stay on this machine."""
        voice = private_voice(self.settings, agent.preferences, tier)
        is_from_elsewhere = agent.last_exchange and agent.has_left(agent.last_exchange)
        voice = on_this_machine(voice) if agent.is_excluded or is_from_elsewhere else voice
        return self._in_language(voice, language, agent.preferences)

    def fresh_voice(self, preferences: Preferences, tier: Tier, kind: Kind = "done") -> Voice:
        voice = private_voice(self.settings, preferences, tier, kind)
        return voice if self._synthesizer.engine(voice) else in_english(voice)

    def _in_language(self, voice: Voice, language: str, preferences: Preferences) -> Voice:
        engines = voice.engines
        if language != (preferences.language or self.settings.voice.language):
            # One reply in another language is no reason to download a model.
            engines = tuple(e for e in engines if is_english(language) or not ENGINES[e].downloads)
        return replace(voice, language=language, engines=engines)

    def _fallback(self, event: Event, voice: Voice, loaded: LoadedPack) -> Fallback:
        """Where the usual one would come too soon again, a template of the tier below."""
        template, lower = Template(FALLBACK_LINE), replace(voice, tier="low")
        is_unwanted = self.rotation.is_recent(template) or self.taste.odds.get(FALLBACK_LINE, 1) < 1
        if is_unwanted and loaded.pack.templates("done", lower.tier):
            other = self.choose("done", lower, event.prompt, event.reply, loaded)
            template, voice = (template, voice) if other.sound else (other, lower)
        return Fallback(template, self._phrasebook.phrase(loaded.pack, template.text, voice))

    def _detail(self, line: Line, tier: Tier) -> Fresh | None:
        news, *others = line.news
        has_words = news.kind in TEMPLATE_KINDS and (news.event.reply or news.event.detail)
        return self._fresh(news.event, news.kind, tier) if has_words and not others else None

    def _choose_sound(self, loaded: LoadedPack, news: News) -> Template | None:
        is_limit = news.event.type is EventType.STALLED or news.event.detail == RATE_LIMITED
        sounds = self._phrasebook.sounds_for(loaded, news.kind, is_limit and news.kind == "failed")
        if not sounds:
            return None
        return self.rotation.choose(
            sounds,
            topic=None,
            odds=self.taste.odds,
            is_ready=lambda sound: self.sounds.is_ready(loaded.file_of(sound)),
        )

    def _is_ready(self, loaded: LoadedPack, voice: Voice, template: Template) -> bool:
        if template.sound:
            return self.sounds.is_ready(loaded.file_of(template))
        phrase = self._phrasebook.phrase(loaded.pack, template.text, voice)
        return self._synthesizer.ready(phrase) is not None

    def _connecting(self, key: str, preferences: Preferences) -> Phrase:
        voice = template_voice(self.settings, preferences, CONNECTING_TIER)
        pack = self._phrasebook.pack_for(preferences).pack
        return self._phrasebook.phrase(pack, getattr(pack.phrases, key), voice)

    def _pieces(
        self, template: Template, news: News, name: Name | None, voice: Voice
    ) -> list[Piece | SoundPiece]:
        kind, preferences = news.kind, news.event.preferences
        loaded = self._phrasebook.pack_for(preferences)
        if template.text and not isinstance(template, Sound):
            phrase = self._phrasebook.phrase(loaded.pack, template.text, voice)
        else:
            phrase = self._connecting(kind, preferences)
        lead = self.lead(name, preferences, phrase.voice)
        if not template.sound:
            return [*lead, Piece(phrase)]
        sound = _sound_piece(loaded, template, kind)
        # Alone, the sound for a death would pass for an agent that can go on.
        if (isinstance(template, Sound) and template.is_ambiguous) or kind == "died":
            return [*lead, sound, Piece(phrase)]
        return [*lead, replace(sound, stand_in=phrase)]

    def _fresh(self, event: Event, kind: Kind, tier: Tier) -> Fresh:
        voice = self.fresh_voice(event.preferences, tier, kind)
        share = FAILURE_SHARE_OF_DEADLINE if kind == "failed" else math.inf
        seconds = share * self.settings.llm.deadline_seconds
        return Fresh(event, kind, voice, self._brief(event, kind, voice.language), seconds)

    def _brief(self, event: Event, kind: Kind, language: str) -> Brief | None:
        # A host's own short description needs rewriting only to change its language.
        gains = bool(event.reply) or kind == "tool" or not is_english(language)
        if not (gains and may_use_llm(self.settings, event.preferences, kind)):
            return None
        prompt, reply = redact_turn(event.prompt, event.reply)
        material = reply or event.detail or (event.tool if kind == "tool" else "")
        if not (material and has_prose(material)):
            return None
        return Brief(
            kind=kind,
            prompt=prompt,
            reply=material,
            language=language,
            tone=self._phrasebook.pack_for(event.preferences).pack.tone,
            model=event.preferences.llm_model or "",
        )

    def _summary(
        self, line: Line, names: Names, *, is_late: bool, heard: Template | None = None
    ) -> Script:
        shared = _shared({news.event.preferences for news in line.news})
        loaded = self._phrasebook.pack_for(shared)
        wording, sound = loaded.pack.phrases, None
        parts = list(merged(line.news, names, wording, is_late))
        if line.items[0].is_catch_up:
            was_away = any(item.was_said_to_nobody for item in line.items)
            parts.insert(0, (wording.away if was_away else wording.catch_up, ""))
        else:  # It is all of one kind.
            sound = heard or self._choose_sound(loaded, line.news[0])
        voice = template_voice(self.settings, shared, CONNECTING_TIER)
        texts = [part for part, _ in parts if isinstance(part, str)]
        phrases = self._phrasebook.phrases(loaded.pack, texts, voice)
        language = phrases[0].voice.language
        words = [
            Piece(phrases.pop(0), mark)
            if isinstance(part, str)
            else Piece(
                self._phrasebook.name(*part, language),
                mark,
                is_name=True,
                stored_name=part.name.stored(),
            )
            for part, mark in parts
        ]
        opening = [_sound_piece(loaded, sound, line.news[0].kind)] if sound else []
        return Script([*opening, *words], template=sound)


def _sound_piece(loaded: LoadedPack, template: Template, kind: Kind) -> SoundPiece:
    is_cut = isinstance(template, Sound) and kind in ("failed", "died")
    seconds = FAILURE_SOUND_SECONDS if is_cut else math.inf
    return SoundPiece(loaded.file_of(template), template.label, max_seconds=seconds)


def _shared(choices: set[Preferences]) -> Preferences:
    """Sessions whose variables differ may still have one project's pack and voice."""
    if len(choices) > 1:
        asked = {c.engines for c in choices}
        engines = asked.pop() if len(asked) == 1 else None
        choices = {
            Preferences(engines=engines, pack_entry=c.pack_entry, voice_entry=c.voice_entry)
            for c in choices
        }
    return choices.pop() if len(choices) == 1 else Preferences()


def _is_summary(line: Line) -> bool:
    return line.items[0].is_catch_up or len({item.session for item in line.items}) > 1
