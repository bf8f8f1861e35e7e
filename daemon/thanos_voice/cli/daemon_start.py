"""Starting the daemon, in the order that loses no event and answers soonest."""

import contextlib
import gc
import signal
import sys
from pathlib import Path

from thanos_voice.base.errors import UserError, first_error

# How long a thread that is importing an SDK may keep a line from its first sample.
SWITCH_SECONDS = 0.001


def run_without_click(service: bool) -> None:
    """Ends as a command in `group.py` does. click would cost start-up time, and memory for good."""
    try:
        run_daemon(service, None)
    except UserError as error:
        from thanos_voice.cli.output import show_error

        show_error(error)
        sys.exit(1)


def run_daemon(service: bool, log_file: Path | None) -> None:
    gc.disable()  # Imports make no garbage, and collecting would slow them by a tenth.
    from thanos_voice.base import paths, system
    from thanos_voice.daemon import sd_notify
    from thanos_voice.daemon.configuration import Configuration
    from thanos_voice.daemon.logs import start_logging
    from thanos_voice.ipc.socket_owner import SocketOwner
    from thanos_voice.settings.load import load_settings

    # Until trio takes the signals over, while the imports below run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    sys.setswitchinterval(SWITCH_SECONDS)
    start_logging(log_file)
    configuration = Configuration.salvaged() if service else Configuration(load_settings())
    configuration.log_fault()

    # Bind before the slow imports: from here on, events wait for us instead of being lost.
    socket_owner = SocketOwner(
        paths.socket_path(),
        shared=bool(configuration.settings.socket.allowed_uids),
        activated=sd_notify.activated_socket(),
    )
    with contextlib.closing(socket_owner):
        import trio

        from thanos_voice.daemon.app import Daemon
        from thanos_voice.daemon.serving import serve_until_signalled

        system.use_one_heap()
        running = Daemon(configuration.settings)
        running.configuration = configuration
        gc.freeze()
        gc.enable()
        try:
            trio.run(serve_until_signalled, running, socket_owner)
        # Not `except*`: early releases of Python 3.11 wrap what is raised there in a new group.
        except ExceptionGroup as errors:
            if errors.split(UserError)[1]:
                raise
            raise first_error(errors) from None
