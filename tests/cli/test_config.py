import re
import shlex
import stat

import pytest
from click.testing import CliRunner

from support.daemon import QUICK_VOICE, Daemon
from support.home import ROOT, require, run_cli, write_settings
from thanos_voice.base import paths
from thanos_voice.cli.group import cli
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.parse import KEYS, parse_settings
from thanos_voice.settings.schema import Settings


def config(*arguments):
    return CliRunner().invoke(cli, ["config", *arguments], catch_exceptions=False)


def saved():
    return paths.config_file().read_text()


@pytest.mark.parametrize(
    ("key", "words", "shown"),
    [
        ("voice.volume", [".5"], "0.5"),
        ("Voice.Lead-In-Ms", ["200"], "200"),
        ("voice.cache", ["Off"], "false"),
        ("voice.device", ["Sony", "WH-1000"], "Sony WH-1000"),
        ("voice.device", ['a "b" # c\\'], 'a "b" # c\\'),
        ("voice.pack", ['"plain"'], "plain"),
        ("oura.client_id", ["007"], "007"),
        ("quiet.hours", ["9pm-7am,", "12:00-13:00"], "9pm-7am, 12:00-13:00"),
        ("voice.engines", ["system,piper"], '["system", "piper"]'),
        ("voice.engines", ["[system,", "piper]"], '["system", "piper"]'),
        ("voice.engines", ['["system"]'], '["system"]'),
        ("projects.muted", ["~/my work", "client-*", "2026"], '["~/my work", "client-*", "2026"]'),
        ("projects.muted", [""], "[]"),
        ("socket.allowed_uids", ["1001"], "[1001]"),
        ("readiness.command", ["score 'a, b'"], '["score", "a, b"]'),
        ("readiness.command", ["score", "--today"], '["score", "--today"]'),
        ("projects.names.~/My.Site", ["the", "site"], "the site"),
        ("projects.names", ['{ api = "billing" }'], '{api = "billing"}'),
        ("piper.voice", ["en_GB-cori-high"], "en_GB-cori-high"),
    ],
)
def test_what_is_set_can_be_got_and_unset(key, words, shown):
    write_settings("# Mine\n[voice]\nlanguage = 'en'  # for now\n")
    assert config("set", key, *words).exit_code == 0
    assert config("get", key).output == f"{shown}\n"
    assert config("unset", key).exit_code == 0
    assert load_settings() == Settings()
    assert saved().strip() == "# Mine\n[voice]\nlanguage = 'en'  # for now"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Mine\n[Voice]\nvolume = 1\n\n[quiet]\n", "# Mine\n[quiet]\n"),
        ("[voice]  # mine\nvolume = 1\n", "[voice]  # mine\n"),
        ("[voice]\n# cache = false\nvolume = 1\n", "[voice]\n# cache = false\n"),
        ("voice.volume = 1\nllm.enabled = false\nvoice.cache = false\n", None),
    ],
)
def test_unset_takes_an_empty_heading_along_but_never_a_comment(before, after):
    write_settings(before)
    assert config("unset", "voice.volume").exit_code == 0
    assert saved() == (after or before.partition("\n")[2])


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("voice.volume", "0,8", "no comma: write 0.8"),
        ("voice.volume", "-1", "from 0 up to 1"),
        ("voice.volum", "1", "Did you mean voice.volume?"),
        ("volume", "1", "Did you mean voice.volume?"),
        ("voice.volume.x", "1", "no setting"),
        ("voice.pack", "plian", "config set voice.pack plain"),
        ("voice.device", "a\x1b[2J", "unprintable"),
        ("piper.voice", "en_US-jonh-medium", "Did you mean en_US-john-medium?"),
        ("piper.voices.de", "thorsten", "Did you mean de_DE-thorsten"),
        ("piper.folder", "~/nowhere", "no folder"),
        ("projects.muted", "$WORK/secret", "$WORK, which is not set"),
        ("readiness.high_from", "10", "exhausted_below"),
        ("readiness.command", "score 'a", "open quote"),
    ],
)
def test_a_wrong_value_is_refused_and_the_file_stays(key, value, message):
    write_settings("# Mine\n")
    result = config("set", key, value)
    assert result.exit_code == 1 and message in result.output
    assert saved() == "# Mine\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[voice]\nvolume = 0,8  # soft\n", "[voice]\nvolume = 0.5  # soft\n"),
        ("[voice  # mine\ncache = false\n", "[voice]  # mine\ncache = false\nvolume = 0.5\n"),
        ("[[voice]]\ncache = false\n", "[voice]\ncache = false\nvolume = 0.5\n"),
        ("[vioce]\nvolume = 0,8\n", "[voice]\nvolume = 0.5\n"),
        ("[voice]\nvolume = 80\n", "[voice]\nvolume = 0.5\n"),
        ("[voice]\nvolum = 0.8  # soft\n", "[voice]\nvolume = 0.5  # soft\n"),
        ("[voice]\nvolume = 1\nvolume = 0\n", "[voice]\nvolume = 0.5\n"),
        ("[voice]\nvolum = 1\nvolume = 0\n", "[voice]\n\nvolume = 0.5\n"),
        ("[voice]\nvolume: 0.8\n", "[voice]\n# volume: 0.8\nvolume = 0.5\n"),
        ("volume = 1\n[voice]\n", "\n[voice]\nvolume = 0.5\n"),
        ("voice = { volume = 9, cache = false }\n", "voice = { volume = 0.5, cache = false }\n"),
    ],
)
def test_set_mends_a_broken_file(before, after):
    write_settings(before)
    assert config("set", "voice.volume", "0.5").exit_code == 0
    assert saved().strip() == after.strip()


@pytest.mark.parametrize("value", ["3", "'volume'", "[{ volume = 1 }]"])
def test_a_value_in_place_of_a_section_is_named_and_its_fix_works(value):
    write_settings(broken := f"voice = {value}\nvolume = 1\n")
    result = config("set", "voice.volume", "0.5")
    assert "`thanos-voice config unset voice`" in result.output and saved() == broken
    config("unset", "voice")
    assert config("set", "voice.volume", "0.5").exit_code == 0
    assert load_settings().voice.volume == 0.5


def test_mistakes_are_mended_one_at_a_time_and_nothing_else_is_changed_meanwhile():
    broken = '[voice]\nvolume = 0,8\ncolour = 1\n[projects]\nmuted = [\n  "a"\n  "b",\n]\n'
    write_settings(broken)
    assert config("set", "llm.enabled", "true").exit_code == 1 and saved() == broken
    assert "Another mistake" in config("unset", "voice.colour").output
    assert "config set voice.volume 0.8" in config("set", "projects.muted", "a", "b").output
    assert "Another mistake" not in config("set", "voice.volume", "0.8").output
    assert load_settings() == parse_settings('voice.volume = 0.8\nprojects.muted = ["a", "b"]')


@pytest.mark.parametrize("change", [("set", "llm.enabled", "false"), ("unset", "llm.enabled")])
@pytest.mark.parametrize(
    "mistake",
    [
        "[banner]\nwhen = sometimes\n",
        "[bannr\n",
        '[projects]\nmuted = ["$CLIENTS/secret"]\n',
        '[llm]\nmodel = "local"\n',
        '[banner]\nwhen = "never"\nwhen = "never"\n',
    ],
)
def test_the_llm_can_be_switched_off_despite_a_mistake(change, mistake):
    with Daemon(f'{QUICK_VOICE}[llm]\nenabled = true\nbase_url = "http://127.0.0.1:9/v1"\n'):
        write_settings(saved() + mistake)
        output = config(*change).output
    assert "with llm.enabled off" in output and "not applied" not in output
    assert mistake in saved() and "enabled = true" not in saved()


@pytest.mark.parametrize("change", [("set", "llm.enabled", "false"), ("unset", "llm.enabled")])
@pytest.mark.parametrize("heading", ["[push]\n", "[phone]\n", ""])
def test_switching_the_llm_off_spares_a_line_that_may_mean_something_else(change, heading):
    write_settings(f"{heading}enabled = false\n[llm]\nenabled = true\n")
    assert "Another mistake" in config(*change).output
    assert saved().startswith(f"{heading}enabled = false\n") and "true" not in saved()


@pytest.mark.parametrize("change", [("set", "llm.enabled", "false"), ("unset", "llm.enabled")])
@pytest.mark.parametrize(
    "first",
    [
        "[llm]\nenabled = true\n",
        "llm.enabled = true\n",
        "llm = { enabled = true }\n",
        "[LLM]\n",
        "[llm]\nenabled\xa0= true\n",
    ],
)
def test_the_llm_is_switched_off_in_each_of_its_sections(change, first):
    write_settings(f'{first}[llm]  # mine\nEnabled = true\nmodel = "local"\n')
    assert config(*change).exit_code == 0
    assert not re.search(r"(?m)^[^#\n]*true", saved())
    assert "# mine" in saved() and 'model = "local"' in saved()


def test_a_topic_is_not_left_as_a_comment():
    write_settings('push.url = "http://127.0.0.1:9/topic"\n[banner]\n[banner]\n')
    assert config("unset", "push.url").exit_code == 0 and "topic" not in saved()


@pytest.mark.parametrize(
    "broken",
    [
        "voice = { cloud_text = true, volume = 0 }\n[voice]\n",
        "[llm]\r[voice]\rcloud_text = true\n[llm]\n[llm]\n",
    ],
)
def test_a_line_that_cannot_be_changed_is_not_said_to_be_off(broken):
    write_settings(broken)
    result = config("set", "voice.cloud_text", "false")
    assert result.exit_code == 1 and "config edit" in result.output
    assert paths.config_file().read_bytes() == broken.encode()


def test_an_edit_switches_the_llm_off_despite_a_mistake(monkeypatch):
    with Daemon(f'{QUICK_VOICE}[llm]\nenabled = true\nbase_url = "http://127.0.0.1:9/v1"\n'):
        monkeypatch.setenv("EDITOR", "sed -i.old s/base_url/base_uri/")
        assert "The previous settings stay in force." in config("edit").output
        monkeypatch.setenv("EDITOR", "sed -i.old s/true/false/")
        result = config("edit")
    assert result.exit_code == 1 and "with llm.enabled off" in result.output


def test_unset_removes_a_key_from_the_wrong_section():
    write_settings('[banner]\nurl = "http://127.0.0.1:9/topic"\n')
    assert config("unset", "push.url").exit_code == 0 and "topic" not in saved()


def test_a_daemon_that_reads_another_file_has_applied_nothing(home, monkeypatch):
    with Daemon():
        monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "other"))
        assert "Saved, but not applied." in config("set", "llm.enabled", "false").output


def test_a_daemon_that_keeps_its_settings_says_so():
    with Daemon():
        write_settings('[banner]\nwhen = "sometimes"\n[projects]\nmuted = "shop"\n')
        output = config("set", "projects.muted", "shop").output
    assert "previous settings stay in force" in output and "✓" not in output


@pytest.mark.parametrize(
    ("hours", "status"),
    [("11:00-7:00", 1), ("1pm-2pm, 9:00-5:00", 1), ("11:00-07:00", 0), ("9:00-11:00", 0)],
)
def test_quiet_hours_that_may_be_meant_for_the_evening_are_refused(hours, status):
    assert config("set", "quiet.hours", hours).exit_code == status


def test_a_program_whose_path_has_a_space_stays_one_word(home):
    (home / "my lamp.sh").touch()
    config("set", "on_news.command", "~/my lamp.sh")
    assert load_settings().on_news.command == ("~/my lamp.sh",)


@pytest.mark.parametrize("key", ["readiness.command", "mcp.command", "mcp.arguments.token"])
def test_a_listing_hides_what_a_program_is_given(key):
    assert config("set", key, "hunter2").exit_code == 0
    assert "hunter2" not in config("get").output and "hunter2" in config("get", key).output


def test_a_projects_mistaken_pack_is_mended_for_that_project():
    assert (
        "config set projects.packs.blog plain`" in config("set", "projects.packs.blog", "x").output
    )


@pytest.mark.parametrize(
    ("key", "form"), [("system.voice", "{}"), ("projects.voices.a", "system:{}")]
)
def test_a_system_voice_has_to_exist(key, form):
    require("espeak-ng")
    assert "no voice named nosuch" in config("set", key, form.format("nosuch")).output
    assert config("set", key, form.format("en-gb+m3")).exit_code == 0


@pytest.mark.parametrize(
    ("written", "typed"), [("Shop", "shop"), ("~/clients/", "~/clients"), ("~/a", "$HOME/a/")]
)
def test_a_projects_entry_is_found_however_it_is_spelt(written, typed):
    config("set", f"projects.packs.{written}", "thanos")
    config("set", f"projects.packs.{typed}", "plain")
    assert load_settings().projects.packs == {written: "plain"}
    assert config("get", f"projects.packs.{typed}").output == "plain\n"
    config("unset", f"projects.packs.{typed}")
    assert load_settings().projects.packs == {}


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("projects.voices.shop", "am_onyx", "Write kokoro:am_onyx."),
        ("projects.voices.shop", "piper:de_DE-thorsten-medium", 'no voice for the language "en"'),
        ("voice.pack", "~/packs/chef.toml", "config set voice.pack chef`"),
    ],
)
def test_a_voice_or_a_pack_that_would_not_be_used_is_refused_with_its_fix(key, value, told):
    result = config("set", key, value)
    assert result.exit_code and told in " ".join(result.output.split())


def test_the_listing_has_every_key_reads_back_and_hides_secrets():
    listing = config("get").output
    assert len(listing.splitlines()) == len(KEYS) and parse_settings(listing) == Settings()
    shown = config("set", "mcp.env.TOKEN", "hunter2").output + config("get", "mcp").output
    assert "hunter2" not in shown and load_settings().mcp.env == {"TOKEN": "hunter2"}


def test_edit_creates_a_private_file_whose_examples_all_work(monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    assert config("edit").exit_code == 0 and load_settings() == Settings()
    assert config("path").output == f"{paths.config_file()}\n"
    assert stat.S_IMODE(paths.config_file().stat().st_mode) == 0o600
    assert parse_settings(re.sub(r"(?m)^# (?=\w+ = )", "", saved())).voice.volume == 0.6


@pytest.mark.parametrize(
    ("editor", "message"),
    [
        ("echo 'volume = 0,8' >>", "no comma"),
        ("echo 'pack = \"plian\"' >>", "no pack named plian"),
        ("echo 'cache = false' >> \"$1\"; false", "status 1"),
    ],
)
def test_a_failed_edit_is_reported_and_kept(editor, message, monkeypatch):
    write_settings("[voice]\n")
    monkeypatch.setenv("EDITOR", editor)
    result = config("edit")
    assert result.exit_code == 1 and message in result.output
    assert len(saved().splitlines()) == 2


def test_the_fix_in_status_lets_a_person_without_a_ring_hear_what_was_done():
    with Daemon("[readiness]\nhigh_from = 82") as daemon:
        [command] = re.findall(r"`thanos-voice (config set readiness.*)`", run_cli("status").stdout)
        assert run_cli(*command.split()).returncode == 0
        assert daemon.status()["tier"] == "high"
        assert "No ring?" not in run_cli("status").stdout


def test_the_manuals_commands_work():
    commands = re.findall(r"(?m)^thanos-voice config (.*)", (ROOT / "docs/settings.md").read_text())
    assert commands and all(config(*shlex.split(line)).exit_code == 0 for line in commands)


@pytest.mark.parametrize("variable", ["XDG_CONFIG_HOME", "XDG_STATE_HOME"])
def test_a_daemon_that_reads_other_folders_is_not_said_to_have_the_change(home, variable):
    elsewhere = {variable: str(home / "elsewhere")}
    with Daemon() as daemon:
        changed = run_cli("config", "set", "readiness.fallback", 80, env=elsewhere)
        is_applied = daemon.status()["tier"] == "high"
        assert is_applied == (variable == "XDG_STATE_HOME") == (changed.returncode == 0)
        assert ("does not see changes" in changed.stderr) != is_applied
        assert "phone is off" not in run_cli("logout", "ntfy", env=elsewhere).stdout
        for command in ("reload", "doctor"):
            assert variable in run_cli(command, env=elsewhere).stdout
            assert variable not in run_cli(command).stdout


def test_a_link_to_the_daemons_file_is_the_same_file(home):
    (home / "link/thanos-voice").mkdir(parents=True)
    (home / "link/thanos-voice/config.toml").symlink_to(paths.config_file())
    with Daemon():
        linked = {"XDG_CONFIG_HOME": str(home / "link")}
        assert run_cli("config", "set", "readiness.fallback", 80, env=linked).returncode == 0
