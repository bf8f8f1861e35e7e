import stat
from datetime import date, timedelta

import msgspec
import pytest

from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.spending import Ledger
from thanos_voice.base.storage import StateFile
from thanos_voice.presence.mute import Mute
from thanos_voice.settings.keys import load_keys, store_key
from thanos_voice.speech.taste import Taste

TODAY = date(2026, 3, 1)


def store(name, text):
    paths.state_dir().mkdir(parents=True, exist_ok=True)
    (paths.state_dir() / name).write_bytes(text.encode())


def test_version_1_of_each_format_opens():
    store("keys.json", '{"version":1,"openrouter":"or","elevenlabs":"xi"}')
    store("mute.json", '{"version":1,"muted":true,"until":"2100-01-01T00:00:00Z"}')
    store("taste.json", '\ufeff{"version":1,\r\n"odds":{"All done.":0.25}}')
    store(
        "spending.json", '{"version":1,"day":"2026-03-01","llm_calls":7,"elevenlabs_characters":9}'
    )
    assert (load_keys().openrouter, load_keys().elevenlabs) == ("or", "xi")
    assert Mute().is_on(4_102_444_799) and not Mute().is_on(4_102_444_800)
    assert Taste().odds == {"All done.": 0.25}
    assert Ledger(lambda: TODAY).used("elevenlabs_characters") == 9


@pytest.mark.parametrize(
    ("text", "kept_as"),
    [('{"version":1,"odds":{"A', "damaged"), ("[" * 9999, "damaged"), ('{"version":2}', "v2")],
)
def test_what_cannot_be_read_is_kept_aside(text, kept_as):
    store("taste.json", text)
    Taste().rate("All done.", liked=True)
    assert Taste().odds == {"All done.": 2}
    assert (paths.state_dir() / f"taste.json.{kept_as}").read_text() == text


def test_keys_are_private_trimmed_and_win_over_the_environment(monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", " from-shell\r\n")
    assert load_keys().openrouter == "from-shell"
    store_key("openrouter", " stored ")
    assert load_keys().openrouter == "stored" and "stored" not in repr(load_keys())
    assert {stat.S_IMODE(file.stat().st_mode) for file in paths.state_dir().iterdir()} == {0o600}


async def test_a_cap_holds_across_processes_and_lifts_only_on_a_later_day():
    one, other = Ledger(lambda: TODAY), Ledger(lambda: TODAY)
    await one.spend("llm_calls", 1, cap=2)
    await other.spend("llm_calls", 1, cap=2)
    flown_west = Ledger(lambda: TODAY - timedelta(1))
    for ledger, until in ((one, "midnight"), (flown_west, "midnight tomorrow")):
        with pytest.raises(UserError, match=rf"until {until}, .*llm\.daily_calls"):
            await ledger.spend("llm_calls", 1, cap=2)
    assert Ledger(lambda: TODAY + timedelta(1)).used("llm_calls") == 0


async def test_what_cannot_be_counted_is_not_spent(home):
    (home / ".local").write_text("a file where the state folder should be")
    with pytest.raises(UserError, match="Cannot write"):
        await Ledger().spend("llm_calls", 1, cap=9)


class Third(msgspec.Struct):
    seconds: int
    day: date


MIGRATIONS = (
    lambda old: {"day": old["day"], "minutes": old["hours"] * 60},
    lambda old: {"day": old["day"], "seconds": old["minutes"] * 60},
)


@pytest.mark.parametrize(
    "fields", ['"version":1,"hours":2', '"version":2,"minutes":120', '"version":3,"seconds":7200']
)
def test_an_older_format_is_migrated_and_saved_as_the_newest(fields):
    text = f'{{{fields},"day":"2026-03-01"}}'
    store("pause.json", text)
    file = StateFile("pause", Third, MIGRATIONS)
    assert file.load() == Third(7200, TODAY) and file.path.read_text() == text
    file.save(file.load())
    assert file.path.read_text() == '{"version":3,"seconds":7200,"day":"2026-03-01"}\n'


def test_a_file_that_cannot_be_migrated_is_kept_aside():
    store("pause.json", '{"version":1}')
    assert StateFile("pause", Third, MIGRATIONS).load() is None
    assert (paths.state_dir() / "pause.json.damaged").exists()
