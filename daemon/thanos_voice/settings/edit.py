"""Changes to config.toml that keep the user's comments and layout."""

import stat
from collections.abc import Iterable, Mapping

import tomlkit

from thanos_voice import paths
from thanos_voice.settings.load import read_user_file
from thanos_voice.settings.parse import canonical, parse_settings
from thanos_voice.storage import cannot_write, locked, write_atomically


def change_settings(changes: Mapping[str, object]) -> None:
    """Set each "section.key", or remove it where the value is None. All are made, or none."""
    path = paths.config_file()
    try:
        with locked("settings"):
            before = read_user_file(path)
            after = _changed(before or "", changes, str(path))
            if after != (before or ""):
                mode = 0o600 if before is None else stat.S_IMODE(path.stat().st_mode)
                write_atomically(path, after.encode(), mode)
    except OSError as error:
        raise cannot_write(path, error) from None


def _changed(text: str, changes: Mapping[str, object], origin: str) -> str:
    parse_settings(text, origin)
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    for name, value in changes.items():
        section, key = name.split(".")
        section = _as_written(section, document)
        if value is not None:
            table = document.setdefault(section, tomlkit.table())
            table[_as_written(key, table)] = value
        elif section in document:
            table = document.setdefault(section, tomlkit.table())
            table.pop(_as_written(key, table), None)
    result = tomlkit.dumps(document)
    parse_settings(result, origin)
    return result.replace("\n", "\r\n") if "\r\n" in text else result


def _as_written(key: str, keys: Iterable[str]) -> str:
    return next((written for written in keys if canonical(written) == key), key)
