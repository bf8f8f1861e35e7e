"""The rules for what happens around turns. Each is announced only if the settings ask for it."""

from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.requests import close_answered, open_request
from thanos_voice.board.states import State, Trigger
from thanos_voice.board.update import IN_THE_REPLY, Update
from thanos_voice.events import Answer, Event, EventType
from thanos_voice.news import Left, Revised

HANDOVER_SECONDS = 10  # For the main agent to take up a subagent's result by itself.
_TAKEN_OVER = (
    *("qualifier", "number", "is_named_by_title"),
    *("state", "prompt", "prompted_at", "cause", "last_exchange"),
    *("background", "has_background_work", "schedule", "awaits_subagents"),
)


def started(update: Update) -> None:
    update.agent.move(Trigger.OPEN)
    if update.settings.session_start:
        update.raise_aside("session_start")


def ended(update: Update) -> None:
    agent = update.agent
    update.retract_requests(reasons.SESSION_ENDED)
    if held := update.held_result:  # No command is left to wait for.
        agent.result = replace(held, due=update.now)
        update.changes.append(Revised(agent.result))
    is_reported = update.event.type is EventType.SESSION_ENDED
    if update.settings.session_end and is_reported and agent.is_live:
        update.raise_aside("session_end")
    agent.prompt, agent.has_moved = "", False
    agent.last_exchange = None
    agent.unconfirmed.clear()
    if agent.is_live:
        update.changes.append(Left(update.event))
    agent.move(Trigger.CLOSE)


def take_over(update: Update, of: Update) -> None:
    """The agent goes on under another session's id, with its work and what it has yet to tell."""
    agent, old = update.agent, of.agent
    if old is agent or not old.is_live:
        return
    for name in _TAKEN_OVER:
        setattr(agent, name, getattr(old, name))
    agent.subagents, agent.open_todos = dict(old.subagents), dict(old.open_todos)
    held, question = of.held_result, old.requests.get(IN_THE_REPLY)
    of.retract_held_result(reasons.SUPERSEDED)
    ended(of)
    update.changes += of.changes
    if held:
        _take_words(update, agent.last_exchange or held.event)
        update.raise_result(held.kind, held.due - update.now)
    if question:
        _take_words(update, question.event)
        open_request(update, IN_THE_REPLY, "question")


def _take_words(update: Update, of: Event) -> None:
    update.event = replace(update.event, prompt=of.prompt, reply=of.reply, answer=of.answer)


def died(update: Update) -> None:
    was_working = update.agent.in_turn
    ended(update)
    if was_working:
        update.raise_result("died")


def subagent_started(update: Update) -> None:
    agent = update.agent
    if not update.event.subagent:
        return
    agent.saw_subagent(update.event.subagent, True, update.now)
    agent.may_wake_subagent = False
    if call := agent.call_with_id(update.event.call_id):  # The one that has started it.
        close_answered(update, call)
    if (held := update.held_result) and held.kind != "failed":
        agent.awaits_subagents = held.event.background is None
        update.retract_result(reasons.BACKGROUND_AGENTS)


def subagent_prompted(update: Update) -> None:
    if update.event.subagent in update.agent.subagents:
        subagent_started(update)


def subagent_idle(update: Update) -> None:
    agent, name = update.agent, update.event.subagent
    if not name:
        return
    update.retract_requests(reasons.SUPERSEDED, of=name)
    agent.saw_subagent(name, False, update.now)
    is_all_over = agent.state is State.IDLE and not (agent.has_busy_subagents() or agent.requests)
    if agent.awaits_subagents and is_all_over:
        agent.awaits_subagents = agent.has_background_work = False
        update.raise_result("stopped", HANDOVER_SECONDS)


def subagent_finished(update: Update) -> None:
    event = update.event
    subagent_idle(update)
    if update.settings.subagent and event.type is EventType.SUBAGENT_FINISHED and not event.detail:
        update.raise_aside("subagent")
    else:
        update.ignore("subagent", reasons.SUBAGENT)


def compacting(update: Update) -> None:
    if update.event.answer is Answer.REPORTED:
        update.agent.move(Trigger.COMPACTION)
    if update.settings.compaction:
        update.raise_aside("compaction")
    else:
        compacted(update)


def compacted(update: Update) -> None:
    update.ignore("compaction", reasons.COMPACTION)
