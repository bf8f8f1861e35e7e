"""Hands an agent's event to the thanos-voice daemon: hook.py HOST [--remote] < payload

This file stands alone and runs on every tool call, so it is short, imports only what is
built in and never parses the payload. It prints nothing, exits 0 whatever happens, and gives up
within 0.2 seconds. It must also run on an old remote Python: 3.6.
"""

from _signal import ITIMER_REAL, SIGALRM, setitimer, signal  # type: ignore[import-not-found]
from posix import _exit, environ, getuid, read, set_blocking, stat
from sys import argv

READ_SECONDS = 0.15
SEND_SECONDS = 0.04
MAX_PAYLOAD_BYTES = 16744448  # 16 MiB, less 32 KiB for the rest of the frame.
MAX_VALUE_BYTES = 1024
FORWARDED = b"""
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ATTENDED CLAUDE_PROJECT_DIR TMUX TMUX_PANE
    THANOS_VOICE_MUTE THANOS_VOICE_HEADLESS CC_TTS_LANGUAGE CC_TTS_PROVIDERS CC_TTS_CACHE_ENABLED
    CC_ELEVENLABS_VOICE_ID CC_ELEVENLABS_MODEL_ID CC_SILENT_ANNOUNCEMENTS CC_OPENROUTER_MODEL
    CC_OPENROUTER_CONTEXTUAL_STOP CC_OPENROUTER_CONTEXTUAL_PRETOOLUSE
"""


def give_up(*_):  # type: (*object) -> None
    raise TimeoutError


def read_payload():  # type: () -> bytearray
    payload = bytearray()
    set_blocking(0, True)
    try:
        for block in iter(lambda: read(0, 65536), b""):
            if len(payload) <= MAX_PAYLOAD_BYTES:  # Beyond that, only spare the host a broken pipe.
                payload += block
    except TimeoutError:  # The host kept stdin open; what it wrote may be whole.
        pass
    return payload


def sized(data):  # type: (bytes | bytearray) -> bytes
    return len(data).to_bytes(4, "big") + data


def main():  # type: () -> None
    signal(SIGALRM, give_up)
    setitimer(ITIMER_REAL, READ_SECONDS, SEND_SECONDS)
    path = environ.get(b"THANOS_VOICE_SOCKET") or environ[b"HOME"] + b"/.thanos-voice/daemon.sock"
    remote = "--remote" in argv
    # Prompts must not go to a socket that another user planted. A mounted one is the host's.
    is_safe = remote or stat(path).st_uid == getuid()
    if not is_safe or environ.get(b"TOOLKIT_HOOK_PROFILE") == b"minimal":
        return
    payload = read_payload()
    if not 0 < len(payload) <= MAX_PAYLOAD_BYTES:
        return
    env = [
        b"\xdb%b\xc6%b" % (sized(name), sized(environ[name][:MAX_VALUE_BYTES]))
        for name in FORWARDED.split()
        if name in environ
    ]
    # The MessagePack array ["event", host, {name: value}, payload, remote].
    fields = sized(argv[1].encode()), len(env), b"".join(env), sized(payload), 0xC2 + remote
    from _socket import AF_UNIX, socket

    connection = socket(AF_UNIX)
    connection.connect(path)
    connection.sendall(sized(b"\x95\xa5event\xdb%b\xde\0%c%b\xc6%b%c" % fields))


if __name__ == "__main__":
    try:
        main()
    finally:
        _exit(0)  # Swallows any error, and skips the interpreter's slow shutdown.
