"""Times and durations, as people write and read them."""

import re
from datetime import UTC, datetime

from thanos_voice.errors import UserError
from thanos_voice.wire import MAX_MUTE_SECONDS

_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("", "m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
}
_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *([a-z]*) *"


def parse_duration(text: str) -> float:
    """Seconds in "45s", "30m", "1h30m" or "2 hours". A bare number is minutes."""
    tidy = text.strip().lower()[:100]
    parts = re.findall(_AMOUNT, tidy)
    if not re.sub(_AMOUNT, "", tidy) and all(unit in _UNITS for _, unit in parts):
        seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
        if 0 < seconds <= MAX_MUTE_SECONDS:
            return seconds
    raise UserError(
        f"{text[:40]!r} is not a duration between a moment and a year.",
        "Write it like 45s, 30m, 1h30m or 2d.",
    )


def span(seconds: float) -> str:
    seconds = abs(seconds)
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size * (1 if unit == "minute" else 2):
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def relative(moment: datetime) -> str:
    ahead = (moment - datetime.now(UTC)).total_seconds()
    return f"in {span(ahead)}" if ahead > 0 else f"{span(ahead)} ago"


def clock(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%b %d %H:%M}"
