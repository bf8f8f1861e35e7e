"""The command that leads to an agent."""

import sys

import click

from thanos_voice.base.plain import plain
from thanos_voice.cli.output import show_success, show_warning
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import ask, tell
from thanos_voice.ipc.destination import Destination


@click.command()
@click.argument("name", nargs=-1)
@click.option("--agent", "banner", default="", hidden=True)  # What a click on a banner runs.
def go(name: tuple[str, ...], banner: str) -> None:
    """Bring an agent's terminal forward.

    Without NAME it is the most urgent agent's, and when used again, the next one's.
    """
    import trio

    from thanos_voice.presence.raising.forward import go_to

    agent = ask(wire.GetDestination(plain(" ".join(name)), plain(banner)), Destination)
    # Here and not in the daemon: this process knows which tmux client the user is in.
    undone = trio.run(go_to, agent.name, agent.place)
    has_output = sys.stdout.isatty()  # tmux would cover the pane with that of a key binding.
    if agent.result is not None and (has_output or not undone):
        tell(wire.Visited(agent.host, agent.session, agent.result))
    if has_output:
        show_success(f"Went to {agent.name}.")
        if undone:
            show_warning(undone)
