"""The commands that show the board, and take news off it."""

import contextlib
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import counted, plain
from thanos_voice.cli import bar_client
from thanos_voice.cli.listing import Cell, listing
from thanos_voice.cli.output import json_option, paint, show, show_json, show_success, show_warning
from thanos_voice.cli.signals import act_by_default, end_with_reader, handling
from thanos_voice.cli.times import clock, parse_duration, span
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, ask, subscribe, tell
from thanos_voice.ipc.reports import AgentReport, Post, Status, TurnReport, Unattended, Waiter

WATCH_SECONDS = 1
_COLOURS = {
    "permission": "yellow",
    "question": "yellow",
    "failed": "red",
    "died": "red",
    "stopped": "magenta",
    "done": "green",
    "working": "cyan",
}
_HEADINGS = ("name", "state", "for", "where", "summary")
# The alternate screen, without a cursor and without wrapping; and back.
_TAKE_SCREEN, _LEAVE_SCREEN = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_TOP, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[2K", "\x1b[J"


@click.command()
@json_option
@click.option("--watch", is_flag=True, help="Keep the list up to date, until Ctrl-C.")
def agents(as_json: bool, watch: bool) -> None:
    """List every agent, most urgent first.

    With --json or into a pipe, --watch prints the list again whenever it has changed.
    """
    if not watch:
        _show_agents(reports := _agents(), as_json, indent=2)
        if not as_json:
            _explain_lost_summaries(r.since for r in reports if not r.summary and r.state != "idle")
        return
    with contextlib.suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not as_json and os.environ.get("TERM") != "dumb":
            _watch_on_screen()
        end_with_reader()
        shown = None
        while True:
            if (reports := _agents()) != shown:
                _show_agents(shown := reports, as_json, indent=0)
            time.sleep(WATCH_SECONDS)


def _agents() -> list[AgentReport]:
    return ask(wire.GetAgents(), list[AgentReport])


def _show_agents(reports: list[AgentReport], as_json: bool, indent: int) -> None:
    if as_json:
        show_json(reports, indent)
    else:
        click.echo("\n".join(_agent_lines(reports)))


def _agent_lines(reports: list[AgentReport]) -> list[str]:
    if not reports:
        return ["No agent is running. Each appears with its next event."]
    return listing(_HEADINGS, [_row(report, report.state, report.summary) for report in reports])


def _watch_on_screen() -> None:
    lines = _agent_lines(_agents())
    with _whole_screen():
        while True:
            height = shutil.get_terminal_size().lines
            if len(lines) > height:
                more = f"… and {counted(len(lines) - height + 1, 'more line')}"
                lines[height - 1 :] = [paint(more, dim=True)]
            frame = "\n".join(_CLEAR_LINE + line for line in lines)
            click.echo(_TOP + frame + _CLEAR_BELOW, nl=False)
            time.sleep(WATCH_SECONDS)
            try:
                lines = _agent_lines(_agents())
            except DaemonAbsent as error:  # It may only be restarting.
                lines = [plain(error.problem)]


@contextlib.contextmanager
def _whole_screen() -> Iterator[None]:
    def switch(codes: str) -> None:
        os.write(sys.stdout.fileno(), codes.encode())  # A signal may interrupt a buffered write.

    def suspend(number: int) -> None:
        switch(_LEAVE_SCREEN)
        act_by_default(number)
        switch(_TAKE_SCREEN)

    switch(_TAKE_SCREEN)
    try:
        with handling(suspend, signal.SIGTSTP):
            yield
    finally:
        switch(_LEAVE_SCREEN)


def _explain_lost_summaries(times: Iterable[datetime]) -> None:
    """`times` are those of the rows without one. A script that reads the rows is spared this."""
    if not sys.stdout.isatty() or (oldest := min(times, default=None)) is None:
        return
    started = ask(wire.GetStatus(), Status).started_at
    if started and oldest < started and not _keeps_summaries():
        show()
        show_warning(
            "Summaries from before the daemon's restart were not kept.",
            "To keep them next time, run `thanos-voice config set history.keep_summaries true`.",
        )


def _keeps_summaries() -> bool:
    from thanos_voice.daemon.careful_settings import load_carefully

    return load_carefully()[0].history.keep_summaries


def _row(report: AgentReport, state: str, summary: str) -> list[Cell]:
    return [
        Cell(report.name, bold=True),
        _state(state),
        Cell(_age(report.since), dim=True),
        _where(report),
        Cell(summary),
    ]


def _state(state: str) -> Cell:
    return Cell(state, _COLOURS.get(state), dim=state not in _COLOURS)


def _age(since: datetime) -> str:
    seconds = max(int((datetime.now(UTC) - since).total_seconds()), 0)
    if seconds < 3600:
        return f"{seconds // 60}m" if seconds >= 60 else f"{seconds}s"
    return f"{seconds // 3600}h{seconds // 60 % 60:02}m"


def _where(report: AgentReport) -> Cell:
    if report.remote:
        return Cell(f"{report.folder} (remote)".strip(), dim=True, keeps_end=True)
    folder = Path(report.folder)
    if folder.is_relative_to(Path.home()):
        folder = "~" / folder.relative_to(Path.home())
    is_branch_news = report.branch and report.branch not in f"{report.name} {folder.name}"
    path, branch = report.folder and str(folder), f"({report.branch})" if is_branch_news else ""
    whole, brief = (" ".join(filter(None, (path, part, report.pane))) for part in (branch, ""))
    return Cell(whole, dim=True, keeps_end=True, brief=brief)


@click.command()
@json_option
def waiting(as_json: bool) -> None:
    """List who waits for you, and since when.

    These are the open requests, and the agents that have failed, stopped or finished since you
    last typed to them. With --json it lists the open requests only.
    """
    if as_json:
        show_json(ask(wire.GetWaiting(), list[Waiter]))
    elif waiters := ask(wire.GetUnattended(), list[Unattended]):
        rows = [_row(waiter.agent, waiter.kind, _need(waiter)) for waiter in waiters]
        click.echo("\n".join(listing(_HEADINGS, rows)))
        _explain_lost_summaries(w.agent.since for w in waiters if not w.agent.summary)
    else:
        show("Nobody is waiting for you.")


def _need(waiter: Unattended) -> str:
    return "(possibly answered) " * waiter.possibly_answered + waiter.agent.summary


@click.command()
@click.argument("duration", nargs=-1)
@json_option
def recap(duration: tuple[str, ...], as_json: bool) -> None:
    """Show what each agent did, a line a turn.

    DURATION, such as 45m or 2h, is how far to look back. The default is all the turns that are
    kept, up to 500.
    """
    try:
        seconds = parse_duration(" ".join(duration)) if duration else None
    except UserError as error:  # Its own advice offers a time of day, which only `mute` takes.
        raise UserError(error.problem, "Write it like 45s, 30m, 1h30m or 2d.") from None
    turns = ask(wire.GetRecap(seconds), list[TurnReport])
    if as_json:
        show_json(turns)
    elif turns:
        click.echo("\n".join(listing(("name", "time", "ended", "summary"), _turn_rows(turns))))
        _explain_lost_summaries(turn.time for turn in turns if not turn.summary and not turn.note)
    else:
        show(f"No turn has ended {f'in the last {span(seconds)}' if seconds else 'yet'}.")


def _turn_rows(turns: list[TurnReport]) -> list[list[Cell]]:
    """Each agent's turns together, and nearest the prompt the agent that was active last."""
    latest = {(turn.host, turn.session): index for index, turn in enumerate(turns)}
    return [
        [
            Cell(turn.name, bold=True),
            Cell(clock(turn.time), dim=True),
            _state(turn.kind),
            Cell(f"({turn.note}) {turn.summary}" if turn.note else turn.summary),
        ]
        for turn in sorted(turns, key=lambda turn: latest[turn.host, turn.session])
    ]


@click.command()
@click.argument("name", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Every agent's news.")
def dismiss(name: tuple[str, ...], everyone: bool) -> None:
    """Take an agent's news off the board.

    Its reminders end too. A request stays open in the agent's own terminal.
    """
    if bool(name) == everyone:
        raise click.UsageError("Give either a NAME or --all.")
    if names := ask(wire.Dismiss(None if everyone else plain(" ".join(name))), list[str]):
        whose = plain(names[0]) if len(names) == 1 else counted(len(names), "agent")
        show_success(f"Dismissed the news of {whose}.")
    else:
        others = dict.fromkeys(u.agent.name for u in ask(wire.GetUnattended(), list[Unattended]))
        hint = f" Others have news: {plain(', '.join(others))}." if others else ""
        show(f"There was no news to dismiss.{hint}")


@click.command()
@click.option(
    "--format",
    "format_",
    type=click.Choice(bar_client.FORMATS, case_sensitive=False),
    default="plain",
    help="The bar to escape it for.",
)
@click.option("--follow", is_flag=True, help="Keep running, and print on each change.")
def bar(format_: str, follow: bool) -> None:
    """Print who waits for you, for a status bar.

    It prints nothing, and exits with 0, when nobody waits or the daemon is not running.
    """
    bar_client.run(format_, follow)


@click.command()
def events() -> None:
    """Print each change to the board as a line of JSON.

    It runs until it is interrupted, its reader ends, or the daemon stops.
    """
    end_with_reader()
    with contextlib.suppress(KeyboardInterrupt):
        for post in subscribe(wire.Subscribe(), Post):
            show_json(post, indent=0)
        try:
            tell(wire.GetStatus())
        except DaemonAbsent:
            raise DaemonAbsent(
                "The daemon has stopped.", "Start it with `thanos-voice service start`."
            ) from None
        raise UserError(
            "Changes were missed: they were read too slowly, or the daemon restarted.",
            "Run `thanos-voice events` again. `thanos-voice agents --json` shows what is true now.",
        )
