"""The commands that only look: status and history."""

from collections.abc import Iterator
from datetime import timedelta

import click

from thanos_voice import __version__
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import counted
from thanos_voice.board import reasons
from thanos_voice.cli.output import (
    json_option,
    show,
    show_fields,
    show_json,
    show_table,
    show_warning,
)
from thanos_voice.cli.times import clock, relative
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import ALIGN_VERSIONS, ask
from thanos_voice.ipc.reports import OUTPUT_OFF, WAS_SPOKEN, ReadinessReport, Record, Status
from thanos_voice.settings.readiness import SOURCES

_ORIGINS = {
    **{name: f"from {entry.title}" for name, entry in SOURCES.items()},
    "manual": "set by hand",
    "fallback": "the fallback, as there is no score",
}
_CUT_SHORT = (reasons.INTERRUPTED, reasons.REFUSED)
# Reached, and not reached.
_OUTPUTS = {
    "banner": ("banner shown", "no banner"),
    "push": ("pushed", "not pushed"),
    "command": ("command run", "command not completed"),
}
_WHEN_DONE = {
    "exhausted": "you hear a short, gentle template",
    "low": "you hear a template, a fixed sentence",
    "high": "you hear what was done",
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
    warn_of_other_version(report)
    show_notices(report)
    if hint := _hint_without_a_ring(report):
        show()
        show_fields([("No ring?", hint)])


def warn_of_other_version(report: Status) -> None:
    if report.version != __version__:
        problem = f"This command is version {__version__}, and the daemon {report.version}."
        show_warning(problem, ALIGN_VERSIONS)


def show_notices(report: Status) -> None:
    for notice in report.notices:
        show_warning(notice.problem, notice.fix)


def _hint_without_a_ring(report: Status) -> str | None:
    score = report.readiness
    if score.set_up or score.source != "fallback" or report.tier == "high":
        return None
    from thanos_voice.settings.load import load_settings

    try:
        command = load_settings().readiness.command_for_fresh_lines()
    except UserError:  # Mending the file comes first.
        return None
    return command and f"To hear what was done, run `{command}`."


def readiness_fields(report: Status) -> Iterator[tuple[str, str]]:
    score: ReadinessReport = report.readiness
    is_fetched = score.fetched_at and score.source not in ("manual", "fallback")
    age = f", fetched {relative(score.fetched_at)}" if is_fetched and score.fetched_at else ""
    day = "" if score.source == "fallback" else f" for {score.day}"
    if score.source == "manual":
        day = f", until 06:00 on {score.day + timedelta(days=1)}"
    yield "Readiness", f"{score.score}, {report.tier} ({_ORIGINS[score.source]}{day}{age})"
    if report.voice.has_templates or report.tier == "high":
        yield "When done", _WHEN_DONE[report.tier]
    else:
        yield "When done", f"{_WHEN_DONE['high']}, since the pack cannot be used"
    if score.next_refresh:
        yield "Next refresh", relative(score.next_refresh)
    if score.error:
        yield "Last error", score.error


def _status_fields(report: Status) -> Iterator[tuple[str, str]]:
    yield "Daemon", f"running, pid {report.pid}, version {report.version}"
    yield "Sound", _sound(report)
    yield from readiness_fields(report)
    voice, warm = report.voice, report.warm
    yield "Voice", f"{voice.engine or 'none works'}, {voice.pack} pack, {voice.language}"
    if voice.downloads:
        yield "Downloading", ", ".join(voice.downloads)
    if warm.ready < warm.total:
        yield "Templates", f"{warm.ready} of {warm.total} are ready to play at once"
    yield "Agents", f"{report.sessions} on the board, {counted(report.waiting, 'open request')}"
    calls, characters = report.spending.llm_calls, report.spending.elevenlabs_characters
    use = f", {calls.used:,} of {calls.cap:,} calls today"
    yield "LLM", f"on{use}" if report.llm_enabled else f"off{use if calls.used else ''}"
    if characters.used or voice.engine == "elevenlabs":
        yield "ElevenLabs", f"{characters.used:,} of {characters.cap:,} characters today"
    if report.push_enabled:
        messages = report.spending.push_messages
        yield "Phone", f"on, {messages.used:,} of {messages.cap:,} messages today"


def _sound(report: Status) -> str:
    if report.quiet:
        until = f" until {clock(report.muted_until)}" if report.muted_until else ""
        recorder = f" ({report.recorder} is recording)" if report.recorder else ""
        return f"off: {report.quiet}{until}{recorder}"
    if report.voice.engine is None:
        return "none, as no voice works"
    if any(notice.part == "sound" for notice in report.notices):
        return "not muted, but see below"
    return "not muted"


@click.command()
@json_option
@click.option(
    "-n",
    "--last",
    type=click.IntRange(min=1),
    metavar="N",
    help="Only the last N. The default is all that are kept, up to 500.",
)
def history(as_json: bool, last: int | None) -> None:
    """Show what was said or left unsaid, and why."""
    records = ask(wire.GetHistory(), list[Record])
    if as_json:
        show_json(records[-(last or 0) :])
    elif not records:
        show("Nothing has happened since the daemon started.")
    else:
        rows = [_row(group) for group in _by_line(records)[-(last or 0) :]]
        show_table(("time", "host", "agent", "event", "outcome", "line or reason"), rows)


def _by_line(records: list[Record]) -> list[list[Record]]:
    """Events that were merged into one line go together. A host's second notice is no news."""
    groups: list[list[Record]] = []
    spoken: list[Record] = []
    for record in records:
        if record.reason == reasons.REPEAT:
            continue
        if record.outcome != "spoken":
            groups.append([record])
        elif spoken and all(_share_a_line(record, other) for other in spoken):
            spoken.append(record)
        else:
            spoken = [record]
            groups.append(spoken)
    return groups


def _share_a_line(one: Record, other: Record) -> bool:
    is_same = (one.line, one.text) == (other.line, other.text)
    return is_same and (one.host, one.session) != (other.host, other.session)


def _row(group: list[Record]) -> tuple[str, ...]:
    def summed(values: set[str], noun: str) -> str:
        return values.pop() if len(values) == 1 else counted(len(values), noun)

    first = group[0]
    story, others = _story(first), "; ".join(_other_outputs(group))
    # What follows a sentence that was spoken must not read as part of it.
    others = others and (f" [{others}]" if first.text else f"; {others}")
    # The record of an interrupted turn has the kind "done", which it is not.
    kinds = {"stopped" if r.kind == "done" and r.reason in _CUT_SHORT else r.kind for r in group}
    return (
        clock(first.time),
        summed({record.host for record in group}, "host"),
        summed({record.name or record.project for record in group}, "agent"),
        ", ".join(sorted(kinds)).replace("_", " "),
        first.outcome,
        (story + others).removeprefix("; "),
    )


def _story(record: Record) -> str:
    story = record.text or ""
    if record.reason:
        story = f"{record.reason}: “{story}”" if story else record.reason
    return story if record.occasion == "event" else f"({record.occasion}) {story}"


def _other_outputs(group: list[Record]) -> list[str]:
    """An output that is off, or that adds nothing to the reason, is left to `--json`."""
    told = []
    for record in group:
        for output, delivery in record.outputs.items() if record.occasion == "event" else ():
            reached, not_reached = _OUTPUTS[output]
            if delivery.reached:
                told.append(reached)
            elif delivery.reason not in (OUTPUT_OFF, WAS_SPOKEN, record.reason):
                told.append(f"{not_reached} ({(delivery.reason or '').rstrip('.')})")
    return list(dict.fromkeys(told))
