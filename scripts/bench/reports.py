#!/usr/bin/env python
"""Time whole processes that render the reports in `reports/`, or draw one plot, beside GNU R.

Both use the same pandoc. Each figure is the median of runs that take turns.
"""

import argparse
import functools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pypandoc
from runners import HERE, RLITE, gnu_r, table

_ENVIRONMENT = os.environ | {
    "LC_ALL": "en_US.UTF-8",
    "RSTUDIO_PANDOC": str(Path(pypandoc.__file__).parent / "files"),
}
PROGRAMS = {
    path.stem: f'rmarkdown::render("{path.name}", quiet = TRUE)'
    for path in sorted(HERE.glob("reports/*.Rmd"))
} | {"first_png": 'png("a.png"); plot(cars); invisible(dev.off())'}


def seconds(command: list[str], folder: str) -> tuple[float, float]:
    """Of the wall clock, and of CPU in the process and its children."""
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, env=_ENVIRONMENT, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def rows(names: list[str], runs: int, folder: str) -> Iterator[tuple[object, ...]]:
    for name in names:
        measures = [
            functools.partial(seconds, [*command, "-e", PROGRAMS[name]], folder)
            for command in (gnu_r(), RLITE)
        ]
        rounds = [[measure() for measure in measures] for _ in range(runs + 1)][1:]
        theirs, ours = (sorted(column)[runs // 2] for column in zip(*rounds, strict=True))
        yield name, theirs[0], ours[0], theirs[0] / ours[0], theirs[1], ours[1], theirs[1] / ours[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(PROGRAMS)}; default all")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(HERE / "reports", scratch, dirs_exist_ok=True)
        header = ("Seconds", "GNU R", "rlite", "Times as fast", "GNU R, CPU", "rlite, CPU", "Ratio")
        table("Reports", header, rows(options.names or list(PROGRAMS), options.runs, scratch))
