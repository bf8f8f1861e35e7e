"""pi's events as our extension sends them: a few fields of each, and of the session."""

from collections.abc import Mapping

from thanos_voice.events import Answer, EventType
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

_DIALOG = {"call": "dialog", "answer": Answer.REPORTED}  # pi shows one at a time.


def _session_start(payload: Payload) -> Fields:
    is_new = payload["reason"].name() == "new"
    return {"type": EventType.CLEARED if is_new else EventType.SESSION_STARTED}


def _input(payload: Payload) -> Fields:
    if payload["source"].name() not in ("interactive", "rpc"):
        return {"type": EventType.RESUMED}
    return {"type": EventType.PROMPTED, "prompt": payload["text"].text(MAX_PROMPT_CHARACTERS)}


def _tool(event_type: EventType) -> Reader:
    return lambda payload: {
        "type": event_type,
        "tool": payload["toolName"].name(),
        "call": payload["toolCallId"].name(),
    }


def _dialog(payload: Payload) -> Fields:
    # One about a shell command is likely to quote it.
    if payload["kind"].name() == "confirm" or payload["isAboutShell"].is_true():
        return _DIALOG | {"type": EventType.PERMISSION_ASKED}
    return _DIALOG | {"type": EventType.QUESTION_ASKED, "detail": payload["title"].text()}


def _settled(payload: Payload) -> Fields:
    reason = payload["stopReason"].name()
    if payload["aborted"].is_true() or reason == "aborted":
        return {"type": EventType.INTERRUPTED}
    if reason == "error":
        detail = common.error_detail(payload["errorMessage"].text())
        return {"type": EventType.ERRORED, "detail": detail}
    reply = payload["text"].text(MAX_REPLY_CHARACTERS)
    is_cut_off = reason != "stop" or not reply.strip()
    return {"type": EventType.FINISHED, "reply": reply, "is_cut_off": is_cut_off}


EVENTS: dict[str, Reader] = {
    "session_start": _session_start,
    "input": _input,
    "tool_execution_start": _tool(EventType.TOOL_STARTED),
    "tool_execution_end": _tool(EventType.TOOL_ENDED),
    "ui_prompt_start": _dialog,
    "ui_prompt_end": lambda _: _DIALOG | {"type": EventType.ANSWERED},
    "agent_settled": _settled,
    "session_compact": just(EventType.COMPACTING),
    "session_shutdown": just(EventType.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["type"].name())
    if not (reader and (fields := reader(payload))):
        return None
    mode = payload["mode"].name()
    return fields | {
        "session": payload["session"].name(),
        "folder": payload["cwd"].path(),
        "title": payload["name"].name(),
        "headless": mode in ("print", "json", "rpc"),
        "on_sdk": mode == "rpc",
        "preferences": preferences(env),
    }
