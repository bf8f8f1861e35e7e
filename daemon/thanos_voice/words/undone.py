"""The deeds that a reply goes on to undo."""

from collections.abc import Iterator

from thanos_voice.words.outline import Sentence
from thanos_voice.words.patterns import cue
from thanos_voice.words.statements import is_deed

_ALL = r"(?:everything|all of (?:it|them|that|this)|(?:it|them) all|all (?:the |my )?changes|each)"
_IT = (
    rf"(?:{_ALL}|it|that|this|them|both|those|(?:th(?:e|at|is|ose|ese)|my) (?:whole |entire )?"
    r"(?:change|edit|experiment|approach|attempt|work|upgrade|prototype|spike|refactor|patch)s?)"
)
_ENDS = r"(?=[.,;:]|\Z| (?:afterwards?|after|again|and|because|since|rather|for now|at your)\b)"
_UNDID = r"(?:reverted|undid|undone|discarded|abandoned|scrapped|rolled back|backed out)"
_UNDOES = cue(
    rf"\b{_UNDID} {_IT}{_ENDS}"
    r"|(?<!'ll )(?<!will )(?<!can )(?<!can I )(?<!me to )(?<!all I )(?<!ould I )(?<!ould )"
    rf"\b(?:took|rolled|changed|put|switched|set|moved) (?:{_IT}|every \w+) back\b"
    rf"|\b(?:took|backed) {_IT} out\b(?! of)|\bthrew (?:{_IT}|the branch) away\b"
    r"|\b(?:dropped|removed|disabled|uninstalled|took|turned|switched) (?:\w+ ){1,3}again[.,;]"
    r"|\b(?:so|then|afterwards?,?) (?:I(?:'ve| have)? )?"
    rf"(?:{_UNDID}|reset (?:the branch|to))\b|\bso I went back to\b"
    r"|\bI(?:'ve| have) since (?:removed|reverted)\b|\b(?:change|it) is (?:stashed|gone again)\b"
    r"|\b(?:ran|issued) (?:git (?:restore|reset --hard|\w+ --abort)|rollback)\b"
    r"|\A(?:reverted|discarded)\.|\A(?:the \w+|it|all|both) (?:is|are|was|were) (?:now )?reverted"
)
# From another paragraph, these are as likely to tell of a repair.
_UNDOES_NEARBY = cue(
    r"\A(?:it's|it is) back on\b|\A(?:the \w+|it|all|both) (?:is|are|was|were) (?:now )?restored\."
)
_UNDOES_ALL = cue(
    rf"\b{_UNDID} {_ALL}{_ENDS}|\bback where (?:we|I|you) started\b"
    r"|\b(?:tree|repo|branch|code|everything) is (?:as you left it|back (?:to how|as it was))"
    rf"|\bnone of (?:it|this|that) (?:was|is) kept{_ENDS}"
)
_TRIES = cue(r"\b(?:tried|attempted|experimented|briefly|temporarily)\b")
_OWN_ACT = cue(
    r"\bI (?:also )?(?!noticed|reali[sz]ed)\w+ed \w+ \w"
    r"|\balso (?:changed|touched|modified|added|updated) |\bby (?:mistake|accident)\b"
    r"|(?<!\bit )(?<!that )(?<!this )\b(?:changed|touched|modified|reordered|reformatted|rewrote"
    r"|regenerated) (?!nothing|little)|\b(?:first|earlier|initial) (?:attempt|approach|try)\b"
)
# A check that ends as it began, a new behaviour, tidying up, or what was not touched.
_KEEPS_THE_WORK = cue(
    r"\b(?:re-?applied|applied it again|then (?:I )?restored it|(?:is|are) \w+ed,? (?:and )?then"
    r"|(?:debug\w*|temporary) \w+ again|\A(?:the rest of|your uncommitted))\b"
)


def undoes(sentence: Sentence) -> bool:
    is_named = any(each.search(sentence.text) for each in (_UNDOES, _UNDOES_NEARBY, _UNDOES_ALL))
    return is_named and not _KEEPS_THE_WORK.search(sentence.text)


def undone(found: list[Sentence]) -> set[int]:
    """Their places. The sentence just before an undoing is kept, to be said together with it."""
    places: set[int] = set()
    for at, sentence in enumerate(found):
        if undoes(sentence) and not sentence.is_part and sentence.setting != "plan":
            last = max((p for p in range(at) if not found[p].is_part), default=0)
            end = last if found[last].block == sentence.block else at
            places.update(p for p in _referred_to(found, at) if p < end and is_deed(found[p]))
    return places


def _referred_to(found: list[Sentence], at: int) -> Iterator[int]:
    """An "it" reaches back as far as the nearest paragraph, or list, that has a deed."""
    text = found[at].text
    is_of_all, is_found = _UNDOES_ALL.search(text), bool(_UNDOES_NEARBY.search(text))
    start = _UNDOES.split(text)[0]
    if not is_of_all and (_TRIES.search(start) or _OWN_ACT.search(start)):
        return  # As in "I added some logging and removed it again".
    for place in reversed(range(at)):
        sentence, following = found[place], found[place + 1]
        is_list = following.depth and not found[at].depth
        if is_found and not is_of_all and sentence.block != following.block and not is_list:
            return
        is_found = is_found or is_deed(sentence) or bool(_TRIES.search(sentence.text))
        yield place
