"""Asks the model for lines, within a deadline and the day's cap, and never twice for one."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import trio

from thanos_voice.keys import Keys
from thanos_voice.llm.answer import accept
from thanos_voice.llm.endpoint import Endpoint, find_endpoint, is_openrouter
from thanos_voice.llm.errors import Unreachable, WriterError
from thanos_voice.llm.failures import LOG_IN
from thanos_voice.llm.prompt import Brief, request_body
from thanos_voice.reports import Notice
from thanos_voice.settings.schema import Settings
from thanos_voice.spending import Ledger, SpendingRefused

if TYPE_CHECKING:
    from thanos_voice.llm.connection import Connection

__all__ = ["Writer", "WriterError"]

POOR_ANSWERS_BEFORE_NOTICE = 3


class Writer:
    """Whether a session may use the model at all is for the caller to decide."""

    def __init__(
        self,
        settings: Settings,
        keys: Keys,
        ledger: Ledger,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._ledger = ledger
        self._clock = clock
        self._connection: Connection | None = None
        self._connecting = threading.Lock()
        self._wanted = trio.Event()
        self.reconfigure(settings, keys)

    def reconfigure(self, settings: Settings, keys: Keys) -> None:
        """Also ends a pause, since the user may have mended its cause."""
        self.settings = settings.llm
        self._endpoint = find_endpoint(settings.llm.base_url, keys.openrouter)
        self._trouble: WriterError | None = None
        self._troubled_at = 0.0
        self._poor_answers = 0
        if settings.llm.enabled:
            self.prepare()

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted = trio.Event()
            # The first line meets the same error, and reports it.
            with contextlib.suppress(WriterError):
                await self._connect(self._endpoint)

    def prepare(self) -> None:
        """A line will probably be wanted soon: have `run` load the SDK now."""
        if self.available:
            self._wanted.set()

    @property
    def available(self) -> bool:
        return self._obstacle() is None

    def notices(self) -> list[Notice]:
        trouble = (self._obstacle() if self.settings.enabled else None) or self._trouble
        if trouble is None:
            return []
        return [Notice("llm", f"Fresh lines are excerpts for now: {trouble}.", trouble.fix)]

    async def write(self, brief: Brief) -> str:
        """A clean line of at most 15 words. Raises WriterError."""
        settings = self.settings
        answer, was_cut = await self.ask(
            lambda: request_body(brief, settings), settings.deadline_seconds
        )
        try:
            line = accept(answer, brief, was_cut=was_cut)
        except WriterError as error:
            self._poor_answers += 1
            if self._poor_answers >= POOR_ANSWERS_BEFORE_NOTICE:
                self._trouble = WriterError(str(error), "Choose a stronger llm.model.")
            raise
        self._poor_answers = 0
        return line

    async def ask(self, body: Callable[[], dict[str, Any]], seconds: float) -> tuple[str, bool]:
        """One counted call: the raw answer, and whether it was cut. Raises WriterError."""
        if obstacle := self._obstacle():
            raise obstacle
        endpoint = self._endpoint
        try:
            with trio.move_on_after(seconds):
                answer = await self._call(await self._connect(endpoint), body())
                if not self._is_paused():
                    self._trouble = None
                return answer
            raise WriterError(
                f"the model took more than {seconds:g} seconds",
                "Choose a faster llm.model, or raise llm.deadline_seconds.",
            )
        except WriterError as error:
            # A late refusal of the old key says nothing about the new one.
            if endpoint is self._endpoint and not self._is_paused():
                # A copy, because the traceback holds the reply.
                self._trouble = WriterError(str(error), error.fix, error.pause_seconds)
                self._troubled_at = self._clock()
            raise

    async def _call(self, connection: "Connection", body: dict[str, Any]) -> tuple[str, bool]:
        try:
            self._ledger.spend("llm_calls", 1, self.settings.daily_calls)
        except SpendingRefused as refusal:
            unrecorded = WriterError("the call cannot be counted against the cap", str(refusal))
            raise self._obstacle() or unrecorded from None
        try:
            return await connection.complete(body)
        except Unreachable:
            self._ledger.refund("llm_calls", 1)
            raise

    def _obstacle(self) -> WriterError | None:
        if not self._endpoint.key and is_openrouter(self._endpoint.base_url):
            return WriterError("there is no OpenRouter key", LOG_IN)
        if self._ledger.used("llm_calls") >= self.settings.daily_calls:
            return WriterError(
                f"today's cap of {self.settings.daily_calls:,} calls is reached",
                "Raise llm.daily_calls, or wait until midnight.",
            )
        if self._trouble and self._is_paused():
            return WriterError(str(self._trouble), self._trouble.fix)
        return None

    def _is_paused(self) -> bool:
        pause_seconds = self._trouble.pause_seconds if self._trouble else 0
        return 0 <= self._clock() - self._troubled_at < pause_seconds

    async def _connect(self, endpoint: Endpoint) -> "Connection":
        if self._connection and self._connection.endpoint == endpoint:
            return self._connection
        return await trio.to_thread.run_sync(self._load, endpoint, abandon_on_cancel=True)

    def _load(self, endpoint: Endpoint) -> "Connection":
        """Runs in a thread, and keeps its result even if the caller has given up."""
        with self._connecting:
            from thanos_voice.llm.connection import Connection, rehearse

            if self._connection is None:
                rehearse()
                request_body(
                    Brief(kind="done", reply="Loads the *markdown* parser."), self.settings
                )
            if self._connection is None or self._connection.endpoint != endpoint:
                self._connection = Connection(endpoint)
            return self._connection
