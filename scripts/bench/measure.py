"""Print the tables of docs/performance.md. Run it while nothing else does."""

import argparse
import functools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from runners import EMBEDDED, HERE, RLITE, console_seconds, gnu_r, medians, run, sections, table

Rows = Iterator[tuple[object, ...]]


def workloads(options: argparse.Namespace) -> None:
    blanks = ("", "") if options.interfaces else ()

    def rows(group: str) -> Rows:
        ratios = []
        for name, code in sections(HERE / "workloads" / f"{group}.R").items():
            outputs = set()

            def seconds(command: list[str], code: str = code, outputs: set[str] = outputs) -> float:
                done = run(command, code)
                outputs.add(done.printed)
                return done.times[0]

            theirs, ours = medians(
                options.runs, *(functools.partial(seconds, each) for each in (gnu_r(), RLITE))
            )
            ratios.append(theirs / ours)
            others = (console_seconds(code), seconds(EMBEDDED)) if options.interfaces else ()
            yield name + " (OUTPUT DIFFERS)" * (len(outputs) > 1), theirs, ours, ratios[-1], *others
        yield "**Geometric mean**", "", "", statistics.geometric_mean(ratios), *blanks

    for group in sorted(path.stem for path in HERE.glob("workloads/*.R")):
        if options.group not in (None, group):
            continue
        header = ("Seconds", "GNU R", "rlite", "Times as fast", "In the console", "From Python")
        table(group.title(), header[: 4 + len(blanks)], rows(group))


def specialists(_options: argparse.Namespace) -> None:
    import specialists as peers

    table("Million-row fits", peers.FIT_HEADER, peers.fits())
    table("Reading a CSV file", ("Seconds, warm", "rlite", "fread", "GNU R"), peers.reading())


def whole_process(programs: dict[str, str], runs: int) -> Rows:
    for name, code in programs.items():
        measures = (
            lambda command=command, code=code: run(command, code).seconds
            for command in (gnu_r(), RLITE)
        )
        try:
            theirs, ours = medians(runs, *measures)
        except RuntimeError:  # it needs something that one of the two lacks
            continue
        yield name, theirs, ours, theirs / ours


_WHOLE = ("Seconds, whole process", "GNU R", "rlite", "Times as fast")


def startup(_options: argparse.Namespace) -> None:
    programs = {f"`{code}`": code for code in ("1 + 1", "summary(lm(mpg ~ wt, mtcars))")}
    scatter = 'png("a.png"); plot(rnorm(2e5), rnorm(2e5)); invisible(dev.off())'
    table(
        "Start-up and drawing",
        _WHOLE,
        whole_process(programs | {"200,000 points to PNG": scatter}, 11),
    )


def examples(options: argparse.Namespace) -> None:
    programs = {
        path.stem: path.read_text() for path in sorted((HERE.parent / "examples").glob("*.R"))
    }
    table("Shipped examples", _WHOLE, whole_process(programs, options.runs))
    if options.help_pages:
        pages = {
            name: code
            for path in options.help_pages.glob("*.R")
            for name, code in sections(path).items()
        }
        timings = sorted(whole_process(pages, 1), key=lambda row: row[-1])
        mean = statistics.geometric_mean(row[-1] for row in timings)
        table(
            "Help pages, slowest first",
            _WHOLE,
            [*timings[:10], (f"**All {len(timings)}**", "", "", mean)],
        )


def functions(options: argparse.Namespace) -> None:
    """Each line of functions.R after its set-up: many times at 10 elements, and once at a million."""
    setup, calls = sections(HERE / "functions.R").values()
    lines = [line for line in calls.splitlines() if line]
    for size, repeats in ((10, 2000), (1_000_000, 1)):
        timed = "".join(f"timed(for (round in 1:{repeats}) {line})\n" for line in lines)
        theirs, ours = (
            run(command, f"n <- {size}\n{setup}{timed}").times for command in (gnu_r(), RLITE)
        )
        rows = sorted(
            ((f"`{line}`", a, b, a / b) for line, a, b in zip(lines, theirs, ours, strict=True)),
            key=lambda row: row[-1],
        )
        long = [row for row in rows if row[1] > 0.05 or options.all]
        mean = (f"**All {len(rows)}**", "", "", statistics.geometric_mean(row[-1] for row in rows))
        title = (
            f"{repeats} calls at {size} elements: the slowest of those that take GNU R over 50 ms"
        )
        table(
            title,
            ("Seconds", "GNU R", "rlite", "Times as fast"),
            [*long[: None if options.all else 6], mean],
        )


def growth(_options: argparse.Namespace) -> None:
    def rows() -> Rows:
        for name, code in sections(HERE / "growth.R").items():
            small, large = (
                run(RLITE, f"options(rlite.native = FALSE); n <- {n}\n{code}", weighed=True)
                for n in (50_000, 500_000)
            )
            yield (
                name,
                small.times[0],
                large.times[0],
                large.times[0] / small.times[0],
                large.megabytes / small.megabytes,
            )

    table("Growth", ("Seconds", "50,000", "500,000", "Time ratio", "Peak memory ratio"), rows())


def crossing(_options: argparse.Namespace) -> None:
    import numpy as np
    import pandas as pd

    import rlite

    frame, r = pd.DataFrame(np.random.default_rng(1).random((1_000_000, 10))), rlite.Interpreter()

    def timed(action: object) -> float:
        started = time.perf_counter()
        action()  # type: ignore[operator]
        return time.perf_counter() - started

    actions = frame.copy, lambda: r.__setitem__("d", frame), lambda: r["d"]
    seconds = medians(9, *(functools.partial(timed, action) for action in actions))
    table(
        "Crossing",
        ("Seconds", "`frame.copy()`", "Into R", "Out of R"),
        [("A million rows by ten columns", *seconds)],
    )


def polynomial(options: argparse.Namespace) -> None:
    """polyFit at degree 15 on the census data, beside GNU R's lm.fit at degree 10."""
    with tempfile.TemporaryDirectory() as folder:
        load = f"setwd({str(options.census.resolve())!r}); library(polyreg); getPE()\n"
        load += "d <- pe[, c(1, 2, 4, 6, 7, 12:16, 3)]\n"
        terms = repr(str(Path(folder, "terms.rds")))
        run(
            RLITE,
            f"{load}saveRDS(as.matrix(polyFit(d, deg = 10)$poly.xy), {terms}, compress = FALSE)",
        )
        ours = run(RLITE, f"{load}timed(polyFit(d, deg = 15))", weighed=True)
        theirs = run(
            gnu_r(),
            f"x <- readRDS({terms}); timed(lm.fit(cbind(1, x[, -ncol(x)]), x[, ncol(x)]))",
            weighed=True,
        )
    rows = (
        ("rlite, degree 15 (3,790 terms)", ours),
        ("GNU R's `lm.fit`, degree 10 (1,630 terms)", theirs),
    )
    table(
        "Polynomial fits",
        ("20,090 rows", "Seconds", "Peak MB"),
        ((name, done.times[0], round(done.megabytes)) for name, done in rows),
    )


def cluster(_options: argparse.Namespace) -> None:
    print("\n## Two workers\n", flush=True)
    subprocess.run([sys.executable, HERE / "cluster.py"], check=True)


PARTS = {
    part.__name__: part
    for part in (
        workloads,
        specialists,
        startup,
        examples,
        functions,
        growth,
        crossing,
        polynomial,
        cluster,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all"
    )
    parser.add_argument("--group", help="only this file of workloads, such as loops")
    parser.add_argument(
        "--interfaces", action="store_true", help="also time the console and Python"
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--all", action="store_true", help="list every function, not only the slowest"
    )
    parser.add_argument(
        "--help-pages", type=Path, metavar="DIR", help="also time the case files there"
    )
    parser.add_argument(
        "--census",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where prgeng.txt is, if not to be downloaded",
    )
    chosen = parser.parse_args()
    for name in chosen.parts or PARTS:
        PARTS[name](chosen)
