from pathlib import Path

from thanos_voice import paths
from thanos_voice.errors import UserError
from thanos_voice.setup.hosts.hook_file import Events, HookFile, Wanted
from thanos_voice.setup.hosts.host import CommandHost, folder_from, same_for

TIMEOUT_MILLISECONDS = 5000
# Without a name, Gemini shows the whole command while a hook runs.
OPTIONS = {"name": paths.NAME, "timeout": TIMEOUT_MILLISECONDS}
EVENTS = same_for(
    "SessionStart BeforeAgent BeforeTool Notification AfterTool AfterAgent SessionEnd", **OPTIONS
) | {"PreCompress": Wanted(OPTIONS, matcher="manual")}  # "auto" fires before every request.


class Gemini(CommandHost):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    allows_comments = True

    @property
    def folder(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    @property
    def path(self) -> Path:
        return self.folder / "settings.json"

    def notes(self) -> list[str]:
        return [*super().notes(), "Restart any Gemini CLI that is running, to load the hooks."]

    def events(self) -> Events:
        return Events(EVENTS)

    def _obstacle(self, file: HookFile) -> UserError | None:
        if file.setting("hooksConfig", "enabled") is False:
            return UserError(
                f"Hooks are switched off in {self.path}.", "Set hooksConfig.enabled to true."
            )
        disabled = file.setting("hooksConfig", "disabled")
        if isinstance(disabled, list) and paths.NAME in disabled:
            return UserError(
                "The thanos-voice hooks are switched off in Gemini CLI.",
                f"Enter `/hooks enable {paths.NAME}` there.",
            )
        return None
