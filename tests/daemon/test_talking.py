"""Names, details, `again`, `skip` and `read`, from the socket to the last clip."""

from collections import deque

import pytest
import trio

from support.daemon import Daemon
from support.home import eventually, run_cli
from support.openrouter import LINE, OpenRouter
from support.payloads import DONE, FAILED, QUESTION, claude, prompt, stop
from support.stage import staged, until
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.events import EventType
from thanos_voice.ipc import wire
from thanos_voice.speech.names import name_of
from thanos_voice.speech.reading import Reading

PARAGRAPHS = [f"Part {n} is {'long and ' * 14}over." for n in range(3)]
LONG_REPLY = "\n\n".join(PARAGRAPHS)


def overhear(stage):
    """The texts and voices that the synthesizer is given for the occasion, from now on."""
    heard, synthesizer = [], stage.daemon.synthesizer
    stream = synthesizer.stream

    async def noting(text, voice, into):
        heard.append((text, voice))
        await stream(text, voice, into)

    synthesizer.stream = noting
    return heard


async def test_two_agents_of_one_project_are_told_apart_by_clips_that_are_ready():
    async with staged("[announce]\nstall_minutes = 1") as stage:
        before = await stage.warm()
        await stage.send(*(prompt(project="shop", session=s) for s in "ab"))
        assert await stage.warm() == before + 2
        assert (await stage.line_for(stop(project="shop", session="b")))["text"].startswith(
            "shop, 2. "
        )
        agent, phrases = (
            stage.daemon.board.agents["claude-code", "a"],
            stage.daemon.phrasebook.pack.phrases,
        )
        stage.clock_offset = 50
        await stage.status()
        stage.clock_offset = 70
        assert (await stage.spoken())[-1]["text"] == f"shop, 1. {phrases.inactive}"
        stage.daemon.observe(agent.event(EventType.DIED))
        assert (await stage.spoken())[-1]["text"] == f"shop, 1. {phrases.died}"
        assert await stage.warm() == before + 2


async def test_a_name_from_a_title_is_ready_but_leaves_no_clip_on_disk():
    async with staged() as stage:
        before, files = await stage.warm(), set(paths.cache_dir().rglob("*"))
        for title in ("Checkout", "Search"):
            await stage.send(claude("SessionStart", "shop", session=title, session_title=title))
        assert await stage.warm() == before + 2
        record = await stage.line_for(stop(project="shop", session="Checkout"))
        assert record["text"].startswith("shop, checkout. ")
        assert set(paths.cache_dir().rglob("*")) == files


@pytest.mark.parametrize(
    ("details", "score", "is_told"),
    [("high", 50, False), ("always", 50, True), ("never", 90, False)],
)
async def test_details_follow_the_setting(details, score, is_told):
    async with staged(f'[announce]\ndetails = "{details}"', score=score) as stage:
        assert ("build" in (await stage.line_for(stop(FAILED)))["text"]) == is_told
        assert ("build" in await stage.ask(wire.Again())) == (details != "never")
        assert ("login" in (await stage.line_for(stop(DONE)))["text"]) == (score == 90)


async def test_again_adds_the_detail_and_drops_what_has_been_answered():
    async with staged(score=50) as stage:
        with pytest.raises(UserError, match="No line"):
            await stage.ask(wire.Again())
        text = (await stage.line_for(stop(QUESTION, "shop")))["text"]
        assert await stage.ask(wire.Again()) == f"{text} {QUESTION}"
        await stage.send(prompt(project="shop"))
        assert "no longer current" in await stage.ask(wire.Again())

        await stage.line_for(claude("PermissionRequest", "shop"))
        assert await stage.ask(wire.Again()) == "Your permission was requested. to run a check"

        await stage.ask(wire.Mute())
        await stage.send(stop(QUESTION, "shop"), stop(FAILED, "api"), stop(DONE, "web"))
        with pytest.raises(UserError, match="muted"):
            await stage.ask(wire.Again())
        await stage.ask(wire.Unmute())
        assert "question" in (await stage.spoken())[-1]["text"]
        await stage.send(prompt(project="shop"))
        assert await stage.ask(wire.Again()) == (
            "While I was silent. api: The work has failed. web: The work is done."
        )
        await stage.ask(wire.Say("Hello there"))
        assert await stage.ask(wire.Again()) == "Hello there"
        with pytest.raises(UserError, match="made for the occasion"):
            await stage.ask(wire.Taste("dislike"))


async def test_again_and_read_cost_no_call_to_the_llm():
    with OpenRouter() as llm:
        settings = f'[llm]\nbase_url="{llm.base_url}"\ndeadline_seconds=60\nenabled=true'
        async with staged(settings, score=90) as stage:
            await stage.line_for(prompt(), stop())
            assert await stage.ask(wire.Again()) == LINE
            await stage.ask(wire.Read())
        assert len(llm.chats) == 1


async def test_skip_stops_a_line_and_a_text():
    async with staged() as stage:
        assert await stage.ask(wire.Skip()) is False
        stage.ear.hold()
        await stage.send(stop())
        await until(lambda: stage.ear.is_playing)
        assert await stage.ask(wire.Skip()) is True
        assert [(r["outcome"], r["reason"]) for r in await stage.settled()] == [
            ("silent", "skipped")
        ]
        await until(lambda: stage.ear.cut)

        async def skip():
            await until(lambda: stage.ear.is_playing)
            await stage.ask(wire.Skip())

        async with trio.open_nursery() as nursery:
            nursery.start_soon(skip)
            with pytest.raises(UserError, match="skipped"):
                await stage.ask(wire.Say("Hello there"))
        assert (stage.ear.cut, stage.ear.lines) == (2, [])


async def test_a_request_goes_ahead_of_a_reading_which_then_goes_on():
    async with staged() as stage:
        await stage.line_for(stop(LONG_REPLY, "shop"))
        heard = overhear(stage)
        stage.ear.hold()
        assert await stage.ask(wire.Read()) == "shop"
        await stage.send(claude("PermissionRequest", "api"))
        await until(lambda: stage.ear.cut)
        stage.ear.release()
        await until(lambda: len(stage.ear.lines) == 5)
        assert (await stage.spoken())[-1]["kind"] == "permission"
        assert [text for text, _ in heard] == [PARAGRAPHS[0], *PARAGRAPHS]
        with pytest.raises(UserError, match='"api" has not replied'):
            await stage.ask(wire.Read())


async def test_skip_a_mute_or_a_prompt_ends_a_reading():
    async with staged() as stage:
        await stage.line_for(stop(LONG_REPLY, "shop"))
        stage.ear.hold()
        for cuts, ending in enumerate((wire.Skip(), wire.Mute(), None), 1):
            await stage.ask(wire.Read("sh"))
            await until(lambda: stage.ear.is_playing)
            await (stage.ask(ending) if ending else stage.send(prompt(project="shop")))
            await until(lambda cuts=cuts: stage.ear.cut == cuts)
            await stage.ask(wire.Unmute())
            assert await stage.ask(wire.Skip()) is False


@pytest.mark.parametrize(
    ("ending", "problem"), [(wire.Skip(), "skipped before its end"), (wire.Mute(), "short: muted")]
)
async def test_a_reading_that_ends_before_it_is_known_to_sound_is_no_success(ending, problem):
    async def end_it():
        await until(lambda: stage.ear.is_playing)
        await stage.ask(ending)

    async with staged() as stage, trio.open_nursery() as nursery:
        await stage.line_for(stop(LONG_REPLY, "shop"))
        [agent] = stage.daemon.board.agents.values()
        reading = Reading(agent, deque(PARAGRAPHS), "en", agent.prompted_at, may_be_silent=True)
        stage.ear.hold()
        nursery.start_soon(end_it)
        with pytest.raises(UserError, match=problem):
            await stage.daemon.speaker.read(reading)


async def test_a_reading_and_a_qualifier_reach_a_cloud_voice_only_with_consent():
    async with staged() as stage:
        cloud = {"CC_TTS_PROVIDERS": "elevenlabs"}
        await stage.ask(wire.Mute())
        await stage.send(*(stop(project="shop", session=s) for s in "ab"), env=cloud)
        await stage.settled()
        daemon = stage.daemon
        agent = daemon.board.agents["claude-code", "a"]
        assert agent.preferences.engines == ("elevenlabs",)
        assert daemon.composer.reading_voice(agent, "en", "low").engines == ("system",)
        name = daemon.phrasebook.name(name_of(agent), agent.preferences, "en")
        assert name.voice.engines == ("system",)


def test_the_commands_with_a_real_sound_server(room):
    with Daemon() as daemon:
        assert run_cli("skip").stdout == "Nothing is playing.\n"
        daemon.send(stop(f"{DONE}\n\n{LONG_REPLY * 5}", "shop"))
        [record] = daemon.settled()
        assert run_cli("again").stdout.startswith(f"{record['text']} Fixed the login bug.")
        room.forget()
        assert "last reply of shop" in run_cli("read").stdout
        eventually(lambda: room.began)
        assert "Skipped" in run_cli("skip").stdout
        assert run_cli("skip").stdout == "Nothing is playing.\n"
