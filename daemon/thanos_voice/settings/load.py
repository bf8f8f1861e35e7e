from pathlib import Path

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import cannot, decode_text, read_bounded
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.survey import repair_command

MAX_FILE_BYTES = 1 << 20


def read_user_file(path: Path) -> str | None:
    """The text of a file that a person wrote, or None if there is none."""
    with cannot(f"read {path}", "Make it a readable text file, or remove it."):
        try:
            return decode_text(read_bounded(path, MAX_FILE_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except UnicodeError:
            raise UserError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None


def settings_text() -> str:
    """That of config.toml, which is empty if there is no such file."""
    return read_user_file(paths.config_file()) or ""


def load_settings() -> Settings:
    return parse_file(settings_text())


def parse_file(text: str) -> Settings:
    """An error names config.toml, and the command that mends it."""
    try:
        return parse_settings(text, str(paths.config_file()))
    except UserError as error:
        raise UserError(error.problem, f"{error.fix} Run `{repair_command(text)}`.") from None
