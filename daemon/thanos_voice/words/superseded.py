"""The sentences that the rest of a reply has made untrue."""

from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.statements import news_of

_INTENT = cue(
    r"(?:(?:now|first|next|so),? )?(?:(?:I|we)(?:'ll)? need to|I'll|I'm going to|let's"
    r"|let me(?! know| explain| summari| clarify| walk))\b"
)
_FAULT = cue(
    r"(?:so )?the (?:\w+ )?(?:problem|issue|bug|error) is (?!now|fixed|resolved|gone)"
    r"|there(?:'s| is| are) (?:an? |still )?(?:problem|issue|bug|error|conflict)"
)
_FIXED = cue(r"(?:I(?:'ve| have)? (?:now |also )?)?(?:fixed|resolved|addressed|corrected)\b")
_OWN_REPORT = cue(r"I(?:'ve| have)? (?:\w+ly |now |also )?\w+")


def superseded(found: list[Sentence]) -> set[int]:
    """Their places. "I need to fix it" and "The problem is" do not outlast an "I fixed it"."""
    places: set[int] = set()
    is_reported = is_fixed = False
    for place in reversed(range(len(found))):
        sentence, text = found[place], found[place].text
        is_fault = sentence.is_finding or _FAULT.match(text)
        is_intent = sentence.role == "paragraph" and _INTENT.match(text)
        if (is_fixed and is_fault) or (is_reported and is_intent):
            places.add(place)
        if sentence.setting not in ("plan", "past", "lesson") and not sentence.is_finding:
            is_fixed = is_fixed or (sentence.role != "item" and bool(_FIXED.match(text)))
            may_report = _OWN_REPORT.match(text) or sentence.setting == "changes"
            is_reported = is_reported or bool(may_report and news_of(text, sentence) == "change")
    return places
