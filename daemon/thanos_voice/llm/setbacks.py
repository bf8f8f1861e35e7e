"""Whether the bad news in a model's line about finished work is the agent's own."""

from thanos_voice.judge import sounds_like_failure
from thanos_voice.words.clauses import CONTRAST, qualifies
from thanos_voice.words.excerpt import claims_success
from thanos_voice.words.patterns import cue, deferred
from thanos_voice.words.sentences import sentences

NO_TROUBLE = deferred(
    r"(?i)\b(?:no|zero|0|without|fixed|resolved|solved)(?: \w+){0,2}"
    r" (?:errors?|fail\w+|issues?|problems?|exceptions?)"
    r"|\b(?:errors?|issues?|problems?|exceptions?)(?: is| are| was| were| ha(?:s|ve) been)?"
    r"(?: now)? (?:fixed|resolved|solved|gone)|\b(?:nothing|none) (?:is )?remain\w*"
)
_FAULT = cue(r"\b(?:fail|broke|crash|error|block|still(?= (?:fail|broke|crash)))")
_NO_FAULT = cue(
    r"(?:\bnot|n't|\bnever|\bno longer) (?:fail|crash)|\b(?:fail|crash)\w* (?:if|when)\b"
)
_DOUBT = cue(r"\?|\b(?:un\w+ed|remain\w*|need\w*|missing|wrong\w*|should|would|next|want|if)\b")
# The start of a word, so that "uncommitted" is like "commit" and "testing" like "tests".
_STEM = deferred(r"\b(?!does|work|that|this|have|been|still|with|yet)(?:un)?([a-z]{4})")


def invents_a_failure(line: str, reply: str) -> bool:
    """A caveat or a finding sounds like a failure in one line, as in "but not yet committed"."""
    if not sounds_like_failure(line):
        return False
    opening, *caveats = CONTRAST.split(line, maxsplit=1)
    setback = caveats[0] if caveats and not _faults(opening) else line
    faults = _faults(setback)
    stems = _stems(setback) - _stems(" ".join(faults))
    told = _unmended(reply, stems)
    if faults:
        return not any(faults <= _faults(s) and stems & _stems(s) for s in told)
    doubts = " ".join(s for s in told if qualifies(s) or _DOUBT.search(s))
    return not (stems and 2 * len(stems & _stems(doubts)) >= len(stems))


def _unmended(reply: str, stems: set[str]) -> list[str]:
    """Its sentences that tell of no success, after the last success of all those stems."""
    told: list[str] = []
    for sentence in (s for row in reply.splitlines() for s in sentences(row)):
        if not claims_success(sentence):
            told.append(sentence)
        elif stems <= _stems(sentence):
            told.clear()
    return told


def _faults(text: str) -> set[str]:
    return set(_FAULT.findall(_NO_FAULT.sub("", NO_TROUBLE.sub("", text.lower()))))


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.lower()))
