"""Piper, the default: a neural voice that runs on this machine, in a worker."""

import contextlib
import sys
from pathlib import Path

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import closest, plain
from thanos_voice.base.spending import Ledger
from thanos_voice.base.worker import Worker
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import PiperSettings
from thanos_voice.sound.clip import Clip
from thanos_voice.voices.engines.piper import models
from thanos_voice.voices.engines.piper.worker import LOADED_MODELS, Request
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.models import hub
from thanos_voice.voices.models.engine import ModelEngine, own_folder
from thanos_voice.voices.voice import Voice, spellings
from thanos_voice.words.language import normalised

# By quality. Voices differ a little, and the download states the exact size.
USUAL_BYTES = {"x_low": 25_000_000, "low": 64_000_000, "medium": 64_000_000, "high": 114_000_000}


class Piper(ModelEngine[Request, Clip]):
    title = "Piper"
    max_models = LOADED_MODELS
    language_fix = f"Name one under [piper] voices, from huggingface.co/{models.REPOSITORY}."

    def __init__(self, name: str, settings: Settings, keys: Keys, ledger: Ledger) -> None:
        super().__init__(name, settings, keys, ledger)
        self._worker = Worker(self.title, f"{__package__}.worker", Clip, EngineError)

    def _voice_name(self, voice: Voice) -> str | None:
        chosen = models.bare(voice.chosen_for(self.name))
        if chosen and models.speaks(chosen, voice.language):
            return chosen
        return models.model_name(self.settings.piper, voice.language)

    def _styles(self, voice: Voice) -> list[object]:
        return [self._with_files(self.settings.voice.character, voice)]

    def voice_names(self) -> list[str]:
        return models.published()

    def voice_setting(self, name: str) -> str:
        language = self.settings.voice.language
        if (
            name.startswith("en_")
            and name in models.published()
            and not models.speaks(name, language)
        ):
            raise UserError(
                f'{name} speaks English, and your language is "{language}".',
                "Choose a voice from `thanos-voice voices --all`.",
            )
        listed = {normalised(code): code for code in self.settings.piper.voices}
        if entry := next((listed[code] for code in spellings(language) if code in listed), None):
            return f"piper.voices.{entry}"
        is_english = models.speaks(name, "en") and models.speaks(name, language)
        return "piper.voice" if is_english else f"piper.voices.{normalised(language)}"

    def download_bytes(self, voice: Voice) -> int:
        quality = (self.voice_name(voice) or "").rpartition("-")[2]
        return 0 if self._model(voice) else USUAL_BYTES.get(quality, 0)

    def check_settings(self, before: Settings, *, may_download: bool) -> None:
        wanted = self.settings.piper
        self._check_folder(wanted.folder, before.piper.folder)
        for name in sorted(_voices(wanted) - _voices(before.piper)):
            if models.find_model(wanted, name):
                continue
            if folder := own_folder(wanted.folder):
                raise UserError(
                    f"There is no {plain(name)[:60]}.onnx with its .onnx.json in {folder}.",
                    "Put both there, or run `thanos-voice config unset piper.folder`.",
                )
            self._check_published(name, may_download)

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        return await self._ask(text, voice)

    def _model(self, voice: Voice) -> Path | None:
        name = self.voice_name(voice)
        return models.find_model(self.settings.piper, name) if name else None

    def _own_files(self, voice: Voice) -> list[Path]:
        model = self._model(voice) if self.settings.piper.folder else None
        return [model, Path(f"{model}.json")] if model else []

    def _download_of(self, name: str) -> hub.Download:
        if folder := own_folder(self.settings.piper.folder):
            raise EngineError(
                f"Piper finds no {name}.onnx with its {name}.onnx.json in {folder}.",
                "Put both there, or remove piper.folder; then run `thanos-voice reload`.",
            )
        if not (path := models.repository_path(name)):
            raise EngineError(
                f'Piper has no published voice named "{name}".',
                'Use a name such as "en_US-john-medium", or set piper.folder for a model of your '
                "own.",
            )
        return hub.Download(
            f"Piper's voice {name}",
            models.REPOSITORY,
            (f"{path}.json", path),
            "Check the network and the voice's name, or set piper.folder to a folder that holds "
            "it.",
        )

    def _request(self, model: Path, text: str, voice: Voice) -> Request:
        chosen = self.settings.voice
        return Request(str(model.absolute()), text, chosen.character, chosen.cache)

    def _check_published(self, name: str, may_download: bool) -> None:
        published = models.published()
        if name in published:
            return
        # A voice that is newer than this release proves itself by being downloaded.
        if may_download:
            with contextlib.suppress(UserError):
                hub.fetch_now(self._download_of(name), progress=sys.stderr.isatty())
                return
        containing = (known for known in published if name.lower() in known.lower())
        close = closest(name, published, cutoff=0.6) or next(containing, None)
        see = f"They are listed at huggingface.co/{models.REPOSITORY}."
        raise UserError(
            f'Piper has no voice named "{plain(name)[:60]}".',
            f"Did you mean {close}? {see}" if close else see,
        )


def _voices(piper: PiperSettings) -> set[str]:
    return set(map(models.bare, (piper.voice, *piper.voices.values()))) - {""}
