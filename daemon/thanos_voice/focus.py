"""Whether the user is looking at a session's tmux pane."""

import os
import re
import shutil
import stat

import trio

from thanos_voice.children import ChildError, run_child

ANSWER_SECONDS = 0.4
MAX_OUTPUT_BYTES = 65_536
# A service's PATH lacks the places where package managers put tmux.
USUAL_FOLDERS = ("/usr/local/bin", "/usr/bin", "/opt/homebrew/bin", "/opt/local/bin")
_TMUX = re.compile(r"(?P<socket>/[^\x00]{1,255}),(?P<server>[0-9]{1,10}),-?[0-9]{1,10}")
_PANE = re.compile(r"%[0-9]{1,10}")
# For a client, the pane is the active one of the window that it shows.
_FORMAT = "#{pid} #{pane_id} #{client_control_mode} #{client_flags}"


async def is_watched(tmux: str, pane: str) -> bool:
    """`tmux` and `pane` are the session's $TMUX and $TMUX_PANE. False when in any doubt."""
    address = _TMUX.fullmatch(tmux)
    if not address or not _PANE.fullmatch(pane):
        return False
    with trio.move_on_after(ANSWER_SECONDS):
        try:
            clients = await _list_clients(address["socket"])
        except (OSError, ValueError, ChildError):
            return False
        return any(_shows(client.split(), address["server"], pane) for client in clients)
    return False


async def _list_clients(socket: str) -> list[str]:
    program = await trio.to_thread.run_sync(_find_tmux, socket, abandon_on_cancel=True)
    if not program:
        return []
    argv = [program, "-S", socket, "list-clients", "-F", _FORMAT]
    finished = await run_child(argv, seconds=ANSWER_SECONDS, max_output=MAX_OUTPUT_BYTES)
    return finished.stdout.decode(errors="replace").splitlines()


def _find_tmux(socket: str) -> str | None:
    """The program, provided that `socket` is a socket of our own user's."""
    status = os.stat(socket)
    if not stat.S_ISSOCK(status.st_mode) or status.st_uid != os.getuid():
        return None
    return shutil.which("tmux", path=os.pathsep.join([*os.get_exec_path(), *USUAL_FOLDERS]))


def _shows(client: list[str], server: str, pane: str) -> bool:
    # A restarted server reuses pane ids, and a client in control mode may be a script.
    if client[:3] != [server, pane, "0"]:
        return False
    flags = client[3:]  # Before tmux 3.2 there are none, and focus is unknown.
    return not flags or "focused" in flags[0].split(",")
