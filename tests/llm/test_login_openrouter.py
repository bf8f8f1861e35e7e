import pytest

from support.daemon import Daemon
from support.home import run_cli, write_settings
from support.openrouter import KEY
from support.payloads import stop
from support.terminal import in_terminal
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.llm.key_check import check_key
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.load import load_settings


@pytest.fixture(autouse=True)
def settings(home, openrouter):
    openrouter.key = KEY
    write_settings(f'# Mine\n[llm]\nbase_url = "{openrouter.base_url}"\n')


def test_login_switches_on_and_logout_undoes_it(openrouter):
    before = paths.config_file().read_text()
    result = run_cli("login", "openrouter", stdin=f"\ufeff {KEY}\r\n")
    assert result.returncode == 0, result.stderr
    assert "will be sent to 127.0.0.1" in result.stdout
    assert KEY not in result.stdout + result.stderr + paths.config_file().read_text()
    assert [r.path for r in openrouter.requests] == ["/api/v1/key", "/api/v1/models"]
    assert (load_keys().openrouter, load_settings().llm.enabled) == (KEY, True)

    assert run_cli("logout", "openrouter").returncode == 0
    assert load_keys().openrouter == ""
    assert paths.config_file().read_text() == before


@pytest.mark.parametrize(
    ("mistake", "told"),
    [(b"typo = 1\n", "with llm.enabled off"), (b"# caf\xe9\n", "the settings are unchanged")],
)
def test_a_logout_takes_the_key_away_despite_a_mistake(openrouter, mistake, told):
    assert run_cli("login", "openrouter", stdin=KEY).returncode == 0
    good = paths.config_file().read_text() + "[readiness]\nfallback = 90\n"
    with Daemon(good) as daemon:
        paths.config_file().write_bytes(good.encode() + mistake)
        result = run_cli("logout", "openrouter")
        assert result.returncode == 1 and "The key is removed" in result.stderr
        assert told in result.stderr
        openrouter.requests.clear()
        daemon.send(stop())
        daemon.settled(1)
    assert not any(
        KEY in request.headers.get("Authorization", "") for request in openrouter.requests
    )


@pytest.mark.parametrize("service", ["openrouter", "elevenlabs"])
@pytest.mark.parametrize("env", [{"ALL_PROXY": "socks://127.0.0.1:9"}, {"SSL_CERT_FILE": "/none"}])
def test_an_unusable_proxy_or_certificate_file_is_named(service, env):
    address = 'base_url = "https://service.invalid"'
    write_settings(f"[llm]\n{address}\n[elevenlabs]\n{address}\n")
    result = run_cli("login", service, stdin="k" * 32, env=env)
    assert result.returncode == 1 and "Check HTTPS_PROXY" in result.stderr


def test_a_typed_key_is_not_echoed():
    with in_terminal("login", "openrouter") as terminal:
        terminal.shows(b"(hidden):")
        terminal.type(f"{KEY}\n".encode())
        terminal.shows(b"Key stored")
    assert KEY.encode() not in terminal.seen
    assert load_keys().openrouter == KEY


@pytest.mark.parametrize(
    ("typed", "problem"),
    [("wrong", "refused the key"), ("", "No key"), ("two words", "does not look like a key")],
)
def test_a_bad_key_changes_nothing(typed, problem):
    result = run_cli("login", "openrouter", stdin=typed)
    assert result.returncode == 1
    assert problem in result.stderr
    assert (load_keys().openrouter, load_settings().llm.enabled) == ("", False)


def test_a_spent_key_is_stored_with_a_warning(openrouter):
    openrouter.limit_remaining = 0
    assert "spending limit" in run_cli("login", "openrouter", stdin=KEY).stdout
    assert load_keys().openrouter == KEY


def test_other_servers_are_asked_for_their_models(openrouter):
    openrouter.has_key_route = False
    assert check_key(openrouter.base_url, KEY) is None
    assert [r.path for r in openrouter.requests] == ["/api/v1/key", "/api/v1/models"]


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        ("html", "not an LLM server"),
        ("redirect", "not an LLM server"),
        ("model_down", "cannot check"),
        ("rate_limit", "cannot check"),
        ("dropped", "does not answer"),
        ("endless", "does not answer"),
        ("hang", "does not answer"),
    ],
)
def test_a_failed_check_names_its_cause(openrouter, failure, problem):
    openrouter.failure = failure
    with pytest.raises(UserError, match=problem):
        check_key(openrouter.base_url, KEY, seconds=0.5 if failure == "hang" else 60)


def test_login_tells_a_user_with_no_ring_that_the_llm_would_write_nothing():
    assert "set readiness.fallback 80" in run_cli("login", "openrouter", stdin=KEY).stdout
    run_cli("config", "set", "readiness.fallback", 80)
    assert "readiness" not in run_cli("login", "openrouter", stdin=KEY).stdout
