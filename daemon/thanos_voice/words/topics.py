"""What a turn was about, so that a fitting template can be chosen."""

from collections import Counter

from thanos_voice.events import Topic
from thanos_voice.words.patterns import deferred

PROMPT_CHARACTERS = 400
REPLY_CHARACTERS = 600
PROMPT_WEIGHT = 2  # The request names the aim; the reply also lists the chores around it.
OPENING_WORDS = 4
OPENING_WEIGHT = 2  # "Delete the old tests" is a deletion: the verb comes first.
MIN_SCORE = 2

# Topic → (words that settle it, words that only hint). A tie goes to the earlier topic.
_VOCABULARY: dict[Topic, tuple[str, str]] = {
    "deletion": (
        "delete deleted deleting deletion remove removed removing purge purged prune pruned "
        "wipe wiped erase erased uninstall uninstalled rm rid",
        "drop dropped unused dead obsolete stale cleanup leftover",
    ),
    "deployment": (
        "deploy deploys deployed deploying deployment redeploy redeployed publish published "
        "release released ship shipped rollout",
        "production prod staging live push pushed terraform helm kubernetes vercel",
    ),
    "tests": (
        "test tests testing pytest jest vitest rspec playwright coverage flaky e2e",
        "suite specs assertion assertions fixture fixtures mock mocks",
    ),
    "writing": (
        "readme docs documentation changelog docstring docstrings blog essay article proofread "
        "reword reworded tutorial prose email",
        "document documented draft drafted guide wording paragraph chapter notes post md",
    ),
    "code": (
        "code implement implemented refactor refactored bug bugs debug function functions "
        "endpoint component",
        "fix fixed add added rename renamed class method module feature api handler parser "
        "script crash type types compile lint py ts tsx js jsx go rs java rb cpp swift kt",
    ),
}
_WEIGHTS = {
    word: (topic, weight)
    for topic, (strong, weak) in _VOCABULARY.items()
    for words, weight in ((strong, 2), (weak, 1))
    for word in words.split()
}
_WORD = deferred(r"[a-z0-9']+")
_NEGATIONS = frozenset(["not", "don't", "dont", "never", "without", "no", "didn't", "haven't"])
_PASSING = frozenset(["pass", "passes", "passed", "passing", "green"])
NEARBY_WORDS = 2


def topic_of(prompt: str, reply: str) -> Topic | None:
    """The topic that the openings of the prompt and the reply point to, if any does."""
    scores = Counter[Topic]()
    for text, weight in (
        (prompt[:PROMPT_CHARACTERS], PROMPT_WEIGHT),
        (reply[:REPLY_CHARACTERS], 1),
    ):
        for topic, score in _scores(text).items():
            scores[topic] += score * weight
    best = max(_VOCABULARY, key=scores.__getitem__)
    return best if scores[best] >= MIN_SCORE else None


def _scores(text: str) -> Counter[Topic]:
    words = _WORD.findall(text.lower().replace("’", "'"))
    scores = Counter[Topic]()
    counted = set()
    for index, word in enumerate(words):
        if word not in _WEIGHTS or word in counted:
            continue
        topic, weight = _WEIGHTS[word]
        if not _NEGATIONS.isdisjoint(words[max(0, index - NEARBY_WORDS) : index]):
            continue
        # Nearly every turn ends by saying that the tests pass, whatever it was about.
        if topic == "tests" and not _PASSING.isdisjoint(words[index : index + NEARBY_WORDS + 1]):
            scores[topic] += 1
        else:
            scores[topic] += weight * (OPENING_WEIGHT if index < OPENING_WORDS else 1)
        counted.add(word)
    return scores
