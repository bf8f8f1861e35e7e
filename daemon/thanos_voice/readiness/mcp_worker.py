"""A process that makes one MCP call with the official SDK, prints the outcome and exits."""

import os
import resource
import sys
from datetime import date
from typing import Any, Literal, NoReturn, TextIO

import msgspec
import trio
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types

from thanos_voice import __version__
from thanos_voice.readiness.days import DAY
from thanos_voice.readiness.mcp_messages import (
    MAX_RESULT_BYTES,
    Broken,
    Call,
    NoSuchTool,
    Outcome,
    Result,
)

MAX_TOOL_PAGES = 20
MAX_GROWTH_BYTES = 100 << 20
MEMORY_CHECK_SECONDS = 0.05
DAYS_FROM_TODAY = {"startdate": -1, "enddate": 1, "date": 0, "day": 0}

# The SDK starts the server in a new session, out of reach of our own guardian, and hands it no
# descriptor beyond the standard three. So standard error carries a pipe from us to a watcher in
# that session, which kills the server's group when we end, however we end.
TETHER = (
    "/bin/sh",
    "-c",
    '( { trap "" TERM; read _ <&2; kill -KILL 0; } >/dev/null & ); exec "$@" 2>/dev/null',
    "sh",
)


def main() -> None:
    call = msgspec.json.decode(sys.stdin.buffer.readline(), type=Call)
    watched_end, _held_until_exit = os.pipe()
    with open(watched_end) as tether:
        trio.run(_run, call, tether)


async def _run(call: Call, tether: TextIO) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_limit_memory)
        # The handshake first: servers on early SDKs crash at the newer protocol's opening probe.
        if not await _call(call, tether, "legacy") and not await _call(call, tether, "auto"):
            _print(Broken("refused"))
        nursery.cancel_scope.cancel()


async def _call(call: Call, tether: TextIO, mode: Literal["legacy", "auto"]) -> bool:
    """Print the outcome. Returns False instead if the server turned the connection down."""
    server = StdioServerParameters(command=TETHER[0], args=[*TETHER[1:], *call.argv], env=call.env)
    answered = False
    try:
        async with Client(
            stdio_client(server, errlog=tether),
            mode=mode,
            client_info=types.Implementation(name="thanos-voice", version=__version__),
            validate_tool_results=False,
        ) as client:
            _print(await _use_tool(client, call))
            answered = True
    except* MCPError as errors:
        if errors.subgroup(_is_closed):
            _print(Broken("stopped"))
            answered = True
    return answered


def _is_closed(error: BaseException) -> bool:
    return isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED


async def _use_tool(client: Client, call: Call) -> Outcome:
    try:
        tools = await _tools(client)
        if call.tool not in tools:
            return NoSuchTool(list(tools))
        arguments = {**_dates_for(tools[call.tool], call.today), **call.arguments}
        result = await client.call_tool(call.tool, arguments)
    except MCPError as error:
        return Broken("stopped" if _is_closed(error) else "refused")
    texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
    if len(texts) > 1:  # The Python SDK sends a list as one block an item.
        texts = [f"[{','.join(texts)}]", "\n".join(texts), *texts]
    if result.structured_content is not None:
        texts.append(msgspec.json.encode(result.structured_content).decode())
    return Result(texts, bool(result.is_error))


async def _tools(client: Client) -> dict[str, types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(MAX_TOOL_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return tools


def _dates_for(tool: types.Tool, today: date) -> dict[str, Any]:
    """Fill in the tool's date parameters, however it spells them."""
    return {
        name: str(today + offset * DAY)
        for name in tool.input_schema.get("properties") or ()
        if (offset := DAYS_FROM_TODAY.get(name.lower().replace("_", ""))) is not None
    }


async def _limit_memory() -> NoReturn:
    """The SDK buffers a line of any length, and a wrong program may never end one."""
    limit = _peak_bytes() + MAX_GROWTH_BYTES
    while _peak_bytes() < limit:  # noqa: ASYNC110 (no event tells of growth)
        await trio.sleep(MEMORY_CHECK_SECONDS)
    _print(Broken("flooded"))
    os._exit(1)


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _print(outcome: Outcome) -> None:
    """Only the first outcome counts."""
    if not sys.stdout.closed:
        line = msgspec.json.encode(outcome)
        if len(line) > MAX_RESULT_BYTES:
            line = msgspec.json.encode(Broken("flooded"))
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.close()


if __name__ == "__main__":
    main()
