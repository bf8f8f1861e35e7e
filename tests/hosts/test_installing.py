"""Other people's settings stay as they are."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.registering import install, uninstall, write
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.hosts.installers import INSTALLERS
from thanos_voice.hosts.installing import change, command
from thanos_voice.hosts.installing.json_text import JsonText

CLAUDE, CODEX, GEMINI = INSTALLERS["claude-code"], INSTALLERS["codex"], INSTALLERS["gemini"]
COPILOT, CURSOR, QWEN = INSTALLERS["copilot"], INSTALLERS["cursor"], INSTALLERS["qwen"]
THEIRS = {"type": "command", "command": "notify-send 'fertig ✓'"}
SETTINGS = {"zebra": "Größe 日本語", "hooks": {"SessionStart": [{"hooks": [THEIRS]}]}, "apple": 1}
PRETTY = json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n"

each_host = pytest.mark.parametrize(
    "host", [CLAUDE, CODEX, GEMINI, COPILOT, CURSOR, QWEN], ids=lambda host: host.name
)


def parsed(host):
    return JsonText(host.path.read_bytes().decode(errors="replace"), comments=True).value


def assert_round_trip(host, original):
    write(host.path, original)
    original = host.path.read_bytes()
    install(host)
    installed = iter(host.path.read_bytes())
    kept = b"".join(original.split()).removesuffix("\ufeff".encode())
    assert all(byte in installed for byte in kept), "something was not only added"
    last = parsed(host)["hooks"]["sessionStart" if host is CURSOR else "SessionStart"][-1]
    [ours] = [last] if host.is_flat else last["hooks"]
    assert ours["command"] == command.hook_command(host.name)
    assert host.plan_install() == []
    uninstall(host)
    assert host.path.read_bytes() == original
    assert host.plan_uninstall() == []


@each_host
@pytest.mark.parametrize(
    "original",
    [
        PRETTY,
        PRETTY.rstrip(),
        "\ufeff" + PRETTY.replace("\n", "\r\n"),
        json.dumps(SETTINGS, indent="\t"),
        json.dumps(SETTINGS, separators=(",", ":")),
        PRETTY.encode("latin-1", errors="replace"),
        *("", " \n", "\ufeff", "{}", "{ }\n", "{\n}\n"),
        '{"hooks": {}}',
        '{"version": 1}',
        '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "mine"}],\n    "Stop": []}\n}',
        '{\n  "hooks": {\n    "SessionStart": [\n    ],\n    "Other": []\n  }\n}',
        '{"hooks": {"SessionStart": [{"hooks": []}, 3, {"hooks": null}], "Odd": 1}}',
        '{"hooks": {"SessionStart": 1}, "hooks": {"A": []}, "n": [1.50, 1e400, "\\u00e9\\/"]}',
    ],
)
def test_uninstall_gives_back_every_byte(host, original):
    assert_round_trip(host, original)


_gaps = st.lists(
    st.sampled_from([" ", "\n", "\r\n", "\t", '/* ], " */', "// }, it's\n", "/*\n*/"]), max_size=3
).map("".join)
_layouts = st.sampled_from(
    [
        "{ }",
        '{ "hooks" : { } }',
        '{ "hooks" : { "SessionStart" : [ ] } , "url" : "http://a/*b*/" }',
        '{ "a" : [ 1 , 2 ] , "hooks" : { "SessionStart" : [ { "hooks" : [ ] } ] , "B" : [ ] } }',
    ]
)


@settings(max_examples=50)
@given(_layouts, st.data())
def test_comments_and_space_anywhere(layout, data):
    text = "".join(data.draw(_gaps) + token for token in layout.split()) + data.draw(_gaps)
    assert_round_trip(data.draw(st.sampled_from([GEMINI, CURSOR])), text)


@settings(max_examples=200)
@given(st.integers(1, 4), st.data())
def test_removing_any_item_keeps_the_others_and_all_comments(count, data):
    tokens = ["[", *" , ".join(map(str, range(count))).split(), "]"]
    text = "".join(token + data.draw(_gaps) for token in tokens)
    index = data.draw(st.integers(0, count - 1))
    after = JsonText(text, comments=True).remove((index,))
    assert after.value == [number for number in range(count) if number != index]
    assert after.text.count("/") == text.count("/")


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("content", [SETTINGS, {"hooks": {}}, {"a": 1}])
def test_our_entries_follow_the_files_style(indent, newline, content):
    def styled(value):
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline)

    write(CODEX.path, styled(content))
    install(CODEX)
    text = CODEX.path.read_bytes().decode()
    assert text == styled(json.loads(text))


@pytest.mark.parametrize("host", INSTALLERS.values(), ids=INSTALLERS)
def test_where_there_was_nothing_nothing_is_left(host, home):
    assert host.plan_uninstall() == []
    assert host.plan_install()
    assert list(home.iterdir()) == [], "planning wrote something"
    install(host)
    assert host.is_installed()
    uninstall(host)
    assert not host.is_installed()
    assert [path.name for path in home.iterdir()] == [".local"]  # The backups.


def test_later_edits_survive_even_in_our_group():
    install(CLAUDE)
    edited = json.loads(CLAUDE.path.read_text().replace('"_source": "thanos-voice"', '"x": 1'))
    edited["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    edited["hooks"]["SessionEnd"].insert(0, {"hooks": [THEIRS]})
    write(CLAUDE.path, json.dumps(edited | {"model": "opus"}, indent=4))
    assert CLAUDE.plan_install() == []
    uninstall(CLAUDE)
    kept = {"Stop": [{"hooks": [THEIRS]}], "SessionEnd": [{"hooks": [THEIRS]}]}
    assert CLAUDE.path.read_text() == json.dumps({"hooks": kept, "model": "opus"}, indent=4)


def test_the_version_that_we_added_stays_for_a_hook_that_the_user_added():
    install(CURSOR)
    edited = parsed(CURSOR) | {"version": 1}
    edited["hooks"]["stop"].append({"command": "mine"})
    write(CURSOR.path, json.dumps(edited))
    uninstall(CURSOR)
    assert parsed(CURSOR) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


def test_a_comment_added_among_our_entries_survives():
    install(GEMINI)
    write(
        GEMINI.path, GEMINI.path.read_text().replace('"AfterAgent": [', '"AfterAgent": [ // mine')
    )
    uninstall(GEMINI)
    assert "// mine" in GEMINI.path.read_text()
    assert not GEMINI.is_installed()


@pytest.mark.parametrize(
    "similar",
    [
        "thanos-voice say done",
        "python3 ~/thanos-voice/hook.py codex",
        command.hook_command("codex") + "; my-own-thing",
        "my-own-thing; " + command.hook_command("codex"),
        command.command_for("codex", Path("/python"), Path("/my-thanos-voice/hook.py")),
    ],
)
def test_a_similar_hook_is_not_ours(similar):
    entry = {"type": "command", "command": similar, "_source": "thanos-voice"}
    assert_round_trip(CODEX, json.dumps({"hooks": {"SessionStart": [{"hooks": [entry]}]}}))


def test_stale_entries_are_mended_in_place_and_doubles_removed():
    old = command.command_for("codex", Path("/old/python"), Path("/old/thanos-voice/hook.py"))
    groups = [{"hooks": [{"type": "command", "command": c}]} for c in (old, "theirs", old)]
    write(CODEX.path, json.dumps({"hooks": {"SessionStart": groups}}))
    install(CODEX)
    commands = [group["hooks"][0]["command"] for group in parsed(CODEX)["hooks"]["SessionStart"]]
    assert commands == [command.hook_command("codex"), "theirs"]


def test_with_our_state_lost_uninstall_deletes_no_file():
    install(CLAUDE)
    shutil.rmtree(paths.state_dir())
    uninstall(CLAUDE)
    assert CLAUDE.path.read_text() == "{}\n"


def test_mode_and_symlink_are_kept(home):
    target = home / "dot files" / "claude.json"
    write(target, PRETTY)
    target.chmod(0o640)
    CLAUDE.folder.mkdir()
    CLAUDE.path.symlink_to("../dot files/claude.json")
    for step in install, uninstall:
        step(CLAUDE)
        assert os.readlink(CLAUDE.path) == "../dot files/claude.json"
        assert stat.S_IMODE(target.stat().st_mode) == 0o640
        assert ("hook.py" in target.read_text()) == (step is install)
        assert list(target.parent.iterdir()) == [target]


def test_a_dangling_symlink_is_given_back(home):
    CLAUDE.folder.mkdir()
    CLAUDE.path.symlink_to(home / "later.json")
    install(CLAUDE)
    uninstall(CLAUDE)
    assert CLAUDE.path.is_symlink()
    assert not CLAUDE.path.exists()


def test_backups_are_private_and_bounded_and_keep_the_first():
    for number in range(change.BACKUPS_PER_FILE):
        write(CODEX.path, f'{{"description": "{number}"}}')
        install(CODEX)
        uninstall(CODEX)
    backups = sorted(change.backup_folder().glob("*/*"))
    assert len(backups) == change.BACKUPS_PER_FILE
    assert backups[0].read_text() == '{"description": "0"}'
    assert {stat.S_IMODE(backup.stat().st_mode) for backup in backups} == {0o600}


@pytest.mark.parametrize("before", [None, PRETTY])
def test_a_file_changed_since_planning_is_left_alone(before):
    if before:
        write(CLAUDE.path, before)
    [planned] = CLAUDE.plan_install()
    write(CLAUDE.path, '{"new": 1}')
    with pytest.raises(UserError, match="changed by something else"):
        planned.apply()
    assert CLAUDE.path.read_text() == '{"new": 1}'


def test_a_read_only_file_is_left_alone(home):
    write(CLAUDE.path, PRETTY)
    CLAUDE.path.chmod(0o444)
    for folder in home, CLAUDE.folder:
        folder.chmod(0o777)
    as_a_user = (
        "import filelock, os; from thanos_voice.hosts.installers import INSTALLERS; "
        "[change] = INSTALLERS['claude-code'].plan_install(); "
        "os.getuid() or os.setuid(65534); change.apply()"
    )
    result = subprocess.run([sys.executable, "-c", as_a_user], capture_output=True, text=True)
    assert f"{CLAUDE.path} is read-only" in result.stderr
    assert CLAUDE.path.read_text() == PRETTY


def test_without_a_backup_nothing_is_written():
    write(CLAUDE.path, PRETTY)
    write(change.backup_folder(), "a file in the way")
    with pytest.raises(UserError, match="Cannot change"):
        install(CLAUDE)
    assert CLAUDE.path.read_text() == PRETTY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        ('\ufeff{"a" 1}', "line 1, column 6"),
        ('{\r\n  "a": [1,]}', "line 2, column 1[01]: .*[Cc]omma"),
        ('{\n  // no\n  "a": 1}', "line 2, column 3: .*comment"),
        ('{"a": NaN}', "line 1, column 7"),
        ("\n[]", "line 2, column 1: Expecting an object"),
        ('{"hooks": []}', "line 1, column 11: Expecting an object"),
        ('{"hooks": {\n"Stop": {}}}', "line 2, column 9: Expecting an array"),
        (PRETTY.encode("utf-16"), "Save it as UTF-8"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_file_that_does_not_parse_is_explained(text, message):
    write(CLAUDE.path, text)
    with pytest.raises(UserError, match=message) as raised:
        CLAUDE.plan_install()
    assert str(CLAUDE.path) in raised.value.problem
    assert not CLAUDE.is_installed()


def test_a_broken_file_with_our_entries_still_counts_as_installed():
    install(GEMINI)
    write(GEMINI.path, GEMINI.path.read_text() + "/* unfinished")
    assert GEMINI.is_installed()
    with pytest.raises(UserError, match="Unfinished comment"):
        GEMINI.plan_uninstall()


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_something_that_is_no_file(make):
    CLAUDE.folder.mkdir()
    make(CLAUDE.path)
    with pytest.raises(UserError, match="not a regular file"):
        CLAUDE.plan_install()


@pytest.mark.parametrize("indent", [None, 2])
def test_the_diff_shows_our_entries_and_no_secrets(indent):
    secrets = {"env": {"A": "sk-one"}, "args": ["sk-two"], "helper": "sk-three"}
    write(CLAUDE.path, json.dumps(secrets, indent=indent))
    [planned] = CLAUDE.plan_install()
    assert planned.diff().startswith(f"--- {CLAUDE.path}\n+++ {CLAUDE.path}\n@@ ")
    assert json.dumps(command.hook_command("claude-code")) in planned.diff()
    assert "sk-" not in planned.diff()
    planned.apply()
    assert "sk-" not in CLAUDE.plan_uninstall()[0].diff()


def test_the_diff_hides_their_hooks_numbers_and_comments():
    gemini = INSTALLERS["gemini"]
    theirs = '{"hooks": [{"type": "command", "command": "KEY=sk-one python stop_hook.py"}]}'
    write(
        gemini.path,
        f'{{/* sk-two\n sk-three */ "pin": 246810, "hooks": {{"AfterAgent": [{theirs}]}}}} // sk-4',
    )
    [planned] = gemini.plan_install()
    assert '"pin": …' in planned.diff() and command.hook_command("gemini")[:12] in planned.diff()
    assert "sk-" not in planned.diff() and "2468" not in planned.diff()
