"""Fuzzy c-means (Bezdek 1981)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    attr,
    integer,
    length,
    matrix,
    record,
    row_count,
)


def _first_centres(x: Array, given: Value) -> Array:
    if length(given) > 1:
        centres = labelled_matrix(given)[0]
        if centres.shape[1] != x.shape[1] or len(np.unique(centres, axis=0)) < len(centres):
            raise RError("Initial centers must be distinct, and have the columns of 'x'.")
        return centres
    distinct = labelled_matrix(invoke("unique", matrix(x)))[0]
    if not 1 <= (count := as_int(given)) <= len(distinct):
        raise RError("More cluster centers than distinct data points.")
    centres = x[sample_positions(len(x), count) - 1]
    is_distinct = len(np.unique(centres, axis=0)) == count
    return centres if is_distinct else distinct[sample_positions(len(distinct), count) - 1]


@builtin(
    """cmeans(x, centers, iter.max = 100, verbose = FALSE, dist = "euclidean", method = "cmeans",
    m = 2, rate.par = NULL, weights = 1, control = list())"""
)
def fuzzy_means(
    context: Context,
    table: Value,
    given: Value,
    most: int,
    is_verbose: bool,
    _distance: Unsupported,
    _method: Unsupported,
    power: float,
    _rate: Unsupported,
    shares: Value,
    control: List,
) -> Value:
    """Give each row a share in each cluster, around `centers` or that many random rows."""
    x, rows, names = labelled_matrix(table)
    if not x.size or not np.isfinite(x).all() or most < 1 or not power > 1 or not length(shares):
        raise RError("'x' must hold finite numbers, 'iter.max' be positive and 'm' above 1")
    centres, weights = _first_centres(x, given), np.resize(as_doubles(shares), len(x))[:, None]
    sample_positions(len(x), len(x))  # R shuffles the rows, which matters only to later draws
    tolerance = as_number(control.get("reltol") or np.finfo(float).eps ** 0.5)

    def judged() -> tuple[Array, float]:
        squares = ((x[:, None] - centres) ** 2).sum(2)
        pulls = np.where(
            (squares == 0).any(1, keepdims=True), squares == 0, squares ** (-1 / (power - 1))
        )
        found = pulls / pulls.sum(1, keepdims=True)
        return found, (weights * found**power * squares).sum() / weights.sum()

    (memberships, error), step = judged(), 0
    while (step := step + 1) <= most:
        masses, last = weights * memberships**power, error
        centres = masses.T @ x / masses.sum(0)[:, None]
        memberships, error = judged()
        is_done = bool(abs(last - error) < tolerance * (last + tolerance))
        write(f"Iteration: {step:3}{' converged' * is_done}, Error: {error:13.10f}\n" * is_verbose)
        if is_done:
            break
    clusters, labels = memberships.argmax(1) + 1, numbered(len(centres))
    fields = {
        "centers": matrix(centres, labels, names),
        "size": integer(np.unique(clusters, return_counts=True)[1]),
        "cluster": integer(clusters, names=rows),
        "membership": matrix(memberships, rows, labels),
        "iter": float(step - 1),
        "withinerror": error,
        "call": context.matched_call(),
    }
    return record(fields, "fclust")


@builtin("print.fclust(x, ...)")
def print_means(fit: List, dots: LazyDots) -> Invisible:
    """Print the centres, the memberships and the nearest crisp clustering."""
    write(f"Fuzzy c-means clustering with {row_count(fit.get('centers'))} clusters\n")
    for heading, part in (
        ("Cluster centers", fit.get("centers")),
        ("Memberships", fit.get("membership")),
        ("Closest hard clustering", fit.get("cluster")),
        ("Available components", attr(fit, "names")),
    ):
        write(f"\n{heading}:\n")
        invoke("print", part, dots)
    return Invisible(fit)
