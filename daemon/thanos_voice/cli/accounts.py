import importlib

import click

SERVICES = ["oura", "openrouter", "elevenlabs"]


class _Services(click.Group):
    """Finds `login` or `logout` in the service's own module, and imports no other's SDK."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return SERVICES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.lower() not in SERVICES:
            return None
        module = importlib.import_module(f"thanos_voice.cli.login_{cmd_name.lower()}")
        command: click.Command = getattr(module, str(self.name))
        return command


@click.group(cls=_Services, subcommand_metavar="SERVICE")
def login() -> None:
    """Connect Oura, OpenRouter or ElevenLabs."""


@click.group(cls=_Services, subcommand_metavar="SERVICE")
def logout() -> None:
    """Forget a service's credentials and switch it off."""
