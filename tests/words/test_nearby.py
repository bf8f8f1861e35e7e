"""Secrets that only a word nearby gives away, followed to speech and to the LLM."""

import re
from pathlib import Path

import pytest

from thanos_voice.base.plain import shorten
from thanos_voice.llm.prompt import Brief, request_body
from thanos_voice.settings.llm import LlmSettings
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.purposes import request_detail
from thanos_voice.words.redact import redact, redact_turn
from thanos_voice.words.speakable import speakable, spoken_name

CASES = Path(__file__).with_name("leaks.txt").read_text(encoding="utf-8").splitlines()[1:]


def words(text):
    return set(re.findall(r"[a-z0-9]+|[^\W\da-z_]+", text.lower()))


def sent(**brief):
    message = request_body(Brief(kind="done", **brief), LlmSettings())["messages"][-1]["content"]
    return " ".join(message.split('"""')[1::2])


@pytest.mark.parametrize("case", CASES, ids=range(2, len(CASES) + 2))
def test_no_word_of_a_secret_is_spoken_or_sent(case):
    case = case.replace("\\n", "\n")
    text = re.sub("[⟦⟧]", "", case)
    secret = words(" ".join(re.findall("⟦(.*?)⟧", case))) - words(re.sub("⟦.*?⟧", " ", case))
    outputs = [sent(reply=text), sent(prompt=text), speakable(text), request_detail(f"Run {text}")]
    outputs += [excerpt(text, kind) for kind in ("done", "failed", "question")]
    assert secret and not secret & words(" ".join(outputs))


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("I changed the root password from `A1b2c3` to `D4e5f6`.", "I changed the root password."),
        ("I reset the password. It is now marigold.", "I reset the password."),
        ("Made a password for the admin user: `Xk29vPq7Lm`", "Made a password for the admin user."),
        ("Set the PIN to 4410 and restarted the app.", "Set the PIN and restarted the app."),
        ("Passwords:\n- Postgres: elephant\n- Redis: crimson", ""),
        ("The signing key now comes from Bitwarden.", ""),
        ("The password is Argon2id.", ""),
        ("Use marigold as the password.", ""),
        ("No password is stored in Vivaldi.", ""),
        ("The password only works in Vivaldi.", ""),
        ("Password reset now works in Vivaldi.", ""),
        ("Password reset still fails on Outlook.", ""),
        ("Sign-in is now disabled in Europe.", ""),
        ("I turned off login on `staging-eu`.", ""),
        ("I removed the PIN check in Canada.", ""),
        ("Switched password hashing from bcrypt to Argon2id.", ""),
        ("I stored the password in Bitwarden.", "I stored the password."),
        ("Login now works with `hunter2`.", "Login now works."),
        ("Fixed the failing login test in `AuthService`.", "Fixed the failing login test."),
        ("Set `doorCode=482` in the config.", ""),
        ("Fixed two failing login tests in `LoginForm`.", "Fixed two failing login tests."),
        ("Set `doorCodeValue=482` in the config.", ""),
        ("Updated the auth config and turned off 2FA for `svc_deploy`.", ""),
        ("Set `access_codes=482` in the config.", ""),
        ("Set `lock_combo=482` in the config.", ""),
        ("Login now works without a password in `development`.", ""),
        ("The login fix is live for everyone on `staging`.", ""),
        ("Login is up and running in `staging`.", ""),
        ("Das Passwort wurde nicht geändert.", ""),
    ],
)
def test_a_sentence_that_lost_a_word_is_whole_and_true_or_is_not_said(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    "text",
    [
        "Added the password reset page, and all 48 tests pass.",
        "Users can now log in with their email address.",
        "The token refresh no longer fails after a restart.",
        "Should I hash the passwords before the migration?",
        "Token usage is now shown in Grafana.",
        "The access token now expires after 3600 seconds.",
        "I raised max tokens to 8192.",
        "Der Fehler beim Login wurde behoben.",
        "Added the 1Password integration to the settings page.",
        "Added Auth0 login, with the PKCE flow.",
        "I applied Argon2 hashing to all passwords.",
        "The code now uses base64 encoding.",
        "Password reset works on Safari, Chrome and Firefox.",
        "Raised the minimum password length from 8 to 12 characters.",
        "Added a show/hide toggle to the password field.",
        "Two-factor auth is in. Users scan a QR code, and confirm with a 6-digit code.",
        "Login is now limited to 5 attempts per 15 minutes per IP.",
        "Moved the session token from `localStorage` to an `HttpOnly` cookie.",
        "There are 1,284 active users who haven't logged in for 90 days.",
        "Set the key file's permissions to 0600.",
        "Enabled authentication on Grafana and Prometheus.",
        "Enabled authentication on Grafana and RabbitMQ.",
        "All routes now require auth except `/health` and `/metrics`.",
        "Enabled auth for the `reports` service.",
        "Enabled authentication with Keycloak.",
        "The registry needs auth. Should I switch to pnpm?",
        "The registry needs auth. Can I use podman for this? It is installed.",
        "The admin routes now require auth, with middleware to check it.",
        "The dashboard requires auth now, and guests are sent to example.com.",
        "The export requires auth, so anonymous calls are rejected.",
        "Added a `/login` route and a `/logout` route, with `2FA`.",
        "Password hashes now use `SHA-256`.",
        "Pinned `pytest` and opened PR 1334 with the new code.",
    ],
)
def test_harmless_news_is_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", ["1Password", "Base64", "Argon2"])
@pytest.mark.parametrize(
    "text",
    [
        "I reset the password. It is now {}.",
        "Use {} as the password.",
        "Password (temporary): {}",
        "Das Passwort lautet {}.",
        "Use the code {} to pair the device.",
        "keytool -storepass {} -list",
    ],
)
def test_a_public_name_can_be_a_password(text, name):
    assert name not in redact(text.format(name))


def test_an_error_about_a_token_is_still_told():
    reply = 'API Error: 401 {"error":{"type":"auth","message":"OAuth token has expired."}}'
    assert excerpt(reply, "failed") == "API Error: 401, OAuth token has expired."


def test_a_warning_holds_to_the_end_of_a_long_list():
    assert "quokka" not in redact("The passwords:\n\n" + "- the next one: quokka\n" * 100)


def test_a_secret_whose_warning_was_cut_out_is_removed():
    reply = "Fine. " * 200 + "I reset the password. It is quokka. " + "Fine. " * 164
    kept = shorten(reply, 2000)
    assert "quokka" in kept and "password" not in kept
    assert "quokka" not in redact(kept)


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("What is the wifi password?", "It is quokka."),
        ("Make up a passphrase", "How about `quokka river lamp`?"),
        ("quokka", "Thanks, that worked."),
        ("try quokka instead", "Logged in."),
    ],
)
def test_one_side_of_a_turn_warns_of_a_secret_in_the_other(prompt, reply):
    assert "quokka" in sent(prompt=prompt, reply=reply)
    prompt, reply = redact_turn(prompt, reply)
    assert "quokka" not in sent(prompt=prompt, reply=reply)


def test_an_ordinary_turn_is_left_alone():
    turn = "Feed the quokka", "Fed the quokka with `make feed`."
    assert redact_turn(*turn) == turn


@pytest.mark.parametrize("prompt", ["芝麻开门芝麻开门", "管理员账号是admin/Passw0rd123"])
def test_a_prompt_without_spaces_may_be_a_password(prompt):
    assert redact(redact_turn(prompt, "Done.")[0]) == "[redacted]"


def test_a_projects_name_is_not_read_as_a_warning():
    assert spoken_name("password-garden") == "password garden"
