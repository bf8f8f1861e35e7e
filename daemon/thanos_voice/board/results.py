"""The rules for what the end of a turn means. In doubt, they would rather not say "done"."""

from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent, Call, Cause, Ending
from thanos_voice.board.background import runs_for_ever
from thanos_voice.board.requests import LATE_HOOK_SECONDS, is_of_turn_just_ended, open_request
from thanos_voice.board.states import State, Trigger
from thanos_voice.board.update import IN_THE_REPLY, Update
from thanos_voice.events import Answer, Event, Task, text_mark
from thanos_voice.judge import judge
from thanos_voice.news import Kind

BACKGROUND_HOLD_SECONDS = 120
SENT_BACK_HOLD_SECONDS = 15
WAKING_HOLD_SECONDS = 5
UNNAMED_SUBAGENT_HOLD_SECONDS = 3
NEXT_TURN_HOLD_SECONDS = 3  # It begins only once every hook for this one's end has returned.

_NO_NEWS = {State.REFUSED: reasons.REFUSED, State.COMPACTED: reasons.COMPACTION}


def finished(update: Update) -> None:
    agent, event = update.agent, update.event
    ending = Ending(event.turn, text_mark(event.reply))
    lacks_reply = event.reply_may_follow and not (event.reply or agent.in_turn)
    if ending == agent.turn.ending or (lacks_reply and event.turn == agent.ended_turn != ""):
        still_idle(update)
        return
    no_news = None if event.reply else _NO_NEWS.get(agent.state)
    error = "" if event.reply or agent.state is State.COMPACTED else agent.turn.error
    agent.last_reply_hash = ending.reply_hash
    update.event = event = replace(
        event,
        prompt=event.prompt or agent.prompt,
        reply="" if no_news or error else event.reply or agent.turn.reply,
        detail=error,
        answer=Answer.IMPLIED,  # A question in a reply is answered by a prompt.
    )
    kind = "failed" if error else _kind(update)
    work, delay = _background_work(update), _delay(update, kind)
    _close_ended_calls(update, of="" if work == reasons.BACKGROUND_AGENTS else None)
    agent.cause = _cause(update)  # It goes by the last turn's end, which is about to be replaced.
    if not no_news:
        _close_answered_question(update)
    reason = no_news or (_why_no_result(update, work) if kind in ("done", "stopped") else None)
    if reason != reasons.TICK:  # Nothing has come of a quiet tick, so the last result stands.
        update.retract_result(reasons.SUPERSEDED)
    agent.background = frozenset(task.id for task in _tasks(update))
    agent.schedule = frozenset(job.prompt for job in event.schedule)
    end_turn(update, ending, kind)
    agent.has_background_work = work is not None
    if event.reply:
        agent.last_exchange = event
    agent.awaits_subagents = reason == reasons.BACKGROUND_AGENTS and event.background is None

    if reason:
        update.ignore(kind, reason)
    elif kind == "question":
        open_request(update, IN_THE_REPLY, kind, _least_delay(update))
    else:
        update.raise_result(kind, max(delay, _least_delay(update), _next_turn_delay(event, kind)))


def errored(update: Update) -> None:
    agent = update.agent
    if agent.was_cut_short and is_of_turn_just_ended(update):  # Cursor reports Esc as both.
        return
    ending = Ending(update.event.turn, text_mark(""))
    is_again = ending == agent.turn.ending and agent.ended_as == "failed"
    is_repeat = is_again or agent.state is State.STALLED
    _close_ended_calls(update, of="")
    if not is_again:
        _close_answered_question(update)
    end_turn(update, ending, "failed")
    if is_repeat:
        update.ignore("failed", reasons.REPEAT)
    else:
        update.raise_result("failed", _least_delay(update))


def still_idle(update: Update) -> None:
    """If we saw a turn begin, then we missed its end, or the notice is older than the turn."""
    agent = update.agent
    is_old = update.now - max(agent.since, agent.prompted_at or 0) >= LATE_HOOK_SECONDS
    # A version that names no turn reports no Esc either, which ends a turn with no news.
    is_missed = agent.in_turn and agent.cause and is_old and update.event.turn
    if not is_missed or update.event.subagent:
        update.ignore(agent.ended_as, reasons.REPEAT)
        return
    is_tick = agent.cause is Cause.SCHEDULE
    _close_ended_calls(update, of="")
    end_turn(update, Ending(update.event.turn, text_mark("")), "stopped")
    if is_tick or agent.requests:
        update.ignore("stopped", reasons.TICK if is_tick else reasons.REQUEST_OPEN)
    else:
        update.raise_result("stopped")


def end_turn(update: Update, ending: Ending, kind: Kind) -> None:
    agent = update.agent
    agent.move(Trigger.END)
    agent.has_background_work = False
    agent.commands.clear()
    agent.turn.ending, agent.ended_as, agent.ended_at = ending, kind, update.now
    agent.last_cause, agent.cause = _cause(update), None
    agent.ended_turn, agent.was_cut_short, agent.may_wake_subagent = ending.turn, False, False
    if agent.aside and agent.aside.kind == "tool":
        update.retract_aside(reasons.SUPERSEDED)


def _cause(update: Update) -> Cause:
    """A turn whose start we missed was the user's, unless a hook sent the agent back to work."""
    agent, event = update.agent, update.event
    if agent.cause or event.was_sent_back:
        return agent.cause or agent.last_cause
    if event.hides_own_prompts and agent.ended_at:
        return Cause.SCHEDULE if agent.schedule and not agent.background else Cause.BACKGROUND
    # A teammate's message starts a turn with no prompt, under the id of the turn before.
    return Cause.BACKGROUND if _has_team(event) and event.turn == agent.ended_turn else Cause.USER


def _kind(update: Update) -> Kind:
    agent, event = update.agent, update.event
    kind = judge(event.reply)
    will_wake = any(not job.recurs and job.prompt not in agent.schedule for job in event.schedule)
    is_cut_off = event.is_cut_off or (agent.turn.has_only_calls and not event.reply)
    may_wait = any(request.event.outlives_turn for request in agent.requests.values())
    is_unfinished = is_cut_off or any(agent.open_todos.values()) or will_wake or may_wait
    return "stopped" if kind == "done" and is_unfinished else kind


def _background_work(update: Update) -> str | None:
    """What is still running that will start another turn when it ends."""
    agent, tasks = update.agent, update.event.background
    if tasks is None:  # The host lists none, so we go by its subagents' own events.
        asks = any(call.subagent for call in _requests_of_turn(agent))
        return reasons.BACKGROUND_AGENTS if asks or agent.has_busy_subagents() else None
    for task in tasks:
        is_new = task.id not in agent.background
        # A teammate is listed as running for as long as it exists, idle or not.
        has_begun = is_new and not agent.has_idle_subagents()
        if task.kind == "agent" or (
            task.kind == "teammate" and (has_begun or agent.has_busy_subagents())
        ):
            return reasons.BACKGROUND_AGENTS
    # A monitor may run all day, and must not silence the user's later turns.
    monitors = {task.id for task in tasks if task.kind == "monitor"}
    is_awaited = monitors - agent.background or (monitors and _cause(update) is not Cause.USER)
    return reasons.MONITOR if is_awaited else None


def _delay(update: Update, kind: Kind) -> float:
    agent, event = update.agent, update.event
    commands = (task for task in _tasks(update) if task.kind == "command")
    if kind != "failed" and any(
        task.id not in agent.background and not runs_for_ever(task) for task in commands
    ):
        return BACKGROUND_HOLD_SECONDS
    if event.was_sent_back:
        return SENT_BACK_HOLD_SECONDS
    is_waking = agent.may_wake_subagent and _has_team(event)
    return WAKING_HOLD_SECONDS if is_waking and kind != "failed" else 0


def _least_delay(update: Update) -> float:
    """Time for the end of a call to show that it was only a subagent that ended."""
    return UNNAMED_SUBAGENT_HOLD_SECONDS if update.agent.has_unnamed_subagents else 0


def _next_turn_delay(event: Event, kind: Kind) -> float:
    """A goal's next step takes up a failure. A queued prompt was typed before there was one."""
    is_held = event.followed_by == "goal step" or (event.followed_by and kind != "failed")
    return NEXT_TURN_HOLD_SECONDS if is_held else 0


def _tasks(update: Update) -> tuple[Task, ...]:
    return (*(update.event.background or ()), *update.agent.commands.values())


def _has_team(event: Event) -> bool:
    return any(task.kind == "teammate" for task in event.background or ())


def _why_no_result(update: Update, work: str | None) -> str | None:
    agent = update.agent
    if work:
        return work
    if _cause(update) is Cause.SCHEDULE:
        return reasons.TICK
    if _requests_of_turn(agent):
        return reasons.REQUEST_OPEN
    is_short = (
        agent.prompted_at is not None
        and 0 <= update.now - agent.prompted_at < update.settings.min_turn_seconds
    )
    return reasons.SHORT_TURN if is_short and not _delay(update, "done") else None


def _requests_of_turn(agent: Agent) -> list[Call]:
    """Any other may have been refused long ago, so it must not silence a result."""
    return [call for call, request in agent.requests.items() if not request.event.outlives_turn]


def _close_ended_calls(update: Update, of: str | None) -> None:
    """A turn cannot end while one of its own calls waits."""
    for call in _requests_of_turn(update.agent):
        if call != IN_THE_REPLY and of in (None, call.subagent):
            update.retract_request(call, reasons.SUPERSEDED)


def _close_answered_question(update: Update) -> None:
    if _cause(update) is Cause.USER and not update.event.was_sent_back:
        update.retract_request(IN_THE_REPLY, reasons.SUPERSEDED)
