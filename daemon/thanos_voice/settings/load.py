from pathlib import Path

from thanos_voice import paths
from thanos_voice.errors import UserError
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.storage import decode_text, read_bounded

MAX_FILE_BYTES = 1 << 20


def read_user_file(path: Path) -> str | None:
    """The text of a file that a person wrote, or None if there is none."""
    try:
        return decode_text(read_bounded(path, MAX_FILE_BYTES))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(
            f"Cannot read {path}: {error.strerror}.", "Make it a readable text file, or remove it."
        ) from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None


def load_settings() -> Settings:
    path = paths.config_file()
    return parse_settings(read_user_file(path) or "", str(path))
