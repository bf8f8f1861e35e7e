import subprocess

import pytest

from support.home import eventually, require
from thanos_voice.base.process_table import command_of, look_up
from thanos_voice.events import Event, EventType
from thanos_voice.intake.headless import HeadlessRuns


@pytest.mark.parametrize(
    ("host", "command", "is_headless"),
    [
        ("copilot", "/opt/copilot --allow-all-tools --model m -p fix it", True),
        ("copilot", "copilot --prompt=fix", True),
        ("copilot", "copilot --resume", False),
        ("copilot", "copilot -i explain -p in mkdir", False),
        ("qwen", "/bin/node --expose-gc /lib/qwen-code/cli.js -p fix it", True),
        ("qwen", "node /bin/qwen --yolo -m max fix it", True),
        ("qwen", "node /bin/qwen --approval-mode default", False),
        ("qwen", "node /bin/qwen --allowed-tools Shell(git status)", False),
        ("qwen", "node /bin/qwen -i explain -p in mkdir", False),
        ("qwen", "node /bin/qwen --acp", False),
        ("cursor", "agent --use-system-ca /share/cursor-agent/index.js --print fix it", True),
        ("cursor", "agent --use-system-ca /share/cursor-agent/index.js explain -p x", False),
        ("codex", "/vendor/codex -c model=m exec resume --last go on", True),
        ("codex", "codex e", True),
        ("codex", "codex resume --last exec the plan", False),
        ("codex", "codex execute the plan", False),
        ("codex", "codex app-server", False),
        ("claude-code", "claude-code -p fix it", False),
    ],
)
def test_arguments_tell_and_are_remembered_once_the_process_has_gone(host, command, is_headless):
    require("sh")
    runs, event = HeadlessRuns(), Event(host=host, session="s", type=EventType.FINISHED)
    with subprocess.Popen([command], executable="sh", stdin=subprocess.PIPE) as process:
        eventually(lambda: command_of(process.pid).startswith(command))
        entry = look_up(process.pid)
        assert runs.mark(event, [entry]).headless == is_headless
    assert runs.mark(event, [entry]).headless == is_headless
