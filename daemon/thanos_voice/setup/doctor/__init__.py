"""Checks the whole chain, from a host's hook to the loudspeaker. It speaks and spends nothing."""

from collections.abc import Iterator, Sequence

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.reports import Notice, Status
from thanos_voice.settings.load import load_settings
from thanos_voice.setup.doctor import delivery, outside, reaching, sound, speech
from thanos_voice.setup.findings import Finding, FindingStatus, contained, failure, shown
from thanos_voice.sound.errors import MUTED, NO_VOLUME
from thanos_voice.sound.player import missing_device

RELOAD = "Run `thanos-voice reload`."


def examine() -> Iterator[Finding]:
    status, socket = delivery.check_socket()
    # The voice's check weighs its own.
    notices = [notice for notice in status.notices if notice.part != "voice"] if status else []
    try:
        settings = load_settings()
    except UserError as error:
        settings = None
        yield failure("settings", error)
    else:
        yield _judge_valid_settings(status)
    if settings:  # That notice is as of the last line, and the check looks for the device now.
        outdated = missing_device(settings.voice)
        notices = [notice for notice in notices if notice != outdated]
    yield from contained("service", delivery.check_service(status))
    yield socket
    yield from delivery.check_hosts()
    yield from delivery.mention_sdk(status)
    checks = {
        "voice": speech.check_voice,
        "sound": sound.check_sound,
        "readiness": outside.check_readiness,
        "llm": outside.check_llm,
        "away": reaching.check_away,
        "banner": reaching.check_banner,
        "push": reaching.check_push,
        "command": reaching.check_command,
    }
    for name, check in checks.items():
        if settings is None:
            yield Finding(name, "warning", "Not checked, since the settings are invalid.")
        else:
            findings = list(contained(name, check(settings, status)))
            yield from _with_notices(name, findings, notices)
    yield from (_finding(notice) for notice in notices if notice.part not in {"settings", *checks})


def _judge_valid_settings(status: Status | None) -> Finding:
    if status and any(notice.part == "settings" for notice in status.notices):
        problem = "The settings are valid now, but were not when the daemon last read them."
        return Finding("settings", "failed", problem, RELOAD)
    if status and (elsewhere := client.other_folders(status)):
        return Finding("settings", "warning", elsewhere.problem, elsewhere.fix)
    if keys := delivery.ask_if_able(status, wire.GetUnloaded(), list[str]):
        problem = f"The daemon has not loaded the change to {', '.join(keys)}."
        return Finding("settings", "warning", problem, RELOAD)
    file = paths.config_file()
    detail = f"{shown(file)} is valid" if file.exists() else f"Defaults; no {shown(file)}"
    return Finding("settings", "ok", detail)


def _with_notices(name: str, findings: list[Finding], notices: Sequence[Notice]) -> list[Finding]:
    """The daemon's own complaint outranks a tick, but need not repeat a cross."""
    complaints = [_finding(notice) for notice in notices if notice.part == name]
    if not complaints or any(finding.status == "failed" for finding in findings):
        return findings
    return complaints + [finding for finding in findings if finding.status == "warning"]


def _finding(notice: Notice) -> Finding:
    # Many machines have no way to detect a call, and a mute is often meant.
    is_harmless = notice.part == "calls" or notice.problem.endswith((f"{MUTED}.", f"{NO_VOLUME}."))
    status: FindingStatus = "warning" if is_harmless else "failed"
    return Finding(notice.part, status, notice.problem, notice.fix)
