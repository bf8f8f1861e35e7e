"""The deeds that a reply only reports, since they are someone else's."""

from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue, deferred
from thanos_voice.words.statements import is_first_person, news_of

OPENING_SENTENCES = 3

_WORK = r"(?:PRs?|MRs?|pull requests?|diff|commits?|branch|patch|changes?|work|fix(?:es)?)"
_OF_OTHERS = cue(
    r"\A(?:\w+ ){0,2}review(?: of\b|:| [—–-])|\A(?:PR \S+|code) review\b(?! com)"
    r"|\A(?:I(?:'ve| have)? )?(?:reviewed|read|looked (?:at|over|through)|went through) .{0,40}"
    rf"\b(?:{_WORK}|changelog)\b(?! (?:review )?(?:comments|feedback))|\AI left \w+ comments\b"
    rf"|\A(?:your|their) {_WORK}\b|\bwhat (?:this|the|that) PR does\b"
    rf"|\b(?:vendor|intern|team|agency|colleague|author)'s (?:\w+ ){{0,2}}(?:{_WORK}|script)\b"
    r"|\b(?:git log|(?:digest|release notes)(?=\W*\Z|:| (?:of|for|from)\b)|(?:an)?other agent"
    r"|contribution (?:by|from)|contributor(?='s| \w+ed\b)"
    r"|upstream (?:\S+ )?(?:changelog|changes|commits|release)|what(?:'s| is) new in"
    r"|what (?:has )?(?:landed|was merged) (?:on|into|upstream|since|while)|(?:has|have) opened)\b"
)
_BY_SOMEONE = deferred(
    rf"\b{_WORK}(?: #?\d+)? (?:by|from) @?[A-Z][a-z]"
    r"|(?<!follows )(?<!matches )(?<!mirrors )(?<!with )"
    rf"\b(?!It'|Here|There|That|What|Let'|\w+day)[A-Z][a-z]+'s (?:\w+ )?{_WORK}\b"
)
# After an opening with a fault or a result in it, the deeds are likely to be the agent's.
_MENDS = cue(
    r"\b(?:addressed|applied|fixed|pushed|done|updated|wrote|rebased|merged|synced"
    r"|found|broken?|fail\w+|ready|now|resolved|(?:is|are) in(?=\.)|you asked)\b"
)
_TURNS_TO_OWN_WORK = cue(
    r"\bI(?:'ve)? (?:changed|fixed|did|made|applied)\b|\b(?:fixes|changes) (?:applied|made)\b"
    r"|\b(?:and|all) (?:fixed|addressed)\b|\A(?:my (?:changes|fixes)|fixes|fixed):?\Z"
)


def reported(found: list[Sentence]) -> set[int]:
    """Their places. After such an opening, "Added a cache" tells what the work's author did."""
    opening = found[:OPENING_SENTENCES]
    start = next((at for at, sentence in enumerate(opening) if _names_other_work(sentence)), None)
    if start is None or any(map(_is_own_work, found[: start + 1])):
        return set()
    places = set()
    for place, sentence in enumerate(found[start + 1 :], start + 1):
        if news_of(sentence.text, sentence) == "change" and sentence.role != "heading":
            if is_first_person(sentence):
                break
            places.add(place)
        elif _TURNS_TO_OWN_WORK.search(sentence.text):
            break
    return places


def _names_other_work(sentence: Sentence) -> bool:
    return bool(_OF_OTHERS.search(sentence.text) or _BY_SOMEONE.search(sentence.text))


def _is_own_work(sentence: Sentence) -> bool:
    is_change = news_of(sentence.text, sentence) in ("change", "commit")
    return is_change or bool(_MENDS.search(sentence.text))
