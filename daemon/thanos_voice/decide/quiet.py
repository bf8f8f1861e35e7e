import re
from datetime import time

from thanos_voice.decide import reasons


def quiet_reason(*, muted: bool, in_call: bool, hours: str, local_time: time) -> str | None:
    if muted:
        return reasons.MUTED
    if within_hours(hours, local_time):
        return reasons.QUIET_HOURS
    return reasons.IN_CALL if in_call else None


def within_hours(hours: str, local_time: time) -> bool:
    """`hours` is "" or "HH:MM-HH:MM", which may cross midnight. The end is not included."""
    if not hours:
        return False
    start, end = (int(h) * 60 + int(m) for h, m in re.findall(r"(\d+):(\d+)", hours))
    minute = local_time.hour * 60 + local_time.minute
    return start <= minute < end if start <= end else minute >= start or minute < end
