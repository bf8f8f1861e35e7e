"""How a source fails. The text is ours alone: a server's words may hold tokens or the score."""

from thanos_voice.errors import UserError

SIGN_IN_AGAIN = "Please sign in again: `thanos-voice login oura`."
WILL_RETRY = "Nothing needs doing unless this lasts: it will be asked again."


class SourceError(UserError):
    """The source gave no usable answer."""


class SignInLost(SourceError):
    def __init__(self, problem: str) -> None:
        super().__init__(problem, SIGN_IN_AGAIN)


class AskedToWait(SourceError):
    def __init__(self, problem: str, seconds: float) -> None:
        super().__init__(problem, WILL_RETRY)
        self.seconds = seconds
