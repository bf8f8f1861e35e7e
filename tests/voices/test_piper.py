import json
import os
import signal
import subprocess
import sys

import pytest
import trio

from support.home import eventually, require_system_voice
from support.piper import piper_folder
from support.room import RATE, recognise
from support.synthesizer import cached_files, phrases, running, streamed, until, warm, workers
from thanos_voice.base.worker import Worker
from thanos_voice.events import TIERS
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.splice import Splicer
from thanos_voice.voices.models.session import copies_folder
from thanos_voice.voices.voice import Voice, VoiceError

PIPER = Voice(engines=("piper",))
BOTH = Voice(engines=("piper", "system"))
TEMPLATE = "The universe is balanced once more."


@pytest.fixture
def settings():
    return f'[piper]\nfolder = "{piper_folder()}"\n'


def words(*clips):
    return recognise(b"".join(map(Splicer(RATE).add, clips)))


async def test_the_titan_is_understood_slows_with_the_tier_and_is_made_once(
    settings, mock_clock, home
):
    wanted = [p for tier in TIERS for p in phrases([TEMPLATE], "piper", tier=tier)]
    async with running(settings) as synthesizer:
        exhausted, low, high = clips = await warm(synthesizer, wanted)
        assert workers("piper.worker")
        mock_clock.jump(3)
        await until(lambda: not workers("piper.worker"))
    assert high.seconds < low.seconds < exhausted.seconds < 3.5
    assert len({"universe", "is", "balanced", "once", "more"} & set(words(low))) >= 3
    # onnxruntime's telemetry would leave a device id here.
    files = (path for path in home.rglob("*") if path.is_file())
    assert [path for path in files if not path.is_relative_to(copies_folder())] == cached_files()

    async with running(settings) as synthesizer:
        assert await warm(synthesizer, wanted) == clips
        assert not workers("piper.worker")


async def test_words_that_set_the_model_babbling_come_out_short(settings):
    limits = {"Excellent.": 1.3, "backend": 1.1, "Your sacrifice is complete. Excellent.": 3.6}
    async with running(settings + "[voice]\ncharacter = false") as synthesizer:
        for text, limit in [*limits.items()] * 2:
            assert sum(piece.seconds for piece in await streamed(synthesizer, text, PIPER)) < limit


async def test_a_line_does_not_wait_for_the_model_and_the_stand_in_is_not_kept(settings):
    require_system_voice()
    [phrase] = phrases([TEMPLATE], *BOTH.engines)
    async with running(settings) as synthesizer:
        synthesizer.keep_warm([phrase])
        [worker] = await until(lambda: workers("piper.worker"))
        os.kill(worker, signal.SIGSTOP)
        stand_in = await synthesizer.clip(phrase)
        assert synthesizer.warmth().ready == 0
        os.kill(worker, signal.SIGCONT)
        assert await warm(synthesizer, [phrase]) != [stand_in]
    assert len(cached_files()) == 1


async def test_a_fresh_line_comes_phrase_by_phrase_and_the_worker_stays_a_while(
    settings, mock_clock
):
    async with running(settings) as synthesizer:
        synthesizer.expect_fresh(PIPER)
        worker = await until(lambda: workers("piper.worker"))
        async with trio.open_nursery() as nursery:
            sender, receiver = trio.open_memory_channel(0)
            nursery.start_soon(
                synthesizer.stream, "Never mind. This one is dropped.", PIPER, sender
            )
            await receiver.receive()
            nursery.cancel_scope.cancel()
        first, second = await streamed(
            synthesizer, "The work is done, and the house is quiet.", PIPER
        )
        assert {"work", "done"} & set(words(first))

        mock_clock.jump(200)
        await streamed(synthesizer, "Still here.", PIPER)
        assert workers("piper.worker") == worker
        mock_clock.jump(400)
        await until(lambda: not workers("piper.worker"))
    assert second.pcm
    assert cached_files() == []


@pytest.mark.parametrize("count", [2, 3])
async def test_the_voices_of_working_agents_are_not_loaded_again_and_again(
    home, monkeypatch, count
):
    names = [f"en_US-copy{number}-medium" for number in range(count)]
    for name in names:
        for ending in (".onnx", ".onnx.json"):
            (home / f"{name}{ending}").symlink_to(piper_folder() / f"en_US-john-medium{ending}")
    asked, submit = [], Worker.submit
    monkeypatch.setattr(Worker, "submit", lambda *call: asked.append(call) or submit(*call))
    async with running(f'[piper]\nfolder = "{home}"\n') as synthesizer:
        for name in names * 3:
            synthesizer.expect_fresh(Voice(engines=("piper",), chosen=("piper", name)))
            await until(lambda: not asked[0][0].is_busy)
    assert len(asked) == 2


async def test_warming_lets_a_fresh_line_through(settings):
    wanted = phrases([f"Line {number}." for number in range(30)], "piper")
    async with running(settings) as synthesizer:
        synthesizer.keep_warm(wanted)
        await until(lambda: workers("piper.worker"))
        await streamed(synthesizer, "One phrase here, and one there.", PIPER)
        assert synthesizer.warmth().ready <= 2


@pytest.mark.parametrize(
    ("harm", "ending"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")]
)
async def test_a_broken_worker_is_stood_in_for_and_replaced(settings, mock_clock, harm, ending):
    require_system_voice()
    wanted = phrases(["Rest now."], *BOTH.engines)
    async with running(settings) as synthesizer:
        synthesizer.keep_warm(wanted)
        [worker] = await until(lambda: workers("piper.worker"))
        os.kill(worker, harm)
        await until(lambda: synthesizer.ready(wanted[0]))
        if harm == signal.SIGSTOP:
            mock_clock.jump(61)
        fallback = await warm(synthesizer, wanted)
        assert [ending in notice.problem for notice in synthesizer.notices()] == [True]
        assert await streamed(synthesizer, "Still speaking.", BOTH)
        await until(lambda: worker not in workers("piper.worker"))

        mock_clock.jump(10)
        await until(lambda: [synthesizer.ready(wanted[0])] != fallback)
        assert synthesizer.notices() == []


def test_a_killed_daemon_leaves_no_worker(settings):
    program = f"""
import trio
from thanos_voice.voices.synthesizer import *
from thanos_voice.settings.parse import parse_settings
async def main():
    synthesizer = Synthesizer(parse_settings({settings!r}), Keys(), Ledger())
    synthesizer.expect_fresh(Voice(engines=("piper",)))
    await synthesizer.run()
trio.run(main)
"""
    with subprocess.Popen([sys.executable, "-c", program]) as daemon:
        try:
            [worker] = eventually(lambda: workers("piper.worker", daemon.pid))
        finally:
            daemon.kill()

    def is_gone():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(worker)], capture_output=True)
        return state.stdout.strip()[:1] in (b"", b"Z")

    eventually(is_gone)


async def test_a_damaged_model_is_named(home):
    for ending in (".onnx", ".onnx.json"):
        (home / f"en_US-john-medium{ending}").write_text("{}")
    async with running('[piper]\nfolder = "~"') as synthesizer:
        with pytest.raises(VoiceError, match=f"cannot load {home}/en_US-john-medium.onnx"):
            await streamed(synthesizer, "Done.", PIPER)


async def test_a_replaced_voice_is_recorded_again_after_a_reload(home):
    model = home / "titan.onnx"
    model.symlink_to(piper_folder() / "en_US-john-medium.onnx")
    config = json.loads((piper_folder() / "en_US-john-medium.onnx.json").read_bytes())
    (home / "titan.onnx.json").write_text(json.dumps(config))
    settings = f'[piper]\nfolder = "{home}"\nvoice = "titan"\n'
    wanted = phrases([TEMPLATE], "piper")
    async with running(settings) as synthesizer:
        [before] = await warm(synthesizer, wanted)
        synthesizer.expect_fresh(PIPER)  # The worker stays, with the old voice.
        synthesizer.reconfigure(parse_settings(settings), Keys())
        assert await warm(synthesizer, wanted) == [before]

        config["audio"]["sample_rate"] *= 2
        (home / "titan.onnx.json").write_text(json.dumps(config))
        synthesizer.reconfigure(parse_settings(settings), Keys())
        [after] = await warm(synthesizer, wanted)
    assert after.rate == pytest.approx(before.rate * 2, rel=0.01)


async def test_a_voice_that_needs_one_of_pipers_extras_says_so(home):
    name = "en_US-john-medium.onnx"
    (home / name).symlink_to(piper_folder() / name)
    about = json.loads((piper_folder() / f"{name}.json").read_text())
    (home / f"{name}.json").write_text(json.dumps(about | {"phoneme_type": "japanese"}))
    async with running(f'voice.engines = ["piper"]\npiper.folder = "{home}"\n') as synthesizer:
        with pytest.raises(VoiceError):
            await streamed(synthesizer, TEMPLATE, PIPER)
        [notice] = synthesizer.notices()
    assert "not installed" in notice.problem and "piper-tts[ja]" in notice.fix
