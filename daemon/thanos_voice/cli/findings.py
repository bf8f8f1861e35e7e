"""Ticks and crosses, for `install`, `uninstall` and `doctor`."""

from collections.abc import Iterable

import click

from thanos_voice.base.plain import plain
from thanos_voice.cli.output import paint
from thanos_voice.setup.findings import Finding, FindingStatus

MARKS: dict[FindingStatus, tuple[str, str | None]] = {
    "ok": ("✓", "green"),
    "warning": ("!", "yellow"),
    "failed": ("✗", "red"),
    "not_set_up": ("-", None),
}


def show_findings(findings: Iterable[Finding], name_width: int = 0) -> list[Finding]:
    """Print each as it arrives. With a width, names get a column."""
    seen, rest = [], iter(findings)
    for finding in rest:
        seen.append(finding)
        try:
            _show(finding, name_width)
        except OSError:  # As after `| head`. Taking the findings is what does the work.
            list(rest)
            raise
    return seen


def _show(finding: Finding, name_width: int) -> None:
    mark, colour = MARKS[finding.status]
    name = f"{finding.name:{name_width}}  " if name_width else ""
    click.echo(f"{paint(mark, colour)} {paint(name, bold=True)}{plain(finding.detail)}")
    if finding.fix:
        click.echo(f"  {' ' * len(name)}{paint('→', 'cyan')} {plain(finding.fix)}")


def count_failed(findings: Iterable[Finding]) -> int:
    return sum(finding.status == "failed" for finding in findings)
