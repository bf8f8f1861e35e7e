import os
import sys
import time
from datetime import date

import click

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.cli.output import show, show_success, show_warning
from thanos_voice.cli.prompts import ask_secret, piped
from thanos_voice.ipc import client
from thanos_voice.readiness.days import local_time
from thanos_voice.readiness.scores import Scores
from thanos_voice.readiness.sources import ask_once, choose_source
from thanos_voice.settings.edit import change_settings
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.readiness import OuraSettings
from thanos_voice.settings.schema import Settings

HOW_TO_REGISTER = """\
Oura shares data only with a registered application, so you need one of your own:

  1. Open https://developer.ouraring.com and create an application, under any name.
     For its website, privacy policy and terms, give a page of your own, such as a gist.
  2. Give it the Daily scope, and exactly this redirect URI: {redirect_uri}
     If the form refuses that, put https for http, and run this again with --redirect-uri URI.
  3. Copy its client ID and secret here.
"""


@click.command("oura")
@click.option("--client-id", metavar="ID", help="Use this application, and ask for its secret.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--paste", is_flag=True, help="Open no port: paste the redirected address.")
@click.option(
    "--redirect-uri", metavar="URI", help="The registered one, if not localhost's /callback."
)
@click.option("--omit-redirect-uri", is_flag=True, help="Let Oura use the only one registered.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for Oura's answer.",
)
def login(
    client_id: str | None,
    no_browser: bool,
    paste: bool,
    redirect_uri: str | None,
    omit_redirect_uri: bool,
    timeout: int,
) -> None:
    """Let an Oura ring's score set the tone."""
    import trio

    from thanos_voice.readiness.oura.login import Login, loopback_port, open_browser
    from thanos_voice.readiness.oura.redirect import Redirect

    settings = load_settings()
    redirect_uri = redirect_uri or f"http://localhost:{settings.oura.redirect_port}/callback"
    port = loopback_port(redirect_uri)
    with Redirect(None if paste else port) as redirect:
        application = _application(settings.oura, client_id, redirect_uri)
        attempt = Login(settings.oura, *application, None if omit_redirect_uri else redirect_uri)
        show(f"Open this address and allow access:\n\n  {attempt.url}\n")
        show("If the browser ends on a page that does not load, paste that page's address here.")
        if not no_browser:
            open_browser(attempt.url)
        fields = redirect.wait(
            timeout, lambda: show_warning("That is not it. The address has ?code= in it.")
        )
    trio.run(attempt.finish, fields)
    show_success("Signed in to Oura.")
    own_id, own_secret = settings.oura.client_id, settings.oura.client_secret
    if own_id == application[0] and own_secret not in ("", application[1]):
        change_settings({"oura.client_secret": None})  # A renewal would prefer it to the new one.
        show_success("The earlier secret is removed from the settings.")
    if settings.readiness.source != "oura":
        change_settings({"readiness.source": "oura"})
        show_success(f"The readiness source is now oura, in place of {settings.readiness.source}.")
    try:
        client.reload_if_running("state" if settings.readiness.source == "oura" else "both")
    finally:
        _show_score(load_settings())


def _application(
    settings: OuraSettings, given_id: str | None, redirect_uri: str
) -> tuple[str, str]:
    """The client ID and secret: from the option, the settings or the last sign-in, or asked for."""
    from thanos_voice.readiness.oura.sign_in import SignInStore

    if given_id:
        return given_id.strip(), _ask("Client secret", hidden=True)
    if settings.client_id and settings.client_secret:
        return settings.client_id, settings.client_secret
    last = SignInStore().load()
    if last and settings.client_id in ("", last.client_id):
        show("Using the application of your last sign-in. For another, add --client-id ID.")
        return last.client_id, settings.client_secret or last.client_secret
    show(HOW_TO_REGISTER.format(redirect_uri=redirect_uri))
    client_id = settings.client_id or _ask("Client ID", hidden=False)
    return client_id, settings.client_secret or _ask("Client secret", hidden=True)


def _ask(label: str, *, hidden: bool) -> str:
    answer = ""
    while sys.stdin.isatty() and not answer:
        answer = ask_secret(f"{label} (not shown)") if hidden else click.prompt(label)
    if not (answer := plain(answer or piped()).strip("\"'")):
        raise UserError(
            f"{label} is missing.",
            "Type it in a terminal, or set client_id and client_secret under [oura].",
        )
    return answer


def _show_score(settings: Settings) -> None:
    import trio

    source, own = choose_source(settings), settings.readiness
    try:
        reading = trio.run(ask_once, source) if source else None
    except UserError as error:
        show_warning(f"The score could not be read. {error}")
        return
    if reading is None:
        held = Scores().in_force("oura", local_time(time.time()))
        score = held.score if held else own.fallback
        show(f"No score for today yet: open Oura's app to sync. Meanwhile, {score} is used.")
    else:
        whose = "Today's" if reading.day == date.today() else "Yesterday's"
        show(f"{whose} readiness is {reading.score} (tier: {own.tier(reading.score)}).")


@click.command("oura")
def logout() -> None:
    """Forget the Oura sign-in and the scores that it fetched."""
    import trio

    from thanos_voice.readiness.oura.sign_in import SignInStore

    store = SignInStore()
    was_signed_in = store.exists()
    trio.run(store.remove)
    Scores().forget("oura")
    if was_signed_in:
        show_success("Signed out of Oura. To revoke the application too, use your Oura account.")
    else:
        show("You were not signed in to Oura.")
    if os.environ.get("OURA_ACCESS_TOKEN", "").strip():
        show_warning("OURA_ACCESS_TOKEN is set. A daemon that is started with it still uses it.")
    client.reload_if_running("state")
    if load_settings().oura.client_secret:
        fix = "To remove it, run `thanos-voice config unset oura.client_secret`."
        show_warning("The application's secret is still in the settings.", fix)
