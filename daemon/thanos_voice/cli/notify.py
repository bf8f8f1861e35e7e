"""News from any script."""

import contextlib
import os
from typing import get_args

import click
import msgspec

from thanos_voice.base.plain import plain, plain_lines, shorten
from thanos_voice.cli.hook_variables import forwarded_variables
from thanos_voice.events import SCRIPT_HOST, StatedKind
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, tell
from thanos_voice.words.log_lines import MAX_LOG_CHARACTERS

ANSWER_SECONDS = 1


@click.command()
@click.option(
    "--kind",
    type=click.Choice(get_args(StatedKind), case_sensitive=False),
    default="done",
    show_default=True,
    help="What has happened.",
)
@click.option("--name", default="", help="Who it is from. The default is this folder's project.")
@click.argument("text", nargs=-1)
def notify(kind: str, name: str, text: tuple[str, ...]) -> None:
    """Tell of a script's news, as of an agent's.

    TEXT is its summary. With no daemon, it does nothing and exits with 0.

    \b
    make deploy || thanos-voice notify --kind failed
    """
    payload = {
        "kind": kind,
        "name": plain(name),
        "text": shorten(plain_lines(" ".join(text)), MAX_LOG_CHARACTERS),
        "cwd": _folder(),
    }
    event = wire.HookEvent(SCRIPT_HOST, forwarded_variables(), msgspec.json.encode(payload))
    with contextlib.suppress(DaemonAbsent):
        tell(event, ANSWER_SECONDS)


def _folder() -> str:
    try:
        return os.getcwdb().decode(errors="replace")
    except FileNotFoundError:  # The script has deleted it.
        return ""
