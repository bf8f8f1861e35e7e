"""From a host's payload to our event."""

from collections.abc import Mapping

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.events import SCRIPT_HOST, Event
from thanos_voice.hosts import HOSTS, devin, notify
from thanos_voice.hosts.payload import MAX_PATH_CHARACTERS, Payload
from thanos_voice.hosts.variables import terminal

_ADAPTERS = {name: host.load("adapter") for name, host in HOSTS.items()} | {SCRIPT_HOST: notify}
# Those that run the hook which is registered with Claude Code.
_BORROWERS = {name: _ADAPTERS[name] for name, host in HOSTS.items() if host.runs_claude_hooks}
_BORROWERS[devin.NAME] = devin


def translate(
    host: str, env: Mapping[str, bytes], payload: bytes, remote: bool, in_terminal: bool = False
) -> Event | None:
    """Return None for an event that means nothing to us. Raises UserError for a bad payload.

    `in_terminal` says that the host is known to run in one, and so is no shared server.
    """
    if host not in _ADAPTERS:
        raise UserError(f"Unknown host {plain(host)}.", f"Use one of: {', '.join(_ADAPTERS)}.")
    variables = {
        name: value[:MAX_PATH_CHARACTERS].decode(errors="replace").replace("\0", "")
        for name, value in env.items()
    }
    content = Payload.parse(payload)
    if content["workspaceRoot"].name():  # Grok CLI, whose events would pass for another host's.
        return None
    sender = _borrower(content, variables) if host == "claude-code" else None
    fields = (_BORROWERS[sender] if sender else _ADAPTERS[host]).read(content, variables)
    host = sender or host
    if fields is None:
        return None
    if remote:  # Its files and its terminal are on another machine.
        fields["transcript"] = ""
    elif in_terminal or not (host in HOSTS and HOSTS[host].may_share_server):
        fields |= terminal(variables)
    return Event(host=host, remote=remote, is_from_claude_hook=bool(sender), **fields)


def _borrower(payload: Payload, env: Mapping[str, str]) -> str | None:
    return next((name for name, one in _BORROWERS.items() if one.is_sender(payload, env)), None)
