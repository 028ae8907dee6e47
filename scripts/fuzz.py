#!/usr/bin/env python3
"""Feed damaged input to a reader. Anything but a result or an R error is reported, with the input."""

import argparse
import collections
import contextlib
import faulthandler
import io
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

from rlite.engine import Session
from rlite.engine.toplevel import run_script
from rlite.frontends.sessions import new_session
from rlite.values import RError

ROOT = Path(__file__).resolve().parent.parent
OBJECTS = (
    "list(iris[1:3, ], lm(dist ~ speed, cars[1:4, ]), function(x, ...) x + 1, quote(f(a = 1)), 1:9,"
    " list2env(list(a = 1i, b = raw(2))), as.Date('2020-01-02'), matrix(letters[1:4], 2), sum)"
)
TABLES = (
    "write.csv(head(iris), 'seed1'); write.csv2(head(airquality), 'seed2');"
    " write.table(head(mtcars), 'seed3'); writeLines(c('Title', '', 'a;b', '1,5;\"x;y\"'), 'seed4')"
)
PACKAGE = (
    "writeLines(c('Package: a', 'Version: 1.0-2', 'Imports: b (>= 1.2),', '  c', 'Title: T'), 'seed1');"
    " writeLines(c('\\\\name{f}\\\\alias{f}\\\\title{T}', '\\\\usage{f(x)} % note',"
    " '\\\\arguments{\\\\item{x}{a \\\\code{b}}}\\\\examples{f(1) \\\\dontrun{g}}'), 'seed2')"
)
NAMESPACE = (
    "dir.create('a/R', recursive = TRUE); dir.create('lib'); writeLines('f <- function(x) 1', 'a/R/f.R');"
    " writeLines(c('Package: a', 'Version: 1.0'), 'a/DESCRIPTION'); writeLines(c('export(f)',"
    " 'importFrom(stats, lm)', 'S3method(print, a, f)', 'if (TRUE) exportPattern(\"^f\")'), 'seed1')"
)
# For each reader: R code that writes the seeds, and R code that reads the file "input".
READERS = {
    "parser": ("", "x <- deparse(parse('input', keep.source = runif(1) < 0.5))"),
    "tables": (
        TABLES,
        "try(read.csv('input')); try(read.table('input')); readr::read_csv('input')",
    ),
    "rds": (
        f"x <- {OBJECTS}; for (i in seq_along(x)) saveRDS(x[[i]], paste0('seed', i), compress = FALSE)",
        "x <- readRDS('input')",
    ),
    "namespaces": (
        NAMESPACE,
        "file.copy('input', 'a/NAMESPACE', TRUE); install.packages('a', 'lib', repos = NULL)",
    ),
    "packages": (PACKAGE, "try(read.dcf('input')); x <- tools::parse_Rd('input')"),
}
_SPECIAL = [
    b"\0",
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    *(bytes([c]) for c in b"\n\r\"',;\\{}()%#`"),
]


def damaged(rng: random.Random, seeds: list[bytes]) -> bytes:
    data = bytearray(rng.choice(seeds))
    for _ in range(rng.choice((1, 1, 2, 5))):
        at, other = rng.randrange(len(data) + 1), rng.choice(seeds)
        start = rng.randrange(len(other))
        piece = rng.choice((rng.randbytes(1), rng.choice(_SPECIAL), other[start : start + 12], b""))
        data[at : at + rng.choice((0, len(piece), len(piece), 8))] = piece
    return bytes(data)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faulthandler.enable()
    faults: list[RError] = []
    Session.note_fault = lambda _session, fault: faults.append(fault)  # type: ignore[method-assign, assignment]
    rng, (setup, read) = random.Random(options.seed), READERS[options.reader]
    output, places, tries = io.StringIO(), collections.Counter[str](), 0
    session = new_session(stdout=output, stderr=output)
    with tempfile.TemporaryDirectory() as folder, session.running():
        session.folder = folder
        run_script(setup, "setup")
        seeds = [path.read_bytes() for path in Path(folder).glob("seed*")] or [
            code[:400]
            for path in ROOT.glob("tests/cases/base/*.R")
            for code in path.read_bytes().split(b"#:")[1:]
        ]
        end = time.monotonic() + options.seconds
        while time.monotonic() < end:
            Path(folder, "input").write_bytes(data := damaged(rng, seeds))
            faulthandler.dump_traceback_later(60, exit=True)
            with contextlib.suppress(RError):
                run_script(read, "read")
            for fault in faults:
                place = traceback.format_exception(fault.__cause__)[-2].strip()
                places[place] += 1
                if places[place] == 1:
                    print(f"{place}\n{fault.message}\n{data[:300]!r}\n", flush=True)
            faults.clear()
            output.seek(0)
            tries += 1
    print(f"{options.reader}: {tries} inputs, {places.total()} faults at {len(places)} places")
    return int(bool(places))


if __name__ == "__main__":
    sys.exit(main())
