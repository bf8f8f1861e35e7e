"""An agent to its stored form and back."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import cast

import msgspec
from msgspec.structs import asdict, replace

from thanos_voice.board.agent import FORGOTTEN, Agent, Call, Cause, Ending, Subagent, Turn
from thanos_voice.board.states import State
from thanos_voice.events import Answer, Event, EventType, Place, Preferences, Process
from thanos_voice.hosts.common import API_ERROR
from thanos_voice.memory.formats import (
    AnswerName,
    CauseName,
    Elsewhere,
    Private,
    StateName,
    StoredAgent,
    StoredNews,
    StoredPlace,
    StoredPreferences,
)
from thanos_voice.news import REQUESTS, RESULTS, Kind, News
from thanos_voice.words.patterns import deferred

SEEN_STEP_SECONDS = 10  # So that not every tool call is a change to be written.
# It could confirm a guess at a password in a command. The host's id or the tool's name serves.
_CHECKSUM = deferred(r":[0-9a-f]{1,8}$")
# A host repeats itself within moments, so a turn's end after a restart is news.
_NO_REPEAT = -1
_NO_PREFERENCES = Preferences()


def store_agent(agent: Agent, summaries: Mapping[int, str] | None) -> StoredAgent:
    """Without `summaries`, it holds no word of a prompt or a reply."""
    private = Private(name=agent.qualifier * agent.is_named_by_title, title=agent.place.title)
    return StoredAgent(
        host=agent.key[0],
        session=agent.key[1],
        number=agent.number,
        seen=_coarse(agent.seen),
        since=agent.since,
        state=cast(StateName, agent.state.name.lower()),
        place=_store_place(agent.place),
        qualifier="" if agent.is_named_by_title else agent.qualifier,
        preferences=_store_preferences(agent.preferences),
        is_excluded=agent.is_excluded,
        has_moved=agent.has_moved,
        prompted_at=agent.prompted_at,
        cause=cast(CauseName, agent.cause.name.lower()) if agent.cause else None,
        has_error=bool(agent.turn.error),
        has_ended=agent.turn.ending is not None,
        subagents={
            name: (sub.is_busy, _coarse(sub.seen) if sub.is_busy else sub.seen)
            for name, sub in agent.subagents.items()
        },
        may_wake_subagent=agent.may_wake_subagent,
        open_todos=dict(agent.open_todos),
        ended_as=agent.ended_as,
        ended_at=agent.ended_at,
        ended_turn=agent.ended_turn,
        last_cause=cast(CauseName, agent.last_cause.name.lower()),
        last_reply_mark=agent.last_reply_hash,
        awaits_subagents=agent.awaits_subagents,
        has_background_work=agent.has_background_work,
        schedule=sorted(agent.schedule),
        background=sorted(agent.background),
        was_told_inactive=agent.was_told_inactive,
        requests=[_store_request(agent, call, summaries) for call in agent.requests],
        result=_store_news(agent, agent.result, summaries) if agent.result else None,
        private=None if summaries is None else private,
    )


def without_impossible_news(agents: Iterable[StoredAgent]) -> Iterator[StoredAgent]:
    """A file can be damaged and still have its shape. Outputs rely on kinds and on unique ids."""
    ids: set[int] = set()

    def is_possible(news: StoredNews, kinds: tuple[Kind, ...]) -> bool:
        is_new = news.id not in ids
        ids.add(news.id)
        return is_new and news.kind in kinds

    for agent in agents:
        requests = [news for news in agent.requests if is_possible(news, REQUESTS)]
        result = agent.result if agent.result and is_possible(agent.result, RESULTS) else None
        yield replace(agent, requests=requests, result=result)


def with_requests_doubted(agent: StoredAgent) -> StoredAgent:
    """For when no daemon was there to hear an answer."""
    return replace(agent, requests=[replace(news, is_doubted=True) for news in agent.requests])


def restore_agent(stored: StoredAgent, now: float) -> Agent:
    private = stored.private or Private()
    process = Process(*stored.place.process) if stored.place.process else None
    agent = Agent(
        key=(stored.host, stored.session),
        number=stored.number,
        seen=min(stored.seen, now),
        since=min(stored.since, now),
        state=State[stored.state.upper()],
        place=replace(Place(**asdict(stored.place)), process=process, title=private.title),
        qualifier=private.name or stored.qualifier,
        is_named_by_title=bool(private.name),
        preferences=_restore_preferences(stored.preferences),
        is_excluded=stored.is_excluded,
        has_moved=stored.has_moved,
        prompted_at=stored.prompted_at,
        # Better that a refusal leaves a request too many than closes a background subagent's.
        knows_every_call=stored.has_background_work,
        cause=Cause[stored.cause.upper()] if stored.cause else None,
        turn=Turn(
            error=API_ERROR if stored.has_error else "",
            ending=Ending(stored.ended_turn, _NO_REPEAT) if stored.has_ended else None,
        ),
        subagents={
            name: Subagent(is_busy, min(seen, now))
            for name, (is_busy, seen) in stored.subagents.items()
        },
        may_wake_subagent=stored.may_wake_subagent,
        open_todos=dict(stored.open_todos),
        ended_as=stored.ended_as,
        ended_at=stored.ended_at,
        ended_turn=stored.ended_turn,
        last_cause=Cause[stored.last_cause.upper()],
        last_reply_hash=stored.last_reply_mark,
        awaits_subagents=stored.awaits_subagents,
        has_background_work=stored.has_background_work,
        schedule=frozenset(stored.schedule),
        background=frozenset(stored.background),
        was_told_inactive=stored.was_told_inactive,
    )
    for request in stored.requests:
        call = Call(request.subagent, request.call)
        agent.requests[call] = _restore_news(request, agent, now)
        if request.call_id:
            agent.running[call] = request.call_id
        for number, call_id in enumerate(request.calls_beside):
            agent.start_call(Call(request.subagent, f"{request.tool}:{FORGOTTEN}{number}"), call_id)
    agent.result = _restore_news(stored.result, agent, now) if stored.result else None
    return agent


def _coarse(time: float) -> float:
    return math.ceil(time / SEEN_STEP_SECONDS) * SEEN_STEP_SECONDS


def _store_preferences(preferences: Preferences) -> StoredPreferences | None:
    if preferences == _NO_PREFERENCES:
        return None
    return msgspec.convert(preferences, StoredPreferences, from_attributes=True)


def _restore_preferences(stored: StoredPreferences | None) -> Preferences:
    return Preferences(**asdict(stored or StoredPreferences()))


def _store_place(place: Place) -> StoredPlace:
    shows_title = place.title and place.title.lower() in place.window.lower()
    return StoredPlace(
        project=place.project,
        folder=place.folder,
        repository=place.repository,
        worktree=place.worktree,
        branch=place.branch,
        tmux=place.tmux,
        tmux_pane=place.tmux_pane,
        window="" if shows_title else place.window,
        terminal=place.terminal,
        process=(place.process.pid, place.process.started) if place.process else None,
        remote=place.remote,
    )


def _store_request(agent: Agent, call: Call, summaries: Mapping[int, str] | None) -> StoredNews:
    news = agent.requests[call]
    fingerprint, has_checksum = _CHECKSUM.subn(f":#{news.id}", call.fingerprint)
    tool = news.event.tool or (fingerprint.rpartition(":")[0] if has_checksum else "")
    beside = (c for c in agent.running if c not in agent.requests and c.is_of(call.subagent, tool))
    return replace(
        _store_news(agent, news, summaries),
        subagent=call.subagent,
        call=fingerprint,
        call_id=agent.running.get(call, ""),
        calls_beside=[agent.running[other] for other in beside],
        tool=tool,
    )


def _store_news(agent: Agent, news: News, summaries: Mapping[int, str] | None) -> StoredNews:
    event, summary = news.event, summaries and summaries.get(news.id)
    return StoredNews(
        id=news.id,
        kind=news.kind,
        since=news.since,
        due=news.due,
        exclusion=news.exclusion,
        is_doubted=news.is_doubted,
        answer=cast(AnswerName, event.answer.name.lower()),
        is_retrying=event.type is EventType.STALLED,
        was_sent_back=event.was_sent_back,
        outlives_turn=event.outlives_turn,
        headless=event.headless,
        on_sdk=event.on_sdk,
        elsewhere=_elsewhere(agent, event),
        private=Private(text=summary) if summary else None,
    )


def _elsewhere(agent: Agent, event: Event) -> Elsewhere | None:
    if agent.has_left(event) or event.folder not in ("", agent.place.folder):
        own = _store_preferences(event.preferences)
        return Elsewhere(event.folder, event.project, own, event.repository, event.worktree)
    return None


def _restore_news(stored: StoredNews, agent: Agent, now: float) -> News:
    event = replace(
        agent.event(_event_type(stored)),
        answer=Answer[stored.answer.upper()],
        tool=stored.tool,
        subagent=stored.subagent,
        call=stored.call,
        call_id=stored.call_id,
        was_sent_back=stored.was_sent_back,
        outlives_turn=stored.outlives_turn,
        headless=stored.headless,
        on_sdk=stored.on_sdk,
    )
    if there := stored.elsewhere:
        preferences = _restore_preferences(there.preferences)
        event = replace(event, **asdict(there) | {"preferences": preferences})
    return News(
        stored.id, stored.kind, event, stored.since, stored.due, stored.exclusion, stored.is_doubted
    ).no_later_than(now)


def _event_type(stored: StoredNews) -> EventType:
    if stored.kind == "permission":
        return EventType.PERMISSION_ASKED
    if stored.kind == "question":
        return EventType.QUESTION_ASKED
    return EventType.STALLED if stored.is_retrying else EventType.FINISHED
