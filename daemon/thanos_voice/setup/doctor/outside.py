"""The optional services. The score is left out, since people paste this output into reports."""

import contextlib
from collections.abc import Iterator

import trio

from thanos_voice import remote_control, wire
from thanos_voice.errors import UserError
from thanos_voice.keys import load_keys
from thanos_voice.llm.endpoint import find_endpoint, host_of, is_openrouter
from thanos_voice.llm.failures import LOG_IN
from thanos_voice.llm.key_check import NOTHING_STORED, check_key
from thanos_voice.readiness.check import check_source
from thanos_voice.readiness.sources import not_set_up
from thanos_voice.reports import ReadinessReport, Status
from thanos_voice.settings.schema import Settings
from thanos_voice.setup.findings import Finding, from_text

SOURCE_TITLES = {"oura": "Oura", "mcp": "The MCP server", "command": "The command"}
SPARE_SECONDS = 35


def check_readiness(settings: Settings, status: Status | None) -> Iterator[Finding]:
    report = trio.run(check_source, settings)
    if not report.set_up and settings.readiness.source != "oura":  # Chosen, but left unfinished.
        raise not_set_up(settings)
    # The daemon has another environment than this shell, and it is the daemon's that counts.
    if status and not report.error and _disagrees(status.readiness, report):
        seen_here, report = report, _ask_daemon_afresh(settings)
        if seen_here.set_up and not report.set_up:
            raise UserError(
                "The source works in this shell, but the daemon does not have it.",
                "Run `thanos-voice reload`. In place of OURA_ACCESS_TOKEN, which a service "
                "cannot see, use `thanos-voice login oura`.",
            )
    title = SOURCE_TITLES[settings.readiness.source]
    if report.error:
        yield from_text("readiness", "failed", report.error, "Check [readiness] in the settings.")
    elif not report.set_up:
        yield Finding(
            "readiness",
            "not_set_up",
            f"Not set up, so each day counts as {settings.readiness.fallback}.",
            f"Run `thanos-voice login oura`. No ring? Set readiness.fallback: from "
            f"{settings.readiness.high_from} up, you hear what was done.",
        )
    elif report.source == "fallback":
        yield Finding("readiness", "ok", f"{title} answers, but has no score for today yet")
    else:
        yield Finding("readiness", "ok", f"{title} answers")


def _disagrees(daemons: ReadinessReport, ours: ReadinessReport) -> bool:
    return daemons.error is not None or daemons.set_up != ours.set_up


def _ask_daemon_afresh(settings: Settings) -> ReadinessReport:
    with contextlib.suppress(UserError):  # The status repeats it.
        seconds = settings.readiness.timeout_seconds + SPARE_SECONDS
        remote_control.tell(wire.RefreshReadiness(), seconds)
    return remote_control.ask(wire.GetStatus(), Status).readiness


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
    if not endpoint.key and is_openrouter(llm.base_url):
        if not status or any(notice.part == "llm" for notice in status.notices):
            raise UserError("The LLM is on, but there is no key for OpenRouter.", LOG_IN)
        yield Finding("llm", "ok", "The daemon has a key of its own, and reports no trouble")
        return
    try:
        dollars_left = check_key(llm.base_url, endpoint.key or "none")
    except UserError as error:
        fix = LOG_IN if "refused the key" in error.problem else error.fix
        raise UserError(error.problem.removesuffix(NOTHING_STORED).strip(), fix) from None
    if dollars_left is not None and dollars_left <= 0:
        raise UserError("The key has reached its spending limit.", f"Raise the limit at {host}.")
    yield Finding("llm", "ok", f"{host} answers" + (" and accepts the key" if endpoint.key else ""))
