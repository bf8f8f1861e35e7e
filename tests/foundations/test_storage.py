import stat
from datetime import date, timedelta

import pytest

from thanos_voice import paths
from thanos_voice.keys import load_keys, store_key
from thanos_voice.mute import Mute
from thanos_voice.speech.taste import Taste
from thanos_voice.spending import Ledger, SpendingRefused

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


def test_a_cap_holds_across_processes_and_lifts_only_on_a_later_day():
    one, other = Ledger(lambda: TODAY), Ledger(lambda: TODAY)
    one.spend("llm_calls", 1, cap=2)
    other.spend("llm_calls", 1, cap=2)
    for ledger in (one, Ledger(lambda: TODAY - timedelta(1))):
        with pytest.raises(SpendingRefused, match=r"llm\.daily_calls"):
            ledger.spend("llm_calls", 1, cap=2)
    assert Ledger(lambda: TODAY + timedelta(1)).used("llm_calls") == 0


def test_what_cannot_be_counted_is_not_spent(home):
    (home / ".local").write_text("a file where the state folder should be")
    with pytest.raises(SpendingRefused, match="Cannot write"):
        Ledger().spend("llm_calls", 1, cap=9)
