import re
from collections.abc import Mapping

from thanos_voice.events import Answer, EventType, Preferences, Task, TaskKind
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PATH_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

_INSTANT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "Read", "Glob", "Grep")
_NOTIFICATIONS = {
    "permission_prompt": EventType.STILL_ASKING,
    "elicitation_dialog": EventType.STILL_QUESTIONING,
    "elicitation_url_dialog": EventType.STILL_QUESTIONING,
    "agent_needs_input": EventType.STILL_QUESTIONING,
    "idle_prompt": EventType.STILL_IDLE,
}
_TASK_KINDS: dict[str, TaskKind] = {
    "subagent": "agent",
    "workflow": "agent",
    "teammate": "teammate",
    "monitor": "monitor",
    "shell": "command",
}
_MCP_CALL = "mcp__"
# The view of agents tells of their requests too, under an id of its own.
_OF_ANOTHER_SESSION = " needs your input: "
_OF_UNSTARTED_SESSION = "attach to respond"
_SCHEDULED_SOURCES = ("loop_wakeup", "schedule_wakeup")
# A /loop with no prompt of its own is listed as a placeholder, and fires as one of these.
_LOOP_HEADINGS = ("# Autonomous loop ", "# /loop tick")


def _transcript(payload: Payload) -> Fields:
    return {"transcript": payload["transcript_path"].path()}


def _session_start(payload: Payload) -> Fields | None:
    source = payload["source"].name()
    # The view of agents keeps a spare session ready, which counts only once it is given work.
    if source == "startup" and payload["agent_type"].name() == "claude":
        return None
    fields = common.session_started(payload)
    return fields | _transcript(payload) if fields and source == "fork" else fields


def _prompt(payload: Payload) -> Fields:
    is_loop = payload["prompt"].text().startswith(_LOOP_HEADINGS)
    is_tick = is_loop or payload["source"].name() in _SCHEDULED_SOURCES
    fields = {"type": EventType.TICKED} if is_tick else common.prompted(payload)
    return fields | _transcript(payload)


def _tool_started(payload: Payload) -> Fields:
    fields = common.tool_started(payload)
    if fields["type"] is EventType.QUESTION_ASKED:
        fields |= _transcript(payload)
    return fields | {"wakes_subagent": fields["tool"] == "SendMessage"}


def _permission_asked(payload: Payload) -> Fields:
    return common.permission_asked(payload, _INSTANT_TOOLS) | _transcript(payload)


def _notification(payload: Payload) -> Fields | None:
    name, message = payload["notification_type"].name(), payload["message"].text()
    if name == "agent_needs_input" and _OF_ANOTHER_SESSION in message:
        fields = {"type": EventType.STILL_QUESTIONING, "is_for_unstarted_session": True}
        return fields if _OF_UNSTARTED_SESSION in message else None
    call = _MCP_CALL if name.startswith("elicitation") else ""
    return {"type": _NOTIFICATIONS[name], "call": call} if name in _NOTIFICATIONS else None


def _elicitation(payload: Payload) -> Fields:
    fields = {"type": EventType.QUESTION_ASKED, "call": _MCP_CALL, "answer": Answer.IMPLIED}
    return fields | {"detail": payload["message"].text()}


def _stop(payload: Payload) -> Fields:
    tasks = tuple(
        Task(task["id"].name(), kind, task["command"].text(), task["description"].text())
        for task in payload["background_tasks"].items()
        if task["status"].name() in ("running", "pending")
        and (kind := _TASK_KINDS.get(task["type"].name()))
    )
    own = {"background": tasks, "schedule": common.schedule(payload["session_crons"].items())}
    return common.stopped(payload) | own | _transcript(payload)


def _interrupt(payload: Payload) -> Fields:
    refused = payload["reason"].name() == "permission_denied"
    return {"type": EventType.REFUSED if refused else EventType.INTERRUPTED} | _transcript(payload)


def _subagent_start(payload: Payload) -> Fields | None:
    return {"type": EventType.SUBAGENT_STARTED} if payload["agent_type"].name() else None


def _subagent_stop(payload: Payload) -> Fields:
    # Compaction runs as a subagent without a type.
    if payload["agent_id"].name() and not payload["agent_type"].name():
        return {"type": EventType.COMPACTED}
    return {"type": EventType.SUBAGENT_FINISHED}


EVENTS: dict[str, Reader] = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "PreToolUse": _tool_started,
    "PermissionRequest": _permission_asked,
    "PostToolUse": common.tool_ended,
    "PostToolUseFailure": common.tool_ended,
    "Notification": _notification,
    "Stop": _stop,
    "StopFailure": common.stop_failed,
    "Interrupt": _interrupt,
    "Elicitation": _elicitation,
    "ElicitationResult": lambda _: {"type": EventType.ANSWERED, "call": _MCP_CALL},
    "SubagentStart": _subagent_start,
    "SubagentStop": _subagent_stop,
    "TeammateIdle": just(EventType.SUBAGENT_IDLE),
    "PreCompact": just(EventType.COMPACTING),
    "SessionEnd": just(EventType.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["hook_event_name"].name())
    if not (reader and (fields := reader(payload))):
        return None
    fields |= common.hook_fields(payload)
    fields["turn"] = payload["prompt_id"].name()
    if not fields["turn"]:
        fields["answer"] = Answer.UNSEEN  # Versions this old report no refusal either.
    # `cwd` follows the agent's `cd`; the project stays where the session began.
    fields["folder"] = env.get("CLAUDE_PROJECT_DIR", "")[:MAX_PATH_CHARACTERS] or fields["folder"]
    return fields | _mode(env) | {"preferences": _preferences(env)}


def names_its_transcript(payload: Payload) -> bool:
    """Whether this is from Claude Code itself, whatever else it has in common with another host."""
    return bool(re.search(r"/projects/[^/]+/[^/]+\.jsonl$", payload["transcript_path"].path()))


def _mode(env: Mapping[str, str]) -> Fields:
    # `claude --bg` counts as unattended too, and is exactly where the user wants to be called.
    entry = env.get("CLAUDE_CODE_ENTRYPOINT", "")
    is_headless = entry.startswith("sdk-") and env.get("CLAUDE_CODE_SESSION_ATTENDED") != "1"
    return {"headless": is_headless, "on_sdk": is_headless and entry != "sdk-cli"}


def _preferences(env: Mapping[str, str]) -> Preferences:
    """All background sessions have the variables of whichever terminal started the first."""
    asked = preferences(env)
    mode = env.get("CLAUDE_CODE_ENTRYPOINT"), env.get("CLAUDE_CODE_SESSION_ATTENDED")
    if mode != ("cli", "0"):
        return asked
    return Preferences(llm=False if asked.llm is False else None)  # That costs the others no news.
