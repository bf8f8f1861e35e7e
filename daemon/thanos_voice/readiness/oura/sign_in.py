"""The stored Oura sign-in, and its renewal.

A refresh token works once. So it is spent only under a lock that all our processes share, only
after the disk has just taken a write, and with cancellation and signals held off until its
successor is saved.
"""

import contextlib
import os
import signal
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

import msgspec
import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import PARTIAL_SUFFIX, Secret, StateFile, cannot, locked
from thanos_voice.readiness.oura import oauth
from thanos_voice.readiness.sources import WILL_RETRY, SignInLost
from thanos_voice.settings.readiness import OuraSettings

RENEW_EARLY_SECONDS = 60
MAX_LIFETIME_SECONDS = 10**9
LOCK_WAIT_SECONDS = 2 * oauth.EXCHANGE_SECONDS + 5
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class SignIn(Secret, frozen=True, kw_only=True):
    client_id: str
    client_secret: str
    access_token: Annotated[str, msgspec.Meta(pattern=oauth.TOKEN_PATTERN)] = ""
    refresh_token: str = ""
    expires_at: float | None = None  # Unix time.
    token_url: str = ""  # The one that worked last.
    signed_in_at: float = 0  # Unix time. It tells a new sign-in from a renewed one.

    def with_grant(self, grant: oauth.Grant, token_url: str, now: float) -> "SignIn":
        try:
            lifetime = float(str(grant.expires_in))
        except ValueError:
            lifetime = -1  # Unknown: the first 401 will tell.
        return msgspec.structs.replace(
            self,
            access_token=grant.access_token,
            refresh_token=grant.refresh_token or self.refresh_token,
            expires_at=now + lifetime if 0 <= lifetime < MAX_LIFETIME_SECONDS else None,
            token_url=token_url,
        )

    def is_expiring(self, now: float) -> bool:
        return self.expires_at is not None and now > self.expires_at - RENEW_EARLY_SECONDS


class SignInStore:
    def __init__(self) -> None:
        self._file = StateFile("oura", SignIn)
        # A spent sign-in and its successor, if the disk filled up during the exchange.
        self._unsaved: tuple[SignIn, SignIn] | None = None

    def load(self) -> SignIn | None:
        return self._file.load()

    def exists(self) -> bool:
        """Whether the user has signed in, even if the file has since become unusable."""
        return os.path.lexists(self._file.path) or bool(self._beside("oura.json.*"))

    async def replace(self, sign_in: SignIn, now: float) -> None:
        async with self._locked():
            await self._save(msgspec.structs.replace(sign_in, signed_in_at=now))
            for damaged in self._beside("oura.json.damaged"):
                with contextlib.suppress(OSError):
                    damaged.unlink()

    async def remove(self) -> None:
        """Delete the sign-in, and every copy that a crash or damage left."""
        async with self._locked():
            for path in self._beside("oura.json*") + self._beside(f".oura.json.*{PARTIAL_SUFFIX}"):
                with cannot(f"delete {path}", "Delete it by hand."):
                    path.unlink()

    async def renew(self, stale: SignIn, settings: OuraSettings, now: float) -> SignIn:
        """Return a saved successor of `stale`, ours or another process's. Raises UserError."""
        async with self._locked():
            stored = await trio.to_thread.run_sync(self.load)
            if stored is None:
                raise SignInLost("The Oura sign-in was removed.")
            if self._unsaved and self._unsaved[0] == stored:
                stored = self._unsaved[1]
                await self._save(stored)
            self._unsaved = None
            if stored != stale and not stored.is_expiring(now):
                return stored
            if not stored.refresh_token:
                raise SignInLost("The Oura sign-in has expired.")
            await self._save(stored)
            return await self._spend(stored, settings, now)

    async def _spend(self, stored: SignIn, settings: OuraSettings, now: float) -> SignIn:
        secret_in_settings = settings.client_id == stored.client_id and settings.client_secret
        form = {
            "grant_type": "refresh_token",
            "refresh_token": stored.refresh_token,
            "client_id": stored.client_id,
            "client_secret": secret_in_settings or stored.client_secret,
        }
        spent, refusals = False, []
        for url in oauth.token_urls(settings, stored.token_url):
            await trio.lowlevel.checkpoint()
            # A signal that nobody takes from the receiver is delivered again when that closes.
            with trio.CancelScope(shield=True), trio.open_signal_receiver(*_ENDING_SIGNALS):
                try:
                    renewed = stored.with_grant(await oauth.exchange(url, form), url, now)
                except oauth.Refused as refusal:
                    spent = spent or (refusal.spent and url == stored.token_url)
                    refusals.append(refusal)
                    continue
                except UserError:
                    if spent:
                        break
                    raise
                self._unsaved = (stored, renewed)
                await self._save(renewed)
                self._unsaved = None
                return renewed
        if outage := oauth.outage_among(refusals):
            raise outage
        raise SignInLost("Oura no longer accepts the stored sign-in.")

    def save_unsaved(self) -> None:
        """The last chance for tokens that the disk refused."""
        if self._unsaved:
            with contextlib.suppress(UserError), locked("oura"):
                if self.load() == self._unsaved[0]:
                    self._file.save(self._unsaved[1])

    async def _save(self, sign_in: SignIn) -> None:
        await trio.to_thread.run_sync(self._file.save, sign_in)

    def _beside(self, pattern: str) -> list[Path]:
        try:
            return list(self._file.path.parent.glob(pattern))
        except OSError:
            return []

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        lock = locked("oura", LOCK_WAIT_SECONDS, trio.from_thread.check_cancelled)
        with contextlib.ExitStack() as held:
            try:
                await trio.to_thread.run_sync(held.enter_context, lock)
            except UserError as error:
                if error.code != "locked":
                    raise
                problem = "Another thanos-voice process is renewing the Oura sign-in."
                raise UserError(problem, WILL_RETRY) from None
            yield
