"""A real daemon process in the test's HOME."""

import json
import os
import signal
import subprocess
import tempfile

import msgspec

from support import warm_cache
from support.home import COMMAND, eventually, require_system_voice, run_fed, write_settings
from thanos_voice.hosts.installing.command import hook_command
from thanos_voice.ipc import wire
from thanos_voice.ipc.client import DaemonAbsent, ask, tell

QUICK_VOICE = '[voice]\nengines = ["system"]\n'


def has_only_quick_voice(settings):
    return "[elevenlabs]" not in settings and ("[voice]" not in settings or QUICK_VOICE in settings)


class Daemon:
    """`settings` is TOML. Unless it has a [voice] section, the quick system voice is used.

    Where that is the only voice, its clips are in the cache already, unless `cold` is set.
    """

    def __init__(self, settings="", env=None, arguments=(), prefix=(), cold=False, **popen):
        self._cold = cold
        self.settings = settings
        self._command = [*prefix, *COMMAND, "daemon", *arguments]
        self.env = env or {}
        self._popen = popen

    def __enter__(self):
        if self.settings is not None:
            self.configure(self.settings)
            if not self._cold and has_only_quick_voice(self.settings):
                warm_cache.copy_in()
        self._log = tempfile.TemporaryFile()
        try:
            self.start()
        except BaseException:
            self.stop(signal.SIGKILL)
            raise
        return self

    def __exit__(self, kind, *_):
        self.stop()
        log = self.log()
        self._log.close()
        if kind is not None:
            print(log)
        assert kind or ("Traceback" not in log and "Bug during" not in log), log

    def configure(self, settings):
        if "[voice]" not in settings:
            require_system_voice()
            settings = f"{settings}\n{QUICK_VOICE}"
        write_settings(settings)

    def start(self):
        self.process = subprocess.Popen(
            self._command,
            env={**os.environ, **self.env},
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            **self._popen,
        )
        eventually(self._answers)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    def log(self):
        return os.pread(self._log.fileno(), 1 << 24, 0).decode(errors="replace")

    def status(self):
        return self._ask(wire.GetStatus())

    def history(self):
        return self._ask(wire.GetHistory())

    def waiting(self):
        return self._ask(wire.GetWaiting())

    def settled(self, at_least=1):
        """The history, once it has that many records and none is waiting."""

        def check():
            records = self.history()
            is_over = all(record["outcome"] != "waiting" for record in records)
            return is_over and len(records) >= at_least and records

        return eventually(check, 120)

    def warm(self):
        eventually(lambda: (warm := self.status()["warm"])["ready"] == warm["total"], 280)

    def send(self, payload, host="claude-code", env=None, remote=False):
        """Straight to the socket, and wait for the acknowledgement."""
        variables = {name: value.encode() for name, value in (env or {}).items()}
        tell(wire.HookEvent(host, variables, _as_bytes(payload), remote))

    def hook(self, payload, host="claude-code", env=None):
        """Through the command that hosts run."""
        command = ["/bin/sh", "-c", hook_command(host)]
        environment = {**os.environ, **(env or {})}
        run_fed(command, _as_bytes(payload), env=environment, check=True)

    def _ask(self, request):
        return json.loads(msgspec.json.encode(ask(request, object, 60)))

    def _answers(self):
        assert self.process.poll() is None, self.log()
        try:
            return self.status()
        except DaemonAbsent:
            return False


def _as_bytes(payload):
    return payload if isinstance(payload, bytes) else json.dumps(payload).encode()
