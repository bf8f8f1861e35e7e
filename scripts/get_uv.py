"""Put uv in FOLDER/bin, with whatever this Python has: get_uv.py FOLDER"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

STANDALONE_PIP = "https://bootstrap.pypa.io/pip/pip.pyz"
WAIT_SECONDS = 30


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def find_pip(scratch: Path) -> list[str]:
    if succeeds(sys.executable, "-m", "pip", "--version"):
        return [sys.executable, "-m", "pip"]
    if succeeds(sys.executable, "-m", "venv", str(scratch)):
        return [str(scratch / "bin/python"), "-m", "pip"]
    # Debian's python3 comes with neither pip nor a way to make it.
    try:
        with urlopen(STANDALONE_PIP, timeout=WAIT_SECONDS) as response:
            (scratch / "pip.pyz").write_bytes(response.read())
    except OSError as error:
        sys.exit(
            f"This Python has no pip, and {STANDALONE_PIP} cannot be fetched ({error}).\n"
            "Install uv, or run `sudo apt install python3-venv`, then try again."
        )
    return [sys.executable, str(scratch / "pip.pyz")]


def main(folder: str) -> int:
    pins = (Path(__file__).parents[1] / "constraints.txt").read_text()
    uv = re.findall(r"^uv==\S+", pins, re.MULTILINE)[0]
    with tempfile.TemporaryDirectory() as scratch:
        install = [*find_pip(Path(scratch)), "install", "--quiet", "--upgrade", "--target", folder]
        return subprocess.run([*install, uv], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
