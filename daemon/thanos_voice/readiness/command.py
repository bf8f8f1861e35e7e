"""The `command` source: any program that prints a score."""

from dataclasses import dataclass
from datetime import datetime

from thanos_voice.children import ChildError, run_child
from thanos_voice.readiness import programs, shapes
from thanos_voice.readiness.days import Reading
from thanos_voice.readiness.failures import SourceError
from thanos_voice.storage import decode_text
from thanos_voice.words.plain import plain

MAX_OUTPUT_BYTES = 4096
NOT_FOUND_STATUS = 127
WHO = "The readiness command"
PRINT_A_SCORE = "Make it print one number from 0 to 100, and nothing else."


@dataclass(frozen=True)
class CommandSource:
    argv: tuple[str, ...]
    seconds: float

    async def fetch(self, now: datetime) -> list[Reading]:
        argv = programs.resolve(self.argv, "readiness.command")
        try:
            finished = await run_child(argv, seconds=self.seconds, max_output=MAX_OUTPUT_BYTES)
        except ChildError as error:
            raise SourceError(
                f"{WHO} failed: {plain(str(error))}.",
                "Run it yourself to see why. A script needs a working #! line, "
                "and a slow one a higher readiness.timeout_seconds.",
            ) from None
        _check_status(finished.status)
        return [Reading(now.date(), score_in(finished.stdout))]


def _check_status(status: int) -> None:
    if status == NOT_FOUND_STATUS:
        raise SourceError(
            f"{WHO} did not find a program that it runs (status {status}).",
            "Use full paths in it: a service has a bare PATH, which may lack your shell's folders.",
        )
    if status:
        ended = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        raise SourceError(f"{WHO} {ended}.", "Run it yourself to see why.")


def score_in(output: bytes) -> int:
    try:
        text = plain(decode_text(output))
    except UnicodeError:
        raise SourceError(f"{WHO} printed something that is not text.", PRINT_A_SCORE) from None
    if not text:
        raise SourceError(f"{WHO} printed nothing.", PRINT_A_SCORE)
    if (number := shapes.number_in(text)) is None:
        raise SourceError(f"{WHO} printed something that is not a single number.", PRINT_A_SCORE)
    return shapes.as_score(number, WHO)
