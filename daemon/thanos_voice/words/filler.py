"""The words that open a sentence and add nothing to it."""

from thanos_voice.words.patterns import cue
from thanos_voice.words.stand_ins import GAP

_PLEASANTRY = (
    r"(?:perfect|great|excellent|good|awesome|nice|sure|ok(?:ay)?|alright|(?:all )?done|all set"
    r"|got it|found it|exactly(?: right)?|absolutely|of course|thanks|thank you|(?:I'm )?sorry"
    r"|(?:sorry|apologies) (?:about|for) (?:that|the (?:delay|wait|confusion))"
    r"|I apologi[sz]e|(?:that )?makes sense|I see(?: the \w+)?|you're (?:\w+ )?right"
    r"|(?:ah+a?|oh)(?:,? yes| right)?|hmm+|love it|confirmed(?=\W+\w)|what happened"
    r"|right|yep|yeah|agreed|understood|noted|certainly|indeed|honestly|actually|well|also|so"
    r"|good progress|much (?:cleaner|better|simpler)|found the smoking gun|correct"
    r"|additionally|finally|my (?:mistake|bad)|there it is|fair(?: enough)?|interesting"
    r"|(?:you raise a |you're asking a |that's an? )?(?:good|great|fair|excellent|interesting) "
    r"(?:point|question|catch|news|idea|call|observation|thinking|instinct|find)s?)"
)
_FILLER = cue(
    rf"\A[^\w{GAP}$€£₹.<>≥≤~−+-]*(?:{_PLEASANTRY}(?:[^\w?]*\Z|[,:!] (?:but |and )?| ?[—–] ?| - )"
    r"|(?:summary|result|status|(?!your)(?:\w+ ){0,2}question(?: \d[^:]{0,12})?|tl;dr|note"
    r"|verification|bottom line|(?:short )?answer(?: to your question)?|changes?(?: made)?"
    r"|what (?:I )?(?:changed|did|fixed)):(?: |\Z)"
    r"|(?:based on|looking at) [^,]{1,60}, |to answer your [^,:—]{1,30}(?:[,:]| —) )"
)


def without_filler(sentence: str) -> str:
    """There may be two, as in "Ah, good point: the cache is stale"."""
    text, count = _FILLER.subn("", sentence)
    return _FILLER.sub("", text) if count else text
