import contextlib
import sys

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import decode_text
from thanos_voice.cli.hook_variables import forwarded_variables
from thanos_voice.cli.output import json_option, paint, show, show_fields, show_json
from thanos_voice.hosts import HOSTS, listed
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, ask
from thanos_voice.ipc.reports import Preview


@click.command(
    help=f"""Show what a payload on stdin would lead to.

    HOST is {listed(HOSTS)}. Shows the decision and exactly what would leave the machine. Speaks and
    sends nothing."""
)
@click.argument("host", type=click.Choice(list(HOSTS), case_sensitive=False), metavar="HOST")
@json_option
def preview(host: str, as_json: bool) -> None:
    request = _read_event(host)
    try:  # A running daemon also knows the session's prompt, which would be sent too.
        result = ask(wire.GetPreview(request), Preview)
    except DaemonAbsent:
        result = _without_daemon(request)
    if as_json:
        show_json(result)
        return
    fields = [
        ("Decision", "speak" if result.speaks else "stay silent"),
        ("Why", result.reason),
        ("Kind", result.kind),
        ("Project", result.project),
        ("Tier", result.tier),
        ("Source", result.source),
        ("Without the LLM" if result.source == "llm" else "Line", result.text),
    ]
    show_fields([(label, value) for label, value in fields if value])
    for outgoing in result.outgoing:
        condition = f", {outgoing.condition}" if outgoing.condition else ""
        click.echo(paint(f"\nSent to {outgoing.to}{condition}:", bold=True))
        show_json(outgoing.body)
    if not result.outgoing:
        show("\nNothing would leave this machine.")


def _read_event(host: str) -> wire.HookEvent:
    from thanos_voice_client.hook import MAX_PAYLOAD_BYTES

    payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if not payload.strip():
        raise UserError(
            "There is no payload on stdin.", f"Try `thanos-voice preview {host} < payload.json`."
        )
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise UserError("The payload is over 16 MiB, so the hook would drop it.", "Shorten it.")
    with contextlib.suppress(UnicodeError):  # The daemon mends what it can.
        payload = decode_text(payload).encode()
    return wire.HookEvent(host, forwarded_variables(), payload)


def _without_daemon(request: wire.HookEvent) -> Preview:
    import trio

    from thanos_voice.daemon.app import Daemon
    from thanos_voice.daemon.preview import preview
    from thanos_voice.settings.load import load_settings

    return trio.run(preview, Daemon(load_settings()), request)
