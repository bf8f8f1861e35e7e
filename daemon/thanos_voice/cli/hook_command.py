import click

from thanos_voice.errors import UserError
from thanos_voice.setup.hosts import command


@click.command("hook-command")
@click.argument("host", required=False, metavar="[HOST]")
@click.option("--remote", is_flag=True, help="For an agent over SSH or in a container.")
@click.option("--script", is_flag=True, help="Print the hook's one file, to copy elsewhere.")
@click.option("--client-path", is_flag=True, help="Print the folder of the client package.")
def hook_command(host: str | None, remote: bool, script: bool, client_path: bool) -> None:
    """Print the shell command to register with a host.

    HOST is claude-code, codex or gemini. The command takes the host's JSON on stdin. `install`
    registers it for you.
    """
    if [host is not None, script, client_path].count(True) != 1:
        raise click.UsageError("Give one of HOST, --script and --client-path.")
    if script:
        click.echo((command.client_folder() / "hook.py").read_bytes(), nl=False)
    elif client_path:
        click.echo(command.client_folder())
    elif (name := str(host).lower()) in command.COMMAND_HOSTS:
        click.echo(command.hook_command(name, remote=remote))
    elif name == "opencode":
        raise UserError(
            "OpenCode uses a plugin, not a command.", "Run `thanos-voice install opencode`."
        )
    else:
        raise click.UsageError(f"{host!r} is not one of {', '.join(command.COMMAND_HOSTS)}.")
