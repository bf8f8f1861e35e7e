"""The way from a host to the daemon: service, socket and hooks."""

from collections.abc import Iterator
from typing import TypeVar

from thanos_voice import __version__
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing.base import BaseInstaller
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.reports import Status
from thanos_voice.setup.environment import warn_of_protected_data
from thanos_voice.setup.findings import Finding, contained, failure, shown
from thanos_voice.setup.install import warn_of_other_profiles, warn_of_similar_tools
from thanos_voice.setup.service import service_manager
from thanos_voice.setup.service.job import own_command
from thanos_voice.setup.service.lifecycle import check_program, update_advice

INSTALL = "Run `thanos-voice install`."

T = TypeVar("T")


def check_socket() -> tuple[Status | None, Finding]:
    try:
        status = client.ask(wire.GetStatus(), Status)
    except UserError as error:
        return None, failure("socket", error)
    if status.version != __version__:
        problem = f"The daemon is version {status.version}, and this command {__version__}."
        return status, Finding("socket", "failed", problem, update_advice())
    detail = f"The daemon answers on {shown(paths.socket_path())} (pid {status.pid})"
    return status, Finding("socket", "ok", detail)


def ask_if_able(
    status: Status | None,
    request: wire.Message,
    result: type[T],
    seconds: float = client.ANSWER_SECONDS,
) -> T | None:
    try:
        return client.ask(request, result, seconds) if status else None
    except UserError:  # An older one does not know the question, and the socket's check says so.
        return None


def check_service(status: Status | None) -> Iterator[Finding]:
    manager = service_manager()
    if obstacle := manager.obstacle:
        fix = "" if status else f"Start the daemon yourself: {own_command('service start')}"
        yield Finding("service", "not_set_up", f"No service manager: {obstacle}.", fix)
        return
    if not any(path.exists() for path in manager.files()):
        yield Finding("service", "not_set_up", "Not set up, so nothing starts at login.", INSTALL)
        return
    check_program(manager)
    pid = manager.running_pid()
    if status and pid not in (None, status.pid):
        raise UserError(
            f"The daemon that answers (pid {status.pid}) is not the service's.",
            "Run `thanos-voice service restart`.",
        )
    if not status:
        state = "runs, but does not answer on this shell's socket" if pid else "is not running"
        raise UserError(
            f"The service {state}.",
            f"Run `thanos-voice service {'restart' if pid else 'start'}`. If that fails, see "
            "`thanos-voice service logs`, and run `thanos-voice install`.",
        )
    if not manager.starts_at_login():
        raise UserError("The service runs, but will not start at the next login.", INSTALL)
    yield Finding("service", "ok", f"Runs under {manager.name}, and starts at login")
    yield from warn_of_protected_data()


def check_hosts() -> Iterator[Finding]:
    # Leaving one host out is a choice. With hooks in none of them, nothing is ever said.
    has_hooks = any(host.is_installed() or host.has_cc_hooks() for host in INSTALLERS.values())
    for host in INSTALLERS.values():
        yield from contained(host.name, _check_host(host, has_hooks))
        yield from warn_of_other_profiles(host)


def mention_sdk(status: Status | None) -> Iterator[Finding]:
    if status and status.has_ignored_sdk:
        yield Finding(
            "sdk",
            "not_set_up",
            "An agent on the Agent SDK, such as one in an editor, was taken for a headless run.",
            "To hear such agents, run `thanos-voice config set announce.sdk true`.",
        )


def _check_host(host: BaseInstaller, any_has_hooks: bool) -> Iterator[Finding]:
    fix = f"Run `thanos-voice install {host.name}`."
    if host.is_installed():
        host.check()
        yield from [
            Finding(host.name, "warning", gap.problem, gap.fix) for gap in host.warnings()
        ] or [Finding(host.name, "ok", f"The hook in {shown(host.path)} {host.verdict()}")]
        yield from warn_of_similar_tools(host)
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
