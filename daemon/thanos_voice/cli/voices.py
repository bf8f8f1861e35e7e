from typing import cast, get_args

import click
from msgspec.structs import replace

from thanos_voice import wire
from thanos_voice.cli.control import SAY_SECONDS
from thanos_voice.cli.output import json_option, show, show_json, show_table
from thanos_voice.errors import UserError
from thanos_voice.remote_control import DaemonAbsent, tell
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import EngineName

ENGINES = get_args(EngineName)


@click.command()
@click.argument("name", required=False)
@click.option("--play", is_flag=True, help="Play a sample of the current pack and voice.")
@json_option
def voices(name: str | None, play: bool, as_json: bool) -> None:
    """List packs and voices, or play a sample.

    NAME is a pack or an engine to hear, such as `plain` or `system`.
    """
    from thanos_voice.settings.load import load_settings

    settings = load_settings()
    if name or play:
        _play_sample(settings, (name or settings.voice.pack).strip().lower())
    else:
        _list(settings, as_json)


def _list(settings: Settings, as_json: bool) -> None:
    from thanos_voice.keys import load_keys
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
    current = settings.voice.pack.lower()
    show_table(("", "pack", "about"), [("*" * (n == current), n, d) for n, d in packs.items()])
    show()
    show_table(
        ("", "engine", "voice", "note"),
        [("*" * (e.engine in settings.voice.engines), e.engine, e.name, e.note) for e in entries],
    )
    if devices:
        show()
        show_table(("", "device"), [("*" * (d == settings.voice.device), d) for d in devices])
    show("\n* in your settings. Hear a pack or an engine with `thanos-voice voices NAME`.")


def _play_sample(settings: Settings, name: str) -> None:
    import random

    from thanos_voice.speech.pack_files import load_pack, pack_paths

    engine = cast(EngineName, name) if name in ENGINES else None
    if not engine and name not in pack_paths():
        raise UserError(
            f"There is no pack or engine named {name[:60]!r}.",
            f"Use one of: {', '.join([*pack_paths(), *ENGINES])}.",
        )
    pack = load_pack(settings.voice.pack if engine else name).pack
    texts = [template.text for template in pack.templates("done", "low") if template.text]
    request = wire.Say(random.choice(texts or [pack.phrases.done]), engine, is_sample=True)
    show(f"“{request.text}”")
    try:
        tell(request, SAY_SECONDS)
    except DaemonAbsent:
        _say_without_daemon(settings, request)


def _say_without_daemon(settings: Settings, request: wire.Say) -> None:
    import trio

    from thanos_voice.answers import answer
    from thanos_voice.cli.demo import best_engines
    from thanos_voice.demo import Recorder, private_daemon
    from thanos_voice.sound.player import Player

    if request.engine:
        settings = replace(settings, voice=replace(settings.voice, engines=(request.engine,)))
    settings = replace(settings, voice=replace(settings.voice, engines=best_engines(settings)))
    output = Recorder(Player(settings))

    async def say() -> None:
        async with private_daemon(settings, output) as daemon:
            await answer(daemon, request)

    trio.run(say)
    if output.unheard:
        raise UserError(f"Nothing was said: {output.unheard}.", "Run `thanos-voice doctor`.")
