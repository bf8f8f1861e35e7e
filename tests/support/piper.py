"""The real Piper model, for tests that need it."""

import functools
import subprocess
import sys
from pathlib import Path

from support.home import OUTER_ENVIRONMENT, unavailable

_FETCH = """
from huggingface_hub import hf_hub_download, try_to_load_from_cache
for ending in (".onnx.json", ".onnx"):
    wanted = "rhasspy/piper-voices", "en/en_US/john/medium/en_US-john-medium" + ending
    path = try_to_load_from_cache(*wanted)
    path = path if isinstance(path, str) else hf_hub_download(*wanted)
print(path)
"""


@functools.cache
def _fetch():
    # The developer's own environment, so that one download serves every run.
    return subprocess.run(
        [sys.executable, "-c", _FETCH], env=OUTER_ENVIRONMENT, capture_output=True, text=True
    )


def piper_folder():
    """A folder that holds en_US-john-medium, for `[piper] folder`."""
    fetched = _fetch()
    if fetched.returncode:
        unavailable(f"cannot download the Piper voice: {fetched.stderr.strip()[-200:]}")
    return Path(fetched.stdout.splitlines()[-1]).parent
