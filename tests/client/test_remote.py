"""Agents on other machines, set up as docs/remote.md says."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.daemon import Daemon
from support.home import eventually, require, run_cli, run_fed, unavailable
from support.listener import Listener
from support.payloads import QUESTION
from support.registering import write
from thanos_voice.base import paths

HIGH_TIER = "[readiness]\nfallback = 90\n"
NOBODY = 65534


def stop(session, **fields):
    return json.dumps({"hook_event_name": "Stop", "session_id": session, **fields})


def remote_command():
    return run_cli("hook-command", "claude-code", "--remote").stdout.strip()


def copy_hook_to(home):
    write(home / ".thanos-voice/hook.py", run_cli("hook-command", "--script").stdout)


def accepts(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def ssh(home):
    """Runs a command through a private sshd, in a HOME that holds nothing but the hook."""
    require("ssh", "sshd", "ssh-keygen", "python3")
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Root's sshd will not start without it.
    far = home / "far"
    copy_hook_to(far)
    for key in "host", "user":
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", home / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server_settings = f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {home}/host
        AuthorizedKeysFile {home}/user.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        SetEnv HOME={far}
        StreamLocalBindUnlink yes
    """
    client_settings = f"""
        HostName 127.0.0.1
        Port {port}
        IdentityFile {home}/user
        IdentitiesOnly yes
        UserKnownHostsFile {home}/known_hosts
        StrictHostKeyChecking accept-new
        BatchMode yes
        LogLevel FATAL
        ExitOnForwardFailure yes
        RemoteForward {far}/.thanos-voice/daemon.sock ${{HOME}}/.thanos-voice/daemon.sock
    """
    write(home / "sshd_config", server_settings)
    write(home / "ssh_config", client_settings)

    def run(command, stdin):
        argv = ["ssh", "-F", home / "ssh_config", "far", command]
        result = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=60)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")

    with subprocess.Popen([shutil.which("sshd"), "-De", "-f", home / "sshd_config"]) as server:
        try:
            eventually(lambda: server.poll() is not None or accepts(port))
            yield run
        finally:
            server.terminate()


def test_an_agent_over_ssh_is_heard_also_after_reconnecting(ssh, room):
    with Daemon(HIGH_TIER) as daemon:
        for count, reply in enumerate(["Renamed the invoice module.", "Sorted the imports."], 1):
            ssh(remote_command(), stop(reply, cwd="/srv/billing", last_assistant_message=reply))
            record = daemon.settled(count)[-1]
            assert (record["outcome"], record["project"]) == ("spoken", "billing")
            assert reply.rstrip(".") in record["text"]
        assert room.hear()


def test_a_request_may_have_been_answered_once_its_connection_has_ended(ssh):
    asked = stop("s", cwd=f"{Path.home()}/shop", last_assistant_message=QUESTION)
    with Daemon() as daemon:
        ssh(remote_command(), asked)
        eventually(lambda: [waiter["possibly_answered"] for waiter in daemon.waiting()] == [True])
        assert "/shop (remote)" in run_cli("agents").stdout


def test_no_path_in_a_remote_payload_is_opened(ssh, room, home):
    (home / "ledger/.git").mkdir(parents=True)
    (home / "ledger/src").mkdir()
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Fixed the zebra."}]}
    write(home / "transcript.jsonl", json.dumps({"type": "assistant", "message": reply}) + "\n")
    fields = {"cwd": f"{home}/ledger/src", "transcript_path": f"{home}/transcript.jsonl"}
    with Daemon(HIGH_TIER) as daemon:
        ssh(remote_command(), stop("far", **fields))
        daemon.settled()
        daemon.hook(stop("near", **fields).encode())
        far, near = daemon.settled(2)
    assert (near["project"], "zebra" in near["text"]) == ("ledger", True)
    assert (far["project"], far["outcome"], far["source"]) == ("src", "spoken", "fallback")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who made a connection")
def test_the_far_side_cannot_read_the_score(ssh, home):
    ask_for_status = """
import os, socket
connection = socket.socket(socket.AF_UNIX)
connection.connect(os.path.expanduser("~/.thanos-voice/daemon.sock"))
connection.sendall(b"\\0\\0\\0\\x08\\x91\\xa6status")
open(os.path.expanduser("~/reply"), "wb").write(connection.recv(4096))
"""
    with Daemon():
        ssh("python3 -", ask_for_status)
    assert b"may only send events" in (home / "far/reply").read_bytes()


def test_with_no_daemon_behind_the_tunnel_the_agent_notices_nothing(ssh, home):
    ssh(remote_command(), stop("far"))
    assert (home / "far/.thanos-voice/daemon.sock").is_socket()


def test_a_remote_machine_without_python(home):
    copy_hook_to(home)
    command = ["/bin/sh", "-c", remote_command()]
    with Listener() as listener:
        result = subprocess.run(command, env={"HOME": home, "PATH": home}, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr, listener.events) == (0, b"", b"", [])


@pytest.mark.parametrize(("uid", "allowed"), [(0, []), (NOBODY, [NOBODY])])
def test_a_container_with_the_folder_mounted(uid, allowed, home, room):
    require("unshare", "setpriv", "mount")
    if os.getuid() != 0:
        pytest.skip("only root can change the user")
    if subprocess.run(["unshare", "--mount", "true"]).returncode != 0:
        unavailable("this system allows no private mounts")
    inside = home / "container"
    (inside / ".thanos-voice").mkdir(parents=True)
    home.chmod(0o711)
    enter = (
        f"mount --bind -o ro {paths.default_socket().parent} {inside}/.thanos-voice && "
        f'HOME={inside} exec setpriv --reuid {uid} --regid {uid} --clear-groups sh -c "$0"'
    )
    with Daemon(f"[socket]\nallowed_uids = {allowed}\n") as daemon:
        copy_hook_to(home)
        (home / ".thanos-voice/hook.py").chmod(0o644)
        argv = ["unshare", "--mount", "sh", "-c", enter, remote_command()]
        run_fed(argv, stop("contained").encode(), check=True)
        assert [record["outcome"] for record in daemon.settled()] == ["spoken"]
