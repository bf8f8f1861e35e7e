"""How agents say that the work was achieved, and that it was not. judge_text has the notation."""

from thanos_voice.decide.judge_text import Phrases

_BE = "is|are|am"
_JUST = "still|also|just|now|currently|really|actually|simply|unfortunately|therefore|again"
_CHECKS = (
    "test|tests|suite|spec|specs|build|builds|ci|check|checks|pipeline|job|jobs|lint|linter|"
    "typecheck|compilation|deploy|deployment|migration|install|installation|push|merge|rebase|"
    "release|publish|workflow|upload|verification|validation"
)
_TROUBLE = (
    "error|errors|failure|failures|issue|issues|problem|problems|bug|bugs|crash|leak|conflicts|"
    "regression|exception|timeout|timeouts"
)
_FAILS = (
    "fail|fails|failing|failed|broken|crash|crashes|crashing|hang|hangs|hanging|red|erroring|"
    "segfaults|panics|deadlocks|leaks|leaking|stuck|blocked|unresolved|flaky|wrong|incorrect"
)
_WORK = (
    "work|works|working|worked|pass|passes|passing|compile|compiles|compiling|build|building|"
    "start|starting|load|loading|fixed|resolved|solved|succeed|connect|connecting|render|"
    "rendering|match|matching|responding|green"
)
_ACHIEVE = (
    "fix|resolve|solve|complete|finish|get|make|proceed|continue|reproduce|achieve|implement|"
    "figure|determine|identify|isolate|pin|track|recover|restore|deliver|fulfill|fulfil|help|"
    "assist|comply|meet|go|eliminate"
)
_KIND = "test|type|typescript|lint|linter|linting|build|compile|compilation|failing"
_MEANS = "access|permission|permissions|ability|capability|credentials|tool|tools|way|rights"
_DID = (
    "added|addressed|adjusted|applied|built|bumped|changed|cleaned|closed|committed|completed|"
    "configured|converted|corrected|created|deleted|deployed|disabled|documented|dropped|enabled|"
    "enhanced|extracted|filed|finished|fixed|generated|implemented|improved|installed|landed|made|"
    "merged|migrated|modified|moved|opened|patched|posted|published|pushed|rebased|refactored|"
    "released|removed|renamed|replaced|resolved|restored|restarted|reverted|reworked|rewrote|"
    "rewritten|saved|shipped|simplified|split|swapped|switched|updated|upgraded|wired|written|wrote"
)

# What a host prints in place of a reply.
HOST_ERROR = Phrases(f"""
    ^ api|connection|network|stream|server|execution|authentication|provider error
    ^ error|fatal|failed|failure|aborted|blocked ,|$; ^ error during|code|#; ^ ❌
    ^ you have hit|reached|exceeded|exhausted|used .. limit|limits|quota|capacity|credits
    ^ you exceeded .. quota; ^ you are out of .. usage|credits|tokens
    ^ .. limit|quota|cap|budget reached|exceeded|exhausted|hit; ^ rate limited
    ^ prompt|input|request|conversation|context is? too long|large; ^ too many requests
    ^ your? credit balance is too low; ^ insufficient credits|quota|balance|funds
    ^ invalid|missing|incorrect api key; ^ not logged in; please run login
    ^ login expired
    ^ oauth|session|your token? has? expired|revoked; ^ request timed|failed|aborted|cancelled
    ^ request was aborted|cancelled; ^ stream disconnected; ^ unexpected status #
    ^ overloaded|unauthorized|forbidden ,|$; ^ # overloaded|unauthorized|forbidden
    ^ #? internal server error; ^ #? service unavailable; ^ #? bad gateway
    ^ the? model is .. overloaded|unavailable; ^ there is an issue with the selected model
    ^ an? unexpected|unknown? error occurred; ^ something went wrong; ^ exceeded retry limit
    ^ .. ran out of room|context|tokens|credits; ^ claude .. cannot respond
    ^ claude is response exceeded; ^ we are .. experiencing high demand|load
""")

# These stand even beside a list of what was changed.
NOT_ACHIEVED = Phrases(f"""
    i|we|^ am|are|was|were|have|did? {_JUST}? been? cannot fully|reliably|safely? {_ACHIEVE}
    i cannot do that|this|it; i|we still .. cannot; i|we failed to; i have failed; i must|will|have to? decline|refuse
    i will|am not going? to? help|assist|do|write|create|build|provide|bypass
    i|we have|did|am still? not yet? fully? fix|fixed|solve|solved|resolve|resolved|succeed|succeeded
    i|we have|did not yet? finish|finished|complete|completed; i did|have not get|got|gotten .. {_WORK}
    i|we am|are {_JUST}? stuck|blocked|stumped; giving|gave up $|,|on|after|here
    i|we ran|am|are|have run? out of ideas|options|time|context|attempts; i have exhausted
    i|we have? hit|reached a|an|the wall|dead|blocker|roadblock|impasse; no luck; without success
    i|we had|have to stop|abandon|abort; i am stopping|abandoning; to no avail
    still {_BE}? {_FAILS}; still times|timing out; still do|does|is|are|will? not {_WORK}
    still .. tests|checks|specs failing|fail
    still getting|seeing|get|see|hitting|hits|throws|throwing|have|has|reports|shows .. {_TROUBLE}|failing
    still {_BE}? #|some|a|several|many|one .. {_TROUBLE}|failing; still returns|returning|gets a? #
    {_TROUBLE} {_BE}? still there|present|occurs|occurring|happens|happening|exists|exist|appears|reproduces
    {_TROUBLE} still? persist|persists; continue|continues to fail|crash|hang|time
    keep|keeps|kept failing|crashing|hanging|timing; remain|remains failing|broken|red|unresolved|unfixed|incomplete
    errors|failures|failure|error|conflicts|bug still? remain|remains $|,|in|and|that|because
    # {_KIND}? errors|failures|tests are? left|remaining|remain; # remaining {_KIND}? errors|failures|failing
    remaining # {_KIND}? errors|failures
    despite these|the|some remaining; ^ the? main? remaining {_KIND}? errors|failures|failing ,|$|are|include
    there is|are still .. {_TROUBLE}|failing; {_TROUBLE} that? still need|needs to be fixed|resolved|addressed
    fix|fixes|change|changes|attempt|attempts|approach|workaround|patch|that|this did not work|help|fix|solve|resolve
    none|neither of? .. worked|helped|fixed|succeeded; nothing .. worked|helped
    attempt|attempts .. failed|unsuccessful; was|were unsuccessful; made it|things worse
    {_TROUBLE}|it|this {_BE} not yet|fully|actually? fixed|resolved|solved
    task|work|implementation|migration|feature|fix {_BE} still? incomplete|unfinished|blocked
    task|work|implementation|migration|feature|fix {_BE} not yet|fully? complete|finished|done|working
    only partially|partly {_DID}|done|works|working|complete; ^ partial|partially|partly success|fix|done|fixed|complete
    but|however ,? .. {_CHECKS} {_BE}? {_JUST}? fail|fails|failing|broken|red
    but|however ,? .. {_CHECKS} failed; {_CHECKS} {_BE}? now fail|fails|failing|broken
    passed|pass|passing ,|and|but # tests? failed|failing|fail|failures; # failed|failing , # passed|passing
""")

# These count only where nothing was finished: beside finished work they are its history or a caveat.
SETBACK = Phrases(f"""
    i|we|^ am|are|was|were|have|did? {_JUST}? been? cannot; i|we do not have .. {_MEANS}
    i have no way|access|permission; i lack; i am not allowed|permitted|authorized; ^ failed to
    ^ the .. failed because|with|due|again; i|we have? made .. progress; ^ .. remaining issues|problems ,|$
    ^ unfortunately; {_CHECKS}|command|run|request|script|commit has|have|{_BE}? {_JUST}? failed|failing|fails|broken|red
    {_CHECKS} fail; # tests? failed|failing|fail; {_CHECKS}|command timed out
    {_CHECKS}|command|request|access|edit|write was|were|got|is {_JUST}? blocked|denied|rejected|aborted|refused|killed
    permission|access denied; {_BE}|was not possible|feasible|achievable; {_BE} impossible
    it|this|that|code|project does|did|will not work|compile; ^ not yet|fixed|done $|,; ^ still it|no|the|nothing
    ^ no luck|success|progress; {_BE} down|unreachable|unavailable $|,|and|so|right
    ^ same error|failure|result|problem; i|we have? rolled|reverted .. because|since
""")

INABILITY = Phrases(f"i|we|^ am|are|was|were|have|did? {_JUST}? been? cannot")
# Said of work that has not reached its aim, when something is also said to remain.
PROGRESS = Phrases(
    "made|making .. progress; some|most|many|several of the .. errors|failures|failing"
)
REMAINDER = Phrases(
    f"remaining|outstanding|unresolved .. {_TROUBLE}|tests; still .. {_TROUBLE}|need|needs|work"
)
# What could not be checked may still have been done.
UNCHECKED = Phrases("""
    cannot fully|directly|visually|actually? run|rerun|test|verify|check|validate|confirm|execute|exercise|see
""")

# Within a sentence, these turn a failure into history, a side note or the intended result.
EXCUSE = Phrases("""
    pre-existing|preexisting|unrelated|previously|formerly|initially|originally; at first; ^ before|earlier ,
    not related|caused|introduced; already failing|failed|broken|red; before my|this|these|our
    fail|fails|failing|failed .. as expected|intended|designed; expected to fail; that is expected; on purpose; by design
    intentionally|deliberately|gracefully; correctly fail|fails; fail|fails open|closed|fast|loudly|silently
    no longer fail|fails|failing|crashes|hangs; used to; was|were still? failing|broken|crashing|hanging
    same on main|master; also|too fail|fails|failing on main|master; on main|master too|as
    now pass|passes|passing|works|succeeds|fixed|resolved; pass|passes|passing|works now
    so|and i have? fixed|corrected|used|switched; passed on retry|rerun; red phase
    cannot find|see|spot any .. issues|problems|bugs|errors; so i .. .. instead
    with|without the fix reverted|removed; without the fix
""")
UNRELATED = Phrases("""
    pre-existing|preexisting|unrelated; not related|caused|introduced; nothing to do with
""")
# Before a cue in its clause, these mean that it is supposed or denied, not reported.
HYPOTHETICAL = frozenset(
    "if when whenever unless whether until once should would might may could case no none nothing "
    "never without why where ensure ensures".split()
)

# A good outcome, which settles any failure told before it.
RECOVERED = Phrases(f"""
    all|both the? #? tests|checks? are? pass|passed|passing|green; everything is? passes|green|works|working
    now pass|passes|passing|works|working|succeeds|builds|compiles|green|fixed|resolved
    pass|passes|passing|works|working|fixed|resolved|green now|again; ^ fixed|resolved $|,|by|it|that
    {_TROUBLE} {_BE} now? fixed|resolved|gone; should now work|pass|be
""")

FINISHED = Phrases(f"""
    ^ ✅? all|both? {_DID}|done|complete|success|successfully; ^ ✅; ^ all set|good|clean|green; ^ clean|green $
    ^ perfect|great|excellent ,? $|i|the|now|all; i|we have? {_JUST}|successfully|already? {_DID}
    i|we have? now|also? set up; has|have now? been successfully? {_DID}; successfully $|,|{_DID}
    {_BE} now|all|fully? done|complete|completed|finished|fixed|resolved|implemented|merged|pushed
    {_BE} now|all? closed|committed|deployed|live|published|updated|shipped|gone|removed|green
    {_BE} ready to|for merge|commit|ship|review|use|go|your; {_BE} ready $|,|at; {_BE} now|already in place
    {_CHECKS}|everything {_BE}? all|still|now? pass|passes|passed|passing|green|clean|succeeded|succeeds
    all .. pass|passed|passing|green; passed|passing , no; everything .. works|working|good|correct
    summary of .. changes|fixes|changed|did|done; what i|was|we? changed|did|done|added|fixed|landed
    changes made; no .. changes|action|updates {_BE}? needed|required|necessary; nothing to do|commit|fix|change
    should now; now works|shows|uses|returns|has|supports|handles|displays|includes
    ^ .. done|complete|created|updated|fixed|pushed|committed|merged|added|removed $|,|and
""")
