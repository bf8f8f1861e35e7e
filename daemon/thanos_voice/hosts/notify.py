"""The adapter for `thanos-voice notify`. A script is no host, but its news takes the same path."""

from collections.abc import Mapping
from typing import get_args

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import shorten
from thanos_voice.events import EventType, StatedKind, text_mark
from thanos_voice.hosts.common import Fields
from thanos_voice.hosts.payload import MAX_DETAIL_CHARACTERS, Payload
from thanos_voice.hosts.variables import preferences
from thanos_voice.words.log_lines import MAX_LOG_CHARACTERS, gravest_trouble
from thanos_voice.words.redact import redact_name


def read(payload: Payload, env: Mapping[str, str]) -> Fields:
    kind, kinds = payload["kind"].name().lower() or "done", get_args(StatedKind)
    if kind not in kinds:
        raise UserError(f"Unknown kind {kind}.", f"Use one of: {', '.join(kinds)}.")
    typed, folder = payload["name"].name(), payload["cwd"].path()
    name = redact_name(typed)  # A wrapper may give a whole command line.
    mark = "" if name == typed else f" {text_mark(typed)}"
    text = payload["text"].text(MAX_LOG_CHARACTERS)
    return {
        "type": EventType.NOTIFIED,
        "session": name.casefold() + mark or folder,
        "folder": folder,
        "given_name": name,
        "stated_kind": kind,
        "detail": shorten(text, MAX_DETAIL_CHARACTERS),
        "trouble": gravest_trouble(text) if len(text) > MAX_DETAIL_CHARACTERS else "",
        "preferences": preferences(env),
    }
