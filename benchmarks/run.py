"""`make bench`, or `make bench ARGS="hooks idle"` for some parts. It prints Markdown."""

import compileall
import sys

from benchmarks import size, speed
from benchmarks.measure import print_heading

from support.home import ROOT
from support.room import Room

PARTS = (
    speed.hooks,
    speed.templates,
    speed.under_strain,
    speed.fresh_lines,
    speed.restart,
    size.scaling,
    size.idle,
    size.burst,
)


def main(wanted):
    names = [part.__name__ for part in PARTS]
    if set(wanted) - set(names):
        sys.exit(f"The parts are: {' '.join(names)}")
    for folder in ("daemon", "client"):
        compileall.compile_dir(ROOT / folder, quiet=1)
    print_heading()
    with Room() as room:
        for part in PARTS:
            if not wanted or part.__name__ in wanted:
                part(room)


if __name__ == "__main__":
    main(sys.argv[1:])
