"""Bands, counts and cumulants from resamples (Davison and Hinkley, 1997)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    length,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
)


@builtin("envelope(boot.out = NULL, mat = NULL, level = 0.95, index = TRUE)")
def envelope(resamples: Value, curves: Value, level: Value, index: Value) -> Value:
    """Pointwise and overall bands for the curves in the rows of `mat`, or of a bootstrap's `t`.

    `index` picks the columns.
    """
    if length(level) > 1:
        unsupported("separate levels for the two bands")
    curves = resamples.get("t") if isinstance(resamples, List) else curves
    cells = numeric_matrix(invoke("[", curves, True, index, drop=False), "mat")
    count, outside = len(cells), 1 - as_number(level)
    if cells.shape[1] < 2 or not 0 < outside < 1:
        raise RError("use 'boot.ci' for scalar parameters, and a 'level' between 0 and 1")
    ranks, ordered = shaped(invoke("apply", matrix(cells), 2, "rank")), np.sort(cells, 0)
    depths = np.minimum(ranks, count + 1 - ranks).min(1)

    def errors(k: int) -> list[float]:
        return [2 * k / (count + 1), float((depths <= k).sum() / (count + 1))]

    first = max(int((count + 1) * outside / 2 + 1e-10), 1)
    second = min(range(1, count // 2 + 1), key=lambda k: abs(errors(k)[1] - outside), default=1)
    fields: dict[str, Value | Array] = {
        name: matrix(ordered[[count - k, k - 1]])
        for name, k in (("point", first), ("overall", second))
    }
    for name, k in (("pt", first), ("ov", second)):
        fields |= {f"k.{name}": np.array([k, count + 1.0 - k]), f"err.{name}": np.array(errors(k))}
    return record(fields | {"err.nom": np.array([outside, outside])})


@builtin("k3.linear(L, strata = NULL)", needs="length(L) == length(strata)")
def third_cumulant(influences: Value, strata: Value) -> float:
    """The third cumulant of a statistic, from its empirical influence values."""
    codes = (
        np.zeros(length(influences), int)
        if strata is None
        else as_integers(invoke("factor", strata))
    )
    return float(((as_doubles(influences) / np.bincount(codes)[codes]) ** 3).sum())


@builtin("freq.array(i.array)")
def frequencies(indices: Value) -> Value:
    """How often each case occurs in each row of a matrix of resampled positions."""
    width = numeric_matrix(indices, "i.array").shape[1]
    return invoke("t", invoke("apply", indices, 1, "tabulate", width))


@builtin("c.boot(..., recursive = TRUE)")
def joined(dots: Dots, _recursive: Ignored) -> Value:
    """Pool the resamples of several bootstraps of one statistic."""
    runs = invoke("list", dots)
    cells = invoke("do.call", "rbind", invoke("lapply", runs, "[[", "t"))
    return invoke("modifyList", runs.data[0], record({"t": cells, "R": float(row_count(cells))}))
