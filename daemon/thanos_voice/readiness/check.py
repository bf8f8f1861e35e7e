"""Asking the source once, from outside the daemon."""

import time

from thanos_voice.readiness import days
from thanos_voice.readiness.failures import SignInLost, SourceError
from thanos_voice.readiness.sources import Sources
from thanos_voice.reports import ReadinessReport
from thanos_voice.settings.schema import Settings


async def check_source(settings: Settings) -> ReadinessReport:
    """What the source says now, leaving aside the override and the stored scores.

    A failure is in `error`, not raised. With no error and `set_up`, the source "fallback" means
    that it answered but has no score yet. Safe beside a daemon: only renewed tokens are written.
    """
    now = days.local_time(time.time())
    source = Sources().choose(settings)
    reading = failure = None
    try:
        reading = days.current(await source.fetch(now), now) if source else None
    except SourceError as error:
        failure = error
    return ReadinessReport(
        score=reading.score if reading else settings.readiness.fallback,
        source=settings.readiness.source if reading else "fallback",
        day=reading.day if reading else now.date(),
        set_up=source is not None,
        fetched_at=now if reading else None,
        error=str(failure) if failure else None,
        needs_sign_in=isinstance(failure, SignInLost),
    )
