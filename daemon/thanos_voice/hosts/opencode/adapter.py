"""OpenCode's events as our plugin sends them: `type`, `properties`, and what it knows besides.

The plugin gives OpenCode 2's events the names and shapes of OpenCode 1's.
"""

from collections.abc import Mapping

from thanos_voice.events import Answer, EventType, Task
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

# A rate limit is retried for ever and never becomes an error, so a long run of retries is one.
STALLED_FROM_ATTEMPT = 3
STALLED_FROM_WAIT_MS = 30_000

_STATUS_CODES = {401: common.SIGNED_OUT, 403: common.SIGNED_OUT, 429: common.RATE_LIMITED}
_ENDS_A_TURN = (EventType.FINISHED, EventType.ERRORED, EventType.INTERRUPTED)


def _chat_message(properties: Payload) -> Fields:
    prompt = properties["text"].text(MAX_PROMPT_CHARACTERS)
    event_type = EventType.RESUMED if properties["synthetic"].is_true() else EventType.PROMPTED
    return {"type": event_type, "prompt": prompt}


def _text_complete(properties: Payload) -> Fields | None:
    reply = properties["text"].text(MAX_REPLY_CHARACTERS)
    return {"type": EventType.REPLIED, "reply": reply} if reply.strip() else None


def _tool(event_type: EventType) -> Reader:
    return lambda properties: {
        "type": event_type,
        "tool": properties["tool"].name(),
        "call": properties["callID"].name(),
        "detail": properties["description"].text(),
    }


def _status(properties: Payload) -> Fields | None:
    status = properties["status"]
    match status["type"].name():
        case "busy":
            return {"type": EventType.WORKING}
        case "retry" if (
            status["attempt"].number() >= STALLED_FROM_ATTEMPT
            or properties["waitMs"].number() >= STALLED_FROM_WAIT_MS
        ):
            return {"type": EventType.STALLED, "detail": "The API keeps refusing requests."}
    return None


def _error(properties: Payload) -> Fields:
    error = properties["error"]
    match error["name"].name():
        case "MessageAbortedError":
            return {"type": EventType.INTERRUPTED}
        case "ContextOverflowError":  # OpenCode compacts and goes on, if it is allowed to.
            return {"type": EventType.STUMBLED, "detail": "The context is full."}
    status = error["data"]["statusCode"].number()
    detail = next((text for code, text in _STATUS_CODES.items() if code == status), None)
    return {"type": EventType.ERRORED, "detail": detail or common.API_ERROR}


def _permission_asked(properties: Payload) -> Fields:
    return {
        "type": EventType.PERMISSION_ASKED,
        "call": properties["id"].name(),
        "tool": properties["permission"].name(),
        "detail": properties["description"].text(),
    }


def _question_asked(properties: Payload) -> Fields:
    fields = {"type": EventType.QUESTION_ASKED, "call": properties["id"].name()}
    return fields | common.first_question(properties)


def _replied(properties: Payload, refused: bool = False) -> Fields:
    refused = refused or properties["reply"].name() == "reject"
    event_type = EventType.REFUSED if refused else EventType.ANSWERED
    return {"type": event_type, "call": properties["requestID"].name()}


def _created(properties: Payload) -> Fields | None:
    return None if properties["info"]["parentID"].name() else {"type": EventType.SESSION_STARTED}


EVENTS: dict[str, Reader] = {
    "session.created": _created,
    "chat.message": _chat_message,
    "session.status": _status,
    "experimental.text.complete": _text_complete,
    "tool.execute.before": _tool(EventType.TOOL_STARTED),
    "tool.execute.after": _tool(EventType.TOOL_ENDED),
    "permission.asked": _permission_asked,
    "permission.replied": _replied,
    "question.asked": _question_asked,
    "question.replied": _replied,
    "question.rejected": lambda properties: _replied(properties, refused=True),
    "session.error": _error,
    "session.idle": just(EventType.FINISHED),
    "session.compacted": just(EventType.COMPACTING),
    "session.deleted": just(EventType.SESSION_ENDED),
    "dispose": just(EventType.SESSION_ENDED),
}


def _background(payload: Payload) -> tuple[Task, ...]:
    children = (Task(child.name(), "agent") for child in payload["busyChildren"].items())
    commands = (
        Task(task["id"].name(), "command", task["command"].text())
        for task in payload["commands"].items()
    )
    return (*children, *commands)


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    properties = payload["properties"]
    reader = EVENTS.get(payload["type"].name())
    session = properties["sessionID"].name()
    if not (reader and session and (fields := reader(properties))):
        return None
    # A child session's requests are its parent's; its ending is a subagent's.
    if root := payload["root"].name():
        session, fields["subagent"] = root, session
        if fields["type"] in _ENDS_A_TURN:
            fields["type"] = EventType.SUBAGENT_FINISHED
    elif payload["mayBeChild"].is_true() and fields["type"] is EventType.FINISHED:
        fields["subagent"] = session  # We saw no prompt, and OpenCode did not tell whose it is.
    return fields | {
        "session": session,
        "folder": payload["directory"].path(),
        "headless": payload["headless"].is_true(),
        "background": _background(payload),
        "open_todos": max(0, int(payload["openTodos"].number())),
        "is_cut_off": payload["isCutOff"].is_true(),
        "sends_each_text": True,
        "answer": Answer.REPORTED,
        "preferences": preferences(env),
    }
