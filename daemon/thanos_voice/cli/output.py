"""How commands print: colour only on a terminal, and other people's text only as text."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Sequence

import click
import msgspec

from thanos_voice.errors import UserError
from thanos_voice.words.plain import plain, plain_lines

MIN_LAST_COLUMN = 30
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
    click.echo(f"{paint('✓', 'green')} {plain_lines(text)}")


def show_warning(text: str) -> None:
    click.echo(f"{paint('!', 'yellow', bold=True)} {plain_lines(text)}")


def show_error(error: UserError) -> None:
    click.echo(f"{paint('error:', 'red', bold=True)} {plain_lines(error.problem)}", err=True)
    if error.fix:
        click.echo(f"  {paint('fix:', 'cyan', bold=True)} {plain_lines(error.fix)}", err=True)


def show_json(value: object) -> None:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    click.echo(_TERMINAL_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def show_fields(fields: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in fields)
    for label, value in fields:
        click.echo(f"{paint(label.ljust(width), bold=True)}  {plain(value)}")


def show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Align columns. On a terminal, the last one wraps under itself."""
    import textwrap

    table = [[heading.upper() for heading in headings], *([plain(c) for c in row] for row in rows)]
    widths = [max(_cells(row[index]) for row in table) for index in range(len(headings) - 1)]
    indent = sum(widths) + 2 * len(widths)
    room = shutil.get_terminal_size().columns - indent if sys.stdout.isatty() else 0
    for number, (*cells, last) in enumerate(table):
        if room >= MIN_LAST_COLUMN:
            last = ("\n" + " " * indent).join(textwrap.wrap(last, room))
        padded = [c + " " * (width - _cells(c)) for c, width in zip(cells, widths, strict=True)]
        line = "  ".join([*padded, last]).rstrip()
        click.echo(line if number else paint(line, dim=True))


def _cells(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
