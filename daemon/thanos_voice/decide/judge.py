"""How a turn ended, read from the agent's last reply.

The rules, in order:

1. A host's error text in place of a reply is a failure.
2. A closing question or request that needs an answer is a question.
3. Work that the agent says it did not achieve is a failure, unless it is then put right.
4. An offer is a question when it follows only a diagnosis or a plan. After work, it is optional.
5. Any other setback is a failure when nothing was finished.
6. So is plain bad news that a short reply opens or ends with, if no good news outweighs it.
7. The rest is done.

The cues are English. In another language only a closing question mark is understood.
Sets of integers here are sets of sentences, numbered from the start of the reply.
"""

from itertools import takewhile

from thanos_voice.decide import judge_mood as mood
from thanos_voice.decide import judge_outcomes as outcomes
from thanos_voice.decide import judge_requests as requests
from thanos_voice.decide.judge_text import Hit, Passage, Phrases
from thanos_voice.events import Verdict

OPENING_SENTENCES = 3
CLOSING_SENTENCES = 4
BRIEF_SENTENCES = 4
SHORT_WORDS = 65
HOST_ERROR_SENTENCES = 6
DENIAL_WORDS = 3
CLAUSE_WORDS = 12


def judge(reply: str) -> Verdict:
    """Whether the work is finished, was not achieved, or waits for the user."""
    text = Passage(reply)
    if not text.sentences:
        return "done"
    finished = {hit.sentence for hit in _stated(text, outcomes.FINISHED)} - _plan_steps(text)
    if _is_host_error(text, finished):
        return "failed"

    closing = _closing(text)
    questions = _questions(text, closing)
    offers = questions & text.having(requests.OFFER) - text.having(requests.OPEN_QUESTION)
    if questions - offers or closing & _requests(text, finished):
        return "question"

    setbacks = _standing(text, outcomes.SETBACK)
    if _is_unachieved(text, setbacks):
        return "failed"

    finished -= setbacks - text.having(outcomes.UNCHECKED)
    proposed = text.having(requests.PROPOSAL)
    worked = _opens_with(finished) or len(finished) > len(proposed)
    if offers and _needs_answer(text, offers, finished, worked):
        return "failed" if 0 in setbacks else "question"
    if worked:
        return "failed" if _ends_badly(text, finished) else "done"
    if proposed and closing & text.having(requests.INVITATION):
        return "question"
    if len(text.sentences) <= BRIEF_SENTENCES:
        setbacks |= _standing(text, outcomes.MISHAP)
    is_bad = _opens_with(setbacks) or setbacks & closing or _ends_badly(text, finished)
    return "failed" if is_bad else "done"


def _ends_badly(text: Passage, finished: set[int]) -> bool:
    """Whether a short reply's verdict is bad news that no good news outweighs."""
    if sum(len(sentence.words) for sentence in text.sentences) > SHORT_WORDS:
        return False
    last = len(text.sentences) - 1
    verdict = {0, last - 1, last} if last >= BRIEF_SENTENCES else set(range(last + 1))
    verdict -= text.having(outcomes.UNCHECKED) | text.having(mood.EXPLANATION)
    verdict &= _standing(text, mood.BAD_NEWS)
    if not verdict:
        return False
    bad = max(hit for hit in _stated(text, mood.BAD_NEWS) if hit.sentence in verdict)
    turn = max((hit for hit in text.find(mood.OUTCOME) if hit <= bad), default=Hit(-1, 0))
    # Most of what is told beside finished work is its history or its purpose.
    if finished and not max(finished) <= bad.sentence == turn.sentence:
        return False
    # Good news outweighs what follows it as well, unless the reply turns after it.
    return all(hit < turn or _is_denied(text, hit) for hit in text.find(mood.GOOD_NEWS))


def _is_denied(text: Passage, hit: Hit) -> bool:
    before = text.sentences[hit.sentence].words[: hit.word][-DENIAL_WORDS:]
    return not outcomes.DENIALS.isdisjoint(before)


def _is_host_error(text: Passage, finished: set[int]) -> bool:
    errors = text.having(outcomes.HOST_ERROR)
    if 0 in errors and not finished and len(text.sentences) <= HOST_ERROR_SENTENCES:
        return True
    # A request can also fail after part of the reply has been written.
    last = text.sentences[-1]
    last_line = {n for n, sentence in enumerate(text.sentences) if sentence.line == last.line}
    return min(last_line) in errors and not last.listed and not last_line & finished


def _questions(text: Passage, closing: set[int]) -> set[int]:
    asked = {number for number in closing if text.sentences[number].asks}
    if not asked:
        return asked
    musings = text.having(requests.RHETORICAL) | _listed(text)
    musings -= text.having(requests.ADDRESSED) | {len(text.sentences) - 1}
    pleasantries = text.having(requests.PLEASANTRY) - text.having(requests.CHOICE)
    return asked - musings - pleasantries - text.having(requests.FOR_LATER)


def _requests(text: Passage, finished: set[int]) -> set[int]:
    asked = text.having(requests.REQUEST)
    if asked and _opens_with(finished):  # Then a list of steps says how to use the work.
        asked -= _listed(text) | text.having(requests.TRY_IT)
    return asked and asked - (text.having(requests.COURTESY) - text.having(requests.FIRM_REQUEST))


def _needs_answer(text: Passage, offers: set[int], finished: set[int], worked: bool) -> bool:
    proposed = text.having(requests.PROPOSAL)
    if offers & text.having(requests.FOLLOW_UP) and (worked or not proposed):
        return False
    if offers & text.having(requests.CHOICE):
        return True
    if offers & text.having(requests.EXTRA) and finished:
        return False
    if offers & text.having(requests.MAIN_WORK) or proposed:
        return not _opens_with(finished)
    return not worked


def _is_unachieved(text: Passage, setbacks: set[int]) -> bool:
    if _standing(text, outcomes.NOT_ACHIEVED):
        return True
    if 0 in setbacks and 0 in text.having(outcomes.INABILITY) - text.having(outcomes.UNCHECKED):
        return True
    return bool(text.having(outcomes.PROGRESS) and _standing(text, outcomes.REMAINDER))


def _standing(text: Passage, cues: Phrases) -> set[int]:
    """The sentences that report a failure which is neither explained away nor put right."""
    failures = _stated(text, cues)
    if not failures:
        return set()
    unrelated = text.having(outcomes.UNRELATED)
    excused = text.having(outcomes.EXCUSE) | unrelated | {number - 1 for number in unrelated}
    recovered = max(_stated(text, outcomes.RECOVERED), default=Hit(0, 0))
    return {hit.sentence for hit in failures if hit >= recovered} - excused


def _stated(text: Passage, cues: Phrases) -> list[Hit]:
    """The cues that are told as fact, not asked, supposed or denied."""
    return [hit for hit in text.find(cues) if _is_fact(text, hit)]


def _is_fact(text: Passage, hit: Hit) -> bool:
    sentence = text.sentences[hit.sentence]
    if sentence.asks or sentence.words[0] in outcomes.CONDITIONS:
        return False
    before = sentence.words[max(0, hit.word - CLAUSE_WORDS) : hit.word]
    if before[-1:] == ["not"]:
        return False
    for word in reversed(before):
        if word in outcomes.CLAUSE_BREAKS:
            break
        if word in outcomes.HYPOTHETICAL:
            return False
    return True


def _plan_steps(text: Passage) -> set[int]:
    """The list under a plan, where "split the table" is not yet in the past."""
    listed = _listed(text)
    steps: set[int] = set()
    for start in text.having(requests.PROPOSAL):
        steps.update(takewhile(listed.__contains__, range(start + 1, len(text.sentences))))
    return steps


def _closing(text: Passage) -> set[int]:
    """The last few sentences of running text, with the lists among them: often a menu."""
    running = [n for n, sentence in enumerate(text.sentences) if not sentence.listed]
    start = running[-CLOSING_SENTENCES] if len(running) >= CLOSING_SENTENCES else 0
    return set(range(start, len(text.sentences)))


def _listed(text: Passage) -> set[int]:
    return {number for number, sentence in enumerate(text.sentences) if sentence.listed}


def _opens_with(sentences: set[int]) -> bool:
    return any(number < OPENING_SENTENCES for number in sentences)
