"""CoreAudio's side is a stand-in, called through the same C prototypes as the real one."""

import ctypes
import struct

import pytest

from thanos_voice.sound.coreaudio import PROTOTYPES, CoreAudioMicrophones, System
from thanos_voice.sound.errors import DetectionError
from thanos_voice.sound.recorders import Recorder

UNKNOWN_PROPERTY = int.from_bytes(b"who?")
CHROME = "/Applications/Google Chrome.app/Contents/Frameworks/Helper.app/Contents/MacOS/Helper"


def numbers(*values):
    return struct.pack(f"{len(values)}I", *values)


class Mac:
    def __init__(self, version=14):
        self.properties = {(1, b"dev#", b"glob"): b""}
        if version >= 14:
            self.properties[1, b"prs#", b"glob"] = b""
        self.paths, self.strings, self.asked = {}, {}, set()
        self.unreleased = 0

    def add_device(self, *, inputs, outputs, running, transport=b"bltn"):
        device = self._add(b"dev#")
        self.properties[device, b"stm#", b"inpt"] = numbers(*range(inputs))
        self.properties[device, b"stm#", b"outp"] = numbers(*range(outputs))
        self.properties[device, b"gone", b"glob"] = numbers(running)
        self.properties[device, b"tran", b"glob"] = numbers(int.from_bytes(transport))

    def add_process(self, path, bundle, *, recording):
        process = self._add(b"prs#")
        pid, string = process + 1000, process + 2**40
        self.paths[pid], self.strings[string] = path, bundle
        self.properties[process, b"piri", b"glob"] = numbers(recording)
        self.properties[process, b"ppid", b"glob"] = numbers(pid)
        self.properties[process, b"pbid", b"glob"] = struct.pack("P", string)

    def recorders(self):
        functions = (self._size, self._data, lambda *_: 0, self._text, self._release, self._path)
        system = System._make(
            c(function) for c, function in zip(PROTOTYPES, functions, strict=True)
        )
        return CoreAudioMicrophones(system).recorders()

    def _add(self, selector):
        new = 100 + len(self.properties)
        self.properties[1, selector, b"glob"] += numbers(new)
        return new

    def _find(self, target, address):
        selector, scope = address[0].selector.to_bytes(4), address[0].scope.to_bytes(4)
        self.asked.add(selector)
        return self.properties.get((target, selector, scope))

    def _size(self, target, address, _qualifier_size, _qualifier, size):
        value = self._find(target, address)
        size[0] = len(value or b"")
        return UNKNOWN_PROPERTY if value is None else 0

    def _data(self, target, address, _qualifier_size, _qualifier, size, data):
        value = self._find(target, address)
        if value is None:
            return UNKNOWN_PROPERTY
        size[0] = min(size[0], len(value))
        ctypes.memmove(data, value, size[0])
        self.unreleased += address[0].selector.to_bytes(4) == b"pbid"
        return 0

    def _text(self, string, buffer, _size, _encoding):
        text = self.strings[string].encode() + b"\0"
        ctypes.memmove(buffer, text, len(text))
        return True

    def _release(self, _string):
        self.unreleased -= 1

    def _path(self, pid, buffer, _size):
        path = self.paths[pid].encode()
        ctypes.memmove(buffer, path, len(path))
        return len(path)


def test_a_recording_helper_is_named_after_its_application():
    mac = Mac()
    mac.add_device(inputs=1, outputs=0, running=True)
    mac.add_process("/Applications/Music.app/Contents/MacOS/Music", "a.Music", recording=False)
    mac.add_process(CHROME, "com.google.Chrome.helper", recording=True)
    mac.add_process("/opt/homebrew/bin/sox", "", recording=True)
    mac.add_process("", "us.zoom.xos", recording=True)
    chrome, sox, zoom = mac.recorders()
    assert (chrome.name, sox.name, zoom.name) == ("Google Chrome", "sox", "us.zoom.xos")
    assert chrome.is_among(["com.google.chrome.helper"])
    assert mac.unreleased == 0


def test_a_headset_that_only_plays_is_no_call_even_while_siri_listens():
    mac = Mac()
    mac.add_device(inputs=1, outputs=1, running=True, transport=b"usb ")
    mac.add_process(CHROME, "com.google.Chrome.helper", recording=False)
    mac.add_process("/System/Library/corespeechd", "com.apple.CoreSpeech", recording=True)
    assert mac.recorders() == []


def test_a_bluetooth_microphone_need_not_admit_to_running():
    mac = Mac()
    mac.add_device(inputs=1, outputs=0, running=False, transport=b"blue")
    mac.add_device(inputs=0, outputs=1, running=True, transport=b"blue")
    mac.add_process(CHROME, "com.google.Chrome.helper", recording=True)
    assert [recorder.name for recorder in mac.recorders()] == ["Google Chrome"]


def test_processes_are_not_listed_while_only_speakers_and_loopbacks_run():
    mac = Mac()
    mac.add_device(inputs=1, outputs=0, running=False)
    mac.add_device(inputs=0, outputs=1, running=True)
    mac.add_device(inputs=1, outputs=1, running=True, transport=b"virt")
    mac.add_process("/Applications/OBS.app/Contents/MacOS/OBS", "obs", recording=True)
    assert mac.recorders() == []
    assert b"prs#" not in mac.asked


@pytest.mark.parametrize(("outputs", "expected"), [(0, [Recorder("")]), (1, [])])
def test_before_macos_14_only_a_device_without_output_counts(outputs, expected):
    mac = Mac(version=13)
    mac.add_device(inputs=1, outputs=outputs, running=True)
    assert mac.recorders() == expected


def test_no_list_of_devices_is_a_failure():
    mac = Mac()
    mac.properties.clear()
    with pytest.raises(DetectionError):
        mac.recorders()
