import logging
import traceback


class UserError(Exception):
    """A problem that a person can mend, and its fix. It is shown without a traceback.

    Code that must tell one problem from another looks at `code`, never at the words.
    """

    def __init__(self, problem: str, fix: str = "", code: str = "") -> None:
        super().__init__(problem, fix, code)
        self.problem = problem
        self.fix = fix
        self.code = code

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}".strip()


def first_error(error: BaseException) -> BaseException:
    """Without the groups that trio's nurseries put around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def log_bug(log: logging.Logger, during: str, error: BaseException) -> None:
    """Log where a bug struck, but not its message, which may quote a prompt or a key."""
    error = first_error(error)
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    trail = " > ".join(f"{f.filename.rpartition('/')[2]}:{f.lineno} {f.name}" for f in frames)
    log.error("Bug during %s: %s at %s", during, type(error).__name__, trail)
