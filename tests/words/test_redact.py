import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.purposes import request_detail
from thanos_voice.words.redact import HEAD_CHARACTERS, TAIL_CHARACTERS, redact
from thanos_voice.words.speakable import speakable

# Each holds "quokka" in its secret, and too little randomness to be caught by that alone.
SECRETS = [
    "sk-" + "quokkaquokka",
    "sk-ant-" + "api03-quokka",
    "ghp_" + "quokkaquokka",
    "github_pat_" + "quokkaquokka",
    "xoxb-" + "1234-quokka",
    "sk_live_" + "quokkaquokka",
    "AKIA" + "QUOKKAQUOKKAAAAA",
    "QUOKKA/quokka" + "EXAMPLE/SAMPLE/DUMMY/VALUES",
    '{"auth": "quokka"}',
    "AIza" + "Quokkaquokka",
    "eyJ" + "hbGciOiJI.quokka.quokka",
    "https://hooks.slack.com/services/T0/B0/quokka",
    "postgres://admin:quokka@db.internal/app",
    "redis://:p@ss/quokka@cache:6379",
    "https://example.org/file?sig=quokka&x=1",
    "DB_PASSWORD=quokka",
    "export STRIPE_SECRET_KEY='my quokka phrase'",
    'apiKey = "quokka"',
    '{"client_secret": "quokka"}',
    '{"password":"one \\" quokka"}',
    "PGPASSWORD=quokka psql",
    "DB_PASS=quokka",
    "Server=db;Pwd=quokka;",
    "password: quokka",
    "api_key: quokka",
    "Password:\n  quokka",
    "--password quokka",
    "--api-key=quokka",
    "mysql -u root -pquokka",
    "curl -u admin:quokka localhost",
    "sshpass -p quokka ssh box",
    "CREATE USER a IDENTIFIED BY 'quokka'",
    "Authorization: Bearer quokka",
    "X-Api-Key: quokka",
    "Cookie: theme=dark; session=quokka",
    "the password is quokka",
    "The password for the staging database is now quokka.",
    "I set the admin password to quokka",
    "The password has been changed to quokka",
    'the passphrase is "correct quokka staple"',
    "the passphrase is `correct quokka staple`",
    "log in with password quokka42",
    "your token is quokka-77",
    "The secret is quokka.",
    "token: quokka",
    "API_KEYS=quokka",
    "the password is: correct quokka staple",
    "password = correct horse quokka",
    "admin:quokka@db.example.com",
    "Das Passwort ist quokka",
    "密码是quokka",
    "-----BEGIN OPENSSH PRIVATE KEY-----\nquokka\n-----END OPENSSH PRIVATE KEY-----",
    "-----BEGIN RSA PRIVATE KEY-----\nquokka",
    "quokka==\n-----END PRIVATE KEY-----",
]
DISGUISED = [
    "**Password:** quokka",
    "**Password**: `quokka`",
    "the **password** is *quokka*",
    "| password | quokka |",
    "ghp\\_" + "quokkaquokka",
    "sk-" + "aaaaaaaaaa**quokka**",
    "sk-" + "aaaaaaaaaa<b>quokka</b>",
    "sk-\u200b" + "quokka\u00adquokka",
    "pass\x1b[1mword=quokka",
    "ｐａｓｓｗｏｒｄ=quokka",
]


@pytest.mark.parametrize("secret", SECRETS + DISGUISED)
def test_a_secret_reaches_nothing(secret):
    text = f"Set up the service. {secret}"
    assert redact(text).startswith("Set up the service.")
    for clean in (redact, speakable, excerpt):
        assert "quokka" not in clean(text).lower()
    assert request_detail(f"Run it with {secret}") == ""


@pytest.mark.parametrize("text", ["The p&#97;ssword is quokka", "The [pass](b)word is quokka"])
def test_a_secret_that_only_rendering_reveals_is_not_spoken(text):
    assert speakable(text) == "The password is left out"


@pytest.mark.parametrize("secret", ["the password is quokkaquokka", "ghp_" + "quokka" * 5])
def test_a_secret_across_either_cut_is_removed(secret):
    for shift in range(len(secret) + 1):
        head = " " * (HEAD_CHARACTERS - shift) + secret + " " * 20_000
        tail = " " * 20_000 + secret + " " * (TAIL_CHARACTERS - shift)
        for text in (head, tail):
            assert not set("qk") & set(redact(text))


@pytest.mark.parametrize(
    "alphabet",
    [
        string.ascii_letters + string.digits,
        string.ascii_letters + string.digits + "+/",
        string.ascii_lowercase + string.digits,
        "0123456789abcdef",
    ],
)
def test_nearly_all_random_keys_of_unknown_make_are_removed(alphabet):
    chance = random.Random(1)
    keys = ["".join(chance.choices(alphabet, k=32)) for _ in range(300)]
    assert sum(key in redact(f"Use {key} here") for key in keys) <= 2


@pytest.mark.parametrize(
    "text",
    [
        "The password is now hashed with bcrypt.",
        "Fixed the password reset flow and token refresh.",
        "The API key is missing, and the token was expired.",
        "Renamed TestInstallHook_DoesNotOverwriteExistingBackup in src/shared/providers/cursor.ts",
        "Added `SECRET_KEY` to settings.py.",
        "Set max_tokens=100.",
        "The API key is `OPENAI_API_KEY` in your shell, and the token has expired.",
        "All tests pass: 12 of 12.",
        "The key is to retry. Key changes: two.",
        "See http://localhost:8080/users/@me for the task-runner.",
        "Added basic authentication and Bearer tokens.",
    ],
)
def test_talk_about_secrets_is_kept(text):
    assert redact(text) == text


@given(st.text(), st.sampled_from(SECRETS), st.text())
def test_surrounding_text_hides_no_secret(before, secret, after):
    assert "quokka" not in redact(f"{before} . \n{secret}\n {after}").lower()
