from pathlib import Path

import click

from thanos_voice.base import paths
from thanos_voice.base.plain import counted
from thanos_voice.cli.output import show, show_success, show_warning
from thanos_voice.ipc.client import reload_if_running
from thanos_voice.settings.edit import change_settings
from thanos_voice.settings.load import load_settings, settings_text
from thanos_voice.settings.survey import survey


@click.command("import")
@click.argument("tool", type=click.Choice(["cc-hooks"], case_sensitive=False))
@click.option(
    "--file",
    type=click.Path(path_type=Path, readable=False),
    metavar="PATH",
    help="Read this file instead of ~/.claude/.cc-hooks/config.yaml.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def import_(tool: str, file: Path | None, dry_run: bool) -> None:
    """Carry over your settings from cc-hooks.

    Its files stay as they are, and no API key is copied.
    """
    from thanos_voice.setup.cc_hooks import plan_migration
    from thanos_voice.setup.cc_hooks_file import default_path, read_config

    theirs, settings = read_config(file or default_path()), load_settings()
    written = survey(settings_text())[0]
    migration = plan_migration(theirs, settings, written)
    changes = migration.changes
    if changes and not dry_run:
        change_settings(changes)
    for line in migration.listing():
        show(line)
    count = f"{counted(len(changes), 'setting')} in {paths.config_file()}"
    if not changes:
        show("Nothing to change.")
    elif dry_run:
        show(f"Would change {count}. Run again without --dry-run to do it.")
    else:
        show_success(f"Changed {count}.")
        if reload_if_running("settings"):
            show_success("The daemon is using the new settings.")
    for advice in migration.advice:
        show_warning(advice)
    show_warning(f"While {tool}' plugin or hooks stay enabled, both tools will speak.")
