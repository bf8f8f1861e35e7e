import click

from thanos_voice.cli.findings import count_failed, show_findings
from thanos_voice.cli.output import paint, show

HOST_NAMES = ["claude-code", "opencode", "codex", "gemini"]
NEXT_STEPS = {
    "doctor": "check the whole chain",
    "login oura": "let your readiness choose the lines",
    "readiness 80": "no ring? From 75 up, you hear what was done",
    "mute 1h": "be left in peace",
}
DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

hosts_argument = click.argument(
    "hosts", nargs=-1, type=click.Choice(HOST_NAMES, case_sensitive=False), metavar="[HOST]..."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command()
@hosts_argument
@click.option("--no-service", is_flag=True, help="Only register hooks; start and download nothing.")
@click.option("--no-hooks", is_flag=True, help="Only start the service; change no agent's files.")
@dry_run_option
@click.pass_context
def install(
    context: click.Context, hosts: tuple[str, ...], no_service: bool, no_hooks: bool, dry_run: bool
) -> None:
    """Register with your agents and start the service.

    HOST is claude-code, opencode, codex or gemini; by default, each one that is found. Run it
    again after an upgrade, to restart the daemon.
    """
    from thanos_voice.setup import install as steps

    if no_hooks and (hosts or no_service):
        raise click.UsageError("--no-hooks goes with neither a HOST nor --no-service.")
    preview = _show_diff if dry_run else None
    findings = show_findings(
        steps.install(hosts, hooks=not no_hooks, service=not no_service, preview=preview)
    )
    if dry_run:
        show("\nThis was a dry run: nothing was changed.")
    elif not count_failed(findings):
        show("\nNext:")
        for command, purpose in NEXT_STEPS.items():
            click.echo(f"  {paint(f'thanos-voice {command:14}', bold=True)}{purpose}")
    context.exit(1 if count_failed(findings) else 0)


@click.command()
@hosts_argument
@click.option("--purge", is_flag=True, help="Also delete settings, keys, state and cached audio.")
@dry_run_option
@click.pass_context
def uninstall(context: click.Context, hosts: tuple[str, ...], purge: bool, dry_run: bool) -> None:
    """Remove the hooks and the service.

    With a HOST, remove only that host's hooks.
    """
    from thanos_voice.setup import uninstall as steps

    if hosts and purge:
        raise click.UsageError("--purge removes everything, so it takes no HOST.")
    preview = _show_diff if dry_run else None
    findings = show_findings(steps.uninstall(hosts, purge=purge, preview=preview))
    if not findings:
        show("Nothing to remove.")
    elif dry_run:
        show("\nThis was a dry run: nothing was changed.")
    elif not hosts and not purge and any(folder.exists() for folder in steps.data_folders()):
        show("\nYour settings and data are kept. `thanos-voice uninstall --purge` deletes them.")
    context.exit(1 if count_failed(findings) else 0)


def _show_diff(diff: str) -> None:
    for line in diff.rstrip("\n").split("\n"):
        click.echo(paint(line, DIFF_COLOURS.get(line[:1])))
