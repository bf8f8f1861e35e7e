"""Hold our CoreAudio constants against the SDK's headers, then ask the real system who records."""

import ctypes
import subprocess

from thanos_voice.presence import coreaudio as ours
from thanos_voice.sound import coreaudio as shared

EXPECTED = {
    "kAudioObjectSystemObject": ours.SYSTEM,
    "kAudioObjectPropertyScopeGlobal": ours.GLOBAL,
    "kAudioObjectPropertyScopeInput": ours.INPUT,
    "kAudioObjectPropertyScopeOutput": ours.OUTPUT,
    "kAudioObjectPropertyElementMain": 0,
    "kAudioHardwarePropertyRunLoop": ours.RUN_LOOP,
    "kAudioHardwarePropertyDevices": ours.DEVICES,
    "kAudioHardwarePropertyProcessObjectList": ours.PROCESSES,
    "kAudioHardwarePropertyDefaultOutputDevice": shared.DEFAULT_OUTPUT,
    "kAudioDevicePropertyMute": shared.MUTE,
    "kAudioDevicePropertyStreams": ours.STREAMS,
    "kAudioDevicePropertyDeviceIsRunningSomewhere": ours.IS_RUNNING,
    "kAudioDevicePropertyTransportType": ours.TRANSPORT,
    "kAudioDeviceTransportTypeVirtual": ours.VIRTUAL,
    "kAudioDeviceTransportTypeBluetooth": ours.BLUETOOTH[0],
    "kAudioDeviceTransportTypeBluetoothLE": ours.BLUETOOTH[1],
    "kAudioDeviceTransportTypeAggregate": ours.AGGREGATE,
    "kAudioAggregateDevicePropertyActiveSubDeviceList": ours.SUB_DEVICES,
    "kAudioProcessPropertyPID": ours.PID,
    "kAudioProcessPropertyBundleID": ours.BUNDLE_ID,
    "kAudioProcessPropertyIsRunningInput": ours.TAKES_INPUT,
    "kAudioProcessPropertyDevices": ours.DEVICES_IN_USE,
    "sizeof(AudioObjectPropertyAddress)": ctypes.sizeof(ours.Address),
    "offsetof(AudioObjectPropertyAddress, mScope)": ours.Address.scope.offset,
    "offsetof(AudioObjectPropertyAddress, mElement)": ours.Address.element.offset,
}

source = "#include <stddef.h>\n#include <CoreAudio/CoreAudio.h>\n" + "".join(
    f'_Static_assert({name} == {value}, "{name}");\n' for name, value in EXPECTED.items()
)
subprocess.run(["cc", "-fsyntax-only", "-x", "c", "-"], input=source, text=True, check=True)

microphones = ours.CoreAudioMicrophones(shared.load_system(), is_sounding=lambda: False)
print("Recording now:", microphones.recorders())
print("Muted now:", shared.is_default_muted(shared.load_system()))
