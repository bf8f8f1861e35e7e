"""What signals, and the end of its reader, mean to a command."""

import contextlib
import os
import select
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator

TIDYING_SECONDS = 5
_ENDING = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


@contextlib.contextmanager
def handling(handler: Callable[[int], object], *numbers: signal.Signals) -> Iterator[None]:
    """One that is ignored, as under nohup, stays ignored."""
    before = {n: h for n in numbers if (h := signal.getsignal(n)) != signal.SIG_IGN}
    for number in before:
        signal.signal(number, lambda received, _: handler(received))
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def act_by_default(number: int) -> None:
    """Returns only if that does not end the process."""
    before = signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, before)


def end_with_reader() -> None:
    """A pipe's writer would otherwise live on until its next line, and `| head -1` with it."""

    def watch() -> None:
        poller = select.poll()
        poller.register(1, select.POLLHUP)
        poller.poll()
        os._exit(0)

    if sys.stdout and stat.S_ISFIFO(os.fstat(1).st_mode):
        threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def leaving_keys_to_child() -> Iterator[None]:
    with (
        handling(lambda _: None, signal.SIGINT, signal.SIGQUIT),
        handling(act_by_default, signal.SIGTERM, signal.SIGHUP),
    ):
        yield


@contextlib.contextmanager
def tidying_up_first() -> Iterator[None]:
    """A signal that would end the process unwinds the block as Ctrl-C does, and then ends it."""
    received: list[int] = []

    def interrupt(number: int) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)  # A second one need not wait.
        signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(number))
        signal.alarm(TIDYING_SECONDS)
        signal.raise_signal(signal.SIGINT)  # Only this one can interrupt trio safely.

    numbers = () if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else _ENDING
    try:
        with handling(interrupt, *numbers):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)
