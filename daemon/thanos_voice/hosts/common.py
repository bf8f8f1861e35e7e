"""What the adapters share. Each turns a payload into fields of an Event, or into None."""

import zlib
from collections.abc import Callable, Container
from typing import Any

from thanos_voice.events import Answer, Signal
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload

Fields = dict[str, Any]
Reader = Callable[[Payload], Fields | None]

RATE_LIMITED = "The rate limit was reached."
SIGNED_OUT = "The agent could not sign in."
API_ERROR = "The API returned an error."
PLAN_READY = "A plan is waiting for your approval."

_QUESTION_TOOLS = ("AskUserQuestion", "request_user_input", "ask_user")
_PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")


def just(signal: Signal) -> Reader:
    return lambda _: {"signal": signal}


def hook_fields(payload: Payload) -> Fields:
    """The fields that Claude Code, Codex and Gemini CLI name alike."""
    return {
        "session": payload["session_id"].name(),
        "folder": payload["cwd"].path(),
        "agent": payload["agent_id"].name(),
    }


def session_started(payload: Payload) -> Fields | None:
    return None if payload["source"].name() == "compact" else {"signal": Signal.SESSION_STARTED}


def prompted(payload: Payload) -> Fields:
    prompt = payload["prompt"].text(MAX_PROMPT_CHARACTERS)
    if prompt.lstrip().startswith("<task-notification>"):
        return {"signal": Signal.RESUMED}
    return {"signal": Signal.PROMPTED, "prompt": prompt}


def stopped(payload: Payload) -> Fields:
    reply = payload["last_assistant_message"].text(MAX_REPLY_CHARACTERS)
    return {"signal": Signal.FINISHED, "reply": reply}


def tool_started(payload: Payload) -> Fields:
    return _as_question(payload) or {"signal": Signal.TOOL_STARTED, **_tool_call(payload)}


def tool_ended(payload: Payload) -> Fields:
    return {"signal": Signal.TOOL_ENDED, **_tool_call(payload)}


def permission_asked(payload: Payload, instant_tools: Container[str]) -> Fields:
    call = _tool_call(payload)
    answer = Answer.IMPLIED if call["tool"] in instant_tools else Answer.UNSEEN
    return _as_question(payload) or {"signal": Signal.PERMISSION_ASKED, "answer": answer, **call}


def _as_question(payload: Payload) -> Fields | None:
    tool = payload["tool_name"].name()
    if tool not in _QUESTION_TOOLS + _PLAN_TOOLS:
        return None
    detail = PLAN_READY if tool in _PLAN_TOOLS else _question(payload["tool_input"])
    fields = {"signal": Signal.QUESTION_ASKED, "answer": Answer.IMPLIED, "detail": detail}
    return _tool_call(payload) | fields


def _question(arguments: Payload) -> str:
    return arguments["questions"].first()["question"].text()


def _tool_call(payload: Payload) -> Fields:
    # A permission request has no call id, so a call is known by its tool and its main argument.
    # The other arguments may change between the request and the end.
    tool, arguments = payload["tool_name"].name(), payload["tool_input"]
    main = arguments["command"].text() or arguments["file_path"].text() or _question(arguments)
    main += arguments["old_string"].text()  # Edits of one file often come in a row.
    if tool in _PLAN_TOOLS:
        main = tool
    mark = f"{zlib.crc32(main.encode()):x}" if main else arguments.fingerprint()
    # Other tools use "description" for content, such as the body of a ticket.
    explains_itself = arguments["command"].text() or arguments["subagent_type"].name()
    detail = arguments["description"].text() if explains_itself else ""
    return {"tool": tool, "call": f"{tool}:{mark}", "detail": detail}
