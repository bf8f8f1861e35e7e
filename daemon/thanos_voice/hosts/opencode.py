"""OpenCode's events as our plugin sends them: `type`, `properties`, and what it knows besides."""

from collections.abc import Mapping

from thanos_voice.events import Answer, Signal, Task
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

# A rate limit is retried for ever and never becomes an error, so a long run of retries is one.
STALLED_FROM_ATTEMPT = 3
STALLED_FROM_WAIT_MS = 30_000

_STATUS_CODES = {401: common.SIGNED_OUT, 403: common.SIGNED_OUT, 429: common.RATE_LIMITED}
_ENDS_A_TURN = (Signal.FINISHED, Signal.ERRORED, Signal.INTERRUPTED)


def _chat_message(properties: Payload) -> Fields:
    prompt = properties["text"].text(MAX_PROMPT_CHARACTERS)
    signal = Signal.RESUMED if properties["synthetic"].is_true() else Signal.PROMPTED
    return {"signal": signal, "prompt": prompt}


def _text_complete(properties: Payload) -> Fields | None:
    reply = properties["text"].text(MAX_REPLY_CHARACTERS)
    return {"signal": Signal.REPLIED, "reply": reply} if reply.strip() else None


def _tool(signal: Signal) -> Reader:
    return lambda properties: {
        "signal": signal,
        "tool": properties["tool"].name(),
        "call": properties["callID"].name(),
        "detail": properties["description"].text(),
    }


def _status(properties: Payload) -> Fields | None:
    status = properties["status"]
    match status["type"].name():
        case "busy":
            return {"signal": Signal.WORKING}
        case "retry" if (
            status["attempt"].number() >= STALLED_FROM_ATTEMPT
            or properties["waitMs"].number() >= STALLED_FROM_WAIT_MS
        ):
            return {"signal": Signal.STALLED, "detail": "The API keeps refusing requests."}
    return None


def _error(properties: Payload) -> Fields:
    error = properties["error"]
    match error["name"].name():
        case "MessageAbortedError":
            return {"signal": Signal.INTERRUPTED}
        case "ContextOverflowError":  # OpenCode compacts and goes on, if it is allowed to.
            return {"signal": Signal.STUMBLED, "detail": "The context is full."}
    status = error["data"]["statusCode"].number()
    detail = next((text for code, text in _STATUS_CODES.items() if code == status), None)
    return {"signal": Signal.ERRORED, "detail": detail or common.API_ERROR}


def _permission_asked(properties: Payload) -> Fields:
    return {
        "signal": Signal.PERMISSION_ASKED,
        "call": properties["id"].name(),
        "tool": properties["permission"].name(),
        "detail": properties["description"].text(),
    }


def _question_asked(properties: Payload) -> Fields:
    question = properties["questions"].first()["question"].text()
    return {"signal": Signal.QUESTION_ASKED, "call": properties["id"].name(), "detail": question}


def _replied(properties: Payload, refused: bool = False) -> Fields:
    refused = refused or properties["reply"].name() == "reject"
    signal = Signal.REFUSED if refused else Signal.ANSWERED
    return {"signal": signal, "call": properties["requestID"].name()}


def _created(properties: Payload) -> Fields | None:
    return None if properties["info"]["parentID"].name() else {"signal": Signal.SESSION_STARTED}


EVENTS: dict[str, Reader] = {
    "session.created": _created,
    "chat.message": _chat_message,
    "session.status": _status,
    "experimental.text.complete": _text_complete,
    "tool.execute.before": _tool(Signal.TOOL_STARTED),
    "tool.execute.after": _tool(Signal.TOOL_ENDED),
    "permission.asked": _permission_asked,
    "permission.replied": _replied,
    "question.asked": _question_asked,
    "question.replied": _replied,
    "question.rejected": lambda properties: _replied(properties, refused=True),
    "session.error": _error,
    "session.idle": just(Signal.FINISHED),
    "session.compacted": just(Signal.COMPACTING),
    "session.deleted": just(Signal.SESSION_ENDED),
    "dispose": just(Signal.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    properties = payload["properties"]
    reader = EVENTS.get(payload["type"].name())
    session = properties["sessionID"].name()
    if not (reader and session and (fields := reader(properties))):
        return None
    # A child session's requests are its parent's; its ending is a subagent's.
    if root := payload["root"].name():
        session, fields["agent"] = root, session
        if fields["signal"] in _ENDS_A_TURN:
            fields["signal"] = Signal.SUBAGENT_FINISHED
    return fields | {
        "session": session,
        "folder": payload["directory"].path(),
        "headless": payload["headless"].is_true(),
        "background": tuple(Task(child.name(), True) for child in payload["busyChildren"].items()),
        "answer": Answer.REPORTED,
        "preferences": preferences(env),
    }
