"""What the adapters share. Each turns a payload into fields of an Event, or into None."""

import re
import zlib
from collections.abc import Callable, Container, Iterable
from typing import Any

from thanos_voice.events import Answer, EventType, Scheduled, prompt_mark
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload

Fields = dict[str, Any]
Reader = Callable[[Payload], Fields | None]

RATE_LIMITED = "The rate limit was reached."
SIGNED_OUT = "The agent could not sign in."
API_ERROR = "The API returned an error."
PLAN_READY = "A plan is waiting for your approval."

_MACHINE_WRITTEN = (
    "<task-notification",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<subagent_notification",
    "<system_notification",
)
_ERRORS = {"rate_limit": RATE_LIMITED, "authentication_failed": SIGNED_OUT}
_TODO_LISTS = {
    **dict.fromkeys(("TodoWrite", "write_todos", "todo_write"), "todos"),
    "update_plan": "plan",
}
_OPEN_TODO = ("pending", "in_progress")
_QUESTION_TOOLS = (
    "AskUserQuestion",
    "request_user_input",
    "ask_user",
    "ask_user_question",
    "vscode_askQuestions",
)
SHELL_TOOLS = ("Bash", "PowerShell", "run_shell_command")
_MAX_MARKED_WORDS = 16
_PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")


def just(event_type: EventType) -> Reader:
    return lambda _: {"type": event_type}


def hook_fields(payload: Payload) -> Fields:
    """The fields that most hosts name alike."""
    return {
        "session": payload["session_id"].name(),
        "folder": payload["cwd"].path(),
        "subagent": payload["agent_id"].name(),
    }


def session_started(payload: Payload) -> Fields | None:
    source = payload["source"].name()
    if source == "compact":
        return None
    type_ = EventType.CLEARED if source == "clear" else EventType.SESSION_STARTED
    return {"type": type_, "title": payload["session_title"].name()}


def prompted(payload: Payload) -> Fields:
    prompt = payload["prompt"].text(MAX_PROMPT_CHARACTERS)
    if prompt.lstrip().startswith(_MACHINE_WRITTEN):
        return {"type": EventType.RESUMED}
    return {"type": EventType.PROMPTED, "prompt": prompt}


def stopped(payload: Payload, reply_field: str = "last_assistant_message") -> Fields:
    return {
        "type": EventType.FINISHED,
        "reply": payload[reply_field].text(MAX_REPLY_CHARACTERS),
        "was_sent_back": payload["stop_hook_active"].is_true(),
    }


def stop_failed(payload: Payload) -> Fields:
    return {"type": EventType.ERRORED, "detail": _ERRORS.get(payload["error"].name(), API_ERROR)}


def error_detail(message: str) -> str:
    """In words of our own, since a provider's may quote the request."""
    if re.search(r"(?i)\b429\b|rate.?limit", message):
        return RATE_LIMITED
    is_signed_out = re.search(r"(?i)\b401\b|unauthorized|authentication", message)
    return SIGNED_OUT if is_signed_out else API_ERROR


def schedule(jobs: Iterable[Payload]) -> tuple[Scheduled, ...]:
    return tuple(
        Scheduled(prompt_mark(job["prompt"].text()), job["recurring"].is_true()) for job in jobs
    )


def tool_started(payload: Payload) -> Fields:
    return _as_question(payload) or {"type": EventType.TOOL_STARTED, **tool_call(payload)}


def tool_ended(payload: Payload) -> Fields:
    return {"type": EventType.TOOL_ENDED, **tool_call(payload), **_todos(payload)}


def awaiting(fields: Fields, tools: Container[str]) -> Fields:
    """`tools` wait for a subagent whose end the host reports as that of the turn."""
    return fields | {"awaits_unnamed_subagent": fields.get("tool") in tools}


def command_call(tool: str, command: str) -> str:
    return f"{tool}:{zlib.crc32(command.encode()):x}"


def word_marks(text: str) -> frozenset[int]:
    return frozenset(zlib.crc32(word.encode()) for word in re.findall(r"\w+", text))


def command_marks(command: str) -> frozenset[int]:
    """Of its last part alone, since a shell may turn into that program and lose the rest."""
    parts = (part for part in reversed(re.split(r"&&|\|\||[;\n]", command)) if word_marks(part))
    words = re.sub(r"^\s*(\w+=\S*\s+)*|\d?>+\s*\S+", "", next(parts, "")).split()
    return word_marks(" ".join(words[:_MAX_MARKED_WORDS]))


def permission_asked(payload: Payload, instant_tools: Container[str]) -> Fields:
    call = tool_call(payload)
    answer = Answer.IMPLIED if call["tool"] in instant_tools else Answer.UNSEEN
    if call["tool"] in SHELL_TOOLS:
        call["command_marks"] = command_marks(payload["tool_input"]["command"].text())
    return _as_question(payload) or {"type": EventType.PERMISSION_ASKED, "answer": answer, **call}


def _as_question(payload: Payload) -> Fields | None:
    tool = payload["tool_name"].name()
    if tool not in _QUESTION_TOOLS + _PLAN_TOOLS:
        return None
    words = (_plan if tool in _PLAN_TOOLS else first_question)(payload["tool_input"])
    return tool_call(payload) | words | {"type": EventType.QUESTION_ASKED, "answer": Answer.IMPLIED}


def _plan(arguments: Payload) -> Fields:
    title = re.match(r"\s*#{1,2} (.{1,200})\n", arguments["plan"].text())
    return {"detail": PLAN_READY, "header": title[1] if title else "", "is_about_plan": True}


def first_question(arguments: Payload) -> Fields:
    first = arguments["questions"].first()
    options = tuple(option["label"].name() for option in first["options"].items())
    return {"detail": _question(arguments), "header": first["header"].name(), "options": options}


def _question(arguments: Payload) -> str:
    return arguments["questions"].first()["question"].text() or arguments["question"].text()


def tool_call(payload: Payload) -> Fields:
    # A permission request has no call id, so a call is known by its tool and its main argument.
    # The other arguments may change between the request and the end.
    tool, arguments = payload["tool_name"].name(), payload["tool_input"]
    main = arguments["command"].text() or arguments["file_path"].text() or _question(arguments)
    main += arguments["old_string"].text()  # Edits of one file often come in a row.
    if main and (offset := arguments["offset"].number()):  # So do reads of its parts.
        main += f"@{offset}"
    call = command_call(tool, main) if main else f"{tool}:{arguments.fingerprint()}"
    if tool in _PLAN_TOOLS:  # A new one replaces the last. A restart would forget a checksum.
        call = f"{tool}:plan"
    # Other tools use "description" for content, such as the body of a ticket.
    explains_itself = arguments["command"].text() or arguments["subagent_type"].name()
    detail = arguments["description"].text() if explains_itself else ""
    return {"tool": tool, "call": call, "call_id": payload["tool_use_id"].name(), "detail": detail}


def _todos(payload: Payload) -> Fields:
    tool, arguments = payload["tool_name"].name(), payload["tool_input"]
    if tool in _TODO_LISTS:
        items = arguments[_TODO_LISTS[tool]].items()
        return {"open_todos": sum(item["status"].name() in _OPEN_TODO for item in items)}
    if tool == "TaskCreate" and (created := payload["tool_response"]["task"]["id"].name()):
        return {"todo": created, "open_todos": 1}
    if tool == "TaskUpdate" and (status := arguments["status"].name()):
        return {"todo": arguments["taskId"].name(), "open_todos": int(status in _OPEN_TODO)}
    return {}
