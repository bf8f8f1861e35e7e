"""The defaults against servers that differ in what they take, and models that come and go."""

import errno
from datetime import date, timedelta

import pytest
import trio

from support.home import run_cli, write_settings
from support.openrouter import KEY, LINE
from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.base.spending import Ledger
from thanos_voice.llm.endpoint import is_nearby
from thanos_voice.llm.key_check import check_key, model_warning
from thanos_voice.llm.prompt import REASONING_TOKENS, Brief, request_body
from thanos_voice.llm.writer import STAYS_LOADED_SECONDS, WriterError
from thanos_voice.settings.llm import LlmSettings
from thanos_voice.settings.parse import parse_settings
from thanos_voice.setup.doctor import outside

BRIEF = Brief(kind="done", prompt="Fix the login bug", reply="Fixed it. All 12 tests pass.")
DEFAULT, (FALLBACK,) = LlmSettings().model, LlmSettings().fallback_models
OLD = "openai/gpt-4o-mini"


def older_openai(body):
    return "reasoning_effort" in body and "Unrecognized request argument supplied: reasoning_effort"


def newer_openai(*efforts):
    def objection(body):
        if "max_tokens" in body:
            return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if (effort := body.get("reasoning_effort", efforts[0])) not in efforts:
            return (
                f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this "
                f"model. Supported values are: {', '.join(map(repr, efforts))}."
            )
        return "temperature" in body and "Unsupported value: 'temperature' does not support 0.3."

    return objection


def silent_about_why(body):
    return "reasoning_effort" in body and "Request contains an invalid argument."


def ollama_without_thinking(body):
    return body.get("reasoning_effort", "none") != "none" and '"gemma" does not support thinking'


def old_token_limit_only(body):
    return "max_completion_tokens" in body and "Extra inputs: max_completion_tokens"


ROOM = 80 + REASONING_TOKENS


@pytest.mark.parametrize(
    ("objection", "reasoning", "parameters"),
    [
        (None, "none", {"max_tokens": 80, "temperature": 0.3, "reasoning_effort": "none"}),
        (older_openai, "none", {"max_tokens": ROOM, "temperature": 0.3}),
        (silent_about_why, "none", {"max_tokens": ROOM, "temperature": 0.3}),
        (newer_openai("none"), "none", {"max_completion_tokens": 80, "reasoning_effort": "none"}),
        (newer_openai("low"), "none", {"max_completion_tokens": ROOM, "reasoning_effort": "low"}),
        (newer_openai("high"), "minimal", {"max_completion_tokens": ROOM}),
        (ollama_without_thinking, "low", {"max_completion_tokens": ROOM}),
        (old_token_limit_only, "default", {"max_tokens": ROOM}),
    ],
)
async def test_a_refused_parameter_is_given_up_once(
    openrouter, make_writer, objection, reasoning, parameters
):
    openrouter.objection = objection
    writer = make_writer(base_url=f"{openrouter.url}/v1", reasoning=reasoning)
    assert await writer.write(BRIEF) == LINE
    assert Ledger().used("llm_calls") == len(openrouter.chats)
    openrouter.requests.clear()
    assert await writer.write(BRIEF) == LINE
    messages = request_body(BRIEF, writer.settings)["messages"]
    assert openrouter.chats == [{"model": DEFAULT, "messages": messages, **parameters}]
    assert writer.notices() == []


async def test_a_parameter_that_a_server_fails_on_is_given_up_too(openrouter, make_writer):
    openrouter.objection, openrouter.objection_status = older_openai, 500
    assert await make_writer(base_url=f"{openrouter.url}/v1").write(BRIEF) == LINE
    assert ["reasoning_effort" in chat for chat in openrouter.chats] == [True, False]


@pytest.mark.parametrize(("fault", "tries"), [("is too large", 1), ("is not allowed", 2)])
async def test_no_request_goes_without_a_limit_on_tokens(openrouter, make_writer, fault, tries):
    openrouter.objection = lambda _: f"'max_tokens' or 'max_completion_tokens' {fault}"
    with pytest.raises(WriterError):
        await make_writer(base_url=f"{openrouter.url}/v1").write(BRIEF)
    limits = [chat.get("max_tokens") or chat["max_completion_tokens"] for chat in openrouter.chats]
    assert limits == [80] * tries


async def test_a_server_that_has_answered_is_not_suspected_of_a_parameter(openrouter, make_writer):
    writer = make_writer(base_url=f"{openrouter.url}/v1")
    await writer.write(BRIEF)
    openrouter.objection = lambda _: "The content was filtered."
    with pytest.raises(WriterError):
        await writer.write(BRIEF)
    assert [chat["reasoning_effort"] for chat in openrouter.chats] == ["none", "none"]


async def test_lines_that_are_refused_together_all_get_through(openrouter, make_writer):
    openrouter.objection = newer_openai("low")
    writer = make_writer(base_url=f"{openrouter.url}/v1")
    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(writer.write, BRIEF)
    await writer.write(BRIEF)
    assert openrouter.chats[-1]["reasoning_effort"] == "low"


async def test_a_server_that_refuses_everything_never_loses_the_data_policy(
    openrouter, make_writer
):
    openrouter.objection = lambda body: f"Provider refuses: {', '.join(body)}; mandatory"
    with pytest.raises(WriterError):
        await make_writer().write(BRIEF)
    assert len(openrouter.chats) <= 6
    assert {chat["provider"]["data_collection"] for chat in openrouter.chats} == {"deny"}


@pytest.mark.parametrize(
    ("model", "retired", "used"), [(OLD, OLD, FALLBACK), (DEFAULT, FALLBACK, DEFAULT)]
)
async def test_a_retired_model_does_not_end_fresh_lines(
    openrouter, make_writer, model, retired, used
):
    openrouter.objection = lambda body: (
        retired in (body["model"], *body.get("models", ())) and f"{retired} is not a valid model ID"
    )
    assert await make_writer(model=model).write(BRIEF) == LINE
    assert [(c["model"], c.get("models")) for c in openrouter.chats] == [
        (model, [FALLBACK]),
        (used, None),
    ]


@pytest.mark.parametrize("llm", [{"model": "a/b:free"}, {"fallback_models": ()}])
def test_no_fallback_that_the_user_would_not_want(llm):
    assert "models" not in request_body(BRIEF, LlmSettings(**llm))


@pytest.mark.parametrize("asked", [[], [FALLBACK]])
def test_another_makers_model_gives_way_only_to_a_fallback_that_is_written(asked):
    written = "".join(f'fallback_models = ["{name}"]' for name in asked)
    settings = parse_settings(f'[llm]\nmodel = "mistralai/mistral-small"\n{written}')
    assert request_body(BRIEF, settings.llm).get("models", []) == asked


def in_days(days):
    return str(date.today() + timedelta(days))


@pytest.mark.parametrize(
    ("model", "expiry", "words"),
    [
        (OLD, in_days(20), f"retires on {in_days(20)}. Without it, {FALLBACK}"),
        (f"{OLD}:nitro", in_days(-2), "retired on"),
        ("gone/model", None, "does not list gone/model"),
        (OLD, None, None),
        (OLD, "2098-12-31", None),
        (OLD, ["soon"], None),
        ("@preset/mine", None, None),
    ],
)
def test_a_models_end_is_foretold(openrouter, model, expiry, words):
    openrouter.models[OLD] = expiry
    warning = model_warning(LlmSettings(base_url=openrouter.base_url, model=model), KEY)
    assert words in warning.problem if words else warning is None


def test_login_and_doctor_warn_of_an_expiry(openrouter):
    openrouter.models[OLD] = in_days(20)
    text = f'[llm]\nenabled = true\nbase_url = "{openrouter.base_url}"\nmodel = "{OLD}"'
    write_settings(text)
    result = run_cli("login", "openrouter", stdin=KEY)
    assert result.returncode == 0 and in_days(20) in result.stdout
    [finding] = outside.check_llm(parse_settings(text), None)
    assert finding.status == "warning"
    assert f"`thanos-voice config set llm.model {DEFAULT}`" in finding.fix


async def test_lm_studio_is_accepted_and_a_wrong_path_is_named(openrouter, make_writer):
    openrouter.has_key_route, openrouter.is_lm_studio = False, True
    assert await trio.to_thread.run_sync(check_key, f"{openrouter.url}/v1", KEY) is None
    with pytest.raises(UserError, match="not an LLM server"):
        await trio.to_thread.run_sync(check_key, openrouter.url, KEY)
    with pytest.raises(WriterError, match="address is unknown"):
        await make_writer(base_url=openrouter.url).write(BRIEF)


async def loaded(writer):
    """One round of the writer's own task."""
    async with trio.open_nursery() as nursery:
        nursery.start_soon(writer.run)
        while not writer._wanted._event.statistics().tasks_waiting:
            await trio.sleep(0.01)
        nursery.cancel_scope.cancel()


async def test_a_local_model_is_loaded_at_the_prompt_beyond_the_deadline(openrouter, make_writer):
    now = [0.0]
    writer = make_writer(
        base_url=f"{openrouter.url}/v1", deadline_seconds=0.001, clock=lambda: now[0]
    )
    # Only a client that stayed for the refusal can send the second request.
    openrouter.delay_seconds, openrouter.objection = 0.05, older_openai
    await loaded(writer)
    assert openrouter.chats == []
    for seconds, model, calls in [
        (0, "", 2),
        (1, "", 2),
        (STAYS_LOADED_SECONDS, "", 3),
        (0, "b", 5),
        (0, "", 5),
    ]:
        now[0] += seconds
        writer.prepare(model)
        await loaded(writer)
        assert len(openrouter.chats) == Ledger().used("llm_calls") == calls
    assert openrouter.chats[0]["messages"] == [{"role": "user", "content": "Hello"}]
    assert openrouter.chats[-1]["model"] == "b"


@pytest.mark.parametrize(
    ("host", "expected"),
    [("192.168.1.5", True), ("[::1]", True), ("studio.local", True), ("llm.example", False)],
)
def test_which_servers_are_nearby(host, expected):
    assert is_nearby(f"http://{host}:11434/v1") == expected


@pytest.mark.parametrize(("name", "words"), [("darwin", "Local Network"), ("linux", "be reached")])
async def test_a_mac_that_bars_the_local_network_is_named(make_writer, monkeypatch, name, words):
    async def no_route(*_):
        raise OSError(errno.EHOSTUNREACH, "No route to host")

    monkeypatch.setattr(system, "NAME", name)
    monkeypatch.setattr("trio._socket._SocketType.connect", no_route)
    with pytest.raises(WriterError, match=words):
        await make_writer().write(BRIEF)


def test_doctor_gives_a_person_without_a_ring_the_command():
    def fix(text):
        [finding] = outside.check_readiness(parse_settings(text), None)
        return finding.fix

    assert "`thanos-voice config set readiness.fallback 80`" in fix("")
    assert "readiness.fallback 90`" in fix("readiness.high_from = 90")
    assert "config set" not in fix("readiness.fallback = 80")
