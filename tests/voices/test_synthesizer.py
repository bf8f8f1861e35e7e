"""The memory, the cache and the languages, with the real system voice."""

import os
import re
import shutil
import wave

import pytest
import trio

from support.home import linux_only, require
from support.synthesizer import cached_files, phrases, running, samples, streamed, until, warm
from thanos_voice.base import paths
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.clip import Clip
from thanos_voice.voices.cache import disk
from thanos_voice.voices.catalogue import list_voices
from thanos_voice.voices.engines.system import ESPEAK_LANGUAGES
from thanos_voice.voices.voice import Phrase, Voice, VoiceError

SYSTEM = Voice(engines=("system",))
SETTINGS = '[voice]\nengines = ["system"]\n'
WANTED = phrases(["Rest now.", "The work is done.", "billing"], "system")

pytestmark = linux_only  # They watch espeak-ng, which is never used on macOS.


@pytest.fixture(autouse=True)
def calls(home, monkeypatch):
    """The real espeak-ng, behind a script that notes each call."""
    require("espeak-ng")
    script, log = home / "bin/espeak-ng", home / "calls"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {shutil.which("espeak-ng")} "$@"\n')
    script.chmod(0o700)
    log.touch()
    monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


async def test_clips_are_audible_at_once_end_promptly_and_are_cached_as_wav(calls):
    async with running(SETTINGS) as synthesizer:
        clips = await warm(synthesizer, WANTED)
    for clip in clips:
        assert max(map(abs, samples(clip)[: clip.rate // 200])) > 300
        assert max(map(abs, samples(clip)[-clip.rate // 15 :])) > 300
    for path in cached_files():
        assert re.fullmatch(r"[0-9a-f]{64}\.wav", path.name)
        with wave.open(str(path)) as file:
            assert file.readframes(10**6) in [clip.pcm for clip in clips]

    async with running(SETTINGS) as synthesizer:
        assert await synthesizer.clip(WANTED[0]) == clips[0]
        assert await warm(synthesizer, WANTED) == clips
    assert len(calls()) == len(WANTED)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
        lambda data: data[:24] + b"\xff\xff\xff\xff" + data[28:],
        lambda data: data + b"more",
    ],
)
async def test_a_damaged_file_is_made_again(damage):
    async with running(SETTINGS) as synthesizer:
        clips = await warm(synthesizer, WANTED[:1])
    [path] = cached_files()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    async with running(SETTINGS) as synthesizer:
        assert await warm(synthesizer, WANTED[:1]) == clips
    assert path.read_bytes() == whole


async def test_a_deleted_cache_is_written_again_from_memory(calls, mock_clock):
    async with running(SETTINGS) as synthesizer:
        await warm(synthesizer, WANTED)
        shutil.rmtree(paths.cache_dir())
        assert synthesizer.ready(WANTED[0])
        mock_clock.jump(10)
        await until(lambda: len(cached_files()) == len(WANTED))
    assert len(calls()) == len(WANTED)


async def test_a_disk_that_refuses_is_a_notice_until_it_relents(mock_clock):
    # Permissions would not stop root.
    paths.cache_dir().parent.mkdir()
    paths.cache_dir().write_text("in the way")
    async with running(SETTINGS) as synthesizer:
        assert all(await warm(synthesizer, WANTED))
        assert [notice.part for notice in synthesizer.notices()] == ["storage"]
        paths.cache_dir().unlink()
        mock_clock.jump(10)
        await until(lambda: len(cached_files()) == len(WANTED) and not synthesizer.notices())


async def test_the_limit_evicts_the_oldest_unused_clips_and_nothing_else():
    for age in range(1, 6):
        disk.store({str(age) * 64: Clip(bytes(195_000), 8000)}, (), 10**9)
        os.utime(paths.cache_dir() / f"{str(age) * 64}.wav", (0, 1000 - age))
    (paths.cache_dir() / "notes.txt").write_text("someone else's")
    async with running(SETTINGS + "cache_megabytes = 1") as synthesizer:
        await warm(synthesizer, WANTED)
        kept = {path.stem for path in cached_files()}
        assert {str(age) * 64 for age in range(1, 6)} - kept == {"5" * 64}

        long = phrases([f"{n} " + "and so it goes on " * 10 for n in range(3)], "system")
        assert all(await warm(synthesizer, long))
        assert "voice.cache_megabytes" in synthesizer.notices()[0].fix
    assert sum(path.stat().st_size for path in cached_files()) <= 1_000_000
    assert (paths.cache_dir() / "notes.txt").exists()


async def test_an_uncached_voice_neither_reads_nor_writes(calls):
    uncached = phrases(["Rest now.", "Something else."], "system", cache=False)
    async with running(SETTINGS) as synthesizer:
        await warm(synthesizer, WANTED[:1])
    async with running(SETTINGS) as synthesizer:
        await warm(synthesizer, uncached)
    assert (len(calls()), len(cached_files())) == (3, 1)


async def test_memory_holds_only_what_is_wanted(calls):
    async with running(SETTINGS) as synthesizer:
        await warm(synthesizer, WANTED[:2])
        synthesizer.keep_warm(WANTED[1:2])
        assert [bool(synthesizer.ready(phrase)) for phrase in WANTED] == [False, True, False]
        first = await synthesizer.clip(WANTED[2])
        await until(lambda: not synthesizer.ready(WANTED[2]))
        assert await synthesizer.clip(WANTED[2]) == first
    assert len(calls()) == 3


async def test_a_reload_remakes_only_what_sounds_different(calls):
    async with running(SETTINGS) as synthesizer:
        [titan] = await warm(synthesizer, WANTED[:1])
        synthesizer.reconfigure(parse_settings(SETTINGS + "volume = 0.5"), Keys())
        assert synthesizer.ready(WANTED[0]) == titan
        synthesizer.reconfigure(parse_settings(SETTINGS + "character = false"), Keys())
        [plain] = await warm(synthesizer, WANTED[:1])
    assert plain.seconds < titan.seconds
    assert len(calls()) == 2


async def test_a_reload_does_not_strand_a_caller():
    async with running(SETTINGS) as synthesizer, trio.open_nursery() as nursery:
        clips = []

        async def ask():
            clips.append(await synthesizer.clip(WANTED[0]))

        nursery.start_soon(ask)
        for _ in range(10):
            await trio.lowlevel.checkpoint()
            synthesizer.reconfigure(parse_settings(SETTINGS), Keys())
    assert clips[0].seconds > 0.3


async def test_text_is_never_an_option_or_markup(calls, home):
    async with running(SETTINGS) as synthesizer:
        assert await streamed(synthesizer, f"-w {home}/out.wav", SYSTEM)
        marked = await streamed(synthesizer, "say [[h@loU]] \x01 now", SYSTEM)
        assert marked == await streamed(synthesizer, "say h@loU now", SYSTEM)
    assert "out.wav" not in "".join(calls())


@pytest.mark.parametrize("text", ["", " ... ", "[[]]", "word " * 2000])
async def test_what_cannot_be_said_is_an_error(text):
    async with running(SETTINGS) as synthesizer:
        with pytest.raises(VoiceError, match="the text"):
            await streamed(synthesizer, text, SYSTEM)
        with pytest.raises(VoiceError, match="the text"):
            await synthesizer.clip(Phrase(text, SYSTEM))


async def test_a_language_is_spoken_only_by_its_own_voice(calls):
    async with running('[system]\nvoice = "en-gb+m3"') as synthesizer:
        for language in ("de", "pt_BR", "de-AT", "en"):
            await streamed(synthesizer, "Hallo.", Voice(engines=("system",), language=language))
        klingon = Voice(engines=("piper", "system"), language="tlh")
        assert not synthesizer.speaks(klingon)
        with pytest.raises(VoiceError, match='no voice for the language "tlh"'):
            await streamed(synthesizer, "Qapla.", klingon)
    assert [re.search(r"-v (\S+)", call)[1] for call in calls()] == [
        "de",
        "pt-br",
        "de",
        "en-gb+m3",
    ]


async def test_espeak_does_not_need_the_sound_server(room):
    with room.frozen():
        async with running(SETTINGS) as synthesizer:
            assert await streamed(synthesizer, "Rest now.", SYSTEM)


async def test_espeak_has_every_language_claimed_for_it():
    async with running(SETTINGS) as synthesizer:
        for language in sorted(ESPEAK_LANGUAGES):
            assert await streamed(synthesizer, "a 1", Voice(engines=("system",), language=language))


@pytest.mark.parametrize(
    ("language", "piper", "name"),
    [
        ("de", "", "de_DE-thorsten-medium"),
        ("de", 'voice = "de_DE-karlsson-low"', "de_DE-karlsson-low"),
        ("en", 'voice = "de_DE-karlsson-low"', "en_US-john-medium"),
        ("pt-PT", 'voices = { pt_pt = "pt_PT-tugão-medium.onnx" }', "pt_PT-tugão-medium"),
        ("ko", "", ""),
    ],
)
def test_the_catalogue_names_the_voice_that_piper_would_use(language, piper, name):
    settings = parse_settings(f'[voice]\nlanguage = "{language}"\n[piper]\n{piper}')
    entries = list_voices(settings, Keys())
    assert [entry.engine for entry in entries] == [
        "piper",
        "system",
        "kokoro",
        "elevenlabs",
        "gtts",
    ]
    assert (entries[0].name, entries[0].usable) == (name, bool(name))


async def test_no_system_voice_is_a_reason_and_a_notice(monkeypatch, home):
    monkeypatch.setenv("PATH", str(home))
    async with running(SETTINGS) as synthesizer:
        with pytest.raises(VoiceError, match="no system voice"):
            await synthesizer.clip(WANTED[0])
        assert ["espeak-ng" in notice.fix for notice in synthesizer.notices()] == [True]


@pytest.mark.parametrize(("engines", "count"), [("kokoro system", 1), ("system kokoro", 0)])
async def test_to_lack_the_language_is_a_fault_only_ahead_of_an_engine_that_has_it(engines, count):
    async with running(f'[voice]\nlanguage = "de"\nengines = {engines.split()}') as synthesizer:
        assert ["Kokoro has no voice" in n.problem for n in synthesizer.notices()] == [True] * count


async def test_a_mistyped_voice_is_a_fault_behind_another_engine_too():
    chosen = '[voice]\nlanguage = "de"\nengines = ["system", "piper"]\n'
    async with running(f'{chosen}[piper.voices]\nde = "typo"') as synthesizer:
        assert ['"typo"' in notice.problem for notice in synthesizer.notices()] == [True]


async def test_a_chosen_voice_with_no_engine_behind_it_is_waited_for(monkeypatch):
    chosen = Voice(engines=("system",), chosen=("system", "en-gb+f3"))
    monkeypatch.setattr("thanos_voice.voices.synthesizer.FIRST_SOUND_SECONDS", 0)
    async with running() as synthesizer:
        one, other = [await streamed(synthesizer, "Done.", voice) for voice in (chosen, SYSTEM)]
    assert one != other
