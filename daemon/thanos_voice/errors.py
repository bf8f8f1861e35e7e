import logging
import traceback


class UserError(Exception):
    """A failure that a person can mend. It is shown without a traceback."""

    def __init__(self, problem: str, fix: str = "") -> None:
        super().__init__(problem, fix)
        self.problem = problem
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}".strip()


def log_bug(log: logging.Logger, during: str, error: BaseException) -> None:
    """Log where a bug struck, but not its message, which may quote a prompt or a key."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    trail = " > ".join(f"{f.filename.rpartition('/')[2]}:{f.lineno} {f.name}" for f in frames)
    log.error("Bug during %s: %s at %s", during, type(error).__name__, trail)
