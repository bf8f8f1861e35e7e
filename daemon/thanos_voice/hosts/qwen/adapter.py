import re
from collections.abc import Mapping

from thanos_voice.events import Answer, EventType, Task
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import Payload
from thanos_voice.hosts.variables import preferences

# The start of its subagent shows at once that `agent` was allowed.
_INSTANT_TOOLS = (
    *("edit", "write_file", "notebook_edit", "read_file", "list_directory", "glob", "grep_search"),
    *("cron_create", "monitor", "agent"),
)


def is_teammate(subagent: str) -> bool:
    """Its id is its name and its team's."""
    return bool(re.fullmatch(r"[a-z0-9-]+@[a-z0-9-]+", subagent))


def _prompt(payload: Payload) -> Fields:
    """In 0.24 it fires for tool results too, and not every typed prompt is marked as one."""
    if not payload["prompt"].text().strip():
        return {"type": EventType.WORKING}
    fields = common.prompted(payload)
    if fields["type"] is EventType.PROMPTED and not payload["submitted_prompt"].text():
        fields["type"] = EventType.PROMPTED_OR_RESUMED
    return fields | {"spares_subagents": True}  # The next Stop lists those that still run.


def _permission_request(payload: Payload) -> Fields:
    """Another hook may allow the call, and a background subagent's is refused unasked."""
    own = {"needs_notice": True, "is_in_batch": True, "turn": payload["prompt_id"].name()}
    if is_teammate(payload["agent_id"].name()):  # With a turn, a refusal is taken to be reported.
        own |= {"outlives_turn": True, "answer": Answer.UNSEEN, "turn": ""}
    return common.permission_asked(payload, _INSTANT_TOOLS) | own


def _tool_started(payload: Payload) -> Fields:
    """It fires before any request in 0.35, and only once the call is allowed in 0.24."""
    fields = {"type": EventType.TOOL_STARTED, "answer": Answer.REPORTED}
    return fields | common.tool_call(payload) | _housekeeping(payload)


def _tool_ended(payload: Payload) -> Fields:
    fields, arguments = common.tool_ended(payload), payload["tool_input"]
    if arguments["is_background"].is_true() and not payload["error"].text():
        command = arguments["command"].text()
        fields["started_command"] = Task(fields["call_id"], "command", command, fields["detail"])
    if fields["tool"] == "agent" and payload["error"].text():  # No SubagentStop may follow.
        type_ = arguments["subagent_type"].name() or "general-purpose"
        fields["ended_subagents"] = (f"{type_}-{payload['tool_call_id'].name()}",)
    return fields | _housekeeping(payload)


def _housekeeping(payload: Payload) -> Fields:
    """In 0.24, an agent with no id writes memories after a turn. Only its mode sets it apart."""
    is_unasked = payload["permission_mode"].name() == "yolo"
    return {"may_be_housekeeping": is_unasked and not payload["agent_id"].name()}


def _notification(payload: Payload) -> Fields | None:
    name = payload["notification_type"].name()
    if name == "idle_prompt":
        return {"type": EventType.WENT_IDLE, "sent": payload["timestamp"].name()}
    return {"type": EventType.STILL_ASKING} if name == "permission_prompt" else None


def _subagent_start(payload: Payload) -> Fields:
    """Its id is made of its type and the id of the call that has started it."""
    call_id = payload["agent_id"].name().removeprefix(f"{payload['agent_type'].name()}-")
    return {"type": EventType.SUBAGENT_STARTED, "call_id": call_id}


def _stop(payload: Payload) -> Fields:
    tasks = tuple(
        Task(task["id"].name(), "agent", description=task["description"].text())
        for task in payload["background_tasks"].items()
        if task["status"].name() == "running"
    )
    schedule = common.schedule(payload["crons"].items())
    return common.stopped(payload) | {"background": tasks, "schedule": schedule}


def _stop_failure(payload: Payload) -> Fields:
    fields = common.stop_failed(payload)
    if payload["error"].name() == "loop_detected":
        fields["detail"] = "The agent was stopped because it kept repeating itself."
    return fields


EVENTS: dict[str, Reader] = {
    "SessionStart": common.session_started,
    "UserPromptSubmit": _prompt,
    "PermissionRequest": _permission_request,
    "PreToolUse": _tool_started,
    "PostToolUse": _tool_ended,
    "PostToolUseFailure": _tool_ended,
    "Notification": _notification,
    "Stop": _stop,
    "StopFailure": _stop_failure,
    "SubagentStart": _subagent_start,
    "SubagentStop": just(EventType.SUBAGENT_FINISHED),
    "PreCompact": just(EventType.COMPACTING),
    "SessionEnd": just(EventType.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["hook_event_name"].name())
    if not (reader and (fields := reader(payload))):
        return None
    if "tool" not in fields:  # A call's id for its turn is often missing, or another turn's.
        fields["turn"] = payload["prompt_id"].name()
    if call_id := payload["tool_call_id"].name():  # The model's own, as in a subagent's id.
        fields["call_id"] = call_id
    ours = {"hides_own_prompts": True, "preferences": preferences(env)}
    ours["transcript"] = payload["transcript_path"].path()
    return fields | common.hook_fields(payload) | ours
