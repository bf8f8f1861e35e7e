"""Train the judge and score it: python -m training.train FILE

Each line of FILE is a JSON object with "text", "kind" (done, failed, question, working or unclear)
and "source" (owner/name, then anything after a colon). "language" is "en" unless given, and a
"stratum" of "random" marks the natural mix.
"""

import argparse
import statistics
import sys
import time
import tracemalloc
from collections import Counter
from pathlib import Path
from typing import get_args

from training.fit import examples, fit
from training.replies import EXAMPLES, HELD_OUT, KINDS, Reply, read_real, read_written

from thanos_voice import judge as package
from thanos_voice.judge import Verdict
from thanos_voice.judge.model import SURE_OF_DONE, VOCABULARIES_FILE, WEIGHTS_FILE, Model, parse

FOLDS = 10
CURVE = sorted({0.5, 0.6, 0.65, 0.76, 0.8, 0.85, SURE_OF_DONE})
RATES = ("unfinished: done", "finished: done", "natural: done", "finished: failed", "needs heard")
TEST_TITLES = {"en": "English", "en-everyday": "Everyday English", "other": "Unreadable"}
PASSES = 9
HOSTILE_CHARACTERS = 48_000
HOSTILE_UNITS = ("i ", "still fail ", "a. ", "a\n", "`", '"', "? ", "no he ", "失败，", "не ")

Judged = list[tuple[Reply, Verdict]]


def folds(real: list[Reply]) -> list[list[Reply]]:
    """Of about equal size. One owner's repositories stay together, as they share their habits."""
    owners = Counter(reply.repository.partition("/")[0] for reply in real)
    parts: list[list[Reply]] = [[] for _ in range(min(FOLDS, len(owners)))]
    for owner, _ in owners.most_common():
        min(parts, key=len).extend(r for r in real if r.repository.partition("/")[0] == owner)
    return parts


def rates(judged: Judged) -> list[str]:
    def share(kinds: tuple[str, ...], verdicts: tuple[str, ...], natural: bool = False) -> str:
        hits = [v in verdicts for r, v in judged if r.kind in kinds and (r.natural or not natural)]
        return f"{sum(hits)}/{len(hits)} {sum(hits) / len(hits):6.1%}" if hits else "none"

    return [
        share(KINDS[1:], ("done",)),
        share(("done",), ("done",)),
        share(("done",), ("done",), natural=True),
        share(("done",), ("failed",)),
        share(("question", "failed"), ("question", "failed")),
    ]


def print_table(title: str, judged: Judged) -> None:
    counts = Counter((reply.kind, verdict) for reply, verdict in judged)
    print(f"\n{title}\n{'':9}", *(f"{verdict:>9}" for verdict in get_args(Verdict)))
    for kind in KINDS:
        print(f"{kind:9}", *(f"{counts[kind, verdict]:9}" for verdict in get_args(Verdict)))


def print_held_out(real: list[Reply], written: list[Reply]) -> None:
    unseen = []
    for fold in folds(real):
        held = {reply.repository for reply in fold}
        model = parse(*fit([reply for reply in real if reply.repository not in held] + written))
        unseen += [(reply, model) for reply in fold]
    print_table("Repositories held out", [(r, model.judge(r.text)) for r, model in unseen])
    print("\nsure of done", *(f"{name:>17}" for name in RATES))
    for sure in CURVE:
        row = rates([(reply, model.judge(reply.text, sure)) for reply, model in unseen])
        print(f"{sure:4.2f} {'shipped' * (sure == SURE_OF_DONE):7}", *(f"{r:>17}" for r in row))


def print_written_tests(model: Model) -> None:
    sets: dict[str, Judged] = {}
    for path in sorted(HELD_OUT.glob("*.txt")):
        title = TEST_TITLES.get(path.stem, "Eight other languages")
        sets.setdefault(title, []).extend((r, model.judge(r.text)) for r in read_written(path))
    for title, judged in sets.items():
        print_table(f"Written tests: {title}", judged)


def print_cost(files: tuple[str, str], replies: list[Reply]) -> None:
    def once(text: str) -> float:
        start = time.thread_time()
        model.judge(text)
        return (time.thread_time() - start) * 1000

    def milliseconds(texts: list[str]) -> list[float]:
        """The best of several passes, since other work on the machine comes in bursts."""
        return list(map(min, *([once(text) for text in texts] for _ in range(PASSES))))

    tracemalloc.start()
    model = parse(*files)
    print(f"\nWeights and vocabularies: {tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB")
    tracemalloc.stop()
    times = milliseconds([reply.text for reply in replies])
    hostile = max(milliseconds([u * (HOSTILE_CHARACTERS // len(u)) for u in HOSTILE_UNITS]))
    print(f"A reply: median {statistics.median(times):.2f} ms, slowest {max(times):.2f} ms")
    print(f"Slowest hostile reply: {hostile:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[2])
    parser.add_argument("file", type=Path)
    parser.add_argument("--to", type=Path, default=Path(package.__file__).parent, metavar="FOLDER")
    parser.add_argument("--examples", type=Path, default=EXAMPLES, metavar="FOLDER")
    parser.add_argument("--no-scores", action="store_true", help="only write the weights")
    arguments = parser.parse_args()
    try:
        real, written = read_real(arguments.file), examples(arguments.examples)
        if not real:
            raise ValueError(f"{arguments.file} has no labelled replies")
        files = fit(real + written)
        arguments.to.mkdir(parents=True, exist_ok=True)
        for name, text in zip((WEIGHTS_FILE, VOCABULARIES_FILE), files, strict=True):
            (arguments.to / name).write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"Trained on {len(real)} real replies and {len(written)} examples, into {arguments.to}")
    if not arguments.no_scores:
        print_held_out(real, written)
        print_written_tests(parse(*files))
        print_cost(files, real)


if __name__ == "__main__":
    main()
