"""The rules for how a turn begins, goes on, or is cut short."""

from msgspec.structs import replace

from thanos_voice.board import reasons
from thanos_voice.board.agent import Agent, Call, Cause, Ending, Subagent
from thanos_voice.board.requests import LATE_HOOK_SECONDS, is_of_turn_just_ended
from thanos_voice.board.results import end_turn, finished
from thanos_voice.board.states import State, Trigger
from thanos_voice.board.update import Update
from thanos_voice.events import Answer, EventType, prompt_mark, text_mark
from thanos_voice.news import Attended, News

# A subagent that has been silent so long may have died unreported.
SUBAGENT_SILENT_SECONDS = 120


def prompted(update: Update) -> None:
    agent = update.agent
    if prompt_mark(update.event.prompt) in agent.schedule:
        _machine_prompted(update, Cause.SCHEDULE)
        return
    for name, subagent in list(agent.subagents.items()):
        if subagent.is_busy and _may_have_died(update, subagent):
            agent.saw_subagent(name, False, subagent.seen)
    for call, request in list(agent.requests.items()):
        if not _outlives_a_prompt(update, call, request):
            update.retract_request(call, reasons.NEW_PROMPT)
    if agent.aside and agent.aside.kind == "session_start":
        agent.aside = None  # Codex and OpenCode start a session with its first prompt.
    update.retract_aside(reasons.NEW_PROMPT)
    if not _was_queued_before_failure(update):
        update.retract_result(reasons.NEW_PROMPT)
        update.changes.append(Attended(update.event))
    agent.prompt, agent.prompted_at = update.event.prompt, update.now
    agent.cause, agent.awaits_subagents = Cause.USER, False
    agent.has_unnamed_subagents, agent.knows_every_call = False, True
    agent.open_todos.clear()
    if not agent.in_turn:  # A prompt typed during a turn ends none of its calls.
        agent.running = {call: id_ for call, id_ in agent.running.items() if call in agent.requests}
    agent.move(Trigger.WORK)


def _was_queued_before_failure(update: Update) -> bool:
    """What was typed during a turn may be reported at its end, and nobody has seen that end."""
    result = update.agent.result
    if not result or result.kind != "failed":
        return False
    # Hosts that name no turn report as a prompt that a hook has sent the agent back.
    if update.held_result and result.event.was_sent_back and not update.event.turn:
        return False
    return 0 <= update.now - result.since < LATE_HOOK_SECONDS


def _may_have_died(update: Update, subagent: Subagent) -> bool:
    return update.now - subagent.seen > SUBAGENT_SILENT_SECONDS


def _outlives_a_prompt(update: Update, call: Call, request: News) -> bool:
    """It may have been queued before a subagent asked. Without a sure end, a request would stay."""
    if request.event.outlives_turn:
        return update.now - request.since <= SUBAGENT_SILENT_SECONDS
    subagent = update.agent.subagents.get(call.subagent)
    is_busy = bool(subagent and subagent.is_busy)
    will_end = (is_busy and request.is_known_unanswered) or request.event.answer is Answer.REPORTED
    return bool(call.subagent) and (will_end or update.event.spares_subagents)


def prompted_or_resumed(update: Update) -> None:
    """A host's own prompt belongs to the turn that is under way, or to the one just ended."""
    agent = update.agent
    if agent.in_turn or update.event.turn == agent.ended_turn != "":
        working(update)
    else:
        prompted(update)


def resumed(update: Update) -> None:
    update.agent.commands.pop(update.event.ended_command, None)
    _machine_prompted(update, Cause.BACKGROUND)


def ticked(update: Update) -> None:
    _machine_prompted(update, Cause.SCHEDULE)


def working(update: Update) -> None:
    if not update.agent.in_turn:
        update.back_at_work()


def went_on(update: Update) -> None:
    """A queued prompt was typed before the failure, which stands until that turn shows work."""
    result = update.agent.result
    if not (result and (result.kind, result.event.followed_by) == ("failed", "queued prompt")):
        update.retract_result(reasons.BACK_AT_WORK)
    update.agent.commands.clear()
    update.agent.cause = Cause.USER
    update.agent.move(Trigger.WORK)


def replied(update: Update) -> None:
    agent, ending = update.agent, update.agent.turn.ending
    is_rest_of_turn = not agent.in_turn and ending and ending.turn == update.event.turn
    if not (is_rest_of_turn or is_of_turn_just_ended(update)):
        update.back_at_work()
        agent.turn.reply = update.event.reply


def refused(update: Update) -> None:
    if update.event.answer is not Answer.REPORTED:
        of = "" if _waits_only_for_the_user(update.agent) else None
        _cut_short(update, reasons.REFUSED, of=of)
        return
    update.retract_request(update.call, reasons.REFUSED)
    if not update.event.subagent:
        update.agent.move(Trigger.REFUSAL)


def _waits_only_for_the_user(agent: Agent) -> bool:
    """Then any subagent is in the background, and a refusal ends none of its requests."""
    own = [call for call in agent.running if not call.subagent]
    return agent.knows_every_call and bool(own) and all(call in agent.requests for call in own)


def interrupted(update: Update) -> None:
    _cut_short(update, reasons.INTERRUPTED)


def went_idle(update: Update) -> None:
    """Subagents in the background go on, and so do their requests."""
    if not update.agent.in_turn or update.event.followed_by:
        return
    asks = any(not call.subagent for call in update.agent.requests)
    # An error's hook may still be on its way.
    _cut_short(update, reasons.REFUSED if asks else reasons.INTERRUPTED, of="", is_guess=True)


def goal_ended(update: Update) -> None:
    agent, schedule = update.agent, update.agent.schedule
    if not agent.in_turn:
        return
    in_calls = {call.subagent for call in agent.running}
    busy = {
        name
        for name, each in agent.subagents.items()
        if each.is_busy and (name in in_calls or not _may_have_died(update, each))
    }
    agent.subagents.clear()  # One that has failed or been stopped would hold this back for good.
    update.event = replace(update.event, type=EventType.FINISHED)
    finished(update)
    agent.schedule, agent.background = schedule, agent.background | busy
    agent.awaits_subagents = False  # The host starts a turn when one has finished.


def stumbled(update: Update) -> None:
    update.agent.move(Trigger.STUMBLE)
    update.agent.turn.error = update.event.detail


def stalled(update: Update) -> None:
    if update.agent.state is not State.STALLED:
        update.agent.move(Trigger.STALL)
        update.agent.turn.error = update.event.detail
        update.raise_result("failed")


def _machine_prompted(update: Update, cause: Cause) -> None:
    agent = update.agent
    agent.knows_every_call |= not agent.in_turn
    if cause is Cause.BACKGROUND:
        update.retract_held_result(reasons.BACK_AT_WORK)
    if not (agent.in_turn and agent.cause is Cause.USER):  # It may join a turn that is under way.
        agent.cause = cause
    agent.move(Trigger.WORK)


def _cut_short(update: Update, reason: str, of: str | None = None, is_guess: bool = False) -> None:
    update.retract_requests(reason, of=of)
    # OpenCode may go idle just before it reports the Esc that ended the turn.
    has_just_ended = update.now - update.agent.ended_at < LATE_HOOK_SECONDS
    # In the user's own turn, a result is the failure that its queued prompt has left standing.
    if update.agent.state is State.STALLED or has_just_ended or update.agent.cause is Cause.USER:
        update.retract_result(reason)
    update.agent.subagents.clear()
    end_turn(update, Ending(update.event.turn, text_mark("")), "done")
    update.agent.was_cut_short = not is_guess
    update.ignore("done", reason)
