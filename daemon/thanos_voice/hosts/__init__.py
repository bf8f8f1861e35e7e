"""One adapter for each agent host, from its payloads to our events."""

from collections.abc import Mapping

from thanos_voice.errors import UserError
from thanos_voice.events import Event
from thanos_voice.hosts import claude_code, codex, gemini, opencode
from thanos_voice.hosts.payload import MAX_PATH_CHARACTERS, Payload
from thanos_voice.words.plain import plain

ADAPTERS = {
    "claude-code": claude_code.read,
    "opencode": opencode.read,
    "codex": codex.read,
    "gemini": gemini.read,
}


def translate(host: str, env: Mapping[str, bytes], payload: bytes, remote: bool) -> Event | None:
    """Return None for an event that means nothing to us. Raises UserError for a bad payload."""
    if host not in ADAPTERS:
        raise UserError(f"Unknown host {plain(host)}.", f"Use one of: {', '.join(ADAPTERS)}.")
    variables = {
        name: value[:MAX_PATH_CHARACTERS].decode(errors="replace").replace("\0", "")
        for name, value in env.items()
    }
    fields = ADAPTERS[host](Payload.parse(payload), variables)
    if fields is None:
        return None
    fields.setdefault("tmux", variables.get("TMUX", ""))
    fields.setdefault("tmux_pane", variables.get("TMUX_PANE", ""))
    if remote:  # These name files on another machine.
        fields |= {"transcript": "", "tmux": "", "tmux_pane": ""}
    return Event(host=host, remote=remote, **fields)
