"""One run of OAuth2's code flow, with `state` and PKCE."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.readiness.oura import oauth
from thanos_voice.readiness.oura.sign_in import SignIn, SignInStore
from thanos_voice.readiness.sources import WILL_RETRY
from thanos_voice.settings.readiness import OuraSettings

TRY_AGAIN = "Run `thanos-voice login oura` again"
_DESKTOP_VARIABLES = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


class Login:
    """`redirect_uri` is None where Oura is left to use the only one registered."""

    def __init__(
        self, settings: OuraSettings, client_id: str, client_secret: str, redirect_uri: str | None
    ) -> None:
        self._settings = settings
        self._application = SignIn(client_id=client_id, client_secret=client_secret)
        self._redirect_uri = redirect_uri
        self._state = secrets.token_urlsafe(24)
        self._verifier = secrets.token_urlsafe(48)
        self.url = oauth.consent_url(settings, client_id, redirect_uri, self._state, self._verifier)

    async def finish(self, redirect: Mapping[str, str]) -> None:
        """Turn the redirect's fields into a stored sign-in. Raises UserError."""
        grant, token_url = await self._exchange(self._code_in(redirect))
        if grant.lacks_scope():
            raise UserError(
                "Oura did not grant access to daily data, which holds the readiness score.",
                f"{TRY_AGAIN}, and leave Daily ticked.",
            )
        now = time.time()
        await SignInStore().replace(self._application.with_grant(grant, token_url, now), now)

    def _code_in(self, redirect: Mapping[str, str]) -> str:
        error = redirect.get("error")
        # An error grants nothing, so it is believed even if Oura left the state out.
        state = redirect.get("state", self._state if error else "")
        if not secrets.compare_digest(state.encode(), self._state.encode()):
            raise UserError(
                "The answer has the wrong state: it belongs to another sign-in, and was not used.",
                f"Close old Oura tabs. {TRY_AGAIN}, and use the new address.",
            )
        if error == "access_denied":
            raise UserError("Access was denied on Oura's page.", f"{TRY_AGAIN}, and allow it.")
        if error:
            code = f" ({error})" if error.isascii() and error.isidentifier() else ""
            raise UserError(
                f"Oura turned the sign-in down{code[:60]}.",
                "Check that the application may use the Daily scope, and its redirect URI.",
            )
        return redirect["code"]

    async def _exchange(self, code: str) -> tuple[oauth.Grant, str]:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": self._verifier,
            "client_id": self._application.client_id,
            "client_secret": self._application.client_secret,
            **({"redirect_uri": self._redirect_uri} if self._redirect_uri else {}),
        }
        outage, refusals = None, []
        for url in oauth.token_urls(self._settings):
            try:
                return await oauth.exchange(url, form), url
            except oauth.Refused as refusal:
                refusals.append(refusal)
            except UserError as error:
                outage = outage or error
        if outage := outage or oauth.outage_among(refusals):
            fix = "Wait a few minutes." if outage.fix == WILL_RETRY else outage.fix
            raise UserError(outage.problem, f"{fix} {TRY_AGAIN}.")
        in_settings = " Check oura.token_url too." if self._settings.token_url else ""
        raise UserError(
            "Oura refused the sign-in: the client ID or secret is wrong, or the code expired.",
            "Check both, under [oura] in the settings if they are there. To type them afresh, "
            f"run `thanos-voice login oura --client-id ID`.{in_settings}",
        )


def loopback_port(redirect_uri: str) -> int | None:
    """The port to listen on, or None if the redirect does not come to this machine."""
    try:
        parts = urlsplit(redirect_uri)
        port = parts.port or 80
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise UserError(
            "--redirect-uri is not a web address.", "Give it exactly as it is registered at Oura."
        )
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return port if is_local else None


def open_browser(url: str) -> None:
    """Without waiting, and away from the terminal, which a browser may print on or take over."""
    if not system.is_macos() and not any(map(os.environ.get, _DESKTOP_VARIABLES)):
        return
    opener = subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=opener.wait, daemon=True).start()
