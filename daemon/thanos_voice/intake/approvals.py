"""Whether a request to run a shell command is still open.

Most hosts report nothing between the request and the command's end. But an approved command runs
under the agent's process, and while the request is open nothing new does.
"""

import contextlib
from collections.abc import Callable, Iterable

from thanos_voice.base.process_table import Entry, children_of, command_of
from thanos_voice.board.agent import Agent, Call
from thanos_voice.events import Event, EventType
from thanos_voice.hosts.common import SHELL_TOOLS, word_marks
from thanos_voice.news import News

BRIEF_SECONDS = 1  # Hooks and status lines come and go within this.
LATE_HOOK_SECONDS = 2  # A command that was approved at once may start before we hear the request.
MAX_DESCENDANTS = 256

_Request = tuple[Agent, Call, News]


class Approvals:
    def __init__(self, observe: Callable[[Event], None], now: Callable[[], float]) -> None:
        self._observe = observe
        self._now = now
        self._doubted: set[int] = set()  # The news that we doubt, as against the board.

    def look(self, agents: Iterable[Agent]) -> None:
        by_process: dict[int, list[_Request]] = {}
        for agent in agents:
            for call, news in agent.requests.items():
                if agent.place.process and news.kind == "permission" and _is_for_shell(news):
                    by_process.setdefault(agent.place.process.pid, []).append((agent, call, news))
        self._doubted &= {news.id for requests in by_process.values() for *_, news in requests}
        for pid, requests in by_process.items():
            with contextlib.suppress(OSError):
                self._judge(pid, requests)

    def _judge(self, pid: int, requests: list[_Request]) -> None:
        ages = {news.id: self._now() - news.since for *_, news in requests}

        runs: set[int] = set()
        unclear: set[int] = set()
        for entry in _descendants(pid):
            if BRIEF_SECONDS <= entry.age < max(ages.values()) + LATE_HOOK_SECONDS:
                words = word_marks(command_of(entry.pid))
                fitting = {
                    news.id
                    for *_, news in requests
                    if entry.age < ages[news.id] + LATE_HOOK_SECONDS
                    and news.event.command_marks
                    and news.event.command_marks <= words
                }
                (runs if len(fitting) == 1 else unclear).update(fitting)
                if entry.parent == pid and not fitting:
                    unclear.update(id_ for id_, age in ages.items() if entry.age < age)

        for agent, call, news in requests:
            if news.id in runs:
                self._observe(agent.event_about(call, news, EventType.ANSWERED))
            elif news.id in unclear:
                if news.is_known_unanswered:
                    self._doubted.add(news.id)
                    self._observe(agent.event_about(call, news, EventType.DOUBTED))
            elif self._may_be_confirmed(news):
                self._doubted.discard(news.id)
                self._observe(agent.event_about(call, news, EventType.SEEN_OPEN))

    def _may_be_confirmed(self, news: News) -> bool:
        # A refused command starts nothing either, and hosts that name no turn report no refusal.
        is_ours_to_tell = news.id in self._doubted or not news.is_doubted
        return bool(news.event.turn) and is_ours_to_tell and not news.is_known_unanswered


def _is_for_shell(news: News) -> bool:
    """One that was restored after a restart has no marks."""
    return bool(news.event.command_marks) or news.event.call.partition(":")[0] in SHELL_TOOLS


def _descendants(pid: int) -> list[Entry]:
    found = children_of(pid)
    for entry in found:
        if len(found) >= MAX_DESCENDANTS:
            break
        with contextlib.suppress(PermissionError):  # Such as those of sudo, on macOS.
            found += children_of(entry.pid)
    return found
