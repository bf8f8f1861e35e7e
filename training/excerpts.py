"""Fit the weights that choose an excerpt: python -m training.excerpts FILE

FILE holds the replies, as for training.train. The grades of their lines are in excerpt_grades.tsv,
by checksum, so that none of their text is kept here. A line without a grade is not used, and one
with several counts as their mean.
"""

import argparse
import functools
import statistics
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from training.fit import publishable
from training.replies import Reply, read_real

from thanos_voice.words import ranking
from thanos_voice.words.leads import in_place_of_question, leads, with_leads
from thanos_voice.words.length import MAX_WORDS
from thanos_voice.words.outline import outline
from thanos_voice.words.pairs import pairs
from thanos_voice.words.questions import asked
from thanos_voice.words.ranking import Choice, Ranking, best_first

GRADES = Path(__file__).with_name("excerpt_grades.tsv")
# Useful, useful in part, empty, garbled, misleading. A second grader saw no "in part", and gave U.
WORTH = {"A": 1.0, "U": 0.9, "B": 0.4, "E": 0.0, "G": -0.8, "M": -1.2}
PENALTY = 15
# Only the order of one reply's lines counts, so most of what they share is taken out before the
# fit. The rest keeps a worth comparable with the fixed ones that decide on a template.
SHARED_PART = 0.6
MIN_WEIGHT = 0.035  # Smaller ones would cost the daemon memory, and change nothing.

Grades = dict[str, dict[str, str]]  # By the checksums of the reply and of the line.


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.lower().encode()):08x}"


def read_grades(path: Path) -> Grades:
    """A row is a reply's checksum, then a cell for each line: its grades and its checksum."""
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return {reply: {cell[-8:]: cell[:-8] for cell in cells} for reply, *cells in rows}


_outline = functools.cache(outline)


def _ranking(reply: Reply) -> Ranking:
    return Ranking(_outline(reply.text), "stopped" if reply.kind == "working" else "done")


def _lines(reply: Reply) -> list[Choice]:
    ranked = _ranking(reply)
    return best_first([line for at in ranked.places for line in ranked.lines(at, MAX_WORDS)])


def _pairs(reply: Reply) -> Iterator[Choice]:
    ranked = _ranking(reply)
    return pairs(ranked, ranked.best(MAX_WORDS), MAX_WORDS)


def _questions(reply: Reply) -> Iterator[Choice]:
    ranked = _ranking(reply)
    yield from in_place_of_question(ranked.found, ranked.best(MAX_WORDS))
    for ask in asked(ranked.found, MAX_WORDS):
        yield from with_leads(ranked, ask, leads(ranked, ask, MAX_WORDS), MAX_WORDS)


# In this order, since the later ones are built on the worth of single lines.
GROUPS: list[tuple[str, set[str], Callable[[Reply], Iterable[Choice]]]] = [
    ("done", {"done", "working"}, _lines),
    ("done pair", {"done", "working"}, _pairs),
    ("question", {"question"}, _questions),
]


def fit(replies: list[Reply], grades: Grades) -> str:
    """Returns the text of the weights' file, and leaves those weights in use."""
    ranking.weights().update({group: {} for group, _, _ in GROUPS})
    rows = []
    for group, kinds, choices_of in GROUPS:
        graded = [
            (reply, choice, statistics.fmean(WORTH[grade] for grade in given))
            for reply in replies
            if reply.kind in kinds and (known := grades.get(checksum(reply.text)))
            for choice in choices_of(reply)
            if (given := known.get(checksum(choice.line)))
        ]
        allowed = publishable((reply, choice.traits) for reply, choice, _ in graded)
        if not allowed:
            raise ValueError(f"Too few {group} lines have a grade. Add replies, or their grades")
        large = {name for name, w in _regress(graded, allowed).items() if abs(w) >= MIN_WEIGHT}
        ranking.weights()[group] = fitted = _regress(graded, large)
        rows += [f"{group}\t{name}\t{weight}\n" for name, weight in fitted.items()]
    return "".join(rows)


def _regress(graded: list[tuple[Reply, Choice, float]], names: set[str]) -> dict[str, float]:
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: float(value) for name, value in choice.traits.items() if name in names}
        for _, choice, _ in graded
    )
    worths = numpy.array([worth for _, _, worth in graded])
    members = DictVectorizer().fit_transform({reply.text: 1} for reply, _, _ in graded)
    means = normalize(members.T, "l1") * SHARED_PART
    regression = Ridge(PENALTY, fit_intercept=False, tol=1e-8)
    regression.fit(matrix - members @ (means @ matrix), worths - members @ (means @ worths))
    rounded = (round(weight, 3) for weight in regression.coef_.tolist())
    return dict(zip(vectorizer.feature_names_, rounded, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[2])
    parser.add_argument("file", type=Path)
    parser.add_argument("--grades", type=Path, default=GRADES, metavar="FILE")
    parser.add_argument("--to", type=Path, default=Path(ranking.__file__).parent, metavar="FOLDER")
    arguments = parser.parse_args()
    try:
        text = fit(read_real(arguments.file), read_grades(arguments.grades))
        (arguments.to / ranking.WEIGHTS_FILE).write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"Fitted {len(text.splitlines())} weights for excerpts, into {arguments.to}")


if __name__ == "__main__":
    main()
