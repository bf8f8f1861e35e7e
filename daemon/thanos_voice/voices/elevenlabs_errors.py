"""What ElevenLabs' refusals mean. Its own message is never shown, as it may quote the text."""

from collections.abc import Mapping

from thanos_voice.voices.faults import AWHILE_SECONDS, BRIEF_SECONDS, LASTING_SECONDS, Fault

LOGIN = "Run `thanos-voice login elevenlabs`."
PICK = "Pick another voice with `thanos-voice login elevenlabs`."
THEN_RELOAD = "then run `thanos-voice reload`."

# Each is a problem and its fix.
_BAD_KEY = ("ElevenLabs refused the key.", LOGIN)
NOT_ALLOWED = (
    "The ElevenLabs key lacks a permission.",
    f"Allow it Text to Speech and reading Voices, {THEN_RELOAD}",
)
_NOT_IN_PLAN = ("The ElevenLabs plan does not include this voice.", PICK)
_NO_VOICE = ("ElevenLabs does not know this voice.", PICK)

_OF_THE_ACCOUNT = {
    "invalid_api_key": _BAD_KEY,
    "quota_exceeded": ("The ElevenLabs quota is used up.", f"Add credits or wait, {THEN_RELOAD}"),
    "missing_permissions": NOT_ALLOWED,
    "insufficient_permissions": NOT_ALLOWED,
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
    "payment_required": _NOT_IN_PLAN,
    "voice_not_found": _NO_VOICE,
    "model_not_found": ("ElevenLabs does not know this model.", "Correct elevenlabs.model."),
    "unsupported_language": (
        "The ElevenLabs model does not speak this language.",
        "Change elevenlabs.model or voice.language.",
    ),
    "invalid_voice_settings": (
        "ElevenLabs refused the voice settings.",
        "Change elevenlabs.model, or set voice.character = false.",
    ),
}
_BY_STATUS = {401: "invalid_api_key", 402: "payment_required", 404: "voice_not_found"}


def refusal(status: int, body: object, headers: Mapping[str, str]) -> Fault:
    detail = body.get("detail") if isinstance(body, dict) else None
    names = []
    # A reply that is not the service's own, such as a proxy's page, says nothing of the account.
    if isinstance(detail, dict):
        names = [str(detail.get("status")), str(detail.get("code")), _BY_STATUS.get(status, "")]
    for name in names:
        if name in _OF_THE_ACCOUNT:
            return Fault(*_OF_THE_ACCOUNT[name], LASTING_SECONDS, "engine", free=True)
        if name in _OF_THE_VOICE:
            return Fault(*_OF_THE_VOICE[name], LASTING_SECONDS, "voice", free=True)
    if status == 429:
        is_crowded = any("concurrent" in name for name in names)
        return Fault(
            "ElevenLabs is busy.", "", _retry_after(headers), free=True, crowded=is_crowded
        )
    if status >= 500:
        return Fault(f"ElevenLabs failed with status {status}.", free=True)
    problem = f"ElevenLabs refused the request with status {status}."
    return Fault(problem, "Check the [elevenlabs] settings.", AWHILE_SECONDS, "voice", free=True)


def _retry_after(headers: Mapping[str, str]) -> float:
    asked = headers.get("retry-after", "").strip()[:9]
    return min(max(int(asked) if asked.isdecimal() else 0, BRIEF_SECONDS), LASTING_SECONDS)
