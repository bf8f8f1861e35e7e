"""Piper, the default: a neural voice that runs on this machine, in a worker."""

import contextlib
from pathlib import Path

import trio

from thanos_voice.children import ChildError, run_child
from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import Clip
from thanos_voice.voices import download, models
from thanos_voice.voices.bell import Bell
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import EngineError, Fault
from thanos_voice.voices.pipe import PiperRequest
from thanos_voice.voices.voice import Voice
from thanos_voice.voices.worker import Worker

REHEARSAL = "All is ready."


class Piper(Engine):
    name = "piper"
    title = "Piper"
    is_polished = True

    def __init__(self, settings: Settings, keys: Keys) -> None:
        super().__init__(settings, keys)
        self._worker = Worker(self.title, "piper_worker")
        self._last_model: Path | None = None
        self._to_download: list[str] = []
        self._downloads_changed = Bell()

    def _voice_name(self, voice: Voice) -> str | None:
        return models.model_name(self.settings.piper, voice.language)

    def _missing(self, voice: Voice) -> Fault | None:
        name = self.voice_name(voice)
        if name is None:
            return Fault(
                f'Piper has no voice for the language "{voice.language}".',
                f"Name one under [piper] voices, from huggingface.co/{models.REPOSITORY}.",
            )
        fault = download.out_of_reach(self.settings.piper, name)
        return fault if fault and not self._model(voice) else None

    def is_slow(self, voice: Voice) -> bool:
        return self._worker.is_busy or not self._has_loaded(self._model(voice))

    def is_downloading(self, voice: Voice) -> bool:
        return self._model(voice) is None

    def expect(self, voice: Voice, *, rehearse: bool) -> None:
        model = self._model(voice)
        if model is None:
            self._download_soon(voice)
            return
        is_loading = self._worker.is_busy and model == self._last_model
        if rehearse and not (is_loading or self._has_loaded(model)):
            with contextlib.suppress(EngineError):
                self._worker.submit(self._request(model, REHEARSAL))
        self._worker.stay()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._worker.run)
            while True:
                while not self._to_download:
                    await self._downloads_changed.wait()
                await self._download(self._to_download[0])
                del self._to_download[0]
                self._downloads_changed.ring()

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        while (model := self._model(voice)) is None:
            if fault := self._missing(voice) or self.obstacle(voice):
                raise EngineError(fault)
            self._download_soon(voice)
            await self._downloads_changed.wait()
        with self._worker.job(self._request(model, text)) as job:
            takes = [take async for take in job]
        return takes[0] if takes else Clip(b"", 1)

    def _model(self, voice: Voice) -> Path | None:
        name = self.voice_name(voice)
        return models.find_model(self.settings.piper, name) if name else None

    def _has_loaded(self, model: Path | None) -> bool:
        return self._worker.has_answered and model == self._last_model

    def _request(self, model: Path, text: str) -> PiperRequest:
        self._last_model = model
        return PiperRequest(str(model), text, self.settings.voice.character)

    def _download_soon(self, voice: Voice) -> None:
        name = self.voice_name(voice)
        if name and name not in self._to_download:
            self._to_download.append(name)
            self._downloads_changed.ring()

    async def _download(self, name: str) -> None:
        try:
            _, reason, _ = await run_child(
                download.download_command(name),
                seconds=download.DOWNLOAD_SECONDS,
                max_output=download.MAX_REASON_BYTES,
                env=download.download_environment(),
            )
        except ChildError:
            reason = b""
        if models.find_model(self.settings.piper, name):
            self.pauses.lift(name)
        else:
            self.pauses.add(download.download_fault(name, reason), name)
