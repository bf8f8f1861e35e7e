"""The answer to each request on the socket."""

import os
from functools import partial
from typing import assert_never

from msgspec.structs import replace

from thanos_voice import __version__
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain, shorten
from thanos_voice.base.saving import save_in_thread
from thanos_voice.daemon import seeing
from thanos_voice.daemon.app import Daemon
from thanos_voice.daemon.preview import preview
from thanos_voice.daemon.talking import read_reply
from thanos_voice.daemon.visits import banners_agent
from thanos_voice.events import Preferences
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS
from thanos_voice.ipc import wire
from thanos_voice.ipc.reports import Liking, Spending, Status, Use, VoiceReport, Waiter
from thanos_voice.judge import judge
from thanos_voice.news import News
from thanos_voice.outputs.history import timestamp
from thanos_voice.settings.load import load_settings
from thanos_voice.speech.consent import in_english, template_voice
from thanos_voice.speech.speaker import NO_LINE_YET
from thanos_voice.voices.voice import Voice
from thanos_voice.words.packs import UNUSABLE
from thanos_voice.words.speakable import speakable

MAX_WAITERS_SHOWN = 200


async def answer(daemon: Daemon, request: wire.Request) -> object:
    """Raises UserError to refuse."""
    await daemon.intake.caught_up()
    daemon.step()
    try:
        return await _dispatch(daemon, request)
    finally:
        daemon.step()


async def _dispatch(daemon: Daemon, request: wire.Request) -> object:
    if isinstance(request, seeing.Request):
        return await seeing.answer(daemon, request)
    match request:
        case wire.GetStatus():
            return _status(daemon)
        case wire.GetHistory():
            return list(daemon.history.records)
        case wire.GetWaiting():
            requests = daemon.board.open_requests()[:MAX_WAITERS_SHOWN]
            return [await _waiter(daemon, request) for request in requests]
        case wire.GetPreview():
            return await preview(daemon, request.event)
        case wire.GetCompletion():
            return _completion(daemon, request)
        case wire.Taste():
            return await _taste(daemon, request.action)
        case wire.Say():
            await _say(daemon, request)
        case wire.LookAtDesktop("away"):
            return await daemon.away.look()
        case wire.LookAtDesktop("sound"):
            return await daemon.player.why_unplayable()
        case wire.LookAtDesktop():
            return await daemon.other_outputs.screen.look()
        case wire.GetDestination() if request.banner:
            return banners_agent(daemon.board, request.banner, daemon.now())
        case wire.GetDestination():
            return daemon.visits.choose(daemon.board, request.name, daemon.now())
        case wire.Visited(host, session, result):
            daemon.visited((host, session), result)
        case wire.Again():
            return await daemon.speaker.again(_voice(daemon))
        case wire.Skip():
            return daemon.speaker.skip()
        case wire.Read():
            return await read_reply(daemon, request.name)
        case wire.SetReadiness():
            await daemon.readiness.override(request.score)
        case wire.RefreshReadiness():
            await daemon.readiness.refresh()
        case wire.Mute():
            daemon.mute.start(daemon.now(), request.seconds)
            await _apply_mute(daemon)
        case wire.Unmute():
            daemon.mute.end()
            await _apply_mute(daemon)
        case wire.Reload():
            daemon.reload()
            if fault := daemon.configuration.fault():
                raise fault
        case wire.GetUnloaded():
            return daemon.settings.keys_unlike(load_settings())
        case wire.HookEvent():
            if event := daemon.read_event(request):
                daemon.intake.accept(event)
        case _:
            assert_never(request)
    return None


async def _apply_mute(daemon: Daemon) -> None:
    daemon.step()
    await save_in_thread(daemon.mute.save)


def _voice(daemon: Daemon) -> Voice:
    voice = template_voice(daemon.settings, Preferences(), daemon.tier())
    return voice if daemon.synthesizer.speaks(voice) else in_english(voice)


def _status(daemon: Daemon) -> Status:
    daemon.prepare()  # So that `warm` counts what the latest change calls for.
    settings, now, voice = daemon.settings, daemon.now(), _voice(daemon)
    pack, has_templates = daemon.phrasebook.pack_name, daemon.phrasebook.pack is not UNUSABLE
    engine, downloads = daemon.synthesizer.engine(voice), daemon.synthesizer.downloads()
    return Status(
        pid=os.getpid(),
        version=__version__,
        readiness=daemon.score(),
        tier=daemon.tier(),
        warm=daemon.prewarmer.warmth(),
        muted=daemon.mute.is_on(now),
        muted_until=daemon.mute.until(now),
        quiet=daemon.agenda.quiet,
        recorder=daemon.calls.recorder or None,
        voice=VoiceReport(engine, voice.language, pack, has_templates, downloads),
        llm_enabled=settings.llm.enabled,
        spending=Spending(
            Use(daemon.ledger.used("llm_calls"), settings.llm.daily_calls),
            Use(daemon.ledger.used("elevenlabs_characters"), settings.elevenlabs.daily_characters),
            Use(daemon.ledger.used("push_messages"), settings.push.daily_messages),
        ),
        sessions=len(daemon.board.live_agents()),
        waiting=len(daemon.board.open_requests()),
        has_ignored_sdk=daemon.board.has_ignored_sdk,
        backlog=len(list(daemon.agenda.backlog)),
        is_away=daemon.away.is_away,
        push_enabled=bool(settings.push.url),
        started_at=timestamp(daemon.started),
        settings_folder=plain(str(paths.config_dir())),
        state_folder=plain(str(paths.state_dir())),
        notices=list(daemon.notices()),
    )


async def _waiter(daemon: Daemon, request: News) -> Waiter:
    event = request.event
    agent = daemon.board.agents.get(event.key)
    return Waiter(
        name=agent.name if agent else event.project,
        host=event.host,
        session=event.session,
        project=event.project,
        kind=request.kind,
        since=timestamp(request.since),
        detail=await daemon.summaries.of(request),
        possibly_answered=not request.is_known_unanswered,
    )


async def _say(daemon: Daemon, request: wire.Say) -> None:
    text = speakable(request.text)
    if not text:
        raise UserError("There are no words to say in that text.", "Give a few plain words.")
    voice = in_english(_voice(daemon)) if request.is_sample else _voice(daemon)
    if request.engine:
        voice = replace(voice, engines=(request.engine,))
    elif request.is_sample:
        voice = daemon.synthesizer.as_for_templates(voice)
    await daemon.speaker.say(text, voice)


async def _taste(daemon: Daemon, action: str) -> list[Liking]:
    taste, script = daemon.composer.taste, daemon.speaker.last_script
    if action == "reset":
        await save_in_thread(taste.reset)
    if action in ("show", "reset"):
        return taste.likings()
    if script is None:
        raise UserError(NO_LINE_YET, f"Run `{action}` right after one.")
    if script.template is None:
        raise UserError(
            "The last line was made for the occasion and will not come again.",
            f"Run `{action}` after a template.",
        )
    rate = partial(taste.rate, script.template.label, liked=action == "like")
    return [await save_in_thread(rate)]


def _completion(daemon: Daemon, request: wire.GetCompletion) -> str | None:
    """A template for another program to speak, as the pack words it."""
    score = daemon.score().score if request.score is None else request.score
    voice = Voice(engines=(), tier=daemon.settings.readiness.tier(score))
    prompt = shorten(request.prompt, MAX_PROMPT_CHARACTERS)
    reply = shorten(request.reply, MAX_REPLY_CHARACTERS)
    if daemon.phrasebook.pack.says_what_was_done(voice.tier) or judge(reply) != "done":
        return None
    template = daemon.composer.choose("done", voice, prompt, reply)
    daemon.composer.rotation.note(template)
    return template.text or None
