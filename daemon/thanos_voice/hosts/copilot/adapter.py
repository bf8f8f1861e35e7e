"""GitHub Copilot CLI, and VS Code's agent, which sends fewer events in the same form."""

import re
from collections.abc import Mapping

from thanos_voice.events import Answer, EventType, Task, text_mark
from thanos_voice.hosts import common
from thanos_voice.hosts.claude_code.adapter import names_its_transcript
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import Payload
from thanos_voice.hosts.variables import preferences

_AUTOPILOT = r"You (?:have not yet marked the task as complete|called task_complete)"
_FILE_TOOLS = ("Write", "Edit")
_VS_CODE_SUBAGENT_TOOLS = ("execution_subagent", "search_subagent")
# The last line of a shell tool's result, and the host's notice of a command's end.
_SHELL_STATUS = r"<[^<>]*shellId: ([\w-]+)([^<>]*)>\s*\Z"
_SHELL_NOTICE = r"\(shellId: ([\w-]+)\)"


def _prompt(payload: Payload) -> Fields:
    if re.match(_AUTOPILOT, payload["prompt"].text()):
        return {"type": EventType.RESUMED}
    ended = re.search(_SHELL_NOTICE, payload["prompt"].text())
    return common.prompted(payload) | {"ended_command": ended[1] if ended else ""}


def _own_call(payload: Payload) -> Fields:
    """A request names only the file that is to be changed, and not the tool."""
    path = payload["tool_input"]["path"].text()
    is_edit = path and payload["tool_name"].name() in _FILE_TOOLS
    return {"call": common.command_call("Edit", path)} if is_edit else {}


def _tool_started(payload: Payload) -> Fields:
    fields = common.tool_started(payload) | _own_call(payload)
    if fields["type"] is EventType.QUESTION_ASKED and not fields["detail"]:
        fields["detail"] = payload["tool_input"]["message"].text()
    # Only VS Code gives a call an id. Its autopilot sends the agent back to work with no prompt.
    return fields | {"proves_no_wait": bool(fields["call_id"])}


def _tool_ended(payload: Payload) -> Fields:
    fields = common.tool_ended(payload) | _own_call(payload)
    if status := re.search(_SHELL_STATUS, payload["tool_result"]["text_result_for_llm"].text()):
        command = payload["tool_input"]["command"].text()
        if not re.search("started in background|still running", status[0]):
            fields["ended_command"] = status[1]
        elif command:
            fields["started_command"] = Task(status[1], "command", command, fields["detail"])
    return fields


def _notification(payload: Payload) -> Fields | None:
    """`PermissionRequest` is no sign of a wait: it comes before the rules that may allow a call."""
    match payload["notification_type"].name(), payload["message"].text().partition(": "):
        case "elicitation_dialog", _:
            fields: Fields = {"type": EventType.STILL_QUESTIONING}
        case "permission_prompt", (action, _, subject):
            fields = {"type": EventType.PERMISSION_ASKED, "dialog": text_mark(action)}
            if action == "Run command":
                fields["call"] = common.command_call("Bash", subject)
                fields["command_marks"] = common.command_marks(subject)
            elif action == "Edit file":
                fields["call"] = common.command_call("Edit", subject)
        case _:
            return None
    return fields | {"hides_asker": True}


def _stop(payload: Payload) -> Fields | None:
    if payload["agent_id"].name():  # SubagentStop follows.
        return None
    time = payload["timestamp"].name()
    fields = common.stopped(payload) | {"transcript": payload["transcript_path"].path()}
    # Only the CLI gives a reason. VS Code brings its transcript up to date before any hook, and
    # waits for its subagents, though it does not report the end of each.
    own: Fields = {"sent": time} if payload["stop_reason"].name() else {"background": ()}
    return fields | own | {"turn": time}


def _error(payload: Payload) -> Fields | None:
    """It is called recoverable even when it ends the turn, and then no `Stop` follows."""
    if payload["error_context"].name() != "model_call":
        return None
    detail = common.error_detail(payload["error"]["message"].text())
    return {"type": EventType.ERRORED, "detail": detail, "sent": payload["timestamp"].name()}


EVENTS: dict[str, Reader] = {
    "SessionStart": common.session_started,
    "UserPromptSubmit": _prompt,
    "PreToolUse": _tool_started,
    "PostToolUse": _tool_ended,
    "PostToolUseFailure": _tool_ended,
    "Notification": _notification,
    "Stop": _stop,
    "ErrorOccurred": _error,
    "SubagentStart": just(EventType.SUBAGENT_STARTED),
    "SubagentStop": just(EventType.SUBAGENT_FINISHED),
    "PreCompact": just(EventType.COMPACTING),
    "SessionEnd": just(EventType.SESSION_ENDED),
}


def is_sender(payload: Payload, env: Mapping[str, str]) -> bool:
    time = payload["timestamp"]
    return bool(time.name() or time.number()) and not names_its_transcript(payload)


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    # The CLI leaves the name out of this one event.
    name = payload["hook_event_name"].name() or (payload["agentName"].name() and "SubagentStart")
    reader = EVENTS.get(name)
    if not (reader and (fields := reader(payload))):
        return None
    fields = common.awaiting(fields, _VS_CODE_SUBAGENT_TOOLS) | common.hook_fields(payload)
    session = fields["session"] or payload["sessionId"].name()
    if session == fields["subagent"]:  # A subagent's calls are in a session of its own.
        session = payload["parent_agent_id"].name()
    elif fields["type"] is EventType.ERRORED and re.fullmatch(r"[\w-]+", session):
        home = env.get("COPILOT_HOME") or "~/.copilot"
        fields["transcript"] = f"{home}/session-state/{session}/events.jsonl"
    # Dismissing a request fires nothing, so none is ever known to be open.
    return fields | {"session": session, "answer": Answer.UNSEEN, "preferences": preferences(env)}
