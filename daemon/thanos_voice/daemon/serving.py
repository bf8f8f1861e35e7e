"""Running a daemon on a socket: the top of the task tree."""

import logging
import signal

import trio

from thanos_voice.daemon import sd_notify
from thanos_voice.daemon.app import Daemon
from thanos_voice.daemon.handlers import answer
from thanos_voice.ipc.server import Server
from thanos_voice.ipc.socket_owner import SocketOwner

# For the requests that waited for the start. The other tasks begin by starting threads and imports.
HEAD_START_SECONDS = 0.002

log = logging.getLogger(__name__)


async def serve(
    daemon: Daemon,
    socket_owner: SocketOwner,
    *,
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Run until cancelled."""
    daemon.socket_owner = socket_owner
    server = Server(
        socket_owner,
        read_event=daemon.read_event,
        on_event=daemon.intake.accept,
        on_request=lambda request: answer(daemon, request),
        allowed_uids=lambda: daemon.settings.socket.allowed_uids,
        on_forwarded=daemon.forwarders.note,
    )
    daemon.restore()
    daemon.step()
    daemon.prepare()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(server.run)
        await trio.sleep(HEAD_START_SECONDS)
        for loop in daemon.loops():
            nursery.start_soon(loop)
        task_status.started()


async def serve_until_signalled(daemon: Daemon, socket_owner: SocketOwner) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with trio.open_nursery() as nursery:
            await nursery.start(serve, daemon, socket_owner)
            sd_notify.notify("READY=1")
            log.info("Listening on %s", socket_owner.path)
            async for number in signals:
                if number != signal.SIGHUP:
                    break
                daemon.reload()
            sd_notify.notify("STOPPING=1")
            nursery.cancel_scope.cancel()
