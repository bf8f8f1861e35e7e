"""Removing what is ours, and nothing else."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing.base import BaseInstaller
from thanos_voice.hosts.installing.change import installed_files, read_text
from thanos_voice.hosts.installing.hook_file import HookFile
from thanos_voice.setup.findings import Finding, contained, shown
from thanos_voice.setup.install import ShowDiff, apply_changes
from thanos_voice.setup.service import service_manager, unit_files
from thanos_voice.setup.service.lifecycle import glance_at_daemon, stop_service


def uninstall(names: Sequence[str], *, purge: bool, dry_run: ShowDiff) -> Iterator[Finding]:
    """With names, remove only those hosts' hooks."""
    hosts = [INSTALLERS[name] for name in dict.fromkeys(names or INSTALLERS)]
    if purge:  # It deletes what is needed to undo `install` there.
        hosts += [profile for host in hosts for profile in host.other_profiles()]
    steps = [(host.name, _unregister(host, dry_run)) for host in hosts]
    if not names:
        steps.append(("service", _remove_service(dry_run)))
        steps += [("hosts", _check_left(path, purge)) for path in _files_beside(hosts)]
    all_went = True
    for name, step in steps:
        for finding in contained(name, step):
            all_went &= finding.status != "failed"
            yield finding
    if names:
        return
    stray = None if dry_run or not all_went else glance_at_daemon()
    if stray:
        problem = f"A daemon is still running (pid {stray.pid})."
        again = ", and then this again, or it stores its board and history anew" if purge else ""
        yield Finding("socket", "warning", problem, f"Run `thanos-voice service stop`{again}.")
    if purge and all_went:
        yield from _purge(dry_run, keep_socket=stray is not None)
    elif purge:
        problem = "Kept your settings and data, because they include the backups of hosts' files."
        yield Finding("data", "warning", problem, "Mend the above, then run this again.")


def data_folders() -> list[Path]:
    return [paths.config_dir(), paths.cache_dir(), paths.state_dir()]


def _unregister(host: BaseInstaller, dry_run: ShowDiff) -> Iterator[Finding]:
    if str(host.path) in installed_files():
        read_text(host.path)  # One that cannot be read would seem to have no hooks.
    # A broken file that holds nothing of ours is no concern of ours.
    if host.is_installed():
        warnings = apply_changes(host.name, host.plan_uninstall(), dry_run)
        what = f"{host.title}'s hooks ({shown(host.path)})"
        yield Finding(host.name, "ok", f"{_removed(dry_run)} {what}")
        yield from warnings


def _files_beside(hosts: Sequence[BaseInstaller]) -> list[Path]:
    """People keep several profiles of a host, and a variable chooses among them."""
    handled = {os.path.realpath(host.path) for host in hosts}
    return [Path(path) for path in installed_files() if os.path.realpath(path) not in handled]


def _check_left(path: Path, purge: bool) -> Iterator[Finding]:
    ours = "|".join(host.signature for host in INSTALLERS.values())
    try:
        if re.search(ours, read_text(path) or ""):
            yield Finding("hosts", "warning", f"Hooks remain in {shown(path)}.", _advice(path))
    except UserError as error:
        problem = f"{error.problem} It may still hold our hooks."
        yield Finding("hosts", "failed" if purge else "warning", problem, error.fix)


def _advice(path: Path) -> str:
    """Raises UserError if the file does not parse."""
    for host in INSTALLERS.values():
        for profile in host.other_profiles():
            if profile.path == path:
                return f"Run {host.command_in(profile.folder, f'uninstall {host.name}')}."
    HookFile(path, comments=True)
    return "They are inside commands of your own, so take them out by hand."


def _remove_service(dry_run: ShowDiff) -> Iterator[Finding]:
    manager = service_manager()
    ours = list(filter(unit_files.is_ours, manager.files()))
    if not ours:
        return
    if not dry_run:
        if not manager.obstacle:
            stop_service(manager)
        for path in ours:
            path.unlink()
        manager.forget()
    yield Finding("service", "ok", f"{_removed(dry_run)} the {manager.name} service")


def _purge(dry_run: ShowDiff, *, keep_socket: bool) -> Iterator[Finding]:
    doomed = data_folders()
    if not keep_socket:
        socket = paths.socket_path()
        # The folder of a socket that the user placed is the user's.
        if socket != paths.default_socket():
            doomed += [socket] if socket.is_socket() else []
            doomed.append(Path(f"{socket}.lock"))
        doomed.append(paths.default_socket().parent)
    for path in dict.fromkeys(doomed):
        yield from contained("data", _delete(path, dry_run))


def _delete(path: Path, dry_run: ShowDiff) -> Iterator[Finding]:
    if path.is_symlink():  # Often into a repository of dotfiles.
        what = f"the link {shown(path)}, but not what it points to"
    elif path.exists():
        what = shown(path)
    else:
        return
    if not dry_run:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    yield Finding("data", "ok", f"{_removed(dry_run)} {what}")


def _removed(dry_run: ShowDiff) -> str:
    return "Would remove" if dry_run else "Removed"
