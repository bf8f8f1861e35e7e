"""The kind that claims nothing, from the socket to the last clip."""

import json

import pytest

from support.daemon import Daemon
from support.home import run_cli
from support.openrouter import OpenRouter
from support.payloads import claude, prompt, stop
from support.stage import staged, until
from thanos_voice.base import paths
from thanos_voice.ipc import wire
from thanos_voice.words.excerpt import claims_success, excerpt

WAITING = "I've started the suite and will report back."
HALF_DONE = "Fixed the login bug. All 12 tests pass. The export is next."


def with_open_todo(reply, project="project"):
    todos = {"todos": [{"status": "pending"}]}
    listed = claude("PostToolUse", project, tool_name="TodoWrite", tool_input=todos)
    return prompt(project=project), listed, stop(reply, project)


@pytest.mark.parametrize("pack", ["thanos", "plain"])
@pytest.mark.parametrize("score", [30, 65, 90])
async def test_both_packs_claim_nothing_in_any_tier(pack, score):
    async with staged(f'[voice]\nengines = ["system"]\npack = "{pack}"', score) as stage:
        record = await stage.line_for(*with_open_todo(HALF_DONE))
    assert (record["kind"], record["outcome"]) == ("stopped", "spoken")
    assert any(word in record["text"] for word in ("pause", "stopped", "turn has ended"))
    assert record["text"].endswith("The export is next.") == (score == 90)
    assert "pass" not in record["text"]


async def test_a_pack_from_before_the_kind_gets_a_neutral_line():
    (paths.config_dir() / "packs").mkdir(parents=True)
    (paths.config_dir() / "packs/chef.toml").write_text('[done]\nall = ["Order up."]')
    async with staged('[voice]\nengines = ["system"]\npack = "chef"') as stage:
        record = await stage.line_for(*with_open_todo(HALF_DONE))
    assert record["text"] == "The work has stopped."


async def test_a_merged_line_keeps_it_apart_from_done():
    async with staged() as stage:
        await stage.ask(wire.Mute())
        await stage.send(*with_open_todo(HALF_DONE, "api"), *with_open_todo(HALF_DONE, "docs"))
        await stage.line_for(stop(project="billing"))
        await stage.ask(wire.Unmute())
        await until(lambda: stage.ear.lines)
        [text] = {record["text"] for record in await stage.spoken()}
    assert text.endswith("api, docs: The work has stopped. billing: The work is done.")


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (WAITING, WAITING),
        ("Done! Everything works. All 12 tests pass.", ""),
        ("Fixed the parser. The build is still running.",) * 2,
        ("2 of 5 agents complete.",) * 2,
        (
            "The schema is done, but the import is not.",
            "The schema is done, but the import is not.",
        ),
        ("The refactor is complete. Let me know if it breaks.", ""),
        ("The migration is finished and nothing remains.", ""),
    ],
)
def test_its_excerpt_tells_what_is_left_and_no_success(reply, line):
    assert excerpt(reply, "stopped") == line
    assert not claims_success(line)


@pytest.mark.parametrize(
    ("answer", "is_used"),
    [
        ("The login bug is fixed and all 12 tests pass.", False),
        ("The export is still to do next.", True),
    ],
)
async def test_a_model_may_not_claim_success_for_it(answer, is_used):
    with OpenRouter(answer) as llm:
        settings = f'[llm]\nbase_url="{llm.base_url}"\ndeadline_seconds=60\nenabled=true'
        async with staged(settings, 90) as stage:
            record = await stage.line_for(*with_open_todo(HALF_DONE))
    assert record["text"].endswith(answer if is_used else "The export is next.")


async def test_cc_hooks_gets_no_template_for_it():
    async with staged() as stage:
        assert await stage.ask(wire.GetCompletion("Run it", "Fixed the bug.", "s"))
        assert await stage.ask(wire.GetCompletion("Run it", WAITING, "s")) is None


def test_doctor_names_the_setting_once_an_agent_on_the_sdk_went_unheard():
    def fixes():
        checks = json.loads(run_cli("doctor", "--json").stdout)["checks"]
        return [check["fix"] for check in checks if check["name"] == "sdk"]

    with Daemon() as daemon:
        daemon.send(stop(), env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
        assert daemon.settled() and fixes() == []
        daemon.send(stop(project="editor"), env={"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"})
        assert daemon.settled(2) and "config set announce.sdk true" in fixes()[0]
        assert run_cli("config", "set", "announce.sdk", "true").returncode == 0
        assert fixes() == []
