import contextlib
import os
from typing import TYPE_CHECKING

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import closest, plain
from thanos_voice.cli.control import SAY_SECONDS
from thanos_voice.cli.output import (
    json_option,
    show,
    show_json,
    show_success,
    show_table,
    show_warning,
)
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, reload_if_running, tell
from thanos_voice.settings.edit import change_settings
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES

if TYPE_CHECKING:
    from thanos_voice.voices.choice import Choice

HOW = (
    "Hear one with `thanos-voice voices NAME`, and choose it with `thanos-voice voices --use NAME`."
)


@click.command()
@click.argument("name", required=False)
@click.option("--play", is_flag=True, help="Play a sample of the current pack and voice.")
@click.option("--use", is_flag=True, help="Choose NAME, and download what it needs.")
@click.option("--all", "every", is_flag=True, help="List each voice for your language.")
@json_option
def voices(name: str | None, play: bool, use: bool, every: bool, as_json: bool) -> None:
    """List, hear or choose packs and voices.

    NAME is a pack, an engine, a voice, or ENGINE:VOICE. A download states its size first.

    \b
    voices kokoro             hear an engine
    voices bm_lewis           hear a voice
    voices --use bm_lewis     choose it
    voices --use plain        choose a pack
    """
    settings = load_settings()
    name = (name or "").strip()
    if use and not name:
        raise click.UsageError("--use needs the NAME of a pack, an engine or a voice.")
    if every and (name or play):
        raise click.UsageError("--all only lists, so it takes no NAME and no --play.")
    if use:
        _use(settings, _find(settings, name))
        if play:
            settings = load_settings()
            _play_sample(settings, settings.voice.pack)
    elif name or play:
        _play_sample(settings, _find(settings, name) if name else settings.voice.pack)
    elif every:
        _list_all(settings, as_json)
    else:
        _list(settings, as_json)


def _list(settings: Settings, as_json: bool) -> None:
    from thanos_voice.sound.devices import output_devices
    from thanos_voice.speech.pack_files import load_pack, pack_paths
    from thanos_voice.voices.catalogue import list_voices

    packs = {}
    for name in pack_paths():
        try:
            packs[name] = load_pack(name).pack.description
        except UserError as error:
            packs[name] = f"Cannot be used: {error.problem}"
    entries, devices = list_voices(settings, load_keys()), output_devices()
    if as_json:
        described = [{"name": name, "description": text} for name, text in packs.items()]
        show_json({"packs": described, "voices": entries, "devices": devices})
        return
    current = settings.voice.pack.lower().removesuffix(".toml")
    rows = [("*" * (name.lower() == current), name, about) for name, about in packs.items()]
    if "/" in current and settings.voice.pack not in packs:
        rows.append(("*", settings.voice.pack, "Chosen by its path"))
    show_table(("", "pack", "about"), rows)
    show()
    show_table(
        ("", "engine", "voice", "note"),
        [("*" * (e.engine in settings.voice.engines), e.engine, e.name, e.note) for e in entries],
    )
    own_packs, own_voices = settings.projects.packs, settings.projects.voices
    if keys := own_packs | own_voices:
        show()
        show_table(
            ("", "project", "pack", "voice"),
            [("*", key, own_packs.get(key, ""), own_voices.get(key, "")) for key in keys],
        )
    if devices:
        show()
        show_table(("", "device"), [("*" * (d == settings.voice.device), d) for d in devices])
    show(f"\n* in your settings. `thanos-voice voices --all` lists every voice.\n{HOW}")


def _list_all(settings: Settings, as_json: bool) -> None:
    from thanos_voice.voices.catalogue import list_offers
    from thanos_voice.voices.models.hub import in_megabytes

    def size(count: int) -> str:
        return f"about {in_megabytes(count)}" if count else "none"

    offers = list_offers(settings)
    if as_json:
        show_json(offers)
    elif offers:
        rows = [("*" * o.in_settings, o.engine, o.name, size(o.download_bytes)) for o in offers]
        show_table(("", "engine", "voice", "download"), rows)
        show(f"\n* in your settings.\n{HOW}")
    else:
        show(f'No engine lists a voice for the language "{settings.voice.language}".')


def _find(settings: Settings, name: str) -> "Choice | str":
    """An engine with its voice, or a pack's name."""
    from thanos_voice.speech.pack_files import pack_paths
    from thanos_voice.voices.choice import find_choice, named_choices

    if "/" in name:  # A sound pack's folder.
        return os.path.abspath(os.path.expanduser(name))
    packs = pack_paths()
    if name.lower() not in ENGINES and (pack := name.lower().removesuffix(".toml")) in packs:
        return pack
    if choice := find_choice(name, settings):
        return choice
    known = [
        *packs,
        *(choice.voice or choice.engine for choice in named_choices(settings).values()),
    ]
    close = next((k for k in known if name.lower() in k.lower()), None) or closest(name, known)
    fix = f"Use one of: {', '.join([*packs, *ENGINES])}, or see `thanos-voice voices --all`."
    raise UserError(
        f"There is no pack, engine or voice named {name[:60]!r}.",
        f"Did you mean {close}? {fix}" if close else fix,
    )


def _use(settings: Settings, choice: "Choice | str") -> None:
    from thanos_voice.daemon.usable_settings import check_audible
    from thanos_voice.speech.pack_files import load_pack

    if isinstance(choice, str):
        check_audible(load_pack(choice))
        change_settings({"voice.pack": choice})
        show_success(f"The pack is now {choice}.")
    else:
        _use_engine(settings, choice)
    if not reload_if_running("settings"):
        show("  This takes effect when the daemon starts.")


def _use_engine(settings: Settings, choice: "Choice") -> None:
    from thanos_voice.voices.catalogue import build_engine
    from thanos_voice.voices.choice import changes_for, check_language, with_choice
    from thanos_voice.voices.voice import Voice

    changes, keys = changes_for(choice, settings), load_keys()
    check_language(choice, settings)
    wanted = with_choice(choice, settings, keys)
    engine = build_engine(choice.engine, wanted, keys)
    voice = Voice(engines=(), language=wanted.voice.language)
    engine.download()  # First, so that a failed download or a damaged model changes nothing.
    engine.try_out(voice)
    for follower in engine.followed_by:
        try:
            build_engine(follower, wanted).download()
        except UserError as error:
            show_warning(error.problem, error.fix)
    change_settings(changes)
    show_success(f"{engine.title} now speaks first, as {engine.voice_name(voice)}.")
    show(f"  The engines are tried in this order: {', '.join(wanted.voice.engines)}.")
    if note := engine.note():
        show(f"  {note}")


def _play_sample(settings: Settings, choice: "Choice | str") -> None:
    import random

    from thanos_voice.cli.sound_sample import play_sound_sample
    from thanos_voice.daemon.careful_settings import pack_in_place_of
    from thanos_voice.speech.pack_files import load_pack
    from thanos_voice.voices.catalogue import build_engine
    from thanos_voice.voices.choice import language_fault, with_choice
    from thanos_voice.voices.voice import Voice

    try:
        loaded = load_pack(choice if isinstance(choice, str) else settings.voice.pack)
    except UserError:
        if isinstance(choice, str):
            raise
        loaded = load_pack(pack_in_place_of(settings.voice.pack))  # A voice can still be heard.
    if isinstance(choice, str) and loaded.sounds:
        play_sound_sample(settings, loaded)
        return
    pack = loaded.pack
    engine, voice = (None, "") if isinstance(choice, str) else choice
    if not isinstance(choice, str) and (voice or ENGINES[choice.engine].downloads):
        # Samples are in English.
        settings = with_choice(choice, settings.having("voice.language", "en"), load_keys())
        built = build_engine(choice.engine, settings)
        if language_fault(built, Voice(engines=(), language="en", chosen=choice)):
            raise UserError(
                f"Samples are in English, which {plain(voice)[:60]} does not speak.",
                "Set voice.language, choose it with --use, and run `thanos-voice say TEXT`.",
            )
        built.download()
    texts = [template.text for template in pack.templates("done", "low") if template.text]
    text = random.choice(texts or [pack.phrases.done])
    request = wire.Say(text, engine, is_sample=True, ends_on_close=True)
    show(f"“{request.text}”")
    if not voice:  # The daemon has only the voices in its settings.
        with contextlib.suppress(DaemonAbsent):
            tell(request, SAY_SECONDS)
            return
    _say_without_daemon(settings, request)


def _say_without_daemon(settings: Settings, request: wire.Say) -> None:
    import trio

    from thanos_voice.cli.demo import best_engines
    from thanos_voice.daemon.demo import Recorder, private_daemon
    from thanos_voice.daemon.handlers import answer
    from thanos_voice.sound.player import Player

    if request.engine:
        settings = settings.having("voice.engines", (request.engine,))
    settings = settings.having("voice.engines", best_engines(settings))
    output = Recorder(Player(settings))

    async def say() -> None:
        async with private_daemon(settings, output) as daemon:
            await answer(daemon, request)

    trio.run(say)
    if output.unheard:
        raise UserError(f"Nothing was said: {output.unheard}.", "Run `thanos-voice doctor`.")
