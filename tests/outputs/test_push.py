import json
import re
import signal
from datetime import datetime, timedelta

import pytest

from support.daemon import QUICK_VOICE, Daemon
from support.desk import Desk, Dunst
from support.home import eventually, run_cli, write_settings
from support.ntfy import TOPIC, Ntfy
from support.payloads import FAILED, QUESTION, prompt, stop
from support.reaching import ALL_DAY, delivery, expect, permission, question
from support.stage import staged, until
from support.stand_in import StandIn
from thanos_voice.base import paths
from thanos_voice.ipc import wire
from thanos_voice.ipc.reports import Delivery
from thanos_voice.outputs.push import output
from thanos_voice.settings.load import load_settings

ASKS = ("shop", "Has a question")


@pytest.fixture
def ntfy():
    with Ntfy() as server:
        yield server


@pytest.fixture
def desk():
    with Desk() as desk:
        yield desk


def notices(daemon):
    return [n["problem"] for n in daemon.status()["notices"] if n["part"] == "push"]


def test_a_request_is_pushed_once_with_its_name_and_kind_alone_and_withdrawn(ntfy):
    with Daemon(ntfy.settings()) as daemon:
        run_cli("readiness", 83)
        daemon.send(question())
        expect(daemon, "shop", "push", True)
        [event] = ntfy.events()
        assert (event["title"], event["message"], event["priority"]) == (*ASKS, 4)
        assert "pushed" in run_cli("history").stdout
        assert "on, 1 of 100 messages today" in run_cli("status").stdout
        daemon.send(prompt("Postgres", "shop"))
        eventually(lambda: not ntfy.on_the_phone())
        assert [event["event"] for event in ntfy.events()] == ["message", "message_delete"]
        shown = [run_cli(*c.split()).stdout for c in ("status --json", "doctor", "config get")]
        assert not any(TOPIC in text for text in [*shown, daemon.log()])


async def test_a_message_has_the_name_that_its_agent_has_by_then(ntfy):
    async with staged(ntfy.settings("after_seconds = 600")) as stage:
        await stage.line_for(question())
        await until(lambda: stage.daemon.feed.current)
        await stage.send(prompt(project="shop", session="another"))
        stage.clock_offset = 601
        await stage.send(stop(project="site"))  # Any news has the phone's output look again.
        assert [event["title"] for event in await until(ntfy.events)] == ["shop 1"]


def test_what_is_answered_in_time_is_never_pushed(ntfy):
    with Daemon(ntfy.settings("after_seconds = 600")) as daemon:
        daemon.send(question())
        expect(daemon, "shop", "push", "not due yet")
        daemon.send(prompt("Postgres", "shop"))
        expect(daemon, "shop", "push", "answered by a new prompt")
        assert ntfy.events() == []


def test_details_carry_any_script_and_no_secret_and_preview_shows_the_same(ntfy):
    name, secret = "café 店 <b>&", "ghp_" + "aB3dE6gH9j" * 4
    payload = stop(
        f"I could not push the branch to the remote. The token {secret} has expired.", "x"
    )
    settings = ntfy.settings("details = true") + f'[projects.names]\nx = "{name}"\n'
    with Daemon(settings) as daemon:
        preview = json.loads(
            run_cli("preview", "claude-code", "--json", stdin=json.dumps(payload)).stdout
        )
        assert ntfy.events() == []
        daemon.send(payload)
        [(title, message)] = eventually(ntfy.sent)
    assert title == name and message.startswith("The work has failed: I could not push")
    assert "ghp_" not in message and secret[8:16] not in message
    [outgoing] = preview["outgoing"]
    assert (outgoing["body"]["title"], outgoing["body"]["message"]) == (title, message)
    assert outgoing["to"] == f"{ntfy.server}/" and TOPIC not in json.dumps(preview)


def test_nothing_is_pushed_to_the_desk_and_a_request_follows_when_the_user_leaves(ntfy, desk, room):
    with Daemon(ntfy.settings(), desk.environment) as daemon:
        eventually(lambda: daemon.status()["is_away"] is False)
        daemon.send(question())
        daemon.send(stop(project="site"))
        daemon.settled(2)
        expect(daemon, "shop", "push", "you were at the desk")
        expect(daemon, "site", "push", "you were at the desk")
        assert ntfy.events() == []
        desk.lock()
        expect(daemon, "shop", "push", True)
        expect(daemon, "site", "push", "you heard it before you left")
        assert ntfy.sent() == [ASKS]
        desk.unlock()
        eventually(lambda: daemon.status()["is_away"] is False)
        daemon.send(stop(project="later"))
        expect(daemon, "later", "push", "you were at the desk")
        expect(daemon, "site", "push", "you heard it before you left")


def test_a_screen_that_locks_by_itself_was_left_at_the_last_input(ntfy, desk, room):
    desk.idle(100)
    with Daemon(ntfy.settings(), desk.environment) as daemon:
        eventually(lambda: daemon.status()["is_away"] is False)
        daemon.send(stop(project="site"))
        daemon.settled()
        daemon.restart()
        desk.idle(200)
        desk.lock()
        expect(daemon, "site", "push", True)
        desk.unlock()
        eventually(lambda: daemon.history()[-1]["occasion"] == "catch-up")


def test_a_user_at_the_desk_who_cannot_hear_is_pushed_a_request(ntfy, desk, room):
    with Daemon(ntfy.settings(), desk.environment) as daemon, room.call():
        eventually(lambda: (now := daemon.status())["quiet"] and now["is_away"] is False)
        daemon.send(question())
        assert eventually(ntfy.sent) == [ASKS]


def test_finished_work_is_merged_and_withdrawn_when_all_of_it_is_seen(ntfy, desk):
    desk.lock()
    with Daemon(ntfy.settings(), desk.environment) as daemon:
        eventually(lambda: daemon.status()["is_away"])
        for project in ("shop", "site"):
            daemon.send(stop(project=project))
            daemon.status()  # Or the next may overtake it, while its folder is looked up.
        merged = [("2 agents", "shop: The work is done\nsite: The work is done")]
        assert eventually(ntfy.sent) == merged
        daemon.send(prompt(project="shop"))
        daemon.send(question("api"))
        eventually(lambda: len(ntfy.sent()) == 2)
        assert ntfy.on_the_phone()[:1] == merged
        run_cli("dismiss", "--all")
        eventually(lambda: not ntfy.on_the_phone())


def test_quiet_hours_hold_a_push_back_and_a_muted_project_never_has_one(ntfy):
    muted = '[projects]\nmuted = ["diary"]\n'
    with Daemon(ntfy.settings() + muted + ALL_DAY) as daemon:
        run_cli("mute")
        daemon.send(question("diary"))
        daemon.send(question())
        expect(daemon, "shop", "push", "quiet hours")
        assert ntfy.events() == []
        run_cli("config", "unset", "quiet.hours")
        expect(daemon, "shop", "push", True)
        assert ntfy.sent() == [ASKS]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_restart_sends_nothing_twice_and_still_withdraws(ntfy, how):
    with Daemon(ntfy.settings()) as daemon:
        daemon.send(question())
        expect(daemon, "shop", "push", True)
        history = paths.state_dir() / "history.json"
        eventually(lambda: history.exists() and '"push":null' in history.read_text())
        daemon.restart(how)
        assert delivery(daemon.history(), "shop", "push") is True
        daemon.send(stop(FAILED, "site"))
        expect(daemon, "site", "push", True)
        daemon.send(prompt("Postgres", "shop"))
        eventually(lambda: ntfy.on_the_phone() == [("site", "The work has failed")])
        assert len(ntfy.sent()) == 2
    assert (paths.state_dir() / "pushed.json").stat().st_mode & 0o777 == 0o600


def test_a_restart_pushes_nothing_to_the_desk_and_keeps_what_the_user_missed(ntfy, desk, room):
    with Daemon(ntfy.settings("after_seconds = 600"), desk.environment) as daemon:
        eventually(lambda: daemon.status()["is_away"] is False)
        daemon.send(question())
        daemon.settled()
        run_cli("mute")
        daemon.send(stop(project="site"))
        daemon.settled(2)
        daemon.stop()
        daemon.configure(ntfy.settings())
        daemon.start()
        expect(daemon, "shop", "push", "you were at the desk")
        assert ntfy.events() == []
        desk.lock()
        expect(daemon, "site", "push", True)
        assert ntfy.sent() == [ASKS, ("site", "The work is done")]


def test_a_request_that_met_no_sound_gets_its_banner_and_its_push_after_a_restart(ntfy, desk):
    with Dunst(desk) as dunst, Daemon(env=dunst.environment) as daemon:
        daemon.send(question())
        eventually(dunst.showing)
        daemon.stop()
        eventually(lambda: not dunst.showing())
        daemon.configure(ntfy.settings())
        daemon.start()
        assert eventually(dunst.showing)[0].title == "shop"
        assert eventually(ntfy.sent) == [ASKS] and daemon.status()["is_away"] is False


async def test_a_machine_that_wakes_in_quiet_hours_pushes_nothing(ntfy):
    start, end = (datetime.now() + timedelta(hours=hours) for hours in (2, 5))
    hours = f'[quiet]\nhours = "{start:%H:%M}-{end:%H:%M}"\n'
    async with staged(ntfy.settings("after_seconds = 3") + hours) as stage:
        await stage.send(question())
        await stage.settled()
        [record] = stage.daemon.history.records
        await until(lambda: "push" in record.outputs)
        stage.clock_offset = 3 * 3600
        await until(lambda: record.outputs["push"].reason != "not due yet")
        assert record.outputs["push"].reason == "quiet hours" and ntfy.events() == []


async def test_a_clock_that_is_set_back_delays_no_push(ntfy):
    async with staged(ntfy.settings("after_seconds = 2")) as stage:
        await stage.send(question())
        [record] = await until(lambda: stage.daemon.history.records)
        await until(lambda: "push" in record.outputs)
        stage.clock_offset = -3600
        await until(lambda: record.outputs["push"].reached)
        assert len(ntfy.events()) == 1


def test_another_spelling_of_the_address_is_the_same_topic(ntfy):
    with Daemon(ntfy.settings()) as daemon:
        daemon.send(question())
        expect(daemon, "shop", "push", True)
        run_cli("config", "set", "push.url", f"{ntfy.url}/")
        daemon.send(stop(FAILED, "site"))
        expect(daemon, "site", "push", True)
        assert ntfy.sent() == ntfy.on_the_phone() == [ASKS, ("site", "The work has failed")]


def test_an_outage_shows_in_status_and_only_what_is_still_true_is_sent_after_it(ntfy):
    with Daemon(ntfy.settings()) as daemon:
        ntfy.stop()
        daemon.send(question("site"))
        daemon.send(question())
        [problem] = eventually(lambda: notices(daemon))
        assert problem == f"The phone was not reached. Cannot connect to {ntfy.host}."
        assert problem in run_cli("status").stdout
        daemon.send(prompt("Postgres", "site"))
        ntfy.start()
        expect(daemon, "shop", "push", True)
        assert ntfy.sent() == [ASKS] and not notices(daemon)
        assert daemon.status()["spending"]["push_messages"]["used"] == 1


def test_the_daily_cap_holds_across_a_restart(ntfy):
    with Daemon(ntfy.settings("daily_messages = 1")) as daemon:
        daemon.send(question())
        expect(daemon, "shop", "push", True)
        daemon.restart()
        daemon.send(question("site"))
        expect(daemon, "site", "push", "today's cap is reached")
        assert "cap of 1" in notices(daemon)[0] and ntfy.sent() == [ASKS]


def test_a_flood_is_a_few_short_messages(ntfy):
    with Daemon(ntfy.settings("after_seconds = 600\ndetails = true")) as daemon:
        run_cli("mute")
        for number in range(60):
            daemon.send(question(f"{number}{'🚀' * 60}", QUESTION.replace("database", "🚀" * 300)))
        eventually(lambda: all(record["outputs"] for record in daemon.history()))
        run_cli("config", "set", "push.after_seconds", 0)
        [(title, message)] = eventually(ntfy.sent)
    assert title == "60 agents" and message.endswith("and 54 more")


def test_a_server_that_limits_us_is_left_alone_for_a_while():
    limits = "--visitor-request-limit-burst=1", "--visitor-request-limit-replenish=1h"
    with Ntfy(*limits) as ntfy, Daemon(ntfy.settings()) as daemon:
        daemon.send(question())
        expect(daemon, "shop", "push", True)
        daemon.send(question("site"))
        expect(daemon, "site", "push", f"{ntfy.host} is limiting messages (429).")


def test_a_secret_in_a_name_reaches_neither_the_phone_nor_a_scripts_history(ntfy):
    secret = "ghp_" + "aB3dE6gH9j" * 4
    with Daemon(ntfy.settings()) as daemon:
        for name in (f"deploy --token={secret}", f"deploy --token={secret}2"):
            run_cli("notify", "--kind", "failed", "--name", name)
        daemon.send(question(f"shop {secret}"))
        eventually(lambda: len(ntfy.sent()) == 3)
        scripts = [record for record in daemon.history() if record["host"] == "notify"]
    assert len(scripts) == 2 and secret[8:16] not in str([ntfy.sent(), scripts])


class Gateway(StandIn):
    """It answers the methods in `failing` with 503, and asks for a wait of an hour."""

    failing = ()
    takes_delete = True

    def answer(self, request, exchange):
        if request.method in self.failing:
            exchange.reply(b"", 503, headers={"Retry-After": 3600})
        else:
            exchange.reply({"event": "message"})

    def seen(self, method):
        return [request for request in self.requests if request.method == method]


async def test_an_outage_neither_holds_back_nor_uses_up_later_messages(monkeypatch):
    monkeypatch.setattr(output, "RETRY_SECONDS", (0.05,))
    with Gateway() as server:
        settings = f'[push]\nurl = "{server.url}/{TOPIC}"\nafter_seconds = 0\ndaily_messages = 1\n'
        async with staged(settings + QUICK_VOICE) as stage:
            server.failing = ("POST", "DELETE")
            await stage.send(question())
            await until(lambda: server.seen("POST"))
            await stage.send(prompt("Postgres", "shop"))
            await until(lambda: server.seen("DELETE"))
            server.failing = ()
            await stage.send(question("site"))
            await until(lambda: b"site" in server.seen("POST")[-1].body)


async def test_a_message_that_may_have_arrived_and_cannot_be_withdrawn_still_counts():
    with Gateway() as server:
        server.answer = lambda request, reply: reply.reply(b"", 504 if request.body else 405)
        async with staged(f'[push]\nurl = "{server.url}/t"\nafter_seconds = 0\n') as stage:
            await stage.send(question())
            await until(lambda: server.seen("POST"))
            await stage.send(prompt("Postgres", "shop"))
            await until(lambda: b"news-" not in (paths.state_dir() / "pushed.json").read_bytes())
            assert stage.daemon.ledger.used("push_messages") == 1


def test_login_names_an_unusable_certificate_file(ntfy):
    result = run_cli("login", "ntfy", "--server", ntfy.server, env={"SSL_CERT_FILE": "/none"})
    assert result.returncode == 1 and "SSL_CERT_FILE" in result.stderr


class Hanging(StandIn):
    def answer(self, _, exchange):
        exchange.hang()


class LoginPage(StandIn):
    def answer(self, _, exchange):
        exchange.reply(b"<html>Welcome to the hotel</html>", content_type="text/html")


class Troubled(StandIn):
    """A proxy that fails the first message, and answers DELETE with 501."""

    def answer(self, _, exchange):
        exchange.reply(b'{"event": "message"}', 200 if len(self.requests) > 1 else 502)


async def test_the_days_last_message_is_tried_again_and_no_withdrawal_holds_one_up(monkeypatch):
    monkeypatch.setattr(output, "RETRY_SECONDS", (0.1,))
    with Troubled() as server:
        settings = f'[push]\nurl = "{server.url}/t"\nafter_seconds = 0\ndaily_messages = '
        async with staged(f"{settings}1") as stage:
            records = stage.daemon.history.records
            await stage.send(question())
            await until(lambda: records and records[0].outputs.get("push") == Delivery(True))
            monkeypatch.setattr(output, "RETRY_SECONDS", (600,))
            write_settings(f"{settings}2\n{QUICK_VOICE}")
            await stage.ask(wire.Reload())
            await stage.send(prompt("Postgres", "shop"))
            await until(lambda: any(notice.part == "push" for notice in stage.daemon.notices()))
            await stage.line_for(question("site"))
            await until(lambda: records[-1].outputs.get("push") == Delivery(True))
    assert [request.method for request in server.requests] == ["POST"] * 3


def test_a_server_that_hangs_delays_no_line_and_no_other_output(room, home):
    with Hanging() as server:
        settings = f'[push]\nurl = "{server.url}/t"\nafter_seconds = 0\n'
        with Daemon(settings + '[on_news]\ncommand = ["true"]\n') as daemon:
            daemon.send(permission())
            eventually(lambda: server.requests)
            daemon.send(stop(project="site"))
            assert [record["outcome"] for record in daemon.settled(2)] == ["spoken"] * 2
            expect(daemon, "site", "command", True)
    assert server.requests[0].json["message"] == "Asked for permission, and may still be waiting"


def test_a_login_page_on_the_way_is_no_delivery():
    with LoginPage() as page, Daemon(f'[push]\nurl = "{page.url}/t"\nafter_seconds = 0') as daemon:
        daemon.send(question())
        assert "does not answer as an ntfy server" in eventually(lambda: notices(daemon))[0]
        assert delivery(daemon.history(), "shop", "push") is not True


def test_login_makes_a_topic_tests_it_and_logout_undoes_it():
    with Ntfy(is_closed=True) as ntfy, Daemon() as daemon:
        for token, problem in (("", "does not allow"), ("tk_" + "a" * 29, "not accept the token")):
            refused = run_cli("login", "ntfy", "--server", ntfy.server, stdin=token)
            assert refused.returncode == 1 and problem in refused.stderr
            assert f"--server {ntfy.server}" in refused.stderr  # Or it would lead to ntfy.sh.
            assert not load_settings().push.url
        assert "subscribe" not in refused.stdout
        done = run_cli("login", "ntfy", "--server", f"{ntfy.server}/", stdin=f"{ntfy.token}\r\n")
        ntfy.url = load_settings().push.url
        assert re.fullmatch(f"{ntfy.server}/thanos-[0-9a-f]{{32}}", ntfy.url)
        assert (
            f"sent to {ntfy.host}" in done.stdout and "█" in done.stdout and ntfy.url in done.stdout
        )
        assert ntfy.token not in done.stdout + paths.config_file().read_text()
        assert [title for title, _ in ntfy.sent()] == ["thanos-voice"]
        assert run_cli("login", "ntfy").returncode == 0 and load_settings().push.url == ntfy.url

        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        assert [c["status"] for c in checks if c["name"] == "push"] == ["ok"]
        assert len(ntfy.events()) == 2
        run_cli("config", "set", "push.after_seconds", 0)
        daemon.send(question())
        expect(daemon, "shop", "push", True)

        assert run_cli("logout", "ntfy").returncode == 0
        eventually(lambda: ntfy.events()[-1]["event"] == "message_delete")
        assert not load_settings().push.url and not (paths.state_dir() / "ntfy.json").exists()
        eventually(lambda: ntfy.url not in (paths.state_dir() / "pushed.json").read_text())


def test_login_warns_if_the_topic_lands_in_a_repository(ntfy, home):
    assert "git repo" not in run_cli("login", "ntfy", "--server", ntfy.server, stdin="").stdout
    (home / "dotfiles/.git").mkdir(parents=True)
    paths.config_file().symlink_to(paths.config_file().rename(home / "dotfiles/voice.toml"))
    assert f"git repository {home}/dotfiles" in run_cli("login", "ntfy", stdin="").stdout


def test_logout_switches_the_phone_off_despite_a_mistake(ntfy):
    mistake = '\n[banner]\nwhen = "nevr"\n'
    with Daemon(ntfy.settings()) as daemon:
        write_settings(paths.config_file().read_text() + mistake)
        result = run_cli("logout", "ntfy")
        assert result.returncode == 1 and "The topic is forgotten." in result.stderr
        assert "banner.when" in result.stderr and "with push.url off" in result.stderr
        daemon.send(question())
        daemon.settled(1)
        assert delivery(daemon.history(), "shop", "push") is None
    saved = paths.config_file().read_text()
    assert not ntfy.sent() and ntfy.url not in saved and mistake in saved


def test_a_logout_that_cannot_read_the_settings_says_that_the_phone_is_on(ntfy):
    write_settings(ntfy.settings())
    paths.config_file().write_bytes(paths.config_file().read_bytes() + b"# caf\xe9\n")
    result = run_cli("logout", "ntfy")
    assert result.returncode == 1 and "a phone that was on still is" in result.stderr


def test_logout_mends_an_address_that_is_at_fault():
    write_settings('[push]\nurl = "my-topic"\n')
    assert run_cli("logout", "ntfy").returncode == 0 and not load_settings().push.url


@pytest.mark.parametrize("server", ["http://[::1::]", "http://127.0.0.1:99999"])
def test_an_impossible_server_is_an_error_like_any_other(server):
    refused = run_cli("login", "ntfy", "--server", server, stdin="")
    assert refused.returncode == 1 and "Cannot connect" in refused.stderr


def test_a_token_goes_only_to_its_own_server():
    with Ntfy(is_closed=True) as ntfy, LoginPage() as other, Daemon() as daemon:
        run_cli("login", "ntfy", "--server", ntfy.server, stdin=ntfy.token)
        run_cli("config", "set", "push.url", f"{other.url}/topic")
        run_cli("config", "set", "push.after_seconds", 0)
        daemon.send(question())
        assert "Authorization" not in eventually(lambda: other.requests)[0].headers


@pytest.mark.parametrize("url", ["ntfy.sh/topic", "https://ntfy.sh", "https://a:b@ntfy.sh/t"])
def test_an_address_without_a_topic_is_refused_with_an_example(url):
    refused = run_cli("config", "set", "push.url", url)
    assert refused.returncode == 1 and "https://ntfy.sh/my-topic" in refused.stderr
