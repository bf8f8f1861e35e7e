"""Which news goes to the phone, which of it shares a message, and what the message says."""

from collections.abc import Sequence
from typing import Any

from thanos_voice.board import reasons
from thanos_voice.news import REQUESTS, STANDINGS, Kind, News
from thanos_voice.outputs.feed import Posted
from thanos_voice.outputs.situation import Fate, Situation, headline
from thanos_voice.settings.outputs import PushSettings
from thanos_voice.words.redact import redact_name

GATHER_SECONDS = 3  # Finished work waits at least so long for more, and a burst is at most so long.
MAX_SEPARATE_AGENTS = 3
# Together they keep a message under the 4,096 bytes at which ntfy makes it an attachment.
MAX_LINES = 6
MAX_LINE_CHARACTERS = 160

AT_THE_DESK = "you were at the desk"
NOT_AWAY = "you were not known to be away"
PRESENT = (AT_THE_DESK, NOT_AWAY)
HEARD = "you heard it before you left"


def is_finished_work(news: News) -> bool:
    return news.kind in ("done", "stopped")


def due(news: News, settings: PushSettings) -> float:
    return news.due + max(settings.after_seconds, GATHER_SECONDS * is_finished_work(news))


def why_not(news: News, fate: Fate | None, situation: Situation) -> str | None:
    """News without a fate is still queued for speech."""
    if situation.is_quiet_hours:
        return reasons.QUIET_HOURS
    if is_finished_work(news):
        if not situation.is_away:
            return NOT_AWAY if situation.is_away is None else AT_THE_DESK
        is_missed = news.due >= situation.away_since or (fate and not fate.is_known)
        return None if is_missed else HEARD
    can_hear = not (situation.quiet or (fate and fate.was_prevented))
    is_told = can_hear or (fate and fate.is_known)
    return AT_THE_DESK if situation.is_away is False and is_told else None


def condition(news: News, settings: PushSettings) -> str:
    """`due` and `why_not` in words."""
    where = "you are away" if is_finished_work(news) else "you may not have heard it"
    return f"if it is unanswered after {due(news, settings) - news.due:g} seconds and {where}"


def next_message(allowed: Sequence[Posted], settings: PushSettings, now: float) -> list[Posted]:
    """The news for one message, most urgent first. Empty if none is due."""
    ordered = sorted(allowed, key=lambda p: (STANDINGS.index(p.post.state), p.news.id))
    ready = [posted for posted in ordered if due(posted.news, settings) <= now]
    if urgent := [posted for posted in ready if not is_finished_work(posted.news)]:
        soon = (posted for posted in ordered if due(posted.news, settings) <= now + GATHER_SECONDS)
        burst = [posted for posted in soon if not is_finished_work(posted.news)]
        if len({posted.news.event.key for posted in burst}) > MAX_SEPARATE_AGENTS:
            return burst
        return [posted for posted in ordered if _subject(posted) == _subject(urgent[0])]
    return [posted for posted in ordered if ready and is_finished_work(posted.news)]


def sequence_id(about: Sequence[Posted]) -> str:
    """The same for another try, so that a message which did arrive is replaced."""
    return f"news-{about[0].news.id}"


def message(about: Sequence[Posted], settings: PushSettings) -> dict[str, Any]:
    subjects: dict[object, list[Posted]] = {}
    for posted in about:
        subjects.setdefault(_subject(posted), []).append(posted)
    first, agents = about[0], len({posted.news.event.key for posted in about})
    lines = [
        (f"{redact_name(alike[0].name_to_send)}: " if agents > 1 else "")
        + _line(alike, settings.details)
        for alike in list(subjects.values())[:MAX_LINES]
    ]
    if len(subjects) > MAX_LINES:
        lines.append(f"and {len(subjects) - MAX_LINES} more")
    return {
        "sequence_id": sequence_id(about),
        "title": f"{agents} agents" if agents > 1 else _cut(redact_name(first.name_to_send)),
        "message": "\n".join(map(_cut, lines)),
        "priority": 4 if first.news.kind in REQUESTS else 3,
    }


def _subject(posted: Posted) -> tuple[tuple[str, str], Kind]:
    """One line tells all of an agent's news of one kind, and no other."""
    return posted.news.event.key, posted.news.kind


def _line(alike: Sequence[Posted], with_summary: bool) -> str:
    """It stays on the phone until all of them are answered, so it names each."""
    news = alike[0].news
    summary = "; ".join(dict.fromkeys(filter(None, (posted.post.summary for posted in alike))))
    words = headline(news.kind, may_be_answered=news.may_be_over)
    return f"{words}: {summary}" if with_summary and summary else words


def _cut(line: str) -> str:
    return line if len(line) <= MAX_LINE_CHARACTERS else f"{line[: MAX_LINE_CHARACTERS - 1]}…"
