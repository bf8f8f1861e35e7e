"""`config`: the settings file, from the command line."""

import os
import shutil
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import click

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.cli.output import show, show_error, show_success, show_warning
from thanos_voice.cli.signals import leaving_keys_to_child
from thanos_voice.ipc.client import DaemonAbsent, DaemonStuck, Refused, reload, reload_if_running
from thanos_voice.settings.edit import change_setting, create_file
from thanos_voice.settings.hours import may_mean_evening
from thanos_voice.settings.load import load_settings, settings_text
from thanos_voice.settings.parse import KEYS, canonical
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.survey import survey
from thanos_voice.settings.typed import split_name, typed_value
from thanos_voice.settings.voice import ENGINES

EDITORS = ("nano", "vi")
SECRETS = ("oura.client_secret", "mcp.env", "push.url", "on_news.command")
MAY_HOLD_SECRETS = ("readiness.command", "mcp.command", "mcp.arguments")


@click.group()
def config() -> None:
    """Show or change the settings.

    A KEY is a section and a name, such as voice.volume.
    """


@config.command()
def path() -> None:
    """Print where the settings file is."""
    click.echo(paths.config_file())


@config.command()
@click.argument("key", required=False)
def get(key: str | None) -> None:
    """Print the value of KEY, or list all or a section."""
    settings = load_settings()
    if listed := [name for name in KEYS if not key or name.startswith(f"{canonical(key)}.")]:
        for name in listed:
            show(_assignment(name, attrgetter(name)(settings), SECRETS + MAY_HOLD_SECRETS))
        return
    name, entry = _split(key or "")
    value = attrgetter(name)(settings)
    if entry is not None:
        if entry not in value:
            raise UserError(f"{name} has no such entry.", f"See `thanos-voice config get {name}`.")
        value = value[entry]
    show(value if isinstance(value, str) else _as_toml(value))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value", nargs=-1, required=True)
def set_(key: str, value: tuple[str, ...]) -> None:
    """Check VALUE, save it and apply it.

    \b
    config set voice.volume 0.6
    config set quiet.hours 9pm-7am
    config set projects.muted ~/scratch 'client-*'
    config set projects.names.acme-api billing
    """
    name, entry = _split(key)
    new = typed_value(name, entry, value)
    before = _current_for_voices(name)
    _check_choice(name, new if entry is None else {entry: new}, before)
    name = name if entry is None else f"{name}.{entry}"
    change_setting(name, new)
    _state_downloads(before)
    _apply(_assignment(name, new))


@config.command()
@click.argument("key")
def unset(key: str) -> None:
    """Return KEY to its default, or remove a mistaken one."""
    faults = survey(settings_text())[1]
    name = canonical(key)
    if all(fault.entry.name != name for fault in faults):
        name = ".".join(filter(None, _split(key)))
    before = _current_for_voices(name)
    change_setting(name, None)
    _state_downloads(before)
    _apply(f"{name} is unset")


@config.command()
def edit() -> None:
    """Open the file in $VISUAL or $EDITOR, then apply it."""
    file = paths.config_file()
    if not os.path.exists(file):
        create_file()
    before = _current()
    while True:
        _run_editor(file)
        try:
            _check_usable(load_settings(), before)
            break
        except UserError as error:
            fault = _reload_despite(error)  # What the edit has switched off must not wait.
            kept = UserError(f"Your edit is saved. {fault.problem}", fault.fix)
            if not sys.stdin.isatty():
                raise kept from None
            show_error(kept)
            if not click.confirm("Edit it again?", default=True):
                sys.exit(1)
    _state_downloads(before)
    _apply("The settings are valid")


def _split(key: str) -> tuple[str, str | None]:
    """A project's entry is spelt as the file has it, or the change would miss it."""
    name, entry = split_name(key)
    if entry is None or not name.startswith("projects."):
        return name, entry
    from thanos_voice.intake.projects import is_same_entry

    listed = attrgetter(name)(_current())
    if entry in listed:
        return name, entry
    return name, next((known for known in listed if is_same_entry(known, entry)), entry)


def _state_downloads(before: Settings | None) -> None:
    if before is None:
        return
    from thanos_voice.daemon.usable_settings import new_downloads
    from thanos_voice.voices.models.hub import in_megabytes

    for title, size in new_downloads(_current(), before).items():
        show(f"The daemon will download {title}, once: about {in_megabytes(size)}.")


def _run_editor(file: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor = editor or next(filter(shutil.which, EDITORS), EDITORS[-1])
    # As for git, the variable is a shell command, such as "code --wait", and Ctrl-C is its own.
    with leaving_keys_to_child():
        status = subprocess.call(["/bin/sh", "-c", f'trap : INT QUIT; {editor} "$1"', "sh", file])
    if status:
        raise UserError(
            f"The editor `{editor}` ended with status {status}, so nothing was applied.",
            f"Set EDITOR to one that works, or edit {file} and run `thanos-voice reload`.",
        )


def _current() -> Settings:
    from thanos_voice.daemon.careful_settings import load_carefully

    return load_carefully()[0]


def _current_for_voices(key: str) -> Settings | None:
    """None if the key can name no voice, pack or folder, which spares loading the engines."""
    return _current() if key.partition(".")[0] in ("voice", "projects", *ENGINES) else None


def _check_choice(key: str, value: object, current: Settings | None) -> None:
    """Even a value that the file has already must be clear, and name something that exists."""
    if key == "quiet.hours" and may_mean_evening(str(value)):
        raise UserError(
            "By the 24-hour clock, that would be quiet for most of the day.",
            "Write am and pm, as in 11pm-7am, or the hours in full, as in 23:00-07:00.",
        )
    if current is not None:
        default = attrgetter(key)(Settings())
        _check_usable(current.having(key, value), current.having(key, default))


def _check_usable(wanted: Settings, current: Settings) -> None:
    from thanos_voice.daemon.usable_settings import check_usable

    check_usable(wanted, current, may_download=True)


def _apply(done: str) -> None:
    try:
        load_settings()
    except UserError as error:
        fault = _reload_despite(error)
        show(f"Saved: {done}")
        show_warning(f"Another mistake is left. {fault.problem}", fault.fix)
        return
    try:
        reload("settings")
    except UserError as error:
        if isinstance(error, DaemonStuck) or not isinstance(error, DaemonAbsent):
            # Even a daemon that refuses the file may have switched this key off, and says so.
            saved = "Saved." if isinstance(error, Refused) else "Saved, but not applied."
            raise UserError(f"{saved} {error.problem}", error.fix) from None
        show_success(done)
        show_warning("The daemon is not running; this applies when it starts.")
    else:
        show_success(done)


def _reload_despite(mistake: UserError) -> UserError:
    """A service that runs on the valid keys gains one. Only it can say what is in force."""
    try:
        reload_if_running("settings")
    except UserError as refusal:
        return refusal
    return mistake


def _assignment(key: str, value: object, hidden: tuple[str, ...] = SECRETS) -> str:
    return f"{key} = {'(hidden)' if value and key.startswith(hidden) else _as_toml(value)}"


def _as_toml(value: object) -> str:
    import tomlkit

    if isinstance(value, float) and value.is_integer():
        value = int(value)
    holder = tomlkit.array()
    holder.append(value)
    return holder.as_string()[1:-1]
