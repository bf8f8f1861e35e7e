import click

from thanos_voice.cli.output import json_option, show, show_json, show_success, show_table
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import ask
from thanos_voice.ipc.reports import Liking


@click.command()
def like() -> None:
    """Hear the last line more often."""
    _show_rating(ask(wire.Taste("like"), list[Liking])[0])
    show("  Up to five other lines still come between two hearings of it.")


@click.command()
def dislike() -> None:
    """Hear the last line less often."""
    _show_rating(ask(wire.Taste("dislike"), list[Liking])[0])


def _show_rating(liking: Liking) -> None:
    show_success(f"“{liking.text}” now has {_odds(liking)} the usual odds.")


def _odds(liking: Liking) -> str:
    return f"{liking.odds:g}×" if liking.odds >= 1 else f"1/{1 / liking.odds:g} of"


@click.command()
@click.option("--reset", is_flag=True, help="Forget every like and dislike.")
@json_option
def taste(reset: bool, as_json: bool) -> None:
    """Show or reset your likes and dislikes."""
    likings = ask(wire.Taste("reset" if reset else "show"), list[Liking])
    if as_json:
        show_json(likings)
    elif likings:
        show_table(("odds", "line"), [(_odds(x).removesuffix(" of"), x.text) for x in likings])
    else:
        show("Every line has the usual odds. `like` and `dislike` change the last one's.")
