"""The way from a host to the daemon: service, socket and hooks."""

from collections.abc import Iterator
from functools import partial

from thanos_voice import __version__, paths, remote_control, wire
from thanos_voice.errors import UserError
from thanos_voice.reports import Status
from thanos_voice.setup.findings import Finding, contained, failure, shown
from thanos_voice.setup.hosts import HOSTS, Host
from thanos_voice.setup.install import warn_of_cc_hooks
from thanos_voice.setup.service import service_manager
from thanos_voice.setup.service.job import foreground_command

INSTALL = "Run `thanos-voice install`."


def check_socket() -> tuple[Status | None, Finding]:
    try:
        status = remote_control.ask(wire.GetStatus(), Status)
    except UserError as error:
        return None, failure("socket", error)
    if status.version != __version__:
        problem = f"The daemon is version {status.version}, and this command {__version__}."
        return status, Finding("socket", "failed", problem, f"Restart it. {INSTALL}")
    detail = f"The daemon answers on {shown(paths.socket_path())} (pid {status.pid})"
    return status, Finding("socket", "ok", detail)


def check_service(status: Status | None) -> Iterator[Finding]:
    manager = service_manager()
    if obstacle := manager.obstacle():
        fix = "" if status else f"Start the daemon yourself: {foreground_command()}"
        yield Finding("service", "not_set_up", f"No service manager: {obstacle}.", fix)
        return
    if not any(path.exists() for path in manager.files()):
        yield Finding("service", "not_set_up", "Not set up, so nothing starts at login.", INSTALL)
        return
    pid = manager.running_pid()
    if status and pid not in (None, status.pid):
        raise UserError(
            f"The daemon that answers (pid {status.pid}) is not the service's.",
            f"Stop it with `kill {status.pid}`, then run `thanos-voice install`.",
        )
    if not status:
        state = "runs, but does not answer on this shell's socket" if pid else "is not running"
        raise UserError(f"The service {state}.", f"See `{manager.log_command()}`. {INSTALL}")
    if not manager.starts_at_login():
        raise UserError("The service runs, but will not start at the next login.", INSTALL)
    yield Finding("service", "ok", f"Runs under {manager.name}, and starts at login")


def check_hosts() -> Iterator[Finding]:
    # Leaving one host out is a choice. With hooks in none of them, nothing is ever said.
    has_hooks = any(host.is_installed() or host.has_cc_hooks() for host in HOSTS.values())
    for host in HOSTS.values():
        yield from contained(host.name, partial(_check_host, host, has_hooks))


def _check_host(host: Host, any_has_hooks: bool) -> Iterator[Finding]:
    fix = f"Run `thanos-voice install {host.name}`."
    if host.is_installed():
        host.check()
        yield Finding(host.name, "ok", f"The hook in {shown(host.path)} delivers events")
        yield from warn_of_cc_hooks(host)
    elif host.has_cc_hooks():
        switch = f"To switch, disable cc-hooks and run `thanos-voice install {host.name}`."
        yield Finding(host.name, "not_set_up", "Left to cc-hooks.", switch)
    elif not host.is_found():
        yield Finding(host.name, "not_set_up", "Not found on this machine")
    elif any_has_hooks:
        yield Finding(host.name, "not_set_up", "Found, but not set up.", fix)
    else:
        host.plan_install()  # If its file is broken, that is the thing to say.
        raise UserError(f"{host.title} is here, but has no thanos-voice hooks.", fix)
