"""One bounded HTTP request. No client or connection outlives it."""

import functools
import ssl
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.http import (
    TooLong,
    bounded_client,
    is_untrusted,
    making_client,
    retry_after_seconds,
)
from thanos_voice.base.libraries import loading
from thanos_voice.readiness.sources import WILL_RETRY, AskedToWait

if TYPE_CHECKING:
    import httpx2

CONNECT_SECONDS = 10
MAX_BODY_BYTES = 1 << 20
DEFAULT_WAIT_SECONDS = 300  # Oura counts requests over five minutes.
CHECK_NETWORK = "Check the network connection, and the addresses under [oura] if you set any."


class Response(NamedTuple):
    status: int
    body: bytes


async def request(
    url: str,
    *,
    query: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    bearer: str = "",
) -> Response:
    """GET, or POST a form. The caller sets the deadline.

    Raises UserError for what asking later may mend: no connection, 429 and 5xx.
    Redirects are not followed, so that credentials go only where the settings say.
    """
    client = await trio.to_thread.run_sync(_new_client)
    import httpx2

    host = urlsplit(url).netloc
    try:
        async with client:
            response = await client.request(
                "GET" if form is None else "POST",
                url,
                params=query,
                data=form,
                headers={"Authorization": f"Bearer {bearer}"} if bearer else {},
            )
    except TooLong:
        raise UserError(f"The answer from {host} is far too long.", CHECK_NETWORK) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, OverflowError, UnicodeError) as error:
        raise _unreachable(host, error) from None
    _check_available(response.status_code, response.headers.get("Retry-After", ""))
    return Response(response.status_code, response.content)


def _new_client() -> "httpx2.AsyncClient":
    # In a thread, because the import and the TLS context take about 0.1 s.
    with loading("httpx2"):
        import httpx2

    with making_client("Oura", httpx2.InvalidURL):
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        return bounded_client(MAX_BODY_BYTES, timeout=timeout, verify=_tls_context())


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """Kept: a closed client waits long for the collector, and each context holds a megabyte."""
    import httpx2

    return httpx2.create_ssl_context()


def _unreachable(host: str, error: BaseException) -> UserError:
    if is_untrusted(error):
        _tls_context.cache_clear()  # The user may now install the missing certificate.
        return UserError(
            f"The certificate of {host} is not trusted.",
            "Check this machine's clock, and whether the network wants you to log in first.",
        )
    return UserError(f"The connection to Oura at {host} failed.", CHECK_NETWORK)


def _check_available(status: int, retry_after: str) -> None:
    wait = retry_after_seconds(retry_after)
    if status == 429:
        raise AskedToWait(
            "Oura is limiting requests (429).", DEFAULT_WAIT_SECONDS if wait is None else wait
        )
    if status >= 500:
        problem = f"Oura is having trouble ({status})."
        raise UserError(problem, WILL_RETRY) if wait is None else AskedToWait(problem, wait)
