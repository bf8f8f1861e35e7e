"""How agents ask, offer and wait, in the notation of phrases.py."""

from thanos_voice.judge.phrases import Phrases

_GIVE = "provide|share|paste|send|confirm|clarify|specify|choose|pick|select|approve|attach|upload"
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
    please review|refresh|run|try; ^ your move; ^ standing by for your
    i will|would need the|a|an|access; i would need to see; ^ give me the|a|your
    say which|what; , and i will pick|take|continue|resume; then i can|will continue|proceed
    {_IF_YOU_SHARE}
    please log|sign in; ^|,|and|then just? paste|share|send the|me|it|that|them|those|your|what|back
    ^ choose|pick|select one|an|a|which|from|between; ^ confirm|approve and|or|to|that|if|which|$
    ^|,|or reply|respond|answer|type with? it|the|yes|approved|go|#; and|then report back
    i|we will? still|just|first|also? need you|your; i|we need .. from you; i need to know|confirm
    i need more|some|a|the .. information|details|context|clarification|detail
    waiting for|on you|your; awaiting your|approval|confirmation; pending your
    need|needs|requires|require|want your|a|one|explicit {_DECISION}
    until you confirm|approve|decide|say|answer; {_IF_YOU_AGREE}
    before i|we can? proceed|continue|start|begin|implement|move; ^ your call $; say the word
    once|when|after|soon you .. i|we will|can; once|after you .. , i|we will|can
    once|after that|it|this is done|set|ready|running|up , .. i|we will|can
    i would like your {_DECISION}; i will wait for|until you|your; ^ i have? paused here|before
    reply with the option letter|number
    ^ point me; ^ pick|choose .. and i will; ^ it is your call; ^ over to you; need from you
    ^ .. question|questions|decision|decisions for you; ^ decision|decisions needed|required
""")
# In the same sentence, these make a request into a courtesy.
COURTESY = Phrases("""
    ^ if it|this|that|the|there; if anything|not; otherwise; feel free; anything|what else; next $
    if you .. any|anything|other|more|further|else|additional|still
    if it|that|this|they|something|issue|error|problem .. not|still|persists|fails|happens|again|off
    if you want|would|need|prefer|see|hit|notice|run|encounter|ever|do
    how it|that|this goes|looks|works|feels; what you think; your thoughts
    when|whenever you are ready to|for; when|whenever you want|would
""")
# Unless the work is said to wait for it.
BEFORE_WORK = Phrases("before i|we|proceeding|continuing")

# Questions that can be declined or ignored.
OFFER = Phrases("""
    want|like|need me|us to; ^|,|or|so|now do? you? want to|a|an|the|any|it|this|that|them
    would you like|want to|a|an|any|some|more|help|it|that|this|them; shall|should i|we; ^ or
    ^|, ready|ok|okay|good to|for; are you ready; ^ proceed|continue|commit|push; would it|that help
    can|could you .. try|test|verify|refresh|reload|restart|retry; does it|that|this .. now|better
""")
# Questions that no finished work makes optional.
CHOICE = Phrases("""
    ^|, which|how|what|where|who do|does|would|should|shall; ^ which; ^|, would you prefer|rather
    should i|we .. .. .. or; approve; ^ proceed; with|on this|the|that plan|approach|design
""")

_BUSY = "running|working|building|pending|queued|reviewing|going|idle|waiting"
_ENDS = "finishes|finish|completes|complete|returns|return|lands|reports|arrives|back|done|green"

# Something that the agent started has not ended.
WAITING = Phrases(f"""
    waiting|wait for|on|until; awaiting; standing by; under way; underway; so far; shortly
    in the? background|progress|flight|parallel $|,|and; running $|,; still {_BUSY}
    is|are|am now|currently|all? {_BUSY}; once|when|after|until|soon .. {_ENDS}
    will report|update|notify|check|follow|relay|resume|continue|monitor|watch|keep|hold
    will let you; will be notified; # remaining|left|more $|,; to go $
    kicked off; launched|dispatched|spawned
""")
# The agent broke off as it was about to do something.
ABOUT_TO = Phrases("""
    ^|, now|next|first? ,? let me|us check|look|run|try|see|start|fix|read|update|verify
    ^ now|next|then ,? i will|am; i am going to; i will now|start; moving on
""")
