"""One bounded HTTP request. No client or connection outlives it."""

import contextlib
import functools
import ssl
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import trio

from thanos_voice import __version__
from thanos_voice.readiness.failures import WILL_RETRY, AskedToWait, SourceError

if TYPE_CHECKING:
    import httpx2

CONNECT_SECONDS = 10
MAX_BODY_BYTES = 1 << 20
DEFAULT_WAIT_SECONDS = 300  # Oura counts requests over five minutes.
MAX_WAIT_SECONDS = 86_400
CHECK_NETWORK = "Check the network connection, and the addresses under [oura] if you set any."


class Answer(NamedTuple):
    status: int
    body: bytes


async def request(
    url: str,
    *,
    query: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    bearer: str = "",
) -> Answer:
    """GET, or POST a form. The caller sets the deadline.

    Raises SourceError for what asking later may mend: no connection, 429 and 5xx.
    Redirects are not followed, so that credentials go only where the settings say.
    """
    client = await trio.to_thread.run_sync(_new_client)
    import httpx2

    host = urlsplit(url).netloc
    body = bytearray()
    try:
        async with (
            client,
            client.stream(
                "GET" if form is None else "POST",
                url,
                params=query,
                data=form,
                headers={"Authorization": f"Bearer {bearer}"} if bearer else {},
            ) as response,
            contextlib.aclosing(response.aiter_bytes()) as blocks,
        ):
            async for block in blocks:
                body += block
                if len(body) > MAX_BODY_BYTES:
                    raise SourceError(f"The answer from {host} is far too long.", CHECK_NETWORK)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, OverflowError, UnicodeError) as error:
        raise _unreachable(host, error) from None
    _check_available(response.status_code, response.headers.get("Retry-After", ""))
    return Answer(response.status_code, bytes(body))


def _new_client() -> "httpx2.AsyncClient":
    # In a thread, because the import and the TLS context take about 0.1 s.
    import httpx2

    try:
        return httpx2.AsyncClient(
            headers={"Accept": "application/json", "User-Agent": f"thanos-voice/{__version__}"},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            verify=_tls_context(),
        )
    except (ImportError, OSError, ValueError, httpx2.InvalidURL):
        raise SourceError(
            "Oura cannot be reached with this proxy or these certificates.",
            "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE in the daemon's environment.",
        ) from None


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """Kept: a closed client waits long for the collector, and each context holds a megabyte."""
    import httpx2

    return httpx2.create_ssl_context()


def _unreachable(host: str, error: BaseException) -> SourceError:
    cause: BaseException | None = error
    for _ in range(8):
        if isinstance(cause, ssl.SSLCertVerificationError):
            _tls_context.cache_clear()  # The user may now install the missing certificate.
            return SourceError(
                f"The certificate of {host} is not trusted.",
                "Check this machine's clock, and whether the network wants you to log in first.",
            )
        cause = cause and (cause.__cause__ or cause.__context__)
    return SourceError(f"The connection to Oura at {host} failed.", CHECK_NETWORK)


def _check_available(status: int, retry_after: str) -> None:
    if status == 429:
        wait = _seconds(retry_after)
        raise AskedToWait(
            "Oura is limiting requests (429).", DEFAULT_WAIT_SECONDS if wait is None else wait
        )
    if status >= 500:
        problem = f"Oura is having trouble ({status})."
        wait = _seconds(retry_after)
        raise SourceError(problem, WILL_RETRY) if wait is None else AskedToWait(problem, wait)


def _seconds(retry_after: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return min(seconds, MAX_WAIT_SECONDS) if seconds >= 0 else None
