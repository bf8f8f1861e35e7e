"""What each refusal means, and what to do about it. The server's own words are never passed on."""

from thanos_voice.llm.endpoint import Endpoint
from thanos_voice.llm.errors import WriterError

BAD_KEY_PAUSE_SECONDS = 3600
NO_CREDIT_PAUSE_SECONDS = 900
MAX_RETRY_AFTER_SECONDS = 3600

LOG_IN = "Run `thanos-voice login openrouter`."
ALLOW_REASONING = 'Set llm.reasoning to "minimal", or choose a model that does not reason.'
CHECK_ADDRESS = 'Check llm.base_url; it usually ends in "/v1".'
TRY_ANOTHER_MODEL = "If it goes on, choose another llm.model."


def failure(status: int, message: str, retry_after: str, endpoint: Endpoint) -> WriterError:
    message = message.lower()
    if status == 401:
        reason = "the key was refused" if endpoint.key else "the server wants a key"
        if endpoint.key_withheld:
            reason += ", and the stored one belongs to another host"
        return WriterError(reason, LOG_IN, BAD_KEY_PAUSE_SECONDS)
    if status == 402 or "insufficient_quota" in message:
        fix = "Add credit, then run `thanos-voice reload`."
        return WriterError("the account has no credit", fix, NO_CREDIT_PAUSE_SECONDS)
    if status == 400 and any(word in message for word in ("reasoning", "max_tokens")):
        return WriterError("the model insists on reasoning", ALLOW_REASONING)
    if status == 404 and "data policy" in message:
        fix = 'Choose another llm.model, or set llm.data_collection to "allow".'
        return WriterError("no provider of the model meets the data policy", fix)
    if 300 <= status < 400:
        return WriterError("the server redirects elsewhere", "Put its new address in llm.base_url.")
    reason, fix = {
        400: ("the request was not understood", "Check llm.model."),
        403: (
            "the request was blocked",
            "Check the key's guardrails, or choose another llm.model.",
        ),
        404: ("the model or address is unknown", "Check llm.model and llm.base_url."),
        408: ("the model timed out", TRY_ANOTHER_MODEL),
        429: ("the rate limit is reached", TRY_ANOTHER_MODEL),
        503: ("no provider is available", TRY_ANOTHER_MODEL),
    }.get(status, ("the model failed", TRY_ANOTHER_MODEL))
    return WriterError(f"{reason} ({status})" if status else reason, fix, _seconds(retry_after))


def _seconds(retry_after: str) -> float:
    try:
        return min(MAX_RETRY_AFTER_SECONDS, max(0, float(retry_after)))
    except ValueError:
        return 0
