"""A topic on an ntfy server, its token, and the requests that we make of it."""

from typing import Any, Literal, NamedTuple

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.base.storage import Secret, StateFile
from thanos_voice.base.worker import Worker

NOT_DELIVERED = "not_delivered"  # The code of a failure after which the server surely has nothing.


class Token(Secret, frozen=True):
    server: str  # No other is ever sent the token.
    token: str


def token_file() -> StateFile[Token]:
    return StateFile("ntfy", Token)


class Request(Secret, frozen=True):
    method: Literal["GET", "POST", "DELETE"]
    url: str
    token: str
    body: dict[str, Any] | None = None


class Response(msgspec.Struct, frozen=True):
    status: int
    is_ntfy: bool  # A login page on the way answers 200 too.
    retry_after: float | None


def host_of(url: str) -> str:
    return url.partition("://")[2].partition("/")[0]


class Topic(NamedTuple):
    server: str
    name: str  # On an open server, whoever knows it can read along. It is never shown or logged.

    @classmethod
    def at(cls, url: str) -> "Topic":
        server, _, name = url.rstrip("/").rpartition("/")
        return cls(server, name)

    @property
    def url(self) -> str:
        return f"{self.server}/{self.name}"

    @property
    def host(self) -> str:
        return host_of(self.server)

    def token(self, stored: Token | None) -> str:
        return stored.token if stored and stored.server.lower() == self.server.lower() else ""

    def publishing(self, fields: dict[str, Any], token: str) -> Request:
        """As JSON, since a header cannot carry every name."""
        return Request("POST", f"{self.server}/", token, {"topic": self.name, **fields})

    def withdrawing(self, sequence_id: str, token: str) -> Request:
        return Request("DELETE", f"{self.url}/{sequence_id}", token)

    def checking(self, token: str) -> Request:
        return Request("GET", f"{self.url}/auth", token)

    def refusal(self, response: Response) -> UserError | None:
        host, status = self.host, response.status
        if status == 200 and response.is_ntfy:
            return None
        log_in = f"Run `thanos-voice login ntfy --server {self.server}`"
        if status == 401:
            problem, fix = f"{host} does not accept the token.", f"{log_in} with a valid one."
        elif status == 403:
            problem = f"{host} does not allow this topic."
            fix = f"{log_in} with a token that may."
        elif status == 429:
            problem = f"{host} is limiting messages (429)."
            fix = "If this lasts, lower push.daily_messages."
        elif status >= 500:  # A proxy may say so after it has passed the message on.
            return UserError(f"{host} is having trouble ({status}).", "Wait for it to recover.")
        else:
            problem = f"{host} does not answer as an ntfy server does ({status})."
            fix = "Check the address, and whether the network wants you to log in first."
        return UserError(problem, fix, NOT_DELIVERED)


def new_worker() -> Worker[Request, Response]:
    """An HTTP client would add 15 MB to the idle daemon, for a few requests a day."""
    return Worker[Request, Response]("ntfy", f"{__package__}.worker", Response)


async def ask_once(request: Request) -> Response:
    return await anext(await new_worker().run_once(request))
