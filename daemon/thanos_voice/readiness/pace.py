"""How long to wait before asking the source again."""

from random import Random

from thanos_voice.readiness.failures import AskedToWait, SignInLost, SourceError

MIN_SECONDS = 1
MAX_EAGER_SECONDS = 600
FIRST_RETRY_SECONDS = 30
MAX_RETRY_SECONDS = 1800
SIGNED_OUT_INTERVALS = 4


def after_answer(interval: float, has_today: bool, random: Random) -> float:
    if has_today:
        return max(interval, MIN_SECONDS)
    return max(min(interval / 3, MAX_EAGER_SECONDS) * random.uniform(0.8, 1), MIN_SECONDS)


def after_failure(interval: float, error: SourceError, failures: int, random: Random) -> float:
    """`failures` counts those in a row, this one included."""
    if isinstance(error, SignInLost):
        # Only `login` should help, but a refusal can be the server's own mistake.
        return max(SIGNED_OUT_INTERVALS * interval, MIN_SECONDS)
    ceiling = min(FIRST_RETRY_SECONDS << min(failures - 1, 16), MAX_RETRY_SECONDS, interval)
    wait = max(ceiling * random.uniform(0.5, 1), MIN_SECONDS)
    return wait + error.seconds if isinstance(error, AskedToWait) else wait
