"""What can be measured of a line: where its sentence stands, what it tells, and how it is put."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from thanos_voice.words import grammar, statements
from thanos_voice.words.language import looks_english
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.lines import count_names
from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.questions import POINTS_BACK
from thanos_voice.words.speakable import ENDINGS
from thanos_voice.words.stand_ins import GAP, WITHHELD
from thanos_voice.words.wordings import FILE, Wording

Traits = dict[str, float]

LONG_NAME_CHARACTERS = 20

_CUES = {
    "offer": cue(
        r"\b(?:if you|let me know|I can(?!'t| see)|I(?:'ll| will)|you (?:can|could|may)(?!'t| now)"
        r"|when(?:ever)? you|say the word|want me)\b"
    ),
    "unsure": cue(r"\b(?:would|could(?!n't| not)|might|may|should|if|likely|probably)\b|'d\b"),
    "own": cue(r"\A(?:now )?I(?:'ve)? "),
    "tracked": cue(r"\b(?:PR|issue|task|story|release) #?v?\d"),
    "setback": statements.SETBACK,
    "fault": cue(r"\b(?:(?:was|were) \w+ing|previously|the old|broke|incorrectly)\b"),
    "proposal": statements.PROPOSAL,
    "inquiry": cue(
        r"\A(?:now )?I(?:'ve)? (?:now |also |\w+ly )?"
        r"(?:reviewed|investigated|analy[sz]ed|examined|read|traced|looked|checked|went|took|can)\b"
    ),
    "sizes": cue(r"\b\d+ (?:files? changed|insertions|additions|commits? ahead)\b"),
    "thinking aloud": cue(r"\A(?:now,? )?(?:I need to|let me|the user)\b"),
    "idle": cue(r"\A(?:ready (?:for|to|if|when)|whenever|next\b)|\bwhenever you"),
    "left alone": cue(
        r"\b(?:unrelated|pre-existing|untouched|unchanged|uncommitted|untracked|as-is|no changes)\b"
    ),
    "plumbing": cue(
        r"\b(?:imports?|types?|struct|interfaces?|constants?|alias|variables?|props?)\b"
    ),
    "on screen": cue(
        r"\b(?:shows?|pages?|buttons?|links?|users?|displays?|hid\w+|appears?|messages?|prevents)\b"
    ),
    "counts only": cue(
        r"\b(?:one|two|three|a few|\d) (?:\w+ ){0,2}(?:things?|issues?|ways|reasons)\b"
    ),
}
_QUOTES = cue(r'["“]\S+ \S+ [^"”]{1,80}["”]')
_NUMBER = cue(r"\b\d[\d.,]*")
_SIGNS = cue(r"[=→≈×]|->| [/+] ")


def uses(found: list[Sentence], subjects: list[list[str]]) -> Counter[str]:
    """In how many sentences each word tells of the subject."""
    pairs = zip(found, subjects, strict=True)
    return Counter(word for sentence, words in pairs if not sentence.is_part for word in words)


def prefixed(prefix: str, measured: Traits) -> Traits:
    """For weights of their own. Single words are too rare to have two."""
    return {
        f"{prefix}: {name}": value / 2
        for name, value in measured.items()
        if value and not name.startswith(("has ", "opens ", "ends ", "before ", "stopped: "))
    }


def surroundings(
    found: list[Sentence], subjects: list[list[str]], used: Counter[str]
) -> Iterator[Traits]:
    """For each sentence, what its position in the reply says of it."""
    before = passed = 0
    items = sum(bool(s.depth and s.opens_block and not s.is_part) for s in found)
    for place, sentence in enumerate(found):
        text, after = sentence.text, len(found) - 1 - place
        before = before if sentence.is_part else passed
        is_talk = statements.is_talk(text)
        is_slight = is_talk or sentence.role == "heading" or statements.is_routine(text)
        passed += not (is_slight or sentence.is_part or sentence.setting == "lesson")
        yield {
            "base": 1,
            sentence.role: 1,
            sentence.setting or "no setting": 1,
            "first": not before,
            "second": before == 1,
            "late": math.log1p(before),
            "early": min(6, after),
            "top": place < 2,
            "first block": not sentence.block,
            "share above": place / len(found),
            "among items": math.log1p(items) if sentence.depth else 0,
            "last block": sentence.block == found[-1].block and sentence.role == "paragraph",
            "few": len(found) < 3,
            "size": math.log(len(found)) / 2,
            "opens block": sentence.opens_block,
            "after heading": place > 0 and found[place - 1].role == "heading",
            "title": statements.is_title(sentence),
            "labelled": sentence.is_labelled,
            "nested": sentence.depth > 1,
            "part": sentence.is_part,
            "joined": bool(sentence.lead_in),
            "bold": sentence.is_bold and sentence.role == "paragraph",
            "signpost": is_talk,
            "theme": min(3, sum(used[word] > 2 for word in subjects[place][:6])),
            "echo": min(4, sum(used[word] > 1 for word in subjects[place][:8])) / 2,
        }


def content(text: str, sentence: Sentence) -> Traits:
    subjects = len(grammar.subjects(text))
    traits: Traits = {name: bool(found.search(text[:90])) for name, found in _CUES.items()}
    return traits | {
        statements.news_of(text, sentence) or "plain": 1,
        "left": statements.tells_of_work_left(text),
        "leans": bool(statements.LEANS_BACK.match(text)) * (1 if sentence.block else 0.5),
        "subjects": min(3, subjects),
        "leads_on": sentence.text.endswith((":", "：")),
        **vocabulary(text),
    }


def vocabulary(text: str) -> Traits:
    words = ["0" if word[0].isdigit() else word for word in grammar.words_of(text)[:MAX_WORDS]]
    opening = {f"opens {' '.join(words[:count])}": 0.5 for count in (1, 2)}
    return opening | {f"has {word}": 0.35 for word in words}


def manner(wording: Wording, sentence: Sentence, used: Counter[str]) -> Traits:
    line = wording.line
    words, last = count_words(line), "".join(grammar.words_of(line)[-1:])
    subjects = grammar.subjects(line)
    after_last = rf"\b{re.escape(last)}\b[\"')]? ?(\w+|\S)"
    dropped = re.search(after_last, sentence.text) if wording.cost else None
    return {
        wording.way: 1,
        "cut": wording.cost,
        "rough cut": wording.cost > 1.5,
        "names": count_names(sentence.text, line),
        "names in list": min(4, count_names(wording.items, line)) / 2,
        "long name": any(len(word) > LONG_NAME_CHARACTERS for word in line.split()),
        "short": max(0, 5 - words),
        "long": min(12, words) / 4,
        "rich": min(6, len(subjects)) / 3,
        "no subject": not subjects,
        "one subject": len(subjects) == 1,
        "recurs": min(4, sum(used[word] > 1 for word in subjects)) / 2,
        "files": min(3, len(FILE.findall(line))),
        "numbers": min(4, len(_NUMBER.findall(line))) / 2,
        "points back": bool(POINTS_BACK.search(line)),
        "unended": sentence.text[-1] not in ENDINGS,
        f"before {dropped[1] if dropped else ''}": 0.5,
        "foreign": not looks_english(line),
        "label": ": " in line,
        "quotes": bool(_QUOTES.search(sentence.text)),
        "signs": bool(_SIGNS.search(sentence.text)),
        "hole": GAP in sentence.text or WITHHELD in sentence.text,
        "pauses": min(4, sum(map(line.count, ",;:"))) / 2,
        "and more": line.endswith("and more."),
        "routine": statements.is_routine(line),
        "kept": min(1, len(line) / len(sentence.text)),
        "no verb": not grammar.has_verb(line),
        f"ends {last}": 0.5,
    }
