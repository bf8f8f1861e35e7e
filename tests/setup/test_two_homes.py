"""Settings that are shared between machines, and hooks that an earlier release wrote."""

import json
import os
import shutil
import sys

import pytest

from support.home import require, run_fed
from support.listener import Listener
from support.registering import install
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing import command
from thanos_voice_client import hook

PLACE = ".local/it's $HOME/thanos-voice"


def move_in(home, monkeypatch):
    """Make `home` the HOME, with this copy of thanos-voice installed inside it."""
    folder = home / PLACE
    folder.mkdir(parents=True)
    (folder / "python").symlink_to(os.path.realpath(sys.executable))
    shutil.copy(hook.__file__, folder)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(command, "interpreter", lambda: folder / "python")
    monkeypatch.setattr(command, "script", lambda: folder / "hook.py")


@pytest.fixture(autouse=True)
def no_hosts_on_path(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_one_settings_file_works_in_both_homes(home, monkeypatch, name):
    host = INSTALLERS[name]
    move_in(home / "work", monkeypatch)
    install(host)
    first = host.folder
    move_in(home / "my laptop", monkeypatch)
    shutil.move(first, host.folder)
    shutil.rmtree(home / "work")
    host.check()
    assert host.plan_install() == []


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
def test_every_shell_finds_the_home(home, monkeypatch, shell):
    require(shell)
    move_in(home / "o'neil *", monkeypatch)
    line = command.hook_command("claude-code")
    assert str(home) not in line
    with Listener() as listener:
        run_fed([shell, "-c", line], b"{}", check=True)
    assert listener.payloads == [{}]


def test_codex_keeps_the_text_that_it_trusts(home, monkeypatch):
    move_in(home / "work", monkeypatch)
    assert command.hook_command("codex") == command.earlier_command("codex")
    assert str(home) in command.hook_command("codex")


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_absolute_hooks_pass_the_check_until_install_rewrites_them(home, monkeypatch, name):
    host = INSTALLERS[name]
    move_in(home / "work", monkeypatch)
    install(host)
    current = host.path.read_text()
    new, old = (json.dumps(form(name)) for form in (command.hook_command, command.earlier_command))
    host.path.write_text(current.replace(new, old))
    assert str(home) in host.path.read_text()
    host.check()
    install(host)
    assert host.path.read_text() == current


@pytest.mark.parametrize(
    ("arguments", "headless"),
    [
        (["-p", "fix it"], True),
        (["--yolo", "-m", "flash", "--prompt=fix it"], True),
        (["-i", "mkdir -p x"], False),
        (["run mkdir -p x"], False),
        ([], False),
    ],
)
def test_gemini_is_known_to_be_headless_without_proc(home, monkeypatch, arguments, headless):
    require("ps")
    monkeypatch.setenv("GEMINI_SESSION_ID", "1")
    line = command.hook_command("gemini").replace("/proc/", "/no-proc/")
    gemini = home / "gemini.js"
    gemini.write_text(f"import subprocess; subprocess.run(['/bin/sh', '-c', {line!r}])")
    with Listener() as listener:
        run_fed([sys.executable, gemini, *arguments], b"{}", check=True)
    assert [("THANOS_VOICE_HEADLESS" in event.env) for event in listener.events] == [headless]
