"""What one event would lead to: the real path, on its own board, into parts that only record."""

import trio
from msgspec.structs import replace

from thanos_voice.board.board import Board
from thanos_voice.daemon.app import Daemon
from thanos_voice.events import Event
from thanos_voice.ipc import wire
from thanos_voice.ipc.reports import Outgoing, Preview
from thanos_voice.llm.prompt import Brief, request_body
from thanos_voice.news import Change, Raised, Words
from thanos_voice.outputs.feed import posting
from thanos_voice.outputs.history import History
from thanos_voice.outputs.push import messages
from thanos_voice.outputs.push.ntfy import Topic
from thanos_voice.outputs.situation import HEADLINES
from thanos_voice.outputs.summaries import Summaries
from thanos_voice.settings.outputs import PushSettings
from thanos_voice.settings.voice import is_local
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.speech.agenda import Agenda
from thanos_voice.speech.names import names_to_say
from thanos_voice.speech.render import Clips, Renderer
from thanos_voice.speech.script import Script
from thanos_voice.voices.voice import Phrase, Voice

_THE_LLMS_LINE = "(the line that the LLM writes)"
_NO_SOUND = silence(0.01, 8000)


async def preview(daemon: Daemon, request: wire.HookEvent) -> Preview:
    tier, now = daemon.tier(), daemon.now()
    event = daemon.translate(request)
    if event is None:
        return Preview(tier=tier, reason="not an event that thanos-voice uses")
    event = await daemon.intake.complete(replace(event, needs_notice=False))

    board, history = daemon.board.for_preview(event), History()
    agenda = Agenda(daemon.settings.announce, history.note)
    agenda.set_quiet(daemon.quiet(now), now)
    for change in (changes := board.apply(event, now)):
        history.read(change, now)
        agenda.read(change, now)
    if not history.records:
        return Preview(project=event.project, tier=tier, reason="nothing to announce")
    record, due = history.records[-1], agenda.backlog.next_due(now) or now
    to_phone = await _to_phone(daemon.settings.push, board, changes)
    if not (line := agenda.backlog.take(due)):
        return Preview(
            project=event.project,
            kind=record.kind,
            tier=tier,
            reason=record.reason,
            outgoing=to_phone,
        )

    names = names_to_say(board, line.news, now)
    script = daemon.composer.compose(line, tier, names=names, hurry=False)
    with_llm = without = _Recorder(daemon, _THE_LLMS_LINE)
    await with_llm.render(script)
    if with_llm.has_asked_llm:
        without = _Recorder(daemon, None)
        await without.render(script)
    held = f"held up to {due - now:.0f} seconds, in case the work goes on"
    return Preview(
        project=event.project,
        kind=record.kind,
        tier=tier,
        speaks=True,
        reason=held if due - now > 1 else None,
        source=with_llm.words.source,
        text=without.words.text,
        outgoing=with_llm.outgoing + to_phone,
    )


async def _to_phone(settings: PushSettings, board: Board, changes: list[Change]) -> list[Outgoing]:
    outgoing = []
    for news in (change.news for change in changes if isinstance(change, Raised)):
        if settings.url and news.kind in HEADLINES and not news.exclusion:
            summary = await Summaries().of(news) if settings.details else ""
            posted = posting(board.agents[news.event.key], news, summary)
            topic = Topic.at(settings.url)._replace(name="(your topic)")
            request = topic.publishing(messages.message([posted], settings), token="")
            condition = messages.condition(news, settings)
            outgoing.append(Outgoing(request.url, request.body or {}, condition))
    return outgoing


class _Recorder:
    """Takes the place of the LLM, the voices and the speakers, and notes what would be sent."""

    def __init__(self, daemon: Daemon, llms_line: str | None) -> None:
        self.outgoing: list[Outgoing] = []
        self.words = Words("", "fallback")
        self.has_asked_llm = False
        self._daemon = daemon
        self._llms_line = llms_line

    async def render(self, script: Script) -> None:
        def progress(words: Words, _: bool) -> None:
            self.words = words

        renderer = Renderer(self._daemon.composer, self, self._ask_llm, self)
        await renderer.render(script, progress, trio.CancelScope())

    async def _ask_llm(self, event: Event, brief: Brief) -> str | None:
        if not self._daemon.writer.available:
            return None
        self.has_asked_llm = True
        llm = self._daemon.settings.llm
        url = f"{llm.base_url.rstrip('/')}/chat/completions"
        self.outgoing.append(Outgoing(url, request_body(brief, llm)))
        return self._llms_line

    def ready(self, phrase: Phrase) -> Clip | None:
        return self._daemon.synthesizer.ready(phrase)

    def expect_fresh(self, voice: Voice) -> None:
        pass

    async def clip(self, phrase: Phrase) -> Clip:
        self._synthesize(phrase.text, phrase.voice)
        return _NO_SOUND

    async def stream(self, text: str, voice: Voice, into: Clips) -> None:
        self._synthesize(text, voice)
        await into.send(_NO_SOUND)

    async def play(self, clips: trio.abc.ReceiveChannel[Clip]) -> None:
        async for _ in clips:
            pass

    def _synthesize(self, text: str, voice: Voice) -> None:
        if (engine := self._daemon.synthesizer.engine(voice)) and not is_local(engine):
            self.outgoing.append(Outgoing(engine, {"text": text}))
