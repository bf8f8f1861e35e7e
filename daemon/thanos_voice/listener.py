"""Owning the socket: a private folder, one daemon by lock, and a path that stays ours."""

import contextlib
import fcntl
import os
import socket
import stat
from pathlib import Path

from thanos_voice import paths
from thanos_voice.errors import UserError
from thanos_voice.peer import check_socket_path

PENDING_CONNECTIONS = 1024
_ELSEWHERE = "Set THANOS_VOICE_SOCKET to a path in a private folder of your own."


class AlreadyRunning(UserError):
    pass


class Listener:
    """`activated` is a socket that systemd made. It stays in place when the daemon ends."""

    def __init__(self, path: Path, *, shared: bool, activated: socket.socket | None = None) -> None:
        self.path = Path(activated.getsockname()) if activated else path.absolute()
        self._lock_path = self.path.with_name(f"{self.path.name}.lock")
        self._shared = shared
        self._lock: int | None = None
        self._identity: tuple[int, int] | None = None
        self.socket = activated or socket.socket(socket.AF_UNIX)
        self._is_ours_to_remove = False
        try:
            self.claim(keep_live_socket=activated is not None)
        except BaseException:
            self.close()
            raise

    def claim(self, *, keep_live_socket: bool = False) -> None:
        """Lock and bind, at the start and again if the socket is deleted. Raises UserError."""
        check_socket_path(self.path)
        try:
            self._secure_folder()
            self._take_lock()
            if not self._is_live():
                self._bind()
            elif not keep_live_socket:
                raise self._already_running()
            self._identity = _identity(self.path)
            self.share(self._shared)
        except OSError as error:
            raise UserError(
                f"Cannot listen on {self.path}: {error.strerror}.", _ELSEWHERE
            ) from None
        self.socket.setblocking(False)

    def is_in_place(self) -> bool:
        return _identity(self.path) == self._identity

    def share(self, shared: bool) -> None:
        """Let other users reach the socket, or not. The server still checks who they are."""
        self._shared = shared
        with contextlib.suppress(OSError):
            self.path.chmod(0o666 if shared else 0o600)
            if self._has_own_folder():
                self.path.parent.chmod(0o711 if shared else 0o700)

    def close(self) -> None:
        if self._is_ours_to_remove and self.is_in_place():
            with contextlib.suppress(OSError):
                self.path.unlink()
        self.socket.close()
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _secure_folder(self) -> None:
        folder = self.path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid != os.getuid() or folder.lstat().st_uid not in (0, os.getuid()):
            raise UserError(f"The socket's folder {folder} belongs to another user.", _ELSEWHERE)
        mode = folder.stat().st_mode
        if self._has_own_folder():
            folder.chmod(0o711 if self._shared else 0o700)
        elif mode & stat.S_IWOTH and not mode & stat.S_ISVTX:
            raise UserError(f"Anyone can write to the socket's folder {folder}.", _ELSEWHERE)

    def _has_own_folder(self) -> bool:
        """Never change the mode of a folder that serves anything else, such as HOME or /tmp."""
        folder = self.path.parent
        if folder == paths.default_socket().parent:
            return True
        is_public = folder.stat().st_mode & stat.S_ISVTX
        return not is_public and set(os.listdir(folder)) <= {self.path.name, self._lock_path.name}

    def _take_lock(self) -> None:
        if self._lock is not None:
            held = os.fstat(self._lock)
            if _identity(self._lock_path) == (held.st_dev, held.st_ino):
                return
            os.close(self._lock)
            self._lock = None
        lock = os.open(self._lock_path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            raise self._already_running() from None
        self._lock = lock

    def _is_live(self) -> bool:
        if not os.path.lexists(self.path):
            return False
        if not stat.S_ISSOCK(self.path.lstat().st_mode):
            raise UserError(f"{self.path} exists and is not a socket.", "Move it away.")
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                probe.connect(str(self.path))
            except ConnectionRefusedError:
                return False
            except BlockingIOError:
                pass  # Its queue is full.
        return True

    def _bind(self) -> None:
        self.path.unlink(missing_ok=True)
        self.socket.close()
        self.socket = socket.socket(socket.AF_UNIX)
        umask = os.umask(0o177)
        try:
            self.socket.bind(str(self.path))
        finally:
            os.umask(umask)
        self.socket.listen(PENDING_CONNECTIONS)
        self._is_ours_to_remove = True

    def _already_running(self) -> AlreadyRunning:
        return AlreadyRunning(
            f"Another thanos-voice daemon is already running on {self.path}.",
            "Use that one, or stop it first. `thanos-voice status` shows its pid.",
        )


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.lstat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
