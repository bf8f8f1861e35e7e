"""Devin has no folder here, since nothing is registered with it: it runs Claude Code's hooks."""

from collections.abc import Mapping

from thanos_voice.events import Answer
from thanos_voice.hosts.claude_code import adapter as claude_code
from thanos_voice.hosts.common import Fields, awaiting
from thanos_voice.hosts.payload import Payload

NAME = "devin"
_SUBAGENT_TOOLS = ("run_subagent", "read_subagent")


def is_sender(payload: Payload, env: Mapping[str, str]) -> bool:
    # A Claude Code that Devin has started may inherit the variable, but names its transcript.
    return bool(env.get("DEVIN_PROJECT_DIR")) and not claude_code.names_its_transcript(payload)


def read(payload: Payload, env: Mapping[str, str]) -> Fields | None:
    fields = claude_code.read(payload, env)
    return fields and awaiting(fields, _SUBAGENT_TOOLS) | {
        "folder": env["DEVIN_PROJECT_DIR"],
        "answer": Answer.UNSEEN,  # It reports no refusal.
        "command_marks": frozenset(),
        "transcript": "",
        "headless": False,
        "on_sdk": False,
    }
