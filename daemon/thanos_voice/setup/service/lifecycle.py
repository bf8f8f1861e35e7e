"""Starting and stopping the daemon: through its service if it has one, else directly."""

from collections.abc import Callable, Iterator
from pathlib import Path

from thanos_voice import __version__
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.peer import check_socket_path
from thanos_voice.ipc.reports import Status
from thanos_voice.setup.findings import Finding, shown
from thanos_voice.setup.service import service_manager, unmanaged
from thanos_voice.setup.service.job import own_command
from thanos_voice.setup.service.manager import EXIT_SECONDS, Manager, listening_pid, wait_until

GLANCE_SECONDS = 3
START_SECONDS = 30


def start() -> Iterator[Finding]:
    status = glance_at_daemon()
    if status:
        yield Finding("service", "ok", f"The daemon is already running (pid {status.pid})")
        yield from _warnings(status)
    elif process := unmanaged.find():
        raise UserError(
            f"The daemon is running (pid {process.pid}), but does not answer.",
            f"Run `{own_command('service restart')}`.",
        )
    else:
        yield from _launch(_installed_manager(), "Started", None)


def restart() -> Iterator[Finding]:
    manager = _installed_manager()
    was_running = bool(manager and manager.running_pid())
    process = _find_unmanaged(manager)
    if process:
        unmanaged.stop(process.pid)
    verb = "Restarted" if was_running or process else "Started"
    yield from _launch(manager, verb, process.log_file if process else None)


def stop() -> Iterator[Finding]:
    manager = _installed_manager() or _manager_of_removed_service()
    was_running = bool(manager and manager.running_pid())
    process = _find_unmanaged(manager)
    if manager:
        stop_service(manager)  # Even one at rest, which a hook or a retry would start again.
        if was_running:
            yield Finding("service", "ok", "Stopped the service until the next login")
    if process:
        unmanaged.stop(process.pid)
        yield Finding("service", "ok", f"Stopped the daemon (pid {process.pid})")
    _refuse_foreign_listener()
    if not was_running and not process:
        yield Finding("service", "ok", "The daemon was not running")


def log_argv(lines: int, *, follow: bool) -> list[str]:
    """The program that prints the log of the running daemon, or else of the last one."""
    manager = _installed_manager()
    process = _find_unmanaged(manager)
    if not process and manager and (argv := manager.log_argv(lines, follow=follow)):
        return argv
    if process and not process.log_file:
        raise UserError(
            f"The daemon (pid {process.pid}) was started by hand, and logs to its standard error.",
            f"Look there, or run `{own_command('service restart')}` to give it a log of its own.",
        )
    log = (process and process.log_file) or paths.default_log()
    if not log.exists():
        fix = f"Start the daemon with `{own_command('service start')}`."
        raise UserError(f"There is no log at {shown(log)}.", fix)
    return ["tail", "-n", str(lines), *(["-F"] if follow else []), str(log)]


def stop_service(manager: Manager) -> None:
    manager.stop()
    # launchd returns before the process has gone.
    if not wait_until(lambda: not manager.running_pid(), EXIT_SECONDS):
        raise UserError(f"The service did not end in {EXIT_SECONDS} seconds.", "Try again.")


def glance_at_daemon() -> Status | None:
    try:
        return client.ask(wire.GetStatus(), Status, GLANCE_SECONDS)
    except UserError:
        return None


def wait_for_daemon(has_ended: Callable[[], bool] = lambda: False) -> Status:
    outcome = wait_until(lambda: glance_at_daemon() or has_ended(), START_SECONDS)
    if isinstance(outcome, Status):
        return outcome
    silent = f"did not answer on {shown(paths.socket_path())} in {START_SECONDS} seconds"
    how = "ended as soon as it was started" if outcome else f"was started, but {silent}"
    see_log = f"See `{own_command('service logs')}`, or run `{own_command('daemon')}`."
    raise UserError(f"The daemon {how}.", see_log)


def _installed_manager() -> Manager | None:
    manager = service_manager()
    is_installed = any(path.exists() for path in manager.files())
    return manager if is_installed and not manager.obstacle else None


def _manager_of_removed_service() -> Manager | None:
    """`uninstall` cannot stop it from a shell that has no way to the manager."""
    manager = service_manager()
    return manager if not manager.obstacle and manager.running_pid() else None


def check_program(manager: Manager) -> None:
    if (program := manager.program()) and not program.exists():
        problem = f"The service runs {shown(program)}, which has moved or is gone."
        raise UserError(problem, f"Run `{own_command('install')}`.")


def _find_unmanaged(manager: Manager | None) -> unmanaged.Process | None:
    process = unmanaged.find()
    is_managed = process and manager and manager.running_pid() in (None, process.pid)
    return None if is_managed else process


def _launch(manager: Manager | None, verb: str, log_file: Path | None) -> Iterator[Finding]:
    check_socket_path(paths.socket_path().absolute())
    if manager:
        check_program(manager)
        manager.restart()
        status, how = wait_for_daemon(), f"under {manager.name}"
    else:
        _refuse_foreign_listener()
        child = unmanaged.start(log_file)
        # Several terminals may start one at once, and all but one of those end.
        status = wait_for_daemon(lambda: child.poll() is not None and not unmanaged.find())
        if status.pid != child.pid:  # Ours would take over if the other were stopped now.
            wait_until(lambda: child.poll() is not None, START_SECONDS)
        how = "in the background"
    yield Finding("service", "ok", f"{verb} the daemon {how} (pid {status.pid})")
    if not manager:
        yield Finding("service", "not_set_up", "Nothing starts it at login.", _login_advice())
    yield from _warnings(status)


def _login_advice() -> str:
    if service_manager().obstacle:
        return f"Put `{own_command('service start')}` in your shell's profile."
    return f"For that, run `{own_command('service stop')}`, then `{own_command('install')}`."


def _warnings(status: Status) -> Iterator[Finding]:
    if status.version != __version__:
        problem = f"The daemon is version {status.version}, and this command {__version__}."
        yield Finding("socket", "warning", problem, update_advice())
    for notice in status.notices:
        if notice.part == "settings":
            yield Finding("settings", "warning", notice.problem, notice.fix)


def update_advice() -> str:
    return (
        f"Run `{own_command('service restart')}`. If the service runs another copy of "
        f"thanos-voice, run `{own_command('install')}`."
    )


def _refuse_foreign_listener() -> None:
    if listening_pid() is not None:
        raise UserError(
            f"{shown(paths.socket_path())} is held by something that this command does not "
            "control: a forwarded socket, a container's host, or a service manager that this "
            "shell cannot reach.",
            "Run this where the daemon runs, in a session that you logged in to.",
        )
