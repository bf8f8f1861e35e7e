"""`thanos-voice bar`. The daemon words the line, and this file only fetches and prints it.

It runs at every prompt or every few seconds, so it imports only what is built in, and writes and
reads its MessagePack by hand. Whatever goes wrong, the bar is empty and the exit status is 0.
"""

from _socket import AF_UNIX, socket
from posix import _exit, environ, getuid, stat, write

FORMATS = ("plain", "tmux", "waybar", "swiftbar")
ANSWER_SECONDS = 0.4  # starship complains of a command that takes half a second.
RECONNECT_SECONDS = 2
# tmux draws a command's output at most once a second, and otherwise only at its status-interval.
TMUX_REPEAT_SECONDS = 1
MAX_REPLY_BYTES = 1 << 16
_OK = b"\x92\xa2ok"
_STRING_HEADER_BYTES = {0xD9: 2, 0xDA: 3}  # Otherwise 1, as for nil.


def parse(arguments: list[str]) -> tuple[str, bool] | None:
    """The format, and whether to follow. None leaves help and mistakes to click."""
    rest = [part for word in arguments if word != "--follow" for part in word.split("=", 1)]
    match rest or ["--format", "plain"]:
        case ["--format", format_] if format_ in FORMATS:
            return format_, "--follow" in arguments
    return None


def run(format_: str, follow: bool) -> None:
    """Never returns."""
    try:
        if follow:
            _follow(format_)
        elif text := _receive(_connect(format_, follow)):
            write(1, text + b"\n")
    finally:
        _exit(0)  # Swallows any error, and skips the interpreter's slow shutdown.


def _follow(format_: str) -> None:
    """Outlasts the daemon, and ends when nobody reads its output any more."""
    import select

    shown, needs_repeat = None, False
    poller = select.poll()
    poller.register(1, select.POLLHUP)

    def show(text: bytes) -> None:
        nonlocal shown, needs_repeat
        if text != shown:
            shown, needs_repeat = text, format_ == "tmux"
            start = b"~~~\n" if format_ == "swiftbar" else b""
            write(1, start + (text or (b'{"text":""}' if format_ == "waybar" else b"")) + b"\n")

    def wait(milliseconds: int | None) -> None:
        nonlocal needs_repeat
        if needs_repeat and not poller.poll(TMUX_REPEAT_SECONDS * 1000):
            needs_repeat = False
            write(1, (shown or b"") + b"\n")
        if any(descriptor == 1 for descriptor, _ in poller.poll(milliseconds)):
            _exit(0)

    while True:
        try:
            connection = _connect(format_, True)
            poller.register(connection, select.POLLIN)
            try:
                wait(None)
                _receive(connection)  # That the subscription has begun.
                while True:
                    wait(None)
                    show(_receive(connection))
            finally:
                poller.unregister(connection)
                connection.close()
        except OSError:
            show(b"")
            wait(RECONNECT_SECONDS * 1000)


def _connect(format_: str, follow: bool) -> socket:
    path = environ.get(b"THANOS_VOICE_SOCKET") or environ[b"HOME"] + b"/.thanos-voice/daemon.sock"
    if stat(path).st_uid != getuid():  # Another user's text would be markup in our bar.
        raise PermissionError
    connection = socket(AF_UNIX)
    connection.settimeout(ANSWER_SECONDS)
    connection.connect(path)
    # The MessagePack array ["bar", format, follow].
    request = b"\x93\xa3bar%c%b%c" % (0xA0 + len(format_), format_.encode(), 0xC2 + follow)
    connection.sendall(len(request).to_bytes(4, "big") + request)
    return connection


def _receive(connection: socket) -> bytes:
    reply = _read(connection, int.from_bytes(_read(connection, 4), "big"))
    result = reply.removeprefix(_OK)
    if not 0 < len(result) < len(reply):
        raise ConnectionError
    return result[_STRING_HEADER_BYTES.get(result[0], 1) :]


def _read(connection: socket, length: int) -> bytes:
    data = b""
    while len(data) < length:
        if length > MAX_REPLY_BYTES or not (block := connection.recv(length - len(data))):
            raise ConnectionError
        data += block
    return data
