"""The group of all commands, and how their errors are shown."""

import contextlib
import errno
import importlib
import io
import os
import sys
from typing import Any

import click

from thanos_voice import __version__
from thanos_voice.base.errors import UserError
from thanos_voice.cli import COMMANDS
from thanos_voice.cli.signals import tidying_up_first

NOT_RUNNING = 3

_HOMES = {name: home for group in COMMANDS.values() for name, home in group.items()}


class LazyGroup(click.Group):
    homes: dict[str, str]  # Command → "module:function".

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.homes)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.lower() not in self.homes:
            return None
        module, function = self.homes[cmd_name.lower()].split(":")
        command: click.Command = getattr(
            importlib.import_module(f".{module}", __package__), function
        )
        return command


class _Commands(LazyGroup):
    homes = _HOMES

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
            from thanos_voice.ipc.client import DaemonAbsent

            show_error(error)
            ctx.exit(NOT_RUNNING if isinstance(error, DaemonAbsent) else 1)
        except BaseExceptionGroup as errors:  # That is how trio passes on Ctrl-C.
            if errors.subgroup(KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="thanos-voice %(version)s")
def cli() -> None:
    """Hear when a coding agent has finished or needs you, in a way that suits how you slept."""


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")  # Not every locale has a tick.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 (it is None if it was closed)
    try:
        with tidying_up_first():
            sys.exit(cli(prog_name="thanos-voice", standalone_mode=False))
    except click.Abort:
        click.echo("Cancelled.", err=True)
        sys.exit(1)
    except click.ClickException as error:
        _show_usage_error(error)
        sys.exit(error.exit_code)
    except OSError as error:
        if not (explained := _explained(error)):
            raise
        from thanos_voice.cli.output import show_error

        with contextlib.suppress(OSError):
            sys.stdout.close()  # Otherwise Python tries the rest again as it exits.
        show_error(explained)
        sys.exit(1)


def _explained(error: OSError) -> UserError | None:
    """The causes that any command can meet."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return UserError("Cannot write: the disk is full.", "Free some space, and try again.")
    if error.errno == errno.ENOENT:
        try:
            os.getcwd()
        except FileNotFoundError:
            return UserError("The current folder has been deleted.", "Change to another folder.")
    return None


def _show_usage_error(error: click.ClickException) -> None:
    """In the same form as our own errors."""
    from thanos_voice.cli.output import show_error

    # From click 8.2, the help of a group that got no command comes as an error.
    if isinstance(error, getattr(click.exceptions, "NoArgsIsHelpError", ())):
        error.show()
        return
    context = error.ctx if isinstance(error, click.UsageError) else None
    fix = f"See `{context.command_path} --help`." if context else ""
    show_error(UserError(error.format_message(), fix))
