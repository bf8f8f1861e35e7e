"""The board as lists: every agent, and what waits for the user."""

import textwrap

import trio

from thanos_voice.base.plain import plain, shorten
from thanos_voice.board.agent import Agent, Cause
from thanos_voice.board.board import Board
from thanos_voice.board.overview import Overview, standing_of
from thanos_voice.ipc.reports import AgentReport, Unattended
from thanos_voice.news import KEPT_CHARACTERS, REQUESTS
from thanos_voice.outputs.feed import Feed, agent_report
from thanos_voice.words.patterns import deferred
from thanos_voice.words.redact import redact, redact_turn

MAX_TASK_CHARACTERS = 100
_PASTE_TAG = deferred(r"</?pasted_content[^<>]{0,40}>")  # Claude Code's.


def unattended(board: Board, now: float) -> list[Overview]:
    """One for each request and result, most urgent first.

    Whoever ends a session has been back to it, but nobody chose the end of one that died.
    """
    views = (
        Overview(agent, standing_of(news), news.since, news)
        for agent in board.agents.values()
        for news in (*agent.requests.values(), agent.result)
        if news and not news.exclusion and (agent.is_live or news.kind == "died")
        if news.due <= now or news.kind in REQUESTS
    )
    return sorted(views, key=lambda view: view.urgency)


async def agent_reports(views: list[Overview], feed: Feed) -> list[AgentReport]:
    return [
        agent_report(view, await (feed.summary(view.news) if view.news else _work(view.agent)))
        for view in views
    ]


async def unattended_reports(views: list[Overview], feed: Feed) -> list[Unattended]:
    return [
        Unattended(report, news.kind, news.kind in REQUESTS and not news.is_known_unanswered)
        for view, report in zip(views, await agent_reports(views, feed), strict=True)
        if (news := view.news)
    ]


async def _work(agent: Agent) -> str:
    """Only what is true of this turn. The last one's result would read as news."""
    if not agent.in_turn or agent.is_blocked:
        return "Waiting for its background work" if agent.has_background_work else ""
    if agent.cause is Cause.SCHEDULE:
        return "Running a scheduled prompt"
    if agent.cause is not Cause.USER or not agent.prompt:
        return ""
    asked = agent.last_exchange.reply if agent.last_exchange else ""
    return await trio.to_thread.run_sync(_task, agent.prompt, asked, abandon_on_cancel=True)


def _task(prompt: str, earlier_reply: str) -> str:
    """The earlier reply may have asked for the secret that the prompt gives."""
    ends = (shorten(text, KEPT_CHARACTERS) for text in (_PASTE_TAG.sub(" ", prompt), earlier_reply))
    safe = redact(redact_turn(*ends)[0])
    words = plain(safe.partition("```")[0])
    return words and textwrap.shorten(f"You said: {words}", MAX_TASK_CHARACTERS, placeholder="…")
