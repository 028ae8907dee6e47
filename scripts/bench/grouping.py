#!/usr/bin/env python
"""Time dplyr's verbs in rlite beside GNU R's dplyr, data.table and polars, on the same data.

Each cell is the least of a few runs in one process: seconds of wall clock, and of CPU in brackets.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from runners import RLITE, gnu_r

import rlite

_SALES = """n <- 5e6; d <- data.frame(shop = sample(sprintf("s%03d", 1:100), n, TRUE),
    day = sample(100L, n, TRUE), units = sample(5L, n, TRUE), price = round(runif(n, 1, 99), 2))"""
_USERS = "n <- 3e6; d <- data.frame(user = sample(2e5, n, TRUE), a = runif(n), b = runif(n))"
_ORDERS = """d <- data.frame(customer = sample(sprintf("c%06d", 1:3e5), 3e6, TRUE), amount = runif(3e6))
    e <- data.frame(customer = sprintf("c%06d", sample(4e5, 2.5e5)), region = sample(LETTERS, 2.5e5, TRUE))"""
_TIMING = """for (i in 1:%d) { t <- system.time(r <- %s); cat(t[[3]], t[[1]] + t[[2]], "\\n") }
cat(gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)), 0, "\\n")"""
_A, _B = pl.col("a"), pl.col("b")


class Task(NamedTuple):
    data: str
    dplyr: str
    data_table: str
    polars: Callable[[Any, Any], object]


TASKS = {
    "5 million rows into 10,000 groups": Task(
        _SALES,
        'd |> group_by(shop, day) |> summarise(u = sum(units), p = mean(price), n = n(), .groups = "drop")',
        "d[, .(u = sum(units), p = mean(price), n = .N), keyby = .(shop, day)]",
        lambda d, _: (
            d.group_by("shop", "day")
            .agg(pl.sum("units"), pl.mean("price"), pl.len())
            .sort("shop", "day")
        ),
    ),
    "3 million rows into 200,000 groups, with a median": Task(
        _USERS,
        "d |> group_by(user) |> summarise(hi = max(a), lo = min(b), m = median(a))",
        "d[, .(hi = max(a), lo = min(b), m = median(a)), keyby = user]",
        lambda d, _: d.group_by("user").agg(hi=_A.max(), lo=_B.min(), m=_A.median()).sort("user"),
    ),
    "Join 3 million rows on text, and total": Task(
        _ORDERS,
        'd |> left_join(e, by = "customer") |> count(region, wt = amount)',
        'e[d, on = "customer"][, .(n = sum(amount)), keyby = region]',
        lambda d, e: (
            d.join(e, "customer", how="left", maintain_order="left")
            .group_by("region")
            .agg(pl.sum("amount"))
            .sort("region")
        ),
    ),
    "The top two rows of 200,000 groups": Task(
        _USERS,
        "d |> slice_max(a, n = 2, by = user)",
        "d[order(-a), head(.SD, 2), by = user]",
        lambda d, _: d.sort("a", descending=True).group_by("user").head(2),
    ),
    "A quantile, and a user's function across columns": Task(
        _USERS + "; ratio <- function(x) sd(x) / mean(x)",
        "d |> summarise(q = quantile(a, 0.9), across(a:b, ratio), .by = user)",
        "d[, .(q = quantile(a, 0.9), a = ratio(a), b = ratio(b)), by = user]",
        lambda d, _: d.group_by("user").agg(
            q=_A.quantile(0.9, "linear"), a=_A.std() / _A.mean(), b=_B.std() / _B.mean()
        ),
    ),
}


def _cell(runs: list[tuple[float, float]]) -> str:
    return f"{min(wall for wall, _ in runs):.3f} ({min(cpu for _, cpu in runs):.3f})"


def _in_r(command: list[str], setup: str, code: str, times: int) -> tuple[str, int]:
    """The cell, and the peak megabytes of the process."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "task.R")
        script.write_text(f"set.seed(1)\n{setup}\n{_TIMING % (times, code)}")
        printed = subprocess.run(
            [*command, script], capture_output=True, text=True, check=True
        ).stdout
    *runs, (peak, _) = (tuple(map(float, line.split())) for line in printed.splitlines())
    return _cell(runs), round(peak / 1024)


def _in_polars(task: Task) -> str:
    with rlite.Interpreter() as r:
        r.eval(f"set.seed(1); e <- data.frame(x = 1); {task.data}; NULL")
        frames = [pl.from_pandas(r[name]) for name in "de"]
    runs = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), time.process_time()
        task.polars(*frames)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return _cell(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="part of a task's name")
    wanted = parser.parse_args().only
    print("| Seconds (CPU) | rlite | data.table | polars | dplyr | rlite's peak MB | dplyr's |")
    print("|---|---|---|---|---|---|---|")
    tables = 'library(data.table); setDTthreads(2); setDT(d); if (exists("e")) setDT(e)'
    for name, task in TASKS.items():
        if wanted in name:
            setup = f"library(dplyr); {task.data}"
            ours, theirs = _in_r(RLITE, setup, task.dplyr, 3), _in_r(gnu_r(), setup, task.dplyr, 1)
            table = _in_r(gnu_r(), f"{task.data}; {tables}", task.data_table, 2)[0]
            cells = (name, ours[0], table, _in_polars(task), theirs[0], ours[1], theirs[1])
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
