import os
import socket
import threading

import msgspec
import pytest

from support.home import run_cli, write_settings
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import wire
from thanos_voice.settings.load import load_settings
from thanos_voice.settings.schema import Settings
from thanos_voice.setup.cc_hooks import plan_migration
from thanos_voice.setup.cc_hooks_file import default_path, read_config

CONFIG = """\
# Mine
audio:
  providers: elevenlabs,gtts,prerecorded
  language: de
  cache_enabled: false
elevenlabs:
  voice_id: abcDEF123  # The deep one
  model_id: eleven_turbo_v2_5
silent:
  announcements: false
  effects: true
openrouter:
  enabled: true
  model: vendor/small-1
  contextual_stop: true
  contextual_pretooluse: true
"""
CHANGES = {
    "voice.engines": ["elevenlabs", "gtts", "piper", "system"],
    "voice.language": "de",
    "voice.cache": False,
    "elevenlabs.voice_id": "abcDEF123",
    "elevenlabs.model": "eleven_turbo_v2_5",
    "llm.model": "vendor/small-1",
    "llm.enabled": True,
    "announce.tool_calls": True,
}


def save(content):
    path = default_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def plan(content):
    return plan_migration(read_config(save(content)), load_settings())


def run_import(*options, env=None):
    result = run_cli("import", "cc-hooks", *options, env=env)
    assert result.returncode == 0, result.stderr
    return result.stdout


def snapshot(folder):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}


def test_import_carries_over_reports_the_rest_and_touches_nothing_of_theirs(home):
    save(CONFIG)
    before = snapshot(home / ".claude")

    carried, left = run_import().split("Not carried over:")

    settings = msgspec.json.decode(msgspec.json.encode(load_settings()))
    for name, value in CHANGES.items():
        section, key = name.split(".")
        assert settings[section][key] == value
        assert f"{name} = " in carried
    assert "silent.effects" in left
    assert "login elevenlabs" in left and "login openrouter" in left
    assert "both tools will speak" in left
    assert snapshot(home / ".claude") == before


def test_importing_twice_equals_once_and_keeps_the_users_own_lines():
    write_settings("# Quiet, please\n[voice]\nvolume = 0.4\n")
    save(CONFIG)
    run_import()
    once = snapshot(paths.config_dir())

    assert "Nothing to change" in run_import()
    assert snapshot(paths.config_dir()) == once
    assert paths.config_file().read_text().startswith("# Quiet, please\n[voice]\nvolume = 0.4\n")


def test_dry_run_writes_nothing(home):
    save(CONFIG)
    before = snapshot(home)
    output = run_import("--dry-run")
    assert 'voice.language = "de" (was "en")' in output
    assert "Would change 8 settings" in output
    assert snapshot(home) == before


def test_a_running_daemon_is_told_to_reload():
    save(CONFIG)
    path = paths.socket_path()
    path.parent.mkdir(mode=0o700)
    seen = []

    def answer(listener):
        for result in (None, {}):  # The second is a status that names no folders, as in 1.0.0.
            with listener.accept()[0] as connection:
                seen.append((connection.recv(4096), load_settings().voice.language))
                connection.sendall(wire.frame(wire.ok(result)))

    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        thread = threading.Thread(target=answer, args=[listener], daemon=True)
        thread.start()
        assert "daemon is using the new settings" in run_import()
        thread.join()
    assert seen == [(wire.frame(wire.Reload()), "de"), (wire.frame(wire.GetStatus()), "de")]


def test_a_key_is_no_consent_and_is_neither_copied_nor_shown(home):
    key = "sk-or-v1-0123456789abcdef"
    save(f"openrouter:\n  enabled: true\n  api_key: {key}\n  model: {key}\naudio.language: fr\n")
    (default_path().parent / ".env").write_text(f"OPENROUTER_API_KEY={key}\n")

    output = run_import(env={"OPENROUTER_API_KEY": key})

    assert load_settings().llm == Settings().llm
    assert "openrouter.enabled" in output and "no consent" in output
    assert "Templates stay in English" in output
    ours = [p for p in home.rglob("*") if p.is_file() and ".claude" not in p.parts]
    assert paths.config_file() in ours
    assert key not in output + "".join(p.read_text() for p in ours)


def test_summaries_that_ran_despite_the_nominal_switch_go_on_with_a_warning():
    migration = plan("openrouter: {enabled: false, contextual_stop: true}")
    assert migration.changes == {"llm.enabled": True}
    assert any("even when openrouter.enabled is off" in line for line in migration.advice)


def test_narration_alone_leaves_the_llm_off():
    migration = plan("openrouter: {enabled: true, contextual_pretooluse: true}")
    assert migration.changes == {"announce.tool_calls": True}


def test_their_default_model_is_not_pinned():
    migration = plan_migration({"openrouter.model": "openai/gpt-4o-mini"}, Settings())
    assert (migration.carried, [key for key, _ in migration.left]) == ([], ["openrouter.model"])


def test_their_defaults_do_not_undo_choices_made_here():
    write_settings('[llm]\nenabled = true\n[voice]\nengines = ["system"]\nlanguage = "fr"\n')
    migration = plan(
        "audio: {providers: prerecorded, language: es}\nopenrouter.contextual_stop: no"
    )
    assert migration.changes == {"voice.language": "es"}
    assert dict(migration.left).keys() == {"audio.providers", "openrouter.contextual_stop"}


@pytest.mark.parametrize(
    ("providers", "engines"),
    [
        ("prerecorded", ("piper", "system")),
        ("gtts", ("gtts", "piper", "system")),
        ("prerecorded,elevenlabs", ("piper", "elevenlabs", "system")),
        ("' ElevenLabs , gTTS, gtts,'", ("elevenlabs", "gtts", "piper", "system")),
        ("[gtts, elevenlabs]", ("gtts", "elevenlabs", "piper", "system")),
    ],
)
def test_engines_keep_their_order_and_end_in_a_local_one(providers, engines):
    migration = plan(f"audio:\n  providers: {providers}\n")
    assert [item.value for item in migration.carried] == [engines]
    assert migration.left == []


def test_an_unknown_provider_is_reported_and_the_others_carry_over():
    migration = plan("audio: {providers: 'polly,gtts'}")
    assert migration.changes == {"voice.engines": ["gtts", "piper", "system"]}
    assert "left out" in dict(migration.left)["audio.providers"]


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("audio.language: no", {"voice.language": "no"}),
        ("audio.language: PT_br", {"voice.language": "pt-BR"}),
        ("audio.cache_enabled: 'OFF'", {"voice.cache": False}),
        ("elevenlabs.voice_id: 0012", {"elevenlabs.voice_id": "0012"}),
        ("audio: {language: es, language: it}", {"voice.language": "it"}),
        ("", {}),
        ("---\n# Nothing yet\n", {}),
        ("audio:\n", {}),
    ],
)
def test_values_mean_what_their_writer_meant(line, changes):
    migration = plan(line)
    assert (migration.changes, migration.left) == (changes, [])


@pytest.mark.parametrize(
    "content",
    [
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("\n", "  \n"),
        CONFIG.replace("\n", "\t\n"),
        CONFIG.replace("\n  ", "\n\t"),
        CONFIG.replace("\n  ", "\n\u00a0\u00a0"),
        CONFIG.replace("true", "YES").replace("audio", "Audio").replace("model_id", "Model-ID"),
    ],
    ids=["bom", "utf-16", "crlf", "spaces", "trailing tabs", "tabs", "no-break spaces", "case"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert plan(content).changes == CHANGES


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("audio.language", "German", "language code"),
        ("audio.language", "~", "no value"),
        ("audio.providers", "polly", "prerecorded, gtts, elevenlabs"),
        ("audio.providers", "[[gtts]]", "single value"),
        ("audio.volume", "0.5", "no such setting"),
        ("openrouter.contextual_stop", "maybe", "true or false"),
        ("openrouter.model", '"a\\"\\n[llm]\\nenabled = true"', "one name"),
        ("elevenlabs.voice_id", "../../user", "one name"),
    ],
)
def test_a_bad_value_is_reported_and_costs_only_itself(key, value, reason):
    migration = plan(f"{key}: {value}\naudio.cache_enabled: false\n")
    assert migration.changes == {"voice.cache": False}
    assert reason in dict(migration.left)[key]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("audio:\n  language: de\n providers: gtts\n", "line 3, column 2"),
        ("a: 1\n---\nb: 2\n", "line 2"),
        ("- just\n- a list\n", "key: value"),
        ("a: " + "[" * 600, "nested too deeply"),
        ("a: \x00", "character"),
        ('a: "\\UFFFFFFFF"', "character"),
        (b"audio: caf\xe9", "UTF-8"),
        ("#" * 100_000, "characters"),
        ("".join(f"k{n}: 1\n" for n in range(300)), "keys"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_an_unreadable_file_is_an_error_that_names_it(content, problem):
    with pytest.raises(UserError, match=problem) as caught:
        plan(content)
    assert str(default_path()) in caught.value.problem


def test_hostile_yaml_runs_nothing_expands_nothing_and_reaches_no_terminal(home):
    bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    save(
        f"a0: &a0 [x]\n{bomb}loop: &loop {{again: *loop}}\n"
        f'"\\e[2J\\e]0;title\\a\\ud800": 1\n? [a]\n: b\n'
        f"audio:\n  providers: *a30\n  language: it\n"
        f"  cache_enabled: !!python/object/apply:os.mkdir ['{home}/made']\n"
    )
    output = run_import()
    assert load_settings().voice.language == "it"
    assert "\x1b" not in output and "\x07" not in output
    assert not (home / "made").exists()


@pytest.mark.parametrize(
    "make", [lambda path: None, os.mkfifo, os.mkdir], ids=["none", "fifo", "dir"]
)
def test_no_usable_file_is_a_clear_error(home, make):
    make(home / "config.yaml")
    result = run_cli("import", "cc-hooks", "--file", home / "config.yaml")
    assert result.returncode == 1
    assert f"{home}/config.yaml" in result.stderr and "Traceback" not in result.stderr
    assert not paths.config_file().exists()


def test_broken_settings_of_ours_are_left_as_they_are():
    write_settings("[voice\n")
    save(CONFIG)
    result = run_cli("import", "cc-hooks")
    assert result.returncode == 1 and "config.toml" in result.stderr
    assert paths.config_file().read_text() == "[voice\n"


def test_a_section_that_holds_no_keys_is_told_as_such():
    [(key, reason)] = plan_migration({"audio": "providers:gtts"}, Settings()).left
    assert key == "audio" and "a space after each colon" in reason


def test_a_silent_cc_hooks_is_no_consent():
    migration = plan(CONFIG.replace("announcements: false", "announcements: true"))
    assert "llm.enabled" not in migration.changes
    assert "sends nothing" in dict(migration.left)["openrouter.contextual_stop"]
    assert "thanos-voice mute" in dict(migration.left)["silent.announcements"]


def test_importing_again_leaves_the_llm_off_once_you_have_switched_it_off():
    save(CONFIG)
    run_import()
    run_cli("config", "set", "llm.enabled", "false")
    run_import()
    assert not load_settings().llm.enabled


def test_a_local_server_keeps_its_model():
    write_settings('[llm]\nbase_url = "http://127.0.0.1:11434/v1"\nmodel = "llama3.2"')
    assert "llm.model" not in plan(CONFIG).changes


@pytest.mark.parametrize("fallback", [70, 80])
def test_it_says_when_the_score_would_keep_the_llm_idle(fallback):
    write_settings(f"[readiness]\nfallback = {fallback}")
    assert ("readiness.fallback 80" in " ".join(plan(CONFIG).advice)) == (fallback == 70)


def test_a_key_that_has_become_part_of_a_name_is_not_shown():
    migration = plan(f"openrouter: {{enabled: true, api_key:sk-or-v1-{'0123abcd' * 8}}}")
    assert migration.left[1:] and "0123abcd" not in "".join(migration.listing())
