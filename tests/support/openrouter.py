"""A stand-in for OpenRouter, which fails in the ways that the real one does."""

import json
import re

from support.stand_in import StandIn
from thanos_voice.settings.llm import LlmSettings

KEY = "sk-or-v1-" + "0123456789abcdef" * 4
LINE = "The login bug is vanquished and the tests pass."


def error(code, message, **metadata):
    return {"error": {"code": code, "message": message, "metadata": metadata}}


def completion(content, finish_reason="stop", **extra):
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message, **extra}
    return {"id": "gen-1", "object": "chat.completion", "model": "stand-in", "choices": [choice]}


# Name → status and body.
REPLIES = {
    "bad_request": (400, error(400, "nonsense/model is not a valid model ID")),
    "must_reason": (400, error(400, "Reasoning is mandatory and cannot be disabled.")),
    "bad_key": (401, error(401, "User not found.")),
    "no_credit": (402, error(402, "Insufficient credits.")),
    "credit_in_use": (402, error(402, "Try again soon.", reason="in_flight_budget_exhausted")),
    "key_limit": (403, error(403, "Key limit exceeded (daily limit).")),
    "account_policy": (404, error(404, "None for your data policy: ZDR (account settings)")),
    "moderated": (403, error(403, "Your input was flagged.")),
    "data_policy": (404, error(404, "No endpoints found matching your data policy.")),
    "timeout": (408, error(408, "Your request timed out.")),
    "rate_limit": (429, error(429, "Rate limit exceeded.")),
    "model_down": (502, error(502, "Provider returned error")),
    "no_provider": (503, error(503, "No available provider.")),
    "error_in_200": (200, error(502, "Provider returned error")),
    "partial": (200, completion("The login bug is", "error", error=error(502, "Lost")["error"])),
    "no_choices": (200, {"id": "gen-1", "choices": []}),
    "no_content": (200, completion(None)),
    "only_reasoning": (200, completion(None, "length")),
    "blank": (200, b""),
}
FAILURES = [*REPLIES, "html", "cut", "dropped", "endless", "redirect", "trickle", "hang"]


def mock_translation(line):
    """Not English, and still easy to recognise: "Rest now." becomes "Resto nowo."."""
    return re.sub(r"(?<![{\w])[A-Za-z']+", r"\g<0>o", line)


class OpenRouter(StandIn):
    """Point `llm.base_url` at `.base_url`. Set `.failure` to one of FAILURES, or to None."""

    def __init__(self, line=LINE, key=None):
        self.line = line
        self.key = key  # If set, every other key is refused.
        self.failure = None
        self.finish_reason = "stop"
        self.retry_after = None
        self.delay_seconds = 0
        self.limit_remaining = None
        self.has_key_route = True
        self.is_lm_studio = False
        self.objection = None  # Given a request's body, returns the message of a refusal, if any.
        self.objection_status = 400
        # Id → expiration date.
        self.models = dict.fromkeys((LlmSettings().model, *LlmSettings().fallback_models))
        self.translate = mock_translation  # If None, translations are answered with `.line`.

    @property
    def base_url(self):
        return f"{self.url}/api/v1"

    @property
    def chats(self):
        """The bodies of the completion requests so far."""
        return [r.json for r in self.requests if r.path.endswith("/chat/completions")]

    def answer(self, request, exchange):
        self.closing.wait(self.delay_seconds)
        route = request.path.partition("/v1")[2]
        if self.failure:
            self._fail(self.failure, exchange)
        elif self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            self._fail("bad_key", exchange)
        elif route == "/key" and self.has_key_route:
            exchange.reply({"data": {"label": "test", "limit_remaining": self.limit_remaining}})
        elif route == "/models":
            listed = [{"id": name, "expiration_date": end} for name, end in self.models.items()]
            exchange.reply({"data": listed})
        elif route == "/chat/completions":
            if complaint := self.objection and self.objection(request.json):
                exchange.reply(error(self.objection_status, complaint), self.objection_status)
            else:
                exchange.reply(completion(self._content(request.json), self.finish_reason))
        elif self.is_lm_studio:
            exchange.reply({"error": f"Unexpected endpoint or method. (GET {request.path})"})
        else:
            exchange.reply(error(404, "Not Found"), 404)

    def _content(self, body):
        rules, material = (body["messages"][n]["content"] for n in (0, -1))
        if self.translate and rules.startswith("Translate"):
            return json.dumps({k: self.translate(v) for k, v in json.loads(material).items()})
        return self.line

    def _fail(self, failure, exchange):
        match failure:
            case "html":
                exchange.reply(b"<html>Sign in to this network</html>", content_type="text/html")
            case "cut":
                exchange.stream([b'{"choices": [{"mess'], "application/json", cut=True)
            case "dropped":
                exchange.close_connection = True
            case "endless":
                exchange.stream(self._padding(b" " * 65536, 0), "application/json")
            case "trickle":
                exchange.stream(self._padding(b"\n", 0.05), "application/json")
            case "redirect":
                exchange.reply(b"", 307, headers={"Location": f"{self.url}/elsewhere"})
            case "hang":
                exchange.hang()
            case _:
                status, body = REPLIES[failure]
                headers = {"Retry-After": self.retry_after} if self.retry_after else {}
                exchange.reply(body, status, headers=headers)

    def _padding(self, chunk, pause_seconds):
        while not self.closing.wait(pause_seconds):
            yield chunk
