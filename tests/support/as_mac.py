"""Importing this makes a Python process on Linux act as on a Mac. `support.mac` arranges that.

Files in ~/mac hold the machine's state, and take note of what must never happen.
"""

import contextlib
import ctypes
import errno
import os
import select
import socket
import struct
import sys
import time
import types
from pathlib import Path

from support.coreaudio import CoreAudio
from support.coregraphics import CoreGraphics
from thanos_voice.base import system
from thanos_voice.presence import coreaudio, desktop
from thanos_voice.presence.away import mac
from thanos_voice.sound import coreaudio as coreaudio_calls

STATE = Path.home() / "mac"
FOLDERS = ("Desktop", "Documents", "Downloads", "Library/CloudStorage", "Library/Mobile Documents")
PROTECTED = tuple(f"{path}/".lower() for path in ("/Volumes", *map(Path.home().joinpath, FOLDERS)))
LDCONFIG = "/sbin/ldconfig"  # How ctypes finds a library for trio, on Linux alone.
IS_DAEMON = "daemon" in sys.orig_argv


def read(name):
    with contextlib.suppress(FileNotFoundError):
        return (STATE / name).read_text().strip()
    return ""


def note_fault(text):
    with open(STATE / "faults", "a") as faults:
        print(text, file=faults)


class Hardware(CoreAudio):
    """A headset runs while we play, which also wakes Siri's microphone. OBS records a loopback."""

    def __init__(self):
        version = int(read("version"))
        super().__init__(version)
        self.headset = self.add_device(inputs=0, outputs=1, running=False, transport=b"blue")
        self.microphone = self.add_device(inputs=1, outputs=0, running=False)
        loopback = self.add_device(inputs=1, outputs=1, running=True, transport=b"virt")
        self.zoom = None
        if version >= 14:
            on_microphone = {"recording": True, "devices": [self.microphone]}
            self.add_process("/Applications/OBS.app/OBS", "", recording=True, devices=[loopback])
            self.add_process("/System/assistantd", "com.apple.assistantd", **on_microphone)
            self.zoom = self.add_process("/Applications/Zoom.app/zoom", "", **on_microphone)

    def _find(self, target, address):
        if address[0].selector == coreaudio.DEVICES:
            player, in_call = read("player"), bool(read("call"))
            is_playing = bool(player) and os.path.exists(f"/proc/{player}")
            self.set_running(self.headset, is_playing or in_call)
            self.set_running(self.microphone, is_playing or in_call)
            self.set_recording(self.zoom, in_call)
            if is_playing:
                (STATE / "seen-playing").touch()
        return super()._find(target, address)


class Screen(CoreGraphics):
    """With no idle time set, there is no graphical session."""

    def state(self):
        if idle := read("idle"):
            return {b"CGSSessionScreenIsLocked": True} if read("locked") else {}, float(idle)
        return None, 0


def getsockopt(connection, level, option, *size, real=socket.socket.getsockopt):
    if (level, option) == (socket.SOL_SOCKET, socket.SO_PEERCRED):
        raise OSError(errno.ENOPROTOOPT, "Protocol not available")
    if level != 0 or connection.family != socket.AF_UNIX:
        return real(connection, level, option, *size)
    pid, uid, _ = struct.unpack("iII", real(connection, socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    if option == 1:  # LOCAL_PEERCRED, which outlasts the peer.
        return struct.pack("II68x", 0, uid)
    assert option == 2  # LOCAL_PEERPID, which does not.
    hung_up = select.poll()
    hung_up.register(connection, select.POLLHUP)
    if hung_up.poll(0):
        raise OSError(errno.ENOTCONN, "Socket is not connected")
    return pid


def proc_pidpath(pid, buffer, _size):
    with contextlib.suppress(OSError):
        path = hardware.paths.get(pid) or "/usr/bin/" + Path(f"/proc/{pid}/comm").read_text()
        buffer.value = path.strip().encode()
    return len(buffer.value)


def proc_pidinfo(pid, flavor, _argument, buffer, size):
    assert (flavor.value, size) == (3, 136)  # PROC_PIDTBSDINFO
    try:
        fields = Path(f"/proc/{pid.value}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        ctypes.set_errno(errno.ESRCH)
        return 0
    started = divmod(int(read("booted")) + int(fields[19]) * 10_000, 1_000_000)
    struct.pack_into("I8xI", buffer, 4, 5 if fields[0] == "Z" else 2, int(fields[1]))
    struct.pack_into("=I8xQQ", buffer, 108, int(fields[4]) or 0xFFFFFFFF, *started)
    return size


def proc_listchildpids(pid, buffer, _size):
    lists = Path(f"/proc/{pid.value}/task").glob("*/children")
    pids = [int(child) for listed in lists for child in listed.read_text().split()]
    struct.pack_into(f"{len(pids)}i", buffer, 0, *pids)
    return len(pids)


def sysctl(name, _length, buffer, size, *_):
    assert name[:2] == [1, 49]  # KERN_PROCARGS2
    try:
        arguments = Path(f"/proc/{name[2]}/cmdline").read_bytes()
    except OSError:
        return -1
    data = struct.pack("i", arguments.count(0)) + b"/bin/program\0\0\0" + arguments + b"A=b\0"
    buffer[: len(data)], size[0] = data, len(data)
    return 0


class Library(ctypes.CDLL):
    def __new__(cls, name, *_, **__):
        if name == "/usr/lib/libSystem.B.dylib":
            functions = proc_pidpath, proc_pidinfo, proc_listchildpids, sysctl
            return types.SimpleNamespace(**{one.__name__: one for one in functions})
        return super().__new__(cls)


def check_path(path):
    if isinstance(path, str | bytes | os.PathLike):
        path = os.path.abspath(os.fsdecode(path))
        if f"{path}/".lower().startswith(PROTECTED):
            note_fault(f"touched {path}")


def guarded(function):
    def call(path, *arguments, **options):
        check_path(path)
        return function(path, *arguments, **options)

    return call


def audit(event, arguments):
    if event in ("open", "os.listdir", "os.scandir", "os.chdir", "os.mkdir"):
        check_path(arguments[0])
    elif event in ("subprocess.Popen", "os.fork") and IS_DAEMON and arguments[:1] != (LDCONFIG,):
        note_fault(f"forked {arguments[:1]}")


hardware = Hardware()
system.NAME = "darwin"
coreaudio_calls.load_system = hardware.system
mac.load_system = Screen().system
os.environ.pop(desktop.OFF_SWITCH, None)  # This desktop is nobody's.
socket.socket.getsockopt = getsockopt
ctypes.CDLL = Library
time.time = lambda real=time.time: real() + float(read("slept") or 0)
sys.addaudithook(audit)
for name in ("stat", "lstat", "access", "readlink"):  # These raise no audit event.
    setattr(os, name, guarded(getattr(os, name)))
