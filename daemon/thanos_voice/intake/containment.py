import contextlib
import logging
from collections.abc import Iterator

from thanos_voice.base.errors import log_bug

log = logging.getLogger(__name__)


@contextlib.contextmanager
def contained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 (one bad event must not cost the others)
        log_bug(log, "an event", error)
