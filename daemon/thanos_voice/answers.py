"""The answer to each request on the socket."""

import os
from typing import assert_never

import trio
from msgspec.structs import replace

from thanos_voice import __version__, wire
from thanos_voice.app import Daemon
from thanos_voice.decide.agenda import is_known_unanswered, timestamp
from thanos_voice.decide.backlog import Item
from thanos_voice.decide.judge import judge
from thanos_voice.errors import UserError
from thanos_voice.events import Preferences
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS
from thanos_voice.preview import preview
from thanos_voice.reports import Liking, Spending, Status, Use, VoiceReport, Waiter
from thanos_voice.speech.casting import in_english, template_voice
from thanos_voice.voices.voice import Voice
from thanos_voice.words.excerpt import excerpt, request_detail
from thanos_voice.words.plain import shorten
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
    match request:
        case wire.GetStatus():
            return _status(daemon)
        case wire.GetHistory():
            return list(daemon.agenda.history)
        case wire.GetWaiting():
            requests = daemon.agenda.open_requests()[:MAX_WAITERS_SHOWN]
            return await trio.to_thread.run_sync(list, map(_waiter, requests))
        case wire.GetPreview():
            return await preview(daemon, request.event)
        case wire.GetCompletion():
            return _completion(daemon, request)
        case wire.Taste():
            return _taste(daemon, request.action)
        case wire.Say():
            await _say(daemon, request)
        case wire.SetReadiness():
            daemon.readiness.override(request.score)
        case wire.RefreshReadiness():
            await daemon.readiness.refresh()
        case wire.Mute():
            daemon.mute.start(daemon.now(), request.seconds)
        case wire.Unmute():
            daemon.mute.end()
        case wire.Reload():
            daemon.reload()
            if error := daemon.settings_error:
                raise UserError(f"{error.problem} The previous settings stay.", error.fix)
        case wire.HookEvent():
            daemon.accept(request)
        case _:
            assert_never(request)
    return None


def _voice(daemon: Daemon) -> Voice:
    voice = template_voice(daemon.settings, Preferences(), daemon.tier())
    return voice if daemon.studio.speaks(voice) else in_english(voice)


def _status(daemon: Daemon) -> Status:
    daemon.prepare()  # So that `warm` counts what the latest change calls for.
    settings, now, voice = daemon.settings, daemon.now(), _voice(daemon)
    return Status(
        pid=os.getpid(),
        version=__version__,
        readiness=daemon.score(),
        tier=daemon.tier(),
        warm=daemon.studio.warmth(),
        muted=daemon.mute.is_on(now),
        muted_until=daemon.mute.until(now),
        quiet=daemon.agenda.quiet,
        recorder=daemon.calls.recorder or None,
        voice=VoiceReport(daemon.studio.engine(voice), voice.language, settings.voice.pack),
        llm_enabled=settings.llm.enabled,
        spending=Spending(
            Use(daemon.ledger.used("llm_calls"), settings.llm.daily_calls),
            Use(daemon.ledger.used("elevenlabs_characters"), settings.elevenlabs.daily_characters),
        ),
        sessions=sum(not session.is_over for session in daemon.agenda.sessions),
        waiting=len(daemon.agenda.open_requests()),
        backlog=len(list(daemon.agenda.backlog)),
        notices=list(daemon.notices()),
    )


def _waiter(request: Item) -> Waiter:
    event = request.event
    if request.kind == "question":
        detail = excerpt(event.reply or event.detail, "question")
    else:
        detail = request_detail(event.detail) or (event.tool and f"to use {event.tool}")
    return Waiter(
        host=event.host,
        session=event.session,
        project=event.project,
        kind=request.kind,
        since=timestamp(request.since),
        detail=detail,
        possibly_answered=not is_known_unanswered(request),
    )


async def _say(daemon: Daemon, request: wire.Say) -> None:
    text = speakable(request.text)
    if not text:
        raise UserError("There are no words to say in that text.", "Give a few plain words.")
    voice = in_english(_voice(daemon)) if request.is_sample else _voice(daemon)
    if request.engine:
        voice = replace(voice, engines=(request.engine,))
    await daemon.speaker.say(text, voice)


def _taste(daemon: Daemon, action: str) -> list[Liking]:
    taste, script = daemon.composer.taste, daemon.speaker.last_script
    if action == "reset":
        taste.reset()
    if action in ("show", "reset"):
        return taste.likings()
    if script is None:
        raise UserError("No line has been spoken yet.", f"Run `{action}` right after one.")
    if script.template is None:
        raise UserError(
            "The last line was made for the occasion and will not come again.",
            f"Run `{action}` after a template.",
        )
    return [taste.rate(script.template.label, liked=action == "like")]


def _completion(daemon: Daemon, request: wire.GetCompletion) -> str | None:
    """A template for another program to speak, as the pack words it."""
    score = daemon.score().score if request.score is None else request.score
    voice = Voice(engines=(), tier=daemon.settings.readiness.tier(score))
    prompt = shorten(request.prompt, MAX_PROMPT_CHARACTERS)
    reply = shorten(request.reply, MAX_REPLY_CHARACTERS)
    if not daemon.repertoire.templates("done", voice) or judge(reply) != "done":
        return None
    template = daemon.composer.choose("done", voice, prompt, reply)
    daemon.composer.played("done", template)
    return template.text or None
