"""The rules for requests, and for the tool calls that they are about.

Only the user, or the end of its own call or session, closes a request. Other calls run beside it,
and their hooks arrive late and out of order, so they prove nothing.
"""

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.board import reasons
from thanos_voice.board.agent import Call
from thanos_voice.board.update import IN_THE_REPLY, Update
from thanos_voice.events import Answer, EventType
from thanos_voice.news import Kind, Repeated, Revised

AUTOMATIC_APPROVAL_SECONDS = 0.4  # 0.3, and the time that the next hook takes to reach us.
SAME_REQUEST_SECONDS = 30
LATE_HOOK_SECONDS = 2
MAX_OPEN_REQUESTS = 32
MAX_COMMANDS = 32


def permission_asked(update: Update) -> None:
    _ask(update, "permission")


def question_asked(update: Update) -> None:
    _ask(update, "question")


def still_asking(update: Update) -> None:
    """A notice says "permission" for a question tool too."""
    if not _confirm(update):
        _notice(update, "permission", "question")


def still_questioning(update: Update) -> None:
    _notice(update, "question")


def seen_open(update: Update) -> None:
    requests, call = update.agent.requests, _call_asked_about(update)
    if call in requests and not requests[call].is_known_unanswered:
        event = replace(requests[call].event, answer=Answer.IMPLIED)
        requests[call] = replace(requests[call], event=event, is_doubted=False)
        update.changes.append(Revised(requests[call]))


def doubted(update: Update) -> None:
    if (call := _call_asked_about(update)) in update.agent.requests:
        _doubt(update, call, True)


def disconnected(update: Update) -> None:
    for call in update.agent.requests:
        _doubt(update, call, True)


def answered(update: Update) -> None:
    close_answered(update, _call_asked_about(update))


def close_answered(update: Update, call: Call) -> None:
    """The call runs, or has run."""
    update.retract_request(call, reasons.ANSWERED)
    for other, request in update.agent.requests.items():
        if other.subagent == call.subagent and request.event.is_in_batch:
            _doubt(update, other, True)


def tool_started(update: Update) -> None:
    agent, event, call = update.agent, update.event, update.call
    if _is_housekeeping(update):
        return
    if event.answer is Answer.REPORTED:  # Such a host starts no call while it asks about it.
        update.retract_request(call, reasons.ANSWERED)
    agent.start_call(call, event.call_id)
    agent.may_wake_subagent |= event.wakes_subagent
    agent.has_unnamed_subagents |= event.awaits_unnamed_subagent
    if event.proves_no_wait:
        update.retract_request(IN_THE_REPLY, reasons.BACK_AT_WORK)
    for other, request in list(agent.requests.items()):
        is_earlier = update.now - request.since >= LATE_HOOK_SECONDS
        if other.subagent != event.subagent or other == IN_THE_REPLY or not is_earlier:
            continue
        if other == call:  # It is being tried again, so the first try has ended.
            update.retract_request(call, reasons.ANSWERED)
        elif request.event.answer is not Answer.REPORTED:
            _doubt(update, other, True)  # A refusal may have gone unreported.
    if event.subagent:
        agent.saw_subagent_work(event.subagent, update.now, LATE_HOOK_SECONDS)
    elif call not in agent.requests and not _is_late(update):
        update.back_at_work()
        narrate = event.preferences.narrate_tools
        if update.settings.tool_calls if narrate is None else narrate:
            update.raise_aside("tool")


def tool_ended(update: Update) -> None:
    agent, event = update.agent, update.event
    if _is_housekeeping(update):
        return
    known = agent.end_call(update.call, event.call_id)
    own = [known or update.call, Call(event.subagent, "")]
    if not known and update.call not in agent.requests:
        # With no start of either to go by, the tool's name is all that ties them together.
        alike = [
            call
            for call, request in agent.requests.items()
            if call.subagent == event.subagent
            and call not in agent.running
            and request.event.tool == event.tool
            and request.event.answer is not Answer.REPORTED
        ]
        if agent.end_forgotten_call(event.subagent, event.tool):
            for call in alike:
                _doubt(update, call, True)
        else:
            own += alike
    for call in own:
        if call != IN_THE_REPLY:
            close_answered(update, call)
    for name in event.ended_subagents:
        if name in agent.subagents:
            update.retract_requests(reasons.SUPERSEDED, of=name)
            agent.saw_subagent(name, False, update.now)
    if event.subagent:
        return
    agent.commands.pop(event.ended_command, None)
    if command := event.started_command:
        remember(agent.commands, command.id, command, MAX_COMMANDS)
    agent.turn.reply = ""  # What came before a tool call is not the turn's last word.
    ending = agent.turn.ending
    if event.awaits_unnamed_subagent:  # So any end that came meanwhile was the subagent's.
        update.retract_request(IN_THE_REPLY, reasons.SUBAGENT)
        update.back_at_work()
    elif not known and (ending is None or ending.turn != event.turn):
        update.back_at_work()
    agent.turn.has_only_calls = event.sends_each_text


def open_request(update: Update, call: Call, kind: Kind, delay: float = 0) -> None:
    requests = update.agent.requests
    update.retract_request(call, reasons.SUPERSEDED)
    if len(requests) >= MAX_OPEN_REQUESTS:
        update.retract_request(next(iter(requests)), reasons.SUPERSEDED)
    if update.agent.result and update.agent.result.kind == "done":
        update.retract_result(reasons.REQUEST_OPEN)
    requests[call] = update.raise_news(kind, delay)


def is_of_turn_just_ended(update: Update) -> bool:
    """A queued prompt may have started the next turn already."""
    has_just_ended = 0 <= update.now - update.agent.ended_at < LATE_HOOK_SECONDS
    return has_just_ended and update.event.turn == update.agent.ended_turn != ""


def _ask(update: Update, kind: Kind) -> None:
    agent, event, call = update.agent, update.event, _call_asked_about(update)
    if event.needs_notice:
        remember(agent.unconfirmed, call, event, MAX_OPEN_REQUESTS)
        return
    earlier = agent.requests.get(call)
    is_same = earlier and (earlier.kind, earlier.event.dialog) == (kind, event.dialog)
    is_other_call = event.call_id and agent.running.get(call, "") not in ("", event.call_id)
    limit = LATE_HOOK_SECONDS if kind == "question" and is_other_call else SAME_REQUEST_SECONDS
    if kind == "question":
        agent.start_call(call, event.call_id)
    if earlier and is_same and update.now - earlier.since < limit:
        update.ignore(kind, reasons.REPEAT)
        return
    if not call.subagent:
        update.back_at_work()
    if kind == "permission" and event.has_reviewer:
        update.ignore(kind, reasons.REVIEWED)
    else:
        open_request(update, call, kind, AUTOMATIC_APPROVAL_SECONDS)


def _confirm(update: Update) -> bool:
    """Opens the latest request that this notice may be for. Earlier ones may never get theirs."""
    agent = update.agent
    calls = [call for call in agent.unconfirmed if call.subagent == update.event.subagent]
    if not calls:
        return False
    asked = agent.unconfirmed.pop(calls[-1])
    # Some versions report a call's start only once it is allowed, and so show every answer.
    answer = asked.answer if calls[-1] in agent.running else Answer.IMPLIED
    preferences = update.event.preferences  # A reload may have changed them.
    update.event = replace(asked, needs_notice=False, answer=answer, preferences=preferences)
    _ask(update, "question" if asked.type is EventType.QUESTION_ASKED else "permission")
    return True


def _notice(update: Update, *kinds: Kind) -> None:
    requests = update.agent.requests
    calls = [call for call in requests if call != IN_THE_REPLY and requests[call].kind in kinds]
    if not calls:  # We missed the request.
        _ask(update, kinds[0])
        return
    _doubt(update, calls[-1], False)
    update.ignore(requests[calls[-1]].kind, reasons.REPEAT)
    update.changes.append(Repeated(requests[calls[-1]]))


def _call_asked_about(update: Update) -> Call:
    """Some events name their call only by how its fingerprint starts, or not at all."""
    event = update.event
    if event.tool or event.answer is Answer.REPORTED:
        return update.call
    if event.hides_asker:
        return update.agent.likeliest_call(event.call)
    return update.agent.latest_call(event.subagent, event.call)


def _doubt(update: Update, call: Call, is_doubted: bool) -> None:
    requests = update.agent.requests
    if requests[call].is_doubted != is_doubted:
        requests[call] = replace(requests[call], is_doubted=is_doubted)
        update.changes.append(Revised(requests[call]))


def _is_housekeeping(update: Update) -> bool:
    return update.event.may_be_housekeeping and not update.agent.in_turn


def _is_late(update: Update) -> bool:
    """Whether this hook was overtaken by the end of its own turn."""
    agent = update.agent
    if agent.result and agent.result.event.was_sent_back:  # It is likely to be sent back again.
        return False
    return agent.turn.ending is not None and is_of_turn_just_ended(update)
