import click

SHELLS = ["bash", "zsh", "fish"]


@click.command()
@click.argument("shell", type=click.Choice(SHELLS, case_sensitive=False), metavar="SHELL")
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for bash, zsh or fish.

    Add the line for your shell to its start-up file:

    \b
      ~/.bashrc                   eval "$(thanos-voice completion bash)"
      ~/.zshrc, after compinit    eval "$(thanos-voice completion zsh)"
      ~/.config/fish/config.fish  thanos-voice completion fish | source
    """
    from click.shell_completion import get_completion_class

    kind = get_completion_class(shell)
    assert kind is not None
    root = context.find_root().command
    click.echo(kind(root, {}, "thanos-voice", "_THANOS_VOICE_COMPLETE").source())
