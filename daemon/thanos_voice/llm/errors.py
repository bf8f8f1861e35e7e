class WriterError(Exception):
    """No line came of it. The text is a short reason that holds nobody else's words."""

    def __init__(self, reason: str, fix: str = "", pause_seconds: float = 0) -> None:
        super().__init__(reason)
        self.fix = fix
        self.pause_seconds = pause_seconds


class Unreachable(WriterError):
    """No connection was made, so nothing was sent or charged."""
