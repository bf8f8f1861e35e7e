"""A stand-in for the models' APIs: Anthropic Messages, OpenAI Responses and Gemini.

A phrase in the conversation picks what the model does. Once a tool has answered, it says REPLY.
"""

import json
import uuid

from support.stand_in import StandIn

REPLY = "Renamed the billing module. All 12 tests pass."
ASK_PERMISSION = "create the marker"
RUN_A_TOOL = "print a greeting"
FAIL = "trigger an outage"
MARKER = "marker.txt"

_COMMANDS = {ASK_PERMISSION: f"touch {MARKER}", RUN_A_TOOL: "echo hello"}
_TOOL_ANSWERS = ('"tool_result"', '"function_call_output"', '"functionResponse"')


class Model(StandIn):
    def __init__(self, log):
        self._log = log

    def answer(self, request, exchange):
        is_gemini = request.path.endswith(":streamGenerateContent")
        if not (is_gemini or request.path.endswith(("/messages", "/responses"))):
            return exchange.reply({}, 404)
        body = request.json
        conversation = json.dumps(body.get("messages") or body.get("input") or body["contents"])
        tools = json.dumps(body.get("tools") or [])
        command = None
        if tools != "[]":  # Requests without tools are asides, such as for a title.
            with open(self._log, "a") as log:
                print(conversation, file=log)
            if FAIL in conversation:
                error = {"type": "invalid_request_error", "code": 400, "message": "Refused"}
                return exchange.reply({"type": "error", "error": error}, 400)
            if not any(answer in conversation for answer in _TOOL_ANSWERS):
                command = next((c for words, c in _COMMANDS.items() if words in conversation), None)
        if is_gemini:
            events = _gemini(command)
        elif "input" in body:
            events = _openai(command)
        else:
            events = _anthropic(command, "Bash" if '"name": "Bash"' in tools else "bash")
        return exchange.stream(map(_server_sent, events), "text/event-stream")


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _anthropic(command, shell_tool):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if command:
        block = {"type": "tool_use", "id": _id("toolu"), "name": shell_tool, "input": {}}
        arguments = json.dumps({"command": command, "description": "Make a marker"})
        delta = {"type": "input_json_delta", "partial_json": arguments}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "stand-in"}
    ending = {"stop_reason": "tool_use" if command else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(command):
    if command:
        item = {"type": "function_call", "call_id": _id("call"), "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": command})
    else:
        item = {"type": "message", "id": _id("msg"), "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": REPLY}]
    response = {"id": _id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(command):
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": REPLY}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]
