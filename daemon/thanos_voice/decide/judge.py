"""How a turn ended, read from the agent's last reply.

The rules, in order:

1. A host's error text in place of a reply is a failure.
2. A closing question or request that needs an answer is a question.
3. Work that the agent says it did not achieve is a failure, unless it is then put right.
4. An offer is a question when it follows only a diagnosis or a plan. After work, it is optional.
5. Any other setback is a failure when nothing was finished.
6. The rest is done.

The cues are English. In another language only a closing question mark is understood.
"""

from itertools import takewhile

from thanos_voice.decide import judge_failures as outcomes
from thanos_voice.decide import judge_requests as requests
from thanos_voice.decide.judge_text import Hit, Passage, Phrases
from thanos_voice.events import Verdict

OPENING_SENTENCES = 3
CLOSING_SENTENCES = 4
CLAUSE_WORDS = 12
SHORT_REPLY_SENTENCES = 6
_NEW_CLAUSE = frozenset([",", "but", "however", "so"])
_CONDITIONS = frozenset(["if", "unless", "whenever"])


def judge(reply: str) -> Verdict:
    """Whether the work is finished, was not achieved, or waits for the user."""
    text = Passage(reply)
    if not text.sentences:
        return "done"
    finished = _reported(text, outcomes.FINISHED) - _plan_steps(text)
    if _is_host_error(text, finished):
        return "failed"
    closing = _closing(text)
    questions = _questions(text, closing)
    offers = questions & text.having(requests.OFFER)
    if questions - offers or closing & _requests(text, finished):
        return "question"
    setbacks = _standing(text, outcomes.SETBACK)
    if _is_unachieved(text, setbacks):
        return "failed"
    finished -= setbacks - text.having(outcomes.UNCHECKED)
    worked = _has_worked(text, finished)
    if offers and _offer_blocks(text, offers, finished, worked):
        return "failed" if 0 in setbacks else "question"
    if worked:
        return "done"
    if closing & text.having(requests.INVITATION) and text.having(requests.PROPOSAL):
        return "question"
    return "failed" if _opens_with(setbacks) or setbacks & closing else "done"


def _is_unachieved(text: Passage, setbacks: set[int]) -> bool:
    if _standing(text, outcomes.NOT_ACHIEVED):
        return True
    if 0 in setbacks and 0 in text.having(outcomes.INABILITY) - text.having(outcomes.UNCHECKED):
        return True
    return bool(text.having(outcomes.PROGRESS) and _standing(text, outcomes.REMAINDER))


def _offer_blocks(text: Passage, offers: set[int], finished: set[int], worked: bool) -> bool:
    proposes = text.having(requests.PROPOSAL)
    if offers & text.having(requests.FOLLOW_UP) and (worked or not proposes):
        return False
    if offers & text.having(requests.CHOICE):
        return True
    if offers & text.having(requests.EXTRA) and finished:
        return False
    if offers & text.having(requests.MAIN_WORK) or proposes:
        return not _opens_with(finished)
    return not worked


def _is_host_error(text: Passage, finished: set[int]) -> bool:
    errors = text.having(outcomes.HOST_ERROR)
    if not errors:
        return False
    last_line = text.sentences[-1].line
    opens_last_line = next(n for n, s in enumerate(text.sentences) if s.line == last_line)
    if 0 in errors and not finished and len(text.sentences) <= SHORT_REPLY_SENTENCES:
        return True
    cut_short = opens_last_line in errors and not text.sentences[-1].listed
    return cut_short and not any(number >= opens_last_line for number in finished)


def _closing(text: Passage) -> set[int]:
    """The last few sentences of running text, with the lists among them: often a menu."""
    closing: set[int] = set()
    room = CLOSING_SENTENCES
    for number in reversed(range(len(text.sentences))):
        closing.add(number)
        room -= not text.sentences[number].listed
        if not room:
            break
    return closing


def _questions(text: Passage, closing: set[int]) -> set[int]:
    asked = {number for number in closing if text.sentences[number].asks}
    if not asked:
        return asked
    last = len(text.sentences) - 1
    addressed = text.having(requests.ADDRESSED)
    musings = text.having(requests.RHETORICAL) | {n for n in asked if text.sentences[n].listed}
    pleasantries = text.having(requests.PLEASANTRY) - text.having(requests.CHOICE)
    pleasantries |= text.having(requests.WHAT_NEXT)
    return asked - pleasantries - (musings - addressed - {last})


def _requests(text: Passage, finished: set[int]) -> set[int]:
    asked = text.having(requests.REQUEST)
    if _opens_with(finished):  # Then a list of steps says how to use the work.
        asked = {number for number in asked if not text.sentences[number].listed}
    return asked and asked - (text.having(requests.COURTESY) - text.having(requests.FIRM_REQUEST))


def _plan_steps(text: Passage) -> set[int]:
    """The list under a plan, where "split the table" is not yet in the past."""
    steps: set[int] = set()
    for start in text.having(requests.PROPOSAL):
        following = range(start + 1, len(text.sentences))
        steps.update(takewhile(lambda number: text.sentences[number].listed, following))
    return steps


def _has_worked(text: Passage, finished: set[int]) -> bool:
    """Whether the reply reports work of its own, rather than mentioning some on the way."""
    return _opens_with(finished) or len(finished) > len(text.having(requests.PROPOSAL))


def _opens_with(sentences: set[int]) -> bool:
    return any(number < OPENING_SENTENCES for number in sentences)


def _standing(text: Passage, cues: Phrases) -> set[int]:
    """The sentences that report a failure which is neither explained away nor put right."""
    failures = _reported(text, cues)
    if not failures:
        return failures
    unrelated = text.having(outcomes.UNRELATED)
    excused = text.having(outcomes.EXCUSE) | {number - 1 for number in unrelated}
    recovered = max(_reported(text, outcomes.RECOVERED), default=-1)
    return {number for number in failures - excused if number >= recovered}


def _reported(text: Passage, cues: Phrases) -> set[int]:
    return {hit.sentence for hit in text.find(cues) if _is_stated(text, hit)}


def _is_stated(text: Passage, hit: Hit) -> bool:
    sentence = text.sentences[hit.sentence]
    if sentence.asks or sentence.words[0] in _CONDITIONS:
        return False
    for word in reversed(sentence.words[max(0, hit.word - CLAUSE_WORDS) : hit.word]):
        if word in _NEW_CLAUSE:
            break
        if word in outcomes.HYPOTHETICAL:
            return False
    return True
