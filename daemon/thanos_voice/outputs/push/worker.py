"""The child process that talks to the ntfy server."""

import httpx2
import msgspec
import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.http import bounded_client, is_untrusted, making_client, retry_after_seconds
from thanos_voice.base.worker import Send
from thanos_voice.outputs.push.ntfy import NOT_DELIVERED, Request, Response, host_of

DEADLINE_SECONDS = 15
CONNECT_SECONDS = 8
MAX_BODY_BYTES = 1 << 16
_CHECK = "Check the network, and the server's address."


class _Answer(msgspec.Struct):
    event: str = ""
    success: bool = False


async def handle(request: Request, send: Send[Response]) -> None:
    host = host_of(request.url)
    headers = {"Authorization": f"Bearer {request.token}"} if request.token else {}
    with making_client(host, httpx2.InvalidURL, NOT_DELIVERED):
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        client = bounded_client(MAX_BODY_BYTES, timeout=timeout)
    try:
        with trio.fail_after(DEADLINE_SECONDS):
            async with client:
                response = await client.request(
                    request.method, request.url, json=request.body, headers=headers
                )
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
        if is_untrusted(error):
            fix = "Check this machine's clock. For a certificate of your own, set SSL_CERT_FILE."
            problem = f"The certificate of {host} is not trusted."
            raise UserError(problem, fix, NOT_DELIVERED) from None
        raise UserError(f"Cannot connect to {host}.", _CHECK, NOT_DELIVERED) from None
    except (trio.TooSlowError, httpx2.HTTPError, OSError):
        raise UserError(f"{host} gave no whole answer.", _CHECK) from None
    wait = retry_after_seconds(response.headers.get("Retry-After", ""))
    send(Response(response.status_code, _is_ntfy(response.content), wait))


def _is_ntfy(body: bytes) -> bool:
    try:
        answer = msgspec.json.decode(body, type=_Answer)
    except ValueError:
        return False
    return bool(answer.event or answer.success)
