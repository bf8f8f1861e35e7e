"""Just enough English to tell a whole thought from a fragment."""

import functools
import re

from thanos_voice.words.patterns import deferred

# What an agent does to a project.
_CHANGES = """adapt add address adjust adopt align amend animate append apply archive audit backfill
    backport build bump cap center centralize change cherry-pick clarify clean clear close collapse
    combine commit complete configure connect consolidate convert copy correct create cut decouple
    deduplicate defer delete demote deploy detach disable dispatch document downgrade draft drop
    edit eliminate embed enable enhance establish expand expose extend extract file finalize finish
    fix flatten flip fold format gate generate guard handle hardcode harden hide hoist implement
    improve increase inline insert install integrate introduce kill launch log lower make merge
    migrate modify move narrow normalize open optimize patch pin port post promote prune publish
    pull push put raise reapply rearrange rebase rebuild record recreate redesign reduce refactor
    refill refine reformat reframe regenerate register reinstall relax release remove rename reopen
    reorder reorganize repair rephrase replace reply reposition reprioritize reset resize resolve
    restart restore restructure restyle retire reuse revert revise rewire reword rework rewrite roll
    rotate sanitize save scaffold schedule scope scrap seed send set ship shorten shrink simplify
    soften speed split squash stage standardize start stop strengthen strip submit suppress swap
    switch sync tag tidy tighten trigger trim tune turn tweak unblock undo unify uninstall unpin
    update upgrade upload widen wire wrap write"""
_OTHERS = """abort accept activate affect aggregate agree allow analyze appear ask assert assess
    assume attach authenticate avoid become begin behave belong benefit bind block break bring
    bypass call capture carry catch categorize cause check choose click clobber collide come compare
    compile compose compute confirm confuse consider construct consume contain continue control
    corrupt count cover crash decide default define delegate depend derive describe detect determine
    diagnose differ disappear discover display distinguish diverge download emit encode
    end enforce ensure enter enumerate evaluate examine exceed exclude execute exercise exist exit
    expect expire explain explore export fail fall feel fetch fill filter find finish fire fit flag
    flow focus follow force gather get give go grab guarantee hang happen help hit hold identify
    ignore imply import include indicate inherit initialize inject inspect interact interfere
    investigate invoke involve isolate iterate keep know lack land lead leak leave let like limit
    list live load locate look loop lose maintain map mark match matter mean mention mirror miss
    navigate need notice notify observe occur offer omit overlap override overwrite parse pass paste
    pause perform persist pick point pollute populate prefer prepare preserve prevent print
    prioritize proceed process produce propagate propose prove provide reach read receive recognize
    recommend recover redirect reference reflect refresh refuse regress reject reload rely remain
    remember render report reproduce require rerun respect respond resume retain retry return reveal
    review run satisfy say scan scroll search see seem select serve settle share shift show simulate
    sit skip solve sort sound spawn specify stand stay stick store succeed suggest summarize support
    survive synthesize take tell test think throw tolerate touch trace track treat trust try
    understand use validate vary verify wait walk want warn watch win work"""
_IRREGULAR = dict(
    pair.split(":")
    for pair in """built:build rebuilt:rebuild wrote:write written:write rewrote:rewrite
    rewritten:rewrite made:make ran:run reran:run found:find sent:send kept:keep took:take
    went:go got:get gave:give hid:hide left:leave lost:lose broke:break caught:catch said:say
    saw:see came:come became:become chose:choose threw:throw fell:fall held:hold brought:bring
    sped:speed hung:hang set:set reset:reset split:split put:put cut:cut hit:hit done:finish
    stood:stand meant:mean told:tell knew:know began:begin stuck:stick sat:sit
    """.split()
)
CHANGES = frozenset(_CHANGES.split())
VERBS = CHANGES | frozenset(_OTHERS.split())
DEEDS = CHANGES | frozenset(
    """check confirm find identify investigate mark reproduce review run test trace validate
    verify""".split()
)
AUXILIARIES = frozenset(
    """am is are was were has have had do does did will would can cannot could should shall may
    might must let's it's that's there's here's what's he's she's everything's nothing's""".split()
)
DETERMINERS = frozenset(
    "a an the this that these those my your our its their each every all any some no both".split()
)
PREPOSITIONS = frozenset(
    """of to in on at by for from with as into onto than via about across after before between
    during over under through within without per against like""".split()
)
_FUNCTION_WORDS = (
    AUXILIARIES
    | DETERMINERS
    | PREPOSITIONS
    | frozenset(
        """i we you it they me us them and or but so if when while because since then now also just
        not be been being there here which what how why where who whether up out off too very yes
        only still already again more most other same such one ones two three four five six several
        few many everything something anything nothing else well first""".split()
    )
)
# Words that fit any turn, and so tell nothing of this one.
_GENERAL = frozenset(
    """actual actually address all apply approach back better big branch build change check ci clean
    cleanly clear commit complete completely confirm correct correctly current currently do done
    error exact exactly expect fail failure file find fine finish fix full fully get go good great
    green happen hook idea implement implementation improve improvement issue item key know let like
    lint linting look main major make need new next ok okay option origin pass place please point
    pre-commit prefer problem proceed properly requested necessary comprehensive feedback push
    question ready real really resolve result right run see set simple solution start step succeed
    success successful successfully suite summary sure task test thing think try typecheck update
    use verification verify want warning way work working zero simpler important
    critical code method valid appropriate remaining final entire whole different""".split()
)
_PRONOUNS = frozenset("this that these those all both".split())
_SUBJECTS = _PRONOUNS | {"i", "we", "you", "they", "now", "please"}
_ARTICLES = frozenset("a an the all its their your".split())
_OBJECTS = DETERMINERS | {"it", "me", "them", "in", "up"}
_COMPLETE = frozenset("pass work fail succeed exist remain compile load crash hang match".split())
_NEEDS_MORE = frozenset(
    """now not this all still you able based going coming instead rather more first longer likely
    probably basically roughly essentially minimum consistent caused those""".split()
)
QUESTION_WORD = r"(?:wh(?:at|ich|ere|o|y)|how|do|does|did|is|are|can|could|should|shall|would|want)"
_WORD = deferred(r"[\w']+(?:[-./][\w']+)*")
DANGLING = deferred(
    r"(?:^| )(?:a|an|the|and|or|but|of|at|by|for|from|with|as|is|are|was|were|be|been|has|have"
    r"|(?<!ed and replied )to"
    r"|(?<!signed )(?<!logged )(?<!is )(?<!are )(?:in|on)|had|which|so|it's|its|their|your|my|both"
    r"|that|also|will|would|can|could|should|into|than|when|because|I|we|me|want|needs?|how|due"
    r"|each|every|either|if|includes?|via|whether|where|what|while|between|like|such|then|just"
    r"|under|across|along|featuring|particularly|AND|OR"
    r"|about|using|including|especially|specifically|namely|\w+'(?:ve|ll|re))\Z"
)
# A verb that is nothing without its object.
_TRANSITIVE = frozenset(
    """accept add allow become bring cause contain create define depend ensure expect give include
    indicate keep let make mean need produce provide put rely require say seem suggest take tell use
    want try get go see show benefit display cover clarify mention""".split()
)
_SUBORDINATE = deferred(
    r"\b(?:when|whenever|if|because|that|which|where|while|whether|so|until|unless|once|and how)\b",
    re.IGNORECASE,
)
_THAT_THING = deferred(r" (?:to \w+|in|of|on|for|with|from) that ")
OPENS_DEPENDENT = deferred(
    r"(?:(?:now|so|and|but),? )?(?:if|when|whenever|once|after|before|although|while|since|because"
    r"|even though|with|without|despite|given|based|according|as|to|for|in|on|from|unless|by"
    r"|instead of|combined with|depending)\b(?!-)",
    re.IGNORECASE,
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@functools.lru_cache(maxsize=512)
def verb_of(word: str) -> str:
    """The plain form of a known verb, or ""."""
    word = word.removeprefix("re-").removeprefix("force-").removeprefix("auto-")
    forms = [_IRREGULAR.get(word, word)]
    for ending in ("s", "es", "ed", "ing", "ies", "ied"):
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            forms += [f"{stem}y"] if ending[:2] == "ie" else [stem, f"{stem}e"]
            forms += [stem[:-1]] if stem[-2:] == stem[-1:] * 2 else []
    return next((form for form in forms if form in VERBS), "")


def is_past(word: str) -> bool:
    return word in _IRREGULAR or (len(word) > 4 and word.endswith("ed") and word[-3] != "e")


@functools.lru_cache(maxsize=64)  # Many rules ask it of one sentence.
def has_verb(text: str) -> bool:
    """Whether it states something, and does not only name it."""
    words = [word for word in words_of(text) if verb_of(word) or not word.endswith("ly")]
    for index, word in enumerate(words):
        if (
            word in AUXILIARIES
            or (index and word == "successful")
            or word.endswith(("n't", "'ve", "'re", "'ll", "'m", "'d"))
        ):
            return True
        before, after = words[index - 1] if index else "", "".join(words[index + 1 : index + 2])
        if before in PREPOSITIONS or (before in DETERMINERS and before not in _PRONOUNS):
            continue
        if is_past(word) and (index or verb_of(word) in DEEDS or after in DETERMINERS):
            return True
        is_placed = after in _ARTICLES or before == "now"
        if index and is_placed and re.fullmatch(r"[a-z]{2,}[^su']s", word):
            return True  # A verb that is in no list, as in "The page outlines the steps".
        follows_subject = before == "now" or (
            before.endswith("s") and before not in _FUNCTION_WORDS
        )
        if index > 1 and follows_subject and after in _ARTICLES and word not in _FUNCTION_WORDS:
            return True
        if not verb_of(word) or word.endswith("ing"):
            continue
        is_plural = before.endswith("s") or before in _SUBJECTS
        if (
            (word.endswith("s") and index and (after or verb_of(word) in _COMPLETE))
            or (not word.endswith("s") and is_plural)
            or (not index and (after in _OBJECTS or (word in VERBS and text[0].islower())))
            or word == "complete"
        ):
            return True
    return False


def lacks_main_clause(text: str) -> bool:
    """As in "Now, if you run it" or "On any page load"."""
    if not (opening := OPENS_DEPENDENT.match(text)):
        return False
    rest = text[opening.end() :]
    if opening[0].lower() in ("on", "in", "for") and re.search(r" (?:now|is|are) \w", rest):
        return bool(_SUBORDINATE.search(rest.partition(" now ")[0]))  # "On a phone it is hidden."
    main = re.search(r"[,:;] |(?<! and)(?<! or) (?=(?:I|we|you|it|they)\b)", rest[2:])
    return not (main and has_verb(rest[main.end() + 2 :]))


def ends_well(text: str) -> bool:
    """Whether a sentence can stop here, although it was written to go on."""
    words = words_of(text)
    if words[-2:] == ["at", "all"]:
        return True
    if words[-2:] in (["tell", "us"], ["tell", "me"], ["show", "us"], ["show", "me"]):
        return False
    if len(words) < 2 or DANGLING.search(text[-30:]) or words[-1] in _NEEDS_MORE:
        return False
    before, last = words[-2:]
    is_noun = before in DETERMINERS - _PRONOUNS or before in PREPOSITIONS - {"to"}
    if before == "and" and "".join(words[-4:-3]) in _ARTICLES:
        return True  # "For your review and merge".
    if not is_noun and verb_of(last) in _TRANSITIVE and not is_past(last):
        return False
    is_passive = is_past(last) and (
        before in ("and", "all", "both") or not AUXILIARIES.isdisjoint(words[-4:])
    )
    is_passive = is_passive or words[-3:-1] in (["is", "now"], ["are", "now"])
    if (
        before in _SUBJECTS | {"to", "that", "which", "it", "and"}
        and verb_of(last)
        and not is_passive
    ):
        return verb_of(last) in _COMPLETE  # "The message now reads".
    if last.endswith(("ing", "ly")) and (before in PREPOSITIONS or before in ("and", "now")):
        return False
    if "between" in words and "and" not in words[words.index("between") :]:
        return False
    is_pair = {"either", "both"} & set(words[1:][-4:]) and not (is_past(last) or last[-1] == "s")
    if is_pair and not {"or", "and"} & set(words[-3:]):
        return False
    is_halfway = "from" in words[-4:] and "to" not in words[-3:]
    if is_halfway and verb_of(words[words.index("from") - 1]) in ("go", "change"):
        return False
    if lacks_main_clause(text):
        return False
    *others, clause = _SUBORDINATE.split(_THAT_THING.sub(" the ", text))
    if len(others) > 1 and not others[-1].strip() and not has_verb(clause.partition(", ")[2]):
        return False  # "Because when it runs" still owes what happens then.
    return not others or has_verb(f"it {clause}") or bool(re.match(r" \w+ing \w", clause))


def subjects(text: str) -> list[str]:
    """The words that tell what the text is about."""
    return [
        word
        for word in dict.fromkeys(words_of(text))
        if word not in _FUNCTION_WORDS
        and "'" not in word[-3:]
        and not word[0].isdigit()
        and _GENERAL.isdisjoint((word, word.removesuffix("s"), verb_of(word)))
    ]
