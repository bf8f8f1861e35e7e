"""Owning the socket, and clients that misbehave."""

import contextlib
import os
import resource
import signal
import socket
import stat
import subprocess

import msgspec
import pytest
import trio
import trio.testing
from hypothesis import given
from hypothesis import strategies as st

from support.daemon import QUICK_VOICE, Daemon
from support.home import COMMAND, eventually, linux_only, run_cli, write_settings
from support.payloads import claude, prompt, stop
from support.stage import exchange, read_reply, staged, until
from thanos_voice.base import paths
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import wire
from thanos_voice.ipc.peer import peer_uid
from thanos_voice.ipc.server import MAX_FORWARDED, MAX_RECEIVING, Server
from thanos_voice.ipc.socket_owner import SocketOwner

NOBODY = 65534
as_root = pytest.mark.skipif(os.getuid() != 0, reason="acting as another user takes root")


def framed(body):
    return len(body).to_bytes(4, "big") + body


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def connect():
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(30)
    connection.connect(str(paths.socket_path()))
    return connection


@given(
    st.builds(
        wire.HookEvent,
        st.text(max_size=64),
        st.dictionaries(st.text(), st.binary(), max_size=8),
        st.binary(),
        st.booleans(),
    )
)
def test_a_frame_comes_back_as_it_was_sent(event):
    data = wire.frame(event)
    assert wire.body_length(data) == len(data) - 4
    assert wire.decode_request(data[4:]) == event


@given(st.binary(max_size=40), st.integers(0, 40))
def test_a_damaged_frame_is_a_request_or_a_frame_error(noise, place):
    body = wire.frame(wire.HookEvent("codex", {"A": b"b"}, b"{}"))[4:]
    try:
        request = wire.decode_request(body[:place] + noise + body[place + len(noise) :])
    except wire.FrameError as error:
        assert "not valid" in str(error)
    else:
        assert isinstance(request, wire.Request)


def test_older_and_newer_clients_are_understood():
    for fields in ([], [False, "a field of the future"], [False, [], "another"]):
        body = msgspec.msgpack.encode(["event", "codex", {}, b"{}", *fields])
        request = wire.decode_request(body)
        assert request == wire.HookEvent("codex", {}, b"{}", False, request.raw_ancestors)
        assert request.ancestors == []


@pytest.mark.parametrize(
    "data",
    [
        framed(b""),
        framed(b"\xc1garbage"),
        framed(b"\x91\xa4nope"),
        framed(b"\x92\xadset-readiness\x65"),
        framed(b"\x92\xa4mute\xcb\x7f\xf8\0\0\0\0\0\0"),
        framed(b"\x92\xa6status" + b"\x91" * 100_000),
        framed(b"\x93\xa5event\xa1x\xdf\x7f\xff\xff\xff"),
        wire.frame(wire.HookEvent("emacs", {}, b"{}")),
        wire.frame(wire.HookEvent("codex", {}, b"[" * 100_000)),
        (wire.MAX_FRAME_BYTES + 1).to_bytes(4, "big"),
        b"GET / HTTP/1.1\r\n\r\n",
    ],
    ids=range(11),
)
async def test_a_bad_request_is_refused_and_costs_only_itself(data):
    async with staged() as stage:
        outcome, problem, _ = await exchange(data)
        assert outcome == "error" and "daemon failed" not in problem
        assert (await stage.line_for(stop()))["outcome"] == "spoken"


async def test_slow_and_vanished_clients_delay_nobody():
    request = wire.frame(wire.GetStatus())
    async with staged() as stage:
        for data in (b"", request[:2], request[:-1], request):
            with connect() as vanishing:
                vanishing.sendall(data)
        async with await trio.open_unix_socket(paths.socket_path()) as slow:
            for byte in request[:-1]:
                await slow.send_all(bytes([byte]))
            assert (await stage.line_for(stop()))["outcome"] == "spoken"
            await slow.send_all(request[-1:])
            assert (await read_reply(slow))[0] == "ok"
        async with await trio.open_unix_socket(paths.socket_path()) as idle:
            assert "in time" in (await read_reply(idle))[1]


async def test_an_event_that_keeps_arriving_is_waited_for(monkeypatch):
    monkeypatch.setattr("thanos_voice.ipc.server.RECEIVE_SECONDS", 2)
    event = wire.frame(wire.HookEvent("claude-code", {}, b"{}"))
    async with staged(), await trio.open_unix_socket(paths.socket_path()) as slow:
        for byte in event:
            await trio.sleep(2.5 / len(event))
            await slow.send_all(bytes([byte]))
        assert (await read_reply(slow))[0] == "ok"


@pytest.fixture
def as_ssh(monkeypatch):
    monkeypatch.setattr("thanos_voice.ipc.server.peer_origin", lambda _: "elsewhere")


def failure_of(session):
    payload = msgspec.json.encode(claude("StopFailure.unknown", session=str(session)))
    return wire.frame(wire.HookEvent("claude-code", {}, payload))


def sessions_of(stage):
    return [int(record.session) for record in stage.daemon.history.records]


@pytest.mark.parametrize("count", [10, min(MAX_RECEIVING + 30, MAX_FORWARDED)])
async def test_what_ssh_brings_after_a_stall_is_whole_and_in_order(as_ssh, monkeypatch, count):
    monkeypatch.setattr("thanos_voice.ipc.server.FORWARDED_SECONDS", 60)
    async with staged() as stage:
        with contextlib.ExitStack() as stack:
            connections = [stack.enter_context(connect()) for _ in range(count)]
            await trio.testing.wait_all_tasks_blocked()
            for number in reversed(range(count)):
                connections[number].sendall(failure_of(number))
                await trio.testing.wait_all_tasks_blocked()
            await until(lambda: len(sessions_of(stage)) == count)
        assert sessions_of(stage) == list(range(count))


async def test_events_that_wait_their_turn_push_nothing_out(as_ssh, monkeypatch):
    monkeypatch.setattr("thanos_voice.ipc.server.FORWARDED_SECONDS", 600)
    monkeypatch.setattr("thanos_voice.ipc.server.MAX_FORWARDED", 4)
    async with staged() as stage:
        with connect() as slow:
            for number in range(1, 9):
                with connect() as whole:
                    whole.sendall(failure_of(number))
            await until(lambda: len(sessions_of(stage)) == 8)
            slow.sendall(failure_of(0))
            await until(lambda: len(sessions_of(stage)) == 9)
        assert sessions_of(stage) == [*range(1, 9), 0]


async def test_an_event_that_ssh_is_slow_with_is_overtaken_and_still_taken(as_ssh, monkeypatch):
    monkeypatch.setattr("thanos_voice.ipc.server.RECEIVE_SECONDS", 0.1)
    async with staged() as stage:
        with connect() as slow, connect() as second, connect() as third:
            third.sendall(failure_of(3))
            second.sendall(failure_of(2))
            await until(lambda: len(sessions_of(stage)) == 2)
            slow.sendall(failure_of(1))
            await until(lambda: len(sessions_of(stage)) == 3)
        assert sessions_of(stage) == [2, 3, 1]


async def test_a_payload_just_under_the_limit_is_announced():
    async with staged() as stage:
        record = await stage.line_for(stop(padding="x" * (wire.MAX_FRAME_BYTES - 2000)))
    assert record["outcome"] == "spoken"


def test_events_that_queued_while_the_daemon_was_frozen_keep_their_order():
    with Daemon() as daemon:
        daemon.process.send_signal(signal.SIGSTOP)
        for number in range(20):
            daemon.hook(prompt("x" * 100_000, session=str(number)))
            daemon.hook(claude("StopFailure.unknown", session=str(number)))
        daemon.process.send_signal(signal.SIGCONT)
        history = daemon.settled(20)
    assert [record["session"] for record in history] == list(map(str, range(20)))
    assert {record["reason"] for record in history} == {"no sound device"}


@linux_only  # macOS refuses this cap on memory, and allows a test fewer descriptors.
def test_a_siege_under_caps_on_memory_and_descriptors_lets_real_hooks_through():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    huge = wire.MAX_FRAME_BYTES.to_bytes(4, "big") + bytes(wire.MAX_FRAME_BYTES - 1)
    openings = [b"", b"\0\0", framed(b"\xc1" * 99), b"\0\0\1\0trickle", b"\xff" * 8]
    with Daemon(preexec_fn=limit) as daemon:
        held = []
        for number in range(600):
            held.append(connect())
            try:
                held[-1].sendall(huge if number % 15 == 0 else openings[number % 5])
            except ConnectionError:
                held.pop().close()
            if number % 60 == 0:
                daemon.hook(stop(session=str(number)))
        assert len(daemon.settled(10)) == 10
        assert len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < MAX_RECEIVING + 40
        for connection in held:
            connection.close()


def test_the_socket_is_private_and_sigterm_removes_it():
    paths.socket_path().parent.mkdir(mode=0o755)
    with Daemon() as daemon:
        assert (mode(paths.socket_path().parent), mode(paths.socket_path())) == (0o700, 0o600)
        assert daemon.stop() == 0
    assert not paths.socket_path().exists()
    assert run_cli("status").returncode == 3


def test_the_user_of_a_closed_peer_is_still_known():
    paths.socket_path().parent.mkdir()
    with socket.create_server(str(paths.socket_path()), family=socket.AF_UNIX) as server:
        connect().close()
        with server.accept()[0] as connection:
            assert peer_uid(connection) == os.getuid()


def test_a_stale_socket_is_replaced():
    with Daemon() as daemon:
        daemon.stop(signal.SIGKILL)
        assert paths.socket_path().exists() and run_cli("status").returncode == 3
        daemon.start()
        assert daemon.status()["pid"] == daemon.process.pid


def test_of_six_daemons_started_at_once_one_stays():
    write_settings(QUICK_VOICE)
    command = [*COMMAND, "daemon"]
    daemons = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(6)]
    try:
        eventually(lambda: sum(daemon.poll() is None for daemon in daemons) == 1)
        [survivor] = [daemon for daemon in daemons if daemon.poll() is None]
        assert f"pid {survivor.pid}" in run_cli("status").stdout
        for other in set(daemons) - {survivor}:
            assert other.returncode == 1 and "already running" in other.stderr.read()
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.communicate()


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_deleted_socket_comes_back(whole_folder):
    with Daemon() as daemon:
        victim = paths.socket_path().parent if whole_folder else paths.socket_path()
        subprocess.run(["rm", "-r", victim], check=True)
        eventually(lambda: run_cli("status").returncode == 0)  # The file is there a moment sooner.
        daemon.hook(stop())
        assert daemon.settled()
        assert "already running" in run_cli("daemon").stderr


@pytest.mark.parametrize("command", ["daemon", "status"])
def test_an_overlong_path_is_explained(command, home):
    result = run_cli(command, env={"THANOS_VOICE_SOCKET": f"{home}/{'x' * 120}/s"})
    assert result.returncode == 1
    assert "too long" in result.stderr and "THANOS_VOICE_SOCKET" in result.stderr


def test_a_file_in_the_sockets_place_is_left_alone(home):
    (home / "precious").write_text("mine")
    with pytest.raises(UserError, match="not a socket"):
        SocketOwner(home / "precious", shared=False)
    assert (home / "precious").read_text() == "mine"


def test_a_folder_with_other_uses_keeps_its_mode_unless_anyone_can_write_to_it(home):
    (home / "notes").touch()
    home.chmod(0o755)
    SocketOwner(home / "s", shared=False).close()
    assert mode(home) == 0o755
    home.chmod(0o777)
    with pytest.raises(UserError, match="Anyone can write"):
        SocketOwner(home / "s", shared=False)


@as_root
def test_a_folder_that_someone_else_owns_is_refused():
    paths.socket_path().parent.mkdir()
    os.chown(paths.socket_path().parent, NOBODY, NOBODY)
    assert "belongs to another user" in run_cli("daemon").stderr
    assert not os.listdir(paths.socket_path().parent)


def ask_as_nobody(request):
    os.seteuid(NOBODY)
    try:
        connection = connect()
    finally:
        os.seteuid(0)
    with connection:
        with contextlib.suppress(BrokenPipeError):  # It may be refused before it can ask.
            connection.sendall(wire.frame(request))
        return msgspec.msgpack.decode(connection.recv(4096)[4:])


@as_root
def test_another_user_is_refused_unless_allowed_and_then_only_sends_events(home):
    home.chmod(0o755)
    (home / "repo/.git").mkdir(parents=True)
    event = wire.HookEvent("codex", {}, msgspec.json.encode(stop(cwd=f"{home}/repo/sub")))
    with Daemon() as daemon:
        with pytest.raises(PermissionError):
            ask_as_nobody(event)
        paths.socket_path().parent.chmod(0o777)
        paths.socket_path().chmod(0o777)
        assert "another user" in ask_as_nobody(event)[1]

        daemon.configure(f"[socket]\nallowed_uids = [{NOBODY}]")
        assert run_cli("reload").returncode == 0
        assert ask_as_nobody(event) == ["ok", None]
        assert "only send events" in ask_as_nobody(wire.GetHistory())[1]
        for subscription in (wire.Subscribe(), wire.GetBar(follow=True)):
            assert "only send events" in ask_as_nobody(subscription)[1]
        assert [record["project"] for record in daemon.settled()] == ["sub"]


async def test_an_event_is_acknowledged_before_it_is_decided():
    replies = []

    def decide(_):
        replies.append(client.recv(100, socket.MSG_DONTWAIT))
        nursery.cancel_scope.cancel()

    with (
        contextlib.closing(SocketOwner(paths.socket_path(), shared=False)) as owner,
        socket.socket(socket.AF_UNIX) as client,
    ):
        client.connect(str(owner.path))
        client.sendall(wire.frame(wire.HookEvent("codex", {}, b"{}")))
        server = Server(
            owner,
            read_event=repr,
            on_event=decide,
            on_request=None,
            allowed_uids=set,
            on_forwarded=None,
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run)
    assert replies == [wire.frame(wire.ok())]
