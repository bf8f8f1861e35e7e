"""How agents ask for something, and how they only offer. judge_text has the notation."""

from thanos_voice.decide.judge_text import Phrases

_GIVE = "provide|share|paste|send|confirm|clarify|specify|choose|pick|select|approve|attach|upload"
_GO = "proceed|continue|start|begin|implement|apply|execute|go|build|get|make|write|finish"
_DECISION = (
    "approval|confirmation|decision|input|answer|answers|go-ahead|response|reply|choice|direction|"
    "guidance|permission|sign-off|ok|okay|feedback|instructions|clarification|call|help"
)
_IF_YOU_AGREE = "if you|this|that|it .. approve|agree|confirm|good|right ,? .. i will"
_IF_YOU_SHARE = "^ if you can|could? share|provide|paste|send|give|tell"

# The agent cannot go on without the user, with or without a question mark.
REQUEST = Phrases(f"""
    let me know which|when|once|what|where|whether|how|your|the; tell me; ping me when|once
    please|kindly {_GIVE}|describe|advise|answer|reply|respond|decide|grant|authorize|authenticate
    please review .. plan|proposal|above; ^ your move; ^ standing by for your
    i will|would need the|a|an|access; i would need to see; ^ give me the|a|your
    say which|what; , and i will pick|take|continue|resume; then i can|will continue|proceed
    {_IF_YOU_SHARE}
    please log|sign in; ^|,|and|then just? paste|share|send the|me|it|that|them|those|your|what
    ^ choose|pick|select one|an|a|which|from|between; ^ confirm|approve and|or|to|that|if|which|$
    ^|,|or reply|respond|answer|type with? it|yes|approved|go|#; and|then report back
    i|we will? still|just|first|also? need you|your; i|we need .. from you; i need to know|confirm
    i need more|some|a|the .. information|details|context|clarification|detail
    waiting for|on you|your; awaiting your|approval|confirmation; pending your
    need|needs|requires|require|want your|a|one|explicit {_DECISION}
    until you confirm|approve|decide|say|answer; {_IF_YOU_AGREE}
    before i|we can? proceed|continue|start|begin|implement; ^ your call $
    once|when|after|soon you .. i|we will|can; once|after you .. , i|we will|can
    once|after that|it|this is done|set|ready|running|up , .. i|we will|can
    i would like your {_DECISION}; i will wait for|until you|your; ^ i have? paused here|before
    ^ point me; ^ pick|choose .. and i will; ^ it is your call; ^ over to you; need from you
    ^ .. question|questions|decision|decisions for you; ^ decision|decisions needed|required
""")
# In the same sentence, these make a request into a courtesy, unless it is a firm one.
COURTESY = Phrases("""
    ^ if; if anything|not; otherwise; feel free; anything|what else; next $
    if you .. any|anything|other|more|further|else|additional|still
    if it|that|this|they|something|issue|error|problem .. not|still|persists|fails|happens|again|off
    if you want|would|need|prefer|see|hit|notice|run|encounter|ever|do
    how it|that|this goes|looks|works|feels; what you think; your thoughts
    when|whenever you are ready to|for; when|whenever you want|would
""")
FIRM_REQUEST = Phrases(f"let me know which; {_IF_YOU_AGREE}; {_IF_YOU_SHARE}")
# After finished work, these only invite the user to try it or to ask for more.
TRY_IT = Phrases(f"let me know what you? see|find|get|happens; {_IF_YOU_SHARE}; ^ give me")

# Work is described that has not been done.
PROPOSAL = Phrases("""
    here|this is my|the|a .. plan|proposal|approach|design; i|we would? propose|suggest|recommend
    proposed|proposal; my recommendation|plan|suggestion; ^ plan|options ,|$; option b|#
    the fix would|is to|be
    files to modify|change|create; # options|approaches|ways; i would; i will .. then
    i have not .. changed|touched|edited|applied; no changes .. yet
""")
# An invitation that is a request when it follows a proposal and nothing else.
INVITATION = Phrases(f"""
    let me know if|whether .. proceed|implement|apply|ahead|plan|approach|good|right
    let me know if you would|want like? me to proceed|implement|apply|go|start|make
    say the word; say go|so|yes|it and; give me the go-ahead|green; your call; up to you
    ready to {_GO} .. when|once|whenever|on; and i will {_GO}; ready when you are
    ^ let me know $
""")

# The rest sorts questions. One that is no offer, pleasantry or musing needs an answer.
OFFER = Phrases("""
    want|like|need me|us to; ^|,|or|so|now do? you? want to|a|an|the|any|it|this|that|them
    would you like|want to|a|an|any|some|more|help|it|that|this|them; shall|should i|we; ^ or
    ^|, ready|ok|okay|good to|for; are you ready; ^ proceed|continue|commit|push; would it|that help
    can|could you .. try|test|verify|refresh|reload|restart|retry; does it|that|this .. now|better
""")
# "Which one should I use?" has the words of an offer, but cannot be declined.
OPEN_QUESTION = Phrases("^|,|so which|what|where|who|how .. shall|should i|we")
# Kinds of offer: a choice that no finished work makes optional, the work itself, a step that only
# makes sense once it is done, and something on top of it.
CHOICE = Phrases("""
    ^|, which|how|what|where|who do|does|would|should|shall; ^ which; ^|, would you prefer|rather
    should i|we .. .. .. or; approve; ^ proceed; with|on this|the|that plan|approach|design
""")
MAIN_WORK = Phrases("to|i|we go|proceed|fix|implement|apply|start|make; good to go")
FOLLOW_UP = Phrases("to|i|we commit|push|merge; to|i|we create|open|make a|the pr|pull|commit")
EXTRA = Phrases("also; too|well $")

PLEASANTRY = Phrases("""
    anything|something .. else|more|further|specific|particular; any other|more|further|specific
    any questions; is there anything; make|makes sense $; like .. more detail|details|information
    does that|this help|answer|clarify|clear; me to explain|elaborate|clarify|expand|walk|show
""")
# These concern a later turn, however they are worded.
FOR_LATER = Phrases("what else; what .. .. next $; ^ if .. still|persists")
# Followed by more text and addressed to nobody, these are the agent thinking aloud.
RHETORICAL = Phrases("^ so|but|and? why|the|what|how; ^ result|cause|reason|solution|fix $")
ADDRESSED = Phrases("you|your|me|i|we|should|shall|want|prefer|ok|okay|thoughts|which")
