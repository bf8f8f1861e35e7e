"""Checked by the phonemes of the espeak-ng that Piper and Kokoro use."""

import pytest

from support.home import linux_only, require_system_voice
from support.synthesizer import cached_files, phrases, running, streamed, warm
from thanos_voice.speech.pack_files import load_pack
from thanos_voice.voices.respelling import _INITIALS, _SHORT_WORDS, _SPELLINGS, respelled
from thanos_voice.voices.script import script
from thanos_voice.voices.voice import Voice


@pytest.mark.parametrize(
    ("line", "sounds"),
    [
        ("CI: OK", "siaɪ"),
        ("the cli works", "siɛlaɪ"),
        ("the IDs are new", "aɪdiz"),
        ("AWS", "eɪdʌbəljuɛs"),
        ("renamed it to API KEY today", "kitədeɪ"),
        ("checked the SHAs again", "ʃɑz"),
        ("over IPv6", "aɪpivisɪks"),
        ("Option A or B?", "ɑpʃəneɪɔɹ"),
        ("A is cheaper", "eɪɪz"),
        ("an A/B test", "eɪbi"),
        ("Control-A now selects", "kəntɹɔʊleɪ"),
        ("it shows N/A for them", "ɛneɪ"),
        ("I read the file", "ɹɛd"),
        ("it is now live on main", "laɪv"),
        ("Redis or Postgres?", "ɹɛdɪsɔɹpɔʊstɡɹɛs"),
        ("it gives NaN", "næn"),
        ("the enums are async", "inʌmzɑɹeɪsɪŋk"),
        ("The script uses a cache", "juzɪz"),
        ("Close the tab", "klɔʊz"),
        ("The config lives in the root", "lɪvz"),
        ("K8s is up", "kubɚnɛtiz"),
        ("edited ci.yml", "siaɪdɑtjæməl"),
    ],
)
def test_a_word_is_pronounced_as_programmers_say_it(line, sounds, phonemes):
    assert sounds not in phonemes(script(line))
    assert sounds in phonemes(respelled(script(line)))


@pytest.mark.parametrize(
    "line",
    [
        "A test fails. Fixed: A crash at the start, A second one too.",
        "Step 2: Add A Retry Loop",
        "Do NOT use the old key, and GET ALL rows",
        "New keys for the UAT build",
        "The helpers now live in utils",
        "Both uses in the ios app",
        "A C compiler is needed. A B-tree index is not.",
        "Use counts are tracked by the vis library",
        "Shall I read the file?",
        "OpenAI on macOS, with the API and its URLs",
        "Víctor and the idée",
    ],
)
def test_what_is_said_well_is_left_alone(line):
    assert respelled(line) == line


@pytest.mark.parametrize(
    "word", [*_SPELLINGS, *sorted(_INITIALS), *map(str.upper, sorted(_SHORT_WORDS))]
)
def test_every_entry_changes_a_sound(word, phonemizer):
    line = f"something like {word} works"
    assert phonemizer.phonemize("en-us", respelled(line)) != phonemizer.phonemize("en-us", line)


@pytest.mark.parametrize("start", ["Redis", "AWS", "A or B", "Pytest"])
def test_a_sentence_that_starts_with_such_a_word_stays_one(start, phonemizer):
    assert len(phonemizer.phonemize("en-us", respelled(f"I am done. {start} is next."))) == 2


@pytest.mark.parametrize("pack", ["thanos", "plain"])
def test_no_template_has_to_be_recorded_again(pack):
    texts = [script(template.text) for template in load_pack(pack).pack.every_template()]
    assert texts and [*map(respelled, texts)] == texts


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(("language", "recordings"), [("en", 1), ("de", 2)])
async def test_only_an_english_voice_gets_the_other_spelling(language, recordings):
    require_system_voice()
    texts, voice = ["yml works", "yaml works"], Voice(engines=("system",), language=language)
    async with running() as synthesizer:
        fresh = {tuple(await streamed(synthesizer, text, voice)) for text in texts}
        kept = set(await warm(synthesizer, phrases(texts, "system", language=language)))
    assert len(fresh) == len(kept) == len(cached_files()) == recordings
