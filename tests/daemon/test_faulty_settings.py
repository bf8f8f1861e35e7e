"""A mistake in config.toml never makes the daemon louder or more open."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.daemon import QUICK_VOICE, Daemon
from support.home import run_cli, write_settings
from support.payloads import claude, stop
from support.stage import staged
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.daemon.careful_settings import load_carefully
from thanos_voice.daemon.configuration import Configuration
from thanos_voice.daemon.usable_settings import check_reloadable
from thanos_voice.ipc import wire
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.sending import SENDING_KEYS

GOOD = """\
[voice]
volume = 0.2
pack = "plain"
[readiness]
fallback = 40
[llm]
enabled = true
base_url = "http://127.0.0.1:9/v1"
[projects]
muted = [
  "secret",
]
[quiet]
hours = "22:00-07:00"
"""
ASKED = parse_settings(GOOD)


def loaded(text):
    write_settings(text)
    return load_carefully()


def restraints(chosen):
    return chosen.voice.volume, chosen.projects, chosen.quiet


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("muted", "mutted"),
        ("[projects]", "[project]"),
        ("[projects]", "[projects"),
        ("[projects]\n", ""),
        ("hours", "huors"),
        ("volume", "volum"),
        ("[quiet]", "[voice]\n[quiet]"),
        ("pack =", "colour = 1\npack ="),
        ('"plain"', "plain"),
        ('"plain"', '"plian"'),
        ("[llm]", "this is no TOML\n[llm]"),
    ],
)
def test_the_valid_keys_hold_and_it_still_speaks(right, wrong):
    chosen, error, salvage = loaded(GOOD.replace(right, wrong))
    assert error and not salvage.is_silent
    assert restraints(chosen) == restraints(ASKED)
    assert (chosen.readiness.fallback, chosen.voice.pack) == (40, "plain")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"secret"', "secret"),
        ('"secret"', '"$WORK/secret"'),
        (",\n]", ","),
        ("muted", "skip"),
        ("muted =", "muted"),
        ("0.2", "0,2"),
        ("22:00-07:00", "at night"),
        ("[voice]\n", "[voice] "),
        ("\n", "\r"),
        ("volume = 0.2", "volume = 0.2\nvolume = 1"),
    ],
)
def test_an_unreadable_wish_for_quiet_means_silence(right, wrong):
    assert loaded(GOOD.replace(right, wrong))[2].is_silent


def test_an_unreadable_file_means_silence():
    paths.config_file().mkdir(parents=True)
    assert load_carefully()[2].is_silent


def test_tiers_that_cross_read_no_reply_aloud():
    chosen, _, salvage = loaded("[readiness]\nhigh_from = 50\nfallback = 90")
    assert chosen.readiness.tier(100) == "low" and "high_from = 101" in salvage.summary


@settings(max_examples=400)
@given(st.integers(0, len(GOOD) - 1), st.sampled_from(["", *'x ,."=[]{\n']), st.booleans())
def test_no_slip_of_one_key_is_louder_or_more_open(position, typed, overwrites):
    chosen, error, salvage = loaded(GOOD[:position] + typed + GOOD[position + overwrites :])
    if error and not salvage.is_silent:
        assert restraints(chosen) == restraints(ASKED)
    if error and chosen.llm.daily_calls:
        assert chosen.llm.base_url == ASKED.llm.base_url


def test_the_service_tells_what_holds_and_speaks_again_once_mended():
    write_settings(f"{QUICK_VOICE}[projects]\nmuted = [secret]\n")
    with Daemon(None, arguments=["--service"]) as daemon:
        daemon.send(stop(cwd="/work/secret"))
        assert daemon.settled()[0]["reason"] == "a mistake in the settings"
        for shown in (run_cli("status").stdout, run_cli("reload").stderr):
            assert "config set projects.muted" in shown and "previous" not in shown
            assert "nothing is said" in shown
        assert run_cli("config", "set", "projects.muted", "secret").returncode == 0
        daemon.send(stop(cwd="/work/secret", session="other"))
        assert [record["reason"] for record in daemon.settled(2)][1:] == ["project muted"]
        assert daemon.status()["quiet"] is None


def test_what_a_mistake_kept_quiet_is_told_once_it_is_mended(room):
    write_settings(f"{QUICK_VOICE}[projects]\nmuted = [secret]\n")
    with Daemon(None, arguments=["--service"]) as daemon:
        for project in ("secret", "billing", "blog"):
            daemon.send(claude("PermissionRequest", project))
        daemon.settled(3)
        assert "`thanos-voice status` shows how" in run_cli("say", "hello").stderr
        assert "still quiet: a mistake in the settings" in run_cli("unmute").stdout
        run_cli("config", "set", "projects.muted", "secret")
        told = [record for record in daemon.settled(5) if record["outcome"] == "spoken"]
    assert [record["project"] for record in told] == ["billing", "blog"]
    assert "secret" not in told[0]["text"]


def test_a_reload_warns_of_a_system_voice_that_does_not_exist():
    with Daemon():
        write_settings(f'{QUICK_VOICE}[system]\nvoice = "nosuch"')
        assert "no voice named nosuch" in run_cli("reload").stdout


@pytest.mark.parametrize(
    "mistake",
    [
        'pack = "plian"',
        '[piper]\nvoice = "en_US-jonh-medium"',
        '[projects.packs]\nshop = "plian"',
        '[projects.voices]\nshop = "sytem"',
        '[projects.voices]\nshop = "piper:nobody"',
    ],
)
async def test_a_missing_pack_or_voice_keeps_no_other_edit_from_a_reload(mistake):
    async with staged() as stage:
        write_settings(f'{QUICK_VOICE}{mistake}\n[projects]\nmuted = ["secret"]')
        await stage.ask(wire.Reload())
        assert stage.daemon.settings.projects.muted == ("secret",)
        assert (await stage.line_for(stop()))["source"] == "template"
        status = await stage.status()
        told = " ".join(notice["problem"] for notice in status["notices"])
        assert all((typo in told) == (typo in mistake) for typo in ("plian", "sytem", "nobody"))
        assert status["voice"]["pack"] == "thanos"


@pytest.mark.parametrize(
    "mistake",
    [
        f'{QUICK_VOICE}[projects]\nmuted = ["$CLIENTS/secret"]',
        '[voice]\nengines = ["piper"]\n[projects.voices]\nshop = "piper:en_US-jonh-medium"',
        '[voice]\nengines = ["piper"]\n[piper]\nvoice = "en_US-jonh-medium"',
        '[voice]\nengines = ["piper", "elevenlabs", "system"]\n[piper]\nfolder = "nowhere"',
    ],
)
async def test_a_reload_refuses_what_would_be_silent_or_less_private(mistake):
    async with staged() as stage:
        before = stage.daemon.settings
        write_settings(mistake)
        with pytest.raises(UserError, match="previous settings"):
            await stage.ask(wire.Reload())
        assert stage.daemon.settings == before
        assert (await stage.line_for(stop()))["source"] == "template"


def test_the_service_pushes_nothing_after_an_attempt_to_disable_the_phone():
    chosen, _, _ = loaded(f'{GOOD}[push]\nurl = "http://127.0.0.1:9/topic"\nenabled = false\n')
    assert (chosen.push.url, chosen.llm.enabled) == ("", False)


SENDING = {
    "llm.enabled": "true",
    "voice.cloud_text": "true",
    "push.url": '"http://127.0.0.1:9/topic"',
    "push.details": "true",
    "on_news.command": '["true"]',
    "socket.remote_preferences": "true",
}
ALL_SENDING = "".join(f"{key} = {value}\n" for key, value in SENDING.items())


def reloaded(configuration, text):
    write_settings(text)
    return configuration.reloaded(check_reloadable)


@pytest.mark.parametrize("key", SENDING_KEYS)
@pytest.mark.parametrize("line", ["", "{} = False\n", "{}x = false\n"])
def test_a_refused_reload_stops_the_sending_that_is_no_longer_asked_for(key, line):
    before = parse_settings(ALL_SENDING)
    edited = ALL_SENDING.replace(f"{key} = {SENDING[key]}\n", line.format(key))
    edited += "voice.volume = 0.1\nbanner.when = 3\n"
    after = reloaded(reloaded(Configuration(before), edited), edited)
    assert after.settings.keys_unlike(before) == [key]
    assert key not in after.settings.keys_unlike(Settings())
    assert after.fault().problem.endswith(f"stay in force, with {key} off.")
    assert reloaded(after, ALL_SENDING) == Configuration(before)


def test_a_refused_reload_starts_no_sending():
    after = reloaded(Configuration(Settings()), ALL_SENDING + "banner.when = 3\n")
    assert after.settings == Settings() and after.fault().problem.endswith("stay in force.")
