"""Stands in for CoreAudio, called through the same C prototypes as the real one."""

import ctypes
import struct

from thanos_voice.sound.coreaudio import PROTOTYPES, System

UNKNOWN_PROPERTY = int.from_bytes(b"who?")


def numbers(*values):
    return struct.pack(f"{len(values)}I", *values)


class CoreAudio:
    def __init__(self, version=14):
        self.properties = {(1, b"dev#", b"glob"): b""}
        if version >= 14:
            self.properties[1, b"prs#", b"glob"] = b""
        self.paths, self.strings, self.asked = {}, {}, set()
        self.unreleased = 0

    def add_device(self, *, inputs, outputs, running, transport=b"bltn", parts=None):
        device = self._add(b"dev#")
        self.properties[device, b"stm#", b"inpt"] = numbers(*range(inputs))
        self.properties[device, b"stm#", b"outp"] = numbers(*range(outputs))
        self.properties[device, b"tran", b"glob"] = numbers(int.from_bytes(transport))
        if parts is not None:
            self.properties[device, b"agrp", b"glob"] = numbers(*parts)
        self.set_running(device, running)
        return device

    def set_running(self, device, running):
        self.properties[device, b"gone", b"glob"] = numbers(running)

    def add_process(self, path, bundle, *, recording, devices=None):
        process = self._add(b"prs#")
        pid, string = process + 2**23, process + 2**40  # No real process has such a pid.
        self.paths[pid], self.strings[string] = path, bundle
        self.properties[process, b"ppid", b"glob"] = numbers(pid)
        self.properties[process, b"pbid", b"glob"] = struct.pack("P", string)
        if devices is not None:
            self.properties[process, b"pdv#", b"inpt"] = numbers(*devices)
        self.set_recording(process, recording)
        return process

    def set_recording(self, process, recording):
        self.properties[process, b"piri", b"glob"] = numbers(recording)

    def system(self):
        functions = (self._size, self._data, lambda *_: 0, self._text, self._release)
        return System._make(c(function) for c, function in zip(PROTOTYPES, functions, strict=True))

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
