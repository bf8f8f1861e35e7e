"""From nothing to hearing an agent: hooks, the voice, the service and a first line."""

import os
from collections.abc import Callable, Iterator, Sequence

from thanos_voice import __version__
from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import StateFile, write_atomically
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing.base import BaseInstaller
from thanos_voice.hosts.installing.change import Change
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.reports import Status
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import ENGINES
from thanos_voice.setup import environment
from thanos_voice.setup.findings import Finding, contained, shown
from thanos_voice.setup.service import service_manager, unit_files
from thanos_voice.setup.service.job import Job, describe_job, own_command
from thanos_voice.setup.service.lifecycle import glance_at_daemon, wait_for_daemon
from thanos_voice.setup.service.manager import Manager

FIRST_LINE = "I am listening. When your agents need you, you will know."
SPEAK_SECONDS = 60

# Given each diff of a dry run. Its absence makes a run real.
ShowDiff = Callable[[str], None] | None


def install(
    names: Sequence[str], *, hooks: bool, service: bool, dry_run: ShowDiff
) -> Iterator[Finding]:
    """Raises UserError only before anything has changed."""
    environment.refuse_temporary_environment()
    if service and not service_manager().obstacle:
        environment.refuse_protected_environment()
    settings = load_settings() if service else Settings()
    if hooks:
        yield from _register_hosts(names, dry_run)
    if service:
        yield from contained("service", _set_up_daemon(settings, dry_run))


def _register_hosts(names: Sequence[str], dry_run: ShowDiff) -> Iterator[Finding]:
    hosts = [INSTALLERS[name] for name in dict.fromkeys(names)] or [
        host for host in INSTALLERS.values() if host.is_found()
    ]
    if not hosts:
        yield Finding(
            "hosts",
            "warning",
            "Found no coding agent on this machine.",
            f"Name yours: `thanos-voice install {' | '.join(INSTALLERS)}`.",
        )
    for host in hosts:
        yield from contained(host.name, _register(host, bool(names), dry_run))
    for host in hosts if names else INSTALLERS.values():
        yield from warn_of_other_profiles(host)


def apply_changes(name: str, changes: Sequence[Change], dry_run: ShowDiff) -> list[Finding]:
    """Returns the warnings."""
    for change in changes:
        if dry_run:
            dry_run(change.diff())
        else:
            change.apply()
    return [Finding(name, "warning", change.warning) for change in changes if change.warning]


def warn_of_similar_tools(host: BaseInstaller) -> Iterator[Finding]:
    if host.has_peon_ping():
        yield Finding(
            host.name,
            "warning",
            "peon-ping's hooks are there too, so both will play.",
            f"Remove them from {shown(host.path)}, but keep its packs, which play here too.",
        )
    if host.has_cc_hooks():
        yield Finding(
            host.name,
            "warning",
            "cc-hooks is installed too, so both will speak.",
            "To switch, run `thanos-voice import cc-hooks`, then disable its plugin or remove its "
            f"hooks. To keep it, run `thanos-voice uninstall {host.name}`.",
        )


def warn_of_other_profiles(host: BaseInstaller) -> Iterator[Finding]:
    install = f"install {host.name} --no-service"
    for folder in host.profiles_without_hooks():
        yield Finding(
            host.name,
            "warning",
            f"{shown(folder)} looks like another {host.title} profile, and has no hooks of ours.",
            f"To hear it too, run {host.command_in(folder, install)}.",
        )
    for profile in host.other_profiles():
        if profile.is_of_another_copy():
            yield Finding(
                host.name,
                "warning",
                f"The hooks in {shown(profile.path)} run another copy of thanos-voice, and "
                "deliver nothing if that has moved or is gone.",
                f"Run {host.command_in(profile.folder, install)}.",
            )


def _register(host: BaseInstaller, is_named: bool, dry_run: ShowDiff) -> Iterator[Finding]:
    changes = host.plan_install() if is_named else host.plan_refresh()
    warnings = apply_changes(host.name, changes, dry_run)
    done = "already set up" if not changes else "would be set up" if dry_run else "set up"
    yield Finding(host.name, "ok", f"{host.title} {done} in {shown(host.path)}")
    yield from warnings
    yield from warn_of_similar_tools(host)
    if not dry_run:
        notes = [*host.notes(), host.after_change if changes else ""]
        yield from (Finding(host.name, "warning", note) for note in notes if note)


def _set_up_daemon(settings: Settings, dry_run: ShowDiff) -> Iterator[Finding]:
    manager = service_manager()
    for name in dict.fromkeys(settings.voice.engines):
        if ENGINES[name].downloads and not dry_run:
            yield _fetch_voice(name, settings)
    if obstacle := manager.obstacle:
        yield from _do_without_manager(obstacle, dry_run)
        return
    job = describe_job(settings)
    yield from environment.warn_of_protected_data()
    if dry_run:
        units = manager.render(job)
        for path in unit_files.outdated(units):
            dry_run(unit_files.unit_diff(path, units[path]))
        yield Finding("service", "ok", f"The service would be started under {manager.name}")
        return
    was_running = _start_service(manager, job)
    status = wait_for_daemon()
    started = "restarted" if was_running else "started"
    yield Finding("service", "ok", f"Service {started} under {manager.name}; it starts at login")
    if system.is_macos() and not was_running:
        notice = "macOS may tell of a new background item: that is this service, so leave it on"
        yield Finding("service", "ok", notice)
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


def _fetch_voice(name: str, settings: Settings) -> Finding:
    from thanos_voice.voices.catalogue import build_engine

    try:
        build_engine(name, settings).download()
    except UserError as error:
        problem = f"{error.problem} The next voice in voice.engines speaks meanwhile."
        return Finding("voice", "warning", problem, error.fix)
    return Finding("voice", "ok", "Voice ready")


def _do_without_manager(obstacle: str, dry_run: ShowDiff) -> Iterator[Finding]:
    problem = f"No service manager: {obstacle}."
    start = own_command("service start")
    status = None if dry_run else glance_at_daemon()
    if status is None:
        yield Finding("service", "warning", problem, f"Start the daemon yourself: {start}")
    elif status.version != __version__:
        fix = f"Version {status.version} still runs. Run `{own_command('service restart')}`."
        yield Finding("service", "warning", problem, fix)
    else:
        yield Finding("service", "warning", problem, f"Start it at each login with: {start}")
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
            "Run `thanos-voice service stop`, then `thanos-voice install` again.",
        )
    for path in changed:
        write_atomically(path, units[path].encode(), 0o644)  # systemd warns about a stricter mode.
    manager.enable(changed)
    manager.restart()
    return status is not None


def _greet(status: Status) -> Finding:
    if status.quiet:
        return Finding("sound", "warning", f"Said nothing for now: {status.quiet}.")
    try:
        client.tell(wire.Say(FIRST_LINE), SPEAK_SECONDS)
    except UserError as error:
        return Finding("sound", "warning", error.problem, error.fix or "Run `thanos-voice doctor`.")
    return Finding("sound", "ok", f"Said “{FIRST_LINE}”")
