"""How commands print: colour only on a terminal, and other people's text only as text."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TextIO

import click
import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain, plain_lines

MIN_LAST_COLUMN = 30
MIN_ROOM = 10
_PIECES = [re.compile(piece) for piece in (r"(?:`[^`]*`|\S)+\s*|\s+", r"\S+\s*", ".")]
# JSON allows these unescaped, but some terminals obey them.
_TERMINAL_CONTROLS = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Style text for `click.echo`, which drops the style again off a terminal."""
    text = plain_lines(text)
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def show(text: str = "") -> None:
    click.echo(plain_lines(text))


def show_success(text: str) -> None:
    click.echo(f"{paint('✓', 'green')} {_hanging(text, 2)}")


def show_warning(text: str, fix: str = "") -> None:
    click.echo(f"{paint('!', 'yellow', bold=True)} {_hanging(text, 2)}")
    if fix:
        click.echo(f"  {paint('→', 'cyan')} {_hanging(fix, 4)}")


def show_error(error: UserError) -> None:
    problem, fix = (_hanging(text, 7, sys.stderr) for text in (error.problem, error.fix))
    click.echo(f"{paint('error:', 'red', bold=True)} {problem}", err=True)
    if fix:
        click.echo(f"  {paint('fix:', 'cyan', bold=True)} {fix}", err=True)


def show_json(value: object, indent: int = 2) -> None:
    """It is UTF-8 in any locale. With an indent of 0 it takes one line."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    click.echo(_TERMINAL_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode())


def show_fields(fields: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in fields)
    for label, value in fields:
        click.echo(f"{paint(label.ljust(width), bold=True)}  {_hanging(plain(value), width + 2)}")


def show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Align columns. The last one wraps under itself, or goes below its row if it has no room."""
    table = [[heading.upper() for heading in headings], *([plain(c) for c in row] for row in rows)]
    widths = [max(width_of(row[index]) for row in table) for index in range(len(headings) - 1)]
    indent = sum(widths) + 2 * len(widths)
    columns = columns_of(sys.stdout)
    needed = min(MIN_LAST_COLUMN, max(width_of(row[-1]) for row in table))
    for number, (*cells, last) in enumerate(table):
        start = "".join(c + " " * (w + 2 - width_of(c)) for c, w in zip(cells, widths, strict=True))
        if indent + needed <= columns:
            line = start + _hanging(last, indent)
        else:
            line = start.rstrip() if indent <= columns else _hanging("  ".join(cells), 0)
            line += f"\n    {_hanging(last, 4)}" if number else ""
        click.echo(line.rstrip() if number else paint(line, dim=True))


def columns_of(stream: TextIO) -> int:
    """Output for a pipe is not wrapped, unless COLUMNS asks for it."""
    is_limited = stream.isatty() or "COLUMNS" in os.environ
    return shutil.get_terminal_size().columns if is_limited else sys.maxsize


def _hanging(text: str, indent: int, stream: TextIO | None = None) -> str:
    """Wrap text that starts `indent` cells into its line."""
    room = max(columns_of(stream or sys.stdout) - indent, MIN_ROOM)
    lines = []
    for paragraph in plain_lines(text).split("\n"):
        line = ""
        for piece in _pieces(paragraph, room):
            if width_of((line + piece).rstrip()) > room:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return ("\n" + " " * indent).join(lines)


def _pieces(text: str, room: int, level: int = 0) -> Iterator[str]:
    """What must not be broken: a `command`, so that it can be copied, else a word, if they fit."""
    for piece in _PIECES[level].findall(text):
        if width_of(piece.rstrip()) <= room:
            yield piece
        else:
            yield from _pieces(piece, room, level + 1)


def width_of(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
