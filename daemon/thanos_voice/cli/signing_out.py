"""The end of a `logout`, which must reach the daemon even if the settings cannot be changed."""

import contextlib
from collections.abc import Iterator

from thanos_voice.base.errors import UserError
from thanos_voice.ipc.client import reload_if_running


@contextlib.contextmanager
def after_key_is_removed() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        with contextlib.suppress(UserError):  # It reads the keys even then.
            reload_if_running()
        problem = f"The key is removed, but the settings are unchanged: {error.problem}"
        raise UserError(problem, f"{error.fix} Then log out again.") from None
    reload_after("The key is removed.")


def reload_after(done: str) -> None:
    """A daemon that refuses the settings says itself what it has switched off."""
    try:
        reload_if_running()
    except UserError as error:
        raise UserError(f"{done} {error.problem}", error.fix) from None
