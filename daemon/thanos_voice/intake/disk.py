"""Reading for an event, in threads and for a bounded time, since a network mount may hang."""

from collections.abc import Callable
from typing import TypeVar

import trio

DISK_WAIT_SECONDS = 0.5
MAX_DISK_THREADS = 16
BUSY_THREADS = 4

Subject = TypeVar("Subject")
Found = TypeVar("Found")


class Disk:
    def __init__(self) -> None:
        self._threads = trio.CapacityLimiter(MAX_DISK_THREADS)

    @property
    def is_busy(self) -> bool:
        """A read that hangs keeps its thread, so one that can be spared should not add to them."""
        return self._threads.borrowed_tokens >= BUSY_THREADS

    async def read(self, read: Callable[[Subject], Found], subject: Subject) -> Found | None:
        with trio.move_on_after(DISK_WAIT_SECONDS):
            return await trio.to_thread.run_sync(
                read, subject, abandon_on_cancel=True, limiter=self._threads
            )
        return None
