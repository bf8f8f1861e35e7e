"""The command line: arguments and output only."""

import importlib
from typing import Any

import click

from thanos_voice import __version__
from thanos_voice.errors import UserError

NOT_RUNNING = 3

# Heading → command → "module:function". Only the module of the command that runs is imported.
COMMANDS = {
    "Get started": {
        "demo": "demo:demo",
        "install": "install:install",
        "doctor": "doctor:doctor",
        "login": "accounts:login",
        "import": "importing:import_",
    },
    "Every day": {
        "status": "status:status",
        "waiting": "status:waiting",
        "history": "status:history",
        "mute": "control:mute",
        "unmute": "control:unmute",
        "readiness": "control:readiness",
        "say": "control:say",
    },
    "Voice": {
        "voices": "voices:voices",
        "like": "taste:like",
        "dislike": "taste:dislike",
        "taste": "taste:taste",
    },
    "Upkeep": {
        "daemon": "daemon:daemon",
        "reload": "control:reload",
        "preview": "preview:preview",
        "hook-command": "hook_command:hook_command",
        "completion": "completion:completion",
        "logout": "accounts:logout",
        "uninstall": "install:uninstall",
    },
}
_HOMES = {name: home for group in COMMANDS.values() for name, home in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        module, function = _HOMES[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), function)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _HOMES and not ctx.resilient_parsing:
            import difflib

            if close := difflib.get_close_matches(args[0].lower(), _HOMES, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _HOMES))
        for heading, names in COMMANDS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), c.get_short_help_str(64)) for name, c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            from thanos_voice.cli.output import show_error
            from thanos_voice.remote_control import DaemonAbsent

            show_error(error)
            ctx.exit(NOT_RUNNING if isinstance(error, DaemonAbsent) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="thanos-voice %(version)s")
def cli() -> None:
    """Hear when a coding agent has finished or needs you, in a way that suits how you slept."""


def main() -> None:
    cli(prog_name="thanos-voice")
