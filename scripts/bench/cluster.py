#!/usr/bin/env python
"""Time fits on partitioned data, and a simulation on one worker and on two.

The data are made partition by partition on the workers, and that time is included.
"""

from __future__ import annotations

import argparse
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd

from rlite import Interpreter

COLUMNS = 10
PARTITION_ROWS = 1_000_000
SLOPES = np.arange(1, COLUMNS) / 10
SIMULATION = """
covers <- function(i) {
    d <- data.frame(x = rnorm(200), z = runif(200))
    d$y <- rbinom(200, 1, plogis(d$x - d$z))
    fit <- summary(glm(y ~ x + z, binomial, d))$coefficients
    abs(fit["x", 1] - 1) < 1.96 * fit["x", 2]
}
NULL"""
VERBS = (
    "data |> filter(x1 > -1) |> group_by(bin = round(x2 * 100)) |> "
    "summarise(n = n(), mean = mean(y), sd = sd(y))",
    "lm(y ~ x1 + square, data |> filter(x2 > 0) |> mutate(square = x3^2))",
)
PEAK_MEMORY = """max(unlist(clusterEvalQ(cl, as.numeric(gsub("[^0-9]", "",
    grep("VmHWM", readLines("/proc/self/status"), value = TRUE))))))"""


def partition(number: int, rows: int = PARTITION_ROWS) -> pd.DataFrame:
    cells = np.random.default_rng(number).standard_normal((COLUMNS, rows))
    cells[0] += SLOPES @ cells[1:]
    return pd.DataFrame(cells.T, columns=["y", *(f"x{at}" for at in range(1, COLUMNS))], copy=False)


def timed(r: Interpreter, code: str) -> float:
    started = time.perf_counter()
    r.eval(f"{code}; NULL")
    return time.perf_counter() - started


def time_fits(r: Interpreter, millions: list[int]) -> None:
    print(
        "| Million rows | Seconds | Per million | Largest error of a slope | Peak MB of a worker |"
    )
    print("|---|---|---|---|---|")
    for at, count in enumerate([2, *millions]):
        r["data"] = dd.from_map(partition, range(count), meta=partition(0, 0))
        seconds = timed(r, "fit <- lm(y ~ ., data)")
        assert r.eval("nobs(fit)") == count * PARTITION_ROWS
        error, peak = abs(r.eval("coef(fit)[-1]") - SLOPES).max(), r.eval(PEAK_MEMORY) / 1024
        if at:  # the first only loads the code
            print(f"| {count} | {seconds:.1f} | {seconds / count:.3f} | {error:.1e} | {peak:.0f} |")


def time_verbs(r: Interpreter, millions: int) -> None:
    r["data"] = dd.from_map(partition, range(millions), meta=partition(0, 0))
    r.eval("library(dplyr); NULL")
    for code in VERBS:
        seconds, peak = timed(r, code), r.eval(PEAK_MEMORY) / 1024
        print(f"\n{code}\n{millions} million rows: {seconds:.1f} s, peak {peak:.0f} MB a worker")


def time_simulation(r: Interpreter, seconds: float) -> None:
    def run(nodes: str, count: int) -> float:
        return timed(r, f"clusterSetRNGStream(cl, 1); parSapply({nodes}, 1:{count}, covers)")

    r.eval(SIMULATION)
    run("cl", 6000)  # long enough for each worker to compile what is hot
    count = round(seconds * 2000 / run("cl[1]", 2000))
    one, two = run("cl[1]", count), run("cl", count)
    print(
        f"\n{count} logistic fits: {one:.1f} s on one worker, {two:.1f} s on two, {one / two:.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 25, 50, 100])
    parser.add_argument("--seconds", type=float, default=60, help="of simulation on one worker")
    options = parser.parse_args()
    with Interpreter() as r:
        r.eval('library(parallel); cl <- makeCluster(2, memory = "2GB"); NULL')
        time_fits(r, options.millions)
        time_verbs(r, max(options.millions))
        time_simulation(r, options.seconds)


if __name__ == "__main__":
    main()
