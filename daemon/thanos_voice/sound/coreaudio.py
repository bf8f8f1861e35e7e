"""Who records from a microphone, according to macOS. Asking needs no permission.

From macOS 14, CoreAudio says which processes take input. Listing them is slow, so it is done only
while a device that could carry a call is running. Earlier versions say only that a device runs.
"""

import ctypes
import functools
import os
import struct
import time
from ctypes import POINTER, byref, c_bool, c_int, c_int32, c_long, c_uint32, c_void_p
from typing import Any, NamedTuple

from thanos_voice.sound.errors import DetectionError
from thanos_voice.sound.recorders import Recorder

# These listen without a call: for "Hey Siri", or to draw a level meter.
SYSTEM_LISTENERS = ("com.apple.CoreSpeech", "corespeechd", "com.apple.Sound-Settings.extension")
MAX_NAME_BYTES = 4096  # Also the most that proc_pidpath accepts.


def code(letters: str) -> int:
    return int.from_bytes(letters.encode(), "big")


# From AudioHardware.h and AudioHardwareBase.h.
SYSTEM = 1  # kAudioObjectSystemObject
GLOBAL, INPUT, OUTPUT = code("glob"), code("inpt"), code("outp")  # kAudioObjectPropertyScope…
RUN_LOOP = code("rnlp")  # kAudioHardwarePropertyRunLoop
DEVICES = code("dev#")  # kAudioHardwarePropertyDevices
PROCESSES = code("prs#")  # kAudioHardwarePropertyProcessObjectList
STREAMS = code("stm#")  # kAudioDevicePropertyStreams
IS_RUNNING = code("gone")  # kAudioDevicePropertyDeviceIsRunningSomewhere
TRANSPORT = code("tran")  # kAudioDevicePropertyTransportType
VIRTUAL, BLUETOOTH = code("virt"), (code("blue"), code("blea"))  # kAudioDeviceTransportType…
PID = code("ppid")  # kAudioProcessPropertyPID
BUNDLE_ID = code("pbid")  # kAudioProcessPropertyBundleID
TAKES_INPUT = code("piri")  # kAudioProcessPropertyIsRunningInput
_UTF8 = 0x0800_0100  # kCFStringEncodingUTF8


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
    proc_pidpath: Any


_PROPERTY = (c_int32, c_uint32, POINTER(Address), c_uint32, c_void_p)
PROTOTYPES = System(
    ctypes.CFUNCTYPE(*_PROPERTY, POINTER(c_uint32)),
    ctypes.CFUNCTYPE(*_PROPERTY, POINTER(c_uint32), c_void_p),
    ctypes.CFUNCTYPE(*_PROPERTY, c_uint32, c_void_p),
    ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_long, c_uint32),
    ctypes.CFUNCTYPE(None, c_void_p),
    ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_uint32),
)
_LIBRARIES = {  # By how a function's name starts.
    "Audio": "/System/Library/Frameworks/CoreAudio.framework/CoreAudio",
    "CF": "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation",
    "proc": "/usr/lib/libSystem.B.dylib",
}


@functools.cache
def load_system() -> System:
    try:
        return System._make(
            prototype((name, ctypes.CDLL(path)))
            for name, prototype in PROTOTYPES._asdict().items()
            for prefix, path in _LIBRARIES.items()
            if name.startswith(prefix)
        )
    except (OSError, AttributeError) as error:
        raise DetectionError("CoreAudio could not be loaded") from error


class CoreAudioMicrophones:
    def __init__(self, system: System) -> None:
        self._system = system
        # Otherwise CoreAudio may wait for a main run loop, which we lack, to learn of new devices.
        no_loop = c_void_p()
        system.AudioObjectSetPropertyData(
            SYSTEM, Address(RUN_LOOP, GLOBAL, 0), 0, None, ctypes.sizeof(no_loop), byref(no_loop)
        )

    def recorders(self) -> list[Recorder]:
        devices = self._numbers(SYSTEM, DEVICES)
        if devices is None:
            raise DetectionError("CoreAudio does not answer")
        running = [device for device in devices if self._number(device, IS_RUNNING)]
        suspects = list(filter(self._could_carry_call, running))
        if not suspects:
            return []
        processes = self._numbers(SYSTEM, PROCESSES)
        if processes is None:
            # A device with an output may be merely playing, and there is no way to ask.
            recording = any(not self._numbers(device, STREAMS, OUTPUT) for device in suspects)
            return [Recorder("")] if recording else []
        found = [self._describe(each) for each in processes if self._number(each, TAKES_INPUT)]
        return [recorder for recorder in found if not recorder.is_among(SYSTEM_LISTENERS)]

    def wait_for_change(self, seconds: float) -> bool:
        # A listener on a device misses a call that begins while its output is already playing.
        time.sleep(seconds)
        return True

    def close(self) -> None:
        pass

    def _could_carry_call(self, device: int) -> bool:
        transport = self._number(device, TRANSPORT)
        if transport == VIRTUAL:  # Such as BlackHole: the counterpart of a monitor source.
            return False
        # A Bluetooth microphone may not admit to running, but the output beside it does.
        return transport in BLUETOOTH or bool(self._numbers(device, STREAMS, INPUT))

    def _describe(self, process: int) -> Recorder:
        path = ctypes.create_string_buffer(MAX_NAME_BYTES)
        self._system.proc_pidpath(self._number(process, PID), path, MAX_NAME_BYTES)
        *folders, binary = os.fsdecode(path.value).split("/")
        # A browser records in a helper, which lies inside the application that people know.
        apps = [folder.removesuffix(".app") for folder in folders if folder.endswith(".app")]
        bundle = self._string(process, BUNDLE_ID)
        return Recorder(apps[0] if apps else binary or bundle, (binary, bundle))

    def _read(self, target: int, address: Address, size: int) -> bytes | None:
        data, filled = ctypes.create_string_buffer(size), c_uint32(size)
        if self._system.AudioObjectGetPropertyData(target, address, 0, None, filled, data):
            return None
        return data.raw[: filled.value]

    def _numbers(self, target: int, selector: int, scope: int = GLOBAL) -> list[int] | None:
        """None if there is no such property, or its object has just gone."""
        address, size = Address(selector, scope, 0), c_uint32()
        if self._system.AudioObjectGetPropertyDataSize(target, address, 0, None, size):
            return None
        data = self._read(target, address, size.value) if size.value else b""
        return None if data is None else list(memoryview(data).cast("I"))

    def _number(self, target: int, selector: int) -> int:
        data = self._read(target, Address(selector, GLOBAL, 0), ctypes.sizeof(c_uint32))
        return struct.unpack("I", data)[0] if data else 0

    def _string(self, target: int, selector: int) -> str:
        data = self._read(target, Address(selector, GLOBAL, 0), ctypes.sizeof(c_void_p))
        string = struct.unpack("P", data)[0] if data else 0
        if not string:
            return ""
        text = ctypes.create_string_buffer(MAX_NAME_BYTES)
        fits = self._system.CFStringGetCString(string, text, MAX_NAME_BYTES, _UTF8)
        self._system.CFRelease(string)  # The caller owns it.
        return text.value.decode(errors="replace") if fits else ""
