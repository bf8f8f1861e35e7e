"""Asks the server whether a key is good, without paying for a call."""

import json
from typing import Any

import httpx2
import trio

from thanos_voice.errors import UserError
from thanos_voice.llm.bounded_body import bound_body
from thanos_voice.llm.endpoint import host_of, is_local
from thanos_voice.llm.failures import CHECK_ADDRESS

CHECK_SECONDS = 15
NOTHING_STORED = "Nothing was stored."


def check_key(base_url: str, key: str, seconds: float = CHECK_SECONDS) -> float | None:
    """The dollars left on the key, if it has a limit. Raises UserError unless it is accepted."""
    host = host_of(base_url)
    try:
        response = trio.run(_ask, base_url, key, seconds)
    except (trio.TooSlowError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError):
        raise UserError(
            f"{host} does not answer. {NOTHING_STORED}", "Check the network and llm.base_url."
        ) from None
    if response.status_code in (401, 403):
        raise UserError(
            f"{host} refused the key. {NOTHING_STORED}", "Copy the whole key, or create a new one."
        )
    if response.status_code == 429 or response.is_server_error:
        raise UserError(
            f"{host} cannot check the key now (HTTP {response.status_code}). {NOTHING_STORED}",
            "Try again in a minute.",
        )
    match _parsed(response) if response.is_success else None:
        case {"data": {"limit_remaining": int(left) | float(left)}}:
            return left
        case {"data": _}:
            return None
    raise UserError(
        f"{host} is not an LLM server (HTTP {response.status_code}). {NOTHING_STORED}",
        CHECK_ADDRESS,
    )


async def _ask(base_url: str, key: str, seconds: float) -> httpx2.Response:
    with trio.fail_after(seconds):
        async with httpx2.AsyncClient(
            base_url=base_url,
            headers={"Authorization": f"Bearer {key}", "Accept-Encoding": "identity"},
            trust_env=not is_local(base_url),
            timeout=None,
            event_hooks={"response": [bound_body]},
        ) as client:
            response = await client.get("key")
            # Only OpenRouter has /key. Other servers ask for the key before they list models.
            return await client.get("models") if response.status_code == 404 else response


def _parsed(response: httpx2.Response) -> Any:
    try:
        return json.loads(response.content)
    except (ValueError, RecursionError):
        return None
