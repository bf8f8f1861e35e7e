"""Reading CoreAudio's properties, and whether they say that the Mac is muted."""

import ctypes
import functools
import sys
from ctypes import POINTER, c_bool, c_int32, c_long, c_uint32, c_void_p
from typing import Any, NamedTuple

from thanos_voice.sound.errors import DetectionError


def code(letters: str) -> int:
    return int.from_bytes(letters.encode(), "big")


# From AudioHardware.h and AudioHardwareBase.h.
SYSTEM = 1  # kAudioObjectSystemObject
GLOBAL, INPUT, OUTPUT = code("glob"), code("inpt"), code("outp")  # kAudioObjectPropertyScope…
DEFAULT_OUTPUT = code("dOut")  # kAudioHardwarePropertyDefaultOutputDevice
MUTE = code("mute")  # kAudioDevicePropertyMute


class Address(ctypes.Structure):
    """AudioObjectPropertyAddress. The main element is 0."""

    _fields_ = (("selector", c_uint32), ("scope", c_uint32), ("element", c_uint32))


class System(NamedTuple):
    """The C functions that we call."""

    AudioObjectGetPropertyDataSize: Any
    AudioObjectGetPropertyData: Any
    AudioObjectSetPropertyData: Any
    CFStringGetCString: Any
    CFRelease: Any


_PROPERTY = (c_int32, c_uint32, POINTER(Address), c_uint32, c_void_p)
PROTOTYPES = System(
    ctypes.CFUNCTYPE(*_PROPERTY, POINTER(c_uint32)),
    ctypes.CFUNCTYPE(*_PROPERTY, POINTER(c_uint32), c_void_p),
    ctypes.CFUNCTYPE(*_PROPERTY, c_uint32, c_void_p),
    ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_long, c_uint32),
    ctypes.CFUNCTYPE(None, c_void_p),
)
_FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"


@functools.cache
def load_system() -> System:
    try:
        audio, core = (ctypes.CDLL(_FRAMEWORK.format(n)) for n in ("CoreAudio", "CoreFoundation"))
        return System._make(
            prototype((name, core if name.startswith("CF") else audio))
            for name, prototype in PROTOTYPES._asdict().items()
        )
    except (OSError, AttributeError) as error:
        raise DetectionError("CoreAudio could not be loaded") from error


def read(system: System, target: int, address: Address, size: int) -> bytes | None:
    data, filled = ctypes.create_string_buffer(size), c_uint32(size)
    if system.AudioObjectGetPropertyData(target, address, 0, None, filled, data):
        return None
    return data.raw[: filled.value]


def is_default_muted(system: System) -> bool:
    """The volume keys mute it when they reach 0. Some devices have no such property."""
    device = read(system, SYSTEM, Address(DEFAULT_OUTPUT, GLOBAL, 0), ctypes.sizeof(c_uint32))
    target = int.from_bytes(device or b"", sys.byteorder)
    return any(read(system, target, Address(MUTE, OUTPUT, 0), ctypes.sizeof(c_uint32)) or b"")
