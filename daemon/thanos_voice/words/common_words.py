"""The English words that agents commonly use about software.

Most occur in three or more of about 1,350 public replies, from at least two projects. The words of
signing in were added. Nouns that people like as passwords have no place here.
"""

import functools

_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ings", ""),
    ("ly", ""),
)
_CONTRACTIONS = ("", "s", "t", "d", "m", "ll", "re", "ve")
MIN_STEM_LETTERS = 3


def is_common(word: str) -> bool:
    """Whether `word`, in any letter case, is on the list or is a regular form of one that is."""
    if (word := word.lower()) in _words():
        return True
    word, _, contraction = word.replace("’", "'").partition("'")
    if contraction not in _CONTRACTIONS:
        return False
    if word in _words():
        return True
    stems: list[str] = []
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= MIN_STEM_LETTERS:
            stems += [stem + replacement, stem[:-1] if stem[-1] == stem[-2] else word]
    return not _words().isdisjoint(stems)


@functools.cache
def _words() -> frozenset[str]:
    return frozenset(_WORDS.split())


_WORDS = """
a able abort aborts about above absent absolute abstract abstraction accept acceptable acceptance
accepted access accessibility accidental accomplished accordingly account accuracy accurate achieved
acknowledge across action actionable active activity acts actual ad adapt adapter adapts add
addition additional additive address adjust adjustments admin administrator advance advanced
adversarial affect after again against age agent aggregate aggregation aggressive agnostic ago agree
ah ahead ai alert algorithm alias align alignment alive all allocation allow almost alone along
alongside already also alternative although always am ambiguity ambiguous amend among amount an
analyses analysis analytics analyze analyzer ancestor ancestry anchors and android angle animations
annotation anonymous another answer anti any anyhow anymore anyone anything anyway anywhere api
apologize app appear append applicable application apply approach appropriate approval approve
arbitrary architect architectural architecture archive are area aren arg argon arguably argument
around array artifact as ask aspect assert assertion assessment asset assign assignment assume
assumption asymmetry async at atomic atomicity attach attack attacker attempt attention attribute
attribution audience audit auth authenticate authentication authenticator author authoritative
authorization authorize auto autofill automated automatic automatically automation availability
available average avoid awaiting aware awareness away aws axis back backend backfill background
backup backward bad badge band bank banner bar bare base baseline bash basic batch bcrypt be bearer
bearing beats became because become been before began beginning begun behave behavior behavioral
behind being belong below benchmark benefit best better between beyond bidirectional big bigger
biggest billing bin binary binding biometric bit blank blast blind blob block blocker blog blueprint
board body boilerplate bool boolean bootstrap border bot both bottom boundary box branch brand break
breakdown bridge brief bring broad broader broke broken brought browse browser brute budget buffer
bug build builder built bulk bullet bump bundle business but button buy buys by bypass byte cache
calculate calculation call callback caller callout came can cancel cancellation candidate cannot
canonical canvas cap capability captcha capture card care careful carry carve cascade case cast
catch category caught cause caveat cells centralized ceremony certain certificate chain challenge
change changelog channel character charge chars chart chat cheap cheaper cheapest check checklist
checkout checkpoint child choice choose chose chosen chunk churn ci cipher circular claim
clarification clarify clarity class classic classification classify clause clean cleaner cleanest
cleanup clear clearer cli click client clobber clock clone close closure cloud cmd coarse code
codebase codex coherent cohesion cohesive cold collaboration collapse collect collection collision
color column combination combined come command comment commit commitment common communication
compact compaction companion comparative compare comparison compat compatibility compatible
compilation compile complementary complete completeness completion complex complexity compliance
compliant component compose composite comprehensive compromise compute concept conceptual concern
concluded conclusion concrete concurrency concurrent condensation condensed condition conditional
confidence config configurable configuration configure confirm confirmation conflict confused
confusing confusion connect connection connectivity cons consecutive consensus conservative consider
consideration consistency consistent console consolidate constant constraint construction
constructor consume consumer contain container content context continue contract contradicts
contribution control convenience convenient convention converges conversation conversion convert
cookie coordination copy core correct correction correctness correlate corresponding corrupt
corruption cors cosmetic cost could couldn count counter couple cover coverage crash create creation
credential creds criteria critical cross crud crypto csrf css csv curated current cursor custom
customer customization customize cut cvv cycle daemon dashboard data database date day db dead debug
decide decision declare declared decode decomposition decrypt dedicated dedup dedupe deep deeper
default defect defense defensible defensive defer define definitely definition degradation degrades
delay delegates delete deletion deliberate deliver delivery demand demo demonstrates deny depend
dependency dependent deploy deployment deprecated deps depth derivation derive describe description
descriptive design desired desktop despite destination destructive detail detect detection determine
deterministic dev developer development device devtools diagnose diagnosis diagnostic diagram dialog
dict did didn dies diff differ difference different dig digit dimension dir direct direction
directory disable disappears discard discipline discover discoverability discovery discrepancies
discuss discussion disk dismiss dispatch display distinct distinction distinguish distribution
diverge divergence divergent do doc docker docstring document documentation does doesn doing dom
domain don done door dot double down downgrade download downstream draft drag draw drawn drew drift
drive driven driver drop dropdown dry dual due duplicate duplication durable duration during dynamic
dynamically each earlier early easier easily easy ecosystem edge edit editor editorial effect
effective efficiency efficient effort eight either element eliminate else elsewhere email embedded
emit empirically empty enable encode encoded encoder encodes encoding encrypt encryption end
endpoint enforce enforcement engine engineering enhanced enhancement enough enrichment enroll ensure
enter entire entities entry enum env environment ephemeral equivalent error escape eslint especially
essential established estimate etc eval evaluate evaluator even event eventual ever every everything
everywhere evidence evolved exact example exceeds excellent except exception exchange exclude
execute execution exercise exhaustive exist existence exit expand expansion expect expectation
expectations expensive experience expiration expire expired expiry explain explanation explicit
exploration explore export expose extend extension external extra extract extraction facing fact
factor factory factual fail failure fair fake fall fallback false families far fast faster fatal
feat feature feed feedback feel felt fenced fetch few fewer field file filename fill filter final
find finder fine finish fire first fit five fix fixture flag flaky flat flexibility flexible flight
flips flow fly focus fold folder follow font footer footgun for force forever forge forget forgot
forgotten form formal format formatter formula forward found foundation four fragile fragment framed
frames framework framing free frequent fresh freshness friction friendly from front frontend
frontmatter frozen full fully function functional functionality fundamental further future fuzzy
gain game gap gate gave gc gen general generate generation generator generic genuine get git github
gitignore give given glance global go goal goes going gone good google goroutine got gotcha gpg
graceful gracefully grade grant granular graph gray great green grep ground group growing grows
guarantee guard guess guest guidance guide guidelines ha had hadn half hand handle handler handoff
hang happen happy hard hardcode hardcoded hardening harder harmless harness has hash hasn hatch have
haven he head header headless health healthy hear heard heavy height held help helper her here hers
heuristic hex hid hidden hide hierarchy high higher highest highlight him hint his historical
history hit hoc hold holistically home honest honor hook horizontal host hours hover how however
html http huge human hybrid hygiene hypothesis i icon id ide idea ideal idempotent identical
identifier identify identity idiomatic idle ids if ignore image immediate impact imperative
implement implementation implications implicit implies import importance important impossible
improve improvement in inbox include incompatible incomplete inconsistency inconsistent incorrect
increase increment incremental independent index indicates indicator indices individual infinite
info information informational infrastructure inherits init initial initialization initialize inject
injected injection inline inner input insert insertions inside insight inspect inspection install
installation instance instant instead instinct instruction intact integrated integration integrity
intended intent intentional interact interaction interactive interesting interface interleaved
intermediate internal interpretation interpreted interval into introduce invalid invariant inverted
investigate investigation invisible invite invocation invoke involved ios ip irrelevant is isn
isolated isolation issue issuer it item iterates iterating iteration its itself job join js json
jsonl judge judgment just justified jwt keep kept key keychain keyring keystore keyword kick kickoff
kind knew know knowledge known kubernetes label lack land language large larger last latency later
latest launch layer layout lazy lead leak leaked lean learn lease least leave left leftover legacy
legitimate length less lessons let letter level library license lifecycle lifetime light lightweight
like limit limitation limiter line linear liner link lint linter linux list listener literal live
llm load local localstorage location lock lockout log logic logical login logout long longer look
lookup loop loose lose loss lost lot low lower lowercase lowest machine macos made magic mail main
maintain maintainability maintainers maintenance major make malformed manage management manifest
manual many map margin mark markdown markdownlint marker marketplace mask masks master match
material materialize math matter max maximum may maybe mb mcp me mean meaningful meant measuring
mechanical mechanism medium meet member memory mental mention menu merely merge message met meta
metadata method metric mfa mid middle middleware might migrate migration milestone min mind mine
minimal minimum minor minute mirroring mirrors misleading mismatch miss mistake mixed mixes mobile
mock mode model moderate modification modify modularity module moment monitor month more most move
msg much multi multiple must mutual mvp my myself mysql name namespace nan narrative narrow narrower
native natural nature navigate navigation near necessary need negative negligible neither nested net
network never new newline next nginx nice nil nine nit no nobody node noise noisy non none nor
normal normalization normalize not note nothing notice notification notified now npm nuance nudge
null number numeric oauth object objective observable observation observed observer obtain obvious
occur occurrences of off official offline offset often oidc ok okay old older omit on onboarding
once one ongoing only onto op opaque open openai openapi opencode operate operation operational
operator opportunities ops opt optimistic optimization optimize option optional or orchestration
orchestrator order organization organized oriented origin original orphan orthogonal os other
otherwise otp our ours out outcome outer output outside outstanding over overall overhead overlap
overloaded override oversight overview overwrite overwritten own owner ownership pack package
padding page paid pair panel panic paragraph parallel param parameter parametrized parent
parenthetical parity parse parser part partial particular particularly party pass passcode passkey
passphrase password past paste patch path pattern pause payload payment payoff pays pending people
per percentage perfect performance period periodically permanent permission persist persistence
persistent perspective phase philosophy phone phrase phrasing physical pick picture piece pin
pipeline place placeholder placement plain plaintext plan platform plausible play please plugin
plumbing plus pm point pointer policy polish poll pool populate port portal position positive
possible possibly post postgres postgresql potential pr practical practice pragmatic pre precedence
precise prefer preference prefix preflight premature prep prepare prerequisite presence present
presentation preservation preserve pressure prettier prevent preview previous primarily primary
primitive principle print prior prioritized priority privacy private probably probe problem proceed
process produce product production profile programmatic progress project projection prominent
promise prompt proof prop propagate propagation proper property proposal propose pros prose
protection protocol prove proven provenance provide provider proxy prs pruned public publish pull
pure purpose push put pytest python qr quality query question queued quick quirk quoted race radio
radius raise ran range rare rate rather rationale raw re reach reachability reachable react read
readable reader readme ready real realistically reality reason reasonable rebase rebuild rebuilt
receive recent recipe recipient recognize recommend recommendation reconcile reconciliation record
recover recovery recurring red redact redacted redesign redirect redis reduce redundancy redundant
ref refactor reference refine refinements reflect reframe refresh refuse regardless regenerated
regenerates regex register registration registry regression regular reject rejection related
relationships relative relaxed relay release relevant reliability reliable reliably reload rely
remain remember reminder remote removal remove rename render repeat replace replacement replay reply
repo report repository represents reproduce reproducible request require requirement rerun research
resend reserved reset resilience resolution resolve resolver resource respects respond response
responsibility responsive rest restart restore restructured result resume rethink retrieval
retrieved retry return reusable reuse reveal reversed revert review reviewer revised revisit
revocation revoke rework rewrite rewritten rewrote richer right risk risky roadmap robust robustness
role rollback rolled rollout room root rotate rotation rough round route router row rule run runner
runtime safe safer safest safety said salt same saml sample sandbox sat satisfies satisfy save saw
say scalability scale scan scattered scenario scheduler schedules schema scheme scope score scratch
screen screenshot script scrub sdk seam search searchable second secondary secret section secure
security see seed seem seems seen select selection selector self sell semantic semantically send
sense sensitive sent sentence separate separation separator sequence sequential serialization
serialized series serve server service session set setup seven several severity sha shall shallow
shape share shareable sharp she shell shift shim ship short shorter shot should shouldn show shown
shutdown side sidebar sidesteps sign signal signature significant signup silent similar similarity
simple simpler simplest simplicity simplification simplify simply simulation simultaneously since
single sit site situation six size sketch skill skip slack slash slice slightly slot slow slug small
smaller smallest smart smoke smooth sms snapshot snippet so socket soft sold solid solution solve
some someone something sometimes somewhere soon sorry sort sound source space span sparse spawn
speak spec special specific specifically specification specificity specify speculative speed spend
spent spinner split spoke spot spread sql sqlite squash ssh ssn sso stable stack stage stale
staleness stand standalone standard standardized start startup stash state statement static
statistics stats status stay stderr stdin stdlib stdout step still stood stop storage store story
straight straightforward strategy streak stream strength strengths strict string strip stripe strong
stronger strongest struct structural structure stub stuck style stylistic sub subagent subcommand
subdirectories subject submit subprocess subscription subsection subsequent subset substantive
substring subtle succeed success successful such sudo sufficient suffix suggest suggestion suite sum
summarize summary support suppress sure surface surgical survive svg swallowed swallowing swap
switch symbol symlink symptom sync synchronization synchronous syntax synthesis synthesize system
systemd tab table tag tail take taken tap tarball target task taxonomy tdd team technical telemetry
tell temp template temporarily temporary ten tenant tension term terminal terraform test testable
text than thank that the their them theme themselves then there these they thin thing think third
this thorough those though thought thread threat three threshold threw through throughout throughput
throw thrown throws tick ticket tied tier tight tightened tighter time timeline timeout timer
timestamp tiny tip title tls to today todo together toggle token told tolerates too took tool top
topology total totp touch toward trace track tracker trade tradeoff traffic trailer trailing
transcript transfer transform transformation transient transition translation transport trap
traversal treat tree triage tried tries trigger trim trip triple trivial troubleshooting true truly
trust truth try ts tty tuned tuple turn tweak twice two type typecheck typeerror typescript typical
typo ui unable unaffected unavailable unchanged uncommitted unconditional undefined under underlying
understand understood unexpected unfortunately unicode unification unified uninstall unique unit
universally unknown unless unlike unload unlock unnecessary unreachable unregistered unrelated
unreliable unresolved unsafe unstaged unsupported untested until untouched untracked unused
unusually up update upfront upgrade upload upon uppercase ups upstream url us usable usage use used
useful user username using usually utility utils ux vague valid validate validation validator
valuable value var variable variant various vault vendor verbatim verbose verdict verification
verifier verify version vertical very vet via view violates violation visibility visible visual
visualization vitest voice volume vs wait walk wall wallet want warn was wasn wasted watch wave way
we weak weaker web webhook week weight well went were weren what whatever when whenever where
whether which while whilst white whitespace who whole whose why wide width wifi will win window
windows wire with within without won word work workaround worker workflow workspace worktree world
worse worst worth would wouldn wrap wrapper write writer written wrong wrote yaml yes yet you your
yours yourself zero zone
"""
