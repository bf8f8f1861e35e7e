"""Asks the server whether a key is good and a model will last, without paying for a call."""

import json
from datetime import date, timedelta
from typing import Any

import httpx2
import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.http import bounded_client, making_client
from thanos_voice.llm.endpoint import host_of, is_local, speaks_openrouter
from thanos_voice.llm.failures import CHECK_ADDRESS, SET_MODEL, unreachable
from thanos_voice.llm.prompt import fallback_models
from thanos_voice.settings.llm import LlmSettings

CHECK_SECONDS = 15
MAX_RESPONSE_BYTES = 4 << 20
WARN_BEFORE_EXPIRY = timedelta(days=365)
KEY_REFUSED = "key_refused"
_NO_ANSWER = (trio.TooSlowError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError)


def check_key(base_url: str, key: str, seconds: float = CHECK_SECONDS) -> float | None:
    """The dollars left on the key, if it has a limit. Raises UserError unless it is accepted."""
    host = host_of(base_url)
    try:
        response = trio.run(_get, base_url, "key", key, seconds)
        if _lacks_route(response):  # Other servers ask for the key before they list models.
            response = trio.run(_get, base_url, "models", key, seconds)
    except _NO_ANSWER as error:
        fix = unreachable(error, base_url).fix
        raise UserError(f"{host} does not answer.", fix) from None
    if response.status_code in (401, 403):
        raise UserError(
            f"{host} refused the key.", "Copy the whole key, or create a new one.", KEY_REFUSED
        )
    if response.status_code == 429 or response.is_server_error:
        raise UserError(
            f"{host} cannot check the key now (HTTP {response.status_code}).",
            "Try again in a minute.",
        )
    match _parsed(response) if response.is_success else None:
        case {"data": {"limit_remaining": int(left) | float(left)}}:
            return left
        case {"data": _}:
            return None
    raise UserError(f"{host} is not an LLM server (HTTP {response.status_code}).", CHECK_ADDRESS)


def model_warning(llm: LlmSettings, key: str) -> UserError | None:
    """If OpenRouter has retired the model, or soon will. None also if it does not tell."""
    if not speaks_openrouter(llm.base_url):
        return None
    try:
        listing = _parsed(trio.run(_get, llm.base_url, "models", key, CHECK_SECONDS))
        expiries = {model["id"]: model.get("expiration_date") for model in listing["data"]}
        # A suffix such as ":nitro" is not listed, and a preset is no model.
        name = llm.model if llm.model in expiries else llm.model.partition(":")[0]
        expiry = date.fromisoformat(expiries[name][:10]) if expiries.get(name) else date.max
    except (*_NO_ANSWER, UserError, KeyError, TypeError):
        return None
    if name not in expiries and "@preset/" not in name:
        problem = f"{host_of(llm.base_url)} does not list {llm.model}."
    elif expiry - date.today() <= WARN_BEFORE_EXPIRY:
        problem = f"{llm.model} {'retires' if expiry >= date.today() else 'retired'} on {expiry}."
    else:
        return None
    if fallbacks := [other for other in fallback_models(llm.model, llm) if other in expiries]:
        problem += f" Without it, {fallbacks[0]} writes the lines."
    default = LlmSettings().model
    if default != name and default in expiries:
        return UserError(problem, f"Run `thanos-voice config set llm.model {default}`.")
    return UserError(problem, f"Choose another: {SET_MODEL}.")


def _lacks_route(response: httpx2.Response) -> bool:
    """Only OpenRouter has /key. LM Studio answers an unknown path with status 200."""
    match _parsed(response):
        case {"data": _}:
            return False
    return response.is_success or response.status_code in (400, 404, 405)


async def _get(base_url: str, path: str, key: str, seconds: float) -> httpx2.Response:
    with making_client(host_of(base_url), httpx2.InvalidURL):
        client = bounded_client(MAX_RESPONSE_BYTES, trust_env=not is_local(base_url))
    client.base_url = httpx2.URL(base_url)
    with trio.fail_after(seconds):
        async with client:
            return await client.get(path, headers={"Authorization": f"Bearer {key}"})


def _parsed(response: httpx2.Response) -> Any:
    try:
        return json.loads(response.content)
    except (ValueError, RecursionError):
        return None
