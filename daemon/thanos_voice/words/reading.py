"""A whole reply as passages of prose to read aloud, with no code, tables or secrets."""

import textwrap

from thanos_voice.words.gaps import with_gaps_named
from thanos_voice.words.prose import every_block
from thanos_voice.words.redact import redact_turn
from thanos_voice.words.sentences import sentences
from thanos_voice.words.speakable import ended, spoken, with_gaps

# A passage that is interrupted starts again, so it is only a few sentences long.
PASSAGE_CHARACTERS = 240
MAX_PASSAGE_CHARACTERS = 400  # For a single sentence.


def passages(prompt: str, reply: str) -> list[str]:
    found: list[str] = []
    for block in every_block(redact_turn(prompt, reply, whole_reply=True)[1]):
        for sentence in sentences(with_gaps(block.text)):
            for part in textwrap.wrap(
                ended(spoken(with_gaps_named(sentence))), MAX_PASSAGE_CHARACTERS
            ):
                if found and len(found[-1]) + len(part) < PASSAGE_CHARACTERS:
                    found[-1] += f" {part}"
                elif any(map(str.isalnum, part)):
                    found.append(part)
    return found
