"""A throw-away HOME, and running the product in it."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from thanos_voice import paths

ROOT = Path(__file__).resolve().parents[2]
# As it was before any test cleaned it: downloads need its proxy and certificate variables.
OUTER_ENVIRONMENT = dict(os.environ)
IN_CI = bool(os.environ.get("CI"))
COMMAND = [sys.executable, "-m", "thanos_voice"]


def clean_environment(home):
    return {
        "HOME": str(home),
        "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin",
        "LANG": "C.UTF-8",
        "HF_HUB_OFFLINE": "1",
        # Keeps tests off the developer's speakers and microphone.
        "PULSE_SERVER": f"unix:{home}/no-sound-server",
        "ALSA_CONFIG_PATH": os.devnull,
    }


def unavailable(reason):
    """Skip on a user's machine; in CI, everything must be there."""
    (pytest.fail if IN_CI else pytest.skip)(reason)


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"{program} is not installed")


def write_settings(text):
    paths.config_dir().mkdir(parents=True, exist_ok=True)
    paths.config_file().write_text(text)


def run_cli(*arguments, stdin="", env=None, timeout=120):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        timeout=timeout,
    )


def eventually(check, seconds=60):
    """Wait for a truthy result. The limit only ends a broken test; it is no speed check."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"never became true: {check}"
        time.sleep(0.02)
    return result
