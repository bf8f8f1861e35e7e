"""Child processes that end with their caller, even if the daemon is killed outright.

Each child joins the process group of a guardian: a shell that waits on a pipe from us and kills
the group when it closes. Linux's parent-death signal would not do. It misses grandchildren and
macOS, and it fires when the trio thread that started the child retires.
"""

import contextlib
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import NamedTuple

import trio

from thanos_voice.keys import KEY_VARIABLES

GUARDIAN = ("/bin/sh", "-c", "read _; kill -KILL 0")
REAP_SECONDS = 2
MAX_STDERR_BYTES = 4096
_NOT_FOR_CHILDREN = (*KEY_VARIABLES, "NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID")


class ChildError(Exception):
    """The program did not start, ran too long or printed too much. The text says which."""


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NOT_FOR_CHILDREN}


@contextlib.asynccontextmanager
async def open_child(
    argv: Sequence[str],
    *,
    stdin: int = subprocess.DEVNULL,
    stdout: int = subprocess.DEVNULL,
    stderr: int = subprocess.DEVNULL,
    env: Mapping[str, str] | None = None,
) -> AsyncIterator[trio.Process]:
    """Run `argv` without a shell. Leaving the block kills it and all that it started."""
    started: list[trio.Process] = []
    try:
        try:
            guardian = await trio.lowlevel.open_process(
                GUARDIAN,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                process_group=0,
            )
            started.append(guardian)
            child = await trio.lowlevel.open_process(
                list(argv),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=child_environment() if env is None else env,
                process_group=guardian.pid,
            )
            started.append(child)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise ChildError(f"cannot run {argv[0]}: {cause}") from error
        yield child
    finally:
        await _end(started)


async def _end(started: list[trio.Process]) -> None:
    if started:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(started[0].pid, signal.SIGKILL)
    with trio.move_on_after(REAP_SECONDS, shield=True):
        for process in started:
            process.kill()  # It may have left the group.
            for pipe in (process.stdin, process.stdout, process.stderr):
                if pipe is not None:
                    await pipe.aclose()
            await process.wait()


async def run_child(
    argv: Sequence[str],
    *,
    seconds: float,
    max_output: int,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run a program to its end, within a time and a size. Any exit status is returned."""
    output, errors = bytearray(), bytearray()
    pipe = subprocess.PIPE
    with trio.move_on_after(seconds) as limit:
        async with (
            open_child(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env) as child,
            trio.open_nursery() as nursery,
        ):
            assert child.stdin and child.stdout and child.stderr
            nursery.start_soon(_feed, child.stdin, stdin)
            nursery.start_soon(_keep_tail, child.stderr, errors)
            async for block in child.stdout:
                output += block
                if len(output) > max_output:
                    limit.cancel()
            status = await child.wait()
    if len(output) > max_output:
        raise ChildError(f"{argv[0]} printed more than {max_output:,} bytes")
    if limit.cancelled_caught:
        raise ChildError(f"{argv[0]} did not finish within {seconds:g} seconds")
    return Finished(status, bytes(output), bytes(errors))


async def _feed(pipe: trio.abc.SendStream, data: bytes) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        await pipe.send_all(data)
    await pipe.aclose()


async def _keep_tail(pipe: trio.abc.ReceiveStream, tail: bytearray) -> None:
    async for block in pipe:
        tail += block
        del tail[:-MAX_STDERR_BYTES]
