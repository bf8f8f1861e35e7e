"""Servers differ in the parameters that they take. A request is sent again without a refused one.

The messages and the data policy are never changed.
"""

from typing import Any

from thanos_voice.base.bounded import remember
from thanos_voice.llm.prompt import REASONING_TOKENS
from thanos_voice.words.patterns import deferred

MAX_MODELS = 32  # Sessions can name any number.
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")

_NAMES_REASONING = deferred(r"reasoning|\bthink")
_OFFERS_LOW_EFFORT = deferred(r"\blow\b|mandatory")
_TOO_LONG = deferred(r"too (?:large|long)|context (?:length|window|size)")
_UNKNOWN_MODEL = deferred(
    r"(~?[\w/.:-]+) is not a valid model|no endpoints found for (~?[\w/.:-]*\w)"
)


class Refusals:
    """What one server has refused so far, by the model that was asked for."""

    def __init__(self) -> None:
        self._refused: dict[str, set[str]] = {}
        self.has_answered = False

    def adapt(self, body: dict[str, Any]) -> dict[str, Any]:
        """`body` without what was refused. The limit on tokens takes its other name."""
        refused = self._refused.get(body["model"], set())
        adapted = {name: value for name, value in body.items() if name not in TOKEN_LIMITS}
        limit_name = next(name for name in TOKEN_LIMITS if name in body)
        limit = body[limit_name]
        if "temperature" in refused:
            adapted.pop("temperature", None)
        if "reasoning" in refused:
            adapted.pop("reasoning", None)
            adapted.pop("reasoning_effort", None)
        elif "effort" in refused and "reasoning" in body:
            adapted["reasoning"] = {"effort": "low"}
        elif "effort" in refused:
            adapted["reasoning_effort"] = "low"
        if refused & {"reasoning", "effort"} and limit_name == "max_tokens":
            limit += REASONING_TOKENS  # The model may now think, which counts against the limit.
        adapted[next(name for name in (limit_name, *TOKEN_LIMITS) if name not in refused)] = limit
        adapted["model"], *fallbacks = (m for m in _models(body) if f"model {m}" not in refused)
        adapted.pop("models", None)
        return adapted | ({"models": fallbacks} if fallbacks else {})

    def learn(self, body: dict[str, Any], sent: dict[str, Any], complaint: str) -> bool:
        """Whether `body` now adapts to something other than `sent`, and is worth another try."""
        refused = self._refused.get(body["model"], set())
        remember(self._refused, body["model"], refused, MAX_MODELS)
        # Another call may have met the same refusal meanwhile.
        name = None
        if self.adapt(body) == sent:
            name = _named(sent, complaint.lower()) or self._suspect(sent, complaint.lower())
        # No request goes without a limit on tokens, since nothing else bounds its cost.
        if name and not {name, *refused}.issuperset(TOKEN_LIMITS):
            refused.add(name)
        return self.adapt(body) != sent

    def _suspect(self, sent: dict[str, Any], complaint: str) -> str | None:
        """A strict server may not say what it objects to, and this is the least known parameter."""
        is_vague = not (self.has_answered or _TOO_LONG.search(complaint) or "model" in complaint)
        return "reasoning" if is_vague and sent.get("reasoning_effort") == "none" else None


def _named(sent: dict[str, Any], complaint: str) -> str | None:
    if unknown := _UNKNOWN_MODEL.search(complaint):
        named = (m for m in _models(sent) if m.lower() in unknown.groups())
        return next((f"model {m}" for m in named), None) if "models" in sent else None
    if _TOO_LONG.search(complaint):  # It names the limit on tokens, and objects to its value.
        return None
    for name in (*TOKEN_LIMITS, "temperature"):
        if name in sent and name in complaint:
            return name
    effort = sent.get("reasoning_effort") or sent.get("reasoning", {}).get("effort")
    if effort and _NAMES_REASONING.search(complaint):
        # A model's own default is slower than "low".
        return "effort" if effort != "low" and _OFFERS_LOW_EFFORT.search(complaint) else "reasoning"
    return None


def _models(body: dict[str, Any]) -> list[str]:
    return [body["model"], *body.get("models", ())]
