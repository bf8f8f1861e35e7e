import json
import time

import pytest

from support.daemon import Daemon
from support.desk import Desk, Dunst
from support.home import eventually, run_cli
from support.payloads import FAILED, QUESTION, claude, prompt, stop
from support.reaching import ALL_DAY, delivery, expect, permission, question
from support.registering import write
from support.stage import staged, until
from thanos_voice.board.requests import LATE_HOOK_SECONDS
from thanos_voice.outputs.banner import MAX_BANNERS, banner_key

ALWAYS = '[banner]\nwhen = "always"\n'
ASKS = ("shop", f"Has a question: {QUESTION}")


@pytest.fixture
def dunst():
    with Dunst() as dunst:
        yield dunst


def expect_banners(dunst, *banners):
    def showing():
        return sorted((banner.title, banner.body) for banner in dunst.showing())

    try:
        eventually(lambda: showing() == sorted(banners))
    except AssertionError:
        assert showing() == sorted(banners)


def test_only_what_could_not_be_spoken_gets_one_and_in_a_call_it_has_no_summary(dunst, room):
    with Daemon(env=dunst.environment) as daemon:
        daemon.send(question("site"))
        expect(daemon, "site", "banner", "it was spoken")
        with room.call():
            eventually(lambda: daemon.status()["quiet"] == "in a call")
            daemon.send(question())
            expect_banners(dunst, ("shop", "Has a question"))
            assert "in a call; banner shown" in run_cli("history").stdout
            daemon.send(prompt("Postgres", "shop"))
            expect_banners(dunst)


def test_unheard_news_has_one_when_a_mute_ends_during_a_call(dunst, room):
    with Daemon(env=dunst.environment) as daemon:
        daemon.send(stop(project="heard"))
        expect(daemon, "heard", "banner", "it was spoken")
        with room.call():
            eventually(lambda: daemon.status()["quiet"] == "in a call")
            run_cli("mute")
            daemon.send(question())
            daemon.send(stop(FAILED, "site"))
            expect(daemon, "site", "banner", "muted")
            run_cli("unmute")
            expect_banners(dunst, ("shop", "Has a question"), ("site", "The work has failed"))


def test_a_request_that_may_have_been_answered_goes_into_the_past_tense(dunst):
    def headlines():
        return [banner.body.partition(":")[0] for banner in dunst.showing()]

    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(permission())
        eventually(lambda: headlines() == ["Needs your permission"])
        time.sleep(LATE_HOOK_SECONDS)  # Or the next call would pass for an earlier one.
        daemon.send(claude("PreToolUse", "shop", tool_name="Read", tool_use_id="next"))
        eventually(lambda: headlines() == ["Asked for permission, and may still be waiting"])


def test_a_return_into_a_call_brings_one_for_what_was_said_meanwhile(room):
    with Desk() as desk, Dunst(desk) as dunst, Daemon(env=dunst.environment) as daemon:
        desk.lock()
        eventually(lambda: daemon.status()["is_away"])
        daemon.send(question())
        expect(daemon, "shop", "banner", "it was spoken")
        with room.call():
            eventually(lambda: daemon.status()["quiet"] == "in a call")
            desk.unlock()
            expect_banners(dunst, ("shop", "Has a question"))
        eventually(lambda: "While you were away" in (daemon.history()[-1]["text"] or ""))


def test_a_requests_banner_takes_a_new_name(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        expect_banners(dunst, ASKS)
        run_cli("config", "set", "projects.names.shop", "client")
        expect_banners(dunst, ("client", ASKS[1]))


def test_a_requests_banner_takes_the_name_that_a_second_agent_brings(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        expect_banners(dunst, ASKS)
        daemon.send(prompt("Go on", "shop") | {"session_id": "second"})
        expect_banners(dunst, ("shop 1", ASKS[1]))


def test_a_new_name_does_not_bring_back_a_banner_that_was_closed(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        expect_banners(dunst, ASKS)
        dunst.close_all()
        expect_banners(dunst)
        daemon.send(question() | {"session_id": "second"})
        expect_banners(dunst, ("shop 2", ASKS[1]))


def test_an_unheard_requests_banner_comes_back_after_a_mute_with_no_sound(dunst):
    with Daemon(env=dunst.environment) as daemon:
        daemon.send(question())
        expect_banners(dunst, ASKS)
        run_cli("mute")
        expect_banners(dunst)
        run_cli("unmute")
        expect_banners(dunst, ASKS)


def test_after_a_restart_a_request_is_in_the_past_tense(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(permission())
        assert eventually(dunst.showing)[0].body.startswith("Needs your permission")
    expect_banners(dunst)
    with Daemon(ALWAYS, dunst.environment):
        assert eventually(dunst.showing)[0].body.startswith("Asked for permission")


def test_a_spoken_requests_banner_comes_back_after_a_mute_and_a_results_does_not(dunst, room):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        daemon.send(stop(FAILED, "site"))
        assert {record["outcome"] for record in daemon.settled(2)} == {"spoken"}
        run_cli("mute")
        expect_banners(dunst)
        run_cli("unmute")
        expect_banners(dunst, ASKS)


def test_with_no_sound_an_agent_has_one_banner_which_follows_its_news(dunst):
    with Daemon(env=dunst.environment) as daemon:
        daemon.send(stop(FAILED, "shop"))
        assert eventually(dunst.showing)[0].body.startswith("The work has failed: ")
        daemon.send(question())
        expect_banners(dunst, ASKS)
        assert dunst.showing()[0].stays
        run_cli("dismiss", "shop")
        expect_banners(dunst)


@pytest.mark.parametrize(
    ("settings", "command", "reason"),
    [
        (ALWAYS, "mute", "muted"),
        (ALWAYS + ALL_DAY, "status", "quiet hours"),
        ('[banner]\nwhen = "never"', "status", "switched off"),
    ],
)
def test_none_is_shown_when_the_user_wants_peace(dunst, settings, command, reason):
    with Daemon(settings, dunst.environment) as daemon:
        run_cli(command)
        daemon.send(question())
        expect(daemon, "shop", "banner", reason)
        assert not dunst.showing()


def test_a_call_that_begins_takes_the_summaries_off_the_screen(dunst, room):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        daemon.send(stop(FAILED, "site"))
        daemon.settled(2)
        eventually(lambda: len(dunst.showing()) == 2)
        with room.call():
            expect_banners(dunst, ("shop", "Has a question"))


async def test_a_result_that_a_call_cuts_short_gets_one(dunst, monkeypatch):
    for name, value in dunst.environment.items():
        monkeypatch.setenv(name, value)
    async with staged("[quiet]\nduring_calls = false") as stage:
        stage.ear.hold()
        await stage.send(stop(FAILED, "shop"))
        await until(lambda: stage.ear.is_playing and stage.daemon.feed.current)
        stage.daemon.calls.in_call = True
        stage.daemon.step()
        [record] = stage.daemon.history.records
        await until(lambda: "banner" in record.outputs)
        assert record.outputs["banner"].reached
        expect_banners(dunst, ("shop", "The work has failed"))


def test_a_locked_screen_shows_no_summary():
    with Desk() as desk, Dunst(desk) as dunst, Daemon(ALWAYS, dunst.environment) as daemon:
        desk.lock()
        eventually(lambda: daemon.status()["is_away"])
        daemon.send(question())
        expect_banners(dunst, ("shop", "Has a question"))


def test_a_flood_leaves_the_most_urgent_on_the_screen(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(permission())
        for number in range(40):
            daemon.send(stop(project=f"site{number}"))
        expect(daemon, "site39", "banner", True)
        expect(daemon, "shop", "banner", True)
        eventually(lambda: len(dunst.showing()) == MAX_BANNERS)
        assert "shop" in [banner.title for banner in dunst.showing()]


@pytest.mark.parametrize("are_closed", [False, True])
def test_a_request_that_had_no_room_gets_its_banner_once_there_is(dunst, are_closed):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question())
        expect_banners(dunst, ASKS)
        others = [f"site{number}" for number in range(MAX_BANNERS)]
        for project in others:
            daemon.send(question(project))
        expect_banners(dunst, *((project, ASKS[1]) for project in others))
        if are_closed:
            dunst.close_all()
            others.clear()
        else:
            daemon.send(prompt("Postgres", others.pop()))
        expect_banners(dunst, ASKS, *((project, ASKS[1]) for project in others))


def test_banners_that_have_expired_leave_room_for_others():
    with Dunst(expiry="1") as dunst, Daemon(ALWAYS, dunst.environment) as daemon:
        for number in range(MAX_BANNERS):
            daemon.send(stop(FAILED, f"job{number}"))
        for number in range(MAX_BANNERS):
            expect(daemon, f"job{number}", "banner", True)
        expect_banners(dunst)
        daemon.send(stop(project="shop"))
        expect(daemon, "shop", "banner", True)


def test_only_a_requests_banner_that_was_not_closed_comes_back_with_the_server(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question("closed"))
        eventually(dunst.showing)
        dunst.close_all()
        expect_banners(dunst)
        daemon.send(stop(FAILED, "site"))
        daemon.send(question())
        eventually(lambda: len(dunst.showing()) == 2)
        dunst.stop()
        daemon.send(question("late"))
        eventually(lambda: "No notification" in str(delivery(daemon.history(), "late", "banner")))
        dunst.start()
        expect_banners(dunst, ASKS, ("late", ASKS[1]))
        expect(daemon, "late", "banner", True)


def test_a_click_goes_to_the_agent_and_takes_its_result_off_the_board(dunst, home):
    write(editor := home / "bin/code", f'#!/bin/sh\necho "$1" > {home}/opened\n')
    editor.chmod(0o700)
    (home / "shop").mkdir()
    with Daemon(ALWAYS, dunst.environment | {"PATH": f"{editor.parent}:/usr/bin:/bin"}) as daemon:
        daemon.send(stop(FAILED) | {"cwd": f"{home}/shop"}, env={"TERM_PROGRAM": "vscode"})
        eventually(dunst.showing)
        dunst.click()
        eventually(lambda: "failed" not in run_cli("agents").stdout)
        assert (home / "opened").read_text() == f"{home}/shop\n"


def test_a_click_that_selects_a_pane_but_raises_no_window_says_so_and_keeps_the_result(dunst, tmux):
    pane = tmux.add("new-window", "-d")
    with Daemon(ALWAYS, dunst.environment) as daemon, tmux.attached():
        daemon.send(stop(FAILED, "shop"), env={"TMUX": tmux.variable, "TMUX_PANE": pane})
        eventually(dunst.showing)
        assert tmux("display-message", "-p", "#{pane_id}") != pane
        dunst.click()
        eventually(lambda: any("was not raised" in shown.body for shown in dunst.showing()))
        assert "failed" in run_cli("agents").stdout
        assert tmux("display-message", "-p", "#{pane_id}") == pane


def test_a_click_that_leads_nowhere_says_why(dunst):
    with Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question(), remote=True)
        expect_banners(dunst, ASKS)
        dunst.click()
        [banner] = eventually(lambda: [b for b in dunst.showing() if b.title == "Cannot go there"])
        assert "another machine" in banner.body
        assert (
            "another machine"
            in run_cli("go", "--agent", banner_key(("claude-code", "in-shop"))).stderr
        )
        assert "left the board" in run_cli("go", "--agent", "0123").stderr


def test_why_a_click_led_nowhere_leaves_a_screen_that_locks():
    with Desk() as desk, Dunst(desk) as dunst, Daemon(ALWAYS, dunst.environment) as daemon:
        daemon.send(question(), remote=True)
        expect_banners(dunst, ASKS)
        dunst.click()
        eventually(lambda: "Cannot go there" in [banner.title for banner in dunst.showing()])
        desk.lock()
        expect_banners(dunst)


def test_doctor_asks_the_daemon_and_no_desktop_is_a_fault_only_if_banners_are_wanted(dunst):
    def status():
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        return {c["name"]: c["status"] for c in checks if c["name"] in ("banner", "away")}

    with Daemon(env=dunst.environment):
        assert status()["banner"] == "ok"
    with Daemon() as daemon:
        assert status() == {"away": "not_set_up", "banner": "not_set_up"}
        daemon.configure(ALWAYS + "[quiet]\nwhen_locked = true")
        assert status() == {"away": "failed", "banner": "failed"}
