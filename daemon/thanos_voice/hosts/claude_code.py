from collections.abc import Mapping

from thanos_voice.events import Answer, Signal, Task
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PATH_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

_INSTANT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "Read", "Glob", "Grep")
_ERRORS = {"rate_limit": common.RATE_LIMITED, "authentication_failed": common.SIGNED_OUT}
_NOTIFICATIONS = {
    "permission_prompt": Signal.STILL_ASKING,
    "elicitation_dialog": Signal.QUESTION_ASKED,
    "idle_prompt": Signal.STILL_IDLE,
}
_BACKGROUND_IS_AGENT = {"subagent": True, "workflow": True, "shell": False}


def _notification(payload: Payload) -> Fields | None:
    signal = _NOTIFICATIONS.get(payload["notification_type"].name())
    return {"signal": signal} if signal else None


def _stop(payload: Payload) -> Fields:
    tasks = tuple(
        Task(
            id=task["id"].name(),
            is_agent=_BACKGROUND_IS_AGENT[task["type"].name()],
            command=task["command"].text(),
            description=task["description"].text(),
        )
        for task in payload["background_tasks"].items()
        if task["status"].name() == "running" and task["type"].name() in _BACKGROUND_IS_AGENT
    )
    transcript = payload["transcript_path"].path()
    return common.stopped(payload) | {"background": tasks, "transcript": transcript}


def _stop_failure(payload: Payload) -> Fields:
    detail = _ERRORS.get(payload["error"].name(), common.API_ERROR)
    return {"signal": Signal.ERRORED, "detail": detail}


def _interrupt(payload: Payload) -> Fields:
    refused = payload["reason"].name() == "permission_denied"
    return {"signal": Signal.REFUSED if refused else Signal.INTERRUPTED}


def _subagent_stop(payload: Payload) -> Fields:
    # Compaction runs as a subagent without a type.
    if payload["agent_id"].name() and not payload["agent_type"].name():
        return {"signal": Signal.COMPACTED}
    return {"signal": Signal.SUBAGENT_FINISHED}


EVENTS: dict[str, Reader] = {
    "SessionStart": common.session_started,
    "UserPromptSubmit": common.prompted,
    "PreToolUse": common.tool_started,
    "PermissionRequest": lambda payload: common.permission_asked(payload, _INSTANT_TOOLS),
    "PostToolUse": common.tool_ended,
    "PostToolUseFailure": common.tool_ended,
    "Notification": _notification,
    "Stop": _stop,
    "StopFailure": _stop_failure,
    "Interrupt": _interrupt,
    "SubagentStop": _subagent_stop,
    "PreCompact": just(Signal.COMPACTING),
    "SessionEnd": just(Signal.SESSION_ENDED),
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
    return fields | {"headless": _is_headless(env), "preferences": preferences(env)}


def _is_headless(env: Mapping[str, str]) -> bool:
    if attended := env.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended == "0"
    return env.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
