"""Who records from a microphone, according to PulseAudio or PipeWire's PulseAudio service.

This calls libpulse, which desktops have even where pactl is missing. A subscription costs no
child process, and no output has to be parsed in the user's language.
"""

import ctypes
import functools
import time
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any

from thanos_voice.paths import NAME
from thanos_voice.sound.errors import DetectionError
from thanos_voice.sound.recorders import Recorder

ANSWER_SECONDS = 4
MAX_METER_RATE = 1000  # samples a second. Level meters ask for 25 to 200.
# The first two are set by PipeWire on level meters, the others on its loopbacks and filters.
NOT_A_CALL_IF_TRUE = ("stream.monitor", "resample.peaks", "node.virtual")
NOT_A_CALL_IF_SET = ("node.link-group",)
MIXERS = (
    "org.PulseAudio.pavucontrol",
    "org.gnome.VolumeControl",
    "org.kde.kmixd",
    "org.kde.plasma-pa",
    "org.mate.VolumeControl",
)

# From pulse/def.h, pulse/sample.h and pulse/introspect.h.
_NO_INDEX = 0xFFFF_FFFF
_CHANNELS_MAX = 32
_NO_AUTOSPAWN = 1
_READY, _FAILED, _TERMINATED = 4, 5, 6
_OPERATION_RUNNING = 0
_SOURCE_OUTPUT_EVENTS = 0x8


class _SampleSpec(ctypes.Structure):
    _fields_ = (("format", c_int), ("rate", c_uint32), ("channels", c_uint8))


class _ChannelMap(ctypes.Structure):
    _fields_ = (("channels", c_uint8), ("map", c_int * _CHANNELS_MAX))


class _Volume(ctypes.Structure):
    _fields_ = (("channels", c_uint8), ("values", c_uint32 * _CHANNELS_MAX))


class _Source(ctypes.Structure):
    """The start of pa_source_info."""

    _fields_ = (
        ("name", c_char_p),
        ("index", c_uint32),
        ("description", c_char_p),
        ("sample_spec", _SampleSpec),
        ("channel_map", _ChannelMap),
        ("owner_module", c_uint32),
        ("volume", _Volume),
        ("mute", c_int),
        ("monitor_of_sink", c_uint32),
    )


class _Stream(ctypes.Structure):
    """The start of pa_source_output_info."""

    _fields_ = (
        ("index", c_uint32),
        ("name", c_char_p),
        ("owner_module", c_uint32),
        ("client", c_uint32),
        ("source", c_uint32),
        ("sample_spec", _SampleSpec),
        ("channel_map", _ChannelMap),
        ("buffer_usec", c_uint64),
        ("source_usec", c_uint64),
        ("resample_method", c_char_p),
        ("driver", c_char_p),
        ("proplist", c_void_p),
        ("corked", c_int),
    )


_OnEntry = CFUNCTYPE(None, c_void_p, c_void_p, c_int, c_void_p)
_OnEvent = CFUNCTYPE(None, c_void_p, c_int, c_uint32, c_void_p)
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # The result, then the arguments.
    "pa_mainloop_new": (c_void_p,),
    "pa_mainloop_free": (None, c_void_p),
    "pa_mainloop_get_api": (c_void_p, c_void_p),
    "pa_mainloop_prepare": (c_int, c_void_p, c_int),
    "pa_mainloop_poll": (c_int, c_void_p),
    "pa_mainloop_dispatch": (c_int, c_void_p),
    "pa_context_new": (c_void_p, c_void_p, c_char_p),
    "pa_context_connect": (c_int, c_void_p, c_char_p, c_int, c_void_p),
    "pa_context_disconnect": (None, c_void_p),
    "pa_context_unref": (None, c_void_p),
    "pa_context_get_state": (c_int, c_void_p),
    "pa_context_set_subscribe_callback": (None, c_void_p, _OnEvent, c_void_p),
    "pa_context_subscribe": (c_void_p, c_void_p, c_int, c_void_p, c_void_p),
    "pa_context_get_source_info_list": (c_void_p, c_void_p, _OnEntry, c_void_p),
    "pa_context_get_source_output_info_list": (c_void_p, c_void_p, _OnEntry, c_void_p),
    "pa_operation_get_state": (c_int, c_void_p),
    "pa_operation_cancel": (None, c_void_p),
    "pa_operation_unref": (None, c_void_p),
    "pa_proplist_gets": (c_char_p, c_void_p, c_char_p),
}


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libpulse.so.0")
    except OSError as error:
        raise DetectionError("libpulse is not installed") from error
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class PulseMicrophones:
    def __init__(self) -> None:
        pa = self._pa = _library()
        self._changed = False
        self._on_event = _OnEvent(self._note_change)
        self._loop = pa.pa_mainloop_new()
        if not self._loop:
            raise DetectionError("libpulse did not start")
        self._context = pa.pa_context_new(pa.pa_mainloop_get_api(self._loop), NAME.encode())
        try:
            self._subscribe()
        except DetectionError:
            self.close()
            raise

    def recorders(self) -> list[Recorder]:
        self._changed = False
        streams = self._list(self._pa.pa_context_get_source_output_info_list, self._read_stream)
        if not streams:
            return []
        microphones = self._list(self._pa.pa_context_get_source_info_list, _read_microphone)
        return [recorder for source, recorder in streams if source in microphones]

    def wait_for_change(self, seconds: float) -> bool:
        return self._run_until(lambda: self._changed, seconds)

    def close(self) -> None:
        if self._context:
            self._pa.pa_context_disconnect(self._context)
            self._pa.pa_context_unref(self._context)
        self._pa.pa_mainloop_free(self._loop)
        del self._on_event  # It refers back to us, which would delay freeing it.

    def _subscribe(self) -> None:
        pa, context = self._pa, self._context
        if not context or pa.pa_context_connect(context, None, _NO_AUTOSPAWN, None) < 0:
            raise DetectionError("no PulseAudio or PipeWire server is running")
        self._await(lambda: pa.pa_context_get_state(context) == _READY)
        pa.pa_context_set_subscribe_callback(context, self._on_event, None)
        self._finish(pa.pa_context_subscribe(context, _SOURCE_OUTPUT_EVENTS, None, None))

    def _note_change(self, *_: object) -> None:
        self._changed = True

    def _read_stream(self, address: int) -> tuple[int, Recorder] | None:
        stream = ctypes.cast(address, POINTER(_Stream)).contents

        def get(key: str) -> str:
            value: bytes = self._pa.pa_proplist_gets(stream.proplist, key.encode()) or b""
            return value.decode(errors="replace")

        names = [get(f"application.{key}") for key in ("name", "process.binary", "id")]
        name = next(filter(None, names), get("node.name"))
        recorder = Recorder(name, tuple(names))
        is_no_call = (
            stream.corked
            or stream.client == _NO_INDEX  # The server's own, such as an echo canceller.
            or (stream.driver or b"").startswith(b"module-")
            or stream.resample_method == b"peaks"
            or 0 < stream.sample_spec.rate <= MAX_METER_RATE
            or any(get(key) == "true" for key in NOT_A_CALL_IF_TRUE)
            or any(map(get, NOT_A_CALL_IF_SET))
            or recorder.is_among(MIXERS)
        )
        return None if is_no_call else (stream.source, recorder)

    def _list(self, request: Callable[..., int], read: Callable[[int], Any]) -> list[Any]:
        entries = []

        def on_entry(_context: int, address: int | None, _end: int, _data: None) -> None:
            if address and (entry := read(address)) is not None:
                entries.append(entry)

        callback = _OnEntry(on_entry)
        self._finish(request(self._context, callback, None))
        return entries

    def _finish(self, operation: int | None) -> None:
        if not operation:
            raise DetectionError("the sound server has gone")
        try:
            self._await(lambda: self._pa.pa_operation_get_state(operation) != _OPERATION_RUNNING)
        except DetectionError:
            self._pa.pa_operation_cancel(operation)  # Its callback is about to be freed.
            raise
        finally:
            self._pa.pa_operation_unref(operation)

    def _await(self, answered: Callable[[], bool]) -> None:
        if not self._run_until(answered, ANSWER_SECONDS):
            raise DetectionError("the sound server does not answer")

    def _run_until(self, done: Callable[[], bool], seconds: float) -> bool:
        pa, deadline = self._pa, time.monotonic() + seconds
        while pa.pa_context_get_state(self._context) not in (_FAILED, _TERMINATED):
            if done():
                return True
            microseconds = int((deadline - time.monotonic()) * 1e6)
            if microseconds <= 0:
                return False
            if (
                pa.pa_mainloop_prepare(self._loop, microseconds) < 0
                or pa.pa_mainloop_poll(self._loop) < 0
                or pa.pa_mainloop_dispatch(self._loop) < 0
            ):
                break
        raise DetectionError("the sound server has gone")


def _read_microphone(address: int) -> int | None:
    source = ctypes.cast(address, POINTER(_Source)).contents
    return source.index if source.monitor_of_sink == _NO_INDEX else None
