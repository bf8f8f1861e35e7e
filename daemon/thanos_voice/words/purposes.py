"""What a tool call is for, from its description. A listener may grant it on these words."""

import re

from thanos_voice.words.clauses import CUT_MARK
from thanos_voice.words.length import MAX_WORDS, count_words
from thanos_voice.words.letter_case import in_lower_case
from thanos_voice.words.patterns import deferred
from thanos_voice.words.prose import blocks
from thanos_voice.words.redact import REDACTED, redact
from thanos_voice.words.sentences import BLUNT_COST, abridge, sentences, with_and_more
from thanos_voice.words.speakable import with_gaps

MAX_DESCRIPTION_CHARACTERS = 300
MAX_PURPOSE_WORDS = MAX_WORDS - count_words("About to")

_VERBS = frozenset(
    """activate add amend analyse analyze append apply archive audit back benchmark build bump
    capture change check cherry-pick clean clear clone close comment commit compare compile compute
    configure confirm connect continue convert copy count create debug delete deploy disable discard
    display download drop dump edit enable ensure execute explore export extract fast-forward fetch
    finalise finalize find fix force format generate get identify import initialise initialize
    inspect install kill launch lint list load locate look make mark measure merge migrate modify
    monitor move open overwrite parse pop post preview print probe prune publish pull push query
    read rebase rebuild recheck recreate refactor refresh regenerate reinstall release reload remove
    rename render reopen replace reply rerun reset resolve restart restore retest retry revert
    review roll rotate run save scan search see seed send set show spawn squash squash-merge stage
    start stash stop summarise summarize switch sync tag test trace try type-check typecheck undo
    uninstall unstage update upgrade upload use validate verify view wait watch wipe
    write""".split()
)
_SHELL = deferred(
    r"[|;$<>{}=\\*]|&&|(?:\A|[\s`])--?[A-Za-z]|\b(?:sudo|rm|curl|wget|chmod|chown|ssh) \S*[/.@\d]"
    r"|\A(?:make|find|kill|test|open|install|export|set|read|watch) (?:\S+\Z|[./~])"
)
# Speech drops such a place, and keeps only the end of such a path.
_PLACE_IN_SIGNS = deferred(
    r"(?:\A\S+|\b(?:in|into|to|from|of|on|at|under|inside)) [`'\"]?(?:~/?|/|\.\.?/?)[`'\",.]?(?!\S)"
)
_DELETES_BY_PATH = deferred(
    r"(?i)(?:\A|\b(?:and|then) |[.;,] )(?:force-)?(?:delete|remove|wipe|purge|clear) "
    r".*(?<![\w./)])(?:~|\.\.)?/[\w.]\S*+(?! (?:endpoint|route|page)\b)"
)
_PREFIX = deferred(r"(?:auto|force|re)-(?=[a-z]+\Z)")
_BRACKETS = deferred(r" \(([^()]*)\)")


def request_detail(description: str) -> str:
    """Turn "Run the migration" into "to run the migration". Anything else gives ""."""
    if len(description) > MAX_DESCRIPTION_CHARACTERS:
        return ""
    text = " ".join(redact(description).split())
    if REDACTED in text or _SHELL.search(text) or _PLACE_IN_SIGNS.search(text):
        return ""
    first, _, rest = text.removeprefix("To ").removeprefix("to ").partition(" ")
    verb = _plain_verb(first.lower())
    if _DELETES_BY_PATH.search(f"{verb} {rest}"):
        return ""
    prose = [with_gaps(block.text) for block in blocks(f"{verb} {rest}")]
    if not verb or len(prose) != 1:
        return ""
    line = _whole_or_marked(_as_one_sentence(prose[0]))
    return f"to {line}" if line.startswith(f"{verb} ") else ""


def _as_one_sentence(prose: str) -> str:
    """An aside or a later sentence may be the part that does harm, so none is dropped unmarked."""
    text = "; ".join(in_lower_case(sentence).rstrip(".!?") for sentence in sentences(prose))
    return re.sub(r" ?— ?", ", ", _BRACKETS.sub(r", \1,", text)).rstrip(",")


def _whole_or_marked(sentence: str) -> str:
    line, cost = abridge(sentence, MAX_PURPOSE_WORDS)
    if not cost:
        return line.rstrip(".!?")
    line, cost = abridge(sentence, MAX_PURPOSE_WORDS - count_words(CUT_MARK))
    return with_and_more(line) if line and cost < BLUNT_COST else ""


def _plain_verb(word: str) -> str:
    if prefix := _PREFIX.match(word):
        verb = _plain_verb(word[prefix.end() :])
        return verb and prefix[0] + verb
    stem = word.removesuffix("ing")
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), stem, f"{stem}e", stem[:-1])
    return next((form for form in forms[: 6 if stem != word else 3] if form in _VERBS), "")
