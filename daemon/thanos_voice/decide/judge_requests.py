"""How agents ask for something, and how they only offer. judge_text has the notation."""

from thanos_voice.decide.judge_text import Phrases

_GIVE = "provide|share|paste|send|confirm|clarify|specify|choose|pick|select|approve|describe|attach|upload"
_DECISION = (
    "approval|confirmation|decision|input|answer|answers|go-ahead|response|reply|choice|direction|"
    "guidance|permission|sign-off|ok|okay|feedback|instructions|clarification|call|help"
)
_GO = "proceed|continue|start|begin|implement|apply|execute|go|build|get|make|write|finish"

# The agent cannot go on without the user, with or without a question mark.
REQUEST = Phrases(f"""
    let me know which|when|once|what|where|whether|how|your|the; tell me; ping me when|once
    please|kindly {_GIVE}|advise|answer|reply|respond|decide|grant|authorize|authenticate|indicate
    please log|sign in; ^|,|and|then just? paste|share|send the|me|it|that|them|those|your|what
    ^ choose|pick|select one|an|a|which|from|between; ^ confirm|approve and|or|to|that|if|which|$
    ^|,|or reply|respond|answer|type with? it|yes|approved|go|#; and|then report back
    i|we will? still|just|first|also? need you|your; i|we need .. from you
    i need to know|confirm; i need more|some|a|the .. information|details|context|clarification|detail
    waiting for|on you|your; awaiting your|approval|confirmation; pending your
    need|needs|requires|require|want your|a|one|explicit {_DECISION}; until you confirm|approve|decide|say|answer
    before i|we can? proceed|continue|start|begin|implement; ^ your call $
    once|when|after|soon you .. i|we will|can; once|after you .. , i|we will|can
    once|after that|it|this is done|set|ready|running|up , .. i|we will|can
    ^ .. question|questions|decision|decisions for you; ^ decision|decisions needed|required
    if you|this|that|it .. approve|agree|confirm|good|right ,? .. i will {_GO}
""")
FIRM_REQUEST = Phrases("let me know which; tell me which|what")
# In the same sentence, these make any other request into a courtesy.
COURTESY = Phrases("""
    if you .. any|anything|other|more|further|else|additional|still; if anything; feel free
    if it|that|this|they|something|issue|error|problem .. not|still|persists|fails|happens|recurs|again|off
    if you want|would|need|prefer|see|hit|notice|run|encounter|ever|do; if not; otherwise; anything else
    how it|that|this goes|looks|works|feels; what you think; your thoughts; what else; next $
    when|whenever you are ready to|for; when|whenever you want|would
""")

# Work is described that has not been done.
PROPOSAL = Phrases("""
    here|this is my|the|a .. plan|proposal|approach|design; i|we would? propose|suggest|recommend
    proposed|proposal; my recommendation|plan|suggestion; ^ plan|options ,|$; the fix would|is to|be
    files to modify|change|create; # options|approaches|ways; i would; i will .. then
    i have not .. changed|touched|edited|applied; no changes .. yet
""")
# An invitation that is a request when it follows a proposal and nothing else.
INVITATION = Phrases(f"""
    let me know if|whether .. proceed|implement|apply|ahead|plan|approach|good|right
    let me know if you would|want like? me to proceed|implement|apply|go|start|make
    say the word; say go|so|yes|it and; give me the go-ahead|green; your call; up to you
    ready to {_GO} .. when|once|whenever|on; and i will {_GO}; ready when you are
""")

# Questions. What is neither an offer nor a pleasantry needs an answer.
OFFER = Phrases("""
    want|like|need me|us to; ^|,|or|so|now do? you? want to|a|an|the|any|it|this|that|them
    would you like|want to|a|an|any|some|more|help|it|that|this|them; shall|should i|we
    ^|, ready|ok|okay|good to|for; are you ready; ^ proceed|continue|commit|push; would it|that help
    ^ or
    can|could you .. try|test|verify|refresh|reload|restart|retry; does it|that|this .. now|better
""")
# No finished work makes these optional.
CHOICE = Phrases("""
    ^|, which|how|what|where|who do|does|would|should|shall
    ^ which; ^|, would you prefer|rather; should i|we .. .. .. or; approve; ^ proceed $
    with|on this|the|that plan|approach|design
""")
# Offers of the work itself, and offers that only make sense once it is done.
MAIN_WORK = Phrases("to|i|we go|proceed|fix|implement|apply|start|make; good to go")
FOLLOW_UP = Phrases("to|i|we commit|push|merge; to|i|we create|open|make a|the pr|pull|commit")
EXTRA = Phrases("also; too|well $")
PLEASANTRY = Phrases("""
    anything|something .. else|more|further|specific|particular; any other|more|further|specific
    any questions; is there anything
    does that|this help|answer|clarify|clear; make|makes sense $
    me to explain|elaborate|clarify|expand|walk|show; like .. more detail|details|information
""")
WHAT_NEXT = Phrases("what else; what .. .. next $")
# Followed by more text and addressed to nobody, these are the agent thinking aloud.
RHETORICAL = Phrases("^ so|but|and? why|the|what|how; ^ result|cause|reason|solution|fix $")
ADDRESSED = Phrases("you|your|me|i|we|should|shall|want|prefer|ok|okay|thoughts|which")
