"""Who records from a microphone, according to macOS. Asking needs no permission.

From macOS 14, CoreAudio says which processes take input, and from which devices. Listing them is
slow, so it is done only while a device that could carry a call is running. Earlier versions say
only that a device runs.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_uint32, c_void_p
from typing import Any

from thanos_voice.base.system import program_of
from thanos_voice.presence.recorders import Recorder
from thanos_voice.sound.coreaudio import GLOBAL, INPUT, OUTPUT, SYSTEM, Address, System, code, read
from thanos_voice.sound.errors import DetectionError

# How the names start of what listens without a call: for "Hey Siri", Voice Control, Sound
# Recognition or a level meter. FaceTime's avconferenced and Safari's WebKit do carry calls.
SYSTEM_LISTENERS = (
    "com.apple.accessibility.heard",
    "com.apple.assistant",
    "com.apple.corespeech",
    "com.apple.siri",
    "com.apple.sound-settings",
    "com.apple.speechrecognitioncore",
    "com.apple.universalaccessd",
    "corespeechd",
)
MAX_NAME_BYTES = 4096


# From AudioHardware.h and AudioHardwareBase.h.
RUN_LOOP = code("rnlp")  # kAudioHardwarePropertyRunLoop
DEVICES = code("dev#")  # kAudioHardwarePropertyDevices
PROCESSES = code("prs#")  # kAudioHardwarePropertyProcessObjectList
STREAMS = code("stm#")  # kAudioDevicePropertyStreams
IS_RUNNING = code("gone")  # kAudioDevicePropertyDeviceIsRunningSomewhere
TRANSPORT = code("tran")  # kAudioDevicePropertyTransportType
VIRTUAL, BLUETOOTH = code("virt"), (code("blue"), code("blea"))  # kAudioDeviceTransportType…
AGGREGATE = code("grup")  # kAudioDeviceTransportTypeAggregate
SUB_DEVICES = code("agrp")  # kAudioAggregateDevicePropertyActiveSubDeviceList
PID = code("ppid")  # kAudioProcessPropertyPID
BUNDLE_ID = code("pbid")  # kAudioProcessPropertyBundleID
TAKES_INPUT = code("piri")  # kAudioProcessPropertyIsRunningInput
DEVICES_IN_USE = code("pdv#")  # kAudioProcessPropertyDevices
_UTF8 = 0x0800_0100  # kCFStringEncodingUTF8


class CoreAudioMicrophones:
    def __init__(self, system: System, is_sounding: Callable[[], bool]) -> None:
        self._system = system
        self._is_sounding = is_sounding
        self._ran_without_us: set[int] = set()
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
        suspects = set(filter(self._could_carry_call, running))
        # Playing runs a headset, and can wake a microphone. Neither is a sign of a call.
        self._ran_without_us = suspects & self._ran_without_us if self._is_sounding() else suspects
        if not suspects:
            return []
        processes = self._numbers(SYSTEM, PROCESSES)
        if processes is None:
            return [Recorder("")] if self._surely_recording() else []
        takers = {
            process: self._numbers(process, DEVICES_IN_USE, INPUT)
            for process in processes
            if self._number(process, TAKES_INPUT)
        }
        found = [self._describe(process) for process in takers if self._records(process, takers)]
        return [recorder for recorder in found if not _is_system_listener(recorder)]

    def wait_for_change(self, seconds: float) -> bool:
        # A listener on a device misses a call that begins while its output is already playing.
        time.sleep(seconds)
        return True

    def close(self) -> None:
        pass

    def _records(self, process: int, takers: dict[int, list[int] | None]) -> bool:
        """Input may also come from a virtual device, or from a tap on what the Mac plays."""
        devices = takers[process]
        if devices is None:
            return bool(self._ran_without_us)
        if devices:
            return any(map(self._is_microphone, devices))
        # Its device is private to it, so blame it only for a microphone that nobody owns up to.
        owned = {device for listed in takers.values() for device in listed or ()}
        return bool(self._surely_recording() - owned)

    def _surely_recording(self) -> set[int]:
        """A device with an output may be merely playing."""
        return {each for each in self._ran_without_us if not self._numbers(each, STREAMS, OUTPUT)}

    def _is_microphone(self, device: int) -> bool:
        is_aggregate = self._number(device, TRANSPORT) == AGGREGATE
        parts = self._numbers(device, SUB_DEVICES) if is_aggregate else None
        return any(
            self._number(part, TRANSPORT) != VIRTUAL and self._numbers(part, STREAMS, INPUT)
            for part in ([device] if parts is None else parts)
        )

    def _could_carry_call(self, device: int) -> bool:
        transport = self._number(device, TRANSPORT)
        if transport == VIRTUAL:  # Such as BlackHole: the counterpart of a monitor source.
            return False
        # A Bluetooth microphone may not admit to running, but the output beside it does.
        return transport in BLUETOOTH or bool(self._numbers(device, STREAMS, INPUT))

    def _describe(self, process: int) -> Recorder:
        *folders, binary = program_of(self._number(process, PID)).split("/")
        # A browser records in a helper, which lies inside the application that people know.
        apps = [folder.removesuffix(".app") for folder in folders if folder.endswith(".app")]
        bundle = self._string(process, BUNDLE_ID)
        return Recorder(apps[0] if apps else binary or bundle, (binary, bundle))

    def _numbers(self, target: int, selector: int, scope: int = GLOBAL) -> list[int] | None:
        """None if there is no such property, or its object has just gone."""
        address, size = Address(selector, scope, 0), c_uint32()
        if self._system.AudioObjectGetPropertyDataSize(target, address, 0, None, size):
            return None
        data = read(self._system, target, address, size.value) if size.value else b""
        return None if data is None else list(memoryview(data).cast("I"))

    def _number(self, target: int, selector: int, kind: Any = c_uint32) -> int:
        data = read(self._system, target, Address(selector, GLOBAL, 0), ctypes.sizeof(kind))
        return int.from_bytes(data or b"", sys.byteorder)

    def _string(self, target: int, selector: int) -> str:
        if not (string := self._number(target, selector, c_void_p)):
            return ""
        text = ctypes.create_string_buffer(MAX_NAME_BYTES)
        fits = self._system.CFStringGetCString(string, text, MAX_NAME_BYTES, _UTF8)
        self._system.CFRelease(string)  # The caller owns it.
        return text.value.decode(errors="replace") if fits else ""


def _is_system_listener(recorder: Recorder) -> bool:
    return any(alias.casefold().startswith(SYSTEM_LISTENERS) for alias in recorder.aliases)
