"""The `mcp` source. The SDK runs in a worker process, so that its memory goes when it does."""

import contextlib
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import msgspec
import trio

from thanos_voice.children import ChildError, open_child
from thanos_voice.readiness import programs, shapes
from thanos_voice.readiness.days import DAY, Reading
from thanos_voice.readiness.failures import SourceError
from thanos_voice.readiness.mcp_messages import Broken, Call, NoSuchTool, Outcome, Result
from thanos_voice.settings.readiness import McpSettings

WORKER = (sys.executable, "-P", "-m", "thanos_voice.readiness.mcp_worker")
STOP_SECONDS = 3  # The SDK closes the server's input, and sends SIGTERM two seconds later.
MAX_TOOLS_SHOWN = 8
WHO = "The MCP tool"

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_TOOL_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_BROKEN = {
    "stopped": (
        "The MCP server stopped without answering.",
        "Run mcp.command yourself to see why. A service has a bare PATH and none of your shell's "
        "variables: set what the server needs, PATH too, in mcp.env.",
    ),
    "refused": ("The MCP server refused the call.", "Check mcp.tool and mcp.arguments."),
    "flooded": ("The MCP server sent far too much.", "Check mcp.command and mcp.arguments."),
}


@dataclass(frozen=True)
class McpSource:
    settings: McpSettings = field(repr=False)
    seconds: float

    async def fetch(self, now: datetime) -> list[Reading]:
        env = {name: _VARIABLE.sub(_variable, value) for name, value in self.settings.env.items()}
        path = env.get("PATH") or os.environ.get("PATH") or os.defpath
        argv = programs.resolve(self.settings.command, "mcp.command", path)
        call = Call(
            argv=argv,
            # A launcher such as npx looks on PATH for the interpreter that lies beside it.
            env={**env, "PATH": os.pathsep.join((path, os.path.dirname(argv[0])))},
            tool=self.settings.tool,
            arguments=_with_dates(self.settings.arguments, now.date()),
            today=now.date(),
        )
        match await self._ask_worker(call):
            case Result(texts, is_error):
                return _first_understood(texts, is_error, now)
            case NoSuchTool(tools):
                raise SourceError(
                    "The MCP server has no tool by the name in mcp.tool.", _use(tools)
                )
            case Broken(how):
                raise SourceError(*_BROKEN[how])

    async def _ask_worker(self, call: Call) -> Outcome:
        line = bytearray()  # The worker bounds it.
        try:
            async with open_child(WORKER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
                assert worker.stdin and worker.stdout
                with (
                    trio.move_on_after(self.seconds) as limit,
                    contextlib.suppress(trio.BrokenResourceError),
                ):
                    await worker.stdin.send_all(msgspec.json.encode(call) + b"\n")
                    while not line.endswith(b"\n") and (more := await worker.stdout.receive_some()):
                        line += more
                with trio.move_on_after(STOP_SECONDS if line else 0):
                    await worker.wait()
        except ChildError as error:
            raise SourceError(
                f"The MCP client failed: {error}.", "Run `thanos-voice install` again."
            ) from None
        if limit.cancelled_caught:
            raise SourceError(
                f"The MCP server did not answer within {self.seconds:g} seconds.",
                "Check that mcp.command is a stdio server, or raise readiness.timeout_seconds.",
            )
        try:
            outcome: Outcome = msgspec.json.decode(line, type=Outcome)
        except ValueError:
            return Broken("stopped")
        return outcome


def _variable(reference: re.Match[str]) -> str:
    if reference[1] not in os.environ:
        raise SourceError(
            f"mcp.env uses {reference[0]}, which is not set.",
            "Write the value itself: a service sees none of your shell's variables.",
        )
    return os.environ[reference[1]]


def _with_dates(value: Any, today: date) -> Any:
    match value:
        case str():
            for name, offset in (("{yesterday}", -1), ("{today}", 0), ("{tomorrow}", 1)):
                value = value.replace(name, str(today + offset * DAY))
        case dict():
            return {key: _with_dates(item, today) for key, item in value.items()}
        case list():
            return [_with_dates(item, today) for item in value]
    return value


def _first_understood(texts: list[str], is_error: bool, now: datetime) -> list[Reading]:
    faults = []
    for text in texts or [""]:
        try:
            return shapes.from_tool(text, is_error, WHO, now)
        except SourceError as fault:
            faults.append(fault)
    raise faults[0]


def _use(tools: list[str]) -> str:
    names = [name for name in tools if _TOOL_NAME.fullmatch(name)]
    likely = [name for name in names if re.search("readiness|energy", name, re.IGNORECASE)]
    if not names:
        return "It offers none: check mcp.command."
    return f"Set it to one of these: {', '.join((likely or names)[:MAX_TOOLS_SHOWN])}."
