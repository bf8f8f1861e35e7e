"""A child process that runs only while it is needed, so that its memory comes back."""

import contextlib
import itertools
import math
import subprocess
from collections.abc import Iterator

import msgspec
import trio

from thanos_voice.children import ChildError, open_child
from thanos_voice.sound.clip import Clip
from thanos_voice.voices import pipe
from thanos_voice.voices.bell import Bell
from thanos_voice.voices.faults import EngineError, Fault

STAY_SECONDS = 300  # After a fresh line was last expected.
LINGER_SECONDS = 2  # Bridges the gap between one template and the next.
START_SECONDS = 60  # To its first answer, on a busy machine with a cold disk.
ANSWER_SECONDS = 20
MAX_JOBS = 64
FIX = "It is started again when needed. If this lasts, reinstall thanos-voice."


class Job:
    def __init__(self) -> None:
        # Unbounded, as a slow listener must not stall other jobs. Workers bound a job's audio.
        self.sender, self._answers = trio.open_memory_channel[pipe.Answer](math.inf)
        self._is_over = False

    def __aiter__(self) -> "Job":
        return self

    async def __anext__(self) -> Clip:
        """Raises EngineError."""
        while not self._is_over:
            answer = await self._answers.receive()
            self._is_over = answer.last
            if answer.fault:
                raise EngineError(answer.fault)
            if answer.pcm:
                return Clip(answer.pcm, answer.rate)
        raise StopAsyncIteration


class Worker:
    def __init__(self, title: str, module: str) -> None:
        self._title = title
        self._command = pipe.module_command(module)
        self._numbers = itertools.count()
        # A job stays until its last answer, even if its caller left: a hang is still noticed.
        self._jobs: dict[int, Job] = {}
        self._needed = Bell()
        self._reset()

    def _reset(self) -> None:
        self._outbox, self._orders = trio.open_memory_channel[bytes](2 * MAX_JOBS)
        self._wait = trio.CancelScope()
        self._stay_until = self._last_heard = -math.inf
        self.has_answered = False

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def stay(self) -> None:
        self._stay_until = trio.current_time() + STAY_SECONDS

    def submit(self, request: msgspec.Struct) -> tuple[int, Job]:
        """Start the process if need be. Raises EngineError."""
        if len(self._jobs) >= MAX_JOBS:
            raise EngineError(Fault(f"{self._title} has too much to do.", free=True))
        if not self._jobs:
            self._last_heard = trio.current_time()
        number = next(self._numbers)
        self._jobs[number] = Job()
        self._outbox.send_nowait(pipe.pack(pipe.Order(number, request)))
        self._wait.deadline = self._deadline()
        self._needed.ring()
        return number, self._jobs[number]

    @contextlib.contextmanager
    def job(self, request: msgspec.Struct) -> Iterator[Job]:
        """Leaving the block early withdraws the job."""
        number, job = self.submit(request)
        try:
            yield job
        finally:
            if number in self._jobs:
                with contextlib.suppress(trio.WouldBlock):
                    self._outbox.send_nowait(pipe.pack(pipe.Order(number, None)))

    async def run(self) -> None:
        while True:
            while not self._jobs:
                await self._needed.wait()
            try:
                await self._live_once()
            except ChildError as error:
                self._retire(f"did not start: {error}")

    async def _live_once(self) -> None:
        async with (
            open_child(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
            trio.open_nursery() as nursery,
        ):
            assert child.stdin and child.stdout
            nursery.start_soon(_send_all, self._orders, child.stdin)
            ending = await self._listen(child.stdout)
            # Before the next `await`, so that later jobs go to the next process.
            self._retire(ending)
            nursery.cancel_scope.cancel()

    async def _listen(self, answers: trio.abc.ReceiveStream) -> str:
        """Returns how the process ended, for the jobs that it leaves undone."""
        buffer = bytearray()
        while trio.current_time() < self._deadline():
            with trio.move_on_at(self._deadline()) as self._wait:
                block = await answers.receive_some()
                if not block:
                    return "crashed"
                buffer += block
            try:
                for message in pipe.unpack(buffer):
                    self._deliver(msgspec.msgpack.decode(message, type=pipe.Answer))
            except ValueError:
                return "sent something unreadable"
        return "hung"

    def _deliver(self, answer: pipe.Answer) -> None:
        self.has_answered = True
        self._last_heard = trio.current_time()
        if job := self._jobs.get(answer.job):
            job.sender.send_nowait(answer)
            if answer.last:
                del self._jobs[answer.job]

    def _deadline(self) -> float:
        if self._jobs:
            return self._last_heard + (ANSWER_SECONDS if self.has_answered else START_SECONDS)
        return max(self._last_heard + LINGER_SECONDS, self._stay_until)

    def _retire(self, ending: str) -> None:
        fault = Fault(f"The {self._title} worker {ending}.", FIX)
        for number, job in self._jobs.items():
            job.sender.send_nowait(pipe.Answer(number, fault=fault))
        self._jobs.clear()
        self._reset()


async def _send_all(orders: trio.abc.ReceiveChannel[bytes], into: trio.abc.SendStream) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        async for order in orders:
            await into.send_all(order)
