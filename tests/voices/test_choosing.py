"""Hearing and choosing with `thanos-voice voices`."""

import json
import os
import re
import shutil

import pytest

from support.daemon import Daemon
from support.elevenlabs import tone
from support.home import linux_only, run_cli, write_settings
from support.hub import Hub
from support.kokoro import REPOSITORY, kokoro_folder
from support.piper import piper_folder
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.clip import Clip
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.voices.catalogue import build_engine, list_offers
from thanos_voice.voices.choice import Choice, changes_for, check_language, find_choice, with_choice
from thanos_voice.voices.voice import Voice


@pytest.fixture
def hub(monkeypatch):
    with Hub() as hub:
        hub.folders[f"/{REPOSITORY}/resolve/main/"] = kokoro_folder()
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


def test_one_command_plays_a_voice_and_one_chooses_it(hub, room):
    mine = f'# Mine.\n[piper]\nfolder = "{piper_folder()}"\n'
    write_settings(mine)
    assert "Needs a download of about 93 MB." in run_cli("voices").stdout
    assert hub.requests == []

    heard = run_cli("voices", "BM_Lewis", timeout=280)
    assert heard.stderr.startswith("Downloading Kokoro's voice bm_lewis, once: 93 MB")
    assert heard.returncode == 0 and room.began
    assert paths.config_file().read_text() == mine
    offers = json.loads(run_cli("voices", "--all", "--json").stdout)
    sizes = {offer["name"]: offer["download_bytes"] for offer in offers}
    assert (sizes["bm_lewis"], sizes["am_onyx"]) == (0, 522_240)

    chosen = run_cli("voices", "--use", "am_michael")
    assert "am_michael, once: 0.5 MB" in chosen.stderr
    assert "Kokoro now speaks first, as am_michael." in chosen.stdout
    assert load_settings().voice.engines == ("kokoro", "piper", "system")
    assert load_settings().kokoro.voice == "am_michael"
    assert paths.config_file().read_text().startswith(mine)


@pytest.mark.slow
def test_a_voice_can_be_heard_while_the_pack_is_missing(room):
    write_settings('voice.pack = "gone"')
    assert run_cli("voices", "system").returncode == 0 and room.began


def test_a_failed_download_changes_nothing():
    refused = run_cli("voices", "--use", "kokoro")
    assert refused.returncode == 1 and "Hugging Face cannot be reached" in refused.stderr
    assert not paths.config_file().exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "damaged"),
    [
        ("kokoro", "onnx/model_quantized.onnx"),
        ("kokoro", "voices/am_onyx.bin"),
        ("piper", "en_US-john-medium.onnx"),
    ],
)
def test_a_damaged_model_is_refused_and_changes_nothing(home, engine, damaged):
    whole = kokoro_folder() if engine == "kokoro" else piper_folder()
    shutil.copytree(whole, home / "models", copy_function=os.symlink)
    (home / "models" / damaged).unlink()
    (home / "models" / damaged).write_bytes((whole / damaged).read_bytes()[:5000])
    write_settings(mine := f'voice.engines = ["system"]\n{engine}.folder = "{home}/models"\n')
    refused = run_cli("voices", "--use", engine, timeout=280)
    assert refused.returncode == 1 and f"cannot load {home}/models/{damaged}" in refused.stderr
    assert paths.config_file().read_text() == mine


@pytest.mark.slow
def test_config_states_the_size_of_each_download_that_it_brings_about():
    def stated(*words):
        result = run_cli("config", *words)
        assert result.returncode == 0
        return re.findall(r"download (.*), once: about (\d+) MB", result.stdout)

    assert stated("set", "kokoro.voice", "bm_lewis") == []  # Kokoro is not in use yet.
    assert stated("set", "voice.engines", "kokoro", "piper") == [("Kokoro's voice bm_lewis", "93")]
    assert stated("set", "voice.volume", "0.5") == []
    assert stated("unset", "kokoro.voice") == [("Kokoro's voice am_onyx", "93")]
    assert stated("set", "projects.voices.shop", "piper:en_GB-cori-high") == [
        ("Piper's voice en_GB-cori-high", "114")
    ]


def test_a_running_daemon_takes_the_choice_up():
    with Daemon() as daemon:
        assert run_cli("voices", "--use", "Plain").returncode == 0
        assert daemon.status()["voice"]["pack"] == "plain"


def test_a_sound_packs_folder_is_heard_and_chosen(home, room, monkeypatch):
    (home / "gongs").mkdir()
    (home / "gongs/gong.wav").write_bytes(wav_bytes([Clip(tone(0.3, 8000), 8000)]))
    sounds = {"task.complete": {"sounds": [{"file": "gong.wav", "label": "A gong"}]}}
    about = {"cesp_version": "1.0", "name": "gongs", "display_name": "Gongs", "version": "1.0.0"}
    (home / "gongs/openpeon.json").write_text(json.dumps(about | {"categories": sounds}))
    monkeypatch.chdir(home)
    assert "A gong" in run_cli("voices", "--use", "--play", "./gongs").stdout and room.began
    assert load_settings().voice.pack == str(home / "gongs")


@pytest.mark.slow
def test_a_wrong_name_gets_the_nearest():
    assert "Did you mean am_onyx?" in run_cli("voices", "onyx").stderr
    assert "needs the NAME" in run_cli("voices", "--use").stderr


@pytest.mark.parametrize(
    ("settings", "name", "key", "value"),
    [
        ("", "en_gb-cori-high", "piper.voice", "en_GB-cori-high"),
        ("", "Piper: en_gb-cori-high", "piper.voice", "en_GB-cori-high"),
        ('piper.voices.EN = "en_US-joe-medium"', "en_US-amy-low", "piper.voices.EN", None),
        ('voice.language = "de"', "de_DE-karlsson-low", "piper.voices.de", None),
        ('voice.language = "nb"', "no_NO-talesyntese-medium", "piper.voices.nb", None),
        ("", "kokoro:bf_emma", "kokoro.voice", "bf_emma"),
    ],
)
def test_a_chosen_voice_is_the_one_that_speaks(settings, name, key, value):
    before = parse_settings(settings)
    choice = find_choice(name, before)
    check_language(choice, before)
    assert changes_for(choice, before)[key] == (value or name)
    engine = build_engine(choice.engine, with_choice(choice, before, Keys()))
    assert engine.voice_name(Voice(engines=(), language=before.voice.language)) == (value or name)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("de_DE-karlsson-low", 'no voice for the language "en"'),
        ("kokoro:nobody", "no English voice"),
        ("elevenlabs", "login elevenlabs"),
        ("gtts:loud", "cannot be chosen by name"),
    ],
)
def test_a_choice_that_could_not_speak_is_refused(name, words):
    settings = parse_settings("")
    choice = find_choice(name, settings)
    with pytest.raises(UserError, match=words):
        with_choice(choice, settings, Keys())
        check_language(choice, settings)


def test_a_language_with_no_voice_takes_any_but_an_english_one():
    settings = parse_settings('voice.language = "nn"')
    with pytest.raises(UserError, match='speaks English, and your language is "nn"'):
        changes_for(Choice("piper", "en_US-john-medium"), settings)
    for name in ("my-own-model", "no_NO-talesyntese-medium"):
        check_language(Choice("piper", name), settings)
        assert changes_for(Choice("piper", name), settings)["piper.voices.nn"] == name


@pytest.mark.slow
@linux_only
def test_a_sample_is_in_the_voice_that_was_named_or_is_refused(room):
    refused = run_cli("voices", "system:de")
    assert refused.returncode == 1 and "which de does not speak" in refused.stderr
    assert run_cli("voices", "system:en-gb+m3").returncode == 0 and room.began


def test_piper_comes_right_behind_kokoro():
    changes = changes_for(Choice("kokoro"), parse_settings('voice.engines = ["system", "piper"]'))
    assert changes == {"voice.engines": ("kokoro", "piper", "system")}


def test_only_the_voices_of_the_language_are_listed():
    offers = list_offers(parse_settings('voice.language = "de"'))
    assert {offer.name[:3] for offer in offers} == {"de_"}
    assert [offer.name for offer in offers if offer.in_settings] == ["de_DE-thorsten-medium"]


@pytest.mark.parametrize(
    ("engine", "name", "language", "used"),
    [
        ("piper", "en_US-ryan-high", "en", "en_US-ryan-high"),
        ("piper", "en_US-ryan-high", "de", "de_DE-thorsten-medium"),
        ("kokoro", "am_adam", "en", "am_adam"),
        ("system", "en-gb", "en", "en-gb"),
    ],
)
def test_a_projects_voice_replaces_the_setting_in_its_language(engine, name, language, used):
    voice = Voice(engines=(), language=language, chosen=(engine, name))
    assert build_engine(engine, parse_settings("")).voice_name(voice).endswith(used)
