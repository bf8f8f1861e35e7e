"""Files from Hugging Face. A child fetches them: that is the one sure way to bound the wait."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.worker import HUNG, Send, Worker
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError

REACH_SECONDS = 20  # To start, and to learn the files' sizes.
DOWNLOAD_SECONDS = 1800
STDERR = 2
REFUSED = "refused"  # The code of a failure whose problem is its cause, in a few words.


class Download(NamedTuple):
    title: str  # Such as "Piper's voice en_US-john-medium".
    repository: str
    files: tuple[str, ...]  # Paths in the repository.
    fix: str  # For when it fails.


def snapshots(repository: str) -> list[Path]:
    """Reads the Hugging Face cache's layout directly: its library is too big for the daemon."""
    variable = os.environ.get
    home = variable("HF_HOME") or f"{variable('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    hub = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    folder = Path(os.path.expandvars(os.path.expanduser(hub)))
    try:
        return sorted((folder / f"models--{repository.replace('/', '--')}/snapshots").iterdir())
    except (OSError, ValueError):
        return []


def find(repository: str, file: str) -> Path | None:
    return next(filter(os.path.isfile, (s / file for s in snapshots(repository))), None)


def in_megabytes(size: int) -> str:
    return f"{size / 1e6:.{0 if size >= 1e7 else 1}f} MB"


def fetch_now(download: Download, *, progress: bool) -> None:
    """Blocks; raises EngineError. `progress` states the size, then shows a bar on a terminal."""
    trio.run(fetch, download, STDERR if progress else subprocess.DEVNULL)


async def fetch(download: Download, stderr: int = subprocess.DEVNULL) -> None:
    """Raises EngineError."""
    worker = Worker[Download, bool](
        "huggingface_hub",
        __name__,
        bool,
        start_seconds=REACH_SECONDS,
        silence_seconds=DOWNLOAD_SECONDS,
        stderr=stderr,
    )
    cause, if_silent = "the download stopped", "Hugging Face does not answer"
    try:
        async for _ in await worker.run_once(download):
            if_silent = "it took too long"
    except UserError as error:
        cause = {REFUSED: error.problem, HUNG: if_silent}.get(error.code, cause)
    if not all(find(download.repository, file) for file in download.files):
        problem = f"{download.title} could not be downloaded: {cause}."
        raise EngineError(problem, download.fix, seconds=AWHILE_SECONDS, scope="voice")


def handle(request: Download, send: Send[bool]) -> None:
    """In the child: download the files, and tell once the hub has answered."""
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
    except ImportError:
        cause = "the huggingface_hub library cannot be loaded, so install thanos-voice again"
        raise UserError(cause, code=REFUSED) from None

    try:
        urls = (hf_hub_url(request.repository, file) for file in request.files)
        size = sum(get_hf_file_metadata(url).size or 0 for url in urls)
        send(True)
        notice = f"Downloading {request.title}, once: {in_megabytes(size)} from Hugging Face."
        print(notice, file=sys.stderr, flush=True)
        for file in request.files:
            hf_hub_download(request.repository, file)
        return
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled):
        cause = "Hugging Face cannot be reached"
    except errors.EntryNotFoundError:
        cause = "there is no such voice"
    except errors.HfHubHTTPError as error:
        cause = f"Hugging Face answered {error.response.status_code}"
    except Exception as error:  # noqa: BLE001 (the process ends either way; this names the cause)
        cause = getattr(error, "strerror", None) or "the connection to Hugging Face failed"
    raise UserError(cause, code=REFUSED)
