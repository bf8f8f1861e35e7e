"""The installer of a host that loads one JavaScript file of ours into its own process."""

import shutil
from abc import abstractmethod
from collections.abc import Sequence

from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installing.base import BaseInstaller
from thanos_voice.hosts.installing.change import Change, Origin, missing_parts, origin_of, read_text
from thanos_voice.hosts.installing.json_text import BOM
from thanos_voice.hosts.installing.probe import probe

# A program that is built on Bun acts as Bun when BUN_BE_BUN is set.
_AS_BUN = {"BUN_BE_BUN": "1", "BUN_RUNTIME_TRANSPILER_CACHE_PATH": "0"}
# A data URL, because Node would take a `.js` file for CommonJS.
_LOAD = """
const source = require("node:fs").readFileSync(0).toString("base64")
import(`data:text/javascript;base64,${source}`).then(async (plugin) => { %s })
"""


class PluginInstaller(BaseInstaller):
    """Its `signature` is how every release of the file begins."""

    _was_run = False  # By the last check.

    @abstractmethod
    def source(self) -> str: ...

    def verdict(self) -> str:
        untried = "is in place, but neither node nor bun is here to try it"
        return super().verdict() if self._was_run else untried

    def is_installed(self) -> bool:
        try:
            return self._is_ours(read_text(self.path))
        except UserError:
            return False

    def plan_install(self) -> list[Change]:
        present, plugin = read_text(self.path), self.source()
        if present is None:
            return [Change(self.path, None, plugin, Origin(missing_parts(self.path)))]
        if not self._is_ours(present):
            raise UserError(
                f"{self.path} is not the thanos-voice plugin, and was left untouched.",
                "Rename it, then try again.",
            )
        if present == plugin:
            return []
        return [Change(self.path, present, plugin, origin_of(self.path))]

    def plan_uninstall(self) -> list[Change]:
        present = read_text(self.path)
        return [Change(self.path, present, None)] if self._is_ours(present) else []

    def _installed_text(self) -> str:
        present = read_text(self.path)
        if present is None or not self._is_ours(present):
            raise UserError(f"The plugin {self.path} is missing.", self._reinstall)
        return present

    def _out_of_date(self) -> UserError:
        return UserError(f"The plugin {self.path} is out of date or edited.", self._reinstall)

    def _check_delivery(self, text: str, script: str, runtimes: Sequence[str]) -> None:
        """`script` calls `plugin` as the host would. One of the runtimes that are here must do."""
        source = text.encode(errors="surrogateescape")
        found = [name for name in runtimes if shutil.which(name)]
        self._was_run = bool(found)
        if found and not any(probe([n, "-e", _LOAD % script], source, _AS_BUN) for n in found):
            raise UserError(
                f"The plugin {self.path} delivers nothing when {found[0]} runs it.",
                f"Upgrade {self.title}.",
            )

    def _is_ours(self, text: str | None) -> bool:
        return text is not None and text.removeprefix(BOM).startswith(self.signature)
