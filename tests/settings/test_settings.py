import os
import re
from datetime import time

import msgspec
import pytest

from support.home import ROOT, write_settings
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.settings.edit import change_settings
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.speech.quiet import within_hours

CLEAN = '[voice]\nengines = ["system"]\n\n[readiness]\nfallback = 80\n'


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        b'version = 1\n[ Voice ]\n  " ENGINES " = [" System"]\n[readiness]\n\tFallback  = 80.0',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    write_settings("")
    paths.config_file().write_bytes(data)
    assert load_settings() == parse_settings(CLEAN) != Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[voice]\nengine = []", "unknown key voice.engine. Did you mean engines?"),
        ("[vioce]", "unknown key vioce. Did you mean voice?"),
        ("fallback = 1", "unknown key fallback. Move it under [readiness]."),
        ('[llm]\napi_key = "hunter2"', "llm.api_key. Remove it: `thanos-voice login`"),
        ('[llm]\nenabled = "yes"', 'llm.enabled cannot be "yes". It must be true or false'),
        ("[readiness]\nfallback = 101", "a whole number from 0 up to 100"),
        ("[readiness]\nfallback = true", "readiness.fallback cannot be true"),
        ('[readiness]\ncommand = "score --today"', "a list of a program and its arguments"),
        ("[readiness]\nhigh_from = 50", "exhausted_below must not be above high_from"),
        ("[llm]\ndeadline_seconds = nan", "a number above 0"),
        ('[llm]\nbase_url = "ftp://me:hunter2@x"', 'starts with "https://"'),
        ('[voice]\nengines = ["pipper"]', '"piper"'),
        ('[quiet]\nhours = "25:00-7"', '"22:00-07:30"'),
        ("[voice]\npack = 'a'\nPack = 'b'", "voice.Pack is set twice"),
        ("voice = 1", "voice must be a section"),
        ("version = 2", "Upgrade thanos-voice"),
        ('version = "1"', "Write 1, without quotes"),
        ("version = 0", "Write 1,"),
        ("[voice]\nlanguage = de", 'line 2, column 12). Text needs "quotes"'),
        ("[voice]\nvolume = 0,8 # low\n", "A number has no comma: write 0.8"),
        ("[voice]\nvolume = 0,8", "`thanos-voice config set voice.volume 0.8`"),
        ("[voice]\nvolume = '0,8'", "A number has no comma: write 0.8"),
        ("[voice]\rvolume = 1\r", "CR alone"),
        ("```toml\n[voice]\n```\n", "Remove the ``` lines"),
        ("[voice]\nvolume = 80%", "with no unit"),
        ("[voice]\ncache = False", "true or false, in lower case"),
        ("[voice]\nvolum = 0.5", "`thanos-voice config set voice.volume 0.5`"),
        ("[voice]\ncolour = 1", "`thanos-voice config unset voice.colour`"),
        ("[voice\n", "`thanos-voice config edit`"),
        ('[oura]\nclient_secrt = "hunter2"', "config set oura.client_secret VALUE"),
        *(
            (f'[quiet]\nhours = "{hours}"', '"9pm-7am, 12:00-13:00"')
            for hours in ("9-5", "9-11pm", "9:30-11pm", "13pm-7am", "22:00", "1-2-3", "24:30-7:00")
        ),
        ('[readiness]\nfallback = "80"', "up to 100, without quotes"),
        ('[voice]\nvoice = "x"', "Move it under [piper] or [kokoro] or [system]."),
        ('[voice]\nmodel = "x"', "Move it under [kokoro] or [elevenlabs] or [llm]."),
        ("[voice]\n[llm]\n[voice]\n", "only once: merge the two"),
        ("[voice]\nvolume = 1\nvolume = 0\n", "only once: merge the two"),
        ("[voice]\r\npack = \u201cplain\u201d", "Replace the left double quotation mark"),
        ("[voice]\nvolume\u00a0= 1", "Replace the no-break space"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(text, message):
    write_settings(text)
    with pytest.raises(UserError, match=re.escape(message)) as raised:
        load_settings()
    assert str(paths.config_file()) in raised.value.problem and raised.value.fix
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_what_is_no_file_is_refused_without_hanging(make):
    paths.config_dir().mkdir(parents=True)
    make(paths.config_file())
    with pytest.raises(UserError, match="not a regular file"):
        load_settings()


def test_a_change_keeps_comments_line_ends_spelling_and_links(home):
    paths.config_dir().mkdir(parents=True)
    paths.config_file().symlink_to(home / "dotfile")
    (home / "dotfile").write_bytes(b"# Mine\r\n[LLM]\r\nEnabled = false  # so far\r\n")
    change_settings({"llm.enabled": True, "voice.pack": None})
    assert (home / "dotfile").read_bytes() == b"# Mine\r\n[LLM]\r\nEnabled = true  # so far\r\n"


def test_an_invalid_change_is_not_made():
    write_settings(CLEAN)
    with pytest.raises(UserError):
        change_settings({"llm.enabled": True, "readiness.fallback": -1})
    assert paths.config_file().read_text() == CLEAN


@pytest.mark.parametrize(
    ("hours", "quiet"),
    [
        ('"9pm-7am"', [*range(7), 21, 22, 23]),
        ('"10:30 P.M. to 2 a.m."', [0, 1, 23]),
        ('"12am–1am; noon-1pm and 11pm-midnight"', [0, 12, 23]),
        ('"22-2"', [0, 1, 22, 23]),
        ('"22.00-01.00, 12:00-13:00,"', [0, 12, 22, 23]),
        ('["12:00-13:00", "11pm-01:00"]', [0, 12, 23]),
        ('"9:00-11:00"', [9, 10]),
    ],
)
def test_quiet_hours_as_people_write_them(hours, quiet):
    written = parse_settings(f"quiet.hours = {hours}").quiet.hours
    assert [hour for hour in range(24) if within_hours(written, time(hour))] == quiet


def test_the_manual_shows_every_setting_with_its_default():
    listing = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.S)[0]
    assert parse_settings(listing) == Settings()
    for section, keys in msgspec.to_builtins(Settings()).items():
        shown = listing.split(f"\n[{section}]")[1].split("\n[")[0]
        assert set(re.findall(r"(?m)^(\w+) =", shown)) == set(keys)
