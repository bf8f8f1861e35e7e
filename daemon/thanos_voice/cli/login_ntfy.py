import os
import re
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.cli.output import show, show_success, show_warning
from thanos_voice.cli.prompts import ask_secret
from thanos_voice.cli.signing_out import reload_after
from thanos_voice.ipc.client import reload_if_running
from thanos_voice.settings.edit import change_setting, change_settings
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.outputs import TOPIC_URL, PushSettings

if TYPE_CHECKING:
    from thanos_voice.outputs.push.ntfy import Request, Topic

PUBLIC_SERVER = "https://ntfy.sh"
TOPIC_RANDOM_BYTES = 16
TEST = {"title": "thanos-voice", "message": "This is a test. Your agents can reach you here."}


@click.command("ntfy")
@click.option(
    "--server",
    metavar="URL",
    help=f"An ntfy server in place of {PUBLIC_SERVER}. Asks for a token, or reads it from stdin.",
)
def login(server: str | None) -> None:
    """Send news that you have not answered to your phone.

    Makes a private topic, shows it as a QR code and sends a test. Used again, it keeps the topic.
    """
    import segno

    from thanos_voice.outputs.push.ntfy import Token, Topic, token_file

    settings = load_settings().push
    topic = Topic.at(settings.url) if settings.url else None
    wanted = _address(server) if server is not None else topic.server if topic else PUBLIC_SERVER
    if not topic or topic.server != wanted:
        topic = Topic(wanted, f"thanos-{secrets.token_hex(TOPIC_RANDOM_BYTES)}")
    _say_what_is_sent(topic.host, settings)
    token = topic.token(token_file().load())
    if server is not None or wanted != PUBLIC_SERVER or token:
        token = _read_token(has_one=bool(token)) or token
    _ask(topic, topic.checking(token), tolerated=403)  # Before the user subscribes in vain.
    show("In the ntfy app, subscribe to this topic. Keep it to yourself: it is like a password.\n")
    segno.make_qr(topic.url).terminal(compact=True, border=2)
    show(f"\n{topic.url}\n")
    if sys.stdin.isatty() and sys.stdout.isatty():  # click.pause would take Ctrl-C for a yes.
        ask_secret("Press Enter once you have subscribed, to get a test message")
    _ask(topic, topic.publishing(TEST, token))
    if token:
        token_file().save(Token(topic.server, token))
    change_settings({"push.url": topic.url})
    show_success(f"A test was sent. At most {settings.daily_messages:,} messages will go a day.")
    _warn_of_readers(paths.config_file())
    if not reload_if_running():
        show("The daemon is not running. Start it with `thanos-voice service start`.")


@click.command("ntfy")
def logout() -> None:
    """Forget the topic and its token, and stop pushing."""
    from thanos_voice.outputs.push.ntfy import token_file

    try:
        change_setting("push.url", None)
    except UserError as error:
        problem = f"Nothing has changed, so a phone that was on still is: {error.problem}"
        raise UserError(problem, f"{error.fix} Then log out again.") from None
    token_file().delete()
    reload_after("The topic is forgotten.")
    show_success("The topic is forgotten, and the phone is off. You can unsubscribe in the app.")


def _warn_of_readers(settings_file: Path) -> None:
    if settings_file.stat().st_mode & 0o044:
        show_warning("Other users may read the topic.", f"Run `chmod 600 {settings_file}`.")
    folders = settings_file.resolve().parents  # It is often a link into a repository of dotfiles.
    if repository := next((each for each in folders if os.path.exists(each / ".git")), None):
        show_warning(
            f"The topic is now in {settings_file.name}, inside the git repository {repository}.",
            "Keep the line `url` under [push] out of your commits.",
        )


def _ask(topic: "Topic", request: "Request", tolerated: int | None = None) -> None:
    import trio

    from thanos_voice.outputs.push.ntfy import ask_once

    try:
        response = trio.run(ask_once, request)
        if response.status != tolerated and (refusal := topic.refusal(response)):
            raise refusal
    except UserError as error:
        raise UserError(f"{error.problem} Nothing was stored.", error.fix) from None


def _address(server: str) -> str:
    scheme, _, rest = server.strip().rpartition("://")
    address = f"{scheme.lower() or 'https'}://{rest.rstrip('/')}"
    if not re.fullmatch(TOPIC_URL, f"{address}/topic", re.ASCII):
        raise UserError(
            "That is not a server's address.", "Give one like https://ntfy.example.com."
        )
    return address


def _say_what_is_sent(host: str, settings: PushSettings) -> None:
    show(f"This will be sent to {host}, which can read it and keeps it for some hours:")
    show("  - an agent's name, and whether it has asked, failed, stopped or finished")
    if settings.details:
        show("  - a summary of one line, without recognisable secrets (push.details)")
    show(f"A request or failure goes once it has waited {settings.after_seconds:g} seconds, unless")
    show("you are at the desk and can hear. Finished work goes only while you are away.")
    show("Your score is never sent. `thanos-voice preview` shows a message without sending it.\n")


def _read_token(has_one: bool) -> str:
    empty = "keeps the stored one" if has_one else "for none"
    token = ask_secret(f"Access token (hidden; Enter {empty})", is_only_input=True)
    if not re.fullmatch(r"[!-~]{0,256}", token):
        raise UserError("That does not look like a token.", "Give the token alone: tk_…")
    return token
