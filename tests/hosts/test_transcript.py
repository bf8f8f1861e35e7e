import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thanos_voice.hosts.claude_code.transcript import Turn, read_last_turn
from thanos_voice.hosts.codex.turns import is_headless
from thanos_voice.hosts.transcripts import MAX_TAIL_BYTES

CAPTURED = (Path(__file__).parent / "claude-code.jsonl").read_bytes().splitlines(keepends=True)
REPLY = "Fixed the **login** bug in `auth.py`.\n\nAll 12 tests pass."


def row(kind, content, message_id=None, **extra):
    message = {"role": kind, "content": content, "id": message_id}
    return json.dumps({"type": kind, "message": message, **extra}).encode() + b"\n"


def says(text, message_id=None, **extra):
    return row("assistant", [{"type": "text", "text": text}], message_id, **extra)


TOOL_CALL = row("assistant", [{"type": "tool_use", "name": "Bash"}])
TOOL_RESULT = row("user", [{"type": "tool_result", "content": "output"}])
EARLIER_TURN = row("user", "Old prompt") + says("Old reply")
NOISE = [
    row("user", "Caveat", isMeta=True),
    row("user", "Look around", isSidechain=True),
    says("A subagent's reply", isSidechain=True),
    row("assistant", [{"type": "thinking", "thinking": "Hmm"}]),
    b'{"type": "api-request-blob", "message": {"role": "user", "content": "Blob"}}\n',
    b'{"type": "assistant", "message": 7}\n',
    b'["user"]\n',
    b"\xff\x00 garbage\n",
    b"\n",
]


@pytest.fixture
def read(home):
    def read(*rows):
        (home / "transcript.jsonl").write_bytes(b"".join(rows))
        return read_last_turn(str(home / "transcript.jsonl"))

    return read


def test_a_real_session_at_every_moment(read):
    turns = [read(*CAPTURED[:count]) for count in range(len(CAPTURED) + 1)]
    seen = [turn for turn, last in zip(turns[1:], turns, strict=False) if turn != last]
    assert seen[:4] == [
        Turn("Fix the login bug DO:bash"),
        Turn("Fix the login bug DO:bash", REPLY),
        Turn("Create the file DO:perm"),
        Turn("Create the file DO:perm", REPLY),
    ]
    assert Turn("Go DO:429", "API Error: Request rejected (429) · Mock rate_limit_error") in seen
    # A task notification starts a turn without being a prompt.
    assert seen.count(Turn("Explore DO:bgagent")) == 2
    assert not [turn for turn in seen if "Let me check" in turn.reply or turn.prompt[:1] in "<["]


def test_the_blocks_of_the_last_message_are_joined(read):
    turn = read(row("user", "Go"), says("Early", "a"), says("One", "b"), says("Two", "b"))
    assert turn == Turn("Go", "One\n\nTwo")


def test_a_half_written_line_is_skipped(read):
    assert read(EARLIER_TURN, says("Unfinished")[:-9]) == Turn("Old prompt", "Old reply")


@pytest.mark.parametrize("next_row", [row("user", "New prompt"), TOOL_CALL])
def test_a_half_written_prompt_or_tool_call_outdates_the_reply(read, next_row):
    assert read(EARLIER_TURN, next_row[:-9]).reply == ""


def test_a_slash_command_is_a_prompt(read):
    command = "<command-name>/review</command-name>\n<command-args>the parser</command-args>"
    assert read(row("user", command), says("Fine")) == Turn("/review the parser", "Fine")


def test_a_bom_crlf_and_broken_text_are_read(read):
    data = row("user", "Go") + says("Caf# \ud83d done").replace(b"#", b"\xe9")
    assert read(b"\xef\xbb\xbf", data.replace(b"\n", b"\r\n")) == Turn("Go", "Caf\ufffd  done")


def test_deep_nesting_is_skipped(read):
    assert read(EARLIER_TURN, b'["assistant",' + b"[" * 200_000).reply == "Old reply"


def test_a_reply_longer_than_a_chunk_is_whole(read):
    assert read(row("user", "Go"), says("é" * 100_000)) == Turn("Go", "é" * 100_000)


def test_only_the_tail_of_a_huge_file_is_read(home):
    with open(home / "huge.jsonl", "wb") as file:
        file.write(row("user", "Out of reach"))
        file.seek(500 << 20)
        file.write(b"\n" + says("Done"))
    assert read_last_turn(file.name) == Turn("", "Done")


def test_a_row_longer_than_the_tail_hides_what_came_before(read):
    assert read(EARLIER_TURN, row("user", "x" * MAX_TAIL_BYTES)) == Turn()


def test_what_is_not_a_file_gives_nothing(home):
    os.mkfifo(home / "fifo")
    for path in (
        home / "fifo",
        home,
        home / "absent",
        "/dev/zero",
        "",
        "a\0b",
        "\ud800",
        "a" * 9999,
    ):
        assert read_last_turn(str(path)) == Turn()
        assert not is_headless(str(path))


STEPS = st.lists(st.sampled_from([*NOISE, says("Checking") + TOOL_CALL + TOOL_RESULT]), max_size=8)


@given(STEPS, st.lists(st.sampled_from(NOISE), max_size=4), st.data())
def test_a_file_cut_anywhere_gives_this_turns_reply_or_none(read, steps, noise, data):
    start = EARLIER_TURN + row("user", "Prompt") + b"".join(steps)
    ending = says("Reply") + b"".join(noise)
    size = data.draw(st.integers(0, len(ending)))
    is_written = size >= len(says("Reply").rstrip())
    assert read(start, ending[:size]).prompt == "Prompt"
    assert read(start, ending) == Turn("Prompt", "Reply")
    assert read(start, ending[:size]).reply in (("Reply", "") if is_written else ("",))


@given(st.lists(st.binary(max_size=20) | st.sampled_from([*NOISE, TOOL_CALL, TOOL_RESULT])))
def test_noise_alone_is_no_turn(read, rows):
    assert read(*rows) == Turn()


@pytest.mark.parametrize(
    ("kind", "payload", "expected"),
    [
        ("session_meta", {"originator": "codex_exec", "source": "exec"}, True),
        ("session_meta", {"originator": "codex_sdk_ts", "source": "exec"}, True),
        ("session_meta", {"originator": "codex_exec", "instructions": "x" * 50_000}, True),
        ("session_meta", {"originator": "codex-tui", "source": "cli"}, False),
        ("session_meta", {"source": {"subagent": "review"}}, False),
        ("session_meta", None, False),
        ("event_msg", {"source": "exec"}, False),
    ],
)
def test_a_rollouts_first_line_tells_a_headless_run(home, kind, payload, expected):
    (home / "rollout.jsonl").write_text(json.dumps({"type": kind, "payload": payload}) + "\n{}\n")
    assert is_headless(str(home / "rollout.jsonl")) is expected


@pytest.mark.parametrize(
    ("source", "triggers", "expected"),
    [
        ("exec", ["exec", "user"], False),
        ("exec", ["exec", "user", "goal", None], False),
        ("exec", ["exec", "goal"], False),
        ("cli", ["user", "exec"], True),
        ("exec", [None, ["user"]], True),
    ],
)
def test_the_latest_turn_outranks_that_line(home, source, triggers, expected):
    starts = ({"type": "task_started", "turn_attribution": {"turn_trigger": t}} for t in triggers)
    rows = [{"type": "session_meta", "payload": {"source": source}}]
    rows += ({"type": "event_msg", "payload": start} for start in starts)
    (home / "rollout.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert is_headless(str(home / "rollout.jsonl")) is expected
