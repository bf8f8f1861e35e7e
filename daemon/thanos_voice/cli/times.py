"""Times and durations, as people write and read them."""

import re
from datetime import UTC, datetime, time, timedelta

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import counted
from thanos_voice.ipc.wire import MAX_MUTE_SECONDS
from thanos_voice.settings.hours import minute_of_day

_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("", "m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
}
_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *([a-z]*) *"


def seconds_to_mute(text: str, local_now: datetime) -> float:
    """A duration, or the time until the clock next shows "15:00" or "until 3pm"."""
    moment = re.sub(r"^(until|till) ", "", text.strip().lower())
    minute = minute_of_day(moment)
    if minute is not None and re.search(r":|[ap]\.?m|noon|midnight", moment):
        end = datetime.combine(local_now.date(), time()) + timedelta(minutes=minute)
        # The clocks may change in between, and then an hour may come twice.
        ends = end, end.replace(fold=1), end + timedelta(days=1)
        waits = (one.timestamp() - local_now.timestamp() for one in ends)
        return next(wait for wait in waits if wait > 0)
    return parse_duration(text)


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
        "Write it like 45s, 30m, 1h30m or 2d, or give a time such as 15:00.",
    )


def span(seconds: float) -> str:
    seconds = abs(seconds)
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size * (1 if unit == "minute" else 2):
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second")


def relative(moment: datetime) -> str:
    ahead = (moment - datetime.now(UTC)).total_seconds()
    return f"in {span(ahead)}" if ahead > 0 else f"{span(ahead)} ago"


def clock(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%b %d %H:%M}"
