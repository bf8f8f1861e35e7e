"""What the whole daemon sends to paid services, and how often."""

import threading

import pytest
import trio

from support.home import write_settings
from support.openrouter import LINE, OpenRouter, mock_translation
from support.payloads import claude, prompt, stop
from support.stage import staged, until
from thanos_voice.ipc import wire
from thanos_voice.speech.pack_files import user_packs
from thanos_voice.speech.translator import TRANSLATION_RETRY_SECONDS

TEMPLATE = "Yes, chef."
CLOUD_FIRST = '["elevenlabs", "system"]'


class HeldOpenRouter(OpenRouter):
    """Answers only while `may_answer` is set."""

    def __init__(self):
        super().__init__()
        self.may_answer = threading.Event()
        self.may_answer.set()

    def answer(self, request, exchange):
        self.may_answer.wait()
        super().answer(request, exchange)


@pytest.fixture
def llm():
    with HeldOpenRouter() as stand_in:
        yield stand_in
        stand_in.may_answer.set()


def settings(llm, *, enabled=True, language="en", engines='["system"]'):
    user_packs().mkdir(parents=True, exist_ok=True)
    (user_packs() / "chef.toml").write_text(f'[done]\nlow = ["{TEMPLATE}"]')
    return (
        f'[voice]\npack = "chef"\nlanguage = "{language}"\nengines = {engines}\n'
        f'[llm]\nenabled = {str(enabled).lower()}\nbase_url = "{llm.base_url}"\n'
        "deadline_seconds = 60\n"
    )


async def translated(stage, env=None):
    await until(lambda: not list(stage.daemon.translator.notices()))
    record = await stage.line_for(prompt(), stop(), env=env)
    return record["text"] == mock_translation(TEMPLATE)


async def test_a_line_that_gives_way_to_a_request_is_not_bought_again(llm):
    llm.may_answer.clear()
    async with staged(settings(llm), score=90) as stage:
        await stage.send(stop(project="slow"))
        await until(lambda: llm.chats)
        await stage.send(claude("PermissionRequest", "urgent"))
        await until(lambda: stage.ear.lines)
        llm.may_answer.set()
        assert (await stage.spoken())[0]["text"].endswith(LINE)
        assert len(llm.chats) == 1
        await stage.line_for(prompt(project="slow"), stop(project="slow"))
        assert len(llm.chats) == 2


async def test_english_is_not_bought_while_its_translation_is_on_the_way(llm, cloud):
    llm.may_answer.clear()
    async with staged(
        settings(llm, language="de", engines=CLOUD_FIRST) + cloud.settings()
    ) as stage:
        await until(lambda: llm.chats)
        await stage.warm()
        assert (await stage.line_for(stop()))["text"] == TEMPLATE
        llm.may_answer.set()
        assert await translated(stage)
        await stage.warm()
    assert {request["language_code"] for request in cloud.bought} == {"de"}


async def test_english_is_bought_once_the_translation_has_failed(llm, cloud):
    llm.failure = "model_down"
    async with staged(settings(llm, language="de", engines=CLOUD_FIRST) + cloud.settings()):
        await until(lambda: TEMPLATE in cloud.texts)


async def test_a_reload_that_withdraws_consent_sends_no_waiting_name(llm, cloud):
    rest = cloud.settings() + '[announce]\nproject_names = "always"'
    async with staged(settings(llm, engines=CLOUD_FIRST) + rest) as stage:
        await stage.warm()
        cloud.failure = "quota_exceeded"
        await stage.send(prompt(project="skunkworks"))
        await until(stage.daemon.synthesizer.notices)
        cloud.failure = None
        write_settings(settings(llm, enabled=False, engines=CLOUD_FIRST) + rest)
        await stage.ask(wire.Reload())
        await stage.ask(wire.Say("Hello there"))
    assert cloud.texts[-1] == "Hello there" and "skunkworks" not in cloud.texts


async def test_a_language_that_cannot_be_finished_holds_up_no_other(llm):
    def translate(line):
        is_german = "German" in llm.chats[-1]["messages"][0]["content"]
        return "" if is_german else mock_translation(line)

    llm.translate = translate
    french = {"CC_TTS_LANGUAGE": "fr"}
    async with staged(settings(llm, language="de")) as stage:
        await until(lambda: llm.chats)
        await stage.send(prompt(), env=french)
        await until(lambda: "French" in str(llm.chats))
        await until(lambda: '"fr"' not in str(list(stage.daemon.translator.notices())))
        assert (await stage.line_for(stop(), env=french))["text"] == mock_translation(TEMPLATE)


async def test_translation_resumes_when_the_llms_pause_is_over(llm, mock_clock):
    mock_clock.rate = 1
    llm.failure, llm.retry_after = "rate_limit", 2
    async with staged(settings(llm, language="de")) as stage:
        await until(lambda: not stage.daemon.writer.available)
        llm.failure = None
        mock_clock.jump(TRANSLATION_RETRY_SECONDS[0])
        await until(lambda: stage.daemon.writer.available)
        mock_clock.jump(TRANSLATION_RETRY_SECONDS[1])
        assert await translated(stage)


async def test_a_reload_ends_the_wait_for_the_next_translation(llm):
    llm.failure = "bad_key"
    async with staged(settings(llm, language="de")) as stage:
        await until(lambda: not stage.daemon.writer.available)
        llm.failure = None
        await stage.ask(wire.Reload())
        with trio.fail_after(TRANSLATION_RETRY_SECONDS[0] - 1):
            await until(lambda: len(llm.chats) > 1)
        assert await translated(stage)


@pytest.mark.parametrize("variables", [{}, {"CC_TTS_LANGUAGE": "de"}])
async def test_a_session_that_allows_the_llm_gets_its_templates_translated(llm, variables):
    env = {"CC_OPENROUTER_CONTEXTUAL_STOP": "true", **variables}
    async with staged(settings(llm, enabled=False, language="de")) as stage:
        await stage.warm()
        assert not llm.chats
        await stage.send(prompt(), env=env)
        assert await translated(stage, env)


async def test_a_fresh_line_is_english_while_its_languages_only_engine_is_paused(llm, cloud):
    cloud.failure = "quota_exceeded"
    llm.translate = lambda line: f"はい{len(line)}{line[-4:-1]}ですよね"
    chosen = settings(llm, language="ja", engines=CLOUD_FIRST) + cloud.settings()
    async with staged(chosen, score=90) as stage:
        await until(lambda: "quota" in str(stage.daemon.synthesizer.notices()))
        record = await stage.line_for(stop())
    assert (record["outcome"], record["text"]) == ("spoken", LINE)
