"""The stored Oura sign-in, and its renewal.

A refresh token works once. So it is spent only under a lock that all our processes share, only
after the disk has just taken a write, and with cancellation held off until its successor is saved.
"""

import contextlib
import fcntl
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

import msgspec
import trio

from thanos_voice.errors import UserError
from thanos_voice.readiness import oauth
from thanos_voice.readiness.failures import WILL_RETRY, SignInLost, SourceError
from thanos_voice.settings.readiness import OuraSettings
from thanos_voice.storage import PARTIAL_SUFFIX, StateFile

RENEW_EARLY_SECONDS = 60
MAX_LIFETIME_SECONDS = 10**9
LOCK_WAIT_SECONDS = 2 * oauth.EXCHANGE_SECONDS + 5
LOCK_RETRY_SECONDS = 0.05


class SignIn(msgspec.Struct, frozen=True, kw_only=True):
    client_id: str
    client_secret: str
    access_token: Annotated[str, msgspec.Meta(pattern=oauth.TOKEN_PATTERN)] = ""
    refresh_token: str = ""
    expires_at: float | None = None  # Unix time.
    token_url: str = ""  # The one that worked last.
    signed_in_at: float = 0  # Unix time. It tells a new sign-in from a renewed one.

    def __repr__(self) -> str:
        return "SignIn(…)"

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


class SignInKeeper:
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
                try:
                    path.unlink()
                except OSError as error:
                    raise UserError(
                        f"Cannot delete {path}: {error.strerror}.", "Delete it by hand."
                    ) from None

    async def renew(self, stale: SignIn, settings: OuraSettings, now: float) -> SignIn:
        """Return a saved successor of `stale`, ours or another process's. Raises SourceError."""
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
        spent = False
        for url in oauth.token_urls(settings, stored.token_url):
            await trio.lowlevel.checkpoint()
            with trio.CancelScope(shield=True):
                try:
                    renewed = stored.with_grant(await oauth.exchange(url, form), url, now)
                except oauth.Refused as refusal:
                    spent = spent or (refusal.spent and url == stored.token_url)
                    continue
                except SourceError:
                    if spent:
                        break
                    raise
                self._unsaved = (stored, renewed)
                await self._save(renewed)
                self._unsaved = None
                return renewed
        raise SignInLost("Oura no longer accepts the stored sign-in.")

    async def _save(self, sign_in: SignIn) -> None:
        try:
            await trio.to_thread.run_sync(self._file.save, sign_in)
        except UserError as error:
            raise SourceError(error.problem, error.fix) from None

    def _beside(self, pattern: str) -> list[Path]:
        try:
            return list(self._file.path.parent.glob(pattern))
        except OSError:
            return []

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        path = self._file.path.with_name("oura.lock")
        with contextlib.ExitStack() as held:
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
                held.callback(os.close, descriptor)
                await _wait_for_lock(descriptor)
            except OSError as error:
                raise SourceError(
                    f"Cannot write in {path.parent}: {error.strerror}.",
                    "Free some space, or make the folder writable.",
                ) from None
            yield


async def _wait_for_lock(descriptor: int) -> None:
    with trio.move_on_after(LOCK_WAIT_SECONDS):
        while True:
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                await trio.sleep(LOCK_RETRY_SECONDS)
    raise SourceError("Another thanos-voice process is renewing the Oura sign-in.", WILL_RETRY)
