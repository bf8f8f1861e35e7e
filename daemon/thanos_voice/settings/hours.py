"""Times of day and their ranges, as people write them."""

import re
from functools import lru_cache

MAX_HOURS_CHARACTERS = 500

_TIME = re.compile(r"(\d\d?)(?:[:.h]([0-5]\d)|h)? *(?:([ap])\.?m\.?)?")
_OPEN_TIME = re.compile(r"([1-9]|1[0-2])([:.]\d\d)?")
_NAMED_TIMES = {"noon": "12:00", "midnight": "00:00"}


@lru_cache(maxsize=1)
def parse_hours(hours: str) -> tuple[tuple[int, int], ...]:
    """The minutes at which each range of "9pm-7am, 12:00-13:00" starts and ends, or ValueError."""
    if len(hours) > MAX_HOURS_CHARACTERS:
        raise ValueError(hours)
    return tuple(map(_parse_range, _ranges(hours)))


def may_mean_evening(hours: str) -> bool:
    """As "11:00-7:00" may. A file may hold that, and is read by the 24-hour clock."""
    for text, (start, end) in zip(_ranges(hours), parse_hours(hours), strict=True):
        if start > end and all(map(_OPEN_TIME.fullmatch, _ends(text))):
            return True
    return False


def _ranges(hours: str) -> list[str]:
    return list(filter(str.strip, re.split(r"[,;]|\band\b", hours.lower())))


def _ends(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[-–—]|\bto\b", text)]


def _parse_range(text: str) -> tuple[int, int]:
    first, last = _ends(text)
    start, end = minute_of_day(first), minute_of_day(last)
    # "9-5" and "9-11pm" leave open which half of the day is meant.
    is_open = [bool(_OPEN_TIME.fullmatch(part)) for part in (first, last)]
    has_half = re.search(r"[ap]\.?m|noon|midnight", text)
    is_unclear = any(is_open) if has_half else all(is_open) and ":" not in text
    if start is None or end is None or is_unclear:
        raise ValueError(text)
    return start, end


def minute_of_day(text: str) -> int | None:
    """Of "21:30" or "9:30pm", in lower case."""
    parts = _TIME.fullmatch(_NAMED_TIMES.get(text, text))
    if not parts:
        return None
    hour, minute, half = int(parts[1]), int(parts[2] or 0), parts[3]
    if half:
        return (hour % 12 + 12 * (half == "p")) * 60 + minute if 1 <= hour <= 12 else None
    return hour * 60 + minute if (hour, minute) <= (24, 0) else None
