"""The commands that tell a running daemon what to do."""

import contextlib
from datetime import UTC, datetime, timedelta

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain, plain_lines
from thanos_voice.cli.output import (
    json_option,
    show_fields,
    show_json,
    show_success,
    show_warning,
)
from thanos_voice.cli.status import readiness_fields, show_notices, warn_of_other_version
from thanos_voice.cli.times import clock, seconds_to_mute, span
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, DaemonStuck, ask, other_folders, tell
from thanos_voice.ipc.reports import Status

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
    tell(wire.Say(words, ends_on_close=True), SAY_SECONDS)


@click.command()
def again() -> None:
    """Repeat the last line, with its detail.

    News that has since been answered is left out.
    """
    click.echo(plain(ask(wire.Again(), str, SAY_SECONDS)))


@click.command()
def skip() -> None:
    """Stop the line or the reading that is playing."""
    if ask(wire.Skip(), bool):
        show_success("Skipped.")
    else:
        click.echo("Nothing is playing.")


@click.command()
@click.argument("name", nargs=-1)
def read(name: tuple[str, ...]) -> None:
    """Read an agent's last reply aloud.

    Without NAME, it is the agent last spoken of. Code, tables and secrets are left out. Returns
    once the reading has begun, and `skip` ends it.
    """
    agent = ask(wire.Read(plain(" ".join(name))), str, SAY_SECONDS)
    show_success(f"Reading the last reply of {plain(agent)}. `thanos-voice skip` ends it.")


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

    DURATION looks like 45s, 30m, 1h30m or 2d. A bare number is minutes. A time of day, such as
    15:00 or 3pm, means until then.
    """
    seconds = seconds_to_mute(" ".join(duration), datetime.now()) if duration else None
    _set_mute(wire.Mute(seconds))
    if seconds is None:
        show_success("Muted until `thanos-voice unmute`.")
    else:
        until = datetime.now(UTC) + timedelta(seconds=seconds)
        show_success(f"Muted for {span(seconds)}, until {clock(until)}.")


@click.command()
def unmute() -> None:
    """Speak again, after a short catch-up."""
    _set_mute(wire.Unmute())
    show_success("Unmuted.")
    with contextlib.suppress(DaemonAbsent):
        if quiet := ask(wire.GetStatus(), Status).quiet:
            show_warning(f"It is still quiet: {quiet}.")


def _set_mute(request: wire.Mute | wire.Unmute) -> None:
    try:
        tell(request)
    except DaemonAbsent as error:  # It may be about to start, and silence must not wait.
        import time

        from thanos_voice.presence.mute import Mute

        stored = Mute()
        if isinstance(request, wire.Mute):
            stored.start(time.time(), request.seconds)
        else:
            stored.end()
        stored.save()
        if isinstance(error, DaemonStuck):
            raise DaemonStuck(f"{error.problem} This holds after a restart.", error.fix) from None
        show_warning("The daemon is not running; this applies when it starts.")


@click.command()
def reload() -> None:
    """Apply edited settings, packs and keys."""
    tell(wire.Reload())
    show_success("Settings applied.")
    report = ask(wire.GetStatus(), Status)
    if elsewhere := other_folders(report):
        show_warning(elsewhere.problem, elsewhere.fix)
    show_notices(report)
    warn_of_other_version(report)
    _warn_of_system_voice()


def _warn_of_system_voice() -> None:
    """The daemon would learn that there is no such voice only from a line that fails."""
    from thanos_voice.settings.load import load_settings
    from thanos_voice.settings.schema import Settings

    try:
        if (settings := load_settings()).system.voice:
            from thanos_voice.voices.catalogue import build_engine

            build_engine("system", settings).check_settings(Settings(), may_download=True)
    except UserError as error:
        show_warning(error.problem, error.fix)
