"""The commands that only look: status, history and waiting."""

from collections.abc import Iterator
from datetime import timedelta

import click

from thanos_voice import wire
from thanos_voice.cli.output import (
    json_option,
    show,
    show_fields,
    show_json,
    show_table,
    show_warning,
)
from thanos_voice.cli.times import clock, counted, relative
from thanos_voice.remote_control import ask
from thanos_voice.reports import ReadinessReport, Record, Status, Waiter

_SOURCES = {
    "oura": "from Oura",
    "mcp": "from the MCP server",
    "command": "from the command",
    "manual": "set by hand",
    "fallback": "the fallback, as there is no score",
}


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the daemon, the score and the voice.

    Exits with 3 if the daemon is not running.
    """
    report = ask(wire.GetStatus(), Status)
    if as_json:
        show_json(report)
        return
    show_fields(list(_status_fields(report)))
    for notice in report.notices:
        show_warning(f"{notice.problem} {notice.fix}".strip())


def readiness_fields(report: Status) -> Iterator[tuple[str, str]]:
    score: ReadinessReport = report.readiness
    is_fetched = score.fetched_at and score.source not in ("manual", "fallback")
    age = f", fetched {relative(score.fetched_at)}" if is_fetched and score.fetched_at else ""
    day = "" if score.source == "fallback" else f" for {score.day}"
    if score.source == "manual":
        day = f", until 06:00 on {score.day + timedelta(days=1)}"
    yield "Readiness", f"{score.score} ({_SOURCES[score.source]}{day}{age})"
    yield "Tier", report.tier
    if score.next_refresh:
        yield "Next refresh", relative(score.next_refresh)
    if score.error:
        yield "Last error", score.error


def _status_fields(report: Status) -> Iterator[tuple[str, str]]:
    yield "Daemon", f"running, pid {report.pid}, version {report.version}"
    yield from readiness_fields(report)
    voice, warm = report.voice, report.warm
    yield "Voice", f"{voice.engine or 'none works'}, {voice.pack} pack, {voice.language}"
    yield "Warm clips", f"{warm.ready} of {warm.total}"
    until = f" until {clock(report.muted_until)}" if report.muted_until else ""
    recorder = f" ({report.recorder} is recording)" if report.recorder else ""
    yield "Speaking", f"no: {report.quiet}{until}{recorder}" if report.quiet else "yes"
    yield "Agents", f"{counted(report.sessions, 'session')}, {report.waiting} waiting for you"
    calls, characters = report.spending.llm_calls, report.spending.elevenlabs_characters
    use = f", {calls.used:,} of {calls.cap:,} calls today"
    yield "LLM", f"on{use}" if report.llm_enabled else f"off{use if calls.used else ''}"
    if characters.used or voice.engine == "elevenlabs":
        yield "ElevenLabs", f"{characters.used:,} of {characters.cap:,} characters today"


@click.command()
@json_option
@click.option(
    "-n",
    "--last",
    type=click.IntRange(min=1),
    metavar="N",
    help="Only the last N records. The default is all that are kept, up to 500.",
)
def history(as_json: bool, last: int | None) -> None:
    """Show what was said or left unsaid, and why."""
    records = ask(wire.GetHistory(), list[Record])[-(last or 0) :]
    if as_json:
        show_json(records)
    elif not records:
        show("Nothing has happened since the daemon started.")
    else:
        show_table(
            ("time", "host", "project", "kind", "outcome", "line or reason"),
            [(clock(r.time), r.host, r.project, r.kind, r.outcome, _story(r)) for r in records],
        )


def _story(record: Record) -> str:
    story = record.text or ""
    if record.reason:
        story = f"{record.reason}: “{story}”" if story else record.reason
    return story if record.occasion == "event" else f"({record.occasion}) {story}"


@click.command()
@json_option
def waiting(as_json: bool) -> None:
    """List who needs what, and since when."""
    waiters = ask(wire.GetWaiting(), list[Waiter])
    if as_json:
        show_json(waiters)
    elif not waiters:
        show("Nobody is waiting for you.")
    else:
        show_table(
            ("project", "host", "since", "kind", "detail"),
            [(w.project, w.host, relative(w.since), w.kind, _need(w)) for w in waiters],
        )


def _need(waiter: Waiter) -> str:
    return f"{waiter.detail} (possibly answered)" if waiter.possibly_answered else waiter.detail
