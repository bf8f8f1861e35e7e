import json
import os
import unicodedata

import pytest
from msgspec.structs import replace

from support.payloads import stop
from thanos_voice.base import system
from thanos_voice.events import Event, EventType, Preferences
from thanos_voice.hosts.adapters import translate
from thanos_voice.intake.projects import Place, Projects, find_place
from thanos_voice.settings.announce import ProjectSettings

DECOMPOSED = unicodedata.normalize("NFD", "café")


def labelled(folder, **settings):
    payload = json.dumps(stop(cwd=str(folder))).encode()
    event = translate("claude-code", {}, payload, False)
    return Projects(ProjectSettings(**settings)).label(event, find_place(str(folder)))


def is_muted(folder, entry):
    return labelled(folder, muted=(entry,)).preferences.is_project_muted


@pytest.mark.parametrize("name", ["linux", "darwin"])
@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        ("client-*", "work/Client-Acme", "work/my-client"),
        ("~/work/client-*", "work/client-a/src", "work/x/client-a"),
        ("$HOME/scratch", "scratch/a", "scratchy"),
        ("${HOME}/scratch/", "scratch", "a/scratch"),
        ("café", DECOMPOSED, "cafe"),
        (f"~/{DECOMPOSED}", "café/src", "cafe"),
        ("work/site", "a/work/site/src", "a/work/sites"),
        ("~/app/[id]", "app/[id]", "app/other"),
    ],
)
def test_what_an_entry_covers(entry, inside, outside, name, home, monkeypatch):
    monkeypatch.setattr(system, "NAME", name)
    assert is_muted(home / inside, entry) and not is_muted(home / outside, entry)
    assert labelled(home / inside, names={entry: "that"}).project == "that"


def test_an_exact_name_outranks_a_pattern(home):
    names = {"client-*": "a client", "client-a": "Acme"}
    assert labelled(home / "client-a", names=names).project == "Acme"


@pytest.mark.parametrize(("name", "matches"), [("darwin", True), ("linux", False)])
def test_only_a_mac_ignores_the_case_of_folders(name, matches, home, monkeypatch):
    monkeypatch.setattr(system, "NAME", name)
    assert is_muted(home / "Code/api", "~/code") == matches


@pytest.mark.parametrize("home_is_a_link", [False, True])
def test_a_mac_never_looks_into_a_protected_folder(home_is_a_link, home, monkeypatch):
    if home_is_a_link:
        (home / "real").mkdir()
        (home / "link").symlink_to("real")
        home = home / "link"
        monkeypatch.setenv("HOME", str(home))
    for folder in ("Documents/secret/.git", "Documents/secret/src", "api/.git", "api/src", "b"):
        (home / folder).mkdir(parents=True)
    (home / "short").symlink_to("api/../Documents/secret")
    (home / "shorter").symlink_to(home / "short")
    (home / "b/.git").symlink_to(home / "Documents/secret/.git")
    (home / "loop").symlink_to("loop")
    touched, realpath = [], os.path.realpath

    def watching(look):
        def watched(path, *arguments, **options):
            touched.append((look.__name__, path))
            return look(path, *arguments, **options)

        return watched

    with monkeypatch.context() as patch:
        patch.setattr(system, "NAME", "darwin")
        for look in (os.stat, os.lstat, os.readlink, os.open):
            patch.setattr(os, look.__name__, watching(look))
        for folder in ("Documents/secret/src", "shorter/src"):
            for entry in ("secret", "~/documents/secret", "~/shorter"):
                assert is_muted(home / folder, entry)
        assert not is_muted(home / "Documents/other", "secret")
        names = [labelled(home / folder).project for folder in ("api/src", "b", "loop")]
    assert names == ["api", "b", "loop"]
    reached = [
        realpath(os.path.dirname(path)) + "/" + os.path.basename(path)
        if look in ("lstat", "readlink")
        else realpath(path)
        for look, path in touched
    ]
    assert reached and not [path for path in reached if "documents" in path.lower()]


def test_labels_that_are_remembered_follow_the_event_and_the_place():
    projects, place = Projects(ProjectSettings()), Place("/shop", "/shop", branch="main")
    event = Event(host="codex", session="1", type=EventType.FINISHED, folder="/shop")
    muted = replace(event, preferences=Preferences(muted=True))
    assert projects.label(muted, place).preferences.muted
    assert not projects.label(event, place).preferences.muted
    assert projects.label(event, place._replace(branch="refunds")).branch == "refunds"
    assert projects.label(replace(event, given_name="backup"), place).project == "backup"


def test_a_project_also_goes_by_the_name_that_is_said(home):
    settings = {"names": {"acme-api": "Billing"}, "muted": ("billing",), "packs": {"billing": "a"}}
    renamed, other = (labelled(home / name, **settings).preferences for name in ("acme-api", "b"))
    assert (renamed.is_project_muted, renamed.pack_entry) == (True, "billing")
    assert (other.is_project_muted, other.pack_entry) == (False, None)


@pytest.mark.parametrize(
    ("folder", "closer", "farther"),
    [
        ("code/shop", "shop", "~/code"),
        ("code/shop/src", "shop", "~"),
        ("code/shop/src", "code/shop", "~/code"),
        ("code/shop/src", "~/code/shop/src", "shop"),
        ("code/shop/.worktrees/fix", "shop", "~/code"),
        ("code/shop/.worktrees/fix", "~/code/shop/.worktrees/fix", "shop"),
        ("link/shop", "shop", "~/link"),
        ("code/shop", "~/code", "~"),
        ("code/nda/shop", "code/nda", "~/code"),
        ("code/shop/src", "shop/src", "~/code/shop"),
        ("code/shop", "code/shop", "/"),
        ("code/shop", "~/code", "*"),
    ],
)
def test_the_entry_that_is_closest_to_the_agent_holds(folder, closer, farther, home):
    (home / "code/shop/.git").mkdir(parents=True)
    (home / "link").symlink_to("code")
    for table in ({closer: "near", farther: "far"}, {farther: "far", closer: "near"}):
        event = labelled(home / folder, names=table, packs=table, voices=table)
        assert event.project == "near"
        assert event.preferences.pack_entry == event.preferences.voice_entry == closer


@pytest.mark.parametrize(
    ("folder", "local", "cloud"),
    [
        ("code/secret", "secret", "~/code"),
        ("code/secret/api", "~/code/secret", "api"),
        ("code/shop/.worktrees/nda", "nda", "shop"),
        ("code/secret", "sec*", "~/code/secret"),
    ],
)
@pytest.mark.parametrize("voice", ["Piper:en_US-ryan-high", "pipr"])
def test_a_local_voice_goes_before_a_cloud_one(folder, local, cloud, voice, home):
    voices = {cloud: "ElevenLabs"}
    assert labelled(home / folder, voices=voices).preferences.voice_entry == cloud
    assert labelled(home / folder, voices=voices | {local: voice}).preferences.voice_entry == local


def test_a_worktree_does_not_take_the_voice_of_a_project_with_its_name(home):
    table = {"secret": "system", "api": "elevenlabs"}
    found = labelled(home / "secret/.worktrees/api", packs=table, voices=table).preferences
    assert found.pack_entry == found.voice_entry == "secret"
