"""The commands that tell a running daemon what to do."""

import click

from thanos_voice import wire
from thanos_voice.cli.output import (
    json_option,
    show_fields,
    show_json,
    show_success,
    show_warning,
)
from thanos_voice.cli.status import readiness_fields
from thanos_voice.cli.times import clock, parse_duration, span
from thanos_voice.errors import UserError
from thanos_voice.remote_control import DaemonAbsent, ask, tell
from thanos_voice.reports import Status
from thanos_voice.words.plain import plain_lines

# Just above the daemon's own limits for these requests.
SAY_SECONDS = 310
REFRESH_SECONDS = 340


@click.command()
@click.argument("text", nargs=-1, required=True)
def say(text: tuple[str, ...]) -> None:
    """Speak TEXT in the current voice.

    Returns when it has been spoken. While muted or otherwise quiet, it fails instead.
    """
    words = plain_lines(" ".join(text))
    if len(words) > wire.MAX_SAY_CHARACTERS:
        raise UserError(
            f"The text has {len(words):,} characters; the limit is {wire.MAX_SAY_CHARACTERS:,}.",
            "Say it in parts.",
        )
    tell(wire.Say(words), SAY_SECONDS)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("score", metavar="[N]", type=click.IntRange(0, 100), required=False)
@click.option("--clear", is_flag=True, help="Remove the score that was set by hand.")
@click.option("--refresh", is_flag=True, help="Ask the source now, and wait for its answer.")
@json_option
def readiness(score: int | None, clear: bool, refresh: bool, as_json: bool) -> None:
    """Show the score, or set it for today.

    N, from 0 to 100, holds until 06:00 next morning.
    """
    if (score is not None) + clear + refresh > 1:
        raise click.UsageError("Give only one of N, --clear and --refresh.")
    if refresh:
        tell(wire.RefreshReadiness(), REFRESH_SECONDS)
    elif clear or score is not None:
        tell(wire.SetReadiness(score))
    report = ask(wire.GetStatus(), Status)
    if as_json:
        show_json(report.readiness)
    else:
        show_fields(list(readiness_fields(report)))


@click.command()
@click.argument("duration", nargs=-1)
def mute(duration: tuple[str, ...]) -> None:
    """Stop talking, for DURATION or until `unmute`.

    DURATION looks like 45s, 30m, 1h30m or 2d. A bare number is minutes.
    """
    seconds = parse_duration(" ".join(duration)) if duration else None
    _set_mute(wire.Mute(seconds))
    if seconds is None:
        show_success("Muted until `thanos-voice unmute`.")
    else:
        from datetime import UTC, datetime, timedelta

        until = datetime.now(UTC) + timedelta(seconds=seconds)
        show_success(f"Muted for {span(seconds)}, until {clock(until)}.")


@click.command()
def unmute() -> None:
    """Speak again, after a short catch-up."""
    _set_mute(wire.Unmute())
    show_success("Unmuted.")


def _set_mute(request: wire.Mute | wire.Unmute) -> None:
    try:
        tell(request)
    except DaemonAbsent:  # The service may be about to start it, and silence must not wait.
        import time

        from thanos_voice.mute import Mute

        if isinstance(request, wire.Mute):
            Mute().start(time.time(), request.seconds)
        else:
            Mute().end()
        show_warning("The daemon is not running; this applies when it starts.")


@click.command()
def reload() -> None:
    """Apply edited settings, packs and keys."""
    tell(wire.Reload())
    show_success("Settings applied.")
    for notice in ask(wire.GetStatus(), Status).notices:
        show_warning(f"{notice.problem} {notice.fix}".strip())
