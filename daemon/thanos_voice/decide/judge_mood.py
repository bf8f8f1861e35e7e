"""Plain words for bad and good news, which decide where no firmer cue does.

Failures are told in too many ways to list, but with few words. These are also the words of any
explanation, so they count only in a reply's verdict, and only if no good news comes after them.
judge_text has the notation.
"""

from thanos_voice.decide.judge_text import Phrases

_WENT_WRONG = (
    "failed|crashed|died|aborted|errored|stalled|hung|froze|broke|segfaulted|panicked|choked|"
    "bailed|backfired|regressed|diverged|deadlocked|bounced|blew|expired|vanished|defeated|"
    "rejected|declined|refused|denied|blocked|revoked|throttled|abandoned"
)
_GOES_WRONG = (
    "fails|fail|crashes|crash|dies|aborts|hangs|freezes|breaks|segfaults|panics|chokes|stalls|"
    "deadlocks|leaks|rejects|refuses|denies|blocks|forbids|prevents|disagree|disagrees|eludes|"
    "escapes|persists|persist|lacks|flakes"
)
_IS_WRONG = (
    "broken|red|failing|crashing|stuck|wrong|incorrect|corrupt|corrupted|garbage|garbled|blank|"
    "unusable|unreadable|unreachable|unavailable|offline|down|missing|lost|dead|killed|locked|nan|"
    "incompatible|unsupported|impossible|unknown|unclear|inconclusive|worse|slower|exhausted"
)
_UNDONE = (
    "unresolved|unsolved|unfixed|unfinished|incomplete|unsuccessful|unexplained|unrecoverable|"
    "fruitless|futile|stumped|mystery|defeat|partway|halfway|midway|half-done|half-finished"
)
_AFTER_A_VERB = (
    "a|an|the|my|our|it|me|every|all|with|on|at|in|by|to|out|up|after|before|during|because|when|"
    "for|as|again|and|halfway|immediately|#"
)
_AIM = (
    "work|worked|working|works|help|helped|fix|fixed|solve|solved|pass|passed|green|succeed|"
    "finish|finished|finishes|complete|completed|completes|done|get|got|make|made|go|went|"
    "reach|reached|find|found|know|understand|reproduce|start|started|starts|boot|load|build|"
    "compile|link|install|connect|respond|come|came|comes|arrive|arrived|arrives|hold|converge|"
    "published|deployed|merged|migrated|uploaded|delivered|sent|saved|met|enough|"
    "support|supported|allow|available|installed|there|trick|answer|move|moved|budge|"
    "improve|improved|fit|accept|happen|happened|manage|survive|pan"
)
_BE = "is|are|was|were|remains|remain|stays|stay|looks|seems|got|gets|went|comes|came"
_TROUBLE = (
    "error|errors|failure|failures|crash|exception|conflict|conflicts|panic|timeout|regression"
)

BAD_NEWS = Phrases(f"""
    {_WENT_WRONG} $|,|{_AFTER_A_VERB}; {_GOES_WRONG}; {_UNDONE}
    {_BE} now|still|also|all|out|back|just? {_IS_WRONG}
    times|timed|timing|ran|runs|maxed out; out of ideas|options|memory|disk|space|time|reach|luck
    did|does|do|will|would|has|have|is|are|was|were not .. {_AIM}; not yet; i|we do not have $
    it|this|that|so .. cannot be; cannot be done; ^|,|and|but|so nothing|none .. {_AIM}; ^ nothing i
    got|gets|made|makes .. worse|slower; never .. {_AIM}
    no fix $|,|to|for|yet; no way|solution|effect|difference|improvement|trace|leads|idea|clue
    no closer|better|further|luck|joy|dice|good|backup|workaround
    still .. {_IS_WRONG}|no|not
    keeps|keep|kept .. forever|again|dropping|dying|returning|throwing|coming|getting
    still happens|occurs|appears|shows|gives|takes|drops|gets|sees|there|here|open; despite
    same .. {_TROUBLE}|result|problem; as .. as before|ever
    ^ sorry|apologies|sadly|regrettably|alas; i am sorry|afraid; i was wrong; bad news
    i accidentally; by mistake|accident; my mistake|fault
    dead end; a loss; square one; empty-handed
    only # of|out; only half|part|partly|partially; fall|falls|fell|stopped short
    as far as i can|could|got; beyond what|my|me; have|has to wait; on hold
    i|we have? undid|undone|gave|stashed|discarded; put|rolled|backed .. back|out
    hit|hits|exceeded|exceeds .. limit|quota|cap|wall|budget; introduced|caused .. {_TROUBLE}
    end|ends|ended|exited|stopped in|with|at; exits .. with code|status #
    throws|gives|produces|produced|threw|gave|got .. {_TROUBLE}|wrong
    {_TROUBLE}|bug|leak {_BE} back; gone for good; ^ ❌; kept|stopped|prevented me
""")

GOOD_NEWS = Phrases("""
    pass|passes|passed|passing|green|succeeds|succeeded|successful|successfully|cleanly
    works|worked|working|fixed|resolved|solved|done|complete|ready|live|gone $|,|now|and|again|on
    is|are|looks|look|was|were .. fine|safe|harmless|correct|solid|good|expected|normal|clean|valid
    no longer; any more $; ^ now; ^ yes|no ,|$; ^ clean
    still works|work|passes|pass|running|applies
    now uses|returns|shows|has|handles|runs|exits|rejects|refuses|blocks|prevents|retries
    is|are now rejected|refused|blocked|denied
    now fails .. with|when|if; nothing|none .. broke|breaks|wrong|blocks|failed|fails|needed|else
    nothing .. to do|fix|change|worry; do|does|did not need|matter|affect|touch|change|break
    not a|an problem|bug|issue|concern; no|not need|needed|necessary; by design
""")

# These lead from what was tried to how it came out.
OUTCOME = Phrases(f"""
    but|however|although|though|unfortunately|sadly; ^ result|status|outcome ,; ^ same; ^ ❌
    ^ it|that|this {_WENT_WRONG}; ^ it|that|this still; {_WENT_WRONG}|{_GOES_WRONG} again|anyway
    ^ the .. build|deploy|suite|tests|pipeline is|are broken|red|failing
    ^ .. .. {_WENT_WRONG}|{_GOES_WRONG} .. .. and i have|do|did not
""")
# In the same sentence, these make bad news an account of how things work or how they came about.
EXPLANATION = Phrases("""
    is why; as soon as; issue|problem|cause|bug|reason was
    found|identified the root? cause; as you? requested|asked
    in case; e.g; for example; so that; instead
    i have|did not .. committed|commit|pushed|touched|touch|changed|run|tested
""")
