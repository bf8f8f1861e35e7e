"""macOS's `say`, played by a script that takes its documented arguments."""

import os
from pathlib import Path

import pytest

from support.elevenlabs import tone
from thanos_voice.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.system import Say
from thanos_voice.voices.voice import Voice

SAY = """#!/bin/sh
if [ "$2" = "?" ]; then cat <<'END'
Albert              en_US    # Hello! My name is Albert.
Anna                de_DE    # Hallo! Ich heiße Anna.
Bad News            en_US    # Hello! My name is Bad News.
Daniel              en_GB    # Hello! My name is Daniel.
Eddy (Portuguese (Brazil)) pt_BR    # Olá, meu nome é Eddy.
Joana               pt_PT    # Olá! Chamo-me Joana.
END
else printf '%s\\n' "$2" "$6" "$(cat)" > ~/call; cp ~/take.wav "$6"; fi
"""


@pytest.fixture(autouse=True)
def say(home, monkeypatch):
    (home / "say").write_text(SAY)
    (home / "say").chmod(0o700)
    (home / "take.wav").write_bytes(wav_bytes([Clip(tone(0.2, 22_050), 22_050)]))
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("language", "chosen", "used"),
    [
        ("en", "", "Daniel"),
        ("en", "bad news", "Bad News"),
        ("de", "Daniel", "Anna"),
        ("pt-BR", "", "Eddy (Portuguese (Brazil))"),
    ],
)
async def test_it_picks_a_voice_of_the_language_and_deletes_its_file(home, language, chosen, used):
    engine = Say(parse_settings(f'[system]\nvoice = "{chosen}"'), Keys())
    assert (await engine.record("-o text", Voice(engines=(), language=language))).rate == 22_050
    name, file, text = (home / "call").read_text().splitlines()
    assert (name, text) == (used, "-o text")
    assert not Path(file).parent.exists()


async def test_a_language_that_is_not_installed_is_not_spoken(home):
    engine, french = Say(parse_settings(""), Keys()), Voice(engines=(), language="fr")
    with pytest.raises(EngineError, match="no voice"):
        await engine.record("Bonjour.", french)
    assert engine.missing(french)
    assert not (home / "call").exists()
