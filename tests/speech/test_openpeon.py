"""Reading a stranger's sound pack: where it is found, what is refused, and what is left out."""

import json
import math
import os
import shutil
from array import array
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.sound_packs import PITCHES, entry, install_pack, manifest
from support.tones import encoded, peak, tone
from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.sound.clip import Clip, silence
from thanos_voice.sound.wav import wav_bytes
from thanos_voice.speech.pack_files import load_pack, pack_paths
from thanos_voice.speech.sounds import read_sounds

DONE = "task.complete"


def labels(name="tones", category=DONE):
    return [sound.label for sound in load_pack(name).sounds[category]]


async def read(name="tones"):
    found = {}
    await read_sounds(load_pack(name).sound_files(), found.__setitem__)
    return {Path(file.path).stem: clip for file, clip in found.items()}


@pytest.mark.parametrize(
    "place", [".openpeon/packs", ".claude/hooks/peon-ping/packs", ".config/thanos-voice/packs"]
)
def test_a_pack_is_found_by_name_or_by_folder(place):
    folder = install_pack(place=f"{place}/Tones")
    for name in ("tones", "TONES", f"{folder}/", f"~/{place}/Tones", f"{folder}/openpeon.json"):
        assert labels(name) == ["[500]"]
    assert load_pack("tones").pack.description == "Test Tones, a sound pack"


def test_a_sound_pack_hides_no_shipped_one_and_may_itself_be_a_link(home):
    folder = install_pack(place=".openpeon/packs/plain")
    (folder.parent / "linked").symlink_to(folder)
    (folder.parent / "no-manifest").mkdir()
    assert list(pack_paths()) == ["plain", "thanos", "linked", str(folder)]
    assert not load_pack("plain").sounds and labels("linked") == ["[500]"]


def test_no_two_sounds_of_a_category_share_a_label():
    given = {"500": "Work", "800": "Work", "1100": "Work 2"}
    install_pack({DONE: [entry(name) | {"label": label} for name, label in given.items()]})
    assert len(set(labels())) == 3


def test_a_folder_that_macos_protects_is_not_touched(monkeypatch):
    folder = install_pack(place="Downloads/tones")
    monkeypatch.setattr(system, "NAME", "darwin")
    with pytest.raises(UserError, match="Move the pack"):
        load_pack(str(folder))


def test_what_published_packs_really_hold_is_read():
    sounds = [{"file": "500.wav"}, {"file": "./sounds/800.wav", "label": " \x1b[31mUgh.\n"}]
    folder = install_pack(
        {"complete": sounds, "error": [entry("500")], "task.error": [entry("800")], "odd": []},
        category_aliases={"complete": DONE, "error": "task.error"},
        cesp_version="1.3",
        icon="icon.png",
    )
    text = json.dumps(json.loads((folder / "openpeon.json").read_text()), indent=2)
    for encoding in ("utf-8-sig", "utf-16"):
        (folder / "openpeon.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert labels() == ["[500.wav]", "[Ugh.]"] and labels(category="task.error") == ["[800]"]


@pytest.mark.parametrize("category", [DONE, "user.spam"])
@pytest.mark.parametrize(
    "file",
    [
        "../secret.wav",
        "sounds/../../tones-2/secret.wav",
        "..\\secret.wav",
        "{home}/.openpeon/packs/secret.wav",
        "sounds/link.wav",
        "link.wav",
        "beside/secret.wav",
        "sounds/a\0.wav",
    ],
)
def test_a_path_that_leaves_the_pack_is_refused(home, file, category):
    sounds = [{"file": file.format(home=home)}]
    folder = install_pack({"task.error": [entry("800")], category: sounds})
    (folder.parent / "tones-2").mkdir()
    for outside in ("secret.wav", "tones-2/secret.wav"):
        (folder.parent / outside).write_bytes(wav_bytes([tone(0.1)]))
    (folder / "sounds/link.wav").symlink_to("../../secret.wav")
    (folder / "beside").symlink_to("../tones-2")
    with pytest.raises(UserError, match="not a path inside the pack"):
        load_pack("tones")


@pytest.mark.slow
async def test_a_link_is_followed_only_within_the_pack_even_if_it_is_made_later(home):
    folder = install_pack({DONE: [entry("500"), entry("inner")]})
    (folder / "sounds/inner.wav").symlink_to("800.wav")
    files, found = load_pack("tones").sound_files(), {}
    for name in ("sounds/500.wav", "openpeon.json"):
        (folder / name).symlink_to((folder / name).rename(home / Path(name).name))
    await read_sounds(files, found.__setitem__)
    assert "outside the pack" in found[files[0]] and isinstance(found[files[1]], Clip)
    with pytest.raises(UserError, match="link that leaves the pack"):
        load_pack("tones")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a valid manifest"),
        ("[]", "Expected `object`"),
        ("[" * 100_000, "not a valid manifest"),
        ('{"name": "tones"}', "categories"),
        (json.dumps(manifest({DONE: [{"file": 3}]})), "sounds.0..file"),
        (json.dumps(manifest({DONE: [entry("500")]}, cesp_version="2.0")), 'cesp_version "2.0"'),
        (json.dumps(manifest({"user.spam": [entry("500")]})), "no sound to use"),
        (json.dumps(manifest({DONE: [entry("gone")]})), "gone.wav: there is no such file"),
        (json.dumps(manifest({DONE: [entry("500")] * 2001})), "more than 2,000 sounds"),
    ],
    ids=range(9),
)
def test_a_broken_manifest_names_its_file_and_its_fault(text, cause):
    (install_pack() / "openpeon.json").write_text(text)
    with pytest.raises(UserError, match=rf"tones/openpeon\.json.*{cause}"):
        load_pack("tones")


def test_a_pack_is_at_most_50_mb_without_its_git_history():
    folder = install_pack()
    (folder / ".git").mkdir()
    with (folder / ".git/big").open("wb") as file:
        file.truncate(50 << 20)
    assert labels()
    (folder / ".git/big").rename(folder / "sounds/big")
    with pytest.raises(UserError, match="50 MB"):
        load_pack("tones")


@pytest.mark.slow
async def test_a_sound_that_breaks_a_rule_is_left_out_and_the_rest_play():
    good = wav_bytes([tone(0.1)])
    files = {
        "big.wav": good + bytes(1 << 20),
        "a b.wav": good,
        "sound.flac": good,
        "disguised.mp3": good,
        "junk.ogg": b"OggS" + bytes(100),
        "mute.wav": wav_bytes([silence(0.1, 8000)]),
    }
    names = [*files, "pipe.wav", "500.wav"]
    folder = install_pack({DONE: [{"file": f"sounds/{name}"} for name in names]})
    for name, data in files.items():
        (folder / "sounds" / name).write_bytes(data)
    os.mkfifo(folder / "sounds/pipe.wav")
    found = await read()
    assert isinstance(found.pop("500"), Clip)
    causes = ["1 MB", "may hold only", "does not end", "no such", "begin as", "not WAV", "silent"]
    faults = [*load_pack("tones").left_out, *found.values()]
    assert all(cause in fault for cause, fault in zip(causes, faults, strict=True))


@pytest.mark.slow
async def test_an_mp3_of_each_mpeg_version_plays():
    rates = (44_100, 22_050, 11_025)
    folder = install_pack({DONE: [{"file": f"{rate}.mp3"} for rate in rates]})
    for rate in rates:
        (folder / f"{rate}.mp3").write_bytes(encoded(tone(1, rate=rate), "-t", "mp3"))
    assert [type(clip) for clip in (await read()).values()] == [Clip] * 3


@pytest.mark.slow
async def test_a_file_that_crashes_the_decoder_costs_only_itself():
    """A tone of ours with some bytes changed, which ends miniaudio 1.73 with a segfault."""
    folder = install_pack({DONE: [{"file": "damaged.ogg"}, entry("500")]})
    shutil.copy(Path(__file__).with_name("damaged.ogg"), folder)
    found = await read()
    assert "Cannot play" in found["damaged"] and isinstance(found["500"], Clip)


@pytest.mark.slow
async def test_sounds_are_levelled_trimmed_and_cut_to_ten_seconds():
    def scaled(clip, factor):
        samples = array("h", (round(sample * factor) for sample in array("h", clip.pcm)))
        return Clip(samples.tobytes(), clip.rate)

    clips = {
        "loud": [scaled(tone(0.3, rate=96_000), 3)],
        "faint": [silence(2, 22_050), scaled(tone(0.3), 0.1)],
        "long": [tone(1, rate=8000)] * 30,
    }
    folder = install_pack({DONE: list(map(entry, clips))})
    for name, parts in clips.items():
        (folder / f"sounds/{name}.wav").write_bytes(wav_bytes(parts))
    loud, faint, long = (await read()).values()
    assert abs(20 * math.log10(peak(loud.pcm) / peak(faint.pcm))) < 1
    assert faint.seconds == pytest.approx(0.3, abs=0.05) and 9.9 < long.seconds <= 10
    assert peak(long.pcm[-400:]) < peak(long.pcm) / 5
    assert (loud.rate, long.rate) == (48_000, 22_050)


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
_STEPS = ["sounds", "500.wav", "link.wav", "up", "loop", ".", "..", "", "~", "\ud800", "x" * 300]
_FILES = st.lists(st.sampled_from(_STEPS), min_size=1, max_size=3).map("/".join)
_LABELS = st.text(st.characters(exclude_categories=()), max_size=8) | st.just("long " * 99)
_ENTRIES = st.fixed_dictionaries(
    {"file": st.just("sounds/500.wav") | _FILES}, optional={"label": _LABELS}
)
_CATEGORIES = st.dictionaries(
    st.sampled_from([*PITCHES, "old"]), st.lists(_ENTRIES, max_size=2), min_size=1, max_size=2
)
_SPOILT = st.none() | st.tuples(
    st.sampled_from(["cesp_version", "display_name", "categories", "category_aliases"]), _JSON
)


def test_any_manifest_gives_a_clear_error_or_only_files_of_the_pack(home):
    folder, outcomes = install_pack(), set()
    (home / "500.wav").write_bytes(wav_bytes([tone(0.1)]))
    for name, target in (("sounds/link.wav", home / "500.wav"), ("up", home), ("loop", "loop")):
        (folder / name).symlink_to(target)

    @settings(max_examples=120)
    @given(_CATEGORIES, _SPOILT)
    def check(categories, spoilt):
        document = manifest(categories, category_aliases={"old": DONE})
        (folder / "openpeon.json").write_text(json.dumps(document | dict([spoilt] * bool(spoilt))))
        try:
            loaded = load_pack("tones")
        except UserError as error:
            assert error.fix and str(error) == plain(str(error))
            outcomes.add("refused")
            return
        outcomes.add("loaded")
        for sound in (sound for sounds in loaded.sounds.values() for sound in sounds):
            assert Path(sound.sound).resolve() == folder / "sounds/500.wav"
            assert sound.label == plain(sound.label) and len(sound.label) <= 202

    check()
    assert outcomes == {"refused", "loaded"}
