import click

from thanos_voice.base.errors import UserError
from thanos_voice.cli.output import show_json
from thanos_voice.hosts import COMMAND_HOSTS, listed


@click.command(
    "hook-command",
    help=f"""Print the shell command to register with a host.

    HOST is {listed(COMMAND_HOSTS)}. The command takes the host's JSON on stdin. `install`
    registers it for you. The other hosts use a plugin, which --script prints.""",
)
@click.argument("host", required=False, metavar="[HOST]")
@click.option("--remote", is_flag=True, help="For an agent over SSH or in a container.")
@click.option("--json", "as_json", is_flag=True, help="Print it as the host's settings need it.")
@click.option("--script", is_flag=True, help="Print the hook, or HOST's plugin, to copy elsewhere.")
@click.option("--client-path", is_flag=True, help="Print the folder of the client package.")
def hook_command(
    host: str | None, remote: bool, as_json: bool, script: bool, client_path: bool
) -> None:
    from thanos_voice.hosts.installers import INSTALLERS
    from thanos_voice.hosts.installing import command
    from thanos_voice.hosts.installing.base import CommandInstaller
    from thanos_voice.hosts.installing.plugin import PluginInstaller

    chosen = INSTALLERS.get(str(host).lower())
    if script and not client_path and isinstance(chosen, PluginInstaller):
        click.echo(chosen.source(), nl=False)
    elif [host is not None, script, client_path].count(True) != 1:
        raise click.UsageError("Give one of HOST, --script and --client-path.")
    elif script:
        click.echo((command.client_folder() / "hook.py").read_bytes(), nl=False)
    elif client_path:
        click.echo(command.client_folder())
    elif chosen is None:
        raise click.UsageError(f"{host!r} is not one of {', '.join(COMMAND_HOSTS)}.")
    elif not isinstance(chosen, CommandInstaller):
        raise UserError(
            f"{chosen.title} uses a plugin, not a command.",
            f"Run `thanos-voice install {chosen.name}`, or add --script to print the plugin.",
        )
    else:
        line = command.hook_command(chosen.name, remote=remote)
        if as_json:
            show_json(chosen.table(line))
        else:
            click.echo(line)
