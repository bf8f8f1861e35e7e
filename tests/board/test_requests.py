"""No request goes unheard, whatever else the agent has running."""

from itertools import permutations

import pytest

from support.payloads import FAILED, QUESTION, claude, prompt, recorded, stop
from support.scene import Scene
from thanos_voice.board import reasons
from thanos_voice.events import EventType
from thanos_voice.outputs.summaries import summarise

NOTIFIED = claude("UserPromptSubmit.task_notification")
SUBAGENT = [{"id": "a1", "type": "subagent", "status": "running"}]
SIGN_IN = {"tool_name": "mcp__desk__sign_in", "tool_input": {}}


def call(host, event, command, **changes):
    return recorded(host, event, tool_input={"command": command}, tool_use_id=command, **changes)


def notice(kind):
    return claude("Notification.permission_prompt", notification_type=kind)


def open_kinds(scene):
    return [news.kind for news in scene.board.open_requests()]


@pytest.mark.parametrize(
    ("entry", "settings", "is_spoken"),
    [
        ("cli", {}, True),
        ("claude-vscode", {}, True),
        ("sdk-ts", {}, False),
        ("sdk-ts", {"sdk": True}, True),
        ("sdk-py", {"sdk": True}, True),
        ("sdk-py", {"headless": True}, True),
        ("sdk-cli", {"sdk": True}, False),
    ],
)
def test_only_the_sdks_entry_points_are_headless(entry, settings, is_spoken):
    env = {"CLAUDE_CODE_ENTRYPOINT": entry, "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    scene = Scene(**settings).send(claude("PermissionRequest"), env=env)
    assert scene.kinds() == open_kinds(scene) == ["permission"] * is_spoken
    assert scene.board.has_ignored_sdk == (entry == "sdk-ts" and not is_spoken)


@pytest.mark.parametrize("host", ["codex", "claude-code"])
@pytest.mark.parametrize("gap", [0, 0.1, 5])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_request_lasts_until_its_own_call_ends(host, gap, order):
    scene = Scene().send(call(host, "PreToolUse", "npm install"), host=host)
    racing = [("PermissionRequest", "npm install"), ("PreToolUse", "ls"), ("PostToolUse", "ls")]
    for index in order:
        scene.send(call(host, *racing[index]), host=host).wait(gap)
    assert scene.kinds() == open_kinds(scene) == ["permission"]
    assert open_kinds(scene.send(call(host, "PostToolUse", "npm install"), host=host)) == []


def test_a_call_whose_arguments_the_user_changed_still_ends_its_request():
    asked = [call("claude-code", name, "rm -r /") for name in ("PreToolUse", "PermissionRequest")]
    ended = call("claude-code", "PostToolUse", "rm -r build") | {"tool_use_id": "rm -r /"}
    assert open_kinds(Scene().send(*asked, ended)) == []


def test_geminis_request_belongs_to_the_command_that_it_names():
    asked = recorded("gemini", "Notification", details={"type": "exec", "command": "make"})
    started = [call("gemini", "BeforeTool", command) for command in ("make", "ls")]
    scene = Scene().send(*started, asked, call("gemini", "AfterTool", "ls"), host="gemini")
    assert open_kinds(scene) == ["permission"]
    assert open_kinds(scene.send(call("gemini", "AfterTool", "make"), host="gemini")) == []


def test_a_request_is_not_repeated_once_the_agent_has_moved_on_to_other_calls():
    scene = Scene().send(claude("PermissionRequest", tool_name="Edit"))
    assert scene.kinds() == ["permission"]
    assert scene.wait(30).send(claude("PreToolUse")).hear(600) == []
    assert [news.is_known_unanswered for news in scene.board.open_requests()] == [False]


@pytest.mark.parametrize(("reply", "kind"), [(QUESTION, "question"), (FAILED, "failed")])
@pytest.mark.parametrize("task", ["subagent", "teammate", "monitor", "workflow", "shell"])
def test_background_work_holds_back_only_done(reply, kind, task):
    tasks = [SUBAGENT[0] | {"type": task}]
    assert Scene().send(prompt(), stop(reply, background_tasks=tasks)).kinds(0) == [kind]


@pytest.mark.parametrize("machine", [NOTIFIED, prompt("Look at the deploy")])
def test_only_the_user_answers_a_question(machine):
    jobs = [{"prompt": "Look at the deploy", "recurring": True}]
    scene = Scene(remind_minutes=0).send(prompt(), stop(QUESTION, session_crons=jobs))
    assert scene.kinds() == ["question"]
    scene.wait(60).send(machine, claude("PreToolUse"), claude("PostToolUse"), stop())
    assert (scene.hear(), open_kinds(scene)) == ([], ["question"])
    scene.send(prompt("Use SQLite"), stop())
    assert (scene.kinds(), open_kinds(scene)) == (["done"], [])


@pytest.mark.parametrize(
    "name", ["elicitation_dialog", "elicitation_url_dialog", "agent_needs_input"]
)
def test_a_notice_that_input_is_needed_is_a_question(name):
    scene = Scene().send(claude("PreToolUse", **SIGN_IN), notice(name))
    assert scene.kinds() == ["question"]
    assert open_kinds(scene.send(claude("PostToolUse", **SIGN_IN))) == []


def test_an_elicitation_is_one_question_from_its_hook_to_its_result():
    asked = claude("SessionStart", hook_event_name="Elicitation", message="Sign in to the desk")
    scene = Scene().send(claude("PreToolUse", **SIGN_IN), claude("PreToolUse"), asked)
    assert scene.kinds() == ["question"]
    scene.wait(6).send(claude("PostToolUse"), notice("elicitation_url_dialog"))
    assert (scene.hear(), open_kinds(scene)) == ([], ["question"])
    assert open_kinds(scene.send(asked | {"hook_event_name": "ElicitationResult"})) == []


@pytest.mark.parametrize(
    "change", [{"muted": ("project",)}, {"remind_minutes": 0}], ids=["muted", "no reminders"]
)
def test_a_reload_silences_a_pending_reminder(change):
    scene = Scene().send(stop(QUESTION), stop(QUESTION, "other"))
    scene.hear()
    assert scene.reload(**change).hear(600) == ["question other"] * ("muted" in change)


def test_a_request_is_told_once_its_project_is_unmuted():
    scene = Scene().send(stop(QUESTION)).reload(muted=("project",))
    assert (scene.hear(), open_kinds(scene)) == ([], [])
    assert (scene.reload().hear(), open_kinds(scene)) == (["question project"], ["question"])
    assert scene.reload().hear() == []


def test_a_request_is_told_once_the_sdk_is_announced():
    scene = Scene().send(stop(QUESTION), env={"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"})
    assert scene.reload().hear() == []
    assert scene.reload(sdk=True).hear() == ["question project"]


@pytest.mark.parametrize(
    ("tool", "silent_seconds", "left"),
    [("Edit", 5, ["permission"]), ("Edit", 600, []), ("Bash", 5, [])],
)
def test_a_queued_prompt_leaves_a_subagents_request_that_is_surely_open(tool, silent_seconds, left):
    own = {"agent_id": "helper", "agent_type": "worker"}
    scene = Scene().send(
        prompt(), claude("SubagentStart", **own), claude("PermissionRequest", tool_name=tool, **own)
    )
    assert open_kinds(scene.wait(silent_seconds).send(prompt("Update the docs too"))) == left
    assert open_kinds(scene.send(claude("SubagentStop", **own))) == []


@pytest.mark.parametrize("text", ["Should I use zebrafish for staging?", "Run it with zebrafish"])
def test_a_request_does_not_repeat_a_password_from_the_prompt(text):
    name = "PreToolUse.AskUserQuestion" if text.endswith("?") else "PermissionRequest"
    arguments = {"questions": [{"question": text}], "command": "make", "description": text}
    request = claude(name, tool_input=arguments)
    prompts = {
        "The database password is zebrafish": False,
        "Use zebrafish": True,
        "Add a password reset page": True,
    }
    for typed, is_said in prompts.items():
        [news] = Scene().send(prompt(typed), request).board.open_requests()
        assert ("zebrafish" in summarise(news.event, news.kind)) == is_said


def test_news_from_elsewhere_unmutes_no_other_news_of_its_agent():
    elsewhere = claude("PermissionRequest", agent_id="helper", cwd="/tmp/elsewhere")
    scene = Scene().send(prompt(), elsewhere, claude("PermissionRequest"))
    scene.reload(muted=("project",)).reload(muted=("project",))
    assert scene.hear() == ["permission elsewhere"]


def test_no_reload_unmutes_a_session_that_muted_itself():
    assert Scene().send(stop(QUESTION), env={"THANOS_VOICE_MUTE": "1"}).reload().hear() == []


def fail_to_play(scene):
    line = scene.wait(1).begin_line()
    scene.agenda.finish(line, "no sound device", scene.now)
    return scene


def test_news_that_met_no_sound_device_is_said_when_there_is_one():
    scene = fail_to_play(fail_to_play(Scene().send(stop(QUESTION), stop(project="b"))))
    fail_to_play(scene.send(stop(project="over"))).send(prompt(project="over"))
    assert scene.hear(60) == []
    scene.agenda.retry_unheard((), scene.now)
    assert scene.hear() == ["question project, done b"] and scene.agenda.unheard() == []


def test_a_device_that_never_works_is_not_tried_for_ever():
    scene, tries = Scene().send(claude("PermissionRequest")), 0
    while scene.backlog:
        tries += 1
        fail_to_play(scene).wait(3600).agenda.retry_unheard((), scene.now)
    assert tries == 6


def test_the_hosts_notice_is_no_repeat_of_what_nobody_heard():
    scene = fail_to_play(Scene().send(claude("PermissionRequest")))
    assert scene.wait(5).send(notice("permission_prompt")).kinds() == ["permission"]


def test_a_request_in_the_watched_pane_is_said_once_the_user_looks_away():
    pane = {"TMUX": "/tmp/tmux,1,0", "TMUX_PANE": "%1"}
    scene = Scene(skip_focused_tmux_pane=True).send(stop(QUESTION), stop(project="b"), env=pane)
    in_view = {tuple(pane.values())}
    for _ in range(2):
        scene.begin_line(audible=False)
        scene.agenda.skip_watched(in_view)
    scene.agenda.retry_unheard(in_view, scene.now)
    assert scene.hear() == [] and {fate for _, fate in scene.fates} == {reasons.WATCHED}
    scene.agenda.retry_unheard((), scene.now)
    assert scene.hear() == ["question project"]


def plan(event, title, call_id=""):
    arguments = {"plan": f"# {title}\n"}
    return claude(event, tool_name="ExitPlanMode", tool_input=arguments, tool_use_id=call_id)


@pytest.mark.parametrize("first_order", [1, -1])
@pytest.mark.parametrize("second_order", [1, -1])
@pytest.mark.parametrize("was_refusal_seen", [True, False])
def test_a_revised_plan_is_asked_about_once_more(first_order, second_order, was_refusal_seen):
    def asking(title, order):
        return [plan("PreToolUse", title, title), plan("PermissionRequest", title)][::order]

    scene = Scene().send(prompt(), *asking("Move all", first_order))
    assert scene.kinds(after=5) == ["question"]
    if was_refusal_seen:
        [agent] = scene.board.agents.values()
        [(its_call, news)] = agent.requests.items()
        scene.apply(agent.event_about(its_call, news, EventType.ANSWERED))
        assert open_kinds(scene) == []
    scene.send(*asking("Move some", second_order))
    assert scene.kinds(after=5) == ["question"]
    assert [news.event.header for news in scene.board.open_requests()] == ["Move some"]


def test_reads_of_two_parts_of_one_file_are_two_requests():
    def read(event, offset):
        arguments = {"file_path": "/var/log/app.log", "offset": offset}
        return claude(event, tool_name="Read", tool_input=arguments, tool_use_id=f"id{offset}")

    asked = (read(event, at) for at in (0, 300) for event in ("PreToolUse", "PermissionRequest"))
    scene = Scene().send(*asked)
    assert open_kinds(scene.send(read("PostToolUse", 0))) == ["permission"]
    assert open_kinds(scene.send(read("PostToolUse", 300))) == []


@pytest.mark.parametrize("begins", [prompt(), claude("UserPromptSubmit.task_notification")])
@pytest.mark.parametrize("is_in_background", [True, False])
def test_a_refusal_leaves_only_a_background_subagents_request_open(is_in_background, begins):
    start = {"tool_name": "Agent", "tool_input": {"prompt": "Tidy up"}, "tool_use_id": "start"}
    scene = Scene().send(begins, claude("PreToolUse", **start))
    if is_in_background:
        scene.send(claude("PostToolUse", **start))
    scene.send(claude("PreToolUse.AskUserQuestion"), claude("PermissionRequest", agent_id="a1"))
    assert len(open_kinds(scene)) == 2
    scene.send(claude("Interrupt.permission_denied"))
    assert open_kinds(scene) == ["permission"] * is_in_background
