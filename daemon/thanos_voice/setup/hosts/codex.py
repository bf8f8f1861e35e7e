import dataclasses
import hashlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.change import Change, read_text
from thanos_voice.setup.hosts.hook_file import Entry, Events, HookFile
from thanos_voice.setup.hosts.host import CommandHost, folder_from, same_for
from thanos_voice.setup.hosts.json_text import BOM

TIMEOUT_SECONDS = 3  # The most that Codex allows for Interrupt and SessionEnd.
EVENTS = same_for(
    "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop Interrupt "
    "SessionEnd",
    timeout=TIMEOUT_SECONDS,
)


class Codex(CommandHost):
    name = "codex"
    title = "Codex"
    program = "codex"

    @property
    def folder(self) -> Path:
        return folder_from("CODEX_HOME", Path.home() / ".codex")

    @property
    def path(self) -> Path:
        return self.folder / "hooks.json"

    def plan_uninstall(self) -> list[Change]:
        file = self._read()
        ours = file.ours()
        if not any(
            not other.is_ours and other.event == entry.event and other.route > entry.route
            for other in file.entries()
            for entry in ours
        ):
            return file.plan_uninstall()
        warning = (
            "Codex trusts a hook by its position, and those added after ours move up. Start "
            "`codex` and trust them again; until then it skips them."
        )
        return [dataclasses.replace(change, warning=warning) for change in file.plan_uninstall()]

    def events(self) -> Events:
        return Events(EVENTS)

    def _obstacle(self, file: HookFile) -> UserError | None:
        config_path = self.folder / "config.toml"
        try:
            config = tomllib.loads((read_text(config_path) or "").removeprefix(BOM))
        except tomllib.TOMLDecodeError as error:
            return UserError(f"{config_path} is not valid: {error}.", "Mend it.")
        for feature in ("hooks", "codex_hooks"):
            if _table(config, "features").get(feature) is False:
                return UserError(
                    f"Hooks are switched off in {config_path}.",
                    f"Remove `{feature} = false` from its [features].",
                )
        states = [(entry, self._state(config, entry)) for entry in file.ours()]
        if any(state.get("enabled") is False for _, state in states):
            return UserError(
                "A thanos-voice hook is switched off in Codex.", "Switch it on under /hooks."
            )
        if not states or any(state.get("trusted_hash") != _hash(entry) for entry, state in states):
            return UserError(
                "Codex skips hooks until you trust them.",
                "Start `codex` and trust the thanos-voice hooks when it asks, or under /hooks.",
            )
        return None

    def _state(self, config: dict[str, Any], entry: Entry) -> dict[str, Any]:
        place = f"{_label(entry)}:{entry.group}:{entry.position}"
        for path in (self.path, self.folder.resolve() / self.path.name):
            if state := _table(config, "hooks", "state", f"{path}:{place}"):
                return state
        return {}


def _table(config: Any, *route: str) -> dict[str, Any]:
    for name in route:
        config = config.get(name)
        if not isinstance(config, dict):
            return {}
    return dict(config)


def _label(entry: Entry) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", entry.event).lower()


def _hash(entry: Entry) -> str:
    """The fingerprint that Codex stores on trusting an entry. We only ever compare it."""
    hook = {"async": False, "timeout": 600} | {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in entry.fields.items()
        if name in ("type", "command", "timeout", "async", "statusMessage")
    }
    identity: dict[str, object] = {"event_name": _label(entry), "hooks": [hook]}
    if entry.matcher is not None:
        identity["matcher"] = entry.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
