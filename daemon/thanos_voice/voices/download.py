"""Fetches a Piper model, always in a child: that is the one sure way to bound the wait."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from thanos_voice.children import child_environment
from thanos_voice.errors import UserError
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import PiperSettings
from thanos_voice.voices import languages, models, pipe
from thanos_voice.voices.faults import AWHILE_SECONDS, Fault
from thanos_voice.words.plain import plain

REACH_SECONDS = 15  # For the model's small description, which proves that the hub answers.
DOWNLOAD_SECONDS = 1800
MAX_REASON_BYTES = 4096


def ensure_piper_model(settings: Settings, *, progress: bool) -> Path:
    """The model for `voice.language`, else the English one. Blocks; raises UserError."""
    piper = settings.piper
    name = (
        models.model_name(piper, settings.voice.language)
        or models.model_name(piper, "en")
        or languages.PIPER_VOICES["en"]
    )
    if path := models.find_model(piper, name):
        return path
    fault = out_of_reach(piper, name)
    if fault is None:
        if progress:  # The bar itself appears only on a terminal.
            print(f"Downloading the voice {name}, once.", file=sys.stderr, flush=True)
        try:
            reason = subprocess.run(
                download_command(name),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=None if progress else subprocess.DEVNULL,
                env=download_environment(),
                timeout=DOWNLOAD_SECONDS,
            ).stdout
        except subprocess.TimeoutExpired:
            reason = b"it took too long"
        if path := models.find_model(piper, name):
            return path
        fault = download_fault(name, reason)
    raise UserError(fault.problem, fault.fix)


def out_of_reach(settings: PiperSettings, name: str) -> Fault | None:
    """Why a model that is not here will not be downloaded."""
    if folder := models.own_folder(settings):
        return Fault(
            f"Piper finds no {name}.onnx with its {name}.onnx.json in {folder}.",
            "Put both there, or remove piper.folder; then run `thanos-voice reload`.",
        )
    if models.repository_path(name) is None:
        return Fault(
            f'Piper has no published voice named "{name}".',
            'Use a name such as "en_US-john-medium", or set piper.folder for a model of your own.',
        )
    return None


def download_command(name: str) -> list[str]:
    return [*pipe.module_command("download"), name]


def download_environment() -> dict[str, str]:
    quiet = {"HF_HUB_VERBOSITY": "error", "HF_HUB_DISABLE_TELEMETRY": "1"}
    return {**quiet, **child_environment()}


def download_fault(name: str, reason: bytes) -> Fault:
    cause = plain(reason[:MAX_REASON_BYTES].decode(errors="replace")) or "the download stopped"
    return Fault(
        f"Piper's voice {name} could not be downloaded: {cause}.",
        "Check the network and the voice's name, or set piper.folder to a folder that holds it.",
        seconds=AWHILE_SECONDS,
        scope="voice",
    )


def _give_up(reason: str) -> None:
    print(reason, flush=True)
    os._exit(1)


def _fetch(name: str) -> None:
    from huggingface_hub import errors, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    path = models.repository_path(name)
    watchdog = threading.Timer(REACH_SECONDS, _give_up, ["Hugging Face does not answer"])
    watchdog.daemon = True
    watchdog.start()
    try:
        disable_progress_bars()
        hf_hub_download(models.REPOSITORY, f"{path}.json")
        watchdog.cancel()
        enable_progress_bars()
        hf_hub_download(models.REPOSITORY, f"{path}")
    except errors.LocalEntryNotFoundError:
        _give_up("Hugging Face cannot be reached")
    except errors.EntryNotFoundError:
        _give_up("there is no such voice")
    except errors.HfHubHTTPError as error:
        _give_up(f"Hugging Face answered {error.response.status_code}")
    except Exception as error:  # noqa: BLE001 (the process ends either way; this names the cause)
        _give_up(getattr(error, "strerror", None) or "the connection failed")


if __name__ == "__main__":
    _fetch(sys.argv[1])
