"""Each agent's name and standing, and its leaving the board."""

from functools import partial

import pytest
from msgspec.structs import replace

from support.payloads import FAILED, QUESTION, claude, prompt, stop
from support.scene import Scene
from thanos_voice.board import reasons
from thanos_voice.events import Event, EventType, Process


def arrive(scene, session, type_=EventType.PROMPTED, **place):
    scene.apply(Event(host="codex", session=session, type=type_, project="shop", **place))


def names(scene):
    return {agent.key[1]: agent.name for agent in scene.board.live_agents()}


def standings(scene):
    return [(view.agent.name, view.standing) for view in scene.board.overviews(scene.now)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"title": "Fix the Checkout page today", "branch": "x"}, {}, ["fix checkout page", "1"]),
        ({"branch": "main"}, {"worktree": "shop-checkout", "branch": "b"}, ["main", "checkout"]),
        ({"branch": "feature/new-search"}, {"branch": "fix-tax"}, ["new search", "tax"]),
        ({"branch": "main", "window": "api"}, {"branch": "main", "window": "ui"}, ["api", "ui"]),
        ({"window": "claude-code"}, {"branch": "claude-search"}, ["claude code", "search"]),
        ({"branch": "main", "window": "zsh"}, {"branch": "main", "window": "zsh"}, ["1", "2"]),
        (
            {"repository": "/work/acme-api", "title": "Fix the Acme API's login"},
            {"repository": "/work/acme-api", "window": "AcmeAPI"},
            ["fix login", "1"],
        ),
        ({"repository": "/work/shop", "worktree": "login-shop"}, {}, ["login", "1"]),
        ({"worktree": "9f3a71c204"}, {"worktree": "shop"}, ["1", "2"]),
    ],
)
def test_agents_that_share_a_project_get_what_tells_them_apart(first, second, expected):
    scene = Scene()
    arrive(scene, "a", **first)
    assert names(scene) == {"a": "shop"}
    arrive(scene, "b", **second)
    assert list(names(scene).values()) == [f"shop {words}" for words in expected]


def test_a_name_holds_through_a_new_branch_a_clear_and_the_others_leaving():
    scene = Scene()
    arrive(scene, "a", branch="search", tmux_pane="%1")
    arrive(scene, "b", branch="checkout", tmux_pane="%2")
    arrive(scene, "b", branch="other")
    for session in "ab":
        arrive(scene, session, EventType.SESSION_ENDED)
    arrive(scene, "c", EventType.CLEARED, branch="other", tmux_pane="%2")
    assert names(scene) == {"c": "shop checkout"}


def test_agents_are_listed_most_urgent_first_even_if_muted():
    scene = Scene().send(claude("SessionStart", "g"), prompt(project="f"), stop(project="e"))
    scene.send(stop(FAILED, "c"), claude("PermissionRequest", "a"))
    scene.send(claude("Stop.background_subagent", "h"))
    scene.send(stop(QUESTION, "b"), env={"THANOS_VOICE_MUTE": "1"})
    assert standings(scene.wait(1)) == [
        *[("a", "permission"), ("b", "question"), ("c", "failed"), ("e", "done")],
        *[("f", "working"), ("h", "working"), ("g", "idle")],
    ]
    assert [news.event.project for news in scene.board.open_requests()] == ["a"]


@pytest.mark.parametrize("request_", [stop(QUESTION), claude("PermissionRequest")])
def test_dismissed_news_is_neither_listed_nor_repeated(request_):
    scene = Scene().send(request_)
    scene.hear()
    scene.publish(scene.board.dismiss(scene.board.live_agents()[0], scene.now))
    assert (scene.hear(600), standings(scene)) == ([], [("project", "idle")])


@pytest.mark.parametrize(
    ("last", "ending", "heard"),
    [
        (claude("PreToolUse.AskUserQuestion"), EventType.DIED, ["died"]),
        (claude("PreToolUse.AskUserQuestion"), EventType.GONE, []),
        (stop(QUESTION), EventType.DIED, []),
    ],
)
def test_an_agent_whose_process_has_gone_leaves_with_its_reminders(last, ending, heard):
    scene = Scene().send(prompt(), last)
    scene.hear()
    [agent] = scene.board.live_agents()
    scene.apply(agent.event(ending))
    scene.apply(agent.event(ending))
    assert (scene.kinds(), scene.hear(600), standings(scene)) == (heard, [], [])


def test_a_silent_working_agent_is_told_of_once_if_the_settings_ask():
    assert Scene().send(prompt()).hear(7200) == []
    scene = Scene(stall_minutes=10, remind_minutes=0).send(prompt())
    scene.send(claude("PermissionRequest", "asking"), stop(project="finished")).hear()
    assert scene.wait(500).send(claude("PreToolUse")).hear(599) == []
    assert (scene.hear(1), scene.hear(7200)) == (["inactive project"], [])
    scene.send(claude("PostToolUse")).wait(600).send(claude("PreToolUse"))
    assert scene.fates[-1] == ("inactive", reasons.BACK_AT_WORK)


def test_a_shell_permission_that_is_seen_to_be_open_is_repeated():
    scene = Scene().send(claude("PermissionRequest"))
    scene.hear()
    [request] = scene.board.open_requests()
    scene.apply(replace(request.event, type=EventType.SEEN_OPEN))
    assert scene.kinds(300) == ["permission"]


def test_a_session_that_is_resumed_elsewhere_forgets_its_old_pane():
    scene = Scene()
    arrive(scene, "a", process=Process(1), tmux_pane="%1")
    arrive(scene, "a", process=Process(2))
    assert scene.board.live_agents()[0].place.tmux_pane == ""


def test_a_secret_in_a_title_does_not_become_a_name():
    scene = Scene()
    arrive(scene, "a", title="password hunter2x rotation")
    arrive(scene, "b")
    assert "hunter" not in names(scene)["a"] and "redacted" not in names(scene)["a"]


@pytest.mark.parametrize("next_event", [prompt, partial(claude, "PreToolUse", agent_id="a1")])
def test_an_agent_that_is_unmuted_does_not_take_anothers_name(next_event):
    scene = Scene().send(prompt(session="a"), env={"THANOS_VOICE_MUTE": "1"})
    scene.send(prompt(session="b"), next_event(session="a"))
    assert names(scene) == {"a": "project 1", "b": "project 2"}


def test_projects_that_are_given_one_name_keep_their_agents_apart():
    scene = Scene()
    for number in range(80):
        scene.send(prompt(project="pq"[number % 2], session=str(number)))
    scene.board.reconfigure(scene.board.settings, lambda event: replace(event, project="store"))
    assert set(names(scene).values()) == {f"store {number}" for number in range(1, 81)}


def test_an_agent_that_has_left_its_worktree_is_not_known_by_it():
    scene = Scene()
    arrive(scene, "a", folder="/trees/till", worktree="till")
    arrive(scene, "a", folder="/shop")
    arrive(scene, "b", folder="/shop")
    assert names(scene) == {"a": "shop 1", "b": "shop 2"}


def test_an_agent_that_moves_into_anothers_project_is_told_from_it():
    scene = Scene().send(prompt(project="shop", session="a"), prompt(project="api", session="b"))
    scene.send(prompt(project="shop", session="b"))
    assert names(scene) == {"a": "shop 1", "b": "shop 2"}
