"""Kinds of value that several sections use. A description ends the sentence "It must be …"."""

from typing import Annotated

import msgspec
from msgspec import Meta

_URL = r"(?i:https?)://(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d{1,5})?(/[!-~]*)?"
_AN_ADDRESS = 'an address that starts with "https://" or "http://", and has no user or password'

Url = Annotated[str, Meta(pattern=f"^{_URL}$", description=_AN_ADDRESS)]
OptionalUrl = Annotated[str, Meta(pattern=f"^({_URL})?$", description=_AN_ADDRESS)]
Score = Annotated[int, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Argv = Annotated[
    tuple[str, ...],
    Meta(description='a list of a program and its arguments, such as ["my-score", "--today"]'),
]


class Section(msgspec.Struct, frozen=True, kw_only=True):
    """One table of the file. `__post_init__` may raise ValueError about keys that conflict."""
