"""VS Code's agent, in the sequences that its source gives."""

import json

import pytest

from support.payloads import DONE, QUESTION, recorded
from support.scene import Scene
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.copilot.transcript import Transcripts


class Chat(Scene):
    def __init__(self, transcript):
        super().__init__()
        self.transcript, self.rows = transcript, []
        self.row("user.message", content="Fix it")
        self.hook("UserPromptSubmit", prompt="Fix it")

    def row(self, kind, **data):
        self.rows.append(json.dumps({"type": kind, "timestamp": "t", "data": data}))
        self.transcript.write_text("\n".join(self.rows))

    def answer(self, text, *tools):
        """With no text, the request to the model fails."""
        self.row("assistant.turn_start")
        if text is not None:
            self.row("assistant.message", content=text, toolRequests=[{"name": t} for t in tools])
        self.row("assistant.turn_end")
        return self

    def hook(self, name, **fields):
        self.wait(0.1)
        fields |= {"hook_event_name": name, "transcript_path": str(self.transcript)}
        payload = recorded("copilot", "Stop.vscode", timestamp=str(self.now), **fields)
        event = translate("copilot", {}, json.dumps(payload).encode(), False)
        self.apply(Transcripts().complete(event) if event.transcript else event)
        return self

    def call(self, name, tool, **arguments):
        return self.hook(name, tool_name=tool, tool_input=arguments, tool_use_id=tool)


@pytest.fixture
def chat(home):
    return Chat(home / "chat.jsonl")


@pytest.mark.parametrize("earlier", [[], [DONE]])
def test_a_stop_after_a_failed_request_is_a_failure(chat, earlier):
    for text in earlier:
        chat.answer(text)
    assert chat.answer(None).hook("Stop").kinds() == ["failed"]


def test_a_request_that_was_retried_is_no_failure(chat):
    assert chat.answer(None).answer(DONE).hook("Stop").kinds() == ["done"]


def test_its_question_tool_is_a_request_until_it_ends(chat):
    asked = {"questions": [{"question": "Which database?"}]}
    assert chat.call("PreToolUse", "vscode_askQuestions", **asked).kinds() == ["question"]
    assert chat.call("PostToolUse", "vscode_askQuestions", **asked).board.open_requests() == []


@pytest.mark.parametrize("report", [DONE, QUESTION, None])
def test_the_stop_of_an_unnamed_subagent_is_not_told(chat, report):
    assert chat.call("PreToolUse", "search_subagent").answer(report).hook("Stop").kinds() == []
    assert chat.call("PostToolUse", "search_subagent").kinds(60) == []
    assert chat.answer("I fixed it.").hook("Stop").kinds(5) == ["done"]


def test_a_subagent_whose_end_is_never_reported_silences_nothing(chat):
    chat.call("PreToolUse", "search_subagent").hook("SubagentStart", agent_id="child")
    assert chat.answer(DONE).hook("Stop").kinds(5) == ["done"]


def test_a_question_that_autopilot_passes_over_is_closed(chat):
    assert chat.answer(QUESTION).hook("Stop").kinds() == ["question"]
    assert chat.call("PreToolUse", "read_file").board.open_requests() == []


@pytest.mark.parametrize(("tool", "kind"), [("task_complete", "done"), ("read_file", "stopped")])
def test_an_empty_last_message_is_fine_only_once_the_task_is_complete(chat, tool, kind):
    assert chat.answer(DONE, tool).answer("").hook("Stop").kinds() == [kind]
