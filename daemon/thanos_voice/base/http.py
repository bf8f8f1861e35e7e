"""Reading HTTP responses within a bound, and what a failed request tells."""

import contextlib
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from datetime import UTC
from typing import TYPE_CHECKING, Any

from thanos_voice import __version__
from thanos_voice.base.errors import UserError

if TYPE_CHECKING:
    import httpx2

MAX_RETRY_AFTER_SECONDS = 86_400
MAX_CAUSES = 32


class TooLong(OSError):
    """A server sent more than we are willing to hold."""


async def limited(blocks: AsyncIterable[bytes], max_bytes: float) -> AsyncIterator[bytes]:
    size = 0
    async for block in blocks:
        size += len(block)
        if size > max_bytes:
            raise TooLong
        yield block


def bounded_client(max_bytes: int, **options: Any) -> "httpx2.AsyncClient":
    """A client that follows no redirect, and raises TooLong for a body over `max_bytes`.

    The first call imports httpx2, which takes about 0.1 s. The caller sets the deadline.
    """
    import httpx2

    class Body(httpx2.AsyncByteStream):
        def __init__(self, stream: httpx2.AsyncByteStream) -> None:
            self._stream = stream

        def __aiter__(self) -> AsyncIterator[bytes]:
            return limited(self._stream, max_bytes)

        async def aclose(self) -> None:
            await self._stream.aclose()

    async def bound(response: httpx2.Response) -> None:
        # Nothing is unpacked, because the result could be of any size.
        response.headers.pop("Content-Encoding", None)
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = Body(response.stream)

    options.setdefault("timeout", None)
    client = httpx2.AsyncClient(**options)
    client.headers["Accept"] = "application/json"
    client.headers["Accept-Encoding"] = "identity"
    client.headers["User-Agent"] = f"thanos-voice/{__version__}"
    client.event_hooks["response"].append(bound)
    return client


@contextlib.contextmanager
def making_client(service: str, invalid_url: type[Exception], code: str = "") -> Iterator[None]:
    """A client reads the proxy and the certificates from the environment as it is made."""
    try:
        yield
    except (ImportError, OSError, ValueError, invalid_url):
        raise UserError(
            f"{service} cannot be reached with this proxy or these certificates.",
            "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE, in this shell and for the daemon.",
            code,
        ) from None


def retry_after_seconds(header: str) -> float | None:
    """The wait that `Retry-After` asks for, as seconds or as a date. None if it asks for none."""
    from email.utils import parsedate_to_datetime

    try:
        seconds = float(header)
    except ValueError:
        try:
            date = parsedate_to_datetime(header)
            # HTTP's dates are in UTC, also in the form that names no zone.
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return min(seconds, MAX_RETRY_AFTER_SECONDS) if seconds >= 0 else None


def is_untrusted(error: BaseException) -> bool:
    import ssl

    return any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes(error))


def causes(error: BaseException) -> list[BaseException]:
    """`error` and those that led to it. Libraries wrap the system's error several times."""
    found = [error]
    for each in found:
        if len(found) >= MAX_CAUSES:
            break
        if isinstance(each, BaseExceptionGroup):
            found += each.exceptions
        elif cause := each.__cause__ or each.__context__:
            found.append(cause)
    return found
