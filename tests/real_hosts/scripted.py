"""A model that plays the steps which a test has written down, for longer stories than one call.

A script maps a phrase to steps. The phrase that comes first in a conversation picks them, so a
subagent can have its own. Each request takes the next step, and once none is left it gets REPLY.
"""

import json
import re
import time
import uuid
from pathlib import Path

from real_hosts.model import CHAT, REPLY, Model, chat

FILE = "script.json"
SUBAGENT = "SUBAGENT_ID"  # In a call, it stands for the one that was started last.
VERIFIER = "You are an independent Goal Verifier"  # Qwen Code's, which is given no tools.


def write_script(home, script):
    (home / FILE).write_text(json.dumps(script))


def step(words="", *calls, after="", refuses=False):
    """A call is a tool's name and arguments. `after` names a file in HOME to wait for."""
    return {"words": words, "calls": calls, "after": after, "refuses": refuses}


class ScriptedModel(Model):
    def __init__(self, log):
        super().__init__(log)
        self._home = Path(log).parent
        file = self._home / FILE
        self._script = json.loads(file.read_text()) if file.exists() else {}

    def answer(self, request, exchange):
        body = request.json if self._script and request.body else {}
        conversation = json.dumps(body.get("messages") or body.get("input") or body.get("contents"))
        phrases = [phrase for phrase in self._script if phrase in conversation]
        if VERIFIER in phrases:
            return chat(exchange, body, self._script[VERIFIER].pop(0)["words"], [])
        if not (phrases and body.get("tools")) or "count" in request.path:
            return super().answer(request, exchange)
        with open(self._log, "a") as log:
            print(conversation, file=log)
        steps = self._script[min(phrases, key=conversation.index)]
        now = steps.pop(0) if steps else step(REPLY)
        for subagent in re.findall(r"agent_id\W+([\w-]+)", conversation)[-1:]:
            now = json.loads(json.dumps(now).replace(SUBAGENT, subagent))
        while not (self._home / now["after"]).exists():
            time.sleep(0.05)
        if now["refuses"]:
            return exchange.reply({"error": {"code": 400, "message": "Refused"}}, 400)
        if request.path.endswith(CHAT):
            return chat(exchange, body, now["words"], now["calls"])
        write = _anthropic if "messages" in body else _openai if "input" in body else _gemini
        events = (
            f"event: {event.get('type')}\n" * ("type" in event) + f"data: {json.dumps(event)}\n\n"
            for event in write(now["words"], now["calls"])
        )
        return exchange.stream(map(str.encode, events), "text/event-stream")


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _anthropic(words, calls):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "stand-in"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": words})] * bool(words)
    for name, arguments in calls:
        block = {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _openai(words, calls):
    response = {"id": _id("resp")}
    yield {"type": "response.created", "response": response}
    if words:
        item = {"type": "message", "id": _id("msg"), "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": words}]
        yield {"type": "response.output_item.done", "item": item}
    for name, arguments in calls:
        namespace, _, name = name.rpartition(".")
        item = {"type": "function_call", "call_id": _id("call"), "name": name}
        item |= {"arguments": json.dumps(arguments), "namespace": namespace or None}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _gemini(words, calls):
    parts = [{"text": words}] * bool(words)
    parts += ({"functionCall": {"name": name, "args": arguments}} for name, arguments in calls)
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
