"""macOS's `say`, played by a script that takes its documented arguments."""

import os
from pathlib import Path

import pytest

from support.elevenlabs import tone
from thanos_voice.base.spending import Ledger
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.voices.engines.system import Say
from thanos_voice.voices.faults import EngineError
from thanos_voice.voices.voice import Voice

SAY = """#!/bin/sh
if [ "$2" = "?" ]; then cat <<'END'
Albert              en_US    # Hello! My name is Albert.
Anna                de_DE    # Hallo! Ich heiße Anna.
Bad News            en_US    # Hello! My name is Bad News.
Daniel              en_GB    # Hello! My name is Daniel.
Eddy (Portuguese (Brazil)) pt_BR    # Olá, meu nome é Eddy.
Eddy (German (Germany)) de_DE    # Hallo! Ich heiße Eddy.
Reed (German (Germany)) de_DE    # Hallo! Ich heiße Reed.
Reed (English (US)) en_US    # Hello! My name is Reed.
Fiona (Enhanced)    en_GB_U_SD@sd=gbsct # Hello! My name is Fiona.
Samantha            en_US    # Hello! My name is Samantha.
Alice               it_IT    # Ciao! Mi chiamo Alice.
Emma (Premium)      it_IT    # Ciao! Mi chiamo Emma.
Luca                it_IT    # Ciao! Mi chiamo Luca.
Luca (Enhanced)     it_IT    # Ciao! Mi chiamo Luca.
Flo (Spanish (Spain)) es_ES    # ¡Hola! Me llamo Flo.
Mónica              es_ES    # ¡Hola! Me llamo Mónica.
Joana               pt_PT    # Olá! Chamo-me Joana.
END
else printf '%s\\n' "$2" "$6" "$(cat)" > ~/call; cp ~/spoken.wav "$6"; fi
"""


@pytest.fixture(autouse=True)
def say(home, monkeypatch):
    (home / "say").write_text(SAY)
    (home / "say").chmod(0o700)
    (home / "spoken.wav").write_bytes(wav_bytes([Clip(tone(0.2, 22_050), 22_050)]))
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("language", "chosen", "used"),
    [
        ("en", "", "Daniel"),
        ("en", "bad news", "Bad News"),
        ("en", "Fiona", "Fiona (Enhanced)"),
        ("de", "Daniel", "Anna"),
        ("en-US", "", "Samantha"),
        ("en-US", "reed", "Reed (English (US))"),
        ("es", "", "Mónica"),
        ("it", "", "Emma (Premium)"),
        ("it", "Luca", "Luca"),
        ("pt-BR", "", "Eddy (Portuguese (Brazil))"),
    ],
)
async def test_it_picks_a_voice_of_the_language_and_deletes_its_file(home, language, chosen, used):
    engine = Say("system", parse_settings(f'[system]\nvoice = "{chosen}"'), Keys(), Ledger())
    assert (await engine.record("-o text", Voice(engines=(), language=language))).rate == 22_050
    name, file, text = (home / "call").read_text().splitlines()
    assert (name, text) == (used, "-o text")
    assert not Path(file).parent.exists()


async def test_a_language_that_is_not_installed_is_not_spoken(home):
    engine, french = (
        Say("system", parse_settings(""), Keys(), Ledger()),
        Voice(engines=(), language="fr"),
    )
    with pytest.raises(EngineError, match="no voice"):
        await engine.record("Bonjour.", french)
    assert engine.missing(french)
    assert not (home / "call").exists()
