"""Which Piper model speaks a language, and where it is on this machine."""

import os
import re
from pathlib import Path

from thanos_voice import paths
from thanos_voice.settings.voice import PiperSettings
from thanos_voice.voices import languages
from thanos_voice.words.language import normalised

REPOSITORY = "rhasspy/piper-voices"
_PUBLISHED_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


def model_name(settings: PiperSettings, language: str) -> str | None:
    """`piper.voices`, else `piper.voice` if it speaks that language, else the built-in one."""
    published = _PUBLISHED_NAME.fullmatch(_bare(settings.voice))
    main = {published[2] if published else "en": settings.voice}
    listed = {normalised(code): name for code, name in settings.voices.items()}
    for names in (listed, main, languages.PIPER_VOICES):
        for spelling in languages.spellings(language):
            if name := _bare(names.get(spelling, "")):
                return name
    return None


def repository_path(name: str) -> str | None:
    """None if no published voice could have that name."""
    parts = _PUBLISHED_NAME.fullmatch(name)
    return f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx" if parts else None


def own_folder(settings: PiperSettings) -> Path | None:
    return paths.config_dir() / os.path.expanduser(settings.folder) if settings.folder else None


def find_model(settings: PiperSettings, name: str) -> Path | None:
    """Reads the Hugging Face cache's layout directly: its library is too big for the daemon."""
    inner = repository_path(name)
    if folder := own_folder(settings):
        places = [folder / f"{name}.onnx", folder / (inner or name)]
    else:
        places = [snapshot / inner for snapshot in _snapshots()] if inner else []
    return next((p for p in places if os.path.isfile(p) and os.path.isfile(f"{p}.json")), None)


def _bare(name: str) -> str:
    return name.strip().removesuffix(".onnx")


def _snapshots() -> list[Path]:
    variable = os.environ.get
    home = variable("HF_HOME") or f"{variable('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    hub = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    folder = Path(os.path.expandvars(os.path.expanduser(hub)))
    try:
        return sorted((folder / f"models--{REPOSITORY.replace('/', '--')}/snapshots").iterdir())
    except (OSError, ValueError):
        return []
