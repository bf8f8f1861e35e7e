"""The lines that the architecture draws."""

import ast
import subprocess
import sys

import pytest

from support.home import ROOT

HARMLESS = {
    "bisect",
    "collections",
    "dataclasses",
    "datetime",
    "enum",
    "functools",
    "html",
    "itertools",
    "logging",
    "markdown_it",
    "math",
    "msgspec",
    "random",
    "re",
    "string",
    "thanos_voice",
    "traceback",
    "typing",
    "unicodedata",
    "zlib",
}
PURE_PACKAGES = ("decide", "hosts", "words")
PURE_MODULES = ("errors", "events", "reports", "wire", "settings.announce", "settings.voice")
SOURCE = ROOT / "daemon/thanos_voice"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


@pytest.mark.parametrize("package", PURE_PACKAGES)
def test_the_pure_layers_import_no_io(package):
    ours = tuple(f"thanos_voice.{name}" for name in PURE_PACKAGES + PURE_MODULES)
    for path in (SOURCE / package).glob("*.py"):
        for name in imports(path):
            assert name.split(".")[0] in HARMLESS, f"{path.name} imports {name}"
            assert name.startswith(ours) or "thanos_voice" not in name, f"{path.name}: {name}"


def test_the_client_needs_only_the_standard_library():
    used = {name for path in (ROOT / "client").rglob("*.py") for name in imports(path)}
    assert used and {name.split(".")[0] for name in used} <= sys.stdlib_module_names


def test_the_daemon_starts_without_its_heavy_dependencies():
    program = "import sys, thanos_voice.serving; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = [
        "numpy",
        "openai",
        "elevenlabs",
        "mcp",
        "piper",
        "huggingface_hub",
        "httpx",
        "httpx2",
        "tomlkit",
        "yaml",
    ]
    assert "trio" in loaded and not set(heavy) & set(loaded)
