import pytest
import trio

from support.home import run_cli
from support.openrouter import OpenRouter, mock_translation
from support.payloads import FAILED, QUESTION, claude, prompt, stop
from support.stage import Ear, staged, until
from thanos_voice.base.errors import UserError
from thanos_voice.daemon.app import Daemon
from thanos_voice.events import TIERS, Event, EventType
from thanos_voice.ipc import wire
from thanos_voice.news import News
from thanos_voice.settings.parse import parse_settings
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.speech.backlog import Item, Line
from thanos_voice.speech.pack_files import load_pack, user_packs
from thanos_voice.speech.render import Renderer
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.language import language_of


def voice(extra):
    return f'[voice]\nengines = ["system"]\n{extra}\n'


def write_pack(text, name="mine.toml"):
    user_packs().mkdir(parents=True, exist_ok=True)
    (user_packs() / name).write_bytes(text.encode())


@pytest.mark.parametrize("name", ["thanos", "plain"])
@pytest.mark.parametrize(
    ("kind", "word"), [("permission", "permission"), ("question", "question"), ("failed", "fail")]
)
def test_shipped_requests_are_unmistakable(name, kind, word):
    texts = [t.text.lower() for tier in TIERS for t in load_pack(name).pack.templates(kind, tier)]
    assert texts and all(word in text and "complete" not in text for text in texts)


@pytest.mark.parametrize("name", ["thanos", "plain"])
@pytest.mark.parametrize("tier", TIERS)
def test_a_shipped_failure_is_told_in_its_first_words_and_briefly(name, tier):
    for template in load_pack(name).pack.templates("failed", tier):
        words = template.text.split()
        assert len(words) <= 5 and "fail" in " ".join(words[:4])
        assert template.text.count(".") == 1  # The pause between two would take a second.


async def test_the_cause_of_a_failure_waits_for_only_half_of_the_llms_deadline(autojump_clock):
    settings = parse_settings("[llm]\nenabled = true\ndeadline_seconds = 4")
    daemon, waited = Daemon(settings), {}

    async def slow_llm(_event, brief):
        await trio.sleep(3)
        return "The model's own words."

    class Voices:
        def ready(self, _phrase):
            return silence(0.1, 8000)

        def expect_fresh(self, _voice):
            pass

        async def stream(self, text, _voice, _into):
            waited[text] = trio.current_time() - began

    for kind, reply in (("failed", FAILED), ("question", QUESTION)):
        event = Event(host="codex", session="a", type=EventType.FINISHED, reply=reply)
        line, began = Line([Item(News(1, kind, event, 0, 0), 0)]), trio.current_time()
        script = daemon.composer.compose(line, "high", names={}, hurry=False)
        renderer = Renderer(daemon.composer, Voices(), slow_llm, Ear())
        await renderer.render(script, line.advance, trio.CancelScope())
    assert waited.pop("The model's own words.") == 3
    assert waited == {excerpt(FAILED, "failed"): 2}


def test_a_pack_saved_on_windows_loads():
    write_pack(
        '\ufeff[Done]\r\nALL = [{ Text = " Yes, chef. ", tags = ["Code"] }]\r\n', "Mine.TOML"
    )
    [template] = load_pack("mine").pack.templates("done", "exhausted")
    assert (template.text, template.tags) == ("Yes, chef.", ("code",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no templates"),
        ("[done", "not valid TOML"),
        ("[done]\nlow = [3]", "done.low"),
        ('[done]\nlow = ["  "]', "done.low"),
        ('[done]\nmedium = ["Hi"]', "medium"),
        ('[permision]\nall = ["Hi"]', "Did you mean permission"),
        ('[done]\nlow = [{ text = "Hi", tags = ["cooking"] }]', "cooking"),
        ('[done]\nlow = [{ sound = "gone.wav" }]', "gone.wav"),
        ('version = 2\n[done]\nlow = ["Hi"]', "version"),
    ],
)
def test_a_broken_pack_names_its_file_and_its_fault(text, cause):
    write_pack(text)
    with pytest.raises(UserError, match=f"mine.toml.*{cause}"):
        load_pack("mine")


async def test_unusable_templates_give_fresh_lines_and_a_notice():
    write_pack("[done]\nlow = 3", "thanos.toml")
    async with staged(score=65) as stage:
        assert "templates" in [notice["part"] for notice in (await stage.status())["notices"]]
        assert (await stage.line_for(stop()))["source"] == "excerpt"
        shown = await trio.to_thread.run_sync(run_cli, "readiness")
        assert "what was done, since the pack cannot be used" in shown.stdout
        assert "permission" in (await stage.line_for(claude("PermissionRequest")))["text"]
        write_pack('[done]\nall = ["Yes, chef."]', "thanos.toml")
        await stage.ask(wire.Reload())
        assert (await stage.line_for(prompt(), stop()))["text"] == "Yes, chef."
        assert "failed" in (await stage.line_for(stop(FAILED)))["text"]


async def test_a_line_may_be_a_sound_file():
    write_pack('[done]\nall = [{ sound = "ding.wav" }]')
    (user_packs() / "ding.wav").write_bytes(
        wav_bytes([Clip(b"\0\x30\0\x30\0\xd0\0\xd0" * 2000, 16_000)])
    )
    async with staged(voice('pack = "mine"')) as stage:
        assert (await stage.line_for(stop()))["text"] == "[ding.wav]"
    assert sum(clip.seconds for clip in stage.ear.lines[0]) == pytest.approx(0.5, abs=0.1)


async def test_ten_finished_turns_on_one_topic_are_ten_lines():
    async with staged(score=68) as stage:
        await stage.warm()
        turn = prompt("Refactor the code"), stop("Fixed the bug in the function.")
        assert len({(await stage.line_for(*turn))["text"] for _ in range(10)}) == 10


async def test_taste_acts_on_the_last_line_and_lasts():
    async with staged() as stage:
        with pytest.raises(UserError, match="No line"):
            await stage.ask(wire.Taste("like"))
        text = (await stage.line_for(stop()))["text"]
        await stage.ask(wire.Taste("dislike"))
        await stage.ask(wire.SetReadiness(90))
        await stage.line_for(prompt(), stop())
        with pytest.raises(UserError, match="will not come again"):
            await stage.ask(wire.Taste("like"))
    async with staged() as stage:
        assert await stage.ask(wire.Taste("show")) == [{"text": text, "odds": 0.25}]
        assert await stage.ask(wire.Taste("reset")) == []


async def language_notices(stage):
    return [n["problem"] for n in (await stage.status())["notices"] if n["part"] == "language"]


def languages_heard(stage):
    return {piece.phrase.voice.language for piece in stage.daemon.speaker.last_script.pieces}


async def test_templates_are_translated_once_and_fresh_lines_are_written_in_the_language():
    write_pack('[done]\nall = ["Yes, chef."]')
    with OpenRouter(line="Der Fehler ist behoben und alle Tests laufen.") as llm:
        settings = (
            voice('pack = "mine"\nlanguage = "de"')
            + f'[llm]\nenabled = true\nbase_url = "{llm.base_url}"\ndeadline_seconds = 60'
        )
        async with staged(settings) as stage:
            await until(lambda: not list(stage.daemon.translator.notices()))
            await stage.warm()
            assert (await stage.line_for(stop()))["text"] == mock_translation("Yes, chef.")
            assert languages_heard(stage) == {"de"}
        calls = len(llm.chats)
        async with staged(settings, score=90) as stage:
            assert (await stage.line_for(stop()))["text"] == llm.line
    assert len(llm.chats) == calls + 1 and "German" in str(llm.chats[-1])


async def test_a_reload_tries_again_what_the_model_could_not_translate(monkeypatch):
    monkeypatch.setattr("thanos_voice.llm.translations.MAX_ATTEMPTS", 1)
    write_pack('[done]\nall = ["Yes, chef."]')
    with OpenRouter() as llm:
        llm.translate = lambda _: ""
        own = f'[llm]\nenabled = true\nbase_url = "{llm.base_url}"'
        async with staged(voice('pack = "mine"\nlanguage = "de"') + own) as stage:
            notices = stage.daemon.translator.notices
            await until(lambda: any("no usable" in notice.problem for notice in notices()))
            llm.translate = mock_translation
            stage.daemon.reload()
            assert [notice.fix for notice in notices()] == ["Wait for the LLM to translate them."]
            await until(lambda: not list(notices()))


@pytest.mark.parametrize(("language", "cause"), [("de", "no translation"), ("zz", "No engine")])
async def test_without_a_translation_or_a_voice_english_is_spoken(language, cause):
    async with staged(voice(f'language = "{language}"')) as stage:
        await stage.line_for(stop())
        assert languages_heard(stage) == {"en"}
        assert cause in (await language_notices(stage))[0]


async def test_a_translated_pack_needs_no_lines_for_stopped():
    kinds = ("done", "failed", "question", "permission")
    lines = "".join(f'[{kind}]\nall = ["Chef, {kind}."]\n' for kind in kinds)
    write_pack(lines + "[translations.fr]\n" + "".join(f'"Chef, {k}." = "Oui."\n' for k in kinds))
    async with staged(voice('pack = "mine"\nlanguage = "fr"')) as stage:
        assert await language_notices(stage) == []


async def test_a_line_without_a_translation_is_passed_over_and_status_says_so():
    write_pack(
        '[done]\nall = ["Yes, chef.", "No."]\n[translations.fr]\n"Yes, chef." = "Oui, chef."'
    )
    async with staged(voice('pack = "mine"\nlanguage = "fr"')) as stage:
        assert (await stage.line_for(stop()))["text"] == "Oui, chef."
        [notice] = await language_notices(stage)
    assert notice.startswith("Some templates") and "passed over" in notice


@pytest.mark.parametrize("score", [60, 90])
async def test_each_pack_has_its_own_translation_of_a_line_that_both_have(score):
    for name in ("mine", "other"):
        lines = ("Yes.", "Task completed successfully", "Gone.")
        write_pack(
            '[done]\nall = ["Yes."]\n[phrases]\nsession_end = "Gone."\n[translations.fr]\n'
            + "".join(f'"{line}" = "Oui, {name}."\n' for line in lines),
            f"{name}.toml",
        )
    text = voice('pack = "mine"\nlanguage = "fr"') + (
        '[projects]\npacks = { shop = "other" }\n'
        '[announce]\nproject_names = "never"\nsession_end = true\n'
    )
    async with staged(text, score=score) as stage:
        for project, pack in (("shop", "other"), ("blog", "mine")):
            for payload in (stop("Done.", project), claude("SessionEnd", project)):
                assert (await stage.line_for(payload))["text"] == f"Oui, {pack}."


async def test_a_packs_own_translation_serves_only_the_session_that_asks():
    write_pack('[done]\nall = ["Yes, chef."]\n[translations.fr]\n"Yes, chef." = "Oui, chef."')
    async with staged(voice('pack = "mine"')) as stage:
        french = await stage.line_for(stop(), env={"CC_TTS_LANGUAGE": "fr-FR"})
        english = await stage.line_for(stop(session="other"))
    assert (french["text"], english["text"]) == ("Oui, chef.", "project, 2. Yes, chef.")


@pytest.mark.parametrize(
    ("text", "expected", "language"),
    [
        ("Fixed the login bug.", "de", "en"),
        ("Done.", "de", "en"),
        ("Deployed la-la-land to production.", "en-GB", "en-GB"),
        ("Der Fehler ist behoben.", "en", "de"),
        ("Corrigi o erro e todos os testes passam.", "pt-BR", "pt-BR"),
        ("ログインのバグを修正しました。", "en", "ja"),
        ("已修复 login 的错误，所有测试通过。", "en", "zh"),
        ("Помилку виправлено.", "uk", "uk"),
        ("Kirjautumisvirhe on nyt korjattu ja testit läpäisty ääneti.", "fi", "fi"),
        ("Korjasin kirjautumisvirheen ja kaikki testit onnistuvat.", "fi", "fi"),
        ("Opravil jsem chybu v přihlášení a všechny testy prošly, je to hotové.", "cs", "cs"),
        ("Jeg har rettet fejlen i login, og alle 12 tests består nu.", "da", "da"),
        ("Am reparat eroarea de la autentificare și toate testele trec.", "ro", "ro"),
        ("Jeg har fikset feilen i innloggingen, og alle testene passerer.", "nb-NO", "nb-NO"),
        ("Kijavítottam a bejelentkezési hibát, és a tesztek is sikeresek.", "hu", "hu"),
        ("Der Fehler ist behoben und alle Tests laufen jetzt wieder.", "cs", "de"),
        ("Moved a job to a queue.", "cs", "en"),
        ("Should I use Prisma, Drizzle or Kysely?", "da", "en"),
        ("The gauntlet has sealed its fate, mortal.", "fi", "en"),
    ],
)
def test_an_excerpt_is_read_in_its_own_language(text, expected, language):
    assert language_of(text, expected) == language
