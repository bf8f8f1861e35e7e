"""An engine whose model is downloaded, and then held by a worker."""

import abc
import contextlib
import os
from pathlib import Path
from typing import Generic, TypeVar

import trio

from thanos_voice.base import paths
from thanos_voice.base.bounded import remember
from thanos_voice.base.errors import UserError
from thanos_voice.base.spending import Ledger
from thanos_voice.base.wakeup import Wakeup
from thanos_voice.base.worker import Worker
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.models import hub
from thanos_voice.voices.models.stamps import Stamp, stamp
from thanos_voice.voices.voice import Voice

EXPECTED_SECONDS = 60  # A working agent's voice is expected more often than this.

Request = TypeVar("Request")
Result = TypeVar("Result")


class ModelEngine(Engine, Generic[Request, Result]):
    is_polished = True
    uses_espeak = True
    first_text = "All is ready."  # Said to nobody, to load the model.
    max_models = 1  # How many its worker holds at once.
    _worker: Worker[Request, Result]

    def __init__(self, name: str, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        super().__init__(name, settings, keys, ledger)
        self._asked: dict[Path, None] = {}  # Those that the worker holds, or is about to.
        self._expected_at: dict[Path, float] = {}
        self._to_download: dict[str, hub.Download] = {}  # By the voice's name.
        self._download_wanted = Wakeup()
        self._download_ended = Wakeup()

    @abc.abstractmethod
    def _model(self, voice: Voice) -> Path | None:
        """None unless all the files that the voice needs are on this machine."""

    @abc.abstractmethod
    def _own_files(self, voice: Voice) -> list[Path]:
        """Those that it reads for the voice from the user's folder, if there is one."""

    @abc.abstractmethod
    def _download_of(self, name: str) -> hub.Download:
        """What the voice of that name lacks. Raises EngineError if it will not be downloaded."""

    @abc.abstractmethod
    def _request(self, model: Path, text: str, voice: Voice) -> Request: ...

    def _forget_voices(self) -> None:
        super()._forget_voices()
        self._stamps: dict[str | None, list[Stamp]] = {}  # By the voice's name.

    def _with_files(self, style: object, voice: Voice) -> object:
        """The user may replace a file of their own. Until a reload, the keys must not change."""
        if (name := self.voice_name(voice)) not in self._stamps:
            self._stamps[name] = [stamp(file) for file in self._own_files(voice)]
        return (style, self._stamps[name]) if self._stamps[name] else style

    def _missing(self, voice: Voice) -> EngineError | None:
        if (name := self.voice_name(voice)) and not self._model(voice):
            try:
                self._download_of(name)
            except EngineError as error:
                return error.copy()
        return super()._missing(voice)

    def is_slow(self, voice: Voice) -> bool:
        return self._worker.is_busy or not self._has_loaded(self._model(voice))

    def is_downloading(self, voice: Voice) -> bool:
        return self._model(voice) is None

    def downloads(self) -> list[str]:
        return [download.title for download in self._to_download.values()]

    def download(self) -> None:
        """The model for `voice.language`, else the English one."""
        voices = (Voice(engines=(), language=code) for code in (self.settings.voice.language, "en"))
        for voice in voices:
            if name := self.voice_name(voice):
                if not self._model(voice):
                    hub.fetch_now(self._download_of(name), progress=True)
                return

    def try_out(self, voice: Voice) -> None:
        async def say(model: Path) -> None:
            request = self._request(model, self.first_text, voice)
            async for _ in await self._worker.run_once(request):
                pass

        try:
            if model := self._model(voice):
                trio.run(say, model)
        except EngineError as error:
            if error.scope != "text":
                raise

    def expect(self, voice: Voice, *, load: bool) -> None:
        if not (model := self._model(voice)):
            self._download_soon(voice)
            return
        is_loading = self._worker.is_busy and model in self._asked
        if load and self._has_room_for(model) and not (is_loading or self._has_loaded(model)):
            self._say_to_nobody(model, voice)
        self._worker.stay()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._worker.run)
            while True:
                while not self._to_download:
                    await self._download_wanted.wait()
                name, download = next(iter(self._to_download.items()))
                try:
                    await hub.fetch(download)
                except EngineError as error:
                    self.pauses.add(error, name)
                else:
                    self.pauses.lift(name)
                del self._to_download[name]
                self._download_ended.set()

    async def _ask(self, text: str, voice: Voice) -> Result:
        """Waits for the download, if there has to be one. Raises EngineError."""
        while (model := self._model(voice)) is None:
            if fault := self._missing(voice) or self.obstacle(voice):
                raise fault.copy()
            self._download_soon(voice)
            await self._download_ended.wait()
        self._note_asked(model)
        return await self._worker.ask(self._request(model, text, voice))

    def _say_to_nobody(self, model: Path, voice: Voice) -> None:
        self._note_asked(model)
        with contextlib.suppress(EngineError):
            self._worker.submit(self._request(model, self.first_text, voice))

    def _has_loaded(self, model: Path | None) -> bool:
        return self._worker.has_answered and model in self._asked

    def _note_asked(self, model: Path) -> None:
        if not (self._worker.has_answered or self._worker.is_busy):
            self._asked.clear()  # They went with the last worker.
        remember(self._asked, model, None, self.max_models)

    def _has_room_for(self, model: Path) -> bool:
        """With more voices at work than that, each event would push out another's model."""
        now = trio.current_time()
        others = {m: at for m, at in self._expected_at.items() if now - at < EXPECTED_SECONDS}
        self._expected_at = others | {model: now}
        return len(self._expected_at) <= self.max_models

    def _download_soon(self, voice: Voice) -> None:
        if name := self.voice_name(voice):
            with contextlib.suppress(EngineError):  # `missing` reports it.
                self._to_download.setdefault(name, self._download_of(name))
                self._download_wanted.set()

    def _check_folder(self, folder: str, before: str) -> None:
        if folder != before and (path := own_folder(folder)) and not os.path.isdir(path):
            raise UserError(
                f"{self.name}.folder names {path}, which is no folder.",
                f"Create it, or run `thanos-voice config unset {self.name}.folder`.",
            )


def own_folder(setting: str) -> Path | None:
    """Where the user keeps models. A relative folder starts at the settings file's own."""
    return paths.config_dir() / os.path.expanduser(setting) if setting else None
