"""A throw-away HOME, and running the product in it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from thanos_voice.base import paths

ROOT = Path(__file__).resolve().parents[2]
# As it was before any test cleaned it: downloads need its proxy and certificate variables.
OUTER_ENVIRONMENT = dict(os.environ)
# Set by .ci/run, which installs everything that a test can ask for.
REQUIRE_ALL = bool(os.environ.get("REQUIRE_ALL"))
ON_LINUX = sys.platform == "linux"
SYSTEM_VOICE = "espeak-ng" if ON_LINUX else "say"
COMMAND = [sys.executable, "-m", "thanos_voice"]

linux_only = pytest.mark.skipif(not ON_LINUX, reason="only for Linux")


def clean_environment(home):
    path = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
    if not ON_LINUX:
        path = f"{ROOT}/tests/support/mac-programs:/opt/homebrew/bin:{path}"
    return {
        "HOME": str(home),
        "PATH": path,
        "LANG": "C.UTF-8",
        "HF_HUB_OFFLINE": "1",
        # Keeps tests off the developer's speakers and microphone.
        "THANOS_VOICE_NO_SOUND": "1",
        # These still do in a test that lifts the switch.
        "PULSE_SERVER": f"unix:{home}/no-sound-server",
        "ALSA_CONFIG_PATH": os.devnull,
        # Keeps tests from reading the developer's desktop, and from showing banners on it.
        "THANOS_VOICE_NO_DESKTOP": "1",
        # These still do in a test that lifts that switch.
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-session-bus",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={home}/no-system-bus",
    }


def unavailable(reason):
    """Skip on a user's machine; fail where everything should be there."""
    (pytest.fail if REQUIRE_ALL and ON_LINUX else pytest.skip)(reason)


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"{program} is not installed")


def require_system_voice():
    require(SYSTEM_VOICE)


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


def run_fed(argv, data, **options):
    """The input is there from the start. A hook reads only briefly, and a pipe may fill late."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        return subprocess.run(argv, stdin=file, **options)


def eventually(check, seconds=60):
    """Wait for a truthy result. The limit only ends a broken test; it is no speed check."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"never became true: {check}"
        time.sleep(0.02)
    return result
