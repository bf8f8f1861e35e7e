import shutil
from pathlib import Path

from thanos_voice import paths
from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.change import Change, Origin, missing_parts, origin_of, read_text
from thanos_voice.setup.hosts.command import client_folder
from thanos_voice.setup.hosts.host import Host
from thanos_voice.setup.hosts.json_text import BOM
from thanos_voice.setup.hosts.probe import probe

# How every release of the plugin begins.
SIGNATURE = "// thanos-voice plugin for OpenCode"

# OpenCode's program is Bun, and acts as Bun when BUN_BE_BUN is set.
_RUNTIMES = ("opencode", "bun", "node")
_AS_BUN = {"BUN_BE_BUN": "1", "BUN_RUNTIME_TRANSPILER_CACHE_PATH": "0"}
# A data URL, because Node would take a `.js` file for CommonJS.
_PROBE_SCRIPT = """
const source = require("node:fs").readFileSync(0).toString("base64")
import(`data:text/javascript;base64,${source}`).then(async (plugin) => {
  const hooks = await plugin.ThanosVoice({ directory: "/" })
  await hooks.event({ event: { type: "session.idle", properties: { sessionID: "probe" } } })
  await hooks.dispose()
})
"""


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"

    @property
    def folder(self) -> Path:
        return paths.config_dir().with_name("opencode")

    @property
    def path(self) -> Path:
        return self.folder / "plugins" / f"{paths.NAME}.js"

    def is_installed(self) -> bool:
        try:
            return _is_ours(read_text(self.path))
        except UserError:
            return False

    def plan_install(self) -> list[Change]:
        present, plugin = read_text(self.path), _plugin()
        if present is None:
            return [Change(self.path, None, plugin, Origin(missing_parts(self.path)))]
        if not _is_ours(present):
            raise UserError(
                f"{self.path} is not the thanos-voice plugin, and was left untouched.",
                "Rename it, then try again.",
            )
        if present == plugin:
            return []
        return [Change(self.path, present, plugin, origin_of(self.path))]

    def plan_uninstall(self) -> list[Change]:
        present = read_text(self.path)
        return [Change(self.path, present, None)] if _is_ours(present) else []

    def notes(self) -> list[str]:
        return ["Restart any OpenCode that is running, to load the plugin."]

    def check(self) -> None:
        if not _is_ours(read_text(self.path)):
            raise UserError(f"The plugin {self.path} is missing.", self._reinstall)
        if self.plan_install():
            raise UserError(f"The plugin {self.path} is out of date or edited.", self._reinstall)
        self._check_profile()
        runtimes = [name for name in _RUNTIMES if shutil.which(name)]
        if runtimes and not any(
            probe([name, "-e", _PROBE_SCRIPT], _plugin().encode(), _AS_BUN) for name in runtimes
        ):
            raise UserError(
                f"The plugin {self.path} delivers nothing when {runtimes[0]} runs it.",
                "Upgrade OpenCode.",
            )


def _plugin() -> str:
    return (client_folder() / "opencode.js").read_text(encoding="utf-8")


def _is_ours(text: str | None) -> bool:
    return text is not None and text.removeprefix(BOM).startswith(SIGNATURE)
