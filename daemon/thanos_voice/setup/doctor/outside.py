"""The optional services. The score is left out, since people paste this output into reports."""

from collections.abc import Iterator

import trio

from thanos_voice.base.errors import UserError
from thanos_voice.base.libraries import loading
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.reports import ReadinessReport, Status
from thanos_voice.llm.endpoint import find_endpoint, host_of
from thanos_voice.llm.failures import LOG_IN
from thanos_voice.readiness.sources import Source, ask_once, choose_source, not_set_up
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.readiness import SOURCES, ReadinessSettings
from thanos_voice.settings.schema import Settings
from thanos_voice.setup.findings import Finding
from thanos_voice.words.letter_case import capitalised

SPARE_SECONDS = 35


def check_readiness(settings: Settings, status: Status | None) -> Iterator[Finding]:
    source, name = choose_source(settings), settings.readiness.source
    is_set_up = source is not None
    if not is_set_up and name != ReadinessSettings().source:
        raise not_set_up(settings)  # Chosen, but left unfinished.
    # It is the daemon that counts. It has another environment, and may hold tokens not yet saved.
    if status and (is_set_up or status.readiness.set_up):
        report = _ask_daemon_afresh(settings)
        if is_set_up and not report.set_up:
            raise UserError(
                "The source is set up in this shell, but the daemon does not have it.",
                "Run `thanos-voice reload`. In place of OURA_ACCESS_TOKEN, which a service "
                "cannot see, use `thanos-voice login oura`.",
            )
        is_set_up, has_score = report.set_up, report.source != "fallback"
        if source and name != "oura":  # Here, Oura might be sent a token that the daemon has spent.
            yield from _compare_with_shell(source)
    else:
        has_score = source is not None and trio.run(ask_once, source) is not None
    if is_set_up:
        title, but = SOURCES[name].title, "" if has_score else ", but has no score for today yet"
        yield Finding("readiness", "ok", f"{capitalised(title)} answers{but}")
    else:
        detail = f"Not set up, so each day counts as {settings.readiness.fallback}."
        yield Finding("readiness", "not_set_up", detail, _without_a_ring(settings))


def _compare_with_shell(source: Source) -> Iterator[Finding]:
    try:
        trio.run(ask_once, source)
    except UserError as error:
        problem = f"The daemon's source answers, but not as it is set up here: {error.problem}"
        fix = "If you have changed the settings, run `thanos-voice reload`, then this again."
        yield Finding("readiness", "warning", problem, fix)


def _without_a_ring(settings: Settings) -> str:
    readiness, connect = settings.readiness, "With a ring, run `thanos-voice login oura`."
    command = readiness.command_for_fresh_lines()
    if readiness.tier(readiness.fallback) == "high" or not command:
        return connect
    return f"No ring? To hear what was done, run `{command}`. {connect}"


def _ask_daemon_afresh(settings: Settings) -> ReadinessReport:
    """Raises UserError if the daemon's source fails."""
    failure = None
    try:
        client.tell(wire.RefreshReadiness(), settings.readiness.timeout_seconds + SPARE_SECONDS)
    except UserError as error:
        failure = error
    report = client.ask(wire.GetStatus(), Status).readiness
    if report.error:  # Without a failure, the source answered and the disk refused the score.
        raise failure or UserError(report.error, "Then run `thanos-voice readiness --refresh`.")
    return report


def check_llm(settings: Settings, status: Status | None) -> Iterator[Finding]:
    llm = settings.llm
    if not llm.enabled:
        detail = "Not set up, so fresh lines are excerpts of the reply."
        yield Finding("llm", "not_set_up", detail, "If you like: `thanos-voice login openrouter`.")
        return
    if status and not status.llm_enabled:
        raise UserError("The daemon still has the LLM off.", "Run `thanos-voice reload`.")
    host = host_of(llm.base_url)
    endpoint = find_endpoint(llm.base_url, load_keys().openrouter)
    if endpoint.lacks_key():
        if not status or any(notice.part == "llm" for notice in status.notices):
            raise UserError("The LLM is on, but there is no key for OpenRouter.", LOG_IN)
        yield Finding("llm", "ok", "The daemon has a key of its own, and reports no trouble")
        return
    with loading("httpx2"):
        from thanos_voice.llm.key_check import KEY_REFUSED, check_key, model_warning
    try:
        dollars_left = check_key(llm.base_url, endpoint.key or "none")
    except UserError as error:
        raise UserError(error.problem, LOG_IN if error.code == KEY_REFUSED else error.fix) from None
    if dollars_left is not None and dollars_left <= 0:
        raise UserError("The key has reached its spending limit.", f"Raise the limit at {host}.")
    if warning := model_warning(llm, endpoint.key or "none"):
        yield Finding("llm", "warning", warning.problem, warning.fix)
    else:
        accepts = " and accepts the key" if endpoint.key else ""
        yield Finding("llm", "ok", f"{host} answers{accepts}")
