"""The real hosts, each set up in the test's HOME and run with only loopback to talk to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from real_hosts.terminal import Terminal
from support.home import require, unavailable
from thanos_voice.hosts.installers import INSTALLERS

HERE = Path(__file__).parent
PROGRAMS = HERE / "node_modules" / ".bin"
TURN_SECONDS = 180
KEY = "sk-ant-stand-in-00000000000000000000"


def offline(model_log):
    """What goes before a command, so that it runs with only the model to talk to."""
    return [*_isolation(), sys.executable, HERE / "offline.py", model_log]


def _isolation():
    require("unshare", "setsid")
    for options in ("--net",), ("--net", "--map-root-user"):
        if subprocess.run(["unshare", *options, "true"], capture_output=True).returncode == 0:
            return ["unshare", *options]
    return unavailable("this system allows no private network namespace")


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


class Agent:
    options = ()
    programs = PROGRAMS

    def __init__(self, home):
        self.host = INSTALLERS[self.name]
        if not (self.programs / self.host.program).exists():
            unavailable("the hosts are not installed: make hosts")
        self.home = home
        self.project = home / "billing"
        self.project.mkdir(exist_ok=True)
        (home / "tmp").mkdir(exist_ok=True)
        self._log = home / "model.log"
        self._start = offline(self._log)
        self.env = {"TERM": "xterm-256color", "SHELL": "/bin/sh", "TMPDIR": str(home / "tmp")}
        self.env |= self.prepare()

    def trust_hooks(self):
        """Only Codex asks."""

    def run(self, *arguments, stdin=""):
        return self.run_program(*self._command(arguments), stdin=stdin)

    def run_program(self, *command, stdin=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = [*self._start, *command]
        with subprocess.Popen(argv, text=True, **pipes, **self._surroundings()) as process:
            try:
                output = process.communicate(stdin, TURN_SECONDS)
            finally:
                process.terminate()
        return subprocess.CompletedProcess(argv, process.returncode, *output)

    def turn(self, prompt, stdin=""):
        return self.run(*self.headless, prompt, stdin=stdin)

    def open(self):
        return Terminal([*self._start, *self._command(self.interactive)], **self._surroundings())

    def open_shell(self, command):
        return Terminal([*self._start, "sh", "-c", command], **self._surroundings())

    def sent_to_model(self):
        """The conversations so far, one on each line."""
        return self._log.read_text() if self._log.exists() else ""

    def take_requests(self):
        """The conversations that the model was sent since the last call."""
        requests = self._log.read_text().splitlines()
        self._log.unlink()
        return requests

    def _command(self, arguments):
        return [shutil.which(self.host.program), *self.options, *arguments]

    def _surroundings(self):
        return {"cwd": self.project, "env": os.environ | self.env}


class ClaudeCode(Agent):
    name = "claude-code"
    headless = ("-p",)
    interactive = ("--permission-mode", "default")
    ready = "for shortcuts"
    asking = "Do you want to proceed?"

    def prepare(self):
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        _write(self.home / ".claude.json", state)
        return {
            "ANTHROPIC_BASE_URL": "MODEL_URL",
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
        }


class OpenCode(Agent):
    name = "opencode"
    headless = ("run",)
    interactive = ()
    ready = "Ask anything"
    asking = "Permission required"

    def prepare(self):
        # Unless its plugin package looks installed, OpenCode waits a minute for the registry.
        package = {"dependencies": {"@opencode-ai/plugin": "*"}}
        _write(self.host.folder / "package.json", package)
        _write(self.host.folder / "package-lock.json", {"packages": {"": package}})
        (self.host.folder / "node_modules").mkdir()
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": "MODEL_URL/v1", "apiKey": KEY},
            "models": {"model": {"limit": {"context": 1_000_000, "output": 4096}}},
        }
        config = {
            "model": "local/model",
            "small_model": "local/model",
            "provider": {"local": provider},
            "permission": {"bash": {"*": "allow", "touch *": "ask"}},
        }
        off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "npm_config_offline": "true",
        }


class OpenCode2(OpenCode):
    programs = HERE / "opencode2" / "node_modules" / ".bin"
    ready = "Build · model local"  # It ignores Enter until it shows the model.


class Codex(Agent):
    name = "codex"
    options = ("-c", "model_providers.local.base_url='MODEL_URL/v1'")
    headless = ("exec", "--skip-git-repo-check")
    interactive = ()
    ready = "for shortcuts"
    asking = "Would you like to run"

    def prepare(self):
        config = f"""
            model = "model"
            model_provider = "local"
            check_for_update_on_startup = false
            approval_policy = "on-request"
            sandbox_mode = "danger-full-access"  # The model only ever asks for echo and touch.
            [features]
            daemon_auto_start = false
            [model_providers.local]
            name = "local"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
            [projects."{self.project}"]
            trust_level = "trusted"
        """
        _write(self.host.folder / "config.toml", config)
        rule = 'prefix_rule(pattern=["touch"], decision="prompt")\n'
        _write(self.host.folder / "rules" / "ask.rules", rule)
        return {}

    def trust_hooks(self):
        with self.open() as terminal:
            terminal.wait_for("Trust all and continue")
            terminal.press("\x1b[B")
            terminal.press("\r")
            terminal.wait_for(self.ready)


class Gemini(Agent):
    name = "gemini"
    options = ("--model", "gemini-2.5-flash")
    headless = ("-p",)
    interactive = ()
    ready = "Type your message"
    asking = "Allow execution of"

    def prepare(self):
        settings = {
            "security": {
                "auth": {"selectedType": "gemini-api-key"},
                "folderTrust": {"enabled": False},
            },
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        _write(self.host.path, "// Gemini allows comments.\n" + json.dumps(settings, indent=2))
        return {"GEMINI_API_KEY": "stand-in", "GOOGLE_GEMINI_BASE_URL": "MODEL_URL"}


class Copilot(Agent):
    name = "copilot"
    headless = ("--allow-all-tools", "--silent", "-p")
    interactive = ()
    ready = "? help"
    asking = "Do you want to run this command?"

    def prepare(self):
        _write(self.host.folder / "config.json", {"trustedFolders": [str(self.project)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": "MODEL_URL/v1",
            "COPILOT_MODEL": "model",
        }


class Pi(Agent):
    name = "pi"
    options = ("--provider", "local", "--model", "model")
    headless = ("-p",)
    interactive = ()
    ready = "(auto)"
    asking = "May it run?"

    def prepare(self):
        # pi asks nothing by itself, and its settings take no address from a variable.
        _write(self.host.folder / "extensions" / "setup.js", (HERE / "pi_setup.js").read_text())
        return {"PI_OFFLINE": "1", "STAND_IN_URL": "MODEL_URL/v1"}


class Qwen(Agent):
    name = "qwen"
    headless = ("-p",)
    interactive = ("--approval-mode", "default")
    ready = "Type your message"
    asking = "Allow execution of"

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        _write(self.host.path, "// Qwen Code allows comments.\n" + json.dumps(settings, indent=2))
        return {"OPENAI_BASE_URL": "MODEL_URL/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "model"}


AGENTS = {agent.name: agent for agent in (ClaudeCode, OpenCode, Codex, Gemini, Copilot, Pi, Qwen)}
AGENTS["opencode2"] = OpenCode2
