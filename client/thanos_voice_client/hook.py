"""Hands an agent's event to the thanos-voice daemon: hook.py HOST [--remote] < payload

This file stands alone and runs on every tool call, so it imports only what is built in and never
parses the payload. It prints nothing, exits 0 whatever happens, and gives up within 0.2 seconds.
"""

import _signal  # type: ignore[import-not-found]
import posix
import sys

READ_SECONDS = 0.15
SEND_SECONDS = 0.04
MAX_PAYLOAD_BYTES = (16 << 20) - (32 << 10)
MAX_VALUE_BYTES = 1024
FORWARDED = (
    b"CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ATTENDED CLAUDE_PROJECT_DIR TMUX TMUX_PANE "
    b"THANOS_VOICE_MUTE CC_TTS_LANGUAGE CC_TTS_PROVIDERS CC_TTS_CACHE_ENABLED "
    b"CC_ELEVENLABS_VOICE_ID CC_ELEVENLABS_MODEL_ID CC_SILENT_ANNOUNCEMENTS CC_OPENROUTER_MODEL "
    b"CC_OPENROUTER_CONTEXTUAL_STOP CC_OPENROUTER_CONTEXTUAL_PRETOOLUSE"
)


def give_up(*_):  # type: (*object) -> None
    raise TimeoutError


def read_payload():  # type: () -> bytes
    blocks = []
    size = 0
    try:
        while True:
            try:
                block = posix.read(0, 1 << 16)
            except BlockingIOError:
                continue
            if not block:
                break
            size += len(block)
            if size <= MAX_PAYLOAD_BYTES:  # Beyond that, only spare the host a broken pipe.
                blocks.append(block)
    except TimeoutError:  # The host kept stdin open; what it wrote may be whole.
        _signal.setitimer(_signal.ITIMER_REAL, SEND_SECONDS)
    return b"".join(blocks) if size <= MAX_PAYLOAD_BYTES else b""


def sized(marker, data):  # type: (bytes, bytes) -> bytes
    return marker + len(data).to_bytes(4, "big") + data


def frame(host, payload, remote):  # type: (bytes, bytes, bool) -> bytes
    """The MessagePack array ["event", host, {name: value}, payload, remote], after its length."""
    env = [
        sized(b"\xdb", name) + sized(b"\xc6", posix.environ[name][:MAX_VALUE_BYTES])
        for name in FORWARDED.split()
        if name in posix.environ
    ]
    head = b"\x95\xa5event" + sized(b"\xdb", host) + b"\xde\0" + bytes([len(env)]) + b"".join(env)
    return sized(b"", head + sized(b"\xc6", payload) + (b"\xc3" if remote else b"\xc2"))


def main():  # type: () -> None
    _signal.signal(_signal.SIGALRM, give_up)
    # The second period is a backstop for a first alarm that lands between two system calls.
    _signal.setitimer(_signal.ITIMER_REAL, READ_SECONDS, SEND_SECONDS)
    env = posix.environ
    if env.get(b"TOOLKIT_HOOK_PROFILE") == b"minimal":
        return
    path = env.get(b"THANOS_VOICE_SOCKET") or env[b"HOME"] + b"/.thanos-voice/daemon.sock"
    remote = "--remote" in sys.argv
    # Prompts must not go to a socket that another user planted. A mounted one is the host's.
    if not remote and posix.stat(path).st_uid != posix.getuid():
        return
    payload = read_payload()
    if payload:
        import _socket

        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        connection.connect(path)
        connection.sendall(frame(sys.argv[1].encode(), payload, remote))


if __name__ == "__main__":
    try:
        main()
    finally:
        posix._exit(0)  # Swallows any error, and skips the interpreter's slow shutdown.
