"""Kokoro, with its real model. Each second of sound costs about one of work, so texts are short."""

import json
import math
import shutil
import statistics
import time

import pytest
import trio

from support.kokoro import kokoro_folder
from support.piper import piper_folder
from support.pitch import pitches
from support.room import RATE, recognise
from support.synthesizer import cached_files, phrases, running, streamed, until, warm, workers
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import StateFile
from thanos_voice.daemon.usable_settings import check_usable
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.splice import Splicer
from thanos_voice.voices.catalogue import build_engine, list_voices
from thanos_voice.voices.engines.kokoro import files, pace, worker
from thanos_voice.voices.engines.kokoro.pace import Measures, Pace
from thanos_voice.voices.voice import Voice, VoiceError

BOTH = Voice(engines=("kokoro", "piper"))


@pytest.fixture
def settings():
    return f'[kokoro]\nfolder = "{kokoro_folder()}"\n[piper]\nfolder = "{piper_folder()}"\n'


def measured(cost, age=0):
    measures = Measures("quantized", time.time() - age, (cost,) * pace.MEASURES)
    StateFile("kokoro", Measures).save(measures)


def note(settings=""):
    entries = list_voices(parse_settings(settings), Keys())
    return next(entry.note for entry in entries if entry.engine == "kokoro")


async def test_on_a_slow_machine_templates_are_its_own_and_fresh_lines_are_pipers(
    settings, monkeypatch
):
    monkeypatch.setattr(pace, "MAX_COST", 0)  # No machine is so fast.
    wanted = phrases(["The universe is balanced."], *BOTH.engines)
    async with running(settings) as synthesizer:
        [clip] = await warm(synthesizer, wanted)
        await until((paths.state_dir() / "kokoro.json").exists)
    pcm = Splicer(RATE).add(clip)
    hertz = sorted(pitches(pcm))
    assert 75 < hertz[len(hertz) // 2] < 97
    assert {"universe", "is"} <= set(recognise(pcm))
    assert "so fresh lines go to the next engine" in note(settings)

    async with running(settings) as synthesizer:
        assert await warm(synthesizer, wanted) == [clip]
        synthesizer.expect_fresh(BOTH)
        assert await streamed(synthesizer, "Rest now.", BOTH)
        assert workers("piper.worker") and not workers("kokoro.worker")
        assert synthesizer.as_for_templates(BOTH).engines == ("kokoro",)
    assert len(cached_files()) == 1


async def test_on_a_fast_machine_a_fresh_line_comes_phrase_by_phrase(settings, monkeypatch):
    monkeypatch.setattr(pace, "MAX_COST", math.inf)
    monkeypatch.setattr("thanos_voice.voices.synthesizer.FIRST_SOUND_SECONDS", 200)
    measured(0.2)
    assert "0.20 s here, which is quick enough" in note(settings)
    british = Voice(engines=BOTH.engines, chosen=("kokoro", "bm_lewis"))
    async with running(settings) as synthesizer:
        first, second = await streamed(synthesizer, "All done, rest now.", british)
        assert not workers("piper.worker")
    assert first.rate == second.rate == worker.RATE
    assert 0.3 < first.seconds < 2 and 0.3 < second.seconds < 2
    assert cached_files() == []


async def test_an_old_measure_is_taken_again_before_a_fresh_line(settings):
    measured(1e6, age=2 * pace.STALE_SECONDS)
    async with running(settings) as synthesizer:
        synthesizer.expect_fresh(BOTH)
        await until(lambda: Pace().cost("quantized") < 1e5)


@pytest.mark.slow
@pytest.mark.parametrize("damaged", ["model_quantized.onnx", "tokenizer.json"])
async def test_a_damaged_file_is_named(home, damaged):
    for file in files.needed(Settings().kokoro, "am_onyx"):
        (home / file.rpartition("/")[2]).symlink_to(kokoro_folder() / file)
    (home / damaged).unlink()
    (home / damaged).write_text("{}")
    async with running('[kokoro]\nfolder = "~"') as synthesizer:
        with pytest.raises(VoiceError, match=f"Kokoro cannot load {home}/{damaged}"):
            await streamed(synthesizer, "Done.", Voice(engines=("kokoro",)))


@pytest.mark.slow
def test_the_listed_voices_and_sizes_are_the_real_ones():
    folder = kokoro_folder()
    assert sorted(path.stem for path in folder.glob("voices/[ab]*.bin")) == files.VOICES
    for file, size in files.needed(Settings().kokoro, "am_onyx").items():
        assert (folder / file).stat().st_size == size


def test_many_phonemes_are_cut_between_words_and_none_is_lost():
    phonemes = " ".join(["sˈɛvən"] * 200)
    runs = worker.runs(phonemes)
    assert " ".join(runs) == phonemes and max(map(len, runs)) < worker.VOICE_ROWS


def test_the_pace_follows_the_latest_recordings():
    measures = Pace()
    assert not measures.keeps_up("full")
    measures.add("full", 9, 0.5)  # Too short to tell.
    measures.add("full", 1, 2)
    assert measures.cost("full") == 0.5 and measures.keeps_up("full")
    assert not measures.keeps_up("quantized")
    measures.add("full", 8, 2)
    assert not measures.keeps_up("full")
    for _ in range(pace.MEASURES):
        measures.add("full", 1, 4)
    assert measures.cost("full") == 0.25


async def test_a_recording_that_was_given_up_on_is_measured_too(settings):
    engine = build_engine("kokoro", parse_settings(settings))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(engine.run)
        with trio.move_on_after(0.01) as patience:
            await engine.record("The universe is balanced.", BOTH)
        assert patience.cancelled_caught
        await until(engine.note)
        nursery.cancel_scope.cancel()


def test_a_damaged_measure_counts_as_none():
    paths.state_dir().mkdir(parents=True)
    damaged = {"version": 1, "model": "quantized", "costs": [-1]}
    (paths.state_dir() / "kokoro.json").write_text(json.dumps(damaged))
    assert note() == "Not in voice.engines. Needs a download of about 93 MB."


def test_it_speaks_only_english():
    assert 'no voice for the language "de"' in note('[voice]\nlanguage = "de"')


def test_each_model_and_voice_has_its_own_recordings():
    tables = ("", 'voice = " AM_Onyx.bin"', 'voice = "bm_lewis"', 'model = "full"')
    engines = [build_engine("kokoro", parse_settings(f"[kokoro]\n{table}")) for table in tables]
    keys = [engine.keys("Done.", BOTH)[0] for engine in engines]
    assert keys[0] == keys[1] and len(set(keys)) == 3


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('voice = "onyx"', "Did you mean am_onyx?"),
        ('voice = "../../x"', "no English voice"),
        ('folder = "~/nowhere"', "no folder"),
        ('folder = "~"\nvoice = "mine"', "or mine.bin in"),
    ],
)
def test_a_setting_that_names_nothing_is_refused(table, words):
    with pytest.raises(UserError) as caught:
        check_usable(parse_settings(f"[kokoro]\n{table}"), Settings())
    assert words in str(caught.value)


async def test_a_replaced_voice_is_recorded_again_after_a_reload(home):
    real, voice = kokoro_folder(), home / "titan.bin"
    for name in ("onnx", "tokenizer.json"):
        (home / name).symlink_to(real / name)
    settings = f'[kokoro]\nfolder = "{home}"\nvoice = "titan"\n'
    wanted, medians = phrases(["Rest now."], "kokoro"), []
    async with running(settings) as synthesizer:
        for name in ("am_onyx", "af_bella"):
            shutil.copy(real / "voices" / f"{name}.bin", voice)
            synthesizer.reconfigure(parse_settings(settings), Keys())
            [clip] = await warm(synthesizer, wanted)
            synthesizer.engine_named("kokoro").expect(wanted[0].voice, load=False)
            medians.append(statistics.median(pitches(Splicer(RATE).add(clip))))
    assert medians[0] < 110 < medians[1]
