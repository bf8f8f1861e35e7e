"""Oura's OAuth2 addresses, and the exchange of a code or a refresh token for tokens."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated
from urllib.parse import urlencode

import msgspec
import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import Secret
from thanos_voice.readiness.oura import web
from thanos_voice.settings.readiness import OuraSettings

SCOPE = "daily"
TOKEN_PATTERN = r"\A[!-~]+\Z"  # What an HTTP header can carry.
# Giving up on an exchange loses its tokens, so this does not shrink with `timeout_seconds`.
EXCHANGE_SECONDS = 15

_ABSENT = (404, 410)  # One of the two addresses may be retired.
_API = OuraSettings().base_url
_NEWER_TOKEN_PATH = "/oauth/v2/ext/oauth-token"
_LEGACY_TOKEN_PATH = "/oauth/token"


class Grant(Secret, frozen=True):
    access_token: Annotated[str, msgspec.Meta(pattern=TOKEN_PATTERN)]
    # Loosely typed: an odd detail must not cost tokens that cannot be asked for twice.
    refresh_token: str | None = None
    expires_in: object = None
    scope: object = None

    def lacks_scope(self) -> bool:
        return bool(self.scope) and SCOPE not in str(self.scope)  # Also granted as extapi:daily.


class Refused(Exception):
    """This address will not take this code or token, or does not know the application."""

    def __init__(self, status: int, body: bytes = b"") -> None:
        self.status = status
        self.spent = b"invalid_grant" in body  # It said outright that the code or token is no good.
        self.is_explicit = self.spent or b"invalid_client" in body


def outage_among(refusals: Sequence[Refused]) -> UserError | None:
    """An address that does not know the application refuses vaguely, and that proves nothing."""
    if any(refusal.is_explicit for refusal in refusals) or refusals[0].status not in _ABSENT:
        return None
    problem = f"Oura's sign-in service was not found (status {refusals[0].status})."
    return UserError(problem, "If this lasts, check the addresses under [oura], or upgrade.")


def _on_host(settings: OuraSettings, real_host: str, path: str) -> str:
    """With another `base_url`, every address moves there: nothing goes to Oura by surprise."""
    base = settings.base_url.rstrip("/")
    return (real_host if base.lower() == _API else base) + path


def token_urls(settings: OuraSettings, worked: str = "") -> list[str]:
    """The addresses to try, in order. `worked` can change the order, but adds none."""
    if settings.token_url:
        return [settings.token_url]
    both = [
        _on_host(settings, "https://moi.ouraring.com", _NEWER_TOKEN_PATH),
        _on_host(settings, _API, _LEGACY_TOKEN_PATH),
    ]
    return sorted(both, key=lambda url: url != worked)


def consent_url(
    settings: OuraSettings, client_id: str, redirect_uri: str | None, state: str, verifier: str
) -> str:
    page = settings.authorize_url or _on_host(
        settings, "https://cloud.ouraring.com", "/oauth/authorize"
    )
    digest = hashlib.sha256(verifier.encode()).digest()
    query = {
        "response_type": "code",
        "client_id": client_id,
        **({"redirect_uri": redirect_uri} if redirect_uri else {}),
        "scope": SCOPE,
        "state": state,
        "code_challenge": base64.urlsafe_b64encode(digest).rstrip(b"=").decode(),
        "code_challenge_method": "S256",
    }
    return f"{page}{'&' if '?' in page else '?'}{urlencode(query)}"


async def exchange(url: str, form: Mapping[str, str]) -> Grant:
    """Raises Refused, or UserError where the answer says nothing about the code or token."""
    with trio.move_on_after(EXCHANGE_SECONDS) as limit:
        status, body = await web.request(url, form=form)
    if limit.cancelled_caught:
        raise UserError(
            f"Oura's sign-in service did not answer within {EXCHANGE_SECONDS} seconds.",
            web.CHECK_NETWORK,
        )
    is_web_page = body.lstrip().startswith(b"<")  # A proxy's or a hotel's, not Oura's verdict.
    if status in (400, 401) and not is_web_page:
        raise Refused(status, body)
    if status in _ABSENT:
        raise Refused(status)
    try:
        return msgspec.json.decode(body, type=Grant)
    except (ValueError, RecursionError):
        raise UserError(
            f"Oura's sign-in service sent no tokens (status {status}).", web.CHECK_NETWORK
        ) from None
