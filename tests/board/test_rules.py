from datetime import time
from itertools import permutations

import pytest
from msgspec.structs import replace

from support.payloads import FAILED, QUESTION, claude, opencode, prompt, recorded, stop
from support.scene import Scene
from thanos_voice.board import reasons
from thanos_voice.board.background import runs_for_ever
from thanos_voice.board.board import AGENT_EXPIRES_SECONDS, MAX_AGENTS
from thanos_voice.board.requests import LATE_HOOK_SECONDS
from thanos_voice.events import Process, Task
from thanos_voice.speech.quiet import within_hours

PERMISSION = claude("PermissionRequest")
ASKS = claude("PreToolUse.AskUserQuestion")
NOTICE = claude("Notification.permission_prompt")
NOTIFIED = claude("UserPromptSubmit.task_notification")


def bash(event, command, **changes):
    return claude(event, tool_input={"command": command}, **changes)


def with_shell(command, task="t1", reply="Started it. The rest is done."):
    tasks = [{"id": task, "type": "shell", "status": "running", "command": command}]
    return stop(reply, background_tasks=tasks)


@pytest.mark.parametrize(
    ("payload", "kind"),
    [
        (stop(), "done"),
        (stop(FAILED), "failed"),
        (stop(QUESTION), "question"),
        (claude("StopFailure.rate_limit"), "failed"),
        (PERMISSION, "permission"),
        (NOTICE, "permission"),
        (ASKS, "question"),
        (claude("PermissionRequest", tool_name="ExitPlanMode", tool_input={}), "question"),
    ],
)
def test_each_event_is_told_as_what_it_is(payload, kind):
    assert Scene().send(prompt(), payload).kinds() == [kind]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("SubagentStop", reasons.SUBAGENT),
        ("SubagentStop.compaction", reasons.COMPACTION),
        ("PreCompact", reasons.COMPACTION),
        ("Interrupt", reasons.INTERRUPTED),
        ("Interrupt.permission_denied", reasons.REFUSED),
        ("Stop.background_subagent", reasons.BACKGROUND_AGENTS),
        ("Notification.idle_prompt", reasons.REPEAT),  # It is older than the prompt.
    ],
)
def test_silence_leaves_a_reason(name, reason):
    scene = Scene().send(prompt(), claude(name))
    assert scene.hear(600) == []
    assert [fate for _, fate in scene.fates] == [reason]


def test_the_idle_notice_closes_no_request_from_between_turns():
    asks = claude("Notification.permission_prompt", notification_type="agent_needs_input")
    scene = Scene().send(prompt(), stop(), asks).wait(60)
    assert scene.send(claude("Notification.idle_prompt")).board.open_requests()


def test_the_idle_notice_ends_a_turn_whose_end_was_missed():
    scene = Scene().send(prompt(), claude("PermissionRequest"))
    assert scene.kinds(70) == ["permission"]
    assert scene.send(claude("Notification.idle_prompt")).kinds() == ["stopped"]
    assert scene.kinds(3600) == [] and scene.board.open_requests() == []
    assert scene.send(claude("Notification.idle_prompt")).kinds() == []


def test_the_same_event_speaks_once_and_the_same_words_later_speak_again():
    scene = Scene()
    assert scene.send(prompt(), stop(), stop()).kinds() == ["done"]
    assert scene.send(stop()).kinds() == []
    assert scene.send(prompt(), stop()).kinds() == ["done"]
    assert scene.send(stop(prompt_id="next")).kinds() == ["done"]


def test_one_question_reported_three_ways_is_said_once():
    scene = Scene().send(ASKS, claude("PermissionRequest.AskUserQuestion"))
    assert scene.kinds() == ["question"]
    assert scene.wait(6).send(NOTICE).kinds() == []
    assert scene.fates[1:] == [("question", reasons.REPEAT)] * 2


def test_a_permission_granted_within_300_ms_stays_silent():
    scene = Scene().send(bash("PreToolUse", "ls"), bash("PermissionRequest", "ls"))
    assert scene.hear(0.3) == []
    assert scene.send(bash("PostToolUse", "ls")).hear() == []
    assert scene.fates == [("permission", reasons.ANSWERED)]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (prompt(), reasons.NEW_PROMPT),
        (claude("PostToolUse"), reasons.ANSWERED),
        (claude("PostToolUseFailure"), reasons.ANSWERED),
        (claude("Interrupt.permission_denied"), reasons.REFUSED),
        (claude("SessionEnd"), reasons.SESSION_ENDED),
    ],
)
def test_an_answered_request_is_withdrawn(answer, reason):
    scene = Scene().send(PERMISSION, answer)
    assert scene.hear(600) == []
    assert scene.fates[0] == ("permission", reason)
    assert scene.board.open_requests() == []


@pytest.mark.parametrize(
    "noise",
    [
        bash("PreToolUse", "deploy"),
        bash("PostToolUse", "ls"),
        claude("PostToolUse.in_subagent"),
        claude("SubagentStop"),
        NOTIFIED,
        prompt(project="other"),
    ],
    ids=["late hook", "sibling", "subagent", "subagent ends", "notification", "other session"],
)
def test_other_activity_is_no_answer(noise):
    calls = [bash("PreToolUse", "ls"), bash("PreToolUse", "deploy")]
    scene = Scene().send(prompt(), *calls, bash("PermissionRequest", "deploy"), noise)
    assert scene.kinds() == ["permission"]


def test_a_request_outlasts_a_call_that_starts_beside_it():
    scene = Scene().send(PERMISSION, bash("PreToolUse", "ls"))
    assert scene.wait(6).send(NOTICE).kinds() == ["permission"]


def test_a_request_that_was_heard_is_not_doubled_by_a_sibling_call_and_the_notice():
    scene = Scene().send(prompt(), ASKS)
    assert scene.kinds() == ["question"]
    scene.send(bash("PreToolUse", "ls"), bash("PostToolUse", "ls"))
    assert scene.wait(5).send(NOTICE).kinds() == []
    assert scene.kinds(300) == ["question"]


def edit(event, old):
    return claude(event, tool_name="Edit", tool_input={"file_path": "/a.py", "old_string": old})


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("first_was_asked", [True, False])
def test_the_next_edits_request_survives_any_order_of_the_hooks(order, first_was_asked):
    scene = Scene().send(prompt(), edit("PreToolUse", "a"))
    scene.send(*[edit("PermissionRequest", "a")] * first_was_asked).hear(4)
    racing = [edit("PostToolUse", "a"), edit("PreToolUse", "b"), edit("PermissionRequest", "b")]
    assert scene.send(*(racing[n] for n in order)).kinds() == ["permission"]
    assert scene.send(edit("PostToolUse", "b")).hear(600) == []


def test_a_plan_is_one_request_however_its_arguments_are_filled_in():
    started = claude("PreToolUse", tool_name="ExitPlanMode", tool_input={})
    asked = claude("PermissionRequest", tool_name="ExitPlanMode", tool_input={"plan": "Do it"})
    assert len(Scene().send(started, asked).board.open_requests()) == 1


def test_an_interrupt_after_a_queued_prompt_is_not_done():
    scene = Scene().send(
        opencode("chat.message", text="Build it"),
        opencode("tool.execute.before", callID="c"),
        opencode("chat.message", text="No, wait"),
        opencode("session.error", error={"name": "MessageAbortedError"}),
        opencode("session.idle"),
        opencode("tool.execute.after", callID="c"),
        opencode("session.idle"),
        host="opencode",
    )
    assert scene.hear() == []


@pytest.mark.parametrize("failure", [stop(FAILED), claude("StopFailure.rate_limit")])
def test_a_failure_outlives_the_prompt_queued_behind_it_until_that_turn_works(failure):
    scene = Scene().send(prompt(), failure, prompt(prompt_id="next"))
    assert scene.kinds() == ["failed"]
    scene.send(bash("PreToolUse", "make", prompt_id="next"))
    assert [agent.result for agent in scene.board.live_agents()] == [None]


def test_an_interrupt_of_the_queued_turn_takes_the_failure_off_the_board():
    scene = Scene().send(prompt(), stop(FAILED), prompt(prompt_id="next"))
    assert scene.kinds(5) == ["failed"]
    scene.send(claude("Interrupt", prompt_id="next"))
    assert scene.standings == ["idle"]


@pytest.mark.parametrize(
    ("ending", "seconds"),
    [
        (stop(), 0),
        (stop(FAILED), LATE_HOOK_SECONDS),
        (stop(FAILED), -60),  # The clock was set back.
    ],
)
def test_any_other_prompt_takes_the_last_result_back(ending, seconds):
    scene = Scene().send(prompt(), ending).wait(seconds).send(prompt(prompt_id="next"))
    assert scene.hear(100) == []
    assert scene.standings == ["working"]


@pytest.mark.parametrize(("turn", "heard"), [("", []), ("next", ["failed"])])
def test_a_prompt_that_names_no_turn_may_be_a_hook_that_sends_the_agent_back(turn, heard):
    scene = Scene().send(prompt(), stop(FAILED, stop_hook_active=True), prompt(prompt_id=turn))
    assert scene.kinds(100) == heard


def test_asking_for_the_same_command_again_is_a_new_request():
    again = [bash("PreToolUse", "make"), bash("PermissionRequest", "make")]
    scene = Scene()
    assert scene.send(*again).kinds() == ["permission"]
    assert scene.wait(5).send(*again).kinds() == ["permission"]


def test_a_background_agents_request_outlives_the_main_turn():
    request = claude("PermissionRequest", agent_id="a1")
    assert Scene().send(request, claude("Stop.background_subagent")).kinds() == ["permission"]


@pytest.mark.parametrize("reply", ["Done. All tests pass.", FAILED])
def test_a_sessions_end_keeps_its_result(reply):
    assert len(Scene(session_end=True).send(stop(reply), claude("SessionEnd")).hear()) == 2


def test_going_back_to_work_withdraws_done_but_a_late_hook_does_not():
    assert Scene().send(stop()).wait(3).send(claude("PreToolUse")).hear() == []
    assert Scene().send(stop(), claude("PreToolUse", prompt_id="next")).hear() == []
    late = Scene().send(prompt(), claude("PreToolUse"), stop(), claude("PostToolUse"))
    assert late.kinds() == ["done"]


def test_only_a_typed_prompt_stops_the_playing_line():
    scene = Scene().send(stop())
    line = scene.begin_line()
    scene.send(NOTIFIED, claude("PreToolUse"), prompt(project="other"))
    assert scene.backlog.current is line
    scene = Scene().send(stop())
    scene.begin_line()
    assert scene.send(prompt()).backlog.current is None
    assert scene.fates == [("done", reasons.NEW_PROMPT)]


def test_a_prompt_stops_a_line_even_after_the_agent_resumed():
    scene = Scene().send(stop())
    scene.begin_line()
    assert scene.send(claude("PreToolUse"), prompt()).backlog.current is None


def test_the_last_stop_speaks_after_background_agents():
    scene = Scene().send(prompt(), claude("Stop.background_subagent"))
    assert scene.wait(900).send(NOTIFIED, stop()).kinds() == ["done"]


def test_a_workflow_is_background_agents():
    tasks = [{"id": "w1", "type": "workflow", "status": "running"}]
    assert Scene().send(stop(background_tasks=tasks)).hear(600) == []


def test_a_background_command_holds_the_line_for_two_minutes_at_most():
    scene = Scene().send(with_shell("pytest"))
    assert scene.hear(119) == []
    assert scene.kinds(1) == ["done"]


def test_a_background_commands_outcome_replaces_the_held_line():
    scene = Scene().send(with_shell("pytest")).wait(100).send(NOTIFIED)
    assert scene.hear(60) == []
    assert scene.send(stop(FAILED)).kinds() == ["failed"]


def test_what_does_not_hold_the_line():
    assert Scene().send(with_shell("npm run dev")).kinds(0) == ["done"]
    assert Scene().send(with_shell("pytest", reply=FAILED)).kinds(0) == ["failed"]
    old = Scene().send(with_shell("./job"), prompt(), with_shell("./job"))
    assert old.kinds(0) == ["done"]


@pytest.mark.parametrize(
    "command",
    [
        "npm run dev",
        "npm start",
        "pnpm --filter web dev",
        "yarn test:watch",
        "vite",
        "next dev -p 3000",
        "python -m http.server 8000",
        "python manage.py runserver",
        "uvicorn app:app --reload",
        "cargo watch -x test",
        "tsc -w",
        "jest --watchAll",
        "tail -f log",
        "docker compose up",
        "node server.js",
        "mkdocs serve",
        "hugo server -D",
        "rails s",
        "kubectl port-forward x 80",
        "flask run",
        "go run ./cmd/server",
        "docker logs -f db",
    ],
)
def test_servers_and_watchers_are_recognised(command):
    assert runs_for_ever(Task("1", "command", command))


@pytest.mark.parametrize(
    "command",
    [
        "sleep 8",
        "npm test",
        "npm run build",
        "pytest tests/server",
        "vite build",
        "make -j8",
        "pytest tests/test_server.py > /dev/null",
        "npm install --save-dev jest",
        "cd server && npm test",
        "gh run watch 12",
        "jest --watchAll=false",
        "cargo build -p server",
        "git push origin dev",
    ],
)
def test_commands_that_end_are_not_servers(command):
    assert not runs_for_ever(Task("1", "command", command, "Run the server tests"))


@pytest.mark.parametrize(
    "env",
    [
        {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"} | more
        for more in ({}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    ],
)
def test_headless_runs_speak_only_on_request(env):
    scene = Scene().send(PERMISSION, stop(), env=env)
    assert scene.fates == [("permission", reasons.HEADLESS), ("done", reasons.HEADLESS)]
    assert Scene(headless=True).send(stop(), env=env).kinds() == ["done"]


@pytest.mark.parametrize(
    ("attended", "language", "kinds"), [("1", "de", []), ("0", None, ["done"])]
)
def test_a_background_sessions_variables_can_only_switch_the_llm_off(attended, language, kinds):
    env = {"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_CODE_SESSION_ATTENDED": attended}
    env |= {"THANOS_VOICE_MUTE": "1", "CC_TTS_LANGUAGE": "de", "CC_OPENROUTER_CONTEXTUAL_STOP": "0"}
    scene = Scene().send(stop(), env=env)
    [agent] = scene.board.agents.values()
    assert scene.kinds() == kinds
    assert (agent.preferences.language, agent.preferences.llm) == (language, False)


def test_short_turns_can_be_skipped_but_not_their_failures():
    scene = Scene(min_turn_seconds=10)
    assert scene.send(prompt()).wait(9).send(stop()).kinds() == []
    assert scene.send(prompt()).wait(10).send(stop()).kinds() == ["done"]
    assert scene.send(prompt(), stop(FAILED)).kinds() == ["failed"]


@pytest.mark.parametrize(
    ("host", "request_", "is_known"),
    [
        ("claude-code", ASKS, True),
        ("claude-code", stop(QUESTION), True),
        ("claude-code", claude("PermissionRequest", tool_name="Edit"), True),
        ("opencode", opencode("permission.asked", id="p1"), True),
        ("claude-code", PERMISSION, False),
        ("codex", recorded("codex", "PermissionRequest"), False),
        ("gemini", recorded("gemini", "Notification"), False),
    ],
)
def test_only_a_request_known_to_be_open_is_repeated_and_only_once(host, request_, is_known):
    scene = Scene().send(request_, host=host)
    [kind] = scene.kinds()
    assert scene.board.open_requests()[0].is_known_unanswered == is_known
    assert scene.kinds(298) == []
    assert scene.kinds(1) == [kind] * is_known
    assert scene.kinds(3000) == []


def test_reminders_follow_the_setting_and_stop_at_an_answer():
    for minutes, heard in ((1, ["question"]), (0, [])):
        scene = Scene(remind_minutes=minutes).send(ASKS)
        scene.hear()
        assert scene.kinds(60) == heard
    scene = Scene().send(ASKS)
    scene.hear()
    assert scene.send(claude("PostToolUse.AskUserQuestion")).hear(600) == []


def test_a_burst_merges_behind_the_request():
    scene = Scene().send(stop(project="a"))
    first = scene.begin_line()
    scene.send(*(stop(project=name) for name in "bcd"), stop(FAILED, "e"))
    scene.send(claude("PermissionRequest", "f")).wait(1)
    assert scene.backlog.current is first
    scene.backlog.finish(first)
    assert scene.hear() == ["permission f", "failed e", "done b, done c, done d"]


def test_a_line_still_being_prepared_steps_back_for_a_request():
    scene = Scene().send(stop(project="a"))
    scene.begin_line(audible=False)
    assert scene.send(claude("PermissionRequest", "b")).hear() == ["permission b", "done a"]


def test_narration_gives_way_to_everything():
    scene = Scene(tool_calls=True)
    assert scene.send(claude("PreToolUse")).kinds() == ["tool"]
    assert scene.send(claude("PreToolUse"), stop(project="b")).kinds() == ["done"]
    assert ("tool", reasons.OTHERS_WAITING) in scene.fates


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("session_start", "SessionStart"),
        ("session_end", "SessionEnd"),
        ("compaction", "PreCompact"),
        ("subagent", "SubagentStop"),
    ],
)
def test_optional_announcements_are_off_until_asked_for(setting, name):
    noise = [claude("SessionStart.compact"), claude("SubagentStop.compaction")]
    assert Scene().send(claude(name), *noise).hear() == []
    assert Scene(**{setting: True}).send(claude(name), *noise).kinds() == [setting]


@pytest.mark.parametrize("reason", [reasons.MUTED, reasons.IN_CALL])
def test_quiet_ends_in_one_catch_up_of_what_is_still_true(reason):
    scene = Scene().quiet(reason)
    scene.send(stop(project="a"), stop(project="b"), claude("PermissionRequest", "c"))
    scene.send(claude("PermissionRequest", "d"))
    assert scene.hear(900) == []
    assert {fate for _, fate in scene.fates} == {reason}
    scene.send(prompt(project="b"), claude("PostToolUse", "d"))
    assert scene.quiet(None).hear() == ["permission c, done a"]
    assert scene.quiet(reason).quiet(None).hear() == []


def test_a_call_cuts_a_line_at_most_once():
    scene = Scene().send(stop())
    scene.begin_line()
    assert scene.quiet(reasons.IN_CALL).backlog.current is None
    again = scene.quiet(None).begin_line()
    assert scene.quiet(reasons.IN_CALL).wait(1).backlog.current is again
    assert scene.send(stop(project="b")).fates[-1] == ("done", reasons.IN_CALL)
    assert scene.quiet(reasons.MUTED).backlog.current is None


def test_a_later_line_about_the_same_news_is_cut_by_a_call_again():
    scene = Scene().send(stop(QUESTION)).wait(1)
    scene.begin_line()
    assert scene.quiet(reasons.IN_CALL).quiet(None).kinds() == ["question"]
    assert scene.wait(3600).begin_line().items[0].occasion == "reminder"
    assert scene.quiet(reasons.IN_CALL).backlog.current is None


def test_a_catch_up_with_more_news_in_it_is_cut_by_a_call():
    scene = Scene().send(stop(project="a"))
    scene.begin_line()
    scene.quiet(reasons.IN_CALL).send(stop(project="b")).quiet(None).begin_line()
    assert scene.quiet(reasons.IN_CALL).backlog.current is None


def test_a_line_that_is_heard_ends_the_wait_of_one_that_was_not():
    scene = Scene().send(stop(project="a"))
    scene.agenda.finish(scene.begin_line(), "no sound device", scene.now)
    assert scene.send(stop(project="b")).hear() == ["done b"]
    scene.agenda.retry_unheard((), scene.now)
    assert scene.hear(0) == ["done a"]


def test_quiet_hours_end_without_a_word():
    scene = Scene().quiet(reasons.MUTED).send(stop(project="a")).quiet(reasons.QUIET_HOURS)
    assert scene.send(stop(project="b")).quiet(None).hear() == []


@pytest.mark.parametrize("is_away", [False, True, None])
def test_a_request_from_quiet_hours_is_told_once_you_are_known_to_be_at_the_desk(is_away):
    scene = Scene().quiet(reasons.QUIET_HOURS).send(ASKS, stop(project="a")).wait(3600)
    scene.agenda.set_away(is_away, scene.now)
    assert scene.quiet(None).hear() == ["question project"] * (is_away is False)
    scene.agenda.set_away(False, scene.now)
    assert scene.hear(3600) == ["question project"] * (is_away is not False)


@pytest.mark.parametrize("is_away", [True, None])
def test_no_reminder_wakes_you_just_after_quiet_hours(is_away):
    scene = Scene().quiet(reasons.QUIET_HOURS).send(ASKS).wait(60)
    scene.agenda.set_away(is_away, scene.now)
    assert len(scene.quiet(None).hear(3600)) == (0 if is_away else 1)
    scene.agenda.set_away(False, scene.now)
    assert len(scene.hear()) == (1 if is_away else 0)


def test_a_reminder_that_was_held_back_outlasts_a_return_into_a_call():
    scene = Scene().quiet(reasons.QUIET_HOURS).send(ASKS).wait(60)
    scene.agenda.set_away(True, scene.now)
    assert scene.quiet(None).hear(3600) == []
    scene.quiet(reasons.IN_CALL).agenda.set_away(None, scene.now, is_back=True)
    assert len(scene.quiet(None).hear()) == 1


def test_a_return_or_a_prompt_shows_you_where_the_desktop_never_does():
    def after_quiet_hours():
        return Scene().quiet(reasons.QUIET_HOURS).send(ASKS).wait(3600).quiet(None)

    scene = after_quiet_hours()
    for is_back, heard in ((False, []), (True, ["question project"])):
        scene.agenda.set_away(True, scene.now)
        scene.agenda.set_away(None, scene.now, is_back=is_back)
        assert scene.hear() == heard
    assert after_quiet_hours().send(prompt(project="a")).hear() == ["question project"]


def test_a_request_said_to_nobody_outlasts_a_return_in_quiet_hours():
    scene = Scene()
    scene.agenda.set_away(True, scene.now)
    assert len(scene.send(ASKS, stop(project="a")).hear() + scene.hear(3600)) == 3
    scene.quiet(reasons.QUIET_HOURS).agenda.set_away(False, scene.now)
    assert scene.hear() == []
    assert scene.quiet(None).hear() == ["question project"]


def test_returns_during_one_call_record_the_held_catch_up_once():
    scene = Scene()
    scene.agenda.set_away(True, scene.now)
    scene.send(stop()).hear()
    scene.quiet(reasons.IN_CALL)
    for is_away in (False, True, False):
        scene.agenda.set_away(is_away, scene.now)
    assert scene.fates == [("done", "spoken"), ("done", reasons.IN_CALL)]
    assert scene.quiet(None).hear() == ["done project"]


def test_what_was_said_before_your_absence_was_noticed_is_caught_up_on():
    scene = Scene()
    last_input = scene.now
    assert scene.send(stop(project="near")).hear() == ["done near"]
    assert scene.wait(60).send(stop(project="gone")).hear() == ["done gone"]
    scene.wait(240).agenda.set_away(True, scene.now, last_input)
    scene.agenda.set_away(False, scene.now)
    assert scene.hear() == ["done gone"]


def test_eight_hours_of_sleep_replay_nothing():
    scene = Scene().send(ASKS)
    scene.hear()
    scene.send(stop(project="a"), stop(project="b"))
    scene.begin_line()
    scene.clock_jumps(+8 * 3600)
    assert scene.hear() == ["question project, done a, done b"]
    assert scene.fates[1:3] == [("done", reasons.SLEPT)] * 2


def test_a_clock_set_back_delays_nothing():
    scene = Scene().send(ASKS)
    scene.clock_jumps(-8 * 3600)
    assert scene.kinds() == ["question"]
    assert scene.kinds(300) == ["question"]


def test_after_a_clock_is_set_back_agents_stand_as_they_did():
    def standings():
        return [(v.standing, scene.now - v.since) for v in scene.board.overviews(scene.now)]

    scene = Scene().send(ASKS, stop(FAILED, "a"), prompt(project="b")).wait(600)
    assert standings() == [("question", 600), ("failed", 600), ("working", 600)]
    scene.clock_jumps(7200).clock_jumps(-7200)
    assert standings() == [("question", 600), ("failed", 600), ("working", 600)]
    scene.clock_jumps(-3600).wait(1)
    assert standings() == [("question", 1), ("failed", 1), ("working", 1)]


def test_a_clock_set_back_delays_no_second_try_of_the_sound():
    scene = Scene().send(ASKS).wait(1)
    scene.agenda.finish(scene.begin_line(), "no sound", scene.now)
    scene.clock_jumps(-3600).agenda.retry_unheard((), scene.now)
    assert scene.kinds() == ["question"]


@pytest.mark.parametrize("seconds", [3600, -3600])
def test_inactivity_is_counted_from_a_jump_of_the_clock(seconds):
    scene = Scene(stall_minutes=10).send(prompt()).clock_jumps(seconds)
    assert scene.kinds(590) == []
    assert scene.kinds(20) == ["inactive"]


@pytest.mark.parametrize(
    ("hours", "quiet", "loud"),
    [
        ("22:00-07:30", [(22, 0), (0, 0), (7, 29)], [(7, 30), (21, 59)]),
        ("9:00 - 17:00", [(9, 0), (16, 59)], [(8, 59), (17, 0)]),
        ("00:00-24:00", [(0, 0), (23, 59)], []),
        ("", [], [(0, 0)]),
    ],
)
def test_quiet_hours(hours, quiet, loud):
    assert [moment for moment in quiet + loud if within_hours(hours, time(*moment))] == quiet


def test_names_are_said_only_while_several_agents_are_active():
    scene = Scene().send(prompt(project="a"))
    scene.send(prompt(project="cron"), env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert not scene.board.says_names(scene.now)
    assert scene.send(prompt(project="a", session="second")).board.says_names(scene.now)
    assert not scene.wait(3600).send(prompt(project="b")).board.says_names(scene.now)


def test_sessions_that_never_end_expire():
    scene = Scene().send(*(prompt(session=str(n)) for n in range(MAX_AGENTS + 5)), PERMISSION)
    assert len(scene.board.agents) == MAX_AGENTS
    assert len(scene.wait(AGENT_EXPIRES_SECONDS).board.agents) == 0
    assert scene.fates == [("permission", reasons.SESSION_EXPIRED)]


def test_a_request_of_a_running_process_outlasts_a_weekend_but_not_a_week():
    scene = Scene().send(ASKS, stop(project="finished"), stop(QUESTION, "remote"))
    for agent in list(scene.board.agents.values())[:2]:
        agent.place = replace(agent.place, process=Process(4242, 1))
    scene.clock_jumps(3 * AGENT_EXPIRES_SECONDS)
    assert scene.hear() == ["question project"]
    assert [agent.name for agent in scene.board.live_agents()] == ["project"]
    assert not scene.wait(4 * AGENT_EXPIRES_SECONDS).board.agents


def test_opencode_goes_idle_after_anything_and_only_finished_work_is_done():
    def heard(*middle):
        busy = opencode("session.status", status={"type": "busy"})
        turn = [opencode("chat.message", text="Go"), busy, *middle, opencode("session.idle")]
        return Scene().send(*turn, opencode("session.idle"), host="opencode").kinds()

    text = opencode("experimental.text.complete", text="All tests pass.")
    asked = opencode("permission.asked", id="p")
    refused = opencode("permission.replied", requestID="p", reply="reject")
    overflow = opencode("session.error", error={"name": "ContextOverflowError"})
    compacted = opencode("session.compacted")
    assert heard(text) == ["done"]
    assert heard(text, asked, refused) == []
    assert heard(asked, refused, text) == ["done"]
    assert heard(text, compacted) == []
    assert heard(overflow) == ["failed"]
    assert heard(overflow, text, compacted, text) == ["done"]


def test_opencodes_endless_retries_are_one_failure():
    scene, heard = Scene().send(opencode("chat.message", text="Go"), host="opencode"), []
    for attempt in range(1, 7):
        statuses = [{"type": "busy"}, {"type": "retry", "attempt": attempt}]
        scene.send(*(opencode("session.status", status=s) for s in statuses), host="opencode")
        heard.append(scene.kinds())
    assert heard == [[], [], ["failed"], [], [], []]
