"""A linear model that weighs a reply's features, and the verdict that follows from its odds.

training/train.py writes the two files that it reads. docs/judge.md is the model card.
"""

import math
import pkgutil
import re
from functools import cache
from typing import Any, NamedTuple

from thanos_voice.judge import Verdict
from thanos_voice.judge.features import (
    Features,
    fails_plainly,
    features_of,
    is_short,
    may_state_failure,
    still_waits,
    strength,
    turns_to_user,
)
from thanos_voice.judge.languages import GOOD_NEWS, Vocabularies, readable_language
from thanos_voice.judge.open_items import has_open_items
from thanos_voice.judge.text import closing, sentences_of

# By group and feature: the log odds of a failure, a question and unfinished work, against `done`.
Weights = dict[str, dict[str, tuple[int, ...]]]

WEIGHTS_FILE, VOCABULARIES_FILE = "weights.tsv", "vocabularies.tsv"
WEIGHT_UNIT = 0.01
# The chance that each verdict needs. A false victory costs more than a modest `stopped`.
SURE_OF_DONE = 0.72
MARGIN = 0.1  # More for `done` where the reply asks or waits for something.
SURE_OF_FAILURE, SURE_OF_PLAIN_FAILURE = 0.8, 0.55
SURE_OF_UNSTATED_FAILURE = 0.9  # Where only its words are bad, as in "Large files are rejected".
SURE_OF_QUESTION = 0.25


class Chances(NamedTuple):
    done: float
    failed: float
    question: float
    working: float


class Model(NamedTuple):
    weights: Weights
    vocabularies: Vocabularies

    def judge(
        self, reply: str, sure_of_done: float = SURE_OF_DONE, *, words_suffice: bool = False
    ) -> Verdict:
        sentences = sentences_of(reply)
        if not sentences:
            return "done"
        language = readable_language(sentences, self.vocabularies)
        if not language:
            return "question" if any(sentences[n].asks for n in closing(sentences)) else "stopped"
        features = features_of(reply, sentences, language)
        chances = self.chances(features)
        asked = turns_to_user(features)
        if chances.done >= sure_of_done + MARGIN * (asked or still_waits(features)):
            # Outside English the judge knows too few words to trust the absence of bad ones.
            vouched = language == "en" or GOOD_NEWS in features["other cue"]
            return "done" if vouched and not has_open_items(reply) else "stopped"
        plain = is_short(sentences) or fails_plainly(features)
        if chances.failed >= (SURE_OF_PLAIN_FAILURE if plain else SURE_OF_FAILURE):
            is_sure = words_suffice or chances.failed >= SURE_OF_UNSTATED_FAILURE
            if is_sure or may_state_failure(sentences, features):
                return "failed"
        # "It has a question" is true even of an offer that turns out to be optional.
        if asked or chances.question >= max(SURE_OF_QUESTION, *chances[1:]):
            return "question"
        return "stopped"

    def chances(self, features: Features) -> Chances:
        logits = [0.0] * len(Chances._fields)
        for group, names in features.items():
            rows = filter(None, map(self.weights.get(group, {}).get, names))
            scale = strength(group, names) * WEIGHT_UNIT
            for kind, column in enumerate(zip(*rows, strict=True), 1):
                logits[kind] += sum(column) * scale
        odds = [math.exp(logit - max(logits)) for logit in logits]
        return Chances(*(share / sum(odds) for share in odds))


@cache
def shipped() -> Model:
    """Read at the first reply, so that the daemon starts without it."""
    return parse(_read(WEIGHTS_FILE), _read(VOCABULARIES_FILE))


def parse(weights: str, vocabularies: str) -> Model:
    model = Model({}, {})
    shared: dict[object, Any] = {}  # Equal names, weights and rows are one object each.
    number = cache(int)
    for found in re.finditer(".+", weights):  # A list of them all would leave holes in the heap.
        group, name, *row = found[0].split("\t")
        numbers = tuple(map(number, row))
        name, numbers = shared.setdefault(name, name), shared.setdefault(numbers, numbers)
        model.weights.setdefault(group, {})[name] = numbers
    for line in vocabularies.splitlines():
        language, words = line.split("\t")
        model.vocabularies[language] = frozenset(words.split())
    return model


def _read(name: str) -> str:
    return (pkgutil.get_data(__name__, name) or b"").decode()
