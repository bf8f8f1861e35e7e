"""What is said when the user leaves and comes back."""

import pytest

from support.daemon import Daemon
from support.desk import Desk
from support.home import eventually, run_cli
from support.payloads import prompt, stop
from support.reaching import question
from support.stage import staged


@pytest.fixture
def desk(room):
    with Desk() as desk:
        yield desk


def expect_away(daemon, is_away):
    eventually(lambda: daemon.status()["is_away"] is is_away)


def catch_ups(daemon):
    return [(r["project"], r["text"]) for r in daemon.settled() if r["occasion"] == "catch-up"]


@pytest.mark.parametrize("leave", [Desk.lock, lambda desk: desk.idle(301)])
def test_speech_goes_on_and_one_catch_up_tells_what_is_still_true(desk, leave):
    with Daemon(env=desk.environment) as daemon:
        expect_away(daemon, False)
        daemon.send(stop(project="before"))
        daemon.settled()
        leave(desk)
        expect_away(daemon, True)
        daemon.send(question())
        daemon.send(stop(project="answered"))
        assert [record["outcome"] for record in daemon.settled(3)] == ["spoken"] * 3
        daemon.send(prompt(project="answered"))
        for _ in range(2):
            desk.unlock()
            expect_away(daemon, False)
            assert catch_ups(daemon) == [
                ("shop", "While you were away. shop: A question awaits you.")
            ]
            assert "While you were away. shop" in run_cli("again").stdout
            leave(desk)
            expect_away(daemon, True)


def test_the_catch_up_outlasts_a_restart_and_a_mute(desk):
    desk.lock()
    with Daemon(env=desk.environment) as daemon:
        expect_away(daemon, True)
        daemon.send(question())
        daemon.settled()
        daemon.restart()
        expect_away(daemon, True)
        run_cli("mute")
        desk.unlock()
        expect_away(daemon, False)
        assert not catch_ups(daemon)
        run_cli("unmute")
        assert catch_ups(daemon) == [("shop", "While you were away. A question awaits you.")]


def test_a_pane_on_a_locked_screen_is_not_being_looked_at(desk, tmux):
    settings = "[announce]\nskip_focused_tmux_pane = true"
    with Daemon(settings, desk.environment) as daemon, tmux.attached():
        pane = {"TMUX": tmux.variable, "TMUX_PANE": tmux("display-message", "-p", "#{pane_id}")}

        def is_skipped():
            daemon.send(prompt(project="seen"))
            daemon.send(stop(project="seen"), env=pane)
            return daemon.settled()[-1]["reason"] == "you were looking at its tmux pane"

        eventually(is_skipped)  # On a busy machine a single look may run out of time.
        desk.lock()
        expect_away(daemon, True)
        daemon.send(stop(project="shop"), env=pane)
        assert [r["outcome"] for r in daemon.settled() if r["project"] == "shop"] == ["spoken"]


def test_a_lock_silences_only_if_asked_to(desk):
    desk.lock()
    with Daemon("[quiet]\nwhen_locked = true", desk.environment) as daemon:
        expect_away(daemon, True)
        daemon.send(question())
        assert daemon.settled()[0]["reason"] == "screen locked"
        desk.unlock()
        expect_away(daemon, False)
        assert catch_ups(daemon) == [("shop", "While I was silent. A question awaits you.")]


async def test_no_line_begins_before_the_lock_has_been_read(desk, monkeypatch):
    for name, value in desk.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("thanos_voice.presence.away.GAP_SECONDS", 1)
    monkeypatch.setattr("thanos_voice.presence.away.FIRST_READING_SECONDS", 100)
    desk.lock()
    async with staged("[quiet]\nwhen_locked = true") as stage:
        assert (await stage.line_for(stop()))["reason"] == "screen locked"
        assert not (stage.ear.lines or stage.ear.cut)
