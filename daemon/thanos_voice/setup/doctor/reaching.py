"""The ways to reach a user who cannot hear. Nothing is shown, sent or run."""

from collections.abc import Iterator

import trio

from thanos_voice.base import programs
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import client, wire
from thanos_voice.ipc.reports import Status
from thanos_voice.outputs.command import SETTING
from thanos_voice.outputs.push.ntfy import Topic, ask_once, token_file
from thanos_voice.settings.schema import Settings
from thanos_voice.setup.findings import Finding

LOOK_SECONDS = 30
_NO_DAEMON = "Not checked, since the daemon is not running."


def check_away(settings: Settings, status: Status | None) -> Iterator[Finding]:
    yield _ask_daemon("away", status, is_wanted=settings.quiet.when_locked)


def check_banner(settings: Settings, status: Status | None) -> Iterator[Finding]:
    if settings.banner.when == "never":
        yield Finding("banner", "not_set_up", "Switched off by banner.when.")
    else:
        yield _ask_daemon("banner", status, is_wanted=settings.banner.when == "always")


def _ask_daemon(part: wire.DesktopPart, status: Status | None, is_wanted: bool) -> Finding:
    """A service may not see the desktop that this shell sees, and it is the one that counts."""
    if status is None:
        return Finding(part, "not_set_up", _NO_DAEMON)
    try:
        return Finding(part, "ok", client.ask(wire.LookAtDesktop(part), str, LOOK_SECONDS))
    except UserError as error:
        return Finding(part, "failed" if is_wanted else "not_set_up", error.problem, error.fix)


def check_push(settings: Settings, _: Status | None) -> Iterator[Finding]:
    if not settings.push.url:
        fix = "If you like: `thanos-voice login ntfy`."
        yield Finding("push", "not_set_up", "Not set up, so nothing goes to your phone.", fix)
        return
    topic = Topic.at(settings.push.url)
    token = topic.token(token_file().load())
    response = trio.run(ask_once, topic.checking(token))
    if response.status == 403:  # It asks for leave to read, which a sender need not have.
        problem = f"{topic.host} does not tell whether we may send to this topic."
        yield Finding("push", "warning", problem, "`thanos-voice login ntfy` sends a test.")
        return
    if refusal := topic.refusal(response):
        raise refusal
    yield Finding("push", "ok", f"{topic.host} answers{' and accepts the token' * bool(token)}")


def check_command(settings: Settings, _: Status | None) -> Iterator[Finding]:
    if settings.on_news.command:
        program = programs.resolve(settings.on_news.command, SETTING)[0]
        yield Finding("command", "ok", f"{program} gets each change")
