import pytest

from support.elevenlabs import KEY, VOICE_ID, ElevenLabs
from support.home import run_cli, write_settings
from support.terminal import in_terminal
from thanos_voice.base import paths
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.load import load_settings

TITAN = "t1tanT1tanT1tanT1tan"


@pytest.fixture
def service():
    with ElevenLabs() as service:
        write_settings(f'# Mine.\n[elevenlabs]\nbase_url = "{service.url}"\n')
        yield service


def test_login_lists_every_page_and_logout_undoes_it(service):
    service.voices[1]["name"] = "Talia\x1b[2J"
    done = run_cli("login", "elevenlabs", stdin=f"\ufeff {KEY} \r\ntitan\r\n")
    assert done.returncode == 0, done.stderr
    assert all(name in done.stdout for name in ("Eldrin", "Talia", "Titan"))
    assert KEY not in done.stdout
    assert "\x1b" not in done.stdout
    assert load_keys().elevenlabs == KEY
    assert load_settings().elevenlabs.voice_id == TITAN
    assert load_settings().voice.engines == ("elevenlabs", "piper", "system")

    assert run_cli("logout", "elevenlabs").returncode == 0
    assert load_keys().elevenlabs == ""
    assert load_settings().voice.engines == ("piper", "system")
    assert paths.config_file().read_text().startswith("# Mine.")


def test_on_a_terminal_the_key_is_hidden_and_a_wrong_choice_is_asked_again(service):
    with in_terminal("login", "elevenlabs") as terminal:
        for prompt, typed in [(b"API key: ", KEY), (b"Voice [1]", "9"), (b"no voice", "3")]:
            terminal.shows(prompt)
            terminal.type(f"{typed}\n".encode())
        assert terminal.process.wait() == 0
    assert KEY.encode() not in terminal.seen
    assert load_settings().elevenlabs.voice_id == TITAN


def test_a_key_that_may_not_list_voices_works_with_an_id(service):
    service.failure = "missing_permissions"
    assert run_cli("login", "elevenlabs", "--voice", VOICE_ID, stdin=KEY).returncode == 0
    assert load_settings().elevenlabs.voice_id == VOICE_ID


@pytest.mark.parametrize(
    ("failure", "typed", "problem"),
    [
        (None, "", "No key"),
        (None, "clé secrète", "not an API key"),
        (None, "sk_wrong", "refused the key"),
        (None, f"{KEY}\nT", "more than one voice"),
        ("rate_limit_exceeded", KEY, "busy"),
        ("html", KEY, "not a list of voices"),
    ],
)
def test_a_failure_is_explained_and_changes_nothing(service, failure, typed, problem):
    service.failure = failure
    before = paths.config_file().read_text()
    done = run_cli("login", "elevenlabs", stdin=typed)
    assert done.returncode == 1
    assert problem in done.stderr
    assert "Traceback" not in done.stderr
    assert (load_keys().elevenlabs, paths.config_file().read_text()) == ("", before)


def test_a_default_voice_is_passed_over_or_comes_with_a_warning(service):
    service.voices.insert(0, {"voice_id": "george", "name": "George", "category": "premade"})
    done = run_cli("login", "elevenlabs", stdin=KEY)
    assert load_settings().elevenlabs.voice_id == VOICE_ID
    assert "This is a default voice" not in done.stdout

    done = run_cli("login", "elevenlabs", "--voice", "George", stdin=KEY)
    assert load_settings().elevenlabs.voice_id == "george"
    assert "This is a default voice" in done.stdout
