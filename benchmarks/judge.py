"""How well and how fast replies are judged: judge.py FILE

Each line of FILE is a JSON object with "text" and "kind" (done, question or failed).
"""

import argparse
import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from thanos_voice.decide.judge import judge

KINDS = ("done", "question", "failed")
REPEATS = 5
HUGE_CHARACTERS = 16 << 20
HOSTILE_UNITS = ("i ", "still fail ", "a. ", "a\n", "`", '"', "“", "://", "*", "? ", "- i would\n")


def read_examples(path):
    examples = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            if row["kind"] not in KINDS or not isinstance(row["text"], str):
                raise ValueError
        except (ValueError, KeyError, TypeError):
            sys.exit(f'{path}:{number}: expected an object with "text" and a "kind" of {KINDS}')
        examples.append((number, row["kind"], row["text"]))
    return examples or sys.exit(f"{path} has no replies")


def milliseconds(reply):
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        judge(reply)
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none to judge"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[2])
    parser.add_argument("file", type=Path)
    try:
        examples = read_examples(parser.parse_args().file)
    except OSError as error:
        sys.exit(f"Cannot read {error.filename}: {error.strerror}")
    results = [(number, kind, judge(text)) for number, kind, text in examples]
    table = Counter((kind, verdict) for _, kind, verdict in results)
    wrong = [number for number, kind, verdict in results if kind != verdict]
    not_done = [verdict for _, kind, verdict in results if kind != "done"]

    print(f"Right: {share(len(results) - len(wrong), len(results))}")
    print(f"Questions and failures called done: {share(not_done.count('done'), len(not_done))}")
    print(f"Wrong on lines: {', '.join(map(str, wrong)) or 'none'}\n")
    print(f"{'label / verdict':15}", *(f"{verdict:>9}" for verdict in KINDS))
    for kind in KINDS:
        print(f"{kind:15}", *(f"{table[kind, verdict]:9}" for verdict in KINDS))

    times = [milliseconds(text) for _, _, text in examples]
    huge = max(milliseconds(unit * (HUGE_CHARACTERS // len(unit))) for unit in HOSTILE_UNITS)
    print(f"\nTime a reply: median {statistics.median(times):.2f} ms, slowest {max(times):.2f} ms")
    print(f"Slowest hostile reply of 16 MB: {huge:.2f} ms")


if __name__ == "__main__":
    main()
