"""Which score holds when. Every `now` here is an aware datetime in the local zone."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, Protocol, TypeVar

DAY = timedelta(days=1)
MORNING_HOUR = 6  # A day's score ends at this hour of the next day.
EARLIEST_RISER_HOUR = 4


class Reading(NamedTuple):
    day: date
    score: int


class _Dated(Protocol):
    @property
    def day(self) -> date: ...


D = TypeVar("D", bound=_Dated)


def local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(int(timestamp), UTC).astimezone()


def oldest_day_held(now: datetime) -> date:
    # Comparing clock faces, not durations, is what makes days of 23 and 25 hours come out right.
    return now.date() - DAY if now.hour < MORNING_HOUR else now.date()


def current(readings: Iterable[D], now: datetime) -> D | None:
    """The latest day's reading that holds now."""
    held = (reading for reading in readings if oldest_day_held(now) <= reading.day <= now.date())
    return max(held, key=lambda reading: reading.day, default=None)


def override_day(now: datetime) -> date:
    """At 01:00 a person rates the day that is ending; that must not hide tomorrow's score."""
    return now.date() - DAY if now.hour < EARLIEST_RISER_HOUR else now.date()


def override_holds(day: date, now: datetime) -> bool:
    # Flying west can put the day on which it was set in the future.
    return oldest_day_held(now) <= day <= now.date() + DAY
