from collections.abc import Mapping

from thanos_voice.events import Answer, Signal
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_PROMPT_CHARACTERS, MAX_REPLY_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

_AFTER_AN_API_ERROR = "[no response text]"


def _after_agent(payload: Payload) -> Fields:
    reply = payload["prompt_response"].text(MAX_REPLY_CHARACTERS)
    if reply.strip() == _AFTER_AN_API_ERROR:
        return {"signal": Signal.ERRORED, "detail": "The model gave no response."}
    prompt = payload["prompt"].text(MAX_PROMPT_CHARACTERS)
    return {"signal": Signal.FINISHED, "prompt": prompt, "reply": reply}


def _notification(payload: Payload) -> Fields | None:
    if payload["notification_type"].name() != "ToolPermission":
        return None
    is_question = payload["details"]["type"].name() in ("ask_user", "exit_plan_mode")
    return {"signal": Signal.QUESTION_ASKED if is_question else Signal.PERMISSION_ASKED}


def _pre_compress(payload: Payload) -> Fields | None:
    # The automatic kind fires before every model request, whether it compresses or not.
    return {"signal": Signal.COMPACTING} if payload["trigger"].name() == "manual" else None


EVENTS: dict[str, Reader] = {
    "SessionStart": common.session_started,
    "BeforeAgent": common.prompted,
    "BeforeTool": common.tool_started,
    "AfterTool": common.tool_ended,
    "Notification": _notification,
    "AfterAgent": _after_agent,
    "PreCompress": _pre_compress,
    "SessionEnd": just(Signal.SESSION_ENDED),
}


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["hook_event_name"].name())
    if not (reader and (fields := reader(payload))):
        return None
    # Dismissing a request fires nothing, so none is ever known to be open.
    ours = {"answer": Answer.UNSEEN, "preferences": preferences(env)}
    ours["headless"] = env.get("THANOS_VOICE_HEADLESS") == "1"  # Our registered command sets it.
    return fields | common.hook_fields(payload) | ours
