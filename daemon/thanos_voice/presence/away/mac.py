"""The screen lock and the idle time on macOS, from CoreGraphics. Asking needs no permission."""

import ctypes
from ctypes import c_bool, c_char_p, c_double, c_int32, c_uint32, c_void_p
from typing import Any, NamedTuple

from thanos_voice.presence.away.readings import Idle, Lock
from thanos_voice.sound.threads import BlockingCall

ANSWER_SECONDS = 3
MEANS = "macOS"
_COMBINED_SESSION_STATE, _ANY_INPUT = 0, 0xFFFF_FFFF  # From CGEventTypes.h.
_UTF8 = 0x0800_0100  # kCFStringEncodingUTF8
_FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"


class System(NamedTuple):
    """The C functions that we call."""

    CGEventSourceSecondsSinceLastEventType: Any
    CGSessionCopyCurrentDictionary: Any
    CFStringCreateWithCString: Any
    CFDictionaryGetValue: Any
    CFBooleanGetValue: Any
    CFRelease: Any


PROTOTYPES = System(
    ctypes.CFUNCTYPE(c_double, c_int32, c_uint32),
    ctypes.CFUNCTYPE(c_void_p),
    ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_uint32),
    ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p),
    ctypes.CFUNCTYPE(c_bool, c_void_p),
    ctypes.CFUNCTYPE(None, c_void_p),
)


def load_system() -> System | None:
    try:
        graphics, core = (
            ctypes.CDLL(_FRAMEWORK.format(name)) for name in ("CoreGraphics", "CoreFoundation")
        )
        return System._make(
            prototype((name, core if name.startswith("CF") else graphics))
            for name, prototype in PROTOTYPES._asdict().items()
        )
    except (OSError, AttributeError):
        return None


class MacReader:
    """`lock` reads both, in one visit to a thread, and `idle` gives the rest of that reading."""

    def __init__(self) -> None:
        self._system: System | None = None
        self._call: BlockingCall | None = None
        self._read_last: tuple[Lock, Idle] | None = None
        self._idle: Idle | None = None

    async def lock(self) -> Lock | None:
        # A window server that is stuck costs one thread, and not one a reading.
        if not (self._call and self._call.running):
            self._call = BlockingCall(self._read)
        has_answered = await self._call.finishes_within(ANSWER_SECONDS)
        lock, self._idle = (has_answered and self._read_last) or (None, None)
        return lock

    async def idle(self, only_by: str = "") -> Idle | None:
        return self._idle

    async def is_silent_at_the_desk(self, means: str) -> bool:
        return False

    async def signal_next_input(self, means: str) -> bool:
        return False

    def _read(self) -> None:
        self._read_last = None
        system = self._system = self._system or load_system()
        # There is no dictionary outside a graphical session, as over SSH.
        if not (system and (session := system.CGSessionCopyCurrentDictionary())):
            return
        is_locked = _flag(system, session, b"CGSSessionScreenIsLocked") is True
        is_switched_out = _flag(system, session, b"kCGSSessionOnConsoleKey") is False
        system.CFRelease(session)
        seconds = system.CGEventSourceSecondsSinceLastEventType(_COMBINED_SESSION_STATE, _ANY_INPUT)
        self._read_last = Lock(is_locked or is_switched_out, MEANS), Idle(seconds, MEANS)


def _flag(system: System, dictionary: int, name: bytes) -> bool | None:
    key = system.CFStringCreateWithCString(None, name, _UTF8)
    value = system.CFDictionaryGetValue(dictionary, key)
    system.CFRelease(key)
    return bool(system.CFBooleanGetValue(value)) if value else None
