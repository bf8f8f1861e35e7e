"""Asks the model for lines, within a deadline and the day's cap, and never pays twice for one."""

import contextlib
import math
import time
from collections.abc import Callable
from typing import Any

import trio

from thanos_voice.base.bounded import remember
from thanos_voice.base.errors import UserError
from thanos_voice.base.libraries import UNLOADABLE
from thanos_voice.base.spending import Ledger
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.base.worker import OWN_CODES, Worker
from thanos_voice.ipc.reports import Notice
from thanos_voice.llm.endpoint import Chat, Endpoint, find_endpoint
from thanos_voice.llm.errors import UNREACHABLE, WriterError
from thanos_voice.llm.failures import LOG_IN, MAX_PAUSE_SECONDS, SET_MODEL
from thanos_voice.llm.prompt import Brief, chat_body, request_body
from thanos_voice.llm.refusals import MAX_MODELS, Refusals
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings

__all__ = ["Writer", "WriterError"]

POOR_ANSWERS_BEFORE_NOTICE = 3
MODEL_LOAD_SECONDS = 120
STAYS_LOADED_SECONDS = 180  # Ollama unloads a model after five idle minutes.
_SAMPLE = Brief(kind="done", reply="Loads the *markdown* parser.")


class Writer:
    """It works while `run` is running. The caller decides whether a session may use the model."""

    def __init__(
        self, settings: Settings, keys: Keys, ledger: Ledger, clock: Callable[[], float] = time.time
    ) -> None:
        self._ledger = ledger
        self._clock = clock
        self._worker = Worker[Chat, tuple[str, bool]](
            "openai",
            "thanos_voice.llm.worker",
            tuple[str, bool],
            WriterError,
            silence_seconds=MODEL_LOAD_SECONDS + 10,  # Callers give up sooner.
        )
        self._connected_to: Endpoint | None = None
        self._loaded_at: dict[tuple[str, str], float] = {}  # By server and model.
        self._wanted = Wakeup()
        self.reconfigure(settings, keys)

    def reconfigure(self, settings: Settings, keys: Keys) -> None:
        """Also ends a pause, since the user may have mended its cause."""
        self.settings = settings.llm
        self._endpoint = find_endpoint(settings.llm.base_url, keys.openrouter)
        self._trouble: WriterError | None = None
        self._troubled_at = 0.0
        self._poor_answers = 0
        self._refusals = Refusals()
        self._model_to_load: str | None = None
        if settings.llm.enabled and self.available:
            self._wanted.set()  # So that `status` knows at once if the SDK or the key is unusable.

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._worker.run)
            while True:
                await self._wanted.wait()
                await self._get_ready(self._endpoint)

    def prepare(self, model: str = "") -> None:
        """A line will probably be wanted soon: load the SDK for some minutes, and a local model."""
        if self.available:
            if self._endpoint.loads_on_demand():
                self._model_to_load = model
            self._worker.stay()
            self._wanted.set()

    async def _get_ready(self, endpoint: Endpoint) -> None:
        try:
            await self._connect(endpoint)
        except WriterError as error:
            self._note(error, endpoint)
            return
        if endpoint is self._endpoint:
            await self._load_model(endpoint)

    async def _load_model(self, endpoint: Endpoint) -> None:
        """Ollama stops loading when its client leaves, so a line's short wait never ends that."""
        model, self._model_to_load = self._model_to_load, None
        if model is None:
            return
        body = chat_body([("user", "Hello")], 1, self.settings, model)
        at = self._loaded_at.get((endpoint.base_url, body["model"]), -math.inf)
        if 0 <= self._clock() - at < STAYS_LOADED_SECONDS:
            return
        self._note_loaded(endpoint, body)
        # The first line meets the same error, and reports it.
        with trio.move_on_after(MODEL_LOAD_SECONDS), contextlib.suppress(WriterError):
            await self._call(endpoint, body)

    def _note_loaded(self, endpoint: Endpoint, body: dict[str, Any]) -> None:
        remember(self._loaded_at, (endpoint.base_url, body["model"]), self._clock(), MAX_MODELS)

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
        from thanos_voice.llm.acceptance import accept  # Loaded after the start.

        self._worker.stay()
        body = request_body(brief, self.settings)
        answer, was_cut = await self.ask(body, self.settings.deadline_seconds)
        try:
            line = accept(answer, brief, was_cut=was_cut)
        except WriterError as error:
            self._poor_answers += 1
            if self._poor_answers >= POOR_ANSWERS_BEFORE_NOTICE:
                self._trouble = WriterError(str(error), f"Choose a stronger model: {SET_MODEL}.")
            raise
        self._poor_answers = 0
        return line

    async def ask(self, body: dict[str, Any], seconds: float) -> tuple[str, bool]:
        """The raw answer, and whether it was cut. Raises WriterError."""
        if obstacle := self._obstacle():
            raise obstacle
        endpoint, was_asked = self._endpoint, False
        try:
            with trio.move_on_after(seconds):
                await self._connect(endpoint)
                was_asked = True
                answer = await self._call(endpoint, body)
                if not self._is_paused():
                    self._trouble = None
                return answer
            if was_asked:
                raise WriterError(
                    f"the model took more than {seconds:g} seconds",
                    "Choose a faster model, or wait longer: `thanos-voice config set "
                    f"llm.deadline_seconds {min(2 * self.settings.deadline_seconds, 60):g}`.",
                )
        except WriterError as error:
            self._note(error, endpoint)
            raise
        # No notice: it goes on loading, and is ready for the next line.
        raise WriterError("the openai library was still loading")

    def _note(self, error: WriterError, endpoint: Endpoint) -> None:
        # A late refusal of the old key says nothing about the new one.
        if endpoint is self._endpoint and not self._is_paused():
            # A copy, because the traceback holds the reply.
            self._trouble = WriterError(str(error), error.fix, error.pause_seconds)
            self._troubled_at = self._clock()

    async def _call(self, endpoint: Endpoint, body: dict[str, Any]) -> tuple[str, bool]:
        refusals = self._refusals
        while True:  # Each turn gives up a parameter or a model, so there are few.
            sent = refusals.adapt(body)
            try:
                answer = await self._counted_call(endpoint, sent)
            except WriterError as error:
                if error.complaint is None or not refusals.learn(body, sent, error.complaint):
                    raise
            else:
                refusals.has_answered = True
                self._note_loaded(endpoint, body)
                return answer

    async def _counted_call(self, endpoint: Endpoint, body: dict[str, Any]) -> tuple[str, bool]:
        try:
            await self._ledger.spend("llm_calls", 1, self.settings.daily_calls)
        except UserError as refusal:
            unrecorded = WriterError("the call cannot be counted against the cap", str(refusal))
            raise self._obstacle() or unrecorded from None
        try:
            return await self._ask_worker(Chat(endpoint, body))
        except WriterError as error:
            if error.code == UNREACHABLE:
                await self._ledger.refund("llm_calls", 1)
            raise

    def _obstacle(self) -> WriterError | None:
        if self._endpoint.lacks_key():
            return WriterError("there is no OpenRouter key", LOG_IN)
        if self._ledger.used("llm_calls") >= self.settings.daily_calls:
            return WriterError(
                f"today's cap of {self.settings.daily_calls:,} calls is reached",
                self._ledger.how_to_get_more("llm_calls"),
            )
        if self._trouble and self._is_paused():
            return WriterError(str(self._trouble), self._trouble.fix)
        return None

    def _is_paused(self) -> bool:
        pause_seconds = self._trouble.pause_seconds if self._trouble else 0
        return 0 <= self._clock() - self._troubled_at < pause_seconds

    async def _connect(self, endpoint: Endpoint) -> None:
        """Comes before any spending, so that a call that was never made is not counted."""
        if not (self._worker.has_answered and self._connected_to == endpoint):
            self._connected_to = None
            await self._ask_worker(Chat(endpoint))
            self._connected_to = endpoint
            await trio.to_thread.run_sync(request_body, _SAMPLE, self.settings)

    async def _ask_worker(self, chat: Chat) -> tuple[str, bool]:
        try:
            return await self._worker.ask(chat)
        except WriterError as error:
            if error.code not in OWN_CODES:
                raise
            clause = error.problem[0].lower() + error.problem[1:].removesuffix(".")
            pause_seconds = MAX_PAUSE_SECONDS if error.code == UNLOADABLE else 0
            raise WriterError(clause, error.fix, pause_seconds) from None
