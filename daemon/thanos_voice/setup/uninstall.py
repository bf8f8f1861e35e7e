"""Removing what is ours, and nothing else."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from thanos_voice import paths
from thanos_voice.setup.findings import Finding, contained, shown
from thanos_voice.setup.hosts import HOSTS, Host
from thanos_voice.setup.hosts.change import installed_files
from thanos_voice.setup.hosts.host import HOOK_PATH_PATTERN, mentions
from thanos_voice.setup.hosts.opencode import SIGNATURE
from thanos_voice.setup.install import POLL_SECONDS, Preview, apply_changes, glance_at_daemon
from thanos_voice.setup.service import service_manager, unit_files

STOP_SECONDS = 12


def uninstall(names: Sequence[str], *, purge: bool, preview: Preview) -> Iterator[Finding]:
    """With names, remove only those hosts' hooks."""
    steps = [
        (name, partial(_unregister, HOSTS[name], preview)) for name in dict.fromkeys(names or HOSTS)
    ]
    if not names:
        steps.append(("service", partial(_remove_service, preview)))
    all_went = True
    for name, step in steps:
        for finding in contained(name, step):
            all_went &= finding.status != "failed"
            yield finding
    if names:
        return
    yield from _warn_of_hooks_elsewhere()
    stray = None if preview or not all_went else glance_at_daemon()
    if stray:
        problem = f"A daemon is still running (pid {stray.pid})."
        yield Finding("socket", "warning", problem, f"Stop it with `kill {stray.pid}`.")
    if purge and all_went:
        yield from _purge(preview, keep_socket=stray is not None)
    elif purge:
        problem = "Kept your settings and data, because they include the backups of hosts' files."
        yield Finding("data", "warning", problem, "Mend the above, then run this again.")


def data_folders() -> list[Path]:
    return [paths.config_dir(), paths.cache_dir(), paths.state_dir()]


def _unregister(host: Host, preview: Preview) -> Iterator[Finding]:
    # A broken file that holds nothing of ours is no concern of ours.
    if host.is_installed():
        warnings = list(apply_changes(host, host.plan_uninstall(), preview))
        what = f"{host.title}'s hooks ({shown(host.path)})"
        yield Finding(host.name, "ok", f"{_removed(preview)} {what}")
        yield from warnings


def _warn_of_hooks_elsewhere() -> Iterator[Finding]:
    """People keep several profiles of a host, and a variable chooses among them."""
    handled = {os.path.realpath(host.path) for host in HOSTS.values()}
    for path in installed_files():
        is_elsewhere = os.path.realpath(path) not in handled
        if is_elsewhere and mentions(path, f"{HOOK_PATH_PATTERN}|{SIGNATURE}"):
            yield Finding(
                "hosts",
                "warning",
                f"Hooks remain in {shown(path)}.",
                "Run this again with the variable that leads there, such as CLAUDE_CONFIG_DIR.",
            )


def _remove_service(preview: Preview) -> Iterator[Finding]:
    manager = service_manager()
    ours = list(filter(unit_files.is_ours, manager.files()))
    if not ours:
        return
    if not preview:
        if not manager.obstacle():
            manager.stop()
            give_up = time.monotonic() + STOP_SECONDS
            while manager.running_pid() and time.monotonic() < give_up:
                time.sleep(POLL_SECONDS)  # launchd returns before the process has gone.
        for path in ours:
            path.unlink()
        manager.forget()
    yield Finding("service", "ok", f"{_removed(preview)} the {manager.name} service")


def _purge(preview: Preview, *, keep_socket: bool) -> Iterator[Finding]:
    doomed = data_folders()
    if not keep_socket:
        socket = paths.socket_path()
        # The folder of a socket that the user placed is the user's.
        if socket != paths.default_socket():
            doomed += [socket] if socket.is_socket() else []
            doomed.append(Path(f"{socket}.lock"))
        doomed.append(paths.default_socket().parent)
    for path in dict.fromkeys(doomed):
        yield from contained("data", partial(_delete, path, preview))


def _delete(path: Path, preview: Preview) -> Iterator[Finding]:
    if path.is_symlink():  # Often into a repository of dotfiles.
        what = f"the link {shown(path)}, but not what it points to"
    elif path.exists():
        what = shown(path)
    else:
        return
    if not preview:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    yield Finding("data", "ok", f"{_removed(preview)} {what}")


def _removed(preview: Preview) -> str:
    return "Would remove" if preview else "Removed"
