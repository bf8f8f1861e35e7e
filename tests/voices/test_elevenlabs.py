import sys
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
import trio

from support.elevenlabs import ERRORS, KEY, RATE, ElevenLabs
from support.home import require_system_voice
from support.synthesizer import cached_files, phrases, running, streamed, until, warm, workers
from thanos_voice.base.spending import Ledger
from thanos_voice.events import TIERS
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.parse import parse_settings
from thanos_voice.voices.engines.elevenlabs.refusals import refusal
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


def reload(synthesizer, service, more=""):
    synthesizer.reconfigure(parse_settings(service.settings() + more), Keys(elevenlabs=KEY))


async def test_each_text_is_bought_once_for_all_tiers_and_a_restart_is_free(service):
    service.seconds_a_take = 0.05
    wanted = [p for text in TEXTS for t in TIERS for p in phrases([text], "elevenlabs", tier=t)]
    async with running(service.settings(), KEY) as synthesizer:
        clips = await warm(synthesizer, wanted)
    assert sorted(service.texts) == TEXTS
    assert service.most_at_once <= 2
    assert spent() == sum(map(len, TEXTS))
    exhausted, low, high = clips[:3]
    assert exhausted.rate < low.rate < high.rate == RATE

    async with running(service.settings(), KEY) as synthesizer:
        assert await warm(synthesizer, wanted) == clips
        assert not workers("elevenlabs.worker")
    assert len(service.requests) == len(TEXTS)


async def test_what_is_asked_of_the_service(service):
    async with running(service.settings(), KEY) as synthesizer:
        for tier in TIERS:
            await streamed(synthesizer, "Done.", Voice(engines=("elevenlabs",), tier=tier))
        exhausted, low, high = (request["voice_settings"]["speed"] for request in service.bought)
        assert exhausted < low < high

        other = service.voices[2]["voice_id"]
        own = Voice(engines=CLOUD.engines, voice_id=other, model="eleven_multilingual_v2")
        await streamed(synthesizer, 'Wait <break time="long"/> [laughs] \x1b[31mnow.', own)
        assert other in service.requests[-1].path
        assert service.texts[-1] == 'Wait break time="long"/ laughs now.'

        reload(synthesizer, service, "[voice]\ncharacter = false")
        await streamed(synthesizer, "Pronto.", Voice(engines=CLOUD.engines, language="pt_BR"))
        plain = {"text": "Pronto.", "model_id": "eleven_flash_v2_5", "language_code": "pt"}
        assert service.bought[-1] == plain


async def test_a_fresh_line_plays_from_its_first_chunk_can_be_dropped_and_is_not_kept(service):
    require_system_voice()
    service.may_finish.clear()
    sender, receiver = trio.open_memory_channel(0)
    async with running(service.settings() + "concurrency = 1", KEY) as synthesizer:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(synthesizer.stream, "The first line.", CLOUD, sender)
            assert any((await receiver.receive()).pcm[:200])
            nursery.cancel_scope.cancel()
        service.may_finish.set()
        pieces = await streamed(synthesizer, "The second line.", CLOUD)
        assert sum(piece.seconds for piece in pieces) == pytest.approx(0.5, abs=0.01)
        assert synthesizer.notices() == []
    assert cached_files() == []


async def test_every_failure_costs_one_request_and_one_notice_and_never_becomes_a_clip(service):
    require_system_voice()
    maybe_charged = ["html", "html as audio", "mp3", "cut", "half a sample", "empty", "silence"]
    failures = [*ERRORS, "bad gateway", "redirect", *maybe_charged]
    async with running(service.settings(), KEY) as synthesizer:
        synthesizer.expect_fresh(CLOUD)  # So that one worker serves them all.
        wanted = phrases(TEXTS[:3], *BOTH.engines)
        for number, failure in enumerate(failures):
            service.failure, service.error_field = failure, ("status", "code")[number % 2]
            before = spent()
            service.requests.clear()
            reload(synthesizer, service)
            synthesizer.keep_warm(wanted)
            [notice] = await until(synthesizer.notices)
            clips = await warm(synthesizer, wanted)
            assert all(clip.rate < RATE for clip in clips), failure
            assert synthesizer.engine(BOTH) == "system"
            assert "ElevenLabs" in notice.problem
            assert len(service.requests) == 1, failure
            assert (spent() > before) == (failure in maybe_charged), failure


async def test_a_used_up_quota_is_told_from_a_bad_key(service):
    service.failure = "quota_exceeded"
    async with running(service.settings(), KEY) as synthesizer:
        for field in ("status", "code"):
            service.error_field = field
            reload(synthesizer, service)
            with pytest.raises(VoiceError, match="quota is used up"):
                await streamed(synthesizer, "Done.", CLOUD)


async def test_warm_clips_play_on_and_fallbacks_are_replaced_when_it_returns(service, mock_clock):
    require_system_voice()
    early, late = phrases(TEXTS[:2], *BOTH.engines)
    async with running(service.settings(), KEY) as synthesizer:
        await warm(synthesizer, [early])
        service.failure = "quota_exceeded"
        bought, fallback = await warm(synthesizer, [early, late])
        assert bought.rate == RATE != fallback.rate

        service.failure = None
        mock_clock.jump(3000)
        await streamed(synthesizer, "Still paused.", BOTH)
        assert len(service.requests) == 2
        mock_clock.jump(1500)
        await until(lambda: synthesizer.ready(late).rate == RATE)
        assert synthesizer.notices() == []


async def test_a_long_text_that_breaks_off_is_not_started_again(service):
    async with running(service.settings(), KEY) as synthesizer:
        await streamed(synthesizer, "The worker is loaded.", CLOUD)
        service.failure = "cut"
        with pytest.raises(VoiceError, match="cut short"):
            await streamed(synthesizer, "A long text is not begun again. " * 7, BOTH)


async def test_a_line_that_breaks_off_is_said_again_by_the_next_engine(service):
    require_system_voice()
    async with running(service.settings(), KEY) as synthesizer:
        await streamed(synthesizer, "The worker is loaded.", CLOUD)
        service.failure = "cut"
        heard = await streamed(synthesizer, "The tests pass, except for one.", BOTH)
        local = await streamed(synthesizer, "The tests pass, except for one.", BOTH)
    assert len(heard) > len(local) and heard[-len(local) :] == local


async def test_a_service_that_hangs_gives_way(service):
    require_system_voice()
    async with running(service.settings(), KEY) as synthesizer:
        await streamed(synthesizer, "The worker is loaded.", CLOUD)
        service.failure = "hang"
        assert await streamed(synthesizer, "Done.", BOTH)
        assert "in time" in (await until(synthesizer.notices))[0].problem


async def test_a_smaller_plan_lowers_the_concurrency(service, mock_clock):
    service.concurrency, service.seconds_a_take = 1, 0.1
    async with running(service.settings(), KEY) as synthesizer:
        synthesizer.keep_warm(phrases(TEXTS, "elevenlabs"))
        await until(lambda: synthesizer.notices() and synthesizer.warmth().ready >= 2)
        mock_clock.jump(10)
        await warm(synthesizer)
    assert len(service.requests) == len(TEXTS) + 1


async def test_the_daily_cap_holds_across_a_restart(service):
    require_system_voice()
    cap = 2 * len(TEXTS[0]) + 5
    for _ in range(2):
        async with running(service.settings() + f"daily_characters = {cap}", KEY) as synthesizer:
            await warm(synthesizer, phrases(TEXTS[:4], *BOTH.engines))
            await until(synthesizer.notices)
            assert "elevenlabs.daily_characters" in synthesizer.notices()[0].fix
    assert len(service.texts) == 2


async def test_the_cap_pauses_neither_for_one_long_text_nor_past_midnight(service, monkeypatch):
    async with running(service.settings() + "daily_characters = 130", KEY) as synthesizer:
        with pytest.raises(VoiceError, match="longer than what is left"):
            await streamed(synthesizer, "word " * 30, CLOUD)
        assert await streamed(synthesizer, "word " * 24, CLOUD)
        with pytest.raises(VoiceError, match="cap of 130"):
            await streamed(synthesizer, "other " * 5, CLOUD)
        assert "cap of 130" in str(synthesizer.notices())
        tomorrow = SimpleNamespace(today=lambda: date.today() + timedelta(days=1))
        monkeypatch.setattr("thanos_voice.voices.pauses.date", tomorrow)
        assert "cap of 130" not in str(synthesizer.notices())


async def test_a_voice_that_one_session_got_wrong_pauses_no_other(service):
    async with running(service.settings(), KEY) as synthesizer:
        for voice_id, problem in [("gone", "does not know"), ("../../v1/user?", "unusable")]:
            with pytest.raises(VoiceError, match=problem):
                await streamed(
                    synthesizer, "Done.", Voice(engines=CLOUD.engines, voice_id=voice_id)
                )
        assert await streamed(synthesizer, "Done.", CLOUD)
    assert len(service.requests) == 2


async def test_without_a_key_it_is_skipped_with_a_notice(service):
    settings = '[voice]\nengines = ["elevenlabs"]\n' + service.settings()
    async with running(settings) as synthesizer:
        assert synthesizer.engine(CLOUD) is None
        assert ["login elevenlabs" in notice.fix for notice in synthesizer.notices()] == [True]


async def test_the_daemon_imports_nothing_heavy(service):
    program = f"""
import sys, trio
from thanos_voice.voices.synthesizer import *
from thanos_voice.settings.parse import parse_settings
async def main():
    settings = parse_settings({service.settings()!r})
    synthesizer = Synthesizer(settings, Keys(elevenlabs={KEY!r}), Ledger())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(synthesizer.run)
        await synthesizer.clip(Phrase("Done.", Voice(engines=("elevenlabs",))))
        nursery.cancel_scope.cancel()
trio.run(main)
print(*sys.modules)
"""
    done = await trio.run_process([sys.executable, "-c", program], capture_stdout=True)
    heavy = {"elevenlabs", "httpx", "numpy", "piper", "huggingface_hub", "gtts"}
    assert service.texts == ["Done."]
    assert not heavy & set(done.stdout.decode().split())


@pytest.mark.parametrize(
    ("status", "detail", "words", "scope"),
    [
        (402, {"code": "insufficient_credits", "status": "payment_required"}, "used up", "engine"),
        (402, {"code": "paid_plan_required", "status": "payment_required"}, "include", "voice"),
        (402, {"code": "something_new"}, "asks for payment", "voice"),
        (401, {"status": "voice_access_denied"}, "may not use this voice", "voice"),
        (403, {"code": "model_access_denied"}, "may not use this model", "voice"),
        (401, {"code": "unauthorized", "status": "missing_permissions"}, "permission", "engine"),
        (401, {"code": "unauthorized"}, "refused the key", "engine"),
        (401, {"status": "something_new"}, "status 401", "voice"),
    ],
)
def test_each_refusal_gets_its_true_cause(status, detail, words, scope):
    fault = refusal(status, {"detail": detail}, {})
    assert words in fault.problem and fault.scope == scope
