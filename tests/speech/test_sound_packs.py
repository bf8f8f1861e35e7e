"""What is heard with a sound pack, and with a project's own pack or voice."""

import json
import os
import shutil

import pytest

from support.daemon import QUICK_VOICE, Daemon
from support.home import run_cli, write_settings
from support.payloads import DONE, FAILED, QUESTION, claude, prompt, stop
from support.sound_packs import PITCHES, entry, install_pack
from support.stage import staged, until
from support.tones import bursts, tone
from thanos_voice.base.errors import UserError
from thanos_voice.daemon.usable_settings import check_usable
from thanos_voice.events import EventType, Preferences
from thanos_voice.ipc import wire
from thanos_voice.settings.parse import parse_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.speech import sounds
from thanos_voice.speech.consent import private_voice, template_voice
from thanos_voice.speech.pack_files import load_pack, user_packs
from thanos_voice.voices.voice import Phrase
from thanos_voice.words.excerpt import excerpt

TONES = f'{QUICK_VOICE}pack = "tones"\n'
THANOS = load_pack("thanos").pack


def own_words(kind, pack=THANOS):
    return {template.text for template in pack.templates(kind, "low")}


async def text_for(stage, *payloads, **options):
    return (await stage.line_for(*payloads, **options))["text"]


def test_each_kind_plays_its_own_sound_through_the_sound_server(room):
    install_pack()
    news = {
        "task.complete": stop(),
        "task.error": stop(FAILED),
        "input.required": stop(QUESTION),
        "resource.limit": claude("StopFailure.rate_limit"),
    }
    with Daemon(TONES) as daemon:
        for count, (category, payload) in enumerate(news.items(), 1):
            room.forget()
            daemon.hook(payload)
            assert daemon.settled(count)[-1]["text"] == f"[{PITCHES[category]}]"
            _, hertz = max(bursts(room.hear(0.2)))
            assert hertz == pytest.approx(PITCHES[category], rel=0.1)


def test_voices_plays_a_sound_of_a_pack_that_is_not_in_use(room):
    assert run_cli("voices", install_pack(place="elsewhere")).stdout == "[500]\n"
    assert max(bursts(room.hear(0.2)))[1] == pytest.approx(500, rel=0.1)


async def test_words_say_what_no_sound_can():
    shared = [entry("500")]
    install_pack({"task.complete": shared, "input.required": shared, "task.error": [entry("800")]})
    async with staged(TONES) as stage:
        assert await text_for(stage, stop(QUESTION)) == f"[500] {THANOS.phrases.question}"
        assert await text_for(stage, prompt(), claude("StopFailure.rate_limit")) == "[800]"
        cron = [{"prompt": "Look again", "recurring": False}]
        assert await text_for(stage, prompt(), stop(session_crons=cron)) in own_words("stopped")
        await stage.line_for(prompt())
        [agent] = stage.daemon.board.agents.values()
        stage.daemon.observe(agent.event(EventType.DIED))
        assert await text_for(stage) == f"[800] {THANOS.phrases.died}"


async def test_the_high_tier_adds_what_was_done_and_the_commands_know_a_sound():
    install_pack()
    async with staged(TONES, score=90) as stage:
        record = await stage.line_for(stop())
        assert (record["text"], record["source"]) == (f"[500] {excerpt(DONE)}", "excerpt")
        assert await text_for(stage, stop("```\nok\n```")) == "[500]"
        await stage.ask(wire.SetReadiness(68))
        assert await text_for(stage, stop(FAILED)) == "[800]"
        assert await stage.ask(wire.Again()) == f"[800] {excerpt(FAILED, 'failed')}"
        assert await stage.ask(wire.Taste("like")) == [{"text": "[800]", "odds": 2}]
        event = wire.HookEvent("claude-code", {}, json.dumps(stop()).encode())
        preview = await stage.ask(wire.GetPreview(event))
        assert (preview["text"], preview["outgoing"]) == ("[500]", [])


async def test_a_merged_line_opens_with_the_sound_and_a_catch_up_is_words():
    install_pack()
    async with staged(TONES) as stage:
        await stage.send(prompt(project="api"), prompt(project="web"))
        stage.ear.hold()
        await stage.send(claude("PreToolUse.AskUserQuestion", "shop"))
        await until(lambda: stage.ear.is_playing)
        await stage.send(stop(project="api"), stop(project="web"))
        await stage.status()
        stage.ear.release()
        assert [record["text"] for record in await stage.spoken()][:2] == [
            "shop. [1100]",
            "[500] api, web: The work is done.",
        ]
        await stage.ask(wire.Mute())
        await stage.line_for(prompt(project="api"), stop(FAILED, "api"))
        await stage.ask(wire.Unmute())
        assert await text_for(stage) == "While I was silent. api: The work has failed."


async def test_again_opens_a_merged_line_with_the_same_sound():
    folder = install_pack()
    manifest = json.loads((folder / "openpeon.json").read_text())
    manifest["categories"]["task.complete"]["sounds"] = [entry("500"), entry("800")]
    (folder / "openpeon.json").write_text(json.dumps(manifest))
    async with staged(TONES) as stage:
        stage.ear.hold()
        await stage.send(stop(project="shop"))
        await until(lambda: stage.ear.is_playing)
        await stage.send(stop(project="api"), stop(project="web"))
        await stage.status()
        stage.ear.release()
        merged = (await stage.spoken())[-1]["text"]
        assert "api, web" in merged and await stage.ask(wire.Again()) == merged


async def test_a_reminder_plays_the_sound_again():
    install_pack()
    async with staged(f"{TONES}[announce]\nremind_minutes = 0.9") as stage:
        await stage.send(claude("PreToolUse.AskUserQuestion"))
        await stage.settled()
        stage.clock_offset = 55
        assert [record["text"] for record in await stage.spoken()] == ["[1100]"] * 2


async def test_a_category_that_is_absent_or_broken_gets_our_own_templates():
    folder = install_pack({"task.complete": [entry("500")], "input.required": [entry("1100")]})
    (folder / "sounds/1100.wav").write_bytes(b"RIFF and nothing more")
    async with staged(TONES) as stage:
        # Even before the daemon has found out, the request is heard.
        assert "question" in await text_for(stage, stop(QUESTION))
        await stage.warm()
        assert await text_for(stage, prompt(), stop(QUESTION)) in own_words("question")
        assert await text_for(stage, prompt(), stop(FAILED)) in own_words("failed")
        (folder / "sounds/500.wav").unlink()
        assert await text_for(stage, prompt(), stop()) == "[500]"


async def notices(stage):
    return [notice["problem"] for notice in (await stage.status())["notices"]]


async def test_a_sound_pack_that_is_removed_has_no_reply_read_aloud():
    folder = install_pack()
    async with staged(TONES) as stage:
        shutil.rmtree(folder)
        for _ in range(2):
            await stage.ask(wire.Reload())
            await stage.warm()
            assert await text_for(stage, prompt(), stop()) in own_words("done")
        assert sum("sound" in problem for problem in await notices(stage)) == 1
        install_pack()
        await stage.ask(wire.Reload())
        assert await text_for(stage, prompt(), stop()) == "[500]"


async def test_status_tells_of_a_pack_only_once_none_of_its_sounds_plays():
    files = list((install_pack() / "sounds").iterdir())
    async with staged(TONES) as stage:
        for broken, is_told in ((["500.wav"], False), ([file.name for file in files], True)):
            for name in broken:
                files[0].with_name(name).write_text("version https://git-lfs.github.com/spec/v1")
            await stage.ask(wire.Reload())
            await stage.warm()
            assert ("no sound that plays" in " ".join(await notices(stage))) == is_told


@pytest.mark.parametrize("copy", [shutil.copy, os.symlink])
async def test_a_copy_of_the_sound_for_finished_work_tells_no_request_alone(copy):
    folder = install_pack({"task.complete": [entry("500")], "input.required": [entry("copy")]})
    copy(folder / "sounds/500.wav", folder / "sounds/copy.wav")
    async with staged(TONES) as stage:
        assert await text_for(stage, stop(QUESTION)) == f"[Copy] {THANOS.phrases.question}"


async def test_sounds_that_share_a_label_take_turns():
    install_pack({"task.complete": [entry(name) | {"label": "Work"} for name in ("500", "800")]})
    async with staged(TONES) as stage:
        await stage.warm()
        heard = [await text_for(stage, prompt(), stop()) for _ in range(6)]
    assert heard[:2] * 3 == heard and set(heard) == {"[Work]", "[Work 2]"}


async def test_a_long_sound_is_cut_only_for_a_failure():
    folder = install_pack()
    for pitch in (500, 800):
        (folder / f"sounds/{pitch}.wav").write_bytes(wav_bytes([tone(9, pitch)]))
    async with staged(TONES, score=90) as stage:
        await stage.line_for(stop())
        await stage.line_for(prompt(), stop(FAILED))
        assert [round(line[0].seconds) for line in stage.ear.lines] == [9, 3]


@pytest.mark.slow
def test_voices_lists_a_sound_pack_that_has_a_shipped_packs_name():
    folder = install_pack(place=".openpeon/packs/thanos")
    run_cli("voices", "--use", str(folder))
    rows = [line.split()[:2] for line in run_cli("voices").stdout.splitlines()]
    assert [row for row in rows if str(folder) in row] == [["*", str(folder)]]
    run_cli("voices", "--use", "thanos")
    assert str(folder) in run_cli("voices").stdout


async def test_status_tells_of_a_projects_voice_that_speaks_another_language():
    async with staged('[projects.voices]\nshop = "system:de"\nblog = "system:en-gb"') as stage:
        [problem] = (problem for problem in await notices(stage) if "own voice" in problem)
    assert problem.startswith("shop ") and 'no voice for the language "en"' in problem


async def test_sounds_beyond_the_memory_limit_are_read_when_they_play(monkeypatch):
    monkeypatch.setattr(sounds, "MAX_HELD_BYTES", 20_000)  # Room for one, which is a request's.
    folder = install_pack()
    async with staged(TONES) as stage:
        await stage.warm()
        assert await text_for(stage, stop()) == "[500]"
        for path in (folder / "sounds").iterdir():
            path.unlink()
        assert await text_for(stage, prompt(), stop()) == THANOS.phrases.done
        assert await text_for(stage, prompt(), stop(QUESTION)) == "[1100]"


@pytest.mark.slow
def test_voices_marks_a_pack_that_was_chosen_by_its_path():
    folder = install_pack({"task.complete": [entry("500")]})
    run_cli("voices", "--use", str(folder))
    rows = [line.split()[:2] for line in run_cli("voices").stdout.splitlines()]
    assert ["*", str(folder)] in rows


@pytest.mark.slow
def test_doctor_counts_a_category_with_only_a_damaged_sound_as_spoken():
    (install_pack() / "sounds/1100.wav").write_text("<html>Not found</html>")
    write_settings(TONES)
    findings = json.loads(run_cli("doctor", "--json").stdout)["checks"]
    _, summary = (finding for finding in findings if finding["name"] == "pack")
    assert "4 sounds, and our own words for permission, question, stopped" in summary["detail"]


@pytest.mark.slow
def test_config_and_doctor_tell_which_sounds_cannot_be_played():
    folder = install_pack({"task.complete": [entry("500"), entry("gone")]})
    write_settings(TONES)
    findings = json.loads(run_cli("doctor", "--json").stdout)["checks"]
    warning, summary = (finding for finding in findings if finding["name"] == "pack")
    assert warning["status"] == "warning" and "gone.wav" in warning["detail"]
    assert summary["status"] == "ok" and "permission, question, failed" in summary["detail"]
    (folder / "sounds/500.wav").write_text("<html>Not found</html>")
    with pytest.raises(UserError, match=r"No sound.*500\.wav"):
        check_usable(parse_settings(TONES), Settings(), may_download=True)
    assert "No sound" in run_cli("voices", "--use", "tones").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('packs = { shop = "plian" }', "no pack named plian"),
        ('packs = { "$WORK/shop" = "plain" }', "WORK, which is not set"),
        ('voices = { shop = "en_US-ryan-high" }', "ENGINE:VOICE"),
        ('voices = { shop = "piper:en_US-rian-high" }', "en_US-ryan-high"),
        ('voices = { shop = "gtts:bob" }', "only one voice"),
    ],
)
def test_a_projects_pack_or_voice_must_exist(line, cause):
    with pytest.raises(UserError, match=cause):
        check_usable(parse_settings(f"[projects]\n{line}"), Settings())


async def test_a_project_has_its_own_pack_ready_before_its_first_event():
    install_pack()
    packs = 'packs = { SHOP = "tones", "/home/dev/b*" = "plain", old = "uninstalled" }'
    names = '[announce]\nproject_names = "never"\n'
    async with staged(f"{names}[projects]\n{packs}") as stage:
        before = await stage.warm()
        assert await text_for(stage, stop(project="shop")) == "[500]"
        plain = own_words("failed", load_pack("plain").pack)
        assert await text_for(stage, stop(FAILED, "blog")) in plain
        assert await text_for(stage, stop(project="old")) in own_words("done")
        assert await text_for(stage, stop(project="other")) in own_words("done")
        status = await stage.status()
        assert status["warm"] == {"ready": before, "total": before}
        assert ["uninstalled" in notice["problem"] for notice in status["notices"]] == [True]


def test_a_missing_pack_is_refused_even_if_another_key_names_it():
    before = '[projects]\npacks = { api = "gone" }\n'
    with pytest.raises(UserError, match="gone"):
        check_usable(parse_settings(f'{before}[voice]\npack = "gone"'), parse_settings(before))


async def test_a_projects_pack_survives_a_restart_and_follows_a_reload():
    install_pack()
    settings = '[projects]\npacks = {{ shop = "{}" }}\n' + QUICK_VOICE
    async with staged(settings.format("plain")) as stage:
        await stage.line_for(prompt(project="shop"), stop(QUESTION, "shop"))
    async with staged(settings.format("plain")) as stage:
        write_settings(settings.format("tones"))
        await stage.ask(wire.Reload())
        [agent] = stage.daemon.board.agents.values()
        assert stage.daemon.phrasebook.pack_for(agent.preferences).sounds


async def test_a_projects_own_voice_is_made_before_its_first_event_and_heard_only_there():
    user_packs().mkdir(parents=True)
    (user_packs() / "one.toml").write_text('[done]\nall = ["Yes, chef."]')
    settings = (
        '[projects]\nvoices = { shop = "system:en-gb+f3" }\n[announce]\nproject_names = "never"\n'
    )
    async with staged(f'{settings}{QUICK_VOICE}pack = "one"') as stage:
        await stage.warm()
        voice = template_voice(stage.daemon.settings, Preferences(voice_entry="shop"), "low")
        prepared = stage.daemon.synthesizer.ready(Phrase("Yes, chef.", voice))
        for project in ("shop", "blog"):
            await stage.line_for(stop(project=project))
    [shop], [blog] = stage.ear.lines
    assert shop == prepared != blog


async def test_a_project_whose_voice_fails_has_the_usual_one():
    settings = '[projects]\nvoices = { shop = "system:nobody" }\n'
    async with staged(settings + QUICK_VOICE, score=90) as stage:
        asked = await stage.line_for(claude("PermissionRequest", cwd="/home/dev/shop"))
        done = await stage.line_for(stop("Polished the gauntlet until it shone.", "shop"))
    assert asked["outcome"] == done["outcome"] == "spoken" and "gauntlet" in done["text"]


async def test_a_catch_up_keeps_its_projects_pack_whatever_a_sessions_variables():
    user_packs().mkdir(parents=True)
    (user_packs() / "chef.toml").write_text('done.all = ["Up."]\nphrases.catch_up = "Back, chef."')
    async with staged('[projects]\npacks = { shop = "chef" }\n' + QUICK_VOICE) as stage:
        await stage.ask(wire.Mute())
        await stage.line_for(stop(project="shop", session="1"))
        without_llm = {"CC_OPENROUTER_CONTEXTUAL_STOP": "false"}
        await stage.line_for(stop(project="shop", session="2"), env=without_llm)
        await stage.ask(wire.Unmute())
        assert (await text_for(stage)).startswith("Back, chef.")


@pytest.mark.slow
def test_voices_lists_what_each_project_has():
    write_settings('[projects]\npacks = { shop = "plain" }\nvoices = { blog = "system:en-gb" }')
    rows = [line.split() for line in run_cli("voices").stdout.splitlines()]
    assert ["*", "shop", "plain"] in rows and ["*", "blog", "system:en-gb"] in rows


async def test_a_projects_cloud_voice_gets_names_and_replies_only_with_consent(cloud):
    titan = cloud.voices[2]["voice_id"]
    settings = (
        f'{cloud.settings()}[projects]\nvoices = {{ shop = "ElevenLabs:{titan}" }}\n'
        f'[announce]\nproject_names = "always"\n{QUICK_VOICE}'
    )
    async with staged(settings, score=90) as stage:
        await stage.line_for(stop("Painted the blog's header.", "blog"))
        assert not cloud.requests
        await stage.send(prompt(project="shop"))
        await until(lambda: any("permission" in text for text in cloud.texts))
        await stage.line_for(stop("Polished the gauntlet until it shone.", "shop"))
        assert not any("gauntlet" in text or "shop" in text for text in cloud.texts)
        write_settings(f"{settings}cloud_text = true")
        await stage.ask(wire.Reload())
        await stage.line_for(stop("Collected the stones from six worlds.", "shop"))
    assert any("stones from" in text for text in cloud.texts) and "blog" not in str(cloud.texts)
    assert all(titan in request.path for request in cloud.requests)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('secret = "pipr"', 'secret = "pipr"'),
        ('secret = "system"', '"sec*" = "system"'),
        ("", 'secret = "system"'),
    ],
)
async def test_a_mistyped_or_changed_project_voice_keeps_replies_from_the_cloud(
    cloud, before, after
):
    voice = '[voice]\nengines = ["elevenlabs", "system"]\ncloud_text = true\n'
    start = f"{cloud.settings()}{voice}[projects.voices]\n"
    async with staged(start + before, score=90) as stage:
        await stage.line_for(stop("Fixed the price in the contract.", "secret"))
        write_settings(start + after)
        await stage.ask(wire.Reload())
        assert "contract" in await stage.ask(wire.Again())
    assert sum("contract" in text for text in cloud.texts) == (not before)


def test_a_projects_local_voice_never_falls_back_to_the_cloud():
    settings = parse_settings(
        '[voice]\nengines = ["elevenlabs"]\ncloud_text = true\n'
        '[projects]\nvoices = { secret = "piper:en_US-ryan-high" }'
    )
    voice = private_voice(settings, Preferences(voice_entry="secret"), "low")
    assert (voice.engines, voice.chosen_for("piper")) == (("piper", "system"), "en_US-ryan-high")


async def test_a_sound_that_means_a_request_tells_nothing_else_without_words():
    shared = [entry("1100")]
    install_pack({"session.start": shared, "task.error": shared, "input.required": shared})
    settings = f'[announce]\nsession_start = true\ndetails = "never"\n{QUICK_VOICE}pack = "tones"'
    async with staged(settings) as stage:
        words = stage.daemon.phrasebook.pack.phrases
        assert await text_for(stage, claude("SessionStart")) == f"[1100] {words.session_start}"
        assert await text_for(stage, stop(FAILED)) == f"[1100] {words.failed}"
        assert await text_for(stage, stop(QUESTION)) == "[1100]"


def test_a_pack_that_only_a_shells_variable_finds_is_chosen_by_its_path(home):
    folder = install_pack(place="profile/hooks/peon-ping/packs/tones")
    variable = {"CLAUDE_CONFIG_DIR": str(home / "profile")}
    refusal = run_cli("config", "set", "voice.pack", "tones", env=variable).stderr
    assert f"config set voice.pack {folder}" in " ".join(refusal.split())
