"""Cursor's editor and its CLI. Every payload has the user's email address, which nothing reads."""

import re
from collections.abc import Mapping

from thanos_voice.events import EventType, Task
from thanos_voice.hosts import common
from thanos_voice.hosts.common import Fields, Reader, just
from thanos_voice.hosts.payload import MAX_REPLY_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences

# Outside code, the end of a sentence with no space before the next. Not just any capital will do,
# because of names such as fmt.Println.
_OPENERS = """
    I|We|You|Your|It|The|This|That|These|There|Here|Both|All|Everything|Nothing|No|Yes|Let|Perfect
    |Great|Good|Done|Fixed|Added|Updated|Created|Removed|Renamed|Implemented|Committed|Pushed|Found
"""
_JOINT = rf"[.!?:](?=(?:{_OPENERS})(?:['’][a-z]+)?[.,:!]?(?:\s|\Z)|\*\*\w|\#+[ ])"
_CODE_OR_JOINT = rf"(?sx)```.*?(?:```|\Z)|`[^`\n]*`({_JOINT})?|(?<=\s)[a-z-]+({_JOINT})"


def _is_cli(payload: Payload) -> bool:
    """Its version is a date. The editor's is like 3.24."""
    return bool(re.match(r"\d{4}\.", payload["cursor_version"].name()))


def _response(payload: Payload) -> Fields | None:
    reply = payload["text"].text(MAX_REPLY_CHARACTERS)
    if _is_cli(payload):
        reply = _last_message(reply)
    return {"type": EventType.REPLIED, "reply": reply} if reply.strip() else None


def _last_message(text: str) -> str:
    """The CLI runs a turn's messages together, and the earlier ones tell of faults since mended."""
    joints = (found.end() for found in re.finditer(_CODE_OR_JOINT, text) if found.lastindex)
    return text[max(joints, default=0) :]


def _tool_ended(payload: Payload) -> Fields | None:
    if payload["generation_id"].name() == payload["conversation_id"].name() != "":
        return None  # So it is with a subagent in the CLI, whose end is never reported.
    fields = common.tool_ended(payload)
    has_run = fields["tool"] == "Task" and payload["hook_event_name"].name() == "postToolUse"
    if has_run and _is_cli(payload) and payload["tool_input"]["run_in_background"].is_true():
        fields["started_command"] = Task(fields["call"], "command")
    return fields


def _stop(payload: Payload) -> Fields | None:
    match payload["status"].name():
        case "aborted":
            return {"type": EventType.INTERRUPTED}
        case "error":
            return {"type": EventType.ERRORED, "detail": "The turn ended with an error."}
        case "completed":
            return {
                "type": EventType.FINISHED,
                "was_sent_back": payload["loop_count"].number() > 0,
                "reply_may_follow": True,
                "transcript": payload["transcript_path"].path(),
            }
    return None


EVENTS: dict[str, Reader] = {
    "sessionStart": common.session_started,
    "beforeSubmitPrompt": common.prompted,
    "postToolUse": _tool_ended,
    "postToolUseFailure": _tool_ended,
    "afterAgentResponse": _response,
    "stop": _stop,
    "subagentStop": just(EventType.SUBAGENT_FINISHED),
    "preCompact": just(EventType.COMPACTING),
    "sessionEnd": just(EventType.SESSION_ENDED),
}


def is_sender(payload: Payload, env: Mapping[str, str]) -> bool:
    return bool(payload["cursor_version"].name())


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    reader = EVENTS.get(payload["hook_event_name"].name())
    # A subagent's calls are in a conversation of its own, and do not name its parent's.
    if not (reader and (fields := reader(payload))) or payload["parent_tool_call_id"].name():
        return None
    return fields | {
        "session": payload["conversation_id"].name() or payload["session_id"].name(),
        "turn": payload["generation_id"].name(),
        "folder": payload["workspace_roots"].first().path(),  # Hooks start in ~/.cursor.
        "preferences": preferences(env),
    }
