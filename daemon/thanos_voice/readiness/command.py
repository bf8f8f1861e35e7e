"""The `command` source: any program that prints a score."""

from dataclasses import dataclass
from datetime import datetime

from thanos_voice.base import programs
from thanos_voice.base.children import ChildError, run_child
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.base.storage import decode_text
from thanos_voice.readiness import shapes
from thanos_voice.readiness.days import Reading
from thanos_voice.settings.schema import Settings

MAX_OUTPUT_BYTES = 4096
NOT_FOUND_STATUS = 127
WHO = "The readiness command"
PRINT_A_SCORE = 'Make it print one number from 0 to 100, or "none" while there is no score yet.'
NO_SCORE_YET = ("none", "null", "n/a")  # As Python, jq and a spreadsheet put it.


@dataclass(frozen=True)
class CommandSource:
    argv: tuple[str, ...]
    seconds: float

    async def fetch(self, now: datetime) -> list[Reading]:
        argv = programs.resolve(self.argv, "readiness.command")
        try:
            finished = await run_child(
                argv,
                seconds=self.seconds,
                max_output=MAX_OUTPUT_BYTES,
                grace_seconds=programs.GRACE_SECONDS,
            )
        except ChildError as error:
            raise UserError(
                f"{WHO} failed: {plain(str(error))}.",
                "Run it yourself to see why. A script needs a working #! line, "
                "and a slow one a higher readiness.timeout_seconds.",
            ) from None
        _check_status(finished.status)
        score = score_in(finished.stdout)
        return [] if score is None else [Reading(now.date(), score)]


def from_settings(settings: Settings) -> CommandSource | None:
    own = settings.readiness
    return CommandSource(own.command, own.timeout_seconds) if own.command else None


def _check_status(status: int) -> None:
    if status == NOT_FOUND_STATUS:
        raise UserError(
            f"{WHO} did not find a program that it runs (status {status}).",
            "Use full paths in it: a service has a bare PATH, which may lack your shell's folders.",
        )
    if status:
        raise UserError(f"{WHO} {programs.ending(status)}.", "Run it yourself to see why.")


def score_in(output: bytes) -> int | None:
    """None if the program says that there is none yet."""
    try:
        text = plain(decode_text(output))
    except UnicodeError:
        raise UserError(f"{WHO} printed something that is not text.", PRINT_A_SCORE) from None
    if not text:
        raise UserError(f"{WHO} printed nothing.", PRINT_A_SCORE)
    if text.strip('"').lower() in NO_SCORE_YET:
        return None
    if (number := shapes.number_in(text)) is None:
        raise UserError(f"{WHO} printed something that is not a single number.", PRINT_A_SCORE)
    return shapes.as_score(number, WHO)
