from unittest import mock

import pytest

from support.coreaudio import CoreAudio, numbers
from thanos_voice.presence import coreaudio
from thanos_voice.presence.recorders import Recorder
from thanos_voice.sound import mixer
from thanos_voice.sound.errors import MUTED, DetectionError

CHROME = "/Applications/Google Chrome.app/Contents/Frameworks/Helper.app/Contents/MacOS/Helper"


class Mac(CoreAudio):
    def __init__(self, version=14):
        super().__init__(version)
        self.sounding = False
        self._microphones = coreaudio.CoreAudioMicrophones(self.system(), lambda: self.sounding)

    def recorders(self):
        with mock.patch.object(coreaudio, "program_of", self.paths.get):
            return self._microphones.recorders()

    def names(self):
        return [recorder.name for recorder in self.recorders()]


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


def test_only_a_process_on_a_real_microphone_is_a_call_while_a_headset_plays():
    mac = Mac()
    headset = mac.add_device(inputs=0, outputs=1, running=True, transport=b"blue")
    microphone = mac.add_device(inputs=1, outputs=0, running=False, transport=b"blue")
    loopback = mac.add_device(inputs=1, outputs=1, running=True, transport=b"virt")

    def aggregate(*parts):
        return mac.add_device(inputs=1, outputs=1, running=True, transport=b"grup", parts=parts)

    for name, devices in {
        "on-loopback": [loopback],
        "on-speakers": [headset],
        "on-tap": [aggregate()],
        "on-clocked-tap": [aggregate(headset, loopback)],
        "on-private-tap": [],
        "caller": [loopback, microphone],
        "echo-cancelled-caller": [aggregate(headset, microphone)],
    }.items():
        mac.add_process(f"/bin/{name}", "", recording=True, devices=devices)
    assert mac.names() == ["caller", "echo-cancelled-caller"]


def test_a_process_that_names_no_device_is_blamed_for_a_microphone_that_nobody_else_has():
    mac = Mac()
    microphone = mac.add_device(inputs=1, outputs=0, running=True)
    mac.add_process("/bin/private", "", recording=True, devices=[])
    assert mac.names() == ["private"]
    mac.add_process("/bin/corespeechd", "", recording=True, devices=[microphone])
    assert mac.names() == []


@pytest.mark.parametrize("version", [13, 14])
def test_with_no_list_of_devices_a_microphone_that_our_voice_woke_is_no_call(version):
    mac = Mac(version)
    microphone = mac.add_device(inputs=1, outputs=0, running=False)
    if version >= 14:
        mac.add_process("/bin/recorder", "", recording=True)
    assert not mac.recorders()
    mac.sounding = True
    mac.set_running(microphone, True)
    assert not mac.recorders()
    mac.sounding = False
    assert mac.recorders()  # It runs on without us.
    mac.sounding = True
    assert mac.recorders()  # `say` during a call does not end the call.


@pytest.mark.parametrize(
    ("bundle", "is_call"),
    [
        ("com.apple.assistantd", False),
        ("com.apple.SiriNCService", False),
        ("com.apple.accessibility.heard", False),
        ("com.apple.universalaccessd", False),
        ("com.apple.SpeechRecognitionCore.speechrecognitiond", False),
        ("com.apple.Sound-Settings.extension", False),
        ("com.apple.avconferenced", True),
        ("com.apple.WebKit.GPU", True),
    ],
)
def test_which_of_apples_programs_carry_calls(bundle, is_call):
    mac = Mac()
    microphone = mac.add_device(inputs=1, outputs=0, running=True)
    mac.add_process("", bundle, recording=True, devices=[microphone])
    assert mac.names() == [bundle] * is_call


def test_no_list_of_devices_is_a_failure():
    mac = Mac()
    mac.properties.clear()
    with pytest.raises(DetectionError):
        mac.recorders()


@pytest.mark.parametrize(("mute", "fault"), [(1, MUTED), (0, ""), (None, "")])
def test_the_default_output_is_muted_only_if_it_says_so(monkeypatch, mute, fault):
    mac = Mac()
    speakers = mac.add_device(inputs=0, outputs=1, running=False)
    mac.properties[1, b"dOut", b"glob"] = numbers(speakers)
    if mute is not None:
        mac.properties[speakers, b"mute", b"outp"] = numbers(mute)
    monkeypatch.setattr("thanos_voice.base.system.NAME", "darwin")
    monkeypatch.setattr("thanos_voice.sound.coreaudio.load_system", mac.system)
    assert mixer.output_fault("") == mixer.stream_fault(is_on_default=True) == fault
    assert mixer.output_fault("headphones") == mixer.stream_fault(is_on_default=False) == ""
