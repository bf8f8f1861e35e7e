import click

from thanos_voice.cli.output import show_json
from thanos_voice.errors import UserError


@click.command("hook-command")
@click.argument("host", required=False, metavar="[HOST]")
@click.option("--remote", is_flag=True, help="For an agent over SSH or in a container.")
@click.option("--json", "as_json", is_flag=True, help="Print it as the host's settings need it.")
@click.option("--script", is_flag=True, help="Print the hook's one file, to copy elsewhere.")
@click.option("--client-path", is_flag=True, help="Print the folder of the client package.")
def hook_command(
    host: str | None, remote: bool, as_json: bool, script: bool, client_path: bool
) -> None:
    """Print the shell command to register with a host.

    HOST is claude-code, codex or gemini. The command takes the host's JSON on stdin. `install`
    registers it for you.
    """
    from thanos_voice.setup.hosts import HOSTS, command
    from thanos_voice.setup.hosts.host import CommandHost

    if [host is not None, script, client_path].count(True) != 1:
        raise click.UsageError("Give one of HOST, --script and --client-path.")
    if script:
        click.echo((command.client_folder() / "hook.py").read_bytes(), nl=False)
    elif client_path:
        click.echo(command.client_folder())
    elif (chosen := HOSTS.get(str(host).lower())) is None:
        raise click.UsageError(f"{host!r} is not one of {', '.join(command.COMMAND_HOSTS)}.")
    elif not isinstance(chosen, CommandHost):
        raise UserError(
            f"{chosen.title} uses a plugin, not a command.",
            f"Run `thanos-voice install {chosen.name}`.",
        )
    else:
        line = command.hook_command(chosen.name, remote=remote)
        if as_json:
            wanted = chosen.events().wanted
            show_json({"hooks": {event: [how.group(line)] for event, how in wanted.items()}})
        else:
            click.echo(line)
