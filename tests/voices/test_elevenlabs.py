import sys

import pytest
import trio

from support.elevenlabs import ERRORS, KEY, RATE, ElevenLabs
from support.home import require
from support.studio import cached_files, phrases, running, streamed, until, warm, workers
from thanos_voice.events import TIERS
from thanos_voice.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.spending import Ledger
from thanos_voice.voices.voice import Voice, VoiceError

TEXTS = [f"Line number {number} is done." for number in range(8)]
CLOUD = Voice(engines=("elevenlabs",))
BOTH = Voice(engines=("elevenlabs", "system"))


@pytest.fixture
def service():
    with ElevenLabs() as service:
        yield service


def spent():
    return Ledger().used("elevenlabs_characters")


def reload(studio, service, more=""):
    studio.reconfigure(parse_settings(service.settings() + more), Keys(elevenlabs=KEY))


async def test_each_text_is_bought_once_for_all_tiers_and_a_restart_is_free(service):
    service.seconds_a_take = 0.05
    wanted = [p for text in TEXTS for t in TIERS for p in phrases([text], "elevenlabs", tier=t)]
    async with running(service.settings(), KEY) as studio:
        clips = await warm(studio, wanted)
    assert sorted(service.texts) == TEXTS
    assert service.most_at_once <= 2
    assert spent() == sum(map(len, TEXTS))
    exhausted, low, high = clips[:3]
    assert exhausted.rate < low.rate < high.rate == RATE

    async with running(service.settings(), KEY) as studio:
        assert await warm(studio, wanted) == clips
        assert not workers("elevenlabs_worker")
    assert len(service.requests) == len(TEXTS)


async def test_what_is_asked_of_the_service(service):
    async with running(service.settings(), KEY) as studio:
        for tier in TIERS:
            await streamed(studio, "Done.", Voice(engines=("elevenlabs",), tier=tier))
        exhausted, low, high = (request["voice_settings"]["speed"] for request in service.bought)
        assert exhausted < low < high

        other = service.voices[2]["voice_id"]
        own = Voice(engines=CLOUD.engines, voice_id=other, model="eleven_multilingual_v2")
        await streamed(studio, 'Wait <break time="3s"/> [laughs] \x1b[31mnow.', own)
        assert other in service.requests[-1].path
        assert service.texts[-1] == 'Wait break time="3s"/ laughs now.'

        reload(studio, service, "[voice]\ncharacter = false")
        await streamed(studio, "Pronto.", Voice(engines=CLOUD.engines, language="pt_BR"))
        plain = {"text": "Pronto.", "model_id": "eleven_flash_v2_5", "language_code": "pt"}
        assert service.bought[-1] == plain


async def test_a_fresh_line_plays_from_its_first_chunk_can_be_dropped_and_is_not_kept(service):
    require("espeak-ng")
    service.may_finish.clear()
    sender, receiver = trio.open_memory_channel(0)
    async with running(service.settings() + "concurrency = 1", KEY) as studio:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(studio.stream, "The first line.", CLOUD, sender)
            assert any((await receiver.receive()).pcm[:200])
            nursery.cancel_scope.cancel()
        service.may_finish.set()
        pieces = await streamed(studio, "The second line.", CLOUD)
        assert sum(piece.seconds for piece in pieces) == pytest.approx(0.5, abs=0.01)
        assert studio.notices() == []
    assert cached_files() == []


async def test_every_failure_costs_one_request_and_one_notice_and_never_becomes_a_clip(service):
    require("espeak-ng")
    maybe_charged = ["html", "html as audio", "cut", "half a sample", "empty", "silence"]
    failures = [*ERRORS, "bad gateway", "redirect", *maybe_charged]
    async with running(service.settings(), KEY) as studio:
        studio.expect_fresh(CLOUD)  # So that one worker serves them all.
        wanted = phrases(TEXTS[:3], *BOTH.engines)
        for number, failure in enumerate(failures):
            service.failure, service.error_field = failure, ("status", "code")[number % 2]
            before = spent()
            service.requests.clear()
            reload(studio, service)
            studio.keep_warm(wanted)
            [notice] = await until(studio.notices)
            clips = await warm(studio, wanted)
            assert all(clip.rate < RATE for clip in clips), failure
            assert studio.engine(BOTH) == "system"
            assert "ElevenLabs" in notice.problem
            assert len(service.requests) == 1, failure
            assert (spent() > before) == (failure in maybe_charged), failure


async def test_a_used_up_quota_is_told_from_a_bad_key(service):
    service.failure = "quota_exceeded"
    async with running(service.settings(), KEY) as studio:
        for field in ("status", "code"):
            service.error_field = field
            reload(studio, service)
            with pytest.raises(VoiceError, match="quota is used up"):
                await streamed(studio, "Done.", CLOUD)


async def test_warm_clips_play_on_and_fallbacks_are_replaced_when_it_returns(service, mock_clock):
    require("espeak-ng")
    early, late = phrases(TEXTS[:2], *BOTH.engines)
    async with running(service.settings(), KEY) as studio:
        await warm(studio, [early])
        service.failure = "quota_exceeded"
        bought, fallback = await warm(studio, [early, late])
        assert bought.rate == RATE != fallback.rate

        service.failure = None
        mock_clock.jump(3000)
        await streamed(studio, "Still paused.", BOTH)
        assert len(service.requests) == 2
        mock_clock.jump(1500)
        await until(lambda: studio.ready(late).rate == RATE)
        assert studio.notices() == []


async def test_a_long_text_that_breaks_off_is_not_started_again(service):
    async with running(service.settings(), KEY) as studio:
        await streamed(studio, "The worker is loaded.", CLOUD)
        service.failure = "cut"
        with pytest.raises(VoiceError, match="cut short"):
            await streamed(studio, "A long text is not begun again. " * 7, BOTH)


async def test_a_line_that_breaks_off_is_said_again_by_the_next_engine(service):
    require("espeak-ng")
    service.failure = "cut"
    async with running(service.settings(), KEY) as studio:
        heard = await streamed(studio, "The tests pass, except for one.", BOTH)
        local = await streamed(studio, "The tests pass, except for one.", BOTH)
    assert len(heard) > len(local) and heard[-len(local) :] == local


async def test_a_service_that_hangs_gives_way(service):
    require("espeak-ng")
    async with running(service.settings(), KEY) as studio:
        await streamed(studio, "The worker is loaded.", CLOUD)
        service.failure = "hang"
        assert await streamed(studio, "Done.", BOTH)
        assert "in time" in (await until(studio.notices))[0].problem


async def test_a_smaller_plan_lowers_the_concurrency(service, mock_clock):
    service.concurrency, service.seconds_a_take = 1, 0.1
    async with running(service.settings(), KEY) as studio:
        studio.keep_warm(phrases(TEXTS, "elevenlabs"))
        await until(lambda: studio.notices() and studio.warmth().ready >= 2)
        mock_clock.jump(10)
        await warm(studio)
    assert len(service.requests) == len(TEXTS) + 1


async def test_the_daily_cap_holds_across_a_restart(service):
    require("espeak-ng")
    cap = 2 * len(TEXTS[0]) + 5
    for _ in range(2):
        async with running(service.settings() + f"daily_characters = {cap}", KEY) as studio:
            await warm(studio, phrases(TEXTS[:4], *BOTH.engines))
            await until(studio.notices)
            assert "elevenlabs.daily_characters" in studio.notices()[0].fix
    assert len(service.texts) == 2


async def test_a_voice_that_one_session_got_wrong_pauses_no_other(service):
    async with running(service.settings(), KEY) as studio:
        for voice_id, problem in [("gone", "does not know"), ("../../v1/user?", "unusable")]:
            with pytest.raises(VoiceError, match=problem):
                await streamed(studio, "Done.", Voice(engines=CLOUD.engines, voice_id=voice_id))
        assert await streamed(studio, "Done.", CLOUD)
    assert len(service.requests) == 2


async def test_without_a_key_it_is_skipped_with_a_notice(service):
    settings = '[voice]\nengines = ["elevenlabs"]\n' + service.settings()
    async with running(settings) as studio:
        assert studio.engine(CLOUD) is None
        assert ["login elevenlabs" in notice.fix for notice in studio.notices()] == [True]


async def test_the_daemon_imports_nothing_heavy(service):
    program = f"""
import sys, trio
from thanos_voice.voices.studio import *
from thanos_voice.settings.parse import parse_settings
async def main():
    studio = Studio(parse_settings({service.settings()!r}), Keys(elevenlabs={KEY!r}), Ledger())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(studio.run)
        await studio.clip(Phrase("Done.", Voice(engines=("elevenlabs",))))
        nursery.cancel_scope.cancel()
trio.run(main)
print(*sys.modules)
"""
    done = await trio.run_process([sys.executable, "-c", program], capture_stdout=True)
    heavy = {"elevenlabs", "httpx", "numpy", "piper", "huggingface_hub", "gtts"}
    assert service.texts == ["Done."]
    assert not heavy & set(done.stdout.decode().split())
