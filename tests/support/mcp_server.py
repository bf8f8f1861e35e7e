"""An MCP server on the official SDK, with the tools of the Oura servers that people use.

SCORE sets today's score ("" for none yet), FAULT a way to fail, and PIDS a file for process ids.
"""

import json
import os
import signal
import subprocess
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from mcp.server import MCPServer

SCORE = int(os.environ["SCORE"]) if os.environ.get("SCORE") else None
FAULT = os.environ.get("FAULT")
TODAY = date.today()
server = MCPServer("ring")
text_tool = server.tool(structured_output=False)


def days_between(start, end):
    scores = {TODAY - timedelta(days=2): 11, TODAY: SCORE, TODAY - timedelta(days=3): 12}
    return [
        {"day": str(day), "score": score, "contributors": {"hrv_balance": 91}}
        for day, score in scores.items()
        if score is not None and start <= str(day) < end
    ]


@text_tool
def get_daily_readiness(startDate: str, endDate: str) -> str:
    misbehave()
    os.write(1, b"Fetching daily_readiness\n")
    return json.dumps({"data": days_between(startDate, endDate), "next_token": None})


@server.tool()
def get_readiness_data(start_date: str, end_date: str) -> dict[str, object]:
    return {"data": days_between(start_date, end_date)}


@server.tool()
def get_today_readiness_data() -> dict[str, object]:
    if os.environ.get("OURA_API_TOKEN") != "token-5b2e":
        return {"error": "Oura client not initialized. Please provide an access token."}
    return {"data": [{"day": str(TODAY), "score": SCORE}]}


@text_tool
def get_readiness(start_date: str = "", end_date: str = "") -> str:
    return "\n\n---\n\n".join(
        f"## Readiness: {day['day']}\n**Score:** {day['score']} (Good)\n\n- HRV Balance: 91"
        for day in days_between(start_date, end_date)
    )


@text_tool
def oura_get_today_readiness(date: str = "") -> str:
    contributors = {"sleep_quality": {"score": 13}}
    return json.dumps({"date": date, "score": SCORE, "contributors": contributors, "source": "api"})


@server.tool()
def workos_get_energy(limit: int = 5) -> list[dict[str, object]]:
    now = datetime.now(UTC)
    return [
        {"id": 2, "level": "high", "ouraReadiness": SCORE, "recordedAt": now.isoformat()},
        {"id": 1, "level": "low", "ouraReadiness": 14, "recordedAt": "2020-01-01T08:00:00.000Z"},
    ][:limit]


@text_tool
def recovery(on: str, offset: int) -> str:
    """Answers only for today, and only if none of the daemon's keys reached it."""
    return (
        str(SCORE + offset) if on == str(TODAY) and "OPENROUTER_API_KEY" not in os.environ else ""
    )


def misbehave():
    if FAULT in ("hang", "linger"):
        helper = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL)
        Path(os.environ["PIDS"]).write_text(f"{os.getpid()} {os.getppid()} {helper.pid}")
    if FAULT == "hang":
        time.sleep(600)
    if FAULT == "crash":
        os._exit(1)
    if FAULT == "raise":
        raise RuntimeError("words-from-the-server")


if __name__ == "__main__":
    print("Oura MCP server running on stdio", flush=True)
    if FAULT in ("hang", "linger"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    server.run()
    if FAULT in ("hang", "linger"):
        time.sleep(600)
