"""From nothing to hearing an agent: hooks, the voice, the service and a first line."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from thanos_voice import __version__, remote_control, wire
from thanos_voice.errors import UserError
from thanos_voice.keys import Keys
from thanos_voice.remote_control import DaemonAbsent
from thanos_voice.reports import Status
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.setup.environment import refuse_temporary_environment
from thanos_voice.setup.findings import Finding, contained, shown
from thanos_voice.setup.hosts import HOSTS, Change, Host
from thanos_voice.setup.service import service_manager, unit_files
from thanos_voice.setup.service.job import Job, describe_job, foreground_command
from thanos_voice.setup.service.manager import Manager
from thanos_voice.storage import StateFile

FIRST_LINE = "I am listening. When your agents need you, you will know."
GLANCE_SECONDS = 3
START_SECONDS = 30
POLL_SECONDS = 0.1
SPEAK_SECONDS = 60

# Given each diff of a dry run. Its absence makes a run real.
Preview = Callable[[str], None] | None


def install(
    names: Sequence[str], *, hooks: bool, service: bool, preview: Preview
) -> Iterator[Finding]:
    """Raises UserError only before anything has changed."""
    refuse_temporary_environment()
    settings = load_settings() if service else Settings()
    if hooks:
        yield from _register_hosts(names, preview)
    if service:
        yield from contained("service", partial(_set_up_daemon, settings, preview))


def _register_hosts(names: Sequence[str], preview: Preview) -> Iterator[Finding]:
    hosts = [HOSTS[name] for name in dict.fromkeys(names)] or [
        host for host in HOSTS.values() if host.is_found()
    ]
    if not hosts:
        yield Finding(
            "hosts",
            "warning",
            "Found no coding agent on this machine.",
            f"Name yours: `thanos-voice install {' | '.join(HOSTS)}`.",
        )
    for host in hosts:
        yield from contained(host.name, partial(_register, host, preview))


def apply_changes(host: Host, changes: Sequence[Change], preview: Preview) -> Iterator[Finding]:
    for change in changes:
        if preview:
            preview(change.diff())
        else:
            change.apply()
        if change.warning:
            yield Finding(host.name, "warning", change.warning)


def warn_of_cc_hooks(host: Host) -> Iterator[Finding]:
    if host.has_cc_hooks():
        yield Finding(
            host.name,
            "warning",
            "cc-hooks is installed too, so both will speak.",
            "To switch, run `thanos-voice import cc-hooks`, then disable its plugin or remove its "
            f"hooks. To keep it, run `thanos-voice uninstall {host.name}`.",
        )


def glance_at_daemon() -> Status | None:
    try:
        return remote_control.ask(wire.GetStatus(), Status, GLANCE_SECONDS)
    except UserError:
        return None


def _register(host: Host, preview: Preview) -> Iterator[Finding]:
    changes = host.plan_install()
    warnings = list(apply_changes(host, changes, preview))
    done = "already set up" if not changes else "would be set up" if preview else "set up"
    yield Finding(host.name, "ok", f"{host.title} {done} in {shown(host.path)}")
    yield from warnings
    yield from warn_of_cc_hooks(host)
    if not preview:
        yield from (Finding(host.name, "warning", note) for note in host.notes())


def _set_up_daemon(settings: Settings, preview: Preview) -> Iterator[Finding]:
    manager = service_manager()
    if not preview and "piper" in settings.voice.engines:
        yield _fetch_voice(settings)
    if obstacle := manager.obstacle():
        yield from _do_without_manager(obstacle, preview)
        return
    job = describe_job(settings)
    if preview:
        units = manager.render(job)
        for path in unit_files.outdated(units):
            preview(unit_files.unit_diff(path, units[path]))
        yield Finding("service", "ok", f"The service would be started under {manager.name}")
        return
    was_running = _start_service(manager, job)
    status = _wait_for_daemon(manager)
    started = "restarted" if was_running else "started"
    yield Finding("service", "ok", f"Service {started} under {manager.name}; it starts at login")
    yield from _warn_of_unseen_keys(status)
    yield _greet(status)


def _warn_of_unseen_keys(status: Status) -> Iterator[Finding]:
    stored = StateFile("keys", Keys).load() or Keys()
    for service, variable, is_stored in (
        ("openrouter", "OPENROUTER_API_KEY", stored.openrouter),
        ("elevenlabs", "ELEVENLABS_API_KEY", stored.elevenlabs),
        ("oura", "OURA_ACCESS_TOKEN", status.readiness.set_up),
    ):
        if os.environ.get(variable) and not is_stored:
            problem = f"{variable} is set in this shell, which the service cannot see."
            fix = f"To use it, run `thanos-voice login {service}`."
            yield Finding("service", "warning", problem, fix)


def _fetch_voice(settings: Settings) -> Finding:
    from thanos_voice.voices.download import ensure_piper_model

    try:
        ensure_piper_model(settings, progress=True)
    except UserError as error:
        problem = f"{error.problem} The next voice in voice.engines speaks meanwhile."
        return Finding("voice", "warning", problem, error.fix)
    return Finding("voice", "ok", "Voice ready")


def _do_without_manager(obstacle: str, preview: Preview) -> Iterator[Finding]:
    problem = f"No service manager: {obstacle}."
    command = foreground_command()
    status = None if preview else glance_at_daemon()
    if status is None:
        yield Finding("service", "warning", problem, f"Start the daemon yourself: {command}")
    elif status.version != __version__:
        fix = f"Version {status.version} still runs. Stop it (kill {status.pid}) and run: {command}"
        yield Finding("service", "warning", problem, fix)
    else:
        yield Finding("service", "warning", problem, f"Start it at each login with: {command}")
        yield Finding("socket", "ok", f"The daemon is already running (pid {status.pid})")
        yield _greet(status)


def _start_service(manager: Manager, job: Job) -> bool:
    """Returns whether it was running before."""
    units = manager.render(job)
    changed = unit_files.outdated(units)
    status = glance_at_daemon()
    if status and manager.running_pid() not in (None, status.pid):
        raise UserError(
            f"A daemon that {manager.name} did not start is running (pid {status.pid}).",
            f"Stop it with `kill {status.pid}`, then run `thanos-voice install` again.",
        )
    for path in changed:
        unit_files.write_unit(path, units[path])
    manager.start(job, changed)
    return status is not None


def _wait_for_daemon(manager: Manager) -> Status:
    give_up = time.monotonic() + START_SECONDS
    while True:
        try:
            return remote_control.ask(wire.GetStatus(), Status, GLANCE_SECONDS)
        except DaemonAbsent:
            if time.monotonic() > give_up:
                raise UserError(
                    f"The service was started, but did not answer in {START_SECONDS} seconds.",
                    f"See `{manager.log_command()}`, or run `{foreground_command()}`.",
                ) from None
            time.sleep(POLL_SECONDS)


def _greet(status: Status) -> Finding:
    if status.quiet:
        return Finding("sound", "warning", f"Said nothing for now: {status.quiet}.")
    try:
        remote_control.tell(wire.Say(FIRST_LINE), SPEAK_SECONDS)
    except UserError as error:
        return Finding("sound", "warning", error.problem, error.fix or "Run `thanos-voice doctor`.")
    return Finding("sound", "ok", f"Said “{FIRST_LINE}”")
