"""What each refusal means, and what to do about it. The server's own words are never passed on."""

import errno

from thanos_voice.base import system
from thanos_voice.base.http import causes, retry_after_seconds
from thanos_voice.llm.endpoint import Endpoint, is_nearby
from thanos_voice.llm.errors import UNREACHABLE, WriterError

BAD_KEY_PAUSE_SECONDS = 3600
NO_CREDIT_PAUSE_SECONDS = 900
MAX_PAUSE_SECONDS = 3600
MAX_COMPLAINT_CHARACTERS = 2000

LOG_IN = "Run `thanos-voice login openrouter`."
SET_MODEL = "`thanos-voice config set llm.model NAME`"
SET_ADDRESS = "`thanos-voice config set llm.base_url URL`"
ALLOW_REASONING = (
    "Run `thanos-voice config set llm.reasoning low`, or choose a model that does not reason."
)
CHECK_ADDRESS = f'Correct the address, which usually ends in "/v1": {SET_ADDRESS}.'
CHECK_NETWORK = f"Check the network and the server, or correct the address: {SET_ADDRESS}."
TRY_ANOTHER_MODEL = f"If it goes on, choose another model: {SET_MODEL}."


def failure(status: int, message: str, retry_after: str, endpoint: Endpoint) -> WriterError:
    message = message.lower().encode(errors="replace").decode()  # JSON allows half a character.
    kept = message[:MAX_COMPLAINT_CHARACTERS]
    if status == 401:
        reason = "the key was refused" if endpoint.key else "the server wants a key"
        if endpoint.key_withheld:
            reason += ", and the stored one belongs to another host"
        return WriterError(reason, LOG_IN, BAD_KEY_PAUSE_SECONDS)
    if status == 402 and "in_flight_budget" in message:  # Other requests hold it for a moment.
        status = 429
    if status == 403 and "key limit exceeded" in message:
        fix = "Raise the limit, then run `thanos-voice reload`."
        return WriterError("the key has reached its spending limit", fix, NO_CREDIT_PAUSE_SECONDS)
    if status == 402 or "insufficient_quota" in message:
        fix = "Add credit, then run `thanos-voice reload`."
        return WriterError("the account has no credit", fix, NO_CREDIT_PAUSE_SECONDS)
    if status == 500 and "reasoning_effort" in message:
        status = 400
    if status == 400 and any(word in message for word in ("reasoning", "max_tokens")):
        return WriterError("the model insists on reasoning", ALLOW_REASONING, complaint=kept)
    if status in (400, 422):
        fix = f"Check the model's name: {SET_MODEL}."
        return WriterError(f"the request was not understood ({status})", fix, complaint=kept)
    if status == 404 and any(word in message for word in ("account settings", "-by-account")):
        fix = f"Choose another model: {SET_MODEL}."
        return WriterError("the account's privacy settings rule the model out", fix)
    if status == 404 and "data policy" in message:
        fix = "Choose another model, or run `thanos-voice config set llm.data_collection allow`."
        return WriterError("no provider of the model meets the data policy", fix)
    if status == 404:
        fix = f"Correct one of them: {SET_MODEL} or {SET_ADDRESS}."
        return WriterError("the model or address is unknown (404)", fix, complaint=kept)
    if "unexpected endpoint" in message:  # LM Studio says so with status 200.
        return WriterError("the address is unknown", CHECK_ADDRESS)
    if 300 <= status < 400:
        return WriterError("the server redirects elsewhere", f"Set its new address: {SET_ADDRESS}.")
    reason, fix = {
        403: (
            "the request was blocked",
            f"Check the key's guardrails, or choose another model: {SET_MODEL}.",
        ),
        408: ("the model timed out", TRY_ANOTHER_MODEL),
        429: ("the rate limit is reached", TRY_ANOTHER_MODEL),
        503: ("no provider is available", TRY_ANOTHER_MODEL),
    }.get(status, ("the model failed", TRY_ANOTHER_MODEL))
    pause_seconds = min(retry_after_seconds(retry_after) or 0, MAX_PAUSE_SECONDS)
    return WriterError(f"{reason} ({status})" if status else reason, fix, pause_seconds)


def unreachable(error: BaseException, base_url: str) -> WriterError:
    has_no_route = any(getattr(e, "errno", None) == errno.EHOSTUNREACH for e in causes(error))
    if system.is_macos() and has_no_route and is_nearby(base_url):
        return WriterError(
            "the server is off, or macOS's Local Network privacy keeps it out of reach",
            "Allow access in System Settings > Privacy & Security > Local Network, or use a "
            "tunnel to this machine, as docs/fresh-lines.md shows.",
            code=UNREACHABLE,
        )
    return WriterError("the server cannot be reached", CHECK_NETWORK, code=UNREACHABLE)
