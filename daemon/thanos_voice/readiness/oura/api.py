"""The `oura` source: daily_readiness in Oura's API v2."""

import atexit
import contextlib
import functools
import os
import re
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

import msgspec
import trio

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.readiness import shapes
from thanos_voice.readiness.days import DAY, Reading
from thanos_voice.readiness.oura import oauth, web
from thanos_voice.readiness.oura.sign_in import SignInStore
from thanos_voice.readiness.sources import SignInLost
from thanos_voice.settings.readiness import OuraSettings
from thanos_voice.settings.schema import Settings

PATH = "/v2/usercollection/daily_readiness"
MAX_PAGES = 50


class _Page(msgspec.Struct):
    data: list[object]
    next_token: str | None = None


class _Unauthorized(Exception):
    pass


@dataclass(frozen=True)
class OuraSource:
    settings: OuraSettings
    seconds: float
    signed_in_at: float | None  # Only compared, so that a new sign-in is a new source.
    plain_token: str = field(repr=False)
    store: SignInStore = field(compare=False)

    async def fetch(self, now: datetime) -> list[Reading]:
        with trio.move_on_after(self.seconds):
            return shapes.from_records(await self._authorized_records(now), "Oura", now)
        raise UserError(f"Oura did not answer within {self.seconds:g} seconds.", web.CHECK_NETWORK)

    async def _authorized_records(self, now: datetime) -> list[object]:
        sign_in = await trio.to_thread.run_sync(self.store.load)
        if sign_in is None or not sign_in.access_token:
            return await self._records_by_plain_token(now.date())
        if not (sign_in.is_expiring(now.timestamp()) and sign_in.refresh_token):
            with contextlib.suppress(_Unauthorized):
                return await self._records(sign_in.access_token, now.date())
        sign_in = await self.store.renew(sign_in, self.settings, now.timestamp())
        try:
            return await self._records(sign_in.access_token, now.date())
        except _Unauthorized:
            raise SignInLost("Oura refuses even a renewed sign-in (401).") from None

    async def _records_by_plain_token(self, today: date) -> list[object]:
        if not self.plain_token:
            raise SignInLost("The stored Oura sign-in is missing or cannot be read.")
        if not re.match(oauth.TOKEN_PATTERN, self.plain_token):
            raise SignInLost("OURA_ACCESS_TOKEN holds characters that no token has.")
        try:
            return await self._records(self.plain_token, today)
        except _Unauthorized:
            raise SignInLost("Oura does not accept OURA_ACCESS_TOKEN (401).") from None

    async def _records(self, token: str, today: date) -> list[object]:
        # Oura does not say whether end_date is included, so ask for a day more.
        query = {"start_date": str(today - DAY), "end_date": str(today + DAY)}
        url = self.settings.base_url.rstrip("/") + PATH
        records: list[object] = []
        for _ in range(MAX_PAGES):
            page = _page(await web.request(url, query=query, bearer=token))
            records += page.data
            if not page.next_token:
                return records
            if page.next_token == query.get("next_token"):
                break
            query["next_token"] = page.next_token
        raise UserError("Oura's pages of results never end.", web.CHECK_NETWORK)


def from_settings(settings: Settings) -> OuraSource | None:
    store = _store_of(paths.state_dir())
    sign_in = store.load()
    token = os.environ.get("OURA_ACCESS_TOKEN", "").strip()
    if not (token or store.exists()):
        return None
    signed_in_at = sign_in.signed_in_at if sign_in else None
    seconds = settings.readiness.timeout_seconds
    return OuraSource(settings.oura, seconds, signed_in_at, token, store)


@functools.cache
def _store_of(_state_folder: Path) -> SignInStore:
    """It outlives a reload, since it may hold unsaved tokens."""
    store = SignInStore()
    atexit.register(store.save_unsaved)
    return store


def _page(response: web.Response) -> _Page:
    is_web_page = response.body.lstrip().startswith(b"<")
    match response.status:
        case 401:
            raise _Unauthorized
        case 403 if not is_web_page:
            raise UserError(
                "Oura refuses access (403): the membership has lapsed or daily data is not shared.",
                "Renew the membership, or allow daily data in `thanos-voice login oura`.",
            )
        case 426:
            raise UserError("Oura wants a newer phone app (426).", "Update the Oura app.")
        case 400 | 422 if not is_web_page:
            raise UserError(
                f"Oura did not understand the request ({response.status}).",
                "Check this machine's date, and upgrade thanos-voice.",
            )
        case 200 if not is_web_page:
            with contextlib.suppress(ValueError, RecursionError):
                return msgspec.json.decode(response.body, type=_Page)
    sent = "a web page" if is_web_page else "something else"
    raise UserError(
        f"In place of Oura's data came {sent} (status {response.status}).",
        "Check whether the network wants you to log in first, and oura.base_url if you set it.",
    )
