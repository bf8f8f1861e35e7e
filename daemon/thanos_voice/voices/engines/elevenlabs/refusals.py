"""What ElevenLabs' refusals mean. Its own message is never shown, as it may quote the text."""

from collections.abc import Mapping

from thanos_voice.base.http import retry_after_seconds
from thanos_voice.voices.faults import AWHILE_SECONDS, BRIEF_SECONDS, LASTING_SECONDS, EngineError

LOGIN = "Run `thanos-voice login elevenlabs`."
PICK = "Pick another voice with `thanos-voice login elevenlabs`."
SET_MODEL = "`thanos-voice config set elevenlabs.model NAME`"
THEN_RELOAD = "then run `thanos-voice reload`."
NOT_ALLOWED, CROWDED = "not_allowed", "crowded"  # Codes. A crowded plan allows fewer at once.

# Each is a problem and its fix.
_BAD_KEY = ("ElevenLabs refused the key.", LOGIN)
_NOT_ALLOWED = (
    "The ElevenLabs key lacks a permission.",
    f"Allow it Text to Speech and reading Voices, {THEN_RELOAD}",
)
_NOT_IN_PLAN = ("The ElevenLabs plan does not include this voice.", PICK)
_NO_VOICE = ("ElevenLabs does not know this voice.", PICK)
_NO_CREDITS = ("The ElevenLabs quota is used up.", f"Add credits or wait, {THEN_RELOAD}")
_NEEDS_PLAN = (
    "The ElevenLabs plan does not include this voice or model.",
    "Change the plan, or pick another voice with `thanos-voice login elevenlabs`.",
)

_OF_THE_ACCOUNT = {
    "invalid_api_key": _BAD_KEY,
    "missing_api_key": _BAD_KEY,
    "quota_exceeded": _NO_CREDITS,
    "insufficient_credits": _NO_CREDITS,
    "payment_issue": ("ElevenLabs has an unpaid invoice.", f"Pay it, {THEN_RELOAD}"),
    "missing_permissions": _NOT_ALLOWED,
    "insufficient_permissions": _NOT_ALLOWED,
    "detected_unusual_activity": (
        "ElevenLabs has blocked this free account for unusual activity.",
        f"Leave any VPN or take a paid plan, {THEN_RELOAD}",
    ),
    "output_format_not_allowed": (
        "The ElevenLabs plan does not allow PCM audio.",
        f"Change the plan, {THEN_RELOAD}",
    ),
}
_OF_THE_VOICE = {
    "paid_plan_required": _NOT_IN_PLAN,
    "free_users_not_allowed": _NOT_IN_PLAN,
    "payment_required": (
        "ElevenLabs asks for payment: the plan lacks this voice, or the credits are used up.",
        "Add credits, or pick another voice with `thanos-voice login elevenlabs`.",
    ),
    "subscription_required": _NEEDS_PLAN,
    "feature_not_available": _NEEDS_PLAN,
    "voice_not_found": _NO_VOICE,
    "invalid_voice_id": _NO_VOICE,
    "voice_access_denied": ("This ElevenLabs account may not use this voice.", PICK),
    "model_not_found": ("ElevenLabs does not know this model.", f"Correct it: {SET_MODEL}."),
    "model_access_denied": (
        "This ElevenLabs account may not use this model.",
        f"Choose another: {SET_MODEL}.",
    ),
    "unsupported_language": (
        "The ElevenLabs model does not speak this language.",
        f"Change voice.language, or the model: {SET_MODEL}.",
    ),
    "invalid_voice_settings": (
        "ElevenLabs refused the voice settings.",
        "Change the model, or run `thanos-voice config set voice.character false`.",
    ),
}
_BY_STATUS = {401: "invalid_api_key", 402: "payment_required", 404: "voice_not_found"}
_VAGUE_NAMES = {"unauthorized", "not_found"}


def refusal(status: int, body: object, headers: Mapping[str, str]) -> EngineError:
    detail = body.get("detail") if isinstance(body, dict) else None
    names = []
    # A reply that is not the service's own, such as a proxy's page, says nothing of the account.
    if isinstance(detail, dict):
        names = [str(detail[field]) for field in ("code", "status") if detail.get(field)]
        # 401 has many causes, so an unknown one is not taken for a bad key.
        if status == 402 or _VAGUE_NAMES.issuperset(names):
            names.append(_BY_STATUS.get(status, ""))
    for name in names:
        if name in _OF_THE_ACCOUNT:
            code = NOT_ALLOWED if _OF_THE_ACCOUNT[name] is _NOT_ALLOWED else ""
            return EngineError(*_OF_THE_ACCOUNT[name], LASTING_SECONDS, code=code, free=True)
        if name in _OF_THE_VOICE:
            return EngineError(*_OF_THE_VOICE[name], LASTING_SECONDS, "voice", free=True)
    asked = retry_after_seconds(headers.get("retry-after", "")) or 0
    wait = min(max(asked, BRIEF_SECONDS), LASTING_SECONDS)
    if status == 429:
        code = CROWDED if any("concurrent" in name for name in names) else ""
        return EngineError("ElevenLabs is busy.", "", wait, code=code, free=True)
    if status >= 500:
        return EngineError(f"ElevenLabs failed with status {status}.", "", wait, free=True)
    problem = f"ElevenLabs refused the request with status {status}."
    fix = "Check the account, and the [elevenlabs] settings."
    return EngineError(problem, fix, AWHILE_SECONDS, "voice", free=True)
