"""Whether the system would discard what we play. Everything here blocks.

Each function gives a reason from `errors`, or "" if it would not or there is no telling.
"""

import contextlib
import os
from collections.abc import Callable
from typing import Any

from thanos_voice.base import system
from thanos_voice.sound.errors import MUTED, NO_DEVICE, DetectionError

_DUMMY_OUTPUT = "auto_null"  # What a server offers once its last device has gone.


def output_fault(address: str) -> str:
    """Of that sink, or of the default if `address` is empty."""

    def look(server: Any) -> str:
        name = address or server.server_info().default_sink_name
        return _sink_fault(server.get_sink_by_name(name))

    return _ask_mac(is_on_default=not address) if system.is_macos() else _ask(look)


def stream_fault(is_on_default: bool) -> str:
    """Of the line that this process is playing, wherever the server has sent it."""

    def look(server: Any) -> str:
        for stream in server.sink_input_list():
            if stream.proplist.get("application.process.id") == str(os.getpid()):
                return MUTED if _is_silent(stream) else _sink_fault(server.sink_info(stream.sink))
        return ""

    return _ask_mac(is_on_default) if system.is_macos() else _ask(look)


def has_only_dummy_output() -> bool:
    """A stream goes on there, unheard, when the last device is unplugged."""
    return not system.is_macos() and output_fault("") == NO_DEVICE


def _ask_mac(is_on_default: bool) -> str:
    from thanos_voice.sound.coreaudio import is_default_muted, load_system

    with contextlib.suppress(DetectionError):
        return MUTED if is_on_default and is_default_muted(load_system()) else ""
    return ""


def _ask(look: Callable[[Any], str]) -> str:
    with contextlib.suppress(OSError, ImportError, DetectionError):
        from thanos_voice.sound.pulse_client import PulseClient

        with contextlib.closing(PulseClient()) as server, server.asking():
            server.connect()
            return look(server)
    return ""


def _sink_fault(sink: Any) -> str:
    if sink.name == _DUMMY_OUTPUT:
        return NO_DEVICE
    return MUTED if _is_silent(sink) else ""


def _is_silent(sink_or_stream: Any) -> bool:
    return bool(sink_or_stream.mute) or not any(sink_or_stream.volume.values)
