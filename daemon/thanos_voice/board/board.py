"""Every agent, and the rule that each type of event calls for.

An event adds to an agent's news or retracts it, and `apply` returns those changes. Outputs read
them; the board knows no output. Readiness plays no part here: it changes the tone, never the facts.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from thanos_voice.base.bounded import remember
from thanos_voice.board import reasons, requests, results, scripts, sessions, turns
from thanos_voice.board.agent import MAX_TODOS, Agent, Turn
from thanos_voice.board.names import mark_script, name_group, qualify, qualify_all
from thanos_voice.board.overview import Overview, overview
from thanos_voice.board.relabelling import relabel_agent
from thanos_voice.board.states import State
from thanos_voice.board.update import Update, exclusion
from thanos_voice.events import SCRIPT_HOST, Event, EventType, Place
from thanos_voice.news import Change, News, Retracted, Revised
from thanos_voice.settings.announce import AnnounceSettings
from thanos_voice.words.nearby import REDACTED
from thanos_voice.words.redact import redact

MAX_AGENTS = 1000
AGENT_EXPIRES_SECONDS = 24 * 3600
WAITING_AGENT_EXPIRES_SECONDS = 7 * AGENT_EXPIRES_SECONDS  # So that a request outlasts a weekend.
MAX_KEPT_EXCHANGES = 64
ACTIVE_SECONDS = 30 * 60
CLEAR_SECONDS = 10  # Between the end of a session and the start of the one that replaces it.

Rule = Callable[[Update], None]

_RULES_FOR_SUBAGENTS: dict[EventType, Rule] = {
    EventType.PERMISSION_ASKED: requests.permission_asked,
    EventType.QUESTION_ASKED: requests.question_asked,
    EventType.STILL_ASKING: requests.still_asking,
    EventType.STILL_QUESTIONING: requests.still_questioning,
    EventType.SEEN_OPEN: requests.seen_open,
    EventType.DOUBTED: requests.doubted,
    EventType.ANSWERED: requests.answered,
    EventType.TOOL_STARTED: requests.tool_started,
    EventType.TOOL_ENDED: requests.tool_ended,
    EventType.REFUSED: turns.refused,
    EventType.INTERRUPTED: turns.interrupted,
    EventType.STILL_IDLE: results.still_idle,
    EventType.FINISHED: sessions.subagent_finished,
    EventType.ERRORED: sessions.subagent_finished,
    EventType.PROMPTED: sessions.subagent_prompted,
    EventType.SUBAGENT_STARTED: sessions.subagent_started,
    EventType.SUBAGENT_IDLE: sessions.subagent_idle,
    EventType.SUBAGENT_FINISHED: sessions.subagent_finished,
    EventType.COMPACTED: sessions.compacted,
}
_RULES: dict[EventType, Rule] = _RULES_FOR_SUBAGENTS | {
    EventType.PROMPTED: turns.prompted,
    EventType.PROMPTED_OR_RESUMED: turns.prompted_or_resumed,
    EventType.RESUMED: turns.resumed,
    EventType.WENT_IDLE: turns.went_idle,
    EventType.GOAL_ENDED: turns.goal_ended,
    EventType.DISCONNECTED: requests.disconnected,
    EventType.TICKED: turns.ticked,
    EventType.WORKING: turns.working,
    EventType.WENT_ON: turns.went_on,
    EventType.REPLIED: turns.replied,
    EventType.STUMBLED: turns.stumbled,
    EventType.STALLED: turns.stalled,
    EventType.FINISHED: results.finished,
    EventType.ERRORED: results.errored,
    EventType.COMPACTING: sessions.compacting,
    EventType.SESSION_STARTED: sessions.started,
    EventType.CLEARED: sessions.started,
    EventType.SESSION_ENDED: sessions.ended,
    EventType.GONE: sessions.ended,
    EventType.DIED: sessions.died,
    EventType.NOTIFIED: scripts.notified,
}


class Board:
    def __init__(self, settings: AnnounceSettings, first_id: int = 1) -> None:
        self.settings = settings
        self.has_ignored_sdk = False
        self.just_renamed: set[tuple[str, str]] = set()  # By the last event.
        # Least recently seen first, so that expiry looks only at the front.
        self.agents: dict[tuple[str, str], Agent] = {}
        self._ids = itertools.count(first_id)
        self._with_exchanges: dict[tuple[str, str], Agent] = {}
        self._awake_since = 0.0  # No agent can show activity while the machine sleeps.

    def restore(self, agents: Iterable[Agent], first_id: int, now: float) -> None:
        """Begin with these, least recently seen first. Any that has lost its name gets another."""
        self.agents.update((agent.key, agent) for agent in agents)
        self._ids = itertools.count(first_id)
        self._expire(now)
        for agent, due in self._falling_inactive():
            agent.was_told_inactive = due <= now  # It may have been busy while nobody listened.
        qualify_all(self.live_agents())

    def apply(self, event: Event, now: float) -> list[Change]:
        self.just_renamed.clear()
        if event.subagent and event.key not in self.agents:
            event = replace(event, session=self._root_session(event))
        known = self.agents.pop(event.key, None)
        agent = self.agents[event.key] = known or Agent(event.key, now, now, next(self._ids))
        old = self.agents.get((event.host, event.continues)) if event.continues else None
        if old:
            agent.preferences, agent.has_moved = old.preferences, True
        event, group = agent.with_its_voice(agent.with_its_variables(event)), name_group(agent)
        if not (event.subagent and agent.place.folder):
            agent.preferences = event.preferences
        agent.seen, agent.was_told_inactive = now, False
        agent.is_blocked = False
        excluded = exclusion(event, self.settings)
        agent.is_excluded = excluded is not None
        self.has_ignored_sdk |= excluded == reasons.ON_SDK
        # A subagent has a list of its own, but a teammate works off the main agent's items.
        is_ours = not event.subagent or (event.todo and event.todo in agent.open_todos)
        if event.open_todos is not None and is_ours:
            remember(agent.open_todos, event.todo, event.open_todos, MAX_TODOS)
        was_live, was_in_turn = bool(known and known.is_live), agent.in_turn
        _locate(agent, event)

        update = Update(agent, event, now, self.settings, self._ids)
        if agent.aside and agent.aside.kind == "inactive":
            update.retract_aside(reasons.BACK_AT_WORK)
        if rule := (_RULES_FOR_SUBAGENTS if event.subagent else _RULES).get(event.type):
            rule(update)
        if old:
            sessions.take_over(update, self._update(old, now))
        if agent.in_turn != was_in_turn:
            agent.since = now
        if agent.is_live and not was_live:
            update.changes += self._end_views_asking_for(agent, now)
            self._name(agent, event, now)
        elif name_group(agent) != group:
            self._tell_apart(agent)
        if agent.last_exchange:
            self._keep_exchange(agent)
        return update.changes + self._expire(now)

    def tick(self, now: float) -> list[Change]:
        """What the passing of time alone changes."""
        changes = self._expire(now)
        for agent, due in self._falling_inactive():
            if due <= now:
                agent.was_told_inactive = True
                update = self._update(agent, now)
                update.raise_aside("inactive")
                changes += update.changes
        return changes

    def next_tick(self) -> float | None:
        return min((due for _, due in self._falling_inactive()), default=None)

    def dismiss(self, agent: Agent, now: float) -> list[Change]:
        update = self._update(agent, now)
        agent.is_blocked |= bool(agent.requests)
        update.retract_requests(reasons.DISMISSED)
        update.retract_result(reasons.DISMISSED)
        scripts.leave_if_script(update)
        return update.changes

    def visited(self, key: tuple[str, str], result: int, now: float) -> list[Change]:
        """The user has gone to see that result. A request stays open until they answer it."""
        agent = self.agents.get(key)
        if not (agent and agent.result and agent.result.id == result):
            return []
        update = self._update(agent, now)
        update.retract_result(reasons.VISITED)
        scripts.leave_if_script(update)
        return update.changes

    def reconfigure(
        self, settings: AnnounceSettings, relabel: Callable[[Event], Event]
    ) -> list[Change]:
        """Rename projects, and retract or raise the news of those that are muted or unmuted."""
        self.settings = settings
        self.has_ignored_sdk &= not (settings.sdk or settings.headless)
        changes: list[Change] = []
        for agent in self.agents.values():
            changes += relabel_agent(agent, settings, relabel)
        qualify_all(self.live_agents())
        return changes

    def with_agents_voice(self, event: Event) -> Event:
        agent = self.agents.get(event.key)
        return agent.with_its_voice(event) if agent else event

    def clock_jumped(self, now: float) -> list[Change]:
        """If it was set back, nothing has been waiting since the future."""
        self._awake_since = now
        changes: list[Change] = []
        for agent in self.agents.values():
            ahead = (news for news in agent.news() if news.since > now and news is not agent.aside)
            changes += (Revised(news.no_later_than(now)) for news in ahead)
            agent.limit_times(now)
        return changes

    def for_preview(self, event: Event) -> "Board":
        """A board on which `event` is new, but which knows names, and its agent's turn."""
        board = Board(self.settings)
        for key, known in self.agents.items():
            agent = board.agents[key] = Agent(key, known.seen, known.since, known.number)
            agent.place, agent.qualifier = known.place, known.qualifier
            agent.preferences, agent.has_moved = known.preferences, known.has_moved
            agent.is_excluded, agent.background = known.is_excluded, known.background
            agent.state = State.NEW if known.is_live else State.CLOSED
            agent.prompt, agent.prompted_at = known.prompt, known.prompted_at
            agent.turn = Turn(known.turn.reply)
        return board

    def overview(self, key: tuple[str, str], now: float) -> Overview | None:
        return overview(self.agents[key], now) if key in self.agents else None

    def overviews(self, now: float) -> list[Overview]:
        """Of every live agent, most urgent first."""
        views = (overview(agent, now) for agent in self.live_agents())
        return sorted(views, key=lambda view: view.urgency)

    def open_requests(self) -> list[News]:
        requests = (news for agent in self.agents.values() for news in agent.requests.values())
        return sorted((news for news in requests if not news.exclusion), key=lambda n: n.since)

    def live_agents(self) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.is_live]

    def active_agents(self, now: float) -> list[Agent]:
        heard = (agent for agent in self.live_agents() if not agent.is_excluded)
        return [agent for agent in heard if now - agent.seen < ACTIVE_SECONDS]

    def says_names(self, now: float, about: Sequence[News] = ()) -> bool:
        """`about` is the news to be told. Whoever was active when it came still counts."""
        if self.settings.project_names != "auto":
            return self.settings.project_names == "always"
        then = min((now, *(news.since for news in about)))
        active = {agent.key for agent in self.active_agents(then)}
        told = {news.event.key for news in about}
        # Nobody expects a script's news, so it always says where it comes from.
        return len(active | told) > 1 or any(host == SCRIPT_HOST for host, _ in told)

    def _root_session(self, event: Event) -> str:
        """A subagent's own subagent may name only its parent."""
        roots = (a.key for a in self.agents.values() if event.session in a.subagents)
        return next((session for host, session in roots if host == event.host), event.session)

    def _end_views_asking_for(self, agent: Agent, now: float) -> list[Change]:
        """A host's view of its agents asks on behalf of a session that has yet to start."""
        changes: list[Change] = []
        for other in self._of_project(agent):
            asks = any(news.event.is_for_unstarted_session for news in other.requests.values())
            if asks and other is not agent and other.key[0] == agent.key[0]:
                sessions.ended(update := self._update(other, now))
                changes += update.changes
        return changes

    def _name(self, agent: Agent, event: Event, now: float) -> None:
        if event.type is EventType.CLEARED:
            for earlier in self._of_project(agent):
                if _is_replaced_by(earlier, agent) and now - earlier.seen < CLEAR_SECONDS:
                    agent.qualifier, agent.number = earlier.qualifier, earlier.number
                    agent.is_named_by_title = earlier.is_named_by_title
        self._tell_apart(agent)

    def _of_project(self, agent: Agent) -> list[Agent]:
        return [a for a in self.agents.values() if a.place.project == agent.place.project]

    def _tell_apart(self, agent: Agent) -> None:
        live = [
            a for a in self._of_project(agent) if a.is_live and a.is_excluded == agent.is_excluded
        ]
        earlier = [a.qualifier for a in live]
        peers = [a for a in live if a.is_script == agent.is_script]
        if any(peer is not agent and peer.qualifier == agent.qualifier for peer in peers):
            agent.qualifier = ""  # Another took it while this one was closed, muted or elsewhere.
        if len(peers) > 1:
            qualify(sorted(peers, key=lambda peer: peer.number))
        mark_script(live)
        self.just_renamed = {
            a.key for a, was in zip(live, earlier, strict=True) if a.qualifier != was
        }

    def _keep_exchange(self, agent: Agent) -> None:
        kept = self._with_exchanges
        if agent.key not in kept and len(kept) >= MAX_KEPT_EXCHANGES:
            next(iter(kept.values())).last_exchange = None
        remember(kept, agent.key, agent, MAX_KEPT_EXCHANGES)

    def _update(self, agent: Agent, now: float) -> Update:
        return Update(agent, agent.event(EventType.WORKING), now, self.settings, self._ids)

    def _falling_inactive(self) -> list[tuple[Agent, float]]:
        wait = self.settings.stall_minutes * 60
        return [
            (agent, max(agent.seen, self._awake_since) + wait)
            for agent in (self.agents.values() if wait else ())
            if agent.state is State.WORKING
            and not (
                agent.requests or agent.is_blocked or agent.was_told_inactive or agent.is_excluded
            )
        ]

    def _expire(self, now: float) -> list[Change]:
        expired: list[Agent] = []
        for agent in self.agents.values():
            age, is_surplus = now - agent.seen, len(self.agents) - len(expired) > MAX_AGENTS
            if not is_surplus and age < AGENT_EXPIRES_SECONDS:
                break
            if is_surplus or age >= WAITING_AGENT_EXPIRES_SECONDS or not _is_still_waiting(agent):
                expired.append(agent)
        for agent in expired:
            del self.agents[agent.key]
        return [Retracted(n, reasons.SESSION_EXPIRED) for agent in expired for n in agent.news()]


def _is_still_waiting(agent: Agent) -> bool:
    """Its process is watched, so its end would have been noticed."""
    return bool(agent.requests) and agent.place.process is not None


def _locate(agent: Agent, event: Event) -> None:
    """An event need not repeat what is known. A subagent may work elsewhere."""
    if not (event.subagent and agent.place.folder):
        if event.process and event.process != agent.place.process:  # Resumed, perhaps elsewhere.
            agent.place = replace(agent.place, tmux="", tmux_pane="", window="", terminal={})
        fields = {name: getattr(event, name) for name in Place.__struct_fields__}
        fields["title"] = event.title and redact(event.title).replace(REDACTED, " ")
        agent.place = replace(agent.place, **{name: v for name, v in fields.items() if v})
        if event.folder:  # It may have left its branch or its worktree for none.
            agent.place = replace(agent.place, branch=event.branch, worktree=event.worktree)


def _is_replaced_by(earlier: Agent, later: Agent) -> bool:
    one, other = earlier.place, later.place
    same = (one.folder, one.tmux_pane, one.process) == (
        other.folder,
        other.tmux_pane,
        other.process,
    )
    return same and not earlier.is_live and earlier.key[0] == later.key[0]
