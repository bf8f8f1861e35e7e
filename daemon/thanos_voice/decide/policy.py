"""What each event makes true, and what it makes untrue.

A session has open requests, at most one result, and at most one optional announcement. An event
adds to those or retracts them; the agenda and the backlog then decide when they are heard.
Readiness plays no part here: it changes the tone, never the facts.

Hosts are noisy. They repeat themselves, their hooks for tool calls arrive late and out of order,
and few of them say when a request is answered. Where the signals are unclear, these rules would
rather repeat a request than miss one, and rather stay silent than say "done".
"""

from collections.abc import Callable, Iterable

import msgspec

from thanos_voice.decide import reasons
from thanos_voice.decide.agenda import Agenda
from thanos_voice.decide.background import runs_for_ever
from thanos_voice.decide.backlog import Item
from thanos_voice.decide.judge import judge
from thanos_voice.decide.sessions import MAX_OPEN_REQUESTS, ActiveProjects, Call, Session
from thanos_voice.events import Answer, Event, Kind, Signal
from thanos_voice.settings.announce import AnnounceSettings

AUTOMATIC_APPROVAL_SECONDS = 0.4  # 0.3, and the time that the next hook takes to reach us.
BACKGROUND_HOLD_SECONDS = 120
SAME_REQUEST_SECONDS = 30
LATE_HOOK_SECONDS = 2
NOTICE_SECONDS = 10  # Claude Code gives its notice after six.

_IN_THE_REPLY: Call = ("", "reply")
_NO_REPLY = ("", hash(""))


class Policy:
    def __init__(self, settings: AnnounceSettings) -> None:
        self.settings = settings
        self.agenda = Agenda()
        self.projects = ActiveProjects()

    def observe(self, event: Event, now: float) -> None:
        session = self.agenda.sessions.touch(event, now)
        session.is_excluded = self.exclusion(event) is not None
        if event.signal is not Signal.SESSION_ENDED and not session.is_excluded:
            self.projects.touch(event, now)
        if not (event.agent and event.signal in _ONLY_FROM_THE_MAIN_AGENT):
            _RULES[event.signal](self, session, event, now)
        self.agenda.tick(now)

    def exclusion(self, event: Event) -> str | None:
        """Why nothing from this event's session is ever said."""
        if event.preferences.muted:
            return reasons.PROJECT_MUTED
        return reasons.HEADLESS if event.headless and not self.settings.headless else None

    def names_projects(self, now: float, about: Iterable[Item] = ()) -> bool:
        """`about` is the news to be told, which counts as activity however old it is."""
        if self.settings.project_names != "auto":
            return self.settings.project_names == "always"
        projects = {*self.projects.lately(now), *(item.event.project for item in about)}
        return len(projects - {""}) > 1

    # The user acts.

    def _prompted(self, session: Session, event: Event, now: float) -> None:
        if session.aside and session.aside.kind == "session_start":
            session.aside = None  # Codex and OpenCode start a session with its first prompt.
        self.agenda.retract_all(session, reasons.NEW_PROMPT)
        self.agenda.backlog.interrupt((event.host, event.session), reasons.NEW_PROMPT)
        session.prompt, session.prompted_at = event.prompt, now
        session.presumed_answered = None
        if not session.in_turn:  # A prompt typed during a turn ends none of its calls.
            session.running.clear()
        self._begin_turn(session)

    def _answered(self, session: Session, event: Event, now: float) -> None:
        self.agenda.retract(session.requests.pop((event.agent, event.call), None), reasons.ANSWERED)

    def _refused(self, session: Session, event: Event, now: float) -> None:
        if event.answer is not Answer.REPORTED:
            self._cut_short(session, event, now, reasons.REFUSED)
            return
        self.agenda.retract(session.requests.pop((event.agent, event.call), None), reasons.REFUSED)
        if not event.agent:
            session.hush = reasons.REFUSED

    def _interrupted(self, session: Session, event: Event, now: float) -> None:
        self._cut_short(session, event, now, reasons.INTERRUPTED)

    def _cut_short(self, session: Session, event: Event, now: float, reason: str) -> None:
        self._close_requests(session, None, reason)
        if session.stalled:
            self._retract_result(session, reason)
        self._end_turn(session, _NO_REPLY, "done")
        self.agenda.leave_unsaid(event, "done", now, reason)

    # The agent works.

    def _resumed(self, session: Session, event: Event, now: float) -> None:
        if session.result and session.result.due > now:
            self._retract_result(session, reasons.BACK_AT_WORK)
        self._begin_turn(session)

    def _working(self, session: Session, event: Event, now: float) -> None:
        if not session.in_turn:
            self._progress(session)

    def _replied(self, session: Session, event: Event, now: float) -> None:
        if session.in_turn or session.ending is None:  # Not the remains of an aborted turn.
            self._progress(session)
            session.reply = event.reply

    def _tool_started(self, session: Session, event: Event, now: float) -> None:
        call = event.agent, event.call
        request = session.requests.get(call)
        session.start_call(call)
        if request and now - request.since < LATE_HOOK_SECONDS:
            return
        if self._reopen(session, now, LATE_HOOK_SECONDS, only=call):
            return
        self._imply_answers(session, event.agent)
        if not event.agent:
            self._progress(session)
            narrate = event.preferences.narrate_tools
            if self.settings.tool_calls if narrate is None else narrate:
                self._aside(session, event, "tool", now)

    def _tool_ended(self, session: Session, event: Event, now: float) -> None:
        call = event.agent, event.call
        was_running = call in session.running
        session.running.pop(call, None)
        if session.presumed_answered and session.presumed_answered[0] == call:
            session.presumed_answered = None
        if request := session.requests.pop(call, None):
            self.agenda.retract(request, reasons.ANSWERED)
        elif not was_running:
            self._imply_answers(session, event.agent)
        elif session.in_turn or event.agent:  # A request for a call that runs beside it stays.
            self._imply_answers(session, event.agent, spare=session.running)
        if not event.agent and not (was_running or request):
            self._progress(session)
        if not event.agent:
            session.reply = ""  # What came before a tool call is not the turn's last word.

    def _begin_turn(self, session: Session) -> None:
        session.in_turn, session.reply, session.stalled = True, "", False
        session.ending = session.hush = session.trouble = None

    def _progress(self, session: Session) -> None:
        self._retract_result(session, reasons.BACK_AT_WORK)
        self.agenda.retract(session.requests.pop(_IN_THE_REPLY, None), reasons.BACK_AT_WORK)
        self._begin_turn(session)

    def _imply_answers(
        self, session: Session, agent: str, spare: dict[Call, None] | None = None
    ) -> None:
        for call, request in list(session.requests.items()):
            is_implied = request.event.answer is not Answer.REPORTED
            if call[0] == agent and is_implied and call not in (spare or ()):
                self.agenda.retract(session.requests.pop(call), reasons.ANSWERED)
                session.presumed_answered = call, request

    def _reopen(self, session: Session, now: float, age: float, only: Call | None = None) -> bool:
        """Take back an implied answer, if its request is younger than `age`."""
        if not session.presumed_answered:
            return False
        call, request = session.presumed_answered
        if now - request.since >= age or only not in (None, call) or call in session.requests:
            return False
        session.presumed_answered = None
        if request.record.outcome == "silent":
            self._open(session, call, request.event, request.kind, now, AUTOMATIC_APPROVAL_SECONDS)
        else:
            session.requests[call] = request
            self.agenda.remind(request, self.settings.remind_minutes * 60)
        return True

    # The agent asks.

    def _permission_asked(self, session: Session, event: Event, now: float) -> None:
        self._ask(session, event, "permission", now)

    def _question_asked(self, session: Session, event: Event, now: float) -> None:
        self._ask(session, event, "question", now)

    def _still_asking(self, session: Session, event: Event, now: float) -> None:
        if session.requests.keys() <= {_IN_THE_REPLY}:
            self._reopen(session, now, NOTICE_SECONDS)
        known = [item for call, item in session.requests.items() if call != _IN_THE_REPLY]
        if known:
            self.agenda.leave_unsaid(event, known[-1].kind, now, reasons.REPEAT)
        else:  # We missed the request.
            self._ask(session, event, "permission", now)

    def _ask(self, session: Session, event: Event, kind: Kind, now: float) -> None:
        call = (event.agent, event.call) if event.call else session.latest_call(event.agent)
        earlier = session.requests.get(call)
        if earlier and earlier.kind == kind and now - earlier.since < SAME_REQUEST_SECONDS:
            self.agenda.leave_unsaid(event, kind, now, reasons.REPEAT)
            return
        if not event.agent:
            self._progress(session)
        if kind == "question":
            session.start_call(call)
        self._open(session, call, event, kind, now, AUTOMATIC_APPROVAL_SECONDS)

    def _open(
        self, session: Session, call: Call, event: Event, kind: Kind, now: float, delay: float
    ) -> None:
        if reason := self.exclusion(event):
            self.agenda.leave_unsaid(event, kind, now, reason)
            return
        self.agenda.retract(session.requests.pop(call, None), reasons.SUPERSEDED)
        if len(session.requests) >= MAX_OPEN_REQUESTS:
            oldest = session.requests.pop(next(iter(session.requests)))
            self.agenda.retract(oldest, reasons.SUPERSEDED)
        session.requests[call] = request = self.agenda.announce(event, kind, now, delay)
        self.agenda.remind(request, self.settings.remind_minutes * 60)

    def _close_requests(self, session: Session, agent: str | None, reason: str) -> None:
        for call in [call for call in session.requests if agent in (None, call[0])]:
            self.agenda.retract(session.requests.pop(call), reason)

    # The turn ends.

    def _finished(self, session: Session, event: Event, now: float) -> None:
        if event.agent:
            self._subagent_finished(session, event, now)
            return
        ending = event.turn, hash(event.reply)
        if ending == session.ending:
            self.agenda.leave_unsaid(event, session.ended_as, now, reasons.REPEAT)
            return
        hush, trouble = (None, None) if event.reply else (session.hush, session.trouble)
        event = msgspec.structs.replace(
            event,
            prompt=event.prompt or session.prompt,
            reply="" if hush or trouble else event.reply or session.reply,
            detail=trouble or "",
            answer=Answer.IMPLIED,  # A question in a reply is answered by a prompt.
        )
        kind: Kind = "failed" if trouble else judge(event.reply)
        agents_run = any(task.is_agent for task in event.background)
        awaited = [
            task
            for task in event.background
            if task.id not in session.background and not runs_for_ever(task)
        ]
        is_short = (
            session.prompted_at is not None
            and 0 <= now - session.prompted_at < self.settings.min_turn_seconds
        )
        session.background = frozenset(task.id for task in event.background)
        session.last_reply = hash(event.reply)
        self._close_requests(session, "" if agents_run else None, reasons.SUPERSEDED)
        self._retract_result(session, reasons.SUPERSEDED)
        self._end_turn(session, ending, kind)

        if hush or agents_run:
            self.agenda.leave_unsaid(event, kind, now, hush or reasons.BACKGROUND_AGENTS)
        elif kind == "question":
            self._open(session, _IN_THE_REPLY, event, kind, now, delay=0)
        elif kind == "done" and awaited:
            self._result(session, event, kind, now, BACKGROUND_HOLD_SECONDS)
        elif kind == "done" and is_short:
            self.agenda.leave_unsaid(event, kind, now, reasons.SHORT_TURN)
        else:
            self._result(session, event, kind, now)

    def _errored(self, session: Session, event: Event, now: float) -> None:
        if event.agent:
            self._subagent_finished(session, event, now)
            return
        ending = event.turn, hash("")
        is_repeat = session.stalled or (ending == session.ending and session.ended_as == "failed")
        self._close_requests(session, "", reasons.SUPERSEDED)
        self._end_turn(session, ending, "failed")
        if is_repeat:
            self.agenda.leave_unsaid(event, "failed", now, reasons.REPEAT)
        else:
            self._result(session, event, "failed", now)

    def _stalled(self, session: Session, event: Event, now: float) -> None:
        if not session.stalled:
            session.stalled = session.in_turn = True
            session.trouble = event.detail
            self._result(session, event, "failed", now)

    def _stumbled(self, session: Session, event: Event, now: float) -> None:
        session.trouble = event.detail

    def _still_idle(self, session: Session, event: Event, now: float) -> None:
        self.agenda.leave_unsaid(event, session.ended_as, now, reasons.REPEAT)

    def _end_turn(self, session: Session, ending: tuple[str, int], kind: Kind) -> None:
        session.ending, session.ended_as = ending, kind
        session.in_turn, session.reply, session.stalled = False, "", False
        session.hush = session.trouble = session.presumed_answered = None
        if session.aside and session.aside.kind == "tool":
            self.agenda.retract(session.aside, reasons.SUPERSEDED)

    def _result(
        self, session: Session, event: Event, kind: Kind, now: float, delay: float = 0
    ) -> None:
        self._retract_result(session, reasons.SUPERSEDED)
        if reason := self.exclusion(event):
            self.agenda.leave_unsaid(event, kind, now, reason)
        else:
            session.result = self.agenda.announce(event, kind, now, delay)

    def _retract_result(self, session: Session, reason: str) -> None:
        self.agenda.retract(session.result, reason)
        session.result = None

    # The optional announcements.

    def _session_started(self, session: Session, event: Event, now: float) -> None:
        session.is_over = False
        if self.settings.session_start:
            self._aside(session, event, "session_start", now)

    def _session_ended(self, session: Session, event: Event, now: float) -> None:
        self._close_requests(session, None, reasons.SESSION_ENDED)
        if session.result:  # No background command is left to wait for.
            session.result.due = min(session.result.due, now)
        if self.settings.session_end and not session.is_over:
            self._aside(session, event, "session_end", now)
        session.prompt, session.in_turn, session.is_over = "", False, True

    def _subagent_finished(self, session: Session, event: Event, now: float) -> None:
        if event.agent:
            self._close_requests(session, event.agent, reasons.SUPERSEDED)
        if self.settings.subagent and event.signal is Signal.SUBAGENT_FINISHED and not event.detail:
            self._aside(session, event, "subagent", now)
        else:
            self.agenda.leave_unsaid(event, "subagent", now, reasons.SUBAGENT)

    def _compacting(self, session: Session, event: Event, now: float) -> None:
        if event.answer is Answer.REPORTED:
            session.hush, session.trouble = reasons.COMPACTION, None
        if self.settings.compaction:
            self._aside(session, event, "compaction", now)
        else:
            self._compacted(session, event, now)

    def _compacted(self, session: Session, event: Event, now: float) -> None:
        self.agenda.leave_unsaid(event, "compaction", now, reasons.COMPACTION)

    def _aside(self, session: Session, event: Event, kind: Kind, now: float) -> None:
        if reason := self.exclusion(event):
            self.agenda.leave_unsaid(event, kind, now, reason)
        else:
            self.agenda.retract(session.aside, reasons.SUPERSEDED)
            session.aside = self.agenda.announce(event, kind, now)


_RULES: dict[Signal, Callable[[Policy, Session, Event, float], None]] = {
    Signal.PROMPTED: Policy._prompted,
    Signal.ANSWERED: Policy._answered,
    Signal.REFUSED: Policy._refused,
    Signal.INTERRUPTED: Policy._interrupted,
    Signal.RESUMED: Policy._resumed,
    Signal.WORKING: Policy._working,
    Signal.REPLIED: Policy._replied,
    Signal.TOOL_STARTED: Policy._tool_started,
    Signal.TOOL_ENDED: Policy._tool_ended,
    Signal.PERMISSION_ASKED: Policy._permission_asked,
    Signal.QUESTION_ASKED: Policy._question_asked,
    Signal.STILL_ASKING: Policy._still_asking,
    Signal.FINISHED: Policy._finished,
    Signal.ERRORED: Policy._errored,
    Signal.STALLED: Policy._stalled,
    Signal.STUMBLED: Policy._stumbled,
    Signal.STILL_IDLE: Policy._still_idle,
    Signal.SESSION_STARTED: Policy._session_started,
    Signal.SESSION_ENDED: Policy._session_ended,
    Signal.SUBAGENT_FINISHED: Policy._subagent_finished,
    Signal.COMPACTING: Policy._compacting,
    Signal.COMPACTED: Policy._compacted,
}
_ONLY_FROM_THE_MAIN_AGENT = frozenset(
    (
        Signal.PROMPTED,
        Signal.RESUMED,
        Signal.WORKING,
        Signal.REPLIED,
        Signal.STALLED,
        Signal.STUMBLED,
        Signal.COMPACTING,
        Signal.SESSION_STARTED,
        Signal.SESSION_ENDED,
    )
)
