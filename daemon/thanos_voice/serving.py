"""Running a daemon on a socket: the top of the task tree."""

import logging
import signal

import trio

from thanos_voice import supervision
from thanos_voice.answers import answer
from thanos_voice.app import Daemon
from thanos_voice.listener import Listener
from thanos_voice.server import Server

log = logging.getLogger(__name__)


async def serve(
    daemon: Daemon,
    listener: Listener,
    *,
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Run until cancelled."""
    daemon.listener = listener
    server = Server(
        listener,
        on_event=daemon.accept,
        on_request=lambda request: answer(daemon, request),
        allowed_uids=lambda: daemon.settings.socket.allowed_uids,
    )
    daemon.step()
    daemon.prepare()
    async with trio.open_nursery() as nursery:
        for job in (server.run, *daemon.jobs()):
            nursery.start_soon(job)
        task_status.started()


async def serve_until_signalled(daemon: Daemon, listener: Listener) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with trio.open_nursery() as nursery:
            await nursery.start(serve, daemon, listener)
            supervision.notify("READY=1")
            log.info("Listening on %s", listener.path)
            async for number in signals:
                if number != signal.SIGHUP:
                    break
                daemon.reload()
            supervision.notify("STOPPING=1")
            nursery.cancel_scope.cancel()
