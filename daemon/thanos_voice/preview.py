"""What one event would lead to, worked out by the real rules without touching the daemon."""

from collections.abc import Iterator

from thanos_voice import wire
from thanos_voice.app import Daemon
from thanos_voice.decide.policy import Policy
from thanos_voice.hosts import translate
from thanos_voice.llm.prompt import request_body
from thanos_voice.reports import LineSource, Outgoing, Preview
from thanos_voice.settings.voice import CLOUD_ENGINES
from thanos_voice.speech.composer import Script
from thanos_voice.voices.voice import Voice

_THE_LLMS_LINE = "(the line that the LLM writes)"


async def preview(daemon: Daemon, request: wire.HookEvent) -> Preview:
    tier, now = daemon.tier(), daemon.now()
    event = translate(request.host, request.env, request.payload, request.remote)
    if event is None:
        return Preview(tier=tier, reason="not an event that thanos-voice uses")
    event = await daemon.intake.complete(event)

    rehearsal = Policy(daemon.settings.announce)
    rehearsal.agenda.quiet = daemon.quiet(now)
    if known := daemon.agenda.sessions.find(event):
        session = rehearsal.agenda.sessions.touch(event, now)
        session.prompt, session.prompted_at = known.prompt, known.prompted_at
        session.reply, session.background = known.reply, known.background
    rehearsal.observe(event, now)
    if not rehearsal.agenda.history:
        return Preview(project=event.project, tier=tier, reason="nothing to announce")
    record, items = rehearsal.agenda.history[-1], list(rehearsal.agenda.backlog)
    if not items:
        return Preview(project=event.project, kind=record.kind, tier=tier, reason=record.reason)

    names = daemon.policy.names_projects(now, items)
    script = daemon.composer.compose(items, tier, names=names, hurry=False)
    local = await daemon.composer.local_words(script.fresh) if script.fresh else None
    asks_llm = bool(script.fresh and script.fresh.brief and daemon.writer.available)
    source: LineSource = "template"
    if script.is_fresh_line:
        source = "llm" if asks_llm else "excerpt" if local else "fallback"
    words = [piece.phrase.text + piece.mark for piece in script.pieces]
    words.append(local[0] if local else script.fallback.text if script.fallback else "")
    held = items[0].due - now
    return Preview(
        project=event.project,
        kind=record.kind,
        tier=tier,
        speaks=True,
        reason=f"held up to {held:.0f} seconds for a background command" if held > 1 else None,
        source=source,
        text=" ".join(words).strip(),
        outgoing=list(_outgoing(daemon, script, local, asks_llm)),
    )


def _outgoing(
    daemon: Daemon, script: Script, local: tuple[str, Voice] | None, asks_llm: bool
) -> Iterator[Outgoing]:
    phrases = [piece.phrase for piece in script.pieces if not piece.phrase.sound]
    texts = [(p.text, p.voice) for p in phrases if daemon.studio.ready(p) is None]
    if asks_llm:
        assert script.fresh and script.fresh.brief
        llm = daemon.settings.llm
        url = f"{llm.base_url.rstrip('/')}/chat/completions"
        yield Outgoing(url, request_body(script.fresh.brief, llm))
        texts.append((_THE_LLMS_LINE, script.fresh.voice))
    elif local:
        texts.append(local)
    for text, voice in texts:
        if (engine := daemon.studio.engine(voice)) in CLOUD_ENGINES:
            assert engine
            yield Outgoing(engine, {"text": text})
